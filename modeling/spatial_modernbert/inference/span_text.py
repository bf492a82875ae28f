"""Spans of word indices to Spans, with their text freed of keys and punctuation."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from .decode_fields import FoundSpan
from .document import KeyValue, Span
from .page import Page
from .page_tables import rounded
from .value_dates import TIME
from .values import DATE_LABELS, NUMBER_LABELS, find_date, find_number
from .writing_systems import words_to_text

GLUED_KEY = re.compile(
    r"(?:[^\W\d_][^\d:\s]{0,40}+(?::(?!//))|(?i:n[°º]|n[or]\.(?=\d))|[^\W\d_]{0,20}#|:){1,3} ?(?=\S)"
)
KEY_OF_FIGURE = re.compile(r"[^:]{0,60}: ?|[=*@] ?|[^\W\d_]{3,30}\.? ?(?=[\d$€£₹])")
BRACKETED = re.compile(r'\[([^][]*)\]|\(([^()]*)\)|"([^"]*)"|\*([^*]*)\*')
PUNCTUATION = " ,;:|·•/–-"
WORDED_ENDINGS = (
    "name",
    "address",
    "terms",
    "description",
    "unit",
    "currency",
)  # of labels whose text may end in a point
LEAST_DIGITS = dict.fromkeys((*NUMBER_LABELS, *DATE_LABELS, "invoice_number", "po_number"), 1)
LEAST_DIGITS |= dict.fromkeys(("iban", "vendor_tax_id", "customer_tax_id"), 5)


def split_off_figure(text: str) -> tuple[str, str]:
    """Only what is clearly a key goes. Any other mark may be a sign or a misread digit, and leaves the value null."""
    key = match[0] if (match := KEY_OF_FIGURE.match(text)) else ""
    if (found := find_number(text)) and found[0] < len(key):  # the letters are a currency's
        key = text[: found[0]]
    return key, text[len(key) :].rstrip(" ,;:|@*").removesuffix(".")


def split_off_date(text: str) -> tuple[str, str]:
    """A time of day goes, but another figure stays: the date is then one end of a range, or the start of a term."""
    if (found := find_date(text)) and not re.search(r"\d", TIME.sub("", text[: found[0]] + " " + text[found[1] :])):
        return text[: found[0]], text[found[0] : found[1]]
    return "", text.strip(PUNCTUATION)


@lru_cache(maxsize=256)  # a pair asks twice
def split_off_key(text: str, label: str | None, key: str = "") -> tuple[str, str]:
    """A value's words can hold the end of its `key`, or punctuation. Returns the key's part and the value."""
    if label in NUMBER_LABELS or label in DATE_LABELS:
        glued, value = (split_off_figure if label in NUMBER_LABELS else split_off_date)(text)
        return (glued.strip(), value) if value else ("", text)
    is_worded = (label or "").endswith(WORDED_ENDINGS)
    glued = match[0] if (match := GLUED_KEY.match(text)) else ""
    # After a complete key any letters are the value's, and a name or address can itself start with "No.5" or "C#".
    if glued.strip() != ":" and (
        (key.endswith(":") and re.search(r"\w", glued)) or (is_worded and not (key and ":" in glued))
    ):
        glued = ""
    value = text[len(glued) :].strip(PUNCTUATION if label else "")
    if label and not is_worded:
        value = value.rstrip(".")
        value = next(filter(None, match.groups()), value) if (match := BRACKETED.fullmatch(value)) else value
    return (glued.strip(), value) if value else ("", text)


@dataclass(frozen=True)
class SpanWriter:
    page: Page
    ranks: list[int]  # each word's place in reading order

    @cached_property
    def boxes(self) -> list[list[float]]:
        return rounded(self.page.boxes, self.page)

    def ordered(self, words: list[int]) -> list[int]:
        return sorted(words, key=self.ranks.__getitem__)

    def place(self, found: FoundSpan) -> int:
        return min(map(self.ranks.__getitem__, found.words))

    def text(self, words: list[int]) -> str:
        return words_to_text(self.ordered(words), self.page)

    def box(self, words: list[int]) -> list[float]:
        x0, y0, x1, y1 = zip(*map(self.boxes.__getitem__, words), strict=True)
        return [min(x0), min(y0), max(x1), max(y1)]

    def is_plausible(self, found: FoundSpan) -> bool:
        """A figure, a date or a document's number has a digit, and a tax or account number several."""
        least = LEAST_DIGITS.get(found.label or "", 0)
        return not least or sum(map(str.isdigit, self.text(found.words))) >= least

    def span(self, found: FoundSpan) -> Span:
        text = split_off_key(self.text(found.words), found.label, self.text(found.key))[1]
        is_no_date = found.label in DATE_LABELS and not find_date(text)
        return Span(
            text=text,
            label=found.label,
            page=self.page.number,
            bbox=self.box(found.words),
            confidence=round(found.confidence / (2 if is_no_date else 1), 3),
            words=self.ordered(found.words),
        )

    def pair(self, found: FoundSpan) -> KeyValue:
        pair, key = KeyValue(**vars(self.span(found))), self.text(found.key)
        glued = split_off_key(self.text(found.words), found.label, key)[0]
        if key := f"{key} {glued if key or re.search('[A-Za-z]{2}', glued) else ''}".strip(" :"):
            pair.key, pair.key_words = key, self.ordered(found.key) or self.ordered(found.words)[:1]
            pair.key_bbox = self.box(pair.key_words)
        return pair
