"""The role of each row, from the kinds of its cells."""

from __future__ import annotations

from collections.abc import Sequence

from .cell_words import names_a_total
from .document import Cell
from .targets import count_header_rows


def row_to_role(row: Sequence[Cell]) -> str | None:
    labels = [cell for cell in row if cell.kind == "row_header"]
    if any(cell.kind == "content" for cell in row):
        return "total" if any(names_a_total(cell.text) for cell in labels or row[:1]) else "item"
    return "section" if len(labels) == 1 else "item" if labels else None


def kinds_to_roles(cells: Sequence[Cell], n_rows: int) -> list[str | None]:
    """All null for cells that have no kinds."""
    end = count_header_rows((cell.kind, cell.row, cell.row + cell.row_span) for cell in cells)
    rows: list[list[Cell]] = [[] for _ in range(n_rows)]
    for cell in cells:
        for row in rows[cell.row : cell.row + (cell.row_span if cell.kind == "content" else 1)]:
            row.append(cell)
    return ["header" if number < end else row_to_role(row) for number, row in enumerate(rows)]
