import random

import pytest
from pytest import approx

from spatial_modernbert.metric import score_trees
from spatial_modernbert.metric.cell_matching import match_cells
from spatial_modernbert.metric.teds import ScoredCell


def cell(row, col, text, kind, **keys):
    return {"row": row, "col": col, "text": text, "kind": kind, **keys}


def statement():
    cells = [
        cell(0, 1, "2024", "column_header", parent=None, col_span=2),
        cell(0, 3, "2025", "column_header", parent=None, col_span=2),
        cell(1, 0, "(in millions)", "caption"),
        cell(1, 1, "Plan", "column_header", parent=0),
        cell(1, 2, "Actual", "column_header", parent=0),
        cell(1, 3, "Plan", "column_header", parent=1),
        cell(1, 4, "Actual", "column_header", parent=1),
        cell(2, 0, "Costs", "row_header", parent=None),
        cell(3, 0, "Rent", "row_header", parent=7),
        *(cell(3, col, "5", "content", caption=2) for col in range(1, 5)),
    ]
    return {"title": "Budget", "cells": cells}


def score(predicted, true=None):
    return score_trees([{"tables": [predicted]}], [{"tables": [true or statement()]}])


def edited(changes):
    table = statement()
    for index, keys in changes.items():
        table["cells"][index] |= keys
    return table


def test_a_right_table_is_perfect_in_any_place_of_the_grid():
    moved = statement() | {"title": "BUDGET:"}
    for one in moved["cells"]:
        one["row"], one["col"] = one["row"] + 5, one["col"] + 2
    scores = score(moved)
    counts = [scores.pop(name) for name in ("cells", "column_links", "row_links", "caption_links", "titles")]
    assert counts == [13, 4, 1, 4, 1]
    assert set(scores.values()) == {1}


def test_the_wrong_one_of_two_parents_costs_a_true_and_a_false_pair():
    scores = score(edited({5: {"parent": 0}, 6: {"parent": None}}))
    assert (scores["column_link_precision"], scores["column_link_recall"]) == approx((2 / 3, 2 / 4))
    assert (scores["false_pair_precision"], scores["false_pair_recall"]) == approx((3 / 5, 3 / 4))
    assert (scores["pair_accuracy"], scores["pair_macro_f1"]) == approx((5 / 8, (4 / 7 + 6 / 9) / 2))
    assert scores["row_link_f1"] == scores["kind_macro_f1"] == 1


def test_a_caption_called_a_header_costs_both_kinds():
    scores = score(edited({2: {"kind": "column_header"}, 9: {"caption": None}}) | {"title": "Plan"})
    assert (scores["caption_f1"], scores["column_header_precision"]) == approx((0, 6 / 7))
    assert (scores["kind_accuracy"], scores["kind_macro_f1"]) == approx((12 / 13, (12 / 13 + 2) / 4))
    assert (scores["caption_link_f1"], scores["title_accuracy"]) == approx((6 / 7, 0))


def test_a_misread_cell_is_a_miss_and_a_false_alarm_with_its_links():
    scores = score(edited({1: {"text": "2025 Total"}}))
    assert (scores["cells_found"], scores["column_header_f1"]) == approx((12 / 13, 5 / 6))
    assert (scores["column_link_precision"], scores["column_link_recall"], scores["pair_accuracy"]) == (0.5, 0.5, 0.5)


def test_missed_and_invented_tables_count():
    page, blank = {"tables": [statement()]}, {"tables": []}
    scores = score_trees([page, blank, page, page], [page, page, blank, blank])
    assert (scores["row_link_precision"], scores["row_link_recall"]) == approx((1 / 3, 1 / 2))
    assert (scores["content_f1"], scores["title_accuracy"]) == (0.4, 0.5)


def test_a_missing_parent_is_not_scored_but_a_null_one_is():
    true = statement()
    del true["cells"][5]["parent"]
    assert score(edited({5: {"parent": 0}}), true)["column_link_f1"] == 1
    assert score(statement(), edited({5: {"parent": None}}))["column_link_precision"] == 0.75


def test_extra_rows_are_no_false_links_where_rows_have_no_tree():
    unlabelled, extra = statement(), statement()
    del unlabelled["cells"][7]["parent"], unlabelled["cells"][8]["parent"]
    extra["cells"].append(cell(4, 0, "Heat", "row_header", parent=7))
    pages = [[{"tables": [table]}, {"tables": [statement()]}] for table in (extra, unlabelled)]
    assert score_trees(*pages)["row_link_f1"] == 1
    assert score(extra)["row_link_precision"] == 0.5


def test_null_kinds_score_nothing_as_a_prediction_and_are_unlabelled_as_a_reference():
    nulls = edited({index: {"kind": None, "parent": None, "caption": None} for index in range(13)}) | {"title": None}
    scores = score(nulls)
    assert (scores["cells_found"], scores["kind_macro_f1"], scores["pair_macro_f1"]) == (1, 0, 0)
    assert score(statement(), nulls) == {"cells": 0, "titles": 0, "column_links": 0, "row_links": 0, "caption_links": 0}


def test_the_macro_average_is_over_the_kinds_of_the_references():
    scores = score(statement(), edited({2: {"kind": "column_header"}}))
    assert "caption_f1" not in scores
    assert scores["kind_macro_f1"] == approx((12 / 13 + 2) / 3)


def test_blank_cells_do_not_upset_the_indices_of_parents():
    table = statement()
    for one in table["cells"]:
        one |= {name: one[name] + 1 for name in ("parent", "caption") if one.get(name) is not None}
    table["cells"].insert(0, cell(0, 0, " ", "column_header"))
    assert score(table)["column_link_f1"] == score(statement(), table)["caption_link_f1"] == 1


def grid(rows):
    return [ScoredCell(r, c, 1, 1, text) for r, row in enumerate(rows) for c, text in enumerate(row) if text]


def test_repeated_texts_keep_their_partners_when_two_rows_merge():
    true = grid([["Men", "0"], ["Total", "0"], ["Women", "0"], ["Total", "0"]])
    predicted = grid([["Men Total", "0 0"], ["Women", "0"], ["Total", "0"]])
    assert match_cells(predicted, true) == {2: 4, 3: 5, 4: 6, 5: 7}


def test_a_repeated_text_far_from_its_place_is_another_cell():
    true = grid([["a", "0"], ["b", "0"], ["c"], ["d"], ["e"], ["f"]])
    predicted = grid([["a", "0"], ["b"], ["c"], ["d"], ["e"], ["f", "0"]])
    assert match_cells(predicted, true) == {0: 0, 1: 1, 2: 2, 3: 4, 4: 5, 5: 6, 6: 7}


@pytest.mark.parametrize("seed", range(5))
def test_two_thousand_repeating_cells_survive_lost_and_added_lanes(seed):
    chance = random.Random(seed)
    rows = [["", *(f"c{c}" for c in range(9))]] + [[f"r{r}", *chance.choices("01-", k=9)] for r in range(199)]
    lost, gap_row, gap_col = chance.randrange(1, 200), chance.randrange(200), chance.randrange(10)
    true = grid(rows)
    kept = [index for index, one in enumerate(true) if one.row != lost]
    chance.shuffle(kept)
    predicted = [
        one._replace(row=one.row - (one.row > lost) + 3 * (one.row >= gap_row), col=one.col + (one.col >= gap_col))
        for one in (true[index] for index in kept)
    ]
    assert match_cells(predicted, true) == dict(enumerate(kept))
