"""Running balances, and opening balance + movements = closing balance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product

from .check_accounts import Account, Row, document_to_accounts
from .check_figures import ZERO, number, readings, shown, step
from .check_outcomes import Outcome, Places
from .document import Document, Span

RUNNING_RULE = "each balance is the one before plus the movements"
CLOSING_RULE = "opening balance plus the movements equals the closing balance"
FEW_STEPS = 3  # so few can all fail through one or two wrong figures
MOST_UNSIGNED = 6  # amounts between two balances whose signs are tried


@dataclass(frozen=True)
class Convention:
    """How a statement is to be read. The one under which most steps hold is taken."""

    newest_first: bool
    sign: int  # -1 where the balance is what is owed, as on a card
    debit_sign: int  # -1, unless debits are printed with their own minus
    unsigned: bool  # one column of amounts, which does not say which way they go

    def changes(self, rows: Sequence[Row]) -> list[Decimal]:
        """All that the rows can come to: nothing, if a figure cannot be read."""
        options = []
        for label, span in (movement for row in rows for movement in row.movements.items()):
            values = [value * self.sign * (self.debit_sign if label == "debit" else 1) for value in readings(span)]
            is_open = self.unsigned or (span.value is None and any(map(str.isalpha, span.text)))
            options.append(values + [-value for value in values] * is_open)
        if sum(len(values) > 1 for values in options) > MOST_UNSIGNED:
            return []
        return [sum(values, ZERO) for values in product(*options)]


@dataclass
class Step:
    start: Span
    rows: list[Row]
    end: Span
    miss: Decimal | None = None  # printed less expected; None where it cannot be told
    blamed: list[Span] = field(default_factory=list)

    @property
    def movements(self) -> list[Span]:
        return [span for row in self.rows for span in row.movements.values()]

    def judged(self, convention: Convention) -> Step:
        choices = product(readings(self.start), convention.changes(self.rows), readings(self.end))
        misses = [(end - start - change, step(end)) for start, change, end in choices]
        if not misses:
            return self
        miss, unit = min(misses, key=lambda pair: abs(pair[0]))
        return replace(self, miss=miss if 2 * abs(miss) > unit else ZERO)


def rows_to_steps(rows: Sequence[Row], opening: Span | None, closing: Span | None) -> Iterator[Step]:
    """`rows` are oldest first."""
    start, since = opening, []
    for row in [*rows, Row({}, closing, None)]:
        since.append(row)
        if row.balance and row.balance.value_type == "number":
            if start:
                yield Step(start, since, row.balance)
            start, since = row.balance, []


def best_reading(rows: list[Row], opening: Span | None, closing: Span | None) -> tuple[Convention, list[Step]]:
    values = {label: [number(row.movements.get(label)) or ZERO for row in rows] for label in ("debit", "amount")}
    debit_sign = 1 if sum(value < 0 for value in values["debit"]) > sum(value > 0 for value in values["debit"]) else -1
    may_be_unsigned = any(values["amount"]) and min(values["amount"]) >= 0
    best: tuple[float, Convention, list[Step]] | None = None
    for unsigned, newest_first, sign in product([False, True][: 1 + may_be_unsigned], (False, True), (1, -1)):
        convention = Convention(newest_first, sign, debit_sign, unsigned)
        steps = [
            step.judged(convention) for step in rows_to_steps(rows[:: -1 if newest_first else 1], opening, closing)
        ]
        held = sum(step.miss == 0 for step in steps)
        if best is None or held > best[0]:
            best = held, convention, steps
        if held > FEW_STEPS and held > 0.9 * len(steps):
            break
    assert best
    return best[1:]


def failures(steps: Sequence[Step]) -> list[Step]:
    """The steps that miss, with the figures to blame. A figure that another step confirms is not among them."""
    failed: list[Step] = []
    for index, own in enumerate(steps):
        before, after = steps[index - 1] if index else None, steps[index + 1] if index + 1 < len(steps) else None
        if not own.miss:
            continue
        if before and failed and failed[-1] is before and before.miss == -own.miss:
            before.blamed = [own.start]  # a wrong balance breaks the step to it and the step from it
            continue
        own.blamed = [own.start] * (not before or before.miss != 0) + own.movements
        own.blamed += [own.end] * (not after or after.miss != 0 or not own.movements)
        failed.append(own)
    return failed


def step_text(own: Step) -> str:
    texts = [span.text for span in own.movements]
    movements = f" with {', '.join(texts) if len(texts) <= FEW_STEPS else f'{len(texts)} movements'}"
    if not texts:
        return f"The balance {own.start.text} is followed by {own.end.text}, with no movement between."
    if not own.miss:
        return f"{own.start.text}{movements} comes to {own.end.text}."
    expected = readings(own.end)[0] - own.miss
    return f"{own.start.text}{movements} comes to {shown(expected)}, but the balance is {own.end.text}."


def check_account(account: Account, is_statement: bool) -> list[Outcome]:
    rows, opening, closing = account.rows, account.opening, account.closing
    convention, steps = best_reading(rows, opening, closing)
    held, failed = [own for own in steps if own.miss == 0], failures(steps)
    # A list of open items has a balance on each row too, but no running one.
    if not is_statement and (len(held) < 2 or len(held) < len(failed)):
        return []
    if not held and len(failed) > FEW_STEPS:
        return [
            Outcome(RUNNING_RULE, False, failed[0].blamed, f"{step_text(failed[0])} No other balance follows either.")
        ]
    outcomes = []
    whole = Step(opening, rows, closing).judged(convention) if opening and closing else None
    if whole and whole.miss == 0:
        outcomes.append(Outcome(CLOSING_RULE, True, [whole.start, whole.end], step_text(whole)))
    if any(row.balance for row in rows):
        outcomes += [Outcome(RUNNING_RULE, True, [own.end], step_text(own)) for own in held]
    for own in failed:
        # Each fault is told once: a step inside the statement is enough to explain a wrong closing balance.
        is_end = whole and whole.miss and (own.start is opening or own.end is closing)
        outcomes.append(Outcome(CLOSING_RULE if is_end else RUNNING_RULE, False, own.blamed, step_text(own)))
    return outcomes


def check_balances(document: Document, places: Places) -> list[Outcome]:
    is_statement = document.document_type == "bank_statement"
    if not (is_statement or any("balance" in item for item in document.line_items)):
        return []
    accounts = document_to_accounts(document, places)
    return [outcome for account in accounts for outcome in check_account(account, is_statement)]
