"""What the shipped translator learns from: five directions, in subwords, drawn a batch at a time."""

from collections import defaultdict
from dataclasses import dataclass
from random import Random

import sentencepiece
import torch
from torch import Tensor

from polysign_models.language import everyday, grammar, placeholders, real_glosses, texts
from polysign_models.language.texts import Pair
from polysign_models.packs import END, UNKNOWN
from polysign_models.paths import MODELS
from polysign_models.training.writing import padded

PIECES = 11036
FOLDER = MODELS / "language"
SUBWORDS = FOLDER / "subwords.model"
LANGUAGES = ("signs", "en", "hi", "de")
MOST_PIECES = 48
# The pairs that one direction draws at a time, and sorts by length.
POOL = 12_000
# Each direction's share of the batches.
SHARES = {("en", "de"): 0.22, ("de", "en"): 0.17, ("en", "hi"): 0.24, ("hi", "en"): 0.2, ("signs", "en"): 0.17}
# The share of a direction's pairs that are model-written, and the share of signs that are real glosses.
EVERYDAY, REAL = 0.35, 0.2
# How often a corpus's rows are drawn, beside the others'. Conversation is what the app translates.
REPEATS = {
    "hi": defaultdict(lambda: 0.1, tatoeba=5, massive=0.6, gatitos=2, visualgenome=0.1, cocoa=1, dictionary=0.3),
    "de": defaultdict(lambda: 0.05, tatoeba=1, massive=0.2, cocoa=0.5, dictionary=0.1),
}


def uncapitalised(sentence: str) -> str:
    """The app does the same, and gives the result its capital back."""
    return sentence[:1].lower() + sentence[1:]


def subwords() -> sentencepiece.SentencePieceProcessor:
    """The shipped ones. Without that file it learns new ones, which need a model that is trained from the start."""
    if not SUBWORDS.exists():
        chance, rows = Random(0), [f"{it} / {it}" for it in placeholders.ALL] * 500
        rows += list(grammar.signs()) * 5
        for other in texts.OTHERS:
            weighted = [(pair, REPEATS[other][name]) for name, corpus in corpora(other).items() for pair in corpus]
            drawn = chance.choices([pair for pair, _ in weighted], [weight for _, weight in weighted], k=70_000)
            rows += [uncapitalised(side) for pair in drawn for side in pair]
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(rows),
            model_prefix=SUBWORDS.with_suffix(""),
            model_type="bpe",
            vocab_size=PIECES,
            character_coverage=0.99995,
            normalization_rule_name="identity",
            control_symbols=[f"<{language}>" for language in LANGUAGES],
            eos_id=END,
            unk_id=UNKNOWN,
            bos_id=-1,
            minloglevel=2,
        )
    return sentencepiece.SentencePieceProcessor(model_file=str(SUBWORDS))


def corpora(other: str) -> dict[str, list[Pair]]:
    found = {name: texts.pairs(other, f"train.{name}") for name in texts.corpora(other)}
    return found | {"dictionary": [pair for pair in texts.dictionary(other) if pair[0] != pair[1]]}


def as_typed(sentence: str, chance: Random) -> str:
    """People leave out capitals, commas and full stops."""
    sentence = sentence.lower() if chance.random() < 0.04 else sentence
    sentence = sentence.replace(",", "") if chance.random() < 0.1 else sentence
    return sentence.rstrip(".।") if chance.random() < 0.08 else sentence


@dataclass
class Batch:
    """Each is [batch, pieces], padded with -1. A source starts with its language's tag, and a target with its own."""

    sources: Tensor
    targets: Tensor
    language: str


