import gzip
import json

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import published_samples as published
from spatial_modernbert import InputError
from spatial_modernbert.training.converters import FORMATS
from spatial_modernbert.training.converters.html_tokens import html_to_cells
from spatial_modernbert.training.converters.pubtabnet import set_into_box
from spatial_modernbert.training.converters.writing import convert_set
from test_cli import run
from test_decoders import seeded

GRID = [
    ("Crop", 0, 0, 2, 1),
    ("Tonnes sold", 0, 1, 1, 2),
    ("2023", 1, 1, 1, 1),
    ("2024", 1, 2, 1, 1),
    ("Orchard", 2, 0, 1, 3),
    ("Red plums", 3, 0, 1, 1),
    ("41", 3, 1, 1, 1),
    ("57", 3, 2, 1, 1),
    ("Pears", 4, 0, 1, 1),
    ("<9", 4, 2, 1, 1),
]
KINDS = ["column_header"] * 4 + ["row_header", None, "content", "content", None, "content"]


@pytest.fixture
def source(tmp_path):
    return tmp_path / "download"


def converted(form, source, errors=None):
    """The records by split. Without a list for the errors, there must be none."""
    output = source.with_name("set")
    convert_set(form, source, output, pytest.fail if errors is None else errors.append)
    return {
        path.name.partition(".")[0]: list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))
        for path in output.iterdir()
    }


def grid(record, table=0):
    """Each cell by the words that it points at, which its text must repeat."""
    cells = record["tables"][table]["cells"]
    texts = [" ".join(record["words"][word] for word in cell["words"]) for cell in cells]
    assert texts == [cell["text"] for cell in cells]
    return [(cell["text"], cell["row"], cell["col"], cell["row_span"], cell["col_span"]) for cell in cells]


def test_pubtables_words_fall_into_rows_columns_and_spanning_cells(source):
    sets = converted("pubtables", published.write_pubtables(published.write_pubtables(source), "val", "PMC9_table_1"))
    (record,) = sets["train"]
    assert (record["id"], record["width"], record["height"], record["words"][0]) == (
        "PMC1_table_0",
        280,
        150,
        "Harvest",
    )
    assert grid(record) == GRID
    assert [cell.get("kind") for cell in record["tables"][0]["cells"]] == KINDS
    assert [record["id"] for record in sets["dev"]] == ["PMC9_table_1"]


ENTITY = '<!DOCTYPE annotation [<!ENTITY name "table row">]><annotation>'


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("train/a.xml", lambda text: text.replace("<annotation>", ENTITY), "it has a DOCTYPE"),
        ("train/a.xml", lambda text: text[:300], "not in the published format"),
        ("train/a.xml", lambda text: published.voc([("table", (1, 1, 9, 9))]), "use the structure part"),
        ("train/a.xml", lambda text: text.replace("<xmax>120", "<xmax>200", 1), "overlap at row 0, column 1"),
        ("words/a_words.json", lambda text: "[]", "most of its rows hold no word"),
        ("words/a_words.json", lambda text: text.replace("bbox", "box"), "'bbox' is missing"),
        ("words/a_words.json", lambda text: text.replace("40.0", "NaN"), "not finite"),
    ],
)
def test_a_bad_table_is_named_and_the_rest_are_kept(source, file, change, cause):
    for name in "cab":
        published.write_pubtables(source, name=name)
    (source / file).write_text(change((source / file).read_text()))
    result = run("convert", "pubtables", source, "-o", source.with_name("set"))
    assert result.exit_code == 1 and "a.xml: " in result.stderr and cause in result.stderr
    assert result.stdout.strip().endswith("set: 2 train")
    with gzip.open(source.with_name("set") / "train.jsonl.gz") as lines:
        assert [json.loads(line)["id"] for line in lines] == ["b", "c"]


def test_pubtabnet_cells_lose_their_markup_and_gain_words(source):
    sets = converted("pubtabnet", published.write_pubtabnet(source))
    (record,) = sets["train"]
    assert (grid(record), [cell.get("kind") for cell in record["tables"][0]["cells"]]) == (GRID, KINDS)
    assert [record["boxes"][record["words"].index(word)] for word in ("Red", "plums")] == [
        [40, 88, 56.94, 98],
        [59.76, 88, 88, 98],
    ]
    assert (record["width"], record["height"], sets["dev"][0]["id"]) == (283, 154, "PMC3_001_00")


def test_a_tall_cell_is_set_in_lines():
    boxes = set_into_box(["Cost", "of", "sales"], np.array([10, 20, 75, 42]), 10)
    assert boxes == [[10, 20, 50, 30], [55, 20, 75, 30], [10, 32, 60, 42]]


@seeded(60)
@given(st.lists(st.text("ab", min_size=1, max_size=30), min_size=1, max_size=40), st.integers(1, 200))
def test_derived_words_stay_in_their_cell_and_in_order(words, height):
    boxes = np.array(set_into_box(words, np.array([5, 7, 105, 7 + height]), 10))
    assert (boxes[:, :2] > [4.99, 6.99]).all() and (boxes[:, 2:] < [105.01, 7.01 + height]).all()
    assert np.lexsort((boxes[:, 0], boxes[:, 1])).tolist() == list(range(len(words)))


def test_a_row_span_ends_with_the_table():
    tags = ["<tr>", "<td", ' rowspan="9"', ">", "</td>", "</tr>"]
    cells, _ = html_to_cells({"structure": {"tokens": tags}, "cells": [{"tokens": ["a"], "bbox": [0, 0, 1, 1]}]})
    assert cells[0]["row_span"] == 1


