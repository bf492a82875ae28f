"""The shipped checkpoint on tables that ReportLab typesets, and not our generator."""

import json
from io import BytesIO

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from spatial_modernbert import extract, load
from spatial_modernbert.training.saving import save_checkpoint


def typeset(title, rows, commands):
    file = BytesIO()
    commands = [("ALIGN", (1, 0), (-1, -1), "RIGHT"), ("FONTSIZE", (0, 0), (-1, -1), 9), *commands]
    SimpleDocTemplate(file).build([Paragraph(title, getSampleStyleSheet()["Heading3"]), Table(rows, style=commands)])
    return file.getvalue()


def test_a_figure_has_its_row_path_column_path_and_scale(report_pdf):
    (table,) = extract(report_pdf).tables
    cell = next(cell for cell in table.cells if cell.text == "(412.0)")
    assert table.row_paths()[cell.row][0] == "Operating activities"
    assert table.column_paths()[cell.col] == ("Year ended 31 December", "2026")
    assert (cell.kind, table.cells[cell.caption].text, str(cell.value)) == ("content", "(in thousands)", "-412.0")
    assert (table.title, table.scale, table.currency) == (None, "thousands", "$")


def test_a_row_tree_of_five_levels():
    lines = ["Assets", " Current", "  Receivables", "   Trade", "    Domestic|410|395", "    Export|122|140"]
    lines += ["   Tax refunds|18|9", "  Cash|77|64", " Buildings|900|910", "Liabilities", " Loans|350|380"]
    rows = [["", "2026", "2025"], *([*line.strip().split("|"), "", ""][:3] for line in lines)]
    depths = [len(line) - len(line.lstrip()) for line in lines]
    indents = [("LEFTPADDING", (0, row), (0, row), 6 + 10 * depth) for row, depth in enumerate(depths, 1)]
    (table,) = extract(typeset("Balance sheet", rows, [*indents, ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black")])).tables
    assert table.title == "Balance sheet"
    assert [len(path) - 1 for path in table.row_paths()[1:]] == depths
    assert table.row_paths()[6] == ("Assets", "Current", "Receivables", "Trade", "Export")


def test_a_column_tree_of_four_levels():
    levels = [["Pension plans"], ["Domestic", "Foreign"], ["Funded", "Unfunded"] * 2, ["2026", "2025"] * 4]
    rows, commands = [], [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("ALIGN", (1, 0), (-1, 3), "CENTER")]
    for row, names in enumerate(levels):
        span = 8 // len(names)
        rows.append(["", *(text for name in names for text in [name, *[""] * (span - 1)])])
        commands += [("SPAN", (col, row), (col + span - 1, row)) for col in range(1, 9, span)]
    for number, name in enumerate(["Service cost", "Interest cost", "Benefits paid"], 1):
        rows.append([name, *(f"{number * col * 43.5:.1f}" for col in range(2, 10))])
    (table,) = extract(typeset("Table 4: Pension costs", rows, commands)).tables
    cell, chain = next(cell for cell in table.cells if (cell.row, cell.col) == (3, 6)), []
    while cell:
        chain.append(cell.text)
        cell = None if cell.parent is None else table.cells[cell.parent]
    assert chain == ["2025", "Funded", "Foreign", "Pension plans"]
    assert table.to_pandas()["Pension plans", "Foreign", "Funded", "2025"].tolist() == [304.5, 609, 913.5]


def test_a_checkpoint_from_before_the_cell_heads_gives_no_kinds(shipped, report_pdf, tmp_path):
    config = type(shipped.model.config).from_dict(shipped.model.config.to_dict() | {"cell_size": 0})
    model = type(shipped.model)(config)
    model.load_state_dict(shipped.model.state_dict(), strict=False)
    save_checkpoint(model, shipped.processor, tmp_path)
    settings = json.loads((tmp_path / "config.json").read_text())
    later = ("cell_size", "title_loss_weight", "kind_loss_weight", "parent_loss_weight")
    settings = {key: value for key, value in settings.items() if key not in later} | {"format_version": 2}
    settings["learnt_heads"].remove("cells")
    (tmp_path / "config.json").write_text(json.dumps(settings))
    (table,) = load(tmp_path).extract(report_pdf).tables
    assert table.to_rows() == shipped.extract(report_pdf).tables[0].to_rows()
    assert {(cell.kind, cell.parent, cell.caption) for cell in table.cells} == {(None, None, None)}
    assert (table.title, table.row_roles[1:3]) == (None, ["header", None])
