"""Tables as CSV."""

from __future__ import annotations

import csv
import re
from io import StringIO

from ..inference.document import Table

FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]")
SIGNED_FIGURE = re.compile(r"\s*(?:[-+][\d\s.,'’%$€£¥₹]*(?:(?<=\d)[eE][-+]?\d+|(?<=[\d ])[A-Za-z]{1,3}|\*+)?|-+)")


def defused(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula. A negative number stays one."""
    return "'" + text if FORMULA_START.match(text) and not SIGNED_FIGURE.fullmatch(text) else text


def table_to_csv(table: Table) -> str:
    text = StringIO()
    csv.writer(text).writerows(map(defused, row) for row in table.to_rows())
    return text.getvalue()
