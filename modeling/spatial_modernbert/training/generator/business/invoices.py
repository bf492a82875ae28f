"""Invoices, credit notes and purchase orders: a whole one, or its first or last page."""

from __future__ import annotations

from dataclasses import replace

from ..canvas import LEFT, RIGHT
from ..flow import Flow
from ..grid import Grid
from ..style import TableStyle
from ..table_drawing import set_table
from .author import Author, Pair
from .deal import Deal
from .heads import Block, pairs_block, set_head, set_rows, title_block
from .items import ItemTable, business_style
from .pairs import beside, other_pair
from .parties import Party, bank_pairs, bic, registry_pair, small_print
from .totals import Line, add_column_sums, add_to_table, charges_table, set_totals, tax_summary, total_lines

PREFIXES = {"invoice": "INV|RE|R|F|FA|IN|RG", "credit_note": "CN|GS|AV|CR|NC", "purchase_order": "PO|PO|B|BC|ORD"}


class Invoice:
    def __init__(self, author: Author, kind: str) -> None:
        self.author, self.kind, self.is_order = author, kind, kind == "purchase_order"
        rng, chance = author.rng, author.chance
        count = rng.choice([1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12] * 3 + [20, 35])
        self.deal = Deal.invent(author, count, sign=-1 if kind == "credit_note" and chance(0.5) else 1)
        self.wordy = chance(0.15)  # with the prose of a letter
        self.vendor = Party.invent(author, "vendor", person_share=0.08)
        self.customer = Party.invent(author, "customer", person_share=0 if self.is_order else 0.35)
        self.issuer, self.recipient = (self.customer, self.vendor) if self.is_order else (self.vendor, self.customer)
        self.number_label, self.date_label = (
            ("po_number", "po_date") if self.is_order else ("invoice_number", "invoice_date")
        )
        self.facts = {
            "invoice_number": author.document_number(PREFIXES[kind]),
            "invoice_date": author.date(),
            "po_number": author.document_number(PREFIXES["purchase_order"]),
            "po_date": author.date(0 if self.is_order else -rng.randint(0, 30)),
            "due_date": author.date(rng.choice([0, 7, 14, 14, 30, 30, 60])),
            "delivery_date": author.date(rng.randint(0, 20) * (1 if self.is_order else -1)),
            "period_start": author.date(-30),
            "period_end": author.date(-1),
            "payment_terms": author.say("terms"),
            "payment_reference": author.code("############|#### #### #### ####|RF## #### ####|??######|###/####/#####"),
            "currency": rng.choice([author.currency] * 4 + [author.sign]),
            "amount_due": author.money(self.deal.due, signed=True),
            "iban": author.iban(),
            "bic": bic(author),
        }

    def fact(self, label: str, term: str | None = None) -> Pair:
        return self.author.pair(self.author.key(term or label), self.facts[label], label)

    def sentence(self, term: str) -> str:
        return self.author.say(term, **{label: self.author.value(text, label) for label, text in self.facts.items()})

    def title(self, *, with_number: bool, with_date: bool) -> str:
        author = self.author
        text = author.say(self.kind)
        text = (
            f"{self.issuer.marked_name(author)} {text}".replace("\n", " ")
            if author.chance(0.03) and not with_number
            else text
        )
        text = text.upper() if author.chance(0.4) else text
        if not with_number:
            return " ".join(text.upper()) if author.chance(0.1) and " " not in text else text
        signs = {
            "de": ["Nr. ", "Nr. ", "Nr.: "],
            "fr": ["n° ", "N° ", "n°", "N° : "],
            "en": ["No. ", "#", "# ", "No: "],
        }
        sign = author.rng.choice([*signs.get(author.language, ["n. ", "Nº ", "nr. "]), "", "", "# "])
        key = author.canvas.mark(f"{text} {sign}", "key")
        text = key + author.value(self.facts[self.number_label], self.number_label, key)
        return text + f" {author.say('of')} {author.value(self.facts[self.date_label], self.date_label)}" * with_date

    def optional_pairs(self) -> list[Pair]:
        author, chance = self.author, self.author.chance
        shares = {"delivery_date": 0.6, "payment_terms": 0.45, "currency": 0.25}
        if not self.is_order:
            shares = {"due_date": 0.45, "po_number": 0.4, "po_date": 0.15, "delivery_date": 0.25}
            shares |= {"payment_terms": 0.2, "payment_reference": 0.05, "currency": 0.12}
        pairs = [self.fact(label) for label, share in shares.items() if chance(share)]
        pairs += [other_pair(author) for _ in range(author.rng.choice([0, 1, 1, 2, 2, 3, 4, 8]))]
        pairs += [
            party.tax_pair(author, named=True)
            for party in (self.vendor, self.customer)
            if chance(0.07) and not self.is_order
        ]
        if chance(0.7 if self.kind == "credit_note" else 0.04):
            pairs.append(author.pair(author.key("original_invoice"), author.document_number(PREFIXES["invoice"])))
        if chance(0.1) and not self.is_order:
            pairs.append(period_pair(author, self.facts["period_start"], self.facts["period_end"]))
        if chance(0.1) and not self.is_order:
            pairs.append(self.fact("amount_due"))
        if chance(0.08):
            pairs.append(
                author.pair(author.key("other_code"), f"{author.code()} {author.say('of')} {author.some_date()}")
            )
        author.rng.shuffle(pairs)
        return pairs + [self.fact("period_start"), self.fact("period_end")] * chance(0.03)

    def set_head(self, flow: Flow) -> None:
        author, rng, chance = self.author, flow.rng, flow.chance
        number_in_title = chance(0.35)
        date_in_title, date_alone = number_in_title and chance(0.4), chance(0.14)
        main = [self.fact(self.number_label, f"{self.kind}_number")] * chance(0.15 if number_in_title else 0.96)
        main += [self.fact(self.date_label, f"{self.kind}_date")] * chance(0.1 if date_in_title or date_alone else 0.98)
        main, optional = main[:: rng.choice([1, 1, 1, -1])], self.optional_pairs()
        cut = rng.choice([len(optional), len(optional), rng.randint(0, len(optional))])
        first = main + optional[:cut] if chance(0.7) else rng.sample(main + optional[:cut], len(main) + cut)
        blocks = [pairs_block(author, pairs) for pairs in (first, optional[cut:]) if pairs]
        for _ in range(rng.randint(1, 3) * author.crowded):
            others = [other_pair(author) for _ in range(rng.randint(2, 6))]
            others += [registry_pair(author)] * chance(0.4) + [self.fact("po_number")] * (
                chance(0.3) and not self.is_order
            )
            blocks.append(pairs_block(author, rng.sample(others, len(others))))
        if date_alone:
            date = author.value(self.facts[self.date_label], self.date_label)
            line = author.say("place_date", date=date) if chance(0.5) else date
            blocks.append(lambda column, _: column.text(line, align=rng.choice([LEFT, RIGHT, RIGHT])))
        parties = [self.issuer, self.recipient]
        if chance(0.75 if self.is_order else 0.25):
            elsewhere = Party.invent(author, "ship_to", person_share=0.3)
            parties.append(rng.choice([elsewhere, replace(self.customer, role="ship_to")]))
        parties += [
            Party.invent(author, "other_party", person_share=0.3)
            for _ in range(rng.choice([0] * (1 if author.crowded else 12) + [1, 2]))
        ]
        title = self.title(with_number=number_in_title, with_date=date_in_title) * (number_in_title or chance(0.95))
        set_head(flow, author, parties, title_block(title), blocks)
        if self.wordy:
            due = [self.sentence("due_sentence")] * (not self.is_order and chance(0.4))
            flow.text(f"{author.say('filler')}\n{author.prose(*due)}")
            flow.skip(0.8, 2)
        elif chance(0.3):
            texts = [
                author.say("filler"),
                author.phrase(5, 30),
                *[self.sentence("order_sentence")] * (not self.is_order),
            ]
            flow.text("\n".join(rng.sample(texts, rng.randint(1, 2))))
            flow.skip(0.8, 2)

    def set_running_head(self, flow: Flow) -> None:
        author = self.author
        page = f"{author.say('page')} {flow.rng.choice(['2', '2/2', '2 / 3'])}"
        title = self.title(with_number=True, with_date=flow.chance(0.5))
        pairs = [self.fact(self.number_label, f"{self.kind}_number"), self.fact(self.date_label, f"{self.kind}_date")]
        blocks: list[Block] = [
            flow.rng.choice([title_block(title), pairs_block(author, pairs)]),
            lambda column, align: column.text(page, align=align),
            title_block(author.phrase(1, 3)),
            lambda column, align: column.text(self.issuer.marked_name(author), align=align),
        ]
        set_rows(flow, flow.rng.sample(blocks, flow.rng.randint(0, 3)))

    def set_items(self, flow: Flow, style: TableStyle, *, first: bool, lines: list[Line] | None) -> bool:
        """`lines` are the totals, or None on a page that the table runs off. Says whether it took them in."""
        table = ItemTable(self.author, self.deal, plain=flow.chance(0.45 if self.wordy else 0.07))
        if flow.chance(0.45 if not first or len(table.names) == 2 else 0.98):
            table.add_header()
        table.add_body(goes_on=not first)
        if len(table.names) > 4 and flow.chance(0.05):
            table.on_two_lines()
        inside = lines is not None and flow.chance(0.6 if len(table.names) == 2 else 0.22)
        if lines and inside:
            add_to_table(table, lines)
        elif lines and flow.chance(0.5 if "gross_amount" in table.names else 0.05):
            add_column_sums(table)
        elif not lines and flow.chance(0.3):
            table.add_sum("carried", self.deal.lines_total)
        set_table(flow, Grid.of(table.cells), style, LEFT)
        flow.skip(0.3, flow.rng.choice([2, 2, 3, 14]) if flow.y < flow.canvas.height - 300 else 2)
        return inside

    def set_sums(self, flow: Flow, style: TableStyle, lines: list[Line]) -> None:
        author, rng = self.author, flow.rng
        plain = replace(style, overflowing_details=False, fill=rng.random())
        if (self.deal.discount or self.deal.shipping or self.deal.fee) and flow.chance(0.45):
            set_table(flow, charges_table(author, self.deal), replace(plain, fill=rng.choice([1, plain.fill])), LEFT)
            flow.skip(1, 2.5)
        summary = rng.choice(["before", "beside", "after"]) if flow.chance(0.33) else None
        if summary == "before":
            set_table(flow, tax_summary(author, self.deal), plain, rng.choice([LEFT, RIGHT]))
            flow.skip(1, 2.5)
        if flow.chance(0.08):  # the summary of tax is all the totals there are
            set_table(flow, tax_summary(author, self.deal, whole=True), plain, RIGHT)
            summary = None
        elif summary == "after" and len(lines) > 2 and flow.chance(0.5):  # the summary stands among the totals
            set_totals(flow, author, lines[:1], style)
            set_table(flow, tax_summary(author, self.deal), plain, LEFT)
            flow.skip(0.2, 1.5)
            set_totals(flow, author, [line for line in lines[1:] if line[2] != "tax_amount" or flow.chance(0.4)], style)
            summary = None
        elif summary != "beside" and flow.chance(0.3):
            set_totals(flow, author, lines, style)
        else:
            halves = flow.split([rng.uniform(0.8, 1.5), 1], gutter=30)[:: rng.choice([1] * 9 + [-1])]
            set_totals(halves[1], author, lines, style)
            if summary == "beside":
                set_table(halves[0], tax_summary(author, self.deal), plain, LEFT)
            elif flow.chance(0.3):
                rng.choice(self.closing_blocks())(halves[0], LEFT)
            flow.continue_below(halves)
        flow.skip(1, 3)
        if summary == "after":
            set_table(flow, tax_summary(author, self.deal), plain, LEFT)
            flow.skip(1, 3)

    def closing_blocks(self) -> list[Block]:
        author, rng = self.author, self.author.rng
        texts = [author.say("filler"), author.say("filler"), author.phrase(6, 40)]
        pairs = [self.fact("payment_terms"), other_pair(author)]
        if not self.is_order:
            texts += [self.sentence(f"{name}_sentence") for name in ("due", "due", "bank", "reference")]
            pairs += [self.fact("due_date"), self.fact("due_date"), self.fact("payment_reference")]
        text = rng.choice(["\n", " "]).join(rng.sample(texts, rng.randint(1, 3)))
        blocks: list[Block] = [
            lambda column, _: column.text(text, column.font.scaled(rng.choice([1, 1, 0.8]), bold=author.chance(0.15))),
            lambda column, _: beside(column, author, rng.sample(pairs, rng.randint(1, 2))),
        ]
        return blocks + [pairs_block(author, bank_pairs(author, self.vendor))] * (not self.is_order)

    def set_page(self, flow: Flow) -> None:
        part = flow.rng.choices(["whole", "first", "last", "sums"], [72, 10, 11, 7])[0]
        first, style = part in ("whole", "first"), business_style(flow)
        (self.set_head if first else self.set_running_head)(flow)
        lines = None if part == "first" else total_lines(self.author, self.deal, self.kind)
        with_items = part != "sums" and flow.chance(0.95)
        if not (with_items and self.set_items(flow, style, first=first, lines=lines)) and lines:
            self.set_sums(flow, style, lines)
        for _ in range(flow.rng.randint(1, 3) * self.wordy):
            terms = flow.rng.sample(["due", "bank", "reference"], flow.rng.randint(0, 1) * (not self.is_order))
            flow.text(self.author.prose(*(self.sentence(f"{term}_sentence") for term in terms)))
            flow.skip(0.5, 1.5)
        if lines:
            shares = (0.65, 0.25, 0.3)
            set_rows(
                flow, [block for block, share in zip(self.closing_blocks(), shares, strict=False) if flow.chance(share)]
            )
        if flow.chance(0.06):
            font = flow.font.scaled(0.7)
            flow.canvas.write_upwards(
                font.wrap(self.author.phrase(3, 9), 280)[0], flow.left - 14, flow.rng.uniform(320, 560), font
            )
        if flow.chance(0.6):
            small_print(flow, self.author, self.issuer)


def period_pair(author: Author, start: str, end: str) -> Pair:
    key = author.canvas.mark(author.key("period"), "key")
    return key, f"{author.value(start, 'period_start', key)} {author.say('to')} {author.value(end, 'period_end', key)}"
