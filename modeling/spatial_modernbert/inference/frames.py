"""A Table as a DataFrame."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from .document import SUM_ROLES, Cell, Table
from .frame_columns import (
    Value,
    figure_or_text,
    holds_figures,
    holds_percentages,
    is_blank,
    is_typed,
    pandas,
    values_to_series,
)
from .headers import PATH_MARK, Outline, rows_of

Path = tuple[str, ...]


def table_to_text_frame(table: Table) -> Any:
    names = table.column_names() if table.header_rows else None
    return pandas().DataFrame(table.to_rows()[table.header_rows :], columns=names)


def distinct_paths(paths: Sequence[Path]) -> list[Path]:
    """So that a name selects one column. A name that is printed once stays as it is."""
    named = [path if any(path) else (f"column {col}",) for col, path in enumerate(paths)]
    taken, seen, distinct = set(named), Counter[Path](), []
    for path in named:
        seen[path] += 1
        own = path
        while seen[path] > 1 and (own := (*path[:-1], f"{path[-1]} ({seen[path]})")) in taken:
            seen[path] += 1
        taken.add(own)
        distinct.append(own)
    return distinct


def paths_to_index(paths: Sequence[Path]) -> Any:
    """Short paths end in "", which pandas passes over: `frame["Region"]` is still one column."""
    levels = max(map(len, paths), default=0)
    if levels <= 1:
        return pandas().Index(["".join(path) for path in paths])
    return pandas().MultiIndex.from_tuples([path + ("",) * (levels - len(path)) for path in paths])


def split_blocks(outline: Outline) -> tuple[list[Path], list[str]]:
    """The headers that a column has in every block of the table, and for each block those that are its own."""
    blocks = [[outline.texts(heads) for heads in block] for block in outline.blocks]
    shared = [
        tuple(text for text in paths[0] if all(text in path for path in paths)) for paths in zip(*blocks, strict=True)
    ]
    own = (
        (PATH_MARK.join(text for text in path if text not in kept) for path, kept in zip(block, shared, strict=True))
        for block in blocks
    )
    return shared, [" / ".join(dict.fromkeys(filter(None, texts))) for texts in own]


def split_body(table: Table, outline: Outline, row_index: bool) -> tuple[list[list[int]], list[int]]:
    """The cells of each column, and apart from them those that only name a row or qualify its figures."""
    columns: list[list[int]] = [[] for _ in range(table.n_cols)]
    labels, opened_rows = [], set()
    figure_cols = {table.cells[index].col for index in outline.of_kind("content") if is_typed(table.cells[index])}
    for index, (cell, kind) in enumerate(zip(table.cells, outline.kinds, strict=True)):
        if cell.row < outline.header_rows or kind == "column_header" or (row_index and kind == "row_header"):
            continue
        names_its_row = kind == "row_header" or table.row_roles[cell.row] in ("section", *SUM_ROLES)
        is_stray = cell.row not in opened_rows and cell.col in figure_cols and not (is_typed(cell) or is_blank(cell))
        opened_rows.add(cell.row)
        if kind == "caption" or (is_stray and (names_its_row or cell.col_span > 1)):
            labels.append(index)
        else:
            columns[cell.col].append(index)
    return columns, labels


def place_labels(outline: Outline, labels: list[int], grid: list[dict[int, Value]], text_cols: list[int]) -> None:
    """A "Total" or a band among figures moves to the nearest free column of text, or theirs could not be summed.

    Where there is none it stays, unless it is a caption, which `attrs` holds.
    """
    for index in labels:
        cell, kind = outline.cells[index], outline.kinds[index]
        free = [col for col in text_cols if cell.row not in grid[col]]
        if free or kind != "caption":
            col = min(free, key=lambda col: abs(col - cell.col), default=cell.col)
            rows = rows_of(cell) if col == cell.col and kind != "caption" else [cell.row]
            grid[col].update(dict.fromkeys(rows, cell.text))


def column_to_values(cells: list[Cell], kinds: list[str], is_figures: bool) -> dict[int, Value]:
    """By row. A label fills the rows that it spans; a figure stands in its first only, so that it counts once."""
    among_percentages, values = is_figures and holds_percentages(cells), {}
    for cell, kind in zip(cells, kinds, strict=True):
        value = figure_or_text(cell, among_percentages) if is_figures else cell.text
        is_label = kind == "row_header" or cell.value_type == "text"
        for row in rows_of(cell) if is_label else (cell.row,):
            values[row] = value
    return values


def column_to_series(values: list[Value], is_figures: bool, exact: bool) -> Any:
    has_only_dashes = is_figures and not exact and all(value is None for value in values)
    return pandas().Series(values, dtype=float) if has_only_dashes else values_to_series(values, exact)


def table_to_frame(table: Table, row_index: bool, totals: bool, exact: bool) -> Any:
    outline = Outline(table)
    row_index = row_index and any(outline.rows)
    columns, labels = split_body(table, outline, row_index)
    cells = [[table.cells[index] for index in column] for column in columns]
    is_figures = list(map(holds_figures, cells))
    grid = [
        column_to_values(cells[col], [outline.kinds[index] for index in column], is_figures[col])
        for col, column in enumerate(columns)
    ]
    stubs = {table.cells[index].col for index in outline.of_kind("row_header") if row_index}
    cols = [col for col in range(table.n_cols) if columns[col] or col not in stubs]
    text_cols = [col for col in cols if not is_figures[col] and (columns[col] or col == 0)]
    place_labels(outline, labels, grid, text_cols)
    cols = [col for col in range(table.n_cols) if grid[col] or col in cols]
    rows = [row for row in range(outline.header_rows, table.n_rows) if totals or table.row_roles[row] not in SUM_ROLES]
    headed = {table.cells[index].row for index in outline.of_kind("column_header")}
    rows = [row for row in rows if row not in headed or outline.rows[row] or any(row in values for values in grid)]
    frame = pandas().DataFrame(
        {col: column_to_series([grid[col].get(row) for row in rows], is_figures[col], exact) for col in cols},
        index=range(len(rows)),
    )
    paths, headings = split_blocks(outline)
    blocks = [(headings[outline.block_of(row)],) * any(headings) for row in rows]
    if added := any(headings) and not row_index:
        frame[table.n_cols] = [heading for (heading,) in blocks]
    if any(paths) or added:
        names = distinct_paths([*paths, *[("block",)] * added])
        frame.columns = paths_to_index([names[col] for col in frame.columns])
    if row_index:
        frame.index = paths_to_index(
            [own + outline.texts(outline.rows[row]) for own, row in zip(blocks, rows, strict=True)]
        )
    frame.attrs = {
        "title": table.title,
        "scale": table.scale,
        "scale_note": table.scale_note,
        "currency": table.currency,
        "captions": [table.cells[index].text for index in outline.of_kind("caption")],
        "blocks": list(filter(None, headings)),
        "stub_headings": [" ".join(paths[col]) for col in sorted(stubs) if col not in cols and paths[col]],
        "percentages": [
            name
            for name, col in zip(frame.columns, cols, strict=False)
            if is_figures[col] and holds_percentages(cells[col])
        ],
    }
    return frame
