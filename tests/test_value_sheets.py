"""Spreadsheets of true values are read as people and spreadsheets save them, or refused with the row."""

import re
from datetime import date, datetime
from decimal import Decimal
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

import spatial_modernbert
from spatial_modernbert import Document, InputError, KeyValue
from spatial_modernbert.training.value_sheets import header_to_label, read_sheet

SHEET = 'File,Policy Number,Premium\na.pdf,00417,"1,234.50"\nb.pdf,Ä-17,\n'
FIELDS = [{"policy_number": "00417", "premium": "1,234.50"}, {"policy_number": "Ä-17"}]


@pytest.fixture
def folder(tmp_path):
    for name in ["a.pdf", "b.pdf", "2025/c.pdf", "2026/c.pdf", "2026/March/Cafe\u0301 4.PDF"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def read(folder, content, name="values.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_sheet(folder / name)


def workbook(folder, **sheets):
    """A cell may be a value with its number format."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for col, entry in enumerate(row, 1):
                cell = sheet.cell(number, col, entry[0] if isinstance(entry, tuple) else entry)
                cell.number_format = entry[1] if isinstance(entry, tuple) else cell.number_format
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
    book.save(folder / "values.xlsx")
    return folder / "values.xlsx"


def test_a_row_is_a_document_and_an_empty_cell_is_unknown(folder):
    assert read(folder, SHEET) == [
        {"id": "row 2", "file": str(folder / "a.pdf"), "fields": FIELDS[0]},
        {"id": "row 3", "file": str(folder / "b.pdf"), "fields": FIELDS[1]},
    ]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (SHEET.replace("\n", "\r\n").encode("utf-8-sig"), [2, 3]),
        (SHEET.replace("\n", "\r"), [2, 3]),
        ("File\tPolicy Number\tPremium\r\na.pdf\t00417\t1,234.50\r\nb.pdf\tÄ-17\r\n".encode("utf-16"), [2, 3]),
        ("Policies, 2026\nFile;Policy Number;Premium\na.pdf;00417;1,234.50\nb.pdf;Ä-17;-\n", [3, 4]),
        ("sep=!\nFile!Policy Number!Premium\na.pdf!00417!1,234.50\nb.pdf!Ä-17\n", [2, 3]),
        ("Source,Ledger\nMade,2026-03-05\n\n" + SHEET + ",,\n", [5, 6]),
        (',,Terms,,\n,PDF ,POLICY  NUMBER,, premium\n,a,="00417",, "1,234.50"\n\n,b,A\u0308-17\n', [3, 5]),
        ('"Policy\nNumber",Premium,Scanned as\n\'00417,"1,234.50",a.pdf\nÄ-17,,b.pdf\n,,lost.pdf', [2, 3]),
        (',PolicyNumber,Premium,Beleg\n0,00417,"1,234.50",a\n1,Ä-17,,b\n', [2, 3]),
        (SHEET + "File,Policy Number,Premium\nA.pdf,00417\n", [2, 3]),
    ],
)
def test_text_files_are_read_however_they_were_saved(folder, content, rows):
    assert read(folder, content) == [
        {"id": f"row {row}", "file": str(folder / name), "fields": fields}
        for row, name, fields in zip(rows, ["a.pdf", "b.pdf"], FIELDS, strict=True)
    ]


def test_headers_become_labels():
    headers = [" Policy  Number ", "policyNumber", "Invoice #", "Total (€)", "Größe", "VAT-ID", "राशि"]
    labels = ["policy_number", "policy_number", "invoice_number", "total", "größe", "vat_id", "राशि"]
    assert list(map(header_to_label, headers)) == labels


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("2025\\c.pdf", "2025/c.pdf"),
        ("2026/c", "2026/c.pdf"),
        ("café 4", "2026/March/Cafe\u0301 4.PDF"),
        ("C:\\Users\\Ann\\2026\\c.pdf", "2026/c.pdf"),
    ],
)
def test_documents_are_found_below_the_sheets_folder(folder, name, path):
    assert read(folder, f"file,total\n{name},9\n")[0]["file"] == str(folder / path)


def test_documents_named_after_their_numbers_need_no_other_column(folder):
    (record,) = read(folder, "Policy Number,Premium\nb,9\n")
    assert (record["file"], record["fields"]) == (str(folder / "b.pdf"), {"policy_number": "b", "premium": "9"})


@pytest.mark.parametrize(
    ("header", "cells", "settled"),
    [
        ("Start", ["05/03/2026", "25/03/2026"], "2026-03-05"),
        ("Start", ["05/03/2026", "3/25/2026"], "2026-05-03"),
        ("Start", ["05/03/2026", "06/03/2026"], "05/03/2026"),
        ("Start", ["05/03/2026", "25/03/2026", "03/25/2026"], "05/03/2026"),
        ("Start date", ["46086"], "2026-03-05"),
        ("Fee", ["46086"], "46086"),
        ("Fee", ["1.234", "12,50"], "1234"),
        ("Fee", ["1.234", "12"], "1.234"),
        ("Fee", ["1.2345E+03"], "1234.5"),
        ("Invoice number", ["1.234", "12,50"], "1.234"),
    ],
)
def test_a_column_settles_its_ambiguous_cells_or_leaves_them(folder, header, cells, settled):
    rows = [f"{name};{cell}" for name, cell in zip(["a", "b", "2025/c"], cells, strict=False)]
    assert list(read(folder, "\n".join([f"file;{header}", *rows]))[0]["fields"].values()) == [settled]


def test_workbook_cells_become_what_they_mean(folder):
    cells = {
        "12": 12.0,
        "1234.5": 1234.5,
        "0.3": 0.1 + 0.2,
        "-1234.50": (-1234.5, '#,##0.00 "€";(#,##0.00)'),
        "0.125": (0.125, "0.00"),
        "00417": (417, "00000"),
        "INV-0042": (42, '"INV-"0000'),
        "012-345": (12345, r"000\-000"),
        "19%": (0.19, "0%"),
        "2026-03-05": datetime(2026, 3, 5, 14, 30),
        "2026-05-03": (date(2026, 5, 3), "mm/dd/yy"),
        "2 Slipway Road Falmouth": "2 Slipway Road_x000D_\nFalmouth",
    }
    path = workbook(folder, Values=[["file", *"abcdefghijkl"], ["a.pdf", *cells.values()]])
    assert list(read_sheet(path)[0]["fields"].values()) == list(cells)


def test_a_formula_gives_its_saved_result_as_shown_and_is_refused_without_one(folder):
    path = workbook(folder, Values=[["file", "tax"], ["a.pdf", ("=10.55*0.19", "0.00")]])
    with pytest.raises(InputError, match="sheet Values, cell B2 has a formula whose result was not saved"):
        read_sheet(path)
    with ZipFile(path) as unsaved, ZipFile(folder / "saved.xlsx", "w") as saved:
        for name in unsaved.namelist():
            saved.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>2.0045</v>", unsaved.read(name)))
    assert read_sheet(folder / "saved.xlsx")[0]["fields"] == {"tax": "2.00"}


def test_every_visible_sheet_that_names_documents_is_read(folder):
    sheets = {"Notes": [["Made by Ann"]], "May": [["file", "fee"], ["a", 9]], "Hidden": [["file", "fee"], ["a", 8]]}
    records = read_sheet(workbook(folder, **sheets, June=[["Fees"], ["tax", "file"], [1, "a.pdf"], [2, "b.pdf"]]))
    assert [(record["id"], record["fields"]) for record in records] == [
        ("sheet May, row 2", {"fee": "9", "tax": "1"}),
        ("sheet June, row 4", {"tax": "2"}),
    ]


@pytest.mark.parametrize(("name", "form"), [("s.csv", "documents"), ("s.xlsx", "documents"), ("s.xlsx", "xlsx")])
def test_an_exported_summary_is_read_as_it_is(folder, monkeypatch, name, form):
    def pair(label, text, value, kind):
        return KeyValue(text=text, value=value, value_type=kind, label=label, page=1, bbox=[0, 0, 1, 1], confidence=1)

    pairs = [
        pair("invoice_number", "=A-17", "=A-17", "text"),
        pair("invoice_date", "03/04/2026", None, "date"),
        pair("total_amount", "(1,204.50)", Decimal("-1204.50"), "number"),
        pair("pages", "12", Decimal(12), "number"),
    ]
    fields = {pair.label: pair for pair in pairs}
    documents = [
        Document(
            source="2026/c.pdf", pages=[], tables=[], document_type="credit_note", key_values=pairs, fields=fields
        ),
        Document(source="lost.pdf", pages=[], tables=[], error="it is damaged"),
    ]
    monkeypatch.chdir(folder)
    (folder / "out").mkdir()
    spatial_modernbert.save(documents, folder / "out" / name, format=form)
    (record,) = read_sheet(folder / "out" / name)
    assert (record["file"], record["document_type"]) == (str(folder / "2026/c.pdf"), "credit_note")
    assert record["fields"] == {
        "invoice_number": "=A-17",
        "invoice_date": "03/04/2026",
        "total_amount": "-1204.50",
        "pages": "12",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,fee\na.pdf,1\nd.pdf,2", ", row 3: there is no document 'd.pdf' in or below"),
        ("file,fee\nd,1\na,2", ", row 2: there is no document 'd'"),
        ("Beleg,fee\nd,1\na,2", ", row 2: there is no document 'd'"),
        ("file,fee\n2024/c.pdf,1", ", row 2: there is no document '2024/c.pdf'"),
        ("file,fee\nc,1", ", row 2: 'c' may be 2025/c.pdf or 2026/c.pdf"),
        ("file,fee\na,1\n,2", ", row 3 has values, but column A names no document"),
        ("file,fee\na,1,234.50", ", row 2: column C has '234.50' but no header"),
        ('file,fee\na,"1\nb,2', ", row 2 is not valid CSV"),
        ("file,Fee,FEE\na,1,2", ", row 1: columns B and C are both fee"),
        ("file,fee\na,1\nb,1\na.pdf,2", ", row 2 and row 4 disagree about a.pdf: its fee is '1' and '2'"),
        ("a.pdf,1\nb.pdf,2", ", row 1 names a document, and no row above it names the columns"),
        ("file\na.pdf", ", row 1 names no column of values"),
        ("agent,fee\nAnn,1", ": no column names the documents"),
        ("file,fee\n", ": it has no rows of values"),
        ("", ": it has no rows of values"),
        ("file,name\na,Müller".encode("cp1252"), ', line 2 is not UTF-8 text. Save it as "CSV UTF-8"'),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ": it is a legacy .xls workbook, or has a password"),
        (b"PK\x03\x04 cut off", ": it is damaged, or not a workbook"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_name_and_row(folder, content, message):
    with pytest.raises(InputError, match=re.escape(f"{folder / 'values.csv'}{message}")):
        read(folder, content)


def test_other_workbooks_are_refused_with_the_remedy(folder):
    with pytest.raises(InputError, match=r"\.xls workbooks cannot be read\. Save it as \.xlsx or \.csv"):
        read(folder, "<html>", "values.xls")
