"""Kinds of layout that the generator draws because they are easily misread."""

from dataclasses import replace
from random import Random

import pytest

from spatial_modernbert.training.generator import Content
from spatial_modernbert.training.generator.canvas import Font
from spatial_modernbert.training.generator.grid import Grid, GridCell
from spatial_modernbert.training.generator.header_stacks import vary_stacks, with_name_on_top, with_row_split
from spatial_modernbert.training.generator.panels import panel_cells
from spatial_modernbert.training.generator.style import TableStyle
from spatial_modernbert.training.generator.table_layout import lay_out

YEARS = [GridCell(0, 0, "Item", header=True), GridCell(0, 1, "2024", header=True), GridCell(0, 2, "2023", header=True)]
CASH = [GridCell(1, 0, "Cash"), GridCell(1, 1, "12"), GridCell(1, 2, "9")]
UNRULED = replace(TableStyle.random(Random(0), financial=True, wordy=False), ruling="none")


def places(grid):
    return {cell.text: (cell.row, cell.col, cell.row_span, cell.col_span) for cell in grid.cells}


@pytest.mark.parametrize(("tall", "beside"), [(True, (0, 1, 2, 1)), (False, (1, 1, 1, 1))])
def test_a_qualifier_gets_a_header_row_and_the_body_moves_down(tall, beside):
    split = places(with_row_split(Grid.of(YEARS + CASH), 0, {YEARS[2]: ("2023", "Restated")}, tall=tall))
    assert [split[text] for text in ("2024", "2023", "Restated", "9")] == [
        beside,
        (0, 2, 1, 1),
        (1, 2, 1, 1),
        (2, 2, 1, 1),
    ]


@pytest.mark.parametrize(("pad_y", "expected"), [(0.03, ["Group\nMarch 31,"]), (0.3, ["Group", "March 31,"])])
def test_unruled_stacked_headers_are_two_only_where_rows_stand_wider_than_lines(pad_y, expected):
    stack = [GridCell(row, 1, text, col_span=2, header=True) for row, text in enumerate(["Group", "March 31,"])]
    grid = Grid.of(stack + [replace(cell, row=cell.row + 2) for cell in YEARS + CASH])
    varied = vary_stacks(grid, replace(UNRULED, pad_y=pad_y), Random(0), Content())
    assert [cell.text for cell in varied.cells if cell.col_span == 2] == expected


def test_a_name_on_top_spans_the_figures_and_not_the_stub():
    stub, name, *_ = with_name_on_top(Grid.of(YEARS + CASH), Random(0), Content()).cells
    assert (stub.text, stub.row_span, name.row, name.col, name.col_span) == ("Item", 2, 0, 1, 2)


def test_every_group_of_a_panel_has_the_same_rows_and_its_label_spans_them():
    cells = panel_cells(Random(1), Content(), [lambda: "a", lambda: "b", lambda: "7"], range(6), grouped=True)
    groups = [cell for cell in cells if cell.col == 0]
    labels = [[cell.text for cell in cells if cell.col == 1 and cell.row in group.rows] for group in groups]
    assert labels == [["n", "%"]] * 3


def test_a_section_label_can_have_room_below_it_too():
    body = [GridCell(2, 0, "Women"), *(replace(cell, row=3) for cell in CASH)]
    style = replace(UNRULED, section_gap=2, gap_under_sections=0.5)
    assert lay_out(Grid.of(YEARS + CASH + body), style, Font("Helvetica", 10), 400, 400).gaps == [0, 0, 20, 10]
