import json
import re
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_samples import TSV_HEADER, Scan, azure, azure_page, hocr, hocr_page, textract_blocks, tsv_page, vision_response
from samples import ORDER_ROWS
from spatial_modernbert import InputError, extract
from spatial_modernbert.inference.ocr_files import read_ocr_file
from spatial_modernbert.inference.reading import looks_like_ocr_file
from spatial_modernbert.inference.words_reader import read_words

ORDER, BLANK = Scan(), Scan([])
ORDER_WORDS = " ".join(map(" ".join, ORDER_ROWS)).split()
# How each engine writes a page, and a file of pages.
ENGINES = {
    "tsv": (tsv_page, lambda *pages: TSV_HEADER + "".join(pages)),
    "hocr": (hocr_page, hocr),
    "textract": (textract_blocks, lambda *pages: {"Blocks": [block for page in pages for block in page]}),
    "azure": (azure_page, azure),
    "vision": (vision_response, lambda *pages: {"responses": list(pages)}),
    "vision file": (partial(vision_response, normalized=True), lambda *pages: {"responses": [{"responses": pages}]}),
}
each_engine = pytest.mark.parametrize("engine", ENGINES)


def written(engine, *scans, numbers=None):
    page, file = ENGINES[engine]
    return file(*map(page, scans, numbers or range(1, len(scans) + 1)))


def scan_for(engine, **options):
    return Scan(tight=engine in ("tsv", "hocr", "textract"), **options)


def to_bytes(file):
    return (file if isinstance(file, str) else json.dumps(file)).encode()


def read(file):
    return (read_ocr_file if isinstance(file, str) else read_words)(to_bytes(file))


def outcomes(file):
    return {page.number: page.error or len(page.words) for page in read(file)}


@each_engine
@pytest.mark.parametrize("degrees", [0, 3, 90, 178, 270])
def test_a_table_is_exact_however_the_page_lies(engine, degrees):
    document = extract(to_bytes(written(engine, scan_for(engine, degrees=degrees))))
    assert [table.to_rows() for table in document.tables] == [ORDER_ROWS]


@each_engine
@pytest.mark.parametrize("degrees", [0, -4, 92, 180])
def test_the_model_gets_level_boxes_one_font_size_high(engine, degrees):
    page = read(written(engine, scan_for(engine, degrees=degrees)))[0].upright()
    assert page.words == ORDER_WORDS
    tops = [276 + 48 * row for row, cells in enumerate(ORDER_ROWS) for _ in " ".join(cells).split()]
    assert page.boxes[:, 1] * 2000 / page.height == pytest.approx(tops, abs=4)
    assert page.text_height * 2000 / page.height == pytest.approx(30, abs=2)


@each_engine
def test_boxes_stay_where_they_are_on_a_skewed_picture(engine):
    scan = scan_for(engine, degrees=5)
    page = read(written(engine, scan))[0]
    middles = (page.boxes[:, :2] + page.boxes[:, 2:]) / 2 / [page.width, page.height] * [1500, 2000]
    assert middles == pytest.approx(np.array([quad.mean(0) for _, quad in scan.words]), abs=4)


@each_engine
def test_pages_keep_their_numbers_and_a_blank_one_is_no_error(engine):
    assert outcomes(written(engine, ORDER, BLANK, ORDER, numbers=[3, 4, 7])) == {3: 24, 4: 0, 7: 24}


@each_engine
def test_files_of_one_page_can_be_joined(engine):
    one, two = written(engine, ORDER), written(engine, Scan([["Thank you"]]))
    assert outcomes(one + two if isinstance(one, str) else [one, two]) == {1: 24, 2: 2}


@each_engine
def test_a_page_with_too_many_words_costs_only_itself(engine, monkeypatch):
    monkeypatch.setattr("spatial_modernbert.inference.page.MAX_WORDS", 20)
    assert outcomes(written(engine, ORDER, BLANK)) == {1: "it has 24 words, and the limit is 20 a page", 2: 0}


@each_engine
def test_words_come_out_as_printed(engine):
    words = ["No.:", "1,234.50", '"', "R&D", "<5%", '"Größe"', "NaN", "(€7)"]
    assert read(written(engine, Scan([[" ".join(words)]])))[0].words == words


@each_engine
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_damage_anywhere_gives_pages_or_one_line(engine, data):
    file = written(engine, Scan([["No. 1,5", "Sum"]]), BLANK)
    text = to_bytes(file).decode()
    parts = r"[\w.]+|\W" if isinstance(file, str) else r'"[^"]*"|[\d.]+|\[[^][]*\]|\{[^{}]*\}'
    spans = [match.span() for match in re.finditer(parts, text)]
    start, end = data.draw(st.sampled_from(spans))
    junk = data.draw(
        st.sampled_from(["", "null", "NaN", "1e999", "-1", "0", '"a\\nb"', "[]", "{}", "[[1]]", "9" * 400])
    )
    try:
        pages = (read_ocr_file if isinstance(file, str) else read_words)((text[:start] + junk + text[end:]).encode())
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all("\n" not in (page.error or "") and np.isfinite(page.boxes).all() for page in pages)


