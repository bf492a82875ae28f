"""One stage on transformers' Trainer."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import Trainer, TrainingArguments

from .batches import Batches
from .optimizer import MuonWithAdamW
from .recipe import FIXED_ARGUMENTS, Stage

Judge = Callable[[Any, Any], dict[str, float]]  # a model and its processor to their scores


def is_whole(checkpoint: Path) -> bool:
    """The Trainer writes its state file last, so without all of it the saving was interrupted."""
    try:
        return bool(json.loads((checkpoint / "trainer_state.json").read_bytes()))
    except (OSError, ValueError):
        return False


def whole_checkpoints(folder: Path) -> list[str]:
    saved = filter(is_whole, folder.glob("checkpoint-*"))
    return sorted(map(str, saved), key=lambda path: int(path.rpartition("-")[2]))


def last_whole_checkpoint(folder: Path) -> str | None:
    return next(reversed(whole_checkpoints(folder)), None)


def stage_arguments(stage: Stage, folder: Path, seed: int) -> TrainingArguments:
    defaults: dict[str, Any] = {
        "save_steps": 250,
        "save_total_limit": max(2, stage.average),
        "logging_steps": 50,
        "eval_strategy": "steps" if "eval_steps" in stage.trainer else "no",
        "report_to": "none",
        "seed": seed,
        "use_cpu": not torch.accelerator.is_available(),
        "dataloader_pin_memory": False,
        "ddp_find_unused_parameters": stage.fields or stage.trees,
    }
    return TrainingArguments(str(folder), max_steps=stage.steps, **defaults | stage.trainer | FIXED_ARGUMENTS)


def collate_item(batches: Batches, items: list[Any]) -> dict[str, Any]:
    """PyTorch compiles a kernel for each new shape in bf16 on a CPU, so the lengths are few."""
    batch = batches.processor.collate(items[0], pad_to_multiple_of=16)
    return dict(batch) | {"with_fields": batches.with_fields}


class StageTrainer(Trainer):
    """It evaluates as a user would judge the model: by the decoded tables and fields, not by the loss."""

    def __init__(self, model: Any, arguments: TrainingArguments, stage: Stage, batches: Batches, judge: Judge) -> None:
        is_muon, self.judge = stage.optimizer == "muon", judge
        super().__init__(
            model,
            arguments,
            data_collator=partial(collate_item, batches),
            train_dataset=batches,
            eval_dataset=batches,  # never read, but the Trainer insists on one
            processing_class=batches.processor,
            optimizers=(
                MuonWithAdamW(model, arguments.learning_rate, arguments.weight_decay, stage.rates) if is_muon else None,
                None,
            ),
        )

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        scores = self.judge(self.model, self.processing_class) if self.is_world_process_zero() else {}
        metrics = {f"eval_{name}": score for name, score in scores.items()}
        if metrics:
            self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics
