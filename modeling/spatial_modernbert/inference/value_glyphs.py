"""The many printed forms of a digit, dash, space, apostrophe or footnote mark, folded into one each."""

from __future__ import annotations

LOOK_ALIKES = {
    "-": "\u00ad\u02d7\u2010\u2011\u2012\u2013\u2014\u2015\u2043\u207b\u208b\u2212\u2500\u2796\u2e3a\u2e3b"
    "\u30fc\ufe58\ufe63",
    " ": "\t\n\r\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200e\u200f\u202f\u205f\u3000\u061c",
    "'": "\u2018\u2019\u02bc\u00b4`\u066c",  # the last is the Arabic thousands separator, which is never a decimal mark
    "*": "†‡∗⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾",
    "¥": "￥",
    "₩": "￦",
    ".": "\u066b",
    "%": "\u066a",
    "△": "▲",
}
FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(ord("!"), ord("~") + 1)}
ARABIC_DIGITS = {zero + digit: str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}  # Persian ones too
FOLDS = FULL_WIDTH | ARABIC_DIGITS | {ord(glyph): plain for plain, glyphs in LOOK_ALIKES.items() for glyph in glyphs}
LETTER = r"[^\W\d_]"


def fold_glyphs(text: str) -> str:
    """One character for one, so that positions hold. Unicode's own NFKC would turn a footnote's ¹ into a digit."""
    is_folded = text.isascii() and text.isprintable() and "`" not in text
    return text if is_folded else text.translate(FOLDS)
