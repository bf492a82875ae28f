"""The spans that the decoder grouped, to a line item with one span for each label."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from itertools import product

from .clues import CENT, likely_size
from .configuration_spatial_modernbert import LABELS
from .decode_fields import FoundSpan
from .document import Span
from .span_text import SpanWriter

QUANTITY_TIMES_PRICE = re.compile(r"(\d+) ?[xX×*@] ?(\D{0,3}\d[\d.,]*)")
QUANTITY_AND_UNIT = re.compile(r"[\d.,]+ ?((?![xX]$)[^\W\d]+)\.?")
PRODUCT_LABELS = ("quantity", "unit_price", "amount")


def with_product_chosen(parts: list[FoundSpan], writer: SpanWriter) -> list[FoundSpan]:
    """Among the figures that might be quantity, price and amount, three that multiply out are those."""
    options = [
        sorted((part for part in parts if label in part.chances), key=lambda part: -part.chances[label])[:3]
        for label in PRODUCT_LABELS
    ]

    def multiplies(choice: tuple[FoundSpan, ...]) -> bool:
        quantity, price, amount = (likely_size(writer.text(part.words).replace(" ", ""))[0] for part in choice)
        return (
            len({writer.place(part) for part in choice}) == 3 and amount > 0 and abs(quantity * price - amount) < CENT
        )

    def chance(choice: tuple[FoundSpan, ...]) -> float:
        return math.prod(part.chances[label] for label, part in zip(PRODUCT_LABELS, choice, strict=True))

    if not (best := max(filter(multiplies, product(*options)), key=chance, default=())):
        return parts
    chosen = [
        replace(part, label=label, confidence=part.chances[label])
        for label, part in zip(PRODUCT_LABELS, best, strict=True)
    ]
    return chosen + [part for part in parts if part not in best and part.label not in PRODUCT_LABELS]


def parts_to_item(parts: list[FoundSpan], writer: SpanWriter) -> dict[str, Span]:
    """The lines of a description are joined. Of two others with one label, the surer counts, and as less sure."""
    parts = sorted(with_product_chosen(list(filter(writer.is_plausible, parts)), writer), key=writer.place)
    item: dict[str, Span] = {}
    for label in dict.fromkeys(part.label or "" for part in parts):
        best, *others = sorted((part for part in parts if part.label == label), key=lambda part: -part.confidence)
        if label == "description":
            best = replace(best, words=list({word for part in (best, *others) for word in part.words}))
        elif others:
            best = replace(best, confidence=best.confidence * (1 - others[0].confidence / 2))
        span, text = writer.span(best), writer.text(best.words)
        item[label] = span
        # One word can hold two parts: "2x4.50", "1.5kg".
        if label in ("quantity", "unit_price") and (match := QUANTITY_TIMES_PRICE.fullmatch(text)):
            item["quantity"] = replace(span, text=match[1], label="quantity")
            item["unit_price"] = replace(span, text=match[2], label="unit_price")
        elif label == "quantity" and (match := QUANTITY_AND_UNIT.fullmatch(text)):
            item.setdefault("unit", replace(span, text=match[1], label="unit"))
    return item


def is_line_item(item: dict[str, Span]) -> bool:
    """A lone name or figure is a heading, a note or the tail of a row. It stays in its table."""
    if not item.keys() <= {*LABELS}:
        return True
    is_named = bool(item.keys() & {"description", "item_code", "date"}) or {"quantity", "amount"} <= item.keys()
    return is_named and bool(item.keys() & {*PRODUCT_LABELS, "debit", "credit"})
