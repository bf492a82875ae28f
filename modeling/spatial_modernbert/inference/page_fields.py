"""A decoder's spans of word indices to pairs and line items, with their text freed of keys and punctuation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .configuration_spatial_modernbert import LABELS
from .decode_fields import FoundSpan
from .document import KeyValue, Span, Table
from .fields import SUM_FIELDS
from .finding import Findings
from .layout import Layout
from .page import Array, Page, hull
from .page_tables import found_to_tables, rounded
from .values import DATE_LABELS, NUMBER_LABELS, find_date, find_number

GLUED_KEY = re.compile(r"(?:[^\W\d_][^\d:\s]{0,40}(?::(?!//)|[°º#])|(?i:n[or]\.)(?=\d)|[:#])+ ?(?=\S)")
QUANTITY_TIMES_PRICE = re.compile(r"(\d+) ?[xX×*@] ?(\D{0,3}\d[\d.,]*)")
BRACKETED = re.compile(r'\[([^][]*)\]|\(([^()]*)\)|"([^"]*)"|\*([^*]*)\*')
PUNCTUATION = " ,;:|·•/–-"
IDENTIFIERS = ("iban", "vendor_tax_id", "customer_tax_id")
TOTAL_LABELS = ("subtotal", "total_amount", "amount_due", "closing_balance")


def split_off_key(text: str, label: str | None) -> tuple[str, str]:
    """A value's words can hold the end of its key, a comma, or a time of day. Returns the key's part and the value."""
    if found := find_number(text) if label in NUMBER_LABELS else find_date(text) if label in DATE_LABELS else None:
        before, value, after = text[: found[0]], text[found[0] : found[1]], text[found[1] :]
        # Cutting one figure out of several would make a misread amount look right.
        if label in DATE_LABELS or not re.search(r"\d", before.rpartition(":")[2] + after):
            return before.strip(), value
    key = match[0] if label != "description" and (match := GLUED_KEY.match(text)) else ""
    value = text[len(key) :]
    if label and label not in NUMBER_LABELS:
        value = value.strip(PUNCTUATION)
        if not label.endswith(("name", "address", "terms", "description", "unit", "currency")):
            value = value.rstrip(".")
            value = next(filter(None, match.groups()), value) if (match := BRACKETED.fullmatch(value)) else value
    return (key.strip(), value) if value else ("", text)


@dataclass(frozen=True)
class SpanWriter:
    page: Page
    ranks: Array  # each word's place in reading order

    def ordered(self, words: list[int]) -> list[int]:
        return sorted(words, key=self.ranks.__getitem__)

    def text(self, words: list[int]) -> str:
        return " ".join(self.page.words[word] for word in self.ordered(words))

    def box(self, words: list[int]) -> list[float]:
        return rounded(hull(self.page.boxes[words]), self.page)

    def span(self, found: FoundSpan) -> Span:
        return Span(
            text=split_off_key(self.text(found.words), found.label)[1],
            label=found.label,
            page=self.page.number,
            bbox=self.box(found.words),
            confidence=round(found.confidence, 3),
            words=self.ordered(found.words),
        )

    def pair(self, found: FoundSpan) -> KeyValue:
        glued = split_off_key(self.text(found.words), found.label)[0]
        glued = glued if found.key or re.search(r"[^\W\d]{2}", glued) else ""
        key = f"{self.text(found.key)} {glued}".strip(" :")
        key_words = self.ordered(found.key) or self.ordered(found.words)[:1]
        keyed = {"key": key, "key_bbox": self.box(key_words), "key_words": key_words} if key else {}
        span = self.span(found)
        if span.label in DATE_LABELS and not find_date(span.text):
            span.confidence = round(span.confidence / 4, 3)
        return KeyValue(**vars(span), **keyed)  # type: ignore[arg-type]

    def item(self, parts: list[FoundSpan]) -> dict[str, Span]:
        """The lines of a description are joined. Of two figures with one label, the surer counts, and as less sure."""
        item: dict[str, Span] = {}
        for label in dict.fromkeys(part.label for part in sorted(parts, key=lambda part: self.ranks[part.words].min())):
            best, *others = sorted((part for part in parts if part.label == label), key=lambda part: -part.confidence)
            if label == "description":
                best = replace(best, words=[word for part in (best, *others) for word in part.words])
            elif others:
                best = replace(best, confidence=best.confidence * (1 - others[0].confidence / 2))
            item[label or ""] = self.span(best)
            if label in ("quantity", "unit_price"):
                item = self.glued_parts(best, item[label]) | item | self.glued_parts(best, item[label], own=True)
        return item

    def glued_parts(self, found: FoundSpan, span: Span, *, own: bool = False) -> dict[str, Span]:
        """One word can hold two parts: "2x4.50", "1.5kg". `own` asks for the span's own part, and else the other."""
        text, parts = self.text(found.words), {}
        if match := QUANTITY_TIMES_PRICE.fullmatch(text):
            parts = {"quantity": match[1], "unit_price": match[2]}
        elif found.label == "quantity" and (match := re.fullmatch(r"[\d.,]+ ?((?![xX]$)[^\W\d]+)\.?", text)):
            parts = {"unit": match[1]}
        return {
            label: replace(span, text=part, label=label)
            for label, part in parts.items()
            if (label == found.label) == own
        }


