"""Runs a recipe, stage by stage, in one process or several."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import torch
from torch.distributed.launcher.api import LaunchConfig, elastic_launch
from transformers import set_seed

from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from ..inference.page import InputError
from ..loading import no_progress_bars
from .attention import ATTENTION
from .backbone import start_model, take_weights
from .batches import Batches
from .evaluation import headlines, score_examples
from .generator import Content
from .labels import with_known_labels
from .recipe import Recipe, Stage
from .saving import save_checkpoint
from .sets import NO_MAPPING, Example, read_examples
from .shelf import Shelf
from .sources import open_source
from .trainer import StageTrainer, last_whole_checkpoint, stage_arguments

MOST_SCORED = 100  # records of a set, during training
FIELD_PARTS = ("label_head", "key_value_head", "field_", "role_head", "span_head", "page_head")
TREE_PARTS = ("cell_heads", "title_head")


@dataclass(frozen=True)
class Run:
    """All that its processes need, read and checked before they start."""

    recipe: Recipe
    output: Path
    content: Content
    sets: Mapping[str, Shelf]
    dev_sets: Mapping[str, Sequence[Example]] = field(default_factory=dict)
    own_keys: frozenset[str] = frozenset()  # see `Batches`

    def judge(self, model: Any, processor: Any) -> dict[str, float]:
        scores = {
            name: headlines(score_examples(model, processor, examples, self.recipe.mappings.get(name, NO_MAPPING)))
            for name, examples in self.dev_sets.items()
        }
        return {f"{name}_{measure}": score for name, own in scores.items() for measure, score in own.items()}


def process_rank() -> int:
    """Under `accelerate launch` or `torchrun`, every process runs the whole command."""
    return int(os.environ.get("RANK", 0))


def choose_what_learns(model: SpatialModernBertForTableExtraction, recipe: Recipe, stage: Stage) -> None:
    """Table annotations reach every head but those of fields, and the config says so."""
    config = model.config
    heads = ["column", "row", *["links"] * bool(config.link_size), *["cells"] * bool(stage.trees and config.cell_size)]
    heads *= stage.tables
    if stage.fields:
        heads += ["label"] + ["key_value"] * bool(config.field_layers) + ["document_type"] * bool(config.document_types)
    config.learnt_heads = list(dict.fromkeys([*(config.learnt_heads or []), *heads]))
    if stage.tables:
        hidden = {"rules": recipe.augmentation.no_rules_share, "bold": recipe.augmentation.no_bold_share}
        config.learnt_inputs = [name for name, share in hidden.items() if share < 1 and config.positions == "words"]
    for name, weight in model.named_parameters():
        is_off = name.startswith(TREE_PARTS) and not stage.trees
        weight.requires_grad_(stage.fields if name.startswith(FIELD_PARTS) else stage.tables and not is_off)
    model.get_input_embeddings().requires_grad_(stage.tables and recipe.preset == "paper")


def learnt_weights(model: SpatialModernBertForTableExtraction) -> dict[str, torch.Tensor]:
    """Copies of all but the heads that are still random."""
    heads = model.config.learnt_heads or []
    untrained = FIELD_PARTS * ("label" not in heads) + TREE_PARTS * ("cells" not in heads)
    return {
        name: weight.detach().clone() for name, weight in model.named_parameters() if not name.startswith(untrained)
    }


@torch.no_grad()
def mix_back(model: SpatialModernBertForTableExtraction, earlier: dict[str, torch.Tensor], share: float) -> None:
    """An average with the weights that a stage began from forgets less than its last step does."""
    for name, weight in earlier.items():
        model.get_parameter(name).lerp_(weight.to(model.device), share)


def run_stages(run: Run) -> None:
    recipe = run.recipe
    own = [stage.counted(lambda name: len(run.sets[name])) for stage in recipe.stages]
    set_seed(recipe.seed)
    model, processor = start_model(recipe)
    for number, stage in enumerate(accumulate(own, lambda earlier, stage: stage.replaying(earlier)), 1):
        folder = run.output / f"stage-{number}"
        earlier = learnt_weights(model) if stage.keep else {}
        choose_what_learns(model, recipe, stage)
        arguments, resumed = stage_arguments(stage, folder, recipe.seed), last_whole_checkpoint(folder)
        if resumed == str(folder / f"checkpoint-{stage.steps}"):
            take_weights(model, SpatialModernBertForTableExtraction.from_pretrained(resumed))
            mix_back(model, earlier, stage.keep)
            continue
        if arguments.use_cpu:
            model.set_attn_implementation(ATTENTION)
        parts = arguments.world_size * arguments.gradient_accumulation_steps
        batches = Batches(
            processor,
            run.content,
            [(run.sets[name], share) for name, share in stage.real_sets.items()],
            recipe.augmentation,
            count=stage.steps * parts,
            pages_per_batch=max(1, stage.pages_per_step // parts),
            seed=(recipe.seed, number),
            processes=arguments.world_size,
            business_share=stage.business_share,
            with_fields=stage.fields,
            with_tables=stage.tables,
            with_trees=stage.trees,
            own_keys=run.own_keys,
        )
        with no_progress_bars():  # those of saving, which would break into the Trainer's own
            StageTrainer(model, arguments, stage, batches, run.judge).train(resume_from_checkpoint=resumed)
        mix_back(model, earlier, stage.keep)
    if arguments.should_save:
        save_checkpoint(model, processor, run.output / "model")


def claim_folder(recipe: Recipe, output: Path, **facts: str) -> None:
    """Keep the recipe beside its run, so that no checkpoint is resumed under other settings."""
    record, settings = output / "recipe.json", json.dumps(asdict(recipe) | facts, indent=2)
    if not any(output.glob("stage-*/checkpoint-*")):
        if (output / "model").exists():
            raise InputError(f"{output}: it holds a model, which this run would replace. Choose another output folder")
        if not process_rank():
            record.write_text(settings)
    elif record.is_file() and record.read_text() != settings:
        raise InputError(f"{output}: it holds a run of another recipe or other data. Choose another output folder")


@contextmanager
def shelf_folder(output: Path) -> Iterator[Path]:
    """It holds the documents' words, so it lasts no longer than the run."""
    folder, is_new = output / f".pages-{process_rank()}", not output.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)
        if is_new and "RANK" not in os.environ and not any(output.iterdir()):
            output.rmdir()


