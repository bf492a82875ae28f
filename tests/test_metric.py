import pytest

from spatial_modernbert.metric import letters_and_digits, score_tables


def document(*tables):
    return {
        "tables": [
            {"cells": [{"row": r, "col": c, "text": text} for r, row in enumerate(rows) for c, text in enumerate(row)]}
            for rows in tables
        ]
    }


TRUE = [["Item", "Cost"], ["Rent", "-1.50"]]


def score(predicted, true=(TRUE,), **options):
    return score_tables([document(*predicted)], [document(*true)], **options)


def test_spaces_and_the_kind_of_dash_do_not_count():
    scores = score([[["Item", "Cost"], ["Rent......", "− 1.50"]]])
    assert scores == {
        "adjacency_f1": 1,
        "adjacency_precision": 1,
        "adjacency_recall": 1,
        "exact_tables": 1,
        "teds": 1,
        "tables": 1,
    }


@pytest.mark.parametrize("figure", ["1.50", "-150", "-1,50"])
def test_a_lost_sign_or_decimal_point_counts(figure):
    wrong = [[["Item", "Cost"], ["Rent", figure]]]
    scores = score(wrong)
    assert (scores["adjacency_f1"], scores["exact_tables"]) == (0.5, 0)
    assert scores["teds"] == pytest.approx(1 - 0.2 / 7)  # one character of five, in a tree of seven nodes
    assert score(wrong, normalise=letters_and_digits)["exact_tables"] == 1


def test_a_missing_row_costs_its_nodes():
    scores = score([TRUE], [[*TRUE, ["Fuel", "2"]]])
    assert (scores["adjacency_precision"], scores["adjacency_recall"]) == (1, 4 / 7)
    assert scores["teds"] == pytest.approx(0.7)


def test_a_wrong_span_costs_the_whole_cell():
    true, predicted = document([["Year", ""], ["1", "2"]]), document([["Year", ""], ["1", "2"]])
    true["tables"][0]["cells"][0]["col_span"] = 2
    assert score_tables([predicted], [true])["teds"] == pytest.approx(1 - 2 / 7)  # the span, and the empty cell


def test_missed_and_invented_tables_cost():
    other = [["a", "b"], ["c", "d"]]
    assert (score([other, TRUE])["teds"], score([other, TRUE])["adjacency_precision"]) == (0.5, 0.5)
    assert score([TRUE], [TRUE, TRUE])["exact_tables"] == 0.5
    assert [score([])[name] for name in ("adjacency_f1", "adjacency_precision", "exact_tables", "teds")] == [0, 0, 0, 0]