def could_be(label: str | None, text: str) -> bool:
    """A figure or date has a digit, a document's number too, and a tax or account number several."""
    least = 1 if label in NUMBER_LABELS | DATE_LABELS or label in ("invoice_number", "po_number") else 0
    return sum(map(str.isdigit, text)) >= (4 if label in IDENTIFIERS else least) and bool(text.strip(PUNCTUATION))


def is_line_item(item: dict[str, Span]) -> bool:
    """A lone name or figure is a heading, a note or the tail of a row. It stays in its table."""
    return len(item) > 1 and any(label in NUMBER_LABELS for label in item)


def label_tables(
    tables: Sequence[Table],
    classes: Array,
    labels: Sequence[str],
    pairs: Sequence[KeyValue],
    items: Sequence[dict[str, Span]],
) -> None:
    """Gives each cell the label of most of its words, and each row its role. `classes` is [words, 1 + labels]."""
    roles = {word: "total" for pair in pairs if pair.label in TOTAL_LABELS for word in pair.words or ()}
    roles |= {word: "item" for item in items for span in item.values() for word in span.words or ()}
    for table in tables:
        for cell in table.cells:
            best = int(classes[cell.words].sum(0).argmax())
            cell.label = labels[best - 1] if best else None
            role = next((roles[word] for word in cell.words or () if word in roles), None)
            table.row_roles[cell.row] = table.row_roles[cell.row] or role


@dataclass
class PageResult:
    tables: list[Table]
    pairs: list[KeyValue]
    guesses: list[KeyValue]  # amounts among the pairs again, under less likely labels
    items: list[dict[str, Span]]
    types: dict[str, float]


def findings_to_result(
    findings: Findings, labels: Sequence[str], page: Page, upright: Page, layout: Layout
) -> PageResult:
    writer = SpanWriter(page, np.argsort(layout.order))
    found = [
        pair
        if pair.label not in LABELS or could_be(pair.label, writer.text(pair.words))
        else replace(pair, label=None, chances={})
        for pair in sorted(findings.fields.pairs, key=lambda pair: writer.ranks[pair.words].min())
    ]
    guesses = [
        writer.pair(replace(pair, label=label, confidence=pair.chances[label]))
        for pair in found
        for label in SUM_FIELDS
        if label in pair.chances and label != pair.label
    ]
    rows = sorted(findings.fields.items, key=lambda parts: min(writer.ranks[part.words].min() for part in parts))
    pairs, items = list(map(writer.pair, found)), list(filter(is_line_item, map(writer.item, rows)))
    tables = found_to_tables(findings.tables, findings.in_header, page, upright, layout)
    if findings.classes is not None:
        label_tables(tables, findings.classes, labels, pairs, items)
    return PageResult(tables, pairs, guesses, items, findings.types)
