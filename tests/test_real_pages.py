"""The shipped checkpoint on public sets, by our scorer and an independent one."""

import importlib
import runpy

import pytest

from conftest import ROOT
from spatial_modernbert.metric import letters_and_digits, score_tables, score_trees
from spatial_modernbert.training.evaluation import predict_set, score_set
from spatial_modernbert.training.field_sets import SetMapping
from spatial_modernbert.training.recipe import read_recipe


@pytest.mark.parametrize(("name", "least_f1", "least_exact"), [("icdar2013", 99, 85), ("tagged_reports", 98.5, 67)])
def test_accuracy_holds_and_both_scorers_agree(shipped, shared, name, least_f1, least_exact):
    predictions, references = predict_set(shipped, shared / "data" / name)
    assert not any(prediction["fields"] or prediction["line_items"] for prediction in predictions)
    pairs = [
        (reference["tables"], prediction["tables"])
        for reference, prediction in zip(references, predictions, strict=True)
    ]
    theirs = runpy.run_path(str(shared / "peers" / "tablescore.py"))["score"](pairs)
    ours = score_tables(predictions, references, normalise=letters_and_digits, with_teds=False)
    assert theirs["f1"] >= least_f1 and theirs["exact"] >= least_exact
    assert (round(100 * ours["adjacency_f1"], 1), round(100 * ours["exact_tables"], 1)) == (
        theirs["f1"],
        theirs["exact"],
    )


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("invoices", {"exact_match": 0.9, "line_item_recall": 0.85}),
        ("sroie", {"total_amount": 0.95, "invoice_date": 0.95}),
        ("deepform", {"total_amount": 0.9, "number": 0.9}),
    ],
)
def test_field_accuracy_holds(shipped, shared, name, least):
    folder, mapping = shared / "data" / name, read_recipe("compact").mappings.get(name, SetMapping())
    scores = score_set(shipped, folder, "dev", mapping, *predict_set(shipped, folder))
    scores |= scores["exact_match_by_label"]
    assert {measure: scores[measure] for measure, share in least.items() if scores[measure] < share} == {}


def test_header_trees_hold_on_tables_in_other_styles(shipped, shared, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    trees = importlib.import_module("trees")
    try:
        folder = trees.typeset_set(shared / "data" / "aitqa", tmp_path)
    except FileNotFoundError as error:  # Chromium or a font
        pytest.skip(str(error))
    references = list(trees.read_records(folder, "dev"))
    scores = score_trees(trees.predict_pages(shipped, folder, references), references)
    least = {"kind_macro_f1": 0.97, "column_link_f1": 0.94, "row_link_f1": 0.88}
    assert {measure: scores[measure] for measure, share in least.items() if scores[measure] < share} == {}
