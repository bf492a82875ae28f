"""The text around a page break: furniture that any page has, or a title, prose or another document's head."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .join_parts import Part, Row, Sheet
from .join_text import Gists, Line, count_words
from .join_words import CARRIED, LEFT_BLANK, NUMBERED_TITLE, PAGE_NUMBER, gist, says_continued
from .plain_text import plain, squeezed

IDENTITIES = ("invoice_number", "po_number", "account_number", "iban", "period_start", "period_end")
MARGIN = 0.11  # share of a page's height that running heads and feet stand in
TITLE_REACH = 4.5  # text heights above its table
NOTE_WORDS = 14  # under a part; more are prose


def carries(line: Line) -> bool:
    return len(line.texts) > 1 and any(CARRIED.fullmatch(plain(text)) for text in line.texts[:2])


def named_pages(lines: Iterable[Line]) -> set[int]:
    """The numbers after "Page"."""
    matches = (PAGE_NUMBER.fullmatch(plain(text)) for line in lines for text in line.texts)
    return {int(match[1]) for match in matches if match}


def page_numbers(lines: Sequence[Line], sheet: Sheet) -> set[int]:
    """After "Page", or alone on the first or last line."""
    ends = (plain(line.text) for line in (*lines[:1], *lines[-1:]) if not MARGIN < line.top / sheet.height < 1 - MARGIN)
    return named_pages(lines) or {int(text) for text in ends if text.isdecimal() and len(text) < 4}


@dataclass(eq=False)
class Chain:
    """A table so far."""

    parts: list[Part]
    first: Sheet
    sheet: Sheet  # of the last part
    earlier_sum: int = 0  # of the last figure of each row, in the parts before that one
    earlier: list[list[Line]] = field(default_factory=list)  # around the last two parts before that one

    def __post_init__(self) -> None:
        self.bottom = self.sheet.bottom_of(self.parts[-1].rows)

    def extend(self, upper: Part, lower: Part, sheet: Sheet) -> None:
        """`upper` takes the place of the last part."""
        self.earlier = [*self.earlier[-1:], self.sheet.lines(upper)]
        self.parts[-1:], self.sheet, self.bottom = [upper, lower], sheet, sheet.bottom_of(lower.rows)

    @property
    def header(self) -> list[Row]:
        return self.parts[0].header

    @cached_property
    def opening_lines(self) -> list[Line]:
        return self.first.lines(self.parts[0])

    @cached_property
    def title_lines(self) -> list[Line]:
        top = self.first.top_of(self.parts[0].rows)
        return [line for line in self.opening_lines if 0 < top - line.top < 2 * TITLE_REACH * self.first.unit]

    def words_beside_header(self) -> set[str]:
        return {word for line in self.title_lines for word in plain(line.text).split()}


class Surroundings:
    """Of a chain's last part and of `lower`, which may go on from it. With no `lower`, all its page counts as above."""

    def __init__(self, chain: Chain, sheet: Sheet, lower: Part | None) -> None:
        self.chain, self.sheet, self.lower, upper = chain, sheet, lower, chain.parts[-1]
        self.upper_bottom = chain.bottom
        self.lower_top = sheet.top_of(lower.rows) if lower else sheet.height
        self.old_lines, self.new_lines = chain.sheet.lines(upper), sheet.lines(lower)
        self.below = [line for line in self.old_lines if line.top + line.height / 2 > self.upper_bottom]
        self.above = [line for line in self.new_lines if line.bottom - line.height / 2 < self.lower_top]
        self.earlier = [*chain.opening_lines * (len(chain.parts) > 1), *(own for page in chain.earlier for own in page)]
        self.seen = Gists([*self.old_lines, *self.earlier])
        sheets = dict.fromkeys((chain.first, chain.sheet))
        pairs = [pair for own in sheets for pair in own.result.pairs if pair.confidence > 0.5]
        self.identities = {(pair.label, squeezed(pair.text)) for pair in pairs if pair.label in IDENTITIES}

    def leave_out(self, lines: Sequence[Line]) -> None:
        """They have become rows."""
        self.below, self.above = ([own for own in side if own not in lines] for side in (self.below, self.above))

    def is_on_next_page(self, text: str) -> bool:
        """In the lower part of it, as the page before has it."""
        lines = (line for line in self.new_lines if line.top >= self.upper_bottom)
        return any(squeezed(text) in squeezed(line.text) for line in lines)

    def is_another_document(self) -> bool:
        if 1 in named_pages(self.new_lines):
            return True
        if not self.identities:
            return False
        old_text, new_text = (
            squeezed(" ".join(line.text for line in lines)) for lines in (self.seen.lines, self.new_lines)
        )
        gone = {label for label, _ in self.identities} - {label for label, text in self.identities if text in new_text}
        return any(
            pair.label in gone
            and pair.confidence > 0.5
            and squeezed(pair.text) not in old_text
            and self.sheet.top((pair.words or [0])[0]) < self.lower_top
            for pair in self.sheet.result.pairs
        )

    def skips_a_page(self) -> bool:
        """By the printed page numbers: a sheet is missing from the file, and its rows with it."""
        old, new = page_numbers(self.old_lines, self.chain.sheet), page_numbers(self.new_lines, self.sheet)
        steps, apart = (
            [after - before for before in old for after in new],
            self.sheet.page.number - self.chain.sheet.page.number,
        )
        return len(steps) == 1 and steps[0] > apart

    def names_the_document(self, line: Line) -> bool:
        return any(len(text) > 3 and text in squeezed(line.text) for _, text in self.identities)

    def is_running_head(self, line: Line) -> bool:
        return bool(PAGE_NUMBER.search(plain(line.text))) or self.names_the_document(line) or carries(line)

    def is_furniture(self, line: Line) -> bool:
        return line.is_among(self.seen) or self.is_running_head(line) or bool(LEFT_BLANK.search(plain(line.text)))

    def after_furniture(self) -> list[Line]:
        """The page's lines from the first that is new. A repeated header is new, as it was in the table."""
        lines = (
            at
            for at, line in enumerate(self.above)
            if carries(line) or not (self.is_furniture(line) or says_continued(line.text))
        )
        return self.above[next(lines, len(self.above)) :]

    def new_below(self) -> Iterator[Line]:
        known = Gists([*self.new_lines, *self.earlier])
        return (line for line in self.below if carries(line) or not line.is_among(known))

    def new_above(self, within: float) -> Iterator[Line]:
        """From the table upwards, as far as the first furniture."""
        for count, line in enumerate(reversed(self.above)):
            is_high = line.bottom < MARGIN * self.sheet.height and self.lower_top - line.bottom > within * line.height
            is_no_row = self.is_furniture(line) or says_continued(line.text) or self.is_in_title(line)
            if not carries(line) and (is_no_row or (is_high and not count)):
                return
            yield line

    def upper_says_continued(self) -> bool:
        texts = [*(text for line in self.below for text in line.texts), *(r.text for r in self.chain.parts[-1].dropped)]
        ends = [row.text for row in self.chain.parts[-1].body[-1:]]
        return any(says_continued(text) and not gist(text) for text in (*texts, *ends))

    def lower_says_continued(self) -> bool:
        """Not in a heading such as "Notes (continued)", which the table's first page has too."""
        rows = [*self.lower.dropped, *self.lower.header, *self.lower.body[:1]] if self.lower else []
        texts = [
            *(text for line in self.above[-3:] for text in line.texts),
            *(own.cell.text for r in rows for own in r.cells),
        ]
        said = {plain(text) for text in texts if says_continued(text)}
        return bool(said and said - {plain(text) for line in self.chain.opening_lines for text in line.texts})

    def has_numbered_title(self) -> bool:
        """ "Table 4", where the table so far is not."""

        def numbers(lines: Iterable[Line]) -> set[str]:
            return {match[0] for line in lines if (match := NUMBERED_TITLE.match(plain(line.text)))}

        own = numbers(self.above)
        return bool(own and own - numbers(self.chain.opening_lines))

    def is_in_title(self, line: Line) -> bool:
        """As the model read it."""
        title = self.lower.table.title if self.lower and self.lower.table else None
        return bool(title and plain(line.text) in plain(title))

    def is_marginal(self, line: Line) -> bool:
        is_modest = not (line.bold or self.is_in_title(line)) and line.height < 1.1 * self.sheet.unit
        is_apart = self.lower_top - line.bottom > 2 * self.sheet.unit
        is_title = any(abs(own.top - line.top) < line.height / 2 for own in self.chain.title_lines)
        return is_modest and is_apart and not is_title and line.bottom < MARGIN * self.sheet.height

    def has_own_title(self) -> bool:
        """A summary on the first page may name every table, so a heading counts as a repeat only in its old place."""
        if self.has_numbered_title():
            return True
        for line in reversed(self.above):
            if says_continued(line.text) and plain(line.text) not in {plain(o.text) for o in self.chain.opening_lines}:
                return False
            if self.lower_top - line.bottom > TITLE_REACH * self.sheet.unit:
                return False
            level = [own for own in self.seen.lines if abs(own.top - line.top) < 2 * line.height]
            is_repeat = line.is_among(Gists([*self.chain.title_lines, *level]))
            if not (is_repeat or self.is_running_head(line) or self.is_marginal(line)):
                return True
        return False

    def has_prose(self) -> bool:
        """Between the parts. Small print at the foot of a page is none."""
        before = self.chain.sheet
        below = [
            line
            for line in self.new_below()
            if line.top < (1 - MARGIN) * before.height
            and (line.height > 0.9 * before.unit or line.top < 0.7 * before.height)
        ]
        above = [line for line in self.above if not (self.is_furniture(line) or self.is_marginal(line))]
        # Under its own number, a document's later pages may have a head that its first has not.
        allowed = 2 * NOTE_WORDS * any(map(self.names_the_document, self.above))
        return count_words(below) > NOTE_WORDS or count_words(above) > allowed
