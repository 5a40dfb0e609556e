"""What the shipped translator learns from: five directions, in subwords, drawn a batch at a time."""

import re
from collections import defaultdict
from dataclasses import dataclass
from random import Random

import sentencepiece
import torch
from torch import Tensor

from polysign_models.language import grammar, texts
from polysign_models.language.grammar import STAND_INS
from polysign_models.language.texts import Pair
from polysign_models.packs import END, UNKNOWN
from polysign_models.paths import WORK
from polysign_models.training.writing import padded

PIECES = 11000
SUBWORDS = WORK / "language" / "subwords.model"
LANGUAGES = ("signs", "en", "hi", "de")
MOST_PIECES = 56
# Each direction's share of the batches.
SHARES = {("en", "de"): 0.38, ("de", "en"): 0.14, ("en", "hi"): 0.21, ("hi", "en"): 0.15, ("signs", "en"): 0.12}
# How often a corpus's rows are drawn, beside the others'. Conversation is what the app translates.
REPEATS = {
    "hi": defaultdict(lambda: 0.35, tatoeba=5, massive=1, gatitos=2, visualgenome=0.2, joshua=0.15, dictionary=0.7),
    "de": defaultdict(lambda: 0.15, tatoeba=1, massive=0.3, multi30k=0.1, dictionary=0.2),
}
HINDI_NAMES = {"Tom": "टॉम", "Mary": "मैरी", "Boston": "बोस्टन", "John": "जॉन", "Sami": "सामी"}


def uncapitalised(sentence: str) -> str:
    """The app does the same, and gives the result its capital back."""
    return sentence[:1].lower() + sentence[1:]


def subwords() -> sentencepiece.SentencePieceProcessor:
    if not SUBWORDS.exists():
        SUBWORDS.parent.mkdir(parents=True, exist_ok=True)
        chance, rows = Random(0), [f"{stand_in} / {stand_in}" for stand_in in STAND_INS] * 500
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


def with_stand_ins(pair: Pair, matches: dict[str, list[str]], chance: Random) -> Pair:
    """Replaces numbers, some names and now and then another word on both sides, so that the model copies them."""
    english, other = pair
    free = list(STAND_INS[chance.choice([0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7]) :])
    others = set(re.findall(r"[^\s,.!?।\"]+", other))
    for word in dict.fromkeys(re.findall(r"\d+(?:[.,:]\d+)*|[A-Za-z]+", english)):
        if word[0].isdigit():
            candidates, share = [word], 1.0
        elif word[0].isupper() and len(word) > 2:
            candidates, share = [word, HINDI_NAMES.get(word, word), *matches.get(word.lower(), [])], 0.35
        else:
            candidates, share = matches.get(word, []) if len(word) > 3 else [], 0.02
        match = next((candidate for candidate in candidates if candidate in others), None)
        if (
            match
            and free
            and chance.random() < share
            and not (english.startswith(word) and word.lower() in grammar.signs())
        ):
            stand_in = free.pop(0)
            english = re.sub(rf"\b{re.escape(word)}\b", stand_in, english)
            other = re.sub(rf"(?<![^\s\"]){re.escape(match)}(?![^\s,.!?।\"])", stand_in, other)
    return english, other


def as_typed(sentence: str, chance: Random) -> str:
    """People leave out capitals and full stops."""
    sentence = sentence.lower() if chance.random() < 0.04 else sentence
    return sentence.rstrip(".।") if chance.random() < 0.05 else sentence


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
        self.everyday = list(
            dict.fromkeys(english for other in texts.OTHERS for english, _ in self.corpora[other]["tatoeba"])
        )
        self.matches: dict[str, dict[str, list[str]]] = {other: defaultdict(list) for other in texts.OTHERS}
        for other in texts.OTHERS:
            for english, word in self.corpora[other]["dictionary"]:
                self.matches[other][english] += [word, word.capitalize()]
        self.waiting: dict[Pair, list[Batch]] = defaultdict(list)

    def epoch(self, source: str, target: str) -> list[Pair]:
        chance = self.chance
        if source == "signs":
            made = (grammar.signed(sentence, chance) for sentence in chance.sample(self.everyday, 60_000))
            return [pair for pair in made if pair]
        other, found = target if source == "en" else source, []
        for name, corpus in self.corpora[other].items():
            count = round(len(corpus) * REPEATS[other][name])
            for pair in corpus * (count // len(corpus)) + chance.sample(corpus, count % len(corpus)):
                english, rest = with_stand_ins(pair, self.matches[other], chance)
                found.append((as_typed(english, chance), rest) if source == "en" else (as_typed(rest, chance), english))
        return found

    def batches(self, source: str, target: str) -> list[Batch]:
        tags = [self.subwords.piece_to_id(f"<{language}>") for language in (source, target)]
        sides = [
            [[tag, *row, END] for row in self.subwords.encode(list(map(uncapitalised, side)))]
            for tag, side in zip(tags, zip(*self.epoch(source, target), strict=True), strict=True)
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
        """The pieces that are written in a language: those of its script that its text uses more than twice."""
        rows = self.subwords.encode([*map(uncapitalised, texts.monolingual(language)), *[" ".join(STAND_INS)] * 3])
        counts = torch.tensor([piece for row in rows for piece in (*row, END)]).bincount(minlength=PIECES)
        counts[UNKNOWN] = 0
        return (counts > 2).nonzero()[:, 0]
