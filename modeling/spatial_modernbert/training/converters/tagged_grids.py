"""A tagged table's cells on their grid, held against where their words stand on a page that is arranged upright."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...inference.layout import Layout
from ...inference.page import ITALIC, SHADED, Array, Page, centres, hull
from ...inference.writing_systems import words_to_text
from ..printing.cell_joins import DoubtError, overlap
from ..printing.cell_texts import is_amount
from ..printing.survey import Block, Cell, SourceTable, Survey
from .structure_tree import UNTAGGED, TaggedCell, TaggedTable

SLACK = 0.4  # font sizes by which the texts of two rows or columns may overlap
HEADER_REACH = 2.5  # text heights above a table
MOST_TEXT_COLUMNS = 3
SPANNER_ROWS = 3  # at the top of a table
CONTRADICTION = "whose tags contradict where the words stand"


def words_to_cell(number: int, tag: TaggedCell, row: int, col: int, words: list[int], page: Page) -> Cell:
    box, (x0, y0, x1, y1) = hull(page.boxes[words]), page.rules.T
    looks = np.zeros(3) if page.looks is None else page.looks[words[0]]
    return Cell(
        numbers=(number,),
        rows=range(row, row + tag.row_span),
        cols=range(col, col + tag.col_span),
        text=words_to_text(words, page),
        box=tuple(box.tolist()),
        size=float(np.median(page.boxes[words, 3] - page.boxes[words, 1])),
        bold=page.bold is not None and bool(page.bold[words[0]]),
        italic=bool(looks[ITALIC]),
        underlined=False,
        fill="shaded" * bool(looks[SHADED]),
        boxed=bool(((x0 == x1) & (y0 <= box[1] + 1) & (y1 >= box[3] - 1)).any()),
        heading=tag.heading,
        in_head=tag.in_head,
        labels={},
    )


def fit_columns(cell: Cell, starts: range, placed: Sequence[Cell]) -> Cell:
    """In a row that lacks cells: the columns that cut the fewest other cells, and that the text is centred on."""
    firsts, stops, x0, x1 = np.reshape([(own.cols.start, own.cols.stop, *own.box[::2]) for own in placed], (-1, 4)).T
    beside = np.array([overlap(own.rows, cell.rows) for own in placed], bool)
    left, right, fits = cell.box[0] + SLACK * cell.size, cell.box[2] - SLACK * cell.size, []
    for start in starts:
        stop = start + len(cell.cols)
        before, after = stops <= start, firsts >= stop
        shared, inside = ~before & ~after, (start <= firsts) & (stops <= stop)
        if not ((beside & shared) | (before & (x1 > left)) | (after & (x0 < right))).any():
            cut = np.count_nonzero(shared & ~inside & ((start < firsts) | (stops < stop)))
            low, high = x0[inside].min(initial=np.inf), x1[inside].max(initial=-np.inf)
            distance = abs(low + high - left - right) if low < cell.box[2] and cell.box[0] < high else np.inf
            fits.append(((cut, distance), start, shared.tobytes()))
    if len({shared for cost, _, shared in fits if cost == min(fits)[0]}) != 1:
        raise DoubtError(CONTRADICTION if not fits else "where the tags leave a cell's column open")
    start = min(fits)[1]
    return replace(cell, cols=range(start, start + len(cell.cols)))


def place_cells(table: TaggedTable, marks: Mapping[int, int], words: Mapping[int, list[int]], page: Page) -> list[Cell]:
    """Those that have words. `marks` is by the `id` of a tag, and `words` by mark."""
    loads = np.zeros(len(table.rows), int)  # columns that each row accounts for
    for row, tags in enumerate(table.rows):
        for tag in tags:
            loads[row : row + tag.row_span] += tag.col_span
    width, taken, is_short = int(loads.max(initial=0)), set[tuple[int, int]](), loads < loads.max(initial=0)
    placed, waiting = list[Cell](), list[tuple[Cell, int]]()
    for row, tags in enumerate(table.rows):
        col = 0
        for index, tag in enumerate(tags):
            while (row, col) in taken:
                col += 1
            if is_short[row]:  # where a span of such a row lies is not known yet, and so neither are the rows beside it
                is_short[row : row + tag.row_span] = True
            else:
                rows = range(row + 1, min(row + tag.row_span, len(loads)))
                taken.update((lower, own) for lower in rows for own in range(col, col + tag.col_span))
            if own_words := words.get(marks[id(tag)]):
                cell = words_to_cell(marks[id(tag)], tag, row, col, own_words, page)
                if is_short[row]:
                    waiting.append((cell, width - sum(later.col_span for later in tags[index:])))
                else:
                    placed.append(cell)
            col += tag.col_span
    # Rows of many cells first: they show the columns to the others.
    by_row = [list(cells) for _, cells in groupby(waiting, lambda pair: pair[0].rows.start)]
    for cells in sorted(by_row, key=len, reverse=True):
        end = 0
        for cell, latest in cells:
            placed.append(fit_columns(cell, range(max(cell.cols.start, end), latest + 1), placed))
            end = placed[-1].cols.stop
    return sorted(placed, key=lambda cell: (cell.rows.start, cell.cols.start))


def rules_under(cells: Sequence[Cell], page: Page) -> Iterator[tuple[int, int, int]]:
    x0, y0, x1, y1 = page.rules.T
    tops = np.array([(cell.rows.start, cell.box[1]) for cell in cells])
    for cell in cells:
        x, floor = (cell.box[0] + cell.box[2]) / 2, tops[tops[:, 0] >= cell.rows.stop, 1].min(initial=np.inf)
        if ((y0 == y1) & (x0 < x) & (x < x1) & (y0 > cell.box[3] - cell.size / 2) & (y0 < floor + cell.size / 2)).any():
            yield cell.rows.stop, cell.cols.start, cell.cols.stop


def cells_to_survey(tables: Sequence[TaggedTable], cells: Sequence[list[Cell]], page: Page) -> Survey:
    sources, blocks = [], []
    for number, (table, own) in enumerate(zip(tables, cells, strict=True)):
        sources.append(SourceTable(own, [*rules_under(own, page)], table.outer, stated=None, stacks_figures=False))
        if own and table.outer < 0:
            blocks.append(Block(min(cell.box[1] for cell in own), max(cell.box[3] for cell in own), [number], True))
    return Survey(sources, blocks)


def check_lanes(cells: Sequence[Cell]) -> None:
    """A straight line must fit between each two rows, and between each two columns."""
    boxes, slack = np.array([cell.box for cell in cells]), SLACK * np.median([cell.size for cell in cells])
    for axis, lanes in enumerate(([cell.cols for cell in cells], [cell.rows for cell in cells])):
        starts, stops = np.array([(lane.start, lane.stop) for lane in lanes]).T
        for edge in np.unique(stops):
            if boxes[stops <= edge, axis + 2].max() > boxes[starts >= edge, axis].min(initial=np.inf) + slack:
                raise DoubtError(CONTRADICTION)


def check_headings(cells: Sequence[Cell]) -> None:
    """A heading that would be centred if it spanned one more column, which is free, has lost part of its span."""

    def offsets(cell: Cell, start: int, stop: int) -> Array:
        """Of its left and right edge from those of the cells under it."""
        under = (own for own in cells if own.rows.start >= cell.rows.stop)
        boxes = [own.box for own in under if start <= own.cols.start and own.cols.stop <= stop]
        return (hull(np.array(boxes or [cell.box])) - cell.box)[::2] / cell.size

    for cell in (cell for cell in cells if cell.rows.start < SPANNER_ROWS and cell.cols.start):
        own, start, stop = offsets(cell, cell.cols.start, cell.cols.stop), cell.cols.start, cell.cols.stop
        for col in {start - 1, stop} - {0} if np.abs(own).min() > SLACK and not is_amount(cell.text) else ():
            is_free = not any(overlap(other.rows, cell.rows) and col in other.cols for other in cells)
            if is_free and abs(offsets(cell, min(start, col), max(stop, col + 1)).sum()) < abs(own.sum()) / 2 - 1:
                raise DoubtError(CONTRADICTION)


def figure_phrases(words: Iterable[int], page: Page, layout: Layout) -> list[bool]:
    """For each phrase of the words, whether it is a figure."""
    texts = (words_to_text(list(own), page) for _, own in groupby(words, layout.phrases.__getitem__))
    return [is_amount(text) and any(map(str.isdigit, text)) for text in texts]


def check_words(cells: Sequence[Cell], marks: Array, page: Page, layout: Layout) -> None:
    """The tags must leave out no word of the table, and put no two figures in one cell. `marks` is by word."""
    area, (x, y) = hull(np.array([cell.box for cell in cells])), centres(page.boxes).T
    is_own = np.isin(marks, [number for cell in cells for number in cell.numbers])
    beside = ~is_own & (page.angles == 0) & (area[0] < x) & (x < area[2])
    if (beside & (area[1] < y) & (y < area[3])).any():
        raise DoubtError("with words in a table that are in none of its cells")
    above = beside & (marks == UNTAGGED) & (area[1] - HEADER_REACH * page.text_height < y) & (y < area[1])
    if len(set(layout.phrases[above])) > len(set(layout.lines[above])):
        raise DoubtError("with a repeated header that has no tags")
    for cell in cells:
        if sum(figure_phrases(layout.order[np.isin(marks[layout.order], cell.numbers)], page, layout)) > len(
            cell.numbers
        ):
            raise DoubtError("with several figures in a cell")


def check_plain_text(words: Array, page: Page, layout: Layout) -> None:
    """Programs tag some tables as paragraphs. `words` are those in no table, in reading order."""
    lines = {line: figure_phrases(own, page, layout) for line, own in groupby(words, layout.lines.__getitem__)}
    rows = [line for line, figures in lines.items() if any(figures[1:]) or len(figures) > MOST_TEXT_COLUMNS]
    if (np.diff(rows) <= 2).any():
        raise DoubtError("with rows that are not tagged as a table")
