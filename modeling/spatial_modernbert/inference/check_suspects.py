"""Which lines to blame when they miss their sum."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, product

from .check_figures import ZERO, shown, slip_odds
from .check_lines import Line
from .check_summary import Summary, Term
from .document import Span


@dataclass(frozen=True, eq=False)
class Addend(Term):
    line: Line

    @property
    def description(self) -> str:
        return span.text if (span := self.line.item.get("description")) else ""


def suspects(addends: Sequence[Addend], gaps: Sequence[Decimal], slack: Decimal) -> tuple[list[Addend], str]:
    """The fewest lines that account for one of the gaps between their sum and a printed one, and how."""

    def closes(change: Decimal) -> bool:
        return any(abs(gap - change) < slack for gap in gaps)

    total = sum((addend.value for addend in addends), ZERO)
    doubted = [addend for addend in addends if not addend.line.is_confirmed]
    for addend in doubted:
        if (expected := addend.line.expected) is not None and closes(addend.value - expected.copy_sign(addend.value)):
            return [addend], f"with {shown(expected, addend.value)} for {addend.span.text}"
    # A row of totals that was read as a line repeats all the others.
    repeats = [addend for addend in doubted if total and 2 * addend.value == total]
    if repeats and (len(addends) > 2 or closes(repeats[0].value)):
        return repeats, f"without {repeats[0].span.text}"
    is_slip = any(slip_odds(gap, slack, total) for gap in gaps)
    for group, (times, remedy) in product((doubted, addends), ((1, "without"), (2, "with the other sign on"))):
        if found := [addend for addend in group if addend.value and closes(times * addend.value)]:
            # One wrong digit can match a round amount by chance, and any doubted line may then hold it.
            return (list(dict.fromkeys(doubted + found)), "") if is_slip else (found, f"{remedy} {found[0].span.text}")
    if is_slip:
        return doubted, ""
    for count, tail in enumerate(accumulate(addend.value for addend in addends[:0:-1]), 1):
        if closes(tail):
            return list(addends[-count:]), f"without the last {count}"
    return doubted, ""


def blame(
    addends: Sequence[Addend], gaps: Sequence[Decimal], slack: Decimal, summary: Summary
) -> tuple[list[Span], str]:
    """Rows that were left out of the items, if they close a gap; or else the suspects among the lines."""
    dropped = summary.dropped_rows([addend.span for addend in addends])
    for rows in filter(None, (*([term] for term in dropped), dropped)):
        if any(abs(gap + sum(term.value for term in rows)) < slack for gap in gaps):
            texts = ", ".join(term.span.text for term in rows)
            return [term.span for term in rows], f"with {texts}, which the line items leave out"
    blamed, remedy = suspects(addends, gaps, slack)
    return [addend.span for addend in blamed], remedy
