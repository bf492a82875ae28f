"""What documents print at a page break, in English, German, French, Dutch, Spanish and Italian."""

from __future__ import annotations

import re
from functools import lru_cache

from .cell_words import TOTAL_WORD
from .plain_text import DIGIT, NOT_DIGITS, plain
from .value_dates import text_to_date
from .value_glyphs import fold_glyphs
from .value_numbers import NIL, text_to_figure

# The patterns are for the result of `plain`.
PAGE = r"(?:page|seite|blatt|pagina|pag|blad|blz|hoja|folio|foglio|(?<!balance )sheet)"
PAGE_NUMBER = re.compile(rf"\b{PAGE}(?: no| nr| number)? (\d{{1,3}})(?: (?:of |von |sur |de |van |di )?\d{{1,4}})?\b")
LONE_NUMBER = re.compile(
    r"(?!(?:19|20)\d\d\b)\d{1,4}(?: (?:of |von |sur |de |van |di )?\d{1,4})?|(?=.)x{0,3}(?:ix|iv|v?i{0,3})"
)
GOES_ON = (
    r"continued|continues|continuation|concluded|cont d|contd|cont|fortsetzung|fortgesetzt|forts|suite(?: et fin)?"
    r"|a suivre|(?:wordt )?vervolgd?|continuacion|continuazione|continua|sigue|segue|seguito"
)
WHERE = (
    r"on|from|the|next|previous|following|overleaf|over|auf|von|der|nachste[nr]?|folgeseite|folgt|vorseite|en"
    r"|du|au|verso|suivante|precedente|op|van|volgende|vorige|siguiente|anterior|alla|dalla|da|a|seguente|successiva"
    rf"|la|de|table|tabelle|tableau|tabel|tabla|tabella|{PAGE}(?: \d+)?"
)
CONTINUED = re.compile(rf"\b(?:{GOES_ON})(?: (?:{WHERE}))*$|^(?:{GOES_ON})(?: (?:{WHERE}))+\b")
MAY_GO_ON = re.compile(rf"\b(?:{GOES_ON})\b")
SET_OFF = re.compile(r"[(\[,:–—-] ?[\w'’]+\W*$")
LEFT_BLANK = re.compile(r"left blank|blank page|leerseite|absichtlich leer|page blanche|blanco|pagina (?:bianca|vuota)")
SUM = r"(?:balance|total|sub ?total|amount|sum|saldo|summe|zwischensumme|solde|sous total|montant|totaal|totale)"
FORWARD = (
    r"(?:carried|brought) (?:forward|fwd|over|down)|[bc] ?(?:f|fwd)|carry ?(?:over|forward)"
    r"|(?:seiten)?ue?bertrag|a reporter|(?<= )reporte"
    r"|over te (?:dragen|brengen)|overgedragen|overgebracht|te transporteren|getransporteerd"
    r"|suma y sigue|sumas? anterior(?:es)?|a riportare|(?:a )?riporto|da riportare|riportato"
    rf"|{SUM} (?:forward|(?:from|to) (?:previous|next) page)"
)
AFTER_SUM = (
    rf"(?: (?:{WHERE}|to|{SUM}|eur|usd|gbp|chf|\d{{1,4}}))*(?: (?:on|as at|as of|at|am|per|au|al|vom) [^a-z].*)?"
)
CARRIED = re.compile(rf"(?:{SUM} )?(?:{FORWARD}){AFTER_SUM}")
PAGE_TOTAL = re.compile(rf"page (?:sub ?)?total|seitensumme|paginatotaal|{SUM} (?:(?:for|this|de|la|della) )*{PAGE}")
# These also name goods, or a document's own sums, so only their figure can show that they are carried.
MAYBE_CARRIED = re.compile(
    rf"(?:(?:{SUM} )?(?:transport|report|vortrag|saldovortrag|van|vienen)"
    rf"|{SUM}|subtotaal|subtotale|zwischensaldo){AFTER_SUM}"
)
TOTAL = re.compile(rf"(?:grand |net |invoice )?{TOTAL_WORD}")
NUMBERED_TITLE = re.compile(
    r"(?:table|exhibit|schedule|tabelle|tab|tableau|tabel|tabla|cuadro|tabella|tavola) (?:[a-z] ?)?\d+[a-z]?(?: \d+)*\b"
)
YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?\W*")
PLAIN_SUM = re.compile(r"[-(]?(?:\d{1,3}(?:[., ']\d{3})+|\d+)(?:[.,]\d\d)?[-)]?")
MINUS = re.compile("[-(△]")
TEXT, FIGURE, DATE = "text", "figure", "date"


@lru_cache(maxsize=2048)
def gist(text: str) -> str:
    """What stays the same from page to page."""
    text = plain(text)
    return "" if LONE_NUMBER.fullmatch(text) else " ".join(CONTINUED.sub("", PAGE_NUMBER.sub("", text).strip()).split())


@lru_cache(maxsize=2048)
def says_continued(text: str) -> bool:
    """A "suite" may be a room, so a short word counts only if it stands alone or is set off."""
    match = CONTINUED.search(plain(text))
    return bool(match and (not match.start() or len(match[0]) > 8 or SET_OFF.search(text)))


@lru_cache(maxsize=2048)
def text_to_sort(text: str) -> str:
    if PLAIN_SUM.fullmatch(text):
        return FIGURE
    text = fold_glyphs(text)
    has_digits = DIGIT.search(text) if text.isascii() else any(map(str.isdigit, text))
    if not has_digits or (letters := sum(map(str.isalpha, text))) > 16:
        return FIGURE if NIL.fullmatch(text) else TEXT
    figure = text_to_figure(text)
    if figure and not figure.suffix:
        return FIGURE
    return DATE if text_to_date(text) else FIGURE if not letters or (figure and len(figure.suffix) < 7) else TEXT


def unsigned_digits(text: str) -> int:
    """Figures of one column have the same decimals, so they can be added up before the decimal mark is known."""
    return int(NOT_DIGITS.sub("", text)[:30] or 0)


def signed_digits(text: str) -> int:
    return unsigned_digits(text) * (-1 if MINUS.search(fold_glyphs(text)) else 1)
