"""Draws report.pdf, the README's example, with the page generator. The company and its figures are invented."""

from dataclasses import replace
from pathlib import Path
from random import Random

from spatial_modernbert.training.generator import Content, draw_pdf
from spatial_modernbert.training.generator.canvas import CENTRE, RIGHT, Canvas, Font
from spatial_modernbert.training.generator.flow import Flow
from spatial_modernbert.training.generator.grid import Grid, GridCell
from spatial_modernbert.training.generator.style import BOTTOM, TableStyle
from spatial_modernbert.training.generator.table_drawing import set_table

ROWS = [
    ["Operating activities", "", ""],
    ["Cash received from customers", "$18,204.5", "$16,977.0"],
    ["Cash paid to suppliers and employees", "(14,310.2)", "(13,502.8)"],
    ["Cash paid for interest, net of amounts capitalised on ships under construction", "(412.0)", "(37.5)"],
    ["Insurance recoveries", "96.4", "—"],
    ["Net cash from operating activities", "$3,578.7", "$3,436.7"],
]


def cash_flow_grid() -> Grid:
    cells = [GridCell(0, 1, "Year ended 31 December", col_span=2, header=True)]
    cells += [GridCell(1, col, text, header=True) for col, text in enumerate(["(in thousands)", "2026", "2025"])]
    for row, texts in enumerate(ROWS):
        last = row == len(ROWS) - 1
        cells += [
            GridCell(row + 2, col, text, indent=int(col == 0 and row > 0 and not last), total=last)
            for col, text in enumerate(texts)
        ]
    return Grid.of(cells, financial=True)


def draw_report() -> bytes:
    rng, canvas, font = Random(0), Canvas(595, 842), Font("Helvetica", 10)
    flow = Flow(canvas, Content(), rng, font, leading=1.3, left=80, right=515, y=80, bottom=780)
    flow.text("Harbour Light Ferries: cash flow", font.scaled(1.5, bold=True))
    flow.skip(1, 1)
    flow.text(
        "Passenger numbers rose for the third year running, and two new ships were ordered. "
        "The table shows the cash that the ferries earned."
    )
    flow.skip(1.5, 1.5)
    style = replace(
        TableStyle.random(rng, financial=True, wordy=False),
        ruling="accounts",
        pad_x=1,
        pad_y=0.25,
        indent=1,
        hanging_indent=1,
        header_squeeze=1,
        figure_align=RIGHT,
        header_align=CENTRE,
        body_valign=BOTTOM,
        signs_apart=True,
        footnote_share=0,
        underline_share=0,
    )
    set_table(flow, cash_flow_grid(), style, CENTRE)
    flow.skip(1.5, 1.5)
    flow.text("The directors expect fuel to cost more in the coming year.")
    return draw_pdf([canvas])


if __name__ == "__main__":
    Path(__file__).with_name("report.pdf").write_bytes(draw_report())
