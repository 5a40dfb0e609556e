"""Labels the signs in real ASL by looking for each sentence's words in its clip. The labels are model-labelled.

The idea is that of "Watch, read and lookup" (Momeni and others, 2020): the dictionary says what a span looks like,
and the sentence says which few words it may be.
"""

import torch
from torch import Tensor

from polysign_models.data import tables
from polysign_models.data.context import POINTING, SELDOM_SIGNED, words_in
from polysign_models.data.corpus import Corpus
from polysign_models.data.lexicon import Lexicon
from polysign_models.data.marks import Marks
from polysign_models.extractors.bundle import Extractors
from polysign_models.training import reading
from polysign_models.transformer.model import SignModel

# The chance that a word of the sentence is signed by its own sign; and one of a neighbour, since cuts are loose.
SIGNED, SPILLED = 0.6, 0.04
# How far from its place in the English a sign is made, as a share of the sentence.
WANDERING = 0.3
LIP_WEIGHT = 0.7


def expected(row: dict[str, str], middles: Tensor, words: list[str]) -> Tensor:
    """[spans, words]: the chance that each span is each word, from the English alone."""
    known, chances = set(words), torch.zeros(len(middles), len(words))
    own = words_in(row["sentence"], known)
    for place, word in enumerate(own):
        near = (-((middles - (place + 0.5) / len(own)) / WANDERING).square() / 2).exp() + 0.05
        chances[:, words.index(word)] += SIGNED * SELDOM_SIGNED.get(word, 1) * near / near.sum()
    for neighbour, near in (("before", 1 - middles), ("after", middles)):
        for word in set(words_in(row[neighbour], known)) - set(SELDOM_SIGNED):
            chances[:, words.index(word)] += SPILLED * near**4 / (near**4).sum()
    return chances


def labelled(logits: Tensor, listed: Tensor, frequency: Tensor) -> tuple[Tensor, Tensor]:
    """Each span's chance of being each sign, and of being one that the sentence lists.

    A word that is said once is seldom signed many times, so the spans that claim it must share it.
    """
    likelihood, allowed = logits.softmax(-1), listed.sum(0) / SIGNED * 1.5 + 0.3
    for _ in range(8):
        weights = likelihood * (listed + 0.6 * frequency)
        claims = likelihood * listed / weights.sum(-1, keepdim=True)
        listed = listed * (allowed / claims.sum(0).clamp(min=1e-6)).clamp(max=1)
    return weights / weights.sum(-1, keepdim=True), claims.sum(-1)


def mine(model: SignModel, corpus: Corpus, lexicon: Lexicon, extractors: Extractors, frequency: Tensor) -> Marks:
    """Marks for the training clips of How2Sign, and of PHOENIX14T, whose signs are foreign. `frequency` is by sign."""
    takes = corpus.takes[corpus.takes["view"].isin(["fluent", "phoenix"]) & (corpus.takes["split"] == "train")]
    found = {take: reading.read(model, reading.whole_take(corpus, extractors, take)) for take in takes.index}
    logits = {take: spans.hands + LIP_WEIGHT * spans.lips for take, spans in found.items()}
    # Some signs look a little like any fluent movement. What a sign gets beyond its frequency is divided out.
    everything = torch.cat([logits[take] for take in takes.index[takes["view"] == "fluent"]])
    excess = ((everything + frequency.log()).softmax(-1).mean(0) / frequency).log().clamp(min=0)
    is_pointing = torch.tensor([word in POINTING["ix"] + POINTING["poss"] for word in lexicon.words])

    rows, marks = tables.fluent().set_index("clip").to_dict("index"), []
    for take, spans in found.items():
        own = Marks.foreign(torch.full((len(spans.times),), take), spans.times[:, 0], spans.times[:, 1], len(frequency))
        if (row := rows.get(takes["clip"][take])) and len(spans.times):
            middles = spans.times.mean(1) / spans.times.max()
            listed = lexicon.by_sign(expected({str(key): text for key, text in row.items()}, middles, lexicon.words))
            signs, is_listed = labelled(logits[take] - 0.5 * excess, listed, frequency)
            sureness = is_listed.maximum(0.7 * (signs * is_pointing[lexicon.word_of_sign]).sum(-1))
            own = own._replace(is_foreign=~own.is_foreign, signs=signs, weight=0.1 + sureness**2)
        marks.append(own)
    return Marks.joined(marks)
