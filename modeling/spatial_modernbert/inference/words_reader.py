"""Words and boxes that the user already has, as a dict or JSON of ours or of an OCR service, to Pages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .given_geometry import LARGEST_COORDINATE, as_displayed
from .given_pages import PageReader, expecting
from .leaders import without_leaders
from .page import (
    Array,
    InputError,
    Page,
    check_character_count,
    check_word_count,
    well_formed,
    with_corners_in_order,
)
from .text_files import keyword, whole_values

UPWARDS = 270
PADDING = "\0\ufeff"  # that fixed-width exports and joined files leave beside a word, as others leave spaces


def is_box(box: Any) -> bool:
    try:
        return np.array(box, float).shape == (4,)
    except (TypeError, ValueError, OverflowError):
        return False


def checked_boxes(boxes: Any, count: int) -> Array:
    if len(boxes) != count:
        raise InputError(f"there are {count} words but {len(boxes)} boxes")
    try:
        array = np.array(boxes, float) if count else np.zeros((0, 4))
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(0)
    if array.shape != (count, 4):
        wrong_one = next(
            (f", and box {index} is {box!r:.60}" for index, box in enumerate(boxes) if not is_box(box)), ""
        )
        raise InputError(f"each box must be four numbers, [x0, y0, x1, y1]{wrong_one}")
    wrong = np.flatnonzero(~(np.abs(array) < LARGEST_COORDINATE).all(1))
    if len(wrong):
        raise InputError(f"box {wrong[0]} is not finite: {array[wrong[0]].tolist()}")
    backwards = (array[:, 2:] < array[:, :2]).any(1)
    if backwards.sum() > count / 2:
        raise InputError(
            "most boxes end before they start. They must be [x0, y0, x1, y1] from the top left, not a corner and a size"
        )
    return with_corners_in_order(array)


def guess_angles(words: list[str], boxes: Array) -> Array:
    """A long word in a tall, narrow box is sideways, and so is a short one in line with it."""
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    long = np.array([len(word) >= 4 and word.isascii() and any(map(str.isalnum, word)) for word in words], bool)
    sideways = long & (heights > 1.4 * widths) & (widths > 0)
    if sideways.sum() > max(long.sum() / 2, 4):
        raise InputError("most words are sideways, and boxes do not say which way up. Turn the page upright first")
    for x0, y0, x1, y1 in boxes[sideways]:
        in_line = np.abs(boxes[:, [0, 2]] - [x0, x1]).max(1) < 0.1 * (x1 - x0)
        sideways |= in_line & ~long & (boxes[:, 1] < y1 + 3 * (x1 - x0)) & (boxes[:, 3] > y0 - 3 * (x1 - x0))
    return np.where(sideways, UPWARDS, 0)


def checked_size(name: str, size: Any) -> float:
    """It may be written as text, as a box's numbers may."""
    try:
        if 0 < float(size) < LARGEST_COORDINATE:
            return float(size)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f'"{name}" must be a positive number, not {size!r:.40}')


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
    check_character_count(sum(map(len, words)))
    texts = list(map(well_formed, words))
    array = checked_boxes(boxes, len(texts))
    sides = zip(("width", "height"), (width, height), array[:, 2:].max(0, initial=least_size), strict=True)
    sizes = [float(extent) if size is None else checked_size(name, size) for name, size, extent in sides]
    if isinstance(angles, list) and len(angles) == len(texts) and all(angle in range(360) for angle in angles):
        return Page(texts, array, sizes[0], sizes[1], np.array(angles, int))
    return Page(texts, array, sizes[0], sizes[1], guess_angles(texts, array))


def record_as_given(record: Any) -> Page:
    if not isinstance(record, Mapping) or "words" not in record or "boxes" not in record:
        raise InputError('expected {"words": [...], "boxes": [...], "width": w, "height": h}, or {"pages": [those]}')
    size = record.get("width"), record.get("height")
    return words_to_page(record["words"], record["boxes"], *size, angles=record.get("angles"))


def tidied(page: Page) -> Page:
    words = [word.strip().strip(PADDING).strip() for word in page.words]
    page = replace(page, words=words, level=page.level and replace(page.level, words=words))
    page = page.select(np.flatnonzero(list(map(bool, words))))
    return without_leaders(page.upright()).turned(page.main_direction)


def in_lower_case(record: Any) -> Any:
    """.NET and PowerShell write "Words" and "Width"."""
    return (
        {keyword(key): value for key, value in record.items()} | {**record} if isinstance(record, Mapping) else record
    )


def record_to_page(record: Any) -> Page:
    return tidied(record_as_given(in_lower_case(record)))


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


class GivenPages(Sequence[Page]):
    """Each page is read when it is asked for, so that one page of a long file costs little."""

    def __init__(self, numbers: Sequence[int], read: Callable[[int], Page]) -> None:
        self.numbers, self.read = numbers, read

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Page]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        return page_or_error(self.numbers[index], partial(self.read, self.numbers[index]))


def read_given_pages(kind: str, readers: Mapping[int, PageReader]) -> GivenPages:
    return GivenPages(list(readers), lambda number: given_to_page(kind, readers[number]))


def is_own_format(data: Any) -> bool:
    """Its other keys are free, and may be a service's."""
    pages = data.get("pages") if isinstance(data, Mapping) else None
    records = [data, *pages] if isinstance(pages, list | tuple) else [data]
    return any(isinstance(record, Mapping) and "boxes" in map(keyword, record) for record in records)


def parsed(content: bytes) -> Any:
    """Values that follow one another, as a service's responses do in JSON lines, count as a list."""
    values = [value for _, value in whole_values(content)]
    if not values:
        raise InputError("it is empty")
    return values[0] if len(values) == 1 else values


def read_words(source: Mapping[str, Any] | bytes) -> GivenPages:
    given = parsed(source) if isinstance(source, bytes) else source
    if not is_own_format(data := in_lower_case(given)):
        from .ocr_services import read_service

        if service := read_service(given):
            return read_given_pages(*service)
    if not isinstance(data, Mapping) or "words" in data or not isinstance(pages := data.get("pages"), list | tuple):
        page = record_to_page(data)  # now, as the fault of a lone page is the file's
        return GivenPages([1], lambda _: page)
    return GivenPages(range(1, len(pages) + 1), lambda number: record_to_page(pages[number - 1]))
