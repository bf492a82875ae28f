import copy
import json
import re
from random import Random

import datasets
import numpy as np
import pytest
from pytest import approx

from conftest import ROOT
from spatial_modernbert.inference.targets import COLUMN_TAGS, IGNORE, ROW_TAGS, tag_names
from spatial_modernbert.metric import score
from spatial_modernbert.metric.field_matching import is_match, match_all
from spatial_modernbert.training.generator import draw_pdf, generate_page
from spatial_modernbert.training.generator.long_documents import short_document


def grid(*rows, **first):
    cells = [{"row": r, "col": c, "text": text} for r, row in enumerate(rows) for c, text in enumerate(row) if text]
    return {"cells": [cells[0] | first, *cells[1:]]}


def page(*lines, **keys):
    """Each word is 10 wide and 5 high, on a pitch of 20 by 10."""
    placed = [(word, 20 * x, 10 * y) for y, line in enumerate(lines) for x, word in enumerate(line.split())]
    return {"words": [word for word, _, _ in placed], "boxes": [[x, y, x + 10, y + 5] for _, x, y in placed], **keys}


def span(label, *words, **keys):
    return {"label": label, "words": list(words), **keys}


def pick(scores, names):
    return [scores.get(name) for name in names.split()]


def shares(scores):
    """Without the counts."""
    flat = {
        f"{name}.{key}": own for name in scores if isinstance(scores[name], dict) for key, own in scores[name].items()
    }
    return {name: own for name, own in (scores | flat).items() if isinstance(own, float)}


COSTS = grid(["Item", "Cost"], ["Rent", "-1.50"])
YEAR = grid(["Year", ""], ["1", "2"], col_span=2)


def test_simple_and_complex_tables_are_reported_apart():
    found = [grid(["Item", "Cost"], ["Rent", "1.50"]), grid(["Year", ""], ["1", "2"])]
    assert score([{"tables": found}, {"tables": [COSTS]}], [{"tables": [YEAR, COSTS]}, {"tables": [COSTS]}]) == approx(
        {"teds": (34 / 35 + 5 / 7 + 1) / 3, "teds_simple": (34 / 35 + 1) / 2, "teds_complex": 5 / 7}
        | {"teds_structure": (2 + 5 / 7) / 3, "teds_structure_simple": 1, "teds_structure_complex": 5 / 7}
        | {"adjacency_precision": 8 / 10, "adjacency_recall": 8 / 11, "adjacency_f1": 16 / 21}
        | {"exact_tables": 1 / 3, "exact_documents": 1 / 2}
        | {"tables": 3, "simple_tables": 2, "complex_tables": 1, "table_documents": 2}
    )


def test_an_invented_table_spoils_its_document_but_is_neither_simple_nor_complex():
    scores = score([{"tables": [COSTS, YEAR]}], [{"tables": [COSTS]}])
    assert pick(scores, "teds teds_simple teds_complex exact_tables exact_documents") == [0.5, 1, None, 1, 0]


def test_a_table_of_one_wrong_cell_is_not_exact():
    assert pick(score([grid(["5"])], [grid(["6"])]), "exact_tables teds_structure adjacency_f1") == [0, 1, None]


def test_the_options():
    scores = score([grid(["ITEM", "Cost"], ["Rent", "1.50"])], [COSTS], with_teds=False, cell_text="letters_and_digits")
    assert scores["exact_tables"] == 1
    assert not [name for name in scores if "teds" in name]


def test_a_measure_with_nothing_to_judge_is_left_out():
    empty = page("Dear Sir", tables=[], key_values=[], fields={}, line_items=[])
    assert score([], []) == score([empty], [empty]) == score([COSTS], [{"tables": None}]) == {}
    assert score([COSTS], [{"tables": [], "pages": [], "error": "it is no PDF"}]) == {}
    assert shares(score([COSTS], [{"tables": []}])) == dict.fromkeys(
        ["teds", "teds_structure", "exact_documents", "adjacency_precision", "adjacency_f1"], 0
    )


