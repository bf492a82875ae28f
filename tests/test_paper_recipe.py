import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import published_samples as published
from conftest import ROOT
from spatial_modernbert import InputError, SpatialModernBertForTableExtraction, load
from spatial_modernbert.training.augmentation import Augmentation
from spatial_modernbert.training.backbone import start_model
from spatial_modernbert.training.generator import generate_page
from spatial_modernbert.training.recipe import Recipe, Stage, read_recipe
from spatial_modernbert.training.run import train
from spatial_modernbert.training.saving import save_checkpoint
from test_cli import run
from test_processor import BOXES, TABLE, WORDS

PAIRS = [{"words": [4], "label": "total_amount"}]
LOSSES = ["label", "column", "row", "box", "consistency"]


@pytest.fixture
def recipe(tmp_path):
    return lambda text: read_recipe(published.write(tmp_path / "recipe.toml", text))


def test_the_recipe_has_the_papers_values():
    paper = read_recipe("paper")
    assert (paper.preset, paper.backbone, paper.config) == ("paper", "answerdotai/ModernBERT-base", {})
    assert paper.augmentation == Augmentation(box_noise=5, box_noise_keeps_order=True, masking=0.2, dropout=0.1)
    assert [(own.fields, own.trees, own.replay, own.epochs, own.pages_per_step) for own in paper.stages] == [
        (False, False, 0, 5, 32),
        (True, False, 0.3, 10, 32),
    ]
    keys = ("learning_rate", "lr_scheduler_type", "warmup_steps")
    assert [[own.trainer[key] for key in keys] for own in paper.stages] == [
        [1e-4, "cosine", 0.1],
        [5e-5, "cosine", 0.1],
    ]


def test_an_epoch_counts_the_stages_own_real_pages():
    sizes = {"a": 700, "b": 140, "unused": 9000}
    assert Stage(epochs=2, pages_per_step=10, real_sets={"a": 1}).counted(sizes.get).steps == 140
    mixed = Stage(epochs=2, pages_per_step=10, real_sets={"a": 0.4, "b": 0.1, "unused": 0}, replay=0.3)
    assert mixed.counted(sizes.get).steps == 480  # of 4,800 pages, 35% are twice the 840


def test_a_recipe_changes_only_what_it_names_of_its_base(recipe, tmp_path):
    published.write(tmp_path / "first.toml", 'base = "paper"\nconfig = { box_loss_weight = 0.0 }')
    second, paper = recipe('base = "first.toml"\nconfig = { sinusoidal_start = true }'), read_recipe("paper")
    assert second == replace(paper, config={"box_loss_weight": 0, "sinusoidal_start": True})
    restarted = recipe('base = "paper"\nstart = "shipped"\n[[stages]]\nsteps = 3\nreal_sets = { cord = 1 }')
    assert (restarted.backbone, len(restarted.stages), [*restarted.mappings]) == (None, 1, ["cord"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('base = "recipe.toml"', "go round in a circle"),
        ('base = "none.toml"', "none.toml: there is no such recipe"),
        ('base = "paper"\n[[stages]]\nsteps = 1\nepochs = 1', "either steps or epochs"),
        ('base = "paper"\n[[stages]]\nepochs = 1', "this stage draws none"),
        ('base = "paper"\naugmentation = { dropout = 10 }', "dropout cannot be 10"),
        ('base = "compact"\nconfig = { width_and_height = false }', 'need positions="tokens"'),
        ('base = "compact"\naugmentation = { box_noise_keeps_order = true }', 'needs positions = "tokens"'),
    ],
)
def test_a_bad_setting_is_refused(recipe, text, cause):
    with pytest.raises(InputError, match=cause):
        recipe(text)


def test_every_recipe_and_setting_in_the_docs_is_valid(recipe):
    text = (ROOT / "docs" / "paper.md").read_text(encoding="utf-8")
    settings = re.findall(r"`((?:config|augmentation)\S* = [^`]*)`", text)
    changed = [recipe(f'base = "paper"\n{setting}') for setting in settings]
    changed += map(recipe, re.findall("```toml\n(.*?)```", text, re.DOTALL))
    assert len(changed) > 12 and read_recipe("paper") not in changed


