import gzip
import json
import shutil
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from samples import ORDER_ROWS, rows_to_words
from spatial_modernbert import InputError, SpatialModernBertForTableExtraction, load, read_annotations
from spatial_modernbert.training import optimizer
from spatial_modernbert.training.augmentation import Augmentation
from spatial_modernbert.training.batches import Batches
from spatial_modernbert.training.generator import Content, draw_pdf, generate_page
from spatial_modernbert.training.hard_pages import with_hard_pages_repeated
from spatial_modernbert.training.learning_parts import learnt_weights, mix_back
from spatial_modernbert.training.optimizer import MuonWithAdamW
from spatial_modernbert.training.recipe import read_recipe
from spatial_modernbert.training.shelf import Shelf
from test_cli import run

TINY = "hidden_size = 132, intermediate_size = 64, num_hidden_layers = 1, num_attention_heads = 2"


def write_set(folder, records):
    folder.mkdir(parents=True, exist_ok=True)
    with gzip.open(folder / "train.jsonl.gz", "wt") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def data(tmp_path):
    canvas = next(canvas for seed in range(9) if (canvas := generate_page(seed)).tables)
    # Stored in another order, and with other boxes, than our reader finds.
    last = len(canvas.words) - 1
    tables = [
        {"cells": [cell | {"words": [last - word for word in cell["words"]]} for cell in table["cells"]]}
        for table in canvas.tables
    ]
    boxes = [[x0, y0 - 2, x1, y1 + 1] for x0, y0, x1, y1 in canvas.boxes]
    write_set(
        tmp_path / "pages",
        [{"id": "p", "pdf": "p.pdf", "words": canvas.words[::-1], "boxes": boxes[::-1], "tables": tables}],
    )
    (tmp_path / "pages" / "p.pdf").write_bytes(draw_pdf([canvas]))
    cells = [
        {"row": r, "col": c, "row_span": 1, "col_span": 1, "text": f"Quince {r}{c}"} for r in range(4) for c in range(3)
    ]
    write_set(tmp_path / "grids", [{"cells": cells}])
    return tmp_path


def test_keep_mixes_back_all_but_the_heads_that_were_random(tiny_model):
    model = tiny_model("compact", learnt_heads=["column", "row", "links"])
    torch.nn.init.zeros_(model.box_head.bias)
    earlier = learnt_weights(model)
    for head in (model.box_head, model.title_head):
        torch.nn.init.ones_(head.bias)
    mix_back(model, earlier, 0.25)
    assert (model.box_head.bias.tolist(), model.title_head.bias.tolist()) == ([0.75] * 4, [1] * 4)


def write_recipe(folder, backbone, preset, optimizer, steps):
    path, half = folder / "recipe.toml", steps // 2
    path.write_text(
        f"""preset = "{preset}"
        backbone = '{backbone}'
        config = {{ {TINY} }}
        grid_sets = {{ grids = 1 }}
        [[stages]]
        steps = {steps}
        pages_per_step = 2
        real_sets = {{ pages = 0.5 }}
        optimizer = "{optimizer}"
        trainer = {{ learning_rate = 3e-3, save_steps = {half}, logging_steps = {half}, disable_tqdm = true }}
        """
    )
    return path


