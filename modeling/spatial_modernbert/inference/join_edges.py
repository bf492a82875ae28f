"""The two parts beside a break, freed of "continued" rows and with the rows that the model left out of them."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from .join_context import Chain, Surroundings
from .join_headers import header_lengths, header_words
from .join_lines import ROW_GAP, line_to_row, lines_to_rows, names_a_carried_sum, with_lines_wrapped, with_skipped_lines
from .join_parts import Part, Row, Sheet
from .join_text import Line
from .join_trees import SAME_INDENT, carry_tree
from .join_words import MAY_GO_ON, TEXT, gist, says_continued
from .plain_text import plain, squeezed

FULL_PAGE = 0.72  # share of its height that a table reaches before it breaks a row


def without_continued_rows(part: Part) -> Part:
    """The model may have taken a "continued" line, or a page number, into the table."""
    rows = part.rows
    notes = [row for row in dict.fromkeys(rows[:3] + rows[-2:]) if says_continued(text := row.text) and not gist(text)]
    if not notes or len(notes) == len(rows):
        return part
    header, body = ([row for row in own if row not in notes] for own in (part.header, part.body))
    return replace(part.with_rows(header, body), dropped=[*part.dropped, *notes])


def count_header_lines(lines: list[Line], header: list[Row]) -> int:
    """How many of the first lines may repeat the header. A repeat shares a word with it, and has no more letters."""
    lines, known = lines[:4], {word for row in header for word in plain(row.text).split()}
    if all(known.isdisjoint(plain(line.text).split()) for line in lines):
        return 0
    room = sum(map(len, header_words(header)))
    for count, line in enumerate(lines):
        room -= len(squeezed(line.text))
        if room < 0 and not any(MAY_GO_ON.search(plain(own.text)) for own in lines):
            return count
    return len(lines)


def part_from_lines(
    chain: Chain, sheet: Sheet, lines: list[Line], header_lines: int, shift: float
) -> tuple[Part, list[Line]]:
    """For a page on which the model found no table. Returns the lines that it took too."""
    lanes = [lane.moved(shift) for lane in chain.parts[-1].lanes]
    header, edge, taken = list[Row](), None, list[Line]()
    opening = [line_to_row(line, lanes, sheet) for line in lines[:header_lines]]
    if counts := header_lengths(opening, chain.header, beside=set):
        header, taken = opening[: counts[-1]], lines[: counts[-1]]
        edge = taken[-1].bottom
    found = lines_to_rows(lines[len(taken) :], lanes, sheet, edge, with_text=True)
    part = Part(
        None, sheet.page.number, sheet.unit, header, with_lines_wrapped((row for _, row in found), sheet), lanes
    )
    return part, taken + [line for line, _ in found]


def lower_from_lines(chain: Chain, sheet: Sheet, around: Surroundings) -> Part | None:
    upper, lines = chain.parts[-1], around.after_furniture()
    if not (lines and upper.lanes):
        return None
    ends = [sheet.rights[line.words[-1]] - upper.lanes[-1].right for line in lines[:4] if len(line.phrases) > 1]
    header_lines = count_header_lines(lines, chain.header)
    options = [part_from_lines(chain, sheet, lines, header_lines, shift) for shift in dict.fromkeys([0, *ends])]
    part, taken = max(options, key=lambda option: (any(row.figures for row in option[0].body), len(option[1])))
    if not (part.body and sheet.is_free(lines[:1], fragment_rows=0) and sheet.is_free(taken, fragment_rows=0)):
        return None
    texts = {lane.col for lane in part.lanes if lane.sort in (TEXT, None)}
    if all(placed.cell.col in texts for row in part.body for placed in row.cells):
        # Text alone is the tail of a row only if it is in an inner column, and the table ran to the foot of its page.
        is_full = chain.bottom > FULL_PAGE * chain.sheet.height
        is_inner = all(placed.cell.col > upper.lanes[0].col for row in part.body for placed in row.cells)
        is_high = part.header or taken[0].top < 0.3 * sheet.height
        reads_on = part.body[0].text[0].islower() or any(row.is_line_item for row in upper.body[-3:])
        return part if is_full and is_inner and is_high and reads_on else None
    return part


def with_last_section(upper: Part, lower: Part, around: Surroundings) -> Part:
    """A section's label may end a page, where it looks like a note. Indented rows after the break show what it is."""
    sheet, stub = around.chain.sheet, upper.lanes[0].col
    sections = [row.cells[0] for row in upper.body if row.role == "section"]
    lines = [*islice(around.new_below(), 1)] if sections else []
    if not (lines and lower.body and lower.body[0].cells and sheet.is_free(lines)):
        return upper
    row, reach = line_to_row(lines[0], upper.lanes, sheet), SAME_INDENT * sheet.unit
    label, shift = row.cells[0], lower.lanes[-1].right - upper.lanes[-1].right
    is_label = len(row.cells) == 1 and label.cell.col == stub and not row.text.endswith(".") and label.sort == TEXT
    is_close = lines[0].top - sheet.bottom_of(upper.rows) < ROW_GAP * sheet.unit and lines[0].height > 0.9 * sheet.unit
    if not (is_label and is_close and not says_continued(row.text)):
        return upper
    if (
        label.left < min(own.left for own in sections) - reach
        or lower.body[0].cells[0].left - shift < label.left + reach
    ):
        return upper
    row.role, label.cell.kind = "section", "row_header"
    carry_tree(upper.body, [row], sheet.unit)
    around.leave_out(lines)
    return replace(upper, body=[*upper.body, row])


def with_rows_gained(upper: Part, lower: Part, around: Surroundings) -> tuple[Part, Part]:
    before, sheet = around.chain.sheet, around.sheet
    below = lines_to_rows(around.new_below(), upper.lanes, before, around.upper_bottom, with_text=False)
    if before.is_free(lines := [line for line, _ in below]):
        upper = replace(upper, body=upper.body + [row for _, row in below])
        around.leave_out(lines)
    upper = with_last_section(upper, lower, around)
    if lower.table:
        lower = with_skipped_lines(lower, around.new_lines, sheet)
        over = islice(around.new_above(ROW_GAP), 1 if lower.header else None)
        above = lines_to_rows(over, lower.lanes, sheet, around.lower_top, with_text=True)
        if lower.header:  # only a carried sum may stand over it
            above = [(line, row) for line, row in above if names_a_carried_sum(row)]
        if sheet.is_free(lines := [line for line, _ in above]):
            lower = replace(lower, body=with_lines_wrapped((row for _, row in reversed(above)), sheet) + lower.body)
            around.leave_out(lines)
    return upper, lower
