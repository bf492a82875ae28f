"""A file's invoices, each with its own sums, and the check that it holds only one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from .check_outcomes import Outcome
from .document import Document, KeyValue, Span
from .fields import choose_sums, identity, rank_values

RULE = "the file holds one document"
SURE = 0.7  # confidence of a number or total that may part two invoices
HEAD_LABELS = {"invoice_date", "po_date", "customer_name", "billing_address"}


@dataclass
class Bill:
    """An invoice, credit note, order or receipt."""

    kind: str | None
    pages: list[int]
    pairs: list[KeyValue]
    fields: dict[str, KeyValue]
    items: list[dict[str, Span]]


def surest(pairs: Sequence[KeyValue], label: str) -> KeyValue | None:
    ranked = rank_values([pair for pair in pairs if pair.label == label and pair.confidence >= SURE])
    return ranked[0][0] if ranked else None


def is_printed(pair: KeyValue, others: Sequence[KeyValue]) -> bool:
    return identity(pair) in map(identity, others)


def starts_anew(earlier: Sequence[KeyValue], page: Sequence[KeyValue], later: Sequence[KeyValue], label: str) -> bool:
    """Whether a page opens another document. `later` are its pairs and those up to the next total."""
    old, new = surest(earlier, label), surest(page, label)
    old_total, new_total = surest(earlier, "total_amount"), surest(later, "total_amount")
    has_head = any(pair.label in HEAD_LABELS for pair in page)
    # A later page may quote another number, but then beside its own, or with no head or total to go with it.
    if old and new and not is_printed(old, page) and not is_printed(new, earlier):
        return old.key == new.key or (has_head and bool(old_total and new_total))
    if not (old_total and new_total and has_head) or old_total.key != new_total.key:
        return False
    # The total of a part is repeated in the summary of the whole, before or after it.
    return not is_printed(new_total, earlier) and not is_printed(old_total, later)


def number_label(document: Document) -> str:
    return "po_number" if document.document_type == "purchase_order" else "invoice_number"


def document_to_bills(document: Document) -> list[Bill]:
    by_page: dict[int, list[KeyValue]] = {page.page: [] for page in document.pages}
    for pair in document.key_values:
        by_page.setdefault(pair.page, []).append(pair)
    ahead: dict[int, list[KeyValue]] = {}
    closing: list[KeyValue] = []
    for page in sorted(by_page, reverse=True):
        closing = by_page[page] if surest(by_page[page], "total_amount") else closing
        ahead[page] = closing
    bills: list[Bill] = []
    owners: dict[int, Bill] = {}
    for page, pairs in sorted(by_page.items()):
        if not bills or starts_anew(bills[-1].pairs, pairs, ahead[page], number_label(document)):
            bills.append(Bill(document.document_type, [], [], {}, []))
        bills[-1].pages.append(page)
        bills[-1].pairs += pairs
        owners[page] = bills[-1]
    if len(bills) < 2:
        return [
            Bill(document.document_type, sorted(by_page), document.key_values, document.fields, document.line_items)
        ]
    for item in filter(None, document.line_items):
        owners[min(span.page for span in item.values())].items.append(item)
    for bill in bills:
        labels = {pair.label for pair in bill.pairs if pair.label}
        ranked = {label: rank_values([pair for pair in bill.pairs if pair.label == label]) for label in labels}
        bill.fields = {label: values[0][0] for label, values in ranked.items()} | choose_sums(ranked, [])
    return bills


def pages_text(pages: Sequence[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' * (len(pages) > 1)} {ranges}"


def check_one_bill(document: Document, bills: Sequence[Bill]) -> list[Outcome]:
    if len(bills) < 2:
        return []
    names = {number_label(document): "number", "total_amount": "total"}
    spans, parts = list[Span](), []
    for bill in bills:
        found = {name: bill.fields[label] for label, name in names.items() if label in bill.fields}
        spans += found.values()
        parts.append(f"{pages_text(bill.pages)} ({', '.join(f'{name} {pair.text}' for name, pair in found.items())})")
    message = f"Found {len(bills)}: {'; '.join(parts)}. The fields may mix them, so extract each on its own."
    return [Outcome(RULE, False, spans, message, [page for bill in bills for page in bill.pages])]
