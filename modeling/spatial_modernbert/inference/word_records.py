"""What follows from a word's text alone: its shape, its spelling and its size as a figure, worked out once for each."""

from __future__ import annotations

import re
import struct
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from string import ascii_lowercase, ascii_uppercase, digits
from zlib import crc32

import numpy as np

from .page import Array

YEAR = re.compile(r"^\W*(19|20)\d\d\W*$")
SHAPES = tuple(
    re.compile(pattern)
    for pattern in (
        r"^\W*\d[\d.,]*\W*$",
        r"\d",
        YEAR.pattern,
        r"^[^\w]+$",
        r"^[$€£¥₹]",
        r"%",
        r"^[(\[]",
        r"[)\]]$",
        r":$",
        r"[,;/&-]$",
        r"\.$",
        r"^[-‐-―−]+$",
        r"^[•·▪■●○◦\ue000-\uf8ff]$",
    )
)
N_SHAPES = len(SHAPES) + 3
SPELLING_BUCKETS, SPELLING_PARTS, LONGEST_SPELT = 16384, 28, 40
FIGURE = re.compile(r"\D{0,4}(\d(?:[\d.,']{0,16}\d)?)\D{0,4}")
DIGIT = re.compile("[0-9]")
MARK = re.compile(r"([.,'])")

# Words that these make equal have the same shape, unless one is a year, and the same spelling.
ALPHANUMERIC = (ascii_lowercase + ascii_uppercase + digits).encode()
TO_PATTERN = bytes.maketrans(ALPHANUMERIC, b"a" * 26 + b"A" * 26 + b"0" * 10)
TO_PLAIN = bytes.maketrans(ALPHANUMERIC, ascii_lowercase.encode() * 2 + b"0" * 10)

# A record is kept as bytes, which are the quickest to gather into an array. Words that differ only in case or
# punctuation have the same `twins`, which is 0 for short ones.
RECORD = np.dtype(
    [("size", "f8"), ("has_cents", "?"), ("twins", "i8"), ("shape", "?", N_SHAPES), ("spelling", "u2", SPELLING_PARTS)]
)
HEAD, SPELLING = struct.Struct("=d?q"), struct.Struct(f"={SPELLING_PARTS}H")


@lru_cache(maxsize=4096)
def word_shape(word: str) -> bytes:
    cases = word[:1].islower(), word[:1].isupper(), word.isupper()
    return bytes([bool(shape.search(word)) for shape in SHAPES]) + bytes(cases)


@lru_cache(maxsize=64)
def run_cutter(length: int) -> Callable[[str], tuple[str, ...]]:
    """Gives a text whole, and then every three and every five characters of it."""
    runs = [slice(start, start + size) for size in (3, 5) for start in range(length - size + 1)]
    return itemgetter(slice(length), *runs or [slice(length)])  # of one slice, it would give no tuple


@lru_cache(maxsize=65536)
def spelling(word: str) -> bytes:
    """Hashed runs of letters, without case, accents or the values of digits; 0 pads.

    "RECHNUNGS-NR." and "Rechnungsnummer" share no token, but many of these.
    """
    plain = word[:LONGEST_SPELT].casefold()
    if not plain.isascii():
        plain = "".join(mark for mark in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(mark))
    text = f"<{plain if plain.isalpha() else DIGIT.sub('0', plain)}>"
    runs = dict.fromkeys(run_cutter(len(text))(text))
    ids = [1 + code % (SPELLING_BUCKETS - 1) for code in map(crc32, map(str.encode, runs))]
    return SPELLING.pack(*ids[:SPELLING_PARTS], *[0] * (SPELLING_PARTS - len(ids)))


def likely_size(word: str) -> tuple[float, bool]:
    """A figure's unsigned size, or NaN, and whether it has two decimals. A guess for the model, never an output."""
    if word.isalpha() or not (match := FIGURE.fullmatch(word)):
        return np.nan, False
    parts = MARK.split(match[1])
    groups, marks, last = parts[:-1:2], parts[1::2], parts[-1]
    if not groups or (len(last) == 3 and len(set(marks)) == 1 and groups[0] != "0"):
        return float("".join(groups) + last), False
    return (np.nan, False) if marks[-1] in marks[:-1] else (float(f"{''.join(groups)}.{last}"), len(last) == 2)


@lru_cache(maxsize=65536)
def word_record(word: str) -> bytes:
    (size, has_cents), folded, encoded = likely_size(word), word.casefold().strip(".,:"), word.encode()
    shape = word_shape(word if YEAR.match(word) else encoded.translate(TO_PATTERN).decode())
    head = HEAD.pack(size, has_cents, hash(folded) if len(folded) > 2 else 0)
    return head + shape + spelling(encoded.translate(TO_PLAIN).decode())


def words_to_records(words: list[str]) -> Array:
    """[words] of RECORD."""
    return np.frombuffer(b"".join(map(word_record, words)), RECORD)
