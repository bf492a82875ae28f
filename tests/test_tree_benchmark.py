import gzip
import json
import shutil

import baseline
import pytest
import typeset
import typeset_layout

from spatial_modernbert.training.record_pages import read_pages


def test_the_heuristic_finds_kinds_and_both_trees():
    rows = [
        ["", "North", "", "South", ""],
        ["(in millions)", "2024", "2025", "2024", "2025"],
        ["Sales", "$ 9", "(1.5)", "—", "4%"],
        ["Costs"],
        ["  Rent", "1", "2", "3", "4"],
    ]
    cells = []
    for row, texts in enumerate(rows):
        for col, text in enumerate(texts):
            left = 100 * col + 50 * (row == 0) + 10 * text.startswith(" ")
            cells += [{"row": row, "col": col, "text": text.strip(), "bbox": [left, 0, left + 40, 10]}] * bool(text)
    labelled = baseline.label_table({"cells": cells})["cells"]
    assert [(cell["text"], cell["kind"], cell["parent"]) for cell in labelled if cell["kind"] != "content"] == [
        ("North", "column_header", None),
        ("South", "column_header", None),
        ("(in millions)", "caption", None),
        ("2024", "column_header", 0),
        ("2025", "column_header", 0),
        ("2024", "column_header", 1),
        ("2025", "column_header", 1),
        ("Sales", "row_header", None),
        ("Costs", "row_header", None),
        ("Rent", "row_header", 12),
    ]


def grid_record(name, source, n_rows):
    def cell(row, col, text, kind, **keys):
        return {"row": row, "col": col, "row_span": 1, "col_span": 1, "text": text, "kind": kind, **keys}

    cells = [cell(0, 1, "a<b", "column_header", parent=None), cell(2, 0, "costs", "row_header", parent=None)]
    for row in range(3, n_rows):
        cells += [cell(row, 0, "rent", "row_header", parent=1), cell(row, 1, str(row), "content")]
    return {"id": name, "source": source, "title": "budget", "cells": cells}


def test_both_typesetters_set_a_long_table_whole_and_indent_only_trusted_trees(tmp_path, monkeypatch):
    if not (shutil.which("chromium") and shutil.which("fc-match")):
        pytest.skip("needs Chromium and fontconfig")
    monkeypatch.setattr(typeset, "STYLES", list({style.engine: style for style in typeset.STYLES}.values()))
    try:
        for style in typeset.STYLES:
            typeset_layout.load_font(style.font, False)
    except FileNotFoundError as error:
        pytest.skip(str(error))
    records = [grid_record("long", "nsf", 90), grid_record("short", "totto", 4)]
    (tmp_path / "dev.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    folder = typeset.typeset_set(tmp_path, tmp_path / "cache")
    pages = list(typeset.read_records(folder, "dev"))
    assert [page["whole"] for page in pages] == [True] * 4
    for page in pages:
        read = read_pages(page, folder)[0]
        words = [word.lower() for word in read.words]
        section, item = (read.boxes[words.index(word)][0] for word in ("costs", "rent"))
        assert "a<b" in words
        rent = page["tables"][0]["cells"][2]
        assert (item - section > 4, "parent" in rent, rent["row"]) == (*[page["source"] == "nsf"] * 2, 2)
