"""The residual blocks that embeddings, encoder and decoder are made of."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class SteadyDropout(nn.Dropout):
    """Drops the same units at every tick of [batch, ticks, width]: on a CPU, drawing a mask is the slow part."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[:, :1])) if self.training else input


class Residual(nn.Module):
    """Adds a branch to its input. Training drops the whole branch for some of the batch."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout

    def forward(self, values: Tensor, branch: Tensor) -> Tensor:
        if not self.training:
            return values + branch
        kept = functional.dropout(torch.ones_like(branch[:, :1, :1]), self.dropout)
        return torch.addcmul(values, branch, kept)


class FeedForward(nn.Module):
    """Equation 7, on [batch, ticks, width]."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.SiLU(),
            SteadyDropout(dropout),
            nn.Linear(2 * width, width),
        )
        self.add = Residual(dropout)

    def forward(self, values: Tensor) -> Tensor:
        return self.add(values, self.layers(values))


class LocalMotion(nn.Module):
    """A short depthwise convolution along [batch, ticks, width], which learns motion from few examples."""

    def __init__(self, width: int, dropout: float, reach: int = 2) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GLU())
        self.convolution = nn.Conv1d(width, width, 2 * reach + 1, padding=reach, groups=width)
        self.output = nn.Sequential(nn.SiLU(), nn.Linear(width, width))
        self.add = Residual(dropout)

    def forward(self, values: Tensor, within: Tensor) -> Tensor:
        gated = self.gate(values)
        gated = gated * within[..., None].to(gated.dtype)
        return self.add(values, self.output(self.convolved(gated)))

    def convolved(self, values: Tensor) -> Tensor:
        if not torch.compiler.is_exporting():
            return self.convolution(values.mT).mT
        # cuDNN makes a new plan, slowly, for each length of window, so the exported graph sums shifted copies.
        taps, ticks = self.convolution.weight[:, 0].T, values.shape[1]
        padded = functional.pad(values, (0, 0, len(taps) // 2, len(taps) // 2))
        assert self.convolution.bias is not None
        return sum((padded[:, shift : shift + ticks] * tap for shift, tap in enumerate(taps)), self.convolution.bias)
