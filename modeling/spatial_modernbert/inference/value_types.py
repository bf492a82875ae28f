"""Whether a span is a number, a date or text: by its label, or else by its form and its place."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from .document import Document, Span, Table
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
IDENTIFIER_HEADING = re.compile(
    r"(?:^notes?|^anhang|^pos|^exhibit|\b(?:no|number|id|ref|reference|code|zip|plz|tel|fax|(?:tele)?phone|telefon)"
    r"|nr|nummer|n°|#)[.: ]*\Z",
    re.IGNORECASE,
)
IDENTIFIER = re.compile(r"0\d[\d.,]*|\d{10,}|\+\d+(?: \d+){2,}|\*{3}[* ]*\d+")
FOOTNOTE = re.compile(r"\( ?\d\d? ?\)")


@dataclass
class Entry:
    """A span with what its own text says, and the tallies of its column and table."""

    span: Span
    printed: Figure | PrintedDate | None
    column: Tally
    table: Tally


def document_to_columns(document: Document) -> list[list[Entry]]:
    """Every span once, among those that share its conventions. A key-value pair stands alone."""
    columns = [column for table in document.tables for column in table_to_columns(table)]
    columns += [[read_span(pair, Tally(), Tally(), heading=pair.key or "")] for pair in document.key_values]
    return columns + line_items_to_columns(document, columns)


def table_to_columns(table: Table) -> list[list[Entry]]:
    names, header_rows, shared = table.column_names(), table.header_rows, Tally()
    tallies: dict[int, Tally] = defaultdict(Tally)
    columns: dict[int, list[Entry]] = defaultdict(list)
    for cell in table.cells:
        is_header = cell.row < header_rows or table.row_roles[cell.row] == "header"
        entry = read_span(
            cell,
            tallies[cell.col],
            shared,
            heading=names[cell.col],
            is_header=is_header or cell.kind in ("column_header", "caption"),
            is_stub=cell.kind == "row_header" or (cell.col == 0 and table.n_cols > 1),
        )
        columns[cell.col].append(entry)
    return list(columns.values())


def line_items_to_columns(document: Document, columns: list[list[Entry]]) -> list[list[Entry]]:
    """A copy of a cell is read on that cell's evidence, so that the two agree."""
    entries = [entry for column in columns for entry in column]
    read = {id(entry.span) for entry in entries}
    homes = {(entry.span.page, *entry.span.bbox): entry for entry in entries}
    shared = Tally()
    tallies: dict[str, Tally] = defaultdict(Tally)
    parts: dict[int, list[Entry]] = defaultdict(list)
    for item in document.line_items:
        for name, span in item.items():
            if id(span) not in read:
                home = homes.get((span.page, *span.bbox))
                entry = read_span(span, tallies[name], shared)
                if home and home.span.label == span.label:
                    entry.column, entry.table = home.column, home.table
                parts[id(entry.column)].append(entry)
    return list(parts.values())


def read_span(
    span: Span, column: Tally, table: Tally, *, heading: str = "", is_header: bool = False, is_stub: bool = False
) -> Entry:
    """Set the span's type, and count what it shows. Only text gets its value here."""
    text, label = " ".join(fold_glyphs(span.text).split()), None if is_header else span.label
    printed: Figure | PrintedDate | None = None
    value_type = "text"
    if label in TEXT_LABELS or not (NIL.fullmatch(text) or re.search(r"\d", text)):
        pass
    elif label in DATE_LABELS:
        value_type, printed = "date", text_to_date(text)
    elif label in NUMBER_LABELS:
        value_type, printed = "number", text_to_figure(re.sub("^[xX×] ?", "", text) if label == "quantity" else text)
    elif not IDENTIFIER_HEADING.search(heading[-32:]):
        figure = text_to_figure(text)
        is_figure = NIL.fullmatch(text) or (figure and (not figure.suffix or re.fullmatch(SCALE, figure.suffix)))
        if not is_figure and (dated := text_to_date(text)) and dated.is_unmistakable:
            value_type, printed = "date", dated
        elif is_figure and not (is_header or IDENTIFIER.fullmatch(text) or (is_stub and FOOTNOTE.fullmatch(text))):
            value_type, printed = "number", figure
    span.value_type, span.value = value_type, span.text if value_type == "text" else None
    for tally in (column, table):
        if isinstance(printed, Figure):
            tally.add_digits(printed.digits, is_quantity=label in NUMBER_LABELS or not is_stub)
        elif printed:
            tally.add_date(printed)
    return Entry(span, printed, column, table)
