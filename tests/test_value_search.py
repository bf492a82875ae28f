"""True values are found on pages in any spelling, and a wrong place is never taught as certain."""

import re
from datetime import date
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spatial_modernbert.inference.field_targets import CANDIDATE, EXCLUDED, fields_to_targets
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.page import Page
from spatial_modernbert.training.value_search import find_text, place_values


def typed(*lines):
    """A typewritten page: one space joins words, and more part them."""
    found = [(row, match) for row, line in enumerate(lines) for match in re.finditer(r"[^ ]+", line)]
    boxes = [[5 * match.start(), 14 * row, 5 * match.end(), 14 * row + 10] for row, match in found]
    return Page([match[0] for _, match in found], np.array(boxes, float), 600, 800, np.zeros(len(found), int))


def text_of(page, words):
    return " ".join(page.words[word] for word in words)


def certain(page, **values):
    pairs = place_values([page], values).pairs[0]
    return [text_of(page, pair["words"]) for pair in pairs if not pair["candidate"]]


def places(pairs):
    return [(pair["label"], pair["words"], pair["candidate"]) for pair in pairs]


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        *(("1234.5", printed) for printed in ["1.234,50 €", "$ 1,234.50", "1 234,50", "(1,234.50)", "1'234.50"]),
        *(("1234.5", printed) for printed in ["RM1234.50", "1\u202f234,50", "Sum:1,234.50", "1,234.50 CR"]),
        ("1.234,50 €", "1,234.5"),
        ("-12", "12.00-"),
        ("123456", "Rs. 1,23,456/-"),
        ("75000", "Rp 75.000"),
        ("0.5", "$.50"),
        ("4.5", "4,5 %"),
        ("471102", "47 11 02"),
        ("417", "00417"),
        *(("2026-03-05", printed) for printed in ["5 March 2026", "Mar 5, 2026", "05.03.26", "3/5/2026", "20260305"]),
        *(("05/03/2026", printed) for printed in ["5 March 2026", "May 3rd, 2026", "05.03.26", "Date:5-MAR-26"]),
        ("5 Mar 2026", "5 de marzo de 2026"),
        *(("A-17", printed) for printed in ["a 17", "No.:A-17", "A17,", "(A–17)", "#A-17"]),
        ("DE89370400440532013000", "DE89 3704 0044 0532 0130 00"),
        ("Muller & Sohne", "MÜLLER & SÖHNE"),
        ("Quayside Marine Supplies", "Quaysidc Marine Supp1ies"),
        ("HL-2026-0417", "HL-2O26-O417"),
    ],
)
def test_a_value_is_found_in_another_spelling(value, printed):
    assert certain(typed("Schedule", f"Here      {printed}     ends"), own=value) == [printed]


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        *(("A-17", printed) for printed in ["A-170", "BA-17", "A-17-2", "A-17/B", "A-1.7", "B-A-17"]),
        *(("234.50", printed) for printed in ["1,234.50", "1 234,50", "234.505", "23450"]),
        *(("17", printed) for printed in ["A-17", "17 March 2026", "09:17", "17A", "17/4", "1.7", "17m"]),
        *(("12.00", printed) for printed in ["12 Dock Road", "12:00"]),
        *(("471102", printed) for printed in ["INV471102", "4711.02", "471    102", "47 11 02 88"]),
        *(("2026-03-05", printed) for printed in ["INV-20260305", "5 March 2025", "5 March", "03.05.2026"]),
        ("2026-06-04", "May 5, 2026 - June 4"),
        ("0044 0532", "DE89 3704 0044 0532 0130"),
        ("HL-2026-0417", "HL-2026-0418"),
        ("HL-2026-0417", "HK-2026-0417"),
        ("12 Chandlers Row, Plymouth", "14 Chandlers Row, Plymouth"),
        ("Acme Holdings Ltd", "Acme Holdings Inc"),
        ("Ann", "Annual"),
    ],
)
def test_a_value_is_not_found_in_something_else(value, printed):
    placed = place_values([typed("Schedule", f"Here      {printed}     ends")], {"own": value})
    assert (placed.pairs, placed.known_labels, list(placed.unfound)) == ([[]], [[]], ["own"])


