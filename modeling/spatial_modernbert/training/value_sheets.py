"""A spreadsheet of true values, with a row for each document. `docs/fine-tuning.md` gives its form."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from openpyxl.utils import get_column_letter

from ..exports.records import DOCUMENTS
from ..inference.page import InputError
from ..inference.value_glyphs import LETTER, fold_glyphs
from ..inference.value_numbers import NIL
from .value_sheets_cells import TEXT_SUFFIXES, UNREAD_SUFFIXES, WORKBOOK_SUFFIXES, Sheet, read_cells
from .value_sheets_columns import settle_column
from .value_sheets_files import DocumentFinder, has_document_suffix

# Those that cannot be read are here so that their users are told what to do.
SHEET_SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, *UNREAD_SUFFIXES)
FILE_HEADER = re.compile(
    r"(?:(?:source|document|doc|pdf|scan|image)_?)?(?:(?:file|datei|fichier|bestand|archivo)_?)?(?:name|path)?"
)
SOURCE, DOCUMENT_TYPE = DOCUMENTS.leading


def header_to_label(header: str) -> str:
    """`Policy Number` and `PolicyNumber` are both policy_number."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header)).replace("#", " number ")
    # A vowel sign, as in Hindi or Thai, is part of its word though it is no letter.
    return "_".join("".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text.lower()).split())


def is_file_header(header: str) -> bool:
    return (label := header_to_label(header)) not in ("", "name") and bool(FILE_HEADER.fullmatch(label))


@dataclass(frozen=True)
class ValueTable:
    sheet: Sheet
    header_row: int
    file_column: int

    @property
    def headers(self) -> dict[int, str]:
        return self.sheet.rows[self.header_row]

    @property
    def is_summary(self) -> bool:
        """Whether `extract` wrote it. Its user may have deleted some columns since."""
        labels = {col: header_to_label(header) for col, header in self.headers.items()}
        others = {DOCUMENT_TYPE, *DOCUMENTS.trailing} & {*labels.values()}
        return labels.get(self.file_column) == SOURCE and bool(others) and "page" not in labels.values()


def table_by_content(sheet: Sheet, names_a_file: Callable[[str], object]) -> ValueTable | None:
    """The column that names most files, under the fullest row above them. Titles and group names fill fewer cells."""
    places = [(number, col) for number, row in sheet.rows.items() for col, text in row.items() if names_a_file(text)]
    if not places:
        return None
    headed = {col for row in sheet.rows.values() for col, text in row.items() if is_file_header(text)}
    counts = Counter(col for _, col in places)
    column = max(counts, key=lambda col: (col in headed, counts[col]))
    last = max(number for number, col in places if col == column)
    first = min(number for number, col in places if col == column and (len(sheet.rows[number]) > 1 or number == last))

    def likeness(number: int) -> tuple[bool, bool, int, int]:
        row = sheet.rows[number]
        worded = sum(bool(re.match(LETTER, text)) for text in row.values())
        return len(row) > 1, is_file_header(row.get(column, "")), worded, -number

    if not (above := [number for number in sheet.rows if number < first]):
        raise InputError(f"row {first} names a document, and no row above it names the columns. Add a header row")
    return ValueTable(sheet, max(above, key=likeness), column)


def table_by_header(sheet: Sheet) -> ValueTable | None:
    tables = [
        ValueTable(sheet, number, col)
        for number, row in sheet.rows.items()
        for col, text in row.items()
        if is_file_header(text)
    ]
    return max(tables, key=lambda table: len(table.headers), default=None)


def find_table(sheet: Sheet, finder: DocumentFinder) -> ValueTable | None:
    """None for a sheet that names no documents, such as one of notes."""
    if table := table_by_content(sheet, has_document_suffix):
        return table
    headed = table_by_header(sheet)
    if headed and any(finder.matches(row[col]) for row in sheet.rows.values() if (col := headed.file_column) in row):
        return headed
    return table_by_content(sheet, finder.matches) or headed


