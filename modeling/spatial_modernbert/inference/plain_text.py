"""Text without its case, accents and punctuation, as patterns of wording are matched against it."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

DIGIT, NOT_DIGITS = re.compile(r"\d"), re.compile(r"\D+")
BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
# For UTF-8, which is translated many times faster than text. The bytes of other characters stay.
PLAIN_ASCII = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)).lower()


@lru_cache(maxsize=4096)
def plain_character(character: str) -> str:
    marks = (mark for mark in unicodedata.normalize("NFKD", character) if not unicodedata.combining(mark))
    return re.sub(r"\W", " ", "".join(marks).casefold())


def plain_letters(text: str) -> str:
    """In lower case, with no accents, and with a space for each mark of punctuation."""
    if not text.isascii():
        text = BEYOND_ASCII.sub(lambda match: plain_character(match[0]), text)
    return text.encode().translate(PLAIN_ASCII).decode()


@lru_cache(maxsize=2048)
def plain(text: str) -> str:
    """The same with single spaces."""
    return " ".join(plain_letters(text).split())


def squeezed(text: str) -> str:
    """The same with no spaces."""
    return plain_letters(text).replace(" ", "")
