"""The result of an extraction. `docs/output.md` describes each key."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

FORMAT_VERSION = 1


@dataclass(kw_only=True)
class Span:
    text: str
    value: Decimal | date | str | None = None
    value_type: str | None = None
    label: str | None = None
    page: int
    bbox: list[float]
    confidence: float
    words: list[int] | None = None


@dataclass(kw_only=True)
class Cell(Span):
    row: int
    col: int
    row_span: int = 1
    col_span: int = 1
    kind: str | None = None
    parent: int | None = None
    caption: int | None = None


@dataclass(kw_only=True)
class KeyValue(Span):
    key: str | None = None
    key_bbox: list[float] | None = None
    key_words: list[int] | None = None


@dataclass(kw_only=True)
class Region:
    page: int
    bbox: list[float]


@dataclass(kw_only=True)
class Table:
    regions: list[Region]
    n_rows: int
    n_cols: int
    title: str | None = None
    scale: str | None = None
    scale_note: str | None = None
    currency: str | None = None
    confidence: float
    row_roles: list[str | None]
    cells: list[Cell]

    @property
    def header_rows(self) -> int:
        return next((row for row, role in enumerate(self.row_roles) if role != "header"), self.n_rows)

    def to_rows(self) -> list[list[str]]:
        """The grid as text. A spanning cell stands in its first place only, so no figure is counted twice."""
        rows = [[""] * self.n_cols for _ in range(self.n_rows)]
        for cell in self.cells:
            rows[cell.row][cell.col] = cell.text
        return rows

    def column_names(self) -> list[str]:
        """The headers over each column, from the top down."""
        headers = [cell for cell in self.cells if cell.row < self.header_rows]
        return [
            " ".join(cell.text for cell in headers if cell.col <= col < cell.col + cell.col_span)
            for col in range(self.n_cols)
        ]

    def to_pandas(self) -> Any:
        """A DataFrame of the body's text, with `column_names` as its columns where the table has a header."""
        names = self.column_names() if self.header_rows else None
        return importlib.import_module("pandas").DataFrame(self.to_rows()[self.header_rows :], columns=names)


@dataclass(kw_only=True)
class PageInfo:
    page: int
    width: float
    height: float
    text_source: str | None
    error: str | None
    words: list[str] | None = None
    boxes: list[list[float]] | None = None
    angles: list[int] | None = None


@dataclass(kw_only=True)
class Document:
    format_version: int = FORMAT_VERSION
    source: str | None
    document_type: str | None = None
    pages: list[PageInfo]
    tables: list[Table]
    key_values: list[KeyValue] = field(default_factory=list)
    fields: dict[str, KeyValue] = field(default_factory=dict)
    line_items: list[dict[str, Span]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.source or "the input"

    def spans(self) -> Iterator[Span]:
        """Each cell, key-value pair and part of a line item. A field is one of the pairs."""
        for table in self.tables:
            yield from table.cells
        yield from self.key_values
        for item in self.line_items:
            yield from item.values()

    def to_dict(self) -> dict[str, Any]:
        return to_plain(self)


def to_plain(value: Any) -> Any:
    """JSON's types only. Words, with their boxes and angles, are left out unless they were asked for."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    items = value if isinstance(value, dict) else vars(value)
    return {
        key: to_plain(item)
        for key, item in items.items()
        if item is not None or key not in ("words", "key_words", "boxes", "angles")
    }
