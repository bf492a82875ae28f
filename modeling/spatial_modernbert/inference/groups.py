"""Pooling and picking rows of [batch, items, size]. Moving whole rows is far quicker than single elements."""

from __future__ import annotations

import torch
from torch import Tensor


def flat_rows(indices: Tensor, count: int) -> Tensor:
    """[batch, n] indices among `count` rows a page, as indices among the rows of all pages."""
    return (indices + count * torch.arange(indices.shape[0], device=indices.device)[:, None]).flatten()


def group_sums(values: Tensor, groups: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Sums [batch, count, size], and sizes [batch, count, 1] of at least 1. Group -1 is none."""
    slots, batch = flat_rows(groups + 1, count + 1), values.shape[0]

    def add_up(rows: Tensor) -> Tensor:
        sums = rows.new_zeros(batch * (count + 1), rows.shape[-1]).index_add(0, slots, rows.flatten(0, 1))
        return sums.unflatten(0, (batch, count + 1))[:, 1:]

    return add_up(values), add_up(torch.ones_like(values[..., :1])).clamp(min=1)


def group_means(values: Tensor, groups: Tensor, count: int) -> Tensor:
    sums, sizes = group_sums(values, groups, count)
    return sums / sizes


def take(values: Tensor, indices: Tensor) -> Tensor:
    """[batch, n, size] for [batch, n] indices. Index -1 gives the first row."""
    rows = flat_rows(indices.clamp(min=0), values.shape[1])
    return values.flatten(0, 1).index_select(0, rows).unflatten(0, indices.shape)
