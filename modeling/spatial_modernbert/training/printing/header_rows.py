"""Where an HTML table's column headers end."""

from __future__ import annotations

from collections.abc import Sequence

from .cell_joins import DoubtError, by_row, is_ruled_between
from .cell_texts import is_amount, is_prose
from .survey import Cell, SourceTable

MOST_HEADER_ROWS = 8
Rows = Sequence[Sequence[Cell]]


def count_by_tags(rows: Rows, stub_end: int) -> int:
    def is_header(row: Sequence[Cell]) -> bool:
        is_section = len(row) == 1 and not row[0].in_head and row[0].cols.start < stub_end
        return all(cell.in_head or cell.heading for cell in row) and not is_section

    if all(map(is_header, rows)):
        raise DoubtError("that are a header alone")
    return [*map(is_header, rows)].index(False)


def count_by_figures(rows: Rows, stub_end: int) -> int | None:
    """The rows above the first amount, less the section labels right over it. None for a table of text."""
    has_amounts = [any(is_amount(cell.text) and cell.cols.start >= stub_end for cell in row) for row in rows]
    if sum(has_amounts) < max(1, len(rows) / 5):
        return None
    count = has_amounts.index(True)
    while count and len(rows[count - 1]) == 1 and rows[count - 1][0].cols.start < stub_end:
        count -= 1
    has_prose = any(row[1:] and is_prose(row[0].text) and not row[0].bold for row in rows[1:count])
    return None if count > MOST_HEADER_ROWS or has_prose else count


def count_by_look(rows: Rows, table: SourceTable) -> int:
    """A table of text is told from text in columns by a header that stands out, or by a border round each cell."""
    stands_out = [all(cell.bold or cell.underlined for cell in row) for row in rows]
    count = stands_out.index(False) if False in stands_out else 0
    while count and len(rows[count - 1]) == 1:
        count -= 1
    if not count and len(rows) > 2 and len(rows[0]) > 1:
        first, second = rows[:2]
        is_form = any(cell.text[0] == "(" for cell in second)  # its rule is a blank to fill, with a caption below
        count = int(not is_form and all(is_ruled_between(cell, second[0], table) for cell in first))
    if count > MOST_HEADER_ROWS or not (count or all(cell.boxed for row in rows for cell in row)):
        raise DoubtError("of text with no clear header")
    return count


def first_body_row(cells: Sequence[Cell], table: SourceTable) -> int:
    """As the source numbers its rows."""
    rows, stub_end = by_row(cells), min(cell.cols.stop for cell in cells)
    count: int | None
    if any(cell.in_head for cell in cells) or all(cell.heading for cell in rows[0]):
        count = count_by_tags(rows, stub_end)
    elif (count := count_by_figures(rows, stub_end)) is None:
        count = 0 if any(cell.heading for cell in cells) else count_by_look(rows, table)
    return rows[count][0].rows.start
