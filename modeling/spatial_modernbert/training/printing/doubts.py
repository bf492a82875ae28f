"""Signs that a table's elements are not the cells that a reader sees. Each check raises DoubtError."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ..annotated import UNIT_NOTE
from ..generator.content import PERIOD_NOTE
from ..generator.grid import is_figure
from .cell_joins import DoubtError, by_row, looks_wrapped, overlap
from .cell_texts import BULLET, FORM_CAPTION, PAGE_HEADING, PERIOD, is_amount, is_mark, is_stray_sign
from .survey import Cell, SourceTable

LONGEST_LABEL = 30  # words


def check_wraps(body: Sequence[Cell], table: SourceTable) -> None:
    """A row with no label, whose text stands right under other text, may be that text's next line."""
    stub_end = min(cell.cols.stop for cell in body)
    for upper, lower in pairwise(by_row(body)):
        if lower[0].cols.start >= stub_end and not any(len(cell.rows) > 1 for cell in upper):
            pairs = ((above, cell) for above in upper for cell in lower if overlap(above.cols, cell.cols))
            if any(not is_figure(cell.text) and looks_wrapped(above, cell, table) for above, cell in pairs):
                raise DoubtError("with text that may go on in the next row")


def check_columns(head: Sequence[Cell], body: Sequence[Cell]) -> None:
    cells = [*head, *body]
    count = max(cell.cols.stop for cell in cells)
    columns = [[cell.text for cell in body if cell.cols.start == col] for col in range(count)]
    ends = {(row, cell.cols.stop) for cell in cells for row in cell.rows}
    shown_edges = {cell.cols.start for cell in cells if any((row, cell.cols.start) in ends for row in cell.rows)}
    is_astray = any(
        is_stray_sign(cell.text) or (len(cell.cols) > 1 and cell.cols.start and is_amount(cell.text)) for cell in body
    )
    if len(shown_edges) < count - 1 or is_astray or not all(columns):
        raise DoubtError("whose columns do not line up")
    headed = {cell.cols.start for cell in head if len(cell.cols) == 1}
    for col in sorted({*range(count)} - headed):
        if all(map(is_mark, columns[col])):
            raise DoubtError("with a column of marks")
        if col > 1 and col - 1 in headed and not any(col in cell.cols for cell in head):
            raise DoubtError("with a column that has no heading")


def check_headers(head: Sequence[Cell], body: Sequence[Cell]) -> None:
    headings = {cell.text for cell in head if cell.cols.start}
    amounts = Counter(cell.cols.start for cell in body if is_amount(cell.text))
    filled = Counter(cell.cols.start for cell in body)
    figure_cols = {col for col in filled if col and amounts[col] > filled[col] / 2}

    def could_head(text: str) -> bool:
        return text in headings or bool(PERIOD.fullmatch(text)) or (not is_amount(text) and len(text) > 4)

    for row in by_row(body):
        texts = [cell.text for cell in row if cell.cols.start in figure_cols]
        is_repeat = row[1:] and all(cell.text in headings for cell in row[1:])
        if is_repeat or (texts[1:] and all(map(could_head, texts))):
            raise DoubtError("with a second header")
    for first, *others in by_row(head)[:-1]:
        is_narrow = not others and len(first.cols) == len(first.rows) == 1 and first.cols.start
        if is_narrow and len(filled) > 2 and PERIOD_NOTE.match(first.text + " "):
            raise DoubtError("with a heading that may span")


def check_rows(body: Sequence[Cell]) -> None:
    rows = by_row(body)
    if len(rows[-1]) == 1 and len(rows[-1][0].rows) == 1 and not rows[-1][0].cols.start:
        raise DoubtError("that end in a line of text")
    for first, *others in rows:
        if others and BULLET.fullmatch(first.text):
            raise DoubtError("with a column of marks")
        if not others and len(first.cols) > 1 and len(first.text.split()) > LONGEST_LABEL:
            raise DoubtError("with a paragraph between rows")
    if sum(bool(FORM_CAPTION.fullmatch(cell.text)) and not UNIT_NOTE.match(cell.text) for cell in body) > 1:
        raise DoubtError("that may be forms")


def check_contents(head: Sequence[Cell], body: Sequence[Cell]) -> None:
    """The public sets disagree on whether a list of contents is a table."""
    last = [row[-1].text for row in by_row(body) if row[1:]]
    pages = [int(text) for text in last if text.isdecimal() and len(text) < 4]
    figure_cols = {cell.cols.start for cell in body if cell.cols.start and is_amount(cell.text)}
    rises = len(pages) > max(2, 0.7 * len(last)) and pages == sorted(pages) and len(figure_cols) < 3
    if rises or any(cell.cols.start and PAGE_HEADING.match(cell.text) for cell in head):
        raise DoubtError("of contents")


def check_grid(head: Sequence[Cell], body: Sequence[Cell]) -> None:
    """The cells are closed up."""
    check_columns(head, body)
    check_rows(body)
    check_headers(head, body)
    check_contents(head, body)
