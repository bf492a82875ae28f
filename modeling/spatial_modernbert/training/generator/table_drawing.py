"""Puts a laid-out table on the canvas, and records its truth."""

from __future__ import annotations

import re
from itertools import groupby
from random import Random

from .canvas import CENTRE, LEFT, RIGHT, Canvas
from .flow import Flow
from .grid import Grid, GridCell, is_figure
from .marks import MARKERS
from .style import MIDDLE, TableStyle
from .table_layout import SetCell, TableLayout, indent_width, lay_out
from .trees import cells_to_trees

SIGNED_FIGURE = re.compile(rf"([$€£]){MARKERS.pattern}?+ ?(.+)")
BULLETS = ("•", "-")


class TableDrawing:
    def __init__(self, canvas: Canvas, layout: TableLayout, left: float, top: float, rng: Random) -> None:
        self.canvas, self.layout, self.style, self.rng = canvas, layout, layout.style, rng
        self.xs, self.ys = [left + x for x in layout.xs], [top + y for y in layout.ys]
        self.size, self.head = layout.font.size, layout.grid.header_rows
        columns: list[list[SetCell]] = [[] for _ in self.xs[1:]]
        for set_cell in layout.cells:
            if not set_cell.cell.header and set_cell.cell.col_span == 1:
                columns[set_cell.cell.col].append(set_cell)
        self.numeric = [2 * sum(is_figure(c.cell.text) for c in column) >= len(column) for column in columns]
        self.widest = [
            max((c.font.width(" ".join(line)) for c in column for line in c.lines), default=0) for column in columns
        ]

    def draw(self) -> None:
        cells = []
        trees = cells_to_trees([set_cell.cell for set_cell in self.layout.cells])
        for set_cell, tree in zip(self.layout.cells, trees, strict=True):
            cell, words = set_cell.cell, self.write(set_cell)
            cells.append(
                {
                    "row": cell.row,
                    "col": cell.col,
                    "row_span": cell.row_span,
                    "col_span": cell.col_span,
                    **tree,
                    "text": " ".join(self.canvas.words[word] for word in words),
                    "words": words,
                }
            )
        self.canvas.tables.append({"cells": cells, "title_words": []})
        self.shade()
        self.rule()

    def alignment(self, cell: GridCell) -> float:
        style = self.style
        if cell.col == 0 and cell.row in self.layout.sections:
            return CENTRE if style.centred_sections else LEFT if style.overflowing_sections else style.stub_align
        if cell.total and not is_figure(cell.text) and style.total_align == RIGHT:
            return RIGHT
        if cell.col == 0:
            return (
                CENTRE if cell.header and style.ruling == "grid" and style.header_align == CENTRE else style.stub_align
            )
        if cell.col_span > 1:
            return LEFT if cell.total else style.span_align
        if cell.header and style.header_align is not None:
            return style.header_align
        return style.figure_align if self.numeric[cell.col] else style.text_align

    def write(self, set_cell: SetCell) -> list[int]:
        cell, font, style, canvas = set_cell.cell, set_cell.font, self.style, self.canvas
        pad_x, pad_y, step = style.pad_x * self.size, style.pad_y * self.size, style.leading * font.size
        left, right = self.xs[cell.col] + pad_x + indent_width(cell, style, self.size), self.xs[cell.cols.stop] - pad_x
        top, bottom = self.ys[cell.row] + self.layout.gaps[cell.row] + pad_y, self.ys[cell.rows.stop] - pad_y
        if set_cell.sideways:
            start = (left + right - len(set_cell.lines) * step) / 2
            return [
                word
                for index, line in enumerate(set_cell.lines)
                for word in canvas.write_upwards(line, start + index * step, bottom - 1, font)
            ]
        valign = style.header_valign if cell.header else style.label_valign if cell.row_span > 1 else style.body_valign
        if cell.row_span > 1 and not cell.header and style.ruling not in ("grid", "rows") and not style.open_row_spans:
            valign = MIDDLE  # at the top, nothing would show that it spans
        y = top + (bottom - top - set_cell.height) * valign + (step - font.size) / 2 + cell.drop * step
        align, words = self.alignment(cell), list[int]()
        if is_figure(cell.text) and not cell.header and len(set_cell.lines) == 1 and cell.col:
            return self.write_figure(set_cell, left, right, y, align)
        bulleted = set_cell.lines[0][0] in BULLETS and len(set_cell.lines[0]) > 1 and align == LEFT
        underlined = self.rng.random() < style.underline_share
        for index, line in enumerate(set_cell.lines):
            hang = style.hanging_indent * self.size * (index > 0 and cell.col == 0 and align == LEFT)
            if bulleted:
                hang = min(1.2 * self.size, max(font.width("• "), pad_x + font.width("• ")))
                if line[0] in BULLETS:
                    words, line = words + canvas.write(line[:1], left, right, y, font), line[1:]
            justify = style.justified and align == LEFT and index < len(set_cell.lines) - 1 and "\n" not in cell.text
            words += canvas.write(line, left + hang, right, y, font, align, justify=justify)
            if underlined and line:
                canvas.rule(canvas.boxes[-len(line)][0], canvas.boxes[-1][2], y + 0.92 * font.size)
            y += step
        mark, small = self.rng.choice(["(1)", "(2)", "(a)", "1", "b"]), font.scaled(0.65)
        _, line_top, end, _ = canvas.boxes[-1]
        if self.rng.random() < style.footnote_share and end + 2 + small.width(mark) < right + pad_x / 2:
            words += canvas.write([mark], end + 2, right, line_top - 0.05 * self.size, small)
        return words

    def write_figure(self, set_cell: SetCell, left: float, right: float, y: float, align: float) -> list[int]:
        cell, font, line, words = set_cell.cell, set_cell.font, set_cell.lines[0], []
        if align == RIGHT and self.style.figures_inset and cell.col_span == 1:
            right -= max(0, right - left - self.widest[cell.col]) / 2
        if align == RIGHT and self.style.signs_apart:
            if signed := SIGNED_FIGURE.fullmatch(cell.text):
                sign = signed[1] + "".join(MARKERS.findall(cell.text)[:1])
                words, line = self.canvas.write([sign], left, right, y, font), signed[2].split()
            # Digits line up, and a closing bracket or percent sign hangs to their right.
            hanging = font.width(line[-1][len(line[-1].rstrip(")%")) :])
            right += min(hanging, self.style.pad_x * self.size)
        return words + self.canvas.write(line, left, right, y, font, align)

    def shade(self) -> None:
        xs, ys = self.xs, self.ys
        if self.style.shaded_header and self.head:
            self.canvas.shading.append((xs[0], ys[0], xs[-1], ys[self.head]))
        if self.style.striped and not any(c.cell.row_span > 1 and not c.cell.header for c in self.layout.cells):
            first = self.head + self.style.shaded_header
            self.canvas.shading += [
                (xs[0], ys[row] + self.layout.gaps[row], xs[-1], ys[row + 1]) for row in range(first, len(ys) - 1, 2)
            ]

    def rule(self) -> None:
        xs, ys, canvas, ruling, cells = self.xs, self.ys, self.canvas, self.style.ruling, self.layout.grid.cells
        rows, cols = len(ys) - 1, len(xs) - 1
        level: set[int] = {0, self.head, rows} if ruling in ("book", "columns") or self.style.outer_sides else set()
        if ruling in ("grid", "rows"):
            level |= set(range(0 if ruling == "grid" or self.rng.random() < 0.5 else max(self.head, 1), rows + 1))
        if self.style.ruled_totals and ruling != "none":
            steps = self.rng.choice([(0,), (0, 1), (0, 1)])
            level |= {self.head} | {row + step for row in self.layout.totals for step in steps}
            level |= self.layout.sections if self.rng.random() < 0.3 else set()
        if ruling in ("grid", "rows") and self.style.blank_rows:
            for y, gap in zip(ys, self.layout.gaps, strict=False):
                if gap:
                    canvas.rule(xs[0], xs[-1], y + gap)
        crossed_below = {(row, col) for cell in cells for row in cell.rows[1:] for col in cell.cols}
        for row in sorted(level):
            for crossed, run in groupby(range(cols), lambda col, row=row: (row, col) in crossed_below):  # type: ignore[misc]
                if not crossed:
                    run_cols = list(run)
                    canvas.rule(xs[run_cols[0]], xs[run_cols[-1] + 1], ys[row])
        crossed_beside = {(row, col) for cell in cells for row in cell.rows for col in cell.cols[1:]}
        inner = range(1, cols) if ruling in ("grid", "columns") else ()
        for col in [*inner, *((0, cols) if self.style.outer_sides else ())]:
            for row in range(rows):
                if (row, col) not in crossed_beside:
                    canvas.upright_rule(xs[col], ys[row], ys[row + 1])
        if ruling == "accounts" or (ruling not in ("grid", "none") and self.style.underlined_spans):
            self.underline(inset=0 if ruling == "columns" else self.style.pad_x * self.size * self.rng.uniform(0.3, 1))

    def underline(self, inset: float) -> None:
        """The short rules: under a header that spans and, in accounts, under every header and around totals."""
        xs, ys, accounts, stub = self.xs, self.ys, self.style.ruling == "accounts", self.rng.random() < 0.4
        for cell in self.layout.grid.cells:
            left, right = xs[cell.col] + inset, xs[cell.cols.stop] - inset
            if (
                cell.header
                and (cell.col or stub)
                and (cell.col_span > 1 or (accounts and cell.rows.stop >= self.head - (cell.col > 0)))
            ):
                self.canvas.rule(left, right, ys[cell.rows.stop])
            elif accounts and cell.col and cell.row in self.layout.totals:
                self.canvas.rule(left, right, ys[cell.row])
                if cell.rows.stop == len(ys) - 1 or cell.row % 2:
                    self.canvas.rule(left, right, ys[cell.rows.stop])


def set_table(flow: Flow, grid: Grid, style: TableStyle, align: float) -> None:
    if layout := lay_out(grid, style, flow.font, flow.width, flow.bottom - flow.y):
        TableDrawing(flow.canvas, layout, flow.left + (flow.width - layout.xs[-1]) * align, flow.y, flow.rng).draw()
        flow.y += layout.ys[-1]
