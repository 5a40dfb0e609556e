"""The paper's translator beside its baselines: `python -m polysign_models.language.comparison`.

The runs are short, with the same number of steps, and on Tatoeba's sentences alone.
"""

from dataclasses import dataclass
from random import Random

import torch
from gensim.models import KeyedVectors
from sacrebleu import corpus_bleu
from safetensors.torch import load_file
from torch import Tensor, nn

from polysign_models import app
from polysign_models.language import texts, vectors
from polysign_models.language.lstm import AttentionDecoder, Direction, SharedEncoder
from polysign_models.packs import END, export_writer
from polysign_models.paths import WORK
from polysign_models.training.config import Run
from polysign_models.training.learner import Learner
from polysign_models.training.writing import greedy, padded, writing_loss
from polysign_models.words import TEXT_INPUT, Words

LANGUAGES = ("en", *texts.OTHERS)
DIRECTIONS = [pair for other in texts.OTHERS for pair in (("en", other), (other, "en"))]
WORDS, WIDTH, BATCH, LONGEST = 4000, 160, 96, 14
# The commonest words stand for the structural ones that the noise removes.
STRUCTURAL = 30


@dataclass(frozen=True)
class Variant(Run):
    # Fixed, aligned vectors and one encoder; or else learned vectors, and an encoder for each language.
    shared: bool = True
    # Each task's share of the steps: translating, denoising and back-translating.
    tasks: tuple[float, float, float] = (0.6, 0.25, 0.15)


class Translator(nn.Module):
    def __init__(self, variant: Variant, words: dict[str, Words]) -> None:
        super().__init__()
        tables = {name: nn.Embedding(len(words[name]), vectors.WIDTH) for name in LANGUAGES}
        for name in LANGUAGES if variant.shared else []:
            known = KeyedVectors.load_word2vec_format(vectors.FOLDER / f"{name}{'.aligned' * (name != 'en')}.vec")
            table = tables[name].weight.requires_grad_(False)
            table[:2] = torch.eye(2, vectors.WIDTH) * vectors.WIDTH**0.5
            for index, word in enumerate(words[name].words):
                if word in known:
                    table[index] = torch.tensor(known.get_vector(word, norm=True)) * vectors.WIDTH**0.5
        one = SharedEncoder(vectors.WIDTH, WIDTH)
        encoders = {name: one if variant.shared else SharedEncoder(vectors.WIDTH, WIDTH) for name in LANGUAGES}
        decoders = {name: AttentionDecoder(len(words[name]), WIDTH) for name in LANGUAGES}
        self.parts = nn.ModuleList(dict.fromkeys([*tables.values(), *encoders.values(), *decoders.values()]))
        self.ways = {(a, b): Direction(tables[a], encoders[a], decoders[b]) for a in LANGUAGES for b in LANGUAGES}


def noised(sentence: list[int], chance: Random) -> list[int]:
    """Drops structural words, and swaps neighbours."""
    kept = [word for word in sentence[1:-1] if word >= STRUCTURAL or chance.random() < 0.7]
    return [
        END,
        *(word for _, word in sorted((index + chance.uniform(0, 2), word) for index, word in enumerate(kept))),
        END,
    ]


def train(variant: Variant, model: Translator, words: dict[str, Words]) -> None:
    chance, rows = Random(variant.seed), {}
    for other in texts.OTHERS:
        pairs = [
            (words["en"].encode(a.lower()), words[other].encode(b.lower()))
            for a, b in texts.pairs(other, "train.tatoeba")
        ]
        for direction, ordered in ((("en", other), pairs), ((other, "en"), [(b, a) for a, b in pairs])):
            short = [pair for pair in chance.sample(ordered, len(ordered)) if max(map(len, pair)) <= LONGEST + 2]
            rows[direction] = sorted(short, key=lambda pair: len(pair[0]))

    def loss_of(source: str, target: str) -> Tensor:
        first = chance.randrange(len(rows[source, target]) - BATCH)
        given, wanted = map(list, zip(*rows[source, target][first : first + BATCH], strict=True))
        task = chance.choices(["translate", "denoise", "back-translate"], variant.tasks)[0]
        if task == "denoise":
            given, wanted, target = [noised(sentence, chance) for sentence in given], given, source
        elif task == "back-translate":
            with torch.no_grad():
                there = model.ways[source, target]
                guesses = greedy(there, there.encode(padded(given)), len(given[-1]) + 2)
            given, wanted, source, target = [[END, *guess, END] for guess in guesses], given, target, source
        way, targets = model.ways[source, target], padded(wanted)
        return writing_loss(way, way.encode(padded(given)), targets, variant.label_smoothing) / (targets >= 0).sum()

    def draw_loss() -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return torch.stack([loss_of(*direction) for direction in chance.sample(DIRECTIONS, 2)]).mean()

    Learner(model, variant, draw_loss).fit()


def bleu(way: Direction, source: str, target: str, words: dict[str, Words]) -> float:
    """Lower-case BLEU on Tatoeba's test set, through the app's beam search with the paper's ten beams."""
    pack = WORK / "experiments" / "lstm_pack"
    export_writer(way, [TEXT_INPUT], pack)
    manifest = {"name": "LSTM", "threshold": 0, "channels": ["text"], "search": {"beams": 10, "length_penalty": 1}}
    words[target].write_pack(pack, manifest, words[source])
    given, meant = zip(*texts.first_translations(source, target, "test.tatoeba"), strict=True)
    said = app.run("text", "--pack", pack, lines=[line.lower() for line in given])
    return round(corpus_bleu(said, [meant], lowercase=True).score, 1)


def vocabulary(language: str) -> Words:
    sides = [
        pair[language != "en"]
        for other in texts.OTHERS
        if language in ("en", other)
        for pair in texts.pairs(other, "train.tatoeba")
    ]
    return Words(Words.of(map(str.lower, sides)).words[2:WORDS])


def main() -> None:
    for other in texts.OTHERS:
        vectors.aligned(other, [], vectors.FOLDER / f"{other}.aligned.vec")
    words = {language: vocabulary(language) for language in LANGUAGES}
    for name in ("paper", "supervised", "unsupervised"):
        variant = Variant.named(f"lstm/{name}")
        torch.manual_seed(variant.seed)
        model = Translator(variant, words)
        if not variant.weights.exists():
            train(variant, model, words)
        model.load_state_dict(load_file(variant.weights))
        print(name, {f"{a}-{b}": bleu(model.ways[a, b], a, b, words) for a, b in DIRECTIONS}, flush=True)


if __name__ == "__main__":
    main()
