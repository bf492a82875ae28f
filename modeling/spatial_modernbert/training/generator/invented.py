"""Invented table content of the kinds that real grid sets are short of."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from random import Random

from .content import Content
from .figures import Figures, Maker
from .grid import Grid, GridCell

PERIODS = [
    "Year Ended",
    "Years ended",
    "Three Months Ended",
    "Six Months Ended",
    "Nine months ended",
    "As of",
    "As at",
    "For the year ended",
    "Fiscal Year Ended",
    "",
]
DAYS = ["December 31,", "June 30,", "March 31,", "September 30,", "31 December", "30 June", "31 March", "January 28,"]
UNIT_NOTES = [
    "(in millions)",
    "(In thousands)",
    "(dollars in millions)",
    "(in thousands, except per share data)",
    "($ in millions)",
    "(Unaudited)",
    "€ million",
    "In millions of USD",
    "(In millions, except percentages)",
]
UNITS = ["$", "$'000", "£m", "€m", "US$", "£'000", "$000", "EUR m", "(Unaudited)", "HK$'000"]
CHANGES = ["Change", "% Change", "$ Change", "Increase (Decrease)", "Variance", "%", "Percent Change"]
MEASURES = [
    ["Amount", "%"],
    ["No.", "%"],
    ["Number", "Percent"],
    ["Mean", "SD"],
    ["N", "Rate", "(95% CI)"],
    ["Male", "Female", "Total"],
    ["Shares", "Amount"],
    ["Level 1", "Level 2", "Level 3", "Total"],
    ["Min", "Max"],
    ["Q1", "Q2", "Q3", "Q4"],
]
SHORT_ANSWERS = [
    ["Yes", "No"],
    ["X", ""],
    ["X", "", "", ""],
    ["Low", "Medium", "High"],
    ["•", ""],
    ["N/A", "None", "Annual", "Monthly", "Not applicable"],
]

Header = list[tuple[str, list[str]]]  # groups of (parent, leaves); an empty parent means leaves only


def header_cells(groups: Header, stubs: list[str], *, tall_leaves: bool) -> list[GridCell]:
    """A header of one or two rows. With `tall_leaves`, a header that has no parent spans both."""
    depth = 2 if any(parent for parent, _ in groups) else 1
    cells, col = [], 0
    for parent, leaves in [("", stubs), *groups]:
        cells.append(GridCell(0, col, parent, col_span=len(leaves), header=True))
        span = depth if tall_leaves and not parent else 1
        cells += [
            GridCell(depth - span, col + index, leaf, row_span=span, header=True) for index, leaf in enumerate(leaves)
        ]
        col += len(leaves)
    return [cell for cell in cells if cell.text]


def add_header_row(cells: list[GridCell], text: str, cols: range, *, on_top: bool) -> list[GridCell]:
    row = 0 if on_top else max((cell.rows.stop for cell in cells), default=0)
    moved = [replace(cell, row=cell.row + on_top) for cell in cells]
    return [*moved, GridCell(row, cols.start, text, col_span=len(cols), header=True)]


def period_groups(rng: Random, content: Content) -> Header:
    year, day = rng.randint(2005, 2027), rng.choice(DAYS)
    years = [str(year - back) for back in range(rng.choice([1, 2, 2, 2, 3, 3, 5]))]
    dates = [day + rng.choice(" \n") + text for text in years]
    changes = rng.sample(CHANGES, rng.choice([0, 0, 0, 1, 2]))

    def period() -> str:
        return (rng.choice(PERIODS) + rng.choice("  \n") + day).strip()

    def named(most: int) -> list[str]:
        return [content.header(rng) for _ in range(rng.randint(1, most))]

    measures = rng.choice([rng.choice(MEASURES), named(3)])
    options: list[Header] = [
        [("", years + changes)],
        [("", dates + changes)],
        [(period(), years), ("", changes)],
        [(period(), years), ("", changes)],
        [(period(), years[:2] + changes), (period(), years[:2] + changes)],
        [(text, measures) for text in rng.choice([years, dates])[:3]],
        [("", named(8))],
        [("", named(2)), (rng.choice([content.header(rng), dates[0]]), named(4)), ("", named(2)[1:])],
    ]
    return [group for group in rng.choice(options) if group[1]]


def financial_grid(rng: Random, content: Content, rows: int) -> Grid:
    groups, figures = period_groups(rng, content), Figures(rng, financial=True)
    stubs = [rng.choice(["", "", "", rng.choice(UNIT_NOTES), content.header(rng)])] + ["Note"] * (rng.random() < 0.1)
    leaves = [leaf for _, group in groups for leaf in group]
    cols = range(len(stubs), len(stubs) + len(leaves))
    cells = header_cells(groups, stubs, tall_leaves=False)
    extra = rng.random()
    if extra < 0.12:
        cells = add_header_row(cells, rng.choice(UNIT_NOTES), cols, on_top=False)
    elif extra < 0.2:
        cells = add_header_row(
            cells, f"{rng.choice(PERIODS)} {rng.choice(DAYS)} {rng.randint(2005, 2027)}", cols, on_top=True
        )
    elif extra < 0.28:
        row, unit = max(cell.rows.stop for cell in cells), rng.choice(UNITS)
        cells += [GridCell(row, col, unit, header=True) for col in cols]
    elif extra < 0.32:
        cells = add_header_row(cells, rng.choice(UNIT_NOTES), range(1), on_top=False)
    if rng.random() < 0.05:
        cells = []
    amount, currency = figures.amount(), rng.choice(["$", "$", "$", "$ ", "", "", "€", "£"])
    is_percent = ["%" in leaf or "Percent" in leaf or rng.random() < 0.05 for leaf in leaves]
    makers = [figures.percent() if percent else amount for percent in is_percent]
    section_share, total_share, signs = (
        rng.choice([0, 0.1, 0.2, 0.3]),
        rng.choice([0, 0.1, 0.25]),
        rng.choice([0, 0, 0, 1]),
    )
    first = max((cell.rows.stop for cell in cells), default=0)
    indent, opening, colon = 0, True, rng.choice([":", ""])
    for row in range(first, first + rows):
        last, label = row == first + rows - 1, content.label(rng)
        follows_total = row == first or (cells[-1].total and cells[-1].row == row - 1)
        if not last and rng.random() < section_share * (3 if follows_total else 0.6):
            indent = rng.choice([0, 0, indent and 1])
            cells.append(GridCell(row, 0, label.rstrip(":") + colon, indent=indent))
            indent += 1
            continue
        total = rng.random() < (0.7 if last else total_share) and not opening
        if total:
            label = rng.choice(["Total", "Total " + label.lower(), "Total " + label.lower(), label, label, ""])
        elif rng.random() < 0.06:
            label += rng.choice([", ", " and ", " - "]) + content.phrase(rng, 4, 18).lower()
        cells.append(GridCell(row, 0, label, indent=rng.choice([0, indent + 1]) if total else indent, total=total))
        if len(stubs) > 1 and rng.random() < 0.4:
            cells.append(GridCell(row, 1, str(rng.randint(2, 30))))
        for col, make, percent in zip(cols, makers, is_percent, strict=True):
            text = make()
            signed = text and not percent and (opening or last or signs or (total and row % 2))
            cells.append(GridCell(row, col, currency + text if signed else text, total=total))
        opening, indent = False, 0 if total else indent
    return Grid.of(cells, financial=True)


def label_maker(rng: Random, content: Content) -> Maker:
    kind = rng.choice(["label"] * 5 + ["country", "country", "company", "name", "city", "job", "range", "year"])
    if kind == "label":
        return partial(content.label, rng)
    if kind == "range":
        dash = rng.choice(["-", " - ", " to ", "–"])
        return lambda: f"{rng.randint(1, 40)}{dash}{rng.randint(41, 99)}"
    if kind == "year":
        years = iter(range(rng.randint(1960, 2015), 3000))
        return lambda: str(next(years))
    return partial(content.pick, rng, kind)


def body_cells(
    rng: Random, makers: list[Maker], rows: range, *, grouped: bool, section: Maker | None
) -> list[GridCell]:
    """With `grouped`, the first column's cells span several rows; `section` makes rows that hold a label alone."""
    cells, row = [], rows.start
    while row < rows.stop:
        if section and row < rows.stop - 1 and (row == rows.start or rng.random() < 0.2):
            cells.append(GridCell(row, 0, section()))
            row += 1
        span = min(rng.randint(1, 4) if grouped else 1, rows.stop - row)
        cells.append(GridCell(row, 0, makers[0](), row_span=span, indent=int(section is not None)))
        cells += [GridCell(row + step, col, makers[col]()) for step in range(span) for col in range(1, len(makers))]
        row += span
    return cells


