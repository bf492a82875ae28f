"""The shipped checkpoint, through `extract()` and the pipeline."""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from samples import ORDER_ROWS, REPORT_ROWS, draw_nothing, draw_rows, edited, make_pdf, rows_to_words
from spatial_modernbert import InputError, UnreadableInputWarning, extract, load
from spatial_modernbert.inference.page import MAX_WORDS

ORDER = rows_to_words(ORDER_ROWS)


def all_rows(source, **options):
    return [table.to_rows() for table in extract(source, **options).tables]


def test_the_example_report(report_pdf):
    (table,) = extract(report_pdf).tables
    assert table.to_rows() == REPORT_ROWS
    assert (table.cells[0].text, table.cells[0].col_span) == ("Year ended 31 December", 2)
    assert table.row_roles == ["header", "header", "section", *["item"] * 5]
    frame = table.to_pandas(text=True)
    assert list(frame.columns) == ["(in thousands)", "Year ended 31 December 2026", "Year ended 31 December 2025"]
    assert frame.iloc[3, 1] == "(412.0)"


def test_the_output_format():
    document = json.loads(json.dumps(extract(ORDER).to_dict()))
    (table,), items = document.pop("tables"), document.pop("line_items")
    assert document.pop("document_type") in ("invoice", "purchase_order", "receipt")
    assert [(check["rule"], check["passed"]) for check in document.pop("checks")] == [
        ("quantity times unit price equals the amount", True)
    ]
    assert document == {
        "format_version": 1,
        "source": None,
        "pages": [{"page": 1, "width": 480.0, "height": 195.0, "text_source": "words", "error": None}],
        "key_values": [],
        "fields": {},
    }
    cell = table.pop("cells")[-1]
    assert 0.5 < table.pop("confidence") <= cell.pop("confidence") <= 1
    assert table == {
        "regions": [{"page": 1, "bbox": [50, 60, 380, 130]}],
        "n_rows": 5,
        "n_cols": 4,
        "row_roles": ["header", "item", "item", "item", "item"],
    } | dict.fromkeys(["title", "scale", "scale_note", "currency"])
    placed = {
        "row": 4,
        "col": 3,
        "row_span": 1,
        "col_span": 1,
        "text": "11.00",
        "page": 1,
        "bbox": [355, 120, 380, 130],
    }
    meaning = {"value": "11.00", "value_type": "number", "label": "amount"}
    assert cell == placed | meaning | {"kind": "content", "parent": None, "caption": None}
    assert 0.5 < items[-1]["amount"].pop("confidence") <= 1
    assert items[-1]["amount"] == {key: placed[key] for key in ("text", "page", "bbox")} | meaning


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_with_words_cells_point_at_their_text_and_the_result_reads_back(report_pdf, rotation):
    document = extract(edited(report_pdf.read_bytes(), lambda page: page.set_rotation(rotation)), words=True).to_dict()
    page = document["pages"][0]
    for cell in document["tables"][0]["cells"]:
        assert " ".join(page["words"][word] for word in cell["words"]) == cell["text"]
    assert all_rows(document) == [REPORT_ROWS]


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_rotated_page_gives_the_same_table(report_pdf, rotation):
    assert all_rows(edited(report_pdf.read_bytes(), lambda page: page.set_rotation(rotation))) == [REPORT_ROWS]


@pytest.mark.parametrize("rotation", [0, 90])
def test_content_drawn_sideways_gives_the_same_table(rotation):
    def draw(canvas):
        canvas.translate(792, 0)
        canvas.rotate(90)
        draw_rows(canvas)

    assert all_rows(edited(make_pdf(draw, size=(792, 612)), lambda page: page.set_rotation(rotation))) == [ORDER_ROWS]


def test_a_cropped_page_gives_the_same_table(report_pdf):
    assert all_rows(edited(report_pdf.read_bytes(), lambda page: page.set_cropbox(40, 300, 560, 800))) == [REPORT_ROWS]


