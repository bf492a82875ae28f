"""Sums that are carried from one page to the next. They are rows of their table, but no items and no fields."""

from __future__ import annotations

from collections.abc import Iterable

from .document import KeyValue
from .fields import OTHER
from .join_parts import Part, Row, Sheet, words_of
from .join_words import CARRIED, FIGURE, MAYBE_CARRIED, PAGE_TOTAL, signed_digits, unsigned_digits
from .plain_text import plain
from .values import NUMBER_LABELS

NEAR_BREAK = 3  # rows; a page's total, a tail or a "continued" line may stand nearer still
BALANCES = ("opening_balance", "closing_balance")


def figures_of(rows: Iterable[Row]) -> set[int]:
    return {unsigned_digits(placed.cell.text) for row in rows for placed in row.figures} - {0}


def carried_rows(upper: Part, lower: Part, running_sum: int) -> tuple[list[Row], list[Row]]:
    """Those at the foot of one part and at the head of the next. `running_sum` is of the last figure of all rows."""
    foot, head = upper.body[-NEAR_BREAK:], lower.body[: NEAR_BREAK - 1]
    sure_foot = [row for pattern in (CARRIED, PAGE_TOTAL) for row in foot if row.names_a_sum(pattern)]
    sure_head = [row for row in head if row.names_a_sum(CARRIED)]
    # "Transport 25.00" may be an item twice over; a carried row has no position, date or quantity beside its sums.
    usual = max((len(row.cells) for row in upper.body[-2 * NEAR_BREAK :]), default=0)
    maybe_foot, maybe_head = (
        [row for row in rows if len(row.cells) < max(usual, 3) and row.names_a_sum(MAYBE_CARRIED)]
        for rows in (foot[-1:], head[:1])
    )
    sure_foot += [row for row in maybe_foot if figures_of([row]) & figures_of(sure_head + maybe_head)]
    # A sum with rows after it on the next page is brought forward. With none, it is the document's own.
    goes_on = any(len(row.cells) >= usual for row in lower.body[1 : NEAR_BREAK + 1])
    known = figures_of(sure_foot)
    if goes_on:
        known |= {abs(running_sum)} | {unsigned_digits(row.figures[-1].cell.text) for row in foot[-1:] if row.figures}
        rest = (row for row in maybe_foot if row not in sure_foot and not plain(row.label).startswith("total"))
        # A first section's subtotal is the sum so far too.
        has_sections = lower.body[0].is_wordy and upper.body[0].is_wordy
        sure_foot += [row for row in rest if 2 * last_figure(row) == running_sum and not has_sections]
    sure_head += [row for row in maybe_head if figures_of([row]) & known]
    return sure_foot, sure_head


def last_figure(row: Row) -> int:
    for placed in reversed(row.cells):
        if placed.sort == FIGURE:
            return signed_digits(placed.cell.text)
    return 0


def sum_of(part: Part) -> int:
    return sum(last_figure(row) for row in part.body if row.role != "carried")


def mark_carried(rows: Iterable[Row], sheet: Sheet) -> None:
    words = set[int]()
    for row in rows:
        row.role = "carried"
        words |= words_of(row.cells)
    if words:
        result = sheet.result
        for table in result.tables:  # as they stay if they are not joined
            for cell in table.cells:
                if touches(cell.words, words):
                    table.row_roles[cell.row] = "carried"
        result.items[:] = [item for item in result.items if not all(touches(s.words, words) for s in item.values())]
        unlabel((pair for pair in result.pairs if touches(pair.words, words)), sheet)
        result.guesses[:] = [guess for guess in result.guesses if not touches(guess.words, words)]


def touches(words: list[int] | None, others: set[int]) -> bool:
    return not others.isdisjoint(words or ())


def unlabel(pairs: Iterable[KeyValue], sheet: Sheet) -> None:
    """A sum that is no field must not come back as a second guess at one."""
    for pair in pairs:
        if pair.label in NUMBER_LABELS or pair.label is None:
            pair.label = None
            sheet.result.guesses[:] = [guess for guess in sheet.result.guesses if guess.words != pair.words]


def label_end_balance(sheet: Sheet, at_head: bool) -> None:
    """A balance that is carried from or to no page of the file opens or closes the statement."""
    label, pairs = BALANCES[not at_head], sheet.result.pairs
    item = sheet.result.items[0 if at_head else -1]
    edge = min(sheet.top(word) for span in item.values() for word in span.words or ())
    for pair in pairs * all(pair.label != label for pair in pairs):
        key = plain(pair.key or "")
        is_beyond = bool(pair.words) and (sheet.top((pair.words or [0])[0]) < edge) == at_head
        if (
            pair.label is None
            and is_beyond
            and key.startswith(("balance", "saldo", "solde"))
            and CARRIED.fullmatch(key)
        ):
            pair.label, pair.confidence = label, min(pair.confidence, 0.5)


def mark_open_end(sheet: Sheet, *, at_head: bool, is_cut: bool) -> None:
    """Carried sums at a page's head or foot that no other page has accounted for.

    A statement may open with "Balance brought forward" and close with "Balance carried forward". Those stay its
    balances, unless the page `is_cut` from a neighbour that was joined to it or not read.
    """
    result = sheet.result
    if not is_cut and not result.items and result.types.get(OTHER, 0) > 0.5:
        return  # a report's roll-forward opens and closes with those words
    if not is_cut and any("balance" in item for item in result.items):
        label_end_balance(sheet, at_head)
    balances = [pair for pair in result.pairs if pair.label in BALANCES and not is_cut]
    kept = {word for pair in balances for word in pair.words or ()}
    for table in result.tables:
        rows = range(table.header_rows, table.n_rows)
        rows = rows[: NEAR_BREAK - 1] if at_head else rows[1:][-NEAR_BREAK + 1 :]
        if any(cell.row in rows and CARRIED.match(plain(cell.text)) for cell in table.cells):
            part = sheet.part(table)
            body = part.body[: NEAR_BREAK - 1] if at_head else part.body[1:][-NEAR_BREAK + 1 :]
            free = (row for row in body if kept.isdisjoint(words_of(row.cells)))
            mark_carried([row for row in free if row.names_a_sum(CARRIED)], sheet)
    other_end = BALANCES[at_head]
    named = (pair for pair in result.pairs if pair.key and CARRIED.fullmatch(plain(pair.key)))
    unlabel([pair for pair in named if pair not in balances and pair.label != other_end], sheet)
