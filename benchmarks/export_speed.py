"""CPU milliseconds a page that each export takes, on invented Documents of 200 and 2,000 pages.

Every page has a table of 20 rows by 5 columns. Half the pages are one joined bank statement with its line items, and
each of the others has a table of its own with a header tree. One check in ten fails.
"""

from __future__ import annotations

import gc
import importlib
import time
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from markdown_rows import print_head, print_row

from spatial_modernbert import Cell, Document, KeyValue, Span, Table, save, to_long
from spatial_modernbert.inference.document import PageInfo, Region

SIZES = (200, 2_000)
ROWS, COLUMNS = 20, 5
LABELS = ("date", "description", "debit", "credit", "balance")
WORDS = "cash paid received from suppliers interest net of operating lease transfer card rent fuel wages".split()
BOX = [50.0, 60.0, 120.5, 70.0]
FILES = {
    "CSV": ("tables.csv", None),
    "workbook": ("tables.xlsx", None),
    "HTML": ("tables.html", None),
    "Markdown": ("tables.md", None),
    "long, as CSV": ("long.csv", "long"),
    "JSON": ("tables.json", None),
    "terminal": ("tables.txt", None),
}


def invent_text(rng: Random, kind: str) -> dict[str, Any]:
    if kind == "number":
        value = Decimal(rng.randrange(-99_999, 9_999_999)).scaleb(-2)
        return {"text": f"({-value:,})" if value < 0 else f"{value:,}", "value": value, "value_type": kind}
    if kind == "date":
        day = date(2026, 1, 1) + timedelta(rng.randrange(365))
        return {"text": f"{day:%d/%m/%Y}", "value": day, "value_type": kind}
    text = " ".join(rng.choices(WORDS, k=rng.randint(1, 5)))
    return {"text": text, "value": text, "value_type": kind}


def invent_table(rng: Random, pages: range, is_statement: bool) -> Table:
    kinds = ("date", "text", "number", "number", "number") if is_statement else ("text", *["number"] * 4)
    count, cells = ROWS * len(pages), []
    for row in range(count):
        for col, kind in enumerate(kinds):
            is_stub = row > 0 and col == 0 and not is_statement
            cells.append(
                Cell(
                    **invent_text(rng, kind if row else "text"),
                    row=row,
                    col=col,
                    kind="column_header" if not row else "row_header" if is_stub else "content",
                    parent=(row - (row - 1) % 6) * COLUMNS if is_stub and row % 6 != 1 else None,
                    label=LABELS[col] if is_statement else None,
                    page=pages[row // ROWS],
                    bbox=BOX,
                    confidence=0.98,
                )
            )
    return Table(
        regions=[Region(page=page, bbox=BOX) for page in pages],
        n_rows=count,
        n_cols=COLUMNS,
        title=invent_text(rng, "text")["text"],
        scale=None if is_statement else "thousands",
        currency="USD",
        confidence=0.9,
        row_roles=["header", *["item"] * (count - 2), "total"],
        cells=cells,
    )


def invent_document(size: int) -> Document:
    rng, pages = Random(0), range(1, size + 1)
    statement = invent_table(rng, pages[: size // 2], is_statement=True)
    tables = [statement, *(invent_table(rng, range(page, page + 1), False) for page in pages[size // 2 :])]
    parts = [
        Span(**{key: getattr(cell, key) for key in "text value value_type label page bbox confidence".split()})
        for cell in statement.cells[COLUMNS:-COLUMNS]
    ]
    return Document(
        source="report.pdf",
        pages=[PageInfo(page=page, width=612.0, height=792.0, text_source="pdf", error=None) for page in pages],
        tables=tables,
        key_values=[
            KeyValue(**invent_text(rng, "number"), key="Sum", page=page, bbox=BOX, confidence=0.9) for page in pages
        ],
        line_items=[dict(zip(LABELS, parts[at : at + COLUMNS], strict=True)) for at in range(0, len(parts), COLUMNS)],
        checks=[
            {"rule": "rows add up", "passed": number % 10 > 0, "cells": [[number, 9 + 5 * row] for row in range(19)]}
            for number in range(len(tables))
        ],
    )


def exports(folder: Path) -> dict[str, Callable[[Document], Any]]:
    return {name: partial(save, path=folder / file, format=form) for name, (file, form) in FILES.items()} | {
        "DataFrame of each table": lambda document: [table.to_pandas() for table in document.tables],
        "long, as a DataFrame": to_long,
    }


def milliseconds_a_page(export: Callable[[Document], Any], document: Document) -> float:
    gc.collect()
    started = time.process_time()
    export(document)
    return 1000 * (time.process_time() - started) / len(document.pages)


def main() -> None:
    for library in ("pandas", "spatial_modernbert.exports.workbook"):  # so that no export pays for an import
        importlib.import_module(library)
    documents = list(map(invent_document, SIZES))
    print_head("CPU ms a page", *(f"{size:,} pages" for size in SIZES))
    with TemporaryDirectory() as folder:
        for name, export in exports(Path(folder)).items():
            print_row(name, *(f"{milliseconds_a_page(export, document):.2f}" for document in documents))


if __name__ == "__main__":
    main()