@pytest.mark.parametrize(("preset", "optimizer"), [("compact", "muon"), ("paper", "adamw")])
def test_a_recipe_learns_and_an_interrupted_run_resumes_to_the_same_weights(
    data, tiny_backbone, processor, report_pdf, preset, optimizer
):
    command = [
        "train",
        write_recipe(data, tiny_backbone, preset, optimizer, 16),
        "--data",
        data,
        "--output",
        data / "run",
    ]
    assert run(*command).exit_code == 0
    whole, stage = load_file(data / "run/model/layers.safetensors"), data / "run/stage-1"
    pages = [generate_page(f"held out {seed}").annotated() for seed in range(4)]
    batch = processor.collate([processor.encode(own.page, tables=own.tables) for own in pages])
    first, second = (
        SpatialModernBertForTableExtraction.from_pretrained(stage / f"checkpoint-{step}")(**batch).loss.item()
        for step in (8, 16)
    )
    assert second < first

    (stage / "checkpoint-16/trainer_state.json").unlink()  # as if killed while saving
    shutil.rmtree(data / "run/model")
    saved_at = (stage / "checkpoint-8/model.safetensors").stat().st_mtime_ns
    assert run(*command).exit_code == 0
    assert (stage / "checkpoint-8/model.safetensors").stat().st_mtime_ns == saved_at
    resumed = load_file(data / "run/model/layers.safetensors")
    assert all(torch.allclose(resumed[name], weight, atol=1e-3) for name, weight in whole.items())

    pipeline = load(data / "run/model")
    assert pipeline.model.config.learnt_heads == ["column", "row"] + ["links"] * (preset == "compact") + ["cells"]
    assert pipeline(str(report_pdf))["pages"][0]["error"] is None


def test_two_processes_train_together_and_resume(data, tiny_backbone):
    recipe = write_recipe(data, tiny_backbone, "compact", "muon", 4)
    command = ["train", recipe, "--data", data, "--output", data / "run", "--processes", "2"]
    assert run(*command).exit_code == 0
    whole = load_file(data / "run/model/layers.safetensors")
    assert (data / "run/stage-1/checkpoint-2/rng_state_1.pth").is_file()
    shutil.rmtree(data / "run/stage-1/checkpoint-4")
    shutil.rmtree(data / "run/model")
    assert run(*command).exit_code == 0
    resumed = load_file(data / "run/model/layers.safetensors")
    assert all(torch.allclose(resumed[name], weight, atol=1e-3) for name, weight in whole.items())


def test_a_recipe_is_scored_on_its_sets_dev_splits_as_it_trains(data, tiny_backbone):
    shutil.copy(data / "pages/train.jsonl.gz", data / "pages/dev.jsonl.gz")
    recipe = write_recipe(data, tiny_backbone, "compact", "muon", 2)
    recipe.write_text(recipe.read_text().replace("trainer = {", "trainer = { eval_steps = 1,"))
    assert run("train", recipe, "--data", data, "--output", data / "run").exit_code == 0
    log = json.loads((data / "run/stage-1/checkpoint-2/trainer_state.json").read_text())["log_history"]
    assert [entry["step"] for entry in log if "eval_pages_adjacency_f1" in entry] == [1, 2]


def test_rates_scale_the_learning_rate_by_the_longest_name_that_fits(tiny_model):
    model = tiny_model("compact")
    groups = MuonWithAdamW(model, 0.5, 0, {"label_": 2, "label_head.2": 4}).param_groups
    rates = {id(weight): group["lr"] for group in groups for weight in group["params"]}
    assert [rates[id(part.bias)] for part in (model.box_head, model.label_head[0], model.label_head[2])] == [0.5, 1, 2]


def test_a_missing_set_is_named_before_training_starts(tmp_path):
    result = run("train", "compact", "--data", tmp_path, "--output", tmp_path / "run", "--processes", "2")
    assert result.exit_code == 1 and "multihiertt: there is no such file or folder" in result.stderr


def test_a_run_is_not_resumed_with_another_recipe(data, tiny_backbone):
    arguments = ["--data", data, "--output", data / "run"]
    assert run("train", write_recipe(data, tiny_backbone, "compact", "adamw", 2), *arguments).exit_code == 0
    stored = json.loads((data / "run/recipe.json").read_text())
    del stored["pretrained_layers"], stored["stages"][0]["rates"]  # as release 0.3 wrote it
    (data / "run/recipe.json").write_text(json.dumps(stored))
    assert run("train", data / "recipe.toml", *arguments).exit_code == 0
    assert "another recipe" in run("train", write_recipe(data, tiny_backbone, "compact", "muon", 2), *arguments).stderr


