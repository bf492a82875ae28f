"""Rows beside a page break that the model left out of its tables: a lone row, a carried sum, the tail of a row."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .join_columns import ALIGNED, GUESSED, lines_up, nearest, overlap
from .join_parts import Lane, Part, Placed, Row, Sheet
from .join_text import Line
from .join_words import CARRIED, DATE, FIGURE, MAYBE_CARRIED, PAGE_TOTAL, TEXT, TOTAL
from .plain_text import plain

WIDEST_INDENT = 2.5  # text heights
RUNNING_TEXT = "running text"  # a row's role, until it is known whose text it is
MANY_FIGURES = 4
CARRIED_NAMES = (CARRIED, MAYBE_CARRIED, PAGE_TOTAL)
ROW_GAP = 2.5  # text heights between the lines of two rows, at most


def line_to_row(line: Line, lanes: Sequence[Lane], sheet: Sheet) -> Row:
    """Columns may stand less than a space apart, so a phrase is also cut at a column's edge."""
    reach, columns = ALIGNED * sheet.unit / 2, dict[int, list[int]]()
    lefts, rights = sheet.lefts, sheet.rights
    for phrase in line.phrases:
        runs = [phrase[:1]]
        for word in phrase[1:]:
            left, right, first = lefts[word], rights[word], runs[-1][0]
            lane = nearest(left, right, lanes)
            is_edge = abs(left - lane.left) < reach or (lane.sort == FIGURE and abs(right - lane.right) < reach)
            if is_edge and lane is not nearest(lefts[first], rights[first], lanes):
                runs.append([])
            runs[-1].append(word)
        for run in runs:
            left, right = lefts[run[0]], rights[run[-1]]
            starting = (lane for lane in lanes if lane.sort == TEXT and abs(left - lane.left) < reach)
            columns.setdefault(next(starting, nearest(left, right, lanes)).col, []).extend(run)
    return Row([sheet.cell_of(words, col, GUESSED) for col, words in sorted(columns.items())])


def is_carried_label(text: str) -> bool:
    return any(pattern.fullmatch(plain(text)) for pattern in CARRIED_NAMES)


def names_a_carried_sum(row: Row) -> bool:
    return row.names_a_sum(*CARRIED_NAMES)


def is_total(row: Row) -> bool:
    return (
        bool(row.figures) and row.cells[0].sort == TEXT and not row.is_line_item and bool(TOTAL.match(plain(row.label)))
    )


def is_entry(row: Row) -> bool:
    return not (row.is_wordy or is_total(row) or names_a_carried_sum(row))


def is_data(row: Row, lanes: Sequence[Lane], unit: float) -> bool:
    """Its cells line up with their columns or, where widths differ by page, many of them are of the right sort."""
    by_col = {lane.col: lane for lane in lanes}
    cells = [(placed, by_col[placed.cell.col]) for placed in row.cells]
    sums = sum(lane.sort in (FIGURE, DATE) for _, lane in cells)
    if len(cells) < max(2, sum(lane.fill > 0.9 for lane in lanes) - 1) or not sums:
        return False

    def is_in_place(own: Placed, lane: Lane) -> bool:
        may_stray = sums >= MANY_FIGURES or (lane is lanes[0] and lane.sort == TEXT)  # labels have their indents
        return lines_up(own, lane, unit) or (may_stray and overlap(own.left, own.right, lane) > 0)

    return all(lane.sort in (own.sort, TEXT, None) and is_in_place(own, lane) for own, lane in cells)


def is_running_text(row: Row, line: Line, lanes: Sequence[Lane], unit: float) -> bool:
    """Whether it stands as a later line of a cell would: in a column of text, and no more prominent."""
    by_col = {lane.col: lane for lane in lanes}

    def is_inside(placed: Placed) -> bool:
        lane = by_col[placed.cell.col]
        is_clear = all(overlap(placed.left, placed.right, other) <= 0 for other in lanes if other.col < lane.col)
        is_flush = -ALIGNED * unit < placed.left - lane.left < WIDEST_INDENT * unit or lines_up(placed, lane, unit)
        return lane.sort in (TEXT, None) and is_clear and is_flush

    return not line.bold and line.height < 1.1 * unit and all(map(is_inside, row.cells))


def lines_to_rows(
    lines: Iterable[Line], lanes: Sequence[Lane], sheet: Sheet, edge: float | None, *, with_text: bool
) -> list[tuple[Line, Row]]:
    """As many of the lines as are rows, each close to the one before. They lead away from a table's `edge`."""
    found = []
    for line in lines:
        gap = 0 if edge is None else min(abs(line.top - edge), abs(line.bottom - edge)) / sheet.unit
        if gap > 2 * ROW_GAP:  # a carried sum may stand that far off
            break
        row = line_to_row(line, lanes, sheet)
        if not (is_sum := names_a_carried_sum(row)) and gap > ROW_GAP:
            break
        if not (is_sum or is_data(row, lanes, sheet.unit)):
            if not (with_text and is_running_text(row, line, lanes, sheet.unit)):
                break
            row.role = RUNNING_TEXT
        found.append((line, row))
        edge = line.top if edge is not None and line.top < edge - sheet.unit else line.bottom
    return found


def with_lines_wrapped(rows: Iterable[Row], sheet: Sheet) -> list[Row]:
    """From the top down: a line of text under a row of data belongs to that row's cells."""
    whole: list[Row] = []
    for row in rows:
        above = whole[-1] if whole and not names_a_carried_sum(whole[-1]) else None
        if above is None or row.role != RUNNING_TEXT:
            whole.append(Row(row.cells))
            continue
        columns = {placed.cell.col: placed.cell.words or [] for placed in above.cells}
        for placed in row.cells:
            columns[placed.cell.col] = columns.get(placed.cell.col, []) + (placed.cell.words or [])
        above.cells = [sheet.cell_of(words, col, GUESSED) for col, words in sorted(columns.items())]
    return whole


def with_skipped_lines(part: Part, lines: Iterable[Line], sheet: Sheet) -> Part:
    """With the lines that the model left out between the part's top and its first row of data."""
    at = next((at for at, row in enumerate(part.body) if not names_a_carried_sum(row)), len(part.body))
    opening, rest = [*part.header, *part.body[:at]], part.body[at:]
    if not (opening and rest and rest[0].cells):
        return part
    top, bottom = sheet.bottom_of(opening), sheet.top_of(rest[:1])
    between = [line for line in lines if top < line.top + line.height / 2 < bottom]
    found = lines_to_rows(between, part.lanes, sheet, top, with_text=True)
    if not sheet.is_free([line for line, _ in found]):
        return part
    return replace(part, body=[*part.body[:at], *with_lines_wrapped((row for _, row in found), sheet), *rest])
