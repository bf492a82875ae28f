"""Composes tables and distractors into pages."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from . import distractors
from .business import business_page
from .canvas import CENTRE, LEFT, RIGHT, Canvas, Font
from .content import Content
from .flow import Flow
from .grid import Grid, is_figure
from .header_stacks import vary_stacks
from .invented import random_grid, unit_note
from .style import TableStyle
from .table_drawing import TableDrawing
from .table_layout import lay_out
from .trees import needs_indent

PAGE_SIZES = [(612, 792)] * 5 + [(595, 842)] * 5 + [(792, 612), (842, 595)]
BUSINESS_SHARE = 0.2
STATEMENTS = [
    "Consolidated Balance Sheets",
    "Consolidated Statements of Cash Flows",
    "Condensed Consolidated Statements of Operations",
    "Consolidated statement of financial position",
    "Consolidated Statements of Comprehensive Income (Loss)",
    "Statement of changes in equity",
    "Income statement",
    "Selected Financial Data",
    "Reconciliation of Non-GAAP Measures",
    "Segment information",
]


def caption(flow: Flow, *, financial: bool) -> range:
    """Sets what stands above a table, and returns the words of its title."""
    rng, font = flow.rng, flow.font.scaled(flow.rng.uniform(0.9, 1.3), bold=flow.chance(0.65))
    font = replace(font, italic=flow.chance(0.12))
    align, words = rng.choice([LEFT, LEFT, CENTRE]), flow.canvas.words
    if flow.chance(0.4 if financial else 0.08):
        opening = rng.choice(["The following table", "The table below", "Table 4"])
        text = f"{opening} {rng.choice(['presents', 'summarizes', 'shows'])} {flow.phrase(3, 22).lower()}"
        text = rng.choice([text, text, flow.phrase(3, 22) + rng.choice([" were as follows", " consisted of", ""])])
        flow.text(text + rng.choice(["", "", " (in millions)", " (dollars in thousands)"]) + ":")
        return range(0)
    if financial and flow.chance(0.2):
        flow.text(flow.content.pick(rng, "company").upper() + rng.choice(["", " AND SUBSIDIARIES"]), font, align)
        text = rng.choice(STATEMENTS)
    elif flow.chance(0.75 if financial else 0.4):
        text = rng.choice([rng.choice(STATEMENTS), flow.phrase(1, 7)]) if financial else flow.content.title(rng)
    else:
        text = ""
    start = len(words)
    font = replace(font, bold=font.bold or len(text) > 80)  # or nothing would tell it from a paragraph
    if text and flow.chance(0.2):
        distractors.heading(flow)
    elif text:
        flow.text(text.upper() if flow.chance(0.25) else text.lower() if flow.chance(0.05) else text, font, align)
    else:
        numbered_title(flow, font, align)
    title = range(start, len(words))
    if flow.chance(0.55 if financial else 0.08):
        small = replace(flow.font.scaled(rng.uniform(0.7, 1)), italic=flow.chance(0.3))
        flow.text(unit_note(rng), rng.choice([font, small, small]), align)
    return title


def numbered_title(flow: Flow, font: Font, align: float) -> None:
    rng = flow.rng
    number = rng.choice(["Table"] * 8 + ["TABLE"] * 2 + ["Exhibit", "Schedule", "Tabelle", "Tableau", "Tab."])
    number += f" {rng.randint(1, 20)}{rng.choice(['.', ':', '', '.2', '-1.'])}"
    if align == LEFT and flow.chance(0.3):
        flow.canvas.write(number.split(), flow.left, flow.right, flow.y, font)
        flow.text(flow.content.title(rng), font, indent=font.width(number) + font.size * rng.uniform(0.6, 3))
    else:
        flow.text(number + rng.choice("  \n") + flow.content.title(rng), font, align)


def heading_above(flow: Flow) -> range:
    """A heading with nothing between it and a table is that table's title."""
    heading, boxes = flow.canvas.heading, flow.canvas.boxes
    is_last = heading and heading.stop == len(boxes)
    return heading if is_last and boxes[-1][3] < flow.y and flow.left <= boxes[-1][0] < flow.right else range(0)


