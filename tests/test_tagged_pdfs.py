import gzip
import json

import pytest

from samples import draw_rows, edited, make_pdf
from spatial_modernbert.training.converters.writing import convert_set
from spatial_modernbert.training.printing.browser import start_printer

ROWS = [["Store", "Bolts", "Nuts"], ["Leeds", "410", "95"], ["York", "72", "1,300"], ["Hull", "8", "640"]]
TAGS = [[(row, col) for col in range(3)] for row in range(4)]


def tagged_pdf(tags=TAGS, names=("Table", "TR", "TD"), role_map=""):
    """Draws ROWS. `tags` are the rows of the structure tree; a cell is the places of its texts, end to end."""
    drawing = "".join(
        f"/P <</MCID {3 * row + col}>> BDC BT /F 10 Tf {80 + 100 * col} {700 - 16 * row} Td ({text}) Tj ET EMC\n"
        for row, texts in enumerate(ROWS)
        for col, text in enumerate(texts)
    )
    objects, parents, rows = {}, ["null"] * 12, []
    for row, cells in enumerate(tags):
        numbers = [100 + 10 * row + col for col in range(len(cells))]
        for number, places in zip(numbers, cells, strict=True):
            contents = [3 * own + col for own, col in zip(places[::2], places[1::2], strict=True)]
            objects[number] = f"<</S /{names[2]} /P {10 + row} 0 R /Pg 3 0 R /K [{' '.join(map(str, contents))}]>>"
            for content in contents:
                parents[content] = f"{number} 0 R"
        objects[10 + row] = f"<</S /{names[1]} /P 6 0 R /K [{' '.join(f'{number} 0 R' for number in numbers)}]>>"
        rows.append(f"{10 + row} 0 R")
    font = "<</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>"
    tree = f"<</Nums [0 [{' '.join(parents)}]]>>"
    objects |= {
        1: "<</Type /Catalog /Pages 2 0 R /MarkInfo <</Marked true>> /StructTreeRoot 5 0 R>>",
        2: "<</Type /Pages /Count 1 /Kids [3 0 R]>>",
        3: f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /StructParents 0 /Resources {font}>>",
        4: f"<</Length {len(drawing)}>>\nstream\n{drawing}endstream",
        5: f"<</Type /StructTreeRoot /K [6 0 R] /RoleMap <<{role_map}>> /ParentTree {tree}>>",
        6: f"<</S /{names[0]} /P 5 0 R /K [{' '.join(rows)}]>>",
    }
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in sorted(objects.items()))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()  # PDFium builds the missing index


def converted(folder, pdf):
    """The records made of the file, and what was said. A good file lies beside it, so that there always is a set."""
    (source := folder / "own" / "dev").mkdir(parents=True)
    (source / "own.pdf").write_bytes(pdf)
    (folder / "own" / "good.pdf").write_bytes(tagged_pdf())
    said = []
    counts = convert_set("tagged_pdf", folder / "own", folder / "set", said.append, note=said.append)
    assert counts["train"] == 1
    lines = gzip.decompress((folder / "set" / "dev.jsonl.gz").read_bytes()).splitlines() if counts["dev"] else []
    return [json.loads(line) for line in lines], [line.replace(f"{source}/", "") for line in said]


def to_rows(table):
    rows = [[""] * (1 + max(cell["col"] for cell in table["cells"])) for _ in range(table["cells"][-1]["row"] + 1)]
    for cell in table["cells"]:
        rows[cell["row"]][cell["col"]] = cell["text"]
    return rows


@pytest.fixture(scope="module")
def printed():
    def print_html(html):
        tab.set_content(f"<!doctype html><style>td, th {{ padding: 3px 20px; border: 1px solid }}</style>{html}")
        return tab.pdf(format="A4", tagged=True)

    with start_printer() as printer:
        tab = printer.context.new_page()
        yield print_html


def test_a_set_keeps_the_pdf_and_the_cells_of_its_tags(tmp_path):
    [record], said = converted(tmp_path, tagged_pdf())
    assert ([*map(to_rows, record["tables"])], record["id"], said) == ([ROWS], "own#1", [])
    assert (tmp_path / "set" / record["pdf"]).read_bytes() == tagged_pdf()


