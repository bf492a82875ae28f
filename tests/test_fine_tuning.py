"""From annotations to a model: by the command, by launchers and by a plain Trainer."""

import json
import math
import os
import shutil
import socket
import subprocess
import sys

import datasets
import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import Trainer, TrainingArguments

from hub_stand_in import HubStandIn
from samples import draw_rows, make_pdf, rows_to_words
from spatial_modernbert import InputError, extract, fine_tune, load, read_annotations
from spatial_modernbert.inference.names import LABELS
from spatial_modernbert.training.annotated import letters
from spatial_modernbert.training.augmentation import Augmentation
from spatial_modernbert.training.batches import Batches
from spatial_modernbert.training.fine_tuning import holding_out
from spatial_modernbert.training.generator import Content, generate_page
from spatial_modernbert.training.own_pairs import gather_pairs
from spatial_modernbert.training.sets import read_examples
from test_cli import run

SHIPS = ["Anna", "Borealis", "Corvina", "Delphin", "Estelle", "Fulmar"]


def slip(ship, label="vessel"):
    page = rows_to_words([["Ship:", ship], ["Berth:", "North"], ["Date:", "03.04.2026"]])
    pairs = [{"label": name, "words": [2 * row + 1], "key_words": [2 * row]} for row, name in enumerate([label, None])]
    return page | {"id": ship, "key_values": pairs}


@pytest.fixture
def slips(tmp_path):
    (folder := tmp_path / "slips").mkdir()
    for ship in SHIPS:
        (folder / f"{ship}.json").write_text(json.dumps(slip(ship)))
    return folder


@pytest.fixture
def small(tmp_path, tiny_model, processor):
    """A model to start from that trains in no time."""
    tiny_model("compact", learnt_heads=["column", "row", "links"]).save_pretrained(tmp_path / "small")
    processor.save_pretrained(tmp_path / "small")
    return tmp_path / "small"


def weights(run_folder):
    return load_file(run_folder / "model/layers.safetensors")


def test_a_new_label_is_learnt_and_the_known_ones_are_kept(slips, report_pdf, tmp_path):
    lines = []
    folder = fine_tune(
        slips, tmp_path / "run", labels=["vessel"], dev=[slip("Gannet")], steps=60, replay=0.4, report=lines.append
    )
    assert load(folder).model.config.labels == [*LABELS, "vessel"]
    assert extract(slip("Halcyon"), model=folder).fields["vessel"].text == "Halcyon"
    invoice = extract(report_pdf.with_name("invoice.pdf"), model=folder)
    assert invoice.fields["total_amount"].text == "£1,996.80" and "vessel" not in invoice.fields
    assert extract(report_pdf, model=folder).tables == extract(report_pdf).tables
    log = json.loads((tmp_path / "run/stage-1/checkpoint-60/trainer_state.json").read_text())["log_history"]
    assert [entry["step"] for entry in log if "eval_dev_exact_match" in entry] == [20, 40, 60]
    assert (
        lines[-1].startswith("On the dev records: exact_match 100.0%")
        and "`vessel`" in (folder / "README.md").read_text()
    )
    assert sorted(path.name for path in (tmp_path / "run").iterdir()) == ["model", "recipe.json", "stage-1"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Anna.json, record Anna: 'vessel' is not one of the model's labels. To add to them, give --labels vessel"),
        (["--labels", "vesel"], "'vessel' is not one of the model's labels. Did you mean 'vesel'?"),
        (["--labels", "vessel,port"], "the label 'port' cannot be learnt, as no annotation has it"),
        (["--labels", "vessel,"], "'' cannot be a label"),
        (["--rename", "vessel=invoice_numbr"], "Did you mean 'invoice_number'?"),
        (["--labels", "vessel", "--replay", "1"], "replay must be from 0 to below 1"),
        (["--labels", "vessel", "--dev", "nowhere"], "nowhere: there is no such file or folder"),
    ],
)
def test_bad_input_is_refused_before_training_and_leaves_nothing(slips, tmp_path, options, cause):
    result = run("train", slips, "-o", tmp_path / "run", *options)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1) and cause in result.stderr
    assert not (tmp_path / "run").exists()


def test_a_push_without_a_token_says_how_to_log_in_before_training(slips, tmp_path):
    with HubStandIn() as hub, hub.here(token=""):
        result = run("train", slips, "-o", tmp_path / "run", "--labels", "vessel", "--push-to-hub", "ada/slips")
    assert result.exit_code == 1 and "hf auth login" in result.stderr and not (tmp_path / "run").exists()


