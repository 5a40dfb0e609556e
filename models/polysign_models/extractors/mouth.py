"""Mouthing: the last third of a second of the lips, with the head's place, size and tilt removed."""

import torch
from torch import Tensor, nn

from polysign_models import skeleton as layout
from polysign_models.data.lexicon import VISEMES
from polysign_models.extractors.geometry import Extracted, known, length, perceptron, seen

HISTORY = 5
GEOMETRY, LEARNED = 44, 32


def lip_geometry(face: Tensor) -> Tensor:
    """[..., FACE, 3] as [..., GEOMETRY]: one half of the lips averaged with the other, in eye spans."""
    eyes = face[..., 0:1, :2] - face[..., 1:2, :2]
    lips = face[..., 4:, :2] - face[..., 4:, :2].mean(-2, keepdim=True)
    across = (lips * eyes).sum(-1)
    down = lips[..., 1] * eyes[..., 0] - lips[..., 0] * eyes[..., 1]
    rings = (torch.stack([across, down], -1) / length(eyes).square()).unflatten(-2, (2, 20))
    # From the middle of the upper lip to the middle of the lower, around each corner.
    one = rings[..., 5:16, :]
    other = torch.cat([rings[..., 15:, :], rings[..., :6, :]], -2).flip(-2)
    return 6 * torch.cat([one[..., 0] - other[..., 0], one[..., 1] + other[..., 1]], -1).flatten(-2)


class Mouthing(nn.Module):
    """Reads [..., HISTORY, FACE, 3], oldest first. Its reading is [..., 1, visemes], for the middle tick."""

    history = HISTORY
    part = layout.FACE
    width = LEARNED + len(VISEMES) + GEOMETRY

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(perceptron((HISTORY + 1) * GEOMETRY, 128, 64, LEARNED, dropout=0.2), nn.Softsign())
        self.classifier = nn.Linear(LEARNED, len(VISEMES))

    def encode(self, face: Tensor) -> tuple[Tensor, Tensor]:
        """The learned features, and how the newest lips differ from their recent mean."""
        lips, in_view = lip_geometry(face), seen(face)
        usual = known(lips).sum(-2, keepdim=True) / in_view.sum(-2, keepdim=True).clamp(min=1)
        # People's lips differ more than visemes do, so movement is given more weight than shape.
        movement = known(5 * (lips - usual))
        return self.encoder(torch.cat([usual, movement], -2).flatten(-2)).float(), movement[..., -1, :]

    def forward(self, face: Tensor) -> Extracted:
        learned, movement = self.encode(face)
        in_view = seen(face[..., -1, :, :])
        visemes = self.classifier(learned).float().softmax(-1) * in_view
        features = torch.cat([learned, visemes, movement], -1) * in_view
        return Extracted(features[..., None, :], in_view[..., 0], visemes[..., None, :])
