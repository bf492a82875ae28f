"""FUNSD: a JSON file for each form, which lists its entities with their words and links."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from PIL import Image

from ...inference.page import InputError
from ..annotated import Record
from .samples import Sample, files_in, in_reading_order, page_to_record, words_to_span

LAYOUT = "training_data/annotations/ or testing_data/annotations/"
FOLDERS = {"training_data": "train", "testing_data": "test"}
UNLABELLED = "other"


def picture_size(path: Path) -> tuple[int, int] | tuple[None, None]:
    """Without its picture, a page ends where its words do."""
    if not path.is_file():
        return None, None
    with Image.open(path) as picture:
        return picture.size


def read_form(path: Path, split: str) -> Iterator[tuple[str, Record]]:
    """Our links lead from a key to its value, so those of headers are left out."""
    form = json.loads(path.read_bytes())["form"]
    words = [word for entity in form for word in entity["words"]]
    size = picture_size(path.parents[1] / "images" / f"{path.stem}.png")
    page, places = in_reading_order([word["text"] for word in words], [word["box"] for word in words], *size)
    if not page.words:
        raise InputError("it has no words")
    entities, indices, numbers = list[Record](), {}, count()
    for entity in form:
        own = [places[number] for _ in entity["words"] if (number := next(numbers)) in places]
        if own and entity["label"] != UNLABELLED:
            indices[entity["id"]] = len(entities)
            entities.append({"label": entity["label"], **words_to_span(page, own)})
    links = set()
    for ends in (ends for entity in form for ends in entity["linking"]):
        linked = {entities[indices[end]]["label"]: indices[end] for end in ends if end in indices}
        if linked.keys() == {"question", "answer"}:
            links.add((linked["question"], linked["answer"]))
    yield split, page_to_record(path.stem, page) | {"entities": entities, "links": sorted(map(list, links))}


def find_samples(source: Path) -> Iterator[Sample]:
    for name, split in FOLDERS.items():
        for path in files_in(source / name / "annotations", ".json"):
            yield Sample(str(path), partial(read_form, path, split))
