"""Figures as the checks reckon with them: their possible values, and how far rounding can move them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from decimal import Decimal

from .document import Span
from .value_glyphs import fold_glyphs
from .value_numbers import NIL, text_to_figure

ZERO, ONE, CENT = Decimal(0), Decimal(1), Decimal("0.01")
SLIP = 1.5  # the `slip_odds` that prove a fault where nothing else shows that the rule applies
PERCENTAGE = re.compile(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,4})?) ?%")

# A row that is part of another, in the languages that the model learnt.
OF_WHICH = re.compile(
    r"^\W*(?:of which|o/w|thereof|in[ck]l(?:\b|ud|us|uy)|davon|darunter|darin|enthalten|dont\b|waarvan|di cui"
    r"|de l[oa]s (?:cuales|que)|memo\b)",
    re.IGNORECASE,
)
DEDUCTION = re.compile(
    r"^\W*(?:less|minus|deduct|abz|moins|menos|meno\b|af\b)|\b(?:dis[ck](?:\b|ount|on)|rebate|coupon|voucher|saving"
    r"|promo|rabat|nachlass|skonto|remise|korting|sconto|descuento)",
    re.IGNORECASE,
)


def number(span: Span | None) -> Decimal | None:
    """Its value, with a lone dash as zero."""
    if span is None:
        return None
    if isinstance(span.value, Decimal):
        return span.value
    text = fold_glyphs(span.text)
    return ZERO if "-" in text and NIL.fullmatch(text) else None


def readings(span: Span | None) -> list[Decimal]:
    """Its value or, where that was left open, all that it could be. A rule holds if it does for one of them."""
    if (value := number(span)) is not None:
        return [value]
    figure = span and text_to_figure(fold_glyphs(span.text).lstrip("xX× "))
    if not figure:
        return []
    return [-size if figure.sign in ("-", "()") else size for size in dict.fromkeys(figure.readings.values())]


def step(value: Decimal) -> Decimal:
    """One unit of its last printed digit."""
    if value.same_quantum(CENT):
        return CENT
    return ONE if value.same_quantum(ONE) else ONE.scaleb(int(value.as_tuple().exponent))


def rounding(result: Decimal, terms: Iterable[Decimal]) -> Decimal:
    """A sum of rounded terms misses its rounded result by less than this.

    A term printed without its zero decimals, as 5 beside 7.25, was rounded no more coarsely than the result.
    """
    unit = step(result)
    return (unit + sum(min(step(term), unit) for term in terms if term)) / 2


def slip_odds(miss: Decimal, slack: Decimal, total: Decimal) -> float:
    """How much a miss looks like one wrong digit: 0 if not at all, 2 if chance would match it one time in a hundred."""
    place = ONE.scaleb((abs(miss) + slack).adjusted())
    rest = abs(miss - round(miss / place) * place)
    if rest >= slack:
        return 0.0
    # Either the digits after it agree, or few of all the figures of that size lie one digit from the total.
    span = max(place, abs(total) / (9 * len(total.as_tuple().digits)))
    return max(0.1, math.log10(span / (4 * rest + step(total))))


def percentages(text: str) -> list[Decimal]:
    return [Decimal(digits.replace(",", ".")) for digits in PERCENTAGE.findall(text)] if "%" in text else []


def position(span: Span) -> tuple[int, float]:
    return span.page, (span.bbox[1] + span.bbox[3]) / 2


def shown(value: Decimal, like: Decimal | None = None) -> str:
    """For a message, with the decimals of `like`."""
    return f"{value:f}" if like is None else f"{value:.{max(0, -int(like.as_tuple().exponent))}f}"
