"""Draws the app's examples into space/examples. The parties and figures are invented."""

from decimal import Decimal
from io import BytesIO
from pathlib import Path

import numpy as np
import pypdfium2
from app_example_pen import GREY, Pen, money
from app_example_reports import draw_annual_report, draw_statement
from PIL import Image, ImageFilter, ImageOps

FOLDER = Path(__file__).parents[1] / "space" / "examples"
INVOICE_LINES = [
    ("CB-1040", "House espresso blend, whole bean\n1 kg bags, roasted 2 March", "24", "17.80"),
    ("CB-2210", "Ethiopia Guji, washed, 250 g", "36", "6.45"),
    ("DC-0500", "Sugarcane decaf, 500 g", "10", "10.90"),
    ("EQ-0071", "Group head gasket, 8.5 mm", "6", "3.25"),
    ("PK-0812", "Compostable cups, 8 oz\nCase of 1,000", "3", "68.00"),
    ("SV-0002", "Grinder service and new burrs", "1", "145.00"),
]
ORDER_LINES = [
    ("6204-2RS", "Deep groove ball bearing, 20 x 47 x 14 mm", "200", "ea", "3.42"),
    ("KS-1045-20", "Keyed shaft, 1045 steel, 20 mm", "48", "ft", "11.75"),
    ("HTD-8M-960", "Timing belt, 8M, 960 mm", "35", "ea", "27.10"),
    ("GR-EP2-14", "Lithium grease EP2, 14 oz cartridge", "12", "box", "54.00"),
    ("SC-M6-25", "Socket cap screw M6 x 25, zinc plated", "1,500", "ea", "0.09"),
]
RECEIPT_LINES = [
    ("WOOD GLUE 500ML", 1, "6.49"),
    ("SANDPAPER P120", 5, "0.85"),
    ("BRASS HINGE 50MM", 4, "2.30"),
    ("DANISH OIL 1L", 1, "14.99"),
    ("MASKING TAPE", 2, "1.95"),
]


def amount_of(quantity: str | int, price: str) -> Decimal:
    return Decimal(str(quantity).replace(",", "")) * Decimal(price)


def draw_invoice() -> bytes:
    pen, green = Pen(595, 842), "#1f5c4a"
    pen.write(50, 70, "Kestrel Coffee Roasters Ltd", 16, bold=True, colour=green)
    pen.write(50, 88, "Unit 4, Tanners Yard\nBristol BS3 4QN\nVAT no. GB 318 4402 71", 9)
    pen.write(545, 72, "INVOICE", 24, bold=True, right=True, colour=green)
    pen.write(50, 165, "Bill to", 9, bold=True, colour=GREY)
    pen.write(50, 180, "Marlowe Street Bakery\n27 Marlowe Street\nBath BA1 5LT")
    particulars = {"Invoice number": "KC-26-0382", "Invoice date": "16/03/2026", "Due date": "15/04/2026"}
    pen.pairs(360, 545, 165, particulars | {"Your order": "MSB-1174", "Terms": "30 days net"})
    pen.band(50, 262, 545, 284, green)
    columns = [58, 120, -385, -460, -537]
    pen.row(columns, 276, ["Code", "Description", "Qty", "Unit price", "Amount"], bold=True, colour="#ffffff")
    y = 302
    for code, description, quantity, price in INVOICE_LINES:
        pen.row(columns, y, [code, description, quantity, price, money(amount_of(quantity, price))])
        y += 24 + 13 * description.count("\n")
        pen.rule(50, 545, y - 15, "#d5d9d7")
    subtotal = sum(amount_of(*line[2:]) for line in INVOICE_LINES)
    tax = subtotal * Decimal("0.2")
    pen.pairs(380, 537, y + 12, {"Subtotal": money(subtotal), "VAT 20%": money(tax)}, step=18)
    pen.band(370, y + 40, 545, y + 64, "#e6f0ec")
    pen.row([380, -537], y + 56, ["Total", f"£{money(subtotal + tax)}"], 11, bold=True)
    pen.write(50, 660, "Payment details", 9, bold=True, colour=GREY)
    pen.write(50, 675, "IBAN: GB82 WEST 1234 5698 7654 32\nBIC: WESTGB2L\nPlease quote the invoice number.", 9)
    pen.write(50, 800, "Registered in England and Wales. Goods remain ours until paid for in full.", 8, colour=GREY)
    return pen.finish()


