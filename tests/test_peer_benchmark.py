import sys

import peer_tables
import peers
import pytest

# An extractor of our own under pdfplumber's name. It finds a one-cell table that holds the page's number.
STAND_IN = """
from contextlib import nullcontext
from types import SimpleNamespace as Thing

def open(file, pages):
    print("a note on stdout")
    table = Thing(rows=[Thing(cells=[(0, 0, 9, 9)])], extract=lambda: [[f"page {pages[0]}"]])
    if file == "broken.pdf":
        raise ValueError("no trailer")
    return nullcontext(Thing(pages=[Thing(find_tables=lambda: [table])]))
"""
SPANNED = [("Item", 0, 0, 2, 1), ("Sales & fees", 0, 1, 1, 2), ("2025", 1, 1, 1, 1), ("2026", 1, 2, 1, 1)]


def places(cells):
    return [(cell["text"], cell["row"], cell["col"], cell["row_span"], cell["col_span"]) for cell in cells]


def test_html_cells_step_past_a_row_span():
    html = '<table><tr><th rowspan="2">Item</th><th colspan="2">Sales &amp;<br/>fees</th></tr>'
    html += "<tr><td>2025</td><td>2026</td></tr><tr><td></td><td></td><td></td></tr></table>"
    assert places(peer_tables.pymupdf4llm_to_cells({"html": html, "bbox": [0, 0, 9, 9]})) == SPANNED


def test_a_pymupdf4llm_table_without_html_is_read_from_its_grid():
    assert places(peer_tables.pymupdf4llm_to_cells({"extract": [[None, "7"]]})) == [("7", 0, 1, 1, 1)]


def test_camelot_text_spreads_through_open_edges_but_not_over_other_text():
    grid = [
        [("Item", True, False), ("Sales & fees", False, False), ("", True, False)],
        [(" ", True, True), ("2025", False, True), ("2026", True, True)],
    ]
    assert places(peer_tables.camelot_to_cells(grid)) == SPANNED


def test_gmft_repeats_are_one_cell_only_above_the_last_header_row():
    table = {"header": [["Net\\nsales", "Net\\nsales"], ["USD", "USD"]], "body": [[float("nan"), "7"]]}
    assert places(peer_tables.gmft_to_cells(table)) == [
        ("Net sales", 0, 0, 1, 2),
        ("USD", 1, 0, 1, 1),
        ("USD", 1, 1, 1, 1),
        ("7", 2, 1, 1, 1),
    ]


def test_pdfplumber_spans_follow_from_the_boxes():
    boxes = [[(0, 0, 10.2, 20), (10, 0, 30, 10), None], [None, (10, 10, 20, 20), (20, 10, 30, 20)]]
    texts = [["Item", "Sales & fees", None], [None, "2025", "2026"]]
    assert places(peer_tables.pdfplumber_to_cells({"boxes": boxes, "texts": texts})) == SPANNED


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(version):
        (tmp_path / "pdfplumber.py").write_text(STAND_IN)
        (tmp_path / "pdfplumber.dist-info").mkdir()
        (tmp_path / "pdfplumber.dist-info/METADATA").write_text(f"Name: pdfplumber\nVersion: {version}\n")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return install


def test_a_second_run_needs_no_peer_and_still_names_the_failed_page(install, tmp_path, capsys):
    install(peers.pinned_version("pdfplumber"))
    pages = {"set": [("a#1", "broken.pdf", 1), ("b#2", "good.pdf", 2)]}
    for python in (sys.executable, None):
        [[broken, good]] = peers.predict_peer("pdfplumber", pages, python, tmp_path / "cache")
        assert broken == {"tables": []}
        assert places(good["tables"][0]["cells"]) == [("page 2", 0, 0, 1, 1)]
        assert capsys.readouterr().err == "broken.pdf, page 1: pdfplumber raised ValueError('no trailer')\n"


def test_a_peer_of_another_version_is_refused(install, tmp_path, capfd):
    install("0.1")
    with pytest.raises(SystemExit, match="pdfplumber failed"):
        peers.run_peer("pdfplumber", [("b#2", "good.pdf", 2)], sys.executable, tmp_path / "cache")
    assert "has pdfplumber 0.1, not" in capfd.readouterr().err