@pytest.mark.parametrize("x", [20, 74, 476])
@pytest.mark.parametrize("repeats", [1, 9])
def test_sideways_margin_text_does_not_leak_into_cells(x, repeats):
    def draw(canvas):
        draw_rows(canvas)
        canvas.drawString(5, 770, "Order")
        canvas.drawString(590, 20, "7")
        canvas.rotate(90)
        canvas.drawString(630 - 560 * (repeats > 1), -x, "Form 12 of 2026 " * repeats)

    assert all_rows(make_pdf(draw)) == [ORDER_ROWS]


@pytest.mark.parametrize("size", [14, 50])
def test_a_slanted_stamp_does_not_leak_into_cells(size):
    def draw(canvas):
        draw_rows(canvas)
        canvas.translate(170, 620)
        canvas.rotate(30)
        canvas.setFont("Helvetica", size)
        canvas.drawString(0, 0, "PAID 2026")

    assert all_rows(make_pdf(draw)) == [ORDER_ROWS]


def test_dot_leaders_do_not_reach_cells():
    assert all_rows(
        make_pdf(
            lambda canvas: draw_rows(
                canvas, [ORDER_ROWS[0], *([row[0] + "." * 30, *row[1:]] for row in ORDER_ROWS[1:])]
            )
        )
    ) == [ORDER_ROWS]


@pytest.mark.parametrize("scale", [1, 4.17, 1 / 480])
def test_words_may_come_in_any_order_and_unit(scale):
    pairs = list(zip(ORDER["words"], ORDER["boxes"], strict=True))
    random.Random(0).shuffle(pairs)
    words = {
        "words": [word for word, _ in pairs],
        "boxes": [[scale * edge for edge in box] for _, box in pairs],
        "note": 1,
    }
    assert all_rows(words | {"width": 480 * scale, "height": 195 * scale}) == [ORDER_ROWS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_come_from_a_json_file_or_its_bytes(tmp_path, encoding):
    path = tmp_path / "words.json"
    path.write_text(json.dumps({"pages": [ORDER, ORDER]}), encoding=encoding)
    assert all_rows(path) == all_rows(path.read_bytes()) == [ORDER_ROWS, ORDER_ROWS]


def test_a_page_far_taller_than_any_in_training_is_read_whole():
    rng = random.Random(0)
    rows = [["Item", "Net", "Tax"]] + [
        [rng.choice(["Rent", "Fuel oil"]), f"{rng.uniform(-99, 999):.2f}", f"{row}.50"] for row in range(300)
    ]
    assert all_rows(rows_to_words(rows)) == [rows]


def test_a_table_far_wider_than_any_in_training_keeps_its_columns():
    rng = random.Random(0)
    rows = [["Item", *map(str, range(1990, 2025))]]
    rows += [[label, *(f"{rng.uniform(1, 9999):,.2f}" for _ in range(35))] for label in ["Rent", "Fuel", "Wages"] * 3]
    assert all_rows(rows_to_words(rows)) == [rows]


@pytest.mark.parametrize(("pages", "numbers"), [("1,3-4", [1, 3, 4]), ([4, 2, 2], [2, 4]), (3, [3])])
def test_pages_can_be_chosen(pages, numbers):
    document = extract(make_pdf(*[draw_rows] * 4), pages=pages)
    assert [page.page for page in document.pages] == [table.cells[0].page for table in document.tables] == numbers


@pytest.mark.parametrize(
    "source", [make_pdf(draw_nothing), {"words": [], "boxes": [], "width": 1, "height": 1}], ids=["pdf", "words"]
)
def test_a_blank_page_is_a_page_with_no_tables(source):
    document = extract(source)
    assert (document.tables, [page.error for page in document.pages]) == ([], [None])


def test_a_password_opens_a_locked_file():
    locked = make_pdf(draw_rows, encrypt="sesame")
    assert all_rows(locked, password="sesame") == [ORDER_ROWS]
    with pytest.raises(InputError, match="password is wrong"):
        extract(locked, password="barley")


BAD_FILES = {
    "empty.pdf": (b"", "it is empty"),
    "cut.pdf": (make_pdf(draw_rows)[:300], "damaged"),
    "text.pdf": (b"Dear customer", "not a PDF"),
    "locked.pdf": (make_pdf(draw_rows, encrypt="sesame"), "locked with a password"),
    "cut.json": (b'{"words": [', "not valid JSON"),
    "deep.json": (b"[" * 100_000, "nested too deeply"),
    "other.json": (b'{"name": "x"}', 'expected {"words"'),
    "none.json": (b'{"pages": []}', "no pages"),
    "unequal.json": (b'{"words": ["a", "b"], "boxes": [[0, 0, 1, 1]]}', "2 words but 1 boxes"),
    "nan.json": (b'{"words": ["a"], "boxes": [[0, 0, NaN, 1]]}', "box 0 is not finite"),
    "infinite.json": (b'{"words": ["a"], "boxes": [[0, 0, 1e999, 1]]}', "box 0 is not finite"),
    "short.json": (b'{"words": ["a"], "boxes": [[0, 0, 1]]}', "four numbers"),
    "sizes.json": (b'{"words": ["a"], "boxes": [[50, 90, 10, 8]]}', "not a corner and a size"),
    "number.json": (b'{"words": [1.50], "boxes": [[0, 0, 1, 1]]}', "word 0 is not text"),
    "flat.json": (b'{"words": [], "boxes": [], "width": 0}', '"width" must be a positive number'),
    "turned.json": (json.dumps({"words": ["Total"] * 9, "boxes": [[0, 0, 10, 40]] * 9}).encode(), "sideways"),
    "huge.json": (json.dumps({"words": ["a"] * (MAX_WORDS + 1), "boxes": []}).encode(), "the limit is 12,000"),
    "missing.pdf": (None, "No such file"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, name):
    content, cause = BAD_FILES[name]
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError) as raised:
        extract(tmp_path / name)
    assert str(raised.value).startswith(str(tmp_path / name))
    assert cause in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("pages", "cause"),
    [("0", "from 1"), ("3-1", "rising"), ("x", "such as"), ([], "such as"), ("1-999999999", "ends at page 1")],
)
def test_a_bad_choice_of_pages_is_refused(pages, cause):
    with pytest.raises(InputError, match=cause):
        extract(ORDER, pages=pages)


