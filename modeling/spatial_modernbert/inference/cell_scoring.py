"""The cell heads behind NumPy arrays, for `cell_decoding.py`."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from .page import Array


class HeadsScorer:
    """`hidden` is [positions, size] from the encoder, and `words` says which word of the page each position is of."""

    def __init__(self, heads: Any, hidden: Tensor, words: Array) -> None:
        self.heads, self.hidden, self.words = heads, hidden, words

    def batch(self, values: Array) -> Tensor:
        return torch.from_numpy(values)[None].to(self.hidden.device)

    def kind_logits(self, ids: Array, groups: Array, features: Array) -> Array:
        self.cells = self.heads.embed(self.hidden[None], *map(self.batch, (ids[self.words], groups, features)))
        return self.heads.kind(self.cells)[0].float().cpu().numpy()

    def pair_logits(self, pairs: Array, features: Array) -> Array:
        return self.heads.score_pairs(self.cells, self.batch(pairs), self.batch(features))[0].float().cpu().numpy()
