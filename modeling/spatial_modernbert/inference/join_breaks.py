"""Whether a table goes on after a page break, from what stands on either side of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .join_carried import carried_rows, figures_of, sum_of
from .join_context import Chain, Surroundings
from .join_edges import lower_from_lines, with_rows_gained, without_continued_rows
from .join_headers import under_same_header
from .join_lines import is_total
from .join_parts import Part, Row, Sheet, words_of
from .join_strays import with_tail_peeled
from .join_words import CARRIED, TEXT, TOTAL, unsigned_digits
from .plain_text import plain

CLOSING_LABELS = ("total_amount", "amount_due", "closing_balance")


@dataclass(frozen=True)
class Link:
    """The two parts with the rows that they gain, and the carried rows at the foot of one and the head of the other."""

    upper: Part
    lower: Part
    foot: list[Row]
    head: list[Row]


def follows(last: Row, first: Row) -> bool:
    """By a running balance."""
    before, after = ([unsigned_digits(own.cell.text) for own in row.figures] for row in (last, first))
    if len(before) < 2 or len(after) < 2:
        return False
    steps = abs(after[-1] - before[-1]), after[-1] + before[-1]
    return bool(before[-1] and after[-1]) and any(change and change in steps for change in after[:-1])


def numbering_goes_on(above: Sequence[Row], below: Sequence[Row]) -> bool:
    """Over many rows, as a first column of quantities may count 1, 2, 3 by chance."""
    rows = [
        *[row for row in above[-12:] if len(row.figures) > 1][-5:],
        *[row for row in below[:6] if len(row.figures) > 1][:2],
    ]
    texts = [row.cells[0].cell.text.rstrip(".") for row in rows]
    if len(texts) < 3 or not all(text.isdecimal() and len(text) < 4 for text in texts):
        return False
    return (
        rows[0] in above and rows[-1] in below and all(int(last) + 1 == int(first) for last, first in pairwise(texts))
    )


def arithmetic_goes_on(above: Sequence[Row], below: Sequence[Row]) -> bool:
    """Over the break and for a row more, as two rows may fit by chance."""
    ends = [row for row in above[-6:] if row.figures][-2:], [row for row in below[:6] if row.figures][:2]
    rows = [*ends[0], *ends[1]][:3]
    return all(ends) and len(rows) == 3 and all(follows(*pair) for pair in pairwise(rows))


def ends_in_total(chain: Chain, rows: Sequence[Row]) -> bool:
    """The total of a section, or one of many, closes nothing."""
    if not rows or not is_total(rows[-1]):
        return False
    earlier = [*(row for part in chain.parts[-3:-1] for row in part.body), *rows[:-1]]
    is_bare = TOTAL.fullmatch(plain(rows[-1].label)) is not None
    if is_bare:
        return not any(is_total(row) and TOTAL.fullmatch(plain(row.label)) for row in earlier)
    return not any(
        row.role == "section" or (row.is_wordy and row.cells[0].cell.col == 0) for row in earlier if row.cells
    )


def has_closing_sum(sheet: Sheet, upper: Part, foot: Sequence[Row], around: Surroundings) -> bool:
    """In the table's last rows or under it. One that the next page repeats is part of a form, as on a payment slip."""
    pairs = [pair for pair in sheet.result.pairs if pair.label in CLOSING_LABELS and pair.confidence > 0.5]
    return any(
        pair.key
        and not CARRIED.fullmatch(plain(pair.key))
        and pair.words
        and sheet.top(pair.words[0]) >= sheet.top_of(upper.rows[-3:])
        and all(words_of(row.cells).isdisjoint(pair.words) for row in foot)
        and not around.is_on_next_page(pair.text)
        for pair in pairs
    )


def has_same_rows(upper: Part, lower: Part) -> bool:
    """A copy of the table, or the same list of rows for another year, branch or person."""
    if len(upper.body) == len(lower.body) and all(
        a.text == b.text for a, b in zip(upper.body, lower.body, strict=True)
    ):
        return True
    stubs = [[row.cells[0].cell.text for row in part.body if row.cells] for part in (upper, lower)]
    is_named = upper.lanes[0].sort == TEXT and not any(row.is_line_item for row in upper.body)
    return is_named and stubs[0] == stubs[1] and len({*stubs[0]}) == len(stubs[0]) > 2


def differs_in_units(upper: Part, lower: Part) -> bool:
    if not (upper.table and lower.table):
        return False
    scales = {upper.table.scale, lower.table.scale} - {None}
    currencies = {upper.table.currency, lower.table.currency} - {None}
    # A code on one page may be a sign on the next.
    return len(scales) > 1 or (len(currencies) > 1 and len({str(own).isalpha() for own in currencies}) == 1)


def link(chain: Chain, sheet: Sheet, lower: Part | None, *, over_pages: bool = False) -> Link | None:
    """`lower` is a table of the sheet, or None to look for rows among its lines. `over_pages` of text, if any."""
    if lower is None and not (lower := lower_from_lines(chain, sheet, Surroundings(chain, sheet, None))):
        return None
    upper = without_continued_rows(chain.parts[-1])
    if len(chain.parts) == 1 and not upper.header and len(upper.body) == 1 and upper.body[0].is_wordy:
        upper = upper.with_rows(header=upper.body, body=[])  # the break fell just under the header
    lower = with_tail_peeled(without_continued_rows(lower), chain.header, sheet)
    if not (upper.lanes and lower.lanes):
        return None
    if not (lower := under_same_header(lower, upper, chain.header or upper.header, chain.words_beside_header)):
        return None
    if has_same_rows(upper, lower):
        return None
    around = Surroundings(chain, sheet, lower)
    found = link_rows(*with_rows_gained(upper, lower, around), around, over_pages)
    # Last, as these read all the text of both pages.
    return found if found and not (around.is_another_document() or around.skips_a_page()) else None


def link_rows(upper: Part, lower: Part, around: Surroundings, over_pages: bool) -> Link | None:
    """For two parts that have the same columns."""
    chain, before = around.chain, around.chain.sheet
    running_sum = chain.earlier_sum + sum_of(upper)
    foot, head = carried_rows(upper, lower, running_sum)
    rows = [row for row in upper.body if row not in foot]
    later = [row for row in lower.body if row not in head]
    adds_up = arithmetic_goes_on(rows, later) or numbering_goes_on(rows, later)
    is_carried = bool(figures_of(head) & (figures_of([*foot, *rows[-1:]]) | {abs(running_sum)}))
    if not (is_carried and foot) and has_closing_sum(before, upper, foot, around) and not around.upper_says_continued():
        return None
    if adds_up or is_carried:
        return Link(upper, lower, foot, head) if is_carried or not around.has_numbered_title() else None
    if over_pages or differs_in_units(chain.parts[0], lower) or around.has_own_title():
        return None
    is_announced = bool(foot or head) or around.upper_says_continued() or around.lower_says_continued()
    if not is_announced and (ends_in_total(chain, rows) or around.has_prose()):
        return None
    return Link(upper, lower, foot, head)
