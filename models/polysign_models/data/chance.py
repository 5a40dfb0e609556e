"""Random tensors made on the device, so that a whole training step fits in one CUDA graph."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Chance:
    device: torch.device

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(shape, device=self.device)

    def normal(self, spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(shape, device=self.device)

    def factor(self, spread: float, *shape: int) -> Tensor:
        """Around one, as often halved as doubled."""
        return self.normal(spread, *shape).clamp(-2.5 * spread, 2.5 * spread).exp()

    def happens(self, probability: float, *shape: int) -> Tensor:
        return torch.rand(shape, device=self.device) < probability

    def drift(self, spread: float, seconds: Tensor, cycles_a_second: float, *shape: int) -> Tensor:
        """Smooth noise: [batch, ticks, *shape] for `seconds` of [batch, ticks]."""
        size = (len(seconds), 1, *shape, 2)
        times = seconds.reshape(*seconds.shape, *[1] * (len(shape) + 1))
        turns = self.uniform(0, cycles_a_second, *size) * times + self.uniform(0, 1, *size)
        return (self.normal(spread, *size) * torch.sin(2 * torch.pi * turns)).sum(-1)
