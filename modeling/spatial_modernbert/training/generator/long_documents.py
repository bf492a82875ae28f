"""Statements, invoices and reports of several pages, with the truth of their tables and line items."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import accumulate
from random import Random

from .business import LOCALES
from .business.author import Author
from .business.deal import Deal
from .business.items import business_style
from .canvas import CENTRE, RIGHT, Canvas, Font
from .content import Content
from .flow import Flow
from .page_breaks import Habits, LongTable, Paginator, Row

KINDS = ("statement", "invoice", "report")
# "Continued" under a part and over the next; a sum at the foot of a page and at the head of the next.
AT_BREAKS = {
    "en": ("Continued on next page", "(continued)", "Carried forward", "Brought forward"),
    "de": ("Fortsetzung auf der nächsten Seite", "(Fortsetzung)", "Übertrag", "Übertrag"),
    "fr": ("Suite page suivante", "(suite)", "À reporter", "Report"),
    "nl": ("Vervolg op volgende pagina", "(vervolg)", "Over te dragen", "Transport"),
    "es": ("Continúa en la página siguiente", "(continuación)", "Suma y sigue", "Suma anterior"),
    "it": ("Continua alla pagina seguente", "(segue)", "A riportare", "Riporto"),
}
MOST_ROWS = 75  # on a page


@dataclass
class LongDocument:
    habits: Habits
    canvases: list[Canvas] = field(default_factory=list)
    tables: list[LongTable] = field(default_factory=list)
    amounts: list[Decimal] = field(default_factory=list)  # of each line item; a debit is negative


class Printer:
    """One issuer's documents, all in one style."""

    def __init__(self, kind: str, rng: Random) -> None:
        self.kind, self.rng, self.document = kind, rng, LongDocument(Habits.random(rng))
        self.content = Content().in_locale(rng.choices(list(LOCALES), list(LOCALES.values()))[0])
        self.author = author = Author(Canvas(0, 0), rng, self.content)
        self.font = Font(rng.choices(["Helvetica", "Times-Roman", "Courier"], [6, 3, 1])[0], rng.uniform(7.5, 10))
        self.size, self.margin = rng.choice([(595, 842), (612, 792)]), rng.uniform(36, 60)
        self.issuer = f"{author.bank_name() if kind == 'statement' else author.company()}\n{author.pick('city')}"
        self.customer = f"{author.pick('name')}\n{author.code('##')} {author.coined_word()}\n{author.pick('city')}"
        self.small_print = f"{author.company()} - {author.say('phone')} {author.pick('phone')} - {author.iban()}"
        self.page_word, self.first_page, self.title, self.reference = author.say("page"), 0, "", ""
        self.names = self.column_names()
        self.header = [author.say(f"column.{name}") for name in self.names if kind != "report"]

    def column_names(self) -> list[str]:
        chance = self.author.chance
        if self.kind == "statement":
            sums = ["amount"] if chance(0.35) else ["debit", "credit"][:: self.rng.choice([1, 1, -1])]
            return ["date", *["value_date"] * chance(0.25), "narrative", *sums, *["balance"] * chance(0.75)]
        leading = ["position"] * chance(0.5) + ["item_code"] * chance(0.4)
        return [*leading, "description", "quantity", "unit_price", "amount"]

    def new_page(self) -> Flow:
        habits, canvases = self.document.habits, self.document.canvases
        canvases.append(canvas := Canvas(*self.size))
        left = self.margin + habits.mirror * (len(canvases) % 2 == 0)
        right = left + canvas.width - 2 * self.margin
        flow = Flow(canvas, self.content, self.rng, self.font, 1.25, left, right, 40, canvas.height - 85)
        if habits.has_footer:
            foot = replace(flow, y=canvas.height - 50, bottom=canvas.height, font=self.font.scaled(0.8))
            foot.text(f"{self.small_print}\n{self.page_word} {len(canvases) - self.first_page}", align=CENTRE)
        return flow

    def letterhead(self, flow: Flow) -> None:
        flow.text(self.issuer, flow.font.scaled(1.3, bold=True))
        flow.skip(1.5, 1.5)
        left, right = flow.split([1, 1], 20)
        left.text(self.customer * (self.kind != "report"))
        right.text(self.reference)
        flow.continue_below([left, right])
        flow.skip(2, 2)

    def turn_page(self, flow: Flow) -> Flow:
        habits, (below, above, *_) = self.document.habits, AT_BREAKS[self.author.language]
        flow.skip(0.6, 0.6)
        replace(flow, bottom=flow.canvas.height).text(below * habits.says_continued, align=RIGHT)
        flow = self.new_page()
        if habits.repeats_letterhead:
            self.letterhead(flow)
        elif habits.has_footer:
            flow.text(self.reference.split("\n")[0], align=RIGHT)
        flow.text(f"{self.title} {above}" * habits.says_continued, flow.font.scaled(1, bold=True))
        flow.skip(1, 1)
        return flow

    def sum_row(self, text: str, amount: Decimal) -> Row:
        col = self.names.index("narrative" if self.kind == "statement" else "description")
        return [text if at == col else "" for at in range(len(self.names) - 1)] + [self.author.money(amount)]

    def carried(self, amount: Decimal, at_head: bool) -> Row:
        return self.sum_row(AT_BREAKS[self.author.language][2 + at_head], amount)

    def statement(self, count: int) -> tuple[LongTable, list[Decimal]]:
        author, rng = self.author, self.rng
        self.title = author.say("bank_statement")
        self.reference = f"{author.say('account_number')}: {author.code('########')}\nIBAN: {author.iban()}"
        credit_share, extra_share = rng.choice([0.03, 0.25, 0.4]), rng.choice([0, 0.3, 0.8])
        changes = [author.some_amount(2.2) * (1 if author.chance(credit_share) else -1) for _ in range(count)]
        balances, rows = list(accumulate(changes, initial=author.some_amount(4.5))), []
        for index, change in enumerate(changes):
            extra = f"\n{rng.choice([author.code(), author.phrase(2, 6)])}" * author.chance(extra_share)
            texts = {
                "date": author.date(index // 9),
                "value_date": author.date(index // 9 + 1),
                "narrative": f"{author.say('transaction')} {author.company()}{extra}",
                "amount": author.money(change),
                "debit": author.money(-change) * (change < 0),
                "credit": author.money(change) * (change > 0),
                "balance": author.money(balances[index + 1]),
            }
            rows.append([texts[name] for name in self.names])
        table = LongTable(self.header, rows, self.names.index("narrative"))
        if "balance" in self.names:
            table.carried = lambda done, at_head: self.carried(balances[done], at_head)
        return table, changes

    def invoice(self, count: int) -> tuple[LongTable, list[Decimal]]:
        author = self.author
        items = [replace(item, discount_rate=Decimal(0)) for item in Deal.invent(author, count).items]
        self.title = author.say("invoice")
        self.reference = (
            f"{author.say('invoice_number')}: {author.code()}\n{author.say('invoice_date')}: {author.date()}"
        )
        detail_share, rows = self.rng.choice([0, 0.3, 0.8]), []
        for index, item in enumerate(items):
            texts = {
                "position": str(index + 1),
                "item_code": author.code("??-####"),
                "description": author.product() + f"\n{author.phrase(2, 9)}" * author.chance(detail_share),
                "quantity": author.number(item.quantity, 2 * bool(item.quantity % 1)),
                "unit_price": author.money(item.price),
                "amount": author.money(item.amount),
            }
            rows.append([texts[name] for name in self.names])
        sums = list(accumulate((item.amount for item in items), initial=Decimal(0)))
        rows.append(self.sum_row(author.say("total"), sums[-1]))
        text_col = self.names.index("description")
        table = LongTable(self.header, rows, text_col, lambda done, at_head: self.carried(sums[done], at_head), 1)
        return table, [item.amount for item in items]

    def report(self, count: int) -> tuple[LongTable, list[Decimal]]:
        """A later table differs from the one before in its title, or else in its years."""
        author, rng = self.author, self.rng
        if not self.header or author.chance(0.4):
            year, columns = int(self.header[1]) - 5 if self.header else 2025, len(self.header) or rng.randint(3, 6)
            self.title = author.phrase(2, 6) * (not self.header)
            self.header = [author.say("column.description"), *(str(year - back) for back in range(columns - 1))]
        else:
            self.title = author.phrase(2, 6)
        rows = [
            [author.phrase(1, rng.choice([4, 4, 14])), *(author.money(author.some_amount(3)) for _ in self.header[1:])]
            for _ in range(count)
        ]
        return LongTable(self.header, rows, 0), []

    def add(self, rows: int, most_pages: int) -> None:
        document = self.document
        table, amounts = getattr(self, self.kind)(rows)
        start = len(document.canvases)
        self.first_page = start * (self.kind != "report")
        flow = self.new_page()
        if not start or self.kind != "report" or document.habits.repeats_letterhead:
            self.letterhead(flow)
        flow.text(self.title, flow.font.scaled(1.3, bold=True))
        flow.skip(1, 1)
        if not start:
            self.style = business_style(flow)
        Paginator(table, document.habits, self.style, flow).set_pages(flow, self.turn_page, most_pages)
        table.pages = list(range(start + 1, len(document.canvases) + 1))
        document.tables.append(table)
        document.amounts += amounts[: len(table.rows)]


def long_statement(seed: int, pages: int) -> LongDocument:
    printer = Printer("statement", Random(f"statement {seed}"))
    printer.add(MOST_ROWS * pages, pages)
    return printer.document


def short_document(seed: int) -> LongDocument:
    """Of each kind in turn. Every other one holds two tables that look alike, the second from the top of a page."""
    printer = Printer(KINDS[seed % len(KINDS)], rng := Random(f"short {seed}"))
    for _ in range(1 + seed % 2):
        printer.add(rng.randint(25, 70), 9)
    return printer.document
