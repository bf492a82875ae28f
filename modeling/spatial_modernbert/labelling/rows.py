"""A Document, and what the model said of its pages, to a row for each page."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..inference.document import Document, to_plain
from ..inference.finding import Findings
from ..inference.grid import words_of
from ..inference.page import Page
from .confidence import page_confidence
from .files import InputFile
from .probabilities import DIGITS, cell_probabilities, to_choices, word_probabilities
from .schema import SCHEMA


def document_to_sheets(document: Document) -> list[Document]:
    """A Document for each page of one whose tables were not joined."""
    sheets = {
        page.page: Document(source=document.source, document_type=document.document_type, pages=[page], tables=[])
        for page in document.pages
    }
    for table in document.tables:
        sheets[table.regions[0].page].tables.append(table)
    for pair in document.key_values:
        sheets[pair.page].key_values.append(pair)
    for item in document.line_items:
        sheets[next(iter(item.values())).page].line_items.append(item)
    for check in document.checks:
        for page in check["pages"]:
            sheets[page].checks.append(check)
    return list(sheets.values())


class RowMaker:
    """Is the `watch` of one extraction. The rows must wait for its end, as types, values and fields are the file's."""

    def __init__(self, config: Any) -> None:
        self.config, self.findings, self.of_words = config, dict[int, Findings](), dict[int, dict[str, pa.Scalar]]()

    def __call__(self, page: Page, findings: Findings) -> None:
        self.of_words[page.number] = word_probabilities(findings, self.config)
        unlabelled = None if findings.classes is None else findings.classes[:, :1].copy()
        self.findings[page.number] = replace(findings, tags={}, classes=unlabelled)  # the rest is 1 kB a word

    def rows(self, document: Document, file: InputFile) -> Iterator[pa.RecordBatch]:
        for sheet in document_to_sheets(document):
            page = sheet.pages[0]
            row = to_plain(page) | file.columns(page.page) | {"confidence": self.confidence(sheet)}
            if page.words or not page.error:
                row |= self.annotations(sheet) | {"probabilities": self.probabilities(sheet)}
            yield pa.RecordBatch.from_pylist([row], SCHEMA)

    def confidence(self, sheet: Document) -> float:
        page = sheet.pages[0]
        return 0.0 if page.error else page_confidence(sheet, self.findings[page.page]) if page.words else 1.0

    def annotations(self, sheet: Document) -> dict[str, Any]:
        """An empty list would teach that the page has none, so what the model has not learnt stays null."""
        plain = {"document_type": sheet.document_type, "tables": to_plain(sheet.tables)}
        if "label" in self.config.learnt_heads:
            items = [[to_plain(span) | {"label": label} for label, span in item.items()] for item in sheet.line_items]
            plain |= {"key_values": to_plain(sheet.key_values), "line_items": items}
        return plain

    def probabilities(self, sheet: Document) -> dict[str, Any] | None:
        number, heads = sheet.pages[0].page, self.config.learnt_heads
        if not (findings := self.findings.get(number)):
            return None
        found = dict[str, Any](self.of_words[number])
        if "cells" in heads:  # a table's cells keep their order, but the tables are sorted
            by_word = {word: table for table in findings.tables for word in words_of(table[:1])}
            found |= cell_probabilities([by_word[min(table.cells[0].words or ())] for table in sheet.tables])
        if findings.types:
            found |= {"document_type": to_choices(findings.types), "has_fields": round(findings.field_chance, DIGITS)}
        return found