@pytest.mark.parametrize("engine", ["tsv", "hocr"])
def test_a_file_that_is_cut_short_loses_its_last_page_only(engine):
    first, second = read(written(engine, ORDER, ORDER)[:-60])
    assert first.words == ORDER_WORDS and re.search("cut short|ends in the middle", second.error)


@pytest.mark.parametrize("start", [b"%PDF-1.7\npage_num\t", b'{"words": ["ocr_page"]}', b"<html><p>Hi", b"a\tb\n1\t2"])
def test_other_files_are_not_taken_for_ocr(start):
    assert not looks_like_ocr_file(start)


def test_tsv_may_lack_its_header_or_have_been_saved_by_pandas():
    assert read(tsv_page(ORDER))[0].words == ORDER_WORDS
    rows = written("tsv", Scan([['"""" "5""" "1,234.50"']])).splitlines()
    assert read("".join(f"{index or ''}\t{row}\n" for index, row in enumerate(rows)))[0].words == [
        '"',
        '5"',
        "1,234.50",
    ]


def test_separators_become_rules_and_pictures_do_not():
    blanks = "5\t1\t2\t1\t1\t1\t150\t310\t1070\t2\t95\t \n5\t1\t3\t1\t1\t1\t150\t900\t400\t300\t95\t \n"
    separator = "<div class='ocr_separator' title='bbox 150 310 1220 312'></div></div>"
    for file in written("tsv", ORDER) + blanks, hocr(hocr_page(ORDER).replace("</div>", separator)):
        assert read(file)[0].rules.tolist() == [[150, 311, 1220, 311]]


def test_hebrew_is_not_taken_for_a_page_upside_down():
    rows = "5\t1\t1\t1\t1\t1\t300\t9\t80\t20\t96\tשלום\n5\t1\t1\t1\t1\t2\t200\t9\t80\t20\t96\tעולם\n"
    assert read(TSV_HEADER + rows)[0].angles.tolist() == [0, 0]


def test_hocr_may_be_loose_html_with_markup_in_its_words():
    page = """<!doctype html><meta charset=utf-8><DIV CLASS=ocr_page title="bbox 0 0 900 900"><p><span class=ocr_header>
      <span class="ocrx_word x" title="x_wconf 9;bbox 10 10 90 30"><strong><em>Caf&eacute;</em></strong>&#39;s</span>
      <br>
      <span class=ocrx_word title="bbox 100 10 190 30">
        <span class=ocrx_cinfo>1</span>
        <span class=ocrx_cinfo id=lstm_choices_1><span class=ocrx_cinfo id=choice_1>7</span></span>
        <span class=alternatives><ins>0</ins><del>8</del></span>
      </span></span></div>"""
    assert read(page)[0].words == ["Café's", "10"]


@pytest.mark.parametrize(("size", "degrees"), [((1500, 2000), 0), ((3000, 1000), 0), ((1300, 6000), 90)])
def test_textracts_page_shape_is_told_from_the_letters(size, degrees):
    scan = Scan(size=size, degrees=degrees)
    page = read(written("textract", scan))[0]
    assert (page.width, page.height) == pytest.approx((scan.width / scan.height, 1), rel=0.05)


def test_textracts_page_shape_is_exact_on_a_skewed_page():
    assert read(written("textract", Scan(degrees=3)))[0].width == pytest.approx(0.75)


def test_textracts_other_shapes():
    blocks, box = textract_blocks(ORDER), {"Left": 0.1, "Top": 0.1, "Width": 0.1, "Height": 0.02}
    assert outcomes({"ExpenseDocuments": [{"Blocks": blocks}]}) == outcomes(blocks) == {1: 24}
    assert outcomes({"Blocks": [{"BlockType": "WORD", "Text": "Total", "Geometry": {"BoundingBox": box}}]}) == {1: 1}


def test_a_paginated_textract_job_never_loses_words_silently():
    blocks = [block for number in (1, 2, 3) for block in textract_blocks(ORDER, number)]
    job = {"JobStatus": "SUCCEEDED", "DocumentMetadata": {"Pages": 3}}
    first, middle = (job | {"Blocks": part, "NextToken": "more"} for part in (blocks[:40], blocks[40:50]))
    last = job | {"Blocks": blocks[50:]}
    assert outcomes([first, middle, last]) == {1: 24, 2: 24, 3: 24}
    cut, holed, tail = outcomes(first), outcomes([first, last]), outcomes(last)
    assert cut[1] == 24 and "NextToken" in cut[2] and "does not hold it" in cut[3]
    assert holed[1] == holed[3] == 24 and "blocks are missing" in holed[2]
    assert "does not hold it" in tail[1] and "blocks are missing" in tail[2] and tail[3] == 24


def test_textracts_warnings_name_their_pages():
    job = {"JobStatus": "PARTIAL_SUCCESS", "Warnings": [{"ErrorCode": "INTERNAL_ERROR", "Pages": [2]}]}
    assert outcomes(written("textract", ORDER) | job) == {1: 24, 2: "Textract could not read it: 'INTERNAL_ERROR'"}


