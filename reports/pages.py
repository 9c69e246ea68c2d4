"""Render a page from plain results, and save both without ever leaving half a file."""

import json
import os
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dirtyowl.reports.maths import typeset
from dirtyowl.reports.plots import draw

FORMAT = 1


def render(results: dict[str, Any]) -> str:
    """The self-contained page of `results`, whose ``"page"`` names its template."""
    templates = Environment(
        loader=PackageLoader("dirtyowl.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"typeset": typeset, "draw": draw, "cell": _cell}
    return templates.get_template(f"{results['page']}.html").render(results)


def publish(results: dict[str, Any], folder: Path) -> Path:
    """Write results.json and index.html, and return the page's path.

    The page is drawn from the JSON text, and before either file is touched.
    """
    text = json.dumps({"format": FORMAT} | results, allow_nan=False, ensure_ascii=False)
    page = render(json.loads(text))
    write_atomically({folder / "results.json": text + "\n", folder / "index.html": page})
    return folder / "index.html"


def load(path: Path) -> dict[str, Any]:
    """Read a results.json of the format that this version writes."""
    results = json.loads(path.read_text(encoding="utf-8-sig"))
    if not isinstance(results, dict) or results.get("format") != FORMAT:
        raise ValueError(f"it is not a results file of format {FORMAT}")
    return results


def write_atomically(texts: dict[Path, str]) -> None:
    """Write every file under a temporary name, and only then move each into place."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in texts}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(texts[path], encoding="utf-8")
            with draft.open("ab") as written:  # or a power cut could leave the new name empty
                os.fsync(written.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _cell(value: Any) -> str:
    if value is None:
        return "–"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
