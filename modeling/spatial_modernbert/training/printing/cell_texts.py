"""What a cell's text says about its part in a table."""

from __future__ import annotations

import re

from ..generator.grid import is_figure

NOTE = r"\((?:\d{1,2}|[a-zA-Z]{1,2}|[ivx]+)\)|[*†‡#]+"
NOTE_MARKS = re.compile(rf"(?:(?:{NOTE})[ ,]*)+")
OPENING_SIGN = re.compile(r"\(? ?(?:[A-Z]{0,3}\$|[€£¥₹]|RMB|CHF|USD|EUR) ?\(?|\(")
CLOSING_SIGN = re.compile(rf"(?:[)%¢ ]|pts?\b\.?|bps?\b|ppts?\b|x\b)+(?:{NOTE_MARKS.pattern})?")
LIST_MARK = re.compile(
    rf"[^\w$%]{{1,3}}|[oOlnqvØü§·ýþ]|(?:(?:{NOTE}) ?)+|\(?(?:\d{{1,2}}|[a-zA-Z]|[ivxIVX]+)[.)]|\d{{1,2}}|[a-z]"
    r"|\[\d+\]|(?i:item|note|section|part) ?[\dIVX.]*[A-Z]?[.:]?"
)
PERIOD = re.compile(
    rf"(?:19|20)\d\d(?: ?[-–—/] ?\d{{2,4}})?\+? ?(?:{NOTE_MARKS.pattern}|\d)?|\d\d?/\d\d?/\d{{2,4}}|[1-4]Q ?\d*"
)
THOUSANDS = re.compile(r"\D*000\D*")  # as in "($000s)"
RANGE_SIGN = re.compile(r"[-–—/]|to")
UNFINISHED = re.compile(r"(?:[,&]|\b(?:and|or|of|the|to|in|for|from|on|by|with|at|as|per|before|under|net of))$")
SIGNATURE = re.compile(r"/s/|\(signed\)|^(?:By|Name|Title|Dated?):", re.IGNORECASE)
FORM_CAPTION = re.compile(r"\([A-Z][^()]* [^()]*\)")  # under a blank, as "(Zip Code)" is
BULLET = re.compile(r"[•●·▪■◦○]")
PAGE_HEADING = re.compile(r"page(?:s|\(s\))?(?: n|$| in)", re.IGNORECASE)
TICK_BOX = re.compile(r"[☐☑☒ýþ¨]")


def is_amount(text: str) -> bool:
    """A figure that could not head a column, as a year or a date could."""
    if text.casefold() in ("nil", "none"):
        return True
    return is_figure(text) and not (PERIOD.fullmatch(text) or THOUSANDS.fullmatch(text))


def is_prose(text: str) -> bool:
    return len(text.split()) > 12


def is_unfinished(text: str) -> bool:
    return bool(UNFINISHED.search(text)) or text.count("(") > text.count(")")


def goes_on(text: str) -> bool:
    """Whether it reads as the rest of a phrase. "iPhone" does not."""
    return text.split()[0].islower() and text[0].isalpha()


def is_stray_sign(text: str) -> bool:
    return bool(OPENING_SIGN.fullmatch(text) or (text[0] in ")%" and CLOSING_SIGN.fullmatch(text)))


def is_mark(text: str) -> bool:
    return bool(RANGE_SIGN.fullmatch(text) or NOTE_MARKS.fullmatch(text)) or (len(text) == 1 and not text.isalnum())
