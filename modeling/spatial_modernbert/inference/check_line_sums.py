"""The line amounts add up to the subtotal, or to the total where there is none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, product

from .check_figures import DEDUCTION, OF_WHICH, ZERO, position, rounding, shown, slip_odds, step
from .check_lines import Line
from .check_outcomes import Outcome
from .check_summary import Summary, Term, is_between, steps_text
from .document import Span

SUBTOTAL_RULE, TOTAL_RULE = "line amounts add up to the subtotal", "line amounts add up to the total"
PRICE_ENDINGS = {Decimal(ending) for ending in ("0", ".5", ".95", ".99")}
SLIP = 1.5  # the least `slip_odds` that show an amount due, or a figure with no label, to be the lines' sum


@dataclass(frozen=True, eq=False)
class Addend(Term):
    line: Line

    @property
    def description(self) -> str:
        return span.text if (span := self.line.item.get("description")) else ""


def selections(addends: list[Addend], total: Term) -> Iterator[list[Addend]]:
    """The ways in which the lines of a sound bill may count."""
    yield addends
    counted = [addend for addend in addends if not OF_WHICH.match(addend.description)]
    yield counted
    yield [Addend(a.span, -abs(a.value), a.line) if DEDUCTION.search(a.description) else a for a in counted]
    yield [addend for addend in counted if position(addend.span) < position(total.span)]  # a breakdown follows


def allowance(addends: Sequence[Addend], target: Term) -> Decimal:
    """A line was not rounded if it multiplies out exactly or, where it has no price, if it ends as prices do."""
    fits = ((addend.value, addend.line.fit) for addend in addends)
    terms = (
        value
        for value, fit in fits
        if fit != "exact" and (fit or abs(value) % 1 not in PRICE_ENDINGS or step(value) == 1)
    )
    return rounding(target.value, terms)


def reach(addends: Sequence[Addend], targets: Sequence[Term], summary: Summary) -> Outcome | None:
    """The pass, if the lines come to one of the targets by way of printed discounts, charges and taxes."""
    lines, spans = sum((addend.value for addend in addends), ZERO), [addend.span for addend in addends]
    taxes = sum((tax.value for addend in addends if (tax := summary.term(addend.line.item.get("tax_amount")))), ZERO)
    for target in targets:
        rule, slack = SUBTOTAL_RULE if target.span.label == "subtotal" else TOTAL_RULE, allowance(addends, target)
        starts = {lines} if rule == SUBTOTAL_RULE else {lines, lines + taxes, *summary.with_tax(lines, target)}
        if (terms := summary.bridge(starts, target, spans[-1], slack, summary.dropped_rows(spans))) is not None:
            message = f"The lines come to {shown(lines)}{steps_text(terms)}, and {target.span.text} is printed."
            return Outcome(rule, True, [*spans, *(term.span for term in terms), target.span], message)
    return None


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


def check_carried_sum(addends: Sequence[Addend], summary: Summary) -> Outcome | None:
    """Where the pages hold no subtotal or total, the figure under the last amount may be the sum so far."""
    last, total = summary.places.cell_of(addends[-1].span), sum((addend.value for addend in addends), ZERO)
    for term in summary.terms if last else ():
        home = summary.places.cell_of(term.span)
        if last and home and (home[0], home[1].row, home[1].col) == (last[0], last[1].row + 1, last[1].col):
            slack, spans = allowance(addends, term), [addend.span for addend in addends]
            message = f"The lines come to {shown(total)}, and {term.span.text} is printed under them."
            if abs(total - term.value) < slack:
                return Outcome(SUBTOTAL_RULE, True, [*spans, term.span], message)
            if summary.bill.is_whole and slip_odds(total - term.value, slack, term.value) >= SLIP:
                blamed, _ = suspects(addends, [total - term.value], slack)
                return Outcome(SUBTOTAL_RULE, False, [*(addend.span for addend in blamed), term.span], message)
    return None


def check_line_sum(lines: Sequence[Line], summary: Summary) -> Outcome | None:
    found = [(summary.term(line.item["amount"]), line) for line in lines]
    addends = [Addend(term.span, term.value, line) for term, line in found if term]
    targets = list(filter(None, (summary.field("subtotal"), summary.total)))
    if not addends:
        return None
    if not targets:
        return check_carried_sum(addends, summary)
    for selection in filter(None, dict.fromkeys(map(tuple, selections(addends, targets[-1])))):
        if passed := reach(selection, targets, summary):
            return passed
    total, target = sum((addend.value for addend in addends), ZERO), targets[0]
    rule, slack = SUBTOTAL_RULE if target.span.label == "subtotal" else TOTAL_RULE, allowance(addends, target)
    printed = [term for term in summary.terms if position(term.span) > position(addends[-1].span)]
    for term in printed:
        # What comes between the lines' own sum and the subtotal is not always found.
        if abs(term.value - total) < slack and term.span.page >= min(target.span.page for target in targets):
            spans = [addend.span for addend in addends]
            return Outcome(rule, True, [*spans, term.span], f"The lines come to {term.span.text}, as printed.")
    # An amount due may follow from payments and earlier bills that are printed elsewhere.
    is_unsure = target.span.label == "amount_due" and slip_odds(total - target.value, slack, target.value) < SLIP
    if not summary.bill.is_whole or is_unsure:
        return None
    gaps = [total - term.value for term in (*targets, *printed[:2])]
    spans, remedy = blame(addends, gaps, slack, summary)
    if not remedy:
        between = [term for term in summary.candidates(addends[-1].span, target) if term.span.label != "tax_amount"]
        spans += [line.item["amount"] for term, line in found if not term]
        spans += [term.span for term in between if is_between(term.span, addends[-1].span, target.span)]
    message = f"The lines come to {shown(total)}, but the {rule.split()[-1]} is {target.span.text}."
    return Outcome(rule, False, [*spans, target.span], message + f" They add up {remedy}." * bool(remedy))
