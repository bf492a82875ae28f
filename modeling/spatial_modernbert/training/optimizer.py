"""Muon for the hidden matrices and AdamW for the rest, as the one optimizer that the Trainer expects."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn


class MuonWithAdamW(torch.optim.Optimizer):
    """All parts step on this optimizer's own groups and state, so schedulers and checkpoints need not know of them.

    `rates` multiplies the learning rate of the weights whose names start with a key; the longest key counts.
    """

    def __init__(
        self, model: nn.Module, learning_rate: float, weight_decay: float, rates: Mapping[str, float] | None = None
    ) -> None:
        hidden = {
            id(layer.weight)
            for layer in model.modules()
            if isinstance(layer, nn.Linear) and min(layer.weight.shape) >= 128
        }
        rates = {"": 1.0} | dict(rates or {})
        groups: dict[tuple[bool, float], list[Tensor]] = {}
        for name, weight in model.named_parameters():
            if weight.requires_grad:
                start = max(filter(name.startswith, rates), key=len)
                groups.setdefault((id(weight) in hidden, learning_rate * rates[start]), []).append(weight)
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.Muon(weights, rate, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw")
            if is_hidden
            else torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=0, fused=True)
            for (is_hidden, rate), weights in sorted(groups.items())
        ]
        super().__init__([part.param_groups[0] for part in self.parts], {})

    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for part, group in zip(self.parts, self.param_groups, strict=True):
            part.param_groups, part.state = [group], self.state
            part.step()
