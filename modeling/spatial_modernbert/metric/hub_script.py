"""The `evaluate` module. It is published under its repository's name, and this package never imports it."""

from __future__ import annotations

import json
from typing import Any

import datasets
import evaluate

from .record_format import read_record, read_records
from .scoring import score
from .tag_scores import paired

DESCRIPTION = """Scores extracted tables, header trees, fields, line items, entities and links against annotated
documents: TEDS, fully correct tables, adjacency F1, token F1 and more."""

CITATION = """@inproceedings{zhong2020image,
  title = {Image-based table recognition: data, model, and evaluation},
  author = {Zhong, X. and ShafieiBavani, E. and Jimeno Yepes, A.},
  booktitle = {Computer Vision -- ECCV 2020},
  pages = {564--580},
  year = {2020}
}"""


class TableExtraction(evaluate.Metric):
    """Records are stored as JSON, because Arrow would refuse nested objects whose keys vary, or fill in nulls."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=DESCRIPTION,
            citation=CITATION,
            inputs_description=f"\n{score.__doc__}",
            license="Apache-2.0",
            features=datasets.Features({side: datasets.Value("string") for side in ("predictions", "references")}),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **others: Any) -> None:
        """Add a list of predictions and one of their references."""
        ours, theirs = (
            list(map(json.dumps, read_records(records, side, len(self))))
            for side, records in (("predictions", predictions), ("references", references))
        )
        paired(ours, theirs)
        super().add_batch(predictions=ours, references=theirs, **others)

    def add(self, *, prediction: Any = None, reference: Any = None, **others: Any) -> None:
        """Add one prediction and its reference."""
        # `evaluate.combine` passes them under the names of the features.
        ours, theirs = (
            json.dumps(read_record(others.pop(side, record), side, len(self)))
            for side, record in (("predictions", prediction), ("references", reference))
        )
        super().add(prediction=ours, reference=theirs, **others)

    def _compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> dict[str, Any]:
        return score(predictions, references, **options)
