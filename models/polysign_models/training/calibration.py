"""Fits the numbers that turn scores into probabilities, on signing that the model never learned from."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polysign_models import skeleton as layout
from polysign_models.data import tables
from polysign_models.data.context import UNSCORED, in_context, words_in
from polysign_models.data.corpus import CALIBRATING
from polysign_models.data.stitch import SECONDS, Stitcher
from polysign_models.pack_graphs import Calibration
from polysign_models.training import reading
from polysign_models.training.batches import channels_of, run_seconds
from polysign_models.training.materials import Materials
from polysign_models.training.reading import Spans
from polysign_models.training.scoring import by_word
from polysign_models.transformer.model import COSINE_SCALE, SignModel

# The assumed share of careful signs that are outside the vocabulary.
UNKNOWN_SHARE = 0.04
# How often the English of a fluent sentence holds a word that was read rightly, and one that was read wrongly.
RIGHT_IS_LISTED, WRONG_IS_LISTED = 0.85, 0.08
# Those sentences are by the one fluent signer whom the model learned from, and it reads other talks and people far
# less well. So in fluent signing "none of these" gets this much more, which was chosen with the dev clips in view.
FLUENT_CAUTION = 5.5
RUNS = 256


class Examples(NamedTuple):
    spans: Spans
    # [spans, words]: the words that count as right.
    right: Tensor


@torch.no_grad()
def careful_examples(model: SignModel, materials: Materials, alike: Tensor) -> Examples:
    """Two strangers' signs in stitched runs, mostly through the app's tracker, with common signs drawn more often."""
    torch.manual_seed(0)
    takes, lexicon = materials.corpus.takes, materials.lexicon
    signs = lexicon.signs_of(takes["recording"])
    rows = takes["signer"].isin(CALIBRATING) & (takes["split"] == "train") & (takes["view"] != "holistic")
    shares = np.where(rows, (signs @ materials.frequency.sqrt()).numpy(), 0).astype(np.float64)
    stitcher = Stitcher(materials.corpus, signs.argmax(1).numpy(), shares, fluent=False)
    runs, (seconds, face_seconds) = stitcher.plan(RUNS, 0, 0, 0, 0), run_seconds(RUNS, torch.device("cpu"))
    body, face = stitcher.play(runs, seconds, layout.BODY), stitcher.play(runs, face_seconds, layout.FACE)
    states, _, lip_cues = model.encode(model.embed(channels_of(materials.extractors(body, face), runs.length, SECONDS)))
    times = torch.stack([runs.start, runs.end], -1)
    named = model.name_around(times, states, lip_cues, model.sign_directions())
    whole = runs.is_known & (runs.start >= 0) & (runs.end <= runs.length)
    parts = times, COSINE_SCALE * named.cosines, named.mouthed, named.known, named.fluency
    listed = (by_word(signs[runs.take[whole]], lexicon) > 0).float()
    return Examples(Spans(*(part[whole] for part in parts)), listed @ alike > 0)


def fluent_examples(model: SignModel, materials: Materials, alike: Tensor) -> Examples:
    """The spans of the talks that are kept for this. A word is right if it is in the sentence or a neighbour."""
    corpus, words = materials.corpus, materials.lexicon.words
    rows, found, right = tables.fluent().set_index("clip"), [], []
    for take in corpus.takes.index[corpus.takes["split"] == "calibration"]:
        found.append(reading.read(model, reading.whole_take(corpus, materials.extractors, take)))
        english = " ".join(rows.loc[corpus.takes["clip"][take], ["before", "sentence", "after"]])
        listed = torch.tensor(np.isin(words, words_in(english, set(words)))).float()
        right.append((listed @ alike > 0).expand(len(found[-1].times), -1))
    return Examples(Spans.joined(found), torch.cat(right))


def log_probs(calibration: Calibration, spans: Spans, materials: Materials, without: Tensor | None = None) -> Tensor:
    """As the app has them, with the prior: [spans, words + 1]."""
    words = by_word(calibration.sign_logits(spans.hands, spans.lips, spans.fluency), materials.lexicon)
    words = words if without is None else words.masked_fill(without, -1e3)
    named, none = calibration(words, spans.known, spans.fluency).log_softmax(-1).split(words.shape[1], -1)
    return torch.cat([in_context(named, materials.prior), none], -1)


def calibrate(model: SignModel, materials: Materials, same_sign: list[list[int]]) -> Calibration:
    alike = torch.eye(len(same_sign))
    for word, others in enumerate(same_sign):
        alike[word, others] = 1
    careful, fluent = careful_examples(model, materials, alike), fluent_examples(model, materials, alike)
    is_scored = torch.tensor([word not in UNSCORED for word in materials.lexicon.words])

    calibration = Calibration()
    start, optimiser = calibration.numbers.detach().clone(), torch.optim.Adam(calibration.parameters(), 0.05)
    for _ in range(100):
        named = log_probs(calibration, careful.spans, materials)[:, :-1].masked_fill(~careful.right, -1e3)
        # With its own words struck out, each sign stands for one that the pack does not know.
        refused = log_probs(calibration, careful.spans, materials, without=careful.right)[:, -1]
        loss = -torch.lerp(named.logsumexp(-1), refused, UNKNOWN_SHARE).mean()

        chances = log_probs(calibration, fluent.spans, materials)[:, :-1].exp()
        best = chances.argmax(-1)
        listed = WRONG_IS_LISTED + (RIGHT_IS_LISTED - WRONG_IS_LISTED) * (chances * alike[best]).sum(-1)
        is_listed = fluent.right.gather(1, best[:, None])[:, 0].float()
        loss += functional.binary_cross_entropy(listed[is_scored[best]], is_listed[is_scored[best]])
        # A few hundred signs say little of the lips, and nothing of what is not ASL, so those stay near their start.
        loss += ((calibration.numbers - start).square() * torch.tensor([0, 0.1, 1e-4, 10, 10])).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    calibration.requires_grad_(False).numbers[1, 2] += FLUENT_CAUTION
    return calibration
