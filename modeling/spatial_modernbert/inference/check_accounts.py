"""A statement's transactions, in runs that each follow on from one opening balance."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .check_bills import is_unbroken
from .check_figures import position
from .check_outcomes import Places
from .document import Document, KeyValue, Span
from .fields import identity
from .join_words import gist


@dataclass(frozen=True)
class Row:
    """A transaction, or a balance that stands alone. `balance` is the one after the movements."""

    movements: dict[str, Span]
    balance: Span | None
    table: int | None

    @property
    def place(self) -> tuple[int, float]:
        return position(self.balance or next(iter(self.movements.values())))


@dataclass
class Account:
    rows: list[Row]
    opening: Span | None = None
    closing: Span | None = None


def items_to_rows(document: Document, places: Places) -> list[Row]:
    rows = []
    for item in document.line_items:
        labels = ("debit", "credit") if item.keys() & {"debit", "credit"} else ("amount",)
        movements = {label: item[label] for label in labels if label in item}
        if span := item.get("balance") or next(iter(movements.values()), None):
            rows.append(Row(movements, item.get("balance"), places.table_of(span)))
    return rows


def with_carried_rows(rows: list[Row], places: Places) -> list[Row]:
    """A balance that is carried over a page break is a row with no movement."""
    columns = {(row.table, home[1].col) for row in rows if row.balance and (home := places.cell_of(row.balance))}
    carried = [
        Row({}, cell, index)
        for index, table in enumerate(places.tables)
        for cell in table.cells
        if (index, cell.col) in columns and table.row_roles[cell.row] == "carried" and not places.is_in_item(cell)
    ]
    return sorted([*rows, *carried], key=lambda row: row.place) if carried else rows


def distinct(pairs: Sequence[KeyValue], label: str) -> list[KeyValue]:
    """The first print of each value, down the pages."""
    ordered = sorted((pair for pair in pairs if pair.label == label), key=position, reverse=True)
    return sorted({identity(pair): pair for pair in ordered}.values(), key=position)


def document_to_accounts(document: Document, places: Places) -> list[Account]:
    """A run ends at a further opening balance, at a missing page, or at a table with another number or title."""
    rows = with_carried_rows(items_to_rows(document, places), places)
    if not any(row.movements for row in rows):
        return []
    pairs, read = document.key_values, {page.page for page in document.pages if not page.error}
    openings = distinct(pairs, "opening_balance")
    starts = [position(pair) for pair in openings[1:]]
    numbers = sorted(position(pair) for label in ("account_number", "iban") for pair in distinct(pairs, label)[1:])
    titles = {None: None} | {index: gist(table.title or "") or None for index, table in enumerate(places.tables)}
    accounts = [Account([rows[0]], next((pair for pair in openings if position(pair) < rows[0].place), None))]
    for before, row in pairwise(rows):
        if (count := bisect(starts, row.place)) > bisect(starts, before.place):
            accounts.append(Account([], openings[count]))
        elif any(page not in read for page in range(before.place[0], row.place[0])) or (
            row.table != before.table
            and (
                bisect(numbers, row.place) > bisect(numbers, before.place)
                or titles[row.table] not in (None, titles[before.table])
            )
        ):
            accounts.append(Account([]))
        accounts[-1].rows.append(row)
    if not is_unbroken(document.pages):
        return accounts
    if len(accounts) == 1:
        return [Account(rows, document.fields.get("opening_balance"), document.fields.get("closing_balance"))]
    heads = [position(account.opening) if account.opening else account.rows[0].place for account in accounts[1:]]
    closings: dict[int, list[KeyValue]] = {}
    for pair in distinct(pairs, "closing_balance"):
        closings.setdefault(bisect(heads, position(pair)), []).append(pair)
    # A summary of all the accounts would put their closing balances in one place.
    if all(len(closings.get(index, ())) == 1 for index in range(len(accounts))):
        for index, account in enumerate(accounts):
            account.closing = closings[index][0]
    elif len(openings) > 1 and position(openings[1]) < rows[0].place:
        accounts[0].opening = None
    return accounts
