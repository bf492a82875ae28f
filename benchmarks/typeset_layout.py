"""What both typesetters are told: the text and look of each cell, the column widths and the paper."""

import random
import subprocess
from dataclasses import dataclass
from functools import cache

from reportlab.lib.pagesizes import A3, A4, LETTER, landscape
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from typeset_styles import Style

from spatial_modernbert.training.annotated import Record

MARGIN = 48  # points
LEADING = 1.2
LABEL_WIDTH, TEXT_WIDTH = 24, 14  # ems at which a row label, and any other body cell, wraps
MOST_STRETCH = 2.0
PROSE = [
    "The figures below were compiled from the returns received by the closing date, and may be revised.",
    "Components may not add up to the totals because of rounding.",
    "Results for 2 of the earlier periods have been restated, so that they can be compared with the latest one.",
    "Readers should take care in drawing conclusions from small differences between groups.",
    "The methods are described in section 4, together with the main limits of the sources.",
    "About 15% of the entries were checked a second time, and no material difference was found.",
    "Further detail is given in the notes that follow, which form part of this report.",
]


@dataclass(frozen=True)
class SetCell:
    rows: range
    cols: range
    text: str
    is_header: bool
    bold: bool
    align: str
    valign: str
    indent: float  # points, like `hang` and `wraps_at`
    hang: float
    wraps_at: float
    underlined: bool


@dataclass(frozen=True)
class Sheet:
    cells: list[SetCell]
    widths: list[float]
    n_rows: int
    header_rows: int
    title: str
    before: str
    after: str
    paper: tuple[float, float]  # a typesetter lengthens it where the table needs more


@cache
def load_font(family: str, bold: bool) -> str:
    """Register an installed font with reportlab, and give its name there."""
    name = f"{family}:bold" if bold else family
    found = subprocess.check_output(["fc-match", "--format", "%{family}\n%{file}", name], text=True).splitlines()
    if family not in found[0].split(","):
        raise FileNotFoundError(f"the font {family} is not installed. Install Liberation, DejaVu, Carlito and Caladea")
    pdfmetrics.registerFont(TTFont(name, found[1]))
    return name


def indent_level(cell: Record, cells: list[Record]) -> int:
    """A parent in another column, or a band over the figures, shows by its place and needs no indentation."""
    if cell.get("parent") is None:
        return 0
    parent = cells[cell["parent"]]
    return indent_level(parent, cells) + (parent["col"] == cell["col"])


def style_cells(cells: list[Record], style: Style) -> list[SetCell]:
    parents = {cell.get("parent") for cell in cells}
    styled = []
    for index, cell in enumerate(cells):
        is_header, is_label = cell["kind"] == "column_header", cell["kind"] == "row_header"
        spans = cell["col_span"] > 1
        if cell["col"] == 0 or (is_label and not spans):
            align = "left"
        else:
            align = "center" if spans else style.headers if is_header else style.figures
        valign = style.header_valign if is_header else style.body_valign
        if valign == "bottom" and cell["row_span"] > 1 and not is_header:
            valign = "top"  # no publisher names a group of rows at its foot
        styled.append(
            SetCell(
                rows=range(cell["row"], cell["row"] + cell["row_span"]),
                cols=range(cell["col"], cell["col"] + cell["col_span"]),
                text=cell["text"],
                is_header=is_header,
                bold=style.bold_headers if is_header else style.bold_sections and index in parents,
                align=align,
                valign=valign,
                indent=style.size * style.indent * indent_level(cell, cells) if is_label else 0,
                hang=style.size * style.hang if is_label else 0,
                wraps_at=style.size * (style.header_width if is_header else LABEL_WIDTH if is_label else TEXT_WIDTH),
                underlined=style.underlines_spanners and is_header and spans and cell["col"] > 0,
            )
        )
    return styled


def column_widths(cells: list[SetCell], style: Style) -> list[float]:
    """No word is broken, and no text takes more than about five lines."""
    widths = [0.0] * max(cell.cols.stop for cell in cells)
    for cell in sorted(cells, key=lambda cell: len(cell.cols)):
        font = load_font(style.font, cell.bold)
        whole, *words = (pdfmetrics.stringWidth(text, font, style.size) for text in [cell.text, *cell.text.split()])
        text_width = max(*words, min(whole, cell.wraps_at), whole / 4)
        needed = text_width + cell.indent + cell.hang + 2 * style.padding[0] * style.size + 2
        lacking = max(needed - sum(widths[col] for col in cell.cols), 0)
        for col in cell.cols:
            widths[col] += lacking / len(cell.cols)
    return widths


def table_to_sheet(table: Record, style: Style, seed: str) -> Sheet:
    chance, cells = random.Random(seed), style_cells(table["cells"], style)
    widths = column_widths(cells, style)
    needed, usual = sum(widths) + 2 * MARGIN, chance.choice([A4, LETTER])
    papers = [usual, landscape(usual), landscape(A3), (needed, A3[0])]
    paper = next(paper for paper in papers if paper[0] >= needed)
    stretch = min((paper[0] - 2 * MARGIN) / sum(widths), MOST_STRETCH) if style.full_width else 1
    before, after = (
        " ".join(chance.sample(PROSE, chance.randint(1, 4))) if chance.random() < 0.4 else "" for _ in range(2)
    )
    first_body_row = min((cell.rows.start for cell in cells if not cell.is_header), default=0)
    return Sheet(
        cells=cells,
        widths=[width * stretch for width in widths],
        n_rows=max(cell.rows.stop for cell in cells),
        header_rows=first_body_row,
        title=table.get("title", ""),
        before=before,
        after=after,
        paper=paper,
    )
