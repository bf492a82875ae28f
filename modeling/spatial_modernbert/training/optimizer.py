"""Muon for the hidden matrices and AdamW for the rest, as the one optimizer that the Trainer expects."""

from __future__ import annotations

from typing import Any

import torch
from torch import nn


class MuonWithAdamW(torch.optim.Optimizer):
    """Both parts step on this optimizer's own groups and state, so schedulers and checkpoints need not know of them."""

    def __init__(self, model: nn.Module, learning_rate: float, weight_decay: float) -> None:
        hidden = [
            layer.weight
            for layer in model.modules()
            if isinstance(layer, nn.Linear) and min(layer.weight.shape) >= 128 and layer.weight.requires_grad
        ]
        others = [
            weight
            for weight in model.parameters()
            if weight.requires_grad and all(weight is not matrix for matrix in hidden)
        ]
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, learning_rate, (0.9, 0.98), weight_decay=0, fused=True)
        ]
        if hidden:
            self.parts.append(
                torch.optim.Muon(hidden, learning_rate, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw")
            )
        super().__init__([part.param_groups[0] for part in self.parts], {})

    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for part, group in zip(self.parts, self.param_groups, strict=True):
            part.param_groups, part.state = [group], self.state
            part.step()
