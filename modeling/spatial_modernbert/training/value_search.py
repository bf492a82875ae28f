"""Where a document's true values stand on its pages."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from rapidfuzz import fuzz

from ..inference.clues import likely_size
from ..inference.layout import page_to_layout
from ..inference.page import Page
from ..inference.values import NUMBER_LABELS
from ..metric import letters_and_digits

Record = dict[str, Any]


def find_figure(page: Page, value: str) -> list[list[int]]:
    size = likely_size(value.replace(" ", ""))[0]
    return [[index] for index, word in enumerate(page.words) if likely_size(word.rpartition(":")[2])[0] == size]


def find_text(page: Page, value: str) -> list[list[int]]:
    """Each run of words that spells the value; for a long value, failing that, the run that nearly does."""
    order = page_to_layout(page).order.tolist()
    words, wanted = [letters_and_digits(page.words[word]) for word in order], letters_and_digits(value)
    edges, text = list(accumulate(map(len, words), initial=0)), "".join(words)
    runs = [match.span() for match in re.finditer(re.escape(wanted), text)] if wanted else []
    # Its key may touch a value, but no digit may.
    runs = [(a, b) for a, b in runs if b in edges and (a in edges or (text[a - 1].isalpha() and text[a].isdigit()))]
    if not runs and len(wanted) > 12 and (near := fuzz.partial_ratio_alignment(wanted, text, score_cutoff=85)):
        runs = [(near.dest_start, near.dest_end)]
    found = []
    for start, end in runs:
        places = [place for place, word in enumerate(words) if word and start < edges[place + 1] and edges[place] < end]
        found.append(order[places[0] : places[-1] + 1])
    return found


def values_to_pairs(page: Page, values: Mapping[str, str]) -> list[Record]:
    """An amount is often printed several times, as a price and as cash given, so each is only a candidate."""
    pairs = []
    for label, value in values.items():
        places = (find_figure if label in NUMBER_LABELS else find_text)(page, value)
        pairs += [{"label": label, "words": words, "candidate": label in NUMBER_LABELS} for words in places]
    return pairs


@dataclass(frozen=True)
class Placed:
    pairs: list[list[Record]]  # for each page
    unfound: dict[str, str]  # label to reason


def place_values(pages: Sequence[Page], values: Mapping[str, str]) -> Placed:
    pairs = [values_to_pairs(page, values) for page in pages]
    found = {pair["label"] for page_pairs in pairs for pair in page_pairs}
    return Placed(pairs, {label: "it is not on the pages" for label in values if label not in found})
