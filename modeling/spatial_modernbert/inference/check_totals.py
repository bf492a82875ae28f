"""Totals of child rows, in any table."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from .check_figures import SLIP, ZERO, rounding, shown
from .check_groups import Group, GroupFinder
from .check_outcomes import Outcome, Places
from .check_rows import NOT_ADDITIVE, Row, figure_columns, table_to_rows
from .document import Table
from .plain_text import DIGIT

RULE = "child rows add up to their total"
LEAST_ROWS = 3  # two terms and their total
CLEAR_SLIP = 1.0  # the `slip_odds` that prove a fault where other columns add up


def is_fault(group: Group, col: int, witnesses: int, kinds: Sequence[str]) -> bool:
    """Whether a column that misses was meant to add up.

    `witnesses` are the other totals that hold in that column. `kinds` are the columns' names without their digits.
    """
    own, total = group.sums[col], group.total.values[col] or ZERO
    terms = [row.values.get(col) or ZERO for row in group.terms]
    if not any(terms) or NOT_ADDITIVE.search(group.total.label):
        return False
    deductions = (row.values.get(col) or ZERO for row in group.terms if row.may_subtract)
    if any(abs(own.miss + times * value) < own.slack for value in deductions for times in (1, 2)):
        return False
    odds, is_alone = group.slip_odds(col), len(group.missed) == 1
    if not group.held:
        return is_alone and odds + min(witnesses, 2) / 2 >= SLIP
    if odds >= CLEAR_SLIP:
        return is_alone or len(group.held) >= len(group.missed)
    if not is_alone or not (group.total.is_total or len(group.held) > 1):
        return False
    if min(terms) <= total <= max(terms):  # as an average, a maximum or a change in percent would be
        return odds > 0 and witnesses > 0
    return odds > 0 or (group.total.is_total and (witnesses > 0 or any(kinds[col] == kinds[n] for n in group.held)))


def crossing_rows(rows: Sequence[Row], columns: Sequence[int], col: int) -> list[Row]:
    """Where one column is the sum of the others, the rows that do not add up across; else all of them."""
    for across in (columns[-1], columns[0]) if len(columns) > 2 else ():
        misses = []
        for row in rows:
            parts = [row.values.get(other) or ZERO for other in columns if other != across]
            total = row.values.get(across) or ZERO
            misses += [row] * (abs(total - sum(parts)) >= rounding(total, parts))
        if len(misses) == 1 and len(rows) > 2 and col in misses[0].cells:
            return misses
    return list(rows)


def failure(group: Group, col: int, blamed: Sequence[Row]) -> Outcome:
    total, name = group.total.cells[col], f'"{group.total.label}"' if group.total.label else "their total"
    added = (group.total.values[col] or ZERO) - group.sums[col].miss
    message = f"{len(group.terms)} rows come to {shown(added)}, but {name} is {total.text}."
    return Outcome(RULE, False, [row.cells[col] for row in blamed if col in row.cells], message)


def check_column(found: Sequence[Group], columns: Sequence[int], col: int, kinds: Sequence[str]) -> list[Outcome]:
    groups = [group for group in found if col in group.sums]
    held = [group for group in groups if group.sums[col].is_held]
    faults = [group for group in groups if not group.sums[col].holds and is_fault(group, col, len(held), kinds)]
    outcomes = [
        Outcome(RULE, True, [group.total.cells[col]], f"{len(group.terms)} rows come to {group.total.cells[col].text}.")
        for group in held
    ]
    confirmed = {row for group in held for row in (group.total, *group.terms)} if faults else set()
    # A wrong subtotal misses its own terms, and makes the total that it is part of miss by as much.
    above = {row: group for group in faults for row in group.terms}
    told: set[Row] = set()
    for group in sorted(faults, key=lambda group: group.total not in above):
        if group.total in told:
            continue
        own, outer = group.sums[col], above.get(group.total)
        if outer and abs(own.miss + outer.sums[col].miss) < own.slack + outer.sums[col].slack:
            told.add(outer.total)
            blamed = [group.total]
        else:
            rows = crossing_rows([*group.terms, group.total], columns, col)
            blamed = [row for row in rows if row not in confirmed] or rows
        outcomes.append(failure(group, col, blamed))
    return outcomes


def check_totals(table: Table, names: Sequence[str], places: Places, sums: Collection[object]) -> list[Outcome]:
    """`names` are those of the columns. `sums` are a bill's subtotals and totals, whose own rules know of taxes."""
    columns = figure_columns(table, names) if table.n_rows >= LEAST_ROWS else []
    rows = table_to_rows(table, columns, places) if columns else []
    if len(rows) < LEAST_ROWS:
        return []
    finder = GroupFinder(rows)
    if not (groups := [*finder.proven, *finder.unproven]):
        return []
    for group in groups:
        for col in [col for col in group.sums if group.total.values[col] in sums]:
            del group.sums[col]
    kinds = [DIGIT.sub("", name) for name in names]
    return [outcome for col in columns for outcome in check_column(groups, columns, col, kinds)]