def launch(run: Run, processes: int) -> Path:
    """On a CPU, a process for each core is faster than one process on all cores."""
    if processes == 1:
        run_stages(run)
        return run.output / "model"
    if "RANK" in os.environ:
        raise InputError("a launcher has started these processes already. Leave out --processes")
    if torch.accelerator.is_available() and processes > (count := torch.accelerator.device_count()):
        raise InputError(f"{processes} processes need a GPU each, and there are {count}")
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, torch.get_num_threads() // processes)))
    local = {"rdzv_backend": "c10d", "rdzv_endpoint": "127.0.0.1:0", "local_addr": "127.0.0.1"}
    elastic_launch(LaunchConfig(1, 1, processes, run_id="train", max_restarts=0, **local), run_stages)(run)
    return run.output / "model"


def shelve_set(recipe: Recipe, name: str, folder: Path, labels: Sequence[str], path: Path) -> Shelf:
    examples = read_examples(folder, "train", recipe.mappings.get(name, NO_MAPPING))
    stages = accumulate(recipe.stages, lambda earlier, stage: stage.replaying(earlier))
    if any(stage.fields and name in stage.real_sets for stage in stages):
        examples = with_known_labels(examples, labels)
    if not len(shelf := Shelf(path, (truth for example in examples for truth in example.truths))):
        raise InputError(f"{folder}: none of its pages has words")
    return shelf


def train(recipe: Recipe, output: Path, data: Path | None = None, processes: int = 1) -> Path:
    """Train every stage, and return the folder of the finished model. The same call resumes an interrupted run."""
    if recipe.sets and data is None:
        raise InputError("this recipe learns from real sets. Give their folder with --data")
    data = data or Path()
    sources = {name: open_source(data / name) for name in recipe.sets}
    scored = {name for stage in recipe.stages if "eval_steps" in stage.trainer for name in stage.real_sets}
    with shelf_folder(output) as shelves:
        claim_folder(recipe, output)
        labels = start_model(recipe)[0].config.labels or []
        content = Content.from_folder(data, recipe.grid_sets, recipe.prose_set, recipe.product_set)
        sets = {
            name: shelve_set(recipe, name, data / name, labels, shelves / str(number))
            for number, name in enumerate(dict.fromkeys(name for stage in recipe.stages for name in stage.real_sets))
        }
        dev_sets = {
            name: list(islice(read_examples(source, "dev", recipe.mappings.get(name, NO_MAPPING)), MOST_SCORED))
            for name, source in sources.items()
            if name in scored and "dev" in source.splits
        }
        return launch(Run(recipe, output, content, sets, dev_sets), processes)
