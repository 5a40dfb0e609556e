"""Trains the mouthing extractor on GRID's timed words, and on the words that signers may be mouthing."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polysign_models import skeleton as layout
from polysign_models.data import augment, lexicon, tables
from polysign_models.data.corpus import STRANGERS, VIDEO_FPS, Corpus, training_rows
from polysign_models.extractors.bundle import with_history
from polysign_models.extractors.fit import CHANCE, fit, share, some
from polysign_models.extractors.mouth import HISTORY, Mouthing

TICKS = 24
OFFSETS = torch.arange(1 - HISTORY, TICKS) / layout.RATES["mouth"]
GRID_FRAMES = 76


def spoken_visemes(corpus: Corpus) -> Tensor:
    """[takes, frames] for the talking takes. GRID times only words, so their sounds share them equally."""
    take_of = {clip: take for take, clip in enumerate(corpus.takes["clip"])}
    labels = torch.zeros(len(corpus.takes), GRID_FRAMES, dtype=torch.long)
    for clip, start, end, word in tables.tsv("grid/words.tsv").to_numpy():
        # GRID's "a" is the letter, and its pauses are spelled as words.
        visemes = [] if word in ("sil", "sp") else lexicon.visemes_of("a." if word == "a" else word)
        edges = np.linspace(float(start), float(end), len(visemes) + 1).round().astype(int)
        for viseme, first, last in zip(visemes, edges, edges[1:], strict=False):
            labels[take_of[clip], first:last] = viseme
    return labels


def train(model: Mouthing, corpus: Corpus, steps: int) -> dict[str, float]:
    """Returns viseme accuracy on GRID sentences kept apart, and how well strangers' mouthing is read."""
    takes, sampler, spoken = corpus.takes, corpus.sampler(), spoken_visemes(corpus)
    words = takes["clip"].map(tables.clips().set_index("clip")["sign"]).fillna("")
    bags = torch.zeros(len(takes), len(lexicon.VISEMES))
    for bag, word in zip(bags, words, strict=True):
        bag[lexicon.visemes_of(word)] = 1
    middle = (corpus.column("start") + corpus.column("end")) / 2
    has_lips = ~sampler.at(torch.arange(len(takes)), middle, layout.LIPS)[:, 0, 0].isnan()
    is_talking, is_training = (
        torch.tensor((takes["view"] == "talking").to_numpy()),
        torch.tensor(training_rows(takes)),
    )
    is_signing = has_lips & (bags.sum(1) > 0) & torch.tensor((takes["view"] != "holistic").to_numpy())

    def logits(rows: Tensor, start: Tensor) -> Tensor:
        face = sampler.at(rows[:, None], start[:, None] + OFFSETS, layout.FACE)
        face = augment.vary_face(face, CHANCE) if model.training else face
        return model.classifier(model.encode(with_history(face))[0])

    def talking(rows: Tensor) -> tuple[Tensor, Tensor]:
        start = CHANCE.uniform(0.4, 1, len(rows))
        frames = ((start[:, None] + OFFSETS[HISTORY // 2 :][:TICKS]) * VIDEO_FPS).round().long()
        return logits(rows, start).flatten(0, 1), spoken[rows[:, None], frames].flatten()

    def mouthed(rows: Tensor) -> Tensor:
        """The log-odds that each viseme is made at some point around a sign: [rows, visemes but rest]."""
        chances = logits(rows, middle[rows] - 0.9).softmax(-1)[..., 1:]
        return chances.sum(1).div(1.5).neg().expm1().neg().logit(1e-4)

    talkers, signers = ((kind & is_training).nonzero()[:, 0] for kind in (is_talking, is_signing))

    def loss() -> Tensor:
        rows = some(signers, 48)
        signing = functional.binary_cross_entropy_with_logits(mouthed(rows), bags[rows, 1:])
        return functional.cross_entropy(*talking(some(talkers, 12))) + 8 * signing

    fit(model, loss, steps)
    guesses, labels = talking((is_talking & ~is_training).nonzero()[:, 0])
    rows = (is_signing & torch.tensor(takes["signer"].isin(STRANGERS).to_numpy())).nonzero()[:, 0]
    # Every clip against every clip's word; swapping both ways cancels any liking for common visemes.
    fits = mouthed(rows) @ bags[rows, 1:].T
    margins = fits.diag()[:, None] + fits.diag() - fits - fits.T
    return {
        "grid_accuracy": share(guesses.argmax(-1) == labels),
        "grid_commonest": share(labels == labels.mode().values),
        "strangers_pairs_matched": share(margins[torch.cdist(bags[rows], bags[rows]) > 0] > 0),
    }
