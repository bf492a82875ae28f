"""The stored form of a finished model."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

import torch
from safetensors.torch import save

from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from ..inference.processing_spatial_modernbert import SpatialModernBertProcessor
from ..inference.repo_files import CONFIG, INDEX, WEIGHT_FILE, drop_stale_figures, stale_weights

TOKEN_EMBEDDINGS = "model.embeddings.tok_embeddings.weight"
STAGING = ".saving"


def save_checkpoint(
    model: SpatialModernBertForTableExtraction,
    processor: SpatialModernBertProcessor,
    folder: Path,
    dtype: torch.dtype = torch.float16,
) -> None:
    """Weights in fp16 that load as fp32. Token embeddings get their own shard, as they are large and frozen.

    All is written aside first, so that an interruption leaves neither a part of a model nor a mix of two.
    """
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    weights = {name: weight.to("cpu", dtype).contiguous() for name, weight in model.state_dict().items()}
    shards = {name: "embeddings.safetensors" if name == TOKEN_EMBEDDINGS else "layers.safetensors" for name in weights}
    for shard in set(shards.values()):
        part = {name: weight for name, weight in weights.items() if shards[name] == shard}
        # `save_file` would make it unreadable to other users.
        (staging / shard).write_bytes(save(part, {"format": "pt"}))
    index = {"metadata": {"total_size": sum(weight.nbytes for weight in weights.values())}, "weight_map": shards}
    (staging / INDEX).write_text(json.dumps(index, indent=2, sort_keys=True) + "\n")
    model.config.architectures, model.config.dtype = [type(model).__name__], "float32"
    model.config.save_pretrained(staging)
    processor.save_pretrained(staging)
    model.save_graphs(staging)
    move_in(staging, folder)
    drop_stale_figures(folder)


def move_in(staging: Path, folder: Path) -> None:
    """Nothing loads without a config, so that is away for the few renames in which old and new weights meet."""
    names = [path.name for path in staging.iterdir()]
    weights = [name for name in names if WEIGHT_FILE.fullmatch(name)]
    for name in set(names) - {CONFIG, *weights}:
        (staging / name).replace(folder / name)
    (folder / CONFIG).unlink(missing_ok=True)
    for name in stale_weights((path.name for path in folder.iterdir()), weights):
        (folder / name).unlink()
    for name in [*weights, CONFIG]:
        (staging / name).replace(folder / name)
    staging.rmdir()
