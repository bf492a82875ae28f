"""Half the words of a report are running text, and the ends of each line tell the model as much of it as all would."""

from __future__ import annotations

import numpy as np

from .encoding import is_for_tokens
from .layout import Layout
from .network import Arrays
from .page import Array, Page

SHORTEST_LINE = 10  # words in a phrase, for it to be running text
LONGEST_FIGURE = 2  # words
KEPT_AT_EACH_END = 2  # words
LEAST_SHARE = 0.15  # of a page's words. To skip fewer is not worth the risk of having to read it again


def are_prose(sizes: Array, lines: Array) -> Array:
    """For each phrase, given its words and its line: it is long, another such is next to it, and it labels no row."""
    ends_in_figures = sizes[np.flatnonzero(np.diff(lines, append=-1))] <= LONGEST_FIGURE
    is_long = (sizes >= SHORTEST_LINE) & ~ends_in_figures[lines]
    has_long = np.bincount(lines + 1, is_long, len(ends_in_figures) + 2) > 0
    return is_long & (has_long[lines] | has_long[lines + 2])


def skippable(page: Page, layout: Layout) -> Array:
    """For the words in reading order. Figures are never among them."""
    phrases = layout.phrases[layout.order]
    sizes = np.bincount(phrases)
    firsts = np.cumsum(sizes) - sizes
    before = np.arange(len(phrases)) - firsts[phrases]
    is_inside = np.minimum(before, sizes[phrases] - 1 - before) >= KEPT_AT_EACH_END
    skipped = is_inside & are_prose(sizes, layout.lines[layout.order[firsts]])[phrases]
    skipped[skipped] = [page.words[word].strip(".,;()").isalpha() for word in layout.order[skipped].tolist()]
    return skipped & (skipped.sum() >= LEAST_SHARE * len(skipped))


def stand_ins(skipped: Array) -> Array:
    """Each word's place among those kept. A skipped word takes that of the last kept before it."""
    return np.cumsum(~skipped) - 1


def without(skipped: Array, inputs: Arrays) -> Arrays:
    """The others' features stay those of the whole page."""
    if not skipped.any():
        return inputs
    tokens, places = np.append(~skipped, True)[inputs["word_ids"]], np.append(stand_ins(skipped), -1)
    kept = {name: value[tokens if is_for_tokens(name, value) else ~skipped] for name, value in inputs.items()}
    return kept | {name: places[kept[name]] for name in ("word_ids", "neighbours")}
