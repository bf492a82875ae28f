"""Trace the `compact` model's passes into inference/graphs.zip: python scripts/export_graphs.py

Run it after any change to the model's code. The graphs hold no weights, so they serve every checkpoint of that shape.
"""

import json
import re
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from unittest.mock import patch

import onnx_ir as ir
import onnxscript
import torch
from torch import Tensor, nn
from torch.export import Dim
from torch.onnx import ops

from spatial_modernbert.inference import modeling_spatial_modernbert as modeling
from spatial_modernbert.inference.cell_features import N_CELL_FEATURES, N_PAIR_FEATURES
from spatial_modernbert.inference.configuration_spatial_modernbert import SpatialModernBertConfig
from spatial_modernbert.inference.graphs import ARCHITECTURE, OWN_GRAPHS, SETTINGS, WEIGHT
from spatial_modernbert.inference.passes import PASSES
from spatial_modernbert.inference.processing_spatial_modernbert import SpatialModernBertProcessor
from spatial_modernbert.inference.word_records import SPELLING_PARTS
from spatial_modernbert.loading import CHECKPOINT

OPSET = 23
# The linear layers that multiply in 8 bits, beside those in `attend` and `gate`. At `mlp.Wo` a few words have values
# so large that one scale for all would round the rest away, and the other layers are too small to gain.
IN_8_BITS = re.compile(r"attn\.Wo|spatial\.(mix|neighbours)|(?<!page)_head\.(project\.\d|0)$")
LARGEST_WEIGHT = 64  # without VNNI a processor adds pairs of products in 16 bits, which larger ones would overflow
# These weights are inputs of each run. The first's size follows the labels, and the others are too large to copy.
LABEL_WEIGHTS, LOOKUP_TABLES = "label_head.2.", ("tok_embeddings.weight", "spellings")


def runtime_operator(name: str, inputs: Sequence[Tensor | None], shape: Sequence[int], **settings: int) -> Tensor:
    return ops.symbolic(f"com.microsoft::{name}", inputs, dict(settings), dtype=torch.float32, shape=shape, version=1)


