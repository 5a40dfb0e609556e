"""Which letters follow which in English words and names, to choose between letters that look alike."""

import string
from collections.abc import Iterable

import numpy as np

# The start of a word, and then the letters.
SYMBOLS = "^" + string.ascii_lowercase
# The share of letters that are taken to follow no pattern, as in initials and names from other languages.
UNPATTERNED = 0.15
# The share of spelled words that are numbers.
NUMBERS = 0.1
# The power that the prior is raised to, which keeps it weaker than the hand's own evidence.
STRENGTH = 0.7


def prior(words: Iterable[str]) -> dict[str, object]:
    """Log-weights: of each letter after each two symbols, of a word being a number, and of each digit in it."""
    counts = np.zeros((len(SYMBOLS), len(SYMBOLS), len(SYMBOLS) - 1))
    for word in words:
        if word.isascii() and word.isalpha():
            symbols = np.array([SYMBOLS.index(symbol) for symbol in f"^^{word.lower()}"])
            np.add.at(counts, (symbols[:-2], symbols[1:-1], symbols[2:] - 1), 1)
    # A pair of letters that is seldom seen backs off to its second.
    after_one = counts.sum(0) + 1
    counts += 20 * after_one / after_one.sum(-1, keepdims=True)
    trigrams = (1 - UNPATTERNED) * counts / counts.sum(-1, keepdims=True) + UNPATTERNED / counts.shape[-1]
    letters, number, digit = ((STRENGTH * np.log(each)).round(1).tolist() for each in (trigrams, NUMBERS, 0.1))
    return {"letters": letters, "number": number, "digit": digit}
