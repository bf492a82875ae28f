"""Finds the text of a PDF page that is drawn twice, as for a faked bold or a shadow."""

from __future__ import annotations

import numpy as np

from .page import MAX_CHARACTERS, Array, InputError, centres, members
from .pdf_characters import Characters

CELL_BITS = 20  # for each axis of a grid over the page
MOST_PAIRS = 10 * MAX_CHARACTERS


def neighbouring_twins(codes: Array, points: Array, reach: float) -> Array:
    """Pairs (earlier, later) of equal characters that lie in one cell, or in touching cells, of a grid that fine."""
    half, row = 1 << (CELL_BITS - 1), 1 << CELL_BITS
    x, y = (np.clip(points / reach, 2 - half, half - 2) + half).astype(np.int64).T
    keys = (codes * row + y) * row + x
    order = np.argsort(keys)
    keys, places = keys[order], np.arange(len(keys))
    # In this order, the neighbours that follow a character are two stretches: along its row, and in the next row.
    starts = np.append(places + 1, np.searchsorted(keys, keys + (row - 1)))
    reached = np.append(keys + 2, keys + (row + 2))
    found = np.flatnonzero(np.append(keys, np.iinfo(np.int64).max)[starts] < reached)
    counts = np.searchsorted(keys, reached[found]) - starts[found]
    if counts.sum() > MOST_PAIRS:
        raise InputError("it has thousands of characters drawn over each other")
    stretches, steps = members(counts)
    pairs = np.column_stack([found[stretches] % len(keys), starts[found][stretches] + steps])
    return np.sort(order[pairs], axis=1)


def find_overprints(characters: Characters, word_starts: Array) -> Array:
    """Pairs (first, copy) of characters.

    Only a whole piece of a word counts, as unrelated figures that overlap often have a digit in the same place.
    """
    extents, middles = characters.boxes[:, 2:] - characters.boxes[:, :2], centres(characters.boxes)
    reaches = 0.16 * extents.max(1)
    furthest = min(reaches.max(), 3 * float(np.sort(reaches)[len(reaches) // 2]))
    pairs = neighbouring_twins(characters.codes, middles, max(furthest, 0.01))
    distances = np.abs(middles[pairs[:, 0]] - middles[pairs[:, 1]])
    near = distances.max(1) < np.minimum(reaches[pairs[:, 0]], furthest)
    pairs, distances = pairs[near], distances[near]
    if not len(pairs):
        return pairs
    words, owners = np.cumsum(word_starts), np.zeros(len(middles), np.uintp)
    suspects = np.flatnonzero(np.isin(words, words[pairs], kind="table"))
    owners[suspects] = characters.owners(suspects)
    pieces = np.cumsum(word_starts | np.append(True, owners[1:] != owners[:-1]))
    lengths, (first, copy) = np.bincount(pieces), pieces[pairs].T
    # Two pieces of one length match whole where each character has its twin at the same place in the other.
    places = np.arange(len(pieces)) - np.searchsorted(pieces, pieces)
    in_step = (first != copy) & (lengths[first] == lengths[copy]) & (places[pairs[:, 0]] == places[pairs[:, 1]])
    _, match = np.unique(first * len(lengths) + copy, return_inverse=True)
    whole = in_step & (np.bincount(match, in_step)[match] == lengths[first])
    # Letters drawn one by one must all but cover each other, or "ll" would be one.
    return pairs[whole & ((lengths[first] > 1) | (distances < 0.5 * extents[pairs[:, 0]]).all(1))]
