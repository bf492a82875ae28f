"""What holds for a whole document: its type, and the best of its pairs for each field."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, product

from .collector import collector_paused
from .document import Document, KeyValue
from .join_words import YEAR
from .names import LABELS
from .row_roles import kinds_to_roles
from .value_glyphs import fold_glyphs
from .value_numbers import text_to_figure
from .values import DATE_LABELS, NUMBER_LABELS, Evidence, fill_values

OTHER = "other"
OUR_LABELS = frozenset(LABELS)  # a fine-tune may bring others
OPENING_PAGES = 3  # an invoice may follow a cover letter
SUM_FIELDS = ("subtotal", "tax_amount", "total_amount")
ADDING_UP = 0.5  # log odds that sums which add up have over sums which do not
REPEATED, FIRST = 0.05, 0.4  # likewise
PARTY_FIELDS = [("vendor_name", "customer_name"), ("vendor_tax_id", "customer_tax_id")]
PARTICULARS = {*NUMBER_LABELS, *DATE_LABELS, "invoice_number", "po_number", "account_number", "iban"}
NOT_WORD = re.compile(r"\W+")
ROUNDING = Decimal("0.01")


def choose_type(pages: Sequence[Mapping[str, float]], *, has_number_and_total: bool = False) -> str | None:
    """From the chances of each type on each page. One page deep in a long report needs more than its look."""
    if not pages:
        return None
    business = [number for number, chances in enumerate(pages) if chances.get(OTHER, 0) < 0.5]
    if not business or (business[0] >= OPENING_PAGES and 4 * len(business) < len(pages) and not has_number_and_total):
        return OTHER
    # Later pages of an invoice, an order and a credit note look alike.
    first = pages[business[0]]
    return max(first.keys() - {OTHER}, key=first.__getitem__)


def drop_business_labels(document: Document) -> None:
    """A report's "Total" is no invoice's. Labels that a fine-tune brought are kept."""
    document.line_items = [item for item in document.line_items if not item.keys() <= OUR_LABELS]
    merged = (region.merged or () for table in document.tables for region in table.regions)
    for span in chain(document.key_values, *(table.cells for table in document.tables), *merged):
        span.label = None if span.label in OUR_LABELS else span.label
    for table in document.tables * (not document.line_items):
        roles = zip(table.row_roles, kinds_to_roles(table.cells, table.n_rows), strict=True)
        table.row_roles = [role if role in ("header", "carried") else plain for role, plain in roles]


def drop_compared_years(document: Document) -> None:
    """A table that sets years side by side lists no line items, though its first column be headed "Description"."""
    compared: set[tuple[int, int]] = set()
    for table in document.tables if document.line_items else ():
        if sum(cell.kind == "column_header" and bool(YEAR.fullmatch(cell.text)) for cell in table.cells) > 1:
            compared.update((cell.page, word) for cell in table.cells for word in cell.words or ())
    document.line_items = [
        item
        for item in document.line_items
        if not compared
        or not item.keys() <= OUR_LABELS
        or compared.isdisjoint((span.page, word) for span in item.values() for word in span.words or ())
    ]


def identity(pair: KeyValue) -> object:
    return NOT_WORD.sub("", pair.text).casefold() if pair.value is None or isinstance(pair.value, str) else pair.value


def rank_values(pairs: Sequence[KeyValue]) -> list[tuple[KeyValue, float]]:
    """The surest pair for each distinct value, with its score, best first. `pairs` are in the document's order.

    Between values that the model is about as sure of, being printed twice counts and, except for a sum, coming first.
    """
    alike: dict[object, list[KeyValue]] = {}
    for pair in pairs:
        alike.setdefault(identity(pair), []).append(pair)
    scores = []
    for place, group in enumerate(alike.values()):
        best, *others = sorted(group, key=lambda pair: -pair.confidence)
        bonus = REPEATED * min(2, sum(pair.confidence for pair in others))
        bonus += FIRST / (1 + place) * (best.label not in NUMBER_LABELS)
        scores.append((best, math.log(best.confidence + 1e-6) + bonus))
    return sorted(scores, key=lambda scored: -scored[1])


def part_parties(ranked: dict[str, list[tuple[KeyValue, float]]]) -> None:
    """Vendor and customer are not one party: a value that both have goes to the surer."""
    for labels in PARTY_FIELDS:
        for label, other in (labels, labels[::-1]):
            rivals = {identity(pair): score for pair, score in ranked.get(other, [])}
            ranked[label] = [own for own in ranked.get(label, []) if own[1] > rivals.get(identity(own[0]), -math.inf)]


def rule_out_large_taxes(ranked: dict[str, list[tuple[KeyValue, float]]]) -> None:
    """The figure beside "Total incl. VAT" is no tax. No rate makes the tax over half of the total."""
    total = next((pair.value for pair, _ in ranked.get("total_amount", [])), None)
    if isinstance(total, Decimal) and total:
        for pair, _ in ranked.get("tax_amount", []):
            pair.label = None if isinstance(pair.value, Decimal) and 2 * abs(pair.value) > abs(total) else pair.label
        ranked["tax_amount"] = [scored for scored in ranked.get("tax_amount", []) if scored[0].label]


def adds_up(subtotal: KeyValue, tax: KeyValue, total: KeyValue) -> bool:
    values = [pair.value for pair in (subtotal, tax, total) if isinstance(pair.value, Decimal)]
    return len(values) == 3 and bool(values[1]) and abs(values[0] + values[1] - values[2]) <= ROUNDING


def choose_sums(ranked: Mapping[str, list[tuple[KeyValue, float]]], guesses: Sequence[KeyValue]) -> dict[str, KeyValue]:
    """Subtotal, tax and total are chosen together. A second guess of the model's counts only if the three add up."""
    options = []
    for label in SUM_FIELDS:
        sure = ranked.get(label, [])[:4]
        unsure = rank_values([guess for guess in guesses if guess.label == label])[:4]
        options.append([*sure, *unsure])
    adding = [choice for choice in product(*options) if adds_up(*(pair for pair, _ in choice))]
    if not adding:
        return {}
    best = max(adding, key=lambda choice: sum(score for _, score in choice))
    given_up = (
        ranked[label][0][1] - score for label, (_, score) in zip(SUM_FIELDS, best, strict=True) if ranked.get(label)
    )
    wins = sum(given_up) < ADDING_UP
    return {label: pair for label, (pair, _) in zip(SUM_FIELDS, best, strict=True)} if wins else {}


