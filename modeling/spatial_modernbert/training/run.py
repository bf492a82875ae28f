"""Runs a recipe, stage by stage, in one process or several."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from torch.distributed.launcher.api import LaunchConfig, elastic_launch
from transformers import TrainingArguments, set_seed

from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from ..inference.page import InputError
from ..pipeline_loading import no_progress_bars
from .attention import ATTENTION
from .backbone import start_model, take_weights
from .batches import Batches
from .evaluation import checked_for_scoring, headlines, score_examples
from .field_sets import SetMapping
from .generator import Content
from .hard_pages import with_hard_pages_repeated
from .labels import with_known_labels
from .learning_parts import choose_what_learns, learnt_weights, mix_back, take_mean
from .recipe import Recipe, Stage
from .run_folder import claim_folder, shelf_folder
from .saving import save_checkpoint
from .sets import NO_MAPPING, Example, read_examples
from .shelf import Shelf
from .sources import Source, open_source
from .trainer import StageTrainer, last_whole_checkpoint, stage_arguments, whole_checkpoints

MOST_SCORED = 100  # records of a set, during training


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


def train_stage(run: Run, model: Any, processor: Any, stage: Stage, number: int, arguments: TrainingArguments) -> None:
    if arguments.use_cpu:
        model.set_attn_implementation(ATTENTION)
    parts = arguments.world_size * arguments.gradient_accumulation_steps
    sets = [
        (with_hard_pages_repeated(model, processor, run.sets[name], stage.hard_pages.get(name, 1)), share)
        for name, share in stage.real_sets.items()
    ]
    batches = Batches(
        processor,
        run.content,
        sets,
        run.recipe.augmentation,
        count=stage.steps * parts,
        pages_per_batch=max(1, stage.pages_per_step // parts),
        seed=(run.recipe.seed, number),
        processes=arguments.world_size,
        business_share=stage.business_share,
        with_fields=stage.fields,
        with_tables=stage.tables,
        with_trees=stage.trees,
        own_keys=run.own_keys,
    )
    resumed = last_whole_checkpoint(Path(str(arguments.output_dir)))
    StageTrainer(model, arguments, stage, batches, run.judge).train(resume_from_checkpoint=resumed)


def run_stages(run: Run) -> None:
    recipe = run.recipe
    own = [stage.counted(lambda name: len(run.sets[name])) for stage in recipe.stages]
    set_seed(recipe.seed)
    model, processor = start_model(recipe)
    kept, starts = {stage.keep_from or number for number, stage in enumerate(own, 1) if stage.keep}, {}
    for number, stage in enumerate(accumulate(own, lambda earlier, stage: stage.replaying(earlier)), 1):
        folder = run.output / f"stage-{number}"
        starts[number] = learnt_weights(model) if number in kept else {}
        choose_what_learns(model, recipe, stage)
        arguments, last = stage_arguments(stage, folder, recipe.seed), str(folder / f"checkpoint-{stage.steps}")
        with no_progress_bars():  # those of saving, which would break into the Trainer's own
            if last_whole_checkpoint(folder) == last:
                take_weights(model, SpatialModernBertForTableExtraction.from_pretrained(last))
            else:
                train_stage(run, model, processor, stage, number, arguments)
            if stage.average > 1:
                PartialState().wait_for_everyone()
                take_mean(model, whole_checkpoints(folder)[-stage.average :])
        mix_back(model, starts[stage.keep_from or number], stage.keep)
    if arguments.should_save:
        save_checkpoint(model, processor, run.output / "model")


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
    local: dict[str, Any] = {"rdzv_backend": "c10d", "rdzv_endpoint": "127.0.0.1:0", "local_addr": "127.0.0.1"}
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


def read_dev_set(source: Source, mapping: SetMapping = NO_MAPPING) -> list[Example]:
    return list(islice(checked_for_scoring(read_examples(source, "dev", mapping), mapping), MOST_SCORED))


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
            name: read_dev_set(source, recipe.mappings.get(name, NO_MAPPING))
            for name, source in sources.items()
            if name in scored and "dev" in source.splits
        }
        return launch(Run(recipe, output, content, sets, dev_sets), processes)