def notes(flow: Flow) -> None:
    small = replace(flow.font.scaled(flow.rng.uniform(0.7, 0.95)), italic=flow.chance(0.2))
    if flow.chance(0.35):
        footnotes = replace(flow, font=small)
        distractors.marked_list(footnotes, ["({0})", "({1})", "{0}", "{1}", "*"])
        flow.y = footnotes.y
        return
    for _ in range(flow.rng.choice([1, 1, 2, 3])):
        flow.text(
            flow.rng.choice(["Source: ", "Source: ", "Note: ", "NOTE: ", "* ", "(1) ", ""])
            + flow.phrase(2, flow.rng.choice([6, 25])),
            small,
        )


def table(flow: Flow) -> None:
    """A table with its caption and notes; sometimes all in one frame, or followed closely by its like."""
    rng = flow.rng
    grid = random_grid(rng, flow.content)
    words = [len(cell.text.split()) for cell in grid.cells if cell.col and not cell.header and not is_figure(cell.text)]
    style = TableStyle.random(rng, financial=grid.financial, wordy=sum(words) > 2.5 * len(grid.cells))
    style = TableStyle.of_a_journal(rng) if grid.scientific else style
    style = style.unruled(rng) if flow.chance(0.2 if grid.financial else 0.08) else style
    style = replace(style, open_row_spans=True) if grid.repeating else style
    if not grid.financial and flow.chance(0.25):
        style = replace(style, section_gap=rng.uniform(0.8, 2.6), gap_under_sections=rng.choice([0, 0.5, 1]))
    grid = vary_stacks(grid, style, rng, flow.content)
    if needs_indent(grid) and flow.chance(0.9 if grid.financial else 1):
        style = replace(style, indent=style.indent or rng.uniform(0.5, 2), stub_align=LEFT, centred_sections=False)
    font = flow.font.scaled(rng.choice([1, rng.uniform(0.72, 1)]))
    for repeat in range(rng.choice([1] * 5 + [2])):
        if repeat:
            flow.skip(0.7, 2.5)
            grid = shuffled_body(grid, rng)
        captioned = flow.chance(0.3 if repeat else 0.7)
        layout = lay_out(grid, style, font, flow.width, flow.bottom - flow.y - 6 * flow.font.size * captioned)
        if layout is None:
            return
        left = flow.left + (flow.width - layout.xs[-1]) * rng.choice([LEFT, CENTRE])
        framed = captioned and not grid.financial and layout.xs[-1] > 200 and flow.chance(0.2)
        around = replace(flow, left=left + 4, right=left + layout.xs[-1] - 4, y=flow.y + 3) if framed else replace(flow)
        if not framed and layout.xs[-1] > 200 and flow.chance(0.5):
            around.left, around.right = left, left + layout.xs[-1]
        title = heading_above(flow)
        if captioned:
            around.bottom = flow.y + 4.9 * flow.font.size
            title = caption(around, financial=grid.financial)
            has_top_rule = style.ruling in ("grid", "book", "columns") or style.outer_sides
            around.skip(*((0.05, rng.choice([0.3, 1.1])) if has_top_rule else (0.5, 1.1)))
        top = around.y
        TableDrawing(flow.canvas, layout, left, top, rng).draw()
        around.y, around.bottom = top + layout.ys[-1], flow.bottom
        around.skip(0.2, 1)
        if not captioned and not title and not grid.financial and flow.chance(0.25):
            start = len(flow.canvas.words)
            numbered_title(around, flow.font.scaled(rng.uniform(0.8, 1)), rng.choice([LEFT, CENTRE]))
            title = range(start, len(flow.canvas.words))
        flow.canvas.tables[-1]["title_words"] = list(title)
        if flow.chance(0.25 if grid.financial else 0.5):
            notes(around)
        if framed:
            flow.canvas.frame(left, flow.y, left + layout.xs[-1], around.y)
            flow.canvas.rule(left, left + layout.xs[-1], top)
        flow.y = around.y


def shuffled_body(grid: Grid, rng: Random) -> Grid:
    """The same table with other figures, as for another year."""
    figures = [cell.text for cell in grid.cells if cell.col and not cell.header and is_figure(cell.text)]
    cells = [
        replace(cell, text=rng.choice(figures)) if cell.text in figures and cell.col and not cell.header else cell
        for cell in grid.cells
    ]
    return replace(grid, cells=cells)