def test_each_record_counts_only_for_what_it_annotates():
    found = {"tables": [COSTS], "fields": {"iban": "DE1"}, "line_items": [{"amount": "2"}], "document_type": "receipt"}
    truths = [{"tables": [COSTS]}, {"fields": {"iban": "DE1", "bic": None}}, {"line_items": [{"amount": 2}]}]
    scores = score([found] * 5, [*truths, {"line_items": []}, {"document_type": "invoice"}])
    assert pick(scores, "teds tables exact_match fields line_item_precision line_item_recall") == [1, 1, 1, 1, 0.5, 1]
    assert pick(scores, "document_type_accuracy field_f1 entity_f1") == [0, None, None]


def test_a_file_that_could_not_be_read_found_nothing():
    truth = page("Total 5", key_values=[span("total_amount", 1, key_words=[0])], tables=[COSTS])
    scores = score([{"pages": [], "tables": [], "error": "it is no PDF"}], [truth])
    assert pick(scores, "teds exact_match entity_f1 link_f1") == [0, 0, 0, 0]
    assert scores["label_head"]["weighted_recall"] == 0.5


def test_kinds_and_parents():
    def tree(parent, kind):
        table = grid(["Year", ""], ["Plan", "Actual"], ["Costs", ""], ["Rent", "5"])
        kinds = ["column_header"] * 3 + ["row_header"] * 2 + [kind]
        for cell, own, above in zip(table["cells"], kinds, [None, 0, parent, None, 3, None], strict=True):
            cell |= {"kind": own, "parent": above}
        return table

    scores = score([tree(None, "caption")], [tree(0, "content")])
    names = (
        "kind_accuracy kind_macro_f1 parent_precision parent_recall column_link_recall row_link_f1 caption_f1 titles"
    )
    assert pick(scores, names) == approx([5 / 6, 2 / 3, 1, 2 / 3, 1 / 2, 1, None, None])


def test_cells_may_be_given_by_their_words_in_any_order():
    cells = [{"row": 0, "col": 0, "words": [1, 0]}, {"row": 0, "col": 1, "words": [2]}]
    truth = page("Net rent 5", tables=[{"cells": cells}])
    found = copy.deepcopy(truth)
    found["tables"][0]["cells"][0]["text"], found["tables"][0]["cells"][0]["words"] = "Net rent", [0, 1]
    assert score([found], [truth])["exact_tables"] == score([grid(["Net rent", "5"])], [found])["exact_tables"] == 1
    found["words"][2] = "S"
    assert score([found], [truth])["exact_tables"] == 0


@pytest.mark.parametrize(
    "truth",
    [
        {"fields": {"total_amount": "1.204,50"}, "line_items": [{"description": "Hex bolt", "amount": 2}]},
        {"fields": {"total_amount": 1204.5}, "line_items": [[span("description", 2), span("description", 3)]]},
        {"fields": {"total_amount": {"value": "1204.5"}}, "line_items": [[{"label": "amount", "text": "2"}]]},
        {"key_values": [span("total_amount", 1)], "line_items": [{"amount": {"words": [4]}}]},
        {"fields": json.dumps({"total_amount": "1204.50"}), "line_items": np.array([{"amount": np.float64(2)}])},
    ],
)
def test_fields_and_items_in_each_form(truth):
    truth = page("Total 1,204.50", "Hex bolt 2.00") | truth
    right = {"fields": {"total_amount": "1,204.50"}, "line_items": [{"description": "Hex bolt", "amount": "2.00"}]}
    wrong = {"fields": {"total_amount": "120,450"}, "line_items": [{"description": "Nut", "amount": "200"}]}
    assert pick(score([right], [truth]), "exact_match line_item_f1") == [1, 1]
    assert pick(score([wrong], [truth]), "exact_match line_item_f1") == [0, 0]


@pytest.mark.parametrize(
    ("label", "got", "listed", "right"),
    [
        ("fee", "7.50", "-7.50", 0),
        ("fee", "750", "7.50", 0),
        ("fee", "7.50", 7.5, 1),
        ("ship_by", {"text": "14/09/26", "value": "2026-09-14", "value_type": "date"}, "2026-09-14", 1),
        ("ship_by", {"text": "14/09/26", "value": "2026-09-14", "value_type": "date"}, "2026-09-15", 0),
    ],
)
def test_a_users_own_labels(label, got, listed, right):
    assert score([{"fields": {label: got}}], [{"fields": {label: listed}}])["exact_match"] == right


