"""Labels that travel inside text, so that any block can wrap, align and tabulate it as it would plain text.

Each marked word ends in a private-use character of no width, which names its `Mark` and is never printed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..annotated import Record

FIRST_MARKER = 0xF0000
MARKERS = re.compile("[\U000f0000-\U000ffffd]")


@dataclass
class Mark:
    role: str  # "key", "value", "item", "column" for a labelled cell that is none of those, or "" for plain text
    label: str | None
    key: Mark | None
    item: int | None
    small: bool  # a line that starts with it is set in smaller type
    words: list[int] = field(default_factory=list)


def unmarked(text: str) -> str:
    return text if text.isascii() else MARKERS.sub("", text)


def marks_to_pairs(marks: Sequence[Mark], words: Sequence[str]) -> list[Record]:
    return [
        {
            "label": mark.label,
            "text": " ".join(words[word] for word in mark.words),
            "words": mark.words,
            "key_words": mark.key.words if mark.key else [],
        }
        for mark in marks
        if mark.role == "value" and mark.words and (mark.label or (mark.key and mark.key.words))
    ]


def marks_to_items(marks: Sequence[Mark], words: Sequence[str]) -> list[Record]:
    items: dict[int | None, dict[str, list[int]]] = {}
    for mark in marks:
        if mark.role == "item" and mark.label and mark.words:
            items.setdefault(mark.item, {}).setdefault(mark.label, []).extend(mark.words)
    return [
        {label: {"text": " ".join(words[word] for word in part), "words": part} for label, part in item.items()}
        for item in items.values()
    ]


def with_cell_labels(tables: Sequence[Record], marks: Sequence[Mark]) -> list[Record]:
    labels = {word: mark.label for mark in marks if mark.role == "column" and mark.label for word in mark.words}
    return [
        table | {"cells": [cell | {"label": labels.get(cell["words"][-1])} for cell in table["cells"]]}
        for table in tables
    ]
