"""A new model and processor, started from a pretrained ModernBERT or from a trained model."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from transformers import AutoTokenizer, ModernBertModel

from ..inference.configuration_spatial_modernbert import SpatialModernBertConfig
from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from ..inference.page import InputError
from ..inference.processing_spatial_modernbert import SpatialModernBertProcessor
from ..pipeline_loading import load_pipeline
from .recipe import Recipe

VOCABULARY_SETTINGS = ("vocab_size", "pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id")
SIZE_SETTINGS = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
LAYER_SETTINGS = (
    *SIZE_SETTINGS,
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


def take_weights(model: SpatialModernBertForTableExtraction, trained: SpatialModernBertForTableExtraction) -> None:
    """Parts that the trained model lacks stay new. Its label head is resized."""
    trained.set_labels(model.config.labels or [])
    weights, own = trained.state_dict(), model.state_dict()
    if other := [name for name, weight in weights.items() if name in own and own[name].shape != weight.shape]:
        raise InputError(f"the recipe's config changes the size of {other[0]}, so the trained weights do not fit")
    model.load_state_dict(weights, strict=False)


def make_processor(tokenizer: Any, config: SpatialModernBertConfig) -> SpatialModernBertProcessor:
    words = config.positions == "words"
    return SpatialModernBertProcessor(tokenizer, config.labels or [], words, config.document_types or [])


def new_model(config: SpatialModernBertConfig) -> SpatialModernBertForTableExtraction:
    try:
        return SpatialModernBertForTableExtraction(config)
    except ValueError as error:
        raise InputError(f"the recipe's config gives no model: {error}") from error


def continue_model(recipe: Recipe) -> tuple[SpatialModernBertForTableExtraction, SpatialModernBertProcessor]:
    trained = load_pipeline(None if recipe.start == "shipped" else recipe.start, None)
    kept: tuple[str, ...] = (
        *VOCABULARY_SETTINGS,
        *LAYER_SETTINGS,
        "labels",
        "learnt_heads",
        "learnt_inputs",
        "link_size",
        "width_and_height",
        "x_embedding_size",
        "field_spellings",
        "looks",
        "decoding_biases",
        "calibration",
    )
    if trained.model.config.format_version > 1:  # an older model grows the preset's
        kept += ("spelling_size", "field_layers", "document_types")
    if trained.model.config.format_version > 2:
        kept += ("cell_size",)
    inherited = {name: getattr(trained.model.config, name) for name in kept}
    config = SpatialModernBertConfig.from_preset(recipe.preset, **inherited | recipe.config)
    if config.positions != trained.model.config.positions:
        raise InputError(f"{recipe.start}: it is not a model of the preset {recipe.preset}")
    model = new_model(config)
    take_weights(model, trained.model)
    return model, make_processor(trained.processor.tokenizer, config)


def start_model(recipe: Recipe) -> tuple[SpatialModernBertForTableExtraction, SpatialModernBertProcessor]:
    if recipe.backbone is None:
        return continue_model(recipe)
    backbone = ModernBertModel.from_pretrained(recipe.backbone, dtype=torch.float32)
    whole = recipe.preset == "paper" and recipe.pretrained_layers
    inherited = {
        name: getattr(backbone.config, name) for name in VOCABULARY_SETTINGS + (LAYER_SETTINGS if whole else ())
    }
    if whole and (changed := [name for name in SIZE_SETTINGS if (inherited | recipe.config)[name] != inherited[name]]):
        raise InputError(f"the backbone's layers do not fit another {changed[0]}. Set pretrained_layers = false")
    config = SpatialModernBertConfig.from_preset(recipe.preset, **inherited | recipe.config)
    model = new_model(config)
    if whole:
        model.model.load_state_dict(backbone.state_dict())
    else:
        if config.hidden_size > backbone.config.hidden_size:
            raise InputError(f"hidden_size cannot be above the backbone's, which is {backbone.config.hidden_size}")
        embeddings = principal_components(backbone.embeddings.tok_embeddings.weight.detach(), config.hidden_size)
        if config.positions == "tokens":  # the spatial tables are added to them, and must count as much
            embeddings *= config.initializer_range
        model.model.embeddings.tok_embeddings.load_state_dict({"weight": embeddings})
    return model, make_processor(AutoTokenizer.from_pretrained(recipe.backbone), config)