def draw_order() -> bytes:
    pen, blue = Pen(612, 792), "#23406e"
    pen.write(48, 66, "Tamarack Conveyor Works, Inc.", 15, bold=True, colour=blue)
    pen.write(48, 82, "1820 Foundry Road\nDuluth, MN 55806", 9)
    pen.write(564, 66, "PURCHASE ORDER", 17, bold=True, right=True, colour=blue)
    particulars = {"PO number:": "4500-21877", "PO date:": "May 18, 2026", "Deliver by:": "June 5, 2026"}
    pen.pairs(410, 564, 88, particulars | {"Payment terms:": "Net 45"})
    for x, heading, address in [
        (48, "VENDOR", "Ridgeline Industrial Supply\n655 Commerce Parkway\nRockford, IL 61109"),
        (320, "SHIP TO", "Tamarack Conveyor Works, Dock 3\n1844 Foundry Road\nDuluth, MN 55806"),
    ]:
        pen.band(x, 165, x + 244, 182, "#e4eaf4")
        pen.write(x + 6, 177, heading, 9, bold=True)
        pen.write(x + 6, 197, address)
    columns, edges = [54, 86, 166, -398, 410, -496, -558], [48, 80, 160, 362, 404, 440, 502, 564]
    pen.band(48, 258, 564, 280, "#e4eaf4")
    pen.row(columns, 272, ["Line", "Part no.", "Description", "Qty", "Unit", "Unit price", "Total"], 9, bold=True)
    for number, (code, description, quantity, unit, price) in enumerate(ORDER_LINES, 1):
        texts = [str(number), code, description, quantity, unit, f"${price}", f"${money(amount_of(quantity, price))}"]
        pen.row(columns, 272 + 22 * number, texts, 9)
    pen.grid(edges, [258 + 22 * row for row in range(len(ORDER_LINES) + 2)])
    subtotal = sum(amount_of(line[2], line[4]) for line in ORDER_LINES)
    pen.pairs(430, 558, 414, {"Subtotal": f"${money(subtotal)}", "Freight": "$185.00"}, step=17)
    pen.row([430, -558], 450, ["Order total", f"${money(subtotal + 185)}"], bold=True)
    pen.write(48, 510, "Show the PO number on all packing slips and invoices. Tell us at once of any delay.", 9)
    pen.rule(48, 240, 580)
    pen.write(48, 592, "Authorized by R. Okafor, Purchasing", 9, colour=GREY)
    return pen.finish()


def draw_receipt() -> Image.Image:
    pen = Pen(230, 350, "Courier")
    pen.write(44, 34, "ALDER & PIKE HARDWARE", 11, bold=True)
    pen.write(60, 48, "14 Sheep Street\nLudlow SY8 1NW", 9)
    pen.write(40, 72, "VAT No. GB 752 1180 43", 9)
    pen.write(16, 96, "Receipt No: 004417\nDate: 21/02/2026 10:42", 9)
    pen.row([16, -134, -172, -214], 130, ["ITEM", "QTY", "PRICE", "TOTAL"], 9, bold=True)
    pen.rule(16, 214, 135)
    for number, (name, quantity, price) in enumerate(RECEIPT_LINES):
        pen.row(
            [16, -134, -172, -214],
            148 + 13 * number,
            [name, str(quantity), price, money(amount_of(quantity, price))],
            9,
        )
    pen.rule(16, 214, 208)
    total = sum(amount_of(*line[1:]) for line in RECEIPT_LINES)
    pen.row([16, -214], 224, ["TOTAL", f"£{money(total)}"], 11, bold=True)
    paid = {"CASH": "40.00", "CHANGE": money(40 - total), "VAT 20% INCLUDED": money(total / 6)}
    pen.pairs(16, 214, 242, paid, size=9, step=13)
    pen.write(34, 306, "Thank you. Returns within\n28 days with this receipt.", 9)
    sheet = pypdfium2.PdfDocument(pen.finish())[0].render(220 / 72).to_pil().convert("L")
    sheet = sheet.rotate(-1.6, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.6))
    light = np.linspace(0.95, 0.86, sheet.height)[:, None]
    grain = np.random.default_rng(0).normal(0, 3, sheet.size[::-1])
    return Image.fromarray(((0.88 * np.asarray(sheet) + 30) * light + grain).clip(0, 255).astype(np.uint8))


def thumbnail(content: bytes) -> Image.Image:
    """The top of the first page."""
    is_pdf = content.startswith(b"%PDF")
    page = pypdfium2.PdfDocument(content)[0].render(2).to_pil() if is_pdf else Image.open(BytesIO(content))
    return ImageOps.fit(page.convert("RGB"), (400, 330), Image.Resampling.LANCZOS, centering=(0.5, 0))


if __name__ == "__main__":
    scan = BytesIO()
    draw_receipt().save(scan, "JPEG", quality=65)
    for name, content in {
        "invoice.pdf": draw_invoice(),
        "purchase-order.pdf": draw_order(),
        "scanned-receipt.jpg": scan.getvalue(),
        "annual-report.pdf": draw_annual_report(),
        "bank-statement.pdf": draw_statement(),
    }.items():
        (FOLDER / name).write_bytes(content)
        thumbnail(content).save((FOLDER / name).with_suffix(".webp"), quality=70)
