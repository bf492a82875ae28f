"""Long, excessive and damaged PDFs, and several threads."""

import ctypes
import gc
import random
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest

from pdf_samples import form, raw_pdf, show, table
from samples import draw_picture, draw_rows, make_pdf
from spatial_modernbert.inference import pdf_pictures, pdf_reader, pdf_shapes, pdfium_api
from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.pdf_reader import open_pdf


def read_all(source):
    with open_pdf(source) as pages:
        return list(pages)


def numbered(count, start=0):
    return make_pdf(*[lambda canvas, n=n: canvas.drawString(99, 700, str(n)) for n in range(start, start + count)])


def nested(depth, uses=1):
    forms = [form(f"/X{level} Do " * uses) for level in range(1, depth)]
    names = " ".join(f"/X{level} {7 + level} 0 R" for level in range(depth))
    return raw_pdf("/X0 Do", *forms, form(show("Rent", 99, 700)), forms=names)


def with_field(canvas):
    draw_rows(canvas)
    canvas.acroForm.textfield(value="1,234.50", x=200, y=596, width=80, height=14, fontSize=10)


@pytest.fixture
def blind_ocr(monkeypatch):
    monkeypatch.setattr(pdf_pictures, "load_ocr", lambda need: lambda page, *_: page)


def test_a_long_file_is_opened_anew_so_that_pdfium_lets_go_of_earlier_pages(monkeypatch):
    monkeypatch.setattr(pdf_reader, "PAGES_PER_OPENING", 2)
    with open_pdf(numbered(5)) as pages:
        lent, read = pages.document, [(page.words, pages.reader) for page in pages]
        assert [words for words, _ in read] == [["0"], ["1"], ["2"], ["3"], ["4"]]
        assert [reader.raw is None for _, reader in read] == [True, True, True, True, False]
        assert len(lent) == 5


def test_a_file_that_is_replaced_while_it_is_read_gives_its_own_pages(monkeypatch, tmp_path):
    monkeypatch.setattr(pdf_reader, "PAGES_PER_OPENING", 1)
    (tmp_path / "old.pdf").write_bytes(numbered(3))
    (tmp_path / "new.pdf").write_bytes(numbered(3, start=7))
    with open_pdf(tmp_path / "old.pdf") as pages:
        (tmp_path / "new.pdf").replace(tmp_path / "old.pdf")
        assert [page.words for page in pages] == [["0"], ["1"], ["2"]]


def test_forms_are_read_as_deep_as_pdfium_goes_and_refused_beyond():
    assert read_all(nested(40))[0].words == ["Rent"]
    assert read_all(nested(41))[0].error == "its forms are nested more than 40 deep. Print it to a new PDF"


def test_forms_that_multiply_are_refused(monkeypatch):
    monkeypatch.setattr(pdf_shapes, "MAX_OBJECTS", 100)
    assert read_all(nested(8, uses=2))[0].error == "its forms draw over 100 objects, which is the limit for a page"


def test_a_long_path_is_read_up_to_the_limit(monkeypatch):
    pdf = raw_pdf(table() + "0 0 m " + "9 9 l 0 0 l " * 25_000 + "S")
    assert len(read_all(pdf)[0].words) == 24
    monkeypatch.setattr(pdf_shapes, "MAX_SEGMENTS", 50_000)
    assert read_all(pdf)[0].error == "its drawing has 50,008 segments, and the limit is 50,000 a page"


def test_a_page_of_too_many_lines_is_refused():
    pdf = raw_pdf(table() + "0 0 m " + "9 0 l 0 0 l " * 100_000 + "S")
    assert read_all(pdf)[0].error == "it draws over 200,000 straight lines, which is the limit for a page"


def test_a_heap_of_characters_in_one_place_is_refused():
    pdf = raw_pdf("".join(show(f"Heaped text {number}", 99, 700) for number in range(900)))
    assert read_all(pdf)[0].error == "it has thousands of characters drawn over each other"


def test_every_call_into_pdfium_is_under_the_lock(monkeypatch, blind_ocr):
    files = [make_pdf(with_field, draw_picture, draw_rows), nested(41), b"%PDF-1.7", make_pdf(draw_rows, encrypt="x")]
    gc.collect()
    locked = {}

    def watched(name, function):
        def call(*arguments):
            locked[name] = locked.get(name, True) and pdfium_api.LOCK._is_owned()
            return function(*arguments)

        call.__name__, call.argtypes = name, getattr(function, "argtypes", None)
        return call

    def read_files():
        for pdf in files:
            try:
                read_all(pdf)
            except InputError:
                continue

    read_files()  # the getters that are called in bulk are looked up once, which must precede the watch
    monkeypatch.setattr(pdfium_api, "calls", watched("in bulk", pdfium_api.calls))
    for name, function in list(vars(pypdfium2.raw).items()):
        if isinstance(function, ctypes._CFuncPtr):
            monkeypatch.setattr(pypdfium2.raw, name, watched(name, function))
    monkeypatch.setattr(pdf_reader, "PAGES_PER_OPENING", 2)
    read_files()
    gc.collect()
    assert {"FPDF_CloseDocument", "FPDF_ClosePage", "FPDFText_ClosePage", "FPDF_RenderPageBitmap"} <= locked.keys()
    assert [name for name, always in locked.items() if not always] == []


def test_threads_read_what_one_reads():
    files = [numbered(4, start) for start in range(0, 120, 4)]
    with ThreadPoolExecutor(6) as pool:
        words = [page.words for pages in pool.map(read_all, files) for page in pages]
    assert words == [[str(number)] for number in range(120)]


@pytest.mark.parametrize("seed", range(3))
def test_mutated_bytes_give_pages_or_an_input_error(seed, blind_ocr):
    rng, outcomes = random.Random(seed), set()
    overlaid = table() + "0.8 g /A Do " + show("DRAFT", 200, 640, 70)
    sources = [raw_pdf(overlaid, form(table()), forms="/A 7 0 R"), make_pdf(with_field, pageCompression=0, invariant=1)]
    pieces = [b"", b"0", b"-", b"9" * 9, b"9" * 45 + b".0", b".00000", b" ", b"/", b"(", b"<<", b"[", b"\x00", b"\xff"]
    for _ in range(100):
        data = bytearray(rng.choice(sources))
        for _ in range(rng.choice([1, 4, 30])):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(pieces)
        try:
            outcomes |= {bool(page.words) for page in read_all(bytes(data))}
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}
