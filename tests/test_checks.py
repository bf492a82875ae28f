import copy
import decimal
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spatial_modernbert
from check_samples import LINE_COLUMNS, Sheet
from conftest import ROOT
from spatial_modernbert.inference.checks import run_checks

PRODUCT = "quantity times unit price equals the amount"
LINES, LINES_TO_TOTAL = "line amounts add up to the subtotal", "line amounts add up to the total"
TOTAL, DUE = "subtotal plus tax equals the total", "total less payments equals the amount due"
ONE_DOCUMENT, IBAN = "the file holds one document", "the IBAN's check digits are right"
ROWS = ["Bolt|40|0.31|12.40", "Washer|100|0.05|5.00", "Nut|3|27.54|82.62"]
SUMS = ["Subtotal|100.02|subtotal", "VAT 19%|19.00|tax_amount", "Total|119.02|total_amount"]
SEEDED = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def test_the_example_invoice_passes_its_checks():
    checks = spatial_modernbert.extract(ROOT / "examples/invoice.pdf").checks
    assert {check["rule"] for check in checks if check["passed"]} >= {PRODUCT, LINES, TOTAL}
    assert all(check["passed"] for check in checks)


def test_a_wrong_amount_is_the_only_line_that_its_failures_name():
    sheet = Sheet().items(ROWS[0], "Washer|100|0.05|6.00", ROWS[2]).pairs(*SUMS)
    assert sheet.checks()[:2] == [
        {
            "rule": PRODUCT,
            "passed": False,
            "cells": [[0, 9], [0, 10], [0, 11]],
            "fields": [],
            "items": [1],
            "pages": [1],
            "message": "100 x 0.05 is 5.00, but the amount is 6.00.",
        },
        {
            "rule": LINES,
            "passed": False,
            "cells": [[0, 11]],
            "fields": ["subtotal"],
            "items": [1],
            "pages": [1],
            "message": "The lines come to 101.02, but the subtotal is 100.02. They add up with 5.00 for 6.00.",
        },
    ]


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        ("discount", "Oil|3|10.00|27.00|10%"),
        ("discount", "Oil|3|10.00|27.00|10.00"),
        ("discount", "Oil|3|10.00|28.50|-1.50"),
        ("discount", "Oil|3|10.00|25.50|1.50"),
        ("discount", "Oil|3|10.00|25.65|10% + 5%"),
        ("discount", "Oil|3|10.00|30.00|10%"),
        ("tax_rate", "Oil|3|10.00|35.70|19%"),
        ("tax_rate", "Oil|3|11.90|30.00|19%"),
        ("tax_amount", "Oil|3|10.00|35.70|5.70"),
        ("unit", "Screw|250|4.20|10.50|per 100"),
        ("-", "Leaflet|2500|18.00|45.00|1000"),
        ("-", "Van hire|2|45.00|630.00|7"),
        ("", "Oil, 15% off|3|10.00|25.50"),
        ("", "Pen|3|3.33|10.00"),
        ("", "Advice|1.33|90.00|120.00"),
        ("", "Crate returned|-2|7.50|-15.00"),
        ("", "Crate returned|2|7.50|-15.00"),
        ("", "Nasi|2|15.000|30.000"),
    ],
)
def test_a_line_may_multiply_out_in_many_ways(columns, row):
    assert Sheet().items(row, columns=f"{LINE_COLUMNS} {columns}".strip()).passed() == [PRODUCT]


def test_a_price_per_hundred_needs_to_be_stated():
    assert Sheet().items("Screw|250|4.20|10.50", header="Item|Qty|Price/100|Amount").passed() == [PRODUCT]
    assert Sheet().items("Screw|2|420|8.40").blamed() == [["2", "420", "8.40"]]


@pytest.mark.parametrize(
    "row", ["Pen|1|6.51|6.50", "Pen|3|3.33|10.02", "Pen|2501|8.44|21100.00", "Pen|200|6.50|0,300.00"]
)
def test_rounding_does_not_excuse_a_wrong_digit(row):
    assert Sheet().items(row).blamed() == [row.split("|")[1:]]


def test_tax_excuses_no_line_where_the_others_have_none_added():
    rows = ["A|2|5.00|10.00|10%", "B|3|2.00|6.00|10%", "C|440|2.00|800.00|10%"]
    assert Sheet().items(*rows, columns=f"{LINE_COLUMNS} tax_rate").blamed() == [["440", "2.00", "800.00"]]


def test_one_factor_on_every_line_is_no_fault():
    assert Sheet().items("A|2|50.00|108.30", "B|3|20.00|64.98").checks() == []


