"""Who sends and who receives: letterheads, address blocks and small print."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from ..canvas import CENTRE, LEFT
from ..flow import Flow
from .author import Author, Pair
from .pairs import SEPARATORS, beside, in_line, other_pair

# A party's role, and the labels of its name, address and tax number.
LABELS: dict[str, tuple[str | None, ...]] = {
    "vendor": ("vendor_name", "vendor_address", "vendor_tax_id"),
    "customer": ("customer_name", "billing_address", "customer_tax_id"),
    "ship_to": (None, "shipping_address", None),
    "other_party": (None, None, None),
}


@dataclass(frozen=True)
class Party:
    role: str
    name: str
    address: list[str]
    tax_id: str

    @classmethod
    def invent(cls, author: Author, role: str, *, person_share: float) -> Party:
        rng, pick = author.rng, author.pick
        name = author.company()
        if author.chance(person_share):
            name = (author.say("salutation") + rng.choice(" \n")) * author.chance(0.25) + pick("name")
        city, code = rng.choice([pick("city"), pick("city"), author.coined_word()]), pick("postcode")
        town = f"{code} {city}"
        if author.language == "en" and author.chance(0.85):
            town = rng.choice([f"{city}, {author.code('??')} {code}", f"{city} {code}", f"{city}\n{code}"])
        elif author.chance(0.1):
            town = author.code("?? |?-|??-") + town
        country = rng.choice([pick("country"), author.code("??")])
        address = [*[author.phrase(1, 3)] * author.chance(0.08), *pick("street").split("\n"), *town.split("\n")]
        address += [country] * author.chance(0.3)
        if author.chance(0.15):
            name, address = name.upper(), [line.upper() for line in address]
        elif author.chance(0.1):
            address = [address[0].lower(), *(line.upper() for line in address[1:])]
        if role != "ship_to" and author.chance(0.06):
            name = f"{author.coined_word()} {author.phrase(1, 1)}\n{name}"
        return cls(role, name.upper() if author.chance(0.15) else name, address, author.tax_id())

    def marked_name(self, author: Author, key: str = "") -> str:
        return author.value(self.name, LABELS[self.role][0], key)

    def marked_address(self, author: Author, separator: str = "\n", key: str = "") -> str:
        return author.value(separator.join(self.address), LABELS[self.role][1], key)

    def tax_pair(self, author: Author, *, named: bool = False) -> Pair:
        """`named` says in the key whose number it is."""
        label = LABELS[self.role][2]
        return author.pair(author.key(label if named and label else "tax_id"), self.tax_id, label)

    def in_one_line(self, author: Author) -> str:
        separator = author.rng.choice(SEPARATORS)
        return self.marked_name(author).replace("\n", " ") + separator + self.marked_address(author, separator)


def contact_pairs(author: Author, count: int) -> list[Pair]:
    kinds = sorted(author.rng.sample(["phone", "phone", "email", "email"], min(count, 4)), reverse=True)
    keyed = author.chance(0.75)
    return [author.pair(author.key(kind), author.pick(kind)) if keyed else ("", author.pick(kind)) for kind in kinds]


def registry_pair(author: Author) -> Pair:
    forms = "#####|########|###/###/#####|### ### ### #####|#############|?#####??Y???######|### ### ###|?????####?"
    return author.pair(author.key("company_id"), author.code(forms))


def bank_pairs(author: Author, holder: Party) -> list[Pair]:
    pair, key = author.pair, author.key
    pairs = [pair(key("bank"), author.bank_name())] * author.chance(0.5)
    pairs += [pair(key("holder"), author.rng.choice([holder.name, author.pick("name")]))] * author.chance(0.25)
    if author.chance(0.7 if author.content.locale in ("en_US", "en_IN") else 0.15):
        pairs.append(pair(key("account_number"), author.code("########|##########|############"), "account_number"))
        pairs.append(pair(key("bank_code"), author.code("##-##-##|#########|### ### ##|????0######")))
        if author.chance(0.6):
            return pairs
    pairs.append(pair(key("iban"), author.iban(), "iban"))
    return pairs + [pair(key("bic"), bic(author), "bic")] * author.chance(0.75)


def bic(author: Author) -> str:
    return author.code("????{DE|FR|NL|GB|ES|IT|US}{??|#?|?#}{|XXX|???|###}")


def set_details(flow: Flow, author: Author, pairs: list[Pair], align: float) -> None:
    if pairs and all(key for key, _ in pairs) and align == LEFT and flow.chance(0.35):
        beside(flow, author, pairs)
    else:
        ends = ["\n"] * 6 + [" - ", ", "] * author.crowded
        flow.text("".join(in_line(author, pair) + flow.rng.choice(ends) for pair in pairs).rstrip(" ,-"), align=align)


def party_block(flow: Flow, author: Author, party: Party, heading: str | None, align: float = LEFT) -> None:
    """`heading` is a term. It is the key of the name or, for a place of delivery, of the address."""
    rng, font, key = flow.rng, flow.font, ""
    flow_in, crowded = flow, bool(heading) and author.crowded
    if heading:
        key = author.canvas.mark(author.key(heading), "key")
        heading_font = font.scaled(rng.uniform(0.85, 1.15), bold=flow.chance(0.75))
        indent = heading_font.width(key + " : ") + font.size * rng.choice([0, 1, 3])
        if align == LEFT and flow.chance(0.22) and indent < 0.45 * flow.width:
            replace(flow).text(key + (author.colon or ":"), heading_font)
            flow_in = replace(flow, left=flow.left + indent)
        else:
            flow.text(key + author.colon * flow.chance(0.7), heading_font, align)
            if flow.chance(0.2):
                flow.canvas.rule(flow.left, flow.right, flow.y)
                flow.y += 3
            flow.y += font.size * rng.choice([0, 0, 0.4, 1])
            if flow.chance(0.16):
                set_details(
                    flow, author, rng.sample([registry_pair(author), other_pair(author)], rng.randint(1, 2)), align
                )
    to_place = party.role == "ship_to"
    person = f"{author.say('attention') * flow.chance(0.6)} {author.pick('name')}"
    second_line = rng.choice(
        [person, author.phrase(1, 3), author.coined_word() + author.code("| ?| ##")]
    ) * flow.chance(0.3)
    if not second_line and flow.chance(0.07):
        flow_in.text(person, align=align)
    if not to_place or flow.chance(0.8):
        name_font = font.scaled(rng.choice([1, 1, 1, 1.15]), bold=flow.chance(0.4))
        flow_in.text(party.marked_name(author, "" if to_place else key), name_font, align)
        flow_in.text(second_line, align=align)
    flow_in.y += font.size * flow.chance(0.12)
    flow_in = replace(flow_in, leading=flow.leading * rng.choice([1] * 14 + [1.9]))
    flow_in.left += font.size * rng.uniform(-3, 3) * (flow_in.left > flow.left + 3 * font.size and flow.chance(0.3))
    flow_in.text(party.marked_address(author, rng.choice(["\n"] * 6 + [", "]), key * to_place), align=align)
    details = contact_pairs(author, rng.choice([0, 0, 0, 1, 2]) + (party.role == "other_party"))
    if flow.chance(0.8 if crowded else 0.4 if heading else 0.15) and (crowded or not to_place):
        ids = [party.tax_pair(author), registry_pair(author), other_pair(author)]
        details += rng.sample(ids[:1] + ids[1:] * flow.chance(0.5), 1) if flow.chance(0.4) else rng.sample(ids, 3)
    if crowded:
        details += [registry_pair(author), other_pair(author), *contact_pairs(author, 2)][: rng.randint(1, 4)]
        rng.shuffle(details)
    flow_in.y += font.size * rng.choice([0, 0, 0.5, 1.2, 2.5]) * bool(details)
    flow_in.leading = flow.leading
    set_details(flow_in, author, details, align)
    flow.y = flow_in.y


def letterhead(flow: Flow, author: Author, party: Party, align: float) -> None:
    rng, font = flow.rng, flow.font
    name_font = font.scaled(rng.choice([1, 1, 1.2, 1.5, rng.uniform(1, 2.4)]), bold=flow.chance(0.65))
    scale = rng.choice([1, 1, 1, 0.85, 0.7])
    flow.text(author.case(author.phrase(1, 3)) * flow.chance(0.04), font.scaled(rng.uniform(0.8, 1.4)), align)
    flow.text(party.marked_name(author), name_font.scaled(scale), align)
    small = replace(flow, font=font.scaled(scale), leading=flow.leading * rng.choice([1, 1, 1, 1.4]))
    if flow.chance(0.15):
        small.text(author.phrase(2, 6), align=align)
    if flow.chance(0.75):
        separator = rng.choice(["\n"] * (1 if flow.width > 300 else 12) + [", ", " - "])
        small.text(party.marked_address(author, separator), align=align)
        details = contact_pairs(author, rng.choice([0, 0, 1, 2, 3]))
        if flow.chance(0.4):
            details += rng.sample([party.tax_pair(author), registry_pair(author)], rng.choice([1, 2, 2]))
            details += bank_pairs(author, party) * (party.role == "vendor" and flow.chance(0.25))
        small.y += font.size * rng.choice([0, 0, 1]) * bool(details)
        set_details(small, author, details, align)
    flow.y = small.y


def small_print(flow: Flow, author: Author, party: Party) -> None:
    """The issuer's particulars at the foot of the page, in columns or run together."""
    rng, foot = flow.rng, max(flow.y + 6, flow.canvas.height - 62)
    flow = replace(
        flow, font=flow.font.scaled(rng.uniform(0.65, 0.95)), y=rng.choice([flow.y + 6, foot, foot]), bottom=math.inf
    )
    if flow.chance(0.5):
        flow.canvas.rule(flow.left, flow.right, flow.y - 3)
    legal = [registry_pair(author) for _ in range(rng.randint(0, 2))] + [party.tax_pair(author)] * flow.chance(0.85)
    legal += [author.pair(author.key("holder"), author.pick("name"))] * flow.chance(0.3)
    rng.shuffle(legal)
    groups = [contact_pairs(author, rng.randint(0, 3)), legal]
    groups += [bank_pairs(author, party)] * (party.role == "vendor" and flow.chance(0.6))
    rng.shuffle(groups)
    lines = [[in_line(author, pair) for pair in group] for group in groups if group]
    if flow.chance(0.45):
        separator, align = rng.choice(SEPARATORS), rng.choice([CENTRE, CENTRE, LEFT])
        own = rng.choice([party.in_one_line(author)] * 3 + [party.marked_address(author, separator)])
        texts = [own] * flow.chance(0.75) + [author.say("filler")] * flow.chance(0.3)
        flow.text(rng.choice(["\n", separator]).join(texts + [separator.join(group) for group in lines]), align=align)
        return
    lines = [[party.marked_name(author), party.marked_address(author)]] * flow.chance(0.75) + lines
    if flow.chance(0.2):
        lines = rng.sample([[], [], [line for group in lines[-2:] for line in group]], 3)
    for column, group in zip(flow.split([1] * max(1, len(lines)), gutter=10), lines, strict=False):
        column.text("\n".join(group))
