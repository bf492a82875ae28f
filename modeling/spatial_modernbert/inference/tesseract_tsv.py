"""Tesseract's TSV: a row for each page, block, paragraph, line and word."""

from __future__ import annotations

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from .given_geometry import GivenPage, Line, lines_to_page
from .given_pages import PageReader, group_by_page, numbered
from .page import InputError
from .text_files import keyword

Row = dict[str, str]

COLUMNS = "level page_num block_num par_num line_num word_num left top width height conf text".split()
NUMBERS = [name for name in COLUMNS if name not in ("word_num", "conf", "text")]
WHOLE_NUMBER = re.compile(r"-?\d{1,9}(\.0)?")
PAGE_LEVEL, WORD_LEVEL = 1, 5
HEADER = re.compile(r'(?i)page[_ ]num"? *([\t,;])')  # a spreadsheet may have saved it with another separator
LINE_END = re.compile(r"\r{0,2}\n|\r")  # splitlines() also breaks at characters that a word may hold
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
BLANK = re.compile(r"95([.,]0+)?|-1(\.0)?")  # the confidence of a word that is a ruling line or a picture
THINNEST_PICTURE = 0.05  # of its length; a thinner block with no text is a ruling line


class Form(NamedTuple):
    """How the lines under a header are written."""

    names: Sequence[str]
    separator: str = "\t"
    unquote: bool = False

    def cells(self, line: str) -> list[str]:
        if self.separator != "\t":
            return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        cells = line.split("\t")
        return [c[1:-1].replace('""', '"') if QUOTED.fullmatch(c) else c for c in cells] if self.unquote else cells

    def row(self, line: str) -> Row:
        cells = [cell.strip() for cell in self.cells(line)]
        return (
            {"text": " ".join(cells)} if any(cells[len(self.names) :]) else dict(zip(self.names, cells, strict=False))
        )


FileLine = tuple[int, Form, str]  # after its number. It is kept as text, which takes a tenth of the memory of its Row


def was_quoted(lines: list[str]) -> bool:
    """Tesseract never quotes, but pandas and spreadsheets do when they save its file again.

    Then every quotation mark is in a quoted cell, and each such cell had a reason to be.
    """
    marked = (cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell)
    return all(QUOTED.fullmatch(cell) and re.search(r'[",]', cell[1:-1]) for cell in marked)


def header_to_form(line: str, unquote: bool) -> Form | None:
    if not (found := HEADER.search(line)):
        return None
    names = [keyword(cell.strip('\ufeff" ')) for cell in line.split(found[1])]
    if "page_num" not in names or "level" not in names:
        return None
    if lacking := [name for name in (*NUMBERS, "text") if name not in names]:
        raise InputError(f"it has no column {lacking[0]!r}, which Tesseract's TSV has")
    return Form(names, found[1], unquote or '"level"' in line.lower())


def text_to_parts(text: str) -> Iterator[tuple[int, bool, FileLine]]:
    """As `group_by_page` takes them."""
    lines, number = LINE_END.split(text), 1
    unquote = was_quoted(lines)
    form = Form(COLUMNS, unquote=unquote) if text.startswith("1\t") else None
    for place, line in enumerate(lines, 1):
        if header := header_to_form(line, unquote):
            form = header
        elif form and line.strip(f'\ufeff" {form.separator}'):
            try:
                row = form.row(line)
            except csv.Error as error:
                raise InputError(f"line {place} is not valid CSV: {error}") from error
            # A damaged row belongs to the page of the row before it.
            number = int(float(row["page_num"])) if WHOLE_NUMBER.fullmatch(row.get("page_num", "")) else number
            yield number, row.get("level") in (f"{PAGE_LEVEL}", f"{PAGE_LEVEL}.0"), (place, form, line)
    if not form:
        raise InputError("it is neither hOCR nor Tesseract's TSV, which has level, page_num and more between tabs")


def fault_in(row: Row) -> str | None:
    """Pixels are whole, so "1.785" is a spreadsheet's thousands. A word without its text was cut off or lost."""
    for name in NUMBERS:
        if name not in row:
            return f"{' '.join(row.values())!r:.60} has too few or too many cells"
        if not WHOLE_NUMBER.fullmatch(row[name]):
            return f"its {name} is {row[name]!r:.40}, and must be a whole number with no separators"
    is_lost = float(row["level"]) == WORD_LEVEL and not (row.get("text") or BLANK.fullmatch(row.get("conf", "")))
    return "its word has no text" if is_lost else None


def rows_to_page(rows: list[FileLine]) -> GivenPage:
    lines: dict[tuple[float, ...], Line] = defaultdict(lambda: Line([], []))
    separators: list[Sequence[float]] = []
    size: tuple[float | None, float | None] = None, None
    for place, form, text in rows:
        if fault := fault_in(row := form.row(text)):
            raise InputError(f"line {place} of the file is cut short or damaged: {fault}")
        level, _, *line, left, top, width, height = (float(row[name]) for name in NUMBERS)
        box = left, top, left + width, top + height
        if level == PAGE_LEVEL:
            size = box[2:]
        elif level == WORD_LEVEL and row.get("text"):
            lines[tuple(line)].words.append(row["text"])
            lines[tuple(line)].boxes.append(box)
        elif level == WORD_LEVEL and min(width, height) < THINNEST_PICTURE * max(width, height):
            separators.append(box)
    return lines_to_page(list(lines.values()), separators, *size)


def read_tsv(text: str) -> dict[int, PageReader]:
    return numbered([(number, partial(rows_to_page, rows)) for number, rows in group_by_page(text_to_parts(text))])
