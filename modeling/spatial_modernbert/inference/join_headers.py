"""Whether the rows that open a page repeat a table's header, are data, or head a table of their own."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from .join_columns import Fit, clash, fit_columns, is_in_order, pair_by_name
from .join_lines import is_entry
from .join_parts import Part, Row, by_column
from .join_words import DATE, FIGURE, TEXT, YEAR, gist, says_continued
from .plain_text import plain

SAME_WIDTH = 0.12  # share of the page
MISREAD = 80  # likeness in percent above which two long words are one word, misread

Beside = Callable[[], set[str]]  # gives the words that stood beside a header, just outside it


@lru_cache(maxsize=1024)
def heading_words(text: str) -> list[str]:
    return (gist(text) if says_continued(text) else plain(text)).split()


def header_words(rows: Sequence[Row]) -> list[str]:
    return [word for row in rows for placed in row.cells for word in heading_words(placed.cell.text)]


def differences(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """The words that only we have, and those that only they have."""
    added, lost = [], [*theirs]
    for word in ours:
        if word in lost:
            lost.remove(word)
        else:
            added.append(word)
    return added, lost


def count_shared(ours: list[str], theirs: list[str]) -> int:
    return len(ours) - len(differences(ours, theirs)[0])


@lru_cache(maxsize=1024)
def is_misread(word: str, other: str) -> bool:
    from rapidfuzz.fuzz import ratio  # slow to import, and a document of one page never needs it

    return ratio(word, other) >= MISREAD


def header_lengths(rows: Sequence[Row], header: Sequence[Row], beside: Beside) -> list[int]:
    """Each number of opening rows that repeats the header."""
    ours, theirs, counts = list[str](), header_words(header), []
    for count, row in enumerate(rows, 1):
        ours += header_words([row])
        if has_same_words(ours, theirs, header[-count:], beside) and is_in_order(pair_by_name(rows[:count], header)):
            counts.append(count)
    return counts


def has_same_words(ours: list[str], theirs: list[str], their_end: Sequence[Row], beside: Beside) -> bool:
    """A repeat may leave out an upper row. It may add only words that stood `beside` the header."""
    if not ours:
        return False
    added, lost = differences(ours, theirs)
    may_be_misread = [word for word in added if len(word) > 4 and word.isalpha()]
    if len(may_be_misread) < min(len(added), len(lost)) and len("".join(added)) != len("".join(lost)):
        return False
    added, lost = sorted(added, key=ours.index), sorted(lost, key=theirs.index)
    if "".join(added) == "".join(lost):  # a word that wraps on one page only
        return True
    for word in sorted(may_be_misread, key=ours.index):
        if twin := next((other for other in lost if len(other) == len(word) and is_misread(word, other)), None):
            added.remove(word)
            lost.remove(twin)
    if added:
        return not lost and len(added) <= len(theirs) and beside().issuperset(added)
    return 2 * len(lost) < len(theirs) or sorted(ours) == sorted(header_words(their_end))


def with_header_matched(part: Part, header: Sequence[Row], beside: Beside) -> Part | None:
    """The part with just those rows as its header that repeat `header`, whatever the model took them for."""
    rows = part.rows
    if not (header and (counts := header_lengths(rows[: len(header) + 2], header, beside))):
        return None
    wanted = header_words(header)
    count = max(counts, key=lambda count: (count_shared(header_words(rows[:count]), wanted), count == len(part.header)))
    return part if count == len(part.header) else part.with_rows(rows[:count], rows[count:])


@lru_cache(maxsize=1024)
def shape(text: str) -> str:
    """Of "(1,204.50)": "9.99"."""
    text = re.sub(r"[^\d.,%/–-]|^\W*-|-\W*$", "", text)
    return re.sub(r"^9(?:9|[.,](?=999))*", "9", re.sub(r"\d", "9", text))


def heads_own_table(lower: Part, upper: Part, pairs: dict[int, int]) -> bool:
    """Whether `lower` opens with a header. `pairs` lead from its columns to those of `upper`."""
    sorts, columns = {lane.col: lane.sort for lane in upper.lanes}, by_column(upper.body)
    if FIGURE not in sorts.values() and DATE not in sorts.values():
        return bool(lower.header)  # among text alone, only the model can tell
    opening = len(list(takewhile(lambda row: len(row.cells) == 1, lower.body[:4])))  # a title may be in the table
    for row in lower.header or lower.body[: opening + 1]:
        cells = [(own, pairs[own.cell.col]) for own in row.cells if sorts.get(pairs.get(own.cell.col, -1)) == FIGURE]
        odd = 0
        for placed, col in cells:
            text, column = placed.cell.text, [own.cell.text for own in columns.get(col, ())]
            odd += bool(
                (placed.sort == TEXT and len(text) > 3)  # not "n/a"
                or placed.sort == DATE
                or (len(cells) > 1 and YEAR.fullmatch(text) and not any(map(YEAR.fullmatch, column)))
                or (lower.header and column and shape(text) not in map(shape, column))
            )
        if 2 * odd > len(cells) or (lower.header and not row.is_wordy and not cells):
            return True
    return False


def fits(lower: Part, upper: Part, fit: Fit) -> bool:
    """For a part with no header to go by."""
    theirs = {lane.col: lane for lane in upper.lanes}
    pairs = [(lane, theirs[fit.pairs[lane.col]]) for lane in lower.lanes if lane.col in fit.pairs]
    clashes, unpaired = sum(clash(*pair) for pair in pairs), len(lower.lanes) - len(pairs)
    lacking = [lane for lane in upper.lanes if lane.fill > 0.9 and lane.col not in fit.pairs.values()]
    # One may have been merged with its neighbour; but with a shift as well, any two tables would line up.
    if len(lacking) > (abs(fit.shift) < lower.unit) and any(is_entry(row) for row in lower.body):
        return False
    if fit.is_rigid:
        return len(pairs) >= 2 and clashes <= len(pairs) // 4 and unpaired <= max(1, len(pairs) // 3)
    widths = [part.lanes[-1].right - part.lanes[0].left for part in (lower, upper)]
    is_alike = abs(len(lower.lanes) - len(upper.lanes)) <= 1 and abs(widths[0] - widths[1]) < SAME_WIDTH
    return len(pairs) >= 3 and not clashes and is_alike


def under_same_header(lower: Part, upper: Part, header: Sequence[Row], beside: Beside) -> Part | None:
    """`lower` with no header but a repeated one. None if it has one of its own, or other columns."""
    if repeated := with_header_matched(lower, header, beside):
        if sorted(header_words(repeated.header)) == sorted(header_words(header)):
            return repeated
        # The rows that match may be only the top of a header whose years differ.
        rest = replace(repeated, header=list(takewhile(lambda row: row.role == "header", repeated.body)))
        return None if heads_own_table(rest, upper, fit_columns(repeated, upper).pairs) else repeated
    own = header_words(lower.header)
    if len(own) > 1 and 2 * count_shared(own, header_words(header)) > len(own):
        return None  # a variant of the header, as for other years
    bare = lower.with_rows([], lower.rows) if lower.header else lower
    fit = fit_columns(bare, upper)
    return bare if fits(bare, upper, fit) and not heads_own_table(lower, upper, fit.pairs) else None
