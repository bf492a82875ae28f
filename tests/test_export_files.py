import json
import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from export_samples import cash_flow, invoice, make_document, make_table
from samples import ORDER_ROWS, draw_rows, edited, make_pdf, rows_to_words
from spatial_modernbert import InputError, extract, save, to_overlays
from spatial_modernbert.exports import html_text
from spatial_modernbert.exports.overlay import COLOURS
from spatial_modernbert.inference import words_reader


def names(paths):
    return [path.name for path in paths]


def pixels_in(picture, page, bbox, margin=0):
    scale = picture.width / page.width
    return np.asarray(picture.crop(tuple(np.array(bbox) * scale + [-margin, -margin, margin, margin]))).reshape(-1, 3)


def test_a_later_run_leaves_no_table_of_an_earlier_one(tmp_path):
    table = make_table([["Item", "Cost"], ["Rent", "4"]])
    save(make_document(table, table, table, source="a.pdf"), tmp_path, "csv")
    save(make_document(table, source="a.pdf"), tmp_path, "csv")
    assert names(tmp_path.iterdir()) == ["a.tables-1.csv"]


def test_inputs_of_one_name_get_files_of_their_own(tmp_path):
    batch = [invoice(name) for name in ("a/é.pdf", "b/E\u0301.png", "é-2.pdf", "x" * 251 + ".pdf")]
    assert names(save(batch, tmp_path, "xlsx")) == [
        "é.tables.xlsx",
        "E\u0301-2.tables.xlsx",
        "é-2-2.tables.xlsx",
        "x" * 200 + ".tables.xlsx",
    ]


def test_no_output_overwrites_an_input_under_any_name(tmp_path):
    (source := tmp_path / "a.tables.json").write_text("words")
    (tmp_path / "link.json").symlink_to(source)
    batch = [invoice("a.pdf"), invoice(str(source))]
    assert names(save(batch, tmp_path, "json")) == ["a-2.tables.json", "a.tables.tables.json"]
    with pytest.raises(InputError, match="it is an input too"):
        save(batch, tmp_path / "link.json")
    assert source.read_text() == "words"


def test_an_overlay_replaces_only_an_overlay(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "scan.png")
    with pytest.raises(InputError, match="no overlay"):
        save(invoice(None), tmp_path / "scan.png")
    for _ in range(2):
        assert names(save(invoice(None), tmp_path / "found.png")) == ["found.png"]
    assert names(save(cash_flow().to_dict() | {"source": None}, tmp_path / "a.png")) == ["a-page-1.png", "a-page-2.png"]


def test_a_write_that_fails_leaves_the_earlier_file(tmp_path, monkeypatch):
    (tmp_path / "a.html").write_text("earlier")
    monkeypatch.setattr(html_text, "PAGE_END", None)
    with pytest.raises(AttributeError):
        save(invoice(), tmp_path / "a.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("form", ["table", "json", "long", "documents", "items", "xlsx", "html", "markdown"])
def test_a_file_name_that_is_no_text_is_written(tmp_path, form):
    (path,) = save(invoice("caf\udce9.pdf"), tmp_path, form)
    assert path.stat().st_size


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_an_overlays_boxes_lie_on_the_print_of_a_turned_and_cropped_page(rotation):
    pdf = edited(make_pdf(draw_rows), lambda page: (page.set_rotation(rotation), page.set_cropbox(50, 400, 550, 760)))
    document = extract(pdf)
    picture, cell = to_overlays(document, pdf)[1], document.tables[0].cells[-1]
    pixels = pixels_in(picture, document.pages[0], cell.bbox, margin=3)
    assert (pixels.max(1) < 90).mean() > 0.05
    assert (pixels == COLOURS["content"]).all(1).any()


def test_an_overlay_turns_a_photo_as_its_exif_says():
    document, photo, file = make_document(make_table([["Rent"]])), Image.new("L", (600, 400), 255), BytesIO()
    photo.paste(0, (500, 300, 600, 400))
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.rotate(90, expand=True).save(file, "JPEG", exif=exif)
    assert pixels_in(to_overlays(document, file.getvalue())[1], document.pages[0], [520, 320, 580, 380]).max() < 20


def test_an_overlay_of_words_draws_them_and_marks_failures():
    document = extract(rows_to_words(ORDER_ROWS), words=True)
    assert pixels_in(to_overlays(document)[1], document.pages[0], document.pages[0].boxes[0]).max(1).min() < 90
    document = invoice(None)
    picture, cells = to_overlays(document)[1], document.tables[0].cells
    is_marked = [
        (pixels_in(picture, document.pages[0], cell.bbox, 5) == COLOURS["failed check"]).all(1) for cell in cells
    ]
    assert [cell.text for cell, marks in zip(cells, is_marked, strict=True) if marks.any()] == ["-7.60"]


def test_an_overlay_of_a_file_of_words_shows_those_outside_tables_too(tmp_path):
    (tmp_path / "a.json").write_text(
        json.dumps({"words": ["Note"], "boxes": [[9, 300, 60, 320]], "width": 600, "height": 400})
    )
    document = invoice(str(tmp_path / "a.json"))
    assert pixels_in(to_overlays(document)[1], document.pages[0], [9, 300, 60, 320]).min() == 0


def test_an_overlay_of_a_late_page_of_words_reads_that_page_alone(monkeypatch):
    given, read = {"pages": [rows_to_words([[f"Page{number}", "1"]]) for number in (1, 2, 3)]}, []
    document, record_to_page = extract(given, pages=3), words_reader.record_to_page
    monkeypatch.setattr(words_reader, "record_to_page", lambda own: read.append(own["words"][0]) or record_to_page(own))
    assert (list(to_overlays(document, given)), read) == ([3], ["Page3"])


def test_an_overlay_is_not_drawn_on_another_file():
    with pytest.raises(InputError, match="Is it the same file"):
        to_overlays(invoice(), make_pdf(draw_rows))
    with pytest.raises(InputError, match=r"gone\.pdf: no overlay can be drawn: it cannot be opened"):
        to_overlays(invoice("gone.pdf"))


def test_importing_the_package_loads_no_large_library():
    code = "import sys, spatial_modernbert; print({'numpy', 'pandas', 'openpyxl', 'PIL', 'torch'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
