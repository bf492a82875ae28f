"""Annotations to tags and links: the one place that says what the heads should answer."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from .layout import Layout
from .page import Array, InputError

Annotation = Mapping[str, Any]
Grid = TypeVar("Grid", bound=Any)  # a NumPy array or a tensor

IGNORE = -100  # not labelled: adds no loss
OUTSIDE = -1  # labelled as in no table, or in no key-value pair
STEPS = ("B", "I", "IB")  # begins; goes on along the line; goes on on a new line
BEGIN, INSIDE, BELOW = range(3)
COLUMN_CYCLE = 10
TABLE, CELL, ROW_START, ROW_END, COL_START, COL_END = range(6)  # columns of `grid_labels`
FLAGS = ("in_table", "spans_rows", "spans_columns")
RELATIONS = ("same_table", "same_cell", "same_row", "same_column")


def tag_names(classes: Iterable[str]) -> list[str]:
    return ["O", *(f"{step}-{name}" for name in classes for step in STEPS)]


COLUMN_TAGS = tag_names(f"col_{index}" for index in range(COLUMN_CYCLE))
ROW_TAGS = tag_names(("row", "header_row"))


def tag_id(class_index: int, step: int) -> int:
    return 1 + len(STEPS) * class_index + step


def split_tags(tags: Grid) -> tuple[Grid, Grid]:
    """Class index and step of each tag; class -1 is O."""
    return (tags - 1) // len(STEPS), (tags - 1) % len(STEPS)


def segments_to_tags(segments: Mapping[int, tuple[Hashable, int]], layout: Layout) -> Array:
    """`segments` gives a word's segment and class; other words are O, and class IGNORE leaves a word unlabelled."""
    tags, last_lines = np.zeros(len(layout.order), np.int64), dict[Hashable, int]()
    for word, line in zip(layout.order.tolist(), layout.lines[layout.order].tolist(), strict=True):
        if word in segments:
            segment, class_index = segments[word]
            step = BEGIN if segment not in last_lines else INSIDE if last_lines[segment] == line else BELOW
            tags[word] = IGNORE if class_index == IGNORE else tag_id(class_index, step)
            last_lines[segment] = line
    return tags


def extent_of(cell: Annotation, axis: str) -> range:
    """Its rows for the axis "row", and its columns for "col"."""
    return range(cell[axis], cell[axis] + cell.get(f"{axis}_span", 1))


def close_up_lanes(extents: Sequence[range]) -> list[range]:
    """Renumber extents along one axis, among the fewest lanes that keep who overlaps whom.

    A spacer column, or a row that only spanning cells reach, cannot be seen on the page and so cannot be learnt.
    """
    starts, ends = {extent.start for extent in extents}, {extent.stop for extent in extents}
    lanes, count, opened = {}, 0, False
    for edge in sorted(starts | ends):
        if opened and edge in ends:
            count, opened = count + 1, False
        lanes[edge] = count
        opened |= edge in starts
    return [range(lanes[extent.start], lanes[extent.stop]) for extent in extents]


def checked_words(span: Annotation, count: int, key: str = "words") -> list[int]:
    words = list(span.get(key) or [])
    if words and not 0 <= min(words) <= max(words) < count:
        raise InputError(f"an annotation points at words {words}, but the page has {count} words")
    return words


def count_header_rows(cells: Iterable[tuple[str | None, int, int]]) -> int:
    """From each cell's kind, first row and end row: the rows above the body, if any holds a column header."""
    cells = list(cells)
    body = min((top for kind, top, _ in cells if kind in ("content", "row_header")), default=None)
    ends = [end for kind, top, end in cells if kind == "column_header" and (body is None or top < body)]
    return 0 if not ends else max(ends) if body is None else body


def tables_to_targets(tables: Sequence[Annotation], layout: Layout) -> dict[str, Array]:
    count = len(layout.order)
    grid = np.full((count, 6), OUTSIDE, np.int64)
    in_columns: dict[int, tuple[Hashable, int]] = {}
    in_rows: dict[int, tuple[Hashable, int]] = {}
    for number, table in enumerate(tables):
        placed = {index: cell for index, cell in enumerate(table["cells"]) if checked_words(cell, count)}
        cells = list(placed.values())
        rows, cols = (close_up_lanes([extent_of(cell, axis) for cell in cells]) for axis in ("row", "col"))
        has_kinds = any(cell.get("kind") for cell in cells)
        header_end = count_header_rows(
            (cell.get("kind"), row.start, row.stop) for cell, row in zip(cells, rows, strict=True)
        )
        for index, cell, row, col in zip(placed, cells, rows, cols, strict=True):
            grid[cell["words"]] = number, index, row.start, row.stop, col.start, col.stop
            for word in cell["words"]:
                in_columns[word] = (number, index), col.start % COLUMN_CYCLE
                in_rows[word] = (number, row.start), int(row.start < header_end) if has_kinds else IGNORE
    return {
        "grid_labels": grid,
        "column_labels": segments_to_tags(in_columns, layout),
        "row_labels": segments_to_tags(in_rows, layout),
    }


def grid_to_flags(grid: Grid) -> list[Grid]:
    """One truth value a word for each of FLAGS."""
    return [
        grid[..., TABLE] >= 0,
        grid[..., ROW_END] - grid[..., ROW_START] > 1,
        grid[..., COL_END] - grid[..., COL_START] > 1,
    ]


def grid_to_links(grid: Grid) -> list[Grid]:
    """[words, 6] of table words to one [words, words] truth for each of RELATIONS."""
    a, b = grid[:, None], grid[None]
    table = a[..., TABLE] == b[..., TABLE]
    rows, cols = (
        (a[..., start] < b[..., end]) & (b[..., start] < a[..., end])
        for start, end in ((ROW_START, ROW_END), (COL_START, COL_END))
    )
    return [table, table & (a[..., CELL] == b[..., CELL]), table & rows, table & cols]