def test_a_known_label_decides_the_type():
    page = typed("Goods 1,200.00", "VAT 19%")
    assert certain(page, invoice_number="1200", tax_amount="19") == []
    assert certain(page, subtotal="1200", tax_rate="19") == ["1,200.00", "19%"]
    assert certain(typed("Policy 00417", "Fee 417.00"), policy_number="417") == ["00417"]


def test_the_closest_spelling_wins():
    assert certain(typed("Floor 12", "Fee 12.00", "Rate 12%", "Paid -12.00"), own="12.00") == ["12.00"]
    assert certain(typed("Fee 12.00", "Paid (12.00)"), own="-12") == ["(12.00)"]


def test_a_quantity_beside_a_price_is_no_thousands_where_commas_group():
    assert certain(typed("Rope 2 100.00", "Total 1,200.00"), own="100") == ["100.00"]


def test_a_currency_is_not_taken_from_an_amount():
    assert certain(typed("Prices in €", "Total   € 9.00"), currency="EUR", total_amount="9") == ["€", "€ 9.00"]
    assert certain(typed("Total   €     9.00"), currency="EUR", total_amount="9") == ["€ 9.00"]


def test_values_run_over_lines_beside_another_column():
    page = typed(
        "Harbour Light        Order no.   8812",
        "Ferries Ltd          Sent on     5 March",
        "2 Slipway Road       Our ref.    2026",
        "Falmouth    TR11     Page        1",
    )
    values = {"name": "Harbour Light Ferries Ltd", "address": "2 Slipway Raod, Falmouth TR11", "sent": "2026-03-05"}
    assert certain(page, **values) == ["Harbour Light Ferries Ltd", "2 Slipway Road Falmouth TR11", "5 March 2026"]


def test_the_start_of_a_period_borrows_its_year():
    page = typed("Period 1 March to 31 March 2026")
    assert certain(page, period_start="2026-03-01", period_end="2026-03-31") == ["1 March", "31 March 2026"]


def test_the_pages_own_order_of_day_and_month_counts():
    page = typed("Sent 03/05/2026", "Due 05/03/2026", "Paid 25/05/2026")
    assert certain(page, own="2026-03-05") == ["05/03/2026"]


def test_an_ambiguous_date_that_the_page_does_not_settle_is_reported():
    placed = place_values([typed("Sent 5 March 2026", "Due 3 May 2026")], {"own": "05/03/2026"})
    assert placed.unfound == {"own": "it may mean 2026-03-05 or 2026-05-03, and both are printed"}


def test_a_figure_printed_twice_gives_candidates():
    placed = place_values([typed("Summe 9,00", "Bar 9,00")], {"total_amount": "9"})
    assert places(placed.pairs[0]) == [("total_amount", [1], True), ("total_amount", [3], True)]


def test_a_key_that_names_the_label_settles_it_and_the_other_place_is_neither_taught_nor_excluded():
    page = typed("Policy No. : 8812", "Quote 8812", "Page 1")
    placed = place_values([page], {"policy_number": "8812"})
    assert placed.pairs[0][0] == {"label": "policy_number", "words": [3], "candidate": False, "key_words": [0, 1]}
    targets = fields_to_targets(page_to_layout(page), ["policy_number"], [], placed.pairs[0], [], ["policy_number"])
    assert targets["label_hints"][3:, 0].tolist() == [CANDIDATE, EXCLUDED, CANDIDATE, EXCLUDED, EXCLUDED]


def test_a_column_header_does_not_settle_an_amount():
    assert certain(typed("Item      Total", "Rope       9.00", "To pay     9.00"), total_amount="9") == []


def test_words_before_a_value_are_its_key_only_with_a_colon_or_the_labels_name():
    pairs = place_values([typed("Sent by Ann Lee", "Tel: 555 Agent: Bo Chen")], {"a": "Ann Lee", "b": "Bo Chen"}).pairs
    assert [pair.get("key_words") for pair in pairs[0]] == [None, [6]]


def test_labels_with_one_value_are_parted_by_their_keys():
    page = typed("Rope   9.00", "Sub total   9.00", "Total   9.00")
    pairs = place_values([page], {"subtotal": "9", "total_amount": "9"}).pairs[0]
    assert [place for place in places(pairs) if not place[2]] == [
        ("subtotal", [4], False),
        ("total_amount", [6], False),
    ]


