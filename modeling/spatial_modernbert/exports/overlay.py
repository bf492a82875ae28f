"""A picture of each page with what was found drawn over it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from PIL import Image, ImageDraw

from ..inference.document import Document, PageInfo
from ..inference.headers import Outline
from ..inference.page import InputError
from ..inference.reading import Source
from .backdrops import Word, font, open_backdrops, words_to_picture
from .notes import failed_checks, failed_rules

Colour = tuple[int, int, int]

COLOURS: dict[str, Colour] = {
    "table": (40, 40, 40),
    "column_header": (0, 114, 178),
    "row_header": (0, 158, 115),
    "content": (230, 159, 0),
    "caption": (110, 60, 220),
    "field": (190, 70, 140),
    "other pair": (140, 140, 140),
    "failed check": (220, 20, 20),
}
FRAMES = {"table": (7, 2), "failed check": (4, 4)}  # margin and line, in pixels; other marks are filled
TAG_SIZE, LEGEND_SIZE = 13, 17


@dataclass
class Mark:
    kind: str
    bbox: Sequence[float]
    tag: str = ""
    text: str = ""


def document_to_marks(document: Document) -> dict[int, list[Mark]]:
    """By page, in the order of drawing."""
    marks: dict[int, list[Mark]] = defaultdict(list)
    for number, table in enumerate(document.tables, 1):
        for part, region in enumerate(table.regions):
            marks[region.page].append(Mark("table", region.bbox, f"table {number}" + ", continued" * bool(part)))
        for cell, kind in zip(table.cells, Outline(table).kinds, strict=True):
            marks[cell.page].append(Mark(kind if kind in COLOURS else "content", cell.bbox, text=cell.text))
    chosen = set(map(id, document.fields.values()))
    in_cells = {(page, *mark.bbox) for page, own in marks.items() for mark in own}
    for label, pair in [
        *(("", pair) for pair in document.key_values if id(pair) not in chosen),
        *document.fields.items(),
    ]:
        text = "" if (pair.page, *pair.bbox) in in_cells else pair.text
        marks[pair.page].append(Mark("field" if label else "other pair", pair.bbox, label, text))
    failed = [document.tables[table].cells[index] for table, index in failed_rules(document, "cells")]
    fields = [document.fields[label] for label in failed_rules(document, "fields") if label in document.fields]
    for span in (*failed, *fields):
        marks[span.page].append(Mark("failed check", span.bbox))
    return marks


def known_words(page: PageInfo, marks: list[Mark]) -> list[Word]:
    if page.words is not None and page.boxes is not None:
        return list(zip(page.words, page.boxes, page.angles or repeat(0), strict=False))
    return [(mark.text, mark.bbox, 0) for mark in marks if mark.text]


def draw_tag(picture: Image.Image, mark: Mark, box: Sequence[float], taken: list[Sequence[float]]) -> None:
    """Beside its box, where it hides the least print and no other tag."""
    width, height = font(TAG_SIZE).getlength(mark.tag) + 6, TAG_SIZE + 4
    x0, y0, x1, y1 = box
    corners = [(x0, y0 - height), (x1 + 3, y0), (x0 - width - 3, y0), (x0, y1), (x1 - width, y0 - height)]
    corners = [(min(max(x, 0), picture.width - width), min(max(y, 0), picture.height - height)) for x, y in corners]

    def hidden(place: tuple[float, float, float, float]) -> int:
        crosses = any(place[0] < c and a < place[2] and place[1] < d and b < place[3] for a, b, c, d in taken)
        return sum(picture.crop(place).convert("L").histogram()[:160]) // 20 + 1000 * crosses

    place = min(((x, y, x + width, y + height) for x, y in corners), key=hidden)
    taken.append(place)
    draw = ImageDraw.Draw(picture)
    draw.rectangle(place, COLOURS[mark.kind])
    draw.text((place[0] + 3, place[1]), mark.tag, "white", font(TAG_SIZE))


def draw_marks(backdrop: Image.Image, marks: list[Mark], scale: float) -> Image.Image:
    picture, boxes = backdrop.convert("RGB"), []
    draw = ImageDraw.Draw(picture, "RGBA")
    for mark in marks:
        margin, line = FRAMES.get(mark.kind, (1, 1))
        xs, ys = (sorted(min(max(side * scale, 0), max(picture.size)) for side in mark.bbox[i::2]) for i in (0, 1))
        boxes.append([xs[0] - margin, ys[0] - margin, xs[1] + margin, ys[1] + margin])
        colour = COLOURS[mark.kind]
        draw.rectangle(boxes[-1], None if mark.kind in FRAMES else (*colour, 56), colour, line)
    taken: list[Sequence[float]] = []
    for mark, box in zip(marks, boxes, strict=True):
        if mark.tag:
            draw_tag(picture, mark, box, taken)
    return picture


def with_legend(picture: Image.Image, marks: list[Mark], notes: list[str]) -> Image.Image:
    """Under the page, so that a box of the Document lies at one scale from the picture's corner."""
    kinds = {mark.kind for mark in marks}
    entries = [(kind.replace("_", " "), colour) for kind, colour in COLOURS.items() if kind in kinds]
    step, x, y, placed = LEGEND_SIZE + 10, 10.0, picture.height + 10, []
    for text, colour in [*entries, *((note, COLOURS["failed check"]) for note in notes)]:
        width = font(LEGEND_SIZE).getlength(text) + 2 * step
        if x > 10 and (x + width > picture.width or text in notes):
            x, y = 10, y + step
        placed.append((x, y, text, colour))
        x += width
    framed = Image.new("RGB", (picture.width, y + step + 4), (240, 240, 240))
    framed.paste(picture)
    draw = ImageDraw.Draw(framed)
    for x, y, text, colour in placed:
        draw.rectangle((x, y + 2, x + LEGEND_SIZE, y + 2 + LEGEND_SIZE), colour)
        draw.text((x + step - 3, y), text, "black", font(LEGEND_SIZE))
    return framed


def page_notes(document: Document) -> dict[int, dict[str, None]]:
    notes: dict[int, dict[str, None]] = defaultdict(dict)
    for check in failed_checks(document):
        pages = [document.tables[table].cells[index].page for table, index in check.get("cells", ())]
        pages += [document.fields[label].page for label in check.get("fields", ()) if label in document.fields]
        for page in {*pages, *check.get("pages", ())}:
            notes[page][f"failed: {check['rule']}"] = None
    for info in document.pages:
        if info.error:
            notes[info.page][f"not read: {info.error}"] = None
    return notes


def document_to_overlays(
    document: Document, source: Source = None, password: str | None = None
) -> Iterator[tuple[int, Image.Image]]:
    """Each page's number and picture, one at a time. A page that could not be read at all has none."""
    pages = [page for page in document.pages if page.text_source and page.width > 0 and page.height > 0]
    has_words = all(page.words is not None for page in pages)
    if source is None and pages and document.source and (Path(document.source).exists() or not has_words):
        source = document.source
    marks, notes = document_to_marks(document), page_notes(document)
    try:
        with open_backdrops(source, password) as draw_backdrop:
            for page in pages:
                own = marks[page.page]
                backdrop = draw_backdrop(page) or words_to_picture(known_words(page, own), page)
                picture = draw_marks(backdrop, own, backdrop.width / page.width)
                yield page.page, with_legend(picture, own, list(notes[page.page]))
    except InputError as error:
        raise InputError(f"{document.name}: no overlay can be drawn: {error}") from error
