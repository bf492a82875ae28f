"""What the converters share: a sample that is yet to be read, and the parts of a page record."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...inference.layout import page_to_layout
from ...inference.page import InputError, Page
from ...inference.words_reader import words_to_page
from ..annotated import Record

SPLITS = {"train": "train", "val": "dev", "validation": "dev", "dev": "dev", "test": "test"}


class Sample(NamedTuple):
    name: str  # its file and line, for messages
    read: Callable[[], Iterable[tuple[str, Record]]]  # page records, each after the name of its split
    left_out: Mapping[str, int] = {}  # what `read` passed over, counted by reason as it goes


class KeptPdf(NamedTuple):
    """As a record's `pdf`: a file that the set keeps in its folder `pdf`. Several records may share one."""

    name: str  # the writer makes it unique and safe, and adds the suffix
    content: bytes


def our_split(name: str) -> str:
    if name not in SPLITS:
        raise InputError(f"its split is {name!r:.40}, and not one of {', '.join(SPLITS)}")
    return SPLITS[name]


def sorted_on_disk(rows: Iterable[tuple[bytes, int]]) -> Iterator[tuple[bytes, int]]:
    """A database with no name is a temporary file, so a million rows take no more memory than a thousand."""
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE rows (name, number)")
        database.executemany("INSERT INTO rows VALUES (?, ?)", rows)
        yield from database.execute("SELECT name, number FROM rows ORDER BY name, number")


def files_in(folder: Path, suffix: str) -> Iterator[Path]:
    """By name, so that every machine writes the same set. Names that start with a dot are an archiver's."""
    if folder.is_dir():
        with os.scandir(folder) as entries:
            names = (entry.name for entry in entries if entry.name.endswith(suffix) and entry.name[0] != ".")
            rows = sorted_on_disk((os.fsencode(name), 0) for name in names)
            yield from (folder / os.fsdecode(name) for name, _ in rows)


def in_reading_order(words: Sequence[str], boxes: Any, width: Any, height: Any) -> tuple[Page, dict[int, int]]:
    """The page without blank words, and each word's new index. The published order often gives the answer away."""
    page = words_to_page(words, boxes, width, height)
    kept = np.flatnonzero([bool(word.strip()) for word in page.words])
    order = kept[page_to_layout(page.select(kept)).order]
    return page.select(order), {old: new for new, old in enumerate(order.tolist())}


def page_to_record(name: str, page: Page) -> Record:
    size = {"width": round(page.width, 2), "height": round(page.height, 2)}
    return {"id": name, **size, "words": [word.strip() for word in page.words], "boxes": page.boxes.round(2).tolist()}


def words_to_span(page: Page, words: Iterable[int]) -> Record:
    words = list(words)
    return {"text": " ".join(page.words[word].strip() for word in words), "words": words}


def with_kinds(cells: list[Record], header_rows: int) -> list[Record]:
    """These sets mark column headers only, so a first column stays unlabelled unless it stands alone in its row."""
    filled = Counter(cell["row"] for cell in cells)

    def kind(cell: Record) -> Record:
        if cell["row"] < header_rows:
            return {"kind": "column_header"}
        return {"kind": "content"} if cell["col"] else {"kind": "row_header"} if filled[cell["row"]] == 1 else {}

    return [cell | kind(cell) for cell in cells]
