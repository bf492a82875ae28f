"""The tables of invoices, orders and statements."""

from __future__ import annotations

from functools import partial
from random import Random

from .business_words import spellings
from .content import Content
from .figures import Figures, Maker
from .grid import Grid, GridCell

ITEM_COLUMNS = {
    "position": 0.35,
    "code": 0.4,
    "date": 0.08,
    "description": 1,
    "quantity": 0.9,
    "unit": 0.25,
    "price": 0.9,
    "rate": 0.45,
    "amount": 1,
}
STATEMENT_COLUMNS = {"date": 1, "code": 0.25, "description": 1, "debit": 1, "credit": 0.8, "balance": 0.85}


class BusinessGrids:
    """One document's language and way of writing money."""

    def __init__(self, rng: Random, content: Content) -> None:
        self.rng, self.content = rng, content
        english = content.locale.startswith("en")
        self.figures = Figures(
            rng,
            financial=False,
            separators=rng.choice([",.", ",.", "_."] if english else [".,", ".,", " ,", "_,", "'."]),
        )
        self.figures.nil_share = 0
        self.figures.negative = rng.choice(["-{}", "-{}", "{}-", "({})", "{} CR"])
        self.form = rng.choice(
            ["{}"] * 4 + (["${}", "$ {}", "£{}", "{} USD", "Rs {}"] if english else ["{} €", "{} €", "€ {}", "{} EUR"])
        )
        self.number = self.figures.number(rng.uniform(2.5, 5), 2, rng.choice([0, 0, 0.15]))

    def word(self, term: str) -> str:
        return self.rng.choice(spellings(self.content.locale, term))

    def money(self, missing: float = 0.0) -> str:
        return "" if self.rng.random() < missing else self.form.format(self.number())

    def detail(self) -> str:
        """A line under an item's name."""
        rng, figures = self.rng, self.figures
        options = [
            self.content.phrase(rng, 2, 14),
            self.content.phrase(rng, 2, 6),
            f"{self.word('code_key')}: {figures.code()()}",
            f"{self.word('date_key')}: {figures.date()()}",
            f"{self.word('rate')}: {self.money()}",
        ]
        return rng.choice(options)

    def items(self) -> Grid:
        rng, figures, statement = self.rng, self.figures, self.rng.random() < 0.25
        columns = [
            name for name, share in (STATEMENT_COLUMNS if statement else ITEM_COLUMNS).items() if rng.random() < share
        ]
        if "quantity" in columns and rng.random() < 0.2:
            columns.insert(int(columns[0] == "position"), columns.pop(columns.index("quantity")))
        details, gaps = rng.choice([0, 0.3, 0.7, 1]), rng.choice([0, 0, 0, 0.25])
        quantity = rng.choice(["{}", "{}", "{}.00", "{}.000"]).translate(figures.marks) + (" " + self.word("units")) * (
            "unit" not in columns and rng.random() < 0.3
        )
        rate, code, positions = (
            rng.choice(["{}%", "{} %", "{}.0", "{}.00%"]).translate(figures.marks),
            figures.code(),
            iter(range(1, 999)),
        )
        two_codes, subject = (
            rng.random() < 0.15,
            partial(self.content.pick, rng, "company") if statement else partial(self.content.product, rng),
        )
        makers: dict[str, Maker] = {
            "position": lambda: str(next(positions)),
            "code": lambda: code() + f"\n{rng.randrange(10**12, 10**13)}" * two_codes,
            "date": figures.date(),
            "description": lambda: "\n".join(
                [subject(), *(self.detail() for _ in range(rng.choice([1, 1, 2, 4]) * (rng.random() < details)))]
            ),
            "quantity": lambda: quantity.format(rng.choice([1, 1, 1, 2, 3, 5, 10, 24, 150])),
            "unit": partial(self.word, "units"),
            "rate": lambda: rate.format(rng.choice([0, 5, 7, 19, 20, 21])),
        }
        cells = [GridCell(0, col, self.word(name), header=True) for col, name in enumerate(columns)]
        rows = rng.choice([8, 14, 25, 50] if statement else [1, 1, 2, 2, 3, 4, 5, 7, 12, 25])
        for row in range(1, rows + 1):
            empty = {rng.choice(["debit", "credit", "credit"])} if "credit" in columns else set()
            empty |= {"price", "amount", "rate", "balance", "date"} if rng.random() < gaps else set()
            cells += [
                GridCell(row, col, makers.get(name, self.money)())
                for col, name in enumerate(columns)
                if name not in empty or row == 1
            ]
        if len(columns) > 2 and rng.random() < 0.3:
            label_col = rng.choice([columns.index("description"), len(columns) - 2])
            for row, label in enumerate(self.total_labels(), rows + 1):
                cells += [
                    GridCell(row, label_col, label, total=True),
                    GridCell(row, len(columns) - 1, self.money(), total=True),
                ]
        return Grid.of(cells)

    def total_labels(self) -> list[str]:
        labels, colon = spellings(self.content.locale, "total"), self.rng.choice(["", "", ":"])
        return [labels[index] + colon for index in sorted(self.rng.sample(range(len(labels)), self.rng.randint(2, 6)))]

    def totals(self) -> Grid:
        labels = self.total_labels()
        last = len(labels) - 1
        return Grid.of(
            GridCell(row, col, text, total=row == last)
            for row, label in enumerate(labels)
            for col, text in enumerate((label, self.money()))
        )

    def tax_summary(self) -> Grid:
        headers = [
            self.word("rate"),
            *(self.word(self.rng.choice(["amount", "total"])) for _ in range(self.rng.randint(2, 4))),
        ]
        cells = [GridCell(0, col, text, header=True) for col, text in enumerate(headers)]
        for row in range(1, self.rng.randint(2, 4)):
            cells += [
                GridCell(row, col, self.money() if col else f"{self.rng.randint(0, 25)}%")
                for col in range(len(headers))
            ]
        return Grid.of(cells)
