"""From the subtotal to the total, and from there to the amount due."""

from __future__ import annotations

from collections.abc import Sequence

from .check_figures import SLIP, ZERO, position, rounding, shown, slip_odds
from .check_lines import Line
from .check_outcomes import Outcome
from .check_summary import CHARGES, Summary, Term, is_between, steps_text

TOTAL_RULE, DUE_RULE = "subtotal plus tax equals the total", "total less payments equals the amount due"


def tax_options(lines: Sequence[Line], summary: Summary) -> list[list[Term]]:
    """The whole tax or, where that is not printed, its parts: by rate, or by line."""
    if whole := summary.field("tax_amount"):
        return [[whole]]
    by_line = [term for line in lines if (term := summary.term(line.item.get("tax_amount")))]
    columns = summary.tax_columns()
    by_rate = [term for term in summary.terms if "%" in summary.places.key_of(term.span) and not term.span.label]
    return list(filter(None, [*columns, [term for column in columns for term in column], by_rate, by_line]))


def check_total(lines: Sequence[Line], summary: Summary) -> Outcome | None:
    subtotal, total = summary.field("subtotal"), summary.total
    if not (subtotal and total):
        return None
    options = tax_options(lines, summary)
    for taxes in [*options, []]:
        tax = sum((term.value for term in taxes), ZERO)
        # Brackets around a tax may only say that it is included, and credit notes put their minus where they like.
        is_signed = summary.bill.kind != "credit_note" and all(term.span.value is not None for term in taxes)
        starts = {subtotal.value + (tax if is_signed else tax.copy_sign(subtotal.value))}
        starts |= set() if options else summary.with_tax(subtotal.value, total)
        slack = rounding(total.value, [subtotal.value, *(term.value for term in taxes)])
        # With no tax added, the subtotal has it already: the same tax printed elsewhere must not stand in.
        skipped = taxes or (summary.terms_of_tax() if summary.field("tax_amount") else [])
        if (terms := summary.bridge(starts, total, subtotal.span, slack, skipped)) is not None:
            added = sum((term.value for term in terms if term.span.label not in CHARGES), ZERO)
            if skipped and not taxes and added and slip_odds(added - options[0][0].value, slack, added) >= SLIP:
                break  # those figures are the tax's parts
            terms = [*taxes, *terms]
            message = f"{subtotal.span.text}{steps_text(terms)} comes to {total.span.text}."
            return Outcome(TOTAL_RULE, True, [term.span for term in (subtotal, *terms, total)], message)
    return total_failure(subtotal, options[0] if options else [], total, summary)


def total_failure(subtotal: Term, taxes: Sequence[Term], total: Term, summary: Summary) -> Outcome | None:
    others = [] if taxes else [term for term in summary.candidates(subtotal.span, total) if not term.span.label]
    charges = [Term(term.span, term.signed) for term in (*others, *summary.labelled(*CHARGES))]
    charges = [term for term in charges if is_between(term.span, subtotal.span, total.span)]
    expected = subtotal.value + sum(term.value for term in taxes) + sum(term.value for term in charges)
    terms = [*taxes, *charges]
    miss, slack = expected - total.value, rounding(total.value, [term.value for term in (subtotal, *terms)])
    is_slip = abs(miss) >= slack and slip_odds(miss, slack, total.value) >= SLIP
    if not taxes and not (is_slip and (others or abs(expected) > abs(total.value))):
        return None  # the gap may be a tax that is not printed
    message = f"{subtotal.span.text}{steps_text(terms)} comes to {shown(expected)}"
    spans = [term.span for term in (subtotal, *terms, total)]
    return Outcome(TOTAL_RULE, False, spans, f"{message}, but the total is {total.span.text}.")


def check_due(summary: Summary) -> Outcome | None:
    total, due = summary.field("total_amount"), summary.field("amount_due")
    if not (total and due) or total.span is due.span:
        return None
    slack = rounding(due.value, [total.value, total.value])
    # What was paid may be the whole total, and so may an earlier balance.
    terms = summary.bridge({total.value}, due, total.span, slack, with_sums=True)
    if terms is not None:
        message = f"{total.span.text}{steps_text(terms)} leaves {due.span.text}."
        return Outcome(DUE_RULE, True, [term.span for term in (total, *terms, due)], message)
    between = [term for term in summary.candidates(total.span, due) if is_between(term.span, total.span, due.span)]
    if len(between) != 1 or not due.value or position(due.span) < position(total.span):
        return None
    expected = total.value - abs(between[0].value).copy_sign(total.value)
    message = f"{total.span.text} less {between[0].span.text} leaves {shown(expected)}, but {due.span.text} is due."
    return Outcome(DUE_RULE, False, [total.span, between[0].span, due.span], message)
