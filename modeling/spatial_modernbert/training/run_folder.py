"""A run's output folder, which several processes and a later, resumed run may share."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..inference.page import InputError
from .recipe import Recipe


def process_rank() -> int:
    """Under `accelerate launch` or `torchrun`, every process runs the whole command."""
    return int(os.environ.get("RANK", 0))


def is_same_run(stored: dict[str, Any], now: dict[str, Any]) -> bool:
    """An earlier release stored fewer settings."""

    def parts(recipe: dict[str, Any]) -> list[dict[str, Any]]:
        return [
            recipe | {"augmentation": None, "stages": len(recipe["stages"])},
            recipe["augmentation"],
            *recipe["stages"],
        ]

    return all(old.items() <= new.items() for old, new in zip(parts(stored), parts(now), strict=False))


def claim_folder(recipe: Recipe, output: Path, **facts: str) -> None:
    """Keep the recipe beside its run, so that no checkpoint is resumed under other settings."""
    record, settings = output / "recipe.json", json.dumps(asdict(recipe) | facts, indent=2)
    if not any(output.glob("stage-*/checkpoint-*")):
        if (output / "model").exists():
            raise InputError(f"{output}: it holds a model, which this run would replace. Choose another output folder")
        if not process_rank():
            record.write_text(settings)
    elif record.is_file() and not is_same_run(json.loads(record.read_bytes()), json.loads(settings)):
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
