"""The grammar of a printed figure. What only the document can settle is left open."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal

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
LONGEST = 64  # characters; anything longer is prose


@dataclass(frozen=True)
class Figure:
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

    @property
    def is_open(self) -> bool:
        """Whether the decimal mark changes its value, as for 1,234."""
        return len(set(self.readings.values())) > 1


def digits_to_readings(digits: str) -> dict[str, Decimal]:
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        for mark, numeral in NUMERAL.items()
        if numeral.fullmatch(digits)
    }


def text_to_figure(text: str) -> Figure | None:
    """The figure that a text with folded glyphs starts with."""
    match = FIGURE.fullmatch(text) if len(text) <= LONGEST else None
    if not match or not (readings := digits_to_readings(match["digits"])):
        return None
    around = f"{match['lead']} {match['tail']}"
    side, currency = re.search(SIDE, around), re.search(CURRENCY, text)
    return Figure(
        digits=match["digits"],
        readings=readings,
        sign=re.sub(rf"\({SIDE}\)|[^-+△()]", "", around),
        side=("CR" if side[0][0] in "Cc" else "DR") if side else None,
        currency=currency[0] if currency else None,
        is_percent="%" in around,
        suffix=match["suffix"],
    )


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
