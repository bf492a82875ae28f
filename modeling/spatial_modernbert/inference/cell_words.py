"""What a cell's wording alone says."""

from __future__ import annotations

import re
from functools import lru_cache

TOTAL_WORD = (
    r"(?:total(?:s|e|es)?|totaux|totaal(?:bedrag)?|(?:gesamt|end|rechnungs)(?:summe|betrag)|(?:ins)?gesamt|summe)\b"
)
TOTAL = re.compile(
    rf"\W*(?:(?:grand|net|invoice|sub|sous|zwischen)[- ]?)?{TOTAL_WORD}"
    r"|.*(?<!\bof)(?<!%)\s(?:(?:sub)?totale?|(?:ins)?gesamt)\W*$",
    re.IGNORECASE,
)
MAY_NAME_TOTAL = re.compile("tota|gesamt|summe|betrag")  # far quicker to rule out
LETTERS = re.compile(r"[^\W\d_]{2,}")


def names_a_total(text: str) -> bool:
    return bool(MAY_NAME_TOTAL.search(text.lower()) and TOTAL.match(text))


@lru_cache(maxsize=4096)
def holds_figure(text: str) -> bool:
    """A figure, or the dash or dots that stand for one."""
    return 2 * sum(map(str.isalpha, text)) <= sum(map(str.isdigit, text))


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(LETTERS.findall(text.casefold()))