def test_azures_other_shapes():
    page = azure_page(ORDER)
    outlines = [(word["content"], word["polygon"]) for word in page["words"]]
    points = [
        {"content": text, "polygon": [{"x": x, "y": y} for x, y in zip(flat[::2], flat[1::2], strict=True)]}
        for text, flat in outlines
    ]
    lines = [{"words": [{"text": text, "boundingBox": flat} for text, flat in outlines]}]
    for result in (
        {"pages": [page | {"pageNumber": 2}]},
        {"model_id": "prebuilt-read", "pages": [{"page_number": 2, "words": points, "lines": []}]},
        {"analyzeResult": {"readResults": [{"page": 2, "lines": lines}]}},
    ):
        assert [(page.number, page.words) for page in read_words(result)] == [(2, ORDER_WORDS)]


def test_vision_as_its_python_sdk_saves_it():
    text = json.dumps(vision_response(Scan([["co 1.5"]]))).replace('"type": "SPACE"', '"type_": 4', 1)
    snake = re.sub("(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), text)
    assert read_words(snake.encode())[0].words == ["co-", "1.5"]


def test_a_vision_break_of_unknown_type_still_parts_words():
    text = json.dumps(vision_response(Scan([["4 5"]]))).replace('"type": "SPACE"', "")
    assert read_words(text.encode())[0].words == ["4", "5"]


def test_visions_plain_annotations_join_by_the_text_but_never_across_a_gap():
    def annotation(text, x0, x1):
        corners = [{"x": x0} if x0 else {}, {"x": x1}, {"x": x1, "y": 20}, {"x": x0, "y": 20}]
        return {"description": text, "boundingPoly": {"vertices": corners}}

    pieces = [("No.: 45", 0, 210), ("No", 0, 20), (".:", 21, 30), ("4", 36, 46), ("5", 200, 210)]
    page = read({"textAnnotations": [annotation(*piece) for piece in pieces]})[0]
    assert (page.words, page.boxes[0].tolist()) == (["No.:", "4", "5"], [0, 0, 30, 20])


def test_vision_accounts_for_every_page_of_a_file():
    failed = {"error": {"code": 3, "message": "Bad image\ndata."}, "context": {"pageNumber": 2}}
    file = {"totalPages": 4, "responses": [vision_response(ORDER), failed, {"context": {"pageNumber": 3}}]}
    assert outcomes({"responses": [file]}) == {
        1: 24,
        2: "the OCR service gave no result: Bad image data.",
        3: 0,
        4: "the file counts this page but does not hold it. Save all the responses, as one list",
    }


def test_our_own_words_may_have_a_services_keys():
    words = {"words": ["Total"], "boxes": [[0, 0, 50, 10]], "error": "none", "Blocks": [{"BlockType": "PAGE"}]}
    assert outcomes(words) == outcomes({"pages": [words], "model_id": "ours"}) == {1: 1}


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ({"JobStatus": "IN_PROGRESS"}, "status is IN_PROGRESS"),
        ({"JobStatus": "FAILED", "StatusMessage": "Too large"}, "Too large"),
        ({"__type": "ThrottlingException", "Message": "Slow down"}, "Slow down"),
        ({"Blocks": [{"BlockType": "LINE", "Text": "Total"}]}, "no WORD blocks"),
        ({"Blocks": [], "DocumentMetadata": {"Pages": 10**9}}, "limit is 100,000"),
        ({"status": "running", "lastUpdatedDateTime": "2026-01-01T00:00:00Z"}, "status is running"),
        ({"error": {"code": "InvalidRequest", "message": "Invalid request."}}, "Invalid request."),
        (azure({"words": [{"content": "Total"}]}), "no polygons"),
        (azure({"words": [{"polygon": [0] * 8}]}), "not well-formed Azure"),
        ({"responses": [{"labelAnnotations": [{"description": "Paper"}]}]}, "DOCUMENT_TEXT_DETECTION"),
        (TSV_HEADER.replace("\tleft", ""), "no column 'left'"),
        (TSV_HEADER + "5\t1\t1\t1\t1\t1\tten\t9\t80\t20\t96\tTotal\n", "line 2 of the file"),
        (TSV_HEADER + "5\t1\t1\t1\t1\t1\t1.785\t9\t80\t20\t96\tTotal\n", "1.785"),
        (TSV_HEADER + "5\t1\t1\t1\t1\t1\t17\t9\t80\t20\t96.1\t\n", "cut short or damaged"),
        (hocr("<div class='ocr_page'><span class='ocr_line'>Total 5</span></div>"), "no element of class ocrx_word"),
        (hocr("<div class='ocr_page'><span class='ocrx_word'>Total</span></div>"), "no bbox"),
        ('<!DOCTYPE html [<!ENTITY a "b">]>' + hocr_page(ORDER), "entities"),
        pytest.param("<div class='ocr_page'>" + "<a " * 100_000, "ends in the middle", id="unfinished tags"),
    ],
)
def test_a_file_with_no_result_says_why(file, cause):
    with pytest.raises(InputError, match=cause):
        extract(to_bytes(file))
