"""Puts the characters of a PDF page that has Hebrew or Arabic in the order in which they are seen.

PDFium reorders each line by a guess at its direction. On a table's rows that reverses some words, turns brackets round
and moves spaces, so the order is taken from where the characters stand.
"""

from __future__ import annotations

import unicodedata
from itertools import pairwise
from typing import Any

import numpy as np

from .page import Array
from .pdf_styles import read_origins, read_sizes_and_turns
from .right_to_left import CLOSING, OPENING, character_class
from .writing_systems import LEAST_SHARE, NARROWEST_SPACE, RIGHT_TO_LEFT, backward_share

LAM, ALEFS = "ل", "اأإآ"


def read_places(text_page: Any, indices: Array) -> tuple[Array, Array, Array]:
    """For each character, with y turned downwards: its origin [n, 2], its writing direction [n, 2] and its size."""
    sizes, turns, _ = read_sizes_and_turns(text_page, indices)
    return read_origins(text_page, indices), np.column_stack([np.cos(turns), np.sin(turns)]), sizes


def line_order(text: str, origins: Array, spans: Array, spaced: Array, size: float) -> Array:
    """`origins` and `spans` [n, 2] are along the line. Runs that touch stay whole: long text may overlap a figure."""
    middles, kinds = spans.mean(1), np.array([character_class(character).replace(",", "D") for character in text])
    is_mark = np.array([unicodedata.category(character) == "Mn" for character in text])
    bases = np.flatnonzero(~is_mark) if not is_mark.all() else np.arange(len(text))
    gaps = np.maximum(spans[bases[1:], 0] - spans[bases[:-1], 1], spans[bases[:-1], 0] - spans[bases[1:], 1])
    breaks = spaced[bases[1:]] | (gaps > size / 4) | (kinds[bases[1:]] != kinds[bases[:-1]])
    runs = np.append(0, np.cumsum(breaks | ~np.isin(kinds[bases[1:]], [*"RLD"])))
    starts = np.zeros(len(text))
    starts[bases] = np.minimum.reduceat(origins[bases], np.flatnonzero(np.diff(runs, prepend=-1)))[runs]
    # The letters of a ligature have one origin, and in the commonest one lam is read before alef.
    ties = np.where(kinds == "R", -1, 1) * np.arange(len(text))
    keys = np.array([ties, middles, [(own == LAM) - (own in ALEFS) for own in text], origins, starts])
    for mark in np.setdiff1d(np.arange(len(text)), bases).tolist():
        base = bases[(np.abs(middles[bases] - middles[mark]) + size * (origins[bases] != origins[mark])).argmin()]
        keys[:, mark] = keys[:, base]
        keys[0, mark] += -0.5 if kinds[base] == "R" else 0.5  # it is read after its letter
    return np.lexsort(keys)


def with_brackets_as_seen(text: str, spaced: Array) -> str:
    """A PDF may give a bracket by its shape or by its meaning. One that opens, as seen, has its text on its right."""
    characters, depth, spaced = list(text), 0, np.append(spaced, True)
    for place, character in enumerate(text):
        if (kind := (OPENING + CLOSING).find(character)) >= 0:
            left = 0 if spaced[place] else 1 + text[place - 1].isalnum()
            right = 0 if spaced[place + 1] else 1 + text[place + 1].isalnum()
            opens = right > left or (right == left and not depth)
            characters[place] = (OPENING if opens else CLOSING)[kind % len(OPENING)]
            depth = depth + 1 if opens else max(depth - 1, 0)
    return "".join(characters)


def as_seen(text_page: Any, text: str, indices: Array, boxes: Array, spaced: Array) -> tuple[str, Array, Array, Array]:
    """The text, each character's former position, its box, and whether a space stands before it."""
    origins, directions, sizes = read_places(text_page, indices)
    extents = (boxes[:, 2:] - boxes[:, :2]).max(1)
    sizes = np.maximum(np.where(sizes > 0.15 * extents, sizes, extents), 1e-6)  # a Type 3 font's size says nothing
    steps = np.diff(origins, axis=0)
    rises = np.abs(steps[:, 0] * directions[1:, 1] - steps[:, 1] * directions[1:, 0])
    breaks = (rises > 0.8 * sizes[1:]) | ((directions[1:] * directions[:-1]).sum(1) < 0.99)
    positions, boxes, spaced, lines = np.arange(len(text)), boxes.copy(), spaced.copy(), []
    is_latin = backward_share([text]) < LEAST_SHARE  # then PDFium has the other lines right
    for start, end in pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), len(text)]):
        own, line, size = slice(start, end), text[start:end], float(np.median(sizes[start:end]))
        along = origins[own] @ directions[start]
        spans = np.sort(boxes[own].reshape(-1, 2, 2) @ directions[start], axis=1)
        order = line_order(line, along, spans, spaced[own], size)
        if RIGHT_TO_LEFT.search(line) or (not is_latin and (np.diff(order) != 1).any()):
            line = "".join([line[place] for place in order])
            gaps = along[order][1:] - np.maximum.accumulate(spans[order, 1])[:-1]
            # Between two letters or digits that PDFium left together, it knows of spaces that the boxes hide.
            is_plain = np.array([pair.isalnum() for pair in map("".join, pairwise(line))], bool)
            kept = spaced[own][np.maximum(order[1:], order[:-1])]
            is_apart = (gaps > NARROWEST_SPACE * size) | (gaps < -size)
            spaced[own] = np.append(True, np.where(is_plain & (np.abs(np.diff(order)) == 1), kept, is_apart))
            # A joined Arabic letter comes with the box of its ink, which may be far lower than the line.
            ups = directions[own, ::-1] * [1, -1] * sizes[own, None]
            corners = np.stack([boxes[own, :2], boxes[own, 2:], origins[own] + 0.9 * ups, origins[own] - 0.25 * ups])
            boxes[own] = np.hstack([corners.min(0), corners.max(0)])[order]
            line, positions[own] = with_brackets_as_seen(line, spaced[own]), start + order
        lines.append(line)
    return "".join(lines), positions, boxes, spaced
