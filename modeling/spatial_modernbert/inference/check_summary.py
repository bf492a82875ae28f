"""The figures printed among a bill's totals, and the search for those that bridge one sum to the next."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, product

from .check_bills import Bill
from .check_figures import ZERO, percentages, position, readings, shown, step
from .check_outcomes import Places, anchors
from .document import SUM_ROLES, Cell, KeyValue, Span

SUMS = ("subtotal", "total_amount", "amount_due")
CHARGES = ("discount", "shipping")
MOST_CANDIDATES, MOST_TERMS = 9, 3  # any gap could be closed with enough figures
COIN, WHOLE_COIN = Decimal("0.05"), Decimal(100)  # to which cash is rounded; the second in a currency with no cents


@dataclass(frozen=True, eq=False)
class Term:
    span: Span
    value: Decimal

    @property
    def signed(self) -> Decimal:
        """A discount is printed with a minus or without."""
        return -abs(self.value) if self.span.label == "discount" else self.value


def steps_text(terms: Sequence[Term]) -> str:
    return "".join(f" {'-' if term.value < 0 else '+'} {shown(abs(term.value))}" for term in terms)


def is_between(span: Span, first: Span, last: Span) -> bool:
    """Down the page, the lines of both included."""
    top, bottom = sorted((first, last), key=position)
    return (top.page, top.bbox[1]) <= position(span) <= (bottom.page, bottom.bbox[3])


def is_money(term: Term, like: Term) -> bool:
    """A bare whole number among sums with cents is a count or a code."""
    return step(term.value) <= step(like.value) or not term.span.text.isdigit()


def combined(candidates: Sequence[Term], trusts_signs: bool) -> Iterator[tuple[Sequence[Decimal], Sequence[Term]]]:
    """What some of the figures can come to, fewest first. Deductions are printed with a minus or without.

    With `trusts_signs`, a minus or a discount never adds, and shipping never subtracts.
    """

    def ways(term: Term) -> tuple[Decimal, ...]:
        is_sure = trusts_signs and (term.value < 0 or term.span.label in CHARGES)
        return (term.signed,) if is_sure else (term.value, -term.value)

    for count in range(MOST_TERMS + 1):
        for terms in combinations(candidates, count):
            for values in product(*map(ways, terms)):
                yield values, terms
    ordered = sorted(candidates, key=lambda term: position(term.span))
    for first, last in combinations(range(len(ordered) + 1), 2):
        if len(run := tuple(ordered[first:last])) > MOST_TERMS:  # any number, where they follow one another
            yield [term.signed for term in run], run


def loose_figures(bill: Bill, places: Places) -> list[Span]:
    """The pairs and cells that may be sums, taxes or charges, and the discounts that have a line to themselves."""
    pairs = [pair for pair in bill.pairs if pair.label in (None, "tax_amount", *SUMS, *CHARGES)]
    taken = {mark for pair in bill.pairs for mark in anchors(pair)}
    rows = (row for page in bill.pages for row in places.rows_on.get(page, ()))
    cells = [cell for row in rows if not any(map(places.is_in_item, row)) for cell in row if cell.label != "quantity"]
    spans: list[Span] = [*pairs, *(cell for cell in cells if taken.isdisjoint(anchors(cell)))]
    spans = [span for span in spans if not places.is_in_item(span)]
    rebates = [item["discount"] for item in bill.items if "discount" in item and "amount" not in item]
    return sorted(spans + rebates, key=position)


def is_rate(span: Span) -> bool:
    return "%" in span.text or span.label == "tax_rate"


def printed_rates(spans: Sequence[Span]) -> list[Decimal]:
    """Percentages among the totals, in a key or alone. Two equal ones may be the halves of a tax."""
    texts = (f"{span.text} {span.key if isinstance(span, KeyValue) else ''}" for span in spans)
    rates = [rate for text in texts for rate in percentages(text)]
    rates += [rate for span in spans if span.label == "tax_rate" and "%" not in span.text for rate in readings(span)]
    distinct = list(dict.fromkeys(filter(None, rates)))[:MOST_CANDIDATES]
    return distinct + [2 * rate for rate in distinct if rates.count(rate) > 1]


class Summary:
    def __init__(self, bill: Bill, places: Places, figures: Sequence[Span], reading: int) -> None:
        """`reading` picks the larger (-1) or smaller (0) value of all figures that fit both decimal marks."""
        self.bill, self.places, self.reading, self.rates = bill, places, reading, printed_rates(figures)
        terms = (self.term(span) for span in figures if span.value_type == "number" and not is_rate(span))
        self.terms = [term for term in terms if term and term.value]
        self.total = self.field("total_amount") or self.field("amount_due")

    def term(self, span: Span | None) -> Term | None:
        values = sorted(readings(span), key=abs)
        return Term(span, values[self.reading]) if span and values else None

    def field(self, label: str) -> Term | None:
        span = self.bill.fields.get(label)
        return self.term(span) if span and not is_rate(span) else None

    def labelled(self, *labels: str) -> list[Term]:
        return [term for term in self.terms if isinstance(term.span, KeyValue) and term.span.label in labels]

    def terms_of_tax(self) -> list[Term]:
        return [term for term in self.terms if term.span.label == "tax_amount" or "%" in self.places.key_of(term.span)]

    def tax_columns(self) -> list[list[Term]]:
        """The tax at each rate, from each summary of tax."""
        columns: dict[tuple[int | None, int], list[Term]] = {}
        for term in self.terms:
            if isinstance(term.span, Cell) and term.span.label == "tax_amount":
                columns.setdefault((self.places.table_of(term.span), term.span.col), []).append(term)
        return list(columns.values())

    def dropped_rows(self, amounts: Sequence[Span]) -> list[Term]:
        """Amounts in the rows of an item table that look like lines, but are in no item and no pair."""
        homes: dict[int, list[Cell]] = {}
        for table, cell in filter(None, map(self.places.cell_of, amounts)):
            homes.setdefault(table, []).append(cell)
        dropped = []
        for term in self.terms:
            if isinstance(term.span, Cell) and (home := self.places.cell_of(term.span)) and home[0] in homes:
                (table, cell), first, last = home, homes[home[0]][0], homes[home[0]][-1]
                has_price = any(other.label == "unit_price" for other in self.places.row_of(cell))
                is_sum = self.places.tables[table].row_roles[cell.row] in SUM_ROLES
                if cell.col == last.col and not is_sum and (has_price or first.row < cell.row < last.row):
                    dropped.append(term)
        return dropped

    def with_tax(self, net: Decimal, like: Term) -> set[Decimal]:
        """Where only the rate of tax is printed."""
        rates = [] if self.field("tax_amount") else self.rates
        return {round(net * (1 + rate / 100) / step(like.value)) * step(like.value) for rate in rates}

    def candidates(self, start: Span, end: Term, skipped: Sequence[Term] = (), with_sums: bool = False) -> list[Term]:
        """What may lie between two sums: discounts and shipping, then what is printed between them, then the rest."""
        sums = [] if with_sums else [end, *filter(None, map(self.field, SUMS))]
        sizes, spans = {abs(term.value) for term in sums}, {id(span) for span in (start, end.span)}
        spans |= {id(term.span) for term in skipped}
        end_page, end_height = position(end.span)

        def rank(term: Term) -> tuple[bool, bool, int, float]:
            (page, height), is_inside = position(term.span), is_between(term.span, start, end.span)
            return term.span.label not in CHARGES, not is_inside, abs(page - end_page), abs(height - end_height)

        free = (term for term in self.terms if id(term.span) not in spans and abs(term.value) not in sizes)
        return sorted((term for term in free if is_money(term, end)), key=rank)[:MOST_CANDIDATES]

    def bridge(
        self,
        starts: Collection[Decimal],
        end: Term,
        start: Span,
        slack: Decimal,
        skipped: Sequence[Term] = (),
        with_sums: bool = False,
    ) -> list[Term] | None:
        """The fewest figures, signed as they count, that take one of `starts` to within `slack` of `end`; or None."""
        if self.bill.kind == "credit_note":
            starts = {value.copy_sign(end.value) for value in starts}
        rebate = self.bill.fields.get("discount")
        for rate in percentages(rebate.text) if rebate else ():
            net = self.field("subtotal") or end
            starts = {*starts, *(value - base * rate / 100 for value in starts for base in (value, net.value))}
        is_cash = self.bill.kind == "receipt" or "CHF" in getattr(self.bill.fields.get("currency"), "text", "")
        coin = WHOLE_COIN if step(end.value) == 1 and abs(end.value) >= 100 * WHOLE_COIN else COIN
        cash_slack = coin if is_cash and end.span.label != "subtotal" and not end.value % coin else ZERO
        gaps = [end.value - value for value in starts]
        trusts_signs = self.bill.kind != "credit_note" and end.value > 0
        for values, terms in combined(self.candidates(start, end, skipped, with_sums), trusts_signs):
            # Each further figure is a further chance of a match, so long chains must be exact.
            limit = max(slack, cash_slack) if len(terms) < 2 else min(slack, step(end.value))
            change = sum(values, ZERO)
            if any(abs(gap - change) < limit for gap in gaps):
                return [Term(term.span, value) for term, value in zip(terms, values, strict=True)]
        return None
