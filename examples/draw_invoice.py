"""Draws invoice.pdf and its skewed scan invoice.jpg, the README's examples. The parties and figures are invented."""

from io import BytesIO
from pathlib import Path

import pypdfium2
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

PARTICULARS = [
    ("Invoice no.", "HL-2026-0417"),
    ("Invoice date", "14/09/2026"),
    ("Due date", "14/10/2026"),
    ("Your order", "PO-88213"),
    ("Customer no.", "50172"),
]
ITEMS = [
    ("RP-220", "Mooring rope, 22 mm", "60 m", "7.40", "444.00"),
    ("FN-014", "Dock fender", "12 pcs", "86.50", "1,038.00"),
    ("SV-001", "Fitting on site", "3.5 h", "52.00", "182.00"),
]
TOTALS = [("Subtotal", "1,664.00"), ("VAT 20%", "332.80"), ("Total", "£1,996.80")]


def draw_invoice() -> bytes:
    file = BytesIO()
    canvas = Canvas(file, pagesize=(595, 520), invariant=True)

    def write(x: float, y: float, text: str, size: float = 10, *, bold: bool = False, right: bool = False) -> None:
        canvas.setFont("Helvetica-Bold" if bold else "Helvetica", size)
        for index, line in enumerate(text.split("\n")):
            (canvas.drawRightString if right else canvas.drawString)(x, 520 - y - 13 * index, line)

    write(60, 60, "Quayside Marine Supplies Ltd", 14, bold=True)
    write(60, 76, "8 Chandlers Row\nPlymouth PL1 3QT")
    write(535, 62, "INVOICE", 20, bold=True, right=True)
    write(60, 140, "Bill to", bold=True)
    write(60, 154, "Harbour Light Ferries\n2 Slipway Road\nFalmouth TR11 4NR")
    for index, (key, value) in enumerate(PARTICULARS):
        write(370, 140 + 14 * index, f"{key}:")
        write(535, 140 + 14 * index, value, right=True)
    for index, row in enumerate([("Code", "Description", "Quantity", "Unit price", "Amount"), *ITEMS]):
        for x, text in zip((60, 130, 380, 460, 535), row, strict=True):
            write(x, 250 + 20 * index, text, bold=not index, right=x > 200)
    for y in (256, 318):
        canvas.line(60, 520 - y, 535, 520 - y)
    for index, (key, value) in enumerate(TOTALS):
        write(400, 350 + 16 * index, key, bold=key == "Total")
        write(535, 350 + 16 * index, value, bold=key == "Total", right=True)
    write(60, 450, "IBAN: GB33 BUKB 2020 1555 5555 55\nVAT no.: GB 481 7302 66", 9)
    canvas.save()
    return file.getvalue()


if __name__ == "__main__":
    pdf = draw_invoice()
    Path(__file__).with_name("invoice.pdf").write_bytes(pdf)
    picture = pypdfium2.PdfDocument(pdf)[0].render(150 / 72).to_pil().convert("L")
    picture.rotate(1.2, Image.Resampling.BICUBIC, fillcolor="white").save(Path(__file__).with_name("invoice.jpg"))
