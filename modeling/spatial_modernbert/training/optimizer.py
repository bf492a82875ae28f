"""Muon for the hidden matrices and AdamW for the rest, as the one optimizer that the Trainer expects."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn


def has_fast_bf16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return not torch.accelerator.is_available() and torch.cpu._is_avx512_bf16_supported()


class Muon(torch.optim.Muon):
    """PyTorch's own always orthogonalises in bf16, which takes most of a step on a processor that must emulate it."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        if has_fast_bf16():
            return super().step(closure)
        (group,) = self.param_groups
        linear, cubic, quintic = group["ns_coefficients"]
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            momentum = self.state[weight].setdefault("momentum_buffer", torch.zeros_like(weight))
            update = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - group["momentum"]), group["momentum"])
            is_tall = len(update) > update.shape[1]
            update = (update.T if is_tall else update) / update.norm().clamp(min=group["eps"])
            for _ in range(group["ns_steps"]):
                gram = update @ update.T
                update = linear * update + (cubic * gram + quintic * gram @ gram) @ update
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.T if is_tall else update, alpha=group["lr"] * 0.2 * max(weight.shape) ** 0.5)
        return None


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
            Muon(weights, rate, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw")
            if is_hidden
            else torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=0, fused=True)
            for (is_hidden, rate), weights in sorted(groups.items())
        ]
        super().__init__([part.param_groups[0] for part in self.parts], {})

    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for part, group in zip(self.parts, self.param_groups, strict=True):
            part.param_groups, part.state = [group], self.state
            part.step()
