"""Checks that tell a user what to look at. `docs/checks.md` gives the rules; none changes a figure."""

from __future__ import annotations

from typing import Any

from .check_bills import check_one_bill, document_to_bills
from .check_iban import check_ibans
from .check_lines import check_lines, items_to_lines
from .check_outcomes import Places, with_passes_merged
from .document import Document


def run_checks(document: Document) -> list[dict[str, Any]]:
    """The entries of `Document.checks`: each failure, and then one entry for the passes of each rule."""
    places, bills = Places(document), document_to_bills(document)
    outcomes = check_one_bill(document, bills)
    for bill in bills:
        outcomes += check_lines(items_to_lines(bill.items, places, []))
    outcomes += check_ibans(document.key_values)
    return [places.entry(outcome) for outcome in with_passes_merged(outcomes)]
