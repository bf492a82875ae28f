"""PDFs as other programs write them give the clean file's result."""

import math
import re
from functools import cache

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from pdf_samples import cells, form, raw_pdf, show, stream, table
from samples import ORDER_ROWS, draw_rows, first_page, make_pdf
from spatial_modernbert import Document, extract
from spatial_modernbert.inference import pdf_pictures
from spatial_modernbert.inference.arranging import arranged
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.page import InputError, Page, joined

WORDS = " ".join(text for row in ORDER_ROWS for text in row).split()
LETTER = "/MediaBox [0 0 612 792]"


def shown_to_model(pdf, password=None):
    page = first_page(pdf, password)
    assert (page.error, page.text_source) == (None, "pdf")
    page = arranged(page)
    return page.select(page_to_layout(page).order)


def words_of(pdf):
    return shown_to_model(pdf).words


@cache
def clean():
    return shown_to_model(raw_pdf(table()))


def assert_as_clean(pdf, unit=1, within=0.02):
    page = shown_to_model(pdf)
    assert page.words == WORDS
    assert page.boxes * unit == pytest.approx(clean().boxes, abs=within)
    assert np.unique((page.rules * unit).round(1), axis=0).tolist() == np.unique(clean().rules, axis=0).tolist()
    assert (page.width * unit, page.height * unit) == pytest.approx((612, 792))
    assert (page.looks[:, :2] == clean().looks[:, :2]).all() and not page.bold.any()


def turned(content, degrees, x=0, y=0):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return f"q {cos:.5f} {sin:.5f} {-sin:.5f} {cos:.5f} {x} {y} cm {content} Q\n"


@pytest.mark.parametrize("rotation", [0, 90, 180, 270, -90, 450])
@pytest.mark.parametrize(("drawn", "x", "y"), [(0, 0, 0), (90, 792, 0), (180, 612, 792), (270, 0, 612)])
def test_any_rotation_of_page_and_drawing_with_an_offset_crop_box(rotation, drawn, x, y):
    right, top = (792 - 40, 612 + 70) if drawn % 180 else (612 - 40, 792 + 70)
    boxes = f"/MediaBox [-100 -100 1000 1000] /CropBox [-40 70 {right} {top}] /Rotate {rotation}"
    assert_as_clean(raw_pdf(turned(table(), drawn, x - 40, y + 70) + show("trimmed", 900, 950), page=boxes))


@pytest.mark.parametrize("unit", [0.1, 2, 10, 72])
def test_a_user_unit(unit):
    page = f"/MediaBox [0 0 {612 / unit} {792 / unit}] /UserUnit {unit}"
    assert_as_clean(raw_pdf(f"{1 / unit:.8f} 0 0 {1 / unit:.8f} 0 0 cm {table()}", page=page), unit)


def test_nested_forms_that_turn_and_scale():
    forms = [
        form("/B Do", "0 1 -1 0 0 0"),
        form("0.5 0 0 0.5 0 0 cm /C Do", "0 -1 1 0 0 0"),
        form(table(), "2 0 0 2 -60 0"),
    ]
    assert_as_clean(raw_pdf("1 0 0 1 30 0 cm /A Do", *forms, forms="/A 7 0 R /B 8 0 R /C 9 0 R"))


@pytest.mark.parametrize(("drawn", "stale"), [("-7.50", "false"), (None, "false"), (None, "true"), ("0.00", "true")])
def test_a_filled_field_with_its_own_appearance_none_or_a_stale_one(drawn, stale):
    field = "/Type /Annot /Subtype /Widget /FT /Tx /T (sum) /V (-7.50) /Q 2 /F 4 /DA (/F 10 Tf) /Rect [400 648 461 662]"
    pdf = raw_pdf(
        table(rows=[*ORDER_ROWS[:3], [*ORDER_ROWS[3][:3], ""], ORDER_ROWS[4]]),
        f"<< {field} {'/AP << /N 8 0 R >>' * bool(drawn)} >>",
        form(show(drawn or "", 37.21, 4), box="0 0 61 14"),
        "<< /Type /Annot /Subtype /Watermark /F 4 /Rect [200 100 261 114] /AP << /N 10 0 R >> >>",
        form(show("Specimen", 0, 4), box="0 0 61 14"),
        page=f"{LETTER} /Annots [7 0 R 9 0 R]",
        catalog=f"/AcroForm << /Fields [7 0 R] /NeedAppearances {stale} /DR 5 0 R >>",
    )
    assert_as_clean(pdf, within=1.5)


