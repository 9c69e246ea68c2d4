"""Plain-text pieces of summaries."""

from collections.abc import Sequence

_LISTED = 8


def listing(items: Sequence[object]) -> str:
    """The first few items, and a count of the rest."""
    rest = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return ", ".join(map(str, items[:_LISTED])) + rest if items else "none"


def table(header: Sequence[str], rows: Sequence[Sequence[object]], limit: int = 20) -> str:
    """Aligned columns; rows past `limit` are only counted."""
    cells = [list(header)] + [
        [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in rows[:limit]
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return "\n".join(lines + ([f"and {len(rows) - limit} more"] if len(rows) > limit else []))
