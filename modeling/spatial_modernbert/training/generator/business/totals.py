"""Totals and summaries of tax, in and outside the table of items."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from ..canvas import LEFT, RIGHT
from ..flow import Flow
from ..grid import Grid, GridCell
from ..style import TableStyle
from ..table_drawing import set_table
from .author import Author, Pair, cents
from .deal import Deal
from .items import ItemTable
from .pairs import in_line

Line = tuple[str, Decimal, str | None]  # key, amount, label


def tax_lines(author: Author, deal: Deal) -> list[Line]:
    """The tax at one rate of several is not the document's tax."""
    term, by_rate = "tax_included" if deal.tax_included and author.chance(0.7) else "tax", deal.by_rate
    form = author.rng.choice(
        ["{0} {1}", "{0} {1}", "{1} {0}", "{0} ({1})", "{0} @ {1}", "{0} {1} ({2})", "{0} {1} x {2}"]
    )
    name, decimals = author.key(term), author.rng.choice([0, 0, 0, 1, 2])
    lines: list[Line] = [
        (
            form.format(name, author.percent(rate, decimals), author.money(net)),
            tax,
            None if len(by_rate) > 1 else "tax_amount",
        )
        for rate, (net, tax) in by_rate.items()
    ]
    whole: Line = (author.key("tax_total"), deal.tax, "tax_amount")
    if author.content.locale == "en_IN" and author.chance(0.5):
        lines = [(part, deal.tax / 2, None) for part in ("CGST", "SGST")]
    return [whole] if author.chance(0.45) else lines + [whole] * (len(lines) > 1 and author.chance(0.5))


def total_lines(author: Author, deal: Deal, kind: str) -> list[Line]:
    """`subtotal` is the last sum before tax. A lone amount to pay is the total."""
    key, chance = author.key, author.chance
    changes: list[Line] = [
        (key("discount"), deal.discount * author.rng.choice([-1, -1, 1]), "discount"),
        (key("shipping"), deal.shipping, "shipping"),
        (key("fee"), deal.fee, None),
    ]
    with_zeros = chance(0.12)
    changes = [line for line in changes if line[1] or (with_zeros and chance(0.7))]
    net: Line = (key("subtotal"), deal.net, "subtotal")
    taxes = tax_lines(author, deal) * (bool(deal.tax) or chance(0.5))
    total_term = "order_total" if kind == "purchase_order" else "total" if deal.paid or chance(0.8) else "amount_due"
    total: Line = (key(total_term), deal.total, "total_amount")
    if deal.tax_included:
        lines = [(key("lines_total"), deal.lines_total, None)] * (bool(changes) or chance(0.4)) + changes
        included = [net] * chance(0.55) + taxes * chance(0.85)
        lines += [total, *included] if chance(0.6) else [*included, total]
    elif changes and chance(0.55):
        same = deal.lines_total == deal.net
        lines = [(key("lines_total"), deal.lines_total, "subtotal" if same else None), *changes, net, *taxes, total]
    elif changes:
        middle = changes + taxes if chance(0.7) else taxes + changes
        lines = [(key("lines_total"), deal.lines_total, "subtotal"), *middle, total]
    else:
        lines = [net] * (bool(taxes) or chance(0.5)) + taxes + [total]
    if kind != "purchase_order" and total_term == "total" and (deal.paid or chance(0.2)):
        lines += [(key("paid"), deal.paid * author.rng.choice([-1, 1]), None)] * (bool(deal.paid) or chance(0.5))
        lines += [(key("amount_due"), deal.due, "amount_due")] * (bool(deal.due) or chance(0.6))
    if chance(0.1):
        lines.insert(author.rng.choice([0, len(lines)]), (key("other_amount"), author.some_amount(), None))
    return lines


def lines_to_pairs(author: Author, lines: list[Line]) -> list[Pair]:
    signed, last_signed = author.chance(0.55), author.chance(0.4)
    return [
        author.pair(key, author.money(amount, signed=signed or (last_signed and label == "total_amount")), label)
        for key, amount, label in lines
    ]


