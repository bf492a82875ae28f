"""A Document that is being corrected. One printed word can be in a cell, a pair and a line item at once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from spatial_modernbert.inference.check_bills import RULE as ONE_DOCUMENT
from spatial_modernbert.inference.document import Cell, Document, KeyValue, Span
from spatial_modernbert.inference.fields import identity
from spatial_modernbert.inference.names import LABELS
from spatial_modernbert.inference.page import InputError

from .printed import Place, Printed, overlap

ACCOUNT_LABELS = ("account_number", "iban")
OWN_LABEL = re.compile(r"[^\W\d_]\w{0,39}")


def mark(span: Span, *, on_page: bool | None = None) -> None:
    """As the user's word. `on_page` says whether its words print its text; None leaves that as it was."""
    keys = {"corrected": True} | ({} if (is_on_page(span) if on_page is None else on_page) else {"on_page": False})
    span.confidence, span.added_keys = 1.0, keys


def is_corrected(span: Span) -> bool:
    return bool(span.added_keys and span.added_keys.get("corrected"))


def is_on_page(span: Span) -> bool:
    return not span.added_keys or bool(span.added_keys.get("on_page", True))


def set_text(span: Span, text: str, place: Place | None) -> None:
    """Without a place, it keeps its words, which tie it to its cell and its checks."""
    span.text = text
    if place:
        span.page, span.words, span.bbox = place.page, list(place.words), list(place.bbox)
    mark(span, on_page=place is not None)


def nearest(places: Iterable[Place], span: Span, taken: Sequence[Span]) -> Place | None:
    """Words that mean nothing yet come first."""

    def distance(place: Place) -> tuple[bool, int, float]:
        apart = abs(place.bbox[0] - span.bbox[0]) + abs(place.bbox[1] - span.bbox[1])
        return any(overlap(place, other) for other in taken), abs(place.page - span.page), apart

    return min(places, key=distance, default=None)


@dataclass(frozen=True)
class FirstReading:
    """What corrections go by that they must not change, so that making them again gives the same Document."""

    holds_several: bool = False  # invoices or accounts, each with its own value for a label
    open_fields: frozenset[tuple[str | None, str]] = frozenset()  # the label and text of those with no sure value

    @classmethod
    def of(cls, document: Document) -> FirstReading:
        accounts = [{identity(pair) for pair in document.key_values if pair.label == own} for own in ACCOUNT_LABELS]
        has_accounts = document.document_type == "bank_statement" and max(map(len, accounts)) > 1
        return cls(
            has_accounts or any(check["rule"] == ONE_DOCUMENT for check in document.checks),
            frozenset((pair.label, pair.text) for pair in document.fields.values() if pair.value is None),
        )


@dataclass
class Draft:
    document: Document
    printed: Printed
    labels: Sequence[str]  # the model's
    first: FirstReading
    notes: list[str] = field(default_factory=list)  # for the user, on what else a correction changed

    def checked_label(self, typed: str | None, usual: Sequence[str], what: str) -> str | None:
        """`usual` are the shipped labels that this sort of thing can have."""
        if not (typed := (typed or "").strip()):
            return None
        label = typed if typed in self.labels else re.sub(r"[\s-]+", "_", typed.lower())
        if label not in self.labels and not OWN_LABEL.fullmatch(label):
            raise InputError("A label starts with a letter and has up to 40 letters, digits and spaces")
        if label in LABELS and label not in usual:
            raise InputError(f"The model has another use for {label}, so a {what} cannot have it. Choose another name")
        return label

    def cells_under(self, span: Span | Place) -> list[Cell]:
        return [cell for table in self.document.tables for cell in table.cells if overlap(cell, span)]

    def parts(self) -> list[Span]:
        return [part for item in self.document.line_items for part in item.values()]

    def spans_over(self, cell: Span | Place) -> list[Span]:
        return [span for span in (*self.document.key_values, *self.parts()) if overlap(span, cell)]

    def confirm(self, span: Span) -> None:
        """It is right as it stands, and so is whatever else is just these words."""
        for same in (span, *self.cells_under(span), *self.spans_over(span)):
            if same.words == span.words:
                mark(same)

    def label_cells(self, span: Span) -> None:
        """A cell has the label of most of its words."""
        for cell in self.cells_under(span):
            if 2 * len({*(cell.words or ())} & {*(span.words or ())}) >= len(cell.words or ()):
                cell.label = span.label

    def unlabel_cells(self, span: Span) -> None:
        """Before the span leaves its words. A cell's label would go on teaching them."""
        for cell in self.cells_under(span):
            if cell.label == span.label:
                others = (other.label for other in self.spans_over(cell) if other is not span and other.label)
                cell.label = next((label for label in others if label != "currency"), None)

    def unlabel(self, pair: KeyValue) -> None:
        """A pair with neither a label nor a key is none."""
        self.unlabel_cells(pair)
        pair.label = None
        if not pair.key:
            self.drop(pair)

    def drop(self, span: Span) -> None:
        document = self.document
        self.unlabel_cells(span)
        document.key_values = [pair for pair in document.key_values if pair is not span]
        for item in document.line_items:
            if item.get(span.label or "") is span:
                del item[span.label or ""]

    def tidy(self) -> None:
        """No item is empty, and a field whose pair has gone falls to the surest of the others with its label."""
        document = self.document
        document.line_items = [item for item in document.line_items if item]
        fields = {}
        for label, chosen in document.fields.items():
            pairs = [pair for pair in document.key_values if pair.label == label]
            if pairs:
                fields[label] = max(pairs, key=lambda pair: (pair is chosen, pair.confidence))
                if fields[label] is not chosen:
                    self.notes.append(f'{label} is now "{fields[label].text}", which was also read as that.')
        order = {label: index for index, label in enumerate(LABELS)}
        document.fields = dict(sorted(fields.items(), key=lambda entry: order.get(entry[0], len(order))))
