"""The table of line items."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from ....inference.names import COLUMN_LABELS
from ..canvas import CENTRE, LEFT, RIGHT
from ..flow import Flow
from ..grid import GridCell
from ..style import BOTTOM, MIDDLE, TOP, TableStyle
from .author import ITEM_CODE_FORMS, Author, cents
from .deal import ZERO, Deal, Item
from .vocabulary import choose

# The usual order, with the share of tables that have each column.
COLUMNS = {
    "position": 0.38,
    "barcode": 0.09,
    "item_code": 0.45,
    "other_code": 0.1,
    "date": 0.07,
    "description": 1,
    "hsn": 0.01,
    "quantity": 0.93,
    "unit": 0.5,
    "other_quantity": 0.1,
    "mrp": 0.02,
    "list_price": 0.07,
    "unit_price": 0.92,
    "discount": 0.06,
    "tax_rate": 0.55,
    "tax_amount": 0.1,
    "amount": 1,
    "gross_amount": 0.08,
}
INDIAN_COLUMNS = COLUMNS | {"hsn": 0.9, "mrp": 0.55, "tax_rate": 0.85, "tax_amount": 0.65, "gross_amount": 0.45}
CROWDED_COLUMNS = {"barcode": 0.6, "item_code": 0.85, "other_code": 0.6, "other_quantity": 0.4, "list_price": 0.4}
CROWDED_COLUMNS |= {"discount": 0.3, "tax_rate": 0.9, "unit": 0.8}
TILL_COLUMNS = {"item_code": 0.3, "description": 1, "quantity": 0.8, "unit_price": 0.55, "amount": 1}
# (chance, column, the column that it goes before); None is the end.
MOVES = [
    (0.2, "quantity", "first"),
    (0.2, "unit_price", "quantity"),
    (0.15, "tax_rate", "unit_price"),
    (0.06, "tax_rate", "quantity"),
    (0.2, "tax_rate", None),
    (0.1, "item_code", "quantity"),
    (0.6, "barcode", "description"),
    (0.2, "other_code", "item_code"),
]


def business_style(flow: Flow) -> TableStyle:
    rng = flow.rng
    style = TableStyle.random(rng, financial=False, wordy=False)
    ruling = rng.choices(["grid", "rows", "columns", "book", "none"], [22, 25, 10, 31, 12])[0]
    return replace(
        style,
        ruling=ruling,
        outer_sides=ruling in ("grid", "columns") or flow.chance(0.1),
        pad_y=style.pad_y + rng.choice([0, 0.2, 0.4]),
        fill=rng.choice([1, 1, 1, rng.random()]),
        stub_share=rng.choice([0, rng.random(), 0.95]),
        figure_align=rng.choice([RIGHT] * 6 + [CENTRE, LEFT]),
        text_align=LEFT,
        header_align=rng.choice([None, None, None, CENTRE, LEFT]),
        body_valign=rng.choice([TOP, MIDDLE]) if ruling in ("grid", "rows") and flow.chance(0.6) else TOP,
        header_valign=rng.choice([TOP, style.header_valign, BOTTOM]),
        total_align=rng.choice([LEFT, RIGHT]),
        indent=rng.uniform(0.6, 2),
        sideways_header=False,
        footnote_share=0,
        justified=False,
        overflowing_sections=ruling in ("book", "none", "rows"),
        overflowing_details=ruling in ("book", "none", "rows") and flow.chance(0.35),
    )


def choose_columns(author: Author, deal: Deal, shares: dict[str, float]) -> list[str]:
    names = [name for name, share in shares.items() if author.chance(share)]
    if "discount" not in names and any(item.discount_rate for item in deal.items):
        names.insert(names.index("tax_rate" if "tax_rate" in names else "amount"), "discount")
    for share, name, before in MOVES:
        if name in names and before in (*names, "first", None) and author.chance(share):
            names.remove(name)
            first = int(names[0] == "position")
            names.insert(len(names) if before is None else first if before == "first" else names.index(before), name)
    if "unit" in names:
        names.remove("unit")
        if "quantity" in names:
            names.insert(names.index("quantity") + author.chance(0.82), "unit")
    needs = {"list_price": "unit_price", "other_quantity": "quantity"}
    unwanted = ("gross_amount", "tax_amount") if deal.tax_included else ()
    return [name for name in names if needs.get(name, name) in names and name not in unwanted]


class ItemTable:
    """`lanes` are the printed columns. One may hold several things: a code over a name, a unit after a quantity."""

    def __init__(self, author: Author, deal: Deal, *, till: bool = False, plain: bool = False) -> None:
        self.author, self.deal, self.till = author, deal, till
        rng, chance = author.rng, author.chance
        shares = TILL_COLUMNS if till else INDIAN_COLUMNS if author.content.locale == "en_IN" else COLUMNS
        shares = shares | CROWDED_COLUMNS if author.crowded and not till else shares
        self.names = ["description", "amount"] if plain else choose_columns(author, deal, shares)
        if "tax_rate" in self.names and "hsn" in self.names and chance(0.45):  # central and state tax, half each
            at, halved = self.names.index("tax_rate"), [name for name in self.names if name.startswith("tax_")]
            self.names[at:at] = [f"{part} {name}" for part in ("CGST", "SGST") for name in halved]
            self.names = [name for name in self.names if name not in halved]
        self.lanes = [[name] for name in self.names]
        self.code_form = rng.choice(["[{}] {}", "{} {}", "{} - {}", "{}\n{}", "{}\n{}", "{1}\n{2} {0}", "{1} ({0})"])
        for share, guest, host in (
            (0.55, "unit", "quantity"),
            (0.3, "item_code", "description"),
            (0.4, "barcode", "item_code"),
            (0.3, "other_code", "barcode"),
            (0.4, "other_code", "item_code"),
            (0.45, "list_price", "unit_price"),
        ):
            if [guest] in self.lanes and any(lane[0] == host for lane in self.lanes) and chance(share):
                self.lanes.remove([guest])
                self.lanes[self.lane_of(host)].append(guest)
        self.signed, self.bare_rates = chance(0.15 if till else 0.4), chance(0.3)
        self.decimals = {
            "quantity": rng.choice([0] * (30 if till else 7) + [2, 2, 2, 1, 3, 4]),
            "price": rng.choice([2] * 9 + [3, 4, 4]),
            "rate": rng.choice([0, 0, 0, 1, 2, 2]),
        }
        # A code of letters alone cannot be told from the name that it stands beside.
        forms = [
            form for form in ITEM_CODE_FORMS.split("|") if "#" in form or "_" in form or ["item_code"] in self.lanes
        ]
        self.code_forms = "|".join(rng.sample(forms, rng.choice([1, 1, 3])))
        self.units = [author.say("units") for _ in range(rng.choice([1, 2, 4]))]
        self.detail_share = rng.choice([0, 0, 0, 0.15] if till else [0.7, 1] if author.crowded else [0, 0, 0.3, 0.7, 1])
        self.drops = [int(chance(0.6) and lane[0] in ("item_code", "description")) for lane in self.lanes]
        self.drops, self.stack_order = self.drops if chance(0.13) else [], rng.choice([1, -1])
        self.details_apart, self.small_details = chance(0.15), chance(0.45)
        self.with_attributes = not till and chance(0.25 if author.crowded else 0.02)
        self.times = choose("{|||x| x| X| @}", rng) if till else ""
        self.position_form, self.discount_as_amount = rng.choice(["{}"] * 5 + ["{}.", "{}0", "{:03}"]), chance(0.3)
        self.keyed_codes, self.gap_share = chance(0.45), rng.choice([0, 0, 0, 0.2])
        self.text_lane = next(index for index, lane in enumerate(self.lanes) if "description" in lane)
        self.short_keys = (
            {
                name: author.say(f"column.{'net_price' if name == 'unit_price' else name}")
                if chance(0.7) or "price" in name
                else author.code("??|???|?-??")
                for name in COLUMNS
            }
            if self.keyed_codes
            else {}
        )
        self.rows: list[list[GridCell]] = []

    def lane_of(self, name: str) -> int:
        return next(index for index, lane in enumerate(self.lanes) if name in lane)

    def label(self, name: str) -> str | None:
        """A barcode is the item's code only where the table has no other."""
        name = "item_code" if name == "barcode" and "item_code" not in self.names else name.split()[-1]
        return name if name in COLUMN_LABELS else None

    def add_row(self, texts: dict[int, str], **options: int) -> None:
        self.rows.append([GridCell(len(self.rows), col, text, **options) for col, text in texts.items()])  # type: ignore[arg-type]

    def add_header(self) -> None:
        author, texts = self.author, {}
        suffix = (
            f" {author.rng.choice(['({})', '{}', 'in {}']).format(author.rng.choice([author.currency, author.sign]))}"
        )
        suffix *= not self.signed and author.chance(0.25)
        for col, lane in enumerate(self.lanes):
            stacked = lane[0] != "quantity" and (lane[0] != "description" or self.code_form == "{}\n{}")
            headers = []
            for name in (
                lane[:: -1 if lane[0] in ("description", "unit_price") else self.stack_order] if stacked else lane[:1]
            ):
                term = "gross_amount" if name == "amount" and self.deal.tax_included and author.chance(0.5) else name
                text = (
                    author.key(f"column.{term}")
                    if " " not in name
                    else f"{name[:4]} {'%' if 'rate' in name else 'Amt'}"
                )
                if name == "unit_price" and "list_price" in self.names and author.chance(0.7):
                    text = author.key("column.net_price")
                elif name == "list_price" and author.chance(0.3):
                    text = author.say("column.price")
                text += suffix * name.endswith(("amount", "price"))
                if name == "barcode" and "item_code" in self.names and author.chance(0.2):
                    text = author.key("column.item_code")
                headers.append(author.canvas.mark(text, "column", self.label(lane[0])))
            texts[col] = "\n".join(headers)
        self.add_row(texts, header=True)

    def printed(self, name: str, item: Item, position: int) -> str:
        author, decimals = self.author, self.decimals
        halves = 1 + (" " in name)
        discount = cents(item.quantity * item.price) - item.amount
        amounts = {
            "amount": item.amount,
            "tax_amount": cents(item.tax / halves),
            "gross_amount": item.amount + item.tax,
        }
        amounts |= {"discount": discount * self.stack_order} if self.discount_as_amount else {}
        prices = {"unit_price": Decimal(1), "mrp": Decimal("1.4"), "list_price": Decimal("1.1")}
        rates = {"tax_rate": item.tax_rate / halves, "discount": item.discount_rate}
        name = name.split()[-1]
        if name in amounts:
            return author.money(amounts[name], signed=self.signed)
        if name in prices:
            return author.money(item.price * prices[name], signed=self.signed, decimals=decimals["price"])
        if name in rates:
            blank = name == "discount" and not item.discount_rate and self.bare_rates
            return "" if blank else author.percent(rates[name], decimals["rate"], bare=self.bare_rates)
        if name == "quantity":
            return author.number(item.quantity, max(decimals["quantity"], 2 * bool(item.quantity % 1))) + self.times
        codes = {
            "item_code": self.code_forms,
            "barcode": "4############|#############|############",
            "other_code": "?####|???|##-###|????|???####|#########|||",
            "hsn": "####|########|######",
            "other_quantity": "1|1|1|6|12|0|20",
        }
        makers = {
            "position": lambda: self.position_form.format(position),
            "date": author.some_date,
            "unit": lambda: author.rng.choice(self.units),
            "description": lambda: " ".join(author.product().split()[: 4 if self.till else None]),
        }
        return author.code(codes[name]) if name in codes else makers[name]()

    def detail(self) -> str:
        """A line under an item's name. Its figures are none of the item's."""
        author, rng = self.author, self.author.rng

        def keyed() -> str:
            money = author.money(author.some_amount(1), signed=author.chance(0.5), decimals=self.decimals["price"])
            values = [author.code(), author.some_date(), money, money, author.phrase(1, 2), author.percent(Decimal(5))]
            return f"{author.say('detail')}{author.colon or ':'} {rng.choice(values)}"

        options = [author.phrase(2, 18), author.phrase(2, 6), keyed(), keyed(), f"{keyed()} {keyed()}"]
        return rng.choice([*options, f"{author.some_date()} - {author.some_date()}", f"- {author.product()}"])

    def add_item(self, item: Item, position: int, *, child: bool = False) -> None:
        author, mark = self.author, self.author.canvas.mark
        left_out = {"position", "unit_price", "item_code", "barcode"} if child else set()
        left_out |= {name for name in self.names if name != "description" and author.chance(self.gap_share / 2)}
        left_out -= {"discount"} if item.discount_rate else set()  # or the line would not multiply out
        parts = {}
        for name in self.names:
            text = "" if name in left_out - {"amount"} else self.printed(name, item, position)
            role = "column" if " " in name else "item"  # half the tax would pass for the whole
            parts[name] = mark(text, role, self.label(name), item=position, small=child and self.small_details)
        count = author.rng.choice([1, 1, 1, 1, 2, 2, 3, 4, 7]) * author.chance(self.detail_share)
        details = "\n".join(self.detail() for _ in range(count))
        details = mark(details, "item", "description", item=position, small=self.small_details)
        texts = {}
        for col, lane in enumerate(self.lanes):
            filled = [parts[name] for name in lane if parts[name]]
            if lane[0] == "description" and len(filled) == 2:
                texts[col] = self.code_form.format(filled[1], filled[0], author.say("column.item_code") + ":")
            elif lane[0] == "quantity":
                texts[col] = " ".join(filled)
            elif len(lane) > 1 and self.keyed_codes:
                lines = [f"{self.short_keys[name]}: {parts[name]}" for name in lane if parts[name]]
                rebate = f"{self.short_keys['discount']}: {author.money(item.price / 10)}"
                lines[1:1] = [rebate] * (lane[0] == "unit_price" and author.chance(0.5))
                texts[col] = "\n".join(lines[:: -1 if lane[0] == "unit_price" else self.stack_order])
            else:
                order = -1 if lane[0] == "unit_price" else self.stack_order  # the net price follows the list price
                texts[col] = "\n".join(filled[::order])
        if details and not self.details_apart:
            texts[self.text_lane] += "\n" + details
        self.add_row(texts, indent=int(child and not self.text_lane))
        self.rows[-1] = [
            replace(cell, drop=drop) for cell, drop in zip(self.rows[-1], self.drops, strict=False)
        ] or self.rows[-1]
        if details and self.details_apart:
            self.add_row({self.text_lane: details}, col_span=len(self.lanes) - self.text_lane)
        if self.with_attributes and author.chance(0.7):  # a row of further particulars, across the columns
            self.add_row(
                {col: self.detail() for col in range(0, len(self.lanes) - 1, 2) if author.chance(0.7)}, col_span=2
            )

    def add_bundle_parts(self, item: Item) -> None:
        """What an item consists of. These rows have a quantity and no price, and are no items."""
        author, small = self.author, self.author.chance(0.6)
        names = ["description", "quantity", *(name for name in ("item_code", "barcode", "unit") if author.chance(0.5))]
        lanes = {self.lane_of(name): name for name in reversed(names) if name in self.names}
        for _ in range(author.rng.randint(1, 4)):
            part = replace(item, quantity=Decimal(author.rng.choice([1, 1, 2, 6, 10, 24])))
            texts = {col: self.printed(name, part, 0) for col, name in sorted(lanes.items())}
            self.add_row({col: author.canvas.mark(text, "", small=small) for col, text in texts.items()})

    def add_sum(self, term: str, amount: Decimal) -> None:
        """A row that is no item and no field, such as a section's total."""
        col = self.lane_of("amount")
        key, value = self.author.pair(self.author.key(term), self.author.money(amount, signed=self.signed))
        self.add_row({self.author.rng.choice([self.text_lane, col - 1]): key, col: value}, total=True)

    def add_body(self, *, goes_on: bool = False) -> None:
        author, items = self.author, self.deal.items
        sectioned = len(items) > 2 and not self.till and author.chance(0.15)
        summed, child_share = author.chance(0.5), 0.3 * author.chance(0.15)
        breakdown = [author.say("breakdown"), author.say("tax")] * (len(self.names) == 2 and author.chance(0.25))
        if goes_on and author.chance(0.3):
            self.add_sum("carried", author.some_amount(3))
        if goes_on and author.chance(0.2):  # the end of a row that the page break split
            self.add_row({self.text_lane: "\n".join(self.detail() for _ in range(author.rng.randint(1, 3)))})
        since, size = ZERO, author.rng.randint(2, 4)
        for index, item in enumerate(items):
            if sectioned and index % size == 0:
                self.add_row({0: author.phrase(1, 3)})
            self.add_item(item, index + 1, child=index > 0 and author.chance(child_share))
            for text, amount in zip(breakdown, (item.amount, ZERO), strict=False):
                texts = [text, author.money(amount, signed=self.signed)]
                self.add_row(
                    {col: author.canvas.mark(text, "", small=True) for col, text in enumerate(texts)}, indent=1
                )
            if child_share and "quantity" in self.names and author.chance(0.35):
                self.add_bundle_parts(item)
            since += item.amount
            if sectioned and summed and len(items) > size and (index % size == size - 1 or index == len(items) - 1):
                self.add_sum("lines_total", since)
                since = ZERO

    def on_two_lines(self) -> None:
        """Each name gets a line to itself, above or below its figures."""
        rows, self.rows, name_first = self.rows, [], self.author.chance(0.7)
        for row in rows:
            name = [cell for cell in row if cell.col == self.text_lane and len(row) > 2]
            figures = [cell for cell in row if cell not in name]
            spread = [replace(cell, col=0, col_span=len(self.lanes)) for cell in name]
            for line in filter(None, (spread, figures) if name_first else (figures, spread)):
                self.rows.append([replace(cell, row=len(self.rows)) for cell in line])

    @property
    def cells(self) -> list[GridCell]:
        return [cell for row in self.rows for cell in row]
