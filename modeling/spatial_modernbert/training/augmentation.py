"""The paper's six augmentations, and the loss of inputs that OCR words do not have."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from ..inference.embeddings import BOX_SCALE
from ..inference.layout import page_to_layout
from ..inference.page import TURN, Array, Page, centres, group_hulls, hull, with_corners_in_order
from ..inference.processing_spatial_modernbert import Encoding
from ..inference.word_records import YEAR
from .annotated import AnnotatedPage, Record, table_words
from .ocr_noise import add_ocr_noise

CROPPED_WORDS, FEWEST_ROWS = (120, 380), 5
DESCENDERS, ASCENDERS = re.compile(r"[gjpqy,;()$]"), re.compile(r"[^acegmnopqrsuvwxyz.,:;–—-]")


@dataclass(frozen=True)
class Augmentation:
    """The defaults are the paper's values, where it gives one.

    Changes draw from a child of the generator given, so runs that differ in them still pick the same pages.
    """

    box_noise: float = 5.0  # standard deviation, on the scale of 0-1000
    box_noise_share: float = 1.0  # this and each other `_share` is the share of pages that get it
    box_noise_keeps_order: bool = False  # the noise comes after reading order and tags, on the tokens' boxes alone
    masking: float = 0.2  # each page masks between none and this share of its tokens
    dropout: float = 0.1  # chance of losing each word
    dropout_share: float = 1.0
    number_substitution_share: float = 0.5
    column_reordering_share: float = 0.2
    scaling: float = 0.2  # each axis is scaled by up to this much either way
    box_heights_share: float = 0.0
    no_rules_share: float = 0.0
    no_bold_share: float = 0.0
    no_looks_share: float = 0.0
    drawing_order_share: float = 0.0
    crop_share: float = 0.0
    ocr_noise_share: float = 0.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (value >= 0 and (value <= 1 or name == "box_noise")):
                raise ValueError(f"{name} cannot be {value}")

    @classmethod
    def none(cls) -> Augmentation:
        return cls(**{name: type(value)(0) for name, value in vars(cls()).items()})

    def apply(self, annotated: AnnotatedPage, rng: Generator) -> AnnotatedPage:
        (rng,) = rng.spawn(1)
        if not annotated.page.words:
            return annotated
        if self.crop_share and rng.random() < self.crop_share:
            annotated = crop_at_table(annotated, rng)
        if rng.random() < self.dropout_share:
            annotated = drop_words(annotated, self.dropout, rng)
        if rng.random() < self.column_reordering_share:
            for table in range(len(annotated.tables or [])):
                annotated = reorder_columns(annotated, table, rng)
        if annotated.page.words and rng.random() < self.ocr_noise_share:
            annotated = add_ocr_noise(annotated, rng)
        page = annotated.page
        # New digits would spoil the sums of an invoice, which the model learns to rely on.
        if rng.random() < self.number_substitution_share * (0.1 if annotated.key_values else 1):
            page = substitute_numbers(page, rng)
        if rng.random() < self.box_heights_share:
            page = vary_box_heights(page, rng)
        if not self.box_noise_keeps_order and rng.random() < self.box_noise_share:
            page = add_box_noise(page, self.box_noise, rng)
        page = scale(page, rng.uniform(1 - self.scaling, 1 + self.scaling, 2))
        no_rules = rng.random() < self.no_rules_share
        if no_rules:
            page = replace(page, rules=page.rules[:0])
        if rng.random() < self.no_bold_share or (no_rules and rng.random() < 0.7):  # bare words lack both
            page = replace(page, bold=None)
        if rng.random() < self.no_looks_share or page.bold is None:
            page = replace(page, looks=None)
        if rng.random() < self.drawing_order_share:
            page = drawn_in_another_order(page, rng)
        return replace(annotated, page=page)

    def mask_tokens(self, encoding: Encoding, mask_id: int, rng: Generator) -> Encoding:
        """All that is done to a page once it is encoded."""
        (rng,) = rng.spawn(1)
        if self.box_noise_keeps_order and rng.random() < self.box_noise_share:
            encoding = add_token_box_noise(encoding, self.box_noise, rng)
        masked = (rng.random(len(encoding["input_ids"])) < rng.uniform(0, self.masking)) & (encoding["word_ids"] >= 0)
        encoding = encoding | {"input_ids": np.where(masked, mask_id, encoding["input_ids"])}
        if "spellings" in encoding:
            spellings = encoding["spellings"] * (
                rng.random(encoding["spellings"].shape) >= rng.uniform(0, self.masking)
            )
            words = encoding["word_ids"][masked]
            spellings[words[rng.random(len(words)) < 0.3]] = 0
            encoding["spellings"] = spellings
        return encoding


def drop_words(annotated: AnnotatedPage, chance: float, rng: Generator) -> AnnotatedPage:
    kept = np.flatnonzero(rng.random(len(annotated.page.words)) >= chance)
    return annotated.reindexed(annotated.page.select(kept), kept)


def crop_at_table(annotated: AnnotatedPage, rng: Generator) -> AnnotatedPage:
    """A stretch of a long page, from a little above a table to below a whole row. Most faults are at a table's head."""
    page, tables, count = annotated.page, annotated.tables, int(rng.integers(*CROPPED_WORDS))
    if not tables or annotated.key_values or annotated.line_items or len(page.words) <= count:
        return annotated
    ys, unit = centres(page.boxes)[:, 1], page.text_height
    words = [table_words(table) for table in tables]
    top = ys[words[rng.integers(len(words))]].min() - unit * rng.uniform(2, 9)
    top = min([top, *(ys[own].min() - unit for own in words if ys[own].max() > top)])
    bottom = np.sort(ys[ys > top])[:count][-1] + unit / 2
    for table, own in zip(tables, words, strict=True):
        if ys[own].min() < bottom < ys[own].max():
            cells = table["cells"]
            last = max(FEWEST_ROWS, *(cell["row"] for cell in cells if ys[cell["words"]].min() < bottom))
            bottom = max(ys[cell["words"]].max() for cell in cells if cell["row"] <= last) + unit / 2
    kept = np.flatnonzero((top < ys) & (ys < bottom))
    rules = page.rules[(page.rules[:, 3] > top) & (page.rules[:, 1] < bottom + unit)]
    rules[:, [1, 3]] = rules[:, [1, 3]].clip(top, bottom + unit)
    return annotated.reindexed(replace(page.select(kept), rules=rules), kept)


