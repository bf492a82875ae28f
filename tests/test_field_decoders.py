"""The field decoders on perfect model output, and the choices that are made for a whole document."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from samples import rows_to_words
from spatial_modernbert import Document, KeyValue
from spatial_modernbert.inference.clues import page_to_clues
from spatial_modernbert.inference.decode_fields import (
    FoundFields,
    FoundSpan,
    links_to_fields,
    parted_at_amounts,
    tags_to_fields,
)
from spatial_modernbert.inference.decode_tags import tags_to_tables
from spatial_modernbert.inference.field_targets import ITEM, KEY, ROLE, ROLES, SPAN, fields_to_targets
from spatial_modernbert.inference.fields import choose_type, fill_fields, finish
from spatial_modernbert.inference.grid import FoundCell
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.line_items import add_own_codes, parts_to_item, with_rows_completed
from spatial_modernbert.inference.names import LABELS
from spatial_modernbert.inference.span_edges import with_whole_spans
from spatial_modernbert.inference.span_text import SpanWriter, split_off_key
from spatial_modernbert.inference.targets import tables_to_targets, tag_names
from spatial_modernbert.inference.values import Evidence
from spatial_modernbert.inference.word_records import spelling
from spatial_modernbert.inference.words_reader import record_to_page
from spatial_modernbert.training.annotated import AnnotatedPage
from spatial_modernbert.training.generator import generate_page

TAGS = np.eye(len(tag_names(LABELS)))


@pytest.fixture(scope="module")
def pages():
    return [generate_page(seed, business_share=1).annotated() for seed in range(60)]


def targets_of(annotated):
    layout = page_to_layout(annotated.page)
    return layout, fields_to_targets(layout, LABELS, annotated.tables, annotated.key_values, annotated.line_items, None)


def from_perfect_links(annotated):
    _, targets = targets_of(annotated)
    pairs = targets["pair_labels"]

    def links(relation, members):
        first, second = {"same_span": (SPAN, SPAN), "same_item": (ITEM, ITEM), "key_value": (SPAN, KEY)}[relation]
        return ((pairs[members, first, None] == pairs[members, second]) & (pairs[members, second] >= 0)).astype(float)

    tags, roles = TAGS[targets["labels"]], np.eye(len(ROLES))[pairs[:, ROLE]]
    return links_to_fields(tags, roles, links, LABELS, annotated.page)


def from_perfect_tags(annotated):
    layout, targets = targets_of(annotated)
    tags, page = tables_to_targets(annotated.tables, layout), annotated.page
    tables = tags_to_tables(tags["column_labels"], tags["row_labels"], np.ones(len(page.words)), page, layout)
    return tags_to_fields(TAGS[targets["labels"]], tables, LABELS, page, layout)


def true_fields(annotated):
    return {(pair["label"], frozenset(pair["words"])) for pair in annotated.key_values if pair["label"]}


def true_items(annotated):
    return {
        frozenset((label, frozenset(part["words"])) for label, part in item.items()) for item in annotated.line_items
    }


def found_items(found):
    return {frozenset((part.label, frozenset(part.words)) for part in item) for item in found.items}


def test_perfect_links_give_every_pair_with_its_key_and_every_item(pages):
    for annotated in pages:
        found = from_perfect_links(annotated)
        assert {(pair.label, frozenset(pair.words), frozenset(pair.key)) for pair in found.pairs} == {
            (pair["label"], frozenset(pair["words"]), frozenset(pair["key_words"])) for pair in annotated.key_values
        }
        assert found_items(found) == true_items(annotated)


def test_perfect_tags_give_nearly_every_field_and_most_items(pages):
    """Tags cannot tell a tax from a column of taxes, or join an item that takes two rows."""
    found = [(annotated, from_perfect_tags(annotated)) for annotated in pages]
    fields = [
        true in {(pair.label, frozenset(pair.words)) for pair in own.pairs}
        for page, own in found
        for true in true_fields(page)
    ]
    items = [true in found_items(own) for page, own in found for true in true_items(page)]
    assert np.mean(fields) > 0.97 and np.mean(items) > 0.8


def test_tags_alone_give_a_wrapped_address_a_line_item_and_the_tax_below_it():
    rows = [["Quay Road"], ["Leeds"], [], ["Item", "Qty", "VAT"], ["Rope", "2", "1.40"], ["Tax", "", "1.40"]]
    page = record_to_page(rows_to_words([row + [""] * (3 - len(row)) for row in rows]))
    places = [(0, 0, "description"), (0, 1, "quantity"), (0, 2, "tax_amount"), (1, 0, None), (1, 1, None), (1, 2, None)]
    cells = [
        {"row": row, "col": col, "words": [word], "label": label, "kind": "content" if row else "column_header"}
        for word, (row, col, label) in enumerate([*places, (2, 0, None), (2, 2, None)], 3)
    ]
    pairs = [{"label": "vendor_address", "words": [0, 1, 2]}, {"label": "tax_amount", "words": [10]}]
    item = {"description": {"words": [6]}, "quantity": {"words": [7]}, "tax_amount": {"words": [8]}}
    found = from_perfect_tags(AnnotatedPage(page, [{"cells": cells}], pairs, [item]))
    assert [(pair.label, pair.words) for pair in found.pairs] == [("vendor_address", [0, 1, 2]), ("tax_amount", [10])]
    assert [[(part.label, part.words) for part in parts] for parts in found.items] == [
        [("description", [6]), ("quantity", [7]), ("tax_amount", [8])]
    ]


@pytest.mark.parametrize(
    ("text", "label", "key", "value"),
    [
        ("n°562044", "invoice_number", "n°", "562044"),
        ("No.A-17,", "invoice_number", "", "No.A-17"),
        ("Nr.4711.", "invoice_number", "Nr.", "4711"),
        ("INV-2026/4", "invoice_number", "", "INV-2026/4"),
        ("DATE:25/12/2018 8:13", "invoice_date", "DATE:", "25/12/2018"),
        ("TOTAL:RM9.00", "total_amount", "TOTAL:", "RM9.00"),
        ("-7.50", "amount", "", "-7.50"),
        ("1O4.90", "total_amount", "", "1O4.90"),
        ("l20.00", "total_amount", "", "l20.00"),
        ("-Ksh 100.00", "amount", "", "-Ksh 100.00"),
        ("38.20(DR)", "balance", "", "38.20(DR)"),
        ("1,200.00 overdrawn", "balance", "", "1,200.00 overdrawn"),
        ("TOTAL9.00,", "total_amount", "TOTAL", "9.00"),
        ("EUR 9,00", "total_amount", "", "EUR 9,00"),
        ("01.03.-31.03.2026", "period_start", "", "01.03.-31.03.2026"),
        ("30 days from 14/09/2026", "due_date", "", "30 days from 14/09/2026"),
        ("C# Experts Ltd", "vendor_name", "", "C# Experts Ltd"),
        ("No.5 Jalan Raja", "vendor_address", "", "No.5 Jalan Raja"),
        ("[1758]", "item_code", "", "1758"),
        ("Acme Ltd.,", "vendor_name", "", "Acme Ltd."),
        ("Cable: 5 m", "description", "", "Cable: 5 m"),
        ("https://acme.example", None, "", "https://acme.example"),
        ("12:30", None, "", "12:30"),
    ],
)
def test_a_fields_text_leaves_out_its_key(text, label, key, value):
    assert split_off_key(text, label) == (key, value)


@pytest.mark.parametrize(
    ("word", "label", "parts"),
    [
        ("2X11.80", "unit_price", {"quantity": "2", "unit_price": "11.80"}),
        ("1.5kg", "quantity", {"quantity": "1.5", "unit": "kg"}),
        ("3x", "quantity", {"quantity": "3"}),
    ],
)
def test_one_word_can_hold_two_parts_of_an_item(word, label, parts):
    item = parts_to_item([FoundSpan([0], label, 1)], SpanWriter(record_to_page(rows_to_words([[word]])), np.arange(1)))
    assert {name: span.text for name, span in item.items()} == parts


def test_of_two_prices_the_one_that_multiplies_out_wins():
    writer = SpanWriter(record_to_page(rows_to_words([["6", "10,50", "10,00", "60,00"]])), np.arange(4))
    guesses = [("quantity", 0.9), ("unit_price", 0.9), ("unit_price", 0.6), ("amount", 0.9)]
    parts = [FoundSpan([word], label, chance, chances={label: chance}) for word, (label, chance) in enumerate(guesses)]
    assert parts_to_item(parts, writer)["unit_price"].text == "10,00"


def test_a_colon_after_a_complete_key_is_the_values():
    assert split_off_key("RE:2026-4", "invoice_number", key="Invoice no.:") == ("", "RE:2026-4")


REPORT, BILL = {"other": 0.9, "invoice": 0.1, "credit_note": 0}, {"other": 0.1, "invoice": 0.6, "credit_note": 0.3}


@pytest.mark.parametrize(
    ("pages", "kind"),
    [
        ([REPORT, BILL] + [REPORT] * 20, "invoice"),
        ([REPORT] * 20 + [BILL], "other"),
        ([{"other": 0, "invoice": 0.3, "credit_note": 0.7}, BILL, BILL], "credit_note"),
        ([], None),
    ],
)
def test_the_first_business_page_gives_the_type(pages, kind):
    assert choose_type(pages) == kind


def amount(label, text, confidence, word):
    return KeyValue(
        text=text, value=Decimal(text), label=label, page=1, bbox=[0] * 4, confidence=confidence, words=[word]
    )


def chosen(pairs, guesses=()):
    document = Document(source=None, pages=[], tables=[], key_values=pairs)
    fill_fields(document, guesses)
    assert all(any(field is pair for pair in document.key_values) for field in document.fields.values())
    return {label: field.text for label, field in document.fields.items()}


def test_of_two_totals_the_one_that_adds_up_wins():
    pairs = [amount("subtotal", "100", 0.9, 0), amount("tax_amount", "20", 0.9, 1)]
    pairs += [amount("total_amount", "150", 0.9, 2), amount("total_amount", "120", 0.6, 3)]
    assert chosen(pairs)["total_amount"] == "120"


def test_vendor_and_customer_are_not_one_party():
    names = [("vendor_name", "Acme Ltd", 0.99), ("customer_name", "ACME LTD", 0.9), ("customer_name", "Jo Bloggs", 0.6)]
    pairs = [KeyValue(text=text, label=label, page=1, bbox=[], confidence=chance) for label, text, chance in names]
    assert chosen(pairs) == {"vendor_name": "Acme Ltd", "customer_name": "Jo Bloggs"}


@pytest.mark.parametrize(("text", "fields"), [("100", {"subtotal": "100"}), ("90", {})])
def test_a_second_guess_counts_only_if_it_adds_up(text, fields):
    pairs = [amount(None, text, 0.7, 0), amount("tax_amount", "20", 0.9, 1), amount("total_amount", "120", 0.9, 2)]
    assert chosen(pairs, [amount("subtotal", text, 0.3, 0)]) == fields | {"tax_amount": "20", "total_amount": "120"}


def test_the_clues_mark_sums_and_products_however_figures_are_spelt():
    rows = [
        ["Rope", "4", "312,50", "1 250,00"],
        ["Net", "", "", "1 250,00"],
        ["Tax", "", "", "237,50"],
        ["Due", "", "", "1.487,50"],
    ]
    page = record_to_page(rows_to_words(rows))
    clues = page_to_clues(page, page_to_layout(page))["clues"]
    assert [word for word, row in zip(page.words, clues, strict=True) if row[0]] == ["1.487,50"]
    assert clues[3:5, 3].tolist() == [1, 1] and not clues[:3, 3].any()


def test_a_spelling_ignores_case_accents_and_the_values_of_digits():
    assert spelling("ÉCHÉANCE-2026") == spelling("echeance-1999") != spelling("echeance-99")


@pytest.mark.parametrize(
    ("row", "label", "said", "whole"),
    [
        (["Total", "1 234,50"], "total_amount", [2], "1 234,50"),
        (["Refund", "- 7.50"], "total_amount", [2], "- 7.50"),
        (["Total - 7.50", ""], "total_amount", [2], "7.50"),
        (["Balance", "12.00 DR"], "closing_balance", [1], "12.00 DR"),
        (["Refund", "- $ 7.50"], "total_amount", [3], "- $ 7.50"),
        (["Balance", "12.00 EUR CR"], "closing_balance", [1], "12.00 EUR CR"),
        (["IBAN", "NL20 INGB 0001 2345 67"], "iban", [1, 2, 5], "NL20 INGB 0001 2345 67"),
    ],
)
def test_a_span_never_lacks_its_sign_its_thousands_or_its_middle(row, label, said, whole):
    page = record_to_page(rows_to_words([row]))
    (span,) = with_whole_spans(
        FoundFields([FoundSpan(said, label, 1)]), np.full(9, 0.9), page, page_to_layout(page)
    ).pairs
    assert " ".join(page.words[word] for word in span.words) == whole


def row_to_item(row, *guesses):
    parts = [FoundSpan([word], label, chance, chances={label: chance}) for word, (label, chance) in enumerate(guesses)]
    item = parts_to_item(parts, SpanWriter(record_to_page(rows_to_words([row])), np.arange(len(row))))
    return [span.text for span in item.values()]


def test_a_product_never_displaces_a_much_surer_amount_nor_a_pack_size_the_price():
    guesses = [("quantity", 0.9), ("unit_price", 0.9), ("amount", 0.3), ("amount", 0.99)]
    assert row_to_item(["2", "50.00", "100.00", "90.00"], *guesses) == ["2", "50.00", "90.00"]
    assert row_to_item(["12.00", "6x0.75"], ("unit_price", 1), ("quantity", 1)) == ["12.00", "6x0.75"]


def test_two_rows_that_are_linked_as_one_item_keep_both_amounts():
    page = record_to_page(rows_to_words([["Rope", "100.00"], ["tarred", ""], ["Chain", "21.00"]]))
    labels = ["description", "amount", "description", "description", "amount"]
    parts = [FoundSpan([word], label, 0.9) for word, label in enumerate(labels)]
    items = parted_at_amounts(parts, page.places[:, 1].tolist())
    assert [[part.words for part in item] for item in items] == [[[0], [1], [2]], [[3], [4]]]


def test_a_cell_that_the_model_left_out_takes_its_columns_label():
    table = [
        FoundCell([2 * row + col], range(row, row + 1), range(col, col + 1), 1) for row in range(3) for col in range(2)
    ]
    items = [[FoundSpan([0], "description", 1), FoundSpan([1], "amount", 1)], [FoundSpan([3], "amount", 1)]]
    second = with_rows_completed(FoundFields([], items), [table])[1]
    assert [(part.label, part.words) for part in second] == [("amount", [3]), ("description", [2])]


def test_digits_that_are_surely_the_keys_are_not_a_figures_thousands():
    page = record_to_page(rows_to_words([["VAT 20 125,00"]]))
    found = FoundFields([FoundSpan([2], "tax_amount", 1)])
    assert with_whole_spans(found, np.array([1, 1, 0]), page, page_to_layout(page)).pairs[0].words == [2]


def test_a_sure_total_stays_although_a_doubtful_one_adds_up():
    pairs = [amount("subtotal", "100", 0.9, 0), amount("tax_amount", "20", 0.9, 1)]
    pairs += [amount("total_amount", "120", 0.5, 2), amount("total_amount", "135", 0.99, 3)]
    assert chosen(pairs)["total_amount"] == "135"


def test_a_barcode_is_the_code_only_where_there_is_no_other():
    assert row_to_item(["4006381333931", "RP-220"], ("item_code", 0.9), ("item_code", 0.6)) == ["RP-220"]
    assert row_to_item(["4006381333931"], ("item_code", 0.9)) == ["4006381333931"]


@pytest.mark.parametrize(("header", "code"), [("Art.-Nr.", "RP-220"), ("Batch", "4006381333931")])
def test_a_barcode_gives_way_to_a_code_under_an_article_number(header, code):
    page = record_to_page(rows_to_words([[header, "EAN"], ["RP-220", "4006381333931"]]))
    writer, parts = SpanWriter(page, np.arange(4)), [FoundSpan([3], "item_code", 0.9)]
    kinds = ["column_header"] * 2 + ["content"] * 2
    table = [FoundCell([n], range(n // 2, n // 2 + 1), range(n % 2, n % 2 + 1), 1, kinds[n]) for n in range(4)]
    add_own_codes([parts], [table], writer)
    assert parts_to_item(parts, writer)["item_code"].text == code


def test_a_tax_in_brackets_beside_a_positive_total_has_no_value():
    tax = replace(amount("tax_amount", "-20", 0.9, 0), text="(20)")
    assert chosen([tax, amount("total_amount", "120", 0.9, 1)])["tax_amount"] == "(20)" and tax.value is None


@pytest.mark.parametrize(("label", "kind", "count"), [("vendor_name", "other", 0), ("invoice_number", "invoice", 1)])
def test_a_name_alone_does_not_make_an_invoice(label, kind, count):
    document = Document(source=None, pages=[], tables=[], key_values=[amount(label, "17", 0.9, 0)])
    finish(document, [BILL], [], Evidence())
    assert (document.document_type, len(document.fields)) == (kind, count)


def test_a_fine_tunes_own_kind_of_document_keeps_our_fields_too():
    pairs = [amount("vendor_name", "17", 0.9, 0), amount("vessel", "18", 0.9, 1)]
    document = Document(source=None, pages=[], tables=[], key_values=pairs)
    finish(document, [BILL], [], Evidence())
    assert (document.document_type, [*document.fields]) == ("other", ["vendor_name", "vessel"])


def test_a_sum_that_includes_the_tax_is_not_the_tax():
    pairs = [amount("tax_amount", "64.13", 0.9, 0), amount("total_amount", "64.15", 0.9, 1)]
    assert chosen([*pairs, amount("tax_amount", "3.63", 0.6, 2)])["tax_amount"] == "3.63"