def bill():
    def pair(label, word, text, value):
        own = {"text": text, "value": value, "value_type": "number", "confidence": 0.9, "page": 1}
        return span(label, word, key_words=[word - 1], bbox=sheet["boxes"][word], **own)

    sheet = page("Net 8.00", "Total 9.60", "Paid 5.00")
    pairs = [
        pair("subtotal", 1, "8.00", "8.00"),
        pair("total_amount", 3, "9.60", "9.60"),
        pair(None, 5, "5.00", "5.00"),
    ]
    return {"pages": [sheet], "key_values": pairs, "fields": {own["label"]: dict(own) for own in pairs[:2]}}


@pytest.mark.parametrize(
    ("index", "change", "by_label", "precision"),
    [
        (0, {}, {"subtotal": 1, "total_amount": 1}, 1),
        (0, {"label": "shipping"}, {"shipping": 0, "total_amount": 1}, 0.5),
        (0, {"label": None}, {"total_amount": 1}, 0.5),
        (2, {"label": "discount"}, {"discount": 0, "subtotal": 1, "total_amount": 1}, 1),
        (1, {"words": [5]}, {"subtotal": 1, "total_amount": 0}, 0.5),
        (1, {"text": "9.80"}, {"subtotal": 1, "total_amount": 0}, 0.5),
        (1, {"text": "-9.60"}, {"subtotal": 1, "total_amount": 0}, 0.5),
        (1, {"value": "960"}, {"subtotal": 1, "total_amount": 0}, 0.5),
    ],
)
def test_a_correction_of_key_values_alone_is_the_truth(index, change, by_label, precision):
    corrected = bill()
    corrected["key_values"][index] |= change
    assert pick(score([bill()], [corrected]), "exact_match_by_label field_precision") == [by_label, precision]
    assert set(shares(score([corrected], [corrected])).values()) == {1}


def test_a_date_that_was_typed_in_the_demo_keeps_its_value():
    def letter(text, **keys):
        return page(
            "14/09/26", key_values=[span("due_date", 0, text=text, value="2026-09-14", value_type="date", **keys)]
        )

    assert score([letter("14/09/26")], [letter("14 Sep 2026", corrected=True)])["exact_match"] == 1
    assert score([letter("14/09/26")], [letter("15/09/26")])["exact_match"] == 0


def test_any_pair_of_a_label_is_right_but_only_in_a_predictions_fields():
    truth = {"key_values": [{"label": "iban", "text": "DE1"}, {"label": "iban", "text": "DE2"}]}
    assert score([{"fields": {"iban": "DE2"}}], [truth])["exact_match"] == 1
    assert score([truth | {"fields": {}}], [truth])["exact_match"] == 0


def test_labels_that_were_not_annotated_are_not_held_against_a_prediction():
    truth = page("Net 8.00", "Total 9.60", "Paid 5.00", key_values=[span("subtotal", 1)])
    assert pick(score([bill()], [truth]), "field_precision entity_precision") == [0.5, 0.5]
    assert set(shares(score([bill()], [truth | {"known_labels": ["subtotal"]}])).values()) == {1}


def test_a_key_that_touches_a_value_is_no_part_of_it_but_a_sign_is():
    truth = page("No.:A17 -7.50", key_values=[span("po_number", 0), span("discount", 1)])
    found = truth | {"key_values": [span("po_number", 0, text="A17"), span("discount", 1, text="7.50")]}
    assert score([found], [truth])["exact_match_by_label"] == {"discount": 0, "po_number": 1}


FORM = page(
    "Date: 1 May",
    "Date: 2 May",
    entities=[span("question", 0), span("answer", 1, 2), span("question", 3), span("answer", 4, 5)],
    links=[[0, 1], [2, 3]],
    width=100,
    height=100,
)
SPAN_SCORES = "entity_precision entity_recall link_precision link_recall"


