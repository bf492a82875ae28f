"""Names, addresses and codes on a page, whatever their spacing, case, punctuation and line breaks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ..inference.value_glyphs import LETTER, fold_glyphs
from .value_search_page import PhrasedPage, bare

Words = tuple[int, ...]

SHORT = 7  # letters and digits; with fewer, a value may be spelt by accident
LEAST_MISREAD = 12  # letters and digits of a text that may have errors
LETTERS_PER_ERROR, CODE_PER_ERROR = 8, 4  # a code may only have look-alikes, and so more of them
LOOK_ALIKES = str.maketrans("oilsbz", "011582")
# What may touch a value in its word. A hyphen or a slash would make it part of a longer code.
BEFORE_VALUE = re.compile(
    rf"(?<!\d):|:(?!\d)|[#=°º(\[;|]|(?<!\d),|,(?!\d)|{LETTER}{{2}}\.(?=\d)|(?i:\b(?:no|nr|ref)(?:\.|(?=\d)))"
)
AFTER_VALUE = re.compile(r"[()\];|]|,(?!\d)")
NEAREST_SCORE, LONGEST_HINT = 70, 400  # percent alike; characters


def is_code(text: str) -> bool:
    """An identifier, in which every character counts, rather than words."""
    return 3 * sum(map(str.isdigit, bare(text))) >= len(bare(text))


@lru_cache(maxsize=1 << 16)
def word_pieces(word: str) -> list[tuple[str, bool, bool]]:
    """What a value may take of a word, and whether that reaches its start and its end."""
    starts = [0, *(match.end() for match in BEFORE_VALUE.finditer(word))][:4]
    ends = [len(word), *(match.start() for match in AFTER_VALUE.finditer(word))][:4]
    return [(word[start:end], not start, end == len(word)) for start in starts for end in ends if start < end]


def following(page: PhrasedPage, word: int, may_wrap: bool) -> list[int]:
    """Where a value can go on: in its phrase, or else across a gap, under the phrase, or at the next line's start."""
    if (after := page.in_phrase(word, 1)) is not None:
        return [after]
    if not may_wrap:
        return []
    rank = page.ranks[word] + 1
    return [*page.order[rank : rank + 1], *(phrase.words[0] for phrase in page.stacked(word, 1))]


def spellings(page: PhrasedPage, wanted: str, errors: int) -> Iterator[tuple[int, Words, str]]:
    """Each path of words that spells `wanted` with at most so many errors: their count, the words and their text."""
    seen: set[tuple[int, int, int]] = set()  # so that a page of like words is not walked again from each of them
    paths: list[tuple[Words, str, str]] = [((word,), "", "") for word in reversed(page.order) if page.bare_words[word]]
    if not errors:
        paths = [path for path in paths if wanted[0] in page.bare_words[path[0][0]]]
    while paths:
        words, text, spelt = paths.pop()
        for piece, is_start, is_end in word_pieces(page.words[words[-1]]):
            longer = spelt + bare(piece)
            if not longer or (spelt and not is_start):
                continue
            # Against a prefix of its own length, a lost letter counts twice.
            allowed = min(2 * errors, 2 + len(longer) // 4)
            drift = Levenshtein.distance(longer, wanted[: len(longer)], score_cutoff=allowed)
            if drift > allowed or (state := (words[-1], len(longer), drift)) in seen:
                continue
            seen.add(state)
            if longer != spelt and (distance := Levenshtein.distance(longer, wanted, score_cutoff=errors)) <= errors:
                yield distance, words, f"{text} {piece}"
            if is_end and len(longer) < len(wanted) + errors:
                onward = following(page, words[-1], may_wrap=len(wanted) >= SHORT)
                paths += [((*words, word), f"{text} {piece}", longer) for word in reversed(onward)]


def digit_groups(text: str) -> list[str]:
    return re.findall(r"\d+", re.sub(r"[ -]", "", text))


def is_whole_code(page: PhrasedPage, words: Words, text: str, value: str) -> bool:
    """1234 is not 12.34, two cells of a table, or one group of a longer number."""
    if len(bare(value)) < SHORT and digit_groups(text) != digit_groups(value):
        return False
    if re.search(r"\d[.,]\d\d$", text) and not re.search(r"\d\W\d\d$", value):
        return False
    for edge, step, character in ((words[0], -1, page.words[words[0]][0]), (words[-1], 1, page.words[words[-1]][-1])):
        other = page.in_phrase(edge, step) if character.isdigit() else None
        if other is not None and re.fullmatch(r"\d+(?:[.,]\d\d)?" if step > 0 else r"\d+", page.words[other]):
            return False
    return True


def is_misreading(found: str, wanted: str, in_code: bool) -> bool:
    """Another digit makes another address or account, but an O for a 0 does not."""
    for edit in Levenshtein.editops(found, wanted):
        old = "" if edit.tag == "insert" else found[edit.src_pos]
        new = "" if edit.tag == "delete" else wanted[edit.dest_pos]
        if old.translate(LOOK_ALIKES) != new.translate(LOOK_ALIKES) and (in_code or (old + new).isdigit()):
            return False
    return True


def find_spelt(page: PhrasedPage, value: str, *, misread: bool = False) -> list[Words]:
    """The places of a text, in reading order; with `misread`, those of a long one that OCR got slightly wrong."""
    value, wanted = fold_glyphs(value), bare(value)
    if not wanted or (misread and len(wanted) < (SHORT if is_code(value) else LEAST_MISREAD)):
        return []
    errors = len(wanted) // (CODE_PER_ERROR if is_code(value) else LETTERS_PER_ERROR) if misread else 0
    places, taken = [], set[int]()
    for _, words, text in sorted(spellings(page, wanted, errors), key=lambda found: (found[0], len(found[1]))):
        is_right = not is_code(value) or is_whole_code(page, words, text, value)
        if is_right and taken.isdisjoint(words) and is_misreading(bare(text), wanted, is_code(value)):
            places.append(words)
            taken.update(words)
    return sorted(places, key=lambda words: page.ranks[words[0]])


def nearest_text(page: PhrasedPage, value: str) -> tuple[float, str] | None:
    """The words most like a value that is not there, and how like it they are."""
    text, wanted = " ".join(page.words[word] for word in page.order), fold_glyphs(value)[:LONGEST_HINT]
    near = fuzz.partial_ratio_alignment(wanted.lower(), text.lower(), score_cutoff=NEAREST_SCORE)
    if not near or len(bare(value)) < 3 or len(text) < len(wanted):
        return None
    start, end = text.rfind(" ", 0, near.dest_start + 1) + 1, text.find(" ", near.dest_end - 1)
    return near.score, text[start : end if end >= 0 else None]