def drawn_in_another_order(page: Page, rng: Generator) -> Page:
    """Some programs draw a page line by line, some column by column, and some fill in a form in any order."""
    if page.looks is None or not page.words:
        return page
    layout, looks, way = page_to_layout(page), page.looks.copy(), rng.random()
    hulls = group_hulls(page.boxes, layout.phrases)
    places = np.zeros(len(hulls)) if way < 0.75 else hulls[:, 0].round() if way < 0.85 else rng.random(len(hulls))
    looks[:, TURN] = np.argsort(np.lexsort((layout.ranks, places[layout.phrases])))
    return replace(page, looks=looks)


def substitute_numbers(page: Page, rng: Generator) -> Page:
    """New digits in the same format. Years stay years, and no figure gains a leading zero."""

    def digits(run: re.Match[str]) -> str:
        length = min(len(run[0]), 15)
        return run[0] if run[0].startswith("0") else str(rng.integers(10 ** (length - 1), 10**length)) + run[0][length:]

    shift = int(rng.integers(-20, 8))

    def substitute(word: str) -> str:
        return re.sub(r"\d+", (lambda year: str(int(year[0]) + shift)) if YEAR.fullmatch(word) else digits, word)

    return replace(page, words=[word if word.isalpha() else substitute(word) for word in page.words])


def add_box_noise(page: Page, deviation: float, rng: Generator) -> Page:
    boxes = page.boxes + rng.normal(0, deviation / BOX_SCALE, page.boxes.shape) * np.tile([page.width, page.height], 2)
    return replace(page, boxes=with_corners_in_order(boxes))


