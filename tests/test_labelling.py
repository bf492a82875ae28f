"""What the rows of a labelled dataset say, and that they can be read, reviewed and trained on."""

import json
import shlex
import shutil
from contextlib import chdir
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas
import pyarrow.parquet as pq
import pytest

from conftest import ROOT
from labelling_samples import cache_datasets_in, read_rows, write_order
from samples import ORDER_ROWS, REPORT_ROWS, draw_nothing, draw_rows, make_pdf, rows_to_words
from spatial_modernbert import Cell, Document, KeyValue, Span, Table
from spatial_modernbert.inference.cell_decoding import scores_to_choices
from spatial_modernbert.inference.document import PageInfo
from spatial_modernbert.inference.finding import Findings
from spatial_modernbert.inference.grid import FoundCell
from spatial_modernbert.labelling import schema
from spatial_modernbert.labelling.confidence import page_confidence
from spatial_modernbert.labelling.dataset import PAGES
from spatial_modernbert.labelling.probabilities import tags_to_choices, to_choices
from spatial_modernbert.training.sets import read_annotations
from test_cli import run
from test_docs import blocks


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    with chdir(folder):
        Path("examples").mkdir()
        for name in ("invoice.pdf", "report.pdf"):
            shutil.copy(ROOT / "examples" / name, "examples")
        Path("examples/order.pdf").write_bytes(make_pdf(draw_rows, draw_nothing, draw_rows))
        Path("examples/words.json").write_text(json.dumps(rows_to_words(REPORT_ROWS[:5])))
        result = run(*shlex.split(blocks("docs/labelling.md", "sh")[0].splitlines()[1])[1:])
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == "labels: files labelled: 4, done before: 0; pages in all: 6\n"
    return folder


