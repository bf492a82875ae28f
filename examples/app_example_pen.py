"""Sets text and lines on a PDF page, measured in points from its top left."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from io import BytesIO
from typing import Any

from reportlab.pdfgen.canvas import Canvas

INK, GREY = "#1a1a1a", "#666666"


def money(amount: Decimal | int) -> str:
    return f"{amount:,.2f}"


class Pen:
    def __init__(self, width: float, height: float, family: str = "Helvetica") -> None:
        self.file, self.height = BytesIO(), height
        self.fonts = (family, f"{family.removesuffix('-Roman')}-Bold")
        self.canvas = Canvas(self.file, pagesize=(width, height), invariant=True)

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 10,
        *,
        bold: bool = False,
        right: bool = False,
        colour: str = INK,
    ) -> None:
        self.canvas.setFont(self.fonts[bold], size)
        self.canvas.setFillColor(colour)
        for index, line in enumerate(text.split("\n")):
            draw = self.canvas.drawRightString if right else self.canvas.drawString
            draw(x, self.height - y - 1.3 * size * index, line)

    def row(self, columns: Sequence[float], y: float, texts: Sequence[str], size: float = 10, **style: Any) -> None:
        """A negative column is the right edge of its text."""
        for x, text in zip(columns, texts, strict=True):
            self.write(abs(x), y, text, size, right=x < 0, **style)

    def pairs(
        self, left: float, right: float, y: float, pairs: Mapping[str, str], size: float = 10, step: float = 15
    ) -> None:
        for index, pair in enumerate(pairs.items()):
            self.row([left, -right], y + step * index, pair, size)

    def band(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self.canvas.setFillColor(colour)
        self.canvas.rect(left, self.height - bottom, right - left, bottom - top, stroke=0, fill=1)

    def rule(self, left: float, right: float, y: float, colour: str = INK) -> None:
        self.canvas.setStrokeColor(colour)
        self.canvas.setLineWidth(0.6)
        self.canvas.line(left, self.height - y, right, self.height - y)

    def grid(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        self.canvas.setStrokeColor("#9aa3b0")
        self.canvas.setLineWidth(0.5)
        self.canvas.grid(xs, [self.height - y for y in ys])

    def finish(self) -> bytes:
        self.canvas.save()
        return self.file.getvalue()
