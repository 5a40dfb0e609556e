"""How common each sign is, and which signs follow which: the prior with which the app reads running signing."""

import gzip
import re
from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from lemminflect import getAllLemmas
from torch import Tensor

from polysign_models.data import tables
from polysign_models.data.lexicon import asl_lex
from polysign_models.paths import DATA

# Each source's part in a word's frequency. The even part keeps every sign possible.
MIXTURE = {"glosses": 0.25, "talks": 0.27, "everyday": 0.27, "ratings": 0.16, "even": 0.05}
# English needs these far more often than ASL does.
SELDOM_SIGNED = {
    "a": 0.001,
    "to": 0.02,
    "and": 0.2,
    "that": 0.3,
    "this": 0.3,
    "in": 0.2,
    "on": 0.2,
    "for": 0.3,
    "with": 0.5,
}
# The glosses do not say at whom a signer points.
POINTING = {"ix": ["i", "me", "you", "she", "we", "they", "that"], "poss": ["my", "your", "her", "our", "their"]}
NEIGHBOURS, LEAST_PAIRS = 16, 4
# The limits that the app's `ranking.rs` sets to context.
LEAST_ODDS, CLEAR = 0.01, 0.8
# The words that the scores of fluent signing leave out.
UNSCORED = {
    *("a", "an", "the", "i", "you", "it", "is", "are", "was", "be", "to", "of", "in", "on", "and", "that", "this"),
    *("for", "with", "so", "we", "he", "she", "they", "my", "your", "me", "do", "at", "as", "or", "but", "if"),
}
# Signs that context may neither favour nor overrule.
NEGATIONS = ["no", "not", "never", "none", "nothing", "cannot", "not yet", "don't want", "without", "neither"]
NUMBERS = re.compile(
    r"\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty"
    r"|hundred|thousand|million|half|quarter|once|twice|double|first|second|third|fourth|\d+)\b"
)


@cache
def lemmas(token: str) -> list[str]:
    return [token, *(forms[0] for forms in getAllLemmas(token).values())]


def words_in(sentence: str, known: set[str]) -> list[str]:
    """The words of an English sentence that have a sign, in order."""
    sentence = sentence.lower().replace("’", "'").replace("can't", "cannot").replace("won't", "will not")  # noqa: RUF001
    tokens, found = re.findall(r"[a-z]+", re.sub(r"'\w*", "", sentence.replace("n't", " not"))), []
    while tokens:
        count = 2 if " ".join(tokens[:2]) in known else 1
        forms = [" ".join(tokens[:2])] if count == 2 else lemmas(tokens[0])
        found += [form for form in forms if form in known][:1]
        tokens = tokens[count:]
    return found


def words_of_gloss(gloss: str, known: set[str]) -> list[str]:
    """The words that one gloss may stand for. A spelled word is no sign."""
    name = re.sub(r"_\d+$", "", gloss.lower())
    if name.startswith(("fs-", "#")):
        return []
    return [word for word in POINTING.get(name, name.replace("-", " ").split("/")) if word in known]


def glossed_sentences() -> list[list[str]]:
    return [glosses.split() for glosses in tables.tsv("fluent/glosses.tsv")["glosses"].drop_duplicates()]


def english(name: str) -> list[str]:
    with gzip.open(DATA / name, "rt") as file:
        return list(dict.fromkeys(line.split("\t")[0].strip() for line in file))


def everyday(held_out: bool) -> list[str]:
    """Every other one of Tatoeba's sentences is kept out of the prior."""
    return english("text/en-de/train.tatoeba.tsv.gz")[held_out::2]


class Prior:
    """`frequency` is each word's share of running signing, [words].

    `neighbours` holds, for each word, those that follow it more often than chance, with the logarithm of how much.
    """

    def __init__(self, words: list[str]) -> None:
        known, random = set(words), np.random.default_rng(0)
        glosses = [[words_of_gloss(gloss, known) for gloss in own] for own in glossed_sentences()]
        runs = {
            "glosses": [[str(random.choice(choices)) for choices in own if choices] for own in glosses],
            "talks": [words_in(line, known) for line in english("fluent/english.txt.gz")],
            "everyday": [words_in(line, known) for line in everyday(held_out=False)],
        }
        counts = pd.DataFrame({name: Counter(word for run in own for word in run) for name, own in runs.items()})
        counts = counts.reindex(words).fillna(0)
        for name in ("talks", "everyday"):
            counts[name] *= pd.Series(SELDOM_SIGNED).reindex(words, fill_value=1)
        # Signers rated how often each sign is used, from 1 to 7.
        ratings = pd.to_numeric(asl_lex()["frequency"], errors="coerce").groupby(asl_lex()["word"]).max()
        counts["ratings"], counts["even"] = np.exp(1.2 * ratings.reindex(words).fillna(3.5)), 1.0
        self.frequency = torch.tensor((counts / counts.sum() @ pd.Series(MIXTURE)).to_numpy(np.float32))
        self.neighbours = neighbours_in(runs["glosses"] * 3 + runs["talks"] + runs["everyday"], words)
        self.is_literal = torch.tensor([word in NEGATIONS or NUMBERS.search(word) is not None for word in words])

    @property
    def log_prior(self) -> Tensor:
        return (self.frequency * len(self.frequency)).log()


def neighbours_in(runs: list[list[str]], words: list[str]) -> list[dict[int, float]]:
    """Pairs are counted a little in the other order too, since ASL does not keep that of English."""
    index = {word: position for position, word in enumerate(words)}
    signed = ([index[word] for word in run if word not in SELDOM_SIGNED] for run in runs)
    pairs = np.zeros((len(words), len(words)))
    np.add.at(pairs, tuple(np.array([pair for run in signed for pair in pairwise(run)]).T), 1)
    pairs = pairs + 0.4 * pairs.T
    np.fill_diagonal(pairs, 0)
    expected = np.outer(pairs.sum(1), pairs.sum(0)) / pairs.sum()
    lift = np.log((pairs + LEAST_PAIRS) / (expected + LEAST_PAIRS)) * (pairs >= LEAST_PAIRS)
    best = np.argsort(-lift * np.sqrt(pairs), 1)[:, :NEIGHBOURS]
    return [
        {int(other): round(float(row[other]), 1) for other in sorted(others) if row[other] > 0.5}
        for row, others in zip(lift, best, strict=True)
    ]


def in_context(log_probs: Tensor, prior: Prior) -> Tensor:
    """The app's rule, on [spans, words]: the likely words share their probability out again by the prior."""
    best, word = log_probs.max(-1, keepdim=True)
    likely = (log_probs >= best + np.log(LEAST_ODDS)) & ~prior.is_literal & ~prior.is_literal[word]
    likely &= best < np.log(CLEAR)
    before, after = (values.masked_fill(~likely, -1e4) for values in (log_probs, log_probs + prior.log_prior))
    return torch.where(likely, after.log_softmax(-1) + before.logsumexp(-1, keepdim=True), log_probs)
