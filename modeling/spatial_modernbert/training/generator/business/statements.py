"""Bank statements."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from itertools import accumulate

from ....inference.names import COLUMN_LABELS
from ..canvas import LEFT
from ..flow import Flow
from ..grid import Grid, GridCell
from ..table_drawing import set_table
from .author import Author
from .heads import pairs_block, set_head, set_rows, title_block
from .invoices import period_pair
from .items import business_style
from .pairs import other_pair
from .parties import Party, bic, small_print


class Statement:
    def __init__(self, author: Author) -> None:
        self.author, rng = author, author.rng
        self.changes = [
            author.some_amount(2.2) * rng.choice([-1, -1, -1, 1])
            for _ in range(rng.choice([2, 4, 6, 9, 14, 22, 34, 50]))
        ]
        self.balances = list(accumulate(self.changes, initial=author.some_amount(3.8)))
        suffixes = {"en": (" DR", " CR"), "de": (" S", " H")}.get(author.language, (" -", " +"))
        self.suffixes, self.signed = suffixes if author.chance(0.25) else None, author.chance(0.2)
        self.period = {"start": author.date(-30), "end": author.date()}

    def money(self, amount: Decimal) -> str:
        if self.suffixes:
            return self.author.money(abs(amount)) + self.suffixes[amount >= 0]
        return self.author.money(amount, signed=self.signed)

    def balance_pair(self, label: str) -> tuple[str, str]:
        balance = self.balances[0 if label == "opening_balance" else -1]
        return self.author.pair(self.author.key(label, **self.period), self.money(balance), label)

    def transactions(self, *, with_header: bool, opens: bool, closes: bool, later: bool) -> Grid:
        author, rng, chance, mark = self.author, self.author.rng, self.author.chance, self.author.canvas.mark
        names = ["date", *["value_date"] * chance(0.3), "narrative", *["other_code"] * chance(0.25)]
        names += ["amount"] if chance(0.35) else ["debit", "credit"][:: rng.choice([1, 1, 1, -1])]
        names += ["balance"] * chance(0.75)
        labels = [name if name in COLUMN_LABELS else "description" if name == "narrative" else None for name in names]
        headers = [
            mark(author.key(f"column.{name}"), "column", label) for name, label in zip(names, labels, strict=True)
        ]
        rows = [dict(enumerate(headers))] * with_header

        def balance_row(label: str) -> dict[int, str]:
            return dict(zip((names.index("narrative"), len(names) - 1), self.balance_pair(label), strict=True))

        def carried_row(balance: Decimal) -> dict[int, str]:
            pair = author.pair(author.key("carried"), self.money(balance))
            return dict(zip((names.index("narrative"), len(names) - 1), pair, strict=True))

        carries = chance(0.4)
        rows += [balance_row("opening_balance")] if opens else [carried_row(self.balances[0])] * (carries and later)
        if later and chance(0.2):  # the end of a row that the page break split
            rows.append({names.index("narrative"): rng.choice([author.code(), author.phrase(2, 9), author.iban()])})
        extra_share, gap_share = rng.choice([0, 0.4, 1]), rng.choice([0, 0, 0, 0.4])
        full_form = author.date_form
        author.date_form = rng.choice([full_form] * 3 + ["{dd} {b}", "{dd}.{mm}.", "{mm}/{dd}"])
        for index, change in enumerate(self.changes):
            day, size = index * 30 // len(self.changes) - 30, author.money(abs(change), signed=self.signed)
            extra = f"\n{rng.choice([author.code(), author.phrase(2, 7), author.iban()])}" * chance(extra_share)
            texts = {
                "date": author.date(day) * (not index or not chance(gap_share)),
                "value_date": author.date(day + 1),
                "narrative": f"{author.say('transaction')} {author.company()}{extra}",
                "other_code": author.code("######|???|??######"),
                "amount": self.money(change),
                "debit": size * (change < 0),
                "credit": size * (change >= 0),
                "balance": self.money(self.balances[index + 1]) * (not chance(gap_share)),
            }
            rows.append({col: mark(texts[name], "item", labels[col], item=index) for col, name in enumerate(names)})
        author.date_form = full_form
        rows += [balance_row("closing_balance")] if closes else [carried_row(self.balances[-1])] * carries
        return Grid.of(
            GridCell(row, col, text, header=with_header and not row)
            for row, texts in enumerate(rows)
            for col, text in texts.items()
        )

    def set_page(self, flow: Flow) -> None:
        author, rng, chance = self.author, flow.rng, flow.chance
        bank = replace(Party.invent(author, "vendor", person_share=0), name=author.bank_name())
        number = author.code("########|##########|#### #### ####|###-######-##|XXXX####")
        account = [author.pair(author.key("account_number"), number, "account_number")] * chance(0.75)
        account += [author.pair(author.key("iban"), author.iban(), "iban")] * chance(0.55)
        account += [author.pair(author.key("bic"), bic(author), "bic")] * chance(0.35)
        account += [author.pair(author.key("bank_code"), author.code("##-##-##|########"))] * chance(0.35)
        account += [author.pair(author.key("currency"), author.currency, "currency")] * chance(0.25)
        account += [author.pair(author.key("receipt_date"), author.date())] * chance(0.3)
        account += [other_pair(author) for _ in range(rng.randint(0, 2))]
        rng.shuffle(account)
        if chance(0.7):
            account.insert(rng.randint(0, len(account)), period_pair(author, *self.period.values()))
        elif chance(0.6):
            account += [
                author.pair(author.key(f"period_{end}"), text, f"period_{end}") for end, text in self.period.items()
            ]
        turnover = [
            author.pair(author.key("turnover"), self.money(author.some_amount(3))) for _ in range(rng.randint(0, 3))
        ]
        summary = [self.balance_pair("opening_balance"), *turnover, self.balance_pair("closing_balance")]
        blocks = [pairs_block(author, pairs) for pairs in (account, summary * chance(0.6)) if pairs]
        title = title_block(author.key("bank_statement"))
        if first := chance(0.6):
            set_head(flow, author, [bank, Party.invent(author, "customer", person_share=0.6)], title, blocks)
        else:
            set_rows(flow, [title, pairs_block(author, account[:2])][: rng.randint(0, 2)])
        grid = self.transactions(
            with_header=first or chance(0.55), opens=first and chance(0.6), closes=chance(0.5), later=not first
        )
        set_table(flow, grid, business_style(flow), LEFT)
        flow.skip(1, 3)
        flow.text(author.phrase(5, 30) * chance(0.4))
        if chance(0.3):
            small_print(flow, author, replace(bank, role="other_party"))
