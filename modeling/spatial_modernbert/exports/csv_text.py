"""Tables and records as CSV."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from io import StringIO
from types import NoneType
from typing import Any

from ..inference.document import Document, Span, Table, to_plain
from .records import LONG, Layout, is_ambiguous, span_to_value

FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]")
SIGNED_FIGURE = re.compile(r"\s*(?:[-+][\d\s.,'’%$€£¥₹]*(?:(?<=\d)[eE][-+]?\d+|(?<=[\d ])[A-Za-z]{1,3}|\*+)?|-+)")
AS_THEY_ARE = {NoneType, bool, int, float}  # most entries of a record, for which a call would double the time


def defused(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula. A negative number stays one."""
    return "'" + text if FORMULA_START.match(text) and not SIGNED_FIGURE.fullmatch(text) else text


def rows_to_csv(rows: Iterable[Iterable[Any]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def table_to_csv(table: Table) -> str:
    return rows_to_csv(map(defused, row) for row in table.to_rows())


def entry_to_csv(entry: Any) -> Any:
    if isinstance(entry, Span):
        if is_ambiguous(entry):
            return "'" + entry.text  # among values, a bare 1.234 would be read as one
        entry = span_to_value(entry)
    return defused(entry) if isinstance(entry, str) else to_plain(entry)


def records_to_csv(documents: Iterable[Document], layout: Layout) -> Iterator[str]:
    """The long form, whose columns are fixed, goes out a document at a time."""
    batches = map(layout.to_records, documents) if layout is LONG else [layout.records(documents)]
    columns = layout.columns([] if layout is LONG else next(iter(batches)))
    yield rows_to_csv([map(defused, columns)])
    for records in batches:
        rows = (map(record.get, columns) for record in records)
        yield rows_to_csv([each if type(each) in AS_THEY_ARE else entry_to_csv(each) for each in row] for row in rows)
