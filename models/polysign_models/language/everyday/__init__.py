"""What people say at a counter, a clinic or a school, in English, German and Hindi. All of it is model-written.

A row of `sentences.txt` is a template in the three languages, and `words.txt` fills its slots:

- `{place}` is a word of that slot, and `{place2}` another. `{place.1}` is its second form, after a `/`.
- `{place:der/die/das}` agrees with that word's gender, which `m:`, `f:` or `n:` gives.
- `[a|b]` takes the same choice wherever it stands in the row, and so does `<a|b>`. `(a|b)` chooses by itself.
- `%n` is a placeholder, by the letter in `CODES`, and `%N` is a second one of its kind.
"""

import re
from functools import cache
from pathlib import Path
from random import Random

from polysign_models.language.placeholders import KINDS

LANGUAGES = ("en", "de", "hi")
CODES = {"p": "name", "n": "number", "s": "single", "m": "measure", "o": "ordinal", "t": "time", "d": "date"}
CODES |= {"f": "frequency"}
SLOT = re.compile(r"\{([a-z]+)(\d?)(?:\.(\d)|:([^}]*))?\}")
INNERMOST = r"[(\[<][^][()<>]*[)\]>]"


def rows(name: str) -> list[list[str]]:
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return [[cell.strip() for cell in line.split(" = ")] for line in lines if line and not line.startswith("#")]


@cache
def templates() -> list[list[str]]:
    return rows("sentences.txt")


@cache
def slots() -> dict[str, list[list[str]]]:
    """A row of one cell names the slot of the rows after it."""
    found: dict[str, list[list[str]]] = {}
    for row in rows("words.txt"):
        if len(row) == 1:
            words = found.setdefault(row[0], [])
        else:
            words.append(row)
    return found


def filled(template: list[str], chance: Random) -> dict[str, str]:
    """One sentence in each language."""
    chosen: dict[str, list[str]] = {}
    draws = {"[": chance.random(), "<": chance.random()}

    def choice(match: re.Match[str]) -> str:
        choices = match[0][1:-1].split("|")
        return choices[int(draws.get(match[0][0], chance.random()) * len(choices))]

    def sentence(column: int) -> str:
        def word(match: re.Match[str]) -> str:
            slot, number, form, agreeing = match.groups()
            if slot + number not in chosen:
                chosen[slot + number] = chance.choice([row for row in slots()[slot] if row not in chosen.values()])
            gender, _, forms = chosen[slot + number][column].rpartition(":")
            choices = (forms if agreeing is None else agreeing).split("/")
            return choices[min(int(form or 0) if agreeing is None else "mfn".index(gender), len(choices) - 1)]

        text = SLOT.sub(word, template[column])
        while (inner := re.sub(INNERMOST, choice, text)) != text:
            text = inner
        text = re.sub(r"%(\w)", lambda match: KINDS[CODES[match[1].lower()]][match[1].isupper()], text)
        text = re.sub(r" (?=[,.?!।])", "", " ".join(text.split()))
        return text[0].upper() + text[1:]

    return {language: sentence(column) for column, language in enumerate(LANGUAGES)}


def sentences(count: int, chance: Random) -> list[dict[str, str]]:
    """A template with more slots is drawn more often."""
    weights = [1 + 2 * row[0].count("{") + row[0].count("|") / 2 for row in templates()]
    return [filled(template, chance) for template in chance.choices(templates(), weights, k=count)]
