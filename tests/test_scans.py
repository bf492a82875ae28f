"""Scans, photos and PDFs that need OCR. The pages are small, as OCR costs by area."""

import json
import os
import struct
import subprocess
import sys
import threading
import zlib
from io import BytesIO

import cv2
import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps
from reportlab.graphics import renderPDF
from reportlab.graphics.shapes import Drawing, Path
from reportlab.lib.utils import ImageReader
from scipy import ndimage

from samples import ORDER_ROWS, draw_picture, draw_rows, edited, first_page, make_pdf
from spatial_modernbert import InputError, UnreadableInputWarning, extract
from spatial_modernbert.folders import find_files
from spatial_modernbert.inference import pdf_pictures
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.ocr_engine import StripReading
from spatial_modernbert.inference.pdfium_api import LOCK
from spatial_modernbert.inference.picture_separators import with_separators_settled
from spatial_modernbert.inference.reading import open_pages
from test_cli import run

SIZE = (300, 130)  # points
SCALE = 2.5  # pixels a point
ORDER_WORDS = " ".join(cell for row in ORDER_ROWS for cell in row).split()
INSTALL = 'and OCR is not installed. Run: pip install "spatial-modernbert[ocr]"'


def draw_table(canvas, rows=ORDER_ROWS):
    draw_rows(canvas, rows, left=20, top=100, rights=(160, 220, 280), rule=95)


def scan(draw=draw_table):
    with pypdfium2.PdfDocument(make_pdf(draw, size=SIZE)) as document:
        return document[0].render(SCALE).to_pil().convert("L")


SCAN = scan()


