"""Which model and format a folder's rows are of."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..inference.page import InputError
from ..inference.repo_files import CONFIG
from ..model_files import files_to_digest, model_to_folder
from .files import storable
from .schema import FORMAT_VERSION

Stamp = Mapping[str, Any]


def model_to_stamp(model: str | None, device: str | None) -> Stamp:
    folder = model_to_folder(model, device)
    own_name = storable(folder.resolve().name) if model and folder == Path(model) else model
    return {
        "format_version": FORMAT_VERSION,
        "model": own_name or "the shipped checkpoint",
        "model_sha256": files_to_digest([folder / CONFIG, *sorted(folder.glob("*.safetensors"))]),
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