def currency_of(amount: KeyValue) -> KeyValue | None:
    figure = text_to_figure(fold_glyphs(amount.text))
    if not (figure and figure.currency and figure.currency in amount.text):
        return None
    sign = figure.currency
    return replace(
        amount, text=sign, value=sign, value_type="text", label="currency", key=None, key_bbox=None, key_words=None
    )


def fill_fields(document: Document, guesses: Sequence[KeyValue]) -> None:
    """Values must be filled. `guesses` are pairs again, under labels that the model gave a smaller chance."""
    by_label: dict[str, list[KeyValue]] = {}
    for pair in document.key_values:
        if pair.label:
            by_label.setdefault(pair.label, []).append(pair)
    ranked = {label: rank_values(pairs) for label, pairs in by_label.items()}
    part_parties(ranked)
    rule_out_large_taxes(ranked)
    fields = {label: values[0][0] for label, values in ranked.items() if values}
    for label, pair in choose_sums(ranked, guesses).items():
        place = next(
            index for index, own in enumerate(document.key_values) if (own.page, own.words) == (pair.page, pair.words)
        )
        fields = {name: own for name, own in fields.items() if own is not document.key_values[place]}
        fields[label] = document.key_values[place] = pair
    for label, pair in fields.items():
        # Two sure values for one field cannot both be right.
        if rival := next((other for other, _ in ranked.get(label, []) if identity(other) != identity(pair)), None):
            pair.confidence = round(pair.confidence * (1 - rival.confidence / 2), 3)
    total = fields.get("total_amount") or fields.get("amount_due") or fields.get("closing_balance")
    tax = fields.get("tax_amount")
    if tax and "(" in tax.text and total and isinstance(total.value, Decimal) and total.value > 0:
        tax.value = None  # the brackets may only say that it is included
    if "currency" not in fields and total and (currency := currency_of(total)):
        fields["currency"] = currency
        document.key_values.insert(document.key_values.index(total), currency)
    document.fields = dict(
        sorted(fields.items(), key=lambda item: LABELS.index(item[0]) if item[0] in LABELS else len(LABELS))
    )


@collector_paused()
def finish(
    document: Document, types: Sequence[Mapping[str, float]], guesses: list[KeyValue], evidence: Evidence
) -> None:
    """Set the type, the values and the fields of a document whose pages have all been read."""
    sure = {pair.label for pair in document.key_values if pair.confidence > 0.9}
    is_bill = "total_amount" in sure and not sure.isdisjoint(("invoice_number", "po_number"))
    document.document_type = choose_type([chances for chances in types if chances], has_number_and_total=is_bill)
    drop_compared_years(document)
    labels = {pair.label for pair in document.key_values if pair.confidence > 0.6}
    if document.document_type and not document.line_items and labels.isdisjoint(PARTICULARS):
        document.document_type = OTHER  # names and addresses alone make a letter or a contract
    # A fine-tune's own kind of document may have our fields beside its own.
    if document.document_type == OTHER and labels <= {None, *LABELS}:
        drop_business_labels(document)
        guesses = []
    fill_values(replace(document, key_values=document.key_values + guesses), evidence)
    fill_fields(document, guesses)
    document.key_values = [pair for pair in document.key_values if pair.label or pair.key]
