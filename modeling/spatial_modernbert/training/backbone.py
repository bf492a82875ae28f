"""A new model and processor, started from a pretrained ModernBERT."""

from __future__ import annotations

import torch
from torch import Tensor
from transformers import AutoTokenizer, ModernBertModel

from ..inference.configuration_spatial_modernbert import SpatialModernBertConfig
from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from ..inference.processing_spatial_modernbert import SpatialModernBertProcessor
from .recipe import Recipe

VOCABULARY_SETTINGS = ("vocab_size", "pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id")
LAYER_SETTINGS = (
    "hidden_size",
    "intermediate_size",
    "num_hidden_layers",
    "num_attention_heads",
    "hidden_activation",
    "layer_types",
    "rope_parameters",
    "local_attention",
)


def principal_components(embeddings: Tensor, size: int) -> Tensor:
    """Rounded to fp16 from the start, so that frozen embeddings are stored exactly."""
    centred = embeddings - embeddings.mean(0)
    projected = centred @ torch.linalg.eigh(centred.T @ centred)[1][:, -size:]
    return (projected / projected.std()).half().float()


def start_model(recipe: Recipe) -> tuple[SpatialModernBertForTableExtraction, SpatialModernBertProcessor]:
    backbone = ModernBertModel.from_pretrained(recipe.backbone, dtype=torch.float32)
    whole = recipe.preset == "paper"
    inherited = {
        name: getattr(backbone.config, name) for name in VOCABULARY_SETTINGS + (LAYER_SETTINGS if whole else ())
    }
    config = SpatialModernBertConfig.from_preset(recipe.preset, **inherited | recipe.config)
    model = SpatialModernBertForTableExtraction(config)
    if whole:
        model.model.load_state_dict(backbone.state_dict())
    else:
        embeddings = principal_components(backbone.embeddings.tok_embeddings.weight.detach(), config.hidden_size)
        model.model.embeddings.tok_embeddings.load_state_dict({"weight": embeddings})
    tokenizer = AutoTokenizer.from_pretrained(recipe.backbone)
    return model, SpatialModernBertProcessor(tokenizer, config.labels or [], word_features=config.positions == "words")
