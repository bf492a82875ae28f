"""Plain forms and memos: keys and values, but no field of an invoice."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..canvas import CENTRE, FAMILIES, Font
from ..flow import Flow
from .author import Author, Pair
from .heads import Block, pairs_block, set_rows, title_block
from .pairs import other_pair, own_pair


def form_pair(author: Author) -> Pair:
    rng = author.rng
    if author.chance(0.15):
        return other_pair(author)
    if author.chance(0.13):
        return author.pair(author.key("form_date"), author.some_date())
    key = author.key("form_key") if author.chance(0.4) else author.case(author.phrase(1, rng.choice([2, 2, 5])))
    answers = {
        author.pick(rng.choice(["name", "name", "city", "job", "street", "company"])): 5,
        author.phrase(1, rng.choice([2, 3, 20])): 4,
        f"{author.code('?.|?. ?.|?. ?.')} {author.pick('name').split()[-1]}": 1.5,
        author.code("#|##|###|#.#|.###|##.# mm|##%|## ??|?-###|#####"): 3,
        author.money(author.some_amount(), signed=True): 1,
    }
    return author.pair(key, rng.choices(list(answers), list(answers.values()))[0] * author.chance(0.85))


def filled_blanks(flow: Flow, _: float, author: Author, typed: Font) -> None:
    """Several keys to a line, each followed by a blank on which its value is typed a little off the line."""
    rng, font = flow.rng, flow.font
    ruled, captioned = flow.chance(0.5), flow.chance(0.15)  # a caption is a key under its blank
    for _ in range(rng.randint(2, 6)):
        count = rng.randint(1, max(1, min(4, int(flow.width / 15 / font.size))))
        columns = flow.split([rng.uniform(1, 2) for _ in range(count)], gutter=font.size)
        for column in columns:
            key, value = form_pair(author)
            key, top = key + author.colon * (not captioned), column.y
            start = (
                column.left
                + min(font.width(key) * (not captioned), 0.6 * column.width)
                + rng.uniform(0.4, 3) * font.size
            )
            blank = replace(column, left=start, y=top + rng.uniform(-0.35, 0.2) * font.size)
            blank.text(value, typed)
            column.y = max(blank.y, top + font.size) + 2 if captioned else top
            if ruled:
                flow.canvas.rule(start - 3, column.right, max(blank.y, top + font.size))
            label = replace(column, right=column.right if captioned else start - 2)
            label.text(key, align=CENTRE * captioned)
            column.y = max(label.y, blank.y)
        flow.continue_below(columns)
        flow.skip(0.3, 1.3)


def choices(flow: Flow, _: float, author: Author) -> None:
    """Each option is the key of its tick."""
    rng = flow.rng
    flow.text(author.case(author.phrase(2, 8)) + rng.choice("?:"))
    ticked, empty = rng.choice([("X", ""), ("x", ""), ("[X]", "[ ]"), ("(x)", "( )")])
    abreast, tick_first = rng.randint(1, max(1, min(5, int(flow.width / 10 / flow.font.size)))), flow.chance(0.6)
    for _ in range(rng.randint(1, 2) if abreast > 1 else rng.randint(2, 5)):
        columns = flow.split([1] * abreast, gutter=4)
        for column in columns:
            key, tick = author.pair(author.case(author.phrase(1, 2)), ticked * flow.chance(0.4))
            column.text(" ".join([tick or empty, key][:: 1 if tick_first else -1]))
        flow.continue_below(columns)


def long_answer(flow: Flow, _: float, author: Author, typed: Font) -> None:
    """Prose or a list under its question; each entry of a list is a value."""
    key = author.canvas.mark(author.case(author.phrase(1, 9)), "key")
    flow.text(key + (author.colon or "?"), flow.font.scaled(1, bold=flow.chance(0.4)))
    flow.skip(0, 1)
    texts = [author.pick("name") for _ in range(flow.rng.randint(2, 5))] if flow.chance(0.35) else [author.prose()]
    flow.text(
        "\n".join(author.value(text, None, key) for text in texts),
        typed,
        indent=flow.font.size * flow.rng.uniform(0, 4),
    )


def set_own_form(flow: Flow, author: Author) -> None:
    """A short page of a fine-tune's pairs."""
    rng = flow.rng
    blocks: list[Block] = [title_block(author.case(author.phrase(1, 4)))]
    for _ in range(rng.randint(1, 3)):
        pairs = [(own_pair if author.chance(0.8) else form_pair)(author) for _ in range(rng.randint(3, 9))]
        blocks.append(pairs_block(author, pairs))
    set_rows(flow, blocks, framed=flow.chance(0.2))


def set_form(flow: Flow, author: Author) -> None:
    rng = flow.rng
    author.case = str.upper if flow.chance(0.3) else author.case
    typed = replace(flow.font, family=rng.choice([*FAMILIES, flow.font.family])).scaled(rng.uniform(0.95, 1.2))
    blocks: list[Block] = [title_block(author.key("form") if flow.chance(0.5) else author.case(author.phrase(2, 6)))]
    for _ in range(rng.randint(2, 6)):
        if flow.chance(0.3):
            blocks.append(
                lambda column, _: column.text(author.case(author.phrase(1, 5)), column.font.scaled(1.1, bold=True))
            )
        kinds: list[Block] = [
            pairs_block(author, [form_pair(author) for _ in range(rng.randint(2, 7))]),
            partial(filled_blanks, author=author, typed=typed),
            partial(choices, author=author),
            partial(long_answer, author=author, typed=typed),
            lambda column, _: column.text(author.phrase(10, 50)),
        ]
        blocks += rng.choices(kinds, [5, 5, 1.3, 1.7, 1.5])
    set_rows(flow, blocks, framed=flow.chance(0.2))
