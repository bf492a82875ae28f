"""Key-value pairs and line items: from the links between words or, for the paper's model, from the tags alone."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .clusters import Grouping, cluster
from .decode_links import within_reach
from .decode_tags import distance
from .field_targets import COLUMN_ROLE, ITEM_ROLE, KEY_ROLE, OTHER_ROLE, VALUE_ROLE
from .grid import FoundTable
from .layout import Layout
from .links import Links
from .names import COLUMN_LABELS, COLUMNS_ONLY, FIELDS_ONLY, LABELS
from .page import Array, Page, group_hulls, hull
from .targets import BEGIN, INSIDE, STEPS, split_tags

ROW_SUMS = ("amount", "debit", "credit")
LEAST_SPAN_CHANCE, LEAST_KEY_CHANCE = 0.4, 0.4
FAINT = 0.05  # chance below which a label is not even a second guess
FARTHEST_PART = 30  # text heights between two parts of a span or line item, or a key and its value
LINE_REACH = 0.6  # text heights between the tops of parts on one line


@dataclass(slots=True)
class FoundSpan:
    """Never changed once made, as a FoundCell."""

    words: list[int]
    label: str | None
    confidence: float
    key: list[int] = field(default_factory=list)
    chances: dict[str, float] = field(default_factory=dict)  # of each label that it might have

    def with_words(self, words: list[int], key: list[int]) -> FoundSpan:
        return FoundSpan(words, self.label, self.confidence, key, self.chances)

    def onto(self, words: list[int]) -> FoundSpan:
        return self.with_words([words[word] for word in self.words], [words[word] for word in self.key])


@dataclass
class FoundFields:
    pairs: list[FoundSpan] = field(default_factory=list)
    items: list[list[FoundSpan]] = field(default_factory=list)

    def extend(self, found: FoundFields, words: Array, owned: Array, layout: Layout) -> None:
        """Add what starts at an `owned` word of a window, whose words are `words` on the page."""
        ranks, on_page = layout.ranks.tolist(), words.tolist()

        def is_owned(spans: list[FoundSpan]) -> bool:
            return owned[min([word for span in spans for word in span.words], key=ranks.__getitem__)]

        self.pairs += [pair.onto(on_page) for pair in found.pairs if is_owned([pair])]
        self.items += [[part.onto(on_page) for part in item] for item in found.items if is_owned(item)]


def tags_to_classes(chances: Array) -> Array:
    """[words, tags] to [words, 1 + labels], with O first."""
    return np.hstack([chances[:, :1], sum(chances[:, 1 + step :: len(STEPS)] for step in range(len(STEPS)))])


def near(chances: Array, places: Array) -> Array:
    return within_reach(chances, places[:, 1], places[:, 3], FARTHEST_PART)


def role_of(label: str | None, roles: list[float]) -> int:
    """The label head and the role head can disagree; a label that only one role can have settles it."""
    if label is None:
        return roles.index(max(roles))
    if label in FIELDS_ONLY:
        return VALUE_ROLE
    options = (
        (ITEM_ROLE, COLUMN_ROLE, KEY_ROLE) if label in COLUMNS_ONLY else (VALUE_ROLE, ITEM_ROLE, COLUMN_ROLE, KEY_ROLE)
    )
    return max(options, key=roles.__getitem__)


def spans_to_pairs(spans: list[FoundSpan], roles: Array, keyed: Array) -> list[FoundSpan]:
    """`keyed` is [values, keys] of chances, and is overwritten.

    Only a fine-tune's labels are on keys, or give a value a second key.
    """
    is_key = roles == KEY_ROLE
    keyed *= is_key | (roles == VALUE_ROLE)
    np.fill_diagonal(keyed, 0)
    pairs = []
    for span, role, chances in zip(spans, roles.tolist(), keyed, strict=True):
        is_own = span.label is not None and span.label not in LABELS
        if role == VALUE_ROLE or (role == KEY_ROLE and is_own):
            chances = chances if is_own else chances * is_key
            best, *others = (-chances).argsort(kind="stable")[: 1 + is_own].tolist()
            keys = [best] * bool(chances[best] > LEAST_KEY_CHANCE) + [key for key in others if chances[key] > 0.5]
            pairs += [span.with_words(span.words, spans[key].words) for key in keys] or [span]
    return pairs


def parted_at_amounts(parts: list[FoundSpan], tops: list[float]) -> list[list[FoundSpan]]:
    """Sure amounts on different lines are different items, however they are linked: one of them would be lost."""
    lines = sorted(
        top for part, top in zip(parts, tops, strict=True) if part.label in ROW_SUMS and part.confidence > 0.7
    )
    starts = [lower - LINE_REACH for upper, lower in pairwise(lines) if lower - upper > LINE_REACH]
    items: list[list[FoundSpan]] = [[] for _ in range(len(starts) + 1)]
    for part, top in zip(parts, tops, strict=True):
        items[bisect_left(starts, top)].append(part)
    return items


def groups_to_spans(
    words: list[list[int]], classes: Array, roles: Array, labels: Sequence[str]
) -> tuple[list[FoundSpan], Array]:
    """The spans and their roles. `classes` and `roles` have the mean chances of each group of `words`."""
    guesses: list[dict[str, float]] = [{} for _ in words]
    owners, guessed = (classes[:, 1:] > FAINT).nonzero()
    for owner, label, chance in zip(
        owners.tolist(), guessed.tolist(), classes[owners, guessed + 1].tolist(), strict=True
    ):
        guesses[owner][labels[label]] = chance
    names = [labels[best - 1] if best else None for best in classes.argmax(1).tolist()]
    confidences = np.where(classes.argmax(1), classes.max(1), roles.max(1)).tolist()
    spans = [
        FoundSpan(own, name, confidence, [], chances)
        for own, name, confidence, chances in zip(words, names, confidences, guesses, strict=True)
    ]
    return spans, np.array(list(map(role_of, names, roles.tolist())))


def links_to_fields(tags: Array, roles: Array, links: Links, labels: Sequence[str], page: Page) -> FoundFields:
    """`tags` is [words, label tags] and `roles` is [words, ROLES], both of chances."""
    unlabelled = tags[:, 0]
    in_span = np.maximum(1 - unlabelled, 1 - roles[:, OTHER_ROLE]) - roles[:, COLUMN_ROLE] * unlabelled
    if not len(members := np.flatnonzero((in_span > LEAST_SPAN_CHANCE) & (page.angles % 90 == 0))):
        return FoundFields()
    members = members[np.lexsort(page.places[members, :2].T)]  # so that the order given decides no tie
    classes, places = tags_to_classes(tags[members]), page.places[members]
    # A code and a name in one cell are two spans, so words that differ in label hold together less.
    roots = np.sqrt(classes)
    same_span = links("same_span", members)
    same_span *= np.sqrt(alike := roots @ roots.T, out=alike)
    del alike
    groups = Grouping(cluster(near(same_span, places)))
    del same_span
    hulls = group_hulls(places, groups.groups)
    spans, span_roles = groups_to_spans(
        groups.split(members), groups.means(classes), groups.means(roles[members]), labels
    )
    keyed = near(groups.between(links("key_value", members)), hulls).T
    found = FoundFields(spans_to_pairs(spans, span_roles, keyed))
    del keyed
    if len(parts := np.flatnonzero((span_roles == ITEM_ROLE) & [bool(span.label) for span in spans])):
        same_item = near(groups.between(links("same_item", members)), hulls)
        for item in Grouping(cluster(same_item, parts)).split(parts):
            found.items += parted_at_amounts([spans[part] for part in item], hulls[item, 1].tolist())
    return found


def tags_to_spans(chances: Array, labels: Sequence[str], page: Page, layout: Layout) -> list[FoundSpan]:
    """I goes on from the word before; IB, from the nearest span above that has the label."""
    classes, steps = split_tags(chances.argmax(1))
    runs: list[list[int]] = []
    last: list[int] = []
    for word in layout.order[classes[layout.order] >= 0].tolist():
        box = page.boxes[word]
        if not (
            steps[word] == INSIDE
            and last
            and classes[last[-1]] == classes[word]
            and layout.lines[last[-1]] == layout.lines[word]
        ):
            above = [run for run in runs[-200:] if classes[run[0]] == classes[word] and steps[word] != BEGIN]
            last = min(above, key=lambda run: distance(hull(page.boxes[run]), box), default=[])
            runs += [last] * (not last)
        last.append(word)
    sure = tags_to_classes(chances).max(1)
    return [FoundSpan(run, labels[classes[run[0]]], float(sure[run].mean())) for run in runs]


def tags_to_fields(
    chances: Array, tables: Sequence[FoundTable], labels: Sequence[str], page: Page, layout: Layout
) -> FoundFields:
    """Tags give no keys. A line item is a table's row that names a thing and has a figure."""
    rows = {
        word: (number, cell.rows.start) for number, table in enumerate(tables) for cell in table for word in cell.words
    }
    found, by_row = FoundFields(), dict[tuple[int, int], list[FoundSpan]]()
    for span in tags_to_spans(chances, labels, page, layout):
        if span.label in COLUMN_LABELS and span.words[0] in rows:
            by_row.setdefault(rows[span.words[0]], []).append(span)
        elif span.label not in COLUMNS_ONLY:
            found.pairs.append(span)
    for spans in by_row.values():
        names = {span.label for span in spans}
        with_digits = [
            span for span in spans if any(map(str.isdigit, "".join(page.words[word] for word in span.words)))
        ]
        figures = [span for span in with_digits if span.label != "description"]
        if names & {"description", "item_code", "quantity", "unit_price"} and figures:
            found.items.append(spans)
        elif figures and not names & COLUMNS_ONLY:  # the tax or discount among the totals
            found.pairs += figures
    return found