@pytest.mark.parametrize("strength", [40, 128])
@pytest.mark.parametrize("password", ["", "open sesame"])
def test_copy_protection_and_a_password(password, strength):
    lock = StandardEncryption(password, "owner", canCopy=0, canPrint=0, canModify=0, strength=strength)
    assert shown_to_model(make_pdf(draw_rows, encrypt=lock), password or None).words == WORDS


def test_a_wrong_password_is_refused():
    with pytest.raises(InputError, match="the password is wrong"):
        first_page(make_pdf(draw_rows, encrypt="open sesame"), "open barley")


def as_ocr_layer(text, x, y):
    """Word by word, a little off, stretched to fit, and with a misread digit."""
    parts = ["q 3 Tr 88 Tz "]
    for word in text.split():
        parts.append(show(word.replace("12.00", "l2.00"), x + 0.4, y - 1, 11.3))
        x += stringWidth(word + " ", "Helvetica", 10)
    return "".join(parts) + "Q "


@pytest.mark.parametrize("order", [1, -1])
def test_an_invisible_layer_that_repeats_the_print_is_not_read(order):
    assert_as_clean(raw_pdf("".join([table(), "".join(as_ocr_layer(*cell) for cell in cells())][::order])))


def test_an_invisible_layer_is_read_where_there_is_no_print_and_under_a_stamp():
    words = words_of(raw_pdf(table(as_ocr_layer) + show("Seen", 438, 637)))
    assert sorted(words) == sorted(word.replace("12.00", "l2.00") for word in [*WORDS, "Seen"])


def letter_by_letter(text, x, y, size=10, tracking=0):
    parts = []
    for letter in text:
        parts.append(show(letter, x, y, size) * (letter != " "))
        x += stringWidth(letter, "Helvetica", size) + tracking
    return "".join(parts)


ARTIFACT = "/Artifact << /Type /Pagination /Subtype /Watermark >> BDC {} EMC "
WATERMARKS = {
    "slanted": turned(show("DRAFT 2026", 0, 0, 60), 20, 110, 600),
    "level": f"q 0.8 g {show('CONFIDENTIAL', 90, 650, 50)} Q ",
    "opaque": f"q 1 0 0 rg {show('NOT A TAX INVOICE', 90, 660, 36)} Q ",
    "translucent": f"q /Faint gs {show('COPY', 200, 640, 90)} Q ",
    "outlined": f"q 1 Tr {show('VOID', 250, 640, 80)} Q ",
    "upwards": turned(f"0.8 g {show('SAMPLE', 0, 0, 50)}", 90, 305, 560),
    "between columns": f"q 0.8 g {show('COPY', 165, 655, 36)} Q ",
    "letter by letter": f"q 0.8 g {letter_by_letter('DUPLICATE', 90, 650, 50, 8)} Q ",
    "small": f"q /Faint gs {show('Printed for Ann Lee on 4 May 2026 and not to be passed on', 200, 671, 9)} Q ",
    "tiled": "".join(
        turned(show("ann@example.org 4 May", 0, 0, 11), 35, x, y)
        for x in range(20, 500, 110)
        for y in range(30, 700, 100)
    ),
    "artifact": ARTIFACT.format("q /Faint gs /A Do Q"),
    "lettering": "q /Faint gs 200 620 m 215 620 l 215 690 l 240 690 l 240 705 l 175 705 l 175 690 l 200 690 l f Q ",
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", WATERMARKS)
def test_a_watermark_across_a_table_is_not_read(kind, order):
    content = "".join([table(), WATERMARKS[kind]][::order])
    assert_as_clean(raw_pdf(content, form(show("DRAFT", 200, 640, 70)), forms="/A 7 0 R"))


def test_a_watermarks_text_is_reported_with_its_page():
    document = extract(raw_pdf(table() + f"0.8 g {show('VOID', 200, 640, 70)}"))
    assert Document.from_dict(document.to_dict()).pages[0].watermark == "VOID"
    assert "watermark" not in extract(raw_pdf(table())).to_dict()["pages"][0]


@pytest.mark.parametrize("subtype", ["Watermark", "Stamp", "FreeText"])
def test_a_watermark_that_is_an_annotation_is_not_read(subtype):
    annotation = f"<< /Type /Annot /Subtype /{subtype} /F 4 /Rect [200 630 500 720] /AP << /N 8 0 R >> >>"
    appearance = form(f"0.7 g {show('DRAFT', 0, 10, 70)}", box="0 0 300 90")
    assert_as_clean(raw_pdf(table(), annotation, appearance, page=f"{LETTER} /Annots [7 0 R]"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f"0.8 g {show('INVOICE', 80, 716, 40)}", ["INVOICE"]),
        (f"0.7 g {show('45%', 170, 650, 40)}", ["45%"]),
        (f"0.7 g {show('Overflowing', 418, 684)}", ["Overflowing"]),
        (turned(show("PAID", 0, 0, 40), 30, 300, 200), ["PAID"]),
    ],
)
def test_large_pale_or_slanted_text_that_is_no_watermark_stays(content, words):
    assert sorted(words_of(raw_pdf(table() + content))) == sorted(WORDS + words)


