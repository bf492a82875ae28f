"""Invented table content of the kinds that real grid sets are short of."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from random import Random

from .content import Content
from .figures import Figures, Maker
from .grid import Grid, GridCell
from .panels import panel_cells
from .studies import VARIABLE_HEADINGS, Study
from .trees import indented, invent_lines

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
    "(Amounts in thousands of euros)",
    "(in billions)",
    "(Millions of dollars)",
    "(Rs. in crores)",
    "(percentages)",
    "(at constant exchange rates)",
    "(continuing operations only)",
    "(Expressed in thousands of US dollars, unless otherwise stated)",
    "in Mio. €",
    "in TEUR",
    "(en milliers d'euros)",
    "(x € 1.000)",
    "(in migliaia di euro)",
    "(millones de euros)",
    "£ million",
    "$ in thousands, except per share amounts",
]
CURRENCY_NAMES = [
    "US dollars",
    "U.S. dollars",
    "euros",
    "Australian dollars",
    "Swiss francs",
    "yen",
    "Canadian dollars",
]
CURRENCY_NAMES += ["pounds sterling", "Swedish kronor", "Singapore dollars", "rupees", "USD", "EUR", "RMB", "NOK"]
EXCEPTIONS = ["per share data", "share and per share amounts", "percentages", "ratios", "where noted", "headcount"]
STUB_HEADINGS = ["Description", "Particulars", "Item", "Account", "Category", "Segment"]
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


def unit_note(rng: Random) -> str:
    if rng.random() < 0.6:
        return rng.choice(UNIT_NOTES)
    note = f"{rng.choice(['in', 'In', 'Amounts in', 'Unaudited, in'])} {rng.choice(['thousands', 'millions'])}"
    note += rng.choice(["", f" of {rng.choice(CURRENCY_NAMES)}"]) + rng.choice(
        ["", f", except {rng.choice(EXCEPTIONS)}"]
    )
    return rng.choice(["({})", "({})", "{}"]).format(note)


def with_unit_lines(groups: Header, rng: Random) -> Header:
    """A unit or a qualifier as one more line of each header, and not in a row of its own."""
    name = rng.choice(CURRENCY_NAMES)
    line = rng.choice([rng.choice(UNITS), name, name.title(), rng.choice(["Group", "Consolidated", "Audited"])])
    if any(parent for parent, _ in groups) and rng.random() < 0.7:
        form = rng.choice(["{1}\n{0}", "{1}\n{0}", "{0}\n{1}"])
        return [(parent and form.format(parent, line), leaves) for parent, leaves in groups]
    unit = rng.choice(UNITS)
    return [(parent, [f"{leaf}\n{unit}" for leaf in leaves]) for parent, leaves in groups]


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


def add_header_row(cells: list[GridCell], text: str, cols: range, *, on_top: bool, kind: str = "") -> list[GridCell]:
    row = 0 if on_top else max((cell.rows.stop for cell in cells), default=0)
    moved = [replace(cell, row=cell.row + on_top) for cell in cells]
    return [*moved, GridCell(row, cols.start, text, col_span=len(cols), header=True, kind=kind)]


def deep_header(rng: Random, content: Content, stubs: list[str]) -> list[GridCell]:
    """Three to five levels, with branches of unequal depth."""
    levels, ragged, tall = rng.choice([3, 3, 3, 4, 4, 5]), rng.choice([0, 0, 0.25]), rng.random() < 0.6
    year = rng.randint(1995, 2027)
    shared = [rng.choice([None, None, rng.choice(MEASURES), [str(year), str(year - 1)]]) for _ in range(levels)]
    cells = [GridCell(0, col, text, row_span=levels, header=True) for col, text in enumerate(stubs)]

    def branch(row: int, col: int) -> int:
        fewest = 1 if col > 10 or row < levels - 3 else 2
        texts = shared[row] or [content.header(rng) for _ in range(rng.randint(fewest, 2 + (row == levels - 1)))]
        for text in texts[: 2 if row < levels - 1 else 3][: 1 if col > 12 else None]:
            if row == levels - 1 or (col > len(stubs) and rng.random() < ragged):
                cells.append(GridCell(row if tall else levels - 1, col, text, levels - row if tall else 1, header=True))
                col += 1
            else:
                end = branch(row + 1, col)
                cells.append(GridCell(row, col, text, col_span=end - col, header=True))
                col = end
        return col

    branch(0, len(stubs))
    return [cell for cell in cells if cell.text]


def period_groups(rng: Random, content: Content) -> Header:
    year, day = rng.randint(2005, 2027), rng.choice(DAYS)
    years = [str(year - back) for back in range(rng.choice([1, 2, 2, 2, 3, 3, 5]))]
    dates = [day + rng.choice(" \n") + text for text in years]
    changes = rng.sample(CHANGES, rng.choice([0, 0, 0, 1, 2]))

    def period() -> str:
        return (rng.choice(PERIODS) + rng.choice("  \n") + day.rstrip(rng.choice(",  "))).strip()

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


def financial_header(rng: Random, content: Content) -> tuple[list[GridCell], list[str], int]:
    """Its cells, the last header over each column of figures, and the number of columns before those."""
    groups, period = period_groups(rng, content), f"{rng.choice(PERIODS[:-1])} {rng.choice(DAYS)}"
    groups = with_unit_lines(groups, rng) if rng.random() < 0.22 else groups
    note = rng.choice([unit_note(rng)] * 3 + [period.rstrip(",")])
    stubs = [rng.choice(["", "", "", note, content.header(rng), rng.choice(STUB_HEADINGS)])] + ["Note"] * (
        rng.random() < 0.1
    )
    cells = deep_header(rng, content, stubs) if rng.random() < 0.04 else header_cells(groups, stubs, tall_leaves=False)
    cells = [replace(cell, kind="caption") if cell.text == note and not cell.col else cell for cell in cells]
    lowest = {col: cell.text for cell in sorted(cells, key=lambda cell: cell.row) for col in cell.cols}
    cols, extra = range(len(stubs), max(lowest) + 1), rng.random()
    if extra < 0.17:
        cut = cols.start + rng.randint(1, len(cols)) if extra < 0.03 else cols.stop
        cells = add_header_row(cells, rng.choice(UNIT_NOTES), range(cols.start, cut), on_top=False, kind="caption")
        rest = replace(cells[-1], col=cut, col_span=cols.stop - cut, text=rng.choice(UNIT_NOTES))
        cells += [rest] * (cut < cols.stop)
    elif extra < 0.25:
        cells = add_header_row(cells, f"{period} {rng.randint(2005, 2027)}", cols, on_top=True)
    elif extra < 0.33:
        row, unit = max(cell.rows.stop for cell in cells), rng.choice(UNITS)
        cells += [GridCell(row, col, unit, header=True) for col in cols]
    elif extra < 0.38:
        cells = add_header_row(cells, rng.choice(UNIT_NOTES), range(1), on_top=extra < 0.345, kind="caption")
    return cells * (rng.random() > 0.05), [lowest[col] for col in cols], len(stubs)


def financial_grid(rng: Random, content: Content, rows: int) -> Grid:
    (cells, leaves, stubs), figures = financial_header(rng, content), Figures(rng, financial=True)
    cols = range(stubs, stubs + len(leaves))
    amount, currency = figures.amount(), rng.choice(["$", "$", "$", "$ ", "", "", "€", "£"])
    is_percent = ["%" in leaf or "Percent" in leaf or rng.random() < 0.05 for leaf in leaves]
    makers = [figures.percent() if percent else amount for percent in is_percent]
    signs, note_share = rng.choice([0, 0, 0, 1]), rng.choice([0] * 9 + [0.4])
    row, opening = max((cell.rows.stop for cell in cells), default=0), True

    def label() -> str:
        tail = rng.choice([", ", " and ", " - "]) + content.phrase(rng, 4, 18).lower() if rng.random() < 0.06 else ""
        return content.label(rng) + tail

    lines, dash = invent_lines(rng, label, rows, financial=True), rng.choice([""] * 20 + ["– ", "- ", "• ", "— "])
    unnamed_share = rng.choice([0] * 7 + [0.3]) * (not any(line.depth > 1 for line in lines))  # as of subtotals
    for line in lines:
        if not line.depth and not line.total and rng.random() < note_share:
            cells.append(GridCell(row, stubs, rng.choice(UNIT_NOTES), col_span=len(cols), kind="caption"))
            row += 1
        name = dash * (line.depth > 0 and line.has_figures and not line.total) + line.label
        name = "" if line.has_figures and line.depth and rng.random() < unnamed_share else name
        cells.append(GridCell(row, 0, name, total=line.total, kind="row_header", depth=line.depth))
        if line.has_figures:
            if stubs > 1 and rng.random() < 0.4:
                cells.append(GridCell(row, 1, str(rng.randint(2, 30))))
            for col, make, percent in zip(cols, makers, is_percent, strict=True):
                text = make()
                signed = text and not percent and (opening or line is lines[-1] or signs or (line.total and row % 2))
                cells.append(GridCell(row, col, currency + text if signed else text, total=line.total, kind="content"))
            opening = False
        row += 1
    return Grid.of(indented(cells, rng, financial=True), financial=True)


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
    rng: Random, makers: list[Maker], rows: range, *, labels: int, grouped: bool, section: Maker | None
) -> list[GridCell]:
    """With `grouped`, the first column's cells span several rows; `section` makes rows that hold a label alone.

    The first `labels` columns are row headers. With none, the first column may as well be either.
    """
    cells, row, spans = [], rows.start, rng.random() < 0.7  # or a group's label stands in its first row alone
    while row < rows.stop:
        if section and row < rows.stop - 1 and (row == rows.start or rng.random() < 0.2):
            cells.append(GridCell(row, 0, section(), kind="row_header"))
            row += 1
        span = min(rng.randint(1, 4) if grouped else 1, rows.stop - row)
        depth = int(section is not None)
        kinds = ["row_header"] * labels + [None if not labels else "content"] + ["content"] * len(makers)
        cells.append(
            GridCell(row, 0, makers[0](), row_span=span if spans else 1, indent=depth, kind=kinds[0], depth=depth)
        )
        cells += [
            GridCell(row + step, col, makers[col](), kind=kinds[col], depth=depth + col)
            for step in range(span)
            for col in range(1, len(makers))
        ]
        row += span
    return cells


def tree_cells(rng: Random, makers: list[Maker], rows: range) -> list[GridCell]:
    """A body with one column of labels in a tree."""
    cells = []
    for row, line in enumerate(invent_lines(rng, makers[0], len(rows), financial=False), rows.start):
        cells.append(GridCell(row, 0, line.label, total=line.total, kind="row_header", depth=line.depth))
        cells += [
            GridCell(row, col, makers[col](), total=line.total, kind="content")
            for col in range(1, len(makers) * line.has_figures)
        ]
    return indented(cells, rng, financial=False)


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
    cells = deep_header(rng, content, stubs) if rng.random() < 0.1 else header_cells(groups, stubs, tall_leaves=True)
    count = max(cell.cols.stop for cell in cells) - len(stubs)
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
    if rng.random() < (0.35 if grouped else 0.2):
        body = panel_cells(rng, content, makers, range(first, first + rows), grouped=grouped)
        return replace(Grid.of(cells + body), repeating=grouped)
    if not grouped and rng.random() < 0.3:
        return Grid.of(cells + tree_cells(rng, makers, range(first, first + rows)))
    section = partial(content.label, rng) if rng.random() < 0.2 else None
    cells += body_cells(rng, makers, range(first, first + rows), labels=len(stubs), grouped=grouped, section=section)
    if section and count > 1 and rng.random() < 0.4:  # the sections are named over the figures, not in the stub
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
    grouped = count > 2 and rng.random() < 0.25
    labels = int(grouped or section is not None or rng.random() < 0.3)
    return Grid.of(cells + body_cells(rng, makers, body, labels=labels, grouped=grouped, section=section))


def restyle_real_grid(rng: Random, content: Content, rows: int) -> Grid:
    grid = content.real_grid(rng)
    head = grid.header_rows
    start = rng.choice([head, head, head, rng.randrange(head, grid.n_rows)])
    kept_rows = [*range(head if rng.random() < 0.97 else 0), *range(start, start + rows + rng.choice([0, 0, 4, 10]))]
    grid = grid.part(kept_rows, range(rng.choice([3, 5, 8, 12, 16, 24])))
    filled = {row for cell in grid.cells if cell.col for row in cell.rows}
    # Whether a label alone in its row spans it is the typesetter's to say.
    cells = [
        cell if cell.header or cell.row in filled or cell.row_span > 1 else replace(cell, col_span=1)
        for cell in grid.cells
    ]
    return Grid.of(indented(cells, rng, financial=grid.financial), financial=grid.financial)


def scientific_grid(rng: Random, content: Content, rows: int) -> Grid:
    """A study's results: variables with their levels, by groups of subjects, with estimates, intervals and p values."""
    study = Study(rng)
    stubs = [rng.choice(["", *VARIABLE_HEADINGS]), *[content.header(rng)] * (rng.random() < 0.15)]
    groups = study.header(partial(content.header, rng))
    cells = header_cells(groups, stubs, tall_leaves=True)
    leaves = [leaf for _, own in groups for leaf in own]
    cols, makers = range(len(stubs), len(stubs) + len(leaves)), list(map(study.maker, leaves))
    if len(groups) > 1 and rng.random() < 0.2:
        cells = add_header_row(cells, content.header(rng), cols, on_top=True)
        cells = [replace(cell, row=0, row_span=cell.row_span + 1) if cell.col < len(stubs) else cell for cell in cells]
    row = max(cell.rows.stop for cell in cells)
    end, plain_share = row + rows, rng.choice([0, 0, 0.3, 0.7, 1])
    opening, band_share = rng.choice(["alone"] * 4 + ["tests", "sizes"]), rng.choice([0] * 6 + [0.3])

    def add(label: str, col: int, depth: int, texts: list[str], span: int = 1) -> None:
        indent = depth * (col == 0)
        cells.append(GridCell(row, col, label, span, indent=indent, kind="row_header", depth=depth))
        cells.extend(GridCell(row, *placed, kind="content") for placed in zip(cols, texts, strict=False))

    while row < end:
        name, levels = study.variable(partial(content.label, rng))
        if rng.random() < band_share and len(cols) > 1:
            cells.append(GridCell(row, cols.start, content.label(rng), col_span=len(cols), kind=None, depth=None))
            row += 1
        if len(stubs) > 1:
            add(name, 0, 0, [], len(levels))
        elif rng.random() < plain_share:
            add(name, 0, 0, [make() for make in makers])
            row, levels = row + 1, []
        else:
            add(name, 0, 0, [study.opening(leaf, opening) for leaf in leaves])
            row += 1
        for index, level in enumerate(levels):
            texts = [study.at_level(leaf, make(), index, opening) for leaf, make in zip(leaves, makers, strict=True)]
            add(level, len(stubs) - 1, 1, texts if any(texts) else [make() for make in makers])
            row += 1
    return replace(Grid.of(cells), scientific=True)


def random_grid(rng: Random, content: Content) -> Grid:
    kinds = [financial_grid, statistical_grid, text_grid, scientific_grid, restyle_real_grid]
    make = rng.choices(kinds, [26, 26, 13, 8, 35 * bool(content.grids)])[0]
    grid = make(rng, content, rng.choice([1, 2, 3, 3, 4, 5, 6, 7, 8, 10, 12, 16, 22, 36] * 4 + [60, 90]))
    if make is not text_grid and rng.random() < 0.04:  # then no capital tells a new row from a wrapped line
        return replace(grid, cells=[replace(cell, text=cell.text.lower()) for cell in grid.cells])
    return grid
