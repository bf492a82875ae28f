"""Small inputs, and their literal truth."""

from io import BytesIO

import pypdfium2
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from spatial_modernbert.inference.reading import open_pages

REPORT_ROWS = [
    ["", "Year ended 31 December", ""],
    ["(in thousands)", "2026", "2025"],
    ["Operating activities", "", ""],
    ["Cash received from customers", "$ 18,204.5", "$ 16,977.0"],
    ["Cash paid to suppliers and employees", "(14,310.2)", "(13,502.8)"],
    ["Cash paid for interest, net of amounts capitalised on ships under construction", "(412.0)", "(37.5)"],
    ["Insurance recoveries", "96.4", "—"],
    ["Net cash from operating activities", "$ 3,578.7", "$ 3,436.7"],
]
ORDER_ROWS = [
    ["Description", "Qty", "Price", "Amount"],
    ["Hex bolt M8", "40", "0.30", "12.00"],
    ["Washer", "100", "0.05", "5.00"],
    ["Returned crate", "1", "-7.50", "-7.50"],
    ["Wing nut", "25", "0.44", "11.00"],
]


def make_pdf(*drawings, size=(612, 792), **options):
    """A page for each function, which is given a ReportLab canvas."""
    file = BytesIO()
    canvas = Canvas(file, pagesize=size, **options)
    for draw in drawings:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def draw_rows(canvas, rows=ORDER_ROWS, left=80, top=700, rights=(300, 380, 460), rule=696):
    for index, row in enumerate(rows):
        canvas.drawString(left, top - 16 * index, row[0])
        for col, text in enumerate(row[1:]):
            canvas.drawRightString(rights[col], top - 16 * index, text)
    canvas.line(left, rule, rights[-1], rule)


def draw_picture(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (40, 40), 200)), 0, 0, 612, 792)


def draw_nothing(canvas):
    pass


def edited(pdf, edit):
    document, file = pypdfium2.PdfDocument(pdf), BytesIO()
    edit(document[0])
    document.save(file)
    return file.getvalue()


def rows_to_words(rows):
    """Text in the first column and right-aligned cells in the others, as OCR might give them."""
    words, boxes = [], []
    for index, row in enumerate(rows):
        for col, text in enumerate(row):
            x, y = 170 + 70 * col - 5 * len(text) if col else 50, 60 + 15 * index
            for word in text.split():
                words.append(word)
                boxes.append([x, y, x + 5 * len(word), y + 10])
                x += 5 * len(word) + 3
    return {"words": words, "boxes": boxes, "width": 200 + 70 * len(rows[0]), "height": 120 + 15 * len(rows)}


def first_page(source, password=None):
    with open_pages(source, password) as pages:
        return pages[0]
