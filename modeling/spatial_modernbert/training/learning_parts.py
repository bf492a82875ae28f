"""Which parts of the model a stage trains, and what it keeps of the weights before it."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from ..inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from .recipe import Recipe, Stage

FIELD_PARTS = ("label_head", "key_value_head", "field_", "role_head", "span_head", "page_head")
TREE_PARTS = ("cell_heads", "title_head")


def choose_what_learns(model: SpatialModernBertForTableExtraction, recipe: Recipe, stage: Stage) -> None:
    """Table annotations reach every head but those of fields, and the config says so."""
    config = model.config
    heads = ["column", "row", *["links"] * bool(config.link_size), *["cells"] * bool(stage.trees and config.cell_size)]
    heads *= stage.tables
    if stage.fields:
        heads += ["label"] + ["key_value"] * bool(config.field_layers) + ["document_type"] * bool(config.document_types)
    config.learnt_heads = list(dict.fromkeys([*(config.learnt_heads or []), *heads]))
    if stage.tables:
        hidden = {"rules": recipe.augmentation.no_rules_share, "bold": recipe.augmentation.no_bold_share}
        hidden["looks"] = recipe.augmentation.no_looks_share if config.looks else 1
        config.learnt_inputs = [name for name, share in hidden.items() if share < 1 and config.positions == "words"]
    for name, weight in model.named_parameters():
        is_off = name.startswith(TREE_PARTS) and not stage.trees
        weight.requires_grad_(stage.fields if name.startswith(FIELD_PARTS) else stage.tables and not is_off)
    model.get_input_embeddings().requires_grad_(stage.tables and recipe.preset == "paper")


def learnt_weights(model: SpatialModernBertForTableExtraction) -> dict[str, torch.Tensor]:
    """Copies of all but the heads that are still random."""
    heads = model.config.learnt_heads or []
    untrained = FIELD_PARTS * ("label" not in heads) + TREE_PARTS * ("cells" not in heads)
    return {
        name: weight.detach().clone() for name, weight in model.named_parameters() if not name.startswith(untrained)
    }


def take_mean(model: SpatialModernBertForTableExtraction, checkpoints: Sequence[str]) -> None:
    """Steps at a high rate circle round good weights, and their mean lies nearer the middle."""
    for count, checkpoint in enumerate(checkpoints, 1):
        saved = SpatialModernBertForTableExtraction.from_pretrained(checkpoint)
        mix_back(model, dict(saved.named_parameters()), 1 / count)


@torch.no_grad()
def mix_back(model: SpatialModernBertForTableExtraction, earlier: dict[str, torch.Tensor], share: float) -> None:
    """An average with the weights that a stage began from forgets less than its last step does."""
    for name, weight in earlier.items():
        model.get_parameter(name).lerp_(weight.to(model.device), share)
