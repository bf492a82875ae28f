"""Scripts that run from right to left or have no spaces, and the text that their words make."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import filterfalse, pairwise

from .page import Page

# Hebrew, Arabic, Syriac and Thaana with their vowel marks, but not the Arabic digits and the signs that go with those.
RIGHT_TO_LEFT = re.compile(
    "[\u0591-\u05f4\u0610-\u061a\u0620-\u065f\u066e-\u06ef\u06fa-\u07bf\u08a0-\u08ff\ufb1d-\ufdfb\ufe70-\ufefc]"
)
# Chinese characters, kana and their punctuation. Korean has spaces.
UNSPACED_RANGES = (
    "\u2e80-\u2fdf\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff20\uff61-\uff9f\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]")
SQUARE_RANGES = f"{UNSPACED_RANGES}\uac00-\ud7a3"
SQUARE = re.compile(f"[{SQUARE_RANGES}]")  # a character of Chinese, Japanese or Korean
LETTER_SPACED = re.compile(f"[{SQUARE_RANGES}](?: [{SQUARE_RANGES}])+")
NARROWEST_SPACE = 0.15  # text heights
LEAST_SHARE = 0.1  # of a page's letters, for Hebrew or Arabic to be more than a name or two on it


def has_any(characters: re.Pattern[str], words: Sequence[str]) -> bool:
    """For characters beyond ASCII, which most words are at once known not to have."""
    return characters.search("".join(filterfalse(str.isascii, words))) is not None


def count_letters(words: Sequence[str]) -> tuple[int, int]:
    """Those that run from left to right, and those that run from right to left."""
    letters = "".join(filter(str.isalpha, "".join(words)))
    backwards = len(RIGHT_TO_LEFT.findall(letters))
    return len(letters) - backwards, backwards


def backward_share(words: Sequence[str]) -> float:
    forwards, backwards = count_letters(words)
    return backwards / max(forwards + backwards, 1)


def at_line_break(before: str, after: str) -> str:
    """What stands for the break: Chinese and Japanese wrap anywhere, so none of their spaces was lost there."""
    edges = before[-1:] + after[:1]
    unspaced = len(UNSPACED.findall(edges))
    return "" if unspaced == 2 or (unspaced and not any(map(str.isalpha, UNSPACED.sub("", edges)))) else " "


def unwrapped(line: str, next_line: str) -> str:
    return line + at_line_break(line, next_line) + next_line


def words_to_text(words: Sequence[int], page: Page) -> str:
    """The words must be in reading order. The page may lie any way up."""
    texts = [page.words[word] for word in words]
    text = " ".join(texts)
    if text.isascii() or not SQUARE.search(text):
        return text
    if LETTER_SPACED.fullmatch(text):
        return "".join(texts)
    parts = texts[:1]
    for first, second in pairwise(words):
        along = int(page.angles[first] % 180 == 90)
        one, other = page.boxes[[first, second]]
        gaps = [max(one[axis] - other[axis + 2], other[axis] - one[axis + 2]) for axis in (along, 1 - along)]
        height, before, after = one[3 - along] - one[1 - along], page.words[first], page.words[second]
        is_space = gaps[1] < -height / 2 and gaps[0] > NARROWEST_SPACE * height and len(before + after) > 2
        parts += [" " if is_space else at_line_break(before, after), after]
    return "".join(parts)