def add_token_box_noise(encoding: Encoding, deviation: float, rng: Generator) -> Encoding:
    """The paper's noise is half a line high: before lines are found, it would shuffle the words and their tags."""
    words = encoding["word_ids"]
    noise = np.vstack([rng.normal(0, deviation, (words.max(initial=-1) + 1, 4)), np.zeros(4)])[words]
    boxes = np.rint(encoding["bbox"] + noise).clip(0, BOX_SCALE).astype(np.int64)
    return encoding | {"bbox": with_corners_in_order(boxes)}


def scale(page: Page, factors: Array) -> Page:
    """The content changes size and the page does not, or boxes on the 0-1000 scale would not change at all."""
    boxes, rules = page.boxes * np.tile(factors, 2), page.rules * np.tile(factors, 2)
    width, height = np.maximum([page.width, page.height], boxes[:, 2:].max(0, initial=0))
    return replace(page, boxes=boxes, rules=rules, width=width, height=height)


def vary_box_heights(page: Page, rng: Generator) -> Page:
    """Other sources box a word by its font's full height, or tightly by its ink."""
    if rng.random() < 0.7:
        growth = np.tile([-rng.uniform(-0.08, 0.25), rng.uniform(-0.05, 0.12)], (len(page.words), 1))
    else:
        growth = np.array(
            [[0.1 if ASCENDERS.search(word) else 0.3, 0 if DESCENDERS.search(word) else -0.2] for word in page.words]
        ).reshape(-1, 2)
    boxes = page.boxes.copy()
    boxes[:, [1, 3]] += growth * ((boxes[:, 3] - boxes[:, 1]) * (page.angles == 0))[:, None]
    return replace(page, boxes=boxes)


def column_cuts(page: Page, cells: list[Record], upright_rules: Array) -> list[tuple[int, float]]:
    """(first column, x) of each strip of a table that no cell reaches out of, and then of its right edge."""
    extents = np.array([hull(page.boxes[cell["words"]])[[0, 2]] for cell in cells])
    starts = np.array([cell["col"] for cell in cells])
    ends = starts + [cell.get("col_span", 1) for cell in cells]
    cuts = []
    for col in [*np.unique(starts).tolist(), int(ends.max())]:
        before, after = extents[ends <= col, 1], extents[starts >= col, 0]
        low = before.max() if len(before) else after.min() - 2 * page.text_height
        high = after.min() if len(after) else before.max() + 2 * page.text_height
        if len(before) + len(after) == len(cells) and low < high:
            ruled = upright_rules[(low < upright_rules) & (upright_rules < high)]
            cuts.append((col, float(ruled.max() + 0.01 if len(ruled) else (low + high) / 2)))
    return cuts


def reorder_columns(annotated: AnnotatedPage, table: int, rng: Generator) -> AnnotatedPage:
    """Shuffle a table's columns with their rules. The stub stays first, and columns under one header stay together."""
    page, tables = annotated.page, list(annotated.tables or [])
    cells = tables[table]["cells"]
    _, top, _, bottom = hull(page.boxes[table_words(tables[table])])
    beside = (page.rules[:, 3] > top - page.text_height) & (page.rules[:, 1] < bottom + page.text_height)
    strips = list(pairwise(column_cuts(page, cells, page.rules[beside & (page.rules[:, 0] == page.rules[:, 2]), 0])))[
        1:
    ]
    if len(strips) < 2:
        return annotated
    boxes, rules, moved = page.boxes.copy(), page.rules.copy(), list(cells)
    col, x = strips[0][0]
    for strip in rng.permutation(len(strips)):
        (first, left), (end, right) = strips[strip]
        for index, cell in enumerate(cells):
            if first <= cell["col"] < end:
                boxes[cell["words"]] += [x - left, 0, x - left, 0]
                moved[index] = cell | {"col": cell["col"] + col - first}
        middles = centres(page.rules)[:, 0]
        within = (left < middles) & (middles <= right) & (page.rules[:, 2] - page.rules[:, 0] < 1.2 * (right - left))
        rules[beside & within] += [x - left, 0, x - left, 0]
        col, x = col + end - first, x + right - left
    tables[table] = tables[table] | {"cells": moved}
    return replace(annotated, page=replace(page, boxes=boxes, rules=rules), tables=tables)
