"""The `compact` model on ONNX Runtime: the quickest way on a CPU, and one that needs no PyTorch.

graphs.zip holds the passes of `passes.py`, traced without weights by scripts/export_graphs.py.
"""

from __future__ import annotations

import json
import threading
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from .network import Arrays
from .page import Array

GRAPHS, SETTINGS = "graphs.zip", "settings.json"
OWN_GRAPHS = Path(__file__).with_name(GRAPHS)  # remote code is copied without it, and takes its repo's
ARCHITECTURE = """
    positions hidden_size intermediate_size num_hidden_layers num_attention_heads hidden_activation norm_eps norm_bias
    attention_bias mlp_bias link_size spelling_size field_layers cell_size vocab_size
""".split()
OLDEST_RUNTIME = 1, 23
WEIGHT = "whole."  # before the name of each in a graph
START_AT_ZERO = ("looks", "field_spellings")  # so a model that lacks one is the same as one with zeros


class Graphs:
    def __init__(self, content: bytes) -> None:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        settings = json.loads(self.files[SETTINGS])
        self.content, self.architecture = content, settings["architecture"]
        self.shapes: dict[str, list[int]] = settings["shapes"]  # of the weights
        self.held: dict[str, list[str]] = settings["held"]  # by each pass's session; it is fed the others at each run

    def fit_config(self, config: Any) -> bool:
        return all(getattr(config, key, None) == value for key, value in self.architecture.items())

    def fit(self, config: Any, weights: Mapping[str, Any]) -> bool:
        return self.fit_config(config) and all(
            list(weights[name].shape) == shape if name in weights else name in START_AT_ZERO
            for name, shape in self.shapes.items()
        )


@cache
def own_graphs() -> Graphs | None:
    return Graphs(OWN_GRAPHS.read_bytes()) if OWN_GRAPHS.is_file() else None


@cache
def has_runtime() -> bool:
    """A Hub user may have no ONNX Runtime, or one that is too old for the graphs."""
    if not find_spec("onnxruntime"):
        return False
    from .onnx_runtime import onnxruntime

    return tuple(map(int, onnxruntime.__version__.split(".")[:2])) >= OLDEST_RUNTIME


class GraphNetwork:
    """A `Network` on one thread. Each pass is loaded when a page first needs it."""

    batch_size = 1

    def __init__(self, graphs: Graphs, config: Any, weights: Mapping[str, Array]) -> None:
        self.graphs, self.config = graphs, config
        zeros = {name: np.zeros(graphs.shapes[name], np.float32) for name in START_AT_ZERO}
        self.weights = {
            WEIGHT + name: np.ascontiguousarray(own, np.float32) for name, own in {**zeros, **weights}.items()
        }
        self.lock, self.sessions = threading.Lock(), dict[str, Any]()

    def load(self, name: str) -> Any:
        from .onnx_runtime import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for each length of page
        options.log_severity_level = 3
        keys = self.graphs.held[name]
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(self.weights[key]) for key in keys]
        options.add_external_initializers(keys, values)
        return onnxruntime.InferenceSession(
            self.graphs.files[f"{name}.onnx"],
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # ten times slower than its parts
        )

    def run(self, name: str, **inputs: Array) -> Arrays:
        with self.lock:
            if name not in self.sessions:
                self.sessions[name] = self.load(name)
        session = self.sessions[name]
        keys = [own.name for own in session.get_inputs()]
        feed = {key: inputs[key][None] if key in inputs else self.weights[key] for key in keys}
        outputs = zip(session.get_outputs(), session.run(None, feed), strict=True)
        return {own.name: value[0] for own, value in outputs}

    def encode(self, encodings: Sequence[Arrays]) -> list[Arrays]:
        return [self.run("encode", **encoding) for encoding in encodings]
