"""A stream of training batches in which each batch depends on the seed and its number alone, so a run can resume."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from torch.utils.data import Dataset

from ..inference.names import LABELS
from ..inference.processing_spatial_modernbert import Encoding, SpatialModernBertProcessor, count_words
from .annotated import AnnotatedPage
from .augmentation import Augmentation
from .generator import BUSINESS_SHARE, Content, generate_page
from .shelf import Shelf

GRID_INPUTS, TREE_INPUTS = ("grid_", "column_", "row_"), ("cell_", "title_")  # the starts of their names
POOL = 32  # batches whose pages are made together and sorted by length, which keeps padding to a few percent


@dataclass
class Batches(Dataset[list[Encoding]]):
    """Read it in order: it keeps one pool of batches at a time. Item i belongs to process i % `processes`."""

    processor: SpatialModernBertProcessor
    content: Content
    real_sets: Sequence[tuple[Shelf, float]]  # with each set's share of the pages
    augmentation: Augmentation
    count: int
    pages_per_batch: int
    seed: tuple[int, ...]
    processes: int = 1
    business_share: float = BUSINESS_SHARE  # of the generated pages
    with_fields: bool = False
    with_tables: bool = True
    with_trees: bool = True
    # The keys and headings of a fine-tune's own labels. A generated page that has one would teach it as no field.
    own_keys: frozenset[str] = frozenset()
    pool: dict[int, list[Encoding]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> list[Encoding]:
        if index not in self.pool:
            step, process = divmod(index, self.processes)
            batches = enumerate(self.make_pool(step // POOL, process), step - step % POOL)
            self.pool = {number * self.processes + process: batch for number, batch in batches}
        return self.pool[index]

    def generate(self, rng: np.random.Generator) -> AnnotatedPage:
        annotated = generate_page(int(rng.integers(2**62)), self.content, self.business_share).annotated()
        if self.own_keys and not self.own_keys.isdisjoint(annotated.keys({None, *LABELS})):
            return replace(annotated, key_values=None, line_items=None)
        return annotated

    def make_page(self, rng: np.random.Generator) -> Encoding:
        source = int(np.searchsorted(np.cumsum([share for _, share in self.real_sets]), rng.random(), side="right"))
        if source < len(self.real_sets):
            pages = self.real_sets[source][0]
            annotated = pages[int(rng.integers(len(pages)))]
        else:
            annotated = self.generate(rng)
        annotated = self.augmentation.apply(annotated, rng)
        truth = annotated.truth if self.with_fields else {"tables": annotated.tables}
        encoding = self.processor.encode(annotated.page, **truth)
        unlearnt = TREE_INPUTS * (not (self.with_trees and self.with_tables)) + GRID_INPUTS * (not self.with_tables)
        encoding = {name: value for name, value in encoding.items() if not name.startswith(unlearnt)}
        return self.augmentation.mask_tokens(encoding, self.processor.tokenizer.mask_token_id, rng)

    def make_pool(self, number: int, process: int) -> list[list[Encoding]]:
        """Batches of about equally many words: several short pages, or a few long ones."""
        rng = np.random.default_rng([*self.seed, number, process + 1])
        pages = sorted((self.make_page(rng) for _ in range(POOL * self.pages_per_batch)), key=count_words)
        words = np.cumsum([count_words(page) + 1 for page in pages])
        ends, batches = np.searchsorted(words, words[-1] * np.arange(1, POOL + 1) / POOL) + 1, []
        start = 0
        for index, wanted in enumerate(ends.tolist()):
            end = min(max(wanted, start + 1), len(pages) - (POOL - 1 - index))  # no batch is left empty
            batches.append(pages[start:end])
            start = end
        # Every process takes the lengths in the same order, so that none waits for another.
        return [batches[index] for index in np.random.default_rng([*self.seed, number]).permutation(POOL)]
