"""The model as the decoders see it: NumPy arrays in and out, whichever engine runs it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .page import Array

Arrays = dict[str, Array]  # of one page, with no batch axis


class Network(Protocol):
    batch_size: int  # pages that it is worth giving to `encode` at once

    @property
    def config(self) -> Any:
        """The model's settings, as attributes."""

    def encode(self, encodings: Sequence[Arrays]) -> list[Arrays]:
        """The first pass, for each page."""

    def run(self, name: str, **inputs: Array) -> Arrays:
        """Any pass of `passes.py`."""


@dataclass
class HeadsScorer:
    """The cell heads on one page, for `cell_decoding.py`."""

    network: Network
    hidden: Array  # [positions, size] from the encoder
    words: Array  # [positions] which word of the page each is of

    def kind_logits(self, ids: Array, groups: Array, features: Array) -> Array:
        """[cells, KINDS]. `ids` is the cell of each word of the page, or -1; the others have a row for each cell."""
        output = self.network.run("kinds", hidden=self.hidden, ids=ids[self.words], groups=groups, features=features)
        self.cells = output["embedded"]
        return output["kind_logits"]

    def pair_logits(self, pairs: Array, features: Array) -> Array:
        """[pairs], for the cells last given to `kind_logits`."""
        return self.network.run("parents", cells=self.cells, pairs=pairs, features=features)["parent_logits"]


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)
