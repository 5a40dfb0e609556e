"""Which words translate one another, and how often a true translation has no partner for a word."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

Sentences = list[list[str]]
# The weight of "no word" as a partner, and the weakest link that is kept.
NULL, WEAKEST = 0.005, 0.06


def numbered(sentences: Sentences) -> tuple[list[str], NDArray[np.int64], NDArray[np.int64]]:
    """The vocabulary, every word's number in it, and each sentence's length."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    words = np.array([numbers[word] for sentence in sentences for word in sentence])
    return list(numbers), words, np.array([len(sentence) for sentence in sentences])


def link_strengths(english: Sentences, other: Sentences) -> dict[str, dict[str, int]]:
    """For each English word and each of its translations: the percentage of the rarer one's uses that align with the
    other. The alignment is IBM Model 1 in both directions, trained by agreement (Liang, Taskar and Klein, 2006)."""
    (ours, our_words, our_lengths), (theirs, their_words, their_lengths) = numbered(english), numbered(other)
    # One cell for each English word of a pair and each other word of it.
    widths = np.repeat(their_lengths, our_lengths)
    rows = np.repeat(np.arange(len(our_words)), widths)
    offsets = np.repeat(their_lengths.cumsum() - their_lengths, our_lengths) - (widths.cumsum() - widths)
    columns = np.arange(len(rows)) + offsets[rows]
    pairs, pair = np.unique(our_words[rows] * len(theirs) + their_words[columns], return_inverse=True)
    sides = np.divmod(pairs, len(theirs))
    counts = np.bincount(pair).astype(float)
    for _ in range(5):
        forward, backward = ((counts / np.bincount(side, counts + 1e-9)[side])[pair] for side in sides)
        forward /= np.bincount(columns, forward)[columns] + NULL
        backward /= np.bincount(rows, backward)[rows] + NULL
        counts = np.bincount(pair, np.sqrt(forward * backward))
    strengths = counts / (1 + np.minimum(np.bincount(our_words)[sides[0]], np.bincount(their_words)[sides[1]]))
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for index in np.flatnonzero(strengths >= WEAKEST):
        found[ours[sides[0][index]]][theirs[sides[1][index]]] = round(100 * strengths[index])
    return found


def usage(sentences: Sentences, translations: Sentences, links: dict[str, set[str]]) -> dict[str, tuple[int, int]]:
    """For each word that is used twice: how often, and the percentage of those uses with no linked word opposite."""
    used, missed = Counter[str](), Counter[str]()
    for sentence, translation in zip(sentences, translations, strict=True):
        used.update(sentence)
        missed.update(word for word in sentence if word not in links or links[word].isdisjoint(translation))
    return {word: (count, round(100 * missed[word] / count)) for word, count in sorted(used.items()) if count > 1}


def dictionary(english: Sentences, other: Sentences) -> dict[str, object]:
    strengths = link_strengths(english, other)
    forward, backward = {word: set(own) for word, own in strengths.items()}, defaultdict[str, set[str]](set)
    for word, own in forward.items():
        for translation in own:
            backward[translation].add(word)
    ours, theirs = usage(english, other, forward), usage(other, english, backward)
    links = {word: {it: value for it, value in strengths[word].items() if it in theirs} for word in ours}
    return {"english": ours, "other": theirs, "links": {word: own for word, own in links.items() if own}}
