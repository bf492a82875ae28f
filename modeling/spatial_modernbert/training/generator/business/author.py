"""One document's language and habits: how it writes keys, money, dates, names and codes."""

from __future__ import annotations

import re
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from ..canvas import Canvas
from ..content import Content
from .vocabulary import choose, spell, terms

Pair = tuple[str, str]  # a key and its value, both marked

SLOT = re.compile(r"\[(\w+)\]")
SYLLABLES = (
    "{b|c|d|f|g|k|l|m|n|p|r|s|t|v|w|z|br|st|tr|fl|ch|sch|qu|}{a|e|i|o|u|a|e|o|ai|ee|oo|y}{|||n|r|l|x|s|m|t|ck|nd}"
)
NUMBER_FORMS = (
    "####|#####|######|#######|########|#########|##########|###|Y-####|Y/###|Y####|Y-##-###|##-#####|###/Y|00####|"
    "?#######|??-####|??######|?##-##|??/Y/####|???-Y-###|??-Y####/###|???_????##########|######-#|?##############|"
    "Y-????-##|#.###.###|??#####??|????####-####|##|###-###-###"
)
ITEM_CODE_FORMS = (
    "####|#####|######|########|??###|???##|??-####|?####|???-###-??|????_####|??###?#|###.###.##|???_???|????#|"
    "##-####|???|??####-##|???##?"
)
TAX_ID_FORMS = {
    "en_US": "##-#######|#########|US#########",
    "en_GB": "GB#########|GB ### #### ##|### #### ##|IE#######?|## ### ### ###|FR ## ### ### ###",
    "en_IN": "##?????####?#Z?|##?????####?#Z#|###########",
    "de_DE": "DE#########|DE#########|DE ### ### ###|DE #########|ATU########|CHE-###.###.###",
    "fr_FR": "FR###########|FR ## ### ### ###|FR## #########|FR ## #########|FR ### ### ### ##|BE 0###.###.###",
    "nl_NL": "NL#########B##|NL#########B##|NL ####.##.###.B##|BE0#########",
    "es_ES": "?########|?-########|ES?########|########?",
    "it_IT": "###########|IT###########|IT ###########",
}
CURRENCIES = {
    "en_US": "USD $|USD $|USD $|CAD $|AUD $|MYR RM",
    "en_GB": "GBP £|GBP £|EUR €|USD $",
    "en_IN": "INR Rs.|INR Rs",
    "de_DE": "EUR €|EUR €|EUR €|EUR €|CHF Fr.",
}
ENGLISH_DATES = (
    "{B} {d}, {Y}|{b} {d}, {Y}|{d} {B} {Y}|{dd} {b} {Y}|{dd}-{b}-{y}|{dd}-{b}-{Y}|{mm}/{dd}/{Y}|{m}/{d}/{y}|"
    "{m}/{d}/{Y}|{mm}/{dd}/{y}|{d}th {B} {Y}|{B} {d} , {Y}|"
)
COMMON_DATES = "{dd}/{mm}/{Y}|{dd}-{mm}-{Y}|{dd}.{mm}.{Y}|{Y}-{mm}-{dd}|{dd}/{mm}/{y}|{d} {B} {Y}|{dd} {b} {Y}"
DATE_FORMS = {
    "en": ENGLISH_DATES + COMMON_DATES,
    "de": "{dd}.{mm}.{Y}|" * 5 + "{dd}.{mm}.{y}|{d}.{m}.{Y}|{d}. {B} {Y}|{dd}. {B} {Y}|{Y}-{mm}-{dd}",
    "fr": "{dd}/{mm}/{Y}|" * 3 + "{dd} {B} {Y}|{dd} {T} {Y}|" + COMMON_DATES,
    "nl": "{dd}-{mm}-{Y}|{d}-{m}-{Y}|{d} {B} {Y}|" + COMMON_DATES,
    "es": "{dd}/{mm}/{Y}|" * 3 + "{d} de {B} de {Y}|" + COMMON_DATES,
    "it": "{dd}/{mm}/{Y}|" * 3 + COMMON_DATES,
}


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Author:
    def __init__(self, canvas: Canvas, rng: Random, content: Content) -> None:
        self.canvas, self.rng, self.content, self.language = canvas, rng, content, content.locale[:2]
        english = self.language == "en"
        marks = rng.choice([",."] * 6 + ["_.", "_.", "_,"] if english else [".,"] * 4 + [" ,", "_,", "_,", "'.", "_."])
        marks = " ," if self.language == "fr" and self.chance(0.5) else marks
        self.marks = str.maketrans({",": marks[0].strip("_"), ".": marks[1]})
        self.currency, self.sign = choose(CURRENCIES.get(content.locale, "EUR €"), rng).split()
        forms = ["S{}"] * 5 + ["S {}", "S {}", "C {}", "{} C", "{} S"] if english else ["{} S"] * 4 + ["S {}", "{} C"]
        self.money_form = rng.choice([*forms, "{}S"]).replace("S", self.sign).replace("C {", f"{self.currency} {{")
        self.money_form = self.money_form.replace("} C", f"}} {self.currency}")
        self.negative_form = rng.choice(["-{}"] * 6 + ["{}-", "({})", "- {}"])
        self.date_form = rng.choice(DATE_FORMS[self.language].split("|"))
        self.percent_form = rng.choice(["{}%", "{}%", "{} %"])
        self.colon = rng.choice([":", ":", ":", "", "", " :"] + [" :"] * 4 * (self.language == "fr"))
        self.case = rng.choices([str, str.upper, str.title if english else str], [68, 20, 12])[0]
        self.crowded = self.chance(0.16)  # with every reference and identifier that its software knows
        self.today = date(2005, 1, 1) + timedelta(rng.randrange(9000))

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, kind: str) -> str:
        return self.content.pick(self.rng, kind)

    def phrase(self, fewest: int, most: int) -> str:
        return self.content.phrase(self.rng, fewest, most)

    def prose(self, *sentences: str) -> str:
        """A paragraph with stray figures and dates, and the given sentences somewhere in it."""
        strays = [self.some_date(), self.money(self.some_amount(), signed=True), self.code(), self.code("§ ##|## %|#")]
        parts = [
            f"{self.phrase(4, 14)} {self.rng.choice([*strays, '', '', '', ''])}".strip() + "."
            for _ in range(self.rng.randint(1, 4))
        ]
        parts += [*sentences, *[self.say("filler")] * self.chance(0.5)]
        return " ".join(self.rng.sample(parts, len(parts)))

    def say(self, term: str, **facts: str) -> str:
        """A slot that `facts` does not fill gets an unlabelled value of its kind."""
        fillers = {
            "place": lambda: self.pick("city"),
            "person": lambda: self.pick("name"),
            "phone": lambda: self.pick("phone"),
            "date": self.some_date,
            "money": lambda: self.money(self.some_amount(), signed=True),
            "currency": lambda: self.currency,
            "bank": self.bank_name,
        }
        text = spell(self.language, term, self.rng)
        return SLOT.sub(lambda slot: facts[slot[1]] if slot[1] in facts else fillers[slot[1]](), text)

    def key(self, term: str, **facts: str) -> str:
        """Some documents in other languages have English keys, or both."""
        text = self.say(term, **facts)
        if self.language != "en" and self.chance(0.02) and "[" not in (english := spell("en", term, self.rng)):
            text = self.rng.choice([english, f"{text} / {english}"])
        if self.chance(0.06):  # no list of keys is complete
            extra = self.rng.choice([self.coined_word(), self.phrase(1, 2).lower(), self.code("??|???|#|*")])
            text += self.rng.choice([" ({})", " {}", " / {}"]).format(extra)
        return text.upper() if self.chance(0.03) else self.case(text)

    def value(self, text: str, label: str | None, key: str = "") -> str:
        return self.canvas.mark(text, "value", label, key=key)

    def pair(self, key: str, text: str, label: str | None = None) -> Pair:
        key = self.canvas.mark(key, "key")
        return key, self.value(text, label, key)

    def number(self, value: Decimal | int, decimals: int = 2) -> str:
        return f"{abs(value):,.{decimals}f}".translate(self.marks)

    def money(self, amount: Decimal, *, signed: bool = False, decimals: int = 2) -> str:
        """`signed` adds the currency sign."""
        text = self.number(amount, decimals)
        if amount < 0 and not (signed and self.money_form.startswith(f"{self.sign}{{")):
            text, amount = self.negative_form.format(text), -amount
        text = self.money_form.format(text) if signed else text
        return self.negative_form.format(text) if amount < 0 else text

    def percent(self, rate: Decimal, decimals: int = 0, *, bare: bool = False) -> str:
        text = self.number(rate, max(decimals, -int(rate.normalize().as_tuple().exponent)))
        return text if bare else self.percent_form.format(text)

    def some_amount(self, digits: float = 2) -> Decimal:
        amount = Decimal(10 ** self.rng.gauss(digits - 0.3, 0.55))
        whole = Decimal(max(1, round(amount)))
        return cents(self.rng.choice([amount, amount, whole, whole, whole - Decimal("0.01"), whole + Decimal("0.5")]))

    def date(self, days_later: int = 0) -> str:
        day = self.today + timedelta(days_later)
        month = terms(self.language)["months"].split()[day.month - 1]
        numbers = {"d": day.day, "m": day.month, "Y": day.year, "y": f"{day:%y}", "dd": f"{day:%d}", "mm": f"{day:%m}"}
        return self.date_form.format(**numbers, B=month, T=month.title(), b=month[:3])

    def some_date(self) -> str:
        return self.date(self.rng.randint(-60, 60))

    def time(self) -> str:
        return self.code("{0#|1#|#}:{0|1|2|3|4|5}#{|:{0|2|5}#}{||| PM| AM}")

    def code(self, forms: str = NUMBER_FORMS) -> str:
        """# is a digit, ? a capital and Y the year."""
        choices = {"#": "0123456789", "?": "ABCDEFGHIKLMNOPRSTUVWXZ", "Y": [str(self.today.year)]}
        return "".join(self.rng.choice(choices.get(mark, mark)) for mark in choose(forms, self.rng))

    def document_number(self, prefixes: str) -> str:
        prefix = choose(f"{{{prefixes}}}{{|-|-|/}}", self.rng)
        return prefix + self.code("####|######|Y-###|Y/##/####|Y####|#########") if self.chance(0.35) else self.code()

    def tax_id(self) -> str:
        return self.code(TAX_ID_FORMS[self.content.locale])

    def iban(self) -> str:
        text = re.sub(r"\d", lambda _: str(self.rng.randrange(10)), self.pick("iban"))
        remainder = int("".join(str(int(mark, 36)) for mark in text[4:] + text[:2]) + "00") % 97
        text = f"{text[:2]}{98 - remainder:02}{text[4:]}"
        return " ".join(re.findall(".{1,4}", text)) if self.chance(0.55) else text

    def coined_word(self) -> str:
        """Names must be known by their place, so most are new each time."""
        return "".join(choose(SYLLABLES, self.rng) for _ in range(self.rng.choice([2, 2, 3]))).title()

    def company(self) -> str:
        rng = self.rng
        if self.chance(0.2):
            return self.pick("company")
        stems = [
            self.coined_word(),
            self.phrase(1, 1).title(),
            self.pick("name").split()[-1],
            self.phrase(1, 2).title(),
            self.code("??|???"),
        ]
        parts = [*rng.sample(stems, rng.choice([1, 1, 2])), *[self.say("trade")] * self.chance(0.45)]
        rng.shuffle(parts)
        name = " ".join(parts + [self.say("legal_form")] * self.chance(0.6)).replace(" ,", ",")
        return name + choose(".com|.net|.de| 24| 1| A| II| Nord| & Partner", rng) * self.chance(0.07)

    def bank_name(self) -> str:
        return " ".join(
            self.rng.sample([self.say("bank_name"), self.rng.choice([self.pick("city"), self.coined_word()])], 2)
        )

    def product(self) -> str:
        rng = self.rng
        name = rng.choices(
            [
                self.content.product(rng),
                self.phrase(1, 4),
                f"{self.coined_word()} {self.phrase(1, 2)}",
                self.coined_word(),
            ],
            [5 if self.language == "en" else 2, 3, 2, 1],
        )[0]
        name = " ".join(name.split()[: rng.choice([3, 5, 8, 14])])
        name = name.upper() if self.chance(0.1) else name
        name += f" - {self.phrase(1, 3)}" * self.chance(0.1)
        sizes = '##0ml|##0g|# x ##|?#|## GB|##x## cm|0,#l|#|??-###|(##%)|##/####|## kg|Y|(???###)|#.#"|- ?? ##'
        return (name.capitalize() if self.chance(0.4) else name) + f" {self.code(sizes)}" * self.chance(0.3)
