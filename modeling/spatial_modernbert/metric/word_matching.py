"""Which of the reference's words each of the prediction's is, where a page was read twice."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

BOXES_AT_ONCE = 128
LEAST_LIKENESS = 60  # of 100, between two readings of a word
LEAST_AGREEMENT = 0.5  # the share of words that read alike, below which the boxes are not of one page and frame


def match_boxes(boxes: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.int64]:
    """For each box, the other box that it overlaps most, or -1."""
    partners, order = np.full(len(boxes), -1), np.argsort(boxes[:, 1])
    for start in range(0, len(boxes), BOXES_AT_ONCE):
        chosen = order[start : start + BOXES_AT_ONCE]
        own = boxes[chosen, None]
        near = np.flatnonzero((others[:, 1] <= own[..., 3].max()) & (others[:, 3] >= own[..., 1].min()))
        if len(near):
            sides = np.minimum(own[..., 2:], others[near, 2:]) - np.maximum(own[..., :2], others[near, :2])
            offsets, heights = own - others[near], own[..., 3] - own[..., 1]
            # Boxes can be taller than their line, so the nearer line wins; and of two that hold it, the tighter.
            distances = np.abs(offsets[..., 1] + offsets[..., 3]) / 2 + 1e-6 * np.abs(offsets).sum(-1)
            overlaps = (sides + 1e-9).clip(0).prod(-1) / (distances + 0.1 * np.abs(heights) + 1e-12)
            partners[chosen] = np.where(overlaps.max(1) > 0, near[overlaps.argmax(1)], -1)
    return partners


def match_words(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Sequence[Sequence[int]] | None:
    """For each word of our page, the words of theirs that it stands for, or None if that cannot be known.

    A word that their page lacks stands for -1.
    """
    if ours["words"] == theirs["words"] or not ours["words"]:
        return [[index] for index in range(len(ours["words"]))]
    if "boxes" not in ours or "boxes" not in theirs:
        return None
    own, other = (np.reshape(page["boxes"], (-1, 4)) for page in (ours, theirs))
    if all(page.get("width") and page.get("height") for page in (ours, theirs)):
        own = own * np.tile([theirs["width"] / ours["width"], theirs["height"] / ours["height"]], 2)
    partners = [[partner] for partner in match_boxes(own, other).tolist()]
    agreeing = sum(
        partner >= 0 and fuzz.partial_ratio(word, theirs["words"][partner]) >= LEAST_LIKENESS
        for word, (partner,) in zip(ours["words"], partners, strict=True)
    )
    if agreeing < LEAST_AGREEMENT * min(len(own), len(other)):
        return None
    # One word of ours may be several of theirs.
    left = sorted({*range(len(other))} - {partner for (partner,) in partners})
    for word, holder in zip(left, match_boxes(other[left], own).tolist(), strict=True):
        if holder >= 0 and fuzz.partial_ratio(theirs["words"][word], ours["words"][holder]) >= LEAST_LIKENESS:
            partners[holder].append(word)
    return partners
