import time
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spatial_modernbert.inference.document import Cell, Document, KeyValue, Span, Table, to_plain
from spatial_modernbert.inference.names import LABELS
from spatial_modernbert.inference.values import (
    DATE_LABELS,
    NUMBER_LABELS,
    TEXT_LABELS,
    Evidence,
    fill_values,
    find_date,
    find_number,
)

PLACE = {"page": 1, "bbox": [0, 0, 1, 1], "confidence": 1.0}
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def fill(prose="", tables=(), pairs=(), **more):
    document = Document(source=None, pages=[], tables=list(tables), key_values=list(pairs), **more)
    evidence = Evidence()
    evidence.observe(" ".join([prose, *(span.text for span in document.spans())]).split())
    fill_values(document, evidence)


def pair(text, label=None, key=None):
    return KeyValue(text=text, label=label, key=key, **PLACE)


def read(text, label=None, prose="", key=None, **more):
    span = pair(text, label, key)
    fill(prose, pairs=[span], **more)
    return span.value_type, to_plain(span.value)


def table(*columns, labels=()):
    """Each column starts with its header."""
    cells = [
        Cell(text=text, row=row, col=col, label=labels[col] if labels else None, **PLACE)
        for col, column in enumerate(columns)
        for row, text in enumerate(column)
    ]
    roles = ["header"] + [None] * (len(columns[0]) - 1)
    return Table(regions=[], n_rows=len(roles), n_cols=len(columns), confidence=1.0, row_roles=roles, cells=cells)


def read_columns(*columns, labels=(), **more):
    made = table(*columns, labels=labels)
    fill(tables=[made], **more)
    return [[to_plain(cell.value) for cell in made.cells if cell.col == col][1:] for col in range(len(columns))]


def test_every_label_has_one_type():
    assert sorted([*NUMBER_LABELS, *DATE_LABELS, *TEXT_LABELS]) == sorted(LABELS)


@pytest.mark.parametrize("label", [None, "amount"])
@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ("1234.50", ["1,234.50", "1.234,50", "1 234,50", "1\u202f234,50", "1\u00a0234.50", "1'234.50", "1’234.50"]),
        ("123456", ["1,23,456", "Rs. 1,23,456/-", "₹1,23,456", "123 456", "Rp 123.456", "Rp.123,456", "１２３４５６"]),
        ("-12", ["(12)", "( 12 )", "12-", "- 12", "-$12", "$-12", "($12)", "12- EUR", "(12) (b)", "*–12", "-12,- €"]),
        ("-12", [f"{dash}12" for dash in "\u00ad‐‑‒–—―−﹣－"]),
        ("12", ["+12", "12,- €", "CHF 12.–", "12.--", "12*", "12†", "12¹", "12 (1)", "US$ 12", "12 zł", "kr. 12"]),
        ("-1204.50", ["$(1,204.50)", "$ (1,204.50 )", "€ -1.204,50", "1.204,50-"]),
        ("9.00", ["RM9.00", "R 9.00", "9,00€", "EUR9,00"]),
        ("0.50", ["$.50", "RM.50", "0,50"]),
        ("0.00", ["-0.00", "(0.00)"]),
        ("1234567", ["1,234,567", "1.234.567"]),
        (None, ["-", "—", "$ –", "1.2m", "3 bn", "$4.5 million", "12 Mio.", "(1,234.50", "-(12)", "CHF -.50", "12 Cr"]),
    ],
)
def test_printed_forms_of_a_number(value, texts, label):
    assert [read(text, label) for text in texts] == [("number", value)] * len(texts)


@pytest.mark.parametrize(
    "text", ["1.2.3", "10-15", "10 – 15", "$5 to $9", "12 34", "1,23,4", "1½", "10-K", "Level 3", "8:13", "-,50", "1e5"]
)
def test_what_is_not_one_figure_is_text_or_under_a_label_null(text):
    assert read(text) == ("text", text)
    assert read(text, "amount") == ("number", None)


@pytest.mark.parametrize(
    "text", ["00471102", "+49 170 123 456", "(555) 123-4567", "4155550123", "****1234", "1.2.10", "May 2018"]
)
def test_an_unlabelled_code_is_text(text):
    assert read(text) == ("text", text)


