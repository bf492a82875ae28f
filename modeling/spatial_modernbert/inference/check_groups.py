"""Finds which rows of a table are the totals of which, by its tree, its roles and its own arithmetic."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from .check_figures import ZERO, slip_odds, step
from .check_rows import Row

# Evidence is counted in digits: 2 means that chance would do as well one time in a hundred.
LEAST_EVIDENCE, LEAST_UNMARKED = 1.3, 2.5  # for a row that is marked as a total or a parent, and for any other
REACH = 60  # rows before the last total that a further one may take in


@dataclass(frozen=True)
class ColumnSum:
    miss: Decimal  # the total less the sum of its terms
    slack: Decimal
    size: Decimal  # of the total or its largest term
    terms: int  # that are not zero

    @property
    def holds(self) -> bool:
        return abs(self.miss) < self.slack

    @property
    def evidence(self) -> float:
        """That the row is meant to be this sum. A lone term only repeats itself."""
        if self.terms < 2 or not self.holds:
            return 0.0
        return max(0.0, math.log10(self.size / (2 * abs(self.miss) + self.slack)))


@dataclass(frozen=True)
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
    def merit(self) -> tuple[int, float, float]:
        return sum(own.holds for own in self.sums.values()), self.evidence, self.slip_evidence

    @property
    def held(self) -> list[int]:
        return [col for col, own in self.sums.items() if own.holds and own.terms > 1]

    @property
    def missed(self) -> list[int]:
        return [col for col, own in self.sums.items() if not own.holds]


def runs_to_groups(total: Row, rows: Sequence[Row], units: Mapping[int, Decimal]) -> Iterator[tuple[int, Group]]:
    """The total against the first two rows, the first three, and so on: the count, and a group without its terms."""
    targets = {col: value for col, value in total.values.items() if value is not None}
    states = {col: (ZERO, abs(value), 0) for col, value in targets.items()}
    halves = {col: step(value) * units[col] / 2 for col, value in targets.items()}
    for count, row in enumerate(rows, 1):
        for col in row.values.keys() & states.keys():
            if (value := row.values[col]) is None:  # withheld, or not applicable
                del states[col]
            else:
                added, size, terms = states[col]
                states[col] = added + value, max(size, abs(value)), terms + bool(value)
        if count > 1:
            sums = {
                col: ColumnSum(targets[col] - added, (count + 1) * halves[col], size, terms)
                for col, (added, size, terms) in states.items()
            }
            yield count, Group(total, (), sums)


def best_group(total: Row, rows: Sequence[Row], units: Mapping[int, Decimal]) -> Group | None:
    """`rows` run away from the total, up or down. The shortest of equally good runs wins."""
    count, group = max(runs_to_groups(total, rows, units), key=lambda run: run[1].merit, default=(0, None))
    return group and Group(total, rows[:count], group.sums)


def is_proven(group: Group | None, least: float) -> bool:
    return bool(group and len(group.held) >= len(group.missed) and group.evidence >= least)


class GroupFinder:
    """Goes down the rows with a stack of those that no total has taken yet, so that nested totals count once."""

    def __init__(self, rows: Sequence[Row], units: Mapping[int, Decimal]) -> None:
        self.units, self.has_labels = units, 2 * sum(bool(row.label) for row in rows) > len(rows)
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
            self.accept(best_group(total, [row for row in self.stack if row.index > total.index], units))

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
            self.accept(best_group(row, children[::-1], self.units), LEAST_UNMARKED)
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
            group = best_group(row, self.stack[: -reach - 1 : -1], self.units)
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
