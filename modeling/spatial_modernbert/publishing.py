"""A model folder that loads from the Hub with `trust_remote_code=True`, without this package."""

from __future__ import annotations

import os
from importlib.resources import files
from pathlib import Path

from .loading import load_pipeline
from .training.saving import save_checkpoint


def publish(destination: Path, model: str | os.PathLike[str] | None = None) -> Path:
    pipeline, folder = load_pipeline(model, None), destination / "model"
    save_checkpoint(pipeline.model, pipeline.processor, folder)
    if model is None:  # the card describes the shipped weights
        (folder / "README.md").write_bytes((files("spatial_modernbert.hub_card") / "model.md").read_bytes())
    return folder
