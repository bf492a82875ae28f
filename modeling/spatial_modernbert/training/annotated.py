"""A page with its truth."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..inference.page import Array, Page

Record = dict[str, Any]

# The cells to teach as captions in an English set that has no such kind: those that are a note and nothing else.
UNIT_NOTE = re.compile(
    r"\W*(?:(?:(?:all |dollar )?amounts|(?:u\.?s\.? ?)?dollars|figures|us\$|usd|eur|\$|€|£)(?: and shares)? )?"
    r"(?:in (?:[$€£] ?)?(?:thousands|millions|billions)\b|unaudited\W*$)|\((?:thousands|millions|billions)\b",
    re.IGNORECASE,
)


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def table_words(table: Record) -> list[int]:
    return [word for cell in table["cells"] for word in cell["words"]]


def with_cells(table: Record, kept: Sequence[int]) -> Record:
    """Those of its cells, in that order. A cell whose parent or caption is gone has that key unlabelled."""
    places = {None: None} | {old: new for new, old in enumerate(kept)}
    cells = [dict(table["cells"][index]) for index in kept]
    for cell in cells:
        for key in cell.keys() & {"parent", "caption"}:
            if (target := cell.pop(key)) in places:
                cell[key] = places[target]
    return table | {"cells": cells}


def without_empty_cells(table: Record) -> Record:
    return with_cells(table, [index for index, cell in enumerate(table["cells"]) if cell.get("words")])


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

    def labels(self) -> set[str]:
        """Those that it teaches."""
        cells = (cell for table in self.tables or () if self.key_values is not None for cell in table["cells"])
        named = {span["label"] for span in (*(self.key_values or ()), *cells) if span.get("label")}
        return named.union(*self.line_items or ())

    def keys(self, labels: Container[str | None]) -> set[str]:
        """The letters of the keys and column headings that have one of `labels`."""
        headings = [
            cell for table in self.tables or () for cell in table["cells"] if cell.get("kind") == "column_header"
        ]
        spans = [(pair, "key_words") for pair in self.key_values or ()] + [(cell, "words") for cell in headings]
        texts = (
            "".join(self.page.words[word] for word in span.get(key) or ())
            for span, key in spans
            if span.get("label") in labels
        )
        return {*map(letters, texts)} - {""}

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
