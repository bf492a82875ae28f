"""What was sold, with arithmetic that adds up."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from .author import Author, cents

TAX_RATES = {
    "en_US": "0 5 6 6.25 7 8.25 8.875 10 13 15",
    "en_GB": "20 20 20 5 0 23 15 10",
    "en_IN": "5 12 18 18 28",
    "de_DE": "19 19 19 7 7 16 20 0 8.1",
    "fr_FR": "20 20 20 10 5.5 0 2.1",
    "nl_NL": "21 21 21 9 6 0",
    "es_ES": "21 21 10 4",
    "it_IT": "22 22 10 4",
}
ZERO = Decimal(0)


@dataclass(frozen=True)
class Item:
    quantity: Decimal
    price: Decimal
    discount_rate: Decimal
    tax_rate: Decimal

    @property
    def amount(self) -> Decimal:
        return cents(self.quantity * self.price * (100 - self.discount_rate) / 100)

    @property
    def tax(self) -> Decimal:
        return cents(self.amount * self.tax_rate / 100)


@dataclass(frozen=True)
class Deal:
    """Discount, shipping and fee apply to the whole deal, at the first item's rate of tax."""

    items: list[Item]
    tax_included: bool  # in the items' prices
    discount: Decimal
    shipping: Decimal
    fee: Decimal
    paid_share: Decimal

    @classmethod
    def invent(cls, author: Author, count: int, *, sign: int = 1, included_share: float = 0.12) -> Deal:
        rng, chance = author.rng, author.chance
        rates = [Decimal(rate) for rate in rng.choices(TAX_RATES[author.content.locale].split(), k=1 + chance(0.35))]
        quantities = rng.choice(
            ["1", "1 1 1 2 2 3", "1 1 2 3 4 5 6 10 12 20", "1 5 10 24 50 100 150 400 2500", "0.5 1 1.5 2 7.25 8 40"]
        )
        digits, discounted = rng.uniform(0.7, 3), chance(0.2)
        items = [
            Item(
                Decimal(rng.choice(quantities.split())),
                author.some_amount(digits)
                * rng.choices([sign, -sign, 0], [95, 2.5 * bool(index), 2.5 * bool(index)])[0],
                Decimal(rng.choice([0, 0, 2, 5, 10, 15, 25]) * discounted),
                rng.choice(rates),
            )
            for index in range(count)
        ]
        lines = sum((item.amount for item in items), ZERO)
        return cls(
            items,
            chance(included_share),
            discount=cents(lines * rng.choice([2, 3, 5, 10]) / 100) * chance(0.17),
            shipping=author.some_amount(1.3) * sign * chance(0.17),
            fee=author.some_amount(1.1) * sign * chance(0.07),
            paid_share=Decimal(rng.choice(["0"] * 10 + ["0.1", "0.3", "1"])),
        )

    @property
    def lines_total(self) -> Decimal:
        return sum((item.amount for item in self.items), ZERO)

    @property
    def by_rate(self) -> dict[Decimal, tuple[Decimal, Decimal]]:
        """The net amount and the tax at each rate."""
        sums = {self.items[0].tax_rate: self.shipping + self.fee - self.discount}
        for item in self.items:
            sums[item.tax_rate] = sums.get(item.tax_rate, ZERO) + item.amount
        taxes = {rate: cents(base * rate / (100 + rate * self.tax_included)) for rate, base in sums.items()}
        return {rate: (sums[rate] - tax * self.tax_included, tax) for rate, tax in taxes.items()}

    @property
    def net(self) -> Decimal:
        return sum((net for net, _ in self.by_rate.values()), ZERO)

    @property
    def tax(self) -> Decimal:
        return sum((tax for _, tax in self.by_rate.values()), ZERO)

    @property
    def total(self) -> Decimal:
        return self.net + self.tax

    @property
    def paid(self) -> Decimal:
        return cents(self.total * self.paid_share)

    @property
    def due(self) -> Decimal:
        return self.total - self.paid