def test_labels_move_from_stored_words_to_the_readers(data):
    (annotated,) = read_annotations(data / "pages")
    cells = [cell for table in annotated.tables for cell in table["cells"]]
    assert cells and all(
        sorted(annotated.page.words[word] for word in cell["words"]) == sorted(cell["text"].split()) for cell in cells
    )


def test_a_seed_gives_one_page_and_real_content_reaches_it(data):
    content = Content.from_folder(data, {"grids": 1}, None, None)
    assert generate_page(5, content) == generate_page(5, content) != generate_page(6, content)
    assert any("Quince" in generate_page(seed, content).words for seed in range(10))


def test_a_batch_depends_on_its_number_alone(processor):
    def tokens(*indices):
        batches = Batches(processor, Content(), [], Augmentation(), count=99, pages_per_batch=1, seed=(0,), processes=2)
        return [[page["input_ids"].tolist() for page in batches[index]] for index in indices]

    first, other_process, again = tokens(2, 3, 2)
    assert first == again != other_process


@pytest.mark.parametrize("name", ["compact", "paper"])
def test_the_packaged_recipes_are_valid(name):
    assert read_recipe(name).preset == name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("preset = ", "Invalid value"),
        ('preset = "compact"', "no ..stages"),
        ("[[stages]]\nstep = 1", "'step'"),
        ('preset = "huge"\nbackbone = "b"\n[[stages]]\nsteps = 1', "no preset 'huge'"),
        ('preset = "paper"\nbackbone = "b"\n[[stages]]\nsteps = 1\ntrainer = { rate = 1 }', "'rate'"),
        ('preset = "paper"\nbackbone = "b"\nconfig = { width = 1 }\n[[stages]]\nsteps = 1', "'width'"),
    ],
)
def test_a_bad_recipe_is_refused(tmp_path, text, cause):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_recipe(tmp_path / "recipe.toml")


def test_pages_that_the_model_reads_wrongly_are_drawn_more_often(shipped, tmp_path):
    (right,) = read_annotations([shipped.extract(rows_to_words(ORDER_ROWS), words=True)])
    wrong = replace(right, tables=[{"cells": right.tables[0]["cells"][:-1]}])
    pages = Shelf(tmp_path / "shelf", [right, wrong, replace(right, tables=None)])
    longer = with_hard_pages_repeated(shipped.model, shipped.processor, pages, 3)
    assert (len(pages), list(longer.starts)) == (3, [pages.starts[index] for index in (0, 1, 2, 1, 1)])


def test_a_stage_can_end_with_the_mean_of_its_last_checkpoints(data, tiny_backbone):
    recipe = write_recipe(data, tiny_backbone, "compact", "adamw", 4)
    recipe.write_text(recipe.read_text() + "average = 2\nhard_pages = { pages = 2 }")
    assert run("train", recipe, "--data", data, "--output", data / "run").exit_code == 0
    first, last = (
        load_file(data / f"run/stage-1/checkpoint-{step}/model.safetensors")["box_head.bias"] for step in (2, 4)
    )
    mean = load_file(data / "run/model/layers.safetensors")["box_head.bias"].float()
    assert torch.allclose(mean, (first + last) / 2, atol=2e-5) and not torch.allclose(mean, last, atol=2e-5)


@pytest.mark.parametrize("shape", [(128, 160), (160, 128)])
def test_muon_in_fp32_steps_as_pytorchs_own_does(monkeypatch, shape):
    monkeypatch.setattr(optimizer, "has_fast_bf16", lambda: False)
    gradients, ends = torch.randn(2, *shape, generator=torch.Generator().manual_seed(0)), []
    for kind in (optimizer.Muon, torch.optim.Muon):
        weight = torch.nn.Parameter(torch.ones(shape))
        stepper = kind([weight], 0.1, weight_decay=0.1, adjust_lr_fn="match_rms_adamw")
        for weight.grad in gradients:
            stepper.step()
        ends.append(weight.detach() - 1)
    assert (ends[0] - ends[1]).norm() < 0.03 * ends[1].norm()
