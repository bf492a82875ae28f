"""Makes a clean page look like OCR output: misread characters, lost spaces, unsteady boxes and broken rules."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..inference.page import Page, centres
from .annotated import AnnotatedPage

LOOKALIKES = "0OoD 1lI| 5S$ 8B 6G 2Z ., :; -–— ce nm uvü aäà eéè oö €EC '’ tf ij"
MISREADINGS = {mark: group for group in LOOKALIKES.split() for mark in group}


def misread(word: str, rng: Generator) -> str:
    place = int(rng.integers(len(word)))
    options = MISREADINGS.get(word[place], word[place].swapcase())
    lost = len(word) > 2 and rng.random() < 0.2
    return word[:place] + ("" if lost else options[int(rng.integers(len(options)))]) + word[place + 1 :]


def lose_spaces(annotated: AnnotatedPage, chance: float, rng: Generator) -> AnnotatedPage:
    """Two words become one, which has the truth of the second. Words of different cells stay apart."""
    page = annotated.page
    words, boxes, cells = list(page.words), page.boxes.copy(), np.full(len(page.words), -1)
    for number, cell in enumerate(cell for table in annotated.tables or [] for cell in table["cells"]):
        cells[cell["words"]] = number
    gaps = np.abs(boxes[1:, :2] - boxes[:-1][:, [2, 1]]) / page.text_height
    likelier = [4 if word.endswith((":", ".", ",", "$", "#")) else 1 for word in words[:-1]]
    lost = (gaps < [0.7, 0.2]).all(1) & (np.diff(cells) == 0) & (rng.random(len(gaps)) < chance * np.array(likelier))
    lost &= np.array([any(map(str.isalnum, word)) for word in words[1:]], bool)
    for word in np.flatnonzero(lost).tolist():
        words[word + 1], boxes[word + 1, 0] = words[word] + words[word + 1], boxes[word, 0]
    kept = np.flatnonzero(~np.append(lost, False))
    return annotated.reindexed(replace(page, words=words, boxes=boxes).select(kept), kept)


def unsteady(page: Page, rng: Generator) -> Page:
    unit, skew = page.text_height, rng.normal(0, 0.004) * (rng.random() < 0.3)  # radians, left by another's OCR
    boxes = page.boxes + rng.normal(0, rng.uniform(0.01, 0.06) * unit, page.boxes.shape)
    boxes[:, [1, 3]] += skew * (centres(boxes)[:, :1] - page.width / 2)
    boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2])
    lengths = (page.rules[:, 2:] - page.rules[:, :2]).max(1, initial=0)
    seen = ((lengths > 1.7 * unit) | (page.rules[:, 0] == page.rules[:, 2])) & (
        rng.random(len(lengths)) > rng.uniform(0, 0.1)
    )
    return replace(page, boxes=boxes, rules=page.rules[seen], bold=None, looks=None)


def add_ocr_noise(annotated: AnnotatedPage, rng: Generator) -> AnnotatedPage:
    """From a clean scan's one wrong word in 200 to a poor photo's one in 10."""
    chance = 10 ** rng.uniform(-2.3, -1)
    annotated = lose_spaces(annotated, chance / 2, rng)
    wrong = (rng.random(len(annotated.page.words)) < chance).tolist()
    words = [
        misread(word, rng) if is_wrong else word for word, is_wrong in zip(annotated.page.words, wrong, strict=True)
    ]
    return replace(annotated, page=unsteady(replace(annotated.page, words=words), rng))
