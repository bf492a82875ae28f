"""Text files give one result however a person, Windows or a spreadsheet saved them, or a message with the cause."""

import csv
import gzip
import json
from io import StringIO

import pytest

from export_samples import invoice
from ocr_samples import TSV_HEADER, Scan, azure, azure_page, hocr, hocr_page, textract_blocks, tsv_page, vision_response
from samples import rows_to_words
from spatial_modernbert import InputError, read_annotations, read_documents
from spatial_modernbert.inference.reading import open_pages
from spatial_modernbert.training.recipe import read_recipe

ROWS = [["Größe", "Qty", "Amount"], ['5" bolt;', "007", "1,234.50"]]
WORDS = ["Größe", "Qty", "Amount", '5"', "bolt;", "007", "1,234.50"]
PAGE, SCAN = rows_to_words(ROWS), Scan(ROWS)
TSV, TEXTRACT = TSV_HEADER + tsv_page(SCAN), {"Blocks": textract_blocks(SCAN)}
RECORD = PAGE | {
    "document_type": "credit_note",
    "tables": [{"cells": [{"row": 0, "col": 0, "words": [0], "kind": "column_header"}]}],
    "key_values": [{"label": "total_amount", "words": [6], "key_words": [2]}],
}
RECIPE = '# Größe\npreset = "compact"\nstart = "shipped"\nseed = 3\n[[stages]]\nsteps = 10\noptimizer = "muon"\n'


def as_json(data):
    return json.dumps(data, ensure_ascii=False, indent=1) + "\n"


FILES = {
    "words": as_json(PAGE),
    "tsv": TSV,
    "hocr": hocr(hocr_page(SCAN)),
    "textract": as_json(TEXTRACT),
    "azure": as_json(azure(azure_page(SCAN))),
    "vision": as_json(vision_response(SCAN)),
}
SAVINGS = {
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "empty lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
}
each_saving = pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)


def read(content):
    with open_pages(content.encode() if isinstance(content, str) else content) as pages:
        return [page.error or (page.words, page.boxes.tolist(), page.width) for page in pages]


def outcome(content):
    try:
        return str(read(content))
    except InputError as error:
        return str(error)


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def taught(path):
    (page,) = read_annotations(path)
    pair, cell = page.key_values[0], page.tables[0]["cells"][0]
    return page.page.words, page.document_type, pair["label"], pair["words"], pair["key_words"], cell["kind"]


TAUGHT = WORDS, "credit_note", "total_amount", [6], [2], "column_header"


@each_saving
@pytest.mark.parametrize("kind", FILES)
def test_words_and_ocr_files_are_read_however_they_were_saved(kind, save):
    (page,) = read(save(FILES[kind]))
    assert page[0] == WORDS and [page] == read(FILES[kind])


@each_saving
def test_results_annotations_and_recipes_are_read_however_they_were_saved(tmp_path, save):
    assert read_documents(saved(tmp_path / "result.json", save(as_json(invoice().to_dict())))) == [invoice()]
    assert taught(saved(tmp_path / "a.json", save(as_json(RECORD)))) == TAUGHT
    assert taught(saved(tmp_path / "a.jsonl.gz", gzip.compress(save(json.dumps(RECORD) + "\n")))) == TAUGHT
    assert read_recipe(saved(tmp_path / "recipe.toml", save(RECIPE))).stages[0].steps == 10


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_tesseracts_tsv_may_have_been_through_a_spreadsheet(separator, quoting):
    header, *rows = (line.split("\t") for line in TSV.splitlines())
    text = StringIO()
    header = [name.replace("_", " ").title() for name in header]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["Scan 1"], header, [""] * 12, *rows, []])
    assert read(text.getvalue()) == read(TSV)


@pytest.mark.parametrize(
    "page",
    [
        {key.title(): value for key, value in PAGE.items()},
        {"Pages": [{key.upper(): value for key, value in PAGE.items()}]},
        PAGE | {"boxes": [list(map(str, box)) for box in PAGE["boxes"]], "width": "410", "height": "150.0"},
        PAGE | {"words": [f"\ufeff {word}\xa0\r\0" for word in WORDS]},
    ],
    ids=["title case", "upper case", "numbers as text", "padded words"],
)
def test_words_may_be_spelt_as_other_programs_write_them(page):
    assert read(as_json(page)) == [(WORDS, PAGE["boxes"], 410)]


