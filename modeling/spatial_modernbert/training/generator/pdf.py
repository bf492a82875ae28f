"""Generated pages as PDFs."""

from __future__ import annotations

from collections.abc import Iterable
from io import BytesIO

from reportlab.pdfgen.canvas import Canvas as PdfCanvas

from ...inference.page import ASCENT
from .canvas import SLANT, Canvas


def draw_pdf(canvases: Iterable[Canvas]) -> bytes:
    file = BytesIO()
    pdf = PdfCanvas(file, invariant=True)
    for canvas in canvases:
        height = canvas.height
        pdf.setPageSize((canvas.width, height))
        pdf.setFillGray(0.88)
        for x0, y0, x1, y1 in canvas.shading:
            pdf.rect(x0, height - y1, x1 - x0, y1 - y0, stroke=0, fill=1)
        pdf.setFillGray(0)
        pdf.setLineWidth(0.5)
        for x0, y0, x1, y1 in canvas.lines:
            pdf.line(x0, height - y0, x1, height - y1)
        text = pdf.beginText()
        for word, (x0, y0, _, y1), font, angle in zip(
            canvas.words, canvas.boxes, canvas.fonts, canvas.angles, strict=True
        ):
            text.setFont(font.name, font.size)
            slant = SLANT * font.italic
            if angle:
                text.setTextTransform(0, font.stretch, -1, slant, x0 + ASCENT * font.size, height - y1)
            else:
                text.setTextTransform(font.stretch, 0, slant, 1, x0, height - y0 - ASCENT * font.size)
            text.textOut(word + " ")
        pdf.drawText(text)
        pdf.showPage()
    pdf.save()
    return file.getvalue()
