"""The line amounts add up to the subtotal, or to the total where there is none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from .check_figures import DEDUCTION, OF_WHICH, SLIP, ZERO, position, rounding, shown, slip_odds, step
from .check_lines import Line
from .check_outcomes import Outcome
from .check_summary import CHARGES, Summary, Term, is_between, steps_text
from .check_suspects import Addend, blame, suspects

SUBTOTAL_RULE, TOTAL_RULE = "line amounts add up to the subtotal", "line amounts add up to the total"
PRICE_ENDINGS = {Decimal(ending) for ending in ("0", ".5", ".95", ".99")}


def rule_for(target: Term) -> str:
    return SUBTOTAL_RULE if target.span.label == "subtotal" else TOTAL_RULE


def selections(addends: list[Addend], sums: Sequence[Term]) -> Iterator[list[Addend]]:
    """The ways in which the lines of a sound bill may count."""
    yield addends
    counted = [addend for addend in addends if not OF_WHICH.match(addend.description)]
    yield counted
    yield [Addend(a.span, -abs(a.value), a.line) if DEDUCTION.search(a.description) else a for a in counted]
    for term in reversed(sums):  # a breakdown follows
        yield [addend for addend in counted if position(addend.span) < position(term.span)]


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
        rule, slack = rule_for(target), allowance(addends, target)
        starts = {lines} if rule == SUBTOTAL_RULE else {lines, lines + taxes, *summary.with_tax(lines, target)}
        if (terms := summary.bridge(starts, target, spans[-1], slack, summary.dropped_rows(spans))) is not None:
            message = f"The lines come to {shown(lines)}{steps_text(terms)}, and {target.span.text} is printed."
            return Outcome(rule, True, [*spans, *(term.span for term in terms), target.span], message)
    return None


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
            is_total = summary.bill.is_whole and summary.places.tables[home[0]].row_roles[home[1].row] == "total"
            if is_total and summary.bridge({total, *summary.with_tax(total, term)}, term, spans[-1], slack) is None:
                named, _ = blame(addends, [total - term.value], slack, summary)
                return Outcome(SUBTOTAL_RULE, False, [*named, term.span], message)
    return None


def check_printed_sum(addends: Sequence[Addend], own: Term, target: Term, summary: Summary) -> Outcome:
    """The lines come to a sum of their `own`. Not all that leads on from it need be found, so only a slip fails."""
    between = [term for term in summary.candidates(own.span, target) if is_between(term.span, own.span, target.span)]
    between = [Term(term.span, term.signed) for term in between if abs(term.value) != abs(own.value)]
    expected = own.value + sum(term.value for term in between)
    miss, slack = expected - target.value, rounding(target.value, [term.value for term in (own, *between)])
    has_charge = any(term.span.label in CHARGES for term in between)
    if has_charge and abs(miss) >= slack and slip_odds(miss, slack, target.value):
        message = f"{own.span.text}{steps_text(between)} comes to {shown(expected)}, but {target.span.text} is printed."
        return Outcome(rule_for(target), False, [term.span for term in (*between, target)], message)
    spans = [term.span for term in (*addends, own)]
    return Outcome(rule_for(target), True, spans, f"The lines come to {own.span.text}, as printed.")


def check_line_sum(lines: Sequence[Line], summary: Summary) -> Outcome | None:
    found = [(summary.term(line.item["amount"]), line) for line in lines]
    addends = [Addend(term.span, term.value, line) for term, line in found if term]
    targets = list(filter(None, (summary.field("subtotal"), summary.total)))
    if not addends:
        return None
    if not targets:
        return check_carried_sum(addends, summary)
    for selection in filter(None, dict.fromkeys(map(tuple, selections(addends, targets)))):
        if passed := reach(selection, targets, summary):
            left_out = len(addends) - len(selection)
            return replace(passed, message=passed.message + f" {left_out} of the items do not count." * bool(left_out))
    total, target = sum((addend.value for addend in addends), ZERO), targets[0]
    rule, slack = rule_for(target), allowance(addends, target)
    printed = [term for term in summary.terms if position(term.span) > position(addends[-1].span)]
    for term in printed:
        if abs(term.value - total) < slack and term.span.page >= min(target.span.page for target in targets):
            return check_printed_sum(addends, term, target, summary)
    # An amount due may follow from payments and earlier bills that are printed elsewhere.
    is_unsure = target.span.label == "amount_due" and slip_odds(total - target.value, slack, target.value) < SLIP
    if not summary.bill.is_whole or is_unsure:
        return None
    charges = summary.labelled(*CHARGES)
    gaps = [
        total - end.value + sum(term.signed for term in charges if is_between(term.span, addends[-1].span, end.span))
        for end in (*targets, *printed[:2])
        if end not in charges
    ]
    spans, remedy = blame(addends, gaps, slack, summary)
    if not remedy:
        between = [term for term in summary.candidates(addends[-1].span, target) if term.span.label != "tax_amount"]
        spans += [line.item["amount"] for term, line in found if not term]
        spans += [term.span for term in between if is_between(term.span, addends[-1].span, target.span)]
    message = f"The lines come to {shown(total)}, but the {rule.split()[-1]} is {target.span.text}."
    return Outcome(rule, False, [*spans, target.span], message + f" They add up {remedy}." * bool(remedy))
