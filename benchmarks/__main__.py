"""Run the benchmarks, print the table, and write results.json and index.html."""

from fnmatch import fnmatch
from importlib.metadata import distributions
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table as Grid

from benchmarks import dirty, graphs, growth, limits, nonsmooth, owl, page, startup
from benchmarks.data import Options
from benchmarks.race import GAP, Job, run_case
from dirtyowl.reports.environment import describe_environment
from dirtyowl.reports.pages import publish
from dirtyowl.verify.figures import Table
from dirtyowl.verify.plain import to_plain

JOBS = [job for module in (owl, nonsmooth, dirty, limits, graphs, startup) for job in module.JOBS]
PEERS = ("sortedl1", "skglm", "celer", "mutar", "gglasso")


def main(
    only: Annotated[list[str] | None, typer.Option(help="A glob on job keys; repeatable.")] = None,
    data: Annotated[Path | None, typer.Option(exists=True, help="A folder of .npz data.")] = None,
    out: Path = Path("benchmarks/results"),
    seed: int = 0,
    small: Annotated[bool, typer.Option(help="Leave out the slow cases.")] = False,
) -> None:
    """Time dirtyowl beside its peers, on one thread, at the same recomputed gap."""
    keys = [job.key for job in JOBS] + list(growth.STUDIES)
    wanted = {key for key in keys if any(fnmatch(key, pattern) for pattern in only or ["*"])}
    if not wanted:
        raise typer.BadParameter(f"--only matches none of {', '.join(keys)}")
    options, console = Options(seed, data, small), Console(markup=False, highlight=False)
    rows: list[list[Any]] = []
    sections: list[dict[str, Any]] = []
    for job in (job for job in JOBS if job.key in wanted):
        cases = _race(job, options, console)
        rows += page.summary_rows(job, cases)
        sections.append({"title": job.title, "cases": cases, "exhibits": page.details(job, cases)})
        _publish(rows, sections, seed, out)  # a run that is cut short keeps its finished jobs
    for key, study in growth.STUDIES.items():
        if key in wanted:
            sections.append({"title": key.capitalize(), "exhibits": study(options)})
    grid = Grid(*page.COLUMNS, box=None)
    for row in rows:
        grid.add_row(*map(str, row))
    console.print(grid, f"Wrote {_publish(rows, sections, seed, out)}")


def _race(job: Job, options: Options, console: Console) -> list[dict[str, Any]]:
    records = []
    for case in job.cases(options):
        records.append(record := run_case(case))
        times = {name: r["seconds"] for name, r in (record["ours"] | record["peers"]).items()}
        shown = [f"{name} {f'{1e3 * s:.3g} ms' if s else 'no time'}" for name, s in times.items()]
        console.print(f"{job.key}: {case.name}: {', '.join(shown)}", soft_wrap=True)
    return records


def _publish(rows: list[list[Any]], sections: list[dict[str, Any]], seed: int, out: Path) -> Path:
    caption = "Speed-ups over the fastest peer that reached the gap: geometric mean and least."
    peers = {d.name: d.version for d in distributions() if d.name.lower() in PEERS}
    results = {
        "page": "benchmark",
        "seed": seed,
        "environment": describe_environment() | peers,
        "tolerances": {"recomputed relative gap": GAP},
        "summary": Table(caption, page.COLUMNS, rows),
        "sections": sections,
    }
    return publish(to_plain(results), out)


if __name__ == "__main__":
    typer.run(main)
