"""The elements of an HTML table, joined into the cells that a reader sees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from ...inference.targets import close_up_lanes
from ..annotated import UNIT_NOTE
from ..generator.grid import is_figure
from .cell_texts import CLOSING_SIGN, NOTE_MARKS, OPENING_SIGN, goes_on, is_amount, is_unfinished
from .survey import Cell, SourceTable

WRAP_GAP = 0.6  # font sizes between the lines of one wrapped text, at most
NOTE_GAP = 1.0  # font sizes between a text and its note mark, at most


class DoubtError(Exception):
    """The table can be read in more than one way. The message finishes "tables ..."."""


def overlap(a: range, b: range) -> bool:
    return a.start < b.stop and b.start < a.stop


def by_row(cells: Sequence[Cell]) -> list[list[Cell]]:
    ordered = sorted(cells, key=lambda cell: (cell.rows.start, cell.cols.start))
    return [list(row) for _, row in groupby(ordered, lambda cell: cell.rows.start)]


def closed_up(cells: Sequence[Cell]) -> list[Cell]:
    rows = close_up_lanes([cell.rows for cell in cells])
    cols = close_up_lanes([cell.cols for cell in cells])
    return [replace(cell, rows=row, cols=col) for cell, row, col in zip(cells, rows, cols, strict=True)]


def with_signs_joined(cells: Sequence[Cell]) -> list[Cell]:
    """A sign that has a column of figures to itself is that column's heading, and stays."""
    figures = {cell.cols for cell in cells if is_amount(cell.text) and not NOTE_MARKS.fullmatch(cell.text)}

    def belong_together(left: Cell, right: Cell) -> bool:
        if OPENING_SIGN.fullmatch(left.text) and not OPENING_SIGN.fullmatch(right.text):
            heads = any(overlap(cols, left.cols) and cols.stop <= right.cols.start for cols in figures)
            return not heads and right.cols.start - left.cols.stop < 2 and len(right.text) < 25
        if NOTE_MARKS.fullmatch(right.text):
            return right.box[0] - left.box[2] < NOTE_GAP * left.size
        heads = any(overlap(cols, right.cols) and cols.start >= left.cols.stop for cols in figures)
        is_sign = bool(CLOSING_SIGN.fullmatch(right.text)) and right.cols.start - left.cols.stop < 2
        return is_sign and (right.text[0] == ")" or not heads)

    joined: list[Cell] = []
    for row in by_row(cells):
        joined.append(row[0])
        for cell in row[1:]:
            if belong_together(joined[-1], cell):
                joined[-1] = joined[-1].joined(cell)
            else:
                joined.append(cell)
    return joined


def with_indents_joined(cells: Sequence[Cell]) -> list[Cell]:
    """Labels that are indented by empty cells become one column. Columns stay as the source numbers them."""
    cells = list(cells)
    while True:
        lanes = closed_up(cells)
        first = [cell for cell in lanes if cell.cols == range(1)]
        second = [cell for cell in lanes if cell.cols.start == 1]
        beside = any(overlap(left.rows, right.rows) for left in first for right in second)
        if not second or beside or sum(is_amount(cell.text) for cell in second) > len(second) / 2:
            return cells
        end = min(cell.cols.stop for cell, lane in zip(cells, lanes, strict=True) if lane.cols.start == 1)
        cells = [
            replace(cell, cols=range(max(cell.cols.stop, end))) if lane.cols.start < 2 else cell
            for cell, lane in zip(cells, lanes, strict=True)
        ]


def is_ruled_between(upper: Cell, lower: Cell, table: SourceTable) -> bool:
    return any(
        upper.rows.stop <= row <= lower.rows.start and overlap(range(start, end), upper.cols)
        for row, start, end in table.rules
    )


def looks_wrapped(upper: Cell, lower: Cell, table: SourceTable) -> bool:
    is_near = lower.box[1] - upper.box[3] < WRAP_GAP * upper.size
    is_alike = (upper.bold, upper.italic, upper.fill) == (lower.bold, lower.italic, lower.fill)
    is_parted = is_ruled_between(upper, lower, table) or (upper.underlined and not lower.underlined)
    return is_near and is_alike and abs(upper.size - lower.size) < 0.5 and not is_parted


def names_a_unit(text: str) -> bool:
    return bool(UNIT_NOTE.match(text) or OPENING_SIGN.fullmatch(text)) or text == "%"


def with_headers_joined(head: Sequence[Cell], lanes: Sequence[Cell], table: SourceTable) -> list[Cell]:
    """One heading that is written a line to a row becomes one cell. `lanes` are the same cells, closed up."""
    joined: list[Cell] = []
    lowest: dict[int, tuple[int, Cell, range]] = {}  # of each column: its place in `joined`, last line and columns
    for cell, lane in sorted(zip(head, lanes, strict=True), key=lambda pair: pair[0].rows.start):
        place, above, cols = lowest.get(lane.cols.start, (0, cell, None))
        wraps = cols == lane.cols and looks_wrapped(above, cell, table)
        if wraps and (is_unfinished(joined[place].text) or not (names_a_unit(cell.text) or is_closed(joined[place]))):
            joined[place] = joined[place].joined(cell)
        else:
            place = len(joined)
            joined.append(cell)
        lowest |= dict.fromkeys(lane.cols, (place, cell, lane.cols))
    return joined


def is_closed(heading: Cell) -> bool:
    return heading.text.endswith(":") or bool(UNIT_NOTE.match(heading.text))


def with_labels_joined(body: Sequence[Cell], table: SourceTable) -> list[Cell]:
    """A label that is written a line to a row, with its figures on the last, becomes one cell of one row."""
    rows = by_row(body)
    for upper, lower in pairwise(rows):
        label, rest = upper[0], lower[0]
        if is_figure(rest.text) or not overlap(label.cols, rest.cols) or label.text.endswith(":"):
            continue
        wraps = looks_wrapped(label, rest, table)
        if len(upper) == 1 and (goes_on(rest.text) or is_unfinished(label.text)):
            if not wraps:
                raise DoubtError("with a label that may go on in the next row")
            lower[0] = replace(label.joined(rest), rows=rest.rows, cols=rest.cols)
            upper.clear()
        elif wraps and (is_unfinished(label.text) or (len(lower) == 1 and goes_on(rest.text))):
            raise DoubtError("with a label that may go on in the next row")
    return [cell for row in rows for cell in row]
