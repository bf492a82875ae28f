"""The model as a `Network`: on PyTorch for any device and preset, or handed over to its graphs on a CPU."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import torch

from .graphs import GraphNetwork, has_runtime
from .network import Arrays, Network
from .page import Array
from .passes import PASSES
from .threads import OneThread, Restore

ACCELERATOR_BATCH = 64  # pages
MOST_POSITIONS = 65_536  # of a batch with its padding, which bounds its memory
MOST_PADDING = 0.25  # share of a batch
OF_THE_PAGE = ("page_logits",)  # the other outputs of `encode` have an axis of positions
FOR_EACH_RELATION = ("link_queries", "link_keys")  # in which it comes second


def hold_torch() -> Restore:
    setting = torch.get_num_threads()
    torch.set_num_threads(1)
    return partial(torch.set_num_threads, setting)


ONE_TORCH_THREAD = OneThread(hold_torch, by_thread=True)


def batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indices of pages that are about as long as each other."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0]] if batch else 0
        if lengths[index] < (1 - MOST_PADDING) * longest or longest * (len(batch) + 1) > MOST_POSITIONS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def unpadded(name: str, value: Array, length: int) -> Array:
    return value if name in OF_THE_PAGE else value[:, :length] if name in FOR_EACH_RELATION else value[:length]


@dataclass
class TorchNetwork:
    model: Any
    processor: Any
    batch_size: int = 1
    in_bf16: bool = False

    @property
    def config(self) -> Any:
        return self.model.config

    @contextmanager
    def running(self) -> Iterator[None]:
        is_small = self.config.positions == "words" and self.model.device.type == "cpu"
        precision = torch.autocast(self.model.device.type, torch.bfloat16) if self.in_bf16 else nullcontext()
        with torch.inference_mode(), precision, ONE_TORCH_THREAD if is_small else nullcontext():
            yield

    def run_batch(self, name: str, inputs: Any) -> Arrays:
        with self.running():
            outputs = PASSES[name](self.model, **{key: value.to(self.model.device) for key, value in inputs.items()})
            return {key: value.float().cpu().numpy() for key, value in outputs.items()}

    def run(self, name: str, **inputs: Array) -> Arrays:
        tensors = {key: torch.from_numpy(value)[None] for key, value in inputs.items()}
        tensors |= {key: tensors[key].to(self.model.dtype) for key in tensors.keys() & {"hidden", "cells"}}
        return {key: value[0] for key, value in self.run_batch(name, tensors).items()}

    def encode(self, encodings: Sequence[Arrays]) -> list[Arrays]:
        lengths = [len(own["anchors" if self.config.positions == "words" else "input_ids"]) for own in encodings]
        found = {}
        for batch in batches_by_length(lengths):
            outputs = self.run_batch("encode", self.processor.collate([encodings[index] for index in batch]))
            for row, index in enumerate(batch):
                found[index] = {name: unpadded(name, value[row], lengths[index]) for name, value in outputs.items()}
        return [found[index] for index in range(len(encodings))]


LOADED: WeakKeyDictionary[Any, tuple[list[Any], GraphNetwork]] = WeakKeyDictionary()


def graph_network(model: Any) -> GraphNetwork | None:
    """ONNX Runtime holds a copy of the weights, so it is loaded again when training has changed them."""
    parameters = dict(model.named_parameters())
    if not (model.graphs and model.graphs.fit(model.config, parameters) and has_runtime()):
        return None
    weights = {name: own.detach().numpy() for name, own in parameters.items()}
    # A fused optimizer does not count its changes, but it makes them everywhere.
    stamp = [(own.data_ptr(), own.is_inference() or own._version) for own in parameters.values()]
    stamp += [own.flat[-8:].tobytes() for own in weights.values()]
    if model not in LOADED or LOADED[model][0] != stamp:
        LOADED[model] = stamp, GraphNetwork(model.graphs, model.config, weights)
    return LOADED[model][1]


def quickest_network(model: Any, processor: Any) -> Network:
    if model.device.type == "cpu":
        return (model.dtype == torch.float32 and graph_network(model)) or TorchNetwork(model, processor)
    has_bf16 = model.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return TorchNetwork(model, processor, ACCELERATOR_BATCH, in_bf16=has_bf16 and model.dtype == torch.float32)
