"""The ways in which a line's quantity and price may give its amount."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import product

from .check_figures import CENT, ONE, ZERO, percentages, readings, step
from .check_outcomes import Places
from .document import Span
from .plain_text import NOT_DIGITS

FITS = ("exact", "rounded", "loose", "wrong")  # rounded: the amount was; loose: the price or quantity, or explained
FACTORS = ("quantity", "unit_price", "amount")
PRICE_BASE = re.compile(r"(?<![\d.,])(?:10|12|100|1[., ]?000)(?![\d%]|[.,]\d*[1-9])")
WORDED_BASES = {r"\b(?:hundred|cwt)\b|(?:/|\bper )c\b": 100, r"\b(?:thousand|mille|cpm|tkp)\b|(?:/|\bper )m\b": 1000}
WORDED_BASES |= {
    r"\b(?:dozen|doz)\b": 12,
    r"\b(?:ct|cents?|pence)\b|¢|\dp\b|\(p\)|\bp/": 100,
    r"\b\d* ?(?:g|ml)\b": 1000,
}
QUARTER = Decimal("0.25")  # a quantity in quarters was not rounded

Item = dict[str, Span]
Reckoning = tuple[Decimal, Decimal]  # a factor, and a deduction after it


def discounts(item: Item, quantity: Decimal) -> list[Reckoning]:
    """What the discount could mean. A net price needs neither."""
    span, options = item.get("discount"), []
    if span and len(rates := percentages(span.text)) > 1:  # one after the other: "10% + 5%"
        options.append(((1 - rates[0] / 100) * (1 - rates[1] / 100), ZERO))
    for size in map(abs, readings(span)):
        is_rate = span is not None and "%" in span.text
        options += [(1 - size / 100, ZERO)] * (size <= 100)
        options += [] if is_rate else [(ONE, size), (ONE, size * quantity)]
    return [*options, (ONE, ZERO)]


def tax_factors(item: Item, tax_rates: Sequence[Decimal]) -> Iterator[Reckoning]:
    """For a net price beside a gross amount, or the other way round."""
    for rate in readings(item.get("tax_rate")) or tax_rates:
        yield from ((1 + abs(rate) / 100, ZERO), (1 / (1 + abs(rate) / 100), ZERO))
    for tax in readings(item.get("tax_amount")):
        yield from ((ONE, -abs(tax)), (ONE, abs(tax)))


def worded_factors(item: Item, places: Places) -> Iterator[Reckoning]:
    """A percentage in the row's text, and a price's base there or in its header: "per 100"."""
    price, figures = item["unit_price"], [item[name] for name in item if name not in ("description", "unit")]
    text = " ".join([cell.text for cell in places.row_of(price)] or [span.text for span in item.values()])
    for span in figures:
        text = text.replace(span.text, " ", 1)
    for rate in percentages(text):
        yield from ((1 - rate / 100, ZERO), (1 + rate / 100, ZERO))
    text = f"{text} {places.header_of(price)} {''.join(re.findall('(?:/|per).*', price.text))}".lower()
    bases = [int(NOT_DIGITS.sub("", base)) for base in PRICE_BASE.findall(text)]
    for base in bases + [base for words, base in WORDED_BASES.items() if re.search(words, text)]:
        yield ONE / base, ZERO


def row_factors(others: Sequence[Span]) -> Iterator[Reckoning]:
    """A further figure may be days, pieces in a pack, a price's base, a surcharge, or half of the GST."""
    for size in (abs(value) for span in others for value in readings(span) if value):
        yield from ((size, ZERO), (1 / size, ZERO), (ONE, size), (ONE, -size), (ONE, -2 * size))
        yield from ((1 + sign * size / 100, ZERO) for sign in (-1, 1, 2))


def fit_of(figures: Sequence[Decimal], factor: Decimal, deduction: Decimal) -> str:
    """Sizes only: a return prints its minus on any one of the three, or on two."""
    quantity, price, amount = figures
    miss, unit = abs(quantity * price * factor - deduction - amount), min(step(amount), max(step(price), CENT))
    if not miss:
        return "exact"
    # Two roundings, or a cut in place of one, can cost a whole unit.
    is_plain = factor == 1 and not deduction
    if 2 * miss <= step(amount) or (miss < unit and quantity != 1) or (miss <= unit and not is_plain):
        return "rounded"
    # A price with many digits that goes into the amount exactly was not rounded: the quantity is wrong.
    if is_plain and len(price.normalize().as_tuple().digits) > 2 and not amount / price % 1:
        return "wrong"
    slack = quantity * min(step(price), unit) + (price * step(quantity) if quantity % QUARTER else 0)
    return "loose" if 2 * miss < slack * factor + unit else "wrong"


def implied_quantities(item: Item) -> list[Decimal]:
    """Where none is printed, the amount is still the price of a whole number of units, or of quarters."""
    choices = product(readings(item["unit_price"]), readings(item["amount"]), discounts(item, ONE))
    sizes = ((abs(amount) + less) / abs(price * factor) for price, amount, (factor, less) in choices if price * factor)
    return [ONE, *(Decimal(round(size / QUARTER)) * QUARTER for size in sizes)]


def best_fit(item: Item, factors: Collection[Reckoning]) -> tuple[str, Decimal] | None:
    """With the amount that was expected. None if a figure cannot be read."""
    quantities = readings(item["quantity"]) if "quantity" in item else implied_quantities(item)
    tries = []
    for signed in product(quantities, readings(item["unit_price"]), readings(item["amount"])):
        quantity, price, amount = figures = [abs(value) for value in signed]
        for (factor, less), (more, further) in product(discounts(item, quantity), factors):
            fit = fit_of(figures, factor * more, less * more + further)
            fit = "wrong" if fit == "loose" and "quantity" not in item else fit
            expected = (quantity * price * factor - less) * more - further
            tries.append((FITS.index(fit), abs(expected - amount) / (amount or ONE), expected))
    return (FITS[(best := min(tries))[0]], best[2]) if tries else None


def digits_agree(item: Item) -> bool:
    """For figures whose separators cannot be read, as in 10.500.00."""
    quantity, price, amount = (
        Decimal(NOT_DIGITS.sub("", item[name].text) or 0) if name in item else ONE for name in FACTORS
    )
    return (quantity * price).normalize().as_tuple().digits == amount.normalize().as_tuple().digits
