"""Prints the figures of `docs/language.md`: `python -m polysign_models.language.scores tatoeba|signs|lines`.

`marks FOLDER` counts the marks in the `.pose` files that `polysign track` made of WLASL's and the fluent videos.
"""

import csv
import json
import re
import resource
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from sacrebleu import corpus_bleu

from polysign_models import app
from polysign_models.language import grammar, real_glosses, texts
from polysign_models.language.texts import Pair
from polysign_models.paths import DATA, REPOSITORY

HELD_OUT = REPOSITORY / "tests" / "fixtures" / "language" / "held-out.tsv"
NEGATIVE = re.compile(r"\b(not|no|never|nothing|none|cannot|without|wrong)\b|n't", re.IGNORECASE)


def table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def translated(lines: list[str], source: str, target: str) -> list[tuple[str, bool]]:
    """What each line becomes, and whether that is its translation."""
    rows = map(json.loads, app.run("text", "--from", source, "--to", target, "--format", "json", lines=lines))
    return [(row["text"], not row["declined"]) for row in rows]


def score(name: str, pairs: list[Pair], source: str, target: str) -> None:
    started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    results = translated([line for line, _ in pairs], source, target)
    each = 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - started) / len(pairs)
    every = [(text, reference) for (text, _), (_, reference) in zip(results, pairs, strict=True)]
    kept = [pair for pair, (_, is_translated) in zip(every, results, strict=True) if is_translated]
    bleu = [corpus_bleu([it for it, _ in rows], [[it for _, it in rows]]).score for rows in (kept or every, every)]
    print(f"{name}, {source} to {target}: {len(kept)} of {len(pairs)} translated, with BLEU {bleu[0]:.1f};", end=" ")
    print(f"BLEU of all {bleu[1]:.1f}; {each:.0f} ms of processor time each", flush=True)


def tatoeba(most: str = "2000") -> None:
    """On a seeded sample of at most so many lines."""
    for source, target in [pair for other in texts.OTHERS for pair in (("en", other), (other, "en"))]:
        pairs = texts.first_translations(source, target, "test.tatoeba")
        score("Tatoeba", Random(0).sample(pairs, min(int(most), len(pairs))), source, target)


def signs(split: str = "test") -> None:
    """All the real glosses, and the runs that the app could read: of the pack's signs, pronouns and names."""
    pairs = real_glosses.pairs(split)
    score("Real glosses", pairs, "signs", "en")
    known = {word for sign in [*grammar.signs(), *grammar.PERSON, "?"] for word in sign.split()}
    readable = [pair for pair in pairs if all(word in known or word.istitle() for word in pair[0].split())]
    score("Those in the pack's vocabulary", readable, "signs", "en")


def lines(path: str = str(HELD_OUT)) -> None:
    """Prints each line's result, for a reader to judge."""
    rows = table(Path(path))
    for source, target in dict.fromkeys((row["from"], row["to"]) for row in rows):
        own = [row["line"] for row in rows if (row["from"], row["to"]) == (source, target)]
        for line, (text, is_translated) in zip(own, translated(own, source, target), strict=True):
            print(source, target, line, text if is_translated else "", sep="\t", flush=True)


def marks(folder: str) -> None:
    words = {row["clip"]: row["sign"] for row in table(DATA / "wlasl" / "clips.tsv")}
    sentences = {Path(next(iter(row.values()))).stem: row["sentence"] for row in table(DATA / "fluent" / "asl.tsv")}
    for name, english in (("WLASL", words), ("fluent", sentences)):
        files, counts = [path for path in sorted(Path(folder).rglob("*.pose")) if path.stem in english], Counter[str]()
        for path, result in zip(files, app.run("translate", "--format", "json", "--", *files), strict=True):
            found = [sign["marks"] for caption in json.loads(result)["captions"] for sign in caption["signs"]]
            text = english[path.stem]
            counts["spans of signing"] += len(found)
            for mark, is_true in (("headshake", NEGATIVE.search(text)), ("raised_brows", "?" in text)):
                kind = f"{mark}, {'expected' if is_true else 'not expected'}"
                counts.update({f"{kind}: clips": 1, f"{kind}: marked": int(any(mark in own for own in found))})
                counts[f"{kind}: spans marked"] += sum(mark in own for own in found)
        print(name, dict(sorted(counts.items())))


if __name__ == "__main__":
    JOBS: list[Callable[..., None]] = [tatoeba, signs, lines, marks]
    next(job for job in JOBS if job.__name__ == sys.argv[1])(*sys.argv[2:])
