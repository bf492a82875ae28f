"""A prediction and its reference, made comparable: every span has its text and, where it can, its place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .field_matching import comparable
from .record_checks import check_record, named_spans
from .record_format import Malformed, Record, name_record
from .span_texts import fill_from_words, finish_text, share_texts
from .word_matching import match_words

PLACES = {"words": "place", "key_words": "key_place"}
Partners = dict[int, Sequence[Sequence[int]]]  # for each page that has other words: the reference's words for each


class Pair(NamedTuple):
    """A span has `place` and `key_place`, which point into `pages`, only if its word indices can be trusted to.

    Each is a set of (the position of a page, the index of a word on it).
    """

    ours: Record
    theirs: Record
    pages: list[Record]
    name: str


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise ValueError(f"{name}: {error}") from None


def has_words(pages: list[Record]) -> bool:
    return any("words" in page for page in pages)


def indexed_spans(record: Record) -> Iterator[tuple[str, Record]]:
    return ((path, span) for path, span in named_spans(record) if span.get("words") or span.get("key_words"))


def set_positions(record: Record, pages: list[Record]) -> None:
    """Each span that has word indices gets `at`, the position of its page."""
    positions = {page["page"]: position for position, page in enumerate(pages)}
    for path, span in indexed_spans(record):
        if len(pages) > 1 and span.get("page") not in positions:
            raise Malformed(f'{path} needs a "page" that is one of the {len(pages)} pages, as words count by page')
        span["at"] = positions[span["page"]] if len(pages) > 1 else 0 if pages else span.get("page", 1) - 1


def check_indices(record: Record, pages: list[Record]) -> None:
    for path, span in indexed_spans(record):
        count = len(pages[span["at"]].get("words", ()))
        for key in PLACES:
            if (last := max(span.get(key, ()), default=-1)) >= count:
                raise Malformed(f"{path}.{key} points at word {last}, but the page has {count} words")


def may_borrow(record: Record, pages: list[Record]) -> bool:
    """A side that lists no words means the other's, unless a text of its own says otherwise."""
    for path, span in indexed_spans(record):
        words, indices = pages[span["at"]].get("words", ()), span.get("words", ())
        there = comparable("".join(words[index] for index in indices if index < len(words)))
        if "text" in span and indices and (max(indices) >= len(words) or comparable(span["text"]) not in there):
            if all("text" in own for _, own in indexed_spans(record)):
                return False
            raise Malformed(f"{path} has a text that is not that of the other side's words. Give the page's \"words\"")
    return True


def fill_texts(record: Record, other: Record, *, is_reference: bool) -> list[Record]:
    """Returns the pages that its word indices point into, or none if their words are unknown."""
    set_positions(record, record["pages"] or other["pages"])
    pages = record["pages"] if has_words(record["pages"]) else other["pages"]
    if not has_words(pages) or (pages is not record["pages"] and not may_borrow(record, pages)):
        pages = []
    if pages:
        check_indices(record, pages)
    for path, span in named_spans(record):
        if pages and "at" in span:
            fill_from_words(span, pages[span["at"]])
        if "printed" not in span:
            finish_text(span, path, is_reference=is_reference)
    return pages


def match_pages(ours: list[Record], theirs: list[Record]) -> Partners | None:
    partners = {}
    for position, (own, other) in enumerate(zip(ours, theirs, strict=True)):
        if own.get("words") and own["words"] != other.get("words"):
            if not other.get("words") or (found := match_words(own, other)) is None:
                return None
            partners[position] = found
    return partners


def set_places(record: Record, partners: Partners) -> None:
    for _, span in named_spans(record):
        at = span.get("at", 0)
        for key in PLACES.keys() & span.keys():
            words = [own for word in span[key] for own in partners[at][word]] if at in partners else span[key]
            span[PLACES[key]] = frozenset((at, word) for word in words)


def pair_records(ours: Record, theirs: Record, index: int) -> Pair:
    """The records are those of `read_record`, and are changed."""
    our_name, name = name_record(ours, "predictions", index), name_record(theirs, "references", index)
    for record, own_name in ((ours, our_name), (theirs, name)):
        with blaming(own_name):
            check_record(record)
    counts = len(ours["pages"]), len(theirs["pages"])
    if all(counts) and counts[0] != counts[1]:
        raise ValueError(
            f'{name}: the number of "pages" is {counts[1]}, but {counts[0]} in its prediction. Extract the same pages'
        )
    with blaming(our_name):
        our_pages = fill_texts(ours, theirs, is_reference=False)
    with blaming(name):
        pages = fill_texts(theirs, ours, is_reference=True)
    if our_pages and pages:
        partners = match_pages(our_pages, pages)
    else:  # indices that nothing vouches for count only where there is no text to go by
        partners = None if all("text" in span for side in (ours, theirs) for _, span in named_spans(side)) else {}
    if pages or partners is not None:
        set_places(theirs, {})
    if partners is not None:
        set_places(ours, partners)
        share_texts(theirs, ours)
        share_texts(ours, theirs)
    return Pair(ours, theirs, pages, name)
