import numpy as np
import pytest
from reportlab.pdfbase import pdfmetrics

from samples import ORDER_ROWS, draw_nothing, draw_picture, draw_rows, edited, first_page, make_pdf
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.training.generator import draw_pdf, generate_page


def words_of(draw):
    page = first_page(make_pdf(draw))
    return [page.words[index] for index in page_to_layout(page).order]


def test_a_word_is_boxed_from_the_top_left_one_font_size_high():
    page = first_page(make_pdf(lambda canvas: canvas.drawString(100, 700, "1234")))
    assert page.words == ["1234"]
    assert page.boxes[0] == pytest.approx([100, 84, 122.24, 94], abs=0.01)
    assert (page.width, page.height, page.text_source) == (612, 792, "pdf")


@pytest.mark.parametrize("seed", range(12))
def test_a_generated_page_reads_back_from_its_pdf(seed):
    canvas = generate_page(seed)
    drawn, found = canvas.annotated().page, first_page(draw_pdf([canvas]))
    ours, theirs = (page.select(page_to_layout(page).order) for page in (drawn, found))
    assert theirs.words == ours.words
    leaning = 0.2 * (ours.boxes[:, 3] - ours.boxes[:, 1]) * ours.looks[:, 0]  # an italic reaches out of its box
    assert (np.abs(theirs.boxes - ours.boxes).max(1) < 2 + leaning).all()
    assert (theirs.angles == ours.angles).all() and (theirs.bold == ours.bold).all()


@pytest.mark.parametrize(
    ("rotation", "size", "box"),
    [
        (90, (792, 612), [698, 100, 708, 122.24]),
        (180, (612, 792), [489.76, 698, 512, 708]),
        (270, (792, 612), [84, 489.76, 94, 512]),
    ],
)
def test_boxes_are_on_the_page_as_displayed(rotation, size, box):
    page = first_page(
        edited(make_pdf(lambda canvas: canvas.drawString(100, 700, "1234")), lambda page: page.set_rotation(rotation))
    )
    assert (page.width, page.height) == size
    assert page.boxes[0] == pytest.approx(box, abs=0.01)
    assert page.angles.tolist() == [rotation]


def test_the_crop_box_moves_the_origin_and_hides_what_is_outside():
    def draw(canvas):
        canvas.drawString(100, 700, "1234")
        canvas.drawString(10, 10, "trimmed")
        canvas.line(0, 690, 612, 690)

    page = first_page(edited(make_pdf(draw), lambda page: page.set_cropbox(50, 100, 500, 750)))
    assert (page.words, page.width, page.height) == (["1234"], 450, 650)
    assert page.boxes[0] == pytest.approx([50, 42, 72.24, 52], abs=0.01)
    assert page.rules.tolist() == [[0, 60, 450, 60]]


@pytest.mark.parametrize("offset", [0, 0.3, 0.7])
@pytest.mark.parametrize("pieces", [["Balance 1,100.00"], list("Balance 1,100.00")])
def test_text_drawn_twice_for_bold_is_read_once(offset, pieces):
    def draw(canvas):
        x = 100
        for piece in pieces:
            canvas.drawString(x, 700, piece)
            canvas.drawString(x + offset, 700, piece)
            x += canvas.stringWidth(piece)

    assert words_of(draw) == ["Balance", "1,100.00"]


def test_a_whole_page_drawn_twice_is_read_once():
    def twice(canvas):
        draw_rows(canvas)
        canvas.translate(0.4, 0.2)
        draw_rows(canvas)

    assert words_of(twice) == words_of(draw_rows)


def test_ligatures_become_their_letters():
    encoding = pdfmetrics.Encoding("Ligatures", "WinAnsiEncoding")
    encoding[ord("X")], encoding[ord("Y")], encoding[ord("Z")] = "fi", "ff", "ffl"
    pdfmetrics.registerEncoding(encoding)
    pdfmetrics.registerFont(pdfmetrics.Font("Ligatured", "Times-Roman", "Ligatures"))

    def draw(canvas):
        canvas.setFont("Ligatured", 10)
        canvas._code.append("BT 100 700 Td (proXt staY baZe) Tj ET")  # raw, as ReportLab cannot encode these

    assert words_of(draw) == ["profit", "staff", "baffle"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Rent..............412", ["Rent", "412"]),
        ("Rent .............. 412", ["Rent", "412"]),
        ("Rent . . . . . . . . 412", ["Rent", "412"]),
        ("Rate .............. .25", ["Rate", ".25"]),
        ("Rate . . . . . . .25", ["Rate", ".25"]),
        ("Malta      ....      ------      4.12", ["Malta", "....", "------", "4.12"]),
        ("Rent………… -4.12", ["Rent", "-4.12"]),
        ("Malta .. ... 4.12", ["Malta", "..", "...", "4.12"]),
    ],
)
def test_dot_leaders_are_not_text_but_marks_for_missing_values_are(line, words):
    assert words_of(lambda canvas: canvas.drawString(100, 700, line.replace(" ... ", "     ... "))) == words