def test_a_label_or_a_key_makes_digits_text():
    assert read("471102", "invoice_number") == ("text", "471102")
    assert read("05.03.2018", "item_code") == ("text", "05.03.2018")
    assert read("20-10-15", key="Sort code:") == ("text", "20-10-15")
    assert read("4711", key="Kundennr.") == ("text", "4711")
    assert read("4711", key="Number of shares") == ("number", "4711")
    assert read("Total", "amount") == ("text", "Total")


@pytest.mark.parametrize(
    ("text", "label", "value"),
    [
        ("19%", "tax_rate", "19"),
        ("(19 %)", "tax_rate", "19"),
        ("(1.5)%", None, "-1.5"),
        ("10%", "discount", "10"),
        ("19%", "tax_amount", None),
        ("2x", "quantity", "2"),
        ("x2", "quantity", "2"),
        ("1.00 kg", "quantity", "1.00"),
        ("5 m²", "quantity", "5"),
        ("2-pack", "quantity", None),
        ("5k", "quantity", None),
        ("2 x 500 g", "quantity", None),
        ("@12.50/kg", "unit_price", "12.50"),
        ("12.50/100", "unit_price", None),
    ],
)
def test_rates_quantities_and_prices(text, label, value):
    assert read(text, label) == ("number", value)


@pytest.mark.parametrize(
    ("text", "label", "document_type", "value"),
    [
        ("12 DR", "amount", "bank_statement", "-12"),
        ("12 CR", "amount", "bank_statement", "12"),
        ("12,00 S", "amount", "bank_statement", "-12.00"),
        ("12,00 H", "closing_balance", None, "12.00"),
        ("12.00Dr.", "balance", None, "-12.00"),
        ("12 DR", "debit", "bank_statement", "12"),
        ("12 CR", "debit", "bank_statement", "-12"),
        ("12 DR", "credit", "bank_statement", "-12"),
        ("12 (CR)", "amount_due", "invoice", "-12"),
        ("DR 12", "amount", "invoice", "12"),
        ("9.00 S", "amount", "receipt", "9.00"),
        ("9.00 S", "amount", "other", None),
        ("-12 CR", "amount", "invoice", None),
    ],
)
def test_credit_and_debit_marks(text, label, document_type, value):
    assert read(text, label, document_type=document_type) == ("number", value)


def test_a_credit_among_bare_charges_has_no_sure_sign():
    column = ["Amount", "12.00", "50.00 CR"]
    assert read_columns(column, labels=["amount"], document_type="bank_statement") == [["12.00", None]]


@pytest.mark.parametrize(
    ("text", "label", "prose", "value"),
    [
        ("1,234", None, "", None),
        ("1.234", "amount", "", None),
        ("1,234", None, "$5.25", "1234"),
        ("1,234", None, "5,25", "1.234"),
        ("1.234", None, "5,25", "1234"),
        ("1.234", None, "7.5%", "1.234"),
        ("1.234", None, "05.03.2018 section 2.10 v1.25 192.168.100.200 at 10.30 1.2.3", None),
        ("1,234", None, "notes 1,2", None),
        ("1,234", None, "$5.25 7,50", None),
        ("1,234", None, "$5.25 " * 10 + "7,50", "1234"),
        ("1,234", None, "cash and other assets", "1234"),
        ("1,234", None, "cash and other assets 12,5%", None),
        ("1.234", None, "cash and other assets", None),
        ("1,234", None, "die Menge und der Preis, cash and carry", None),
        ("$1,234", None, "", "1234"),
        ("R$ 5,499", None, "", None),
        ("1.200 EUR", "total_amount", "", "1200"),
        ("1.200 EUR", "unit_price", "", None),
        ("75.000", "total_amount", "Rp", "75000"),
        ("75.000", "total_amount", "10.00% 5.00%", None),
        ("20.000", "total_amount", "0.000 0.500", None),
        ("$1.234", "total_amount", "", None),
        ("1.250", "total_amount", "ACME SDN BHD RM5.00", None),
        ("1.250", "total_amount", "Amount (BHD) 0.500", "1.250"),
        ("37.000", None, "1,346,000", None),
        ("1.250", None, "1,346.00 2.500 3.750", "1.250"),
        ("KWD 75.250", "total_amount", "0.500", "75.250"),
        ("KWD 75.250", "total_amount", "", None),
        ("2 100.00", "amount", "1,500.00", None),
    ],
)
def test_the_document_decides_the_decimal_mark(text, label, prose, value):
    assert read(text, label, prose) == ("number", value)