def test_the_small_recipes_draw_the_same_pages():
    def draws(name):
        own = read_recipe(ROOT / "benchmarks" / "paper_recipes" / f"small_{name}.toml")
        stages = [replace(stage, optimizer="adamw", trainer={}) for stage in own.stages]
        return stages, own.seed, [*own.grid_sets.items()], own.prose_set, own.product_set, own.mappings

    assert draws("paper") == draws("compact")


@pytest.mark.parametrize(
    ("settings", "sizes", "version"),
    [
        ({}, [8] * 6, 3),
        ({"sinusoidal_start": True}, [8] * 6, 3),
        ({"width_and_height": False}, [12] * 4, 4),
        ({"x_embedding_size": 20}, [20, 2, 20, 2, 2, 2], 4),
        ({"x_embedding_size": 20, "width_and_height": False}, [20, 4, 20, 4], 4),
    ],
)
def test_spatial_tables_take_their_sizes_and_keep_their_weights(
    tiny_model, processor, tmp_path, settings, sizes, version
):
    model, inputs = tiny_model("paper", vocab_size=50368, **settings), processor(WORDS, boxes=BOXES)
    torch.nn.init.normal_(model.spatial.tables[0].weight)  # as if trained
    model.save_pretrained(tmp_path)
    loaded = SpatialModernBertForTableExtraction.from_pretrained(tmp_path)
    assert [table.embedding_dim for table in loaded.spatial.tables] == sizes
    assert torch.equal(loaded(**inputs).column_logits, model(**inputs).column_logits)
    assert json.loads((tmp_path / "config.json").read_text())["format_version"] == version


def test_a_fine_tune_keeps_the_sizes_of_the_spatial_tables(tiny_model, processor, tmp_path):
    model = tiny_model("paper", x_embedding_size=20, width_and_height=False, learnt_heads=["column", "row"])
    save_checkpoint(model, processor, tmp_path)
    continued, _ = start_model(Recipe("paper", [], start=str(tmp_path)))
    assert [table.embedding_dim for table in continued.spatial.tables] == [20, 4, 20, 4]


def test_a_sinusoidal_start_is_the_transformers_at_the_scale_of_the_noise(tiny_model):
    waves = [wave(3 / period) for period in (1, 10, 100, 1000) for wave in (math.sin, math.cos)]
    for table in tiny_model("paper", sinusoidal_start=True).spatial.tables:
        assert (table.weight[3] / 0.02 / math.sqrt(2)).tolist() == pytest.approx(waves, abs=1e-5)


@pytest.mark.parametrize("name", LOSSES)
def test_each_loss_has_a_weight_of_its_own(tiny_model, processor, name):
    silent = {f"{own}_loss_weight": 0.0 for own in [*LOSSES, "page"]}
    model, inputs = tiny_model("paper", **silent), processor(WORDS, boxes=BOXES, tables=[TABLE], key_values=PAIRS)
    inputs = {key: value for key, value in inputs.items() if not key.startswith("cell_")}
    assert model(**inputs).loss.item() == 0
    setattr(model.config, f"{name}_loss_weight", 1.0)
    model(**inputs).loss.backward()
    heads = {key.partition("_head")[0] for key, own in model.named_parameters() if "_head" in key and is_moved(own)}
    assert heads == {"column" if name == "consistency" else name}


def is_moved(weight):
    return weight.grad is not None and bool(weight.grad.any())


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"num_hidden_layers": 2}, "Set pretrained_layers = false"),
        ({"x_embedding_size": 33}, "does not divide among 6 spatial tables, of which two are 33 wide"),
    ],
)
def test_sizes_that_do_not_fit_are_refused(tiny_backbone, config, cause):
    with pytest.raises(InputError, match=cause):
        start_model(Recipe("paper", [], str(tiny_backbone), config=config))


