import numpy as np
import pytest

from samples import ORDER_ROWS, draw_rows, edited, first_page, make_pdf
from spatial_modernbert.inference.arranging import arranged

STOCK_ROWS = [["Store", "Bolts", "Nuts"], ["Leeds", "410", "95"], ["York", "72", "1,300"], ["Hull", "8", "640"]]
PROSE = "The stores report their stock at the end of each month, and the office checks it against the orders."


def draw_prose(canvas, top=760, lines=8):
    for line in range(lines):
        canvas.drawString(60, top - 13 * line, PROSE)


def draw_turned(canvas, degrees, rows=ORDER_ROWS, at=(300, 300)):
    """Anticlockwise about `at`, which is near the middle of the table."""
    canvas.saveState()
    canvas.translate(*at)
    canvas.rotate(degrees)
    canvas.setFont("Helvetica-Bold", 10)
    canvas.drawString(-190, 62, "Table 2: Goods ordered")
    canvas.setFont("Helvetica", 10)
    draw_rows(canvas, rows, left=-190, top=40, rights=(30, 110, 190), rule=36)
    canvas.restoreState()


def mixed_page(degrees, rows=ORDER_ROWS, lines=8):
    def draw(canvas):
        draw_prose(canvas, lines=lines)
        draw_rows(canvas, STOCK_ROWS, top=620, rights=(300, 380), rule=616)
        draw_turned(canvas, degrees, rows)

    return make_pdf(draw)


@pytest.mark.parametrize(("degrees", "rotation"), [(90, 0), (270, 0), (180, 0), (90, 90), (270, 180)])
def test_a_sideways_table_is_read_beside_an_upright_one(shipped, degrees, rotation):
    document = shipped.extract(edited(mixed_page(degrees), lambda page: page.set_rotation(rotation)), words=True)
    assert [table.to_rows() for table in document.tables] == [STOCK_ROWS, ORDER_ROWS]
    assert document.tables[1].title == "Table 2: Goods ordered"
    words = [word for table in document.tables for cell in table.cells for word in cell.words]
    assert len(words) == len(set(words))


def test_its_boxes_are_on_the_page_as_displayed(shipped):
    cell = shipped.extract(mixed_page(90)).tables[1].cells[-1]
    assert (cell.text, cell.bbox) == ("11.00", pytest.approx([316, 302, 326, 327], abs=0.1))


def test_an_upright_table_is_read_beside_a_larger_sideways_one(shipped):
    rows = [ORDER_ROWS[0], *([f"Hex bolt M{size}", str(size), "2.00", f"{2 * size}.00"] for size in range(3, 17))]
    pdf = mixed_page(90, rows, lines=2)
    assert first_page(pdf).main_direction == 3
    assert sorted(table.to_rows() for table in shipped.extract(pdf).tables) == [rows, STOCK_ROWS]


def test_two_sideways_tables_may_lie_opposite_ways(shipped):
    def draw(canvas):
        draw_prose(canvas)
        draw_turned(canvas, 90, at=(150, 300))
        draw_turned(canvas, 270, STOCK_ROWS, at=(450, 300))

    assert sorted(table.to_rows() for table in shipped.extract(make_pdf(draw)).tables) == [ORDER_ROWS, STOCK_ROWS]


def test_dot_leaders_leave_a_sideways_table(shipped):
    dotted = [ORDER_ROWS[0], *([label + "." * 30, *rest] for label, *rest in ORDER_ROWS[1:])]
    assert shipped.extract(mixed_page(270, dotted)).tables[1].to_rows() == ORDER_ROWS


@pytest.mark.parametrize("degrees", [90, 270])
def test_words_without_angles_are_turned_so_that_labels_come_first(shipped, degrees):
    page = first_page(mixed_page(degrees))
    words = {"words": page.words, "boxes": page.boxes.tolist(), "width": 612, "height": 792}
    assert [table.to_rows() for table in shipped.extract(words).tables] == [STOCK_ROWS, ORDER_ROWS]


@pytest.mark.parametrize("levels", [["Units sold"], ["Units sold", "2026"]])
def test_sideways_column_headers_and_margin_text_stay_where_they_are(levels):
    def draw(canvas):
        draw_prose(canvas)
        for top in (500, 300):
            draw_rows(canvas, ORDER_ROWS[1:], top=top, rule=top + 12)
        canvas.rotate(90)
        for top in (500, 300):
            for right in (300, 380, 460):
                for level, text in enumerate(levels):
                    canvas.drawString(top + 16 + 60 * level, -right, text)
        for line in range(3):
            canvas.drawString(100, -20 - 12 * line, PROSE)

    page = first_page(make_pdf(draw))
    assert np.array_equal(arranged(page).boxes, page.boxes)
