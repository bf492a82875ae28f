"""Runs a model over annotated records, and scores it on whatever they annotate."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from .. import metric
from ..inference.configuration_spatial_modernbert import TASK
from ..inference.page import InputError, Page
from ..inference.pipeline_table_extraction import TableExtractionPipeline
from ..inference.targets import COLUMN_TAGS, IGNORE, ROW_TAGS, tag_names
from .annotated import AnnotatedPage, Record
from .field_sets import SetMapping, entities_to_pairs, number_label
from .plain_records import has_values_only, plain_record
from .record_pages import read_pages
from .sets import Example, as_reference, naming, read_annotations
from .sources import Annotations, Entry, open_source

Progress = Callable[[list[Entry]], Iterable[Entry]]

HEADLINES = ("exact_match", "line_item_f1", "entity_f1", "link_f1", "adjacency_f1", "exact_tables", "kind_macro_f1")


def predict(pipeline: TableExtractionPipeline, pages: Sequence[Page], *, join: bool = True) -> Record:
    return pipeline.pages_to_document(pages, max(page.number for page in pages), join=join, words=True).to_dict()


def predict_set(
    pipeline: TableExtractionPipeline,
    annotations: Annotations,
    split: str = "dev",
    *,
    from_words: bool = False,
    progress: Progress = iter,
) -> tuple[list[Record], list[Record]]:
    """Predictions and references, a record each. An unreadable one has an `error` and counts as finding nothing.

    Pages are read from their PDFs where they have one; `from_words` takes the stored words and boxes, with no rules.
    """
    predictions, references = [], []
    for entry in progress(list(open_source(annotations).entries(split))):
        with naming(entry):
            references.append(as_reference(plain_record(entry.record, entry.renamed)))
        try:
            with naming(entry):
                pages = read_pages(references[-1], entry.folder, from_words=from_words)
        except InputError as error:
            predictions.append({"tables": [], "error": str(error)})
        else:
            predictions.append(predict(pipeline, pages))
    return predictions, references


def with_our_fields(record: Record, prediction: Record, mapping: SetMapping) -> tuple[Record, Record]:
    """Prediction and reference under our labels. A set's `number` is the number of whatever type was predicted."""
    if any(entity["label"] is None for entity in record.get("entities", ())):  # which were renamed away
        record = record | {"entities": None, "links": None, "key_values": entities_to_pairs(record)}
    if not mapping.labels:
        return prediction, record
    if not has_values_only(record):  # such entities are cut otherwise than ours, so only their words' tags compare
        return prediction, {key: value for key, value in record.items() if key not in ("entities", "links")}
    fields = prediction.get("fields", {})
    own = number_label(prediction.get("document_type"))
    listed = {mapping.labels[name]: text for name, text in record["fields"].items() if name in mapping.labels}
    said = {"fields": fields | {"number": fields.get(own)}, "key_values": None}
    return prediction | said, record | {"fields": listed}


def score_mapped(
    predictions: Sequence[Record], records: Sequence[Record], mapping: SetMapping, *, with_teds: bool = True
) -> dict[str, Any]:
    pairs = [with_our_fields(record, said, mapping) for said, record in zip(predictions, records, strict=True)]
    try:
        return metric.score([said for said, _ in pairs], [record for _, record in pairs], with_teds=with_teds)
    except ValueError as error:
        raise InputError(str(error)) from error


def score_heads(pipeline: TableExtractionPipeline, pages: Sequence[AnnotatedPage]) -> dict[str, Any]:
    """The first paper's token measures, for each head that the pages annotate. A word counts as one token."""
    model, processor, reader = pipeline.model, pipeline.processor, pipeline.reader
    heads = {"label": ("labels", tag_names(model.config.labels)), "column": ("column_labels", COLUMN_TAGS)}
    heads |= {"row": ("row_labels", ROW_TAGS)}
    tags: dict[str, tuple[list[Any], list[Any]]] = {}
    for annotated in (annotated for annotated in pages if annotated.page.words):
        reading, truth = reader.read_page(annotated.page), processor.encode(annotated.page, **annotated.truth)
        for head, (key, names) in heads.items():
            if key in truth and head in model.config.learnt_heads:
                said, wanted = tags.setdefault(head, ([], []))
                said.append([names[tag] for tag in reading.chances(head).argmax(1)])
                wanted.append([None if tag == IGNORE else names[tag] for tag in reading.at_first_tokens(truth[key])])
    return {f"{head}_head": metric.score_tags(*both) for head, both in tags.items()}


def score_set(
    pipeline: TableExtractionPipeline,
    annotations: Annotations,
    split: str,
    mapping: SetMapping,
    predictions: list[Record],
    records: list[Record],
) -> dict[str, Any]:
    """`predictions` and `records` are those of `predict_set`."""
    scores = score_mapped(predictions, records, mapping)
    if not any(map(has_values_only, records)):
        with suppress(InputError):  # tags need every span placed on its words, and labels that the model has
            scores |= score_heads(pipeline, read_annotations(annotations, split, mapping))
    return scores


def score_examples(model: Any, processor: Any, examples: Sequence[Example], mapping: SetMapping) -> dict[str, Any]:
    """Of a model that may be in training."""
    was_training = model.training
    pipeline = TableExtractionPipeline(model.eval(), processor=processor, task=TASK, device=model.device)
    predictions = [predict(pipeline, example.pages) for example in examples]
    model.train(was_training)
    return score_mapped(predictions, [example.record for example in examples], mapping, with_teds=False)


def checked_for_scoring(examples: Iterable[Example], mapping: SetMapping) -> Iterator[Example]:
    """Those that have words. A record that the metric refuses must not stop a run half way."""
    for example in examples:
        if example.truths:
            try:
                score_mapped([{"tables": [], "error": "unread"}], [example.record], mapping, with_teds=False)
            except InputError as error:
                raise InputError(f"{example.name}: {str(error).partition(': ')[2] or error}") from error
            yield example


def headlines(scores: dict[str, Any]) -> dict[str, float]:
    return {name: round(scores[name], 4) for name in HEADLINES if name in scores}
