"""A table's body in which the same rows come again for each group, as for each sex, year or region."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from .content import Content
from .figures import Maker
from .grid import GridCell

PANEL_NAMES = [
    ["Men", "Women", "Both sexes"],
    ["Males", "Females"],
    ["Urban", "Rural", "All areas"],
    ["Panel A", "Panel B", "Panel C"],
    ["Week 1", "Week 4", "Week 12"],
    ["Treated", "Control"],
]
MEASURE_ROWS = [
    ["Number", "Percent"],
    ["n", "%"],
    ["Count", "% of total"],
    ["Mean", "SD"],
    ["Male", "Female", "Total"],
    ["Yes", "No"],
    ["Min", "Median", "Max"],
    ["Before", "After"],
]


def steps(rng: Random, count: int) -> list[str]:
    """Row labels that are figures themselves: doses, sizes or years."""
    first, form = rng.choice([1, 5, 10, 25, 100, 300]), rng.choice(["{:,}", "{}"])
    year = rng.randint(1960, 2020)
    doubling = ["0", *(form.format(first * 2**step) for step in range(count - 1))]
    return rng.choice([doubling, doubling, [str(year + step) for step in range(count)]])


def panel_cells(
    rng: Random, content: Content, makers: Sequence[Maker], rows: range, *, grouped: bool
) -> list[GridCell]:
    """With `grouped`, a group's label spans its rows in a column of its own. Otherwise it has a row to itself."""
    count, stubs = rng.randint(2, 3 if grouped else 7), 1 + grouped
    own = [makers[stubs - 1]() for _ in range(count)]
    labels = rng.choice(
        [rng.choice(MEASURE_ROWS), rng.choice(MEASURE_ROWS), own] if grouped else [steps(rng, count), own]
    )
    names = [content.label(rng) for _ in range(max(2, len(rows) // len(labels)))]
    names = names if grouped or rng.random() < 0.5 else rng.choice(PANEL_NAMES)
    # The first row of each group is the baseline, with nothing to compare it to.
    compared = {col for col in range(stubs + 1, len(makers)) if rng.random() < 0.3} if labels[0] == "0" else set()
    cells, row = [], rows.start
    for name in names:
        cells.append(GridCell(row, 0, name, row_span=len(labels) if grouped else 1, kind="row_header"))
        row += not grouped
        for index, label in enumerate(labels):
            cells.append(GridCell(row, stubs - 1, label, indent=int(not grouped), kind="row_header", depth=1))
            filled = (col for col in range(stubs, len(makers)) if index or col not in compared)
            cells += [GridCell(row, col, makers[col](), kind="content") for col in filled]
            row += 1
    return cells
