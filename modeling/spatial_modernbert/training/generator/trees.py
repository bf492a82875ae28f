"""The true kinds, parents and captions of a grid, and row trees to put into one."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from ...inference.cell_captions import governing_captions
from ...inference.cell_words import names_a_total, vocabulary
from ..annotated import Record
from .grid import Grid, GridCell, is_figure

CLOSING = re.compile(r"(net )?cash (flows? )?\(?(provided|used|from|generated)", re.IGNORECASE)


def kind_of(cell: GridCell) -> str | None:
    if cell.kind != "":
        return cell.kind
    is_label = (
        cell.total and cell.text[:1].isalpha() and not any(map(str.isdigit, cell.text)) and not is_figure(cell.text)
    )
    return "column_header" if cell.header else "row_header" if is_label else "content"


def cells_to_trees(cells: Sequence[GridCell]) -> list[Record]:
    """`kind`, `parent` and `caption` for cells in reading order. What is not known is left out."""
    kinds = list(map(kind_of, cells))
    captions = governing_captions(kinds, [cell.rows for cell in cells], [cell.cols for cell in cells])
    records: list[Record] = [{"kind": kind, "caption": caption} for kind, caption in zip(kinds, captions, strict=True)]
    over: dict[int, int] = {}  # the last column header seen over each column
    open_rows: list[tuple[int, int]] = []  # depth and index
    for index, (cell, kind, record) in enumerate(zip(cells, kinds, records, strict=True)):
        if kind == "column_header" and cell.header:
            above = {over.get(col) for col in cell.cols}
            record |= {"parent": above.pop()} if len(above) == 1 else {}
            over |= dict.fromkeys(cell.cols, index)
        elif kind == "row_header" and cell.depth is not None:
            open_rows = [entry for entry in open_rows if entry[0] < cell.depth]
            record["parent"] = open_rows[-1][1] if open_rows else None
            open_rows.append((cell.depth, index))
    return records


def needs_indent(grid: Grid) -> bool:
    """Whether its row tree is more than labels alone in their rows, each open until a total or the next."""
    filled = {cell.row for cell in grid.cells if cell.col}
    stubs = [cell for cell in grid.cells if cell.col == 0 and cell.kind == "row_header"]
    return any(
        cell.indent > 1 + cell.total
        or (cell.row in filled and (cell.indent > last.indent if last.row in filled and not cell.total else False))
        or (cell.row in filled and cell.indent < last.indent and not (last.total or cell.total))
        for last, cell in pairwise(stubs)
    )


@dataclass(frozen=True)
class Line:
    label: str
    depth: int
    has_figures: bool = True
    total: bool = False


def invent_lines(rng: Random, label: Callable[[], str], count: int, *, financial: bool) -> list[Line]:
    """About `count` rows, in a tree of one to five levels."""
    levels = rng.choice([1, 1, 2, 2, 2, 2, 3, 3, 4, 5])
    parent_share, colon = rng.choice([0.15, 0.3, 1]), rng.choice([":", ""] if financial else ["", "", "", ":"])
    summed_share = rng.choice([0, 0, 0, 0.3, 1] if financial else [0, 0, 0.5, 1])  # parents with figures of their own
    total_share = rng.choice([0, 0.7, 1, 1] if financial else [0, 0, 0, 0, 1])
    lines: list[Line] = []

    def add(depth: int) -> None:
        text = label().rstrip(":")
        if depth + 1 >= levels or rng.random() > (parent_share if depth == 0 else 0.35) or len(lines) >= count - 1:
            lines.append(Line(text, depth, total=financial and not depth and bool(lines) and rng.random() < 0.1))
            return
        summed = rng.random() < summed_share
        lines.append(Line(text + colon * (not summed), depth, summed))
        for child in range(rng.choice([1, 2, 2, 3, 3, 4, 5, 7, 12])):
            if not child or len(lines) < count:
                add(depth + 1)
        if not summed and rng.random() < total_share:
            name = rng.choice(["Total " + text.lower()] * 4 + ["Total", "Subtotal", *[label(), ""] * financial])
            lines.append(Line(name, depth + 1, total=True))

    while len(lines) < count:
        add(0)
    if len(lines) > 1 and rng.random() < (0.55 if financial else 0.25):
        name = rng.choice(["Total"] * 3 + ["Total " + label().lower(), *[label(), ""] * financial])
        lines.append(Line(name, 0, total=True))
    return lines


def with_sections(cells: Sequence[GridCell]) -> list[GridCell]:
    """A tree for real rows that have none: a label alone in its row opens a section, and a total closes it."""
    filled = {cell.row for cell in cells if cell.col}
    last_row, unclosed, just_opened = max(cell.row for cell in cells), False, False
    sections: list[frozenset[str]] = []
    placed = []
    for cell in cells:
        if cell.col or cell.header or cell.kind == "caption":
            placed.append(cell)
            continue
        words, opens = vocabulary(cell.text), cell.row not in filled and cell.row_span == 1
        closes = not opens and bool(names_a_total(cell.text) or CLOSING.match(cell.text))
        named = [depth for depth, section in enumerate(sections) if closes and section and section <= words]
        if opens and sections and not just_opened:
            sections, unclosed = sections[:-1], True
        elif named or (closes and unclosed and cell.row == last_row):
            sections = sections[: named[-1] + 1] if named else []
        placed.append(replace(cell, depth=len(sections), kind="row_header" if opens or sections else cell.kind))
        sections, just_opened = [*sections, words] if opens else sections[:-1] if closes else sections, opens
    return placed


def indented(cells: Sequence[GridCell], rng: Random, *, financial: bool) -> list[GridCell]:
    """Shows the row tree as a typesetter would. A section across the figures may or may not indent what follows."""
    under_bands, total_shift = rng.random() < 0.5, rng.choice([0, 0, 1, 1, -1] if financial else [0])
    placed, path = [], list[GridCell]()
    for cell in cells:
        if cell.kind != "row_header" or cell.depth is None or (cell.col and cell.col_span == 1):
            placed.append(cell)
            continue
        path = [parent for parent in path if (parent.depth or 0) < cell.depth]
        indent = cell.depth - sum(parent.col > 0 and not under_bands for parent in path)
        # A total stands out at its section's level only where its name says which section it closes.
        names_parent = bool(path) and vocabulary(path[-1].text) <= vocabulary(cell.text)
        if cell.total and (names_parent if total_shift < 0 else bool(path)):
            indent += total_shift
        placed.append(cell if cell.col else replace(cell, indent=max(0, indent)))
        path.append(cell)
    return placed
