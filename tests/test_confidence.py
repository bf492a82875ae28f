import json
import shutil

import numpy as np
import pytest

import spatial_modernbert
from samples import ORDER_ROWS, rows_to_words
from spatial_modernbert import InputError
from spatial_modernbert.inference.confidence import calibrate, signs_to_chance, table_signs
from spatial_modernbert.inference.document import Cell, Region, Table
from spatial_modernbert.loading import CHECKPOINT
from spatial_modernbert.training.calibration import Trial, fit_calibration
from test_cli import run


def make_table(cells, top=0, roles=("header", "header", "item")):
    made = [
        Cell(text="x", page=1, bbox=[0, top, 40, top + 10], confidence=sure, row=row, col=col, col_span=span)
        for row, col, span, sure in cells
    ]
    region = Region(page=1, bbox=[0, top, 200, top + 45])
    return Table(regions=[region], n_rows=3, n_cols=3, confidence=1, row_roles=list(roles), cells=made)


def test_the_signs_of_a_table_with_stacked_headers_and_another_close_below():
    table = make_table([(0, 1, 2, 1), (1, 1, 2, 0.5), (2, 0, 1, 1), (2, 1, 1, 1)])
    near, far = (make_table([(0, 0, 1, 1)], top) for top in (70, 100))
    signs = table_signs(table, [table, near])
    assert {name for name, value in signs.items() if value is True} == {
        "spanning_header",
        "stacked_headers",
        "stacked_spans",
        "neighbour",
    }
    assert (signs["least_sure_cell"], signs["doubt"]) == (0, pytest.approx(0.405, abs=0.001))
    assert not table_signs(table, [table, far])["neighbour"]


def test_an_unsure_row_label_leaves_the_header_and_the_content_sure():
    table = make_table([(0, 1, 2, 0.9), (2, 0, 1, 0.5), (2, 1, 1, 0.99)])
    table.cells[2].kind = "content"
    signs = table_signs(table, [table])
    least = [signs[f"least_sure_{part}"] for part in ("cell", "header", "content")]
    assert least == pytest.approx([0, 0.549, 1.149], abs=0.001)


def test_fitted_chances_are_the_shares_that_were_right():
    rng = np.random.default_rng(0)
    trials = [
        Trial("fields", "a", {"always": 1, "risky": risky}, rng.random() < share)
        for risky, share in [(0, 0.95), (1, 0.4)] * 2000
    ]
    weights = fit_calibration(trials)
    assert weights.keys() == {"fields"}
    chances = [signs_to_chance({"always": 1, "risky": risky}, weights["fields"]) for risky in (0, 1)]
    assert chances == pytest.approx([0.95, 0.4], abs=0.02)


def test_a_failed_check_never_counts_in_favour_of_a_field():
    outcomes = [(False, True)] * 20 + [(False, False)] * 20 + [(True, True)] * 10
    trials = [Trial("fields", "a", {"always": 1, "failed_a_check": failed}, right) for failed, right in outcomes]
    assert fit_calibration(trials)["fields"] == {"always": 0.405, "failed_a_check": 0}


def test_records_without_a_fault_cannot_calibrate():
    with pytest.raises(InputError, match="needs 5 right and 5 wrong"):
        fit_calibration([Trial("tables", "a", {"always": 1}, True)] * 50)


def test_only_the_sorts_that_were_fitted_change(report_pdf):
    document = spatial_modernbert.extract(report_pdf.with_name("invoice.pdf"))
    before = [pair.confidence for pair in document.key_values]
    calibrate(document, {"tables": {"always": 0}})
    assert [table.confidence for table in document.tables] == [0.5, 0.5]
    assert [pair.confidence for pair in document.key_values] == before


def test_the_command_writes_the_share_of_right_tables_into_the_model(tmp_path):
    model, words = shutil.copytree(CHECKPOINT, tmp_path / "model"), rows_to_words(ORDER_ROWS)
    right = {"tables": spatial_modernbert.extract(words, words=True).to_dict()["tables"]}
    (tmp_path / "set").mkdir()
    for number, truth in enumerate([right] * 15 + [{"tables": []}] * 5):
        (tmp_path / "set" / f"{number}.json").write_text(json.dumps(words | truth))
    assert "calibrated on 20 tables" in run("calibrate", model, tmp_path / "set").stdout
    assert spatial_modernbert.load(model).extract(words).tables[0].confidence == pytest.approx(0.75, abs=0.005)