class Tasks:
    """Deals batches of about `size` pieces a side, of one direction and of like lengths."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.chance, self.subwords = size, Random(seed), subwords()
        self.corpora = {other: corpora(other) for other in texts.OTHERS}
        self.english = list(
            dict.fromkeys(english for other in texts.OTHERS for english, _ in self.corpora[other]["tatoeba"])
        )
        self.real = list(filter(None, map(real_glosses.for_training, real_glosses.pairs("train"))))
        self.matches: dict[str, dict[str, list[str]]] = {other: defaultdict(list) for other in texts.OTHERS}
        for other in texts.OTHERS:
            for english, word in self.corpora[other]["dictionary"]:
                self.matches[other][english] += [word, word.capitalize()]
        self.waiting: dict[Pair, list[Batch]] = defaultdict(list)

    def signed(self) -> list[Pair]:
        """Real glosses, and synthetic ones. Some are two sentences in a row, as a caption may be."""
        chance, synthetic = self.chance, round(POOL * (1 - REAL))
        sentences = [row["en"] for row in everyday.sentences(synthetic // 5, chance)]
        sentences += chance.sample(self.english, synthetic - len(sentences))
        made = list(filter(None, (grammar.signed(sentence, chance) for sentence in sentences)))
        short = [pair for pair in made if pair[0].count(" ") < 4 and pair[1].isascii() and pair[1].endswith(".")]
        joined = [chance.sample(short, 2) for _ in range(len(made) // 12)]
        made += [(f"{first[0]} {second[0]}", f"{first[1]} {second[1]}") for first, second in joined]
        return made + chance.choices(self.real, k=POOL - synthetic)

    def pool(self, source: str, target: str) -> list[Pair]:
        if source == "signs":
            return [placeholders.renumbered(*pair) for pair in self.signed()]
        chance, other = self.chance, target if source == "en" else source
        found = [(row["en"], row[other]) for row in everyday.sentences(round(POOL * EVERYDAY), chance)]
        weights = [len(corpus) * REPEATS[other][name] for name, corpus in self.corpora[other].items()]
        for corpus in chance.choices(list(self.corpora[other].values()), weights, k=POOL - len(found)):
            if pair := placeholders.with_quantities(chance.choice(corpus), other):
                found.append(placeholders.with_names(pair, self.matches[other], chance))
        turned = found if source == "en" else [(rest, english) for english, rest in found]
        return [placeholders.renumbered(as_typed(given, chance), wanted) for given, wanted in turned]

    def batches(self, source: str, target: str) -> list[Batch]:
        tags = [self.subwords.piece_to_id(f"<{language}>") for language in (source, target)]
        sides = [
            [[tag, *row, END] for row in self.subwords.encode(list(map(uncapitalised, side)))]
            for tag, side in zip(tags, zip(*self.pool(source, target), strict=True), strict=True)
        ]
        rows = [row for row in zip(*sides, strict=True) if max(map(len, row)) <= MOST_PIECES]
        self.chance.shuffle(rows)
        rows.sort(key=lambda row: (len(row[1]), len(row[0]) // 2))
        batches, start = [], 0
        while start < len(rows):
            stop = start + self.size // len(rows[start][1])
            sources, targets = (padded(list(side)) for side in zip(*rows[start:stop], strict=True))
            batches.append(Batch(sources, targets, target))
            start = stop
        self.chance.shuffle(batches)
        return batches

    def draw(self) -> Batch:
        direction = self.chance.choices(list(SHARES), list(SHARES.values()))[0]
        self.waiting[direction] = self.waiting[direction] or self.batches(*direction)
        return self.waiting[direction].pop()

    def pieces_of(self, language: str) -> Tensor:
        """The pieces that are written in a language: those that its text uses more than twice."""
        written = [row[language] for row in everyday.sentences(20_000, Random(0))]
        always = [f"{it} {it}{it}" for it in placeholders.ALL] * 3
        rows = self.subwords.encode([*map(uncapitalised, texts.monolingual(language) + written), *always])
        counts = torch.tensor([piece for row in rows for piece in (*row, END)]).bincount(minlength=PIECES)
        counts[UNKNOWN] = 0
        return (counts > 2).nonzero()[:, 0]