def test_the_pipeline_gives_the_documents_dict_and_keeps_the_rest_of_a_batch(shipped, report_pdf):
    assert shipped(str(report_pdf), words=True) == extract(str(report_pdf), words=True).to_dict()
    with pytest.warns(UnreadableInputWarning, match="missing"):
        first, failed, last = shipped([ORDER, "missing.pdf", ORDER], batch_size=2)
    assert first == last == shipped(ORDER)
    assert "No such file" in failed["error"] and failed["pages"] == []
    assert shipped([]) == []


COORDINATES = st.sampled_from([0, 1, 10, 50]) | st.floats(-1e9, 1e9) | st.floats(0, 500)
ODD_WORDS = st.sampled_from(["", " ", "....", "a.....1", "--------", "1.5", "Total", "[SEP]", "\ud800"]) | st.text(
    max_size=6
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(ODD_WORDS, COORDINATES, COORDINATES, st.floats(0, 60), st.floats(0, 20)), max_size=25))
def test_any_words_give_a_clear_error_or_cells_made_of_them(items):
    source = {"words": [word for word, *_ in items], "boxes": [[x, y, x + w, y + h] for _, x, y, w, h in items]}
    try:
        document = extract(source, words=True)
    except InputError as error:
        assert "sideways" in str(error)
        return
    json.dumps(document.to_dict(), allow_nan=False)
    for cell in (cell for table in document.tables for cell in table.cells):
        assert cell.text == " ".join(document.pages[0].words[word] for word in cell.words)


def test_threads_get_their_own_results(report_pdf):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(all_rows, [report_pdf, make_pdf(draw_rows)] * 6)) == [[REPORT_ROWS], [ORDER_ROWS]] * 6


def test_the_callers_thread_setting_is_left_as_it_was():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    extract(ORDER)
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert after == 3


def test_an_untrained_or_foreign_model_is_refused(tiny_model, tiny_backbone, tmp_path):
    tiny_model("compact").save_pretrained(tmp_path)
    with pytest.raises(InputError, match="untrained"):
        load(tmp_path)
    with pytest.raises(InputError, match="no config of a Spatial ModernBERT"):
        load(tiny_backbone)


def test_importing_the_package_and_its_command_does_not_import_torch():
    code = "import sys, spatial_modernbert.cli; print({'torch', 'transformers', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
