"""Input past a limit is refused in a process with little memory and time to spare, and input near one is read."""

import gzip
import json
import multiprocessing
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pypdfium2
import pytest
from openpyxl import Workbook
from PIL import Image

from export_samples import invoice
from ocr_samples import TSV_HEADER, hocr
from samples import ORDER_ROWS, draw_rows, make_pdf, rows_to_words
from spatial_modernbert import InputError, extract, read_annotations, read_documents, save
from spatial_modernbert.inference.reading import open_pages, page_indices, parse_pages
from spatial_modernbert.training import sources
from spatial_modernbert.training.converters.html import read_html
from spatial_modernbert.training.value_sheets import read_sheet

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")

MEGABYTE = 1_000_000
PAGE = rows_to_words(ORDER_ROWS)


def run_capped(megabytes, function, *arguments):
    import resource

    cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + megabytes * MEGABYTE
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # ends a hang; no case comes near it
    try:
        return function(*arguments)
    except InputError as error:
        return str(error)


def capped(function, *arguments, megabytes=300):
    """Its result or its refusal, from a child that may take that much more memory than this process has."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(run_capped, megabytes, function, *arguments).result()


def first_page(source, choice=None):
    with open_pages(source) as pages:
        page = pages[page_indices(parse_pages(choice), len(pages))[0]]
        return page.error or len(page.words)


def words(count, word="a"):
    boxes = [[10 * (index % 100), 20 * (index // 100)] for index in range(count)]
    return {"words": [word] * count, "boxes": [[x, y, x + 8, y + 5] for x, y in boxes]}


def pdf_of(count):
    """Its page tree states the count, and PDFium looks at no page until one is asked for."""
    return make_pdf(draw_rows).replace(b"/Count 1 ", b"/Count %d " % count)


def tiff_of(count):
    """Every frame is the one pixel at byte 8."""
    tags = {256: 1, 257: 1, 258: 8, 262: 1, 273: 8, 279: 1}
    frame = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, own) for tag, own in tags.items())
    links = [10 + (len(frame) + 4) * index for index in range(1, count)]
    return b"II*\0" + struct.pack("<IH", 10, 0) + b"".join(frame + struct.pack("<I", link) for link in [*links, 0])


def png_of(width, height):
    Image.new("L", (1, 1)).save(file := BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]


def nested(levels, record=PAGE):
    return json.dumps(record)[:-1].encode() + b', "note": ' + b"[" * (levels - 1) + b"]" * (levels - 1) + b"}"


def gzip_of(megabytes):
    return gzip.compress(b"a" * MEGABYTE) * megabytes


TSV_WORD = "5\t1\t1\t1\t1\t1\t10\t9\t80\t20\t96\tTotal\n"
HOCR_WORD = "<b class=ocrx_word title='bbox 1 1 9 9'>a</b>"
TOO_MANY_WORDS = "it has 12,001 words, and the limit is 12,000 a page"
TOO_MANY_PAGES = "it has 100,001 pages, and the limit is 100,000 at a time. Choose with --pages"
TOO_DEEP = "its JSON is nested too deeply: the limit is 100 levels"
TOO_LARGE = "it does not fit in the memory that is left. Split it into smaller files"
CASES = {
    "most words": (lambda: words(12_000), 12_000),
    "too many words": (lambda: words(12_001), TOO_MANY_WORDS),
    "too many words in TSV": (lambda: (TSV_HEADER + TSV_WORD * 12_001).encode(), TOO_MANY_WORDS),
    "too many words in hOCR": (lambda: hocr(f"<p class=ocr_page>{HOCR_WORD * 12_001}</p>").encode(), TOO_MANY_WORDS),
    "longest word": (lambda: words(1, "a" * 300_000), 1),
    "too long a word": (lambda: words(1, "a" * 300_001), "it has 300,001 characters, and the limit is 300,000 a page"),
    "most pages": (lambda: {"pages": [PAGE] * 100_000}, 24),
    "too many pages": (lambda: {"pages": [PAGE] * 100_001}, TOO_MANY_PAGES),
    "most pages of a PDF": (lambda: pdf_of(100_000), 24),
    "too many pages of a PDF": (lambda: pdf_of(100_001), TOO_MANY_PAGES),
    "too many frames": (
        lambda: tiff_of(10_001),
        "it has over 10,000 frames, which is the limit. Split it into smaller files",
    ),
    "too many pixels": (
        lambda: png_of(13_000, 13_000),
        "it has 13,000 x 13,000 pixels, and the limit is 160,000,000 a page",
    ),
    "far too many pixels": (lambda: png_of(10**6, 10**6), "it has too many pixels: the limit is 160,000,000 a page"),
    "deepest JSON": (lambda: nested(100), 24),
    "too deep JSON": (lambda: nested(101), TOO_DEEP),
    "far too deep JSON": (lambda: nested(MEGABYTE), TOO_DEEP),
    "a million line ends": (lambda: (TSV_HEADER + "\r" * MEGABYTE + TSV_WORD).encode(), 1),
}


@pytest.mark.parametrize("case", CASES)
def test_input_at_a_limit_is_read_and_past_it_is_refused(case):
    make, expected = CASES[case]
    assert capped(first_page, make()) == expected


def test_some_pages_of_a_longer_pdf_can_be_chosen():
    assert len(pypdfium2.PdfDocument(pdf_of(500_000))) == 500_000
    assert capped(first_page, pdf_of(500_000), "1-100000,5-70") == 24


@pytest.mark.parametrize(
    ("start", "size", "expected"),
    [
        (b"{", 500_000_001, "it has 500,000,001 bytes of JSON, and the limit is 500,000,000. Split it by pages"),
        (TSV_HEADER.encode(), 10**10, "it has 10,000,000,000 bytes of OCR results, and the limit is 500,000,000"),
        (b"{", 500_000_000, TOO_LARGE),
    ],
    ids=["JSON", "TSV", "within the limit"],
)
def test_a_text_file_that_is_too_large_is_refused(tmp_path, start, size, expected):
    with (tmp_path / "large").open("wb") as file:
        file.write(start)
        file.truncate(size)  # a hole, which takes no room on the disk
    assert capped(first_page, tmp_path / "large").startswith(expected)


@pytest.mark.parametrize("read", [read_documents, read_annotations])
def test_results_and_annotations_have_the_same_limit_on_nesting(tmp_path, read):
    (tmp_path / "a.json").write_bytes(nested(600, invoice().to_dict()))
    assert capped(read, tmp_path / "a.json").endswith(f"a.json: {TOO_DEEP}")


def test_a_gzipped_set_is_unpacked_no_further_than_one_record_may_be_long(tmp_path, monkeypatch):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip_of(5_000))
    assert capped(read_annotations, tmp_path / "a.jsonl.gz", megabytes=50).endswith(
        (TOO_LARGE, "line 1 has over 500,000,000 characters, which is the limit")
    )
    monkeypatch.setattr(sources, "MAX_TEXT_BYTES", MEGABYTE)
    assert "line 1 has over 1,000,000 characters" in capped(read_annotations, tmp_path / "a.jsonl.gz")


def test_gzipped_html_is_unpacked_no_further_than_its_limit(tmp_path):
    (tmp_path / "a.html.gz").write_bytes(gzip_of(5_000))
    assert "over 200,000,000 bytes of HTML" in capped(read_html, tmp_path / "a.html.gz")


def workbook_with(path, rows, unpacked=None):
    Workbook().save(plain := BytesIO())
    with ZipFile(plain) as parts, ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            archive.writestr(name, parts.read(name).replace(b"<sheetData>", b"<sheetData>" + rows.encode()))
        if unpacked:
            archive.getinfo("xl/worksheets/sheet1.xml").file_size = unpacked
    return path


def test_a_workbook_is_refused_by_its_unpacked_size_or_its_cells(tmp_path):
    large = workbook_with(tmp_path / "large.xlsx", "", unpacked=2_000 * MEGABYTE)
    assert "and the limit is 500,000,000" in capped(read_sheet, large)
    wide = "".join(f'<row r="{row}"><c r="XFD{row}"><v>1</v></c></row>' for row in range(1, 1_000))
    for rows, limit in (wide, "10,000,000 cells"), ('<row r="2000000000"><c><v>1</v></c></row>', "1,048,576 rows"):
        assert limit in capped(read_sheet, workbook_with(tmp_path / "sparse.xlsx", rows))


def long_cells_read_back(piece, folder):
    """The header, a label and two figures each end in a long run, in boxes of the usual size."""
    ending = piece * (70_000 // len(piece)) + "x"
    given = [word + ending * (word in ("Amount", "Washer", "0.30", "5.00")) for word in PAGE["words"]]
    document = extract(PAGE | {"words": given})
    for name, form in [("a.txt", None), ("a.md", None), ("a.html", None), ("a.csv", "long"), ("a.xlsx", None)]:
        save(document, folder / name, form)
    return sum(text.count(ending) for table in document.tables for row in table.to_rows() for text in row)


@pytest.mark.parametrize("piece", ["1", "$ ", "#", " "])
def test_very_long_words_reach_every_export(tmp_path, piece):
    extract(PAGE)  # so that the child need not load the model
    assert capped(long_cells_read_back, piece, tmp_path, megabytes=1_000) == 4


def test_no_reader_is_imported_before_its_kind_of_file_comes():
    code = "import sys, spatial_modernbert.inference.reading; print(*(name.split('.')[-1] for name in sys.modules))"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "reading" in loaded
    assert not loaded & {"PIL", "cv2", "scipy", "pypdfium2", "hocr", "tesseract_tsv", "ocr_services", "picture_reader"}