def add_to_table(table: ItemTable, lines: list[Line]) -> None:
    author, col = table.author, table.lane_of("gross_amount" if "gross_amount" in table.names else "amount")
    key_col = author.rng.choice([table.text_lane, col - 1, col - 1, max(col - 2, 0)])
    for key, value in lines_to_pairs(author, lines):
        row = len(table.rows)
        key_cell = GridCell(row, key_col, key + author.colon, col_span=col - key_col, total=True)
        table.rows.append([key_cell, GridCell(row, col, value, total=True)])


def add_column_sums(table: ItemTable) -> None:
    """One row that sums each column. Its figures are fields unless the whole deal has further charges."""
    author, deal = table.author, table.deal
    key = author.canvas.mark(author.key("order_total"), "key")
    sums = {"amount": (deal.lines_total, "total_amount" if deal.tax_included else "subtotal")}
    sums |= {"tax_amount": (deal.tax, "tax_amount"), "gross_amount": (deal.total, "total_amount")}
    final = not (deal.discount or deal.shipping or deal.fee)
    texts = {table.text_lane: key} | {
        table.lane_of(name): author.value(author.money(amount, signed=table.signed), label if final else None, key)
        for name, (amount, label) in sums.items()
        if name in table.names
    }
    if "quantity" in table.names and author.chance(0.5):
        texts[table.lane_of("quantity")] = author.number(sum(item.quantity for item in deal.items), 0)
    table.add_row(texts, total=True)


def tax_summary(author: Author, deal: Deal, *, whole: bool = False) -> Grid:
    """A labelled table, but no line items. Its sums, or its only row, are the document's.

    `whole` gives it a column for every step from the goods' value to the total.
    """
    mark, by_rate = author.canvas.mark, deal.by_rate
    names = author.rng.choice([["tax_rate", "tax_base", "tax_amount"]] * 2 + [["tax_base", "tax_rate", "tax_amount"]])
    names = ["other_code"] * author.chance(0.25) + names + ["gross_amount"] * (whole or author.chance(0.35))
    steps = {"lines_total": deal.lines_total, "discount": -deal.discount, "shipping": deal.shipping, "fee": deal.fee}
    leading = [
        name
        for name in steps
        if (whole and name != "lines_total" and steps[name]) or author.chance(0.6 if whole else 0.08)
    ]
    if leading:
        names.insert(author.rng.randint(0, 2), names.pop(names.index("tax_rate")))
        names[names.index("tax_base") : names.index("tax_base")] = leading
    terms = {name: name if name in steps else f"column.{name}" for name in names}
    terms |= {"tax_base": "subtotal", "tax_amount": "tax_total", "gross_amount": "total"} if author.chance(0.3) else {}
    labels = {"tax_rate": "tax_rate", "tax_base": "amount", "tax_amount": "tax_amount"}
    fields = {"tax_base": "subtotal", "tax_amount": "tax_amount", "gross_amount": "total_amount"}
    cells = [
        GridCell(0, col, mark(author.key(terms[name]), "column", labels.get(name)), header=True)
        for col, name in enumerate(names)
    ]
    signed, bare, decimals = author.chance(0.3), author.chance(0.3), author.rng.choice([0, 0, 1, 2])
    rows = [
        *by_rate.items(),
        *[(None, (deal.net, deal.tax))] * author.chance(max(whole, 0.45) if len(by_rate) > 1 else 0.2),
    ]
    for row, (rate, (net, tax)) in enumerate(rows, 1):
        amounts = {"tax_base": net, "tax_amount": tax, "gross_amount": net + tax}
        for col, name in enumerate(names):
            if name in amounts:
                text = author.money(amounts[name], signed=signed)
                is_sum = rate is None or len(by_rate) == 1
                text = author.value(text, fields[name]) if is_sum else mark(text, "column", labels.get(name))
            elif name in steps:
                share = net / deal.net if deal.net else 0
                text = author.money(steps[name] * share, signed=signed) * bool(steps[name] or author.chance(0.4))
            elif rate is None:
                text = author.key("order_total") * (col == 0 and author.chance(0.8))
            elif name == "tax_rate":
                text = mark(author.percent(rate, decimals, bare=bare), "column", name)
            else:
                text = author.rng.choice([author.say("tax"), author.code("?|#|S")])
            cells.append(GridCell(row, col, text, total=rate is None))
    return Grid.of(cells)


