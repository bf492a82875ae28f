"""The grammar of a printed figure. What only the document can settle is left open."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from .value_glyphs import LETTER, fold_glyphs

# The ISO codes in common use, less those that are everyday words (ALL, TOP, CUP).
CODES = """
    AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK DZD EGP ETB EUR GBP GHS HKD HRK HUF IDR ILS INR IQD ISK JOD
    JPY KES KRW KWD KZT LKR LYD MAD MUR MXN MYR NGN NOK NPR NZD OMR PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB
    TND TRY TWD TZS UAH UGX USD UYU VND XAF XOF ZAR
""".split()
CURRENCY = (
    rf"(?:(?<!{LETTER})(?:US|U\.S\.|AU|CA|HK|MX|NT|NZ|SG|[ACRS])\$|[$£¥฿\u20a0-\u20c0]"
    rf"|(?<!{LETTER})(?:(?i:rs|rp|kr|s?fr)\.|(?i:rs|rp|rm|kr|s?fr|euros?|eur|usd|zł|kč)|KD|BD|{'|'.join(CODES)}"
    rf"|R(?= ?\d[\d ,]{{0,20}}[.,]\d\d))(?!{LETTER}))"
)
SIDE = rf"(?<!{LETTER})(?i:cr|dr|db)(?!{LETTER})\.?"
SCALE = rf"(?i:[kmbt]|m[mn]|mio|mrd|mln|[bt]n|(?:[mb]|tr)illions?|thousands?|tsd|lakhs?|crores?|teur)(?!{LETTER})\.?"
DIGITS = r"\d++(?:[.,']\d++| \d{3}(?!\d))*+"
LEAD = rf"(?:{CURRENCY}|{SIDE}|[-+△(@*% ])"
NO_CENTS = r"(?:[.,]--?|/[-=])"
MINUS = rf"-(?= ?{CURRENCY}|(?! ?{LETTER}))"  # the dash of "2-pack" or "10-K" is a hyphen
TAIL = rf"(?:{CURRENCY}|{SIDE}|\({SIDE}\)|{MINUS}|[+)%*# ])"
FIGURE = re.compile(
    rf"(?P<lead>{LEAD}*+)(?P<digits>\.?{DIGITS}){NO_CENTS}?(?P<tail>{TAIL}*+)"
    r"(?:[(\[][1-9a-z][)\]],? ?)*(?P<suffix>.*)"
)
GLUED_LEAD = re.compile(rf"(?:(?:{CURRENCY}|{SIDE}|(?<!-)-(?!-)|[+△(]) ?){{1,4}}\.?\Z|(?<![\w.])\.\Z")
GLUED_TAIL = re.compile(
    rf"{NO_CENTS}?(?: ?(?:{CURRENCY}|{SIDE}|\({SIDE}\)|{SCALE}|[SHCD]\b|{MINUS}(?![-\d])|[)%])){{0,4}}"
)
NIL = re.compile(rf"(?:{CURRENCY}| )*+-(?:{CURRENCY}|[-% ])*+")
NUMERAL = {
    mark: re.compile(rf"(?:\d*|(?!0)\d{{1,3}}([{group}' ])\d{{3}}(?:\1\d{{3}})*{lakhs})(?:[{mark}]\d+)?")
    for mark, group, lakhs in [(".", ",", r"|(?!0)\d\d?(?:,\d\d)+,\d{3}"), (",", ".", "")]
}
A_SIDE, A_CURRENCY = re.compile(SIDE), re.compile(CURRENCY)
LONGEST = 64  # characters; anything longer is prose


class Figure(NamedTuple):
    digits: str
    """With their separators: "1,204.50"."""
    readings: dict[str, Decimal]
    """The magnitude under each decimal mark that fits the digits."""
    sign: str
    """Every sign that is printed, of "-", "+", "△", "(" and ")"."""
    side: str | None
    """"CR" or "DR"."""
    currency: str | None
    is_percent: bool
    suffix: str
    """What follows and is none of the above: a unit, a scale, or the rest of a sentence."""
    is_open: bool
    """Whether the decimal mark changes its value, as for 1,234."""


def digits_to_readings(digits: str) -> dict[str, Decimal]:
    if digits.isdecimal():
        return dict.fromkeys(NUMERAL, Decimal(digits))
    readings, bare = {}, digits.replace("'", "").replace(" ", "")
    if NUMERAL["."].fullmatch(digits):
        readings["."] = Decimal(bare.replace(",", ""))
    if NUMERAL[","].fullmatch(digits):
        readings[","] = Decimal(bare.replace(".", "").replace(",", "."))
    return readings


@lru_cache(maxsize=256)
def marks_to_signs(around: str) -> tuple[str, str | None]:
    """The `sign` and the `side` in what stands around a figure's digits."""
    side = A_SIDE.search(around)
    return re.sub(rf"\({SIDE}\)|[^-+△()]", "", around), ("CR" if side[0][0] in "Cc" else "DR") if side else None


@lru_cache(maxsize=4096)
def text_to_figure(text: str) -> Figure | None:
    """The figure that a text with folded glyphs starts with."""
    match = FIGURE.fullmatch(text) if len(text) <= LONGEST else None
    if not match:
        return None
    lead, digits, tail, suffix = match.groups()
    if not (readings := digits_to_readings(digits)):
        return None
    is_open = len(readings) > 1 and readings["."] != readings[","]
    if digits == text:
        return Figure(digits, readings, "", None, None, False, "", is_open)
    around, currency = f"{lead} {tail}", A_CURRENCY.search(text)
    sign, side = marks_to_signs(around)
    return Figure(digits, readings, sign, side, currency[0] if currency else None, "%" in around, suffix, is_open)


def find_number(text: str) -> tuple[int, int] | None:
    """The range of the figure in a word such as "TOTAL:RM9.00", with its signs, currency, percent sign and scale.

    Of several figures it is the longest after the last colon, since a key may hold one too: "GST6%:0.54".
    """
    text = fold_glyphs(text)
    colon = text.rfind(":")
    digits = max(re.finditer(DIGITS, text), key=lambda run: (run.end() > colon, len(run[0]), run.end()), default=None)
    if digits is None:
        return None
    lead = GLUED_LEAD.search(text, max(digits.start() - LONGEST, 0), digits.start())
    start, end = (lead or digits).start(), (GLUED_TAIL.match(text, digits.end()) or digits).end()
    closes_the_key = text[end - 1] == ")" and "(" in text[:start] and "(" not in text[start:end]
    return start, end - closes_the_key
