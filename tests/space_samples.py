"""Documents for the app's tests, and its server."""

from contextlib import contextmanager

from space_browser import free_port
from spatial_modernbert.space.app import App
from spatial_modernbert.space.job import Job, Options
from spatial_modernbert.space.pages import FOLDER
from spatial_modernbert.space.uploads import Upload

from samples import make_pdf

EXAMPLES = FOLDER / "examples"


def invoice_pdf(number="A-1001", description="Mooring rope", amount="444.00"):
    """With another `amount`, its first line does not multiply out."""
    rows = [
        ("Description", "Quantity", "Unit price", "Amount"),
        (description, "60 m", "7.40", amount),
        ("Dock fender", "12 pcs", "86.50", "1,038.00"),
        ("Fitting on site", "3.5 h", "52.00", "182.00"),
    ]
    particulars = [("Invoice no.:", number), ("Invoice date:", "14/09/2026"), ("Due date:", "24/10/2026")]
    particulars += [("Customer no.:", "50172")]
    totals = [("Subtotal", "1,664.00"), ("VAT 20%", "332.80"), ("Total", "£1,996.80")]

    def draw(canvas):
        canvas.drawString(60, 740, "Quayside Marine Supplies Ltd")
        canvas.drawString(480, 740, "INVOICE")
        canvas.drawString(60, 420, "Berth 7 West")
        for top, pairs in ((680, particulars), (480, totals)):
            for index, (key, value) in enumerate(pairs):
                canvas.drawString(380, top - 15 * index, key)
                canvas.drawRightString(535, top - 15 * index, value)
        for index, row in enumerate(rows):
            canvas.drawString(60, 580 - 20 * index, row[0])
            for x, text in zip((380, 460, 535), row[1:], strict=True):
                canvas.drawRightString(x, 580 - 20 * index, text)
        canvas.line(60, 574, 535, 574)

    return make_pdf(draw)


def read_job(pipeline, content, name="invoice.pdf"):
    job = Job(Upload(name, content), Options(), pipeline)
    job.run()
    return job


@contextmanager
def serving(pipeline):
    app = App(pipeline)
    address = app.start(port=free_port())
    try:
        yield app, address
    finally:
        app.stop()
