"""A field's label or value is changed, or a field is added or removed."""

from __future__ import annotations

from dataclasses import replace

from spatial_modernbert.inference.document import KeyValue
from spatial_modernbert.inference.fields import currency_of
from spatial_modernbert.inference.page import InputError

from .correct_cells import follow_into_cell
from .draft import Draft, is_corrected, mark, nearest, set_text
from .printed import NOWHERE, Place, overlap

NOT_PRINTED = '"{}" was not found on the pages. The downloads have it, but training data will not teach this {}.'


def twins(draft: Draft, pair: KeyValue) -> list[KeyValue]:
    """The pair, and its repeats, as in a letterhead on every page."""
    return [
        own for own in draft.document.key_values if (own.label, own.key, own.text) == (pair.label, pair.key, pair.text)
    ]


def remove_pair(draft: Draft, pair: KeyValue) -> None:
    for twin in twins(draft, pair):
        draft.drop(twin)


def make_field(draft: Draft, pair: KeyValue) -> None:
    """Other values under its label are then wrong, unless they may be another invoice's or account's."""
    rivals = [own for own in draft.document.key_values if own.label == pair.label and own.text != pair.text]
    for rival in rivals:
        is_anothers = draft.first.holds_several and (rival.page != pair.page or is_corrected(rival))
        if not is_anothers and not draft.printed.around(rival, pair.text):
            draft.notes.append(f'"{rival.text}" is no longer labelled {pair.label}.')
            draft.unlabel(rival)
    draft.document.fields[pair.label or ""] = pair


def relabel(draft: Draft, pair: KeyValue, label: str | None) -> None:
    for twin in twins(draft, pair):
        if label is None:
            draft.unlabel(twin)
        else:
            draft.unlabel_cells(twin)
            twin.label = label
            draft.label_cells(twin)
        mark(twin)


def find_elsewhere(draft: Draft, pair: KeyValue, text: str) -> Place | None:
    """A line item's words are no field's."""
    if draft.printed.may_be_misread(pair, text):
        return None
    in_items = {(part.page, word) for part in draft.parts() for word in part.words or ()}
    places = draft.printed.anywhere(text, pair.label)
    free = (place for place in places if in_items.isdisjoint((place.page, word) for word in place.words))
    return nearest(free, pair, [own for own in draft.document.key_values if own.label not in (None, pair.label)])


def move(draft: Draft, pair: KeyValue, text: str, place: Place) -> None:
    """Its key stays behind with the old words, as a pair with no label, and it gets the key of the new ones."""
    pairs = draft.document.key_values
    draft.unlabel_cells(pair)
    if pair.key and sum(overlap(own, pair) and own.label != "currency" for own in pairs) == 1:
        pairs.append(replace(pair, label=None, text=draft.printed.text(pair), added_keys=None))
    there = [own for own in pairs if own is not pair and overlap(own, place) and own.label != "currency"]
    pair.key, pair.key_bbox, pair.key_words = next(
        ((own.key, own.key_bbox, own.key_words) for own in there), (None, None, None)
    )
    set_text(pair, text, place)
    for own in there if pair.label != "currency" else ():
        if own.label in (None, pair.label):
            draft.drop(own)
        else:
            draft.notes.append(
                f"Those words are the {own.label} too. Training data will teach neither while that is so."
            )
    if pair.label != "currency":
        draft.label_cells(pair)
    draft.document.key_values.sort(key=lambda own: (own.page, draft.printed.upright(own)[1]))


def follow_currency(draft: Draft, sign: KeyValue, amount: KeyValue, place: Place | None) -> None:
    """A currency that was taken from an amount is taken from it again, as typed or else as printed."""
    printed = draft.printed.text(place) if place else ""
    new = currency_of(amount) or currency_of(replace(amount, text=printed))
    if new and new.text != sign.text:
        draft.notes.append(f'The currency is now "{new.text}".')
        set_text(sign, new.text, place if new.text in printed else None)


def retext(draft: Draft, pair: KeyValue, text: str, picked: Place | None) -> None:
    if picked and any(overlap(part, picked) for part in draft.parts()):
        raise InputError("Some of those words are in a line item. Remove that item first, or pick others")
    place = picked or draft.printed.around(pair, text) or find_elsewhere(draft, pair, text)
    signs = [own for own in draft.spans_over(pair) if isinstance(own, KeyValue) and own.label == "currency"]
    follow_into_cell(draft, pair, text, place)
    if place is None:
        set_text(pair, text, None)
        draft.notes.append(NOT_PRINTED.format(text, "field"))
    elif overlap(place, pair):
        for own in draft.spans_over(place):
            if own is not pair and own.label in (None, pair.label):
                draft.drop(own)
        draft.unlabel_cells(pair)
        set_text(pair, text, place)
        draft.label_cells(pair)
    else:
        move(draft, pair, text, place)
        draft.notes.append(f"It was found on page {place.page}, and has moved to those words.")
    for sign in signs if pair.label != "currency" else ():
        follow_currency(draft, sign, pair, place)


def correct_pair(draft: Draft, pair: KeyValue | None, label: str | None, text: str, picked: Place | None) -> None:
    """With no `pair`, a field is added. Words that were `picked` on the page give the text."""
    document, text = draft.document, draft.printed.text(picked) if picked else text
    if not text or (pair is None and label is None):
        raise InputError("A field needs a label and a value")
    if pair is None:
        pair = KeyValue(text="", label=label, page=document.pages[0].page, bbox=[*NOWHERE], confidence=1, words=[])
        document.key_values.append(pair)
    if (label, text, picked) == (pair.label, pair.text, None):
        if label:
            make_field(draft, pair)
        return draft.confirm(pair)
    is_chosen = label != pair.label or not pair.text or document.fields.get(label or "") in (None, pair)
    if label != pair.label:
        relabel(draft, pair, label)
    if (text != pair.text or picked) and (label or pair.key):
        retext(draft, pair, text, picked)
    if label and is_chosen:
        make_field(draft, pair)
