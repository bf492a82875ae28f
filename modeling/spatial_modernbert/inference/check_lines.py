"""Quantity x price = amount, on each line item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from .check_figures import ONE, ZERO, number, readings, shown
from .check_outcomes import Outcome, Places
from .check_products import FACTORS, Item, best_fit, digits_agree, row_factors, tax_factors, worded_factors
from .check_summary import MOST_CANDIDATES, printed_rates
from .document import Span

RULE = "quantity times unit price equals the amount"
LEAST_WITNESSES = 2  # other lines, to show how a table reckons


@dataclass
class Line:
    """An item, and how well its figures agree."""

    item: Item
    table: int | None
    fit: str | None = None  # one of FITS, or None where the rule does not apply
    expected: Decimal | None = None  # the amount that its other figures give
    others: list[Span] = field(default_factory=list)  # figures of its row that are no part of the item

    @property
    def is_confirmed(self) -> bool:
        return self.fit in ("exact", "rounded") and "quantity" in self.item

    @property
    def ratio(self) -> Decimal | None:
        amount = number(self.item.get("amount"))
        return amount / self.expected if amount and self.expected else None


def judge_table(lines: Sequence[Line], places: Places, tax_rates: Sequence[Decimal], rebates: Sequence[Span]) -> None:
    for line in lines:
        if found := best_fit(line.item, [(ONE, ZERO)]):
            line.fit, line.expected = found
        elif all(line.item[name].value_type == "number" for name in FACTORS if name in line.item) and not digits_agree(
            line.item
        ):
            line.fit = "wrong"
    # Where most taxed lines multiply out as they stand, no other has tax to add.
    taxed = [line for line in lines if number(line.item.get("tax_rate")) != 0 and line.expected]
    may_add_tax = 2 * sum(line.is_confirmed for line in taxed) <= len(taxed)
    for line in (line for line in lines if line.fit == "wrong"):
        item, row = line.item, places.row_of(line.item["amount"])
        # The first cell may be the line's number.
        line.others = [cell for cell in row[1:] if cell.value_type == "number" and not places.is_in_item(cell)]
        factors = {*worded_factors(item, places), *row_factors(line.others)}
        factors |= {(ONE, abs(size)) for span in rebates for size in readings(span)}  # one printed under its line
        factors |= set(tax_factors(item, tax_rates) if may_add_tax else ())
        if (found := best_fit(item, factors)) and found[0] != "wrong":
            line.fit, line.expected = "loose", found[1]
    excuse(lines)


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
        is_unproven = "quantity" not in line.item and len(wrong) > 1
        if is_custom or is_opaque or is_unproven:
            line.fit = None


def items_to_lines(items: Sequence[Item], places: Places, figures: Sequence[Span]) -> list[Line]:
    """`figures` are those among the bill's totals."""
    lines = [
        Line(item, places.table_of(span)) for item in items if (span := item.get("amount")) and "%" not in span.text
    ]
    rates, rebates = printed_rates(figures), [span for span in figures if span.label == "discount"][:MOST_CANDIDATES]
    tables: dict[int | None, list[Line]] = {}
    for line in lines:
        if "unit_price" in line.item:
            tables.setdefault(line.table, []).append(line)
    for group in tables.values():
        judge_table(group, places, rates, rebates)
    return lines


def line_outcome(line: Line) -> Outcome:
    item = line.item
    if line.fit != "wrong":
        return Outcome(RULE, True, [item["amount"]], f"{sum_text(item)} is {item['amount'].text}.")
    spans = [item[name] for name in (*FACTORS, "discount") if name in item and (name in FACTORS or number(item[name]))]
    if "quantity" not in item:
        return Outcome(RULE, False, spans, f"{item['amount'].text} is no multiple of {item['unit_price'].text}.")
    if line.expected is None:
        return Outcome(RULE, False, spans, f"{sum_text(item)} = {item['amount'].text} has a figure that is no number.")
    expected = shown(line.expected, readings(item["amount"])[0])
    return Outcome(RULE, False, spans, f"{sum_text(item)} is {expected}, but the amount is {item['amount'].text}.")


def sum_text(item: Item) -> str:
    discount = f" less {item['discount'].text}" if number(item.get("discount")) else ""
    return f"{item['quantity'].text} x {item['unit_price'].text}{discount}"


def check_lines(lines: Sequence[Line]) -> list[Outcome]:
    return [
        line_outcome(line)
        for line in lines
        if line.fit and ("quantity" in line.item or line.fit == "wrong")  # one that is assumed confirms nothing
    ]