def test_with_no_quantity_the_amount_is_a_multiple_of_the_price():
    columns = "description unit_price amount"
    assert Sheet().items("A|17.00|85.00", columns=columns).checks() == []
    assert Sheet().items("A|17.90|85.00", columns=columns).blamed() == [["17.90", "85.00"]]


@pytest.mark.parametrize(
    ("pairs", "rules"),
    [
        (SUMS, [LINES, TOTAL]),
        (["Total|100.02|total_amount", "incl. VAT|15.97|tax_amount"], [LINES_TO_TOTAL]),
        (["VAT|19.00|tax_amount", "Total|119.02|total_amount"], [LINES_TO_TOTAL]),
        (["Net|84.05|subtotal", "VAT|15.97|tax_amount", "Total|100.02|total_amount"], [LINES, TOTAL]),
        (["Net|100.02|subtotal", "incl. VAT|(15.97)|tax_amount", "Total|100.02|total_amount"], [LINES, TOTAL]),
        (["Discount|10.00|discount", "Freight|4.90|shipping", "Net|94.92|subtotal"], [LINES]),
        (["Discount|10%|discount", "Net|90.02|subtotal"], [LINES]),
        (
            [SUMS[0], "Discount|-10.00|discount", "Post|4.90|shipping", SUMS[1], "Sum|113.92|total_amount"],
            [LINES, TOTAL],
        ),
        ([SUMS[0], "VAT 7%|1.22", "VAT 19%|15.70", "Total|116.94|total_amount"], [LINES, TOTAL]),
        ([SUMS[0], "CGST|9.00", "SGST|9.00", "Round off|0.02", "Total|118.00|total_amount"], [LINES, TOTAL]),
        ([*SUMS[:2], "IRPF 15%|15.00", "Total|104.02|total_amount"], [LINES, TOTAL]),
        ([*SUMS[:2], "Total|119.03|total_amount"], [LINES, TOTAL]),
        ([*SUMS, "Deposit|50.00", "Due|69.02|amount_due"], [LINES, TOTAL, DUE]),
        ([*SUMS, "Paid|119.02", "Due|0.00|amount_due"], [LINES, TOTAL, DUE]),
        ([*SUMS, "Due|300.00|amount_due"], [LINES, TOTAL]),
        ([SUMS[0], "Total|119.02|total_amount"], [LINES]),
        (["Due|500.00|amount_due"], []),
    ],
)
def test_sound_totals_pass_and_rules_that_do_not_apply_are_left_out(pairs, rules):
    assert Sheet().items(*ROWS).pairs(*pairs).passed() == [PRODUCT, *rules]


@pytest.mark.parametrize(
    ("pairs", "blamed"),
    [
        ([*SUMS[:2], "Total|119.62|total_amount"], [["subtotal", "tax_amount", "total_amount"]]),
        ([SUMS[0], "VAT|18.00|tax_amount", "VAT 19%|19.00", SUMS[2]], [["subtotal", "tax_amount", "total_amount"]]),
        ([SUMS[0], "VAT 7%|1.22", "VAT 19%|15.10", "Total|116.94|total_amount"], [["subtotal", "total_amount"]]),
        ([SUMS[0], "CGST|9.00", "SGST|9.00", "Total|318.02|total_amount"], [["subtotal", "total_amount"]]),
        (
            [SUMS[0], "CGST|9.00", "SGST|9.00", "Tax|78.00|tax_amount", "Total|118.02|total_amount"],
            [["subtotal", "tax_amount", "total_amount"]],
        ),
        (["Goods|100.02", "Discount|16.00|discount", "Net|90.02|subtotal"], [["discount", "subtotal"]]),
        (["Subtotal|160.02|subtotal"], [["subtotal"]]),
        (["Discount|11.37|discount", "Net|90.02|subtotal"], [["discount", "subtotal"]]),
        ([*SUMS, "Deposit|50.00", "Due|89.02|amount_due"], [["total_amount", "amount_due"]]),
    ],
)
def test_a_wrong_total_names_its_fields_and_no_line_that_multiplies_out(pairs, blamed):
    assert Sheet().items(*ROWS).pairs(*pairs).blamed() == blamed


def test_a_credit_note_may_put_its_minus_on_the_total_alone():
    pairs = [*SUMS[:2], "Total|-119.02|total_amount"]
    assert Sheet("credit_note").items(*ROWS).pairs(*pairs).passed() == [PRODUCT, LINES, TOTAL]
    assert Sheet().items(*ROWS).pairs(*pairs).blamed() == [["subtotal", "tax_amount", "total_amount"]]


