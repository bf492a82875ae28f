"""Plain forms and letters: keys and values, but no field of an invoice."""

from __future__ import annotations

from ..flow import Flow
from .author import Author, Pair
from .heads import Block, pairs_block, set_rows, title_block
from .pairs import other_pair


def form_pair(author: Author) -> Pair:
    rng = author.rng
    if author.chance(0.25):
        return other_pair(author)
    if author.chance(0.15):
        return author.pair(author.key("form_date"), author.some_date())
    key = author.key("form_key") if author.chance(0.55) else author.case(author.phrase(1, 5))
    answers = [
        author.pick(rng.choice(["name", "city", "job", "street", "company"])),
        author.phrase(1, rng.choice([3, 20])),
    ]
    answers += [author.code(), author.money(author.some_amount(), signed=True)]
    return author.pair(key, rng.choices(answers, [5, 4, 2, 1])[0] * author.chance(0.88))


def set_form(flow: Flow, author: Author) -> None:
    rng = flow.rng
    blocks: list[Block] = [title_block(author.key("form") if flow.chance(0.6) else author.phrase(2, 6))]
    for _ in range(rng.randint(1, 6)):
        if flow.chance(0.3):
            blocks.append(lambda column, _: column.text(author.phrase(3, 6), column.font.scaled(1.1, bold=True)))
        if flow.chance(0.25):
            blocks.append(lambda column, _: column.text(author.phrase(15, 70)))
        else:
            blocks.append(pairs_block(author, [form_pair(author) for _ in range(rng.randint(2, 7))]))
    set_rows(flow, blocks, framed=flow.chance(0.2))
