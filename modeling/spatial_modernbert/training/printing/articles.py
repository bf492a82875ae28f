"""A few grids among prose, as one HTML document of a random design."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from random import Random
from typing import NamedTuple

from ..generator.content import Content
from ..generator.grid import Grid
from .grid_html import fitted, grid_to_html, least_widths
from .looks import Look, random_font, random_paper
from .table_styles import random_table_style

GUTTER = 20  # points between two columns of text
FRAME_ROOM = 24  # points that a frame around a table may take
NOTE_STARTS = ("Note:", "Notes:", "Source:", "Sources:", "*", "<sup>a</sup>", "<sup>1</sup>", "(1)", "Abbreviations:")
TITLE_STARTS = ("Table {}. ", "Table {}: ", "Table {} ", "TABLE {}<br>", "Table {}<br>", "Exhibit {} – ", "", "")


class TitledGrid(NamedTuple):
    grid: Grid
    title: str


def prose_to_html(content: Content, rng: Random) -> str:
    kind = rng.choices(["paragraph", "heading", "list", "marked rows"], [12, 3, 2, 1])[0]
    paragraph = f"<p>{escape(content.sentences(rng, rng.choice([25, 60, 150])))}</p>"
    items = [escape(content.phrase(rng, 2, rng.choice([6, 30]))) for _ in range(rng.randint(2, 6))]
    if kind == "heading":
        return f"<h3>{escape(content.phrase(rng, 1, 7))}</h3>{paragraph}"
    if kind == "list":
        mark = rng.choice(["disc", "disc", "decimal", "lower-alpha", "lower-roman"])
        return f'<ul style="list-style: {mark}">{"".join(f"<li>{item}" for item in items)}</ul>'
    if kind == "marked rows":
        mark, width = rng.choice(["({})", "{}.", "2.{}", "•", "–"]), rng.uniform(1.5, 4)
        cells = (f'<td style="width: {width:.1f}em">{mark.format(n)}<td>{item}' for n, item in enumerate(items, 1))
        return f"<table data-table=layout>{''.join(f'<tr valign=top>{row}' for row in cells)}</table>"
    return paragraph


def notes_to_html(content: Content, rng: Random) -> str:
    starts = rng.sample(NOTE_STARTS, rng.choice([0, 0, 0, 1, 1, 1, 2, 3]))
    return "<br>".join(f"{start} {escape(content.phrase(rng, 2, rng.choice([7, 35])))}." for start in starts)


def text_to_css(rng: Random, size: float, columns: int, running_head: str) -> str:
    gap, indent = rng.choice([(0.8, 0), (0.5, 0), (0, 1.5)])
    head = (
        f'@top-{rng.choice(["left", "right", "center"])} {{ content: "{running_head}"; font: 8pt {random_font(rng)} }}'
    )
    foot = f"@bottom-{rng.choice(['right', 'center'])} {{ content: counter(page); font: 9pt {random_font(rng)} }}"
    return f"""
        @page {{ {head * (rng.random() < 0.4)} {foot * (rng.random() < 0.6)} }}
        body {{ margin: 0 2px; font: {size}pt/{rng.uniform(1.1, 1.5):.2f} {random_font(rng)} }}
        {f"body {{ columns: 2; column-gap: {GUTTER}pt }}" * (columns == 2)}
        p {{ margin: {gap}em 0; text-indent: {indent}em; text-align: {rng.choice(["left", "justify"])} }}
        h3 {{ font-size: {rng.uniform(1, 1.4):.2f}em; margin: 1em 0 0.4em; break-after: avoid }}
        body > table {{ font: inherit; margin: 0.6em 0 }}"""


def grids_to_article(grids: Sequence[TitledGrid], content: Content, rng: Random) -> tuple[str, Look, int]:
    """The HTML, the look to print it in, and how many of the grids were too wide for it."""
    (paper, width), columns, size = random_paper(rng), rng.choice([1, 1, 1, 2]), round(rng.uniform(8.5, 11.5), 1)
    running_head = " ".join(filter(str.isalpha, content.phrase(rng, 2, 8).split()))
    css, parts, too_wide = [text_to_css(rng, size, columns, running_head)], [], 0
    style, title_start, font = random_table_style(rng, size), rng.choice(TITLE_STARTS), random_font(rng)
    own_font = f"font-family: {font};" * (rng.random() < 0.3)
    for number, (whole, title) in enumerate(grids, rng.randint(1, 20)):
        style = style if rng.random() < 0.5 else random_table_style(rng, size)
        grid = fitted(whole, style, width - FRAME_ROOM)
        if grid.n_cols < 2 or grid.n_rows <= max(1, grid.header_rows):
            too_wide += 1
            continue
        parts += [prose_to_html(content, rng) for _ in range(rng.choice([0, 1, 1, 2, 3, 4, 7]) * columns)]
        title = title_start.format(number) + escape(title or content.title(rng)) if rng.random() < 0.8 else ""
        table = grid_to_html(grid, style, f"t{number}", title, notes_to_html(content, rng), rng)
        fits_column = sum(least_widths(grid, style)) < (width - GUTTER) / 2 - FRAME_ROOM
        place = "" if columns == 1 else "break-inside: avoid" if fits_column else "column-span: all"
        css.append(f"#t{number} {{ {own_font} {style.css} }}")
        parts.append(f'<div id=t{number} style="{place}">{table}</div>')
    parts += [prose_to_html(content, rng) for _ in range(rng.randint(1, 4))]
    return f"<!doctype html><style>{''.join(css)}</style>{''.join(parts)}", Look(paper), too_wide
