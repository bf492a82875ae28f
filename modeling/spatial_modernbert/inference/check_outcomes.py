"""What a rule found, and how that becomes the entries of `Document.checks`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .document import Cell, Document, KeyValue, Span

PAGE_STEP = 1_000_003  # more than a page has words; a number for each word takes less room than a pair


@dataclass(slots=True)
class Outcome:
    """One use of a rule. `spans` are the figures that it confirms, or those that a user should look at."""

    rule: str
    passed: bool
    spans: Sequence[Span]
    message: str
    pages: Sequence[int] = ()  # beyond those of the spans


def anchors(span: Span) -> list[Hashable]:
    """What two spans of the same print have in common. Without word indices, only equal boxes match."""
    if not (words := span.words):
        return [(span.page, *span.bbox)]
    start = span.page * PAGE_STEP
    return [start + words[0]] if len(words) == 1 else [start + word for word in words]


class Places:
    """Finds a span's cells, row and line item. Items and pairs are decoded apart from the tables."""

    def __init__(self, document: Document) -> None:
        self.tables = document.tables
        self.items = {
            anchor: index
            for index, item in enumerate(document.line_items)
            for span in item.values()
            for anchor in anchors(span)
        }
        self.labels = {anchor: pair.label for pair in document.key_values if pair.label for anchor in anchors(pair)}
        self.names = [table.column_names() for table in document.tables]

    @cached_property
    def cells(self) -> dict[Hashable, tuple[int, int]]:
        cells = {}
        for number, table in enumerate(self.tables):
            for index, cell in enumerate(table.cells):
                place = number, index
                for anchor in anchors(cell):
                    cells[anchor] = place
        return cells

    @cached_property
    def rows(self) -> dict[tuple[int, int], list[Cell]]:
        rows: dict[tuple[int, int], list[Cell]] = {}
        for number, table in enumerate(self.tables):
            for cell in table.cells:
                rows.setdefault((number, cell.row), []).append(cell)
        return rows

    @cached_property
    def rows_on(self) -> dict[int, list[list[Cell]]]:
        pages: dict[int, list[list[Cell]]] = {}
        for row in self.rows.values():
            pages.setdefault(row[0].page, []).append(row)
        return pages

    def cell_of(self, span: Span) -> tuple[int, Cell] | None:
        """The index of its table, and its cell."""
        for anchor in anchors(span):
            if place := self.cells.get(anchor):
                return place[0], self.tables[place[0]].cells[place[1]]
        return None

    def table_of(self, span: Span) -> int | None:
        return home[0] if (home := self.cell_of(span)) else None

    def row_of(self, span: Span) -> list[Cell]:
        return self.rows[home[0], home[1].row] if (home := self.cell_of(span)) else []

    def header_of(self, span: Span) -> str:
        return self.names[home[0]][home[1].col] if (home := self.cell_of(span)) else ""

    def key_of(self, span: Span) -> str:
        """A pair's key, or else the rest of the row."""
        if isinstance(span, KeyValue) and span.key:
            return span.key
        return " ".join(cell.text for cell in self.row_of(span) if cell.value_type == "text")

    def is_in_item(self, span: Span) -> bool:
        return bool(self.items) and not self.items.keys().isdisjoint(anchors(span))

    def label_of(self, span: Span) -> str | None:
        """The field's label, if a pair is printed there."""
        return next(filter(None, map(self.labels.get, anchors(span))), None)

    def entry(self, outcome: Outcome) -> dict[str, Any]:
        marks = [anchor for span in outcome.spans for anchor in anchors(span)]
        return {
            "rule": outcome.rule,
            "passed": outcome.passed,
            "cells": [list(place) for place in sorted({self.cells[mark] for mark in marks if mark in self.cells})],
            "fields": list(dict.fromkeys(filter(None, map(self.label_of, outcome.spans)))),
            "items": sorted({self.items[mark] for mark in marks if mark in self.items}),
            "pages": sorted({*outcome.pages, *(span.page for span in outcome.spans)}),
            "message": outcome.message,
        }


def with_passes_merged(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Each failure, and then one outcome for all the passes of each rule."""
    failures: list[Outcome] = []
    passes: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        (passes.setdefault(outcome.rule, []) if outcome.passed else failures).append(outcome)
    return failures + [
        Outcome(rule, True, [span for outcome in group for span in outcome.spans], f"Holds in {len(group)} places.")
        if len(group) > 1
        else group[0]
        for rule, group in passes.items()
    ]
