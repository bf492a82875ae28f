"""The rows of a `datasets` dataset to records. The library is imported late, as recipes run without it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..inference.page import InputError
from ..pipeline_loading import first_line
from .annotated import Record

USUAL_COLUMNS = {"tokens": "words", "bboxes": "boxes", "bbox": "boxes"}
TAG_COLUMNS = ("ner_tags", "labels", "tags", "word_labels")
TAG = re.compile(r"(?:(B|I|IB|E|S|L|U)-)?(.+)")


def is_dataset(value: Any) -> bool:
    library = sys.modules.get("datasets")
    kinds = ("Dataset", "DatasetDict", "IterableDataset", "IterableDatasetDict")
    return library is not None and isinstance(value, tuple(getattr(library, kind) for kind in kinds))


def open_dataset(name: str) -> Any:
    """Streamed, so that no copy of the documents is left in a cache."""
    import datasets

    try:
        if Path(name).is_file():  # `load_dataset("parquet")` would report its use to a server
            return datasets.IterableDataset.from_parquet(name)
        if Path(name).is_dir():
            return datasets.load_from_disk(name)
        return datasets.load_dataset(name, streaming=True)
    except Exception as error:  # the library's own, Arrow's, the network's and the Hub's have no common base
        kind = "dataset" if Path(name).exists() else "file or folder here, nor as a dataset on the Hub"
        raise InputError(f"{name}: it cannot be opened as a {kind}: {first_line(error)}") from error


def tags_to_entities(tags: Sequence[Any]) -> list[Record]:
    """From a tag for each word, in BIO, BIOES, B-I-IB or plain labels."""
    entities: list[Record] = []
    open_label = None
    for word, tag in enumerate(tags):
        if not (isinstance(tag, str) and (match := TAG.fullmatch(tag))):
            raise InputError(f"tags must be names, or numbers in a column of ClassLabel, not {tag!r:.40}")
        step, label = match.groups()
        if tag == "O":
            open_label = None
            continue
        if step == "IB" and (above := [entity for entity in entities if entity["label"] == label]):
            entities.remove(above[-1])
            entities.append(above[-1])
        elif label != open_label or step in ("B", "S", "U"):
            entities.append({"label": label, "words": []})
        entities[-1]["words"].append(word)
        open_label = None if step in ("E", "S", "L", "U") else label
    return entities


def with_our_keys(record: Record) -> Record:
    """A record as token classification has it, with a tag for each word, gets `entities`."""
    record = record | {ours: record[key] for key, ours in USUAL_COLUMNS.items() if key in record and ours not in record}
    column = next((name for name in TAG_COLUMNS if isinstance(record.get(name), list)), None)
    if column is None or any(record.get(key) is not None for key in ("entities", "key_values", "fields", "tables")):
        return record
    if not isinstance(record.get("words"), list) or len(record["words"]) != len(record[column]):
        raise InputError(f'"{column}" must have a tag for each of "words"')
    return record | {"entities": tags_to_entities(record[column])}


def dataset_to_records(dataset: Any, name: str) -> Iterator[Record]:
    import datasets

    features = dataset.features or {}
    names = {
        column: classes.names
        for column in TAG_COLUMNS
        if isinstance(classes := getattr(features.get(column), "feature", None), datasets.ClassLabel)
    }
    unread = [
        column
        for column, kind in features.items()
        if column == "probabilities" or isinstance(kind, datasets.Image | datasets.Pdf)
    ]
    try:
        for row in dataset.remove_columns(unread).with_format(None):
            for column, classes in names.items():
                row[column] = row[column] and [classes[tag] if 0 <= tag < len(classes) else tag for tag in row[column]]
            if isinstance(row.get("fields"), dict):  # Arrow gives a null for each label of the other rows
                row["fields"] = {label: span for label, span in row["fields"].items() if span is not None}
            yield row
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: it cannot be read: {first_line(error)}") from error
