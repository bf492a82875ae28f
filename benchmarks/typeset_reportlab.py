"""Sheets to a PDF, through reportlab's platypus."""

from html import escape
from pathlib import Path
from typing import Any

from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, HRFlowable, Paragraph, Table
from typeset_layout import LEADING, MARGIN, Sheet, load_font
from typeset_styles import Style

ALIGNMENTS = {"left": TA_LEFT, "center": TA_CENTER, "right": TA_RIGHT}


def paragraph(text: str, style: Style, bold: bool = False, **look: Any) -> Paragraph:
    font = {"fontName": load_font(style.font, bold), "fontSize": style.size, "leading": LEADING * style.size}
    return Paragraph(escape(text), ParagraphStyle("text", **font, **look))


def rules_and_fills(sheet: Sheet, style: Style) -> list[tuple[Any, ...]]:
    everything, body = ((0, 0), (-1, -1)), ((0, sheet.header_rows), (-1, -1))
    under_header = ("LINEABOVE", (0, sheet.header_rows), (-1, sheet.header_rows), 0.5, "black")
    frame = [("LINEABOVE", (0, 0), (-1, 0), 1, "black"), ("LINEBELOW", (0, -1), (-1, -1), 1, "black")]
    rules: dict[str, list[tuple[Any, ...]]] = {
        "grid": [("GRID", *everything, 0.5, "black")],
        "rows": [("LINEBELOW", *everything, 0.4, "grey"), *frame],
        "booktabs": [under_header, *frame],
        "header": [under_header],
        "none": [],
    }
    commands = rules[style.rules]
    if style.header_fill and sheet.header_rows:
        commands.append(("BACKGROUND", (0, 0), (-1, sheet.header_rows - 1), style.header_fill))
    if style.stripe:
        commands.append(("ROWBACKGROUNDS", *body, [style.stripe, None]))
    return commands


def sheet_to_table(sheet: Sheet, style: Style) -> Table:
    grid: list[list[Any]] = [[""] * len(sheet.widths) for _ in range(sheet.n_rows)]
    commands = rules_and_fills(sheet, style)
    for side, padding in zip(("LEFT", "TOP", "RIGHT", "BOTTOM"), style.padding * 2, strict=True):
        commands.append((f"{side}PADDING", (0, 0), (-1, -1), padding * style.size))
    commands.append(("LEADING", (0, 0), (-1, -1), LEADING * style.size))
    for cell in sheet.cells:
        text = paragraph(
            cell.text,
            style,
            cell.bold,
            alignment=ALIGNMENTS[cell.align],
            leftIndent=cell.indent + cell.hang,
            firstLineIndent=-cell.hang,
            textColor=style.header_ink if cell.is_header else "black",
        )
        underline = [HRFlowable("100%", 0.4, color="black", spaceBefore=2, spaceAfter=0)] if cell.underlined else []
        grid[cell.rows[0]][cell.cols[0]] = [text, *underline]
        corners = (cell.cols[0], cell.rows[0]), (cell.cols[-1], cell.rows[-1])
        commands.append(("VALIGN", *corners, cell.valign.upper()))
        if corners[0] != corners[1]:
            commands.append(("SPAN", *corners))
    return Table(grid, sheet.widths, style=commands)


def write_pdf(sheets: list[Sheet], style: Style, path: Path) -> None:
    canvas = Canvas(str(path), invariant=True)
    for sheet in sheets:
        blocks: list[Flowable] = [paragraph(sheet.before, style)] if sheet.before else []
        blocks += [paragraph(sheet.title, style, bold=True)] if sheet.title else []
        blocks += [sheet_to_table(sheet, style), *([paragraph(sheet.after, style)] if sheet.after else [])]
        width, least_height = sheet.paper
        heights = [block.wrapOn(canvas, width - 2 * MARGIN, 1e6)[1] + style.size for block in blocks]
        height = max(least_height, sum(heights) + 2 * MARGIN)
        canvas.setPageSize((width, height))
        bottom = height - MARGIN
        for block, block_height in zip(blocks, heights, strict=True):
            bottom -= block_height
            block.drawOn(canvas, MARGIN, bottom)
        canvas.showPage()
    canvas.save()
