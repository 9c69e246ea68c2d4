"""Turn the records of the races into the tables and curves of the benchmark's page."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import Any

from benchmarks.race import GAP, Job
from dirtyowl.verify.figures import Curve, Figure, Layer, Limit, Panel, Table

Record = dict[str, Any]
CHEAP_PASSES = 10  # a peer that costs fewer passes over X than this only has to be matched
COLUMNS = ["job", "against", "interface", "cases", "mean", "least", "target", "met"]


def _speed_up(case: Record, interface: str) -> float | None:
    ours, peer = case["ours"][interface]["seconds"], case["peer_seconds"]
    return peer / ours if ours and peer else None


def _least_target(job: Job, case: Record) -> float:
    cheap = case["pass_seconds"] and case["peer_seconds"] < CHEAP_PASSES * case["pass_seconds"]
    return min(job.least_target, 1.0) if cheap else job.least_target


def summary_rows(job: Job, cases: Sequence[Record]) -> Iterator[list[Any]]:
    """A row of `COLUMNS` for each of our interfaces; a wrong answer of ours misses the target."""
    target = f"{job.mean_target:g}" + (f", least {job.least_target:g}" if job.least_target else "")
    for interface in cases[0]["ours"]:
        timed = [(up, case) for case in cases if (up := _speed_up(case, interface))]
        ups = [up for up, _ in timed] or [float("nan")]
        met = (
            geometric_mean(ups) >= job.mean_target
            and all(up >= _least_target(job, case) for up, case in timed)
            and all(case["ours"][interface]["seconds"] for case in cases)
        )
        count = f"{len(timed)} of {len(cases)}"
        figures = [float(f"{value:.3g}") for value in (geometric_mean(ups), min(ups))]
        yield [job.title, job.against, interface, count, *figures, target, "yes" if met else "no"]


def details(job: Job, cases: Sequence[Record]) -> list[Table | Figure]:
    """Every case's times, and the convergence curves of the peers' easiest and hardest."""
    interfaces = list(cases[0]["ours"])
    columns = ["case", "peer, ms", *(f"{name}, ms" for name in interfaces)]
    columns += [*(f"{name}, speed-up" for name in interfaces), "our passes over X"]
    rows = []
    for case in cases:
        ours = [case["ours"][name]["seconds"] for name in interfaces]
        times = [s and 1e3 * s for s in (case["peer_seconds"], *ours)]
        passes = case["pass_seconds"] and all(ours) and min(ours) / case["pass_seconds"]
        ups = [_speed_up(case, name) for name in interfaces]
        rows.append([case["name"], *times, *ups, passes or None])
    table = Table("A dash marks a solver that never reached the gap.", columns, rows)
    curved = [case for case in cases if len(case["ours"][interfaces[0]]["curve"]) > 1]
    curved.sort(key=lambda case: case["peer_seconds"] or float("inf"))
    panels = [_convergence(case) for case in curved[:: max(1, (len(curved) - 1) // 3)]]
    caption = "Each point is a whole run at one tolerance."
    return [Figure(caption, panels), table] if panels else [table]


def _convergence(case: Record) -> Panel:
    layers: list[Layer] = [Limit("required gap", y=GAP)]
    for name, record in (case["ours"] | case["peers"]).items():
        seconds, gaps = zip(*record["curve"], strict=True)
        layers.append(Curve(name, seconds, gaps))
    return Panel("CPU seconds", "recomputed gap", layers, case["name"], "log", "log")
