"""Checks that tell a user what to look at. `docs/checks.md` gives the rules; none changes a figure."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Context, localcontext
from typing import Any

from .check_balances import check_balances
from .check_bill_sums import check_due, check_total
from .check_bills import Bill, check_one_bill, document_to_bills
from .check_figures import readings
from .check_iban import check_ibans
from .check_line_sums import check_line_sum
from .check_lines import check_lines, items_to_lines
from .check_outcomes import Outcome, Places, anchors, with_passes_merged
from .check_summary import SUMS, Summary, loose_figures
from .check_totals import check_totals
from .collector import collector_paused
from .document import Document

ARITHMETIC = Context(prec=200)  # exact for the longest figures that are read, whatever the caller has set


def check_bill(bill: Bill, places: Places) -> list[Outcome]:
    if not bill.items and bill.fields.keys().isdisjoint(SUMS):
        return []
    figures = loose_figures(bill, places)
    lines = items_to_lines(bill.items, places, figures)
    is_open = any(len(readings(span)) > 1 for span in (*figures, *(line.item["amount"] for line in lines)))
    attempts = []
    for reading in (-1, 0)[: 1 + is_open]:
        summary = Summary(bill, places, figures, reading)
        sums = (check_line_sum(lines, summary), check_total(lines, summary), check_due(summary))
        attempts.append([outcome for outcome in sums if outcome])
    return check_lines(lines) + max(attempts, key=lambda outcomes: sum(outcome.passed for outcome in outcomes))


def check_tables(document: Document, places: Places, others: Sequence[Outcome]) -> list[Outcome]:
    """A fault that one of the `others` points at is not told again."""
    sums = {pair.value for pair in document.key_values if pair.label in (*SUMS, "tax_amount")}
    told = {mark for outcome in others if not outcome.passed for span in outcome.spans for mark in anchors(span)}
    return [
        outcome
        for table, names in zip(document.tables, places.names, strict=True)
        for outcome in check_totals(table, names, places, sums)
        if outcome.passed or all(told.isdisjoint(anchors(span)) for span in outcome.spans)
    ]


@collector_paused()
def run_checks(document: Document) -> list[dict[str, Any]]:
    """The entries of `Document.checks`: each failure, and then one entry for the passes of each rule."""
    places, outcomes = Places(document), []
    with localcontext(ARITHMETIC):
        if document.document_type != "bank_statement":
            bills = document_to_bills(document)
            outcomes += check_one_bill(document, bills)
            outcomes += [outcome for bill in bills for outcome in check_bill(bill, places)]
        outcomes += check_balances(document, places)
        outcomes += check_tables(document, places, outcomes)
    outcomes += check_ibans(document.key_values)
    return [places.entry(outcome) for outcome in with_passes_merged(outcomes)]