def test_a_documents_pairs_are_entities_and_a_key_without_a_label_is_a_wrong_one():
    pairs = [span("question", 0), span("answer", 1, 2, key_words=[0]), span("answer", 4, key_words=[3])]
    assert pick(score([{"key_values": pairs}], [FORM]), SPAN_SCORES) == [2 / 4, 2 / 4, 1 / 2, 1 / 2]


def test_other_words_are_matched_by_their_boxes():
    boxes = [[40, 20, 100, 30], [0, 20, 20, 30], [0, 0, 20, 10], [150, 150, 160, 160]]
    found = {"words": ["2May", "Date:", "Oate:", "Stamp"], "boxes": boxes, "width": 200, "height": 200}
    found["key_values"] = [span("answer", 0, key_words=[1]), span("question", 1), span("question", 2, 3)]
    scores = score([found], [FORM])
    assert pick(scores, SPAN_SCORES) == [2 / 3, 2 / 4, 1, 1 / 2]
    assert scores["label_head"]["weighted_recall"] == approx(4 / 6)


@pytest.mark.parametrize(
    "found",
    [
        {"entities": [{"label": "answer", "text": "2 May"}, {"label": "question", "text": "Date"}], "links": [[1, 0]]},
        {"key_values": [{"label": "answer", "text": "2 May", "key": "Date"}, {"label": "question", "text": "Date"}]},
        {"words": ["2", "May", "Date:"], "entities": [span("answer", 0, 1), span("question", 2)], "links": [[1, 0]]},
        page("2 May Date:", entities=[span("answer", 0, 1), span("question", 2)], links=[[1, 0]]),
        {"entities": [span("answer", 0, 1, text="2 May"), span("question", 2, text="Date:")], "links": [[1, 0]]},
    ],
)
def test_indices_of_words_that_cannot_be_matched_give_way_to_text(found):
    scores = score([found, {}], [FORM, FORM])
    assert pick(scores, SPAN_SCORES) == [1, 2 / 8, 1, 1 / 4]
    assert "label_head" not in scores


def test_word_indices_count_by_page():
    def document(number):
        return {
            "pages": [page("Total 5", page=3), page("Total 5", page=4)],
            "key_values": [span("sum", 1, page=number)],
        }

    scores = score([document(3)], [document(4)])
    assert pick(scores, "entity_f1 exact_match") == [0, 1]
    assert pick(scores["label_head"], "tokens weighted_recall") == [4, 0.5]


def test_lists_of_tags():
    scores = score([{"row_tags": [0, 0, 1, 2, 1]}], [{"row_tags": [0, 0, 0, -100, 1]}])
    assert list(scores) == ["row_head"]
    assert pick(scores["row_head"], "macro_f1 weighted_f1 tokens") == approx([11 / 15, 23 / 30, 4])


def test_tags_follow_from_cells():
    def table(*cells):
        keys = "row", "col", "words", "kind"
        return page(
            "Item Cost", "Net 5", "rent", tables=[{"cells": [dict(zip(keys, own, strict=True)) for own in cells]}]
        )

    head = (0, 0, [0], "column_header"), (0, 1, [1], "column_header")
    truth = table(*head, (1, 0, [2, 4], "row_header"), (1, 1, [3], "content"))
    tags = {
        "column_tags": ["B-col_0", "B-col_1", "B-col_0", "B-col_1", "IB-col_0"],
        "row_tags": ["B-header_row", "I-header_row", "B-row", "I-row", "IB-row"],
    }
    assert set(shares(score([truth], [tags])).values()) == {1}
    split = table(*head, (1, 0, [2], "row_header"), (1, 1, [3], "content"), (2, 0, [4], "row_header"))
    scores = score([split], [truth])
    assert pick(scores["column_head"], "macro_precision macro_recall weighted_f1") == approx([5 / 9, 2 / 3, 0.72])
    assert scores["row_head"]["macro_f1"] == approx((3 + 2 / 3) / 5)
    for cell in truth["tables"][0]["cells"]:
        del cell["kind"]
    assert score([tags], [truth])["row_head"]["macro_f1"] == 1


