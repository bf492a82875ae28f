"""A generated page as HTML. The browser sets its tables anew, and what is below them moves with their height."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

import numpy as np

from ...inference.layout import page_to_layout
from ...inference.page import Array, Page, hull
from ..annotated import table_words
from ..generator.canvas import Canvas
from .canvas_tables import table_to_html, words_to_html
from .looks import PAPERS, random_font
from .table_styles import LIGHT_FILLS

SHARED_CSS = """
    body { margin: 0; font-variant-ligatures: none }
    section { contain: strict; display: flex; flex-direction: column }
    .band { display: grid; flex: none; position: relative } .band > * { grid-area: 1 / 1 }
    .placed { position: absolute; display: flex; white-space: nowrap; line-height: 1 }
    span, .whole { white-space: nowrap; text-transform: none }"""
TYPEWRITERS = ("'Liberation Mono', monospace", "'DejaVu Sans Mono', monospace", "'PT Mono', monospace")
WIDTHS = {"Helvetica": 0.97, "Times-Roman": 0.9, "Courier": 1.0}  # sizes at which other fonts take about their room
SPARE_HEIGHT = 1.15  # for a page that was cut to its text, as a receipt is
LEAST_GAP = 14  # points, to which a wider gap between bands may shrink


@dataclass(frozen=True)
class Piece:
    """A phrase, a rule, a shaded box or a table, with its box on the canvas."""

    box: Array
    html: str = ""
    css: str = ""
    is_table: bool = False


def gaps(boxes: Array, box: Array, axis: int) -> Array:
    """From each of `boxes` to `box`; negative where they overlap."""
    return np.maximum(boxes[:, axis] - box[axis + 2], box[axis] - boxes[:, axis + 2])


def phrase_pieces(canvas: Canvas, page: Page, free: Array, first_mark: int) -> Iterator[Piece]:
    """Each keeps the edge, or the middle, that it shares with the phrases above and below it."""
    layout = page_to_layout(page.select(free))
    phrases = [free[list(run)].tolist() for _, run in groupby(layout.order, layout.phrases.__getitem__)]
    boxes = np.array([hull(page.boxes[words]) for words in phrases]).reshape(-1, 4)
    anchors = np.column_stack([boxes[:, 0], boxes[:, 2], (boxes[:, 0] + boxes[:, 2]) / 2])
    for words, box, own in zip(phrases, boxes, anchors, strict=True):
        font = max((canvas.fonts[word] for word in words), key=lambda font: font.size)
        shared = (np.abs(anchors[gaps(boxes, box, 1) < 3 * font.size] - own) < 0.3).sum(0)
        css = f"font-size: {font.size * min(font.stretch, 1.05) * WIDTHS[font.family]:.1f}pt;"
        css += f"justify-content: {('start', 'end', 'center')[shared.argmax()]}"
        yield Piece(box, f"<div>{words_to_html(canvas, words, first_mark, font.size, bold=True)}</div>", css)


def drawn_pieces(canvas: Canvas, tables: Array, texts: Array, reach: float, rng: Random) -> Iterator[Piece]:
    """The rules and shading that are not a table's own. `tables` and `texts` are boxes."""
    fill, rule = rng.choice(LIGHT_FILLS), f"1px solid {rng.choice(['#000', '#000', '#555', '#aaa'])}"
    drawn = [(box, f"background: {fill}; z-index: -1") for box in canvas.shading]
    drawn += [(box, f"border-{'top' if box[1] == box[3] else 'left'}: {rule}") for box in canvas.lines]
    for corners, css in drawn:
        box = np.array(corners)
        if gaps(tables, box, 1).min(initial=np.inf) > max(0, gaps(texts, box, 1).min(initial=reach)):
            yield Piece(box, css=css)


def table_pieces(
    canvas: Canvas, tables: Array, texts: Array, margin: float, first_mark: int, rng: Random
) -> Iterator[tuple[Piece, str]]:
    """Each with its CSS. A table may widen up to the margins, or halfway to what stands beside it."""
    design, boxes = rng.random(), np.vstack([tables, texts])
    for number, (table, box) in enumerate(zip(canvas.tables, tables, strict=True)):
        beside = boxes[gaps(boxes, box, 1) < 0]
        left = ((beside[beside[:, 2] < box[0], 2] + box[0]) / 2 + 3).max(initial=margin)
        right = ((beside[beside[:, 0] > box[2], 0] + box[2]) / 2 - 3).min(initial=canvas.width - margin)
        room, name = right - left, f"t{first_mark}-{number}"
        rows, css = table_to_html(canvas, table, first_mark, room, design + (rng.random() < 0.2) / 2, rng)
        width = min(room, (box[2] - box[0]) * rng.uniform(1, 1.3) + 20)
        side = "0 0 0 auto" if right - box[2] < box[0] - left else "0"
        html = f'<table style="width: {width:.0f}pt; margin: {side}">{rows}</table>'
        wrapped = f'<div id={name} style="margin: 0; padding: 0; border: 0">{html}</div>'
        yield Piece(np.array([left, box[1], right, box[3]]), wrapped, is_table=True), f"#{name} {{ {css} }}"


