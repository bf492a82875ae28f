"""Whatever our parsers are given, they return a result or raise InputError with one line."""

import json
import re
from contextlib import contextmanager
from tempfile import mkdtemp
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import published_samples as published
from export_samples import cash_flow, invoice
from samples import rows_to_words
from spatial_modernbert import InputError, read_annotations, read_documents, save
from spatial_modernbert.inference.reading import open_pages, page_indices, parse_pages
from spatial_modernbert.inference.unit_notes import (
    figure_to_currency,
    is_bare_unit,
    note_to_currency,
    prose_to_currency,
    text_to_scale,
)
from spatial_modernbert.inference.value_dates import find_date, text_to_date
from spatial_modernbert.inference.value_numbers import find_number, text_to_figure
from spatial_modernbert.training.converters.writing import convert_set
from spatial_modernbert.training.recipe import read_recipe
from spatial_modernbert.training.value_sheets import read_sheet
from test_saved_forms import FILES, RECIPE, RECORD, as_json

JSON_PARTS = r'"[^"]*"|-?[\d.]+|null|true|false|\[[^][]*\]|\{[^{}]*\}'
TEXT_PARTS = r"[\w.]+|\W"
JSON_JUNK = [
    *'null true -1 0 2 1.5 99 1e300 1e999 NaN "" "a\\nb" "\\ud800" "7" [] {} [[1]] [null] [{}] {"a":1}'.split(),
    "9" * 400,
]
TEXT_JUNK = [
    "",
    *"\"'<>&;,=[\t\r\n\0",
    *"-1 0 1e999 nan inf true [] {} 2000000000 <![ <!-- &#0; ² é".split(),
    "9" * 5000,
]