@pytest.fixture(autouse=True)
def datasets(corpus, tmp_path, monkeypatch):
    shutil.copytree(corpus, tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    return cache_datasets_in(tmp_path / "cache", monkeypatch)


def row_of(name, page=1):
    return next(row for row in read_rows() if row["id"] == f"../examples/{name}#{page}")


def test_each_library_reads_a_row_for_each_page_least_certain_first(datasets):
    Path("labels/test.jsonl").write_text('{"mine": 1}')
    rows = read_rows()
    assert [row["confidence"] for row in rows] == sorted(row["confidence"] for row in rows)
    assert datasets.load_dataset("labels", split="train").to_list() == rows
    assert datasets.load_dataset("parquet", data_dir="labels", split="train").to_list() == rows
    assert pandas.read_parquet("labels/data")["id"].tolist() == [row["id"] for row in rows]
    assert "model-labelled" in Path("labels/README.md").read_text()


def test_datasets_does_not_serve_old_rows_from_its_cache(datasets):
    assert len(datasets.load_dataset("labels", split="train")) == 6
    write_order("examples/new.pdf")
    run("label", "examples", "-o", "labels")
    assert len(datasets.load_dataset("labels", split="train")) == 7


def test_an_invoices_row_has_its_labels_and_their_probabilities():
    row = row_of("invoice.pdf")
    total = next(pair for pair in row["key_values"] if pair["label"] == "total_amount")
    assert (row["document_type"], total["text"], total["value"]) == ("invoice", "£1,996.80", "1996.80")
    assert {span["label"]: span["text"] for span in row["line_items"][1]}["description"] == "Dock fender"
    found, word = row["probabilities"], row["words"].index("Description")
    assert found["label"][total["words"][0]][0]["name"] == "B-total_amount"
    assert (found["column"][word][0]["name"], found["row"][word][0]["name"]) == ("B-col_1", "I-header_row")
    assert found["document_type"][0]["name"] == "invoice"
    assert [len(kinds) for kinds in found["kind"]] == [20, 6]


def test_a_reports_cells_have_the_probabilities_of_their_kinds_and_parents():
    row = row_of("report.pdf")
    cells, found = row["tables"][0]["cells"], row["probabilities"]
    assert (found["label"], row["key_values"], row["line_items"]) == (None, [], [])
    index = next(index for index, cell in enumerate(cells) if cell["text"] == "Insurance recoveries")
    assert found["kind"][0][index][0]["name"] == "row_header"
    assert cells[found["parent"][0][index][0]["cell"]]["text"] == "Operating activities"
    for choices in [*found["kind"][0], *found["parent"][0], *found["column"], *found["row"]]:
        assert sum(choice["probability"] for choice in choices) == pytest.approx(1, abs=0.02)


def test_a_blank_page_has_a_row():
    row = row_of("order.pdf", 2)
    assert [row[key] for key in ("words", "tables", "confidence", "probabilities")] == [[], [], 1, None]


@pytest.mark.parametrize(
    ("kind", "columns", "left_out"),
    [
        (Cell, schema.CELL, {"page"}),
        (KeyValue, schema.PAIR, {"page"}),
        (Span, schema.SPAN, {"page"}),
        (Table, schema.TABLE, {"regions"}),
        (PageInfo, schema.SCHEMA.names, {"watermark"}),
    ],
)
def test_the_schema_drops_no_key_of_a_document(kind, columns, left_out):
    assert {field.name for field in fields(kind)} - {*columns, "added_keys"} == left_out


@pytest.mark.parametrize(
    ("preset", "settings", "known"),
    [
        ("compact", {"learnt_heads": ["column", "row", "links"]}, {"column", "row"}),
        ("paper", {"learnt_heads": ["column", "row"]}, {"column", "row"}),
        (
            "paper",
            {"learnt_heads": ["column", "row", "label", "cells"], "labels": ["ship"], "document_types": []},
            {"column", "row", "label", "kind", "parent"},
        ),
    ],
)
def test_every_model_has_the_same_columns_and_null_for_what_it_has_not_learnt(
    tiny_model, processor, preset, settings, known
):
    tiny_model(preset, **settings).save_pretrained("model")
    processor.save_pretrained("model")
    Path("order.json").write_text(json.dumps(rows_to_words(ORDER_ROWS)))
    assert run("label", "order.json", "-o", "other", "--model", "model").exit_code == 0
    assert pq.read_schema(f"other/{PAGES}") == pq.read_schema(f"labels/{PAGES}")
    [row] = read_rows("other")
    assert {key for key, value in row["probabilities"].items() if value is not None} == known
    assert (row["document_type"], row["key_values"] is None) == (None, "label" not in known)
    if "label" in known:
        assert {choice["name"] for choice in row["probabilities"]["label"][0]} == {"O", "B-ship", "I-ship", "IB-ship"}


def test_choices_for_all_words_at_once_are_those_for_each():
    chances, names = np.random.default_rng(0).dirichlet([0.1] * 9, 50), list("abcdefghi")
    each = [to_choices(dict(zip(names, word, strict=True))) for word in chances.tolist()]
    assert tags_to_choices(chances, names).as_py() == each
    assert to_choices({"a": 0.2, "b": 0.0004, "c": 0.7996}) == [
        {"name": "c", "probability": 0.8},
        {"name": "a", "probability": 0.2},
    ]


def test_a_parent_is_named_by_its_place_in_its_table():
    choices = scores_to_choices(np.log([3, 1e-9, 1]), np.array([[1, 0], [2, 0], [2, 1]]), np.array([5, 6, 7]))
    assert choices == [{None: 1}, pytest.approx({None: 0.25, 5: 0.75}), pytest.approx({None: 0.5, 6: 0.5})]


def cell_of(confidence):
    cell = Cell(text="a", page=1, bbox=[], confidence=confidence, words=[0], row=0, col=0)
    return {"tables": [Table(regions=[], n_rows=1, n_cols=1, confidence=confidence, row_roles=[], cells=[cell])]}


TOTAL = KeyValue(text="9", page=1, bbox=[], confidence=0.8, words=[1], label="total_amount")
UNSURE_KIND = FoundCell([0], range(1), range(1), 1, "content", kind_chances={"content": 0.6, "caption": 0.4})


@pytest.mark.parametrize(
    ("returned", "seen", "confidence"),
    [
        ({}, {}, 1),
        ({}, {"in_table": np.array([0.1, 0.45])}, 0.55),
        ({}, {"classes": np.array([[1], [0.65]])}, 0.65),
        ({}, {"field_chance": 0.4}, 0.6),
        (cell_of(0.9), {"in_table": np.array([0.9, 0])}, 0.9),
        (cell_of(0.5), {"tables": [[UNSURE_KIND]]}, 0.3),
        ({"key_values": [TOTAL]}, {"classes": np.array([[1], [0.2]]), "field_chance": 1}, 0.8),
        ({}, {"types": {"other": 0.7, "invoice": 0.3}}, 0.7),
        ({"checks": [{"passed": True}, {"passed": False}]}, {}, 0.5),
    ],
)
def test_what_was_half_seen_lowers_a_pages_confidence_whether_or_not_it_was_returned(returned, seen, confidence):
    page = PageInfo(page=1, width=1, height=1, text_source="pdf", error=None)
    sheet = Document(source=None, document_type="other", pages=[page], tables=[])
    findings = Findings([], np.zeros(2), {"other": 1}, in_table=np.zeros(2))
    assert page_confidence(replace(sheet, **returned), replace(findings, **seen)) == confidence


def test_the_dataset_teaches_what_the_documents_do(shipped):
    def lessons(pages):
        encodings = [shipped.processor.encode(page.page, **page.truth) for page in pages]
        return sorted(json.dumps({key: np.asarray(own[key]).tolist() for key in sorted(own)}) for own in encodings)

    documents = [shipped.extract(path, words=True, join=False) for path in Path("examples").iterdir()]
    ours = lessons(read_annotations("labels"))
    assert len(ours) == 5
    assert ours == lessons(read_annotations(documents))


def test_the_manuals_review_reaches_training():
    names = {}
    for code in blocks("docs/labelling.md", "python"):
        exec(code.replace("20", "4"), names)
    assert Path("page.png").is_file()
    path = Path("reviewed/doubtful.jsonl")
    path.write_text(path.read_text().replace('"label":"po_number"', '"label":"payment_reference"'))
    pages = read_annotations("reviewed")
    assert len(pages) == 4 + sum(bool(row["words"]) and row["confidence"] > 0.9 for row in read_rows()[4:])
    assert [
        [page.page.words[word] for word in pair["words"]]
        for page in pages
        for pair in page.key_values
        if pair.get("label") == "payment_reference"
    ] == [["PO-88213"]]


def test_train_reads_the_dataset():
    assert run("train", "labels", "-o", "run", "--steps", "2").exit_code == 0
    assert run("label", "examples/report.pdf", "-o", "again", "--model", "run/model").exit_code == 0
    assert read_rows("again")[0]["tables"][0]["n_cols"] == 3
