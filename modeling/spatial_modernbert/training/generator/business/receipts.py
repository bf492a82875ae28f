"""Till receipts."""

from __future__ import annotations

from dataclasses import replace
from decimal import ROUND_CEILING, Decimal

from ..canvas import CENTRE, LEFT, RIGHT
from ..flow import Flow
from ..grid import Grid
from ..table_drawing import set_table
from .author import Author
from .deal import ZERO, Deal
from .items import ItemTable, business_style
from .pairs import in_line
from .parties import Party, contact_pairs, registry_pair
from .totals import Line, add_to_table, set_totals, tax_summary, total_lines


def payment_lines(author: Author, deal: Deal) -> list[Line]:
    """The total is what was paid, after any rounding."""
    lines = [line for line in total_lines(author, deal, "receipt") if line[2] != "amount_due"]
    total = deal.total
    if author.chance(0.15):
        total = (deal.total * 20).quantize(Decimal(1)) / 20
        same = total == deal.total
        lines = [(key, amount, label if label != "total_amount" or same else None) for key, amount, label in lines]
        lines += [(author.key("rounding"), total - deal.total, None), (author.key("total"), total, "total_amount")]
    note = author.rng.choice([0, 1, 5, 10, 50, 100])
    tendered = (total / note).quantize(Decimal(1), ROUND_CEILING) * note if note else total
    lines += [(author.key("tendered"), tendered, None)] * author.chance(0.9)
    return lines + [(author.key("change"), tendered - total, None)] * (tendered != total or author.chance(0.4))


def set_particulars(flow: Flow, author: Author) -> None:
    rng, when = flow.rng, f" {author.time()}" * flow.chance(0.7)
    dated = in_line(author, author.pair(author.key("receipt_date"), author.date(), "invoice_date"))
    texts = [(dated if flow.chance(0.5) else author.value(author.date(), "invoice_date")) + when]
    number = author.pair(author.key("receipt_number"), author.code(), "invoice_number")
    texts += [in_line(author, number)] * flow.chance(0.75)
    for _ in range(rng.randint(0, 4)):
        value = rng.choice([author.code("#|##|###|######"), author.pick("name").split()[0]])
        texts.append(in_line(author, author.pair(author.key("till"), value)))
    rng.shuffle(texts)
    while texts:
        text = texts.pop()
        if texts and flow.font.width(f"{text}   {texts[-1]}") < flow.width and flow.chance(0.7):
            replace(flow).text(texts.pop(), align=RIGHT)
        flow.text(text)


def set_receipt(flow: Flow, author: Author) -> None:
    rng, align = flow.rng, flow.rng.choice([CENTRE] * 5 + [LEFT])
    author.case = str.upper if flow.chance(0.5) else author.case
    deal = Deal.invent(author, rng.choice([1, 1, 2, 2, 3, 4, 5, 8, 14]), included_share=0.65)
    deal, shop = replace(deal, shipping=ZERO, paid_share=ZERO), Party.invent(author, "vendor", person_share=0)

    def part() -> None:
        flow.skip(0, 0.7)
        if flow.chance(0.4):
            flow.canvas.rule(flow.left, flow.right, flow.y)
        flow.skip(0.2, 0.7)

    flow.text(shop.marked_name(author), flow.font.scaled(rng.choice([1, 1, 1.3, 1.7]), bold=flow.chance(0.5)), align)
    flow.text(shop.marked_address(author, rng.choice(["\n", ", "])) * flow.chance(0.85), align=align)
    details = contact_pairs(author, rng.randint(0, 2)) + [shop.tax_pair(author)] * flow.chance(0.6)
    details += [registry_pair(author)] * flow.chance(0.2)
    flow.text("\n".join(in_line(author, pair) for pair in details), align=align)
    part()
    flow.text(author.key("receipt") * flow.chance(0.6), flow.font.scaled(1, bold=flow.chance(0.5)), align)
    if particulars_first := flow.chance(0.7):
        set_particulars(flow, author)
    part()
    style = replace(business_style(flow), ruling=rng.choice(["none", "none", "book"]), outer_sides=False, fill=1)
    style = replace(style, striped=False, shaded_header=False, pad_y=rng.uniform(0, 0.15), figure_align=RIGHT)
    style = replace(
        style, overflowing_sections=True, overflowing_details=False, total_align=rng.choice([LEFT] * 3 + [RIGHT])
    )
    table, lines = ItemTable(author, deal, till=True, plain=flow.chance(0.15)), payment_lines(author, deal)
    if flow.chance(0.45):
        table.add_header()
    table.add_body()
    if len(table.names) > 3 and flow.chance(0.6):
        table.on_two_lines()
    if inside := flow.chance(0.4):
        add_to_table(table, lines)
    set_table(flow, Grid.of(table.cells), style, LEFT)
    part()
    if not inside:
        set_totals(flow, author, lines, style)
        part()
    if flow.chance(0.4):
        set_table(flow, tax_summary(author, deal), style, LEFT)
        part()
    if not particulars_first:
        set_particulars(flow, author)
    flow.text("\n".join(author.case(author.say("filler")) for _ in range(rng.randint(0, 2))), align=align)
