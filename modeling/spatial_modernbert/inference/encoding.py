"""One page to the model's inputs, with neither PyTorch nor transformers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from .clues import page_to_clues
from .features import page_to_features
from .layout import Layout
from .page import Array, Page

BOX_SCALE = 1000
MOST_KNOWN_WORDS = 100_000


class WordTokenizer:
    """Tokenizes each distinct word once. `backend` is a `tokenizers.Tokenizer`."""

    def __init__(self, backend: Any) -> None:
        self.backend, self.known = backend, dict[str, list[int]]()
        sample = self.encode(["a"], add_special_tokens=True)
        start, end = sample.word_to_tokens(0)
        self.opening, self.closing = sample.ids[:start], sample.ids[end:]

    def encode(self, words: Sequence[str], add_special_tokens: bool = False) -> Any:
        """Each word gets the leading space that it had in running text, and a printed "[SEP]" stays text."""
        if self.backend.truncation or self.backend.padding or not self.backend.encode_special_tokens:
            self.backend.no_truncation()  # transformers sets all three anew for each call of its own
            self.backend.no_padding()
            self.backend.encode_special_tokens = True
        spaced = [" " + word for word in words]
        return self.backend.encode(spaced, is_pretokenized=True, add_special_tokens=add_special_tokens)

    def __call__(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Token ids, and the word of each; -1 for special tokens."""
        known = self.known = self.known if len(self.known) < MOST_KNOWN_WORDS else {}
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            tokens, found = self.encode(new), [list[int]() for _ in new]
            for token, word in zip(tokens.ids, tokens.word_ids, strict=True):
                found[word].append(token)
            known.update(zip(new, found, strict=True))
        parts = [self.opening, *map(known.__getitem__, words), self.closing]
        owners = np.append(np.arange(-1, len(words)), -1)
        return np.fromiter(chain.from_iterable(parts), np.int64), np.repeat(owners, list(map(len, parts)))


@lru_cache(maxsize=2)
def word_tokenizer(backend: Any, added_tokens: int) -> WordTokenizer:
    """A token that has been added since may change any word, so their number is part of the key."""
    return WordTokenizer(backend)


def is_for_tokens(name: str, value: Array) -> bool:
    """Whether an input has an entry for each token, and not for each word."""
    return value.ndim == 1 or name == "bbox"


def page_to_encoding(page: Page, layout: Layout, backend: Any, *, word_features: bool) -> dict[str, Array]:
    """Of an upright page, unpadded. `SpatialModernBertProcessor` documents each input."""
    tokenize = word_tokenizer(backend, len(backend.get_added_tokens_decoder()))
    ids, places = tokenize([page.words[word] for word in layout.order.tolist()])
    word_ids = np.append(layout.order, -1)[places]
    boxes = np.clip(np.rint(page.boxes / ([page.width, page.height] * 2) * BOX_SCALE), 0, BOX_SCALE)
    encoding = {
        "input_ids": ids,
        "attention_mask": np.ones(len(word_ids), np.int64),
        "bbox": np.vstack([boxes, np.zeros(4)])[word_ids].astype(np.int64),
        "word_ids": word_ids.astype(np.int64),
    }
    return encoding | page_to_features(page, layout) | page_to_clues(page, layout) if word_features else encoding
