"""Fields, pairs and line items, through the shipped checkpoint."""

from datetime import date
from decimal import Decimal

import pytest

from conftest import ROOT
from samples import make_pdf
from spatial_modernbert import extract

INVOICE = ROOT / "examples" / "invoice.pdf"
FIELDS = {
    "invoice_number": "HL-2026-0417",
    "invoice_date": "14/09/2026",
    "due_date": "14/10/2026",
    "po_number": "PO-88213",
    "currency": "£",
    "vendor_name": "Quayside Marine Supplies Ltd",
    "vendor_address": "8 Chandlers Row Plymouth PL1 3QT",
    "vendor_tax_id": "GB 481 7302 66",
    "customer_name": "Harbour Light Ferries",
    "billing_address": "2 Slipway Road Falmouth TR11 4NR",
    "subtotal": "1,664.00",
    "tax_amount": "332.80",
    "total_amount": "£1,996.80",
    "iban": "GB33 BUKB 2020 1555 5555 55",
}


def texts(spans):
    return {label: span.text for label, span in spans.items()}


def typed(*lines, stops=(60,)):
    """A page of lines whose parts, parted by bars, start at the stops. A star makes a line bold."""

    def draw(canvas):
        for index, line in enumerate(lines):
            canvas.setFont("Helvetica-Bold" if line.startswith("*") else "Helvetica", 10)
            for x, text in zip(stops, line.removeprefix("*").split("|"), strict=False):
                canvas.drawString(x, 740 - 15 * index, text)

    return draw


@pytest.fixture(scope="module")
def invoice():
    return extract(INVOICE, words=True)


def test_an_invoice_gives_its_fields_and_no_others(invoice):
    assert invoice.document_type == "invoice"
    assert texts(invoice.fields) == FIELDS
    assert invoice.fields["total_amount"].value == Decimal("1996.80")
    assert invoice.fields["due_date"].value == date(2026, 10, 14)
    assert invoice.to_dict()["fields"]["due_date"]["value"] == "2026-10-14"


def test_a_pair_that_is_no_field_keeps_its_key(invoice):
    pairs = {pair.key: (pair.text, pair.label) for pair in invoice.key_values}
    assert pairs["Customer no."] == ("50172", None)
    assert pairs["Your order"] == ("PO-88213", "po_number")
    assert invoice.fields["vendor_name"].key is None


def test_a_quantity_and_its_unit_are_parts_of_one_cell(invoice):
    assert [list(texts(item).values()) for item in invoice.line_items] == [
        ["RP-220", "Mooring rope, 22 mm", "60", "m", "7.40", "444.00"],
        ["FN-014", "Dock fender", "12", "pcs", "86.50", "1,038.00"],
        ["SV-001", "Fitting on site", "3.5", "h", "52.00", "182.00"],
    ]
    assert list(invoice.line_items[0]) == ["item_code", "description", "quantity", "unit", "unit_price", "amount"]
    table = invoice.tables[0]
    assert table.row_roles[:4] == ["header", "item", "item", "item"]
    assert [cell.label for cell in table.cells[:5]] == ["item_code", "description", "quantity", "unit_price", "amount"]


def test_every_span_points_at_its_words(invoice):
    words = invoice.pages[0].words
    assert all(span.text in " ".join(words[word] for word in span.words) for span in invoice.spans())
    assert [words[word] for word in invoice.fields["due_date"].key_words] == ["Due", "date:"]
    assert "words" not in extract(INVOICE).to_dict()["fields"]["due_date"]


def test_a_scan_gives_the_fields_of_its_pdf():
    scanned = texts(extract(INVOICE.with_suffix(".jpg")).fields)
    assert {label: text.replace(" ", "") for label, text in scanned.items()} == {
        label: text.replace(" ", "") for label, text in FIELDS.items()
    }


def test_a_report_has_no_invoice_fields(report_pdf):
    document = extract(report_pdf)
    assert (document.document_type, document.fields, document.line_items) == ("other", {}, [])
    assert not any(span.label for span in document.spans())


