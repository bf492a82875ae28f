"""The network's answers for a page, or for a window of one, by the page's own word indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from .decode_links import links_to_tables
from .decode_tags import tags_to_tables
from .encoding import page_to_encoding
from .field_targets import SPAN_RELATIONS
from .grid import FoundTable
from .layout import Layout, page_to_layout
from .links import DIRECTED, Links, vectors_to_links
from .network import Arrays, Network
from .page import Array, Page
from .targets import RELATIONS, split_tags


def as_in_training(page: Page, config: Any) -> Page:
    """An input that the model never saw would be noise to it."""
    if "rules" not in config.learnt_inputs:
        page = replace(page, rules=page.rules[:0])
    if "looks" not in config.learnt_inputs:
        page = replace(page, looks=None)
    return page if "bold" in config.learnt_inputs else replace(page, bold=None)


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


class Reading:
    """`inputs` and `output` have the words in reading order, so that not even rounding hangs on the order given."""

    def __init__(self, network: Network, page: Page, layout: Layout, inputs: Arrays, output: Arrays) -> None:
        self.network, self.config, self.page, self.layout = network, network.config, page, layout
        self.inputs, self.output, self.known = inputs, output, dict[str, Array]()
        self.word_ids = np.append(layout.order, -1)[inputs["word_ids"]]  # of each token
        by_word = self.config.positions == "words"
        self.owners = layout.order if by_word else self.word_ids  # of each position
        self.places = np.argsort(layout.order) if by_word else self.at_first_tokens(np.arange(len(self.word_ids)))

    def at_first_tokens(self, values: Array) -> Array:
        """From an entry for each token to one for each word."""
        words, firsts = np.unique(self.word_ids, return_index=True)
        return values[firsts[words >= 0]]

    def chances(self, head: str) -> Array:
        """[words, classes]. Where each token has a position, a word answers with its first."""
        if f"{head}_logits" not in self.output:
            geometry = {name: self.inputs[name] for name in ("anchors", "spellings") if name in self.inputs}
            self.output |= self.network.run("fields", hidden=self.output["last_hidden_state"], **geometry)
        if head not in self.known:
            self.known[head] = (sigmoid if head == "flag" else softmax)(self.output[f"{head}_logits"][self.places])
        return self.known[head]

    def states(self, words: Array) -> tuple[Array, Array]:
        """The encoder's output at each position of the words that the mask `words` chooses, and each one's word."""
        chosen = np.flatnonzero(np.append(words, False)[self.owners])
        return self.output["last_hidden_state"][chosen], self.owners[chosen]

    @property
    def links(self) -> Links:
        def vectors(relation: str) -> tuple[Array, Array]:
            name, names = ("link", RELATIONS) if relation in RELATIONS else ("span", SPAN_RELATIONS)
            name, head = (relation, ...) if relation == DIRECTED else (name, names.index(relation))
            queries, keys = (self.output[f"{name}_{side}"][head][self.places] for side in ("queries", "keys"))
            return queries, keys

        return vectors_to_links(vectors, self.config.decoding_biases)

    def in_table(self) -> Array:
        """The chance for each word."""
        return self.chances("flag")[:, 0] if "links" in self.config.learnt_heads else 1 - self.chances("column")[:, 0]

    def tables(self) -> tuple[list[FoundTable], Array]:
        """The tables, and the chance that each word is in a header row."""
        rows = self.chances("row")
        row_classes = split_tags(np.arange(rows.shape[1]))[0]
        in_header = rows[:, row_classes == 1].sum(1) / (rows[:, row_classes >= 0].sum(1) + 1e-12)
        if "links" in self.config.learnt_heads:
            lone_line = self.config.decoding_biases.get("lone_line", 0)
            return links_to_tables(self.chances("flag"), self.links, self.page, self.layout, lone_line), in_header
        columns = self.chances("column")
        sure = np.minimum(columns.max(1), rows.max(1))
        return tags_to_tables(columns.argmax(1), rows.argmax(1), sure, self.page, self.layout), in_header

    def types(self) -> dict[str, float]:
        if "document_type" not in self.config.learnt_heads:
            return {}
        return dict(zip(self.config.document_types, softmax(self.output["page_logits"][:-1]).tolist(), strict=True))

    def field_chance(self) -> float:
        if "label" not in self.config.learnt_heads or "page_logits" not in self.output:
            return float("label" in self.config.learnt_heads)
        return float(sigmoid(self.output["page_logits"][-1]))


@dataclass(frozen=True)
class Reader:
    network: Network
    tokenizer: Any  # a `tokenizers.Tokenizer`

    def encode(self, page: Page, layout: Layout) -> Arrays:
        config, order = self.network.config, layout.order
        in_order = Layout(np.arange(len(order)), layout.lines[order], layout.phrases[order])
        seen = as_in_training(page, config).select(order)
        return page_to_encoding(seen, in_order, self.tokenizer, word_features=config.positions == "words")

    def read(self, pages: Iterable[tuple[Page, Layout | None]]) -> Iterator[Reading]:
        """In the order given, and no further ahead than one batch."""
        laid_out = ((page, layout or page_to_layout(page)) for page, layout in pages)
        while batch := list(islice(laid_out, self.network.batch_size)):
            inputs = [self.encode(page, layout) for page, layout in batch]
            for (page, layout), own, output in zip(batch, inputs, self.network.encode(inputs), strict=True):
                yield Reading(self.network, page, layout, own, output)

    def read_page(self, page: Page) -> Reading:
        return next(self.read([(page, None)]))
