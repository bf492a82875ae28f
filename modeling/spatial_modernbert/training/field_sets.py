"""How the labels and entities of a set of forms or receipts become ours."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..inference.layout import page_to_layout
from ..inference.names import COLUMN_LABELS, DOCUMENT_TYPES, FIELD_LABELS
from ..inference.page import Page
from ..inference.values import NUMBER_LABELS
from ..metric import letters_and_digits
from .annotated import AnnotatedPage, Record

TITLE_WORDS = 60  # at the top of the first page, among which a document names its type


def number_label(document_type: str | None) -> str:
    return "po_number" if document_type == "purchase_order" else "invoice_number"


@dataclass(frozen=True)
class SetMapping:
    """How a set's labels become ours. With `labels`, whatever the set leaves unlabelled is unknown, not nothing.

    Args:
        labels: the set's name to ours. `number` is an order's `po_number`, and otherwise `invoice_number`.
            An empty name stands for a key and its figure that are none of our fields.
        document_type: that of every document.
        type_by_title: a word that, near the top of the first page, gives another type.
    """

    labels: dict[str, str] = field(default_factory=dict)
    document_type: str | None = None
    type_by_title: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (isinstance(self.labels, dict) and isinstance(self.type_by_title, dict)):
            raise ValueError("labels and type_by_title must each be a table of names")
        if unknown := {self.document_type, *self.type_by_title.values()} - {None, *DOCUMENT_TYPES}:
            raise ValueError(f"{min(map(str, unknown))!r} is not a document type: {', '.join(DOCUMENT_TYPES)}")

    def type_of(self, first_page: Page) -> str | None:
        top = {letters_and_digits(first_page.words[word]) for word in page_to_layout(first_page).order[:TITLE_WORDS]}
        return next((kind for word, kind in self.type_by_title.items() if word in top), self.document_type)

    def labels_for(self, document_type: str | None) -> dict[str, str]:
        return {
            name: number_label(document_type) if label == "number" else label for name, label in self.labels.items()
        }


def entities_to_pairs(record: Record) -> list[Record]:
    entities = record["entities"]
    keyed = [(value, entities[key]["words"]) for key, value in record.get("links", [])]
    alone = [(index, list[int]()) for index in sorted({*range(len(entities))} - {value for value, _ in keyed})]
    return [
        {"label": entities[index]["label"], "words": entities[index]["words"], "key_words": key}
        for index, key in alone + keyed
        if entities[index]["words"]
    ]


def with_our_labels(annotated: AnnotatedPage, labels: Mapping[str, str]) -> AnnotatedPage:
    """Column labels make parts of line items. An amount whose entity takes in its key is parted from it."""
    page, pairs, items = annotated.page, [], []
    for entity in annotated.key_values or []:
        label, words = labels.get(entity["label"]), entity["words"]
        if label in FIELD_LABELS and label not in NUMBER_LABELS:
            pairs.append(entity | {"label": label})
        elif label in ("", *FIELD_LABELS) and (
            figures := [word for word in words if re.search(r"\d", page.words[word])]
        ):
            last = max(figures, key=lambda word: page.boxes[word, 2])
            pairs.append(
                {"label": label or None, "words": [last], "key_words": [word for word in words if word != last]}
            )
        elif label in COLUMN_LABELS and label not in FIELD_LABELS:
            items.append({label: {"words": words}})
    # A header has its column's label, and such sets leave headers out.
    known = [label for label in dict.fromkeys(labels.values()) if label and label not in COLUMN_LABELS]
    return replace(annotated, key_values=pairs, line_items=items, known_labels=known)