def pale(text, x, y, size=10):
    return f"q 0.6 g {show(text, x, y, size)} Q "


def two_lines(y, *columns):
    return "".join(show(text, x, y + rise) for x, text in columns for rise in (2, 14))


FOOT = show("Our terms apply", 80, 400)
OWN_TEXT = {
    "a title between addresses": pale("INVOICE", 230, 738, 36) + two_lines(738, (40, "Row 8"), (450, "Number 417")),
    "an amount between words": pale("EUR 1250", 200, 560, 36) + two_lines(560, (80, "Due 5"), (420, "May 26")) + FOOT,
    "a heading between prose": pale("Debt", 220, 560, 36) + two_lines(560, (40, "some text"), (430, "more")) + FOOT,
    "a grey row under a note": pale("Consulting services rendered", 80, 600) + show("ok per JS", 150, 602),
    "a grey column under a tick": "".join(pale("Pending", 480, y) for y in (684, 668, 652)) + show("x", 490, 670),
    "a heading over a white tag": show("Harbour Ferries", 80, 560, 24) + f"1 g {show('sign here', 90, 564)}",
    "a total under a note": show("Amount due 1,250.00", 80, 560, 24) + show("ok per JS", 100, 564),
    "a stamp with an amount": turned(show("PAID 96.50", 0, 0, 40), 20, 100, 620),
    "tiled prose": "".join(
        f"q /Faint gs {show(text, 80, y)} Q {show('ok per JS', 80, y + 2)}"
        for text, y in [("Consulting services", 600), ("Travel and lodging", 580), ("Printing and post", 560)]
    ),
}


@pytest.mark.parametrize("kind", OWN_TEXT)
def test_the_pages_own_pale_or_large_text_is_never_taken_for_a_watermark(kind):
    drawn = " ".join(bytes.fromhex(text).decode() for text in re.findall(r"<(\w+)>", OWN_TEXT[kind])).split()
    assert sorted(first_page(raw_pdf(table() + OWN_TEXT[kind])).words) == sorted(WORDS + drawn)


def test_large_print_wins_over_the_invisible_layer_that_repeats_it():
    layer = "".join(as_ocr_layer(*cell) for cell in cells()) + f"3 Tr {show('Invoice HL-4I7', 80, 558, 24)}"
    assert words_of(raw_pdf(table() + show("Invoice HL-417", 80, 560, 24) + layer)) == [*WORDS, "Invoice", "HL-417"]


def spaced_by_state(text, x, y, tracking):
    return f"q {tracking} Tc {show(text, x, y)} Q "


def spaced_by_kerning(text, x, y, tracking):
    letters = f" {-100 * tracking} ".join(f"({letter})" for letter in text)
    return f"BT /F 10 Tf {x:.3f} {y} Td [{letters}] TJ ET "


def spaced_by_placing(text, x, y, tracking):
    return letter_by_letter(text, x, y, tracking=tracking)


@pytest.mark.parametrize("tracking", [1, 2, 4, 6])
@pytest.mark.parametrize("spaced", [spaced_by_state, spaced_by_kerning, spaced_by_placing])
def test_letter_spaced_text_gives_whole_words(spaced, tracking):
    assert words_of(raw_pdf(table(lambda *cell: spaced(*cell, tracking), tracking=tracking))) == WORDS