def test_a_raised_footnote_digit_does_not_lengthen_a_figure():
    def draw(canvas):
        canvas.drawString(100, 700, "1,204")
        canvas.setFont("Helvetica", 6)
        canvas.drawString(125.02, 704, "2")

    assert words_of(draw) == ["1,204", "2"]


def test_a_shadow_is_read_once():
    def shadowed(canvas):
        draw_rows(canvas, ORDER_ROWS[:2])
        canvas.translate(1.5, -1.5)
        draw_rows(canvas, ORDER_ROWS[:2])

    assert words_of(shadowed) == " ".join(ORDER_ROWS[0] + ORDER_ROWS[1]).split()


@pytest.mark.parametrize(("under", "x", "over"), [("1000000000000", 136.1, "2,000.00"), ("1,200", 100, "1,300")])
def test_unrelated_figures_that_overlap_keep_every_digit(under, x, over):
    def draw(canvas):
        canvas.drawString(100, 700, under)
        canvas.drawString(100, 600, "Corrected")
        canvas.drawString(x, 700, over)

    assert sorted(words_of(draw)) == [under, over, "Corrected"]


@pytest.mark.parametrize(("gap", "words"), [(1.2, ["1,234", "5,678"]), (0, ["1,2345,678"])])
def test_figures_in_tight_columns_stay_apart(gap, words):
    def draw(canvas):
        canvas.drawString(100, 700, "1,234")
        canvas.drawString(125.02 + gap, 700, "5,678")

    assert words_of(draw) == words


def test_letters_placed_one_by_one_with_rounding_stay_one_word():
    def draw(canvas):
        for x, letter in zip([100, 107.2, 112.8, 116.3], "Date", strict=True):
            canvas.drawString(x, 700, letter)

    assert words_of(draw) == ["Date"]


def test_a_filled_form_field_is_read():
    def draw(canvas):
        canvas.drawString(100, 700, "Amount")
        canvas.acroForm.textfield(value="1,234.50", x=200, y=696, width=80, height=14, fontSize=10)

    assert words_of(draw) == ["Amount", "1,234.50"]


def test_a_page_of_slanted_text_has_an_error():
    assert "slanted" in first_page(make_pdf(lambda canvas: (canvas.rotate(-12), draw_rows(canvas)))).error


def test_rules_come_from_strokes_thin_fills_and_forms():
    def draw(canvas):
        canvas.line(10, 700, 200, 700)
        canvas.rect(10, 599.5, 190, 1, stroke=0, fill=1)
        canvas.line(10, 10, 90, 90)
        canvas.beginForm("inner")
        canvas.line(5, 0, 5, 50)
        canvas.endForm()
        canvas.translate(300, 400)
        canvas.scale(2, 2)
        canvas.doForm("inner")

    assert sorted(first_page(make_pdf(draw)).rules.round(1).tolist()) == [
        [10, 92, 200, 92],
        [10, 192, 200, 192],
        [310, 292, 310, 392],
    ]


def test_shading_drawn_line_by_line_has_only_its_outer_edges():
    def draw(canvas):
        canvas.setFillGray(0.8)
        canvas.rect(100, 700, 50, 12, stroke=0, fill=1)
        canvas.rect(100, 688, 50, 12, stroke=0, fill=1)
        canvas.setFillGray(1)
        canvas.rect(300, 300, 50, 50, stroke=0, fill=1)

    rules = first_page(make_pdf(draw)).rules
    assert sorted(rules[rules[:, 1] == rules[:, 3], 1].tolist()) == [80, 104]


def test_a_row_of_dashes_is_a_rule():
    page = first_page(make_pdf(lambda canvas: canvas.drawString(100, 700, "Total ---------- -")))
    assert (page.words, len(page.rules)) == (["Total", "-"], 1)


def test_a_blank_page_is_readable():
    page = first_page(make_pdf(draw_nothing))
    assert (page.words, page.error) == ([], None)


def test_text_over_a_picture_is_read():
    page = first_page(make_pdf(lambda canvas: (draw_picture(canvas), draw_rows(canvas))))
    assert page.error is None and "Washer" in page.words


@pytest.mark.parametrize("start", [130, 150, 162])
def test_text_that_overflows_into_the_next_cell_stays_a_word_of_its_own(start):
    def draw(canvas):
        canvas.drawString(100, 700, "4123456000021")
        canvas.drawString(start, 700, "Sugar")

    assert sorted(words_of(draw)) == ["4123456000021", "Sugar"]
