"""Attention for bfloat16 on a CPU, where two plain products take under half the time of PyTorch's fused kernel."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import eager_mask

ATTENTION = "spatial_modernbert"
LONGEST_PLAIN = 2048  # positions; the plain products hold every pair in memory


def attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    *,
    scaling: float,
    dropout: float,
    **options: Any,
) -> tuple[Tensor, None]:
    if query.dtype != torch.bfloat16 or query.device.type != "cpu" or dropout or query.shape[2] > LONGEST_PLAIN:
        return sdpa_attention_forward(module, query, key, value, mask, scaling=scaling, dropout=dropout, **options)
    scores = (query * scaling) @ key.transpose(2, 3)
    if mask is not None:
        # The least float32 is -inf in bfloat16, and padding outside every window would then give NaN.
        scores += mask.clamp(min=-1e4).to(scores.dtype)
    return (scores.softmax(-1) @ value).transpose(1, 2), None


AttentionInterface.register(ATTENTION, attention)
AttentionMaskInterface.register(ATTENTION, eager_mask)