@pytest.mark.parametrize("row", ["1 2 3 4 5 6", "X X X X X", "Y N N Y Y"])
def test_narrow_columns_of_single_characters_stay_apart(row):
    assert words_of(raw_pdf(letter_by_letter(row, 100, 700, tracking=1))) == row.split()


def word_by_word(text, x, y):
    """With no spaces drawn, as TeX sets them."""
    starts = [(word[0], stringWidth(text[: word.start()], "Helvetica", 10)) for word in re.finditer(r"\S+", text)]
    return "".join(show(word, x + start, y) for word, start in starts)


@pytest.mark.parametrize("line", ["Class A B shares", "Ruta de y a la costa", "Grades A E I apply"])
def test_words_of_one_letter_are_no_letter_spacing(line):
    pdf = raw_pdf(word_by_word(line, 80, 700) + word_by_word("Boxes 2 x 4 5 1,200.00", 80, 680))
    assert words_of(pdf) == [*line.split(), "Boxes", "2", "x", "4", "5", "1,200.00"]


@pytest.mark.parametrize("heads", ["MTWTF", "ABCDE"])
def test_narrow_columns_of_digits_under_letters_stay_apart(heads):
    rows = [(heads, 716), ("88764", 700)]
    content = "".join(show(own, 80 + 11 * col, y, font="G") for row, y in rows for col, own in enumerate(row))
    assert words_of(raw_pdf(content, font=helvetica("").replace("Helvetica", "Courier"))) == [*heads, *"88764"]


def test_one_spaced_heading_joins_the_digits_of_its_own_line_alone():
    pdf = raw_pdf(spaced_by_state("ORDER 417", 80, 720, 4) + letter_by_letter("204", 80, 700, tracking=4))
    assert words_of(pdf) == ["ORDER", "417", "2", "0", "4"]


def helvetica(entries):
    return f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {entries} >>"


def mapping(code, target):
    return stream(f"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <{code:02X}> <{target}> endbfchar")


def in_font_g(text, x, y):
    return show(text, x, y, font="G")


@pytest.mark.parametrize("target", ["0000", "FFFD", "F02D", "0020", "200B", "001E", "0096"])
def test_a_minus_sign_that_is_mapped_to_nothing_of_use_is_known_by_its_ink(target):
    assert words_of(raw_pdf(table(in_font_g), mapping(0x2D, target), font=helvetica("/ToUnicode 7 0 R"))) == WORDS


def boxed_font(glyphs):
    """A Type 3 font that names no characters, and its glyphs: for each code, the bottom and top of a box of ink."""
    names = " ".join(f"{code} /g{code}" for code in glyphs)
    procedures = " ".join(f"/g{code} {7 + number} 0 R" for number, code in enumerate(glyphs))
    font = (
        "<< /Type /Font /Subtype /Type3 /FontBBox [0 -250 600 750] /FontMatrix [0.001 0 0 0.001 0 0] /FirstChar 0 "
        f"/LastChar 127 /Widths [{'584 ' * 128}] /Encoding << /Differences [{names}] >> "
        f"/CharProcs << {procedures} >> >>"
    )
    return font, [stream(f"584 0 40 {low} 544 {top} d1 40 {low} 504 {top - low} re f") for low, top in glyphs.values()]


def with_sign(code, bottom, top):
    font, glyphs = boxed_font({code: (bottom, top)})
    sign = show(chr(code), 394.16, 600, font="G")
    return raw_pdf(table() + show("Discount", 80, 600) + sign + show("3.25", 400, 600), *glyphs, font=font)


@pytest.mark.parametrize("code", [0, 2, 9, 0x1F, 0x20, ord("2"), ord("a")])
def test_an_unmapped_minus_sign_is_neither_lost_nor_taken_for_its_code(code):
    assert words_of(with_sign(code, 220, 290))[-2:] == ["Discount", "−3.25"]


def test_an_unmapped_font_whose_glyphs_fit_their_codes_is_read():
    outlines = {"T": (0, 700), "t": (0, 620), "l": (0, 700), "4": (0, 690), "o": (0, 480), "a": (0, 480)}
    font, glyphs = boxed_font({ord(letter): outline for letter, outline in outlines.items()})
    assert words_of(raw_pdf(in_font_g("Total", 80, 700) + in_font_g("44", 300, 700), *glyphs, font=font)) == [
        "Total",
        "44",
    ]


