"""Arranges a document's opening blocks: in rows, each of one to three columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..canvas import CENTRE, LEFT, RIGHT
from ..flow import Flow
from .author import Author, Pair
from .pairs import set_pairs
from .parties import Party, letterhead, party_block

Block = Callable[[Flow, float], None]  # sets itself into a column, with an alignment


def set_row(flow: Flow, columns: Sequence[Sequence[Block]], *, framed: bool = False) -> None:
    rng = flow.rng
    parts = flow.split([rng.uniform(1, 1.4) for _ in columns], gutter=rng.uniform(12, 40))
    for index, (part, blocks) in enumerate(zip(parts, columns, strict=True)):
        last = index == len(columns) - 1
        align = rng.choice(
            [LEFT] * 4 + [CENTRE, RIGHT] if not index and last else [LEFT, LEFT, RIGHT] if last else [LEFT]
        )
        if last and index and not framed and flow.chance(0.35):
            part.left += part.width * rng.uniform(0, 0.3)
        for block in blocks:
            top = part.y
            block(part, LEFT if framed else align)
            if framed and part.y > top:
                flow.canvas.frame(part.left - 4, top - 3, part.right + 4, part.y + 1)
            part.skip(0.7, 2)
    flow.continue_below(parts)
    flow.skip(0, rng.choice([2, 2, 2, 6]))


def set_rows(flow: Flow, blocks: Sequence[Block], *, framed: bool = False) -> None:
    rng, waiting = flow.rng, list(blocks)
    widths = rng.choice([[1], [1, 2, 2], [2, 2, 3], [1, 2, 2, 3], [2]])
    while waiting:
        columns: list[list[Block]] = []
        for _ in range(rng.choice(widths)):
            count = rng.choices([0, 1, 2], [1, 8, 2])[0]
            columns.append(waiting[:count])
            del waiting[:count]
        if any(columns):
            set_row(flow, columns, framed=framed)


def title_block(text: str) -> Block:
    def block(flow: Flow, align: float) -> None:
        flow.text(
            text, flow.font.scaled(flow.rng.uniform(1, 1.5 if len(text) > 25 else 2.4), bold=flow.chance(0.75)), align
        )

    return block


def pairs_block(author: Author, pairs: Sequence[Pair]) -> Block:
    def block(flow: Flow, align: float) -> None:
        if flow.chance(0.1):
            flow.text(author.key("heading"), flow.font.scaled(1, bold=True))
        set_pairs(flow, author, pairs, align)

    return block


def headed_block(author: Author, party: Party, heading: str) -> Block:
    return lambda flow, align: party_block(flow, author, party, heading, align)


def window_block(author: Author, recipient: Party, sender: Party | None) -> Block:
    """An address with no heading, as for an envelope's window, perhaps under the sender's in small type."""

    def block(flow: Flow, _: float) -> None:
        if sender:
            small = flow.font.scaled(flow.rng.uniform(0.5, 0.8))
            line = replace(
                flow, right=min(flow.right, flow.left + 1.25 * small.width(text := sender.in_one_line(author)))
            )
            words, spread = text.split(), small.width(text) < line.width and flow.chance(0.4)
            if spread and flow.has_room:
                flow.canvas.write(words, line.left, line.right, flow.y, small, justify=True)
                flow.skip(1, 1)
            else:
                flow.text(text, small)
            flow.skip(0.2, 1.2)
        address = replace(flow, font=flow.font.scaled(flow.rng.choice([1, 1, 1, 1.15, 1.3])))
        party_block(address, author, recipient, None)
        flow.y = address.y

    return block


def set_head(flow: Flow, author: Author, parties: Sequence[Party], title: Block, blocks: Sequence[Block]) -> None:
    """`parties` are the issuer, the recipient and any others. Without headings, their places tell them apart."""
    rng, (issuer, recipient, *others) = flow.rng, parties
    headed = flow.chance(0.68 if author.language == "en" else 0.45)
    issuer_headed = headed and flow.chance(0.45)
    sender_line = not headed and flow.chance(0.6 if author.language == "de" else 0.25)
    has_letterhead = flow.chance(0.25 if issuer_headed else 0.8 if sender_line else 0.92)
    if headed:
        heading = "addressee" if flow.chance(0.12) else recipient.role
        addresses = [headed_block(author, recipient, heading)]
        if issuer_headed:
            addresses.insert(flow.chance(0.25), headed_block(author, issuer, issuer.role))
    else:
        addresses = [window_block(author, recipient, issuer if sender_line else None)]
    for party in others:  # an agent's or a branch's address may follow the recipient's without a heading
        bare = not headed and party.role == "other_party" and flow.chance(0.6)
        addresses.append(window_block(author, party, None) if bare else headed_block(author, party, party.role))
    rest = addresses
    for block in blocks:
        rest.insert(rng.choice([0, len(rest), rng.randint(0, len(rest))]), block)
    if flow.chance(0.25):  # a slogan, a stamp or a line of the software's
        stray = author.case(author.phrase(1, 6))
        rest.insert(
            rng.randint(0, len(rest)),
            lambda column, align: column.text(stray, column.font.scaled(1, bold=flow.chance(0.5)), align),
        )
    first_pairs = min((rest.index(block) for block in blocks), default=0)
    rest.insert(rng.choice([0, 0, first_pairs, first_pairs, len(rest)]), title)
    if has_letterhead:
        own: list[Block] = [lambda column, align: letterhead(column, author, issuer, align)]
        count = rng.choice([0, 0, 1, 1, 2])
        other, rest = rest[:count], rest[count:]
        if not headed and other and other[0] is not title:  # the recipient stands lower than the letterhead
            other.insert(0, lambda column, _: column.skip(3, 10))
        if flow.chance(0.2):  # under a logo
            own.insert(0, lambda column, _: column.skip(3, 7))
        set_row(flow, [own] if not other and flow.chance(0.6) else rng.sample([own, other], 2))
    set_rows(flow, rest, framed=flow.chance(0.5 if author.crowded else 0.14))