def test_tags_from_spans_are_those_that_training_teaches(shipped):
    heads = {"label": tag_names(shipped.model.config.labels), "column": COLUMN_TAGS, "row": ROW_TAGS}
    pages, lists = [generate_page(seed, business_share=0.5).annotated() for seed in range(12)], []
    for own in pages:
        targets = shipped.processor.encode(own.page, **own.truth)
        words, firsts = np.unique(targets["word_ids"], return_index=True)
        lists.append({})
        for (head, names), key in zip(heads.items(), ["labels", "column_labels", "row_labels"], strict=True):
            lists[-1][f"{head}_tags"] = [
                None if tag == IGNORE else names[tag] for tag in targets[key][firsts[words >= 0]]
            ]
    scores = score(pages, lists)
    assert all(scores[f"{head}_head"]["weighted_f1"] > 0.997 for head in heads)


@pytest.fixture(scope="module")
def documents(shipped):
    """Generated pages, and documents whose tables are joined across pages."""
    pdfs = [draw_pdf([generate_page(seed, business_share=0.6)]) for seed in range(12)]
    pdfs += [draw_pdf(short_document(seed).canvases) for seed in (0, 2)]
    return [shipped.extract(pdf, words=True) for pdf in pdfs]


def without(value, keys):
    if isinstance(value, dict):
        return {key: without(own, keys) for key, own in value.items() if key not in keys}
    return [without(own, keys) for own in value] if isinstance(value, list) else value


@pytest.mark.parametrize(
    "keys", ["", "words key_words boxes", "text value value_type key", "bbox boxes fields", "key_values kind"]
)
def test_a_document_is_perfect_against_itself(documents, keys):
    for document in documents:
        record = without(document.to_dict(), keys.split())
        assert set(shares(score([record], [record])).values()) == {1}


def test_objects_json_and_rows_of_a_dataset_score_alike(documents):
    truths = [generate_page(seed, business_share=0.6).annotated() for seed in range(12)]
    expected = score(documents[:12], truths)
    assert min(pick(expected, "teds entity_f1 link_f1 exact_match line_item_f1 parent_f1")) > 0.8
    records = [{"words": own.page.words, "boxes": own.page.boxes.tolist()} | own.truth for own in truths]
    found = [document.to_dict() for document in documents[:12]]
    assert score(map(json.dumps, found), records) == expected
    assert score(*map(datasets.Dataset.from_list, (found, records))) == expected
    card = (ROOT / "hub_card" / "metric.md").read_text(encoding="utf-8")
    assert not [name for name in expected if f"`{name}`" not in card and f"`{name.rpartition('_')[0]}_*`" not in card]


