"""The one config of both presets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from transformers import ModernBertConfig

from .names import DOCUMENT_TYPES, LABELS
from .repo_files import FORMAT_VERSION, MODEL_TYPE

if TYPE_CHECKING:
    # `save_pretrained` copies the files that this one imports; without these a saved folder lacks some code.
    from .modeling_spatial_modernbert import SpatialModernBertForTableExtraction  # noqa: F401
    from .pipeline_table_extraction import TableExtractionPipeline  # noqa: F401
    from .processing_spatial_modernbert import SpatialModernBertProcessor  # noqa: F401

USUAL_FORMAT = 3  # earlier releases read every model but those with looks, field spellings or other tables

REMOTE_CLASSES = {
    "AutoConfig": "configuration_spatial_modernbert.SpatialModernBertConfig",
    "AutoModel": "modeling_spatial_modernbert.SpatialModernBertForTableExtraction",
    "AutoProcessor": "processing_spatial_modernbert.SpatialModernBertProcessor",
}
TASK = "table-extraction"
PIPELINE = "pipeline_table_extraction.TableExtractionPipeline"

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {"document_types": DOCUMENT_TYPES, "cell_size": 768},
    "compact": {
        "hidden_size": 192,
        "intermediate_size": 384,
        "num_hidden_layers": 6,
        "num_attention_heads": 4,
        "hidden_activation": "silu",
        "initializer_range": 0.04,
        "positions": "words",
        "link_size": 64,
        "spelling_size": 64,
        "looks": True,
        "field_layers": 2,
        "cell_size": 96,
        "document_types": DOCUMENT_TYPES,
        "label_loss_weight": 10.0,
        "title_loss_weight": 8.0,
        "tag_loss_weight": 0.3,
        "consistency_loss_weight": 0.003,
    },
}


class SpatialModernBertConfig(ModernBertConfig):
    """ModernBERT's settings and the following. The defaults are the `paper` preset; see `from_preset`.

    Args:
        positions: "tokens" gives each token a position and six embeddings of its box, as in the paper. "words" pools
            each word's tokens, adds smooth geometry and turns attention by the word's place on the page.
        width_and_height: with token positions, whether the box's width and height have tables beside its four edges.
        x_embedding_size: width of the tables for x0 and x1; the others share the rest. With 0, all are equally wide.
        sinusoidal_start: whether those tables start as the Transformer's sines and cosines, and not as noise.
        link_size: width of each link head, or 0 for none. Without link heads, tables are decoded from the tags.
        spelling_size: width of the embeddings of a word's spelling. With 0, neither it nor arithmetic clues are read.
        looks: whether it reads a word's slant and shading, and the order in which a PDF draws its words.
        field_layers: further layers that only the field heads read. Without them, fields are decoded from the tags.
        field_spellings: whether those layers have their own embeddings of spelling, where a fine-tune learns keys.
        cell_size: width of the heads for cell kinds and parents. With 0 there are none, and none for titles.
        document_types: the classes of the page head, or none for no such head.
        labels: the classes of the label head, each tagged in B-I-IB.
        learnt_heads: the heads that training has reached, of "label", "column", "row", "links", "key_value",
            "document_type" and "cells".
        learnt_inputs: the optional inputs that training has shown, of "rules", "bold" and "looks".
        decoding_biases: added in decoding to the log odds of a link, by its relation's name, and under "lone_line" to
            those that a phrase with a line to itself is in a table.
        calibration: for "tables" and "fields", the weights that turn the signs of `confidence.py` into a chance.
        tag_loss_weight: scales the weighted sum of the label, column, row and title losses.
    """

    model_type = MODEL_TYPE
    # A `Trainer` joins the other outputs of its batches along their second axis; these have their words on the third.
    keys_to_ignore_at_inference = "link_queries link_keys span_queries span_keys last_hidden_state".split()

    format_version: int = USUAL_FORMAT
    positions: str = "tokens"
    width_and_height: bool = True
    x_embedding_size: int = 0
    sinusoidal_start: bool = False
    link_size: int = 0
    spelling_size: int = 0
    looks: bool = False
    field_layers: int = 0
    field_spellings: bool = False
    cell_size: int = 0
    document_types: list[str] | None = None
    labels: list[str] | None = None
    learnt_heads: list[str] | None = None
    learnt_inputs: list[str] | None = None
    decoding_biases: dict[str, float] | None = None
    calibration: dict[str, dict[str, float]] | None = None
    label_loss_weight: float = 0.3
    column_loss_weight: float = 0.6
    row_loss_weight: float = 0.1
    title_loss_weight: float = 1.0
    tag_loss_weight: float = 1.0
    box_loss_weight: float = 0.1
    consistency_loss_weight: float = 0.1
    flag_loss_weight: float = 3.0
    link_loss_weight: float = 1.0
    role_loss_weight: float = 1.0
    span_loss_weight: float = 0.4
    page_loss_weight: float = 0.1
    kind_loss_weight: float = 1.0
    parent_loss_weight: float = 0.5

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format version {self.format_version}; upgrade spatial-modernbert to read it."
            )
        if self.positions not in ("tokens", "words"):
            raise ValueError(f'positions must be "tokens" or "words", not {self.positions!r}')
        if self.field_spellings and not (self.link_size and self.field_layers and self.spelling_size):
            raise ValueError("field_spellings needs link_size, field_layers and spelling_size.")
        if self.looks or self.field_spellings or self.x_embedding_size or not self.width_and_height:
            self.format_version = FORMAT_VERSION
        if self.positions == "words":
            if self.x_embedding_size or self.sinusoidal_start or not self.width_and_height:
                raise ValueError('width_and_height, x_embedding_size and sinusoidal_start need positions="tokens".')
            self.layer_types = ["full_attention"] * self.num_hidden_layers
        elif self.link_size or self.spelling_size or self.looks:
            raise ValueError('Link heads, spellings and looks are of words, so link_size needs positions="words".')
        if not self.link_size:
            self.field_layers = 0
        self.document_types = list(self.document_types or [])
        self.labels = list(LABELS if self.labels is None else self.labels)
        self.learnt_heads, self.learnt_inputs = list(self.learnt_heads or []), list(self.learnt_inputs or [])
        self.decoding_biases, self.calibration = dict(self.decoding_biases or {}), dict(self.calibration or {})
        # Every saved config names its code, so that any saved model is a repo that loads as a pipeline.
        kwargs["auto_map"] = dict(REMOTE_CLASSES)
        kwargs["custom_pipelines"] = {TASK: {"impl": PIPELINE, "pt": ["AutoModel"]}}
        super().__post_init__(**kwargs)

    def box_table_sizes(self) -> list[int]:
        """The widths of the tables for x0, y0, x1, y1 and, where there are any, for width and height."""
        count = 6 if self.width_and_height else 4
        x = self.x_embedding_size or self.hidden_size // count
        other, left_over = divmod(self.hidden_size - 2 * x, count - 2)
        if left_over or min(x, other) < 1 or not (self.x_embedding_size or x == other):
            wide = f", of which two are {x} wide" if self.x_embedding_size else ""
            raise ValueError(f"hidden_size {self.hidden_size} does not divide among {count} spatial tables{wide}.")
        return [x, other, x, other, other, other][:count]

    @classmethod
    def from_preset(cls, preset: str, **overrides: Any) -> SpatialModernBertConfig:
        if preset not in PRESETS:
            raise ValueError(f"There is no preset {preset!r}; choose one of {', '.join(PRESETS)}.")
        return cls(**PRESETS[preset] | overrides)


SpatialModernBertConfig.register_for_auto_class()
