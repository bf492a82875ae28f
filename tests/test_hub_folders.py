"""Cards, scores and weights in a model's folder."""

import re
import shutil
import sys
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from transformers.dynamic_module_utils import get_imports

from conftest import ROOT
from hub_stand_in import metadata_faults
from spatial_modernbert import InputError, SpatialModernBertForTableExtraction, SpatialModernBertProcessor, load
from spatial_modernbert.hub.cards import model_card, read_scores, write_model_card, write_scores
from spatial_modernbert.loading import CHECKPOINT
from spatial_modernbert.training.saving import save_checkpoint
from test_cli import run

RESULT = {"dataset": "my waybills", "split": "dev", "scores": {"exact_match": 0.9666, "fields": 60}}
FACTS = {"start": "shipped", "documents": 20, "steps": 300, "new_labels": ["plate"]}


@pytest.fixture
def model(tiny_model):
    return tiny_model("compact", learnt_heads=["column", "row", "label"], labels=["amount", "plate"])


@pytest.fixture
def folder(model, processor, tmp_path):
    save_checkpoint(model, processor, tmp_path / "tuned")
    write_scores(tmp_path / "tuned", [RESULT], FACTS)
    write_model_card(tmp_path / "tuned")
    return tmp_path / "tuned"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    assert run("publish", "--to", folder).stdout.split() == [
        str(folder / name) for name in ("model", "metric", "space")
    ]
    return folder


def test_the_shipped_scores_are_those_of_the_shipped_weights():
    assert read_scores(CHECKPOINT), "run: python benchmarks/accuracy.py DATA --parts tables fields"


def test_the_shipped_card_has_valid_metadata_and_credits(published):
    card = ModelCard.load(published / "model/README.md")
    assert not list(metadata_faults(card.content, "model"))
    assert (card.data.license, card.data.library_name, card.data.pipeline_tag) == (
        "apache-2.0",
        "transformers",
        "other",
    )
    assert "| CORD-r | NAVER Clova and the CORD-r authors | CC BY 4.0 |" in card.text
    assert (published / "metric/metric.py").is_file()
    assert (published / "space/app.py").is_file()


def test_the_cards_pip_line_has_every_package_that_transformers_demands_for_the_code(published):
    demanded = {name for path in (published / "model").glob("*.py") for name in get_imports(path)}
    line = re.search("pip install (.*)", (published / "model/README.md").read_text(encoding="utf-8"))[1]
    named = set(re.findall(r"[a-z]\w+", line.replace("pillow", "PIL")))
    with_transformers = {"huggingface_hub", "numpy", "safetensors"}
    assert demanded - sys.stdlib_module_names - with_transformers - named == set()


def test_the_shipped_cards_figures_are_those_of_the_manual(published):
    manual = (ROOT / "docs/accuracy.md").read_text(encoding="utf-8")
    results = ModelCard.load(published / "model/README.md").data.eval_results
    assert len(results) == 26
    for result in results:
        rows = " ".join(re.findall(rf"^\| `{result.dataset_name}` \|.*", manual, re.MULTILINE))
        assert f" {result.metric_value:.1f} " in rows, result


def test_a_fine_tunes_card_has_its_own_labels_and_figures_and_inherits_the_credits(folder):
    card = ModelCard.load(folder / "README.md")
    assert not list(metadata_faults(card.content, "model"))
    assert [(own.dataset_name, own.metric_type, own.metric_value) for own in card.data.eval_results] == [
        ("my waybills", "exact_match", 96.7)
    ]
    assert (card.data.license, card.data.base_model) == (None, None)
    for said in ("300 steps on 20 documents", "New labels: `plate`.", "Labels: `amount`, `plate`.", "NAVER Clova"):
        assert said in card.text
    assert "icdar2013" not in card.text
    assert "evaluate.load" not in card.text


@pytest.mark.parametrize(
    ("start", "base_model", "said"),
    [("acme/bills", "acme/bills", "from\n`acme/bills`."), ("/home/ada/run/model", None, "a model in a local folder")],
)
def test_a_model_from_another_start_claims_none_of_the_shipped_data(folder, start, base_model, said):
    write_scores(folder, [RESULT | {"dataset": "/home/ada/dev"}], FACTS | {"start": start})
    card = ModelCard(model_card(folder))
    assert (card.data.base_model, said in card.text, "NAVER" in card.text) == (base_model, True, False)
    assert "/home/ada" not in card.content + (folder / "scores.json").read_text()


def test_a_recipes_model_with_no_scores_says_so(folder):
    write_scores(folder, [], None)
    card = ModelCard(model_card(folder))
    assert card.data.eval_results is None
    assert "the result of a training recipe" in card.text
    assert "No figures have been measured" in card.text


