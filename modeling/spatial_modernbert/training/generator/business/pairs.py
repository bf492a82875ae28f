"""Keys with their values: beside them, above them, boxed or run together. None of these is a table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase, digits

from ..canvas import CENTRE, LEFT, RIGHT
from ..flow import Flow
from .author import Author, Pair

CODE = re.compile(r"[A-Z]\W?\d|\d\W?[A-Z]")
OWN_AMONG_OTHERS, STRANGE_VALUES = 0.25, 0.15
SEPARATORS = [" | ", " - ", " · ", ", ", " • ", " – ", " ", " / "]


def in_line(author: Author, pair: Pair) -> str:
    key, value = pair
    glued = author.colon == ":" and author.chance(0.04)
    return f"{key}{author.colon}{'' if glued else ' '}{value}" if key else value


def run_together(flow: Flow, author: Author, pairs: Sequence[Pair], align: float = LEFT) -> None:
    flow.text(flow.rng.choice(SEPARATORS).join(in_line(author, pair) for pair in pairs), align=align)


def beside(flow: Flow, author: Author, pairs: Sequence[Pair], align: float = LEFT) -> None:
    """Values follow their keys directly, at a tab stop or at the right edge."""
    rng, font = flow.rng, flow.font
    if flow.chance(0.08):
        pairs = [(key.upper(), value) for key, value in pairs]
    key_font = font.scaled(rng.choice([1, 1, 1, 0.85]), bold=flow.chance(0.4))
    value_font = font.scaled(1, bold=not key_font.bold and flow.chance(0.25))
    key_width = max((key_font.width(key + " :") for key, _ in pairs), default=0)
    spare = flow.width - key_width - max((value_font.width(value) for _, value in pairs), default=0)
    gap = font.size * rng.choice([0, 0, 0, rng.uniform(0, 0.8), rng.uniform(0, 0.8), rng.uniform(0, 2)])
    if flow.chance(0.3) or key_width > 0.7 * flow.width:
        for key, value in pairs:
            top, start = flow.y, flow.left + key_font.width(f"{key}{author.colon} ")
            if (
                value
                and align == LEFT
                and key_font.bold
                and start + value_font.width(value) < flow.right
                and flow.has_room
            ):
                flow.canvas.write((key + author.colon).split(), flow.left, start, top, key_font)
                flow.text(value, value_font, indent=start - flow.left)
            else:
                flow.text(in_line(author, (key, value)), align=align)
            flow.y += gap
        return
    space = max(0.4 * font.size, min(spare, font.size * rng.choice([rng.uniform(0.5, 4), rng.uniform(0.5, 14)])))
    left = flow.left + max(0, spare - space) * align
    tab, colon_at_tab = left + key_width + space, bool(author.colon) and flow.chance(0.2)
    right = min(flow.right, flow.right - (spare - space) * (1 - align) * flow.chance(0.6))
    key_align, value_align = rng.choice([LEFT] * 4 + [RIGHT]), rng.choice([LEFT, LEFT, RIGHT])
    ruling = rng.choices(["none", "rows", "boxes", "blanks"], [80, 6, 10, 4])[0]
    for key, value in pairs:
        if not flow.has_room:
            return
        top = flow.y
        flow.canvas.write(
            (key + author.colon * (not colon_at_tab)).split(), left, tab - space, top, key_font, key_align
        )
        values = replace(flow, left=tab, right=max(right, tab + 3 * font.size) + 1)
        values.text(": " * colon_at_tab + value, value_font, LEFT if colon_at_tab else value_align)
        flow.y = max(values.y, top + font.size * flow.leading) + gap + 3 * (ruling != "none")
        if ruling == "boxes":
            flow.canvas.frame(left - 3, top - 2, values.right + 3, flow.y - 2)
            flow.canvas.upright_rule(tab - 2, top - 2, flow.y - 2)
        elif ruling != "none":
            flow.canvas.rule(tab if ruling == "blanks" else left, values.right, flow.y - 2)


def above(flow: Flow, author: Author, pairs: Sequence[Pair], align: float = LEFT) -> None:
    rng, font = flow.rng, flow.font
    key_font = font.scaled(rng.uniform(0.7, 1), bold=flow.chance(0.6))
    value_font = font.scaled(rng.choice([1, 1, 1.2]), bold=not key_font.bold and flow.chance(0.4))
    widest = max((max(0.7 * key_font.width(key), value_font.width(value)) for key, value in pairs), default=1)
    abreast = max(1, min(len(pairs), int(flow.width / (widest + 10)), rng.choice([2, 3, 4, 7, 7])))
    ruling, gap = rng.choice(["none", "none", "boxes", "grid", "shaded"]), font.size * rng.uniform(0, 0.7)
    align = CENTRE if ruling != "none" and flow.chance(0.5) else align if abreast == 1 else LEFT
    colon = author.colon * flow.chance(0.5)
    for start in range(0, len(pairs), abreast):
        row, top = pairs[start : start + abreast], flow.y
        columns = flow.split([1] * (len(row) if ruling != "none" else abreast), gutter=8)[: len(row)]
        for column, (key, _) in zip(columns, row, strict=True):
            column.text(key + colon, key_font, align)
        middle = max(column.y for column in columns)
        for column, (_, value) in zip(columns, row, strict=True):
            column.y = middle + gap + 2 * (ruling != "none")
            column.text(value, value_font, align)
        flow.continue_below(columns)
        flow.y += 4 if ruling != "none" else font.size * 0.7
        for column in columns if ruling in ("boxes", "grid") else ():
            flow.canvas.frame(column.left - 4, top - 2, column.right + 4, flow.y - 2)
        if ruling == "grid":
            flow.canvas.rule(flow.left - 4, flow.right + 4, middle)
        elif ruling == "shaded":
            flow.canvas.shading.append((flow.left - 4, top - 2, flow.right + 4, middle))


def set_pairs(flow: Flow, author: Author, pairs: Sequence[Pair], align: float = LEFT) -> None:
    wide = flow.width > 36 * flow.font.size
    layout = flow.rng.choices([beside, above, run_together], [5, 5, 1.2] if wide else [8, 2.2, 0.3])[0]
    layout(flow, author, pairs, align)


def own_pair(author: Author) -> Pair:
    """A key of the user's, with a value like one of theirs or, so that the key is what counts, like another key's."""
    rng, groups = author.rng, author.content.own_pairs
    key, text, label = rng.choice(group := rng.choice(groups))
    if author.chance(STRANGE_VALUES):
        text = rng.choice(rng.choice(groups)).text
    elif author.chance(0.7):
        text = rng.choice([pair.text for pair in group if pair.label == label])
    if text.isupper() and CODE.search(text) and author.chance(0.5):
        text = re.sub("[A-Z]", lambda _: rng.choice(ascii_uppercase), text)
    elif not any(map(str.isdigit, text)) and author.chance(0.4):
        text = rng.choice([author.pick("name"), author.pick("city"), author.phrase(1, len(text.split()) + 1)])
    text = re.sub(r"(?<=\d)\d", lambda _: rng.choice(digits), text)
    return author.pair(author.case(key) if author.chance(0.5) else key, text, label)


def other_pair(author: Author) -> Pair:
    """A near miss: it looks like a field and is none."""
    rng = author.rng
    if author.content.own_pairs and author.chance(OWN_AMONG_OTHERS):
        return own_pair(author)
    term = rng.choices(["other_code", "other_date", "other_text", "phone", "email", ""], [9, 2, 4, 1, 0.5, 2])[0]
    texts = [author.pick("name"), author.phrase(1, 4), author.code()]
    values = {"other_code": author.code, "other_date": author.some_date}
    value = values[term]() if term in values else author.pick(term) if term in ("phone", "email") else rng.choice(texts)
    return author.pair(author.key(term) if term else author.case(author.phrase(1, 2)), value)
