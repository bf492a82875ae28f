"""Values to a workbook's cells: text that stays text, and numbers that look as they were printed."""

from __future__ import annotations

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

from ..inference.document import Span
from ..inference.frame_columns import Value, fits_a_float
from ..inference.page import well_formed
from ..inference.value_glyphs import fold_glyphs
from ..inference.value_numbers import FIGURE, LONGEST

LONGEST_TEXT = 32_767  # UTF-16 units in a cell
PIECE = 4_000  # characters, which fit a cell even if each is escaped
OVERFLOW_SHEET = "Long texts"
MOST_FORMATS = 180  # Excel is sure to hold 200 number formats
FIRST_DAY = date(1900, 3, 1)  # spreadsheets have no earlier dates, or disagree on them
# XML cannot hold these, so the file format writes them _x001B_; text of that very form has its underscore so written.
UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
FIRST_DIGITS = re.compile(r"\d[\d.,]*", re.ASCII)
ZEROS = str.maketrans("123456789", "0" * 9)


class Look(NamedTuple):
    bold: bool = False
    italic: bool = False
    fill: str | None = None
    align: str | None = None
    vertical: str = "top"
    indent: int = 0
    wrap: bool = True
    line_above: bool = False


HEADER = Look(bold=True, fill="DCE6F2", vertical="bottom")
FAILED_FILL = "FFC7CE"


def plain_format(exponent: int, is_grouped: bool = False) -> str:
    decimals = min(max(-exponent, 0), 30)
    return ("#,##0" if is_grouped else "0") + "." * bool(decimals) + "0" * decimals


def exponent_of(number: Decimal) -> int:
    return int(number.as_tuple().exponent)


def printed_format(number: Decimal, text: str) -> str:
    """Shows the number with its printed brackets, currency, unit and footnote mark, none of which is then lost."""
    if len(text) > LONGEST:
        return plain_format(exponent_of(number))
    shape = FIRST_DIGITS.sub(lambda digits: digits[0].translate(ZEROS), text, count=1)
    return shape_to_format(shape, exponent_of(number), number < 0)


@lru_cache(maxsize=1024)
def shape_to_format(text: str, exponent: int, is_negative: bool) -> str:
    """Figures that differ in their digits alone have one format."""
    match = FIGURE.fullmatch(fold_glyphs(text))
    if not match or '"' in text or not fold_glyphs(text).isprintable():
        return plain_format(exponent)
    lead, tail = (" ".join(re.split(r"\s", part)) for part in (text[: match.start(2)], text[match.end(2) :]))
    digits = plain_format(exponent, len(re.findall(r"\D", match["digits"])) > (exponent != 0))
    shown = "".join([f'"{lead}"' * bool(lead), digits, f'"{tail}"' * bool(tail), "_)" * (not tail.endswith(")"))])
    is_signed = re.search(r"(?i)[-(]|[cd][rb]|\b[shcd]\b", fold_glyphs(f"{lead} {tail}"))
    # The other sign gets a plain section, so that an edited cell never shows the wrong one.
    if is_signed:
        return f"{digits}_);{shown}" if is_negative else f"{shown};-{digits}_)"
    return shown


def text_to_xml(text: str) -> str:
    return UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", well_formed(text))


class CellMaker:
    """openpyxl looks a style up anew for each cell, which is most of its time; here each is looked up once."""

    def __init__(self) -> None:
        self.styles: dict[tuple[Look, str], Any] = {}
        self.formats: set[str] = set()
        self.long_texts: list[str] = []

    def cell(self, sheet: Any, value: Value, look: Look, span: Span | None = None) -> Any:
        number_format = "General"
        if isinstance(value, Decimal) and fits_a_float(value):
            number_format = self.number_format(value, span)
        elif isinstance(value, date) and value >= FIRST_DAY:
            number_format = "yyyy-mm-dd"
        elif isinstance(value, Decimal | date):
            value = span.text if span else str(value)
        cell = WriteOnlyCell(sheet, self.fitted(value) if isinstance(value, str) else value)
        if isinstance(value, str):
            cell.data_type, number_format = "s", "@" if len(value) < 256 else "General"  # longer "@" shows as ####
        if (style := self.styles.get((look, number_format))) is None:
            style = self.styles[look, number_format] = new_style(sheet, look, number_format)
        cell._style = style  # shared, as the cell is written and never changed
        return cell

    def number_format(self, number: Decimal, span: Span | None) -> str:
        wanted = printed_format(number, span.text) if span else plain_format(exponent_of(number))
        if wanted not in self.formats and len(self.formats) >= MOST_FORMATS:
            return plain_format(exponent_of(number))
        self.formats.add(wanted)
        return wanted

    def fitted(self, text: str) -> str:
        """openpyxl would cut a long text without a word. It goes whole to a sheet of its own."""
        written = text_to_xml(text)
        if len(written) <= PIECE or len(written.encode("utf-16-le")) <= 2 * LONGEST_TEXT:
            return written
        self.long_texts.append(text)
        return f"{text_to_xml(text[:PIECE])} … [the whole is text {len(self.long_texts)} on the sheet {OVERFLOW_SHEET}]"


def new_style(sheet: Any, look: Look, number_format: str) -> Any:
    cell = WriteOnlyCell(sheet)
    cell.number_format = number_format
    cell.font = Font(name="Calibri", size=11, bold=look.bold, italic=look.italic)
    indent = min(look.indent + (look.align == "left"), 250)  # clear of a figure in the column before
    cell.alignment = Alignment(look.align, look.vertical, indent=indent, wrap_text=look.wrap)
    if look.fill:
        cell.fill = PatternFill("solid", fgColor=look.fill)
    if look.line_above:
        cell.border = Border(top=Side("thin"))
    return cell._style
