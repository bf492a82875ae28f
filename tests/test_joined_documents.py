"""Tables across pages with the shipped checkpoint, from the PDF on."""

from decimal import Decimal
from io import BytesIO
from random import Random

import pytest
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import LongTable, Paragraph, SimpleDocTemplate

from join_samples import pages_of
from spatial_modernbert.training.generator import draw_pdf
from spatial_modernbert.training.generator.long_documents import long_statement, short_document

PAYEES = ["Card payment Corner Grocer", "Direct debit City Water", "Transfer from J. Okafor", "Standing order Rent"]


def platypus_statement(count, repeats_header, seed=0):
    """Typeset by reportlab's own table, which the generator does not use."""
    rng, balance, changes = Random(seed), Decimal("8200.00"), []
    rows = [["Date", "Description", "Paid out", "Paid in", "Balance"]]
    for index in range(count):
        changes.append(change := Decimal(rng.randint(100, 150_000)) / 100 * rng.choice([-1, -1, 1]))
        balance += change
        size, day = f"{abs(change):,.2f}", f"{1 + index * 28 // count:02} Mar 2025"
        rows.append([day, rng.choice(PAYEES), size * (change < 0), size * (change > 0), f"{balance:,.2f}"])

    def furniture(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(72, 805, "Harbour Bank plc    Account number 55010234")
        canvas.drawRightString(523, 40, f"Page {document.page}")

    style = [("ALIGN", (2, 0), (-1, -1), "RIGHT"), ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black")]
    table = LongTable(rows, [75, 175, 65, 65, 70], repeatRows=int(repeats_header), style=style)
    story, file = [Paragraph("Account statement", getSampleStyleSheet()["Title"]), table], BytesIO()
    SimpleDocTemplate(file, pagesize=A4).build(story, onFirstPage=furniture, onLaterPages=furniture)
    return file.getvalue(), rows, changes


def changes_of(document):
    return [item["credit"].value if "credit" in item else -item["debit"].value for item in document.line_items]


@pytest.mark.parametrize(("count", "repeats_header"), [(100, True), (100, False), (74, False)])
def test_a_typeset_statement_is_one_table_with_every_signed_amount(shipped, count, repeats_header):
    """With 74 rows, the last is alone on its page."""
    pdf, rows, changes = platypus_statement(count, repeats_header)
    document = shipped.extract(pdf)
    assert (pages_of(document), document.tables[0].to_rows()) == ([[1, 2, 3]], rows)
    assert changes_of(document) == changes
    assert [check["rule"] for check in document.checks if not check["passed"]] == []


def test_pages_stay_apart_on_request_and_where_one_is_left_out(shipped):
    pdf, _, _ = platypus_statement(100, True)
    assert pages_of(shipped.extract(pdf, join=False)) == [[1], [2], [3]]
    assert pages_of(shipped.extract(pdf, pages="1,3")) == [[1], [3]]


def test_merged_cells_have_word_indices_only_on_request(shipped):
    pdf, _, _ = platypus_statement(50, True)
    document = shipped.extract(pdf, words=True)
    merged, words = document.tables[0].regions[1].merged, document.pages[1].words
    assert (
        " ".join(words[word] for cell in merged for word in cell.words) == "Date Description Paid out Paid in Balance"
    )
    assert "words" not in shipped.extract(pdf).to_dict()["tables"][0]["regions"][1]["merged"][0]


@pytest.mark.parametrize("seed", [1, 3, 5])
def test_generated_look_alikes_are_two_tables(shipped, seed):
    truth = short_document(seed)
    assert pages_of(shipped.extract(draw_pdf(truth.canvases))) == [table.pages for table in truth.tables]


def test_a_generated_statement_has_its_pages_and_is_the_same_for_its_seed():
    first, again = long_statement(4, 3), long_statement(4, 3)
    assert first.tables[0].pages == [1, 2, 3]
    assert draw_pdf(first.canvases) == draw_pdf(again.canvases)
    assert len(first.amounts) == len(first.tables[0].rows)


@pytest.mark.parametrize(
    ("name", "pages"),
    [("invoices/pdf/ferd2-mono-1.pdf", [1, 2]), ("icdar2013/pdf/us-007.pdf", [2]), ("icdar2013/pdf/us-015.pdf", [2])],
)
def test_real_page_breaks(shipped, shared, name, pages):
    assert pages in pages_of(shipped.extract(shared / "data" / name))
