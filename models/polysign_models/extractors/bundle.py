"""The three extractors together, as the sign model's training uses them."""

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from polysign_models.extractors.geometry import Extracted
from polysign_models.extractors.hand import HandShape
from polysign_models.extractors.mouth import HISTORY, Mouthing
from polysign_models.extractors.pose import PoseLifter
from polysign_models.paths import WORK
from polysign_models.skeleton import RATES

WEIGHTS = WORK / "extractors.safetensors"


def ticks(channel: str, seconds: int, device: torch.device, earlier: int = 0) -> Tensor:
    """The times of a channel's ticks, starting `earlier` ticks before zero."""
    return torch.arange(-earlier, seconds * RATES[channel], device=device) / RATES[channel]


def with_history(face: Tensor) -> Tensor:
    """[batch, ticks + HISTORY - 1, points, 3] as [batch, ticks, HISTORY, points, 3]."""
    return face.unfold(1, HISTORY, 1).movedim(-1, 2)


class Extractors(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hand, self.mouth, self.pose = HandShape(), Mouthing(), PoseLifter()

    @staticmethod
    def trained() -> "Extractors":
        extractors = Extractors()
        extractors.load_state_dict(load_file(WEIGHTS))
        return extractors.eval().requires_grad_(False)

    def forward(self, body: Tensor, face: Tensor) -> list[Extracted]:
        """`body` is at the hand channel's ticks; `face` is at the mouth's, from HISTORY - 1 ticks earlier."""
        body = body[:, :, None]
        return [
            self.hand(body),
            self.mouth(with_history(face)),
            self.pose(body[:, :: RATES["hand"] // RATES["pose"]]),
        ]
