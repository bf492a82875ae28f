"""Groups of items from the chances that pairs of them belong together, and means over such groups."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from .page import Array

GROUPS_AT_ONCE = 96  # whose means are one matrix product, which is quick but mostly multiplies by zero


def merge_likeliest(chances: Array) -> Array:
    """Average linkage by chains of nearest neighbours. Gives the first item of each item's group.

    It works in `chances`, of which it reads the upper half. SciPy's would hold two more copies in double precision,
    1 GB at 10,000 words, and takes as long to import as a dozen pages do to read.
    """
    for item in range(len(chances)):
        chances[item, :item], chances[item, item] = chances[:item, item], -np.inf
    firsts, sizes = np.arange(len(chances)), [1] * len(chances)
    for start in range(len(chances)):
        chain = [start]
        while chain:
            own = chances[chain[-1]]
            if not own[best := int(own.argmax())] >= 0.5:
                chain.pop()
            elif len(chain) == 1 or own[best] > own[chain[-2]]:
                chain.append(best)
            else:
                kept, gone = sorted((chain.pop(), chain.pop()))
                share = sizes[gone] / (sizes[kept] + sizes[gone])
                chances[kept] = chances[:, kept] = (1 - share) * chances[kept] + share * chances[gone]
                chances[gone] = chances[:, gone] = -np.inf
                firsts[firsts == gone], sizes[kept] = kept, sizes[kept] + sizes[gone]
                chain = chain or [start]
    return firsts


def among(values: Array, chosen: Array | None) -> Array:
    """The rows and columns of a square matrix that have the ascending indices `chosen`."""
    return values if chosen is None or len(chosen) == len(values) else values[chosen[:, None], chosen]


def cluster(chances: Array, chosen: Array | None = None) -> Array:
    """A group number for each item, or each chosen one, such that the mean chance between two groups is under a half.

    Groups count in the order of their first items. Nearly always each is linked throughout, and to nothing else.
    """
    count = len(linked := among(chances >= 0.5, chosen))
    linked.flat[:: count + 1] = True
    if np.count_nonzero(linked) == linked.size:
        return np.zeros(count, int)
    firsts = linked.argmax(1)
    narrow = firsts.astype(np.min_scalar_type(count))  # quicker to compare
    linked ^= narrow[:, None] == narrow
    if np.count_nonzero(linked):
        doubtful = np.isin(firsts, firsts[linked.any(0) | linked.any(1)]).nonzero()[0]
        del linked
        items = doubtful if chosen is None else chosen[doubtful]
        firsts[doubtful] = doubtful[merge_likeliest(chances[items[:, None], items])]
    return (np.bincount(firsts) > 0).cumsum()[firsts] - 1


class Grouping:
    """For group numbers that count from 0 with none left out. An item with -1 is in no group."""

    def __init__(self, groups: Array) -> None:
        counts = np.bincount(groups + 1)
        self.groups, self.sizes, self.edges = groups, counts[1:], counts.cumsum()  # edges among the sorted items
        shares, self.blocks = np.divide(1, self.sizes[:, None], dtype=np.float32), []
        for first in range(0, len(shares), GROUPS_AT_ONCE):
            block = slice(first, min(first + GROUPS_AT_ONCE, len(shares)))
            items: slice | Array = slice(None)
            if len(shares) > GROUPS_AT_ONCE:
                items = ((block.start <= groups) & (groups < block.stop)).nonzero()[0]
            is_member = np.arange(block.start, block.stop)[:, None] == groups[items]
            self.blocks.append((block, items, is_member.astype(np.float32) * shares[block]))

    def means(self, values: Array) -> Array:
        """[items, n] to [groups, n]."""
        means = np.empty((len(self.sizes), values.shape[1]), np.float32)
        for groups, items, weights in self.blocks:
            np.matmul(weights, values[items], out=means[groups])
        return means

    def between(self, chances: Array) -> Array:
        """[items, items] to [groups, groups], for groups that count in the order of their first items.

        A large matrix is overwritten, which that order allows: no later group has an item where an earlier mean goes.
        """
        if len(self.sizes) == len(chances):
            return chances
        if len(self.blocks) == 1:
            return (weights := self.blocks[0][2]) @ chances @ weights.T
        for _ in ("rows", "columns"):
            for groups, items, weights in self.blocks:
                chances[groups] = weights @ chances[items]
            chances = chances[: len(self.sizes)].T
        return chances

    def medians(self, values: Array) -> Array:
        ordered, twice_middles = values[np.lexsort((values, self.groups))], self.edges[:-1] + self.edges[1:]
        return (ordered[(twice_middles - 1) // 2] + ordered[twice_middles // 2]) / 2

    def split(self, members: Array) -> list[list[int]]:
        """`members` has an entry for each item."""
        ordered = members[self.groups.argsort(kind="stable")].tolist()
        return [ordered[start:end] for start, end in pairwise(self.edges.tolist())]
