"""A workbook that is written a sheet and a row at a time, so that its cells are never all in memory."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from .sheet_cells import CellMaker

LONGEST_NAME = 31  # UTF-16 units
NARROWEST, WIDEST = 9, 60  # characters
LINE_HEIGHT, TALLEST = 15, 409  # points
MOST_FROZEN_ROWS = 8  # more would fill a small screen
NOT_IN_NAMES = re.compile(r"[^\w .,()&+#-]|[\U00010000-\U0010ffff]|_(?=x[0-9A-Fa-f]{4})")


def width_of(text: str) -> int:
    return min(max(len(text) + 4, NARROWEST), WIDEST)


def line_count(text: str, width: int) -> int:
    return -(-len(text) // max(width - 3, 1))


class Book:
    def __init__(self) -> None:
        self.workbook, self.maker = Workbook(write_only=True), CellMaker()
        self.names = Counter[str]()

    def new_sheet(self, name: str, widths: Iterable[int], frozen_rows: int) -> Any:
        """Close it when it is full, or each sheet of a batch keeps a file open."""
        title = name = NOT_IN_NAMES.sub(" ", name).strip()[:LONGEST_NAME]
        while self.names[title.casefold()]:
            self.names[name.casefold()] += 1
            ending = f" ({self.names[name.casefold()]})"
            title = name[: LONGEST_NAME - len(ending)] + ending
        self.names[title.casefold()] += 1
        sheet = self.workbook.create_sheet(title)
        for col, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(col)].width = width
        if 0 < frozen_rows <= MOST_FROZEN_ROWS:
            sheet.freeze_panes = f"A{frozen_rows + 1}"
        sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
        return sheet


def append_row(sheet: Any, number: int, cells: Sequence[Any], lines: int) -> None:
    """A spreadsheet does not always make a row as tall as its wrapped text, and never for merged cells."""
    if lines > 1:
        sheet.row_dimensions[number].height = min(lines * LINE_HEIGHT, TALLEST)
    sheet.append(cells)