def test_a_role_map_names_the_parts_of_a_table(tmp_path):
    pdf = tagged_pdf(names=("Grid", "Line", "Box"), role_map="/Grid /Table /Line /TR /Box /TD")
    assert to_rows(converted(tmp_path, pdf)[0][0]["tables"][0]) == ROWS


def test_a_rotated_page_has_its_boxes_as_displayed(tmp_path):
    [table] = converted(tmp_path, edited(tagged_pdf(), lambda page: page.set_rotation(90)))[0][0]["tables"]
    assert (to_rows(table), table["bbox"]) == (ROWS, pytest.approx([650, 80, 708, 305], abs=0.1))


@pytest.mark.parametrize(
    ("pdf", "reason"),
    [
        (tagged_pdf([TAGS[0], TAGS[1][::-1], *TAGS[2:]]), "whose tags contradict where the words stand"),
        (tagged_pdf([TAGS[0], TAGS[2], TAGS[1], TAGS[3]]), "whose tags contradict where the words stand"),
        (tagged_pdf([*TAGS[:3], [(3, 0), (3, 2)]]), "with words in a table that are in none of its cells"),
        (tagged_pdf([[(row, 0), (row, 1, row, 2)] for row in range(4)]), "with several figures in a cell"),
        (tagged_pdf(names=("Div", "Div", "P")), "with rows that are not tagged as a table"),
        (tagged_pdf(names=("Div", "TR", "TD")), "with rows or cells that are in no table"),
    ],
    ids=["columns", "rows", "hole", "merged", "paragraphs", "loose rows"],
)
def test_a_page_with_wrong_tags_is_named_and_left_out(tmp_path, pdf, reason):
    assert converted(tmp_path, pdf) == ([], [f"left out: 1 pages {reason}: own.pdf, page 1"])


@pytest.mark.parametrize(
    ("pdf", "message"),
    [
        (make_pdf(draw_rows), "own.pdf: it has no tags. Export it again as a tagged, or accessible, PDF"),
        (b"%PDF-1.7 and no more", "own.pdf: it is damaged, or not a PDF"),
    ],
    ids=["untagged", "damaged"],
)
def test_a_file_that_cannot_teach_is_named_and_the_others_are_kept(tmp_path, pdf, message):
    assert converted(tmp_path, pdf) == ([], [message])


def test_spans_signs_and_empty_cells_follow_our_conventions(tmp_path, printed):
    html = """<table><thead><tr><td rowspan=2><td><th colspan=4>Year<tr><td><th colspan=2>2026<th colspan=2>2025
        <tbody><tr><th>Rent<td><td>$<td>410<td>$<td>95<tr><th rowspan=2>Fees<td><td><td><td><td>1,300
        <tr><td><td><td>72<td><td></table>
        <table><tr><td>•<td>Rent is paid in advance.<tr><td>•<td>Fees are not.</table>"""
    [table] = converted(tmp_path, printed(html.replace("</table>", "</table><br>")))[0][0]["tables"]
    rows = [["", "Year", ""], ["", "2026", "2025"], ["Rent", "$ 410", "$ 95"], ["Fees", "", "1,300"], ["", "72", ""]]
    cells = {cell["text"]: cell for cell in table["cells"]}
    assert (to_rows(table), cells["Year"]["col_span"], cells["Fees"]["row_span"]) == (rows, 2, 2)
    assert [cells[text]["kind"] for text in ("2026", "Rent", "72")] == ["column_header", "row_header", "content"]


def test_a_table_over_two_pages_is_a_table_on_each(tmp_path, printed):
    body = [[f"Store {number}", f"{number}.50"] for number in range(60)]
    html = "<table><thead><tr><th>Name<th>Stock<tbody>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in body)
    first, second = (to_rows(record["tables"][0]) for record in converted(tmp_path, printed(html))[0])
    assert (first[0], second[0], first[1:] + second[1:]) == (["Name", "Stock"], ["Name", "Stock"], body)
