import pytest

from spatial_modernbert.metric import list_misses, score_entities, score_fields, score_tags


def span(text, value=None, value_type="number"):
    return {"text": text, "value": value, "value_type": value_type}


def text(printed):
    return span(printed, printed, "text")


def is_right(label, got, expected, **others):
    scores = score_fields([{"fields": {label: got}}], [{"fields": {label: expected, **others}}])
    return scores["exact_match_by_label"][label] == 1


def item(description, amount):
    return {"description": text(description), "amount": span(amount, amount)}


def test_tags_are_averaged_by_class_and_by_count():
    scores = score_tags([["O", "O", "B-a", "B-b"], ["B-a"], ["B-c"]], [["O", "O", "O", None], ["B-a"], None])
    assert scores == pytest.approx(
        {"macro_precision": 3 / 4, "macro_recall": 5 / 6, "macro_f1": 11 / 15, "tokens": 4}
        | {"weighted_precision": 7 / 8, "weighted_recall": 3 / 4, "weighted_f1": 23 / 30}
    )


def test_an_invented_tag_is_a_class():
    assert score_tags([["O", "B-a"]], [["O", "O"]])["macro_precision"] == 0.5


def test_nothing_labelled_gives_no_score():
    assert score_tags([["O"]], [[None]]) == {"tokens": 0}
    assert score_fields([{"line_items": [item("Nut", "1")]}], [{}]) == {"fields": 0, "line_items": 0}
    assert score_entities([{"entities": []}], [{}]) == {}


def test_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match="2 predictions but 1 references"):
        score_tags([["O", "O"]], [["O"]])


@pytest.mark.parametrize(
    ("expected", "got", "right"),
    [
        ("4.053,67", span("€ 4.053,67", "4053.67"), True),
        ("$4.11", span("4.11"), True),
        ("27946", span("27 946,00", "27946.00"), True),
        ("33 535,20", span("33535.2"), True),
        ("15.00%", span("15 %", "15"), True),
        ("1,0000", span("1", "1"), True),
        ("0,052", span(".052"), True),
        ("Rs.1,23,456.50", span("123'456.5"), True),
        ("Rs.50", span("50,-"), True),
        ("-7.50", span("(7.50)"), True),
        ("−$7.50", span("7,50-"), True),
        ("1,234", span("1,234"), True),
        ("1,234", span("1,234", "1234"), True),
        ("free", text("Free"), True),
        (span("1,234", "1234"), span("1234.00", "1234.00"), True),
        (span("1,234", "1234"), span("1,234", "1.234"), False),
        ("1,234", span("1234", "1234"), False),
        ("1234", span("1,234"), False),
        ("1.234", span("12.34", "12.34"), False),
        ("1,0000", span("1,0000", "10000"), False),
        ("4.053,67", span("4.053,67", "4.05367"), False),
        ("-7.50", span("7.50"), False),
        ("7.50", span("7.50", "-7.50"), False),
        ("12", span("1 2"), False),
        ("12.03", span("12.03", "2026-03-12", "date"), False),
        ("1.2.3", span("123", "123"), False),
    ],
)
def test_numbers_match_by_value(expected, got, right):
    assert is_right("total_amount", got, expected) is right


def test_a_documents_other_figures_settle_an_ambiguous_one():
    assert is_right("quantity", span("1.234", "1234"), "1.234", subtotal="9,50")
    assert not is_right("quantity", span("1.234", "1.234"), "1.234", subtotal="9,50")


@pytest.mark.parametrize(
    ("label", "expected", "got", "right"),
    [
        ("iban", "FR99 3122", text("fr993122"), True),
        ("invoice_number", "007", span("7", "7"), False),
        ("invoice_number", "A-17", text("A-171"), False),
        ("currency", "€", text("$"), False),
        ("vendor_name", "Acme", text("ACME Ltd."), True),
        ("description", "Hex bolt M8", text("bolt"), True),
        ("description", "Hex bolt M8", text(""), False),
        ("description", "Hex-bolt", text("-"), False),
        ("vendor_address", "1 High St", text("1 High St, Leeds"), False),
        ("weight", "1.50", span("1.5", "1.5"), True),
        ("weight", "1.50", text("1.5"), False),
        ("due_date", "01/02/26", span("01/02/26", "2026-01-02", "date"), True),
        ("due_date", span("01/02/26", "2026-02-01", "date"), span("01/02/26", "2026-01-02", "date"), False),
    ],
)
def test_the_label_decides_how_to_match(label, expected, got, right):
    assert is_right(label, got, expected) is right


def test_field_scores_count_only_what_is_listed():
    got = {"fields": {"po_number": text("A-17"), "subtotal": span("9.00", "9.00"), "bic": text("X")}}
    listed = {"id": "order", "fields": {"po_number": "A-17", "subtotal": "8.00", "iban": "DE1", "due_date": "1 May"}}
    assert score_fields([got], [listed]) == {
        "fields": 4,
        "line_items": 0,
        "field_accuracy": 0.5,
        "value_accuracy": 0.5,
        "exact_match": 0.25,
        "levenshtein_similarity": 0.4375,
        "exact_match_by_label": {"due_date": 0, "iban": 0, "po_number": 1, "subtotal": 0},
    }
    assert [tuple(miss.values()) for miss in list_misses([got], [listed])] == [
        ("order", None, "subtotal", "8.00", "9.00", "9.00"),
        ("order", None, "iban", "DE1", None, None),
        ("order", None, "due_date", "1 May", None, None),
    ]


@pytest.mark.parametrize(("document_type", "score"), [("purchase_order", 1), ("invoice", 0)])
def test_an_orders_date_may_be_listed_as_the_invoice_date(document_type, score):
    got = {"document_type": document_type, "fields": {"po_date": text("1 May")}}
    assert score_fields([got], [{"fields": {"invoice_date": "1 May"}}])["exact_match"] == score


def test_line_items_are_paired_one_to_one_in_any_order():
    got = {"line_items": [item("Bolt M8", "2"), item("Bolt M6", "2"), item("Nut", "5"), item("Total", "9")]}
    listed = [{"description": "Bolt"}, {"description": "Bolt M8", "amount": "2,00"}, item("Nut", "4")]
    pair = [got, got], [{"line_items": listed}, {}]
    assert score_fields(*pair) == pytest.approx(
        {"fields": 0, "line_items": 3, "line_item_precision": 1 / 2, "line_item_recall": 2 / 3, "line_item_f1": 4 / 7}
    )
    assert [tuple(miss.values()) for miss in list_misses(*pair)] == [
        (0, 2, "amount", "4", "5", "5"),
        (0, None, "line_item", None, "Total | 9", None),
    ]


def test_one_predicted_item_answers_one_listed_item():
    scores = score_fields([{"line_items": [item("Nut", "4")]}], [{"line_items": [item("Nut", "4")] * 2}])
    assert scores["line_item_recall"] == 0.5


def test_entities_need_their_label_and_links_only_their_words():
    def record(entities, links):
        return {"entities": [{"label": label, "words": words} for label, words in entities], "links": links}

    got = record([("other", [2]), ("question", [1, 0]), ("answer", [4])], [[1, 0], [1, 2]])
    true = record([("question", [0, 1]), ("answer", [2]), ("question", [3]), ("answer", [4, 5])], [[0, 1], [0, 1]])
    assert score_entities([got], [true]) == pytest.approx(
        {"entity_precision": 1 / 3, "entity_recall": 1 / 4, "entity_f1": 2 / 7, "entities": 4}
        | {"link_precision": 1 / 2, "link_recall": 1, "link_f1": 2 / 3, "links": 1}
    )