def test_the_column_decides_before_the_document():
    columns = ["USD", "1,234", "5.25", "6.25"], ["EUR", "1,234", "5,25", "6,25"]
    assert read_columns(["", *"abc"], *columns)[1:] == [["1234", "5.25", "6.25"], ["1.234", "5.25", "6.25"]]


def test_one_figure_that_lost_a_digit_does_not_shrink_its_column():
    assert read_columns(["Sales", "1,234", "5,67", "8,901"], prose="$5.25 " * 10) == [["1234", None, "8901"]]


def test_position_numbers_are_no_evidence():
    assert read_columns(["Zeile", "1.1", "1.2"], ["Menge", "1.200", "3"])[1] == [None, "3"]


def test_headers_notes_and_footnotes_are_text():
    made = table(["Item", "(1)"], ["Note", "3,14"], ["2019", "(1)"], ["31 May 2018", "7"])
    fill(tables=[made])
    assert [cell.value for cell in made.cells] == ["Item", "(1)", "Note", "3,14", "2019", -1, date(2018, 5, 31), 7]


def test_a_line_item_agrees_with_its_cell():
    made = table(["Qty", "1,500", "2,25", "3,25"], labels=["quantity"])
    item = {"quantity": Span(text="1,500", label="quantity", **PLACE), "unit": Span(text="kg", label="unit", **PLACE)}
    fill("$5.25", [made], line_items=[item])
    assert [made.cells[1].value, item["quantity"].value, item["unit"].value] == [Decimal("1.500"), Decimal("1.5"), "kg"]


@pytest.mark.parametrize("label", [None, "invoice_date"])
@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ("2018-03-05", ["05.03.2018", "5. 3. 2018", "05.03.18", "2018-03-05", "2018/3/5", "05-MAR-18", "05MAR2018"]),
        ("2018-03-05", ["Montag, den 5. März 2018", "5 maart 2018", "5 marzo 2018", "2018-03-05T10:00:00+01:00"]),
        ("2014-08-03", ["August 3 , 2014", "3rd Aug 14", "Sun, Aug. 3, 2014 at 8:13 p.m.", "3rd of August 2014"]),
        ("2020-02-01", ["1er février 2020", "1 FEVRIER 2020", "1 de febrero de 2020", "2020-Feb-01"]),
        ("2018-12-25", ["25/12/2018 8:13 PM", "12/25/2018", "25‑12‑18", "25/12/201820:13"]),
        ("2023-04-04", ["04/04/2023"]),
        ("1999-12-31", ["12/31/99"]),
        (None, ["03/04/2023", "03-04-23"]),
    ],
)
def test_printed_forms_of_a_date(value, texts, label):
    assert [read(text, label) for text in texts] == [("date", value)] * len(texts)


@pytest.mark.parametrize(
    ("text", "prose", "value"),
    [
        ("03/04/2023", "25/04/2023", "2023-04-03"),
        ("03/04/2023", "04/25/23", "2023-03-04"),
        ("03/04/2023", "25/04/2023 04/25/2023", None),
        ("03/04/2023", "2023-04-25 05.03.2018 sort code 20-10-15", None),
        ("06/04/20", "06/01/20 06/02/20 06/03/20 06/05/20 06/08/20 16/03/20 16/03/20", None),
        ("03/04/2023", "04/01/23-04/30/23", "2023-03-04"),
        ("03.04.2023", "04.25.2023", "2023-03-04"),
        ("18-03-25", "2018-03-20", None),
        ("20180305", "", "2018-03-05"),
        ("by 5 March 2018", "", "2018-03-05"),
        ("31/02/2023", "", None),
        ("1 - 31 March 2023", "", None),
        ("March 1-31, 2023", "", None),
        ("30 days after 05.03.2018", "", None),
        ("March 2018", "", None),
        ("3 Apr 12:30", "", None),
    ],
)
def test_a_labelled_date_is_sure_or_null(text, prose, value):
    assert read(text, "due_date", prose) == ("date", value)


@pytest.mark.parametrize("start", ["15 Dec 2022", "15 Dec"])
def test_a_statements_period_gives_the_year_and_the_order(start):
    column = ["Date", "28 Dec", "Jan 3", "05/01", "06.01.", "07/01/2023", "1 Jun"]
    period = [pair(start, "period_start"), pair("14 Jan 2023", "period_end")]
    assert read_columns(column, labels=["date"], pairs=period, document_type="bank_statement") == [
        ["2022-12-28", "2023-01-03", "2023-01-05", "2023-01-06", "2023-01-07", None]
    ]
    assert read_columns(column, labels=["date"], document_type="bank_statement") == [[None] * 6]


