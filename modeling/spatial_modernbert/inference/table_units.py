"""The scale and currency that a table's notes state. No figure is ever multiplied."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .cell_words import holds_figure
from .document import Cell, Table
from .value_glyphs import LETTER, fold_glyphs
from .value_numbers import CODES, CURRENCY

# The first is the word, which counts after "in" or at the start of a note. The second counts beside a currency.
SCALES = {
    "thousands": (
        r"thousands?|tausend|tsd|milliers|miles(?= de)|migliaia|duizend(?:en|tallen)?|'?000'?s",
        r"k|t|'?000",
    ),
    "millions": (r"millions?|millionen|mio|mill(?:on|ion)es|milioni|miljoen(?:en)?|mln", r"m|mm|mn|mil"),
    "billions": (r"billions?|milliarden?|milliards?|mrd|miles de millones|miliardi|miljard(?:en)?", r"bn?|md"),
    "trillions": (r"trillions?|billionen", r"tn"),
    "lakhs": (r"lakhs?|lacs", r"lac"),
    "crores": (r"crores?", r"cr"),
}
SIGN = rf"(?:(?:US|HK|[ACS])?[$€£¥₹]|Rs\.?|{'|'.join(CODES)})"
BEFORE_WORD = rf"(?:\b(?:in|en|nearest)\s|^\W*|[(,]\s?|(?-i:{SIGN})[ ']?)(?:(?:{SIGN}|(?:u\.?s\.? )?dollars?) ?)?"
ZEROS = r"|(?<![\d,.])\(?'000\b|\(000\)|(?<!\d )\b(?:x|in)\s?(?:€ ?)?1[., ]?000\b(?![.,]\d)"
SCALE_NOTES = {
    scale: re.compile(
        rf"(?i:{BEFORE_WORD}(?:{word})(?!{LETTER}))|{SIGN} ?(?i:{short})(?![\w-]|[.,]\d)"
        rf"|(?<![\w.,])(?<!\d )(?i:{short}) ?{SIGN}(?!{LETTER}| ?\d)" + ZEROS * (scale == "thousands")
    )
    for scale, (word, short) in SCALES.items()
}
HINT = re.compile(
    r"(?i)mil|[bt]r?illi|thous|tausend|tsd|migl|duiz|000|mio|mln|mrd|la[kc]|crore|[$€£¥₹]|(?-i:Rs|[A-Z]{3})"
)
CURRENCY_NAMES = {
    "USD": r"u\.? ?s\.? ?(?:dollars?|\$)|united states dollars?",
    "CAD": r"canadian dollars?|\bca?\$",
    "AUD": r"australian dollars?|\bau?\$",
    "HKD": r"hong kong dollars?|hk\$",
    "EUR": r"€|\b[tkm]?eur(?:os?)?(?:m|k|bn)?\b",
    "GBP": r"£|\bsterling\b",
    "INR": r"₹|indian rupees?",
    "JPY": r"\byen\b",
    "CHF": r"swiss francs?",
    "$": r"\bdollars\b",  # of which country, the note does not say
}
NAMED_CURRENCIES = re.compile("|".join(f"({pattern})" for pattern in CURRENCY_NAMES.values()), re.IGNORECASE)
PRINTED_CURRENCY = re.compile(rf"{CURRENCY}|(?<!{LETTER})[TkM]?({'|'.join(CODES)})(?:m|k|bn)?(?!{LETTER})")
LONGEST_NOTE = 14  # words
PROSE = re.compile(r"^(?:[mb]illion|thousand)\b|^(?!(?i:in|all|amounts|figures|dollars)\b).*[a-z\d]\.$")
BRACKETED = re.compile(r"\([^()]*(?:\)|$)")


def text_to_scale(text: str) -> tuple[str, str] | None:
    """The first scale that a text names, with the note that names it: the bracket around it, or else the whole text."""
    plain = fold_glyphs(text)
    if not HINT.search(plain):
        return None
    found = [
        (match.start(), -match.end(), scale) for scale, note in SCALE_NOTES.items() if (match := note.search(plain))
    ]
    if not found:
        return None
    _, end, scale = min(found)
    bracket = next((match for match in BRACKETED.finditer(text) if match.start() < -end <= match.end()), None)
    return scale, (bracket[0].strip("() ") if bracket else text)


def is_outer_note(text: str) -> bool:
    """Prose speaks of millions too. A note is in brackets, leads in with a colon, or is short and no sentence."""
    scale = text_to_scale(text)
    is_short = len(text.split()) <= LONGEST_NOTE and not PROSE.search(text)
    return scale is not None and (scale[1] != text or text.endswith(":") or is_short)


def text_to_currency(text: str) -> str | None:
    """An ISO code where the text settles it, or else the sign as printed."""
    if named := NAMED_CURRENCIES.search(text):
        return list(CURRENCY_NAMES)[(named.lastindex or 1) - 1]
    printed = PRINTED_CURRENCY.search(text)
    return printed and (printed[1] or printed[0])


def inner_notes(table: Table, figures: Sequence[Cell]) -> Iterator[tuple[Cell, list[Cell]]]:
    """Each caption, header or section that names a scale, with the figures that it holds for."""
    for index, cell in enumerate(table.cells):
        role = table.row_roles[cell.row]
        if (cell.kind != "caption" and role not in ("header", "section")) or not text_to_scale(cell.text):
            continue
        if cell.kind == "caption":
            yield cell, [figure for figure in figures if figure.caption == index]
        elif role == "section":
            end = next((other.row for other in table.cells[index + 1 :] if is_beside(other, cell)), table.n_rows)
            yield cell, [figure for figure in figures if cell.row < figure.row < end]
        else:
            yield cell, [figure for figure in figures if not cell.col or 0 <= figure.col - cell.col < cell.col_span]


def is_beside(other: Cell, section: Cell) -> bool:
    """Whether a later cell heads a row outside the section."""
    return other.kind == "row_header" and other.parent == section.parent


def set_units(table: Table, outer_notes: Sequence[str]) -> None:
    """Notes inside the table come first. They count if they agree, and hold for half of its figures or more."""
    figures = [cell for cell in table.cells if cell.kind in ("content", None) and cell.row >= table.header_rows]
    figures = [cell for cell in figures if holds_figure(cell.text) and "%" not in cell.text]
    inner = list(inner_notes(table, figures))
    notes = [cell.text for cell, _ in inner] or list(filter(is_outer_note, outer_notes))
    scales = list(filter(None, map(text_to_scale, notes)))
    covered = {id(figure) for _, governed in inner for figure in governed}
    agree = not inner or (len({scale for scale, _ in scales}) == 1 and 2 * len(covered) >= len(figures))
    if scales and agree and figures:
        table.scale, table.scale_note = scales[0]
    signs = {
        text_to_currency(cell.text) for cell in figures if not cell.text[0].isdigit() or not cell.text[-1].isdigit()
    }
    heads = [cell.text for cell in table.cells if cell.kind == "caption" or cell.row < table.header_rows]
    stated = {text_to_currency(text) for text in [*heads, table.scale_note or ""]}
    currencies = {sign for sign in signs | stated if sign}
    if any(code.endswith("D") for code in currencies):  # which says whose dollars they are
        currencies.discard("$")
    table.currency = currencies.pop() if len(currencies) == 1 else None
