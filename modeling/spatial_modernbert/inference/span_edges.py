"""Completes spans, whatever the model made of single words: half a figure or an IBAN with a hole would look right."""

from __future__ import annotations

import re
from functools import partial
from itertools import count, pairwise, takewhile

from .decode_fields import FoundFields, FoundSpan
from .layout import Layout
from .page import Array, Page
from .unit_notes import SIGN_ON_FIGURE
from .value_numbers import CURRENCY
from .values import NUMBER_LABELS

SIGN = re.compile(rf"[-‐-―−(](?:{CURRENCY})?")
AFTER_FIGURE = re.compile(r"[-‐-―−)]|(?i:\(?(?:cr|dr|od)\)?|soll|haben|af|bij|overdrawn)\.?")
LEAST_CHANCE = 0.03  # of having any label, for digits to count as a figure's thousands and not as the end of its key
THOUSANDS, GOES_ON = re.compile(r"\W?\d{1,3}"), re.compile(r"\d{3}([.,]\d+)?\W?")
WHOLE_LINES = ("vendor_name", "customer_name", "description")  # a later line of these starts where its phrase does
DECIMALS = re.compile(r"[.,]\d\d\W?")


class SpanEdges:
    def __init__(self, found: FoundFields, unlabelled: Array, page: Page, layout: Layout) -> None:
        self.unlabelled = unlabelled
        self.order, self.ranks = layout.order.tolist(), layout.ranks.tolist()
        self.words, self.phrases = [page.words[word] for word in self.order], layout.phrases[layout.order].tolist()
        spans = [*found.pairs, *(part for item in found.items for part in item)]
        self.taken = {self.ranks[word] for span in spans for word in span.words + span.key}

    def is_free(self, place: int, beside: int) -> bool:
        """Places count in reading order."""
        return 0 <= place < len(self.words) and self.phrases[place] == self.phrases[beside] and place not in self.taken

    def is_free_word(self, place: int, beside: int) -> bool:
        return self.is_free(place, beside) and any(map(str.isalpha, self.words[place])) and ":" not in self.words[place]

    def is_outermost(self, place: int, step: int) -> bool:
        return not 0 <= place + step < len(self.words) or self.phrases[place + step] != self.phrases[place]

    def sign_beyond(self, edge: int, step: int) -> list[int]:
        """A sign, with any currency between. A dash that has a word on its other side may only part the two."""
        places = [edge + step]
        if self.is_free(places[0], edge) and SIGN_ON_FIGURE.fullmatch(self.words[places[0]]):
            places.append(edge + 2 * step)
        if not (self.is_free(places[-1], edge) and self.is_outermost(places[-1], step)):
            return []
        return places if (SIGN if step < 0 else AFTER_FIGURE).fullmatch(self.words[places[-1]]) else []

    def digits_go_on(self, edge: int, step: int) -> bool:
        if not self.is_free(edge + step, edge):
            return False
        first, second = (self.words[place] for place in sorted((edge, edge + step)))
        is_grouped = THOUSANDS.fullmatch(first) and GOES_ON.fullmatch(second)
        is_possible = step > 0 or self.unlabelled[self.order[edge + step]] < 1 - LEAST_CHANCE
        return bool((is_grouped and is_possible) or (first[-1].isdigit() and DECIMALS.fullmatch(second)))

    def completed(self, span: FoundSpan) -> FoundSpan:
        places = sorted(map(self.ranks.__getitem__, span.words))
        for first, last in pairwise(list(places)):
            if self.phrases[first] == self.phrases[last]:
                places += range(first + 1, last)
            elif span.label in WHOLE_LINES:
                places += takewhile(partial(self.is_free_word, beside=last), range(last - 1, first, -1))
        if span.label == "description":
            for edge, step in ((min(places), -1), (max(places), 1)):
                places += takewhile(partial(self.is_free_word, beside=edge), count(edge + step, step))
        if span.label in NUMBER_LABELS:
            for end, step in ((min, -1), (max, 1)):
                while self.digits_go_on(end(places), step):
                    places.append(end(places) + step)
                places += self.sign_beyond(end(places), step)
        return span.with_words([self.order[place] for place in sorted({*places})], span.key)


def with_whole_spans(found: FoundFields, unlabelled: Array, page: Page, layout: Layout) -> FoundFields:
    """`unlabelled` is each word's chance of having no label."""
    edges = SpanEdges(found, unlabelled, page, layout)
    return FoundFields([*map(edges.completed, found.pairs)], [[*map(edges.completed, item)] for item in found.items])
