"""The second paper's text-only ablation: a pretrained encoder reads a table's cells in order, and sees no box.

It is the `paper` preset on a small ModernBERT, with every box at zero. It learns from the grids that the generator
typesets for the shipped model, and labels the cells that the shipped model decoded.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from transformers import Trainer, TrainingArguments, set_seed

from spatial_modernbert.inference.cell_captions import governing_captions
from spatial_modernbert.inference.cell_decoding import with_trees
from spatial_modernbert.inference.grid import FoundCell
from spatial_modernbert.inference.network import HeadsScorer
from spatial_modernbert.inference.page import Page
from spatial_modernbert.inference.targets import extent_of
from spatial_modernbert.inference.torch_network import TorchNetwork
from spatial_modernbert.inference.words_reader import words_to_page
from spatial_modernbert.training.annotated import Record
from spatial_modernbert.training.attention import ATTENTION
from spatial_modernbert.training.backbone import start_model
from spatial_modernbert.training.generator import Content
from spatial_modernbert.training.generator.invented import random_grid
from spatial_modernbert.training.generator.trees import cells_to_trees
from spatial_modernbert.training.recipe import Recipe, read_recipe

TABLES, TABLES_PER_STEP, LEARNING_RATE = 1600, 4, 3e-4
MOST_CELLS = 130  # of a training table, which keeps the run to minutes on a CPU


def cells_to_page(cells: Sequence[Record]) -> tuple[Page, list[Record]]:
    """A page with each cell on a line of its own, which leaves nothing of the layout but the cells' order."""
    words, boxes, placed = list[str](), [], []
    for line, cell in enumerate(cells):
        own = cell["text"].split()
        placed.append(cell | {"words": list(range(len(words), len(words) + len(own)))})
        words += own
        boxes += [[place, 2 * line, place + 0.9, 2 * line + 1] for place in range(len(own))]
    return words_to_page(words, boxes, None, None), placed


def without_boxes(encoding: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in encoding.items() if name.startswith("cell_") or not name.endswith("_labels")}
    return kept | {"bbox": np.zeros_like(encoding["bbox"])}


@dataclass
class TextOnly:
    model: Any
    processor: Any

    @classmethod
    def train(cls, data: Path, tables: int = TABLES) -> "TextOnly":
        shipped, rng, examples = read_recipe("compact"), Random(0), list[Record]()
        content = Content.from_folder(data, shipped.grid_sets, shipped.prose_set, None)
        set_seed(0)
        config = {"cell_size": 128, "box_loss_weight": 0.0, "document_types": []}
        model, processor = start_model(Recipe("paper", [], shipped.backbone, config=config))
        while len(examples) < tables:
            if 3 < len(cells := random_grid(rng, content).cells) <= MOST_CELLS:
                records = [vars(cell) | tree for cell, tree in zip(cells, cells_to_trees(cells), strict=True)]
                page, placed = cells_to_page(records)
                examples.append(without_boxes(processor.encode(page, tables=[{"cells": placed}])))
        model.get_input_embeddings().requires_grad_(False)
        model.set_attn_implementation(ATTENTION)
        with TemporaryDirectory() as folder:
            arguments = TrainingArguments(
                folder,
                num_train_epochs=1,
                per_device_train_batch_size=TABLES_PER_STEP,
                train_sampling_strategy="group_by_length",
                learning_rate=LEARNING_RATE,
                warmup_steps=30,
                bf16=True,
                use_cpu=not torch.accelerator.is_available(),
                remove_unused_columns=False,
                save_strategy="no",
                logging_steps=100,
                logging_nan_inf_filter=False,
                disable_tqdm=True,
            )
            collate: Any = processor.collate
            Trainer(model, arguments, data_collator=collate, train_dataset=examples).train()
        return cls(model.eval(), processor)

    @torch.inference_mode()
    def label_table(self, table: Record) -> Record:
        page, cells = cells_to_page(table["cells"])
        rows, cols = ([extent_of(cell, axis) for cell in cells] for axis in ("row", "col"))
        found = [FoundCell(cell["words"], row, col, 1) for cell, row, col in zip(cells, rows, cols, strict=True)]
        encoding = without_boxes(self.processor.encode(page))
        with torch.autocast(self.model.device.type, torch.bfloat16):
            output = self.model(**self.processor.collate([encoding]).to(self.model.device), with_fields=False)
        real = np.flatnonzero(encoding["word_ids"] >= 0)
        hidden = output.last_hidden_state[0, real].float().cpu().numpy()
        scorer = HeadsScorer(TorchNetwork(self.model, self.processor), hidden, encoding["word_ids"][real])
        found = with_trees([found], scorer, page)[0]
        captions = governing_captions([cell.kind for cell in found], rows, cols)
        labelled = [
            cell | {"kind": ours.kind, "parent": ours.parent, "caption": caption}
            for cell, ours, caption in zip(table["cells"], found, captions, strict=True)
        ]
        return table | {"cells": labelled, "title": None}

    def __call__(self, document: Record) -> Record:
        return document | {"tables": list(map(self.label_table, document["tables"]))}
