"""PDFs written object by object, for what ReportLab cannot make."""

from reportlab.pdfbase.pdfmetrics import stringWidth

from samples import ORDER_ROWS

HELVETICA = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"


def stream(content, entries=""):
    return f"<< /Length {len(content)} {entries} >>\nstream\n{content}\nendstream"


def objects_to_pdf(objects):
    """They are numbered from 1, and the first is the catalog."""
    text, offsets = "%PDF-1.7\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(text))
        text += f"{number} 0 obj\n{body}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}{trailer}".encode("latin-1")


def raw_pdf(content, *more, page="/MediaBox [0 0 612 792]", catalog="", font=HELVETICA, forms=""):
    """One page with the fonts /F (Helvetica) and /G (`font`), and /Faint paint. `more` are objects 7 and on."""
    resources = (
        f"<< /Font << /F {HELVETICA} /G 6 0 R >> /XObject << {forms} >> /ExtGState << /Faint << /ca 0.3 >> >> >>"
    )
    return objects_to_pdf(
        [
            f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
            "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
            f"<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources 5 0 R {page} >>",
            stream(content),
            resources,
            font,
            *more,
        ]
    )


def form(content, matrix="1 0 0 1 0 0", box="-2000 -2000 2000 2000"):
    return stream(content, f"/Type /XObject /Subtype /Form /BBox [{box}] /Matrix [{matrix}] /Resources 5 0 R")


def show(text, x, y, size=10, font="F"):
    return f"BT /{font} {size} Tf {x:.3f} {y:.3f} Td <{text.encode('cp1252').hex()}> Tj ET\n"


def cells(rows=ORDER_ROWS, tracking=0):
    """Each text with its place, as `draw_rows` sets them."""
    for index, row in enumerate(rows):
        for text, right in zip(row, (0, 300, 380, 460), strict=True):
            width = stringWidth(text, "Helvetica", 10) + tracking * (len(text) - 1)
            yield text, right - width if right else 80, 700 - 16 * index


def table(show=show, rows=ORDER_ROWS, tracking=0):
    """Under a shaded header, with a rule."""
    drawing = "q 0.9 g 78 696 384 14 re f Q 78 632 m 462 632 l S\n"
    return drawing + "".join(show(*cell) for cell in cells(rows, tracking))
