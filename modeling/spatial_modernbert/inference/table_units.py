"""The scale and currency of a table, and of each of its figures. No figure is ever multiplied."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from .cell_captions import governing_captions
from .cell_words import holds_figure
from .document import Cell, Table
from .headers import Outline, cols_of, rows_of
from .unit_notes import figure_to_currency, note_to_currency, prose_to_currency, text_to_scale

Unit = TypeVar("Unit")

NEVER_SCALED = re.compile(
    r"\bper (?:\w+ ){0,2}(?:share|unit)\b|\b(?:exercise|average|unit) price|percent|%", re.IGNORECASE
)
AMOUNT = re.compile(r"[$€£¥₹] ?[1-9]")
COUNT = re.compile(r"\bshares\b|\bnumber of\b", re.IGNORECASE)
NO_MONEY = re.compile(r"^\W*(?:shares|number|no\. of|percent|%)", re.IGNORECASE)


def stated_units(table: Table, outline: Outline, read: Callable[[str], Unit | None]) -> dict[int, Unit]:
    """By index, the unit that the nearest note inside the table gives each content cell.

    That is its row's headers, else its column's, else the last caption that has a unit, else the stub's heading.
    """
    cells, kinds = table.cells, outline.kinds
    notes = {index: unit for index, cell in enumerate(cells) if kinds[index] != "content" and (unit := read(cell.text))}
    if not notes:
        return {}
    speaking = [None if kind == "caption" and index not in notes else kind for index, kind in enumerate(kinds)]
    captions = governing_captions(speaking, list(map(rows_of, cells)), list(map(cols_of, cells)))
    stub_heads = outline.columns[0] if "row_header" in kinds else ()
    units = {}
    for index in outline.of_kind("content"):
        rows, columns = outline.heads_of(cells[index])
        for note in (*rows[0][::-1], *columns[0][::-1], captions[index], *stub_heads):
            if note in notes:
                units[index] = notes[note]
                break
    return units


def label_to_currency(text: str) -> str | None:
    """An amount in a label, as in "Loans over €5", says nothing of the figures."""
    return None if AMOUNT.search(text) else note_to_currency(text)


def set_units(table: Table, outer_notes: Sequence[str]) -> None:
    """The table's scale is the one that holds for most of its figures. Its currency is the only one that it has."""
    outline = Outline(table)
    figures = [index for index in outline.of_kind("content") if holds_figure(table.cells[index].text)]
    figures = [index for index in figures if "%" not in table.cells[index].text]
    outer = next(filter(None, (text_to_scale(text, is_prose=True) for text in outer_notes)), None)
    inner = stated_units(table, outline, text_to_scale)
    stated = list(filter(None, (inner.get(index, outer) for index in figures)))
    for scale, count in (counts := Counter(scale for scale, _ in stated)).most_common(1):
        if 2 * count + (len(counts) == 1) > len(figures):
            table.scale, table.scale_note = Counter(own for own in stated if own[0] == scale).most_common(1)[0][0]
    currencies: set[str | None] = {*stated_units(table, outline, label_to_currency).values()}
    currencies = currencies or {*map(prose_to_currency, outer_notes)}
    currencies |= {figure_to_currency(table.cells[index].text) for index in figures}
    found = {own for own in (*currencies, label_to_currency(table.scale_note or "")) if own}
    if any(code.endswith("D") for code in found):  # which says whose dollars they are
        found.discard("$")
    table.currency = found.pop() if len(found) == 1 and figures else None


class FigureUnits:
    """The table's units hold for a figure unless a nearer note gives others, or its headers say that it has none."""

    def __init__(self, table: Table, outline: Outline) -> None:
        self.table, self.outline = table, outline
        self.scales = stated_units(table, outline, text_to_scale)
        self.currencies = stated_units(table, outline, label_to_currency)
        # What a note inside the table says holds only for the cells that it governs.
        self.general_scale = None if (table.scale, table.scale_note) in self.scales.values() else table.scale
        has_signs = any(figure_to_currency(cell.text) for cell in table.cells if cell.value_type == "number")
        self.general_currency = table.currency if has_signs or not self.currencies else None

    def headers(self, cell: Cell) -> list[tuple[str, ...]]:
        return [self.outline.texts(lanes[0]) for lanes in self.outline.heads_of(cell)]

    def scale(self, index: int) -> str | None:
        labels = [text for path in self.headers(self.table.cells[index]) for text in path if not text_to_scale(text)]
        if any(map(NEVER_SCALED.search, labels)) and not any(map(COUNT.search, labels)):
            return None
        return self.scales[index][0] if index in self.scales else self.general_scale

    def currency(self, index: int) -> str | None:
        cell = self.table.cells[index]
        own = figure_to_currency(cell.text)
        if not own and any(NO_MONEY.match(text) for path in self.headers(cell) for text in path[-2:]):
            return None
        own = own or self.currencies.get(index) or self.general_currency
        return self.table.currency or own if own == "$" else own