@pytest.fixture
def no_ocr(monkeypatch):
    def refuse(need):
        raise InputError(need)

    monkeypatch.setattr(pdf_pictures, "load_ocr", refuse)


def test_a_font_whose_codes_are_not_its_characters_is_refused_without_ocr(no_ocr):
    shifted = {ord(letter) - 29: (0, 480 if letter in "oane" else 700) for letter in "Totalpne"}
    font, glyphs = boxed_font(shifted)
    page = first_page(raw_pdf(in_font_g("7RWDO", 80, 700) + in_font_g("SODQH", 80, 680), *glyphs, font=font))
    assert (page.words, page.error) == ([], "its fonts do not say which characters they draw")


def test_a_cut_down_font_that_passes_its_letters_off_as_symbols_is_refused_without_ocr(no_ocr):
    font, glyphs = boxed_font({ord(code): (0, 700 if code in "!%" else 480) for code in "!\"#$%&'"})
    ranges = stream("1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <21> <7E> <0021> endbfrange")
    font = font.replace("/FirstChar", f"/ToUnicode {7 + len(glyphs)} 0 R /FirstChar")
    page = first_page(raw_pdf(in_font_g("!\"#$%&'", 80, 700), *glyphs, ranges, font=font))
    assert (page.words, page.error) == ([], "its fonts do not say which characters they draw")


def test_true_symbols_and_barcodes_need_no_ocr(no_ocr):
    font, glyphs = boxed_font({ord(code): (0, 700) for code in '!"#$4'})
    content = show('<a href="#top">5%*, -$3.</a>', 80, 700) + in_font_g('!"#$4', 80, 600)
    assert words_of(raw_pdf(content, *glyphs, font=font)) == ["<a", 'href="#top">5%*,', "-$3.</a>", '!"#$4']


def test_a_figure_with_an_unknown_glyph_is_reported_without_ocr(no_ocr):
    page = first_page(with_sign(ord("7"), 190, 330))  # as thick as a tilde
    assert page.words == [*WORDS, "Discount", "\ufffd3.25"] and "does not say which characters" in page.error


def test_a_figure_with_an_unknown_glyph_is_read_by_ocr():
    page = first_page(raw_pdf(table(in_font_g), mapping(ord("7"), "FFFD"), font=helvetica("/ToUnicode 7 0 R")))
    assert (sorted(page.words), page.text_source, page.error) == (sorted(WORDS), "pdf+ocr", None)


@pytest.mark.parametrize("kind", ["slanted", "translucent"])
def test_a_watermark_typed_over_a_scan_hides_nothing_from_ocr(kind, monkeypatch):
    def ocr(page, grey, region):
        assert page.words == []
        shown.append(grey)
        return joined([page, Page(WORDS, clean().boxes, 612, 792, clean().angles)])

    def draw(canvas, watermark=""):
        canvas.drawImage(ImageReader(scan), 0, 0, 612, 792)
        canvas._code.append(watermark.replace("/F ", "/F1 "))

    shown, scan = [], pdfium.PdfDocument(raw_pdf(table()))[0].render(2).to_pil()
    monkeypatch.setattr(pdf_pictures, "load_ocr", lambda need: ocr)
    assert (
        first_page(make_pdf(lambda canvas: draw(canvas, WATERMARKS[kind]))).words
        == first_page(make_pdf(draw)).words
        == WORDS
    )
    assert np.array_equal(*shown)


@pytest.mark.parametrize(
    ("size", "picture", "text_size"),
    [((227, 260), (70, 215, 80, 40), 10), ((612, 792), (50, 550, 100, 200), 40), ((612, 792), (0, 0, 612, 792), 40)],
    ids=["a till receipt with a logo", "a cover with a photo", "a cover on a photo"],
)
def test_a_page_whose_words_are_all_large_for_it_needs_no_ocr(size, picture, text_size, no_ocr):
    def draw(canvas):
        canvas.drawImage(ImageReader(Image.linear_gradient("L")), *picture)
        canvas.setFont("Helvetica", text_size)
        canvas.drawString(70, 150, "Total 5.60")

    assert words_of(make_pdf(draw, size=size)) == ["Total", "5.60"]
