"""Sets of forms and receipts, whose records hold `entities`, or `fields` that are values without places."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from rapidfuzz import fuzz

from ..inference.clues import likely_size
from ..inference.configuration_spatial_modernbert import COLUMN_LABELS, DOCUMENT_TYPES, FIELD_LABELS
from ..inference.layout import page_to_layout
from ..inference.page import InputError, Page
from ..inference.targets import checked_words
from ..inference.values import NUMBER_LABELS
from ..inference.words_reader import record_as_given, record_to_page
from ..metric import letters_and_digits
from .annotated import AnnotatedPage, Record, match_words, read_annotated_pages, read_records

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


def find_figure(page: Page, value: str) -> list[list[int]]:
    size = likely_size(value.replace(" ", ""))[0]
    return [[index] for index, word in enumerate(page.words) if likely_size(word.rpartition(":")[2])[0] == size]


def find_text(page: Page, value: str) -> list[list[int]]:
    """Each run of words that spells the value; for a long value, failing that, the run that nearly does."""
    order = page_to_layout(page).order.tolist()
    words, wanted = [letters_and_digits(page.words[word]) for word in order], letters_and_digits(value)
    edges, text = list(accumulate(map(len, words), initial=0)), "".join(words)
    runs = [match.span() for match in re.finditer(re.escape(wanted), text)] if wanted else []
    # Its key may touch a value, but no digit may.
    runs = [(a, b) for a, b in runs if b in edges and (a in edges or (text[a - 1].isalpha() and text[a].isdigit()))]
    if not runs and len(wanted) > 12 and (near := fuzz.partial_ratio_alignment(wanted, text, score_cutoff=85)):
        runs = [(near.dest_start, near.dest_end)]
    found = []
    for start, end in runs:
        places = [place for place, word in enumerate(words) if word and start < edges[place + 1] and edges[place] < end]
        found.append(order[places[0] : places[-1] + 1])
    return found


def values_to_pairs(page: Page, values: Mapping[str, str]) -> list[Record]:
    """An amount is often printed several times, as a price and as cash given, so each is only a candidate."""
    pairs = []
    for label, value in values.items():
        places = (find_figure if label in NUMBER_LABELS else find_text)(page, value)
        pairs += [{"label": label, "words": words, "candidate": label in NUMBER_LABELS} for words in places]
    return pairs


def entities_to_pairs(record: Record) -> list[Record]:
    entities = record["entities"]
    keyed = [(value, entities[key]["words"]) for key, value in record.get("links", [])]
    alone = [(index, list[int]()) for index in sorted({*range(len(entities))} - {value for value, _ in keyed})]
    return [
        {"label": entities[index]["label"], "words": entities[index]["words"], "key_words": key}
        for index, key in alone + keyed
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


def record_to_pages(record: Record, mapping: SetMapping) -> list[AnnotatedPage]:
    pages = [record_to_page(page).upright() for page in record.get("pages", [record])]
    kind = mapping.type_of(pages[0])
    labels = mapping.labels_for(kind)
    if "entities" in record:
        stored = AnnotatedPage(record_as_given(record), None, entities_to_pairs(record), [], kind)
        annotated = stored.reindexed(pages[0], match_words(record_to_page(record).boxes, stored.page.boxes))
        return [with_our_labels(annotated, labels) if labels else annotated]
    labels = labels or {name: name for name in record["fields"]}
    values = {
        labels[name]: str(value) for name, value in record["fields"].items() if name in labels and value is not None
    }
    pairs = [values_to_pairs(page, values) for page in pages]
    # A value that was not found may still be printed, in another spelling.
    known = sorted({pair["label"] for page_pairs in pairs for pair in page_pairs})
    return [
        AnnotatedPage(page, None, found, [], kind, known)
        for page, found in zip(pages, pairs, strict=True)
        if page.words
    ]


def check_record(record: Record, kind: str) -> None:
    if not isinstance(record.get(kind), list if kind == "entities" else dict):
        raise InputError('all records need "entities" as a list, or all need "fields" as an object')
    pages = [
        record_as_given(page) for page in record.get("pages", [record]) if "words" in page or not record.get("pdf")
    ]
    for entity in record.get("entities", []):
        if not (isinstance(entity.get("label"), str) and "words" in entity and pages):
            raise InputError('each entity needs a "label" and "words"')
        checked_words(entity, len(pages[0].words))
    if not all(len(link) == 2 and {*link} <= {*range(len(record["entities"]))} for link in record.get("links", [])):
        raise InputError("each link must be the indices of two entities")


def read_field_records(folder: Path, split: str) -> list[Record]:
    """Empty for a set of tables."""
    records = [record for record in read_records(folder, split) if "entities" in record or "fields" in record]
    for number, record in enumerate(records, 1):
        try:
            check_record(record, "entities" if "entities" in records[0] else "fields")
        except (InputError, TypeError, AttributeError) as error:
            raise InputError(f"{folder}, record {record.get('id', number)}: it is not valid: {error}") from error
    return records


def read_set(folder: Path, split: str, mapping: SetMapping) -> list[AnnotatedPage]:
    """A set of any kind. One of tables whose `document_type` is "other" is taken to have no fields."""
    if not (records := read_field_records(folder, split)):
        pairs: list[Record] | None = [] if mapping.document_type == "other" else None
        pages = read_annotated_pages(folder, split)
        return [replace(page, key_values=pairs, document_type=mapping.document_type) for page in pages]
    return [page for record in records for page in record_to_pages(record, mapping)]
