"""Formats tables."""

from collections.abc import Iterable, Sequence


def row(cells: Sequence[object], widths: Sequence[int] = ()) -> str:
    """A line of Markdown. With `widths`, lines that are printed one by one still align."""
    padded = (str(cell).ljust(width) for cell, width in zip(cells, widths or [0] * len(cells), strict=True))
    return "| " + " | ".join(padded) + " |"


def heading(titles: Sequence[str], widths: Sequence[int] = ()) -> str:
    rule = "".join("|" + "-" * max(3, width + 2) for width in widths or [0] * len(titles))
    return f"{row(titles, widths)}\n{rule}|"


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join([heading(titles), *map(row, rows), ""])
