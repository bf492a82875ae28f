"""Finds which rows of a table are the totals of which, by its tree, its roles and its own arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property, partial
from itertools import accumulate
from statistics import multimode

from .check_figures import ZERO, slip_odds, step
from .check_rows import Row, coarseness

# Evidence is counted in digits: 2 means that chance would do as well one time in a hundred.
LEAST_EVIDENCE, LEAST_UNMARKED = 1.3, 2.5  # for a row that is marked as a total or a parent, and for any other
REACH = 60  # rows before the last total that a further one may take in


@dataclass(slots=True)
class ColumnSum:
    miss: Decimal  # the total less the sum of its terms
    slack: Decimal
    size: Decimal  # of the total or its largest term
    terms: int  # that are not zero
    holds: bool

    @property
    def is_held(self) -> bool:
        """A lone term only repeats itself."""
        return self.holds and self.terms > 1

    @property
    def evidence(self) -> float:
        """That the row is meant to be this sum."""
        if not self.is_held:
            return 0.0
        return max(0.0, math.log10(self.size / (2 * abs(self.miss) + self.slack)))


@dataclass(slots=True)
class Group:
    total: Row
    terms: Sequence[Row]
    sums: dict[int, ColumnSum]

    @property
    def evidence(self) -> float:
        return sum({own.size: own.evidence for own in self.sums.values()}.values())  # equal columns count once

    @property
    def slip_evidence(self) -> float:
        return max((self.slip_odds(col) for col in self.missed if self.sums[col].terms > 1), default=0.0)

    def slip_odds(self, col: int) -> float:
        return slip_odds(self.sums[col].miss, self.sums[col].slack, self.total.values[col] or ZERO)

    @property
    def held(self) -> list[int]:
        return [col for col, own in self.sums.items() if own.is_held]

    @property
    def missed(self) -> list[int]:
        return [col for col, own in self.sums.items() if not own.holds]


class RunningSums:
    """One column of the first row, the first two, and so on, against a total."""

    def __init__(self, total: Decimal, values: Sequence[Decimal | None], unit: Decimal) -> None:
        self.total, self.half, self.values = total, step(total) * unit / 2, list[Decimal]()
        for value in values:
            if value is None:  # withheld, or not applicable
                break
            self.values.append(value)
        self.misses = [total - added for added in accumulate(self.values, initial=ZERO)]  # by the number of rows
        self.holding = [count for count, miss in enumerate(self.misses) if abs(miss) < (count + 1) * self.half]

    @cached_property
    def sizes(self) -> list[Decimal]:
        return [*accumulate(map(abs, self.values), max, initial=abs(self.total))]

    @cached_property
    def terms(self) -> list[int]:
        return [*accumulate(map(bool, self.values), initial=0)]

    def slack(self, count: int) -> Decimal:
        return (count + 1) * self.half

    def sum_of(self, count: int) -> ColumnSum:
        miss, slack = self.misses[count], self.slack(count)
        return ColumnSum(miss, slack, self.sizes[count], self.terms[count], abs(miss) < slack)

    def slip_odds(self, count: int) -> float:
        """Of a sum of several terms that misses."""
        if count >= len(self.misses) or self.terms[count] < 2 or abs(self.misses[count]) < self.slack(count):
            return 0.0
        return slip_odds(self.misses[count], self.slack(count), self.total)


def best_group(total: Row, rows: Sequence[Row], unit_of: Callable[[int], Decimal], may_miss: bool) -> Group | None:
    """`rows` run away from the total, up or down. Unless it `may_miss` in every column, one must hold.

    The run that holds in most columns wins, then that with most evidence, then the likeliest slip, then the shortest.
    """
    if len(rows) < 2:
        return None
    columns = {
        col: RunningSums(value, [row.values.get(col, ZERO) for row in rows], unit_of(col))
        for col, value in total.values.items()
        if value is not None
    }

    def sums_of(count: int) -> dict[int, ColumnSum]:
        return {col: own.sum_of(count) for col, own in columns.items() if count < len(own.misses)}

    counts: Sequence[int] = range(2, len(rows) + 1)
    if holding := [count for own in columns.values() for count in own.holding if count > 1]:
        counts = sorted(multimode(holding))
        if len(counts) > 1:
            evidence = {count: Group(total, (), sums_of(count)).evidence for count in counts}
            most = max(evidence.values())
            counts = [count for count in counts if evidence[count] == most]
    elif not may_miss:
        return None
    best = counts[0]
    if len(counts) > 1:
        best = max(counts, key=lambda count: max((own.slip_odds(count) for own in columns.values()), default=0.0))
    return Group(total, rows[:best], sums_of(best))


def is_proven(group: Group | None, least: float) -> bool:
    return bool(group and len(group.held) >= len(group.missed) and group.evidence >= least)


class GroupFinder:
    """Goes down the rows with a stack of those that no total has taken yet, so that nested totals count once."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.unit_of = cache(partial(coarseness, rows))
        self.has_labels = 2 * sum(bool(row.label) for row in rows) > len(rows)
        self.proven: list[Group] = []
        self.unproven: list[Group] = []  # marked totals, with the rows that they seem to close
        self.stack: list[Row] = []
        self.parents: list[Row] = []  # the ancestors of the current row
        self.leading: list[Row] = []  # totals that may stand over their terms
        self.run = 0  # rows on the stack since the last section or total
        for row in rows:
            self.close_parents(row.parent)
            self.add(row, is_last=row is rows[-1])
            self.parents.append(row)
        self.close_parents(None)
        for total in self.leading[:REACH]:
            below = [row for row in self.stack if row.index > total.index]
            self.accept(best_group(total, below, self.unit_of, may_miss=False))

    def accept(self, group: Group | None, least: float = LEAST_EVIDENCE) -> bool:
        if group and is_proven(group, least):
            self.proven.append(group)
            return True
        return False

    def close_parents(self, parent: int | None) -> None:
        """A parent with figures of its own stands for its children, whether or not they are all there."""
        while self.parents and self.parents[-1].index != parent:
            row, children = self.parents.pop(), []
            while row.has_figures and self.stack and self.stack[-1].index > row.index:
                children.append(self.stack.pop())
            if children:
                self.accept(best_group(row, children[::-1], self.unit_of, may_miss=False), LEAST_UNMARKED)
            self.run = max(0, self.run - len(children))

    def add(self, row: Row, is_last: bool) -> None:
        if row.is_aside:
            return
        if not row.has_figures:
            self.run = 0 if row.label else self.run
            return
        if (
            row.is_total and self.run == 1 and row.values.items() <= self.stack[-1].values.items()
        ):  # the total of one row
            self.stack.pop()
            self.run = -1
        elif (
            row.is_total or (row.may_be_total and (row.label or self.has_labels)) or (is_last and not row.is_line_item)
        ):
            reach = len(self.stack) if is_last else self.run + REACH if row.is_total else REACH // 4
            group = best_group(row, self.stack[: -reach - 1 : -1], self.unit_of, may_miss=row.is_total)
            if self.accept(group, LEAST_EVIDENCE if row.is_total else LEAST_UNMARKED):
                assert group
                del self.stack[-len(group.terms) :]
                self.run = -1
            elif row.is_total:
                self.close_unproven(row, group)
        self.stack.append(row)
        self.run += 1

    def close_unproven(self, total: Row, best: Group | None) -> None:
        if best and best.slip_evidence and len(best.terms) >= self.run:
            self.unproven.append(best)
        if self.run > 1:
            del self.stack[-self.run :]
        elif not self.run:
            self.leading.append(total)
        self.run = -1