def fuzz(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


@st.composite
def damaged(draw, text):
    """Up to three parts are replaced, by junk or by another part. JSON stays JSON, so that the checks are reached."""
    parts, junk = (JSON_PARTS, JSON_JUNK) if text.startswith(("{", "[")) else (TEXT_PARTS, TEXT_JUNK)
    rng = draw(st.randoms(use_true_random=True))  # Hypothesis's own choices would favour the first parts
    for _ in range(rng.choice([1, 1, 2, 3])):
        # Matches may not overlap, so those of whole lists and objects are sought apart.
        found = [match for pattern in parts.split("|") for match in re.finditer(pattern, text)]
        part, new = rng.choice(found), rng.choice(junk) if rng.random() < 0.7 else rng.choice(found)[0]
        text = text[: part.start()] + new + text[part.end() :]
    return text


@contextmanager
def result_or_one_line():
    try:
        yield
    except InputError as error:
        assert re.fullmatch(r".{10,}", str(error))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    (folder / "a.pdf").touch()
    (folder / "b.pdf").touch()
    return folder


@pytest.mark.parametrize("kind", FILES)
@fuzz(80)
@given(data=st.data())
def test_damaged_words_and_ocr_files(kind, data):
    with result_or_one_line(), open_pages(data.draw(damaged(FILES[kind])).encode()) as pages:
        for page in pages:
            assert "\n" not in (page.error or "") and np.isfinite(page.boxes).all()
            assert len(page.words) == len(page.boxes) and all(word.strip() for word in page.words)


@fuzz(150)
@given(st.sampled_from([json.dumps(own.to_dict()) for own in (invoice(), cash_flow())]).flatmap(damaged))
def test_a_damaged_result_is_refused_or_goes_to_every_export(folder, text):
    with result_or_one_line():
        documents = read_documents(published.write(folder / "result.json", text))
        for form in ("table", "json", "csv", "long", "documents", "items", "xlsx", "html", "markdown"):
            assert save(documents, folder / f"out.{'xlsx' if form == 'xlsx' else 'txt'}", form)[0].stat().st_size
        assert all(len(table.to_pandas()) <= table.n_rows for document in documents for table in document.tables)


VALUES = rows_to_words([["Total", "7.50"]]) | {"fields": {"total_amount": "7.5"}, "known_labels": ["total_amount"]}
ITEMS = RECORD | {"line_items": [{"amount": {"words": [5]}}], "bold": [False] * 7, "rules": [[0, 9, 50, 9]]}


@fuzz(300)
@given(st.sampled_from([as_json(record) for record in (ITEMS, VALUES)]).flatmap(damaged))
def test_damaged_annotations(folder, text):
    with result_or_one_line():
        assert all(page.page.words for page in read_annotations(published.write(folder / "record.json", text)))


@fuzz(150)
@given(damaged(RECIPE + "real_sets = { mine = 0.5 }\n[config]\nhidden_size = 96\n[augmentation]\nmasking = 0.1\n"))
def test_damaged_recipes(folder, text):
    with result_or_one_line():
        assert read_recipe(published.write(folder / "recipe.toml", text)).stages


SHEET = [["File", "Due date", "Total"], ["a.pdf", "05/03/2026", "1.234"], ["b.pdf", 46000, -1.5e3]]


@fuzz(200)
@given(damaged("".join(";".join(map(str, row)) + "\n" for row in SHEET)))
def test_damaged_csv_of_true_values(folder, text):
    with result_or_one_line():
        assert all(record["fields"] for record in read_sheet(published.write(folder / "values.csv", text)))


@pytest.fixture(scope="module")
def workbook_parts(folder):
    book = Workbook()
    for row in SHEET:
        book.active.append(row)
    book.save(folder / "whole.xlsx")
    with ZipFile(folder / "whole.xlsx") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@fuzz(60)
@given(data=st.data())
def test_damaged_workbooks_of_true_values(folder, workbook_parts, data):
    sheet = "xl/worksheets/sheet1.xml"
    with ZipFile(folder / "values.xlsx", "w") as archive:
        for name, text in (workbook_parts | {sheet: data.draw(damaged(workbook_parts[sheet]))}).items():
            archive.writestr(name, text)
    with result_or_one_line():
        assert all(record["fields"] for record in read_sheet(folder / "values.xlsx"))


@pytest.mark.parametrize("form", published.WRITERS)
@fuzz(40)
@given(data=st.data())
def test_damaged_files_of_a_published_set(folder, form, data):
    source, errors = published.WRITERS[form](folder / form), []
    path = data.draw(st.sampled_from(sorted([*source.rglob("*.json*"), *source.rglob("*.xml")])))
    published.write(path, data.draw(damaged(path.read_text("utf-8"))))
    with result_or_one_line():
        assert convert_set(form, source, folder / mkdtemp(dir=folder), errors.append)
    assert all("\n" not in error for error in errors)


def phrases(*pieces):
    return st.lists(st.sampled_from([*pieces, " ", " "]) | st.characters(), max_size=9).map("".join)


@fuzz(300)
@given(phrases(*"0127,-–", "10", "999999999") | st.lists(st.integers() | st.floats() | st.none()) | st.floats())
def test_any_choice_of_pages(choice):
    with result_or_one_line():
        ranges = parse_pages(choice)
        assert list(page_indices(ranges, 30)) == sorted({number - 1 for part in ranges for number in part})


@fuzz(500)
@given(phrases(*"01239.,-/()'%$€²٣", *"000 31 2026 Feb märz of th 年 CR EUR in thousands Mio. m k except".split()))
def test_any_number_date_or_unit(text):
    if figure := text_to_figure(text):
        assert figure.digits in text and all(value.is_finite() for value in figure.readings.values())
    if printed := text_to_date(text):
        assert all(1 <= day.month <= 12 for _, day in printed.readings())
    for start, end in filter(None, (find_number(text), find_date(text))):
        assert 0 <= start < end <= len(text)
    for _, note in filter(None, (text_to_scale(text), text_to_scale(text, is_prose=True))):
        assert "".join(note.split()) in "".join(text.split())
    for currency in filter(None, (read(text) for read in (figure_to_currency, note_to_currency, prose_to_currency))):
        assert len(currency) <= 5
    assert is_bare_unit(text) in (True, False)
