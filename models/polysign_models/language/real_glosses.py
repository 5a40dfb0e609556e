"""Real ASL glosses, rewritten from their notation into signs as the app has them."""

import csv
import re
import zlib
from functools import cache

from lemminflect import getAllLemmas

from polysign_models.language import grammar, placeholders
from polysign_models.language.texts import Pair
from polysign_models.paths import DATA

# Classifiers, buoys and quoting, which the app does not read.
UNREAD = {"dcl", "scl", "lcl", "icl", "bcl", "bpcl", "pcl", "buoy", "qm", "quote/topic", "agent"}
# Glosses that name a sign by its form or by a compound.
RENAMED = {
    **{"kiss-fist": "love", "do-do": "what", "vomit/hate": "hate", "go-out": "go out", "depart": "leave"},
    **{"teach+agent": "teacher", "act++agent": "actor", "past+night": "last night", "home+work": "homework"},
    **{"mother+father": "parents", "know+neg": "not know", "none/nothing+one": "none one", "eat+night": "dinner"},
    **{"class+box/room": "classroom", "nice/clean": "clean", "recent-past": "recent", "really+work": "really"},
    **{"face+same": "look like", "each+one": "everyone", "something/one": "someone", "during/while": "during"},
}
SUBJECTS = {"i", "you", "he", "she", "we", "they"}
OBJECTS = {"me", "him", "us", "them"}
OWNERS = {"my", "your", "his", "her", "our", "their"}


def lemmas(word: str) -> set[str]:
    return {word, *(lemma for group in getAllLemmas(word).values() for lemma in group)}


def plain_signs(notation: str, english: str) -> list[str]:
    """A spelled name keeps a capital. Of a sign's several words, the first that the pack has is taken."""
    tokens, signs = notation.split(), []
    for token in (token for index, token in enumerate(tokens) if tokens[index - 1 : index] != [token]):
        word = re.sub(r"fs-|#|_\d+|-[a-z]+$", "", token).lower()
        if token.startswith("fs-") and word.capitalize() in re.findall(r"\w+", english) and word.isalpha():
            is_name = not english.startswith(word.capitalize()) or not getAllLemmas(word) or word in ("bob", "jack")
            signs.append(word.capitalize() if is_name else word)
        elif word not in UNREAD:
            for part in filter(None, RENAMED.get(word, word).split("+")):
                choices = [choice.replace("-", " ") for choice in part.split("/")]
                signs += next((choice for choice in choices if choice in grammar.signs()), choices[0]).split()
    return [sign for sign in signs if sign not in UNREAD]


def with_persons(signs: list[str], english: str) -> list[str]:
    """The notation does not say at whom a signer points, which the app sees. So each pronoun of the English goes to
    the pointing that is next to the sign of its neighbouring word, and any other pointing is left out."""
    signs, words = list(signs), grammar.words_of(english)
    places = [[at for at, sign in enumerate(signs) if sign.lower() in lemmas(word)] for word in words]
    for index, word in enumerate(words):
        if word in SUBJECTS | OBJECTS | OWNERS:
            free = [at for at, sign in enumerate(signs) if sign == ("poss" if word in OWNERS else "ix")]
            before, after = ([at[0] for at in side if at] for side in (places[:index], places[index + 1 :]))
            wanted = after[0] - 1 if after and word not in OBJECTS else before[-1] + 1 if before else 0
            if free:
                signs[min((abs(at - wanted), at) for at in free)[1]] = word
    return [sign for sign in signs if sign not in ("ix", "poss")]


@cache
def pairs(split: str) -> list[Pair]:
    """Signs and English. Rows that share either stay in one split, and "dev" and "test" have each English once."""
    with (DATA / "fluent" / "glosses.tsv").open(newline="") as file:
        rows = [(row["glosses"], row["sentence"].replace("`", "'")) for row in csv.DictReader(file, delimiter="\t")]
    groups: dict[str, set[str]] = {}
    made = []
    for notation, english in rows:
        signs = plain_signs(notation, english)
        keys = re.sub(r"\W", "", english.lower()), " ".join(sign for sign in signs if sign not in ("ix", "poss"))
        group = {member for key in keys for member in groups.get(key, {key})}
        groups |= dict.fromkeys(group, group)
        has_brows = english.rstrip('" ').endswith("?") and not grammar.QUESTION_WORDS & set(signs)
        if keys[0] and keys[1]:
            made.append((keys[0], " ".join(with_persons(signs, english)) + " ?" * has_brows, " ".join(english.split())))
    splits = ["test"] * 3 + ["dev"] * 2 + ["train"] * 15
    own = [row for row in made if splits[zlib.crc32(min(groups[row[0]]).encode()) % len(splits)] == split]
    return [row[1:] for row in (own if split == "train" else {row[0]: row for row in own}.values())]


def for_training(pair: Pair) -> Pair | None:
    """With placeholders for names and numbers. None if the English says much that was not signed."""
    signs, english = pair
    kinds = {kind: list(placeholders.KINDS[kind]) for kind in ("name", "number")}
    for word in dict.fromkeys(re.findall(r"\b(?:[A-Z]\w+|\d+)\b", signs)):
        free = kinds["number" if word.isdigit() else "name"]
        if not free or word not in english:
            return None
        placeholder = free.pop(0)
        signs, english = (re.sub(rf"\b{word}\b", placeholder, side) for side in (signs, english))
    words = [word for word in grammar.words_of(english) if word not in grammar.UNSIGNED | grammar.OPTIONAL]
    signed = sum(bool(lemmas(word.split()[0]) & set(signs.split())) for word in words)
    return (signs, english) if signed >= 0.5 * len(words) else None
