"""Runs a model over an annotated set, and scores it on whatever the set annotates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..inference.finding import Reading
from ..inference.page import InputError
from ..inference.pipeline_table_extraction import TableExtractionPipeline
from ..inference.targets import COLUMN_TAGS, IGNORE, ROW_TAGS, tag_names
from ..inference.words_reader import record_as_given
from ..metric import score_entities, score_fields, score_tables, score_tags, score_trees
from .annotated import AnnotatedPage, Record, match_words, read_table_records
from .field_sets import SetMapping, number_label, read_field_records, read_set

Progress = Callable[[list[Record]], Iterable[Record]]


def predict_record(pipeline: TableExtractionPipeline, record: Record, folder: Path, from_words: bool) -> Record:
    words = "entities" in record
    if record.get("pdf") and not (from_words or words):
        return pipeline.extract(
            folder / record["pdf"], pages=None if "pages" in record else record.get("page", 1)
        ).to_dict()
    return pipeline.extract(record, words=words).to_dict()


def predict_set(
    pipeline: TableExtractionPipeline,
    folder: Path,
    split: str = "dev",
    *,
    from_words: bool = False,
    progress: Progress = iter,
) -> tuple[list[Record], list[Record]]:
    """Predictions and references, a record each. An unreadable one has an `error` and counts as finding nothing.

    Pages are read from their PDFs where they have one; `from_words` takes the stored words and boxes, with no rules.
    """
    records = read_field_records(folder, split) or read_table_records(folder, split)
    predictions = []
    for record in progress(records):
        try:
            predictions.append(predict_record(pipeline, record, folder, from_words))
        except InputError as error:
            predictions.append({"tables": [], "error": f"record {record.get('id')}: {error}"})
    return predictions, records


def with_our_fields(record: Record, prediction: Record, mapping: SetMapping) -> tuple[Record, Record]:
    """Prediction and reference under our labels. A set's `number` is the number of whatever type was predicted."""
    if not mapping.labels:
        return prediction, record
    fields = prediction.get("fields", {})
    own = number_label(prediction.get("document_type"))
    listed = {mapping.labels[name]: text for name, text in record["fields"].items() if name in mapping.labels}
    return prediction | {"fields": fields | {"number": fields.get(own)}}, record | {"fields": listed}


def document_to_entities(prediction: Record, record: Record) -> Record:
    """Its labelled spans and their keys, as indices of the record's words. A key with no label is a wrong entity."""
    if "error" in prediction:
        return {"entities": []}
    stored = match_words(np.reshape(prediction["pages"][0]["boxes"], (-1, 4)), record_as_given(record).boxes)
    spans = [*prediction["key_values"], *(span for item in prediction["line_items"] for span in item.values())]
    labels = {tuple(span["words"]): span["label"] for span in spans if span["label"]}
    links = [
        (tuple(span["key_words"]), tuple(span["words"]))
        for span in spans
        if "links" in record and span["label"] and span.get("key_words") and span["key_words"][0] not in span["words"]
    ]
    labels = {key: "key" for key, _ in links} | labels
    places = {words: index for index, words in enumerate(labels)}
    return {
        "entities": [{"label": label, "words": stored[list(words)].tolist()} for words, label in labels.items()],
        "links": [[places[key], places[value]] for key, value in links],
    }


@torch.inference_mode()
def score_heads(pipeline: TableExtractionPipeline, pages: Sequence[AnnotatedPage]) -> dict[str, Any]:
    """The first paper's token measures, for each head that the pages annotate. A word counts as one token."""
    model, processor = pipeline.model, pipeline.processor
    heads = {"label": ("labels", tag_names(model.config.labels)), "column": ("column_labels", COLUMN_TAGS)}
    heads |= {"row": ("row_labels", ROW_TAGS)}
    tags: dict[str, tuple[list[Any], list[Any]]] = {}
    for annotated in (annotated for annotated in pages if annotated.page.words):
        reading, truth = Reading(model, processor, annotated.page), processor.encode(annotated.page, **annotated.truth)
        for head, (key, names) in heads.items():
            if key in truth and head in model.config.learnt_heads:
                said, wanted = tags.setdefault(head, ([], []))
                said.append([names[tag] for tag in reading.chances(head).argmax(1)])
                wanted.append([None if tag == IGNORE else names[tag] for tag in reading.at_first_tokens(truth[key])])
    return {f"{head}_head": score_tags(*both) for head, both in tags.items()}


def score_set(
    pipeline: TableExtractionPipeline,
    folder: Path,
    split: str,
    mapping: SetMapping,
    predictions: list[Record],
    records: list[Record],
) -> dict[str, Any]:
    """`predictions` and `records` are those of `predict_set`."""
    scores: dict[str, Any] = {}
    if all(record.get("tables") is not None for record in records):
        scores |= score_tables(predictions, records)
        has_kinds = any(cell.get("kind") for record in records for table in record["tables"] for cell in table["cells"])
        if has_kinds and "cells" in pipeline.model.config.learnt_heads:
            scores |= score_trees(predictions, records)
    if all("fields" in record for record in records):
        pairs = [
            with_our_fields(record, prediction, mapping)
            for prediction, record in zip(predictions, records, strict=True)
        ]
        return scores | score_fields(*zip(*pairs, strict=True))
    if all("entities" in record for record in records) and not mapping.labels:
        scores |= score_entities(list(map(document_to_entities, predictions, records)), records)
    cells = [cell for record in records for table in record.get("tables") or [] for cell in table["cells"]]
    placed = all("words" in record for record in records) and (not cells or any(cell.get("words") for cell in cells))
    if not placed or any("error" in prediction for prediction in predictions):
        return scores
    return scores | score_heads(pipeline, read_set(folder, split, mapping))