def test_a_receipts_total_may_be_rounded_to_a_coin():
    pairs = [*SUMS[:2], "Total|119.00|total_amount"]
    assert Sheet("receipt").pairs(*pairs).passed() == [TOTAL]
    assert len(Sheet().pairs(*pairs).blamed()) == 1


def test_only_lines_that_were_rounded_may_miss_their_sum():
    assert Sheet().items("A|1.5|0.33|0.50", "B|2.5|0.33|0.83").pairs("Net|1.32|subtotal").passed() == [PRODUCT, LINES]
    assert Sheet().items(*ROWS).pairs("Net|100.03|subtotal").blamed() == [["subtotal"]]


def test_a_summary_row_that_was_read_as_a_line_is_named():
    assert Sheet().items(*ROWS, "Goods|||100.02").pairs(*SUMS).blamed() == [["100.02", "subtotal"]]


def test_a_row_that_the_line_items_leave_out_is_named():
    sheet = Sheet().items(*ROWS).pairs(*SUMS)
    del sheet.document.line_items[1]
    assert sheet.blamed() == [["5.00", "subtotal"]]


def test_a_levy_that_is_included_and_a_breakdown_after_the_total_do_not_count():
    sheet = Sheet().items(*ROWS, "Incl. copyright levy|1||4.24").pairs(*SUMS).page(2).items("Bolt, in detail|||12.40")
    assert sheet.passed() == [PRODUCT, LINES, TOTAL]


def test_lines_are_checked_against_a_sum_that_is_carried_forward():
    rows = ["A|412.37", "B|88.16", "C|1203.41", "carried:Carried forward|1703.94"]
    assert LINES in Sheet().items(*rows, columns="description amount").passed()
    rows[1] = "B|38.16"
    assert Sheet().items(*rows, columns="description amount").blamed() == [["412.37", "38.16", "1203.41", "1703.94"]]


def test_lines_need_not_add_up_where_a_page_is_missing():
    assert Sheet().items(*ROWS[:2]).page(3).pairs(*SUMS).passed() == [PRODUCT, TOTAL]
    assert Sheet().items(*ROWS[:2]).page(2, error="no text").page(3).pairs(*SUMS).passed() == [PRODUCT, TOTAL]


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("DE89 3704 0044 0532 0130 00", [True]),
        ("gb82west12345698765432", [True]),
        ("DE89 3704 0044 0532 0180 00", [False]),
        ("DE89 3704 0044", [False]),
        ("DE89 **** **** **** 0130 00", []),
        ("DE89 XXXX XXXX XXXX 0130 00", []),
        ("0532013000", []),
    ],
)
def test_an_iban_is_checked_unless_it_is_masked(text, verdicts):
    checks = Sheet().pairs(f"IBAN|{text}|iban", f"IBAN|{text}|iban").checks()
    assert [(check["rule"], check["passed"], check["fields"]) for check in checks] == [
        (IBAN, verdict, ["iban"]) for verdict in verdicts
    ]


def two_invoices(first, second, amount="30.00"):
    sheet = Sheet().pairs(*first, "Date|2024-05-01|invoice_date").items(*ROWS).page(2).pairs(*SUMS)
    sheet.page(3).pairs(*second, "Date|2024-05-02|invoice_date").items(f"Oil|3|10.00|{amount}")
    return sheet.pairs("Subtotal|30.00|subtotal", "VAT 19%|5.70|tax_amount", "Total|35.70|total_amount")


@pytest.mark.parametrize("numbers", [(["No.|A-1|invoice_number"], ["No.|A-2|invoice_number"]), ([], [])])
def test_two_invoices_in_a_file_fail_one_check_that_names_their_pages(numbers):
    failed = [check for check in two_invoices(*numbers).checks() if not check["passed"]]
    assert [(check["rule"], check["pages"]) for check in failed] == [(ONE_DOCUMENT, [1, 2, 3])]
    assert "pages 1-2 (" in failed[0]["message"]
    assert "page 3 (" in failed[0]["message"]


@pytest.mark.parametrize("confidence", [0.5, 0.1])
def test_a_field_that_lost_confidence_to_its_rival_still_parts_two_invoices(confidence):
    sheet = two_invoices(["No.|A-1|invoice_number"], ["No.|A-2|invoice_number"])
    for label in ("invoice_number", "total_amount"):
        sheet.document.fields[label].confidence = confidence
    assert [check["rule"] for check in sheet.checks() if not check["passed"]] == [ONE_DOCUMENT]