def table_beside_something(flow: Flow) -> None:
    halves = flow.split([1, flow.rng.uniform(0.7, 1.4)], gutter=flow.rng.uniform(20, 40))
    flow.rng.shuffle(halves)
    table(halves[0])
    flow.rng.choice([table, distractors.paragraph, distractors.chart])(halves[1])
    flow.continue_below(halves)


def page_furniture(flow: Flow) -> None:
    """Running heads, page numbers and sideways text in the margin."""
    rng, font, canvas = flow.rng, flow.font.scaled(flow.rng.uniform(0.7, 1)), flow.canvas
    for y in (flow.y - rng.uniform(20, 32), flow.bottom + rng.uniform(8, 20)):
        for align in rng.sample([LEFT, CENTRE, RIGHT], rng.choice([0, 1, 1, 2, 3])):
            text = rng.choice(
                [
                    str(rng.randint(1, 200)),
                    f"Page {rng.randint(1, 9)}",
                    flow.phrase(1, 5),
                    "Table of Contents",
                    flow.content.pick(rng, "company"),
                ]
            )
            canvas.write(font.wrap(text, flow.width / 3 - 10)[0], flow.left, flow.right, y, font, align)
        if flow.chance(0.2):
            canvas.rule(flow.left, flow.right, y + font.size + 2 if y < flow.y else y - 3)
    if flow.chance(0.07):
        x = rng.choice([flow.left - font.size - rng.uniform(6, 10), flow.right + rng.uniform(6, 10)])
        canvas.write_upwards(font.wrap(flow.phrase(2, 9), 280)[0], x, rng.uniform(320, flow.bottom), font)


def generate_page(seed: int | str, content: Content | None = None, business_share: float = BUSINESS_SHARE) -> Canvas:
    """The same seed and content give the same page. `.annotated()` is its truth, and `draw_pdf` prints it."""
    rng = Random(seed)
    if rng.random() < business_share:
        return business_page(rng, content or Content())
    canvas = Canvas(*rng.choice(PAGE_SIZES))
    family = rng.choices(["Helvetica", "Times-Roman", "Courier"], [48, 48, 4])[0]
    font = Font(family, rng.uniform(7.5, 12) if rng.random() < 0.95 else rng.uniform(5.5, 7.5), rng.uniform(0.84, 1.12))
    margin, leading = rng.uniform(24, 85), rng.choice([rng.uniform(1.1, 1.3)] * 3 + [rng.uniform(1.3, 1.9)])
    body = Flow(
        canvas,
        content or Content(),
        rng,
        font,
        leading,
        margin,
        canvas.width - margin,
        rng.uniform(40, 90),
        canvas.height - rng.uniform(40, 80),
    )
    page_furniture(body)
    tables = rng.choice([0, 3, 5, 5, 8, 8, 16])
    blocks = {
        table: tables,
        table_beside_something: tables / 20,
        distractors.paragraph: 2.5,
        distractors.heading: 1.6,
        distractors.marked_list: 0.9,
        distractors.chart: rng.choice([0, 0.3, 2]),
        distractors.side_by_side_text: 0.3,
        distractors.boxed_text: 0.2,
        distractors.diagram: 0.2,
        distractors.tree_diagram: 0.2,
    }
    # Most pages are short: attention costs the square of the length, and a long page teaches little more.
    budget, columns = rng.choice([90, 130, 170, 220, 300, 420, 600] * 6 + [1100]), rng.choice([1] * 7 + [2])
    if columns > 1:
        blocks |= {table_beside_something: 0, distractors.side_by_side_text: 0, distractors.diagram: 0}
    for column, flow in enumerate(body.split([1] * columns, gutter=rng.uniform(14, 32))):
        for _ in range(30):
            if flow.y > flow.bottom - 25 or len(canvas.words) > budget * (column + 1) / columns:
                break
            before = flow.y
            rng.choices(list(blocks), list(blocks.values()))[0](flow)
            if flow.y > before:
                flow.skip(0.5, 2)
    return canvas
