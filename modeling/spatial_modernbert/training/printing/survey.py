"""A document's tables and blocks as the browser lays them out, in pixels."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...inference.leaders import LEADER, TYPED_RULE
from ...inference.pdf_characters import INVISIBLE
from ..annotated import Record
from .cell_texts import is_amount


@dataclass(frozen=True)
class Cell:
    """One `td` or `th` that has text, or several that read as one."""

    numbers: tuple[int, ...]  # of its elements, among the document's
    rows: range
    cols: range
    text: str
    box: tuple[float, ...]  # of its text
    size: float
    bold: bool
    italic: bool
    underlined: bool
    fill: str
    boxed: bool  # it has a border at its side
    heading: bool  # it is a `th`
    in_head: bool
    labels: Record  # `kind` and `parent`, where they are known; a parent is an element's number

    def joined(self, other: Cell) -> Cell:
        """With the cell that follows it. The look stays its own."""
        rows, cols = (
            range(min(a.start, b.start), max(a.stop, b.stop))
            for a, b in ((self.rows, other.rows), (self.cols, other.cols))
        )
        box = (*map(min, self.box[:2], other.box[:2]), *map(max, self.box[2:], other.box[2:]))
        text = f"{self.text} {other.text}"
        return replace(self, numbers=self.numbers + other.numbers, rows=rows, cols=cols, text=text, box=box)


class SourceTable(NamedTuple):
    cells: list[Cell]
    rules: list[tuple[int, int, int]]  # the row that each is above, its first column and its end column
    outer: int  # the table that it is inside, or -1
    stated: str | None  # its `data-table`
    stacks_figures: bool  # a cell has several, each on its own line, as if they were rows


class Block(NamedTuple):
    """A paragraph, a table or the like: what a print does not cut."""

    top: float
    bottom: float
    tables: list[int]
    has_text: bool


class Survey(NamedTuple):
    tables: list[SourceTable]
    blocks: list[Block]


def json_to_table(table: Record) -> SourceTable:
    cells, rules = [], [tuple(rule) for rule in table["rules"]]
    for cell in table["cells"]:
        text = " ".join(LEADER.sub(" ", re.sub(f"[{INVISIBLE}]", "", cell["text"])).split())
        if TYPED_RULE.fullmatch(text):
            rules.append((cell["rows"][1], *cell["cols"]))
        elif text:
            labels = {"kind": cell["kind"]} if cell["kind"] else {}
            labels |= {"parent": cell["parent"]} if cell["hasParent"] else {}
            place = (cell["number"],), range(*cell["rows"]), range(*cell["cols"])
            look = {key: cell[key] for key in ("size", "bold", "italic", "underlined", "fill", "boxed", "heading")}
            cells.append(Cell(*place, text, tuple(cell["box"]), **look, in_head=cell["inHead"], labels=labels))
    lines = ([" ".join(line.split()) for line in cell["text"].splitlines()] for cell in table["cells"])
    stacks = any(sum(map(is_amount, own)) > 1 for own in lines if own[1:])
    return SourceTable(cells, rules, table["outer"], table["stated"], stacks)


def json_to_survey(found: Record) -> Survey:
    blocks = [Block(block["top"], block["bottom"], block["tables"], block["hasText"]) for block in found["blocks"]]
    return Survey(list(map(json_to_table, found["tables"])), blocks)
