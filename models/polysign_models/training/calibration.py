"""Turns the model's scores into probabilities that hold for signers it has never seen."""

import torch
from torch import Tensor, nn

from polysign_models.data.corpus import STRANGERS
from polysign_models.training.scoring import Examples, by_word
from polysign_models.training.trainer import Materials
from polysign_models.transformer.model import SignModel

# The assumed share of signs that are outside the vocabulary.
UNKNOWN_SHARE = 0.15
# A wrong word is worse than a gap, so a word is shown only at odds of three to one.
THRESHOLD = 0.75


class Calibration(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hands, self.lips = nn.Parameter(torch.tensor(1.0)), nn.Parameter(torch.tensor(0.3))
        self.none = nn.Parameter(torch.tensor(8.0))

    def sign_logits(self, hands: Tensor, lips: Tensor) -> Tensor:
        return self.hands * hands + self.lips * lips

    def forward(self, words: Tensor, known: Tensor) -> Tensor:
        """[..., words + 1]. The last logit, for "none of these", wins when no word fits or it is not a sign."""
        none = self.none.expand_as(known)[..., None]
        not_a_sign = torch.cat([words, none], -1).logsumexp(-1, keepdim=True) - known[..., None]
        return torch.cat([words, torch.cat([none, not_a_sign], -1).logsumexp(-1, keepdim=True)], -1)


def calibrate(model: SignModel, materials: Materials, same_sign: list[list[int]]) -> Calibration:
    """Fits on the strangers' clips outside the validation split."""
    takes, lexicon = materials.corpus.takes, materials.lexicon
    rows = takes["signer"].isin(STRANGERS) & (takes["split"] == "train") & (takes["view"] != "holistic")
    examples = Examples(materials.corpus, materials.extractors, rows.to_numpy())
    hands, lips, known = examples.named_by(model)
    alike = torch.eye(len(same_sign))
    for word, others in enumerate(same_sign):
        alike[word, others] = 1
    listed = (by_word(lexicon.signs_of(examples.takes["recording"]), lexicon) > 0).float()
    right = listed @ alike > 0

    calibration = Calibration()
    optimiser = torch.optim.Adam(calibration.parameters(), 0.05)
    for _ in range(300):
        words = by_word(calibration.sign_logits(hands, lips), lexicon)
        named = calibration(words, known).log_softmax(-1)[:, :-1].masked_fill(~right, -1e4).logsumexp(-1)
        # With its own words struck out, each clip stands for a sign that the pack does not know.
        refused = calibration(words.masked_fill(right, -1e4), known).log_softmax(-1)[:, -1]
        optimiser.zero_grad()
        torch.lerp(named, refused, UNKNOWN_SHARE).mean().neg().backward()
        optimiser.step()
    return calibration.requires_grad_(False)