def saved(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def skewed(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def words_of(page):
    return [page.words[index] for index in page_to_layout(page.upright()).order]


def box_of(page, word):
    return page.boxes[page.words.index(word)]


def draw_scan(canvas, image=SCAN):
    canvas.drawImage(ImageReader(image), 0, 0, *SIZE)


def draw_report_with(image):
    def draw(canvas):
        for line in range(4):
            canvas.drawString(80, 700 - 12 * line, "The order below was delivered in full and paid on time.")
        canvas.drawImage(ImageReader(image), 100, 400, *SIZE)

    return draw


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "spatial_modernbert.inference.picture_ocr", None)


def test_a_skewed_jpeg_gives_its_table(tmp_path):
    skewed(SCAN, 3).save(tmp_path / "order.jpg")
    document = extract(tmp_path / "order.jpg")
    assert document.tables[0].to_rows() == ORDER_ROWS
    assert [page.text_source for page in document.pages] == ["ocr"]


def test_a_word_is_boxed_as_in_a_pdf_and_rules_are_found():
    page = first_page(SCAN)
    assert (page.width, page.height) == (750, 325)
    assert box_of(page, "Washer") / SCALE == pytest.approx([20, 54, 53.9, 64], abs=1)
    assert page.rules / SCALE == pytest.approx(np.array([[20, 35, 280, 35]]), abs=1.5)


@pytest.mark.parametrize(
    ("degrees", "middle"), [(90, (147, 658)), (180, (658, 178)), (270, (178, 92)), (-8, (117, 159))]
)
def test_a_turned_picture_is_read_level_and_boxed_as_displayed(degrees, middle):
    page = first_page(skewed(SCAN, degrees))
    assert words_of(page) == ORDER_WORDS
    assert box_of(page, "Washer").reshape(2, 2).mean(0) == pytest.approx(middle, abs=4)
    row = page.select(np.array([page.words.index(word) for word in ("Washer", "5.00")])).turned(1).upright()
    assert row.words == ["Washer", "5.00"] and np.ptp(row.boxes[:, 3]) < 2.5


def test_a_sheet_photographed_in_perspective_is_read_with_its_columns_upright():
    corners = np.float32([[110, 40], [790, 50], [850, 380], [50, 360]])
    to_sheet = cv2.getPerspectiveTransform(corners, np.float32([[0, 0], [750, 0], [750, 325], [0, 325]]))
    page = first_page(SCAN.transform((900, 420), Image.Transform.PERSPECTIVE, to_sheet.flat[:8], 3, fillcolor=60))
    assert words_of(page) == ORDER_WORDS
    assert np.ptp([box_of(page.upright(), word)[2] for word in ("12.00", "5.00", "11.00")]) < 3
    assert [box_of(page, word)[2] for word in ("12.00", "11.00")] == pytest.approx([762, 782], abs=4)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_boxes_follow_the_exif_orientation(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    page = first_page(saved(SCAN.transpose(Image.Transpose.ROTATE_90), kind, exif=exif))
    assert (page.width, page.height, page.angles.any()) == (750, 325, False)
    assert box_of(page, "Washer") == pytest.approx([50, 135, 135, 160], abs=3)


def on_nothing(grey):
    return Image.merge("LA", [Image.new("L", SCAN.size, grey), ImageOps.invert(SCAN)]).convert("RGBA")


def in_shadow():
    return Image.fromarray((np.asarray(SCAN) * np.linspace(0.35, 1, SCAN.width)).astype(np.uint8))


KINDS = {
    "transparent": lambda: saved(on_nothing(0)),
    "white on transparent": lambda: saved(on_nothing(255)),
    "16-bit": lambda: saved(Image.fromarray(np.asarray(SCAN, np.uint16) * 200 + 9000)),
    "CMYK": lambda: saved(SCAN.convert("CMYK"), "JPEG"),
    "palette": lambda: saved(SCAN.convert("RGB").quantize(8), "GIF"),
    "WebP": lambda: saved(SCAN, "WEBP"),
    "BMP": lambda: saved(SCAN, "BMP"),
    "in shadow": in_shadow,
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_picture_reads_alike(kind):
    assert words_of(first_page(KINDS[kind]())) == ORDER_WORDS


def test_a_fax_is_read_with_square_pixels_and_boxed_in_its_own():
    fax = SCAN.resize((850, 177)).point(lambda value: 255 * (value > 160)).convert("1")
    page = first_page(saved(fax, "TIFF", compression="group4", dpi=(204, 98)))
    assert (words_of(page), page.width, page.height) == (ORDER_WORDS, 850, 177)
    assert box_of(page, "Washer") == pytest.approx([57, 73.5, 153, 87], abs=3)


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman", "Courier"])
def test_signs_dashes_lone_digits_and_accents_are_kept(font):
    rows = [
        ["Café Muñoz", "6", "-", "€1,204.50"],
        ["Änderung", "9", "-7.50", "£96.00"],
        ["Rebate", "6", "(37)", "12.00-"],
        ["Storage", "1", "-", "-0.69"],
    ]
    page = first_page(scan(lambda canvas: (canvas.setFont(font, 10), draw_table(canvas, rows))))
    assert " ".join(words_of(page)).replace("–", "-") == " ".join(cell for row in rows for cell in row)


def test_close_cells_light_headers_and_leaders_are_told_apart():
    def draw(canvas):
        canvas.drawString(20, 80, "Rent" + "." * 40 + "412")
        canvas.drawString(20, 60, "Rates")
        canvas.drawRightString(148, 60, "1,234")
        canvas.drawString(152, 60, "5,678")
        canvas.line(150, 50, 150, 74)
        canvas.rect(15, 95, 270, 16, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(20, 100, "Item")
        canvas.drawString(150, 100, "Amount")

    assert words_of(first_page(scan(draw))) == ["Item", "Amount", "Rent", "412", "Rates", "1,234", "5,678"]


def test_a_sideways_label_keeps_its_direction():
    def draw(canvas):
        draw_table(canvas)
        canvas.rotate(90)
        canvas.drawString(40, -110, "Delivered")

    page = first_page(scan(draw))
    assert [(word, angle) for word, angle in zip(page.words, page.angles, strict=True) if angle] == [("Delivered", 270)]


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (200, 200)])
def test_a_picture_of_nothing_is_a_blank_page(size):
    page = first_page(Image.new("L", size, 230))
    assert (page.words, page.error) == ([], None)


def test_a_bad_tiff_frame_costs_only_its_page():
    tiff = saved(SCAN, "TIFF", save_all=True, append_images=[SCAN, SCAN], compression="tiff_adobe_deflate")
    with Image.open(BytesIO(tiff)) as image:
        image.seek(1)
        start = image.tag_v2[273][0]
    with pytest.warns(UnreadableInputWarning, match="page 2: the picture is damaged"):
        document = extract(tiff[:start] + bytes(200) + tiff[start + 200 :])
    assert [table.cells[0].page for table in document.tables] == [1, 3]


def test_a_tiff_that_is_cut_short_says_where():
    tiff = saved(SCAN, "TIFF", save_all=True, append_images=[SCAN], compression="tiff_lzw")
    with open_pages(tiff[: len(tiff) * 3 // 4]) as pages:
        assert [page.error for page in pages] == [None, "the picture is damaged or cut short"]


def png_claiming(side):
    png, header = saved(SCAN), b"IHDR" + struct.pack(">II5B", side, side, 8, 0, 0, 0, 0)
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def pdf_with_a_broken_scan():
    pdf = saved(SCAN, "PDF")
    start = pdf.index(b"\xff\xd8")
    return pdf[:start] + bytes(600) + pdf[start + 600 :]


BAD_PICTURES = {
    "cut.png": (lambda: saved(SCAN)[:2000], "damaged or cut short"),
    "cut.jpg": (lambda: saved(SCAN, "JPEG")[:5000], "damaged or cut short"),
    "stub.png": (lambda: b"\x89PNG\r\n", "damaged or cut short"),
    "text.jpg": (lambda: b"Dear customer", "not a picture"),
    "thumbnail.png": (lambda: saved(SCAN.resize((150, 65))), "too few pixels to be read exactly"),
    "texture.png": (lambda: saved(photograph()), "no legible text"),
    "phone.heic": (lambda: b"\0\0\0\x18ftypheic", "Save it as JPEG"),
    "large.png": (lambda: png_claiming(13_000), "13,000 x 13,000 pixels, and the limit is 160,000,000"),
    "vast.png": (lambda: png_claiming(100_000), "the limit is 160,000,000"),
    "vast.pdf": (
        lambda: make_pdf(lambda canvas: (canvas.scale(200, 200), draw_picture(canvas)), size=(90_000, 90_000)),
        "90,000 x 90,000 points",
    ),
    "broken.pdf": (pdf_with_a_broken_scan, "page 1: it is damaged"),
}


@pytest.mark.parametrize("name", BAD_PICTURES)
def test_a_bad_picture_is_refused_by_name(tmp_path, name):
    make, cause = BAD_PICTURES[name]
    (tmp_path / name).write_bytes(make())
    with pytest.raises(InputError) as raised:
        extract(tmp_path / name)
    assert str(raised.value).startswith(str(tmp_path / name)) and cause in str(raised.value)


def test_only_the_scanned_pages_of_a_pdf_go_through_ocr():
    document = extract(make_pdf(draw_table, draw_scan, size=SIZE))
    assert [page.text_source for page in document.pages] == ["pdf", "ocr"]
    assert [table.to_rows() for table in document.tables] == [ORDER_ROWS, ORDER_ROWS]
    assert document.tables[1].regions[0].bbox == pytest.approx([20, 22, 280, 96], abs=1.5)


def test_a_stamp_is_read_once_beside_the_scan_under_it():
    page = first_page(
        make_pdf(lambda canvas: (draw_scan(canvas), canvas.drawString(120, 18, "Exhibit I0l")), size=SIZE)
    )
    assert (words_of(page), page.text_source) == ([*ORDER_WORDS, "Exhibit", "I0l"], "pdf+ocr")


def test_a_picture_of_a_table_among_text_is_read_where_it_is_displayed():
    page = first_page(edited(make_pdf(draw_report_with(SCAN)), lambda page: page.set_rotation(90)))
    assert (words_of(page)[44:], page.text_source) == (ORDER_WORDS, "pdf+ocr")
    assert box_of(page, "Washer") == pytest.approx([466, 120, 476, 153.9], abs=1.5)


def draw_as_curves(canvas):
    """Each run of dark pixels becomes a slanted outline, as no font's outlines are at hand."""
    path = Path(strokeColor=None, fillColor="black")
    for y, row in enumerate(np.asarray(SCAN)[::-1] < 140):
        for left, right in np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2).tolist():
            path.moveTo(left, y)
            path.lineTo(right, y)
            path.curveTo(right, y, right, y + 1, right, y + 1)
            path.lineTo(left, y + 1)
            path.closePath()
    canvas.scale(1 / SCALE, 1 / SCALE)
    renderPDF.draw(Drawing(*SCAN.size, path), canvas, 0, 0)


@pytest.mark.parametrize("title", ["", "Order"])
def test_text_drawn_as_curves_is_read(title):
    page = first_page(make_pdf(lambda canvas: (canvas.drawString(120, 18, title), draw_as_curves(canvas)), size=SIZE))
    assert words_of(page) == ORDER_WORDS + title.split()


def test_text_in_a_font_that_names_no_characters_is_read_from_its_look():
    private = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <21> <7E> <E021> endbfrange"
    pdf = make_pdf(draw_table, size=SIZE).replace(b"/BaseFont /Helvetica", b"/ToUnicode 99 0 R /BaseFont /Helvetica")
    stream = b"99 0 obj <</Length %d>> stream\n%s\nendstream endobj\nxref\n" % (len(private), private)
    page = first_page(pdf.replace(b"xref\n", stream, 1))
    assert (words_of(page), page.text_source) == (ORDER_WORDS, "ocr")


def test_other_threads_can_use_pdfium_during_ocr(monkeypatch):
    free = []

    def ocr(page, *_):
        other = threading.Thread(target=lambda: free.append(LOCK.acquire(blocking=False) and not LOCK.release()))
        other.start()
        other.join()
        return page

    monkeypatch.setattr(pdf_pictures, "load_ocr", lambda need: ocr)
    first_page(make_pdf(draw_scan, size=SIZE))
    assert free == [True]


def photograph():
    noise = np.random.default_rng(0).normal(size=SCAN.size[::-1])
    values = sum(blur * ndimage.gaussian_filter(noise, blur) for blur in (1, 4, 16))
    return Image.fromarray((130 + 70 * values).clip(0, 255).astype(np.uint8))


def draw_with_hidden_layer(canvas):
    draw_scan(canvas)
    canvas._code.append("3 Tr")
    draw_table(canvas)


NEEDS_NO_OCR = {
    "photograph": lambda: make_pdf(draw_report_with(photograph())),
    "logo": lambda: make_pdf(lambda canvas: (draw_rows(canvas), canvas.drawImage(ImageReader(SCAN), 9, 9, 120, 52))),
    "stationery": lambda: make_pdf(lambda canvas: (draw_picture(canvas), draw_rows(canvas))),
    "hidden text layer": lambda: make_pdf(draw_with_hidden_layer, size=SIZE),
}


@pytest.mark.parametrize("kind", NEEDS_NO_OCR)
def test_a_page_with_its_words_in_its_text_layer_needs_no_ocr(without_ocr, kind):
    page = first_page(NEEDS_NO_OCR[kind]())
    assert (page.error, page.text_source) == (None, "pdf")


@pytest.mark.parametrize("source", [SCAN, saved(SCAN), make_pdf(draw_scan, size=SIZE)], ids=["PIL", "PNG", "PDF"])
def test_without_the_extra_a_scan_is_told_how_to_get_it(without_ocr, source):
    with pytest.raises(InputError) as raised:
        extract(source)
    assert str(raised.value).endswith(f"page 1: there is no text layer, {INSTALL}")


def test_without_the_extra_a_picture_of_a_table_is_reported_and_the_text_is_kept(without_ocr):
    page = first_page(make_pdf(draw_report_with(SCAN)))
    assert (len(page.words), page.error) == (44, f"part of it is a picture of text, {INSTALL}")


def test_without_the_extra_a_scanned_page_is_named_and_fails_the_run(without_ocr, tmp_path):
    (tmp_path / "order.pdf").write_bytes(make_pdf(draw_rows, draw_picture))
    result = run("extract", tmp_path / "order.pdf")
    assert result.exit_code == 1 and "Washer" in result.stdout
    assert "order.pdf, page 2: there is no text layer" in result.stderr


def test_a_picture_past_the_limit_is_reported_and_the_text_around_it_is_kept():
    pdf = (
        make_pdf(draw_report_with(SCAN))
        .replace(b"/Width 750", b"/Width 20000")
        .replace(b"/Height 325", b"/Height 9000")
    )
    page = first_page(pdf)
    assert len(page.words) == 44 and "20,000 x 9,000 pixels" in page.error


def test_a_folder_stands_for_its_pictures_and_ocr_results_too(tmp_path):
    for name in ("a.JPG", "b.tiff", "c.hocr", "d.tsv", "e.txt"):
        (tmp_path / name).touch()
    assert [name[-5:] for name in find_files([str(tmp_path)], print)] == ["a.JPG", ".tiff", ".hocr", "d.tsv"]


OFFLINE = """
import json, os, sys
from spatial_modernbert.inference.reading import open_pages

calls, settings = [], []

def watch(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        calls.append(event)
        raise OSError("no network")
    if event == "import" and arguments[0].startswith("onnxruntime."):
        settings.append(os.environ.get("ORT_DISABLE_TELEMETRY"))

sys.addaudithook(watch)
for file in sys.argv[1:]:
    with open_pages(file) as pages:
        words = len(pages[0].words)
    print(json.dumps([words, sorted({"cv2", "onnxruntime", "rapidocr"} & sys.modules.keys()), calls, settings[:1]]))
"""


def test_ocr_loads_only_for_a_scan_with_telemetry_off_and_no_socket_or_file_made(tmp_path):
    (tmp_path / "a.pdf").write_bytes(make_pdf(draw_rows))
    SCAN.save(tmp_path / "b.png")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    command = [sys.executable, "-c", OFFLINE, "a.pdf", "b.png"]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment | {"HOME": str(tmp_path)}, text=True)
    assert list(map(json.loads, output.splitlines())) == [[24, [], [], []], [24, ["cv2", "onnxruntime"], [], ["1"]]]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.pdf", "b.png"]


@pytest.mark.parametrize(("comma", "text"), [(0.3, "9,385"), (0.01, "9.385")])
def test_a_doubtful_point_follows_the_pages_commas_and_a_clear_one_stands(comma, text):
    def reading(text, comma):
        return StripReading(text, *np.zeros((3, 5)), separators=np.tile([1 - comma, comma], (5, 1)))

    settled = with_separators_settled([reading("9.385", comma), *[reading("1,204", 1)] * 200])
    assert [settled[0].text, settled[1].text] == [text, "1,204"]
