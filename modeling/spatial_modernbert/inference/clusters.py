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


def cluster(chances: Array) -> Array:
    """A group number for each item, such that the mean chance between any two groups is under a half.

    Groups count in the order of their first items. Nearly always each is linked throughout, and to nothing else.
    """
    count, linked = len(chances), chances >= 0.5
    linked.flat[:: count + 1] = True
    if linked.all():
        return np.zeros(count, int)
    firsts = linked.argmax(1)
    linked ^= (narrow := firsts.astype(np.int16 if count < 2**15 else int))[:, None] == narrow
    if linked.any():
        doubtful = np.isin(firsts, firsts[linked.any(0) | linked.any(1)]).nonzero()[0]
        del linked
        firsts[doubtful] = doubtful[merge_likeliest(chances[np.ix_(doubtful, doubtful)])]
    return (np.bincount(firsts) > 0).cumsum()[firsts] - 1


class Grouping:
    """For group numbers that count from 0 with none left out."""

    def __init__(self, groups: Array) -> None:
        self.groups, self.sizes, self.order = groups, np.bincount(groups), groups.argsort(kind="stable")
        self.edges = [0, *self.sizes.cumsum().tolist()]  # of the groups, among the items in that order
        self.blocks = []
        for first in range(0, len(self.sizes), GROUPS_AT_ONCE):
            sizes = self.sizes[first : first + GROUPS_AT_ONCE]
            items = self.order[self.edges[first] : self.edges[first + len(sizes)]]
            weights, own = np.zeros((len(sizes), len(items)), np.float32), groups[items] - first
            weights[own, np.arange(len(items))] = 1 / sizes[own]
            self.blocks.append((slice(first, first + len(sizes)), items, weights))

    def means(self, values: Array) -> Array:
        """[items, n] to [groups, n]."""
        means = np.empty((len(self.sizes), values.shape[1]), np.float32)
        for groups, items, weights in self.blocks:
            np.matmul(weights, values[items], out=means[groups])
        return means

    def between(self, chances: Array) -> Array:
        """[items, items] to [groups, groups], with the axes swapped."""
        chances = self.means(chances)  # which frees the larger matrix
        return self.means(chances.T)

    def medians(self, values: Array) -> Array:
        ordered, starts = values[np.lexsort((values, self.groups))], self.sizes.cumsum() - self.sizes
        return (ordered[starts + (self.sizes - 1) // 2] + ordered[starts + self.sizes // 2]) / 2

    def split(self, members: Array) -> list[list[int]]:
        """`members` has an entry for each item."""
        ordered = members[self.order].tolist()
        return [ordered[start:end] for start, end in pairwise(self.edges)]