def column_labels(table: ValueTable) -> dict[int, str]:
    """The columns that hold values."""
    labels: dict[int, str] = {}
    own, is_summary = {*DOCUMENTS.leading, *DOCUMENTS.trailing}, table.is_summary
    for col, header in table.headers.items():
        label = header_to_label(header.removesuffix(" (label)") if is_summary else header)
        # Documents that are named after their numbers need no second column.
        is_only_file = col == table.file_column and not label.endswith(("_number", "_no"))
        if not label or is_only_file or (is_summary and header_to_label(header) in own):
            continue
        if twin := next((other for other in labels if labels[other] == label), None):
            letters = " and ".join(map(get_column_letter, (twin, col)))
            raise InputError(f"row {table.header_row}: columns {letters} are both {label}. Rename or delete one")
        labels[col] = label
    if not labels:
        raise InputError(f"row {table.header_row} names no column of values. Add a column for each field to learn")
    return labels


def table_to_rows(table: ValueTable, finder: DocumentFinder) -> Iterator[tuple[int, dict[str, Any]]]:
    labels, headers = column_labels(table), table.headers
    rows = {number: dict(row) for number, row in table.sheet.rows.items() if number > table.header_row}
    for col, label in labels.items():
        filled = [row for row in rows.values() if col in row]
        for row, text in zip(filled, settle_column(label, [row[col] for row in filled]), strict=True):
            row[col] = text
    typed = [col for col, header in headers.items() if header_to_label(header) == DOCUMENT_TYPE and table.is_summary]
    for number, row in rows.items():
        name = table.sheet.rows[number].get(table.file_column)
        # Left of the headers there may be an index. Elsewhere it is a value that would be lost, or that has slipped.
        if stray := [col for col in row if col > min(headers) and col not in headers and col != table.file_column]:
            raise InputError(
                f"row {number}: column {get_column_letter(stray[0])} has {row[stray[0]]!r:.60} but no header. "
                "Give it one, or in CSV put a value that holds the separator in quotation marks"
            )
        fields = {label: row[col] for col, label in labels.items() if not NIL.fullmatch(fold_glyphs(row.get(col, "-")))}
        if not fields or table.sheet.rows[number] == headers:
            continue
        if name is None:
            letter = get_column_letter(table.file_column)
            raise InputError(f"row {number} has values, but column {letter} names no document. Name one or delete it")
        try:
            record: dict[str, Any] = {"file": str(finder.find(name)), "fields": fields}
        except InputError as error:
            raise InputError(f"row {number}: {error}") from error
        if typed and typed[0] in row:
            record[DOCUMENT_TYPE] = header_to_label(row[typed[0]])
        yield number, record


def merged_by_file(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    merged: dict[str, dict[str, Any]] = {}
    sources: dict[tuple[str, str], str] = {}
    for record in records:
        fields = merged.setdefault(record["file"], record)["fields"]
        for label, text in record["fields"].items():
            source = sources.setdefault((record["file"], label), record["id"])
            if fields.setdefault(label, text) != text:
                raise InputError(
                    f"{source} and {record['id']} disagree about {Path(record['file']).name}: its {label} is "
                    f"{fields[label]!r:.60} and {text!r:.60}. Keep one row for each document"
                )
    return list(merged.values())


def sheets_to_records(sheets: list[Sheet], finder: DocumentFinder) -> list[dict[str, Any]]:
    # An exported workbook goes on with sheets of pairs, line items and tables, which name files too.
    summaries = [table.sheet for table in map(table_by_header, sheets) if table and table.is_summary]
    records, has_table = [], False
    for sheet in summaries or sheets:
        place = f"sheet {sheet.name}, " * (len(sheets) > 1)
        try:
            if table := find_table(sheet, finder):
                has_table = True
                records += [{"id": f"{place}row {number}"} | row for number, row in table_to_rows(table, finder)]
        except InputError as error:
            raise InputError(f"{place}{error}") from error
    if not has_table and any(sheet.rows for sheet in sheets):
        raise InputError('no column names the documents. Add a column "file" that has their names')
    if not records:
        raise InputError("it has no rows of values. Under the header, add a row for each document")
    return merged_by_file(records)


def read_sheet(path: str | PathLike[str]) -> list[dict[str, Any]]:
    """For each document that has values: the `id` of its row, its `file`, and its `fields` as text by label.

    The rows of a summary that `extract` exported also have their `document_type`.
    """
    try:
        return sheets_to_records(read_cells(Path(path)), DocumentFinder(Path(path).parent.resolve()))
    except InputError as error:
        raise InputError(f"{path}{',' if re.match('row |sheet |line ', str(error)) else ':'} {error}") from error
