"""A Document's JSON back to a Document. The dataclasses' own annotations say what each key may hold."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from datetime import date
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from .document import FORMAT_VERSION, Document, Span, Table
from .page import InputError
from .text_files import json_values, keyword, within_memory

Reader = Callable[[Any], Any]

DECIMAL = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
MOST_COLUMNS = 16_384  # as in a spreadsheet; a page has fewer words
KEYWORDS = {
    "kind": ("column_header", "row_header", "content", "caption"),
    "value_type": ("number", "date", "text"),
    "row_roles": ("header", "item", "section", "carried", "total"),
}
TYPE_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


class MalformedError(ValueError):
    """Gathers the path to the bad key on its way up, so that good input pays nothing for it."""

    def __init__(self, problem: str, place: str = "") -> None:
        self.problem, self.place = problem, place


def expect(wanted: Any, value: Any) -> Any:
    if type(value) is wanted and not (isinstance(value, float) and not math.isfinite(value)):
        return value
    if (wanted, type(value)) == (float, int) or (wanted is dict and isinstance(value, Mapping)):
        return value
    if wanted is int and isinstance(value, float) and value.is_integer():
        return int(value)
    raise MalformedError(f"must be {TYPE_NAMES.get(wanted, 'an object')}, not {value!r:.40}")


def read_at(key: str | int, read: Reader, value: Any) -> Any:
    try:
        return read(value)
    except MalformedError as error:
        error.place = (f"[{key}]" if isinstance(key, int) else f".{key}") + error.place
        raise


@cache
def reader_for(hint: Any) -> Reader:
    origin, parts = get_origin(hint), get_args(hint)
    if hint is Any or Decimal in parts:  # a span's value, which its `value_type` decides
        return lambda value: value
    if origin is UnionType:
        (read,) = (reader_for(part) for part in parts if part is not NoneType)
        return lambda value: None if value is None else read(value)
    if origin is list:
        read = reader_for(parts[0])
        return lambda value: [read_at(index, read, item) for index, item in enumerate(expect(list, value))]
    if origin is dict:
        read = reader_for(parts[1])
        return lambda value: {key: read_at(key, read, item) for key, item in expect(dict, value).items()}
    if is_dataclass(hint):
        readers = {key: reader_for(part) for key, part in get_type_hints(hint).items() if key != "added_keys"}
        needed = [key.name for key in fields(hint) if key.default is MISSING and key.default_factory is MISSING]
        return partial(read_record, hint, readers, needed)
    return partial(expect, hint)


def read_record(kind: Any, readers: dict[str, Reader], needed: list[str], data: Any) -> Any:
    known = {key: read_at(key, readers[key], item) for key, item in expect(dict, data).items() if key in readers}
    if missing := [key for key in needed if key not in known]:
        raise MalformedError("is missing", f".{missing[0]}")
    for key, keywords in KEYWORDS.items():
        if (given := known.get(key)) is not None and given not in keywords:
            read = partial(read_keyword, keywords)
            known[key] = (
                [read_at(key, read, word) for word in given] if key == "row_roles" else read_at(key, read, given)
            )
    record = kind(**known, added_keys={key: item for key, item in data.items() if key not in readers} or None)
    for key in ("bbox", "key_bbox"):
        if known.get(key) is not None and len(known[key]) != 4:
            raise MalformedError("must be four numbers", f".{key}")
    if isinstance(record, Span) and record.value is not None:
        record.value = read_at("value", partial(read_value, record.value_type), record.value)
    if isinstance(record, Table):
        check_grid(record)
    return record


def read_keyword(keywords: tuple[str, ...], word: str | None) -> str | None:
    """A misspelt "totl" would be summed as a line."""
    if word is not None and keyword(word) not in keywords:
        raise MalformedError(f"takes {', '.join(keywords)} or null, not {word!r:.40}")
    return keyword(word)


def read_value(value_type: str | None, value: Any) -> Any:
    if value_type == "number":
        if not DECIMAL.fullmatch(str(value)):
            raise MalformedError(f'must be a decimal such as "-1204.50", not {value!r:.40}')
        return Decimal(str(value))
    if value_type != "date":
        return expect(str, value)
    try:
        return date.fromisoformat(value)
    except (TypeError, ValueError):
        raise MalformedError(f'must be a date such as "2026-03-05", not {value!r:.40}') from None


def check_grid(table: Table) -> None:
    """Exports trust the grid: a cell outside it, or under another, would be lost."""
    if len(table.row_roles) != table.n_rows:
        raise MalformedError(f"must have one role for each of the {table.n_rows} rows", ".row_roles")
    if not 0 < table.n_cols <= MOST_COLUMNS:
        raise MalformedError(f"must be from 1 to {MOST_COLUMNS:,}", ".n_cols")
    taken = [0] * table.n_rows  # a bit for each column
    for index, cell in enumerate(table.cells):
        row_end, col_end, place = cell.row + cell.row_span, cell.col + cell.col_span, f".cells[{index}]"
        if not (0 <= cell.row < row_end <= table.n_rows and 0 <= cell.col < col_end <= table.n_cols):
            raise MalformedError(f"lies outside the {table.n_rows} rows and {table.n_cols} columns", place)
        if cell.parent is not None and not 0 <= cell.parent < index:
            raise MalformedError("must be the index of an earlier cell", f"{place}.parent")
        if cell.caption is not None and not 0 <= cell.caption < len(table.cells):
            raise MalformedError("must be the index of a cell", f"{place}.caption")
        cols = (1 << col_end) - (1 << cell.col)
        for row in range(cell.row, row_end):
            if taken[row] & cols:
                raise MalformedError("overlaps an earlier cell", place)
            taken[row] |= cols


def check_check(document: Document, check: dict[str, Any]) -> None:
    hints = {"rule": str, "passed": bool, "cells": list[list[int]], "fields": list[str]}
    for key, hint in (hints | {"pages": list[int], "items": list[int], "message": str | None}).items():
        if key in check or key in ("rule", "passed"):
            check[key] = read_at(key, reader_for(hint), check.get(key))
    sizes = dict(enumerate(len(table.cells) for table in document.tables))
    if not all(len(place) == 2 and 0 <= place[1] < sizes.get(place[0], 0) for place in check.get("cells", ())):
        raise MalformedError("must be [table, cell] indices of the document", ".cells")
    if not all(0 <= item < len(document.line_items) for item in check.get("items", ())):
        raise MalformedError("must be indices of line items", ".items")


def check_version(data: Any) -> None:
    version = data.get("format_version") if isinstance(data, Mapping) else None
    if isinstance(version, bool) or not isinstance(version, int | float):
        given = "" if version is None else f", not {version!r:.40}"
        raise InputError(f'it is not a Document: that is an object with a number as its "format_version"{given}')
    if version > FORMAT_VERSION:
        raise InputError(
            f"its format_version is {version}; this release reads up to {FORMAT_VERSION}. Upgrade spatial-modernbert"
        )


def dict_to_document(data: Mapping[str, Any]) -> Document:
    check_version(data)
    try:
        document: Document = reader_for(Document)(data)
        for index, check in enumerate(document.checks):
            read_at(f"checks[{index}]", partial(check_check, document), check)
    except MalformedError as error:
        raise InputError(f"{error.place.removeprefix('.')} {error.problem}") from None
    for label, best in document.fields.items():
        document.fields[label] = next((pair for pair in document.key_values if pair == best), best)
    return document


def read_documents(path: str | os.PathLike[str]) -> list[Document]:
    """The Documents in a file: one, one a line, or a list. Raises InputError if any is malformed."""
    try:
        with within_memory():
            values = list(json_values(Path(path).read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    documents = []
    for line, data in values:
        try:
            documents.append(dict_to_document(data))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not documents:
        raise InputError(f"{path}: it holds no Document")
    return documents


def read_document(path: str | os.PathLike[str]) -> Document:
    documents = read_documents(path)
    if len(documents) != 1:
        raise InputError(f"{path}: it holds {len(documents)} Documents, not one. read_documents takes any number")
    return documents[0]
