"""The parallel and monolingual text."""

import gzip
from functools import cache

from polysign_models.paths import DATA

Pair = tuple[str, str]
TEXT = DATA / "text"
OTHERS = ("hi", "de")


def lines(name: str) -> list[str]:
    with gzip.open(TEXT / f"{name}.gz", "rt") as file:
        return [line.rstrip("\n") for line in file]


@cache
def pairs(other: str, name: str) -> list[Pair]:
    """English, then the other language."""
    return [(english, rest) for english, _, rest in (line.partition("\t") for line in lines(f"en-{other}/{name}.tsv"))]


def corpora(other: str) -> list[str]:
    return sorted(path.name.split(".")[1] for path in (TEXT / f"en-{other}").glob("train.*"))


def training_pairs(other: str) -> list[Pair]:
    return [pair for corpus in corpora(other) for pair in pairs(other, f"train.{corpus}")]


def dictionary(other: str, split: str = "train") -> list[Pair]:
    return [(line.split()[0], line.split()[1]) for line in lines(f"dict/en-{other}.{split}.txt")]


def first_translations(source: str, target: str, name: str) -> list[Pair]:
    """Each source sentence of a test set once, with its first translation."""
    rows = pairs(target, name) if source == "en" else [(other, english) for english, other in pairs(source, name)]
    first: dict[str, str] = {}
    for said, meant in rows:
        first.setdefault(said, meant)
    return list(first.items())


def monolingual(language: str) -> list[str]:
    """All the training text of one language."""
    found = [] if language == "de" else lines(f"mono/{language}.commonvoice.txt")
    for other in OTHERS if language == "en" else [language]:
        found += [pair[language != "en"] for pair in training_pairs(other)]
    return list(dict.fromkeys(found))
