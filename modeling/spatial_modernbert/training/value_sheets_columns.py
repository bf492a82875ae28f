"""What a column shows of the cells that are ambiguous alone: 05/03/2026, 1.234, or a date's serial number."""

from __future__ import annotations

import re
from decimal import Decimal

from openpyxl.utils.datetime import from_excel

from ..inference.value_dates import text_to_date
from ..inference.value_evidence import Tally
from ..inference.value_glyphs import fold_glyphs
from ..inference.value_numbers import text_to_figure
from ..inference.value_types import DATE_LABELS, TEXT_LABELS

EXPONENT = re.compile(r"-?\d(?:[.,]\d+[eE][-+]?|[eE][-+])\d\d?")  # 1E5 may be a code
SERIAL_DAY = re.compile(r"[2-6]\d{4}")  # 1954 to 2091


def settle_dates(texts: list[str]) -> list[str]:
    dates, tally = [text_to_date(fold_glyphs(text)) for text in texts], Tally()
    for printed in dates:
        if printed and printed.is_unmistakable:
            tally.add_date(printed)
    settled = []
    for text, printed in zip(texts, dates, strict=True):
        if printed and printed.is_unmistakable and len(printed.month_days) > 1:
            orders = tally.day_month_orders(printed.separator)
            days = [day for order, day in printed.readings() if order in orders]
            text = days[0].isoformat() if len(days) == 1 else text
        settled.append(text)
    return settled


def settle_figures(texts: list[str]) -> list[str]:
    figures, tally = [text_to_figure(fold_glyphs(text)) for text in texts], Tally()
    for figure in filter(None, figures):
        tally.add_digits(figure.digits, is_quantity=True)
    mark = tally.decimal_mark()
    return [
        fold_glyphs(text).replace(figure.digits, str(figure.readings[mark]), 1)
        if mark and figure and figure.is_open and not figure.suffix
        else text
        for text, figure in zip(texts, figures, strict=True)
    ]


def settle_column(label: str, texts: list[str]) -> list[str]:
    """Such cells become ISO dates and plain decimals. Where the column does not settle them, their page may."""
    if label in TEXT_LABELS:
        return texts
    if label in DATE_LABELS or "date" in label.split("_"):
        texts = [f"{from_excel(int(text)):%Y-%m-%d}" if SERIAL_DAY.fullmatch(text) else text for text in texts]
    texts = [f"{Decimal(text.replace(',', '.')):f}" if EXPONENT.fullmatch(text) else text for text in texts]
    return settle_figures(settle_dates(texts))
