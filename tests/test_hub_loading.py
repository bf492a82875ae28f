"""Repos that were pushed to a stand-in for the Hub, loaded by name in a process that cannot import this package."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

import spatial_modernbert
from conftest import ROOT
from hub_clean_client import save_every_way
from hub_stand_in import HubStandIn
from test_cli import run
from test_docs import blocks

FOLDERS = ["model", "pipeline", "trainer", "bare-trainer", "both"]
REPOS = ["model", "pipeline", "trainer"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    for name in ("report.pdf", "invoice.pdf"):
        shutil.copy(ROOT / "examples" / name, folder)
    (folder / "manual.py").write_text(blocks("docs/hub.md", "python")[0])
    with HubStandIn() as hub, chdir(folder):
        with hub.here():
            assert run("publish", "--repo", "tables", "--private").exit_code == 0
            ours = spatial_modernbert.load("ada/tables")
            Path("saved.json").write_text(json.dumps(save_every_way(ours.model, ours.processor, Path("ours"), "ours")))
        command = [sys.executable, ROOT / "tests/hub_clean_client.py", "ada/tables"]
        done = subprocess.run(
            command, env=os.environ | hub.environment(), capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, done.stderr[-3000:]
        expected = spatial_modernbert.extract("report.pdf").to_dict()
        return json.loads(Path("report.json").read_text()) | {"expected": expected, "strays": hub.strays}


def test_the_pipeline_of_a_pushed_repo_gives_what_the_package_gives(report):
    assert report["document"] == report["without_task"] == report["manual"] == report["expected"]
    assert report["classes"] == ["SpatialModernBertForTableExtraction", "SpatialModernBertProcessor", "torch.float32"]
    assert report["strays"] == []


def test_the_cards_snippets_run_as_they_stand_with_the_pushed_metric(report):
    assert "\n5 1 (412.0)\n" in report["printed"]
    assert report["printed"].endswith("\ntorch.Size([1, 2, 31])\n1.0\n")


@pytest.mark.parametrize("classes", ["ours", "remote"])
@pytest.mark.parametrize("place", [f"{{}}/{way}/model" for way in FOLDERS] + [f"ada/{{}}-{way}" for way in REPOS])
def test_each_way_of_saving_and_pushing_leaves_a_pipeline_with_the_new_labels(report, classes, place):
    reloaded = report["reloaded"][place.format(classes)]
    assert reloaded["document"] == reloaded["expected"]
    assert reloaded["document"]["fields"]["total_amount"]["value"] == "1996.80"
    assert reloaded["last_label"] == "plate"