def test_a_sets_name_stays_text(folder):
    write_scores(folder, [RESULT | {"dataset": "a|b` <img src=x>"}], FACTS)
    assert "| `a\\|b' <img src=x>` | dev | exact match 96.7 |" in model_card(folder)


@pytest.mark.parametrize(
    ("way", "files"),
    [
        ("save_pretrained", ["model"]),
        ("shards", [f"model-0000{number}-of-00003" for number in (1, 2, 3)]),
        ("save_checkpoint", ["embeddings", "layers"]),
    ],
)
def test_a_second_save_leaves_only_its_own_weights_and_no_old_figures(model, processor, folder, way, files):
    model.half().float().save_pretrained(folder)
    assert "96.7" in (folder / "README.md").read_text()  # the same weights in another form
    torch.nn.init.constant_(model.row_head[0].weight, 0.25)
    if way == "save_checkpoint":
        save_checkpoint(model, processor, folder)
    else:
        model.save_pretrained(folder, max_shard_size="5MB" if way == "shards" else "1GB")
    assert load(folder).model.row_head[0].weight.unique().tolist() == [0.25]
    assert sorted(path.stem for path in folder.glob("*.safetensors")) == files
    assert ModelCard.load(folder / "README.md").data.library_name == "transformers"
    assert "96.7" not in (folder / "README.md").read_text() + model_card(folder)


def test_a_variant_is_saved_beside_the_weights(model, folder):
    model.save_pretrained(folder, variant="fp32")
    assert sorted(path.stem for path in folder.glob("*.safetensors")) == ["embeddings", "layers", "model.fp32"]


def test_a_model_saves_its_processor_when_the_folder_that_it_came_from_is_gone(folder, tmp_path):
    model = SpatialModernBertForTableExtraction.from_pretrained(folder)
    shutil.rmtree(folder)
    model.set_labels(["plate", "axles"])
    model.save_pretrained(tmp_path / "again")
    assert load(tmp_path / "again").processor.labels == ["plate", "axles"]
    assert SpatialModernBertProcessor.from_pretrained(tmp_path / "again", labels=["own"]).labels == ["own"]


def test_publishing_keeps_fp32_weights_exactly_and_an_edited_card(model, folder, tmp_path):
    model.save_pretrained(folder)
    (folder / "README.md").write_text((folder / "README.md").read_text() + "\nAsk Ada.\n")
    run("publish", "--to", tmp_path / "out", "--model", folder)
    (tmp_path / "out/space/README.md").write_text("---\nsdk_version: 1.0.0\n---\nMy demo\n")
    assert run("publish", "--to", tmp_path / "out", "--model", folder).exit_code == 0
    assert torch.equal(load(tmp_path / "out/model").model.row_head[0].weight, model.row_head[0].weight)
    assert "Ask Ada." in (tmp_path / "out/model/README.md").read_text()
    assert not (tmp_path / "out/model/scores.json").exists()
    demo = ModelCard.load(tmp_path / "out/space/README.md")
    assert (demo.text, demo.data["app_file"], demo.data["sdk_version"] == "1.0.0") == ("My demo\n", "app.py", False)


@pytest.mark.parametrize("last", ["tokenizer.json", "embeddings.safetensors", "layers.safetensors", "config.json"])
def test_an_interrupted_save_never_leaves_a_mix_of_two_models(model, processor, folder, monkeypatch, last):
    before, replace = load(folder).model.state_dict(), Path.replace
    for weight in model.parameters():
        torch.nn.init.constant_(weight, 0.25)

    def interrupt(path, target):
        if path.name == last:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupt)
        save_checkpoint(model, processor, folder)
    if last == "tokenizer.json":
        assert all(torch.equal(before[name], weight) for name, weight in load(folder).model.state_dict().items())
    else:
        with pytest.raises(InputError, match="it has no config"):
            load(folder)
    save_checkpoint(model, processor, folder)
    assert load(folder).model.row_head[0].weight.unique().tolist() == [0.25]
    assert not (folder / ".saving").exists()


def test_our_own_processor_class_loads_without_asking_to_run_code(published, monkeypatch):
    asked = []
    monkeypatch.setattr("builtins.input", lambda prompt: asked.append(prompt) or "n")
    assert SpatialModernBertProcessor.from_pretrained(published / "model").word_features
    assert not asked


@pytest.mark.parametrize("options", [[], ["--to", "out", "--repo", "ada/m"]])
def test_publish_wants_one_destination(options):
    result = run("publish", *options)
    assert (result.exit_code, "give one of --to DIR and --repo NAME" in result.stderr) == (2, True)
