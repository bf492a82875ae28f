"""Whether the rows that open a page repeat a table's header, are data, or head a table of their own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from rapidfuzz.fuzz import ratio

from .join_columns import Fit, clash, fit_columns, is_in_order, pair_by_name
from .join_lines import is_entry
from .join_parts import Part, Placed, Row, by_column
from .join_words import DATE, FIGURE, TEXT, YEAR, gist, plain, says_continued

SAME_WIDTH = 0.12  # share of the page
MISREAD = 80  # likeness in percent above which two long words are one word, misread


def header_words(rows: Sequence[Row]) -> Counter[str]:
    texts = (placed.cell.text for row in rows for placed in row.cells)
    return Counter(word for text in texts for word in (gist(text) if says_continued(text) else plain(text)).split())


def is_same_header(rows: Sequence[Row], header: Sequence[Row], beside: set[str]) -> bool:
    """A repeat may leave out an upper row. It may add only words that stood `beside` the header, just outside it."""
    ours, theirs = header_words(rows), header_words(header)
    added, lost = list((ours - theirs).elements()), list((theirs - ours).elements())
    if not ours or not is_in_order(pair_by_name(rows, header)):
        return False
    if "".join(added) == "".join(lost):  # a word that wraps on one page only
        return True
    for word in [word for word in added if word.isalpha() and len(word) > 4]:
        if twin := next((other for other in lost if len(other) == len(word) and ratio(word, other) >= MISREAD), None):
            added.remove(word)
            lost.remove(twin)
    if added:
        return not lost and beside.issuperset(added) and len(added) <= theirs.total()
    return 2 * len(lost) < theirs.total() or ours == header_words(header[-len(rows) :])


def with_header_matched(part: Part, header: Sequence[Row], beside: set[str]) -> Part | None:
    """The part with just those rows as its header that repeat `header`, whatever the model took them for."""
    rows = [*part.header, *part.body]
    wanted = header_words(header)
    counts = [count for count in range(1, min(len(rows), len(header) + 2) + 1) if header]
    counts = [count for count in counts if is_same_header(rows[:count], header, beside)]
    if not counts:
        return None
    count = max(counts, key=lambda count: ((header_words(rows[:count]) & wanted).total(), count == len(part.header)))
    return part if count == len(part.header) else replace(part, header=rows[:count], body=rows[count:]).measured()


def without_header(part: Part) -> Part:
    return replace(part, header=[], body=[*part.header, *part.body]).measured() if part.header else part


def shape(placed: Placed) -> str:
    """Of "(1,204.50)": "9.99"."""
    text = re.sub(r"[^\d.,%/–-]|^\W*-|-\W*$", "", placed.cell.text)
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
            is_year = YEAR.fullmatch(placed.cell.text) and not any(
                YEAR.fullmatch(own.cell.text) for own in columns[col]
            )
            is_unlike = lower.header and shape(placed) not in map(shape, columns[col])
            is_word = placed.sort == TEXT and len(placed.cell.text) > 3  # not "n/a"
            odd += bool(is_word or placed.sort == DATE or (is_year and len(cells) > 1) or is_unlike)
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


def under_same_header(lower: Part, upper: Part, header: Sequence[Row], beside: set[str]) -> Part | None:
    """`lower` with no header but a repeated one. None if it has one of its own, or other columns."""
    if repeated := with_header_matched(lower, header, beside):
        if header_words(repeated.header) == header_words(header):
            return repeated
        # The rows that match may be only the top of a header whose years differ.
        rest = replace(repeated, header=list(takewhile(lambda row: row.role == "header", repeated.body)))
        return None if heads_own_table(rest, upper, fit_columns(repeated, upper).pairs) else repeated
    own, bare = header_words(lower.header), without_header(lower)
    is_variant = own.total() > 1 and 2 * (own & header_words(header)).total() > own.total()
    fit = fit_columns(bare, upper)
    return bare if fits(bare, upper, fit) and not (is_variant or heads_own_table(lower, upper, fit.pairs)) else None
