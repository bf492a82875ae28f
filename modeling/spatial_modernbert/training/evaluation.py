"""Runs a model over an annotated set."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from ..inference.page import InputError
from ..inference.pipeline_table_extraction import TableExtractionPipeline
from .annotated import Record, read_table_records


def predict_record(pipeline: TableExtractionPipeline, record: Record, folder: Path, from_words: bool) -> Record:
    if record.get("pdf") and not from_words:
        return pipeline.extract(folder / record["pdf"], pages=record.get("page", 1)).to_dict()
    return pipeline.extract(record).to_dict()


def predict_set(
    pipeline: TableExtractionPipeline,
    folder: Path,
    split: str = "dev",
    *,
    from_words: bool = False,
    progress: Callable[[list[Record]], Iterable[Record]] = iter,
) -> tuple[list[Record], list[Record]]:
    """Predictions and references, a page each. An unreadable page has an `error` and counts as having no tables.

    Pages are read from their PDFs where they have one; `from_words` takes the stored words and boxes, with no rules.
    """
    records = read_table_records(folder, split)
    predictions = []
    for record in progress(records):
        try:
            predictions.append(predict_record(pipeline, record, folder, from_words))
        except InputError as error:
            predictions.append({"tables": [], "error": f"record {record.get('id')}: {error}"})
    return predictions, records
