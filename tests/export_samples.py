"""Documents built by hand, so that the exports' tests need no model."""

from spatial_modernbert.inference.document import Cell, Document, KeyValue, PageInfo, Region, Span, Table
from spatial_modernbert.inference.values import Evidence, fill_values

COLUMN, ROW, CAPTION = {"kind": "column_header"}, {"kind": "row_header"}, {"kind": "caption"}


def make_table(rows, roles=("header",), kind=None, labels=(), **keys):
    """A cell is its text, or its text and further keys. `parent` and `caption` name a cell by its text."""
    cells, places = [], {}
    for row, entries in enumerate(rows):
        for col, entry in enumerate(entries):
            text, own = (entry, {}) if isinstance(entry, str) else entry
            if text:
                own = own | {key: places[own[key]] for key in ("parent", "caption") if key in own}
                box = [20 + 110 * col, 20 + 16 * row, 20 + 110 * col + min(5 * len(text), 100), 30 + 16 * row]
                usual = {"kind": kind, "page": 1, "label": labels[col] if labels else None}
                places[text] = len(cells)
                cells.append(Cell(row=row, col=col, text=text, bbox=box, confidence=0.9, **usual | own))
    n_cols = max(map(len, rows))
    pages = sorted({cell.page for cell in cells})
    return Table(
        regions=[Region(page=page, bbox=[20, 20, 10 + 110 * n_cols, 14 + 16 * len(rows)]) for page in pages],
        n_rows=len(rows),
        n_cols=n_cols,
        confidence=0.9,
        row_roles=[*roles, *[None] * (len(rows) - len(roles))],
        cells=cells,
        **keys,
    )


def make_pair(label, text, y=200, key=None):
    return KeyValue(key=key, text=text, label=label, page=1, bbox=[300, y, 360, y + 10], confidence=0.8)


def make_document(*tables, source=None, pairs=(), **keys):
    numbers = sorted({1, *(region.page for table in tables for region in table.regions)})
    document = Document(
        source=source,
        pages=[PageInfo(page=page, width=600, height=400, text_source="words", error=None) for page in numbers],
        tables=list(tables),
        key_values=list(pairs),
        fields={pair.label: pair for pair in pairs if pair.label},
        **keys,
    )
    fill_values(document, Evidence())
    return document


def valued_table(rows, **keys):
    return make_document(make_table(rows, **keys)).tables[0]


def cash_flow():
    year, operating = COLUMN | {"parent": "Year ended"}, ROW | {"parent": "Operating"}
    noted = {"caption": "(in millions)", "page": 2}
    rows = [
        [("(in millions)", CAPTION), ("Year ended", COLUMN | {"col_span": 2}), ""],
        [("Activity", COLUMN), ("2026", year), ("2025", year)],
        [("Operating", ROW), "", ""],
        [("Receipts", operating), "$ 18,204.5", "16,977.0"],
        [("Interest", operating), "(412.0)", "—"],
        [("Leases", ROW | {"parent": "Interest", "page": 2}), ("(12.5)", noted), ("3.0 (1)", noted)],
        [("Net cash", operating | {"page": 2}), ("17,792.5", {"page": 2}), ("16,977.0", {"page": 2})],
    ]
    roles = ["header", "header", "section", "item", "item", "item", "total"]
    notes = {"title": "Cash flows", "scale": "millions", "scale_note": "in millions, except per share"}
    return make_document(make_table(rows, roles, "content", currency="USD", **notes), source="report.pdf")


def invoice(source="invoice.pdf", number="00417", day="14.09.2026"):
    labels = ["item_code", "description", "quantity", "unit_price", "amount"]
    rows = [
        [(text, COLUMN) for text in ("Code", "Description", "Qty", "Price", "Amount")],
        ["00471", "Rope", "60 m", "7.40", "444.00"],
        ["4711", "Returned crate", "1", "-7.50", "-7.60"],
        ["", "", "", "Total", "436.40"],
    ]
    table = make_table(rows, ["header", "item", "item", "total"], "content", labels)
    items = [
        {
            cell.label: Span(text=cell.text, label=cell.label, page=1, bbox=cell.bbox, confidence=0.9)
            for cell in table.cells
            if cell.row == row
        }
        for row in (1, 2)
    ]
    pairs = [
        make_pair("invoice_number", number, 200, "No."),
        make_pair("invoice_date", day, 220, "Date"),
        make_pair("total_amount", "£1,436.40", 240, "Total"),
        make_pair(None, "Ann", 260, "Clerk"),
    ]
    checks = [
        {"rule": "quantity x price = amount", "passed": False, "cells": [[0, 14]], "fields": [], "items": [1]},
        {"rule": "lines add up", "passed": False, "cells": [], "fields": ["total_amount"], "message": "436.40 is less"},
        {"rule": "IBAN check digits", "passed": True, "cells": [], "fields": []},
    ]
    return make_document(table, source=source, pairs=pairs, document_type="invoice", line_items=items, checks=checks)
