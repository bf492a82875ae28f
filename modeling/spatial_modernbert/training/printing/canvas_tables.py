"""A generated page's words and tables as HTML, in which each word carries its own mark."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import pairwise
from random import Random
from statistics import median

from ..annotated import Record
from ..generator.canvas import Canvas
from ..generator.grid import Grid, GridCell
from .grid_html import GridWriter, least_widths
from .table_styles import BOXED, TableStyle, random_table_style

STYLE_TRIES = 8
SMALLEST_TEXT = 7  # points, before a design scales it down
LONGEST_UNBROKEN = 18  # characters of a line with digits, such as an amount after its currency


def words_to_html(canvas: Canvas, words: Sequence[int], first_mark: int, size: float, *, bold: bool) -> str:
    """Sizes are relative to `size`. `bold` keeps the generator's bold type."""

    def span(word: int) -> str:
        font = canvas.fonts[word]
        look = f"font-size: {font.size / size:.2f}em;" * (font.size != size)
        look += "font-weight: bold;" * (bold and font.bold) + "font-style: italic;" * font.italic
        return f'<span data-printed-mark={first_mark + word} style="{look}">{escape(canvas.words[word])}</span>'

    return " ".join(map(span, words))


def cells_to_paragraphs(canvas: Canvas, cells: Sequence[Record]) -> list[list[list[int]]]:
    """The words of each cell, cut where a line ended with room to spare, or before text of another label."""
    boxes, owners = canvas.boxes, {word: id(mark) for mark in canvas.marks for word in mark.words}
    rights: dict[int, float] = defaultdict(float)  # of the text in the cells that end at each column
    for cell in cells:
        end = cell["col"] + cell["col_span"]
        rights[end] = max(rights[end], *(boxes[word][2] for word in cell["words"]))
    found = []
    for cell in cells:
        paragraphs = [cell["words"][:1]]
        for last, word in pairwise(cell["words"]):
            is_new_line = boxes[word][1] - boxes[last][1] > canvas.fonts[word].size / 2
            needed = canvas.fonts[word].width(" " + canvas.words[word])
            had_room = boxes[last][2] + needed < rights[cell["col"] + cell["col_span"]]
            if is_new_line and (had_room or owners.get(last) != owners.get(word)):
                paragraphs.append([])
            paragraphs[-1].append(word)
        found.append(paragraphs)
    return found


class CanvasTableWriter(GridWriter):
    """`contents` are the cells' HTML. No cell may look as if it spanned more than its truth says."""

    def __init__(self, grid: Grid, contents: Sequence[str], style: TableStyle, name: str, rng: Random) -> None:
        spans = style.spanning_sections and style.ruling not in (*BOXED, "columns")
        style = replace(style, spanning_sections=spans, centred_sections=False, texts="left")
        super().__init__(grid, style, name, rng)
        self.labels = {cell for cell in self.labels if cell.col_span == 1 and "\n" not in cell.text}
        self.contents, self.key_alignment = dict(zip(grid.cells, contents, strict=True)), rng.choice(["left", "right"])

    def alignment(self, cell: GridCell) -> str:
        if cell.col_span > 1 and not cell.header:
            return self.key_alignment if cell.total else "left"
        return super().alignment(cell)

    def content(self, cell: GridCell) -> str:
        return self.contents[cell]


def fitting_style(grid: Grid, size: float, room: float, design: float) -> TableStyle:
    """The first of the design's styles that has room, or else the narrowest."""
    styles = [random_table_style(Random(design + attempt), size) for attempt in range(STYLE_TRIES)]
    return min(styles, key=lambda style: max(room, sum(least_widths(grid, style))))


def table_to_html(
    canvas: Canvas, table: Record, first_mark: int, room: float, design: float, rng: Random
) -> tuple[str, str]:
    """Its rows, and their CSS. Tables of one `design` look alike where `room`, in points, allows."""
    size = median(canvas.fonts[word].size for cell in table["cells"] for word in cell["words"][:1])
    cells, contents = [], []
    for cell, paragraphs in zip(table["cells"], cells_to_paragraphs(canvas, table["cells"]), strict=True):
        texts = [" ".join(canvas.words[word] for word in words) for words in paragraphs]
        is_header, is_bold = cell["kind"] == "column_header", canvas.fonts[cell["words"][0]].bold
        place = cell["row"], cell["col"], "\n".join(texts), cell["row_span"], cell["col_span"]
        cells.append(GridCell(*place, header=is_header, total=is_bold and cell["col"] > 0 and not is_header))
        contents.append(
            "".join(
                f"<div{' class=whole' * (len(text) <= LONGEST_UNBROKEN and any(map(str.isdigit, text)))}>"
                f"{words_to_html(canvas, words, first_mark, size, bold=False)}</div>"
                for text, words in zip(texts, paragraphs, strict=True)
            )
        )
    style = fitting_style(grid := Grid(cells), max(1.1 * size, SMALLEST_TEXT), room, design)
    rows = CanvasTableWriter(
        grid, contents, style, f"c{first_mark + table['cells'][0]['words'][0]}", rng
    ).rows_to_html()
    head = grid.header_rows
    return f"<thead>{''.join(rows[:head])}</thead><tbody>{''.join(rows[head:])}</tbody>", style.css
