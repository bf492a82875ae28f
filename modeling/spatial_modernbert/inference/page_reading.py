"""The network's answers for a page, or for a window of one, by the page's own word indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .decode_links import links_to_tables
from .decode_tags import tags_to_tables
from .encoding import page_to_encoding
from .field_targets import SPAN_RELATIONS
from .grid import FoundTable
from .layout import Layout, page_to_layout
from .links import DIRECTED, Links, vectors_to_links
from .names import LABELS
from .network import Arrays, Network, sigmoid, softmax
from .page import Array, Page
from .skimming import skippable, stand_ins, without
from .targets import RELATIONS, split_tags

LEAST_FIELD_CHANCE = 0.1  # that a page has fields, below which the field layers are not run
LEAST_NEEDED_CHANCE = 0.25  # that a skipped word is in a table or title, from which it is read after all


def as_in_training(page: Page, config: Any) -> Page:
    """An input that the model never saw would be noise to it."""
    if "rules" not in config.learnt_inputs:
        page = replace(page, rules=page.rules[:0])
    if "looks" not in config.learnt_inputs:
        page = replace(page, looks=None)
    return page if "bold" in config.learnt_inputs else replace(page, bold=None)


class Encoded(NamedTuple):
    page: Page
    layout: Layout
    inputs: Arrays  # with the words in reading order, so that not even rounding hangs on the order given
    skipped: Array  # [words] likewise: those that the network is not shown


class PageReading:
    def __init__(self, network: Network, sheet: Encoded, output: Arrays) -> None:
        self.network, self.config, self.output, self.known = network, network.config, output, dict[str, Array]()
        self.page, self.layout, self.inputs, skipped = sheet
        self.word_ids = np.append(self.layout.order, -1)[self.inputs["word_ids"]]  # of each token
        # `owners` is the word of each position of the output, and `places` the position that answers for each word.
        if self.config.positions == "words":
            self.owners, self.places = self.layout.order[~skipped], stand_ins(skipped)[self.layout.ranks]
        else:
            self.owners, self.places = self.word_ids, self.at_first_tokens(np.arange(len(self.word_ids)))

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
            queries, keys = (self.output[f"{name}_{side}"][head] for side in ("queries", "keys"))
            return queries, keys

        return vectors_to_links(vectors, self.config.decoding_biases, self.places)

    def in_table(self) -> Array:
        """The chance for each word."""
        return self.chances("flag")[:, 0] if "links" in self.config.learnt_heads else 1 - self.chances("column")[:, 0]

    def needed(self) -> Array:
        """Whether each word may be part of the result, and so must not be skipped."""
        in_title = 1 - self.chances("title")[:, 0] if "cells" in self.config.learnt_heads else 0
        has_fields = self.field_chance() > LEAST_FIELD_CHANCE
        return (np.maximum(self.in_table(), in_title) >= LEAST_NEEDED_CHANCE) | has_fields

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

    def encode(self, page: Page, layout: Layout | None, skim: bool) -> Encoded:
        layout, config = layout or page_to_layout(page), self.network.config
        order, by_word = layout.order, config.positions == "words"
        in_order = Layout(np.arange(len(order)), layout.lines[order], layout.phrases[order])
        seen = as_in_training(page, config).select(order)
        inputs = page_to_encoding(seen, in_order, self.tokenizer, word_features=by_word)
        # A fine-tune may have learnt its documents by their running text.
        may_skim = skim and by_word and config.labels == LABELS and not config.field_spellings
        skipped = skippable(page, layout) if may_skim else np.zeros(len(order), bool)
        return Encoded(page, layout, inputs, skipped)

    def run(self, sheets: Sequence[Encoded]) -> list[PageReading]:
        outputs = self.network.encode([without(sheet.skipped, sheet.inputs) for sheet in sheets])
        readings = [PageReading(self.network, sheet, output) for sheet, output in zip(sheets, outputs, strict=True)]
        for index, sheet in enumerate(sheets):
            if sheet.skipped.any() and (needed := sheet.skipped & readings[index].needed()[sheet.layout.order]).any():
                [readings[index]] = self.run([sheet._replace(skipped=sheet.skipped & ~needed)])
        return readings

    def read(self, pages: Iterable[tuple[Page, Layout | None]], *, skim: bool = True) -> Iterator[PageReading]:
        """In the order given, and no further ahead than one batch. Only a reading that did not skim can give fields."""
        encoded = (self.encode(page, layout, skim) for page, layout in pages)
        while batch := list(islice(encoded, self.network.batch_size)):
            yield from self.run(batch)

    def read_page(self, page: Page) -> PageReading:
        return next(self.read([(page, None)], skim=False))
