"""Words and boxes that the user already has, as a dict or JSON of ours or of an OCR service, to Pages."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from .given_geometry import LARGEST_COORDINATE, as_displayed, check_word_count
from .given_pages import PageReader, expecting
from .leaders import without_leaders
from .ocr_services import read_service
from .page import Array, InputError, Page, well_formed

UPWARDS = 270


def checked_boxes(boxes: Any, count: int) -> Array:
    if len(boxes) != count:
        raise InputError(f"there are {count} words but {len(boxes)} boxes")
    try:
        array = np.array(boxes, float) if count else np.zeros((0, 4))
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(0)
    if array.shape != (count, 4):
        raise InputError("each box must be four numbers: [x0, y0, x1, y1]")
    wrong = np.flatnonzero(~(np.abs(array) < LARGEST_COORDINATE).all(1))
    if len(wrong):
        raise InputError(f"box {wrong[0]} is not finite: {array[wrong[0]].tolist()}")
    backwards = (array[:, 2:] < array[:, :2]).any(1)
    if backwards.sum() > count / 2:
        raise InputError(
            "most boxes end before they start. They must be [x0, y0, x1, y1] from the top left, not a corner and a size"
        )
    return np.hstack([np.minimum(array[:, :2], array[:, 2:]), np.maximum(array[:, :2], array[:, 2:])])


def guess_angles(words: list[str], boxes: Array) -> Array:
    """A long word in a tall, narrow box is sideways, and so is a short one in line with it."""
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    long = np.array([len(word) >= 4 and word.isascii() and any(map(str.isalnum, word)) for word in words], bool)
    sideways = long & (heights > 1.4 * widths) & (widths > 0)
    for x0, y0, x1, y1 in boxes[sideways]:
        in_line = np.abs(boxes[:, [0, 2]] - [x0, x1]).max(1) < 0.1 * (x1 - x0)
        sideways |= in_line & ~long & (boxes[:, 1] < y1 + 3 * (x1 - x0)) & (boxes[:, 3] > y0 - 3 * (x1 - x0))
    if (sideways & long).sum() > max(long.sum() / 2, 4):
        raise InputError("most words are sideways, and boxes do not say which way up. Turn the page upright first")
    return np.where(sideways, UPWARDS, 0)


def words_to_page(
    words: Any, boxes: Any, width: Any, height: Any, *, angles: Any = None, least_size: float = 1
) -> Page:
    """Check one page of input. A size that is None becomes the boxes' extent, and at least `least_size`."""
    if not all(hasattr(values, "__len__") and not isinstance(values, str | Mapping) for values in (words, boxes)):
        raise InputError('"words" and "boxes" must both be lists')
    check_word_count(len(words))
    for index, word in enumerate(words):
        if not isinstance(word, str):
            raise InputError(f"word {index} is not text: {word!r:.40}")
    texts = list(map(well_formed, words))
    array = checked_boxes(boxes, len(texts))
    sizes = []
    for name, size, extent in zip(
        ("width", "height"), (width, height), array[:, 2:].max(0, initial=least_size), strict=True
    ):
        if size is not None and not (isinstance(size, Real) and size < LARGEST_COORDINATE and not size <= 0):
            raise InputError(f'"{name}" must be a positive number, not {size!r:.40}')
        sizes.append(float(extent if size is None else size))
    if isinstance(angles, list) and len(angles) == len(texts) and all(angle in range(360) for angle in angles):
        return Page(texts, array, sizes[0], sizes[1], np.array(angles, int))
    return Page(texts, array, sizes[0], sizes[1], guess_angles(texts, array))


def record_as_given(record: Any) -> Page:
    if not isinstance(record, Mapping) or "words" not in record or "boxes" not in record:
        raise InputError('expected {"words": [...], "boxes": [...], "width": w, "height": h}, or {"pages": [those]}')
    size = record.get("width"), record.get("height")
    return words_to_page(record["words"], record["boxes"], *size, angles=record.get("angles"))


def tidied(page: Page) -> Page:
    page = page.select(np.flatnonzero([bool(word.strip()) for word in page.words]))
    return without_leaders(page.upright()).turned(page.main_direction)


def record_to_page(record: Any) -> Page:
    return tidied(record_as_given(record))


def given_to_page(kind: str, read: PageReader) -> Page:
    with expecting(kind):
        words, boxes, width, height, angles, rules, skew = read()
    page = replace(words_to_page(words, boxes, width, height, angles=angles), rules=rules)
    return as_displayed(tidied(page), skew)


def page_or_error(number: int, read: Callable[[], Page]) -> Page:
    try:
        return replace(read(), number=number)
    except InputError as error:
        return Page.unreadable(number, 0, 0, str(error))


def read_given_pages(kind: str, readers: Mapping[int, PageReader]) -> list[Page]:
    return [page_or_error(number, partial(given_to_page, kind, read)) for number, read in readers.items()]


def read_words(source: Mapping[str, Any] | bytes) -> list[Page]:
    try:
        data = json.loads(source) if isinstance(source, bytes) else source
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from error
    if service := read_service(data):
        return read_given_pages(*service)
    if not isinstance(data, Mapping) or "words" in data or not isinstance(data.get("pages"), list | tuple):
        return [record_to_page(data)]
    return [page_or_error(number, partial(record_to_page, record)) for number, record in enumerate(data["pages"], 1)]
