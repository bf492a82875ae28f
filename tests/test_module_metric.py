"""The folder that `write_module` writes, as someone who lacks our package would use it."""

import json
import os
import re
import subprocess
import sys

import pytest
from huggingface_hub import SpaceCard

from conftest import ROOT
from spatial_modernbert.metric.packing import write_module

PRELUDE = """
import json, sys
sys.modules.update(dict.fromkeys(["spatial_modernbert", "apted"]))
import datasets, evaluate

def table(cost):
    return {"tables": [{"cells": [{"row": 0, "col": 0, "text": "Rent"}, {"row": 0, "col": 1, "text": cost}]}]}

FOUND = [table("5"), table("6") | {"fields": {"iban": "DE1"}}, {"fields": {"iban": {"text": "DE2"}}}]
TRUE = [table("5"), table("7"), {"fields": {"iban": "DE2", "bic": "X"}}]
"""

USES = """
import contextlib, io, re, runpy
folder, results = sys.argv[1], {}

def keep(name, scores, prefix=""):
    results[name] = [scores[prefix + key] for key in ("teds", "exact_tables", "exact_match")]

metric = evaluate.load(folder)
keep("compute", metric.compute(predictions=FOUND, references=TRUE))
keep("json", metric.compute(predictions=list(map(json.dumps, FOUND)), references=list(map(json.dumps, TRUE))))
keep("dataset", metric.compute(predictions=FOUND, references=datasets.Dataset.from_list(
    [{"tables": None, "fields": None} | record for record in TRUE]
)))
for name, own, prefix in [
    ("add", metric, ""),
    ("memory", evaluate.load(folder, keep_in_memory=True), ""),
    ("combine", evaluate.combine({"a": folder, "b": sys.argv[2]}), "b_"),
]:
    own.add(prediction=FOUND[0], reference=TRUE[0])
    own.add_batch(predictions=FOUND[1:], references=TRUE[1:])
    keep(name, own.compute(), prefix)
others = {"empty": metric.compute(predictions=[], references=[]), "errors": []}
for bad in ({"tables": 5}, {"tables": [{}]}):
    try:
        metric.compute(predictions=[{}, {}], references=[{}, bad])
    except ValueError as error:
        others["errors"].append(str(error))
keep("after errors", metric.compute(predictions=FOUND, references=TRUE))

with contextlib.redirect_stdout(io.StringIO()) as printed:
    card = open(folder + "/README.md", encoding="utf-8").read().replace("path/to/our-metric", folder)
    exec("".join(re.findall("```python\\n(.*?)```", card, re.DOTALL)), {})
app = runpy.run_path(folder + "/app.py")["build"]()
keep("app", app.fn(json.dumps(FOUND), json.dumps(TRUE)))
others["example"] = app.fn(*(box.value for box in app.input_components))["adjacency_f1"]
print(json.dumps(others | {"results": results, "printed": printed.getvalue().splitlines()}))
"""

DISTRIBUTED = """
rank = int(sys.argv[2])
metric = evaluate.load(sys.argv[1], num_process=2, process_id=rank, experiment_id="two")
scores = metric.compute(predictions=FOUND[rank::2], references=TRUE[rank::2])
print(json.dumps(scores and [scores[key] for key in ("teds", "exact_tables", "exact_match")]))
"""

SCORES = [0.875, 0.5, 0.5]  # one of two tables has a wrong cell among its four nodes


def start(script, home, *arguments):
    settings = {"HF_HOME": str(home), "HF_HUB_OFFLINE": "1", "HF_EVALUATE_OFFLINE": "1", "USE_TORCH": "0"}
    command = [sys.executable, "-c", PRELUDE + script, *map(str, arguments)]
    return subprocess.Popen(command, cwd=home, env=os.environ | settings, stdout=subprocess.PIPE, text=True)


def finish(process):
    output = process.communicate()[0]
    assert process.returncode == 0
    return json.loads(output)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_module(tmp_path_factory.mktemp("hub") / "our-metric", "our-metric")


@pytest.fixture(scope="module")
def used(folder):
    named_like_a_helper = write_module(folder.parent / "teds", "teds")
    return finish(start(USES, folder.parent, folder, named_like_a_helper))


def test_every_way_of_giving_records_scores_alike(used):
    ways = ["compute", "json", "dataset", "add", "memory", "combine", "after errors", "app"]
    assert used["results"] == dict.fromkeys(ways, SCORES)
    assert (used["empty"], used["example"]) == ({}, 0.5)


def test_errors_name_the_record(used):
    assert used["errors"] == [
        "references[1]: tables must be a list, not 5",
        'references[1]: tables[0] needs "cells"',
    ]


def test_the_cards_examples_print_what_it_says(used, folder):
    card = (folder / "README.md").read_text(encoding="utf-8")
    assert used["printed"] == re.findall(r"^# (\d.*)", card, re.MULTILINE) == ["0.971 1.0 0.0 1.0", "1.0 0.5 0.0 0.5"]


def test_two_processes_score_one_set(folder):
    processes = [start(DISTRIBUTED, folder.parent, folder, rank) for rank in range(2)]
    assert list(map(finish, processes)) == [SCORES, None]


def test_the_folder_is_a_space(tmp_path):
    card = SpaceCard.load(write_module(tmp_path, "someone/tables-metric") / "README.md")
    assert (card.data.sdk, card.data.app_file, card.data.tags[:2]) == ("gradio", "app.py", ["evaluate", "metric"])
    assert f"gradio=={card.data.sdk_version}\n" in (ROOT / "constraints.txt").read_text()
    assert 'evaluate.load("someone/tables-metric")' in card.text
    assert (tmp_path / "tables-metric.py").is_file()
    assert (
        re.findall(r"(?m)^\w+", (tmp_path / "requirements.txt").read_text()) == "evaluate numpy rapidfuzz scipy".split()
    )


@pytest.mark.parametrize("name", ["tables-v1.2", "app", "", "my metric"])
def test_a_name_that_evaluate_cannot_import_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match="cannot name a metric"):
        write_module(tmp_path / "metric", name)
    assert not (tmp_path / "metric").exists()


def test_scoring_and_packing_need_neither_evaluate_nor_torch(tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['evaluate', 'datasets', 'gradio', 'apted']));"
        "from spatial_modernbert.metric.packing import write_module; write_module('metric', 'metric');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "metric" / "metric.py").is_file()
