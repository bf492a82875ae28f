import gzip
import json
import socket

import pytest

from spatial_modernbert import read_annotations
from spatial_modernbert.training.converters import Printing
from spatial_modernbert.training.converters.writing import convert_set
from spatial_modernbert.training.generator import generate_page
from test_cli import run

RULED = "style='border-bottom: 1px solid'"
FILING = f"""<table width=500 style='border-collapse: collapse'>
<tr><td colspan=8>Harvest in brief
<tr><td><td><td colspan=6><b>Three Months</b>
<tr><td><td><td colspan=6 {RULED}><b>Ended June 30,</b>
<tr><td colspan=2>(in millions)<td colspan=2 {RULED}>2024<td><td colspan=2 {RULED}>2023
<tr><td colspan=8>&nbsp;
<tr><td colspan=2>Plums<td>$<td>412<td><td>$<td>(37<td>)
<tr><td><td>Pears, net of
<tr><td><td>windfall<td colspan=2>9<td>%<td colspan=2>11<td>%
<tr><td colspan=8>Source: our own scales
</table>"""
TAGGED = """<table><caption>Stock</caption><thead><tr><th>Part<th>Shelf</thead>
<tr><th>Bolt<td style='color: white; background: navy'>north<tr><th>Nut<td>south</table>"""
CASES = {
    "filing": FILING,
    "tagged": TAGGED,
    "signs_as_headings": f"<table width=300><tr><td><td {RULED}>$<td {RULED}>%"
    "<tr><td>Rent<td>410<td>7<tr><td>Fuel<td>25<td>3</table>",
    "list": "<table><tr><td>•<td>Keep dry<tr><td>(a)<td>Keep cool</table>",
    "columns": "<p>Terms</p><table><tr><td>Left text<td>Right text<tr><td>More left<td>More right</table>",
    "stated": "<table data-table=exact><tr><td>Left text<td>Right text<tr><td>More left<td>More right</table>",
    "halves": "<p>&nbsp;</p>".join(["<table width=300><tr><td>Rent<td>410<tr><td>Fuel<td>25</table>"] * 2),
    "long": "<table><thead><tr><th>Day<th>Crates</thead>"
    + "".join(f"<tr><td>Day {day}<td>{day + 500}" for day in range(130))
    + "</table>",
}


def convert(form, source, output, **options):
    errors, notes = [], []
    convert_set(form, source, output, errors.append, note=notes.append, printing=Printing(**{"prints": 1} | options))
    records = [json.loads(line) for line in gzip.decompress((output / "train.jsonl.gz").read_bytes()).splitlines()]
    return records, errors, notes


def grid(record):
    (table,) = record["tables"]
    return sorted(
        (c["row"], c["col"], c["row_span"], c["col_span"], c["text"].replace(" ", "")) for c in table["cells"]
    )


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printing")
    (source := folder / "pages").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        guarded = f"""<meta http-equiv=refresh content='0; url={address}/away'>
            <link rel=stylesheet href={address}/a.css>
            <link rel=stylesheet href=own.css><link rel=stylesheet href=..%2Fabove.css><img src={address}/a.png>
            <iframe src={address}/frame></iframe><p>Still here</p><script>document.write("Scripted")</script>"""
        (source / "own.css").write_text("p::after { content: ' styled' }")
        (folder / "above.css").write_text("p::before { content: 'Leaked ' }")
        for name, html in (CASES | {"guarded": guarded, "blank": ""}).items():
            (source / f"{name}.html").write_text(f"<!doctype html>{html}", encoding="utf-8")
        (source / "broken.html.gz").write_bytes(b"no gzip")
        (source / "dev").mkdir()
        (source / "dev/packed.html.gz").write_bytes(gzip.compress(TAGGED.encode()))
        records, errors, notes = convert("html", source, folder / "set")
        try:
            server.accept()[0].close()
            was_called = True
        except BlockingIOError:
            was_called = False
    pages = {name: [record for record in records if record["doc"] == name] for name in (*CASES, "guarded")}
    return pages | {"errors": errors, "notes": notes, "set": folder / "set", "was_called": was_called}


def test_a_filings_elements_become_the_cells_that_a_reader_sees(printed):
    assert grid(printed["filing"][0]) == [
        (0, 1, 1, 2, "ThreeMonthsEndedJune30,"),
        (1, 0, 1, 1, "(inmillions)"),
        (1, 1, 1, 1, "2024"),
        (1, 2, 1, 1, "2023"),
        (2, 0, 1, 1, "Plums"),
        (2, 1, 1, 1, "$412"),
        (2, 2, 1, 1, "$(37)"),
        (3, 0, 1, 1, "Pears,netofwindfall"),
        (3, 1, 1, 1, "9%"),
        (3, 2, 1, 1, "11%"),
    ]


def test_a_sign_over_a_column_of_figures_is_its_heading(printed):
    assert grid(printed["signs_as_headings"][0])[:3] == [(0, 1, 1, 1, "$"), (0, 2, 1, 1, "%"), (1, 0, 1, 1, "Rent")]