def test_a_breakdown_between_the_subtotal_and_the_total_is_said_not_to_count():
    sheet = Sheet().items(*ROWS).pairs(*SUMS[:2]).page(2).items("Bolts, black|30|0.31|9.30").pairs(SUMS[2])
    assert "1 of the items do not count" in next(own["message"] for own in sheet.checks() if own["rule"] == LINES)


def test_a_copy_of_an_invoice_in_the_same_file_fails():
    sheet = Sheet().items(*ROWS).pairs(*SUMS).page(2).items(*ROWS).pairs(*SUMS)
    assert [(check["rule"], check["pages"]) for check in sheet.checks() if not check["passed"]] == [
        (ONE_DOCUMENT, [1, 2])
    ]


@pytest.mark.parametrize(
    ("charge", "total"), [("Discount|-10.00|discount", "129.02"), ("Shipping|10.00|shipping", "109.02")]
)
def test_a_charge_that_was_added_the_wrong_way_fails(charge, total):
    sheet = Sheet().pairs(SUMS[0], charge, SUMS[1], f"Total|{total}|total_amount")
    assert [check["rule"] for check in sheet.checks() if not check["passed"]] == [TOTAL]


def test_a_lost_line_fails_against_a_total_row_that_is_no_field():
    checks = Sheet().items(*ROWS[1:], "total:Subtotal|||100.02").checks()
    assert [check["rule"] for check in checks if not check["passed"]] == [LINES]


def test_each_invoice_of_a_file_is_checked_against_its_own_sums():
    assert two_invoices([], [], "80.00").blamed()[1:] == [["3", "10.00", "80.00"], ["80.00", "subtotal"]]


def test_a_later_page_may_quote_another_invoice_and_total_a_part():
    sheet = Sheet().pairs("No.|A-1|invoice_number", "Calls|35.70", *SUMS).page(2)
    sheet.pairs("Earlier bill|A-0|invoice_number", "No.|A-1|invoice_number", "Date|2024-05-01|invoice_date")
    assert sheet.pairs("Total|35.70|total_amount").passed() == [TOTAL]


def test_checks_need_no_word_indices_and_ignore_the_callers_decimal_context():
    document = Sheet().items(ROWS[0], "Washer|100|0.05|6.00", ROWS[2]).pairs(*SUMS).finished()
    expected = run_checks(document)
    for span in document.spans():
        span.words = None
    with decimal.localcontext(prec=2):
        assert run_checks(document) == expected


@SEEDED
@given(st.lists(st.tuples(st.integers(1, 500), st.integers(1, 10**6)), min_size=1, max_size=8), st.data())
def test_a_sound_invoice_passes_and_any_wrong_digit_of_an_amount_is_named(lines, data):
    amounts = [str(Decimal(quantity * cents).scaleb(-2)) for quantity, cents in lines]
    subtotal = f"Net|{sum(map(Decimal, amounts))}|subtotal"

    def sheet():
        rows = (
            f"Part|{count}|{Decimal(cents).scaleb(-2)}|{text}"
            for (count, cents), text in zip(lines, amounts, strict=True)
        )
        return Sheet().items(*rows).pairs(subtotal)

    assert sheet().passed() == [PRODUCT, LINES]
    index = data.draw(st.integers(0, len(lines) - 1))
    text = amounts[index]
    place = data.draw(st.sampled_from([place for place, mark in enumerate(text) if mark != "."]))
    amounts[index] = text[:place] + data.draw(st.sampled_from("123456789".replace(text[place], ""))) + text[place + 1 :]
    assert {item for check in sheet().checks() if not check["passed"] for item in check["items"]} == {index}


@SEEDED
@given(
    st.sampled_from(["invoice", "receipt", "credit_note", "bank_statement", "other", None]),
    st.lists(
        st.sampled_from(["", "0", "0.00", "-", "1.234", "7", "-2.50", "100%", "9" * 60, "n/a", "3 CR"]), min_size=27
    ),
)
def test_no_figures_break_the_checks_or_are_changed_by_them(kind, texts):
    rows = ["|".join(["Part", *texts[start : start + 7]]) for start in (0, 7, 14)]
    labels = ["subtotal", "discount", "tax_amount", "total_amount", "amount_due", "opening_balance"]
    sheet = (
        Sheet(kind).items(*rows, columns=f"{LINE_COLUMNS} discount tax_rate balance -").table("|A", *rows, "Total|7|0")
    )
    document = sheet.pairs(*(f"Key|{text}|{label}" for text, label in zip(texts[21:], labels, strict=False))).finished()
    before = copy.deepcopy(document)
    assert all(check["message"] and check["pages"] for check in run_checks(document))
    assert document == before
