"""Half the words of a report are running text, and the ends of each line tell the model as much of it as all would."""

from __future__ import annotations

import numpy as np

from .layout import Layout
from .network import Arrays
from .page import Array, Page

SHORTEST_LINE = 10  # words in a phrase, for it to be running text
KEPT_AT_EACH_END = 2  # words
LEAST_SHARE = 0.15  # of a page's words. To skip fewer is not worth the risk of having to read it again
FOR_EACH_TOKEN = ("input_ids", "attention_mask", "bbox", "word_ids")


def skippable(page: Page, layout: Layout) -> Array:
    """For the words in reading order. Figures and names are never among them."""
    phrases = layout.phrases[layout.order]
    sizes = np.bincount(phrases)
    before, length = np.arange(len(phrases)) - (np.cumsum(sizes) - sizes)[phrases], sizes[phrases]
    skipped = (length >= SHORTEST_LINE) & (np.minimum(before, length - 1 - before) >= KEPT_AT_EACH_END)
    words = [page.words[word] for word in layout.order[skipped].tolist()]
    skipped[skipped] = [word.islower() and word.strip(".,;()").isalpha() for word in words]
    return skipped & (skipped.sum() >= LEAST_SHARE * len(skipped))


def stand_ins(skipped: Array) -> Array:
    """Each word's place among those kept. A skipped word takes that of the last kept before it."""
    return np.cumsum(~skipped) - 1


def without(skipped: Array, inputs: Arrays) -> Arrays:
    """The others' features stay those of the whole page."""
    if not skipped.any():
        return inputs
    tokens, places = np.append(~skipped, True)[inputs["word_ids"]], np.append(stand_ins(skipped), -1)
    kept = {name: value[tokens if name in FOR_EACH_TOKEN else ~skipped] for name, value in inputs.items()}
    return kept | {name: places[kept[name]] for name in ("word_ids", "neighbours")}
