"""The four passes of the model that extraction needs. PyTorch runs them, and the graphs are traced from them.

Every tensor has a batch axis. Only `encode` takes pages that are padded.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from torch import Tensor


def encode(model: Any, **inputs: Tensor) -> dict[str, Tensor]:
    return {name: value for name, value in model(**inputs, with_fields=False).items() if name != "boxes"}


def fields(
    model: Any, hidden: Tensor, anchors: Tensor | None = None, spellings: Tensor | None = None
) -> dict[str, Tensor]:
    return model.field_outputs(hidden, None, anchors, spellings)


def kinds(model: Any, hidden: Tensor, ids: Tensor, groups: Tensor, features: Tensor) -> dict[str, Tensor]:
    cells = model.cell_heads.embed(hidden, ids, groups, features)
    return {"embedded": cells, "kind_logits": model.cell_heads.kind(cells)}


def parents(model: Any, cells: Tensor, pairs: Tensor, features: Tensor) -> dict[str, Tensor]:
    return {"parent_logits": model.cell_heads.score_pairs(cells, pairs, features)}


PASSES: dict[str, Callable[..., dict[str, Tensor]]] = {own.__name__: own for own in (encode, fields, kinds, parents)}
