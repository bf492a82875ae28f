"""Pages with their truth, and the sets that hold them."""

from __future__ import annotations

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..inference.page import Array, InputError, Page, centres
from ..inference.pdf_reader import open_pdf
from ..inference.targets import checked_words
from ..inference.words_reader import record_as_given, record_to_page

Record = dict[str, Any]

# The cells to teach as captions in an English set that has no such kind: those that are a note and nothing else.
UNIT_NOTE = re.compile(
    r"\W*(?:(?:(?:all |dollar )?amounts|(?:u\.?s\.? ?)?dollars|figures|us\$|usd|eur|\$|€|£)(?: and shares)? )?"
    r"(?:in (?:[$€£] ?)?(?:thousands|millions|billions)\b|unaudited\W*$)|\((?:thousands|millions|billions)\b",
    re.IGNORECASE,
)


def without_empty_cells(table: Record) -> Record:
    """A cell whose parent or caption is gone has that key unlabelled."""
    kept = [index for index, cell in enumerate(table["cells"]) if cell.get("words")]
    places = {None: None} | {old: new for new, old in enumerate(kept)}
    cells = [dict(table["cells"][index]) for index in kept]
    for cell in cells:
        for key in cell.keys() & {"parent", "caption"}:
            if (target := cell.pop(key)) in places:
                cell[key] = places[target]
    return table | {"cells": cells}


@dataclass(frozen=True)
class AnnotatedPage:
    """The truth is as in a Document whose spans have `words`, the indices on `page`. None is "not annotated"."""

    page: Page
    tables: list[Record] | None
    key_values: list[Record] | None = None
    line_items: list[Record] | None = None
    document_type: str | None = None
    known_labels: list[str] | None = None  # where only some labels were annotated

    @property
    def truth(self) -> dict[str, Any]:
        """As the processor takes it."""
        return {name: value for name, value in vars(self).items() if name != "page"}

    def reindexed(self, page: Page, sources: Array) -> AnnotatedPage:
        """The same truth on another page, whose word i is our word `sources[i]`, or -1 for none of ours."""
        targets: dict[int, list[int]] = {}
        for target, source in enumerate(sources.tolist()):
            targets.setdefault(source, []).append(target)

        def moved(span: Record) -> Record:
            keys = span.keys() & {"words", "key_words", "title_words"}
            return span | {key: [new for old in span[key] or () for new in targets.get(old, ())] for key in keys}

        def kept(spans: list[Record]) -> list[Record]:
            return [span for span in map(moved, spans) if span.get("words")]

        tables = self.tables and [
            without_empty_cells(moved(table) | {"cells": list(map(moved, table["cells"]))}) for table in self.tables
        ]
        tables = tables and [table for table in tables if table["cells"]]
        items = self.line_items and [
            {label: new for label, part in item.items() for new in kept([part])} for item in self.line_items
        ]
        return replace(
            self, page=page, tables=tables, key_values=self.key_values and kept(self.key_values), line_items=items
        )


def read_records(folder: Path, split: str) -> Iterator[Record]:
    path = folder / f"{split}.jsonl.gz"
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. A set is a folder that holds {path.name}")
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
            yield from (json.loads(line) for line in lines if line.strip())
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"{path}: it is not gzipped JSON lines: {error}") from error


def read_table_records(folder: Path, split: str) -> list[Record]:
    """The pages whose tables are annotated."""
    records = [record for record in read_records(folder, split) if record.get("tables") is not None]
    if not records:
        raise InputError(f"{folder}: its {split} split has no pages with annotated tables")
    for record in records:
        if not all(
            "cells" in table and all({"row", "col", "text"} <= cell.keys() for cell in table["cells"])
            for table in record["tables"]
        ):
            raise InputError(
                f'{folder}, record {record.get("id")}: each table needs "cells" with "row", "col" and "text"'
            )
    return records


def read_record_page(record: Record, folder: Path) -> Page:
    """The page as a user's would be read: from its PDF where it has one, else from its stored words."""
    if not record.get("pdf"):
        return record_to_page(record)
    with open_pdf(folder / record["pdf"]) as pages:
        return pages[record.get("page", 1) - 1]


def match_words(boxes: Array, stored: Array) -> Array:
    """For each box, the stored box that it overlaps most, or -1."""
    if not len(stored):
        return np.full(len(boxes), -1)
    if boxes.shape == stored.shape and np.allclose(boxes, stored, atol=0.06):  # which may overlap one another
        return np.arange(len(boxes))
    sides = np.minimum(boxes[:, None, 2:], stored[:, 2:]) - np.maximum(boxes[:, None, :2], stored[:, :2])
    distances = np.abs(centres(boxes)[:, None, 1] - centres(stored)[:, 1])
    # Stored boxes can be taller than their line, so the nearer line wins.
    overlaps = (sides + 1e-3).clip(0).prod(-1) / (distances + 0.1 * (boxes[:, 3:] - boxes[:, 1:2]) + 1e-9)
    return np.where(overlaps.max(1) > 0, overlaps.argmax(1), -1)


def read_annotated_pages(folder: Path, split: str) -> list[AnnotatedPage]:
    """A set's pages, upright, with its labels moved from its stored words onto the words that our reader finds."""
    pages, records = [], read_table_records(folder, split)
    cells = [cell for record in records for table in record["tables"] for cell in table["cells"]]
    if not any(cell.get("kind") == "caption" for cell in cells):  # such a set calls its captions something else
        for cell in cells:
            cell["kind"] = "caption" if cell.get("kind") and UNIT_NOTE.match(cell["text"]) else cell.get("kind")
    for record in records:
        try:
            stored = record_as_given(record)
            for table in record["tables"]:
                for cell in table["cells"]:
                    checked_words(cell, len(stored.words))
            page = read_record_page(record, folder)
            if page.text_source is None:
                raise InputError(page.error)
        except InputError as error:
            raise InputError(f"{folder}, record {record.get('id')}: {error}") from error
        annotated = AnnotatedPage(stored, record["tables"]).reindexed(page, match_words(page.boxes, stored.boxes))
        pages.append(replace(annotated, page=page.upright()))
    return pages
