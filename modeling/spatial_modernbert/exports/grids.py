"""How a table's grid is set out: alignment and indentation."""

from __future__ import annotations

from collections.abc import Callable

from ..inference.document import Cell, Table
from ..inference.frame_columns import holds_figures
from ..inference.headers import Outline


def content_columns(table: Table, outline: Outline) -> list[list[Cell]]:
    columns: list[list[Cell]] = [[] for _ in range(table.n_cols)]
    for index in outline.of_kind("content"):
        columns[table.cells[index].col].append(table.cells[index])
    return columns


def figure_columns(table: Table, outline: Outline) -> list[bool]:
    """For each column, whether it holds numbers or dates, and so is set to the right."""
    return list(map(holds_figures, content_columns(table, outline)))


def indented_rows(table: Table, outline: Outline, escape: Callable[[str], str], step: str) -> list[list[str]]:
    rows = [[""] * table.n_cols for _ in range(table.n_rows)]
    for index, cell in enumerate(table.cells):
        rows[cell.row][cell.col] = step * outline.indent(index) + escape(cell.text)
    return rows