def test_a_label_does_not_take_what_is_left_of_anothers_value():
    placed = place_values([typed("Rope   9.00", "Total   9.00")], {"total_amount": "9", "amount_due": "9"})
    assert placed.known_labels == [["total_amount"]]
    assert placed.unfound == {
        "amount_due": "it is printed where the total_amount is, and no key gives it a place of its own"
    }


def test_two_labels_do_not_share_one_place():
    placed = place_values([typed("Datum 05.03.2026")], {"invoice_date": "2026-03-05", "delivery_date": "2026-03-05"})
    assert (placed.pairs, list(placed.unfound)) == ([[]], ["invoice_date", "delivery_date"])


def test_a_value_inside_a_longer_one_is_left_to_it():
    page = typed("Falmouth Ferries", "", "", "Falmouth")
    pairs = place_values([page], {"town": "Falmouth", "name": "Falmouth Ferries"}).pairs[0]
    assert places(pairs) == [("town", [2], False), ("name", [0, 1], False)]


def test_a_repeated_name_is_certain_where_it_first_stands_alone():
    page = typed("Dear Harbour Ferries team", "Harbour Ferries", "Payee: Harbour Ferries")
    pairs = place_values([page], {"vendor_name": "Harbour Ferries"}).pairs[0]
    assert [pair["words"] for pair in pairs if not pair["candidate"]] == [[4, 5]]


def test_a_page_that_only_has_an_equal_figure_teaches_nothing_of_the_label():
    placed = place_values([typed("Seil 9,00"), typed("Summe 9,00"), typed("Danke")], {"total_amount": "9"})
    assert [places(pairs) for pairs in placed.pairs] == [[], [("total_amount", [1], True)], []]
    assert placed.known_labels == [[], ["total_amount"], ["total_amount"]]


def test_a_running_header_is_certain_on_every_page():
    placed = place_values([typed("Vertrag 8812", "Seite 1"), typed("Vertrag 8812", "Seite 2")], {"own": "8812"})
    assert [places(pairs) for pairs in placed.pairs] == [[("own", [1], False)]] * 2


def test_what_is_not_found_is_reported_with_the_nearest_text():
    pages = [Page.blank(1, 600, 800, "pdf"), typed("Policy HL-2026-0418", "Fee 1,243.50", "Sent 6 March 2026")]
    values = {"policy": "HL-2026-0417", "fee": "1234.5", "sent": "2026-03-05", "agent": "Bo Chen"}
    assert place_values(pages, values).unfound == {
        "policy": 'it is not on the pages; the nearest is "HL-2026-0418" on page 2',
        "fee": 'it is not on the pages; the nearest is "1,243.50" on page 2',
        "sent": 'it is not on the pages; the nearest is "6 March 2026" on page 2',
        "agent": "it is not on the pages",
    }


def test_a_text_is_found_each_time_that_it_is_printed():
    page = typed("Table 3: Cash flows", "See table 3 - cash", "flows for more")
    assert find_text(page, "Table 3. Cash flows") == [[0, 1, 2, 3], [5, 6, 7, 8, 9]]
    assert find_text(page, " ") == []


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(1, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.dates(date(1990, 1, 1), date(2060, 1, 1)))
def test_any_amount_and_date_is_found_from_its_ledger_spelling(cents, marks, day):
    amount = Decimal(cents).scaleb(-2)
    figure, dated = f"{amount:,}".translate(str.maketrans(",.", marks)), f"{day.day} {day:%B %Y}"
    page = typed(f"Paid on {dated}: {figure}")
    assert certain(page, paid=f"{amount.normalize():f}", day=day.isoformat()) == [figure, f"{dated}:"]


PIECES = st.text("019,.-/:() €%AaMar²İ\u00a0", max_size=14)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(PIECES, min_size=1, max_size=5), st.data())
def test_every_label_is_placed_or_reported_and_no_word_is_certain_twice(lines, data):
    labels = ["own", "total_amount", "invoice_date", "iban"]
    values = {label: data.draw(st.sampled_from(lines) | PIECES) for label in labels}
    placed = place_values([typed(*lines, "end")], values)
    assert sorted([*{pair["label"] for pair in placed.pairs[0]}, *placed.unfound]) == sorted(labels)
    words = [word for pair in placed.pairs[0] if not pair["candidate"] for word in pair["words"]]
    assert len(words) == len(set(words))
