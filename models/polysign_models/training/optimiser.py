"""Optimisers whose steps can be captured in a CUDA graph."""

from collections import defaultdict

import torch
from torch import Tensor, nn

from polysign_models.training.config import Run


def orthogonalised(matrices: Tensor) -> Tensor:
    """Pushes the singular values of [count, rows, columns] toward one, by Newton-Schulz iteration."""
    tall = matrices.shape[1] > matrices.shape[2]
    result = (matrices.mT if tall else matrices).bfloat16()
    result = result / result.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = result @ result.mT
        result = result.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445)
    return (result.mT if tall else result).float()


def gradient(weight: Tensor) -> Tensor:
    return torch.zeros_like(weight) if weight.grad is None else weight.grad


class Optimiser:
    """Muon (Jordan and others, 2024) for hidden matrices, batched by shape, and AdamW for the rest."""

    def __init__(self, model: nn.Module, config: Run, device: torch.device) -> None:
        self.rate = torch.zeros((), device=device)
        self.decay = config.weight_decay
        shapes = defaultdict(list)
        for module in model.modules():
            if config.muon and isinstance(module, nn.Linear) and min(module.weight.shape) >= 64:
                shapes[module.weight.shape].append(module.weight)
        self.groups: list[list[Tensor]] = list(shapes.values())
        self.momenta = [torch.zeros(len(group), *group[0].shape, device=device) for group in self.groups]
        taken = {id(weight) for group in self.groups for weight in group}
        rest = [parameter for parameter in model.parameters() if id(parameter) not in taken]
        groups = [
            {"params": [p for p in rest if p.ndim > 1], "weight_decay": self.decay},
            {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0},
        ]
        self.adam = torch.optim.AdamW(
            groups, self.rate, (config.betas[0], config.betas[1]), fused=True, capturable=device.type == "cuda"
        )

    @torch.no_grad()
    def step(self) -> None:
        self.adam.step()
        for group, momentum in zip(self.groups, self.momenta, strict=True):
            gradients = torch.stack([gradient(weight) for weight in group])
            momentum.lerp_(gradients, 0.05)
            # Scaled to the size of an AdamW step, so that one learning rate serves both.
            steps = orthogonalised(gradients.lerp(momentum, 0.95)) * 0.2 * max(group[0].shape) ** 0.5
            changes = (steps + self.decay * torch.stack(group)) * self.rate
            torch._foreach_sub_(group, changes.unbind())

    def state(self) -> list[Tensor]:
        """Everything to save and restore in place. It exists after the first step."""
        return [*self.momenta, *(value for state in self.adam.state.values() for value in state.values())]
