"""The training loop that the three extractors share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from polysign_models.data.chance import Chance

CHANCE = Chance(torch.device("cpu"))


def fit(module: nn.Module, loss: Callable[[], Tensor], steps: int) -> None:
    """Minimises `loss`, which draws its own batch, and leaves the module ready for use."""
    optimiser = torch.optim.AdamW(module.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    module.train()
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()
    module.eval().requires_grad_(False)


def some(rows: Tensor, count: int) -> Tensor:
    return rows[torch.randint(len(rows), (count,))]


def share(right: Tensor) -> float:
    return round(right.float().mean().item(), 4)