def test_a_small_paper_model_starts_from_the_token_embeddings_of_compact(tiny_backbone):
    config = {"hidden_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2, "cell_size": 0}
    paper, compact = (
        start_model(Recipe(preset, [], str(tiny_backbone), config=config, pretrained_layers=False))[0]
        for preset in ("paper", "compact")
    )
    assert torch.allclose(paper.get_input_embeddings().weight, 0.02 * compact.get_input_embeddings().weight)


@pytest.fixture(scope="module")
def augment(processor):
    page = next(canvas for seed in range(30) if len((canvas := generate_page(seed)).tables) == 1).annotated()

    def encode(augmentation, rng):
        changed = augmentation.apply(page, rng)
        return augmentation.mask_tokens(processor.encode(changed.page, tables=changed.tables), 0, rng)

    def changes(augmentation):
        plain, changed = processor.encode(page.page, tables=page.tables), encode(augmentation, np.random.default_rng(1))
        keys = ("input_ids", "bbox", "column_labels")
        return {key for key in keys if not np.array_equal(plain[key], changed[key])}

    return encode, changes


@pytest.mark.parametrize(
    ("settings", "changed"),
    [
        ({}, set()),
        ({"box_noise": 5, "box_noise_share": 1, "box_noise_keeps_order": True}, {"bbox"}),
        ({"box_noise": 5, "box_noise_share": 1}, {"input_ids", "bbox", "column_labels"}),
        ({"masking": 0.2}, {"input_ids"}),
        ({"scaling": 0.2}, {"bbox"}),
    ],
)
def test_augmentation_is_off_but_for_the_part_that_is_set(recipe, augment, settings, changed):
    none = recipe('base = "paper"\naugmentation = false').augmentation
    assert augment[1](replace(none, **settings)) == changed


def test_augmentation_does_not_change_which_pages_are_drawn_next(augment):
    augment[0](Augmentation(), rng := np.random.default_rng(0))
    assert rng.random() == np.random.default_rng(0).random()


def test_the_recipe_trains_on_all_five_converted_sets(tmp_path, tiny_backbone):
    for form, write in published.WRITERS.items():
        assert run("convert", form, write(tmp_path / "downloads" / form), "-o", tmp_path / form).exit_code == 0
    paper = read_recipe("paper")
    labels = sorted({*paper.mappings["cord"].labels.values(), "question", "answer", "header"} - {""})
    logged = {"logging_steps": 1, "disable_tqdm": True, "bf16": False}
    sets = {"pubtables": 0.5, "pubtabnet": 0.5}, {"fintabnet": 0.25, "cord": 0.25, "funsd": 0.5}
    stages = [
        replace(stage, pages_per_step=1, epochs=epochs, real_sets=own, trainer=stage.trainer | logged)
        for stage, epochs, own in zip(paper.stages, (10, 1.75), sets, strict=True)
    ]
    tiny = replace(paper, backbone=str(tiny_backbone), stages=stages, config={"labels": labels})
    model = load(train(tiny, tmp_path / "run", tmp_path)).model
    assert {"column", "row", "label"} <= {*model.config.learnt_heads} and "cells" not in model.config.learnt_heads

    folders = tmp_path / "run/stage-1/checkpoint-20", tmp_path / "run/stage-2/checkpoint-10"
    first, second = (json.loads((own / "trainer_state.json").read_text())["log_history"] for own in folders)
    assert [entry["learning_rate"] for entry in first[:3]] == pytest.approx([0, 5e-5, 1e-4])
    assert (first[11]["learning_rate"], second[1]["learning_rate"]) == pytest.approx((5e-5, 5e-5))
    assert first[19]["loss"] < first[0]["loss"]
    pretrained, tuned = (load_file(own / "model.safetensors") for own in folders)
    biases = [weights[f"{head}_head.2.bias"].any() for weights in (pretrained, tuned) for head in ("row", "label")]
    assert biases == [True, False, True, True]  # each starts at 0
