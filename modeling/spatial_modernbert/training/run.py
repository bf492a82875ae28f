"""Runs a recipe on transformers' Trainer."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from torch.distributed.launcher.api import LaunchConfig, elastic_launch
from transformers import Trainer, TrainingArguments, set_seed

from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from ..inference.page import InputError
from .annotated import AnnotatedPage, read_records
from .attention import ATTENTION
from .backbone import start_model, take_weights
from .batches import Batches
from .field_sets import SetMapping, read_set
from .generator import Content
from .optimizer import MuonWithAdamW
from .recipe import FIXED_ARGUMENTS, Recipe, Stage
from .saving import save_checkpoint

FIELD_PARTS = ("label_head", "key_value_head", "field_", "role_head", "span_head", "page_head")
TREE_PARTS = ("cell_heads", "title_head")


def last_whole_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state file last, so a folder without one was interrupted."""
    saved = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json")]
    return str(max(saved, key=lambda path: int(path.name.rpartition("-")[2]))) if saved else None


def stage_arguments(stage: Stage, folder: Path, seed: int) -> TrainingArguments:
    defaults: dict[str, Any] = {
        "save_steps": 250,
        "save_total_limit": 2,
        "logging_steps": 50,
        "report_to": "none",
        "seed": seed,
        "use_cpu": not torch.accelerator.is_available(),
        "dataloader_pin_memory": False,
        "ddp_find_unused_parameters": stage.fields or stage.trees,
    }
    return TrainingArguments(str(folder), max_steps=stage.steps, **defaults | stage.trainer | FIXED_ARGUMENTS)


def choose_what_learns(model: SpatialModernBertForTableExtraction, recipe: Recipe, stage: Stage) -> None:
    """Table annotations reach every head but those of fields, and the config says so."""
    config = model.config
    heads = ["column", "row"] + ["links"] * bool(config.link_size)
    heads += ["cells"] * bool(stage.trees and config.cell_size)
    if stage.fields:
        heads += ["label"] + ["key_value"] * bool(config.field_layers) + ["document_type"] * bool(config.document_types)
    config.learnt_heads = list(dict.fromkeys([*(config.learnt_heads or []), *heads]))
    hidden_shares = {"rules": recipe.augmentation.no_rules_share, "bold": recipe.augmentation.no_bold_share}
    config.learnt_inputs = [name for name, share in hidden_shares.items() if share < 1 and config.positions == "words"]
    frozen = FIELD_PARTS * (not stage.fields) + TREE_PARTS * (not stage.trees)
    for name, weight in model.named_parameters():
        weight.requires_grad_(not name.startswith(frozen))
    model.get_input_embeddings().requires_grad_(recipe.preset == "paper")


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


def run_stages(recipe: Recipe, output: Path, data: Path) -> None:
    @cache
    def real_pages(name: str) -> list[AnnotatedPage]:
        return read_set(data / name, "train", recipe.mappings.get(name, SetMapping()))

    stages = list(accumulate(recipe.stages, lambda earlier, stage: stage.replaying(earlier)))
    real_sets = [[(real_pages(name), share) for name, share in stage.real_sets.items()] for stage in stages]
    content = Content.from_folder(data, recipe.grid_sets, recipe.prose_set, recipe.product_set)
    set_seed(recipe.seed)
    model, processor = start_model(recipe)
    for name in (name for stage in stages if stage.fields for name in stage.real_sets):
        for label in {pair["label"] for page in real_pages(name) for pair in page.key_values or []} - {None}:
            if label not in processor.labels:
                raise InputError(f"{name}: {label!r} is not one of the model's labels. Map it, or set labels in config")
    for number, stage in enumerate(stages, 1):
        folder = output / f"stage-{number}"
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
            content,
            real_sets[number - 1],
            recipe.augmentation,
            count=stage.steps * parts,
            pages_per_batch=max(1, stage.pages_per_step // parts),
            seed=(recipe.seed, number),
            processes=arguments.world_size,
            business_share=stage.business_share,
            with_fields=stage.fields,
            with_trees=stage.trees,
        )
        muon = (
            MuonWithAdamW(model, arguments.learning_rate, arguments.weight_decay) if stage.optimizer == "muon" else None
        )
        trainer = Trainer(
            model,
            arguments,
            data_collator=partial(collate_item, batches),
            train_dataset=batches,
            processing_class=processor,
            optimizers=(muon, None),
        )
        trainer.train(resume_from_checkpoint=resumed)
        mix_back(model, earlier, stage.keep)
    if arguments.should_save:
        save_checkpoint(model, processor, output / "model")


def collate_item(batches: Batches, items: list[Any]) -> dict[str, Any]:
    return dict(batches.processor.collate(items[0])) | {"with_fields": batches.with_fields}


def claim_folder(recipe: Recipe, output: Path) -> None:
    """Keep the recipe beside its run, so that no checkpoint is resumed under other settings."""
    record, settings = output / "recipe.json", json.dumps(asdict(recipe), indent=2)
    if any(output.glob("stage-*/checkpoint-*")) and record.is_file() and record.read_text() != settings:
        raise InputError(f"{output}: it holds a run of another recipe. Choose another output folder")
    output.mkdir(parents=True, exist_ok=True)
    record.write_text(settings)


def train(recipe: Recipe, output: Path, data: Path | None = None, processes: int = 1) -> Path:
    """Train every stage, and return the folder of the finished model. The same call resumes an interrupted run.

    On a CPU, a process for each core is faster than one process on all cores.
    """
    if recipe.sets and data is None:
        raise InputError("this recipe learns from real sets. Give their folder with --data")
    for name in recipe.sets:  # here, as an error in one of several processes comes with a traceback
        next(read_records((data or Path()) / name, "train"), None)
    claim_folder(recipe, output)
    if processes == 1:
        run_stages(recipe, output, data or Path())
    else:
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, torch.get_num_threads() // processes)))
        launch = LaunchConfig(
            1,
            1,
            processes,
            run_id="train",
            rdzv_backend="c10d",
            rdzv_endpoint="127.0.0.1:0",
            local_addr="127.0.0.1",
            max_restarts=0,
        )
        elastic_launch(launch, run_stages)(recipe, output, data or Path())
    return output / "model"
