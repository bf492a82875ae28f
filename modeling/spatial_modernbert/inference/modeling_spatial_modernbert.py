"""The model: one ModernBERT encoder over a page's words and boxes, with tag, box, link and cell heads."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import ModernBertModel, ModernBertPreTrainedModel, initialization
from transformers.models.modernbert.modeling_modernbert import ModernBertEncoderLayer, apply_rotary_pos_emb
from transformers.utils import ModelOutput

from .cell_heads import CellHeads
from .cell_targets import KIND, PARENT, TITLE_TAGS
from .configuration_spatial_modernbert import SpatialModernBertConfig
from .embeddings import (
    LINK_BANDS,
    BoxEmbeddings,
    BoxTable,
    ClueEmbeddings,
    WordEmbeddings,
    attention_bands,
    rotary,
)
from .encoding import BOX_SCALE
from .field_targets import ITEM, ROLE, ROLES, SPAN, SPAN_RELATIONS
from .groups import group_sums
from .looks import N_LOOKS
from .losses import (
    box_loss,
    column_consistency_loss,
    flag_loss,
    group_link_loss,
    hint_loss,
    key_value_link_loss,
    page_loss,
    parent_loss,
    table_link_loss,
    tag_loss,
)
from .repo_saving import CarriesProcessor
from .targets import COLUMN_TAGS, FLAGS, IGNORE, RELATIONS, ROW_TAGS, tag_names

NEW_TAGS_ODDS = 0.05  # of all of them together, against O
LOOKS_GAIN = 12  # an input that starts at zero must catch up with the others


@dataclass
class TableExtractionOutput(ModelOutput):
    """A position is a token in the `paper` preset. In `compact` it is a word, in the order the words were given."""

    loss: Tensor | None = None
    label_logits: Tensor | None = None  # [batch, positions, tags]
    column_logits: Tensor | None = None
    row_logits: Tensor | None = None
    boxes: Tensor | None = None  # [batch, positions, 4], fractions of the page
    flag_logits: Tensor | None = None  # [batch, words, FLAGS]
    # [batch, RELATIONS, words, link_size]. `link_scores` multiplies them, for just the words that need it.
    link_queries: Tensor | None = None
    link_keys: Tensor | None = None
    key_value_queries: Tensor | None = None  # [batch, words, link_size]
    key_value_keys: Tensor | None = None
    role_logits: Tensor | None = None  # [batch, words, ROLES]
    span_queries: Tensor | None = None  # [batch, SPAN_RELATIONS, words, link_size]
    span_keys: Tensor | None = None
    page_logits: Tensor | None = None  # [batch, document types + 1]; the last says that there are pairs or line items
    title_logits: Tensor | None = None  # [batch, positions, tags]
    kind_logits: Tensor | None = None  # [batch, cells, KINDS], where the cells are given
    parent_logits: Tensor | None = None  # [batch, pairs], for `cell_pairs`
    last_hidden_state: Tensor | None = None


def head(hidden_size: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(hidden_size, hidden_size), nn.GELU(), nn.Linear(hidden_size, outputs))


class LinkHead(nn.Module):
    def __init__(self, config: SpatialModernBertConfig, relations: Sequence[str]) -> None:
        super().__init__()
        self.relations, self.size = relations, config.link_size
        self.project = head(config.hidden_size, len(relations) * 2 * config.link_size)

    def forward(self, hidden: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor]:
        projected = self.project(hidden) * self.size**-0.25
        queries, keys = projected.unflatten(-1, (2, len(self.relations), self.size)).permute(2, 3, 0, 1, 4)
        cos, sin = map(
            torch.stack, zip(*(rotary(anchors, LINK_BANDS[name], self.size) for name in self.relations), strict=True)
        )
        queries, keys = apply_rotary_pos_emb(queries[:, :, None], keys[:, :, None], cos, sin, unsqueeze_dim=2)
        return queries[:, :, 0].transpose(0, 1), keys[:, :, 0].transpose(0, 1)


class PageHead(nn.Module):
    """Weighs the positions, as one word of a title can say more than all the others."""

    def __init__(self, hidden_size: int, outputs: int) -> None:
        super().__init__()
        self.weigh = nn.Linear(hidden_size, 1, bias=False)
        self.classify = head(hidden_size, outputs)

    def forward(self, hidden: Tensor, present: Tensor) -> Tensor:
        weights = self.weigh(hidden).float().masked_fill(~present[..., None], -1e4).softmax(1)
        return self.classify((weights * hidden).sum(1).to(hidden.dtype))


def first_tokens(word_ids: Tensor, words: int) -> Tensor:
    """[batch, words] position of each word's first token, or -1 for a padding word."""
    positions = torch.arange(word_ids.shape[1], device=word_ids.device).expand_as(word_ids)
    firsts = word_ids.new_full((word_ids.shape[0], words + 1), -1)
    return firsts.scatter_reduce(1, word_ids + 1, positions, "amin", include_self=False)[:, 1:]


