"""The spans that the decoder grouped, to a line item with one span for each label."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from .clues import CENT
from .decode_fields import FoundFields, FoundSpan
from .document import Span
from .fields import OUR_LABELS
from .grid import FoundTable
from .span_text import SpanWriter
from .word_records import likely_size

QUANTITY_TIMES_PRICE = re.compile(r"(\d+) ?[xX×*@] ?(\D{0,3}\d[\d.,]*)")
QUANTITY_AND_UNIT = re.compile(r"([\d.,]+) ?(?:[xX×]|([^\W\d]+))")
BARCODE = re.compile(r"\d{12,14}\W?")
ARTICLE = re.compile(r"(?i)\b(?:sku|(?:art\w*|part|produ[ck]t|material)\W{0,3}(?:n[or°º]|num|code|id|#))")
CODE = re.compile(r"(?=.*\d)[\w/-]{3,20}")
LEAST_ODDS = 0.35  # against the likeliest figure for each label
PRODUCT_LABELS = ("quantity", "unit_price", "amount")
FIGURE_LABELS = frozenset([*PRODUCT_LABELS, "discount", "debit", "credit", "balance"])
NAMING_LABELS = frozenset(["description", "item_code", "date"])


def with_product_chosen(parts: list[FoundSpan], writer: SpanWriter) -> list[FoundSpan]:
    """Of the figures that might be quantity, price and amount, three that multiply out win, if about as likely."""
    if any(part.label == "discount" and re.search("[1-9]", writer.text(part.words)) for part in parts):
        return parts
    options = [
        sorted(
            (part for part in parts if label in part.chances and "%" not in writer.text(part.words)),
            key=lambda part: -part.chances[label],
        )[:3]
        for label in PRODUCT_LABELS
    ]

    def multiplies(choice: tuple[FoundSpan, ...]) -> bool:
        quantity, price, amount = (likely_size(writer.text(part.words).replace(" ", ""))[0] for part in choice)
        return (
            len({writer.place(part) for part in choice}) == 3 and amount > 0 and abs(quantity * price - amount) < CENT
        )

    def chance(choice: tuple[FoundSpan, ...]) -> float:
        return math.prod(part.chances[label] for label, part in zip(PRODUCT_LABELS, choice, strict=True))

    best = max(filter(multiplies, product(*options)), key=chance, default=())
    if not best or chance(best) < LEAST_ODDS * chance(tuple(option[0] for option in options)):
        return parts
    chosen = [
        replace(part, label=label, confidence=part.chances[label])
        for label, part in zip(PRODUCT_LABELS, best, strict=True)
    ]
    return chosen + [part for part in parts if part not in best and part.label not in PRODUCT_LABELS]


def without_barcodes(parts: list[FoundSpan], writer: SpanWriter) -> list[FoundSpan]:
    """A barcode is the item's code only where it has no other."""
    codes = [part for part in parts if part.label == "item_code"]
    rest = [
        replace(part, words=[word for word in part.words if not BARCODE.fullmatch(writer.page.words[word])])
        for part in codes
    ]
    rest = [part for part in rest if part.words and re.search(r"\d", writer.text(part.words))]
    return [part for part in parts if part not in codes] + (rest or codes)


def parts_to_item(parts: list[FoundSpan], writer: SpanWriter) -> dict[str, Span]:
    """The lines of a description are joined. Of two others with one label, the surer counts, and as less sure."""
    parts = sorted(
        with_product_chosen(without_barcodes(list(filter(writer.is_plausible, parts)), writer), writer),
        key=writer.place,
    )
    item: dict[str, Span] = {}
    for label in dict.fromkeys(part.label or "" for part in parts):
        best, *others = sorted((part for part in parts if part.label == label), key=lambda part: -part.confidence)
        if label == "description":
            best = replace(best, words=list({word for part in (best, *others) for word in part.words}))
        elif others:
            best = replace(best, confidence=best.confidence * (1 - others[0].confidence / 2))
        is_alone = {part.label for part in parts} & {"quantity", "unit_price"} == {label}
        add_span(item, writer.span(best), is_alone=is_alone)
    return item


def add_span(item: dict[str, Span], span: Span, *, is_alone: bool) -> None:
    """One word can hold two parts: "1.5kg", or "2x4.50" if it `is_alone` as the item's quantity or price."""
    label, text = span.label or "", span.text
    item[label] = span
    if is_alone and (match := QUANTITY_TIMES_PRICE.fullmatch(text)):
        item["quantity"] = replace(span, text=match[1], label="quantity")
        item["unit_price"] = replace(span, text=match[2], label="unit_price")
    elif label == "quantity" and (match := QUANTITY_AND_UNIT.fullmatch(text)) and match[2] not in ("k", "K", "M"):
        item[label] = replace(span, text=match[1])
        if match[2]:
            item.setdefault("unit", replace(span, text=match[2], label="unit"))


def is_line_item(item: dict[str, Span]) -> bool:
    """A lone name or figure is a heading, a note or the tail of a row. It stays in its table."""
    if not item.keys() <= OUR_LABELS:
        return True
    return len(FIGURE_LABELS.intersection(item)) >= (2 if NAMING_LABELS.isdisjoint(item) else 1)


def add_own_codes(items: Sequence[list[FoundSpan]], tables: Sequence[FoundTable], writer: SpanWriter) -> None:
    """An item that has only a barcode gains the code in its row that stands under an article's number."""
    owners = {word: parts for parts in items for part in parts for word in part.words}
    barcoded = {
        word: parts
        for word, parts in owners.items()
        if [own.words for own in parts if own.label == "item_code"] == [[word]]
        and BARCODE.fullmatch(writer.text([word]))
    }
    for table in tables if barcoded else ():
        rows = {cell.rows: barcoded[word] for cell in table for word in cell.words if word in barcoded}
        named = {
            cell.cols for cell in table if cell.kind == "column_header" and ARTICLE.search(writer.text(cell.words))
        }
        for cell in table:
            is_free = cell.rows in rows and cell.cols in named and owners.keys().isdisjoint(cell.words)
            if is_free and CODE.fullmatch(writer.text(cell.words)):
                rows.pop(cell.rows).append(FoundSpan(cell.words, "item_code", 0.5))


def with_rows_completed(found: FoundFields, tables: Sequence[FoundTable]) -> list[list[FoundSpan]]:
    """The items, each with the cells of its row that the model left out, under their column's label."""
    items = [list(parts) for parts in found.items]
    owners = {word: (parts, part.label) for parts in items for part in parts for word in part.words}
    taken = {*owners, *(word for pair in found.pairs for word in pair.words + pair.key)}
    for table in tables:
        rows: dict[range, list[FoundSpan]] = {}
        columns: dict[range, Counter[str | None]] = {}
        for cell in table:
            if owner := next((owners[word] for word in cell.words if word in owners), None):
                rows.setdefault(cell.rows, owner[0])
                columns.setdefault(cell.cols, Counter())[owner[1]] += 1
        left_out = [
            cell for cell in table if cell.rows in rows and cell.cols in columns and taken.isdisjoint(cell.words)
        ]
        gaps = Counter(cell.cols for cell in left_out)
        for cell in left_out:
            (label, count), parts = columns[cell.cols].most_common(1)[0], rows[cell.rows]
            share = count / (columns[cell.cols].total() + gaps[cell.cols])
            if share >= 0.5 and all(part.label != label for part in parts):
                parts.append(FoundSpan(cell.words, label, share / 2))
    return items
