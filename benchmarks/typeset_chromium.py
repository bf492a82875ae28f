"""Sheets to a PDF, as HTML and CSS printed by headless Chromium."""

import subprocess
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from typeset_layout import LEADING, MARGIN, SetCell, Sheet
from typeset_styles import Style

from spatial_modernbert.training.printing.chromium import HAS_SANDBOX, OFFLINE_FLAGS, find_chromium

FLAGS = ["--headless", "--no-pdf-header-footer", "--disable-pdf-tagging", *OFFLINE_FLAGS]
FLAGS += [] if HAS_SANDBOX else ["--no-sandbox"]
FRAME = "table { border-top: 1pt solid; border-bottom: 1pt solid }"
UNDER_HEADER = "tr.first { border-top: 0.5pt solid }"
RULES = {
    "grid": "td { border: 0.5pt solid #a2a9b1 }",
    "rows": FRAME + "td { border-bottom: 0.5pt solid #999 }",
    "booktabs": FRAME + UNDER_HEADER,
    "header": UNDER_HEADER,
    "none": "",
}
# Only the browser knows how tall it has set a table, so it gives each section a page of its own size.
SIZE_PAGES = f"""
const sizes = [...document.querySelectorAll("section")].map(section => {{
  const height = Math.max(section.dataset.height, section.offsetHeight * 0.75 * 1.03 + {2 * MARGIN});
  return `@page ${{section.style.page}} {{ size: ${{section.dataset.width}}pt ${{height}}pt; margin: {MARGIN}pt }}`;
}});
document.querySelector("style").append(sizes.join(""));
"""


def style_to_css(style: Style) -> str:
    across, down = style.padding
    return f"""
    body {{ margin: 0; font: {style.size}pt/{LEADING} "{style.font}"; print-color-adjust: exact }}
    section {{ display: flow-root }} p {{ margin: 0 0 1em }} p.title {{ font-weight: bold; margin-bottom: 0.6em }}
    table {{ border-collapse: collapse; table-layout: fixed; font: inherit; margin-bottom: 1.2em }}
    td {{ padding: {down}em {across}em }}
    tr.head {{ background: {style.header_fill or "none"}; color: {style.header_ink} }}
    tr.body:nth-child(even) {{ background: {style.stripe or "none"} }}
    {RULES[style.rules]}"""


def cell_to_html(cell: SetCell) -> str:
    look = f"text-align: {cell.align}; padding-left: {cell.indent + cell.hang}pt; text-indent: {-cell.hang}pt;"
    look += "font-weight: bold;" * cell.bold + "border-bottom: 0.5pt solid; padding-bottom: 2pt" * cell.underlined
    place = f'rowspan={len(cell.rows)} colspan={len(cell.cols)} style="vertical-align: {cell.valign}"'
    return f'<td {place}><div style="{look}">{escape(cell.text)}</div></td>'


def sheet_to_html(sheet: Sheet, number: int) -> str:
    grid = [["<td></td>"] * len(sheet.widths) for _ in range(sheet.n_rows)]
    for cell in sheet.cells:
        for row in cell.rows:
            grid[row][cell.cols.start : cell.cols.stop] = [""] * len(cell.cols)
        grid[cell.rows.start][cell.cols.start] = cell_to_html(cell)
    classes = ["head"] * sheet.header_rows + ["body first"] + ["body"] * sheet.n_rows
    rows = "".join(f'<tr class="{name}">{"".join(row)}</tr>' for name, row in zip(classes, grid, strict=False))
    cols = "".join(f'<col style="width: {width}pt">' for width in sheet.widths)
    width, height = sheet.paper
    # The paper is a little wider than asked: Chromium shrinks every page if an outer rule sticks out of one.
    return f"""
    <section style="page: sheet{number}; width: {width - 2 * MARGIN}pt" data-width={width + 3} data-height={height}>
    <p>{escape(sheet.before)}</p><p class=title>{escape(sheet.title)}</p>
    <table style="width: {sum(sheet.widths)}pt">{cols}{rows}</table><p>{escape(sheet.after)}</p></section>"""


def write_pdf(sheets: list[Sheet], style: Style, path: Path) -> None:
    sections = "".join(sheet_to_html(sheet, number) for number, sheet in enumerate(sheets))
    html = f"<!doctype html><meta charset=utf-8><style>{style_to_css(style)}</style>{sections}"
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = Path(folder, "tables.html")
        page.write_text(f"{html}<script>{SIZE_PAGES}</script>", encoding="utf-8")
        files = [f"--user-data-dir={folder}/profile", f"--print-to-pdf={path.resolve()}", page.as_uri()]
        subprocess.run([find_chromium(), *FLAGS, *files], check=True, capture_output=True, timeout=600)
