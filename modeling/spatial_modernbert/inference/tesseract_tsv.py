"""Tesseract's TSV: a row for each page, block, paragraph, line and word."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from .given_geometry import GivenPage, Line, lines_to_page
from .given_pages import PageReader, group_by_page, numbered
from .page import InputError

Row = dict[str, str]

COLUMNS = "level page_num block_num par_num line_num word_num left top width height conf text".split()
NUMBERS = [name for name in COLUMNS if name not in ("word_num", "conf", "text")]
WHOLE_NUMBER = re.compile(r"-?\d{1,9}(\.0)?")
PAGE_LEVEL, WORD_LEVEL = 1, 5
TSV_START = re.compile(r'\bpage_num"?\t|^1\t\d+\t0\t0\t0\t0\t')  # the C++ API gives no header
QUOTED = re.compile(r'"(?:[^"]|"")*"')
BLANK = re.compile(r"95([.,]0+)?|-1(\.0)?")  # the confidence of a word that is a ruling line or a picture
THINNEST_PICTURE = 0.05  # of its length; a thinner block with no text is a ruling line


def was_quoted(cells: list[str]) -> bool:
    """Tesseract never quotes, but pandas and spreadsheets do when they save its file again.

    Then every quotation mark is in a quoted cell, and each such cell had a reason to be.
    """
    marked = [cell for cell in cells if '"' in cell]
    return all(QUOTED.fullmatch(cell) and re.search(r'[",]', cell[1:-1]) for cell in marked)


def text_to_rows(text: str) -> Iterator[tuple[int, Row]]:
    """With the number of its line in the file."""
    # Not splitlines(), which also breaks at characters that a word may hold.
    table = [line.split("\t") for line in re.split(r"\r*\n|\r", text)]
    unquote = was_quoted([cell for cells in table for cell in cells])
    names = COLUMNS if text.startswith("1\t") else []
    for place, cells in enumerate(table, 1):
        heads = [cell.strip('\ufeff" ').lower() for cell in cells]
        if "page_num" in heads and "level" in heads:
            names, unquote = heads, unquote or '"level"' in cells
            if lacking := [name for name in (*NUMBERS, "text") if name not in names]:
                raise InputError(f"it has no column {lacking[0]!r}, which Tesseract's TSV has")
        elif names and any(heads):
            cells = [c[1:-1].replace('""', '"') if unquote and QUOTED.fullmatch(c) else c for c in cells]
            row = dict(zip(names, map(str.strip, cells), strict=False))
            yield place, {"text": " ".join(cells)} if any(heads[len(names) :]) else row
    if not names:
        raise InputError("it is neither hOCR nor Tesseract's TSV, which has level, page_num and more between tabs")


def is_sound(row: Row) -> bool:
    """Pixels are whole, so "1.785" is a spreadsheet's thousands. A word without its text was cut off or lost."""
    if not all(WHOLE_NUMBER.fullmatch(row.get(name, "")) for name in NUMBERS):
        return False
    return float(row["level"]) != WORD_LEVEL or bool(row.get("text") or BLANK.fullmatch(row.get("conf", "")))


def rows_to_page(rows: list[tuple[int, Row]]) -> GivenPage:
    lines: dict[tuple[float, ...], Line] = defaultdict(lambda: Line([], []))
    separators: list[Sequence[float]] = []
    size: tuple[float | None, float | None] = None, None
    for place, row in rows:
        if not is_sound(row):
            raise InputError(f"line {place} of the file is cut short or damaged: {' '.join(row.values())!r:.60}")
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
    parts, number = [], 1
    for place, row in text_to_rows(text):
        # A damaged row belongs to the page of the row before it.
        number = int(float(row["page_num"])) if WHOLE_NUMBER.fullmatch(row.get("page_num", "")) else number
        parts.append((number, row.get("level") == str(PAGE_LEVEL), (place, row)))
    return numbered([(number, partial(rows_to_page, rows)) for number, rows in group_by_page(parts)])
