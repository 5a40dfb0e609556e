"""Trains the hand shape extractor on ASL-LEX's label for each word, and on stills of letters."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from polysign_models import skeleton as layout
from polysign_models.data import augment, lexicon, tables
from polysign_models.data.corpus import STRANGERS, Corpus, training_rows
from polysign_models.extractors.fit import CHANCE, fit, share, some
from polysign_models.extractors.hand import HandShape
from polysign_models.spelling import letters

# ASL-LEX's name for the shape of each letter and digit, where it is not the letter itself.
LETTER_SHAPES = {
    **{"b": "closed_b", "j": "i", "k": "p", "m": "flat_m", "n": "flat_n", "q": "g", "u": "h", "x": "bent_1"},
    **{"z": "1", "0": "o", "2": "v", "6": "w", "9": "f"},
}


def signed_hands(corpus: Corpus, usable: NDArray[np.bool_]) -> tuple[Tensor, Tensor]:
    """The leading hand early in each sign, since ASL-LEX codes the first shape; and that shape."""
    shapes = lexicon.asl_lex().groupby("word")["handshape"]
    by_word = shapes.first()[shapes.nunique() == 1].map(lexicon.hand_shapes().index)
    labels = corpus.takes["clip"].map(tables.clips().set_index("clip")["sign"]).map(by_word)
    takes = torch.tensor(np.flatnonzero(usable & labels.notna() & (corpus.takes["view"] != "holistic")))
    start, end = (corpus.column(name)[takes, None] for name in ("start", "end"))
    seconds = torch.lerp(start, end, torch.linspace(0.1, 0.6, 8))
    hands = layout.hands_of(corpus.sampler().at(takes[:, None], seconds, layout.HANDS))[:, :, 1]
    found = ~hands[..., 0, 0].isnan()
    return hands[found], torch.tensor(labels.to_numpy())[takes, None].expand(found.shape)[found].long()


def spelled_hands(held_out: bool) -> tuple[Tensor, Tensor]:
    """Stills as right hands of an ordinary size, and their shapes."""
    names = lexicon.hand_shapes()
    found = [
        (torch.stack(hands), torch.full((len(hands),), names.index(LETTER_SHAPES.get(label, label))))
        for person, alphabet in letters.stills().items()
        if (person in letters.HELD_OUT) == held_out
        for label, hands in sorted(alphabet.items())
    ]
    return torch.cat([hands for hands, _ in found]), torch.cat([labels for _, labels in found])


def train(model: HandShape, corpus: Corpus, steps: int) -> dict[str, float]:
    """Returns accuracy on people outside the training set, beside always naming the commonest shape."""
    sets = [(signed_hands(corpus, training_rows(corpus.takes)), 448), (spelled_hands(held_out=False), 64)]

    def loss() -> Tensor:
        drawn = [(hands, labels, some(torch.arange(len(labels)), count)) for (hands, labels), count in sets]
        hands = torch.cat([hands[rows] for hands, _, rows in drawn]).unflatten(0, (-1, 1, 2))
        varied = augment.other_hands(hands, torch.zeros(len(hands), 1), CHANCE, 1).flatten(0, 2)
        labels = torch.cat([labels[rows] for _, labels, rows in drawn])
        return functional.cross_entropy(model.classify(varied), labels, label_smoothing=0.05)

    fit(model, loss, steps)
    scores = {}
    strangers = signed_hands(corpus, corpus.takes["signer"].isin(STRANGERS).to_numpy())
    for name, (hands, labels) in (("signs", strangers), ("letters", spelled_hands(held_out=True))):
        scores[f"{name}_accuracy"] = share(model.classify(hands).argmax(-1) == labels)
        scores[f"{name}_commonest"] = share(labels == labels.mode().values)
    return scores
