"""docs/fine-tuning.md as it is written, with a short run."""

import runpy

from conftest import ROOT
from spatial_modernbert import load


def test_the_walk_through_runs_to_a_pushed_model_and_so_does_the_plain_trainer(tmp_path, monkeypatch):
    page = runpy.run_path(str(ROOT / "benchmarks/walk_through.py"))
    _, right, vessel = page["walk"](tmp_path, {}, "waybills/known", "--steps", "180")
    assert right > 0.6 and f",{vessel}," in (tmp_path / "waybills/new/values.csv").read_text().splitlines()[1]
    monkeypatch.chdir(tmp_path)
    exec(page["blocks"]("python")[2], {})
    assert load("plain").model.config.labels[-1] == "gross_weight"