class SpatialModernBertForTableExtraction(CarriesProcessor, ModernBertPreTrainedModel):
    config_class = SpatialModernBertConfig
    config: SpatialModernBertConfig
    accepts_loss_kwargs = False
    _supports_flash_attn = False
    _supports_flex_attn = False

    def __init__(self, config: SpatialModernBertConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        self.model = ModernBertModel(config)
        self.spatial = WordEmbeddings(size) if config.positions == "words" else BoxEmbeddings(config.box_table_sizes())
        self.label_head = head(size, len(tag_names(config.labels or [])))
        self.column_head = head(size, len(COLUMN_TAGS))
        self.row_head = head(size, len(ROW_TAGS))
        self.box_head = nn.Linear(size, 4)
        if config.link_size:
            self.flag_head = head(size, len(FLAGS))
            self.link_head = LinkHead(config, RELATIONS)
            self.key_value_head = LinkHead(config, ["key_value"])
        if config.spelling_size:
            self.clues = ClueEmbeddings(size, config.spelling_size)
        if config.looks:
            self.looks = nn.Parameter(torch.zeros(N_LOOKS, size))
        if config.field_layers:
            last = config.num_hidden_layers - 1
            self.field_layers = nn.ModuleList(ModernBertEncoderLayer(config, last) for _ in range(config.field_layers))
            self.field_norm = nn.LayerNorm(size)
            self.role_head = head(size, len(ROLES))
            self.span_head = LinkHead(config, SPAN_RELATIONS)
        if config.field_spellings:
            self.field_spellings = nn.Parameter(torch.zeros_like(self.clues.spellings))
        if config.document_types:
            self.page_head = PageHead(size, len(config.document_types) + 1)
        if config.cell_size:
            self.title_head = nn.Linear(size, len(TITLE_TAGS))
            self.cell_heads = CellHeads(size, config.cell_size, reads_grid=config.positions == "words")
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if module is self and self.config.field_spellings:
            initialization.zeros_(self.field_spellings)
        if module is self and self.config.looks:
            initialization.zeros_(self.looks)
        if isinstance(module, BoxTable) and self.config.sinusoidal_start:
            # As loud as the noise that they replace: at full height they would drown the tokens.
            initialization.copy_(module.weight, module.sinusoids() * self.config.initializer_range * 2**0.5)

    def get_input_embeddings(self) -> nn.Module:
        return self.model.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.model.set_input_embeddings(value)

    @torch.no_grad()
    def set_labels(self, labels: Sequence[str]) -> None:
        """Resize the label head. Labels that it knows keep their weights, and new ones start as unlikely."""
        old: Any = self.label_head[-1]
        known, tags = tag_names(self.config.labels or []), tag_names(labels)
        new = nn.Linear(old.weight.shape[1], len(tags), device=self.device, dtype=self.dtype)
        # A new tag starts as a faint copy of O, so it is never the likeliest, and yet within a few steps' reach.
        rows, is_new = [known.index(tag) if tag in known else 0 for tag in tags], [tag not in known for tag in tags]
        new.weight.copy_(old.weight[rows])
        new.bias.copy_(old.bias[rows] + old.bias.new_tensor(is_new) * math.log(NEW_TAGS_ODDS / max(1, sum(is_new))))
        self.label_head[-1], self.config.labels = new, list(labels)

    def encode_words(
        self, input_ids: Tensor, word_ids: Tensor, present: Tensor, anchors: Tensor, *features: Any
    ) -> Tensor:
        tokens = self.model.embeddings.tok_embeddings(input_ids)
        sums, counts = group_sums(tokens, word_ids, anchors.shape[1])
        hidden = self.spatial(sums / counts.sqrt(), anchors, *features)
        hidden = self.model.embeddings(inputs_embeds=hidden.to(tokens.dtype))
        return self.model.final_norm(self.through(self.model.layers, hidden, present, anchors))

    def through(self, layers: nn.ModuleList, hidden: Tensor, present: Tensor | None, anchors: Tensor) -> Tensor:
        mask = None
        if present is not None and not torch.compiler.is_exporting() and not present.all():  # a graph has one page
            mask = (-1e4 * ~present[:, None, None]).to(hidden.dtype)  # finite, or a blank page's rows would be NaN
        head_size = self.config.hidden_size // self.config.num_attention_heads
        for index, layer in enumerate(layers):
            hidden = layer(
                hidden, attention_mask=mask, position_embeddings=rotary(anchors, attention_bands(index), head_size)
            )
        return hidden

    def field_outputs(
        self, hidden: Tensor, present: Tensor | None, anchors: Tensor | None, spellings: Tensor | None
    ) -> dict[str, Tensor]:
        """From the encoder's last hidden state. The pipeline asks for these only of pages that have fields."""
        output = {}
        if self.config.field_spellings and spellings is not None:
            hidden = hidden + self.clues.spell(spellings, self.field_spellings)
        if self.config.field_layers and anchors is not None:
            hidden = self.field_norm(self.through(self.field_layers, hidden, present, anchors))
            output["role_logits"] = self.role_head(hidden)
            output["span_queries"], output["span_keys"] = self.span_head(hidden, anchors)
        if self.config.link_size:
            queries, keys = self.key_value_head(hidden, anchors)
            output["key_value_queries"], output["key_value_keys"] = queries[:, 0], keys[:, 0]
        return output | {"label_logits": self.label_head(hidden)}

    def pair_losses(self, output: dict[str, Tensor], pairs: Tensor) -> list[Tensor]:
        config = self.config
        links = [key_value_link_loss(output["key_value_queries"], output["key_value_keys"], pairs)]
        if not config.field_layers:
            return [config.span_loss_weight * links[0]]
        for index, column in enumerate((SPAN, ITEM)):
            links.append(
                group_link_loss(output["span_queries"][:, index], output["span_keys"][:, index], pairs[..., column])
            )
        roles = config.role_loss_weight * tag_loss(output["role_logits"], pairs[..., ROLE])
        return [roles, *(config.span_loss_weight * loss for loss in links)]

    def forward(
        self,
        input_ids: Tensor,
        bbox: Tensor,
        attention_mask: Tensor | None = None,
        word_ids: Tensor | None = None,
        anchors: Tensor | None = None,
        gaps: Tensor | None = None,
        traits: Tensor | None = None,
        neighbours: Tensor | None = None,
        labels: Tensor | None = None,
        column_labels: Tensor | None = None,
        row_labels: Tensor | None = None,
        grid_labels: Tensor | None = None,
        pair_labels: Tensor | None = None,
        spellings: Tensor | None = None,
        clues: Tensor | None = None,
        label_hints: Tensor | None = None,
        page_labels: Tensor | None = None,
        title_labels: Tensor | None = None,
        cell_ids: Tensor | None = None,
        cell_groups: Tensor | None = None,
        cell_features: Tensor | None = None,
        cell_pairs: Tensor | None = None,
        cell_pair_features: Tensor | None = None,
        cell_labels: Tensor | None = None,
        with_fields: bool = True,
        looks: Tensor | None = None,
    ) -> TableExtractionOutput:
        """Takes what `SpatialModernBertProcessor` gives, which documents each input."""
        config = self.config
        table_tags = {"column": column_labels, "row": row_labels} | (
            {"title": title_labels} if config.cell_size else {}
        )
        if not with_fields:
            labels = label_hints = pair_labels = None
        tags = {name: value for name, value in ({"label": labels} | table_tags).items() if value is not None}
        if config.positions == "tokens":
            embedded = self.model.embeddings.tok_embeddings(input_ids) + self.spatial(bbox)
            hidden = self.model(inputs_embeds=embedded, attention_mask=attention_mask).last_hidden_state
            present = torch.ones_like(input_ids, dtype=torch.bool) if word_ids is None else word_ids >= 0
            if label_hints is not None and word_ids is not None:
                rows = word_ids.clamp(min=0)[..., None].expand(-1, -1, label_hints.shape[-1])
                label_hints = label_hints.gather(1, rows) * present[..., None]
            if cell_ids is not None and word_ids is not None:
                cell_ids = cell_ids.gather(1, word_ids.clamp(min=0)[..., None]).masked_fill(~present[..., None], -1)
        else:
            needed = (gaps, traits, neighbours, *((spellings, clues) if config.spelling_size else ()))
            if word_ids is None or anchors is None or any(value is None for value in needed):
                raise ValueError("This model reads words: give it everything that SpatialModernBertProcessor returns.")
            firsts = first_tokens(word_ids, anchors.shape[1])
            present, firsts = firsts >= 0, firsts.clamp(min=0)
            embedded_clues = self.clues(spellings, clues) if config.spelling_size else 0.0
            if config.looks and looks is not None:
                embedded_clues = embedded_clues + LOOKS_GAIN * (looks.to(self.looks.dtype) @ self.looks)
            hidden = self.encode_words(input_ids, word_ids, present, anchors, gaps, traits, neighbours, embedded_clues)
            bbox = bbox.gather(1, firsts[..., None].expand(-1, -1, 4))
            tags = {name: value.gather(1, firsts).masked_fill(~present, IGNORE) for name, value in tags.items()}

        output: dict[str, Any] = {f"{name}_logits": getattr(self, f"{name}_head")(hidden) for name in table_tags}
        if with_fields:
            output |= self.field_outputs(hidden, present, anchors, spellings)
        output["boxes"] = self.box_head(hidden)
        losses = [
            config.tag_loss_weight * getattr(config, f"{name}_loss_weight") * tag_loss(output[f"{name}_logits"], value)
            for name, value in tags.items()
        ]
        if "column" in tags:
            losses.append(
                config.consistency_loss_weight * column_consistency_loss(output["column_logits"], tags["column"])
            )
        if label_hints is not None:
            losses.append(
                config.tag_loss_weight
                * config.label_loss_weight
                * hint_loss(output["label_logits"], label_hints, present)
            )
        if config.document_types:
            output["page_logits"] = self.page_head(hidden, present)
            if page_labels is not None:
                losses.append(config.page_loss_weight * page_loss(output["page_logits"], page_labels))
        if config.link_size:
            output["flag_logits"] = self.flag_head(hidden)
            output["link_queries"], output["link_keys"] = self.link_head(hidden, anchors)
            if grid_labels is not None:
                losses.append(config.flag_loss_weight * flag_loss(output["flag_logits"], grid_labels))
                losses.append(
                    config.link_loss_weight * table_link_loss(output["link_queries"], output["link_keys"], grid_labels)
                )
            if pair_labels is not None:
                losses += self.pair_losses(output, pair_labels)
        if config.cell_size and not (cell_ids is None or cell_groups is None or cell_features is None):
            with torch.autocast("cpu", enabled=False):  # as for `link_scores`: no two batches have as many cells
                cells = self.cell_heads.embed(hidden, cell_ids[..., 0], cell_groups, cell_features)
                output["kind_logits"] = self.cell_heads.kind(cells)
                if cell_pairs is not None and cell_pair_features is not None:
                    output["parent_logits"] = self.cell_heads.score_pairs(cells, cell_pairs, cell_pair_features)
            if "parent_logits" in output and cell_pairs is not None and cell_labels is not None:
                parents = parent_loss(output["parent_logits"], cell_pairs, cell_labels[..., PARENT])
                losses.append(config.kind_loss_weight * tag_loss(output["kind_logits"], cell_labels[..., KIND]))
                losses.append(config.parent_loss_weight * parents)
        if losses:
            output["loss"] = sum(losses) + config.box_loss_weight * box_loss(output["boxes"], bbox / BOX_SCALE, present)
        return TableExtractionOutput(**output, last_hidden_state=hidden)


SpatialModernBertForTableExtraction.register_for_auto_class("AutoModel")
