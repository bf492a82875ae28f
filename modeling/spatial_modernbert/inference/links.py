"""The chances that pairs of words are linked, from the link heads' queries and keys."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from .page import Array

# Given a relation's name and word indices, the chance for each pair of those words: [words, words].
# The decoders work in the array that they get.
Links = Callable[[str, Array], Array]
# Given a relation's name, its queries and its keys: float32, [words, link_size] each.
LinkVectors = Callable[[str], tuple[Array, Array]]

DIRECTED = "key_value"  # from a key, the row, to its value; every other relation holds both ways
MOST_TRANSPOSED = 512  # words; for more, a product of twice the work is quicker than a transposed copy, and smaller


def vectors_to_links(vectors: LinkVectors, biases: Mapping[str, float], places: Array | None = None) -> Links:
    """The sigmoid of `losses.link_scores` plus the relation's bias. `places` is each word's row, if not its index.

    It multiplies with NumPy's BLAS, whose idle threads spin, so the caller should hold that to one thread.
    """

    def chances(relation: str, members: Array) -> Array:
        rows = members if places is None else places[members]
        queries, keys = (side.take(rows, 0) for side in vectors(relation))
        if relation == DIRECTED:
            scores = queries @ keys.T
        elif len(members) > MOST_TRANSPOSED:
            scores = np.hstack([queries, keys]) @ np.hstack([keys, queries]).T
        else:
            scores = queries @ keys.T
            scores = scores + scores.T
        # In place, and by way of tanh, which is quicker than exp and cannot overflow.
        scores += biases.get(relation, 0)
        scores *= 0.5
        np.tanh(scores, out=scores)
        scores += 1
        scores *= 0.5
        return scores

    return chances
