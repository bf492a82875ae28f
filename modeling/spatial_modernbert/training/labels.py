"""The labels of a training set, against those that the model has or is to gain."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from ..inference.page import InputError
from .sets import Example

LABEL = re.compile(r"[^\s,=](?:[^,=]*[^\s,=])?")


def check_label_names(labels: Iterable[object]) -> None:
    for label in labels:
        if not (isinstance(label, str) and LABEL.fullmatch(label) and label.isprintable()):
            raise InputError(f"{label!r:.60} cannot be a label: that is a name with no comma or equals sign")


def unknown_label_error(places: dict[str, str], known: Collection[str], remedy: str) -> InputError:
    """`places` gives each unknown label the first record that has it."""
    label, place = next(iter(places.items()))
    near = get_close_matches(label.lower(), known, 1, 0.85)
    others = f" Nor are {', '.join(map(repr, [*places][1:]))}." if len(places) > 1 else ""
    guess = f" Did you mean {near[0]!r}?" if near else ""
    return InputError(f"{place}: {label!r} is not one of the model's labels.{guess}{others} {remedy}")


def with_known_labels(examples: Iterable[Example], known: Collection[str]) -> Iterator[Example]:
    for example in examples:
        if unknown := sorted(example.labels - {*known}):
            raise unknown_label_error(dict.fromkeys(unknown, example.name), known, "Map it, or set labels in config")
        yield example