@pytest.mark.parametrize(
    ("find", "text", "found"),
    [
        (find_number, "TOTAL:RM9.00", "RM9.00"),
        (find_number, "GST6%:0.54", "0.54"),
        (find_number, "Total:−$1,204.50,", "−$1,204.50"),
        (find_number, "Net(12.00)", "(12.00)"),
        (find_number, "(Total:12.00)", "12.00"),
        (find_number, "Total.75.000", "75.000"),
        (find_number, "Total-----9.00", "9.00"),
        (find_number, "Due:$.50", "$.50"),
        (find_number, "Bal:12.00CR", "12.00CR"),
        (find_number, "Saldo:12,00S", "12,00S"),
        (find_number, "Saldo:12,00-EUR", "12,00-EUR"),
        (find_number, "Sales:1.2m", "1.2m"),
        (find_number, "VAT19%", "19%"),
        (find_number, "Total", None),
        (find_date, "Date:25/12/2018 8:13 PM", "25/12/2018"),
        (find_date, "05.03.2018,", "05.03.2018"),
        (find_date, "Datum.05.03.2018", "05.03.2018"),
        (find_date, "Due:August 3 , 2014.", "August 3 , 2014"),
        (find_date, "192.168.10.20", None),
        (find_date, "Date", None),
    ],
)
def test_a_value_is_cut_from_its_key(find, text, found):
    place = find(text)
    assert (place and text[slice(*place)]) == found


@pytest.mark.parametrize("unit", ["1", "1,", "1.1 ", "1 234", "-", "$ (", "1/", "mar ", "R 1", " "])
def test_long_text_takes_linear_time(unit):
    text, started = unit * (20_000 // len(unit)) + "x", time.process_time()
    for label in (None, "amount", "date"):
        assert read(text, label)[1] in (None, text)
    find_number(text), find_date(text)
    assert time.process_time() - started < 2


@quick
@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    st.sampled_from(["-{}", "({})", "{}-", "−€{}", "EUR –{}"]),
)
def test_an_amount_survives_printing(amount, marks, negative):
    text = f"{abs(amount):,}".translate(str.maketrans(",.", marks))
    assert Decimal(read(negative.format(text) if amount < 0 else text, "amount")[1]) == amount


@quick
@given(
    st.dates(date(1969, 1, 1), date(2068, 12, 31)),
    st.sampled_from(["%d.%m.%Y", "%Y-%m-%d", "%Y%m%d", "%d-%b-%y", "%A, %B %d, %Y", "%d/%m/%y", "%m/%d/%Y"]),
)
def test_a_date_survives_printing_or_is_null_where_ambiguous(day, form):
    is_ambiguous = "/" in form and day.month != day.day <= 12
    assert read(day.strftime(form), "date") == ("date", None if is_ambiguous else day.isoformat())


@quick
@given(st.text("0123456789.,-/ ()'%$€CRmayſİ²٣", max_size=14) | st.text(), st.sampled_from([None, "amount", "date"]))
def test_any_text_gets_a_type(text, label):
    assert read(text, label)[0] in ("number", "date", "text")
    for place in filter(None, (find_number(text), find_date(text))):
        assert 0 <= place[0] < place[1] <= len(text)


@pytest.mark.parametrize(
    ("text", "prose", "value"),
    [
        ("△1,234", "売上高 その他の収益 当期純利益", "-1234"),
        ("▲12", "その他", "-12"),
        ("△12", "その他 ▲3", None),
        ("▲12", "その他 ▼3", None),
        ("▲12", "Sales rose", None),
        ("▲12", "Sales to our largest customer, ソニー, rose", None),
    ],
)
def test_a_triangle_is_a_minus_only_in_japanese_and_where_it_has_no_counterpart(text, prose, value):
    assert read(text, prose=prose) == ("number", value)


def test_a_chinese_name_does_not_settle_the_comma_of_a_german_document():
    assert read("1,250", prose="Lieferschein Empfänger 深圳市华强电子有限公司 Gewicht") == ("number", None)
    assert read("1,250", prose="送货单 深圳市华强电子有限公司 重量 kg") == ("number", "1250")
