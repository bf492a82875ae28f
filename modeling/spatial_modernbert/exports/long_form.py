"""Tables in tidy form: a record for each content cell, with all that says what it may be added to."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from ..inference.document import Document, Table
from ..inference.frame_columns import holds_percentages, is_percent
from ..inference.headers import Heads, Outline
from ..inference.table_units import FigureUnits
from .grids import content_columns
from .notes import failed_rules

LONG_COLUMNS = """
    source table page row_path column_path value date text value_type label kind row_heading row_role has_children
    is_percent scale scale_note currency caption title row col row_span col_span confidence failed_checks
""".split()


def stub_headings(table: Table, outline: Outline) -> list[Heads]:
    """The headers over the row headers, such as "Region". A band across the figures is under none of them."""
    cols = {table.cells[index].col for index in outline.of_kind("row_header") if table.cells[index].col_span == 1}
    return [outline.columns[col] for col in sorted(cols) if outline.columns[col]]


def unmentioned_cells(table: Table, outline: Outline, headings: list[Heads]) -> set[int]:
    """Headers and captions that no content cell's record names."""
    content = [table.cells[index] for index in outline.of_kind("content")]
    lanes = {heads for cell in content for axis in outline.heads_of(cell) for heads in axis}
    named = {index for heads in (*lanes, *(headings if content else ())) for index in heads} | {
        cell.caption for cell in content
    }
    return {index for index, kind in enumerate(outline.kinds) if kind != "content" and index not in named}


def table_to_long(table: Table, number: int, source: str | None, failed: dict[Any, str]) -> Iterator[dict[str, Any]]:
    outline = Outline(table)
    headings, parents = stub_headings(table, outline), {cell.parent for cell in table.cells}
    others, row_heading = unmentioned_cells(table, outline, headings), outline.path(headings)
    are_rates = list(map(holds_percentages, content_columns(table, outline)))
    units = FigureUnits(table, outline)
    for index, (cell, kind) in enumerate(zip(table.cells, outline.kinds, strict=True)):
        if kind != "content" and index not in others:
            continue
        rows, columns = outline.heads_of(cell)
        is_amount = kind == "content" and cell.value_type == "number" and not is_percent(cell)
        is_amount = is_amount and cell.label not in ("quantity", "tax_rate") and not are_rates[cell.col]
        yield {
            "source": source,
            "table": number + 1,
            "page": cell.page,
            "row_path": outline.path(rows),
            "column_path": outline.path(columns),
            "value": cell.value if kind == "content" and isinstance(cell.value, Decimal) else None,
            "date": cell.value if isinstance(cell.value, date) else None,
            "text": cell.text,
            "value_type": cell.value_type,
            "label": cell.label,
            "kind": kind,
            "row_heading": row_heading,
            "row_role": table.row_roles[cell.row],
            "has_children": bool(rows[0]) and rows[0][-1] in parents,
            "is_percent": is_percent(cell),
            "scale": units.scale(index) if is_amount else None,
            "scale_note": table.scale_note,
            "currency": units.currency(index) if is_amount else None,
            "caption": None if cell.caption is None else table.cells[cell.caption].text,
            "title": table.title,
            "row": cell.row,
            "col": cell.col,
            "row_span": cell.row_span,
            "col_span": cell.col_span,
            "confidence": cell.confidence,
            "failed_checks": failed.get((number, index)),
        }


def document_to_long(document: Document) -> Iterator[dict[str, Any]]:
    failed = failed_rules(document, "cells")
    for number, table in enumerate(document.tables):
        yield from table_to_long(table, number, document.source, failed)