def int8_linear(values: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """One scale for each output and one for all the values. ONNX Runtime rounds the weights once, as it loads them."""
    scales = weight.abs().amax(1).clamp(min=1e-12) / LARGEST_WEIGHT
    rounded = (weight / scales[:, None]).round().to(torch.int8).T
    inputs = (values, rounded, scales) if bias is None else (values, rounded, scales, None, bias)
    return runtime_operator("DynamicQuantizeMatMul", inputs, (*values.shape[:-1], len(weight)))


def rotated(values: Tensor, cos: Tensor, sin: Tensor, heads: int) -> Tensor:
    """[batch, words, heads * size]. transformers gives each angle twice, and ONNX takes it once."""
    half = cos.shape[-1] // 2
    return ops.rotary_embedding(values, cos[..., :half], sin[..., :half], num_heads=heads)


def rotated_links(queries: Tensor, keys: Tensor, cos: Tensor, sin: Tensor, unsqueeze_dim: int) -> list[Tensor]:
    return [rotated(side[:, 0, 0], cos[:, 0], sin[:, 0], 1)[:, None, None] for side in (queries, keys)]


def attend(layer: Any, hidden: Tensor, position_embeddings: tuple[Tensor, Tensor], **_: Any) -> tuple[Tensor, None]:
    """ModernBERT's attention in fused operators, which spare the copies between its steps."""
    heads = layer.config.num_attention_heads
    queries, keys, values = (int8_linear(hidden, weight) for weight in layer.Wqkv.weight.chunk(3))
    queries, keys = (rotated(side, *position_embeddings, heads) for side in (queries, keys))
    # The standard operator would hold every pair's score at once: 1.6 GB for 10,000 words.
    mixed = runtime_operator("MultiHeadAttention", (queries, keys, values), hidden.shape, num_heads=heads)
    return layer.Wo(mixed), None


def gate(layer: Any, hidden: Tensor) -> Tensor:
    """Likewise its MLP: two products cost less than one that is then split."""
    values, gates = (int8_linear(hidden, weight) for weight in layer.Wi.weight.chunk(2))
    return layer.Wo(layer.act(values) * gates)


def sum_of_spellings(table: Any, indices: Any, offsets: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
    """The exporter would write `embedding_bag` as a loop over the words."""
    op: Any = onnxscript.opset23
    rows = op.Reshape(indices, [-1, 1, SPELLING_PARTS])
    counted = op.CastLike(op.Greater(rows, 0), table)
    return op.Squeeze(op.MatMul(counted, op.Gather(table, op.Squeeze(rows, [1]))), [1]), offsets, offsets, offsets


def lower(model: nn.Module) -> None:
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear) and IN_8_BITS.search(name):
            layer.forward = partial(lambda own, values: int8_linear(values, own.weight, own.bias), layer)  # type: ignore[method-assign]
        elif name.endswith((".attn", ".mlp")):
            layer.forward = partial(attend if name.endswith("attn") else gate, layer)


class Traced(nn.Module):
    def __init__(self, model: nn.Module, run: Callable[..., dict[str, Tensor]]) -> None:
        super().__init__()
        self.whole, self.run = model, run

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return self.run(self.whole, **inputs)


def examples(config: SpatialModernBertConfig) -> dict[str, dict[str, Tensor]]:
    """No two lengths are equal, or the tracer would take them for one."""
    words = "Rent 1,204.50 Light 86.00 Total".split()
    boxes = [[x, y, x + 40, y + 9] for y in (0, 20, 40) for x in (0, 100)][: len(words)]
    page = dict(SpatialModernBertProcessor.from_pretrained(CHECKPOINT)(words, boxes))
    hidden = torch.zeros(1, len(words), config.hidden_size)
    whole = partial(torch.zeros, dtype=torch.int64)
    return {
        "encode": page,
        "fields": {"hidden": hidden, "anchors": page["anchors"], "spellings": page["spellings"]},
        "kinds": {
            "hidden": hidden,
            "ids": whole(1, len(words)),
            "groups": whole(1, 3, 4),
            "features": torch.zeros(1, 3, N_CELL_FEATURES),
        },
        "parents": {
            "cells": torch.zeros(1, 3, config.cell_size),
            "pairs": whole(1, 7, 2),
            "features": torch.zeros(1, 7, N_PAIR_FEATURES),
        },
    }


def trace(traced: Traced, inputs: dict[str, Tensor]) -> ir.Model:
    bags = torch.ops.aten.embedding_bag.padding_idx, torch.ops.aten._embedding_bag.default
    with patch.object(modeling, "apply_rotary_pos_emb", rotated_links):
        program = torch.onnx.export(
            traced.eval(),
            (inputs, {}),  # a dict in last place is taken for keywords
            dynamic_shapes=({name: {1: Dim.DYNAMIC} for name in inputs},),
            input_names=list(inputs),
            output_names=list(traced(inputs)),
            opset_version=OPSET,
            optimize=False,
            verbose=False,
            custom_translation_table=dict.fromkeys(bags, sum_of_spellings),
        )
    assert program
    return program.model


def take_weights_out(model: Any) -> tuple[dict[str, list[int]], list[str]]:
    """Returns their shapes, and the names of those that a session holds. All are inputs while constants are folded."""
    graph, shapes, held = model.graph, {}, []
    weights = [graph.initializers.pop(name) for name in list(graph.initializers) if name.startswith(WEIGHT)]
    for weight in weights:
        weight.const_value = None
    graph.inputs.extend(weights)
    onnxscript.optimizer.optimize(model)
    for value in list(graph.inputs):
        name = str(value.name)
        if not value.uses():
            graph.inputs.remove(value)
        elif name.startswith(WEIGHT + LABEL_WEIGHTS):
            value.shape = ir.Shape(["tags", *value.shape[1:]])
        elif value in weights:
            shapes[name.removeprefix(WEIGHT)] = list(value.shape)
            if not name.endswith(LOOKUP_TABLES):
                graph.inputs.remove(value)
                value.const_value = ir.ExternalTensor("weights", None, None, value.dtype, shape=value.shape, name=name)
                graph.register_initializer(value)
                held.append(name)
    for node in graph:  # the notes name the tracing machine's files, and the shapes count the shipped labels
        node.metadata_props.clear()
        for value in node.outputs:
            value.metadata_props.clear()
            value.shape = None
    for owner in (model, graph, *graph.inputs, *graph.initializers.values()):
        owner.metadata_props.clear()
    return shapes, held


def main() -> None:
    config = SpatialModernBertConfig.from_preset("compact", field_spellings=True)
    model = modeling.SpatialModernBertForTableExtraction(config)
    files, shapes, held = {}, dict[str, list[int]](), {}
    lower(model)
    for name, inputs in examples(config).items():
        graph = trace(Traced(model, PASSES[name]), inputs)
        own_shapes, held[name] = take_weights_out(graph)
        shapes |= own_shapes
        files[f"{name}.onnx"] = ir.to_proto(graph).SerializeToString()
    settings = {"architecture": {key: getattr(config, key) for key in ARCHITECTURE}, "shapes": shapes, "held": held}
    with zipfile.ZipFile(OWN_GRAPHS, "w") as archive:
        for name, content in (files | {SETTINGS: json.dumps(settings).encode()}).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
