"""Whether a span is a number, a date or text: by its label, or else by its form and its place."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from .document import Document, Span, Table
from .plain_text import DIGIT
from .value_dates import PrintedDate, text_to_date
from .value_evidence import Tally
from .value_glyphs import fold_glyphs
from .value_numbers import NIL, SCALE, Figure, text_to_figure

BALANCE_LABELS = frozenset("balance opening_balance closing_balance".split())
# Sums of money are rounded to the currency's smallest unit; prices, quantities and rates are not.
SUM_LABELS = BALANCE_LABELS.union("amount subtotal shipping tax_amount total_amount amount_due debit credit".split())
NUMBER_LABELS = SUM_LABELS.union("quantity unit_price mrp discount tax_rate".split())
DATE_LABELS = frozenset("date invoice_date due_date po_date delivery_date period_start period_end".split())
TEXT_LABELS = frozenset(
    """
    invoice_number po_number payment_terms payment_reference currency vendor_name vendor_address vendor_tax_id
    customer_name customer_tax_id billing_address shipping_address iban bic account_number description item_code hsn
    unit
    """.split()
)
TYPED_LABELS = NUMBER_LABELS | DATE_LABELS | TEXT_LABELS
IDENTIFIER_HEADING = re.compile(
    r"(?:^notes?|^anhang|^pos|^exhibit|\b(?:no|number|id|ref|reference|code|zip|plz|tel|fax|(?:tele)?phone|telefon)"
    r"|nr|nummer|n°|#)[.: ]*\Z",
    re.IGNORECASE,
)
IDENTIFIER = re.compile(r"0\d[\d.,]*|\d{10,}|\+\d+(?: \d+){2,}|\*{3}[* ]*\d+")
TIMES, A_SCALE = re.compile("^[xX×] ?"), re.compile(SCALE)
FOOTNOTE = re.compile(r"\( ?\d\d? ?\)")

Printed = Figure | PrintedDate | None


@dataclass(eq=False, slots=True)
class Column:
    """Spans that share their conventions, with what each one's own text says. Text needs no more, and is left out."""

    tally: Tally
    table: Tally
    figures: list[tuple[Span, Figure]] = field(default_factory=list)
    dates: list[tuple[Span, PrintedDate]] = field(default_factory=list)

    def add(self, span: Span, printed: Printed, tally: Tally, is_quantity: bool) -> None:
        """`tally` counts what the span shows."""
        if isinstance(printed, Figure):
            self.figures.append((span, printed))
            tally.add_digits(printed.digits, is_quantity)
        elif printed:
            self.dates.append((span, printed))
            tally.add_date(printed)


Home = tuple[Span, Printed, Column]  # a cell or a pair, which a part of a line item may be a copy of


def document_to_columns(document: Document) -> list[Column]:
    """Sets the type of every span. A key-value pair stands alone."""
    columns, homes = list[Column](), list[Home]()
    for table in document.tables:
        by_col, read = table_to_columns(table)
        columns += by_col.values()
        if document.line_items:
            homes += zip(table.cells, read, [by_col[cell.col] for cell in table.cells], strict=True)
    nothing = Tally()
    for pair in document.key_values:
        may_be_figure = pair.label in TYPED_LABELS or not names_identifiers(pair.key or "")
        printed = read_span(pair, pair.label, may_be_figure)
        tally = Tally() if printed else nothing
        columns.append(column := Column(tally, tally))
        column.add(pair, printed, tally, is_quantity=True)
        homes.append((pair, printed, column))
    return columns + line_items_to_columns(document.line_items, homes)


@lru_cache(maxsize=512)
def names_identifiers(heading: str) -> bool:
    return bool(IDENTIFIER_HEADING.search(heading[-32:]))


def table_to_columns(table: Table) -> tuple[dict[int, Column], list[Printed]]:
    """With what each cell's text says under its label, which a header is not read by."""
    shared, header_rows, roles, read = Tally(), table.header_rows, table.row_roles, []
    columns = {col: Column(Tally(), shared) for col in {cell.col for cell in table.cells}}
    may_be_figures = [not names_identifiers(name) for name in table.column_names()]
    for cell in table.cells:
        is_header = cell.row < header_rows or roles[cell.row] == "header" or cell.kind in ("column_header", "caption")
        is_stub = cell.kind == "row_header" or (cell.col == 0 and table.n_cols > 1)
        label = None if is_header else cell.label
        printed = read_span(cell, label, may_be_figures[cell.col], is_header, is_stub)
        read.append(None if is_header else printed)
        if printed:
            column = columns[cell.col]
            column.add(cell, printed, column.tally, is_quantity=not is_stub or label in NUMBER_LABELS)
    for column in columns.values():
        shared.add(column.tally)
    return columns, read


def line_items_to_columns(items: list[dict[str, Span]], homes: list[Home]) -> list[Column]:
    """A copy of a cell is read on that cell's evidence, so that the two agree."""
    read = {id(span) for span, _, _ in homes}
    by_place = {(home[0].page, *home[0].bbox): home for home in homes}
    shared = Tally()
    by_name: dict[str, Column] = defaultdict(lambda: Column(Tally(), shared))
    parts: dict[Column, Column] = {}  # by the column whose tallies they go by
    for item in items:
        for name, span in item.items():
            if id(span) in read:
                continue
            own = by_name[name]
            home, printed, source = by_place.get((span.page, *span.bbox)) or (span, None, own)
            if home.label != span.label:
                printed, source = None, own
            if source not in parts:
                parts[source] = Column(source.tally, source.table)
            if printed and home.text == span.text:
                span.value_type, span.value = home.value_type, None
            else:
                printed = read_span(span, span.label)
            parts[source].add(span, printed, own.tally, is_quantity=True)
    for column in by_name.values():
        shared.add(column.tally)
    return list(parts.values())


def read_span(
    span: Span, label: str | None, may_be_figure: bool = True, is_header: bool = False, is_stub: bool = False
) -> Printed:
    """Set the span's type. Only text gets its value here. Without a label, a date too needs `may_be_figure`."""
    span.value_type, span.value = "text", span.text
    if label in TEXT_LABELS:
        return None
    text = " ".join(fold_glyphs(span.text).split())
    is_nil = not DIGIT.search(text)
    if is_nil and not ("-" in text and NIL.fullmatch(text)):
        return None
    printed: Printed
    if label in DATE_LABELS:
        span.value_type, printed = "date", text_to_date(text)
    elif label in NUMBER_LABELS:
        span.value_type = "number"
        printed = text_to_figure(TIMES.sub("", text) if label == "quantity" else text)
    elif not may_be_figure:
        return None
    elif ((printed := text_to_figure(text)) and (not printed.suffix or A_SCALE.fullmatch(printed.suffix))) or is_nil:
        if is_header or IDENTIFIER.fullmatch(text) or (is_stub and FOOTNOTE.fullmatch(text)):
            return None
        span.value_type = "number"
    elif (printed := text_to_date(text)) and printed.is_unmistakable:
        span.value_type = "date"
    else:
        return None
    span.value = None
    return printed