def statistical_grid(rng: Random, content: Content, rows: int) -> Grid:
    figures, grouped = Figures(rng, financial=False), rng.random() < 0.2

    def names(count: int) -> list[str]:
        year, note = rng.randint(1985, 2022), rng.choice([""] * 6 + ["\n(%)", f"\n(n = {rng.randint(9, 999)})", " (%)"])
        return (
            [str(year + index) for index in range(count)]
            if rng.random() < 0.3
            else [content.header(rng) + note for _ in range(count)]
        )

    shape = rng.random()
    if shape < 0.5:
        groups: Header = [("", names(rng.choice([1, 2, 2, 3, 3, 4, 5, 6, 8, 12] * 3 + [16, 22])))]
    elif shape < 0.8:
        leaves = rng.choice([rng.choice(MEASURES), names(rng.randint(2, 3))])
        groups = [(parent, leaves) for parent in names(rng.randint(1, 12 // len(leaves) - rng.choice([0, 1, 2])))]
    else:
        groups = [(rng.choice(["", content.header(rng)]), names(rng.randint(1, 4))) for _ in range(rng.randint(1, 3))]
    stubs = [rng.choice(["", content.header(rng), content.header(rng)]) for _ in range(1 + grouped)]
    cells = header_cells(groups, stubs, tall_leaves=True)
    count = sum(len(leaves) for _, leaves in groups)
    if grouped and stubs[0] and not stubs[1]:
        cells = [replace(cell, col_span=2) if cell.col == 0 else cell for cell in cells]
    if count > 1 and rng.random() < 0.15:
        cells = add_header_row(cells, content.header(rng), range(len(stubs), len(stubs) + count), on_top=True)
        cells = [replace(cell, row=0, row_span=cell.row_span + 1) if cell.col < len(stubs) else cell for cell in cells]
    kinds = [
        rng.choice([figures.statistic, figures.statistic, figures.percent, figures.amount])()
        for _ in range(rng.choice([1, 2, count]))
    ]
    makers = [label_maker(rng, content) for _ in stubs] + [kinds[col % len(kinds)] for col in range(count)]
    first = max(cell.rows.stop for cell in cells)
    section = partial(content.label, rng) if rng.random() < 0.25 else None
    cells += body_cells(rng, makers, range(first, first + rows), grouped=grouped, section=section)
    if section and count > 1 and rng.random() < 0.25:  # the sections are named over the figures, not in the stub
        filled = {cell.row for cell in cells if cell.col}
        cells = [
            cell if cell.row in filled or cell.header else replace(cell, col=len(stubs), col_span=count)
            for cell in cells
        ]
    if rng.random() < 0.3:
        cells += [
            GridCell(first + rows, col, make() if col >= len(stubs) else "Total" * (col == 0), total=True)
            for col, make in enumerate(makers)
        ]
    return Grid.of(cells)


def text_grid(rng: Random, content: Content, rows: int) -> Grid:
    """Cells that hold sentences, bullet lists, names and dates."""
    figures, bullet = Figures(rng, financial=False), rng.choice(["• ", "• ", "- ", ""])

    def column() -> Maker:
        answers, longest = rng.choice(SHORT_ANSWERS), rng.choice([6, 14, 35])
        options: list[Maker] = [
            lambda: content.phrase(rng, 2, longest),
            lambda: content.phrase(rng, 2, longest) + ".",
            lambda: "\n".join(bullet + content.phrase(rng, 2, min(longest, 14)) for _ in range(rng.randint(1, 4))),
            lambda: rng.choice(answers),
            label_maker(rng, content),
            figures.date(),
            rng.choice([figures.code(), figures.amount()]),
        ]
        return rng.choice(options)

    count = rng.choice([2, 2, 3, 3, 4, 5, 6])
    stubs: list[Maker] = [label_maker(rng, content), partial(content.phrase, rng, 1, 5)]
    makers = [rng.choice(stubs)] + [column() for _ in range(count - 1)]
    first = int(count > 2 or rng.random() < 0.85)
    cells = [GridCell(0, col, content.header(rng), header=True) for col in range(count * first)]
    section = partial(content.label, rng) if rng.random() < 0.1 else None
    body = range(first, first + max(2, rows // 2))
    return Grid.of(cells + body_cells(rng, makers, body, grouped=count > 2 and rng.random() < 0.25, section=section))


def restyle_real_grid(rng: Random, content: Content, rows: int) -> Grid:
    grid = content.real_grid(rng)
    head = grid.header_rows
    start = rng.choice([head, head, rng.randrange(head, grid.n_rows)])
    kept_rows = [*range(head if rng.random() < 0.97 else 0), *range(start, start + rows)]
    grid = grid.part(kept_rows, range(rng.choice([3, 5, 8, 16, 16, 16])))
    filled = {cell.row for cell in grid.cells if cell.col}
    cells, indent = [], 0
    for cell in grid.cells:
        if cell.col == 0 and not cell.header:
            # A label alone in its row opens a section; whether it spans is the typesetter's to say.
            opens = cell.row not in filled and cell.row_span == 1
            cells.append(replace(cell, col_span=1) if opens else replace(cell, indent=indent + cell.total))
            indent = 1 if opens else 0 if cell.total else indent
        else:
            cells.append(cell)
    return Grid.of(cells, financial=grid.financial)


def random_grid(rng: Random, content: Content) -> Grid:
    kinds = [financial_grid, statistical_grid, text_grid, restyle_real_grid]
    make = rng.choices(kinds, [30, 25, 13, 32 * bool(content.grids)])[0]
    return make(rng, content, rng.choice([1, 2, 3, 3, 4, 5, 6, 7, 8, 10, 12, 16, 22, 36] * 4 + [60, 90]))