def test_kinds_come_from_tags_alone(printed):
    assert [(cell["text"], cell["kind"]) for cell in printed["tagged"][0]["tables"][0]["cells"]] == [
        ("Part", "column_header"),
        ("Shelf", "column_header"),
        ("Bolt", "row_header"),
        ("north", "content"),
        ("Nut", "row_header"),
        ("south", "content"),
    ]
    assert not any("kind" in cell for cell in printed["filing"][0]["tables"][0]["cells"])


def test_a_list_that_is_laid_out_as_a_table_is_plain_text(printed):
    assert [(page["words"], page["tables"]) for page in printed["list"]] == [
        (["•", "Keep", "dry", "(a)", "Keep", "cool"], [])
    ]


def test_a_table_in_doubt_is_counted_and_not_printed_unless_it_says_what_it_is(printed):
    assert printed["columns"][0]["words"] == ["Terms"]
    assert "left out: 1 tables of text with no clear header" in printed["notes"]
    assert len(grid(printed["stated"][0])) == 4


def test_a_page_is_dropped_where_a_table_may_be_the_rest_of_the_one_above(printed):
    assert printed["halves"] == [] and "left out: 1 pages with two tables that read as one" in printed["notes"]


def test_a_long_table_is_a_table_on_each_page_with_its_header_repeated(printed):
    grids = list(map(grid, printed["long"]))
    assert len(grids) > 1 and all(cells[:2] == [(0, 0, 1, 1, "Day"), (0, 1, 1, 1, "Crates")] for cells in grids)
    assert [cell[4] for cells in grids for cell in cells[3::2]] == [str(day + 500) for day in range(130)]


def test_no_script_runs_and_only_files_beside_the_page_load(printed):
    assert printed["guarded"][0]["words"] == ["Still", "here", "styled"] and not printed["was_called"]


def test_bad_files_are_named_and_the_rest_are_kept(printed):
    assert [error.rpartition("/")[2] for error in printed["errors"]] == [
        "blank.html: it shows no text. If a script writes its text, save the finished page from a browser",
        "broken.html.gz: it is damaged, or not gzipped",
    ]


def test_the_set_is_read_from_its_pdfs_by_split(printed):
    (page,) = read_annotations(printed["set"], "dev")
    assert [page.page.words[cell["words"][0]] for cell in page.tables[0]["cells"][:2]] == ["Part", "Shelf"]
    assert page.page.text_source == "pdf"


def test_a_grid_keeps_its_spans_and_trees_and_a_seed_gives_the_same_pages(tmp_path):
    header = {"kind": "column_header"}
    cells = [
        {"row": 0, "col": 0, "row_span": 2, "text": "Crop", **header, "parent": None},
        {"row": 0, "col": 1, "col_span": 2, "text": "Tonnes", **header, "parent": None},
        {"row": 1, "col": 1, "text": "2023", **header, "parent": 1},
        {"row": 1, "col": 2, "text": "2024", **header, "parent": 1},
        {"row": 2, "col": 0, "text": "Plums", "kind": "row_header", "parent": None},
        {"row": 2, "col": 1, "text": "41", "kind": "content"},
        {"row": 2, "col": 2, "text": "<57", "kind": "content"},
    ]
    lines = [{"cells": cells}, {"text": "The orchard was picked in the first week of autumn."}, {"cells": [{}]}]
    (tmp_path / "train.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    (records, errors, _), again = (convert("grids", tmp_path, tmp_path / name, seed=3) for name in ("a", "b"))
    (found,) = [t["cells"] for record in records for t in record["tables"] if t["cells"][-1]["text"] == "<57"]
    assert [(c["row"], c["col"], c["row_span"], c["col_span"], c.get("parent")) for c in found] == [
        (0, 0, 2, 1, None),
        (0, 1, 1, 2, None),
        (1, 1, 1, 1, 1),
        (1, 2, 1, 1, 1),
        (2, 0, 1, 1, None),
        (2, 1, 1, 1, None),
        (2, 2, 1, 1, None),
    ]
    assert records == again[0] and errors[0].endswith("record 3: it is not in the published format: 'row' is missing")


def texts_of(truth):
    def text(words):
        return " ".join(truth.page.words[word] for word in words)

    return (
        [[(c["row"], c["col"], c["kind"], c.get("label"), text(c["words"])) for c in t["cells"]] for t in truth.tables],
        [(pair.get("label"), text(pair["key_words"]), text(pair["words"])) for pair in truth.key_values],
        [{label: text(part["words"]) for label, part in item.items()} for item in truth.line_items],
        truth.document_type,
    )


def test_a_printed_business_page_has_the_generators_whole_truth(tmp_path):
    records, errors, _ = convert("business", tmp_path, tmp_path / "set", pages=4, dev_pages=1)
    generated = [generate_page(record["seed"], business_share=1).annotated() for record in records]
    printed, (dev,) = (list(map(texts_of, read_annotations(tmp_path / "set", split))) for split in ("train", "dev"))
    assert (len(printed), errors) == (4, []) and any(truth.line_items for truth in generated)
    assert printed == list(map(texts_of, generated)) and dev not in printed


def test_options_for_printing_are_refused_for_other_formats(tmp_path):
    result = run("convert", "cord", tmp_path, "-o", tmp_path / "set", "--prints", 3)
    assert result.exit_code == 1
    assert result.stderr == "the options for printing are for html, grids, business; leave them out\n"
