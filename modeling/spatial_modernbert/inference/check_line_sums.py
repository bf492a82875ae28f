"""The line amounts add up to the subtotal, or to the total where there is none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from .check_figures import DEDUCTION, OF_WHICH, ZERO, position, rounding, shown, slip_odds, step
from .check_lines import Line
from .check_outcomes import Outcome
from .check_summary import Summary, Term, is_between, steps_text

SUBTOTAL_RULE, TOTAL_RULE = "line amounts add up to the subtotal", "line amounts add up to the total"
PRICE_ENDINGS = {Decimal(ending) for ending in ("0", ".5", ".95", ".99")}
SLIP = 1.5  # the least `slip_odds` that show an amount due to be the lines' sum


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
        if (terms := summary.bridge(starts, target, spans[-1], slack)) is not None:
            message = f"The lines come to {shown(lines)}{steps_text(terms)}, and {target.span.text} is printed."
            return Outcome(rule, True, [*spans, *(term.span for term in terms), target.span], message)
    return None


def suspects(addends: Sequence[Addend], gaps: Sequence[Decimal], slack: Decimal) -> tuple[list[Addend], str]:
    """The fewest lines that account for one of the gaps between their sum and a printed one, and how."""

    def closes(change: Decimal) -> bool:
        return any(abs(gap - change) < slack for gap in gaps)

    total = sum(addend.value for addend in addends)
    doubted = [addend for addend in addends if not addend.line.is_confirmed]
    for addend in doubted:
        if (expected := addend.line.expected) is not None and closes(addend.value - expected.copy_sign(addend.value)):
            return [addend], f"with {shown(expected, addend.value)} for {addend.span.text}"
    # A row of totals that was read as a line repeats all the others.
    repeats = [addend for addend in doubted if total and 2 * addend.value == total]
    if repeats and (len(addends) > 2 or closes(repeats[0].value)):
        return repeats, f"without {repeats[0].span.text}"
    # One wrong digit can match a round amount by chance, and any of the lines may then hold it.
    if doubted and any(slip_odds(gap, slack) for gap in gaps):
        return doubted, ""
    for group in (doubted, addends):
        if spare := [addend for addend in group if addend.value and closes(addend.value)]:
            return spare, f"without {spare[0].span.text}"
        if turned := [addend for addend in group if addend.value and closes(2 * addend.value)]:
            return turned, f"with the other sign on {turned[0].span.text}"
    for count, tail in enumerate(accumulate(addend.value for addend in addends[:0:-1]), 1):
        if closes(tail):
            return list(addends[-count:]), f"without the last {count}"
    return doubted, ""


def check_line_sum(lines: Sequence[Line], summary: Summary) -> Outcome | None:
    found = [(summary.term(line.item["amount"]), line) for line in lines]
    addends = [Addend(term.span, term.value, line) for term, line in found if term]
    targets = list(filter(None, (summary.field("subtotal"), summary.total)))
    if not addends or not targets:
        return None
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
    is_unsure = target.span.label == "amount_due" and slip_odds(total - target.value, slack) < SLIP
    if not summary.bill.is_whole or is_unsure:
        return None
    blamed, remedy = suspects(addends, [total - term.value for term in (*targets, *printed[:2])], slack)
    spans = [addend.span for addend in blamed]
    if not remedy:
        between = [term for term in summary.candidates(addends[-1].span, target) if term.span.label != "tax_amount"]
        spans += [line.item["amount"] for term, line in found if not term]
        spans += [term.span for term in between if is_between(term.span, addends[-1].span, target.span)]
    message = f"The lines come to {shown(total)}, but the {rule.split()[-1]} is {target.span.text}."
    return Outcome(rule, False, [*spans, target.span], message + f" They add up {remedy}." * bool(remedy))
