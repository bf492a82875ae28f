"""Records of any kind, checked and turned into annotated pages."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from ..inference.arranging import arranged
from ..inference.names import FIELDS_ONLY
from ..inference.page import InputError, Page
from ..metric.word_matching import match_boxes
from .annotated import UNIT_NOTE, AnnotatedPage, Record
from .annotation_checks import check_spans, has_placed_items, objects
from .corrected_pairs import with_corrections_settled
from .field_sets import SetMapping, entities_to_pairs, with_our_labels
from .placed_spans import record_to_truths
from .plain_records import has_values_only, plain_record
from .record_pages import read_pages, stored_pages
from .sources import Annotations, Entry, open_source
from .value_search import place_values

NO_MAPPING = SetMapping()


@dataclass(frozen=True)
class Example:
    """One record."""

    name: str
    record: Record  # in the form that the metric takes
    pages: list[Page]  # as a user's would be read
    truths: list[AnnotatedPage]  # of those that have words, upright
    unfound: dict[str, str] = field(default_factory=dict)  # for each value that is on no page, the reason

    @property
    def labels(self) -> set[str]:
        listed = (*self.record.get("known_labels", ()), *self.unfound)
        return {*listed}.union(*(truth.labels() for truth in self.truths))


@contextmanager
def naming(entry: Entry) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{entry.name}: {error}") from error
    except (TypeError, AttributeError, KeyError, ValueError) as error:  # JSON of a shape that no check foresaw
        raise InputError(f"{entry.name}: it is not a valid annotation: {error!r}") from error


def as_reference(record: Record) -> Record:
    """A plain record as it is taught and scored: with whatever was corrected in `fields` among its `key_values`."""
    if has_values_only(record) or "entities" in record or record.keys().isdisjoint(("key_values", "fields")):
        return record
    stored = {page.number: page for page in stored_pages(record)}
    check_spans(record | {"tables": None}, stored)
    known = {} if "key_values" in record else {"known_labels": [*record["fields"]]}
    return known | with_corrections_settled(record, stored)


def with_all_pairs(record: Record) -> Record:
    """Pairs say nothing of line items that are not annotated, nor items of pairs."""
    items = record.get("line_items") if has_placed_items(record) else None
    if "entities" in record:
        return record | {"key_values": entities_to_pairs(record), "line_items": items or []}
    if items and "key_values" not in record:
        return {"known_labels": sorted(set().union(*items))} | record | {"key_values": []}
    if items is None and record.get("key_values"):
        labels = FIELDS_ONLY.union(pair["label"] for pair in record["key_values"] if pair.get("label"))
        return {"known_labels": sorted(labels)} | record
    return record


def onto(truth: AnnotatedPage, page: Page) -> AnnotatedPage:
    """From the stored words onto those that our reader finds."""
    stored = truth.page.boxes
    is_same = page.boxes.shape == stored.shape and np.allclose(page.boxes, stored, atol=0.06)  # they may overlap
    sources = np.arange(len(stored)) if is_same else match_boxes(page.boxes, stored)
    return replace(truth.reindexed(page, sources), page=arranged(page))


def with_values(example: Example, mapping: SetMapping, kind: str | None) -> Example:
    """A value that was not found may still be printed, in another spelling, so its label stays unknown."""
    fields = example.record["fields"]
    labels = mapping.labels_for(kind) or {name: name for name in fields}
    texts = {name: span["text"] if isinstance(span, dict) else str(span) for name, span in fields.items()}
    values = {labels[name]: text for name, text in texts.items() if labels.get(name) and text.strip()}
    placed = place_values([truth.page for truth in example.truths], values)
    truths = [
        replace(truth, key_values=pairs, line_items=[], known_labels=known)
        for truth, pairs, known in zip(example.truths, placed.pairs, placed.known_labels, strict=True)
    ]
    return replace(example, truths=truths, unfound=dict(placed.unfound))


def entry_to_example(entry: Entry, mapping: SetMapping = NO_MAPPING) -> Example:
    with naming(entry):
        record = plain_record(entry.record, entry.renamed)
        is_values = has_values_only(record)
        if record.get("error") and not record.get("words"):  # a page that could not be read, and so says nothing
            return Example(entry.name, record, [], [])
        if is_values and "tables" not in record:
            pages = read_pages(record, entry.folder)
            truths = [AnnotatedPage(arranged(page), None) for page in pages]
        else:
            stored = {page.number: page for page in stored_pages(record)}
            check_spans(record, stored)
            record = as_reference(record)
            placed = with_all_pairs(record)
            pages = read_pages(record, entry.folder)
            truths = list(map(onto, record_to_truths(placed, stored), pages))
        truths = [truth for truth in truths if truth.page.words]
        kind = record.get("document_type") or (mapping.type_of(truths[0].page) if truths else None)
        example = Example(entry.name, record, pages, [replace(truth, document_type=kind) for truth in truths])
        if is_values:
            return with_values(example, mapping, kind)
        if "entities" in record and mapping.labels:
            return replace(example, truths=[with_our_labels(own, mapping.labels_for(kind)) for own in example.truths])
        if mapping.document_type == "other" and record.keys().isdisjoint(("key_values", "entities")):
            return replace(example, truths=[replace(truth, key_values=[]) for truth in example.truths])
        return example


def kinded_cells(record: Record) -> Iterator[Record]:
    """Of a page record that has tables alone."""
    if "format_version" not in record and record.get("key_values") is None:
        for _, table in objects("tables", record.get("tables")):
            yield from (cell for _, cell in objects("cells", table.get("cells")) if cell.get("kind"))


def read_examples(
    annotations: Annotations,
    split: str = "train",
    mapping: SetMapping = NO_MAPPING,
) -> Iterator[Example]:
    """A set of tables that has no caption calls them something else, so there a note on units is taught as one."""
    source, has_captions = open_source(annotations), None

    def has_caption(entry: Entry) -> bool:
        with naming(entry):
            return any(cell["kind"] == "caption" for cell in kinded_cells(entry.record))

    for entry in source.entries(split):
        example = entry_to_example(entry, mapping)
        if any(kinded_cells(example.record)):
            has_captions = any(map(has_caption, source.entries(split))) if has_captions is None else has_captions
            for truth in example.truths * (not has_captions):
                for cell in kinded_cells({"tables": truth.tables}):
                    cell["kind"] = "caption" if UNIT_NOTE.match(cell.get("text") or "") else cell["kind"]
        yield example


def read_annotations(
    annotations: Annotations, split: str = "train", mapping: SetMapping = NO_MAPPING
) -> list[AnnotatedPage]:
    """The pages of whatever `fine_tune` takes. `processor.encode(page.page, **page.truth)` gives a Trainer's item."""
    return [truth for example in read_examples(annotations, split, mapping) for truth in example.truths]
