"""One typeset page, written out as each OCR engine would give it."""

import html
import re

import numpy as np
from reportlab.pdfbase.pdfmetrics import stringWidth

from samples import ORDER_ROWS

SIZE = 30  # pixels; the font's
TSV_HEADER = "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n"


class Scan:
    """Lines of (word, its corners), tight around the ink or as high as the font, turned clockwise."""

    def __init__(self, rows=ORDER_ROWS, degrees=0, tight=True, size=(1500, 2000)):
        self.quarters = round(degrees / 90)
        self.width, self.height = size[::-1] if self.quarters % 2 else size
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        self.lines = []
        for index, row in enumerate(rows):
            baseline, line = 300 + 48 * index, []
            for col, text in enumerate(row):
                x = 500 + 240 * col - stringWidth(text, "Helvetica", SIZE) if col else 150
                for word in text.split():
                    end = x + stringWidth(word, "Helvetica", SIZE)
                    above = 0.8 if not tight else 0.72 if re.search("[A-Z0-9bdfhiklt]", word) else 0.52
                    top, bottom = baseline - above * SIZE, baseline + 6 * bool(not tight or re.search("[gpyQ]", word))
                    quad = np.array([[x, top], [end, top], [end, bottom], [x, bottom]]) - np.divide(size, 2)
                    line.append((word, quad @ [[cos, sin], [-sin, cos]] + [self.width / 2, self.height / 2]))
                    x = end + 0.28 * SIZE
            self.lines.append(line)
        self.words = [word for line in self.lines for word in line]


def pixels(quad):
    return [round(value) for value in (*quad.min(0), *quad.max(0))]


def tsv_page(scan, number=1):
    rows = [f"1\t{number}\t0\t0\t0\t0\t0\t0\t{scan.width}\t{scan.height}\t-1\t\n"]
    for index, line in enumerate(scan.lines, 1):
        for place, (word, quad) in enumerate(line, 1):
            x0, y0, x1, y1 = pixels(quad)
            rows.append(f"5\t{number}\t1\t1\t{index}\t{place}\t{x0}\t{y0}\t{x1 - x0}\t{y1 - y0}\t96.5\t{word}\n")
    return "".join(rows)


def hocr_page(scan, number=1):
    lines = "".join(
        f"<span class='ocr_line' title='textangle {-90 * scan.quarters % 360}'>"
        + "\n".join(
            f"<span class='ocrx_word' title='bbox {' '.join(map(str, pixels(quad)))}'>{html.escape(word)}</span>"
            for word, quad in line
        )
        + "</span>\n"
        for line in scan.lines
    )
    title = f'image "a; bbox 1.png"; bbox 0 0 {scan.width} {scan.height}; ppageno {number - 1}'
    return f"<div class='ocr_page' title='{title}'><p class='ocr_par'>{lines}</p></div>\n"


def hocr(*pages):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<html><body>{"".join(pages)}</body></html>'


def textract_blocks(scan, number=1):
    def block(kind, name, children=(), **more):
        links = [{"Type": "CHILD", "Ids": [child["Id"] for child in children]}] if children else None
        return {"BlockType": kind, "Id": f"{number}-{name}", "Page": number, "Relationships": links, **more}

    lines, words = [], []
    for index, line in enumerate(scan.lines):
        for word, quad in line:
            polygon = [{"X": x / scan.width, "Y": y / scan.height} for x, y in quad.tolist()]
            words.append(block("WORD", len(words), Text=word, Geometry={"Polygon": polygon}))
        lines.append(block("LINE", f"line{index}", words[-len(line) :]))
    return [block("PAGE", "page", lines), *lines, *words]


def azure_page(scan, number=1):
    """In inches, as for a PDF."""
    words = [{"content": word, "polygon": (quad / 200).ravel().tolist()} for word, quad in scan.words]
    return {"pageNumber": number, "width": scan.width / 200, "height": scan.height / 200, "words": words}


def azure(*pages):
    return {"status": "succeeded", "analyzeResult": {"modelId": "prebuilt-read", "pages": list(pages)}}


def vision_response(scan, number=1, normalized=False):
    """With punctuation set apart, and zeros left out."""
    words, scale = [], [scan.width, scan.height] if normalized else 1
    for word, (first, second, third, fourth) in scan.words:
        for piece in re.finditer(r"\w+|\W", word):
            start, end = np.divide(piece.span(), len(word))
            tops, bottoms = ([a + (b - a) * at for at in (start, end)] for a, b in ((first, second), (fourth, third)))
            corners = (np.round([*tops, *bottoms[::-1]]) / scale).tolist()
            points = [{axis: value for axis, value in zip("xy", corner, strict=True) if value} for corner in corners]
            outline = {"normalizedVertices" if normalized else "vertices": points}
            words.append({"boundingBox": outline, "symbols": [{"text": letter} for letter in piece[0]]})
        words[-1]["symbols"][-1]["property"] = {"detectedBreak": {"type": "SPACE"}}
    page = {"width": scan.width, "height": scan.height, "blocks": [{"paragraphs": [{"words": words}]}]}
    return {"fullTextAnnotation": {"pages": [page]}, "context": {"pageNumber": number}}
