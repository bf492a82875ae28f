"""The stored form of a finished model."""

from __future__ import annotations

import json
from pathlib import Path

from safetensors.torch import save

from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from ..inference.processing_spatial_modernbert import SpatialModernBertProcessor

TOKEN_EMBEDDINGS = "model.embeddings.tok_embeddings.weight"


def save_checkpoint(
    model: SpatialModernBertForTableExtraction, processor: SpatialModernBertProcessor, folder: Path
) -> None:
    """Weights in fp16 that load as fp32. Token embeddings get their own shard, as they are large and frozen."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: weight.half().contiguous().cpu() for name, weight in model.state_dict().items()}
    shards = {name: "embeddings.safetensors" if name == TOKEN_EMBEDDINGS else "layers.safetensors" for name in weights}
    for shard in set(shards.values()):
        part = {name: weight for name, weight in weights.items() if shards[name] == shard}
        # `save_file` would make it unreadable to other users.
        (folder / shard).write_bytes(save(part, {"format": "pt"}))
    (folder / "model.safetensors").unlink(missing_ok=True)  # an earlier model's would be loaded in place of the shards
    index = {"metadata": {"total_size": sum(weight.nbytes for weight in weights.values())}, "weight_map": shards}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index, indent=2, sort_keys=True) + "\n")
    model.config.architectures, model.config.dtype = [type(model).__name__], "float32"
    model.config.save_pretrained(folder)
    processor.save_pretrained(folder)
