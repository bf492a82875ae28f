"""The result of an extraction. `docs/output.md` describes each key."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from os import PathLike
from typing import Any

from .collector import collector_paused
from .headers import Outline

FORMAT_VERSION = 1
UNNAMED = "the input"
SUM_ROLES = ("total", "carried")  # of rows that repeat the figures of others
# Of pages and regions: left out of the JSON where null, as a span's word indices are.
OPTIONAL_KEYS = frozenset(["words", "boxes", "angles", "bold", "looks", "rules", "level", "merged", "watermark"])
SCALARS = (str, int, float)


@dataclass(kw_only=True)
class Record:
    added_keys: dict[str, Any] | None = field(default=None, repr=False)
    """Keys of loaded JSON that this release does not know. `to_dict` writes them back."""


@dataclass(kw_only=True)
class Span(Record):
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
class Region(Record):
    page: int
    bbox: list[float]
    merged: list[Cell] | None = None
    """In a joined table, cells printed here that have no place of their own, at the row and column that took them."""


@dataclass(kw_only=True)
class Table(Record):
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
        """All that is printed over each column in the header rows, from the top down, as one text."""
        header_rows, texts = self.header_rows, [list[str]() for _ in range(self.n_cols)]
        for cell in self.cells:
            if cell.row < header_rows:
                for own in texts[cell.col : cell.col + cell.col_span]:
                    own.append(cell.text)
        return [*map(" ".join, texts)]

    def column_paths(self) -> list[tuple[str, ...]]:
        """The headers of each column, outermost first."""
        outline = Outline(self)
        return [outline.texts(heads) for heads in outline.columns]

    def row_paths(self) -> list[tuple[str, ...]]:
        """The headers of each row, outermost first. A header row has none."""
        outline = Outline(self)
        return [outline.texts(heads) for heads in outline.rows]

    def to_pandas(
        self, *, text: bool = False, row_index: bool = False, totals: bool = True, exact: bool = False
    ) -> Any:
        """The body as a DataFrame of numbers, dates and text. `docs/exports.md` gives the rules.

        Args:
            text: every cell as printed, under `column_names`. The other options then do nothing.
            row_index: index the rows by their paths, in place of the columns of row headers.
            totals: False leaves out total and carried-forward rows.
            exact: numbers are `Decimal`, not `float`.
        """
        from .frames import table_to_frame, table_to_text_frame

        return table_to_text_frame(self) if text else table_to_frame(self, row_index, totals, exact)


@dataclass(kw_only=True)
class PageInfo(Record):
    page: int
    width: float
    height: float
    text_source: str | None
    error: str | None
    words: list[str] | None = None
    boxes: list[list[float]] | None = None
    angles: list[int] | None = None
    bold: list[bool] | None = None
    looks: list[list[int]] | None = None
    rules: list[list[float]] | None = None
    level: dict[str, list[list[float]]] | None = None
    """Of a scan: its `boxes` and `rules` with the skew taken out, as the model reads them."""
    watermark: str | None = None


@dataclass(kw_only=True)
class Document(Record):
    format_version: int = FORMAT_VERSION
    source: str | None
    document_type: str | None = None
    pages: list[PageInfo]
    tables: list[Table]
    key_values: list[KeyValue] = field(default_factory=list)
    fields: dict[str, KeyValue] = field(default_factory=dict)
    line_items: list[dict[str, Span]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    error: str | None = None  # of a file in a batch that could not be read at all

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Document:
        """The inverse of `to_dict`. Raises InputError, naming the key, if `data` is no Document."""
        from .document_json import dict_to_document

        return dict_to_document(data)

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Document:
        """From a JSON file that holds one Document."""
        from .document_json import read_document

        return read_document(path)

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.source or UNNAMED

    def spans(self) -> Iterator[Span]:
        """Each cell, key-value pair and part of a line item. A field is one of the pairs."""
        for table in self.tables:
            yield from table.cells
        yield from self.key_values
        for item in self.line_items:
            yield from item.values()

    @collector_paused()
    def to_dict(self) -> dict[str, Any]:
        return to_plain(self)


def to_plain(value: Any) -> Any:
    """JSON's types only."""
    if isinstance(value, Span):
        return span_to_plain(value)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if value is None or isinstance(value, SCALARS):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, (list, tuple)):
        return [item if isinstance(item, SCALARS) else to_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    return to_plain(record_to_keys(value))


def to_json(document: Document) -> str:
    """`json.dumps(document.to_dict())`, without holding a second copy of all the spans."""

    def opened(value: Any) -> Any:
        return record_to_keys(value) if isinstance(value, Record) and not isinstance(value, Span) else to_plain(value)

    return json.dumps(document, default=opened)


def record_to_keys(record: Record) -> dict[str, Any]:
    optional = ("error",) if isinstance(record, Document) else OPTIONAL_KEYS
    return with_added_keys({key: item for key, item in vars(record).items() if item is not None or key not in optional})


def span_to_plain(span: Span) -> dict[str, Any]:
    """Nearly all of a Document is spans, so only those keys are looked at that may hold more than a scalar."""
    plain = vars(span).copy()  # the copies share one table of keys, which halves their size
    plain["bbox"] = [*span.bbox]
    if span.value is not span.text:
        plain["value"] = to_plain(span.value)
    if span.words is None:
        del plain["words"]
    else:
        plain["words"] = [*span.words]
    if isinstance(span, KeyValue):
        plain["key_bbox"], plain["key_words"] = to_plain(span.key_bbox), to_plain(span.key_words)
        if span.key_words is None:
            del plain["key_words"]
    return with_added_keys(plain)


def with_added_keys(plain: dict[str, Any]) -> dict[str, Any]:
    added = plain.pop("added_keys")
    return plain | to_plain(added) if added else plain
