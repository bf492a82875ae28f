"""The grammar of notes on scale and currency, such as "in millions of euros" and "£'000"."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from .value_glyphs import LETTER, fold_glyphs
from .value_numbers import CODES, CURRENCY

# The first is the word, which counts after "in" or at the start of a note. The second counts beside a currency.
SCALES = {
    "thousands": (r"thousands?|tausend|tsd|milliers|miles(?= de)|migliaia|duizend(?:tallen)?|'?000'?s", r"k|t|'?000"),
    "millions": (r"millions?|millionen|mio|millones|milioni|miljoen(?:en)?|mln", r"m|mm|mn|mil"),
    "billions": (r"billions?|milliarden?|milliards?|mrd|miles de millones|miliardi|miljard(?:en)?", r"bn?|md"),
    "trillions": (r"trillions?|billionen", r"tn"),
    "lakhs": (r"lakhs?|lacs", r"lac"),
    "crores": (r"crores?", r"cr"),
}
CURRENCY_NAMES = {
    "USD": r"(?:u\.? ?s\.?|united states)[ -]?dollars?",
    "CAD": r"canadian dollars?",
    "AUD": r"australian dollars?",
    "NZD": r"new zealand dollars?",
    "SGD": r"singapore dollars?",
    "HKD": r"hong kong dollars?",
    "EUR": r"euro'?s?|eur",
    "GBP": r"(?:pounds? )?sterling",
    "INR": r"indian rupees?",
    "JPY": r"(?:japanese )?yen",
    "CHF": r"swiss francs?",
    "$": r"dollars",  # of which country, the note does not say
}
SIGN_CODES = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "U.S.$": "USD", "CA$": "CAD", "AU$": "AUD", "A$": "AUD"}
SIGN_CODES |= {"HK$": "HKD", "NZ$": "NZD", "SG$": "SGD", "S$": "SGD", "EURO": "EUR", "EUROS": "EUR"}

SIGN = rf"(?-i:(?:US|U\.S\.|AU|CA|HK|NZ|SG|[ACRS])?[$€£¥₹]|Rs\.?|{'|'.join(CODES)})"
NAME = "|".join(CURRENCY_NAMES.values())
BEFORE_WORD = rf"(?:\b(?:in|en|nearest)\s|^\W*|[(,]\s?|{SIGN}[ ']?)(?:(?:{SIGN}|{NAME}) ?)?"
ZEROS = r"|(?<![\d,.])\(?'000\b|\(000\)|(?<!\d )\b(?:x|in)\s?(?:€ ?)?1[., ]?000\b(?![.,]\d)"
# The grammars are slow to run and to compile, and these rule out nearly every text. The first three read lower case.
MAY_NAME_SCALE = re.compile("mil|illi|ous|aus|tsd|migl|duiz|000|mio|mln|mrd|la[kc]|cro")
SCALE_WORDS = {scale: re.compile(word + "|000" * (scale == "thousands")) for scale, (word, _) in SCALES.items()}
MAY_NAME_CURRENCY = re.compile("dollar|eur|sterling|rupee|yen|franc")
MAY_HAVE_SIGN = re.compile("[$€£¥₹]|Rs|[A-Z]{3}")
SHORT = f"(?i:{'|'.join(short for _, short in SCALES.values())})"
MAY_HAVE_SHORT = re.compile(rf"(?:{MAY_HAVE_SIGN.pattern})\.? ?{SHORT}(?!\w)|(?<!\w){SHORT} ?[$€£¥₹A-Z]")
# What must follow a scale outside brackets, or it is a name or prose: "Thousand Oaks", "in millions of homes".
NOTE_END = re.compile(
    rf"\.?\s*(?:$|[,;:()]|(?:except|unless|restated)\b|(?:(?:of|de|di|van) |d')?(?:\w+ ){{0,2}}"
    rf"(?:{SIGN}|(?:{NAME})\b))",
    re.IGNORECASE,
)
OF_SHARES = re.compile(r"\b(?:shares?|units|options|employees|headcount)(?: \w+){0,2} ?$", re.IGNORECASE)
MONEY = re.compile(rf"{SIGN}|\b(?:{NAME})\b", re.IGNORECASE)
NAMED_CURRENCY = re.compile(
    rf"(?:^\W*|[(,]\s?|\b(?:in|en|of|de|di|{'|'.join(word for word, _ in SCALES.values())})\.? |d')"
    rf"(?:{'|'.join(f'({name})' for name in CURRENCY_NAMES.values())})\b"
    r"(?! (?!in\b|except|unless|and\b|per\b|[mb]illion)\w)",
    re.IGNORECASE,
)
SIGN_IN_NOTE = re.compile(rf"(?<!{LETTER})[TkM]?({SIGN})(?:[mMk]|bn)?(?!{LETTER})|([$€£¥₹])")
SIGN_ON_FIGURE = re.compile(CURRENCY)
STATED_CURRENCY = re.compile(
    rf"(?:^\W*|\(|\b(?:amounts|prices|figures|values|stated|expressed|beträge|preise|montants) (?:are )?)(?:in|en) "
    rf"(?:{SIGN}|{NAME})(?!{LETTER}| ?\d)",
    re.IGNORECASE,
)
NONZERO_DIGITS = frozenset("123456789")
BRACKETED = re.compile(r"\([^()]*(?:\)|$)")


@cache
def scale_grammar(scale: str) -> re.Pattern[str]:
    word, short = SCALES[scale]
    return re.compile(
        rf"{BEFORE_WORD}(?:{word})(?!{LETTER})|{SIGN} ?(?:{short})(?![\w*-]|[.,]\d)"
        rf"|(?<![\w.,])(?<!\d )(?:{short}) ?{SIGN}(?!{LETTER}| ?\d)" + ZEROS * (scale == "thousands"),
        re.IGNORECASE,
    )


def possible_scales(plain: str) -> list[str]:
    if MAY_HAVE_SIGN.search(plain) and MAY_HAVE_SHORT.search(plain):
        return list(SCALES)
    lower = plain.lower()
    return [scale for scale, word in SCALE_WORDS.items() if word.search(lower)] if MAY_NAME_SCALE.search(lower) else []


@lru_cache(maxsize=4096)
def text_to_scale(text: str, *, is_prose: bool = False) -> tuple[str, str] | None:
    """The scale that a text names, with the note that names it: the bracket around it, or else the whole text.

    Of several it is the first that is not for shares alone. Prose may speak of "millions of" anything.
    """
    plain, found = fold_glyphs(text), []
    for scale in possible_scales(plain):
        for match in scale_grammar(scale).finditer(plain):
            bracket = next((own for own in BRACKETED.finditer(text) if own.start() < match.end() <= own.end()), None)
            ends_note = NOTE_END.match(plain, match.end()) or (not is_prose and plain.startswith(" of ", match.end()))
            ends_amount = is_prose and match[0] in ("thousand", "million", "billion")  # "$5" ended the line before
            if bracket or (ends_note and not ends_amount):
                subject = re.split(r"[,;(]", plain[: match.start()])[-1]
                of_shares = bool(OF_SHARES.search(subject)) and not MONEY.search(subject)
                found.append(
                    (of_shares, match.start(), -match.end(), scale, bracket[0].strip("() ") if bracket else text)
                )
    return min(found)[3:] if found else None


def sign_to_currency(sign: str) -> str:
    """An ISO code where the sign settles it, or else the sign as printed."""
    return SIGN_CODES.get(upper := sign.upper(), upper if upper in CODES else sign)


def figure_to_currency(text: str) -> str | None:
    is_bare = (text[:1].isdigit() and text[-1:].isdigit()) or not text.strip("0123456789.,()-–— ")
    sign = None if is_bare else SIGN_ON_FIGURE.search(fold_glyphs(text))
    return sign and sign_to_currency(sign[0])


@lru_cache(maxsize=4096)
def note_to_currency(text: str) -> str | None:
    """A name counts only as a unit does, and so not in "Sterling Bank" or "Euro area"."""
    plain = fold_glyphs(text)
    if MAY_NAME_CURRENCY.search(plain.lower()) and (named := NAMED_CURRENCY.search(plain)):
        return list(CURRENCY_NAMES)[(named.lastindex or 1) - 1]
    sign = MAY_HAVE_SIGN.search(plain) and SIGN_IN_NOTE.search(plain)
    return sign and sign_to_currency(sign[1] or sign[2])


def prose_to_currency(text: str) -> str | None:
    plain = fold_glyphs(text)
    may_name = MAY_HAVE_SIGN.search(plain) or MAY_NAME_CURRENCY.search(plain.lower())
    stated = may_name and STATED_CURRENCY.search(plain)
    return stated and note_to_currency(stated[0])


def is_bare_unit(text: str) -> bool:
    """Such as "£'000", which has the look of a figure."""
    return len(text) < 10 and NONZERO_DIGITS.isdisjoint(text) and text_to_scale(text) is not None
