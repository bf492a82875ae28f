"""CORD: a JSON file for each receipt, or the same JSON in the `ground_truth` column of the Hub's Parquet files."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from ...inference.given_pages import refuse
from ...inference.page import InputError
from ..annotated import Record
from .samples import SPLITS, Sample, files_in, in_reading_order, page_to_record, words_to_span

LAYOUT = "train/json/, dev/json/ or test/json/, or Parquet files such as data/train-00000-of-00004.parquet"


def quad_to_box(quad: Record) -> list[float]:
    xs, ys = ([quad[f"{axis}{corner}"] for corner in "1234"] for axis in "xy")
    return [min(xs), min(ys), max(xs), max(ys)]


def read_receipt(name: str, text: str | bytes, split: str) -> Iterator[tuple[str, Record]]:
    """An entity takes in its key, as in the benchmark; `key_words` says which words those are."""
    receipt = json.loads(text)
    lines, size = receipt["valid_line"], receipt["meta"]["image_size"]
    words = [word for line in lines for word in line["words"]]
    boxes = [quad_to_box(word["quad"]) for word in words]
    page, places = in_reading_order([word["text"] for word in words], boxes, size["width"], size["height"])
    entities, numbers = [], count()
    for line in lines:
        own = {places[number]: word for word in line["words"] if (number := next(numbers)) in places}
        if own:
            keys = [place for place, word in own.items() if word.get("is_key")]
            entity = {"label": line["category"], **words_to_span(page, own), "key_words": keys}
            entities.append(entity | {"group": line["group_id"]})
    if not entities:
        raise InputError("it has no words")
    yield split, page_to_record(name, page) | {"entities": entities}


def read_file(path: Path, split: str) -> Iterator[tuple[str, Record]]:
    return read_receipt(f"{split}/{path.stem}", path.read_bytes(), split)


def parquet_to_samples(path: Path, split: str, numbers: Iterator[int]) -> Iterator[Sample]:
    """The pictures, which are nearly all of the file, are never read."""
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            batches = file.iter_batches(100, columns=["ground_truth"])
            for row, text in enumerate((text for batch in batches for text in batch["ground_truth"].to_pylist()), 1):
                name = f"{split}/receipt_{next(numbers):05}"
                yield Sample(f"{path}, row {row}", partial(read_receipt, name, text, split))
    except (ArrowException, OSError, KeyError) as error:
        yield Sample(str(path), partial(refuse, f"it is not Parquet with a ground_truth column: {error}"))


def find_samples(source: Path) -> Iterator[Sample]:
    for name, split in SPLITS.items():
        for path in files_in(source / name / "json", ".json"):
            yield Sample(str(path), partial(read_file, path, split))
        numbers = count()
        for path in sorted([*source.glob(f"{name}-*.parquet"), *source.glob(f"data/{name}-*.parquet")]):
            yield from parquet_to_samples(path, split, numbers)
