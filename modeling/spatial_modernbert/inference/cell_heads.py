"""The second paper's heads: a kind for each mean-pooled cell, and a score for each pair of headers."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from .cell_features import KINDS, N_CELL_FEATURES, N_PAIR_FEATURES
from .groups import group_means, take

CONTEXT_ROUNDS = 2


class GridContext(nn.Module):
    """Each cell hears from its table, its row, its column and that column's top cell, at a cost linear in the cells."""

    HEARD = 32

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.say = nn.Linear(size, 4 * self.HEARD)
        self.mix = nn.Sequential(nn.Linear(size + 4 * self.HEARD, size), nn.GELU(), nn.Linear(size, size))

    def forward(self, cells: Tensor, groups: Tensor) -> Tensor:
        normed = self.norm(cells)
        said = self.say(normed).float().chunk(4, -1)
        count: Any = groups.max().clamp(min=0).item() + 1
        heard = [take(group_means(said[axis], groups[..., axis], count), groups[..., axis]) for axis in range(3)]
        heard.append(take(said[3], groups[..., 3]))
        return cells + self.mix(torch.cat([normed, *heard], -1).to(cells.dtype))


class CellHeads(nn.Module):
    """With `reads_grid`, they also see the features of `cell_features.py`. Without it, they are as in the paper."""

    def __init__(self, hidden_size: int, size: int, *, reads_grid: bool) -> None:
        super().__init__()
        self.reads_grid = reads_grid
        self.project, self.norm = nn.Linear(hidden_size, size), nn.LayerNorm(size)
        self.kind = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, len(KINDS)))
        # One layer on the two embeddings side by side, split so that each cell is multiplied once, not once a pair.
        self.as_child, self.as_parent = nn.Linear(size, size), nn.Linear(size, size, bias=False)
        self.pair = nn.Sequential(nn.GELU(), nn.Linear(size, size // 2), nn.GELU(), nn.Linear(size // 2, 1))
        if reads_grid:
            self.features = nn.Linear(N_CELL_FEATURES, size, bias=False)
            self.pair_features = nn.Linear(N_PAIR_FEATURES, size, bias=False)
            self.context = nn.ModuleList(GridContext(size) for _ in range(CONTEXT_ROUNDS))

    def embed(self, hidden: Tensor, ids: Tensor, groups: Tensor, features: Tensor) -> Tensor:
        """`ids` is [batch, positions], the cell of each. Gives [batch, cells, size]."""
        cells = self.project(group_means(hidden.float(), ids, groups.shape[1]).to(hidden.dtype))
        if self.reads_grid:
            cells = cells + 4 * self.features(features.to(hidden.dtype))
            for context in self.context:
                cells = context(cells, groups)
        return self.norm(cells)

    def score_pairs(self, cells: Tensor, pairs: Tensor, features: Tensor) -> Tensor:
        """[batch, pairs] log odds that the second is the parent of the first, against its having none."""
        joined = take(self.as_child(cells), pairs[..., 0]) + take(self.as_parent(cells), pairs[..., 1])
        if self.reads_grid:
            joined = joined + 6 * self.pair_features(features.to(cells.dtype))
        return 4 * self.pair(joined)[..., 0]
