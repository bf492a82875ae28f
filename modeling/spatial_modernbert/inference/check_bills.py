"""A file's invoices, each with its own sums, and the check that it holds only one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from .check_outcomes import Outcome
from .document import Document, KeyValue, PageInfo, Span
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
    is_whole: bool  # no page is known to be missing


@dataclass
class Marks:
    """What tells some pages from those of another document."""

    number: KeyValue | None
    total: KeyValue | None
    printed: set[object]  # the values of all pairs
    heads: int  # how many of a date, a customer and an address it has
    first_item: list[str] | None = None

    @classmethod
    def of(cls, pairs: Sequence[KeyValue], document: Document) -> Marks:
        number, total = (surest(pairs, label, document) for label in (number_label(document), "total_amount"))
        return cls(number, total, set(map(identity, pairs)), len(HEAD_LABELS & {pair.label for pair in pairs}))

    def add(self, later: Marks) -> None:
        self.number, self.total = self.number or later.number, later.total or self.total
        self.printed |= later.printed
        self.first_item = self.first_item or later.first_item

    def lacks(self, pair: KeyValue) -> bool:
        return identity(pair) not in self.printed


def surest(pairs: Sequence[KeyValue], label: str, document: Document) -> KeyValue | None:
    """The document's field always counts: rivals and a failed check lower its confidence in just this case."""
    field = document.fields.get(label)
    ranked = rank_values([own for own in pairs if own.label == label and (own == field or own.confidence >= SURE)])
    return ranked[0][0] if ranked else None


def starts_anew(earlier: Marks, page: Marks, closing: Marks) -> bool:
    """Whether a page opens another document. `closing` is the first page from there on that has a total."""
    old, new, old_total, new_total = earlier.number, page.number, earlier.total, closing.total
    repeats_items = page.first_item is not None and page.first_item == earlier.first_item
    if repeats_items and old_total and new_total and identity(old_total) == identity(new_total):
        return True  # a copy, whose lines would be counted twice
    # A later page may quote another number, but then beside its own, or with little of a head to go with it.
    if old and new and page.lacks(old) and earlier.lacks(new):
        return bool(old.key and old.key == new.key) or page.heads >= (1 if old_total and new_total else 2)
    if not (old_total and new_total and page.heads) or old_total.key != new_total.key:
        return False
    # The total of a part is repeated in the summary of the whole, before or after it.
    return earlier.lacks(new_total) and closing.lacks(old_total)


def number_label(document: Document) -> str:
    return "po_number" if document.document_type == "purchase_order" else "invoice_number"


def is_unbroken(pages: Sequence[PageInfo]) -> bool:
    """None was left out between them, and each could be read."""
    return all(not page.error and page.page == pages[0].page + place for place, page in enumerate(pages))


def document_to_bills(document: Document) -> list[Bill]:
    by_page: dict[int, list[KeyValue]] = {page.page: [] for page in document.pages}
    for pair in document.key_values:
        by_page.setdefault(pair.page, []).append(pair)
    marks = {page: Marks.of(pairs, document) for page, pairs in sorted(by_page.items())}
    for item in filter(None, reversed(document.line_items)):
        if own := marks.get(min(span.page for span in item.values())):
            own.first_item = sorted(span.text for span in item.values())
    closings: list[Marks] = []
    for own in reversed(marks.values()):
        closings.append(closings[-1] if closings and not own.total else own)
    parts: list[tuple[list[int], Marks]] = []
    for (page, own), closing in zip(marks.items(), reversed(closings), strict=True):
        if not parts or starts_anew(parts[-1][1], own, closing):
            parts.append(([], Marks(None, None, set(), 0)))
        parts[-1][0].append(page)
        parts[-1][1].add(own)
    infos, bills = {page.page: page for page in document.pages}, []
    for pages, _ in parts:
        pairs = [pair for page in pages for pair in by_page[page]]
        has_start = pages[0] == 1 or marks[pages[0]].heads > 0
        is_whole = has_start and is_unbroken([infos[page] for page in pages if page in infos])
        fields = document.fields if len(parts) == 1 else best_pairs(pairs)
        bills.append(Bill(document.document_type, pages, pairs, fields, [], is_whole))
    owners = {page: bill for bill in bills for page in bill.pages}
    for item in filter(None, document.line_items):
        if bill := owners.get(min(span.page for span in item.values())):
            bill.items.append(item)
    return bills


def best_pairs(pairs: Sequence[KeyValue]) -> dict[str, KeyValue]:
    labels = dict.fromkeys(pair.label for pair in pairs if pair.label)
    ranked = {label: rank_values([pair for pair in pairs if pair.label == label]) for label in labels}
    return {label: values[0][0] for label, values in ranked.items()} | choose_sums(ranked, [])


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
