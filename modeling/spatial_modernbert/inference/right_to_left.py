"""Hebrew and Arabic: from the order in which a line is seen to the order in which it is read.

Unicode's bidirectional algorithm goes the other way, and has no exact inverse. This one knows two levels: text that
runs from right to left, and the figures and Latin phrases in it.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from .layout import Layout, page_to_layout
from .page import Array, Page
from .writing_systems import LEAST_SHARE, RIGHT_TO_LEFT, backward_share, count_letters, has_any

OPENING, CLOSING = "([{«", ")]}»"
MIRRORED = str.maketrans(OPENING + CLOSING, CLOSING + OPENING)
# Patterns over classes: R and L for letters by their direction, D for a digit, T for a percent or currency sign.
LATIN_PHRASE = r"T*D*L(?:[^R()]*(?:[LD]|\([^R()]*\)))*T*"
FIGURE = r"(?:(?<![^ (])-)?T*D+(?:[-,]D+| DDD(?!D))*T*"
FORWARD_CHARACTERS = re.compile(f"{LATIN_PHRASE}|{FIGURE}")
FORWARD_WORDS = re.compile(r"L(?:[^R]*[LDG])?|[DG]G*|.")  # G may be a group of thousands
NEAR_LINES = 3
THOUSANDS = re.compile(r"\d{3}(?!\d)")
SIGN_CLASSES = dict.fromkeys("-+−–", "-") | dict.fromkeys(",.:/'٫٬", ",") | {" ": " "}
SIGN_CLASSES |= dict.fromkeys(OPENING, "(") | dict.fromkeys(CLOSING, ")")


def character_class(character: str) -> str:
    if RIGHT_TO_LEFT.match(character):
        return "R"
    if character.isalnum():
        return "L" if character.isalpha() else "D"
    return SIGN_CLASSES.get(character, "T" if unicodedata.bidirectional(character) == "ET" else "N")


def word_class(word: str) -> str:
    classes = set(map(character_class, word))
    return next((own for own in "RL" if own in classes), "G" if THOUSANDS.match(word) else "ND"["D" in classes])


def seen_to_read(text: str) -> str:
    """For a text that runs from right to left, given from left to right as it is seen."""
    parts, end = [], 0
    for match in FORWARD_CHARACTERS.finditer("".join(map(character_class, text))):
        parts += [text[end : match.start()][::-1].translate(MIRRORED), text[match.start() : match.end()]]
        end = match.end()
    return "".join([text[end:][::-1].translate(MIRRORED), *reversed(parts)])


def phrase_words(layout: Layout) -> list[Array]:
    """The words of each phrase, from left to right."""
    return np.split(layout.order, np.flatnonzero(np.diff(layout.phrases[layout.order])) + 1)


def backward_stretches(page: Page) -> Iterator[tuple[Array, bool]]:
    """The runs of words that are read from the right, each from left to right, and whether it is a whole phrase.

    A phrase in both scripts runs from the right if both its ends do, or most letters in it, near it or on the page.
    On a Latin page its own letters do not count, as a long name would turn its key round.
    """
    layout, letters = page_to_layout(page), np.array([count_letters([word]) for word in page.words])
    leads = letters[:, 1] - letters[:, 0]
    by_line, is_latin = np.bincount(layout.lines, leads), backward_share(page.words) < LEAST_SHARE
    for phrase in phrase_words(layout):
        if letters[phrase, 1].any():
            line = layout.lines[phrase[0]]
            around = by_line[max(line - NEAR_LINES, 0) : line + NEAR_LINES + 1]
            own = -1 if is_latin and letters[phrase, 0].any() else leads[phrase].sum()
            if max(own, around.sum(), by_line.sum()) >= 0 or letters[phrase[[0, -1]], 1].all():
                yield phrase, True
            else:
                runs = re.finditer("R(?:[^L]*R)?", word_classes([page.words[word] for word in phrase]))
                yield from ((phrase[slice(*run.span())], False) for run in runs)


def word_classes(words: Sequence[str]) -> str:
    return "".join(map(word_class, words))


def in_read_order(stretch: Array, page: Page) -> Array:
    runs = FORWARD_WORDS.finditer(word_classes([page.words[word] for word in stretch]))
    return np.concatenate([stretch[slice(*run.span())] for run in runs][::-1])


def has_right_to_left(page: Page) -> bool:
    return has_any(RIGHT_TO_LEFT, page.words)


def with_spelling_as_read(page: Page) -> Page:
    """For words whose characters are in the order in which they are seen, as a PDF's are. They may run any way."""
    if not has_right_to_left(page):
        return page
    words = list(page.words)
    for quarters in np.unique(page.angles // 90).tolist():
        own = np.flatnonzero(page.angles // 90 == quarters)
        part = page.select(own).turned(-quarters)
        for stretch, is_whole in backward_stretches(part):
            # All at once, as a comma or a bracket at the edge of a Latin phrase belongs to its other end.
            seen = " ".join(part.words[word] for word in stretch)
            end = len(seen if is_whole else seen.rstrip(",.;:"))  # the rest is the Latin phrase's
            texts = (seen_to_read(seen[:end]) + seen[end:]).split(" ")
            for word, text in zip(own[in_read_order(stretch, part)].tolist(), texts, strict=True):
                words[word] = text
    return replace(page, words=words)


def with_phrases_as_read(page: Page) -> Page:
    """An upright page on which each phrase stays in its place, with its words from left to right as they are read."""
    if not has_right_to_left(page):
        return page
    boxes = page.boxes.copy()
    for stretch, _ in backward_stretches(page):
        order, (lefts, rights) = in_read_order(stretch, page), page.boxes[stretch][:, [0, 2]].T
        widths, gaps = page.boxes[order, 2] - page.boxes[order, 0], (lefts[1:] - rights[:-1])[::-1]
        boxes[order, 2] = lefts[0] + np.cumsum(widths + np.append(0, gaps))
        boxes[order, 0] = boxes[order, 2] - widths
    return replace(page, boxes=boxes)
