"""Numbers and dates as tables print them."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, timedelta
from random import Random

Maker = Callable[[], str]

SEPARATORS = [",."] * 12 + [".,", ".,", " ,", " .", "'.", "_."]  # thousands, decimal; _ is none
DATE_FORMATS = ["%B %d, %Y", "%d %B %Y", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y-%m-%d", "%d %b %y", "%b %d", "%b-%y"]


class Figures:
    """One table's conventions. Each method gives a maker of one column's cells."""

    def __init__(self, rng: Random, *, financial: bool, separators: str | None = None) -> None:
        self.rng = rng
        marks = separators or rng.choice(SEPARATORS[:13] if financial else SEPARATORS)
        self.marks = str.maketrans({",": marks[0].strip("_"), ".": marks[1]})
        self.negative = rng.choice(["({})"] * (8 if financial else 1) + ["-{}", "-{}", "–{}"])
        self.nil = rng.choice(["—", "—", "-", "–", ""] if financial else ["-", "", "", "n/a", "..", "0", "–", "NA"])
        self.nil_share = rng.choice([0, 0, 0.05, 0.15, 0.45])

    def number(self, digits: float, decimals: int, negative_share: float = 0.0, spread: float = 1.0) -> Maker:
        def make() -> str:
            if self.rng.random() < self.nil_share:
                return self.nil
            text = f"{10 ** (digits - abs(self.rng.gauss(0, spread))):,.{decimals}f}".translate(self.marks)
            return self.negative.format(text) if self.rng.random() < negative_share else text

        return make

    def amount(self) -> Maker:
        return self.number(
            self.rng.uniform(2.5, 7), self.rng.choice([0, 0, 0, 1, 2, 2]), self.rng.choice([0, 0.1, 0.4])
        )

    def percent(self) -> Maker:
        number, sign = (
            self.number(2, self.rng.choice([0, 1, 1, 2]), self.rng.choice([0, 0.3]), 0.6),
            self.rng.choice(["%", "%", " %", ""]),
        )
        return lambda: text + sign if (text := number()) != self.nil else text

    def statistic(self) -> Maker:
        rng = self.rng
        first, second = (
            self.number(rng.uniform(0, 4), rng.randint(0, 3), rng.choice([0, 0, 0.3]), 0.5),
            self.number(rng.uniform(0, 2), rng.randint(1, 2), 0, 0.4),
        )
        form = rng.choice(
            ["{0}"] * 10
            + [
                "{0} ({1})",
                "{0} ({1}%)",
                "{0} ± {1}",
                "({1}–{2})",
                "{0} ({1}, {2})",
                "{1} - {2}",
                "{0}\n({1})",
                "({1})",
            ]
        )
        stars = [""] * rng.choice([3, 200]) + ["*", "**"]
        return lambda: (
            form.format(text, second() or 0, second() or 0) + rng.choice(stars)
            if (text := first()) != self.nil
            else text
        )

    def date(self) -> Maker:
        form = self.rng.choice(DATE_FORMATS)
        return lambda: (date(1995, 1, 1) + timedelta(self.rng.randrange(12000))).strftime(form)

    def code(self) -> Maker:
        form = self.rng.choice(["##.#", "##.##", "??-####", "######", "?###", "###-#####", "#", "??", "#-?", "?## ###"])
        return lambda: "".join(
            self.rng.choice({"#": "0123456789", "?": "ABCDEFGHKMPRSTX"}.get(mark, mark)) for mark in form
        )
