"""A record's pages: as stored, which is what its word indices count, and as a user's would be read."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..inference.page import Array, InputError, Page, centres
from ..inference.reading import open_pages, page_indices, parse_pages
from ..inference.words_reader import checked_boxes, record_as_given, tidied
from .annotated import Record

SLOPED_WORDS = 1000
READER_KEYS = ("bold", "rules", "level", "text_source")  # of a page that our reader has tidied already


def page_records(record: Record) -> dict[int, Record]:
    """By number. A record without `pages` is its own page."""
    pages = record.get("pages") or [record]
    if not (isinstance(pages, list) and all(isinstance(page, dict) for page in pages)):
        raise InputError('"pages" must be a list of objects')
    numbered = {page.get("page") or number: page for number, page in enumerate(pages, 1)}
    if len(numbered) < len(pages) or not all(isinstance(number, int) for number in numbered):
        raise InputError('each page needs a number of its own as "page"')
    return numbered


def checked_rules(rules: Any) -> Array:
    return checked_boxes(rules or [], len(rules or []))


def levelled(page: Page) -> Page:
    """By the slope between the words that follow one another on a line."""
    middles, unit = centres(page.boxes), page.text_height
    across, down = (middles[None, :SLOPED_WORDS] - middles[:SLOPED_WORDS, None]).transpose(2, 0, 1)
    in_line = (across > 2 * unit) & (across < 10 * unit) & (np.abs(down) < 0.7 * unit)
    slope = float(np.median(down[in_line] / across[in_line])) if in_line.any() else 0.0
    turned = middles + slope * (middles - [page.width / 2, page.height / 2])[:, ::-1] * [1, -1]
    halves = (page.boxes[:, 2:] - page.boxes[:, :2]) / 2
    halves[:, 1] = np.maximum(halves[:, 1] - abs(slope) * halves[:, 0], halves[:, 1] / 2)
    return replace(page, boxes=np.hstack([turned - halves, turned + halves]))


def stored_page(number: int, record: Record) -> Page:
    if "words" not in record and "text_source" in record:
        raise InputError("its pages have no words. Extract the document again with --words")
    if record.get("error") and not record.get("words"):
        return Page.unreadable(number, 0, 0, record["error"])
    page = replace(record_as_given(record), number=number, rules=checked_rules(record.get("rules")))
    if (bold := record.get("bold")) is not None:
        if len(bold) != len(page.words):
            raise InputError(f'there are {len(page.words)} words but {len(bold)} entries in "bold"')
        page = replace(page, bold=np.array(bold, bool))
    if (looks := record.get("looks")) is not None:
        if len(looks) != len(page.words) or any(len(look) != 3 for look in looks):
            raise InputError(f'"looks" must hold three numbers for each of the {len(page.words)} words')
        page = replace(page, looks=np.array(looks, int).reshape(-1, 3))
    if level := record.get("level"):
        boxes = checked_boxes(level["boxes"], len(page.words))
        page = replace(page, level=replace(page, boxes=boxes, rules=checked_rules(level.get("rules"))))
    elif record.get("text_source") == "ocr" and not page.angles.any():  # as releases before 0.4 wrote a scan
        page = replace(page, level=levelled(page))
    return page


def stored_pages(record: Record) -> list[Page]:
    return [stored_page(number, page) for number, page in page_records(record).items()]


def read_pages(record: Record, folder: Path, *, from_words: bool = False) -> list[Page]:
    """From its `file` or `pdf` where it has one. `from_words` takes the stored words and boxes, and nothing else."""
    file = record.get("file") or record.get("pdf")
    if file and not from_words:
        is_page = not record.get("pages") and ("words" in record or "tables" in record or "page" in record)
        try:
            with open_pages(folder / file) as all_pages:
                chosen = parse_pages(record.get("page", 1) if is_page else [*page_records(record)])
                is_whole = not (is_page or record.get("pages"))
                pages = [all_pages[index] for index in page_indices(None if is_whole else chosen, len(all_pages))]
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
    elif from_words:
        pages = [replace(tidied(record_as_given(page)), number=number) for number, page in page_records(record).items()]
    else:
        pages = [
            page if any(own.get(key) for key in READER_KEYS) or not page.words else tidied(page)
            for page, own in zip(stored_pages(record), page_records(record).values(), strict=True)
        ]
    if all(page.text_source is None for page in pages):
        raise InputError(pages[0].error)
    return pages