def pieces_to_bands(pieces: Sequence[Piece], line_gap: float) -> list[list[Piece]]:
    """A band ends under its tables, and under any block of text that began beside them."""
    bands: list[list[Piece]] = [[]]
    for piece in sorted(pieces, key=lambda piece: piece.box[1]):
        band = bands[-1]
        if tops := [own.box[1] for own in band if own.is_table]:
            beside = np.array([own.box for own in band if not own.is_table and own.box[3] > tops[0]]).reshape(-1, 4)
            goes_on = ((gaps(beside, piece.box, 0) < 0) & (gaps(beside, piece.box, 1) < line_gap)).any()
            is_under = any(own.is_table and gaps(own.box[None], piece.box, 0) < 0 for own in band)
            if piece.box[1] >= max(own.box[3] for own in band) and (is_under or not goes_on):
                bands.append([])
        bands[-1].append(piece)
    return bands


def piece_to_html(piece: Piece, origin: float) -> str:
    left, top, right, bottom = piece.box - [0, origin, 0, origin]
    if piece.is_table:
        return f'<div style="margin: {top:.1f}pt 0 0 {left:.1f}pt; width: {right - left:.1f}pt">{piece.html}</div>'
    place = f"left: {left:.1f}pt; top: {top:.1f}pt; width: {right - left:.1f}pt; height: {bottom - top:.1f}pt"
    return f'<div class=placed style="{place}; {piece.css}">{piece.html}</div>'


def bands_to_html(bands: Sequence[Sequence[Piece]]) -> Iterator[str]:
    end = 0.0
    for band in filter(None, bands):
        top = band[0].box[1]
        height = max((piece.box[3] for piece in band if not piece.is_table), default=top) - top
        yield f'<div style="height: {top - end:.1f}pt; min-height: {min(top - end, LEAST_GAP):.1f}pt"></div>'
        inside = "".join(piece_to_html(piece, top) for piece in band)
        yield f'<div class=band style="min-height: {height:.1f}pt">{inside}</div>'
        end = max(piece.box[3] for piece in band)


def margin_note(canvas: Canvas, words: Sequence[int], first_mark: int) -> str:
    """The words that read upwards."""
    (left, _, _, bottom), size = canvas.boxes[words[0]], canvas.fonts[words[0]].size
    text = f"<div>{words_to_html(canvas, words, first_mark, size, bold=True)}</div>"
    css = f"font-size: {size:.1f}pt; transform-origin: 0 0; rotate: -90deg"
    return piece_to_html(Piece(np.array([left, bottom, left, bottom]), text, css), 0)


def canvas_to_html(canvas: Canvas, page: Page, first_mark: int, rng: Random) -> tuple[str, str]:
    """One sheet, and the CSS that it needs besides SHARED_CSS. Word i of `page` has the mark `first_mark + i`."""
    in_tables = [table_words(table) for table in canvas.tables]
    tables = np.array([hull(page.boxes[words]) for words in in_tables]).reshape(-1, 4)
    level, upward = np.flatnonzero(page.angles == 0), np.flatnonzero(page.angles).tolist()
    free = np.setdiff1d(level, [word for words in in_tables for word in words])
    texts, (left, _, right, _) = page.boxes[free], hull(page.boxes[level])
    placed = list(table_pieces(canvas, tables, texts, min(left, canvas.width - right), first_mark, rng))
    pieces = [piece for piece, _ in placed] + list(phrase_pieces(canvas, page, free, first_mark))
    pieces += drawn_pieces(canvas, tables, texts, 1.5 * page.text_height, rng)
    html = "".join(bands_to_html(pieces_to_bands(pieces, page.text_height)))
    html += margin_note(canvas, upward, first_mark) if upward else ""
    is_typed = canvas.fonts[0].family == "Courier" and rng.random() < 0.5
    font, name = rng.choice(TYPEWRITERS) if is_typed else random_font(rng), f"p{first_mark}"
    width = round(canvas.width)
    height = round(canvas.height * (1 if (canvas.width, canvas.height) in PAPERS else SPARE_HEIGHT))
    look = f"page: {name}; width: {width - 2}pt; height: {height - 2}pt; font-family: {font}"
    css = f"@page {name} {{ size: {width}pt {height}pt; margin: 0 }}" + "".join(own for _, own in placed)
    return f'<section style="{look}">{html}</section>', css
