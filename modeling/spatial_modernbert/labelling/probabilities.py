"""The model's chances as lists of choices: the likeliest first, and without the faint ones, which are nearly all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..inference.finding import Findings
from ..inference.grid import FAINTEST, FoundTable
from ..inference.page import Array
from ..inference.targets import COLUMN_TAGS, ROW_TAGS, tag_names
from .schema import CHOICE, TEXT

DIGITS = 3


def to_choices(chances: Mapping[Any, float] | None, key: str = "name") -> list[dict[str, Any]]:
    ranked = sorted((chances or {}).items(), key=lambda choice: -choice[1])
    return [{key: answer, "probability": round(chance, DIGITS)} for answer, chance in ranked if chance >= FAINTEST]


def tags_to_choices(chances: Array, names: Sequence[str]) -> pa.Scalar:
    """`to_choices` for each row of [words, tags] at once. A long file's are all held, so they are no Python objects."""
    words, tags = np.nonzero(chances >= FAINTEST)
    tags = tags[np.lexsort((-chances[words, tags], words))]
    columns = [pa.array(names, TEXT).take(tags), pa.array(chances[words, tags].round(DIGITS))]
    starts = np.searchsorted(words, np.arange(len(chances) + 1))
    by_word = pa.ListArray.from_arrays(starts, pa.StructArray.from_arrays(columns, fields=list(CHOICE)))
    return pa.ListArray.from_arrays([0, len(chances)], by_word)[0]


def word_probabilities(findings: Findings, config: Any) -> dict[str, pa.Scalar]:
    names = {"label": tag_names(config.labels), "column": COLUMN_TAGS, "row": ROW_TAGS}
    heads = names.keys() & findings.tags.keys() & {*config.learnt_heads}
    return {head: tags_to_choices(findings.tags[head], names[head]) for head in heads}


def cell_probabilities(tables: Sequence[FoundTable]) -> dict[str, Any]:
    return {
        "kind": [[to_choices(cell.kind_chances) for cell in table] for table in tables],
        "parent": [[to_choices(cell.parent_chances, "cell") for cell in table] for table in tables],
    }