def test_bad_lines_are_named_by_number(source):
    short, errors = published.pubtabnet_line(), []
    short["html"]["cells"].pop()
    lines = ['{"html": ', short, published.pubtabnet_line(), published.pubtabnet_line("spare"), [1]]
    assert len(converted("pubtabnet", published.write_lines(source.with_suffix(".jsonl"), lines), errors)["train"]) == 1
    assert [error.partition("download.jsonl, ")[2][:6] for error in errors] == ["line 1", "line 2", "line 4", "line 5"]
    assert errors[1].endswith("its structure has 11 cells, but 10 are listed")


@pytest.mark.parametrize(("crop", "size"), [(None, (300, 400)), ((20, 30, 290, 395), (270, 365))])
def test_a_fintabnet_page_is_whole_only_where_all_its_tables_are_annotated(source, crop, size):
    whole, part = converted("fintabnet", published.write_fintabnet(source, crop))["train"]
    assert (whole["id"], (whole["width"], whole["height"]), whole["words"][0]) == ("ACME/2024/page_1", size, "Harvest")
    assert grid(whole, 0) == grid(whole, 1) == grid(part) == GRID
    assert [table["cells"][-1]["words"] for table in whole["tables"]] == [[12], [24]]
    assert (len(whole["rules"]), part["id"], len(part["words"])) == (1, "ACME/2024/page_2#9", 12)


def test_fintabnet_boxes_turn_with_their_page(source):
    path = published.write_fintabnet(source) / "pdf/ACME/2024/page_1.pdf"
    with pypdfium2.PdfDocument(path.read_bytes()) as document:
        document[0].set_rotation(90)
        document.save(path)
    record = converted("fintabnet", source)["train"][0]
    assert (record["width"], grid(record, 1)) == (400, GRID)


def test_fintabnet_boxes_that_miss_their_text_are_refused(source):
    lines, errors = [published.fintabnet_line(source, f"page_{drop}", 1, drop) for drop in (0, 16)], []
    lines += [lines[0] | {"filename": name} for name in ("ACME/none.pdf", "../page_0.pdf")]
    published.write_lines(source / "FinTabNet_1.0.0_cell_val.jsonl", [*lines, "{"])
    assert [record["id"] for record in converted("fintabnet", source, errors)["dev"]] == ["ACME/2024/page_0#1"]
    causes = ["leads out of the pdf folder", "is where its boxes say", "none.pdf is missing", "line 5: it is not in"]
    assert len(errors) == 4 and all(cause in error for cause, error in zip(causes, errors, strict=True))


RECEIPT = [
    {"label": "total.total_price", "text": "TOTAL 18.000", "words": [3, 4], "key_words": [3], "group": 4},
    {"label": "menu.price", "text": "18.000", "words": [2], "key_words": [], "group": 3},
    {"label": "menu.nm", "text": "Es Jeruk", "words": [0, 1], "key_words": [], "group": 3},
]


def test_cord_lines_become_entities_with_their_keys_and_groups(source):
    (record,) = converted("cord", published.write_cord(source))["dev"]
    assert (record["entities"], record["boxes"][0], record["width"]) == (RECEIPT, [19, 50, 60, 65], 300)


def test_cord_is_read_from_the_hubs_parquet_files(source):
    text, errors = json.dumps(published.receipt() | {"gt_parse": {}}), []
    for name, texts in {"train-00000-of-00002-a": [text, "{}"], "train-00001-of-00002-b": [text]}.items():
        published.write_cord_parquet(source / "data" / f"{name}.parquet", texts)
    published.write_cord_parquet(source / "data" / "validation-00000-of-00001-c.parquet", [text])
    published.write(source / "data" / "test-00000-of-00001-d.parquet", "cut short")
    sets = converted("cord", source, errors)
    assert [record["id"] for record in sets["train"]] == ["train/receipt_00000", "train/receipt_00002"]
    assert sets["dev"][0]["entities"] == RECEIPT
    assert "a.parquet, row 2: " in errors[0] and "d.parquet: it is not Parquet" in errors[1]


def test_funsd_words_are_in_reading_order_and_links_lead_from_question_to_answer(source):
    (published.write_funsd(source) / "testing_data" / "images").mkdir()
    Image.new("L", (300, 400)).save(source / "testing_data" / "images" / "0001.png")
    sets = converted("funsd", source)
    (record,) = sets["test"]
    assert record["words"] == ["ORDER", "Street:", "Quince", "Fax:", "Lane", "8812"]
    entities = [(entity["label"], entity["words"]) for entity in record["entities"]]
    assert entities == [("answer", [2, 4]), ("question", [1]), ("header", [0]), ("question", [3])]
    assert (record["links"], record["height"], sets["train"][0]["height"]) == ([[1, 0]], 400, 192)


@pytest.mark.parametrize("form", [form for form in FORMATS if form != "business"])  # which needs no source
def test_a_folder_of_something_else_is_refused_with_the_layout(source, form):
    published.write(source / "notes.txt", "nothing")
    result = run("convert", form, source, "-o", source.with_name("set"))
    assert result.exit_code == 1 and "nothing could be converted. It should hold " in result.stderr
    assert [path.name for path in source.parent.iterdir()] == ["download"]


def test_an_interrupted_conversion_leaves_nothing(source):
    def interrupt(samples):
        yield next(samples)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        convert_set("cord", published.write_cord(source), source.with_name("set"), pytest.fail, interrupt)
    assert [path.name for path in source.parent.iterdir()] == ["download"]


def test_nothing_is_written_over(source):
    with pytest.raises(InputError, match="exists already"):
        convert_set("cord", published.write_cord(source), source, pytest.fail)
