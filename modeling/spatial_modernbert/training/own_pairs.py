"""The keys and values of a user's documents, for the generator to set again in other layouts.

Twenty documents show a new field in twenty places. Set among other pairs, a thousand ways, it is learnt by its key.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from random import Random

from ..inference.names import LABELS
from .annotated import AnnotatedPage, Record, letters
from .generator.business import LOCALES
from .generator.business.vocabulary import spell, terms
from .generator.content import OwnPair

LONGEST_KEY, LONGEST_VALUE = 60, 100  # characters
LEAST_AGREEMENT = 0.9  # of a key's pairs on their label
SPELLINGS = 60  # drawn of each term
# Beside those named after a label, the generator's terms whose pairs or columns have one.
LABELLED_TERMS = ("_number", "_date", "total", "tax", "tax_id", "period")


@cache
def usual_keys() -> frozenset[str]:
    """Those that the generator gives a label, such as "Date". What else they mean hangs on the document."""
    rng = Random(0)
    return frozenset(
        letters(spell(language, term, rng))
        for language in sorted({locale[:2] for locale in LOCALES})
        for term in terms(language)
        if term.removeprefix("column.") in LABELS or (term.endswith(LABELLED_TERMS) and "other" not in term)
        for _ in range(SPELLINGS)
    )


def with_keys_read(truth: AnnotatedPage, found: Sequence[Record]) -> list[Record]:
    """The model's pairs give the keys that annotations leave out and, where those list few fields, the other pairs."""
    pairs = [pair for pair in truth.key_values or () if not pair.get("candidate")]
    marked = {word for pair in truth.key_values or () for word in pair["words"]}
    keys = {word: pair.get("key_words") for pair in found for word in pair["words"]}
    others = [
        pair | {"label": None} if pair["label"] in (truth.known_labels or ()) else pair
        for pair in found
        if marked.isdisjoint(pair["words"]) and truth.known_labels is not None
    ]
    return [pair | {"key_words": pair.get("key_words") or keys.get(pair["words"][0])} for pair in pairs] + others


def page_to_pairs(truth: AnnotatedPage, reading: Record) -> Iterator[OwnPair]:
    for pair in with_keys_read(truth, reading["key_values"]):
        key_words = [word for word in pair.get("key_words") or () if word not in pair["words"]]
        key, text = (" ".join(truth.page.words[word] for word in words) for words in (key_words, pair["words"]))
        is_plain = len(key) <= LONGEST_KEY and len(text) <= LONGEST_VALUE and (key + text).isprintable()
        if is_plain and letters(key) and letters(key) not in usual_keys():
            yield OwnPair(key.rstrip(": "), text, pair.get("label"))


def gather_pairs(
    truths: Iterable[AnnotatedPage], readings: Iterable[Record], new_labels: Collection[str]
) -> list[list[OwnPair]]:
    """A key that has a new label in some places only, as "Name" may, is left to the real pages.

    `readings` are the starting model's Documents of those pages.
    """
    by_key: dict[str, list[OwnPair]] = defaultdict(list)
    for pair in chain.from_iterable(map(page_to_pairs, truths, readings)):
        by_key[letters(pair.key)].append(pair)
    kept: list[OwnPair] = []
    for pairs in by_key.values():
        counts = Counter(pair.label for pair in pairs)
        label, count = counts.most_common(1)[0]
        if counts.keys().isdisjoint(new_labels):
            kept += pairs
        elif count >= LEAST_AGREEMENT * len(pairs):
            kept += [pair for pair in pairs if pair.label == label]
    # Each new label is drawn as often as any other, and all of them as often as their near misses.
    groups = [group for label in new_labels if (group := [pair for pair in kept if pair.label == label])]
    others = [pair for pair in kept if pair.label not in new_labels]
    return groups + [others] * len(groups) * bool(others)
