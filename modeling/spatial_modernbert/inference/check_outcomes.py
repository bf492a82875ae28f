"""What a rule found, and how that becomes the entries of `Document.checks`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .document import Cell, Document, KeyValue, Span


@dataclass(frozen=True)
class Outcome:
    """One use of a rule. `spans` are the figures that it confirms, or those that a user should look at."""

    rule: str
    passed: bool
    spans: Sequence[Span]
    message: str
    pages: Sequence[int] = ()  # beyond those of the spans


def anchors(span: Span) -> list[Hashable]:
    """What two spans of the same print have in common. Without word indices, only equal boxes match."""
    return [(span.page, word) for word in span.words] if span.words else [(span.page, *span.bbox)]


class Places:
    """Finds a span's cells, row and line item. Items and pairs are decoded apart from the tables."""

    def __init__(self, document: Document) -> None:
        self.tables = document.tables
        self.cells: dict[Hashable, tuple[int, int]] = {}
        self.rows: dict[tuple[int, int], list[Cell]] = {}
        for number, table in enumerate(document.tables):
            for index, cell in enumerate(table.cells):
                self.rows.setdefault((number, cell.row), []).append(cell)
                for anchor in anchors(cell):
                    self.cells[anchor] = number, index
        self.rows_on: dict[int, list[list[Cell]]] = {}
        for row in self.rows.values():
            self.rows_on.setdefault(row[0].page, []).append(row)
        self.items = {
            anchor: index
            for index, item in enumerate(document.line_items)
            for span in item.values()
            for anchor in anchors(span)
        }
        self.labels = {anchor: pair.label for pair in document.key_values if pair.label for anchor in anchors(pair)}
        self.names = [table.column_names() for table in document.tables]

    def cell_of(self, span: Span) -> tuple[int, Cell] | None:
        """The index of its table, and its cell."""
        place = next((self.cells[anchor] for anchor in anchors(span) if anchor in self.cells), None)
        return place and (place[0], self.tables[place[0]].cells[place[1]])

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
        return any(anchor in self.items for anchor in anchors(span))

    def label_of(self, span: Span) -> str | None:
        """The field's label, if a pair is printed there."""
        return next((self.labels[anchor] for anchor in anchors(span) if anchor in self.labels), None)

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
