"""Which model and format a folder's rows are of."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..inference.page import InputError
from .files import file_digest, storable
from .schema import FORMAT_VERSION

Stamp = Mapping[str, Any]
CONFIG = "config.json"


def model_to_stamp(model: str | None, device: str | None) -> Stamp:
    """From the model's files, so that a run with nothing to label need not import PyTorch."""
    folder = Path(model or str(files("spatial_modernbert.checkpoint")))
    name = storable(folder.resolve().name) if model else "the shipped checkpoint"
    if model and not (folder / CONFIG).is_file():
        from transformers.utils import cached_file

        from ..loading import cached_pipeline

        cached_pipeline(model, device)  # downloads a Hub repo, or says why it cannot
        folder, name = Path(str(cached_file(model, CONFIG))).parent, model
    digests = "".join(map(file_digest, [folder / CONFIG, *sorted(folder.glob("*.safetensors"))]))
    return {
        "format_version": FORMAT_VERSION,
        "model": name,
        "model_sha256": hashlib.sha256(digests.encode()).hexdigest(),
    }


def check_stamp(found: Stamp, ours: Stamp, folder: Path) -> None:
    """Two models' confidences cannot be ranked together."""
    if found["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder}: it has format version {found['format_version']}. Upgrade spatial-modernbert")
    if found["model_sha256"] != ours["model_sha256"]:
        theirs, own = (f"{stamp['model']}, {stamp['model_sha256'][:8]}" for stamp in (found, ours))
        raise InputError(
            f"{folder}: it was labelled by another model ({theirs}) than this one ({own}). "
            "Use that model, or choose another folder"
        )