def test_the_encoder_learns_only_where_an_annotation_corrects_a_table(report_pdf, tmp_path, shipped):
    document, name = extract(report_pdf, words=True), "model.layers.0.attn.Wqkv.weight"
    fine_tune(document, tmp_path / "as-read", steps=2)
    assert torch.equal(weights(tmp_path / "as-read")[name].float(), shipped.model.get_parameter(name))
    cells = [{"row": word // 2, "col": word % 2, "words": [word]} for word in range(6)]
    assert not extract(slip("Anna")).tables
    folder = fine_tune(
        slip("Anna") | {"key_values": None, "tables": [{"cells": cells}]}, tmp_path / "new", steps=40, replay=0
    )
    assert extract(slip("Anna"), model=folder).tables[0].to_rows()[0] == ["Ship:", "Anna"]


@pytest.fixture
def runs(monkeypatch):
    """What `fine_tune` would have trained on."""

    def stop(run, processes):
        planned.append(run)
        raise InterruptedError

    def plan(*arguments, **options):
        with pytest.raises(InterruptedError):
            fine_tune(*arguments, **options)
        return planned[-1]

    planned = []
    monkeypatch.setattr("spatial_modernbert.training.fine_tuning.launch", stop)
    return plan


def test_a_corrected_title_is_learnt_and_a_joined_table_is_no_correction(runs, report_pdf, tmp_path):
    statement = extract(report_pdf.parents[1] / "space/examples/bank-statement.pdf", words=True)
    report = extract(report_pdf, words=True)
    assert not runs([statement, report], tmp_path).recipe.stages[0].tables
    report.tables[0].title = "Harbour Light Ferries: cash flow"
    assert runs([statement, report], tmp_path).recipe.stages[0].tables


def test_a_second_fine_tune_still_sets_the_keys_of_the_first(runs, slips, tmp_path):
    first = load()
    first.model.set_labels([*LABELS, "vessel"])
    first.model.save_pretrained(tmp_path / "first")
    assert runs(slips, tmp_path / "run", model=tmp_path / "first").own_keys == {"ship"}


def test_a_dev_record_that_cannot_be_scored_is_refused_before_training(slips, tmp_path):
    bad = slip("Anna") | {
        "id": "bad",
        "line_items": [{"amount": {"words": [5], "value_type": "number", "value": "1,2,"}}],
    }
    with pytest.raises(InputError, match=r"record bad: line_items\[0\].amount"):
        fine_tune(slips, tmp_path / "run", labels=["vessel"], dev=[bad])


def test_a_dataset_that_was_mapped_in_batches_collates(processor):
    pages = [rows_to_words([["Rent", "412"]] * count) | {"key_values": [], "line_items": []} for count in (2, 3, 9)]
    pages[0]["line_items"], pages[1]["line_items"] = [{"amount": {"words": [1]}}], [{"description": {"words": [0]}}]
    rows = datasets.Dataset.from_list(pages)
    encoded = rows.map(lambda batch: processor(**batch), batched=True, remove_columns=rows.column_names)
    wanted = processor.collate([processor.encode_words(**page) for page in pages[:2]])
    got = processor.collate([encoded[0], encoded[1]])
    assert got.keys() == wanted.keys() and all(torch.allclose(got[name], wanted[name]) for name in wanted)


def test_a_spreadsheet_trains_and_what_is_not_found_is_reported(tmp_path, small):
    for name in ("a", "b"):
        (tmp_path / f"{name}.pdf").write_bytes(make_pdf(draw_rows))
    (tmp_path / "values.csv").write_text("File,Part,Notes\na.pdf,Washer,fine\nb.pdf,=Anchor,late\n")
    options = ["--labels", "part", "--rename", "notes=", "--steps", 1, "--model", small]
    result = run("train", tmp_path / "values.csv", "-o", tmp_path / "run", *options)
    assert result.exit_code == 0 and "values.csv, row 3: part '=Anchor'" in result.stderr
    assert "row 3\",part,'=Anchor," in (tmp_path / "run/unfound.csv").read_text(encoding="utf-8-sig")


def test_an_interrupted_run_keeps_its_checkpoints_and_ends_as_an_unbroken_one(slips, small, tmp_path):
    command = ["train", slips, "-o", slips / "run", "--labels", "vessel", "--steps", 6, "--model", small]
    assert run(*command).exit_code == 0
    whole, stage = weights(slips / "run"), slips / "run/stage-1"
    (stage / "checkpoint-6/trainer_state.json").write_text('{"best_glo')  # as if killed while saving
    shutil.rmtree(slips / "run/model")
    saved_at = (stage / "checkpoint-4/model.safetensors").stat().st_mtime_ns
    assert run(*command).exit_code == 0
    assert (stage / "checkpoint-4/model.safetensors").stat().st_mtime_ns == saved_at
    assert all(torch.allclose(weight, whole[name], atol=1e-3) for name, weight in weights(slips / "run").items())

    (slips / "Anna.json").write_text(json.dumps(slip("Annabel")))
    assert "another recipe or other data" in run(*command).stderr
    assert (stage / "checkpoint-6/model.safetensors").is_file()


def test_a_model_in_the_output_folder_is_not_replaced(slips, small, tmp_path):
    shutil.copytree(small, tmp_path / "run/model")
    with pytest.raises(InputError, match="it holds a model"):
        fine_tune(slips, tmp_path / "run", labels=["vessel"], model=small)


def test_accelerate_launches_two_processes_and_one_of_them_pushes(slips, small, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2]
    options = ["--labels", "vessel", "--steps", 3, "--model", small, "--dev", slips, "--push-to-hub", "slips"]
    command = [
        *launcher,
        "--main_process_port",
        port,
        "-m",
        "spatial_modernbert",
        "train",
        slips,
        "-o",
        "run",
        *options,
    ]
    with HubStandIn() as hub:
        environment = os.environ | hub.environment() | {"CUDA_VISIBLE_DEVICES": ""}
        done = subprocess.run(list(map(str, command)), cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "run/stage-1/checkpoint-3/rng_state_1.pth").is_file()
    repo = hub.repos["model", "ada/slips"]
    assert repo.private and done.stdout.count("/ada/slips") == 1
    assert json.loads(repo.files["config.json"])["labels"][-1] == "vessel"
    texts = [content for name, content in repo.files.items() if name.endswith((".json", ".md")) and "token" not in name]
    assert not any(secret.encode() in text for text in texts for secret in ("Borealis", str(tmp_path)))


def test_a_plain_trainer_trains_evaluates_and_predicts(report_pdf, tmp_path):
    pipeline = load()
    model, processor = pipeline.model, pipeline.processor
    before = model.label_head[-1].weight.clone()
    model.set_labels(["vessel", *LABELS])
    assert torch.equal(model.label_head[-1].weight[4:], before[1:])
    processor.labels = model.config.labels
    pages = read_annotations([slip("Anna"), extract(report_pdf, words=True), slip("Borealis") | {"known_labels": []}])
    encoded = [processor.encode(page.page, **page.truth) for page in pages]
    sizes = {"per_device_train_batch_size": 2, "per_device_eval_batch_size": 1, "dataloader_pin_memory": False}
    arguments = TrainingArguments(tmp_path, max_steps=3, learning_rate=1e-4, disable_tqdm=True, **sizes)
    trainer = Trainer(model, arguments, processor.collate, encoded, encoded, processing_class=processor)
    first = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert math.isfinite(first) and trainer.evaluate()["eval_loss"] < first
    assert len(trainer.predict(encoded).predictions[0]) == 3
    trainer.save_model(tmp_path / "model")
    assert load(tmp_path / "model").processor.labels[0] == "vessel"


@pytest.mark.parametrize(("count", "held"), [(29, []), (30, ["10", "20", "30"])])
def test_every_tenth_record_is_held_out_of_a_set_that_can_spare_it(count, held):
    scored = []
    examples = read_examples([slip("Anna") | {"id": str(number + 1)} for number in range(count)])
    assert len(list(holding_out(examples, scored))) == count - len(held)
    assert [example.record["id"] for example in scored] == held


def test_the_generator_sets_a_users_pairs_with_their_labels(shipped):
    records = [slip(ship) for ship in SHIPS]
    records[0]["key_values"].append({"label": "sailing", "words": [5], "key_words": [4]})
    del records[1]["key_values"][0]["key_words"]
    groups = gather_pairs(
        read_annotations(records), [shipped(record, words=True) for record in records], ["vessel", "sailing"]
    )
    assert [{(pair.key, pair.label) for pair in group} for group in groups] == [{("Ship", "vessel")}, {("Berth", None)}]
    assert [pair.text for pair in groups[0]] == SHIPS
    pages = [generate_page(seed, Content(own_pairs=groups), 1).annotated() for seed in range(20)]
    assert set().union(*(page.keys({"vessel"}) for page in pages)) == {"ship"}


def test_a_generated_page_does_not_teach_that_a_users_key_is_no_field(processor):
    def page(own_keys):
        batches = Batches(processor, Content(), [], Augmentation(), 1, 1, (0,), business_share=1, own_keys=own_keys)
        return batches.generate(np.random.default_rng(1))

    plain = page(frozenset())
    key = next(pair["key_words"] for pair in plain.key_values if pair["key_words"] and not pair["label"])
    kept_out = page(frozenset([letters("".join(plain.page.words[word] for word in key))]))
    assert (kept_out.key_values, kept_out.tables) == (None, plain.tables)
