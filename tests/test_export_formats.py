import csv
import re
from datetime import datetime
from decimal import Decimal
from html.parser import HTMLParser
from io import StringIO

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from openpyxl.utils.escape import unescape

from export_samples import COLUMN, cash_flow, invoice, make_document, make_pair, make_table, valued_table
from spatial_modernbert import Document, save, to_csv, to_html, to_long, to_markdown
from spatial_modernbert.exports import workbook
from spatial_modernbert.exports.sheet_cells import printed_format
from spatial_modernbert.exports.terminal_text import document_to_text

TRAPS = [*"=+-@|\\`*_[]()<>&#;$~!'\", \n\r\t\0\x1b", "=1+1", "<b>", "&amp;", "_x0041_", "#N/A", "</td>", "a", "1"]
TEXTS = st.lists(st.sampled_from(TRAPS) | st.characters(codec="utf-8"), min_size=1, max_size=6).map("".join)
quickly = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def everywhere(text):
    """As the file's name, a title, a header, a cell, a field and its key."""
    table = make_table([[text, "Sum"], [text, "-7.50"]], kind="content", labels=["description", "amount"], title=text)
    return make_document(table, source=text, pairs=[make_pair("vendor_name", text, key=text)])


def without_controls(text):
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


class Elements(HTMLParser):
    """Each element's tag, with the text up to the next tag."""

    def __init__(self, page):
        super().__init__()
        self.found, self.is_open = [], False
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append([tag, ""])
        self.is_open = True

    def handle_endtag(self, tag):
        self.is_open = False

    def handle_data(self, text):
        if self.is_open:
            self.found[-1][1] += text

    def texts(self, *tags):
        return [text for tag, text in self.found if tag in tags]


def saved_book(results, folder, **options):
    return openpyxl.load_workbook(save(results, folder / "out.xlsx", **options)[0])


@quickly
@given(TEXTS)
def test_text_reads_back_from_csv_and_frames(text):
    document = everywhere(text)
    header, row = csv.reader(StringIO(to_csv(document), newline=""))
    assert header[0] == row[0] and row[0] in (text, "'" + text) and row[1] == "-7.50"
    assert not row[0].lstrip().startswith(("=", "@"))
    assert document.tables[0].to_pandas().to_dict("list") == {text: [text], "Sum": [-7.5]}
    assert to_long(document).loc[0, ["source", "column_path", "text", "title"]].tolist() == [text] * 4


@quickly
@given(TEXTS)
def test_text_reads_back_from_html(text):
    page, shown = Elements(to_html(everywhere(text))), without_controls(text)
    assert page.texts("h1", "strong") == [shown, "Fields", shown]
    assert page.texts("th", "td") == ["vendor_name", shown, shown, "Sum", shown, "-7.50"]


@quickly
@given(TEXTS)
@example("a\\|b *c* [d](e) ~~f~~ g_h_ #")
def test_text_reads_back_from_markdown(text):
    page = Elements(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(to_markdown(everywhere(text))))
    shown = without_controls(text)
    assert page.texts("h1", "h2") == [shown, "Fields", f"Page 1, table 1: {shown}"]
    assert page.texts("th", "td")[3:] == [shown, shown, "Sum", shown, "-7.50"]


@settings(quickly, max_examples=40)
@given(TEXTS)
@example("=1+1")
@example("#N/A")
@example("_x0041_\x1b\r")
def test_text_reads_back_from_a_workbook(tmp_path_factory, text):
    book = saved_book([everywhere(text)] * 2, tmp_path_factory.mktemp("book"))
    table, fields = book.worksheets[-1], book["Fields"]
    cells = [table["A1"], table["A4"], table["A5"], fields["A2"], fields["C2"], fields["D2"]]
    assert [(unescape(cell.value), cell.data_type) for cell in cells] == [(text, "s")] * 6
    assert table["B5"].value == -7.5


def test_a_workbook_has_merges_numbers_and_indents(tmp_path):
    (sheet,) = saved_book(cash_flow(), tmp_path)
    assert [sheet[f"A{row}"].value for row in (1, 2, 3)] == [
        "Cash flows",
        "in millions, except per share; currency: USD",
        "report.pdf, pages 1-2, table 1",
    ]
    assert str(sheet.merged_cells) == "B5:C5"
    assert [cell.value for cell in sheet[9]] == ["Interest", -412, "—"]
    assert [sheet[f"A{row}"].alignment.indent for row in (7, 9, 10)] == [1, 3, 5]


