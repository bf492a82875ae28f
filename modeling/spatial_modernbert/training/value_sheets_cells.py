"""CSV files and workbooks as rows of text."""

from __future__ import annotations

import csv
import json
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time
from decimal import ROUND_HALF_UP, Decimal
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from ..inference.page import InputError
from ..inference.text_files import MAX_TEXT_BYTES, within_memory

TEXT_SUFFIXES, WORKBOOK_SUFFIXES = (".csv", ".tsv"), (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
MAX_BYTES = 50_000_000
MOST_ROWS = 1_048_576  # as in a spreadsheet
MOST_CELLS = 10_000_000  # of a sheet, with the empty ones before the last of each row
SEPARATORS = "\t;|,"  # the comma comes last, as the others' files have it in figures and names
SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
ZIP_START, LEGACY_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Both keep a spreadsheet from reading text as a number or a formula.
GUARDED = re.compile(r"""="(.*)"|'(?![^\W\d_]{1,2}[ -][^\W\d_])(.*)""")  # 't Hoekje and 's-Hertogenbosch are names
FORMAT_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^]]*\]')
CELL_DIGITS = 15  # a spreadsheet's precision; beyond it is only the float's noise


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: dict[int, dict[int, str]]  # the cells that are not empty, by row and column, both counted from 1


def cleaned(text: str) -> str:
    text = " ".join("".join(filter(str.isprintable, word)) for word in unicodedata.normalize("NFC", text).split())
    guarded = GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "" if guarded else text).strip()


def texts_to_sheet(name: str, rows: Iterable[list[str]]) -> Sheet:
    """A workbook of a few bytes can name a cell in row two billion, so empty cells count too."""
    filled, count = {}, 0
    for number, row in enumerate(rows, 1):
        if (count := count + len(row)) > MOST_CELLS or number > MOST_ROWS:
            limit = f"{MOST_ROWS:,} rows" if number > MOST_ROWS else f"{MOST_CELLS:,} cells"
            raise InputError(f"it has a sheet of over {limit}, which is the limit. Delete those that are not used")
        if any(row) and (cells := {col: text for col, raw in enumerate(row, 1) if raw and (text := cleaned(raw))}):
            filled[number] = cells
    return Sheet(name, filled)


def text_to_sheet(text: str) -> Sheet:
    if named := SEPARATOR_LINE.match(text):  # a spreadsheet shows no row for it
        text = text[named.end() :]
    lines = re.sub(r'"[^"]*"', "", text).splitlines()
    separator = named[1] if named else max(SEPARATORS, key=lambda mark: sum(mark in line for line in lines))
    return texts_to_sheet("", csv_rows(text, separator))


def csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    count = 0
    try:
        # Unless it is strict, one open quotation mark swallows all later rows.
        for row in csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True):
            count += 1
            yield row
    except csv.Error as error:
        raise InputError(f"row {count + 1} is not valid CSV ({error}). Check its quotation marks") from error


def number_to_text(number: float, number_format: str, is_computed: bool) -> str:
    """Plain decimals, with what the format adds to the meaning: a percent sign, leading zeros, the INV- of INV-0042."""
    value, section = Decimal(f"{number:.{CELL_DIGITS}g}" if isinstance(number, float) else number), number_format
    section = section.partition(";")[0]
    pattern = FORMAT_LITERAL.sub("", section)
    if re.fullmatch(r"[- /]*0[- /0]*0[- /]*", pattern) and value >= 0 and value == int(value):
        digits = list(str(int(value)).zfill(pattern.count("0")))
        surplus = len(digits) - pattern.count("0")
        places = iter(["".join(digits[: surplus + 1]), *digits[surplus + 1 :]])
        return re.sub(
            rf"{FORMAT_LITERAL.pattern}|0",
            lambda part: next(places) if part[0] == "0" else part[1] or part[2] or "",
            section,
        )
    if "%" in pattern:
        value = value.scaleb(2)
    if (shown := re.search(r"0(?:\.(0+))?(?![0.,#?E])", pattern)) and value.adjusted() < CELL_DIGITS:
        rounded = value.quantize(Decimal(1).scaleb(-min(len(shown[1] or ""), 10)), ROUND_HALF_UP)
        # A document prints a computed tax in cents; digits that were typed are meant, even where they are hidden.
        value = rounded if is_computed or rounded == value else value
    return f"{value:f}" + "%" * ("%" in pattern)


def cell_to_text(cell: Any, is_computed: bool) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return number_to_text(value, cell.number_format, is_computed)
    if isinstance(value, date | time):
        return value.strftime("%Y-%m-%d" if isinstance(value, date) else "%H:%M")
    return "" if value is None else unescape(str(value))


def worksheet_to_rows(results: Any, formulas: Any) -> Iterator[list[str]]:
    for sheet in (results, formulas):
        sheet.reset_dimensions()  # some programs save a wrong size, which would cut rows off
    for row, sources in zip(results.iter_rows(), formulas.iter_rows(), strict=True):
        texts = [""] * len(row)
        for source in [source for source in sources if source is not EMPTY_CELL] if row else ():
            cell, is_computed = row[source.column - 1], source.data_type == "f"
            if is_computed and cell.value is None and cell.data_type == "n":
                raise InputError(
                    f"sheet {results.title}, cell {cell.coordinate} has a formula whose result was not saved. "
                    "Open the workbook in a spreadsheet and save it again"
                )
            texts[source.column - 1] = cell_to_text(cell, is_computed)
        yield texts


def workbook_to_sheets(content: bytes) -> list[Sheet]:
    try:
        with ZipFile(BytesIO(content)) as archive:  # which unpacks no more of a part than the size that it states
            if (size := sum(part.file_size for part in archive.infolist())) > MAX_TEXT_BYTES:
                raise InputError(f"it unpacks to {size:,} bytes, and the limit is {MAX_TEXT_BYTES:,}. Keep fewer rows")
        with within_memory(), warnings.catch_warnings(action="ignore"):  # of parts that openpyxl would not write back
            books = [load_workbook(BytesIO(content), read_only=True, data_only=only) for only in (True, False)]
            return [
                texts_to_sheet(results.title, worksheet_to_rows(results, formulas))
                for results, formulas in zip(*(book.worksheets for book in books), strict=True)
                if results.sheet_state == "visible"
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever zipfile, zlib and the XML parser raise
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise InputError(f"it is damaged, or not a workbook ({cause:.100}). Save it again as .xlsx or .csv") from error


def read_cells(path: Path) -> list[Sheet]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"it cannot be opened: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"it has over {MAX_BYTES:,} bytes, which is the limit. Keep only the rows to train on")
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise InputError(f"{path.suffix.lower()} workbooks cannot be read. Save it as .xlsx or .csv")
    if content.startswith(LEGACY_START):
        raise InputError("it is a legacy .xls workbook, or has a password. Save it as .xlsx or .csv, with no password")
    if content.startswith(ZIP_START) or path.suffix.lower() in WORKBOOK_SUFFIXES:
        return workbook_to_sheets(content)
    try:
        with within_memory():
            return [text_to_sheet(content.decode(json.detect_encoding(content)))]
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f'line {line} is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx') from error
