"""A table's body as rows of figures, with what each row and column says about adding up."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from .check_figures import DEDUCTION, OF_WHICH, ONE, number, step
from .check_outcomes import Places
from .document import Cell, Table

TOTAL = re.compile(r"tota[al]|totaux|summe|gesamt|^\W*(?:sum|all(?! other)|overall|ensemble|somm[ae]|suma)\b", re.I)
RESULT = re.compile(r"\b(?:net|gross|netto|brutto|balance|consolidated|end(?:ing)?|income|profit|saldo)\b", re.I)
NOT_ADDITIVE = re.compile(
    r"%|\b(?:per|percent\w*|pct|averages?|avg|mean|median|ratios?|rates?|margins?|yields?|prices?|index|weighted|eps"
    r"|min(?:imum)?|max(?:imum)?|high(?:est)?|low(?:est)?|long(?:est)?(?!.term|.lived)|rank|error|deviation|interval|cumulative|ppt?s?|bps"
    r"|durchschnitt\w*|prozent|moyenne?|taux|gemiddeld\w*|promedio|medi[ao])\b",
    re.I,
)
EXCEPTION = re.compile(r"\bexcept\b[^)]*", re.I)
RATE_LABELS = ("unit_price", "mrp", "tax_rate", "balance", "discount")
LEAST_ROUND = 4  # figures that must all end in zeros, to show that a column was rounded to tens or hundreds


@dataclass(eq=False, slots=True)
class Row:
    index: int
    label: str
    role: str | None
    is_line_item: bool = False
    parent: int | None = None  # a row's index
    cells: dict[int, Cell] = field(default_factory=dict)  # by column; all but the label
    values: dict[int, Decimal | None] = field(default_factory=dict)  # None where a cell is no plain figure
    has_figures: bool = False
    is_total: bool = False

    @property
    def may_be_total(self) -> bool:
        return not self.is_line_item and (not self.label or bool(RESULT.search(self.label)))

    @property
    def is_aside(self) -> bool:
        """It stands among the terms of a sum, and is none."""
        is_rates = not self.has_figures and bool(self.cells) and all("%" in cell.text for cell in self.cells.values())
        return self.role == "carried" or is_rates or bool(OF_WHICH.match(self.label))

    @property
    def may_subtract(self) -> bool:
        return bool(DEDUCTION.search(self.label))


def figure_columns(table: Table, names: Sequence[str]) -> list[int]:
    """Those that hold figures, and that nothing marks as rates, averages or prices."""
    counts = [0] * table.n_cols
    for cell in table.cells:
        if cell.value_type == "number" and cell.kind != "row_header":
            counts[cell.col] += -1 if "%" in cell.text or cell.label in RATE_LABELS else 1
    # "(in millions, except per share)" over all the columns says nothing against one.
    return [
        col for col, count in enumerate(counts) if count > 0 and not NOT_ADDITIVE.search(EXCEPTION.sub("", names[col]))
    ]


def table_to_rows(table: Table, columns: list[int], places: Places) -> list[Row]:
    rows = [Row(index, "", role) for index, role in enumerate(table.row_roles)]
    wanted = set(columns)
    for cell in table.cells:
        row = rows[cell.row]
        row.is_line_item = row.is_line_item or places.is_in_item(cell)
        if cell.col in wanted and cell.col_span == 1 and cell.kind not in ("row_header", "caption"):
            value = None if "%" in cell.text else number(cell)
            row.cells[cell.col], row.values[cell.col] = cell, value
            row.has_figures |= value is not None
        elif cell.value_type != "number" or cell.kind == "row_header":
            row.label = f"{row.label} {cell.text}".strip()
        if cell.kind == "row_header" and cell.parent is not None and table.cells[cell.parent].row < cell.row:
            row.parent = table.cells[cell.parent].row
    body = [row for row in rows[table.header_rows :] if row.role != "header"]
    for row in body:
        row.is_total = row.role == "total" or bool(row.has_figures and not row.is_line_item and TOTAL.search(row.label))
    return body


def coarseness(rows: Sequence[Row], col: int) -> Decimal:
    """What a column of whole numbers was rounded to: 1, 5, 10, 100 and so on."""
    values = [value for row in rows if (value := row.values.get(col))]
    if len(values) < LEAST_ROUND or any(step(value) < 1 for value in values):
        return ONE
    common = math.gcd(*map(int, values))
    return Decimal(next(unit for unit in (1000, 100, 50, 10, 5, 1) if not common % unit))