def test_a_workbook_has_fields_items_and_marked_failures(tmp_path):
    book = saved_book(invoice(), tmp_path)
    assert book.sheetnames == ["Table 1", "Fields", "Line items", "Checks"]
    assert [cell.value for cell in book["Fields"]["C"]] == ["value", "00417", datetime(2026, 9, 14), 1436.4, "Ann"]
    marked = [cell.value for sheet in book for row in sheet for cell in row if cell.fill.fgColor.rgb == "00FFC7CE"]
    assert marked == [-7.6, 1436.4, "lines add up", "quantity x price = amount", "FAILED", "FAILED"]


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("2019", "2019", "0_)"),
        ("1.234,50 €", "1234.50", '#,##0.00" €"_)'),
        ("(412.0)", "-412.0", '0.0_);"("0.0")"'),
        ("12.00 DR", "-12.00", '0.00_);0.00" DR"_)'),
        ("12.00 CR", "12.00", '0.00" CR"_);-0.00_)'),
        ("19%", "19", '0"%"_)'),
        ("12¹", "12", '0"¹"_)'),
        ("12", "-12", "0_)"),
    ],
)
def test_a_number_looks_as_it_was_printed(text, value, expected):
    assert printed_format(Decimal(value), text) == expected


def test_what_a_workbook_cannot_hold_stays_text_and_is_not_cut(tmp_path):
    long = "\U0001f600" * 20_000 + "end"
    rows = [["1,234,567,890,123,456.78", "25.12.1850", long]]
    book = saved_book(valued_table(rows, roles=[], labels=["amount", "date", None]), tmp_path)
    assert [cell.value for cell in book["Table 1"][3]][:2] == rows[0][:2]
    assert book["Table 1"]["C3"].value.endswith("[the whole is text 1 on the sheet Long texts]")
    assert "".join(cell.value for cell in book["Long texts"]["B"][1:]) == long


def test_sheet_names_are_short_legal_and_distinct(tmp_path):
    batch = [invoice(name) for name in ("a/'[Q1]: " + "x" * 40 + ".pdf", "b/'[q1]: " + "X" * 40 + ".pdf")]
    assert saved_book(batch, tmp_path).sheetnames == [
        *["Documents", "Fields", "Line items", "Checks"],
        *["Q1   xxxxxxxxxxxxxxx 1", "q1   XXXXXXXXXXXXXXX 1 (2)"],
    ]


def test_records_past_a_sheets_last_row_go_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 4)
    book = saved_book([invoice()] * 2, tmp_path, format="items")
    assert [(sheet.title, sheet.max_row) for sheet in book] == [("Line items", 4), ("Line items (2)", 2)]


def test_records_in_csv_have_values_and_mark_what_is_ambiguous(tmp_path):
    batch = [invoice(number="=1+1", day="03/04/2026"), Document(source="b.pdf", pages=[], tables=[], error="empty")]
    first, second = csv.DictReader(save(batch, tmp_path / "a.csv", "documents")[0].read_text("utf-8-sig").splitlines())
    names = ["invoice_number", "invoice_date", "total_amount", "ambiguous"]
    assert [first[name] for name in names] == ["'=1+1", "'03/04/2026", "1436.40", "invoice_date"]
    assert (second["source"], second["error"]) == ("b.pdf", "empty")


def test_html_has_spans_scopes_indents_and_failures():
    page = to_html([cash_flow(), invoice()])
    assert '<thead>\n<tr><td class="caption">(in millions)</td><th scope="col" colspan="2">Year ended</th></tr>' in page
    assert '<th scope="row" style="padding-left: 3.0em">Leases</th>' in page
    assert '<td class="figure failed" title="quantity x price = amount">-7.60</td>' in page


def test_a_heading_that_spans_past_the_header_does_not_shift_the_row_under_it():
    page = to_html(valued_table([[("Region", COLUMN | {"row_span": 2}), "2026"], ["", "4"]]))
    assert "rowspan" not in page and '<tr><td></td><td class="figure">4</td></tr>' in page


def test_markdown_has_paths_and_indents():
    lines = to_markdown(cash_flow()).splitlines()
    assert "| Activity | Year ended > 2026 | Year ended > 2025 |" in lines
    assert "| &emsp;&emsp;Leases | (12.5) | 3.0 (1) |" in lines


def test_the_terminal_shows_titles_units_pages_trees_and_failures():
    lines = document_to_text(cash_flow(), 80).splitlines()
    assert lines[:3] == [
        "report.pdf, pages 1-2, table 1: 7 rows, 3 columns",
        "Cash flows",
        "in millions, except per share; currency: USD",
    ]
    assert lines[10] == "│     Leases    │     (12.5) │  3.0 (1) │"
    assert document_to_text(invoice(), 80).strip().splitlines()[-2:] == [
        'invoice.pdf: FAILED CHECK: quantity x price = amount (page 1; table 1, row 3: "-7.60")',
        "invoice.pdf: FAILED CHECK: lines add up: 436.40 is less (total_amount)",
    ]
