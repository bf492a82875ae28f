"""Key-value pairs and line items: from the links between words or, for the paper's model, from the tags alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .decode_links import averager, between_groups, cluster, split_by
from .decode_tags import distance
from .field_targets import COLUMN_ROLE, ITEM_ROLE, KEY_ROLE, OTHER_ROLE, VALUE_ROLE
from .grid import FoundTable
from .layout import Layout
from .links import Links
from .names import COLUMN_LABELS, FIELD_LABELS, LABELS
from .page import Array, Page, group_hulls, hull
from .targets import BEGIN, INSIDE, STEPS, split_tags

FIELDS_ONLY, COLUMNS_ONLY = {*FIELD_LABELS} - {*COLUMN_LABELS}, {*COLUMN_LABELS} - {*FIELD_LABELS}
ROW_SUMS = ("amount", "debit", "credit")
LEAST_SPAN_CHANCE, LEAST_KEY_CHANCE = 0.4, 0.4
FAINT = 0.05  # chance below which a label is not even a second guess
FARTHEST_PART = 30  # text heights between two parts of a span or line item, or a key and its value


@dataclass(frozen=True)
class FoundSpan:
    words: list[int]
    label: str | None
    confidence: float
    key: list[int] = field(default_factory=list)
    chances: dict[str, float] = field(default_factory=dict)  # of each label that it might have

    def onto(self, words: Array) -> FoundSpan:
        return replace(self, words=words[self.words].tolist(), key=words[self.key].tolist())


@dataclass
class FoundFields:
    pairs: list[FoundSpan] = field(default_factory=list)
    items: list[list[FoundSpan]] = field(default_factory=list)

    def extend(self, found: FoundFields, words: Array, owned: Array, layout: Layout) -> None:
        """Add what starts at an `owned` word of a window, whose words are `words` on the page."""
        ranks = np.argsort(layout.order)

        def is_owned(spans: list[FoundSpan]) -> bool:
            return owned[min((word for span in spans for word in span.words), key=ranks.__getitem__)]

        self.pairs += [pair.onto(words) for pair in found.pairs if is_owned([pair])]
        self.items += [[part.onto(words) for part in item] for item in found.items if is_owned(item)]


def tags_to_classes(chances: Array) -> Array:
    """[words, tags] to [words, 1 + labels], with O first."""
    return np.hstack([chances[:, :1], chances[:, 1:].reshape(len(chances), -1, len(STEPS)).sum(2)])


def near(chances: Array, boxes: Array, unit: float) -> Array:
    """That far apart, the model's waves can line up by accident."""
    far = boxes[:, 1:2] - boxes[:, 3] > FARTHEST_PART * unit
    return np.where(far | far.T, 0, chances)


def role_of(label: str | None, roles: Array) -> int:
    """The label head and the role head can disagree; a label that only one role can have settles it."""
    if label is None:
        return int(roles.argmax())
    if label in FIELDS_ONLY:
        return VALUE_ROLE
    options = (
        (ITEM_ROLE, COLUMN_ROLE, KEY_ROLE) if label in COLUMNS_ONLY else (VALUE_ROLE, ITEM_ROLE, COLUMN_ROLE, KEY_ROLE)
    )
    return max(options, key=roles.__getitem__)


def spans_to_pairs(spans: list[FoundSpan], roles: Array, keyed: Array) -> list[FoundSpan]:
    """`keyed` is [values, keys] of chances. Only a fine-tune's labels are on keys, or give a value a second key."""
    keyed = keyed * np.isin(roles, (KEY_ROLE, VALUE_ROLE)) * (1 - np.eye(len(spans), dtype=np.float32))
    pairs = []
    for span, role, chances in zip(spans, roles.tolist(), keyed, strict=True):
        is_own = span.label is not None and span.label not in LABELS
        if role == VALUE_ROLE or (role == KEY_ROLE and is_own):
            chances = chances if is_own else chances * (roles == KEY_ROLE)
            best, *others = np.argsort(-chances)[: 1 + is_own].tolist()
            keys = [best] * bool(chances[best] > LEAST_KEY_CHANCE) + [key for key in others if chances[key] > 0.5]
            pairs += [replace(span, key=spans[key].words) for key in keys] or [span]
    return pairs


def parted_at_amounts(parts: list[FoundSpan], page: Page) -> list[list[FoundSpan]]:
    """Sure amounts on different lines are different items, however they are linked: one of them would be lost."""
    tops, reach = [page.boxes[part.words, 1].min() for part in parts], 0.6 * page.text_height
    lines = np.sort(
        [top for part, top in zip(parts, tops, strict=True) if part.label in ROW_SUMS and part.confidence > 0.7]
    )
    starts = lines[1:][np.diff(lines) > reach] - reach
    return [
        [parts[index] for index in group] for group in split_by(np.searchsorted(starts, tops), np.arange(len(parts)))
    ]


def links_to_fields(tags: Array, roles: Array, links: Links, labels: Sequence[str], page: Page) -> FoundFields:
    """`tags` is [words, label tags] and `roles` is [words, ROLES], both of chances."""
    classes, unit = tags_to_classes(tags), page.text_height
    in_span = np.maximum(1 - classes[:, 0], 1 - roles[:, OTHER_ROLE]) - roles[:, COLUMN_ROLE] * classes[:, 0]
    if not len(members := np.flatnonzero((in_span > LEAST_SPAN_CHANCE) & (page.angles % 90 == 0))):
        return FoundFields()
    # A code and a name in one cell are two spans, so words that differ in label hold together less.
    roots = np.sqrt(classes[members])
    alike = np.einsum("ik,jk->ij", roots, roots)  # `@` would wake BLAS threads, which then spin on the other cores
    groups = cluster(near(links("same_span", members) * np.sqrt(alike), page.boxes[members], unit))
    mean, hulls = averager(groups), group_hulls(page.boxes[members], groups)
    spans, span_roles = list[FoundSpan](), np.zeros(len(hulls), int)
    for words, chances, role_chances in zip(
        split_by(groups, members), mean @ classes[members], mean @ roles[members], strict=True
    ):
        best = int(chances.argmax())
        label = labels[best - 1] if best else None
        span_roles[len(spans)] = role = role_of(label, role_chances)
        guesses = {labels[index]: float(chances[index + 1]) for index in np.flatnonzero(chances[1:] > FAINT).tolist()}
        spans.append(
            FoundSpan(words.tolist(), label, float(chances[best] if best else role_chances[role]), chances=guesses)
        )
    keyed = near(between_groups(links("key_value", members), mean), hulls, unit)
    found = FoundFields(spans_to_pairs(spans, span_roles, keyed))
    parts = np.flatnonzero((span_roles == ITEM_ROLE) & [bool(span.label) for span in spans])
    if len(parts):
        same_item = between_groups(links("same_item", members), mean)[np.ix_(parts, parts)]
        items = split_by(cluster(near(same_item, hulls[parts], unit)), parts)
        found.items = [own for item in items for own in parted_at_amounts([spans[part] for part in item], page)]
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
