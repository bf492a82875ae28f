"""Where a document's true values stand on its pages. `docs/fine-tuning.md` gives the rules.

A wrong place that is taught as certain does more harm than a value that is not taught.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..inference.page import Page
from ..inference.value_types import SUM_LABELS
from .value_search_keys import Fit, Key, find_key, key_fit
from .value_search_page import PhrasedPage, bare
from .value_search_places import DocumentSearch, Found, Place

Record = dict[str, Any]
Word = tuple[int, int]  # the index of a page, and of a word on it


@dataclass(frozen=True)
class Placed:
    pairs: list[list[Record]]
    """For each page. A certain place is also among its page's candidates, if any, so that no other need be right."""
    known_labels: list[list[str]]
    """For each page, the labels that no word outside its pairs has."""
    unfound: dict[str, str]
    """Why each of the other labels teaches nothing."""


def words_of(place: Place) -> list[Word]:
    return [(place.page, word) for word in place.words]


@dataclass
class Claim:
    """One label's places, as they are narrowed down."""

    label: str
    found: Found
    keys: dict[Place, Key | None]
    fits: dict[Place, Fit]
    places: list[Place]  # those that no other label has a better right to
    reason: str
    rivals: dict[Place, set[str]] = field(default_factory=dict)  # labels that have as good a right to a place

    @classmethod
    def of(cls, search: DocumentSearch, label: str, value: str) -> Claim:
        found = search.find(label, value)
        keys = {place: find_key(search.pages[place.page], place.words, label) for place in found.places}
        fits = {place: key_fit(key, label) for place, key in keys.items()}
        return cls(label, found, keys, fits, found.places, found.reason)

    def right_to(self, place: Place) -> tuple[bool, bool]:
        return not self.found.is_misread, self.fits[place] == Fit.NAMES_IT


def share_out(claims: Sequence[Claim]) -> None:
    """A word has one label: that of the longer value around it, of the exact value, or of the one its key names."""
    holders: dict[Word, list[tuple[Claim, Place]]] = defaultdict(list)
    for claim in claims:
        for place in claim.places:
            for word in words_of(place):
                holders[word].append((claim, place))
    for claim in claims:
        kept, equal = [], None
        for place in claim.places:
            others = {(other.label, at): other for word in words_of(place) for other, at in holders[word]}
            rights = {
                label: other.right_to(at)
                for (label, at), other in others.items()
                if label != claim.label and not {*at.words} < {*place.words}
            }
            if around := [label for label, at in others if {*place.words} < {*at.words} and label != claim.label]:
                claim.reason = f"it is printed only as a part of the {around[0]}"
            elif better := [label for label, right in rights.items() if right > claim.right_to(place)]:
                equal = better[0]
            else:
                kept.append(place)
                if tied := {label for label, right in rights.items() if right == claim.right_to(place)}:
                    claim.rivals[place] = tied
        rivals = set[str]().union(*claim.rivals.values())
        is_outnumbered = len(claim.rivals) == len(kept) <= len(rivals)
        # An amount due that equals the total may not be printed at all, and what is left may be a line item's.
        is_spoken_for = claim.found.is_wordy or any(claim.fits[place] >= Fit.SHARES_A_WORD for place in kept)
        if (other_label := equal or min(rivals, default=None)) and (is_outnumbered or (equal and not is_spoken_for)):
            kept, claim.reason = [], f"it is printed where the {other_label} is, and no key gives it a place of its own"
        claim.places = kept


def stands_alone(page: PhrasedPage, place: Place, key: Key | None) -> bool:
    """Unlike a name in a sentence."""
    before, after = page.in_phrase(place.words[0], -1), page.in_phrase(place.words[-1], 1)
    starts = before is None or not bare(page.words[before]) or bool(key and key.has_colon)
    return starts and (after is None or not bare(page.words[after]) or page.words[place.words[-1]].endswith(","))


def certain_places(claim: Claim, pages: Sequence[PhrasedPage]) -> list[Place]:
    places, fits, keys = claim.places, claim.fits, claim.keys
    named = [place for place in places if fits[place] == Fit.NAMES_IT and place not in claim.rivals]
    if named and (claim.found.is_wordy or all(fits[place] != Fit.HAS_ITS_WORDS for place in places)):
        return named
    if claim.rivals:
        return []
    if len(places) < 2:
        return places
    if claim.found.is_wordy:
        # A name comes again as the payee or in the delivery address, mostly further down.
        alone = [place for place in places if stands_alone(pages[place.page], place, keys[place])]
        ranked = sorted(alone, key=lambda place: fits[place] < Fit.SHARES_A_WORD)
        return list({place.page: place for place in reversed(ranked)}.values())
    # Once on each page after the same key, it is a running header.
    texts = {bare(key.text) if (key := keys[place]) and fits[place] else "" for place in places}
    return places if len({place.page for place in places}) == len(places) and len(texts) == 1 and all(texts) else []


def candidate_pages(claim: Claim) -> set[int]:
    """On each page that has candidates one of them is taught, so a page with only an equal figure must have none.

    Where no key speaks for the label, one page is asked: sums close a document, and other fields open it.
    """
    best = min(max(claim.fits[place] for place in claim.places), Fit.HAS_ITS_WORDS)
    pages = {place.page for place in claim.places if claim.fits[place] >= best}
    return pages if best == Fit.HAS_ITS_WORDS else {max(pages) if claim.label in SUM_LABELS else min(pages)}


def certain_pair(claim: Claim, place: Place, page: PhrasedPage, taken: set[Word]) -> Record:
    pair = {"label": claim.label, "words": list(place.words), "candidate": False}
    key = claim.keys[place]
    if key and (key.has_colon or claim.fits[place] >= Fit.HAS_ITS_WORDS):
        words = list(key.words)
        for edge in (0, -1):
            while words and re.fullmatch(r"[-:.|/•·=]+", page.words[words[edge]]):
                del words[edge]
        if words and taken.isdisjoint((place.page, word) for word in words):
            pair["key_words"] = words
    return pair


def place_values(pages: Sequence[Page], values: Mapping[str, str]) -> Placed:
    """Find each label's value on the upright pages of one document."""
    search = DocumentSearch(pages)
    claims = [Claim.of(search, label, value) for label, value in values.items()]
    share_out(claims)
    taken = {word for claim in claims for place in claim.places for word in words_of(place)}
    placed = Placed([[] for _ in pages], [[] for _ in pages], {})
    for claim in claims:
        if not claim.places:
            placed.unfound[claim.label] = claim.reason
            continue
        certain = certain_places(claim, search.pages)
        taught = {place.page for place in certain} or candidate_pages(claim)
        for place in certain:
            placed.pairs[place.page].append(certain_pair(claim, place, search.pages[place.page], taken))
        doubtful = {place.page for place in {*claim.places} - {*certain}}
        for place in claim.places:
            if place.page in doubtful and place.page in taught:
                placed.pairs[place.page].append({"label": claim.label, "words": list(place.words), "candidate": True})
        for page in set(range(len(pages))) - (doubtful - taught):
            placed.known_labels[page].append(claim.label)
    return placed


def find_text(page: Page, text: str) -> list[list[int]]:
    """Each run of words that spells a text; for a long text, failing that, those that nearly do."""
    search = DocumentSearch([page])
    return [list(place.words) for place in search.text(text).places or search.text(text, misread=True).places]
