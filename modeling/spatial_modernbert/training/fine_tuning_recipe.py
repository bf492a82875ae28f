"""The settings of a fine-tune."""

from __future__ import annotations

from math import ceil
from typing import Any

from .optimizer import has_fast_bf16
from .recipe import Recipe, Stage, read_recipe

OWN = "own"  # the name of the user's set
REPLAY = 0.75
PAGES_PER_STEP, LEAST_STEPS, EPOCHS = 10, 300, 10
LONGEST_UNSAVED = 500  # steps
ENCODER_RATE = 2e-4
# Factors on that rate. New labels and keys start from nothing, in a few hundred steps.
RATES = dict.fromkeys(("field_", "role_", "span_", "key_value_"), 3.0) | {
    "field_spellings": 12.0,
    "label_head": 10.0,
    "label_head.2": 60.0,  # its last layer, where a new tag must rise from far below O
}
PAPER_RATE = 5e-5


def fine_tuning_recipe(
    start: str, config: Any, new_labels: list[str], pages: int, steps: int | None, replay: float, tables: bool
) -> Recipe:
    """`config` is that of the model `start`. One with no trained field layers must learn fields in its encoder."""
    steps = steps or max(LEAST_STEPS, round(EPOCHS * pages / (1 - replay) / PAGES_PER_STEP))
    preset = "compact" if config.positions == "words" else "paper"
    has_field_layers = "key_value" in config.learnt_heads and bool(config.spelling_size)
    tables = tables or not has_field_layers
    trainer = {
        "bf16": has_fast_bf16(),
        "learning_rate": ENCODER_RATE if preset == "compact" else PAPER_RATE,
        "warmup_steps": 0.1,
    } | dict.fromkeys(("eval_steps", "save_steps"), min(LONGEST_UNSAVED, ceil(steps / 3)))
    stage = Stage(
        steps,
        PAGES_PER_STEP,
        {OWN: 1 - replay},
        business_share=0.7 if tables else 0.95,
        fields=True,
        tables=tables,
        trainer=trainer,
        optimizer="muon" if preset == "compact" else "adamw",
        rates=RATES if preset == "compact" else {},
    )
    changes = {"labels": config.labels + new_labels, "field_spellings": has_field_layers}
    return Recipe(preset, [stage], start=start, config=changes, augmentation=read_recipe(preset).augmentation)
