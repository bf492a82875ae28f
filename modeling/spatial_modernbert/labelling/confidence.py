"""How sure the model is of all that a page's row says, and of what it leaves out."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from ..inference.document import Document, Span
from ..inference.finding import Findings
from ..inference.page import Array

FAILED_CHECK = 0.5  # the sum may be misread or misprinted


def least_outside(chances: Array, spans: Iterable[Span]) -> float:
    """Of the words that are in none of the spans."""
    return float(np.delete(chances, [word for span in spans for word in span.words or ()]).min(initial=1))


def page_confidence(sheet: Document, findings: Findings) -> float:
    """The product of the weakest decision of each sort. `sheet` is the page's own part of its Document.

    A product of all decisions would rank pages by their size, and a mean would hide one wrong cell among many.
    """
    cells = [cell for table in sheet.tables for cell in table.cells]
    spans = [*sheet.key_values, *(span for item in sheet.line_items for span in item.values())]
    kinds = (
        cell.kind_chances[cell.kind] for table in findings.tables for cell in table if cell.kind and cell.kind_chances
    )
    weakest = [
        min((cell.confidence for cell in cells), default=1),
        min(kinds, default=1),
        least_outside(1 - findings.in_table, cells),
        min((span.confidence for span in spans), default=1),
    ]
    if findings.classes is not None:
        weakest.append(least_outside(findings.classes[:, 0], (span for span in sheet.spans() if span.label)))
    if not spans and findings.types:  # without a page head the chance of fields is no measurement
        weakest.append(1 - findings.field_chance)
    if sheet.document_type and sheet.pages[0].page == 1:  # later pages of an invoice and an order look alike
        weakest.append(findings.types[sheet.document_type])
    if any(not check["passed"] for check in sheet.checks):
        weakest.append(FAILED_CHECK)
    return round(max(math.prod(weakest), 0), 6)
