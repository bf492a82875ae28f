"""Completes spans, whatever the model made of single words: half a figure or an IBAN with a hole would look right."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from itertools import count, pairwise, takewhile

import numpy as np

from .decode_fields import FoundFields, FoundSpan
from .layout import Layout
from .page import Page
from .values import NUMBER_LABELS

SIGN = re.compile(r"[-‐-―−(]")
AFTER_FIGURE = re.compile(r"[-‐-―−)]|(?i:cr|dr)\.?")
THOUSANDS, GOES_ON = re.compile(r"\W?\d{1,3}"), re.compile(r"\d{3}([.,]\d+)?\W?")
WHOLE_LINES = ("vendor_name", "customer_name", "description")  # a later line of these starts where its phrase does
DECIMALS = re.compile(r"[.,]\d\d\W?")


class SpanEdges:
    def __init__(self, found: FoundFields, page: Page, layout: Layout) -> None:
        self.order, self.ranks = layout.order.tolist(), np.argsort(layout.order)
        self.words, self.phrases = [page.words[word] for word in self.order], layout.phrases[layout.order].tolist()
        spans = [*found.pairs, *(part for item in found.items for part in item)]
        self.taken = {int(self.ranks[word]) for span in spans for word in span.words + span.key}

    def is_free(self, place: int, beside: int) -> bool:
        """Places count in reading order."""
        return 0 <= place < len(self.words) and self.phrases[place] == self.phrases[beside] and place not in self.taken

    def is_free_word(self, place: int, beside: int) -> bool:
        return self.is_free(place, beside) and any(map(str.isalpha, self.words[place])) and ":" not in self.words[place]

    def is_outermost(self, place: int, step: int) -> bool:
        return not 0 <= place + step < len(self.words) or self.phrases[place + step] != self.phrases[place]

    def joins_before(self, place: int) -> bool:
        """A dash that follows a word may only part it from the figure."""
        before, word = self.words[place - 1], self.words[place]
        is_sign = SIGN.fullmatch(before) and self.is_outermost(place - 1, -1)
        return bool(is_sign or (THOUSANDS.fullmatch(before) and GOES_ON.fullmatch(word)))

    def joins_after(self, place: int) -> bool:
        word, after = self.words[place], self.words[place + 1]
        is_sign = AFTER_FIGURE.fullmatch(after) and self.is_outermost(place + 1, 1)
        return bool(is_sign or DECIMALS.fullmatch(after) or (THOUSANDS.fullmatch(word) and GOES_ON.fullmatch(after)))

    def completed(self, span: FoundSpan) -> FoundSpan:
        places = sorted(self.ranks[span.words].tolist())
        for first, last in pairwise(list(places)):
            if self.phrases[first] == self.phrases[last]:
                places += range(first + 1, last)
            elif span.label in WHOLE_LINES:
                places += takewhile(partial(self.is_free_word, beside=last), range(last - 1, first, -1))
        if span.label == "description":
            for edge, step in ((min(places), -1), (max(places), 1)):
                places += takewhile(partial(self.is_free_word, beside=edge), count(edge + step, step))
        if span.label in NUMBER_LABELS:
            while self.is_free(min(places) - 1, min(places)) and self.joins_before(min(places)):
                places.append(min(places) - 1)
            while self.is_free(max(places) + 1, max(places)) and self.joins_after(max(places)):
                places.append(max(places) + 1)
        return replace(span, words=[self.order[place] for place in sorted({*places})])


def with_whole_spans(found: FoundFields, page: Page, layout: Layout) -> FoundFields:
    edges = SpanEdges(found, page, layout)
    return FoundFields([*map(edges.completed, found.pairs)], [[*map(edges.completed, item)] for item in found.items])
