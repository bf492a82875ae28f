"""Quantity x price = amount, on each line item."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product

from .check_figures import HUNDRED, ONE, ZERO, number, percentages, readings, shown, step
from .check_outcomes import Outcome, Places, anchors
from .document import Span

RULE = "quantity times unit price equals the amount"
FACTORS = ("quantity", "unit_price", "amount")
PRICE_BASE = re.compile(r"(?<![\d.,])(?:10|12|100|1[., ]?000)(?![\d%]|[.,]\d*[1-9])")
WORDED_BASES = {r"\b(?:hundred|cwt)\b|(?:/|\bper )c\b": 100, r"\b(?:thousand|mille|cpm|tkp)\b|(?:/|\bper )m\b": 1000}
WORDED_BASES |= {
    r"\b(?:dozen|doz)\b": 12,
    r"\b(?:ct|cents?|pence)\b|¢|\dp\b|\(p\)|\bp/": 100,
    r"\b\d* ?(?:g|ml)\b": 1000,
}
LEAST_WITNESSES = 2  # other lines, to show how a table reckons

Item = dict[str, Span]


@dataclass
class Line:
    """An item, and how well its figures agree."""

    item: Item
    table: int | None
    fit: str | None = None  # "exact", "rounded" (the amount), "loose" (the price or quantity), "wrong", or untested
    expected: Decimal | None = None  # the amount that its other figures give
    others: list[Span] = field(default_factory=list)  # figures of its row that are no part of the item

    @property
    def is_confirmed(self) -> bool:
        return self.fit in ("exact", "rounded") and "quantity" in self.item

    @property
    def ratio(self) -> Decimal | None:
        amount = number(self.item.get("amount"))
        return amount / self.expected if amount and self.expected else None


def discounts(item: Item, places: Places, quantity: Decimal) -> list[tuple[Decimal, Decimal]]:
    """The (factor, deduction) that the discount could mean, the likeliest first. A net price needs neither."""
    span, options = item.get("discount"), []
    if span and len(rates := percentages(span.text)) > 1:  # one after the other: "10% + 5%"
        options.append(((1 - rates[0] / 100) * (1 - rates[1] / 100), ZERO))
    for size in map(abs, readings(span)):
        is_rate = span is not None and "%" in span.text + places.header_of(span)
        options += [(1 - size / 100, ZERO)] * (size <= 100)
        options += [] if is_rate else [(ONE, size), (ONE, size * quantity)]
    return [*options, (ONE, ZERO)]


def stated_factors(line: Line, places: Places, tax_rates: Sequence[Decimal]) -> Iterator[tuple[Decimal, Decimal]]:
    """Each further (factor, deduction) that the row, its headers or the document's rates of tax give grounds for."""
    item = line.item
    own_rates = readings(item.get("tax_rate"))
    for rate in own_rates or tax_rates:
        yield from ((1 + abs(rate) / 100, ZERO), (1 / (1 + abs(rate) / 100), ZERO))
    for tax in readings(item.get("tax_amount")):
        yield from ((ONE, -abs(tax)), (ONE, abs(tax)))
    price, figures = item["unit_price"], {mark for name in FACTORS if name in item for mark in anchors(item[name])}
    texts = [cell.text for cell in places.row_of(price) if figures.isdisjoint(anchors(cell))]
    texts += [span.text for name, span in item.items() if name in ("description", "unit")]
    for rate in percentages(" ".join(texts)):
        yield from ((1 - rate / 100, ZERO), (1 + rate / 100, ZERO))
    homes = [home[1].text for span in (price, item.get("quantity")) if span and (home := places.cell_of(span))]
    beside = " ".join([*homes, price.text]).replace(price.text.split("/")[0], " ")
    text = " ".join([*texts, beside, places.header_of(price), price.text.partition("/")[2]]).lower()
    bases = [int(re.sub(r"\D", "", base)) for base in PRICE_BASE.findall(text)]
    for base in bases + [base for words, base in WORDED_BASES.items() if re.search(words, text)]:
        yield ONE / base, ZERO
    for span in line.others:  # days, pieces in a pack, a price's base, a surcharge, or half of the GST
        for size in filter(None, map(abs, readings(span))):
            yield from ((size, ZERO), (1 / size, ZERO), (ONE, size), (ONE, -size), (ONE, -2 * size))
            yield from ((1 + sign * size / HUNDRED, ZERO) for sign in (-1, 1, 2))