def charges_table(author: Author, deal: Deal) -> Grid:
    """Discounts and charges on the whole deal. It looks like a table of items and is none."""
    rng = author.rng
    names = ["description", *rng.sample(["tax_base", "discount", "tax_rate"], rng.randint(1, 3)), "amount"]
    names = ["other_code"] * author.chance(0.3) + names
    if "tax_rate" in names and author.chance(0.4):
        names.append(names.pop(names.index("tax_rate")))
    rows = [[author.key(f"column.{name}") for name in names]] * author.chance(0.5)
    has_header, base, decimals = bool(rows), author.money(deal.lines_total), rng.choice([0, 2])
    rate_forms = ["{0}", "{0} x {1}", "{0} ({1})", f"{{0}} {author.say('of')} {{1}} {author.currency}"]
    rate_form, with_reasons = "{0}" if "tax_base" in names else rng.choice(rate_forms), author.chance(0.5)
    for term, amount in (("discount", -deal.discount), ("shipping", deal.shipping), ("fee", deal.fee)):
        name, weights = author.key(term), [rng.randint(1, 5) for _ in range(rng.choice([1, 1, 2, 3, 4]))]
        parts = [cents(amount * weight / sum(weights)) for weight in weights[1:]]
        for part in [amount - sum(parts), *parts] if amount else ():
            texts = {
                "other_code": author.code("##|###|??|???"),
                "description": f"{name}{author.colon or ':'} {author.phrase(1, 3)}" if with_reasons else name,
                "tax_base": base,
                "discount": rate_form.format(author.percent(Decimal(rng.randint(1, 10)), decimals), base),
                "tax_rate": author.percent(deal.items[0].tax_rate, decimals),
                # One part of a discount is not the document's discount.
                "amount": author.value(author.money(part), None if term == "fee" or parts else term),
            }
            rows.append([texts[column] for column in names])
    return Grid.of(
        GridCell(row, col, text, header=has_header and not row)
        for row, texts in enumerate(rows)
        for col, text in enumerate(texts)
    )


def set_totals(flow: Flow, author: Author, lines: list[Line], style: TableStyle) -> None:
    """Down the page or across it, as a table; or as plain lines."""
    rng, pairs = flow.rng, lines_to_pairs(author, lines)
    style = replace(style, ruling=rng.choice([style.ruling, "none", "none", "accounts"]), overflowing_details=False)
    style = replace(style, fill=rng.choice([1, rng.random()]), stub_align=style.total_align, stub_share=0.9)
    if len(pairs) < 2 or flow.chance(0.15):
        align = rng.choice([LEFT, LEFT, RIGHT, None])
        for key, value in pairs:
            font = flow.font.scaled(rng.choice([1, 1, 1.2]), bold=flow.chance(0.4))
            if align is None:
                replace(flow).text(value, font, RIGHT)
            flow.text(key if align is None else in_line(author, (key, value)), font, align or LEFT)
    elif flow.width > 7 * flow.font.size * len(pairs) and flow.chance(0.35):
        cells = [GridCell(row, col, pair[row], header=not row) for col, pair in enumerate(pairs) for row in (0, 1)]
        set_table(flow, Grid.of(cells), replace(style, ruling=rng.choice(["grid", "book"]), stub_share=0), RIGHT)
    else:
        currency = author.currency * flow.chance(0.1)
        cells = [
            GridCell(
                row, col, text, total=line[2] in ("total_amount", "amount_due"), kind="content" if col else "row_header"
            )
            for row, ((key, value), line) in enumerate(zip(pairs, lines, strict=True))
            for col, text in enumerate((key + author.colon, currency * flow.chance(0.7), value))
        ]
        set_table(flow, Grid.of(cells), style, RIGHT)
