"""Pages laid out like invoices, orders and statements. Their addresses, keys and small print are not tables."""

from __future__ import annotations

from dataclasses import replace

from . import distractors
from .business_grids import BusinessGrids
from .business_words import LOCALES
from .canvas import CENTRE, LEFT, RIGHT
from .flow import Flow
from .style import BOTTOM, TOP, TableStyle
from .table_drawing import set_table


def address(flow: Flow, grids: BusinessGrids) -> None:
    rng, align = flow.rng, flow.rng.choice([LEFT] * 5 + [RIGHT])

    def pick(kind: str) -> str:
        return flow.content.pick(rng, kind)

    if flow.chance(0.6):
        flow.text(grids.word("party") + rng.choice(["", ":"]), flow.font.scaled(1, bold=flow.chance(0.7)), align)
    lines = [
        pick("company"),
        pick("name") * flow.chance(0.4),
        pick("street"),
        f"{pick('postcode')} {pick('city')}",
        pick("country") * flow.chance(0.4),
    ]
    flow.text("\n".join(lines), align=align)
    if flow.chance(0.35):
        flow.skip(0, 1.2)
        key_values(flow, grids, most=3)


def random_pair(flow: Flow, grids: BusinessGrids) -> tuple[str, str]:
    rng, content = flow.rng, flow.content
    pairs = [
        (grids.word("date_key"), grids.figures.date()()),
        (grids.word("code_key"), grids.figures.code()()),
        (grids.word("code_key"), f"{rng.choice(['', 'DE', 'INV-', 'R'])}{rng.randrange(10 ** rng.randint(4, 11))}"),
        (grids.word("text_key"), rng.choice([content.pick(rng, "name"), flow.phrase(1, 3)])),
        rng.choice(
            [
                ("Tel.", content.pick(rng, "phone")),
                ("E-Mail", content.pick(rng, "email")),
                ("IBAN", content.pick(rng, "iban")),
            ]
        ),
    ]
    return rng.choice(pairs)


def key_values(flow: Flow, grids: BusinessGrids, most: int = 7) -> None:
    """Values follow their keys directly, at a tab stop or at the right edge."""
    rng, font = flow.rng, flow.font
    pairs = [random_pair(flow, grids) for _ in range(rng.randint(1 + (most > 3), most))]
    key_font, step = font.scaled(1, bold=flow.chance(0.4)), font.size * flow.leading * rng.uniform(1, 1.3)
    after_key, before_value = rng.choice([(":", ""), (":", ""), (" :", ""), ("", ""), ("", ": ")])
    tab = flow.left + max(key_font.width(key + after_key) for key, _ in pairs) + font.size * rng.uniform(0.5, 4)
    tabbed, key_align, value_align = (
        flow.chance(0.75),
        rng.choice([LEFT] * 4 + [RIGHT]),
        rng.choice([LEFT, LEFT, RIGHT]),
    )
    for key, value in pairs:
        start = tab if tabbed else flow.left + key_font.width(key + after_key + " ")
        if flow.y + font.size < flow.bottom and start + font.width(before_value + value) < flow.right:
            flow.canvas.write(
                (key + after_key).split(), flow.left, start - font.width(" "), flow.y, key_font, key_align
            )
            flow.canvas.write((before_value + value).split(), start, flow.right, flow.y, font, value_align * tabbed)
            flow.y += step


def title(flow: Flow, grids: BusinessGrids) -> None:
    text = flow.rng.choice(
        [grids.word("title"), f"{grids.word('title')} {grids.figures.code()()}", flow.content.pick(flow.rng, "company")]
    )
    flow.text(
        text,
        flow.font.scaled(flow.rng.uniform(1, 2.2), bold=flow.chance(0.7)),
        flow.rng.choice([LEFT, LEFT, CENTRE, RIGHT]),
    )


def blocks_abreast(flow: Flow, grids: BusinessGrids) -> None:
    rng, framed = flow.rng, flow.chance(0.2)
    columns = flow.split([rng.uniform(1, 1.5) for _ in range(rng.choice([2, 2, 3]))], gutter=rng.uniform(10, 40))
    for column in columns:
        column.y += rng.choice([0, 0, rng.uniform(0, 25)])
        for block in rng.choices([address, key_values, title], [5, 5, 1], k=rng.choice([0, 1, 1, 1, 1, 2])):
            block(column, grids)
            column.skip(0.3, 1.2)
        if framed and column.y > flow.y + 25:
            flow.canvas.frame(column.left - 4, flow.y - 4, column.right + 4, column.y)
    flow.continue_below(columns)