def fit_of(figures: Sequence[Decimal], factor: Decimal, deduction: Decimal) -> str:
    """Sizes only: a return prints its minus on any one of the three, or on two."""
    quantity, price, amount = figures
    miss, unit = abs(quantity * price * factor - deduction - amount), min(step(amount), max(step(price), ONE / 100))
    if not miss:
        return "exact"
    # Two roundings, or a cut in place of one, can cost a whole unit.
    if miss < max(unit, step(amount) / 2) or (miss <= unit and (factor != 1 or deduction)):
        return "rounded"
    slack = quantity * min(step(price), unit) + (price * step(quantity) if quantity % 1 else 0)
    return "loose" if miss <= (slack * factor + unit) / 2 else "wrong"


def judge_line(line: Line, places: Places, tax_rates: Sequence[Decimal]) -> None:
    item = line.item
    quantities = readings(item["quantity"]) if "quantity" in item else [ONE]
    choices = [tuple(map(abs, choice)) for choice in product(quantities, *(readings(item[n]) for n in FACTORS[1:]))]
    if not choices:
        line.fit = "wrong" if all(item[name].value_type == "number" for name in FACTORS if name in item) else None
        return
    quantity, price, amount = min(choices, key=lambda choice: abs(choice[0] * choice[1] - choice[2]))
    options = discounts(item, places, quantity)
    line.expected = min((quantity * price * f - less for f, less in options[:3]), key=lambda size: abs(size - amount))
    fits = {fit_of(choice, *option) for choice in choices for option in options}
    if fits.isdisjoint(("exact", "rounded")):
        own = {mark for span in item.values() for mark in anchors(span)}
        row = places.row_of(item["amount"])
        line.others = [cell for cell in row if cell.value_type == "number" and own.isdisjoint(anchors(cell))]
        # A line's number is no factor.
        line.others = [cell for cell in line.others if cell is not row[0]]
        for (factor, less), (more, further) in product(options, set(stated_factors(line, places, tax_rates))):
            fits |= {fit_of(choice, factor * more, less * more + further) for choice in choices}
    line.fit = next(fit for fit in ("exact", "rounded", "loose", "wrong") if fit in fits)
    if line.fit == "wrong" and "quantity" not in item and price and not amount % price:
        line.fit = "loose"  # a whole number of them, which is not printed


def excuse(lines: Sequence[Line]) -> None:
    """Withdraw the rule from the lines of one table where it does not apply."""
    wrong = [line for line in lines if line.fit == "wrong"]
    ratios = Counter(round(line.ratio, 3) for line in wrong if line.ratio)
    sound = sum(line.fit not in (None, "wrong") for line in lines)
    for line in wrong:
        # One factor on most lines is a tax, a rebate or a rate of exchange that is not printed beside them.
        shared = ratios[round(line.ratio, 3)] if line.ratio else 0
        is_custom = shared >= LEAST_WITNESSES and shared > sound
        is_opaque = not sound and len(wrong) > LEAST_WITNESSES and bool(line.others)
        is_unproven = "quantity" not in line.item and (len(wrong) > 1 or bool(line.others))
        if is_custom or is_opaque or is_unproven:
            line.fit = None


def items_to_lines(items: Sequence[Item], places: Places, tax_rates: Sequence[Decimal]) -> list[Line]:
    lines = [Line(item, places.table_of(item["amount"])) for item in items if "amount" in item]
    tables: dict[int | None, list[Line]] = {}
    for line in lines:
        if "unit_price" in line.item:
            judge_line(line, places, tax_rates)
            tables.setdefault(line.table, []).append(line)
    for group in tables.values():
        excuse(group)
    return lines


def line_outcome(line: Line) -> Outcome:
    item = line.item
    if line.fit != "wrong":
        return Outcome(RULE, True, [item["amount"]], f"{sum_text(item)} is {item['amount'].text}.")
    spans = [item[name] for name in (*FACTORS, "discount") if name in item and (name in FACTORS or number(item[name]))]
    if line.expected is None:
        return Outcome(RULE, False, spans, f"{sum_text(item)} = {item['amount'].text} has a figure that is no number.")
    expected = shown(line.expected, readings(item["amount"])[0])
    return Outcome(RULE, False, spans, f"{sum_text(item)} is {expected}, but the amount is {item['amount'].text}.")


def sum_text(item: Item) -> str:
    discount = f" less {item['discount'].text}" if number(item.get("discount")) else ""
    return f"{item['quantity'].text if 'quantity' in item else 1} x {item['unit_price'].text}{discount}"


def check_lines(lines: Sequence[Line]) -> list[Outcome]:
    return [
        line_outcome(line)
        for line in lines
        if line.fit and ("quantity" in line.item or line.fit == "wrong")  # one that is assumed confirms nothing
    ]
