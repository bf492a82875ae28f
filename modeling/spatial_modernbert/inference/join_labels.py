"""What the columns of a joined table mean, and the line item that a row of it makes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .decode_fields import ROW_SUMS
from .document import Cell, Span
from .join_parts import Placed, Row
from .join_words import TEXT
from .line_items import add_span
from .span_text import split_off_key
from .values import DATE_LABELS, NUMBER_LABELS

Item = dict[str, Span]
SUMS = (*ROW_SUMS, "balance")
COMPANIONS = {"description": "item_code", "quantity": "unit"}
FILLED_IN = 0.5  # the most confidence of a span that the model did not give


@dataclass
class Column:
    """What the pages that show the header make of it."""

    cells: int = 0
    whole: int = 0  # cells that are one span, with no word left over
    labels: Counter[str] = field(default_factory=Counter)
    header_label: str | None = None

    @cached_property
    def label(self) -> str | None:
        """That of most cells; of a quantity with its unit, or a name with its code, the main part's."""
        usual = [label for label, count in self.labels.most_common() if 2 * count >= self.cells]
        if usual:
            return next((label for label in usual if label not in COMPANIONS.values()), usual[0])
        return self.header_label if not self.cells or self.labels[self.header_label or ""] else None

    def allows(self, label: str | None) -> bool:
        """A cell may hold a code beside its description, or a unit beside its quantity; but only one sum."""
        if label == self.label or label in SUMS:
            return label == self.label
        is_companion = label is not None and label == COMPANIONS.get(self.label or "")
        return is_companion or 5 * self.labels[label or ""] > self.cells


def is_one_span(cell: Cell, spans: Sequence[Span]) -> bool:
    return len(spans) == 1 and spans[0].words == cell.words


def read_columns(rows: Sequence[Row], spans: Mapping[Placed, list[Span]], headed: set[int]) -> dict[int, Column]:
    """A column that is empty wherever the header is printed goes by its header's label, or else by the other pages."""
    trusted, others = defaultdict[int, Column](Column), defaultdict[int, Column](Column)
    for row in rows:
        is_item = not spans.keys().isdisjoint(row.cells)
        for placed in row.cells:
            if row.role == "header":
                trusted[placed.cell.col].header_label = placed.cell.label or trusted[placed.cell.col].header_label
            elif is_item and placed.cell.col_span == 1:
                column = (trusted if placed.cell.page in headed else others)[placed.cell.col]
                column.cells += 1
                found = spans.get(placed, [])
                column.whole += is_one_span(placed.cell, found)
                for label in {span.label or "" for span in found}:
                    column.labels[label] += 1
    for col, column in sorted(others.items(), key=lambda entry: -entry[1].cells):
        taken = {own.label for own in trusted.values()}
        if col not in trusted or not (trusted[col].cells or trusted[col].header_label):
            twin = {"debit": "credit", "credit": "debit"}.get(column.label or "")
            is_free = column.label not in taken
            trusted[col] = column if is_free else Column(header_label=twin if twin not in taken else None)
    return trusted


def cell_to_span(cell: Cell, label: str, confidence: float) -> Span | None:
    if (label in NUMBER_LABELS or label in DATE_LABELS) and not any(map(str.isdigit, cell.text)):
        return None
    text, words = split_off_key(cell.text, label)[1], list(cell.words or ())
    return Span(text=text, label=label, page=cell.page, bbox=list(cell.bbox), confidence=confidence, words=words)


def row_to_item(cells: Sequence[Placed], spans: Mapping[Placed, list[Span]], columns: dict[int, Column]) -> Item:
    """The model's spans where they agree with their columns, and the whole cell where they do not."""
    item: Item = {}
    for placed in cells:
        cell, column, found = placed.cell, columns[placed.cell.col], spans.get(placed, [])
        if is_one_span(cell, found) and found[0].label == column.label:  # as most are
            item.setdefault(column.label or "", found[0])
            continue
        kept = [span for span in found if column.allows(span.label) or (cell.col_span > 1 and placed.sort == TEXT)]
        own = [span for span in kept if span.label == column.label]
        is_lone = len(kept) == len(own) and column.whole >= 0.8 * column.cells
        is_short = is_lone and sum(len(span.words or ()) for span in own) < len(cell.words or ())
        if column.label and (not kept or is_short or len(own) > 1) and (cell.col_span == 1 or placed.sort == TEXT):
            confidence = min(
                [cell.confidence, *(span.confidence for span in own)] if own else [cell.confidence, FILLED_IN]
            )
            if whole := cell_to_span(cell, column.label, confidence):
                kept = [span for span in kept if span not in own]
                if column.label not in item:
                    add_span(item, whole, is_alone=False)
        for span in kept:
            item.setdefault(span.label or "", span)
    return item
