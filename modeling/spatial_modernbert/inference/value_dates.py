"""The grammar of a printed date. What only the document can settle is left open."""

from __future__ import annotations

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from .value_glyphs import LETTER, fold_glyphs

# English, German, French, Spanish, Dutch and Italian; scans and capitals often lose the accents.
MONTH_NAMES = [
    "january januar jänner janvier enero januari gennaio jan janv jän ene gen",
    "february februar février fevrier febrero februari febbraio feb febr févr fevr fév fev",
    "march märz maerz marz mars marzo maart mar mär mrz mrt",
    "april avril abril aprile apr avr abr",
    "may mai mayo mei maggio mag",
    "june juni juin junio giugno jun giu",
    "july juli juillet julio luglio jul juil juill lug",
    "august août aout agosto augustus aug aoû ago",
    "september septembre septiembre setiembre settembre sep sept set",
    "october oktober octobre octubre ottobre oct okt ott",
    "november novembre noviembre nov",
    "december dezember décembre decembre diciembre dicembre dec dez déc dic",
]
MONTHS = {name: month for month, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
    montag dienstag mittwoch donnerstag freitag samstag sonntag mo di mi do fr sa so
    lundi mardi mercredi jeudi vendredi samedi dimanche lun mar mer jeu ven sam dim
    lunes martes miércoles jueves viernes sábado domingo mié jue vie sáb dom
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag ma wo vr za zo
    lunedì martedì mercoledì giovedì venerdì sabato domenica gio sab
""".split()
FILLERS = {*WEEKDAYS, *"the at den um uhr le à el a las om uur il alle ore".split()}

START, END = r"(?<!\d)(?<!\d[-/.,])", r"(?![-/.,:]?\d)"
LONG_YEAR = r"(?:19|20|21)\d\d"
# A time may be glued to a long year, but a short year must not be the start of one.
YEAR = rf"(?P<year>{LONG_YEAR}(?:(?![.,/]?\d)|(?=\d\d:\d\d))|\d\d{END})"
DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|ste|[eº°])?"
MONTH = rf"(?<!{LETTER})(?P<month>{'|'.join(MONTHS)})(?!{LETTER})"
GAP = r"(?: (?:of|del?) |[-/.,' ]{0,3})"
FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in [
        rf"{START}(?P<year>{LONG_YEAR})(?P<separator>[-/.])(?P<month>\d\d?)(?P=separator)(?P<day>\d\d?)(?![./]?\d)",
        rf"{START}(?P<first>\d\d?) ?(?P<separator>[-/.]) ?(?P<second>\d\d?) ?(?P=separator) ?{YEAR}",
        rf"{START}{DAY}{GAP}{MONTH}{GAP}{YEAR}",
        rf"{START}(?P<year>{LONG_YEAR}){GAP}{MONTH}{GAP}{DAY}{END}",
        rf"{MONTH}{GAP}{DAY}(?![-/]\d\d?,? {LONG_YEAR}){GAP}{YEAR}",
        rf"{START}(?P<year>{LONG_YEAR})(?P<month>0\d|1[012])(?P<day>\d\d){END}",
        rf"{START}(?P<first>\d\d)(?P<second>\d\d)(?P<year>{LONG_YEAR}){END}",
        rf"{START}{DAY}{GAP}{MONTH}",
        rf"{MONTH}{GAP}{DAY}{END}",
        rf"{START}(?P<first>\d\d?)(?P<separator>[-/.])(?P<second>\d\d?){END}",
    ]
]
DIGIT_FORMS = [form for form in FORMS if MONTH not in form.pattern]
IN_DIGITS = re.compile(r"\d(?: ?[-/.] ?\d|\d{7})")  # each of those holds this
LETTERS, WORD = re.compile(f"{LETTER}+"), re.compile(r"[^\W_]+")
TIME = re.compile(
    r"T?\d\d?(?:[:h]\d\d(?::\d\d(?:\.\d{1,9})?)?|(?:\.\d\d)?(?= ?(?:[ap]\.?m|uhr|uur)\b))"
    r"(?: ?[ap]\.?m\b)?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sde]t)\b)?(?: ?[-+]\d\d:?\d\d)?",
    re.IGNORECASE,
)
LONGEST = 96  # characters; anything longer is prose
PIVOT = 69  # POSIX's: a two-digit year from here on is in the 1900s


class PrintedDate(NamedTuple):
    year: int | None
    month_days: dict[str, tuple[int, int]]
    """The month and day under each order that the calendar allows: "dmy", "mdy", or "fixed" if the form has one."""
    separator: str
    has_short_year: bool
    is_unmistakable: bool
    """Neither a section number such as 1.2.10, nor eight bare digits, nor without a year, nor part of a sentence."""

    def readings(self, years: range = range(0)) -> list[tuple[str, date]]:
        """Each order with the date that it gives. A date without a year is tried in each of `years`."""
        return [
            (order, day)
            for order, month_day in self.month_days.items()
            for year in ([self.year] if self.year else years)
            if (day := calendar_date(year, *month_day))
        ]


def calendar_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def match_date(text: str) -> re.Match[str] | None:
    may_name_month = not (text.isascii() and MONTHS.keys().isdisjoint(LETTERS.findall(text.lower())))
    for form in FORMS if may_name_month else DIGIT_FORMS if IN_DIGITS.search(text) else ():
        if match := form.search(text):
            return match
    return None


@lru_cache(maxsize=2048)
def text_to_date(text: str) -> PrintedDate | None:
    """The date in a text with folded glyphs. Another figure beside it makes it a range or a term, and no date."""
    match = match_date(text) if len(text) <= LONGEST else None
    if match is None:
        return None
    rest = WORD.findall(TIME.sub(" ", f"{text[: match.start()]} {text[match.end() :]}").lower())
    if not all(map(str.isalpha, rest)):
        return None
    parts = match.groupdict("")
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        month_days = {"dmy": (second, first), "mdy": (first, second)}
    else:
        month = parts["month"]
        month_days = {"fixed": (int(month) if month.isdigit() else MONTHS.get(month.casefold(), 0), int(parts["day"]))}
    printed_year, separator = parts.get("year", ""), parts.get("separator", "")
    year, is_short = int(printed_year or 0), len(printed_year) == 2
    if is_short:
        year += 1900 if year >= PIVOT else 2000
    month_days = {order: days for order, days in month_days.items() if calendar_date(year or 2000, *days)}
    is_code = match[0].isdigit() or (is_short and separator in (".", "-") and len(match[0]) < len("dd.mm.yy"))
    is_unmistakable = bool(year) and not is_code and FILLERS.issuperset(rest)
    return PrintedDate(year or None, month_days, separator, is_short, is_unmistakable) if month_days else None


def find_date(text: str) -> tuple[int, int] | None:
    """The range of the date in a text such as "Date:25/12/2018 8:13 PM", without the weekday or time."""
    match = match_date(fold_glyphs(text))
    return match.span() if match else None