def small_print(flow: Flow, grids: BusinessGrids) -> None:
    flow = replace(flow, font=flow.font.scaled(flow.rng.uniform(0.65, 1)), bottom=flow.canvas.height - 8)
    if flow.chance(0.5):
        flow.canvas.rule(flow.left, flow.right, flow.y - 3)
    for index, column in enumerate(flow.split([1] * flow.rng.randint(1, 4), gutter=10)):
        if index:
            column.text(
                "\n".join(
                    flow.rng.choice([": ", " "]).join(random_pair(flow, grids)) for _ in range(flow.rng.randint(2, 4))
                )
            )
        else:
            column.text("\n".join(flow.content.pick(flow.rng, kind) for kind in ("company", "street", "city")))


def business_style(flow: Flow) -> TableStyle:
    rng = flow.rng
    style = TableStyle.random(rng, financial=False, wordy=False)
    ruling = rng.choices(["grid", "rows", "columns", "book", "none"], [20, 25, 12, 33, 10])[0]
    return replace(
        style,
        ruling=ruling,
        outer_sides=ruling in ("grid", "columns") or flow.chance(0.1),
        pad_y=style.pad_y + rng.choice([0, 0.2, 0.4]),
        fill=1,
        stub_share=rng.choice([0, rng.random(), 0.95]),
        figure_align=rng.choice([RIGHT] * 6 + [CENTRE, LEFT]),
        text_align=LEFT,
        header_align=rng.choice([None, None, None, CENTRE, LEFT]),
        body_valign=TOP if ruling not in ("grid", "rows") or flow.chance(0.6) else style.body_valign,
        header_valign=rng.choice([TOP, style.header_valign, BOTTOM]),
        total_align=rng.choice([LEFT, RIGHT]),
        sideways_header=False,
        footnote_share=0,
        overflowing_sections=False,
        overflowing_details=ruling in ("book", "none") and flow.chance(0.25),
    )


def business_page(flow: Flow) -> None:
    rng = flow.rng
    font = replace(
        flow.font, family="Courier" if flow.chance(0.15) else flow.font.family, size=min(flow.font.size, 10.5)
    )
    flow = replace(
        flow, content=flow.content.in_locale(rng.choice(LOCALES)), font=font, leading=min(flow.leading, 1.45)
    )
    grids, style = BusinessGrids(rng, flow.content), business_style(flow)
    for block in rng.sample([title, blocks_abreast, blocks_abreast], rng.choice([0, 2, 2, 3, 3, 3])):
        block(flow, grids)
        flow.skip(0.8, 3)
    if flow.chance(0.3):
        distractors.paragraph(flow)
        flow.skip(0.8, 2)
    items = grids.items()
    if flow.chance(0.06):  # a later page, where the header is not repeated
        items = items.part(range(1, items.n_rows), range(items.n_cols))
    set_table(flow, items, style, LEFT)
    flow.skip(1, 3)
    if not any(cell.total for cell in items.cells) and flow.chance(0.8):
        halves = flow.split([rng.uniform(0.9, 1.6), 1], gutter=30)
        plain = replace(style, ruling=rng.choice([style.ruling, "none", "none", "accounts"]), overflowing_details=False)
        set_table(halves[1], grids.totals(), replace(plain, fill=rng.random(), stub_align=style.total_align), RIGHT)
        if flow.chance(0.25):
            set_table(halves[0], grids.tax_summary(), replace(plain, fill=rng.random()), LEFT)
        elif flow.chance(0.3):
            key_values(halves[0], grids, most=3)
        flow.continue_below(halves)
        flow.skip(1, 3)
    if flow.chance(0.5):
        distractors.paragraph(flow)
        flow.skip(1, 3)
    if flow.chance(0.65):
        small_print(replace(flow, y=rng.choice([flow.y + 6, max(flow.y + 6, flow.bottom)])), grids)
