"""Documents as a workbook: a sheet for each table, and sheets of records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import PurePath
from typing import Any, BinaryIO

from openpyxl.utils import get_column_letter

from ..inference.document import Document, Span
from .notes import error_notes, failed_rules, table_place
from .records import CHECKS, DOCUMENTS, FIELDS, ITEMS, Layout, Record, span_to_value
from .sheet_cells import FAILED_FILL, HEADER, OVERFLOW_SHEET, PIECE, Look
from .sheets import WIDEST, Book, append_row, line_count, width_of
from .table_sheet import add_table

MOST_ROWS = 1_048_576
LONGEST_STEM = 22  # characters of a file's name in a sheet's


def add_tables(book: Book, document: Document, is_alone: bool) -> None:
    failed: dict[int, set[int]] = defaultdict(set)
    for number, index in failed_rules(document, "cells"):
        failed[number].add(index)
    stem = "Table" if is_alone else PurePath(document.source or "Table").stem[:LONGEST_STEM]
    for number, table in enumerate(document.tables):
        place = ", ".join(filter(None, [document.source, table_place(table, number + 1)]))
        add_table(book, f"{stem} {number + 1}", table, place, failed[number])


def entry_to_text(entry: Any) -> str:
    if isinstance(entry, Span):
        return str(entry.value) if isinstance(entry.value, date) else entry.text
    return "" if entry is None else str(entry)


def is_set_right(entries: Iterable[Any]) -> bool:
    values = [entry.value if isinstance(entry, Span) else entry for entry in entries if entry is not None]
    return 2 * sum(isinstance(value, int | float | Decimal | date) for value in values) > len(values)


def record_cell(book: Book, sheet: Any, record: Record, name: str, look: Look) -> Any:
    entry = record.get(name)
    if entry is None:
        return None
    is_failed = name in ("failed_checks", "error") or (name == "result" and entry == "FAILED")
    if is_failed or (name == "value" and record.get("failed_checks")):
        look = look._replace(fill=FAILED_FILL)
    span = entry if isinstance(entry, Span) else None
    return book.maker.cell(sheet, span_to_value(span) if span else entry, look, span)


def add_records(book: Book, title: str, columns: list[str], records: Sequence[Record]) -> None:
    """Records past a sheet's last row go on in another."""
    widths, looks, lines = [], {}, [1] * len(records)
    for name in columns:
        entries = [record.get(name) for record in records]
        texts = list(map(entry_to_text, entries))
        widths.append(width := width_of(max([name, *texts], key=len)))
        looks[name] = Look(align="right" if is_set_right(entries) else "left")
        if width == WIDEST:  # only then may its text wrap
            lines = [max(count, line_count(text, width)) for count, text in zip(lines, texts, strict=True)]
    for start in range(0, len(records) or 1, MOST_ROWS - 1):
        part, sheet = records[start : start + MOST_ROWS - 1], book.new_sheet(title, widths, 1)
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(part) + 1}"
        sheet.append([book.maker.cell(sheet, name, HEADER._replace(align=looks[name].align)) for name in columns])
        for index, record in enumerate(part):
            cells = [record_cell(book, sheet, record, name, looks[name]) for name in columns]
            append_row(sheet, index + 2, cells, lines[start + index])
        sheet.close()


def save_book(book: Book, file: BinaryIO) -> None:
    pieces = [
        {"text": number, "part": text[start : start + PIECE]}
        for number, text in enumerate(book.maker.long_texts, 1)
        for start in range(0, len(text), PIECE)
    ]
    if pieces:
        add_records(book, OVERFLOW_SHEET, ["text", "part"], pieces)
    book.workbook.save(file)


def write_records(documents: Iterable[Document], layout: Layout, file: BinaryIO) -> None:
    book, records = Book(), layout.records(documents)
    add_records(book, layout.title, layout.columns(records), records)
    save_book(book, file)


def write_workbook(documents: Iterable[Document], file: BinaryIO) -> None:
    """One document opens on its first table. A batch, or one with a page missing, opens on a row for each document."""
    batch, book = list(documents), Book()
    is_alone = len(batch) == 1
    if tables_lead := is_alone and bool(batch[0].tables) and not error_notes(batch[0]):
        add_tables(book, batch[0], is_alone)
    else:
        summary = DOCUMENTS.records(batch)
        add_records(book, DOCUMENTS.title, DOCUMENTS.columns(summary), summary)
    for layout in (FIELDS, ITEMS, CHECKS):
        if records := layout.records(batch):
            columns = [name for name in layout.columns(records) if name != "source" or not is_alone]
            add_records(book, layout.title, columns, records)
    for document in [] if tables_lead else batch:
        add_tables(book, document, is_alone)
    save_book(book, file)