def test_responses_may_be_json_lines_from_files_that_were_joined():
    assert read((json.dumps(TEXTRACT) + "\r\n").encode("utf-8-sig") * 2) == read(FILES["textract"]) * 2


def test_the_letter_case_of_a_keyword_does_not_count(tmp_path):
    assert read(FILES["textract"].replace('"WORD"', '"Word "').replace("CHILD", "child")) == read(FILES["textract"])
    result = as_json(invoice().to_dict()).replace('"column_header"', '"Column Header"').replace('"total"', '"TOTAL "')
    assert read_documents(saved(tmp_path / "result.json", result)) == [invoice()]
    record = as_json(RECORD).replace("credit_note", "Credit Note").replace("column_header", "COLUMN_HEADER")
    assert (
        taught(saved(tmp_path / "a.json", record.replace('"label"', '"Label"').replace("tables", "Tables"))) == TAUGHT
    )
    recipe = read_recipe(saved(tmp_path / "recipe.toml", RECIPE.replace("compact", "Compact").replace("muon", "Muon")))
    assert (recipe.preset, recipe.stages[0].optimizer) == ("compact", "muon")


def test_a_label_that_is_spelt_like_a_key_stays_as_it_is(tmp_path):
    record = PAGE | {"fields": {"Title": "Größe", "kind": "Qty"}}
    (page,) = read_annotations(saved(tmp_path / "a.json", as_json(record)))
    assert {pair["label"]: pair["words"] for pair in page.key_values} == {"Title": [0], "kind": [1]}


def test_word_indices_may_have_become_floats(tmp_path):
    assert taught(saved(tmp_path / "a.json", as_json(json.loads(as_json(RECORD), parse_int=float)))) == TAUGHT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"words": ["a"],\n"boxes": [[0, 0, 1, 1]],\n}', "at line 3, column 1, near '[0, 0, 1, 1]], }'"),
        ('{\n// by Ann\n"words": []}', "at line 2, column 1, near '{ // by Ann"),
        ("{'words': []}", "double quotes at line 1, column 2"),
        ('{"words": ["a"], "boxes": [', "it is cut short at line 1, column 28"),
        ('{"words": ["a", "b"], "boxes": [[0, 0, 1, 1], [0, "n/a", 1, 1]]}', "box 1 is [0, 'n/a', 1, 1]"),
        (FILES["words"].encode("cp1252"), "Save it as UTF-8"),
        (TSV.encode("cp1252"), "Save it as UTF-8"),
        (TSV.replace("1500", "1,500"), "its width is '1,500', and must be a whole number with no separators"),
        (TSV.replace("\t", ","), "line 9 of the file is cut short or damaged"),
        (FILES["textract"].replace('"WORD"', '"WORT"', 1), "its type is 'wort' and not WORD"),
    ],
    ids=lambda value: f"{value!r:.20}",
)
def test_what_cannot_be_read_is_refused_with_its_place_and_cause(content, cause):
    assert cause in outcome(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (RECIPE + 'fields = "false"', "fields must be true or false, not 'false'"),
        (RECIPE.replace("3", '"3"'), "seed must be a whole number, not '3'"),
        (RECIPE + 'real_sets = { mine = "half" }', "real_sets.mine must be a number, not 'half'"),
        (RECIPE.replace('preset = "compact"', ""), "preset is missing"),
        (RECIPE.replace("steps", "Steps"), "'Steps' is not a setting of Stage"),
        (RECIPE.encode("cp1252"), "Save it as UTF-8"),
    ],
    ids=range(6),
)
def test_a_slip_in_a_recipe_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"recipe\.toml: .*{cause}"):
        read_recipe(saved(tmp_path / "recipe.toml", content))


@pytest.mark.parametrize(
    ("day", "amount"),
    [
        ("25/03/2026", "-1234.5"),
        ("3/25/2026", "\u22121,234.50"),
        ("25.03.2026", "(1.234,50)"),
        ("2026/03/25", "1\xa0234,50-"),
        ("25 Mar 2026", "-１２３４．５"),
    ],
)
def test_true_values_are_found_in_any_countrys_spelling(tmp_path, day, amount):
    saved(tmp_path / "a.json", as_json(rows_to_words([["Date", "2026-03-25"], ["Premium", "-1,234.50"]])))
    (page,) = read_annotations(saved(tmp_path / "values.csv", f"File;Start date;Premium\na.json;{day};{amount}\n"))
    assert {pair["label"]: pair["words"] for pair in page.key_values} == {"start_date": [1], "premium": [3]}
