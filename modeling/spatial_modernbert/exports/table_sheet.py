"""A Table as a sheet: its title and units, and under them its grid as printed."""

from __future__ import annotations

from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from openpyxl.worksheet.cell_range import CellRange, MultiCellRange

from ..inference.document import Table
from ..inference.headers import Outline, cols_of
from .grids import figure_columns
from .notes import units_note
from .sheet_cells import FAILED_FILL, HEADER, Look
from .sheets import NARROWEST, Book, append_row, line_count, width_of


def table_widths(table: Table, outline: Outline) -> list[int]:
    """A header may wrap; a spanning cell shares its width out."""
    widths = [NARROWEST] * table.n_cols
    for index, cell in enumerate(table.cells):
        needed = width_of(cell.text) + 2 * outline.indent(index) + 3 * isinstance(cell.value, date)
        if outline.kinds[index] == "column_header" and cell.col_span == 1:
            needed = min(needed, 20)
        for col in cols_of(cell):
            widths[col] = max(widths[col], -(-needed // cell.col_span))
    return widths


@lru_cache(maxsize=256)
def look_of(kind: str, role: str | None, is_right: bool, is_wide: bool, indent: int) -> Look:
    align = "right" if is_right and kind != "row_header" else "left"
    if kind == "column_header":
        return HEADER._replace(align="center" if is_wide else align)
    if kind == "caption":
        return (HEADER if role == "header" else Look())._replace(
            bold=False, italic=True, align="center" if is_right and is_wide else align
        )
    return row_look(role)._replace(align=align, indent=2 * indent)


def row_look(role: str | None) -> Look:
    if role == "header":
        return HEADER
    return Look(bold=role in ("section", "total"), italic=role == "carried", line_above=role == "total")


def add_table(book: Book, name: str, table: Table, place: str, failed: set[int]) -> None:
    notes = [(table.title, Look(bold=True)), (units_note(table), Look(italic=True)), (place, Look())]
    outline, top = Outline(table), sum(bool(text) for text, _ in notes) + 1
    widths, rights = table_widths(table, outline), figure_columns(table, outline)
    sheet = book.new_sheet(name, widths, table.header_rows and top + table.header_rows)
    for text, look in notes:
        if text:
            sheet.append([book.maker.cell(sheet, text, look._replace(wrap=False))])
    sheet.append([])
    grid: list[list[int | None]] = [[None] * table.n_cols for _ in range(table.n_rows)]
    lines = [1] * table.n_rows
    for index, cell in enumerate(table.cells):
        grid[cell.row][cell.col] = index
        room = sum(widths[cell.col : cell.col + cell.col_span]) - 2 * outline.indent(index)
        lines[cell.row] = max(lines[cell.row], line_count(cell.text, room) - cell.row_span + 1)

    def sheet_cell(index: int | None, role: str | None) -> Any:
        if index is None:
            return book.maker.cell(sheet, None, row_look(role)) if role in ("header", "total") else None
        cell = table.cells[index]
        look = look_of(outline.kinds[index], role, rights[cell.col], cell.col_span > 1, outline.indent(index))
        value = cell.value if isinstance(cell.value, Decimal | date) else cell.text
        return book.maker.cell(sheet, value, look._replace(fill=FAILED_FILL) if index in failed else look, cell)

    for row, role in enumerate(table.row_roles):
        append_row(sheet, top + row + 1, [sheet_cell(index, role) for index in grid[row]], lines[row])
    sheet.merged_cells = MultiCellRange(
        {
            CellRange(None, cell.col + 1, top + cell.row + 1, cell.col + cell.col_span, top + cell.row + cell.row_span)
            for cell in table.cells
            if cell.row_span * cell.col_span > 1
        }
    )
    sheet.close()
