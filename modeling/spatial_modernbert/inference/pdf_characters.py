"""A PDF page's characters, and where words start among them. In PDF user space with y turned downwards."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from .leaders import LEADER
from .page import MAX_WORDS, Array, InputError, centres
from .pdf_seen_order import as_seen
from .pdfium_api import raw
from .writing_systems import RIGHT_TO_LEFT

MAX_CHARACTERS = 25 * MAX_WORDS
LINE_END_HYPHENS = (0x02, 0xFFFE)  # PDFium's marks for a hyphen that ends a line
NO_SPACE, INVENTED_SPACE, DRAWN_SPACE = range(3)
INVISIBLE = "\u200b\ufeff\u2060"


@dataclass(frozen=True)
class Characters:
    """The visible characters of a page that is still open. Hebrew and Arabic ones too go from left to right."""

    text_page: Any
    text: str
    indices: Array  # PDFium's number for each
    boxes: Array
    spaces: Array  # the kind of space before each

    @cached_property
    def codes(self) -> Array:
        return np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(int)

    def owner(self, position: int) -> int | None:
        """The piece of text that drew a character."""
        if not 0 <= position < len(self.text):
            return None
        return ctypes.cast(
            raw.FPDFText_GetTextObject(self.text_page, int(self.indices[position])), ctypes.c_void_p
        ).value

    def without(self, positions: Array) -> Characters:
        kept = np.setdiff1d(np.arange(len(self.text)), positions)
        # A space that stood before a dropped character now stands before the next one kept.
        spaces = np.maximum.reduceat(self.spaces[: kept[-1] + 1], np.append(0, kept[:-1] + 1))
        return Characters(
            self.text_page, "".join([self.text[i] for i in kept]), self.indices[kept], self.boxes[kept], spaces
        )


def read_characters(text_page: Any) -> Characters:
    count = raw.FPDFText_CountChars(text_page)
    if count > MAX_CHARACTERS:
        raise InputError(f"it has {count:,} characters, and the limit is {MAX_CHARACTERS:,} a page")
    code_at, box_at = raw.FPDFText_GetUnicode, raw.FPDFText_GetLooseCharBox
    text = [chr(min(code_at(text_page, i), 0x10FFFF)) for i in range(count)]
    indices = [i for i, character in enumerate(text) if not character.isspace() and character not in INVISIBLE]
    rectangles = (raw.FS_RECTF * len(indices))()
    for index, rectangle in zip(indices, rectangles, strict=True):
        box_at(text_page, index, rectangle)
    boxes = np.frombuffer(rectangles, np.float32).reshape(-1, 4) * np.array([1.0, -1, 1, -1])
    boxes = np.nan_to_num(boxes, posinf=0, neginf=0)
    boxes = np.hstack([np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])])
    spaces = np.where(np.diff(indices, prepend=-1) > 1, DRAWN_SPACE, NO_SPACE)
    for position in np.flatnonzero(spaces).tolist():
        if raw.FPDFText_IsGenerated(text_page, indices[position] - 1) == 1:
            spaces[position] = INVENTED_SPACE
    visible, numbers = "".join([text[i] for i in indices]), np.array(indices, int)
    if RIGHT_TO_LEFT.search(visible):
        visible, positions, boxes, spaced = as_seen(text_page, visible, numbers, boxes, spaces != NO_SPACE)
        numbers, spaces = numbers[positions], spaced * np.maximum(spaces[positions], INVENTED_SPACE)
    return Characters(text_page, visible, numbers, boxes, spaces)


def find_word_starts(characters: Characters) -> Array:
    codes, boxes, spaces, owner = characters.codes, characters.boxes, characters.spaces[1:], characters.owner
    before, after = boxes[:-1], boxes[1:]
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
    size = np.maximum(np.maximum(sizes[:-1], sizes[1:]), 1e-6)
    # In text heights, and negative where the boxes overlap. Taking both axes serves every writing direction.
    gap = np.maximum(after[:, :2] - before[:, 2:], before[:, :2] - after[:, 2:]).max(1) / size
    shift = np.abs(after - before) / size[:, None]
    off_line = np.minimum(shift[:, [0, 2]].max(1), shift[:, [1, 3]].max(1))
    digit = (codes >= ord("0")) & (codes <= ord("9"))
    figure = digit | (codes == ord(",")) | (codes == ord("."))

    # Spreadsheets draw padding spaces across a figure, and PDFium invents spaces between letters placed one by one.
    overhang = (codes[:-1] == ord("f")) | np.isin(codes[1:], [*map(ord, "fjp")])  # in italics, across a real gap
    reach = np.where(figure[:-1] & figure[1:], 0.04, 0.08 * ((spaces == INVENTED_SPACE) & ~overhang))
    touching = (np.abs(gap) < reach) & (off_line < 0.05)
    raised_digit = digit[:-1] & digit[1:] & (off_line > 0.2)  # a footnote mark must not lengthen a figure
    apart = ((spaces != NO_SPACE) & ~touching) | (gap > 0.5) | raised_digit | np.isin(codes[:-1], LINE_END_HYPHENS)

    # The figures of tight columns can stand less than a space apart, but they are drawn apart.
    opens_figure = digit[1:] | np.isin(codes[1:], [*map(ord, "(-−$€£")])
    for last in np.flatnonzero(~apart & opens_figure & ((gap > 0.07) | (gap < -0.2))).tolist():
        left, right = owner(last), owner(last + 1)
        apart[last] = left != right and left == owner(last - 1) and (digit[last] or right == owner(last + 2))

    # Text that overflows its cell is drawn over by the next cell's, which starts further back.
    steps = (after[:, :2] + after[:, 2:] - before[:, :2] - before[:, 2:]) / 2 / size[:, None]
    backwards = np.append(False, (steps[1:] * steps[:-1]).sum(1) < 0)[: len(apart)] | (digit[:-1] & (gap < -0.25))
    for last in np.flatnonzero(~apart & backwards & np.append(False, ~apart[:-1])[: len(apart)]).tolist():
        pair = characters.text[last : last + 2]
        apart[last] = pair.isalnum() and max(pair) < "\u0250" and owner(last - 1) == owner(last) != owner(last + 1)

    starts = np.append(True, apart)
    for leader in LEADER.finditer(characters.text):
        starts[leader.start()], end = True, leader.end()
        if end < len(codes) and not starts[end]:
            # In "Rate . . . . .25" the last dot is the figure's.
            starts[end] = not (digit[end] and starts[end - 1] and abs(gap[end - 1]) < 0.02)
    return starts


def find_overprints(characters: Characters) -> Array:
    """Pairs (first, copy) of characters in text that is drawn twice, as for a faked bold or a shadow.

    Only a whole piece of a word counts, as unrelated figures that overlap often have a digit in the same place.
    """
    extents, middles = characters.boxes[:, 2:] - characters.boxes[:, :2], centres(characters.boxes)
    reaches = 0.16 * extents.max(1)
    furthest = min(reaches.max(), 3 * float(np.median(reaches)))
    places = KDTree(np.column_stack([middles, characters.codes * (furthest + 1)]))
    pairs = places.query_pairs(furthest, p=np.inf, output_type="ndarray")
    distances = np.abs(middles[pairs[:, 0]] - middles[pairs[:, 1]])
    near = distances.max(1) < reaches[pairs[:, 0]]
    pairs, distances = pairs[near], distances[near]
    if not len(pairs):
        return pairs
    owners = np.array([characters.owner(position) or 0 for position in range(len(middles))])
    pieces = np.cumsum(find_word_starts(characters) | (np.diff(owners, prepend=0) != 0))
    lengths, (first, copy) = np.bincount(pieces), pieces[pairs].T
    _, match, matched = np.unique([first, copy, np.diff(pairs)[:, 0]], axis=1, return_inverse=True, return_counts=True)
    whole = (first != copy) & (matched[match] == lengths[first]) & (lengths[first] == lengths[copy])
    # Letters drawn one by one must all but cover each other, or "ll" would be one.
    return pairs[whole & ((lengths[first] > 1) | (distances < 0.5 * extents[pairs[:, 0]]).all(1))]