def test_a_german_invoice_over_two_pages():
    stops = (60, 100, 330, 400, 490)
    header = "*Pos.|Bezeichnung|Menge|Einzelpreis|Betrag"
    first = typed(
        *[
            "*Holzbau Brandl GmbH",
            "Sägeweg 4",
            "83022 Rosenheim",
            "",
            "",
            "Frau Ilse Varga",
            "Seestraße 19",
            "83209 Prien",
        ],
        *["", "", "*Rechnung Nr. 2026-118 vom 03.04.2026", "Kundennummer: 7741", "", header],
        *["1|Lärchendiele gehobelt|40|31,50|1.260,00", "2|Schrauben V2A|3|12,90|38,70"],
        stops=stops,
    )
    second = typed(
        *[
            "Seite 2",
            "",
            header,
            "3|Montage|8|55,00|440,00",
            "",
            "||Nettobetrag||1.738,70",
            "||zzgl. 19 % MwSt.||330,35",
        ],
        *["*||Rechnungsbetrag||2.069,05 €", "", "Bitte überweisen Sie den Betrag bis zum 17.04.2026."],
        stops=stops,
    )
    document = extract(make_pdf(first, second))
    values = {label: str(pair.value) for label, pair in document.fields.items()}
    assert (values["invoice_number"], values["invoice_date"], values["due_date"]) == (
        "2026-118",
        "2026-04-03",
        "2026-04-17",
    )
    assert (values["subtotal"], values["tax_amount"], values["total_amount"]) == ("1738.70", "330.35", "2069.05")
    assert [(str(item["amount"].value), item["amount"].page) for item in document.line_items] == [
        ("1260.00", 1),
        ("38.70", 1),
        ("440.00", 2),
    ]


def test_a_bank_statement_gives_balances_and_transactions():
    page = typed(
        *[
            "*Northfield Savings Bank",
            "1 Market Square",
            "Leeds LS1 6AE",
            "",
            "*Account Statement",
            "Account number: 20417785",
        ],
        *[
            "Period: 01/03/2026 to 31/03/2026",
            "",
            "*Date|Details|Paid out|Paid in|Balance",
            "|Opening balance|||1,200.00",
        ],
        *["04/03/2026|Direct debit Aire Water|48.20||1,151.80", "25/03/2026|Salary Brightwell Ltd||2,300.00|3,451.80"],
        "|Closing balance|||3,451.80",
        stops=(60, 140, 340, 410, 480),
    )
    document = extract(make_pdf(page))
    fields = texts(document.fields)
    assert (document.document_type, fields["account_number"]) == ("bank_statement", "20417785")
    assert (fields["opening_balance"], fields["closing_balance"], fields["period_end"]) == (
        "1,200.00",
        "3,451.80",
        "31/03/2026",
    )
    assert [texts(item) for item in document.line_items] == [
        {"date": "04/03/2026", "description": "Direct debit Aire Water", "debit": "48.20", "balance": "1,151.80"},
        {"date": "25/03/2026", "description": "Salary Brightwell Ltd", "credit": "2,300.00", "balance": "3,451.80"},
    ]


def test_a_plain_form_gives_pairs_and_no_fields():
    lines = [
        "*Volunteer registration",
        "",
        "Full name:|Imogen Adeyemi",
        "Date of birth:|12/05/1988",
        "Shirt size:|Medium",
    ]
    document = extract(make_pdf(typed(*lines, "Emergency contact:|Tom Adeyemi", stops=(60, 180))))
    assert (document.document_type, document.fields) == ("other", {})
    assert [(pair.key, pair.text) for pair in document.key_values] == [
        ("Full name", "Imogen Adeyemi"),
        ("Date of birth", "12/05/1988"),
        ("Shirt size", "Medium"),
        ("Emergency contact", "Tom Adeyemi"),
    ]
