"""Invoices, orders, credit notes, receipts, statements and forms, composed from parts."""

from __future__ import annotations

from random import Random

from ..canvas import Canvas, Font
from ..content import Content
from ..flow import Flow
from .author import Author
from .forms import set_form, set_own_form
from .invoices import Invoice
from .receipts import set_receipt
from .statements import Statement

LOCALES = {"en_US": 19, "en_GB": 14, "en_IN": 7, "de_DE": 22, "fr_FR": 15, "nl_NL": 9, "es_ES": 7, "it_IT": 7}
LONGEST = 170  # text heights; a page grows to hold what is on it
OWN_FORMS = 0.5  # share of the pages, in a fine-tune
KINDS = {"invoice": 58, "credit_note": 6, "purchase_order": 13, "receipt": 9, "bank_statement": 8, "other": 12}


def business_page(rng: Random, content: Content) -> Canvas:
    kind = rng.choices(list(KINDS), list(KINDS.values()))[0]
    is_own = bool(content.own_pairs) and rng.random() < OWN_FORMS
    kind = "other" if is_own else kind
    locale = rng.choices(list(LOCALES), list(LOCALES.values()))[0]
    locale = "en_IN" if kind == "purchase_order" and rng.random() < 0.3 else locale
    family = rng.choices(["Helvetica", "Times-Roman", "Courier"], [62, 24, 80 if kind == "receipt" else 14])[0]
    size = rng.uniform(7.5, 10.5) if rng.random() < 0.85 else rng.uniform(5.2, 7.5)
    font = Font(family, size * (0.9 if family == "Courier" else 1), rng.uniform(0.86, 1.1))
    if kind == "receipt":
        canvas, margin = Canvas(font.width("0") * rng.uniform(36, 54) + 16, 0), 8.0
    else:
        canvas, margin = Canvas(*rng.choice([(595, 842)] * 20 + [(612, 792)] * 9 + [(842, 595)])), rng.uniform(22, 70)
    canvas.document_type, canvas.small_scale = kind, rng.uniform(0.75, 0.95)
    content = content.in_locale(locale)
    leading = rng.choice([rng.uniform(1.1, 1.35)] * 3 + [rng.uniform(1.3, 1.7)])
    flow = Flow(canvas, content, rng, font, leading, margin, canvas.width - margin, rng.uniform(20, 60), LONGEST * size)
    author = Author(canvas, rng, content)
    if kind == "receipt":
        set_receipt(flow, author)
    elif kind == "bank_statement":
        Statement(author).set_page(flow)
    elif kind == "other":
        (set_own_form if is_own else set_form)(flow, author)
    else:
        Invoice(author, kind).set_page(flow)
    canvas.height = max([canvas.height, *(box[3] + 20 for box in canvas.boxes)])
    return canvas