def test_the_manuals_example(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(re.findall("```python\n(.*?)```", (ROOT / "docs" / "metric.md").read_text(), re.DOTALL)[0], names)
    assert names["scores"]["exact_match_by_label"] == {"due_date": 0, "invoice_number": 1, "total_amount": 1}


def test_a_list_that_a_dataset_keeps_as_columns():
    cells = {"row": [0, 0, 1, 1], "col": [0, 1, 0, 1], "text": ["Item", "Cost", "Rent", "-1.50"], "kind": None}
    assert score([COSTS], [{"tables": {"cells": [cells]}}])["exact_tables"] == 1


@pytest.mark.parametrize("label", ["amount", "description", "date", "item_code", "fee"])
def test_items_are_matched_as_if_every_pair_were_tried(label):
    rng = Random(label)
    texts = [
        "1,234",
        "1234",
        "1.234",
        "$1234.00",
        "-1234",
        "(1,234)",
        "12 34",
        "Bolt",
        "bolt M8",
        "",
        "-",
        "2026-01-02",
    ]
    values = [{}, {"value": None, "value_type": "number"}, {"value": "1234", "value_type": "number"}]
    values += [{"value": "2026-01-02", "value_type": "date"}, {"value": "1,234", "value_type": "text"}]
    got, listed = ([None] + [{"text": rng.choice(texts)} | rng.choice(values) for _ in range(50)] for _ in range(2))
    tried = [[bool(own) and is_match(label, other, own, ".,") for other in got] for own in listed]
    assert match_all(label, got, listed, ".,").tolist() == tried


def test_two_thousand_line_items():
    items = [{"description": f"Part {n:04}", "quantity": str(n % 7), "amount": f"{n}.50"} for n in range(2000)]
    found = [item | {"amount": "0.01"} if n % 10 == 3 else item for n, item in enumerate(items[:1000])][::-1]
    scores = score([{"line_items": found}], [{"line_items": items}])
    assert pick(scores, "line_item_precision line_item_recall") == [0.9, 0.45]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"tables": [grid(["a"], row="0")]}, "tables[0].cells[0].row must be a whole number from 0, not '0'"),
        ({"tables": [grid(["a"], col_span=0)]}, "tables[0].cells[0].col_span must be a whole number from 1, not 0"),
        ({"tables": [grid(["a"], col=None)]}, 'tables[0].cells[0] needs "col"'),
        ({"tables": [grid(["a"], text=None)]}, 'tables[0].cells[0] needs "text" or "words"'),
        ({"tables": [grid(["a"], text=None, words=[0])]}, 'tables[0].cells[0] needs "text", as neither side has'),
        ({"tables": [grid(["a"], parent=1)]}, "tables[0].cells[0].parent must be the index of one of its 1 cells"),
        ({"tables": [grid(["a"], kind="head")]}, "tables[0].cells[0].kind must be one of column_header,"),
        ({"tables": [grid(["a"], row_span=10**9)]}, "tables[0] has 1,000,000,000 rows, 1 columns"),
        ({"tables": [[["a"]]]}, "tables[0] must be an object, not [['a']]"),
        ({"tables": "<table>"}, "tables is text, but not JSON"),
        ({"tables": [{"bbox": [0, 0, 1, 1]}]}, 'tables[0] needs "cells"'),
        ({"fields": {"iban": ["DE1"]}}, "fields.iban must be text, not ['DE1']"),
        ({"fields": {"fee": {"value": "1,5", "value_type": "number"}}}, "fields.fee.value must be a decimal number"),
        ({"fields": {"fee": {"text": "€9.80", "value": "9.60"}}}, 'fields.fee has the text "€9.80" but the value'),
        ({"line_items": [[{"text": "5"}]]}, 'line_items[0][0] needs a "label"'),
        ({"line_items": [{}] * 10_001}, "line_items has 10,001 items, but the limit is 10,000"),
        (page("a", key_values=[span("iban", 1)]), "key_values[0].words points at word 1, but the page has 1 words"),
        (page("a", entities=[span("x", -1)]), "entities[0].words[0] must be a whole number from 0, not -1"),
        (page("a", entities=[span("x", 0)], links=[[0, 1]]), "links[0] must be the indices of two of its 1 entities"),
        (page("a b", row_tags=["O"]), "row_tags has 1 entries, but words has 2"),
        ({"pages": [page("a"), page("b")], "entities": [span("x", 0)]}, 'entities[0] needs a "page"'),
    ],
)
def test_a_malformed_record_is_named_with_its_key(record, message):
    with pytest.raises(ValueError, match=re.escape(f"references[1] (a.pdf): {message}")):
        score([{}, {}], [{}, record | {"source": "a.pdf"}])


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([{}], [], "there are 1 predictions but 0 references"),
        (COSTS, COSTS, "predictions must be a list of records, not dict"),
        ([None], [{}], "predictions[0]: the record must be an object, not None"),
        ([{"pages": [page("a"), page("b")]}], [page("a")], 'the number of "pages" is 1, but 2 in its prediction'),
        ([page("b", row_tags=["O"])], [page("a", row_tags=["O"])], 'row_tags are of other "words"'),
        ([{"row_tags": ["O"]}], [{"row_tags": ["O", "O"]}], "it has 2 words, but its prediction 1 row_tags"),
        ([FORM], [{"label_tags": [0, 1, 2, 0, 1, 2]}], "label_tags are O, B-name, I-name or IB-name, not '0'"),
        ([{"entities": [span("x", 0)]}], [{"entities": [{"label": "x", "text": "a"}]}], 'others only "text"'),
    ],
)
def test_sides_that_cannot_be_compared_are_refused(predictions, references, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        score(predictions, references)
