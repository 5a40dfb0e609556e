"""The three extractors together, as the sign model's training uses them."""

import torch
from torch import Tensor, nn

from polysign_models.extractors.geometry import Extracted
from polysign_models.extractors.hand import HandShape
from polysign_models.extractors.mouth import HISTORY, Mouthing
from polysign_models.extractors.pose import PoseLifter
from polysign_models.onnx_files import Given, load_shipped, read_onnx
from polysign_models.paths import MODELS
from polysign_models.skeleton import CHANNELS, RATES

FILES = {name: MODELS / "extractors" / f"{name}.onnx" for name in CHANNELS}


def ticks(channel: str, seconds: int, device: torch.device, earlier: int = 0) -> Tensor:
    """The times of a channel's ticks, starting `earlier` ticks before zero."""
    return torch.arange(-earlier, seconds * RATES[channel], device=device) / RATES[channel]


def with_history(face: Tensor) -> Tensor:
    """[batch, ticks + HISTORY - 1, points, 3] as [batch, ticks, HISTORY, points, 3]."""
    return face.unfold(1, HISTORY, 1).movedim(-1, 2)


class OneInput(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, inputs: list[Tensor]) -> Extracted:
        return self.module(inputs[0])


class Extractors(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hand, self.mouth, self.pose = HandShape(), Mouthing(), PoseLifter()

    @staticmethod
    def trained() -> "Extractors":
        """The shipped ones."""
        extractors = Extractors()

        def read() -> None:
            for name, path in FILES.items():
                read_onnx(*extractors.network(name), path)

        load_shipped(extractors, list(FILES.values()), read)
        return extractors.eval().requires_grad_(False)

    def network(self, name: str) -> tuple[nn.Module, list[Given], list[str]]:
        """One extractor as its ONNX file has it, with its inputs and outputs."""
        extractor = getattr(self, name)
        example = torch.zeros(extractor.history, extractor.part.stop - extractor.part.start, 3)
        return OneInput(extractor), [Given("landmarks", example)], list(Extracted._fields)

    def forward(self, body: Tensor, face: Tensor) -> list[Extracted]:
        """`body` is at the hand channel's ticks; `face` is at the mouth's, from HISTORY - 1 ticks earlier."""
        body = body[:, :, None]
        return [
            self.hand(body),
            self.mouth(with_history(face)),
            self.pose(body[:, :: RATES["hand"] // RATES["pose"]]),
        ]
