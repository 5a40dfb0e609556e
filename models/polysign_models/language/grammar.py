"""Rewrites everyday English as a run of signs, by rules of ASL grammar. The pairs that it makes are synthetic."""

import json
import re
from dataclasses import dataclass
from functools import cache
from random import Random

from lemminflect import getAllLemmas

from polysign_models.language.placeholders import ALL, KINDS, NAMES
from polysign_models.paths import MODELS

COPULA = {"am", "is", "are", "was", "were", "be", "been", "being"}
# Words that ASL has no need of. They are all that a sentence may add to its signs.
UNSIGNED = COPULA | {"a", "an", "the", "do", "does", "did", "to", "of", "at", "it", "as", "would"}
OPTIONAL = {"in", "on", "for", "that", "there"}
QUESTION_WORDS = {"what", "who", "where", "when", "why", "how", "which"}
MODALS = {"can", "must", "should", "will"}
PAST_TIMES = {"yesterday", "ago", "last", "last week", "last year", "already"}
FUTURE_TIMES = {"tomorrow", "tonight", "next", "soon", "later", "someday"}
TIMES = {"yesterday", "today", "tomorrow", "tonight", "now", "last week", "last year", "someday", "everyday"}
# One pointing sign serves for each row, so a sentence may use any of its words.
PERSONS = [
    ["i", "me", "my", "mine"],
    ["you", "your", "yours"],
    ["he", "him", "his"],
    ["she", "her", "hers"],
    ["we", "us", "our", "ours"],
    ["they", "them", "their", "theirs"],
]
PERSON = {word: row for row in PERSONS for word in row}
# Plain pointing before one of these says whose it is: YOU NAME WHAT.
OWNED = {"name", "address", "birthday", "favorite", "mother", "father", "mom", "dad", "sister", "brother", "son"}
OWNED |= {"daughter", "wife", "husband", "family", "head", "stomach", "throat", "tooth", "ear", "eye", "nose"}
SPELLED_OUT = [
    (r"\bcan't\b", "cannot"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'m\b", " am"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"\b([Ll])et's\b", r"\1et us"),
    (r"\b([Ii]t|[Hh]e|[Ss]he|[Tt]hat|[Tt]here|[Hh]ere|[Ww]hat|[Ww]ho|[Ww]here|[Hh]ow)'s\b", r"\1 is"),
    (r"'s\b", ""),
    (r"\bnot ([^,.?!]+) yet\b", r"not yet \1"),
    (r"\bgoing to (?=(?:be|have|do|go|get|see|buy|tell|eat|help|take|need|work|play|stay|make|leave)\b)", "will "),
    (r"\b(?:have|has) to\b", "must"),
    (r"\bThanks\b", "Thank you"),
    (r"\bevery day\b", "everyday"),
]
# Signs that are spelled like another word's past tense, which is what they nearly always are in a sentence.
LOOKALIKES = {"saw": "see", "broke": "break", "left": "leave", "done": "finish"}


@cache
def signs() -> dict[str, list[str]]:
    """The ASL pack's words, each with the other words of the same sign."""
    entries = json.loads((MODELS / "asl" / "vocabulary.json").read_text())
    return {entry["word"]: [entries[other]["word"] for other in entry.get("same_sign", [])] for entry in entries}


@dataclass
class Word:
    sign: str
    is_verb: bool = False
    is_past: bool = False


@cache
def looked_up(word: str) -> Word | None:
    """The sign for an English word, without its inflection. A word that the pack has no sign for can be spelled."""
    lemmas = getAllLemmas(word)
    verb = lemmas.get("VERB", ("",))[0]
    if word in LOOKALIKES:
        return Word(LOOKALIKES[word], True, True)
    if word in signs() or word in PERSON:
        return Word(word, verb == word)
    if verb:
        return Word(verb, True, verb != word and not word.endswith(("s", "ing")))
    return Word(lemmas.get("NOUN", (word,))[0]) if word.isalpha() else None


def with_placeholders(sentence: str, chance: Random) -> str:
    """Replaces names and numbers, and now and then another word, as a gap or a taught word would."""
    free = {kind: [it for it in KINDS[kind] if it not in sentence] for kind in ("name", "number")}

    def replaced(match: re.Match[str]) -> str:
        word, low = match[0], match[0].lower()
        lemmas, kind = getAllLemmas(low), free["number" if word.isdigit() else "name"]
        is_name = word[0].isupper() and low not in signs() and (match.start() > 0 or word in ("Tom", "Mary", "John"))
        is_gap = low not in UNSIGNED and low not in PERSON and low in lemmas.get("NOUN", ()) and chance.random() < 0.03
        return kind.pop(0) if kind and (is_name or is_gap or word.isdigit()) else word

    return re.sub(r"(?<![\w'])[A-Za-z0-9]++(?!'t)", replaced, sentence)


def words_of(sentence: str) -> list[str]:
    """Contractions are undone, and the words of a sign such as "not yet" are joined."""
    for pattern, full in SPELLED_OUT:
        sentence = re.sub(pattern, full, sentence)
    joined: list[str] = []
    for word in re.findall(rf"[\w{ALL}]+|[^\s,.?!]", sentence.lower()):
        if joined and f"{joined[-1]} {word}" in signs():
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def uninflected(words: list[str], chance: Random) -> tuple[list[Word], bool] | None:
    """The signs in English order, and whether they tell of the past. None if a word has no sign."""
    kept, is_past = list[Word](), False
    for index, word in enumerate(words):
        later = [found for after in words[index + 1 : index + 4] if (found := looked_up(after))]
        is_perfect = word in ("have", "has", "had") and any(found.is_past for found in later)
        is_past |= word in ("was", "were", "did", "could", "been")
        is_implied = word == "and" and later and (later[0].is_verb or later[0].sign == "i") and chance.random() < 0.7
        if word in UNSIGNED or is_perfect or is_implied or (word in OPTIONAL and chance.random() < 0.6 and later):
            continue
        found = Word(word) if word in ALL else looked_up("can" if word == "could" else word)
        if found is None:
            return None
        is_past |= found.is_past and not {"am", "is", "are", "be"} & set(words[max(0, index - 3) : index])
        kept.append(found)
    return kept, is_past


def reordered(words: list[Word], is_question: bool, is_compound: bool, chance: Random) -> list[str]:
    names = [word.sign for word in words]
    tail: list[str] = []
    if is_question and names[0] in QUESTION_WORDS and chance.random() < 0.8:
        is_phrase = names[1:2] and (names[0] == "which" or names[1] in ("many", "much", "time", "old", "long", "color"))
        count = 2 if is_phrase and chance.random() < 0.7 else 1
        tail, words = names[:count], words[count:]
    if is_question and len(words) > 1 and words[0].sign in MODALS and chance.random() < 0.7:
        words = [words[1], words[0], *words[2:]]
    times = [word.sign for word in words if word.sign in TIMES and chance.random() < 0.7]
    words = [word for word in words if word.sign not in times]
    names = [word.sign for word in words]
    subject = names[0] if names and names[0] in ("i", "you", "she", "we", "they") else None

    at = next((at for at, name in enumerate(names) if name in ("not", "not yet", "cannot")), None)
    if at is not None:
        # After a comma it belongs to what follows: "tea, not coffee".
        if not is_compound and chance.random() < 0.5:
            words.insert(len(words) if len(words) - at <= 4 and chance.random() < 0.5 else at + 1, words.pop(at))
    elif subject and not is_compound and 2 < len(words) < 6 and words[1].is_verb and chance.random() < 0.2:
        # With a person as its topic, only the face would tell who does what to whom.
        topic = [word.sign for word in words[2:]]
        if not any(sign in NAMES or sign in PERSON or sign == "not" for sign in topic):
            words = words[2:] + words[:2]
    repeated = [subject] if subject and not tail and chance.random() < 0.15 else []
    return [*times, *(word.sign for word in words), *repeated, *tail]


def as_signed(sign: str, following: str, chance: Random, offer: bool) -> str:
    """With `offer`, the several words of one sign are all given, for the sentence to choose among."""
    if sign == "i" and chance.random() < 0.2:
        return "me"
    if sign in ("my", "your", "our", "their") and following in OWNED and chance.random() < 0.4:
        return PERSON[sign][0]
    if sign == "because" and chance.random() < 0.6:
        return "why"
    others = [word for word in signs().get(sign, []) if word not in PERSON]
    if not offer or not others or sign in PERSON:
        return sign
    choices = chance.sample(others, min(len(others), 3))
    choices.insert(0 if chance.random() < 0.5 else chance.randint(1, len(choices)), sign)
    return " / ".join(choices)


def signed(sentence: str, chance: Random, offers: float = 0.3, hides: bool = True) -> tuple[str, str] | None:
    """A run of signs and the sentence that it means, with "?" for raised brows. None if the rules fall short."""
    sentence = with_placeholders(sentence, chance) if hides else sentence
    if sentence.startswith("I ") and not re.search(r"\b(am|I|my|me)\b", sentence[2:]) and chance.random() < 0.08:
        sentence = sentence[2].upper() + sentence[3:]
    plain = words_of(sentence)
    found = uninflected(plain, chance) if len(plain) <= 18 else None
    if not found or not found[0] or sum(word.sign in ALL for word in found[0]) > 3:
        return None
    words, is_past = found
    is_question, names = sentence.endswith("?"), {word.sign for word in words}
    if is_past and not names & (PAST_TIMES | {"finish", "not yet", "never"}):
        verbs = [index for index, word in enumerate(words) if word.is_verb and index > 0]
        words.insert(verbs[0] if verbs and chance.random() < 0.6 else len(words), Word("finish"))
    run = reordered(words, is_question, bool(re.search(r",| but ", sentence)), chance)
    if "will" in run and len(run) > 1 and chance.random() < 0.7:
        run.remove("will")
        if not names & FUTURE_TIMES:
            run.insert(chance.choice([0, 0, 1, len(run)]), chance.choice(["future", "future", "will"]))
    offer = chance.random() < offers
    text = " ".join(as_signed(sign, after, chance, offer) for sign, after in zip(run, [*run[1:], ""], strict=True))
    text = re.sub(r"\bnot want\b", lambda match: chance.choice([match[0], "don't want"]), text)
    text = re.sub(r"\bcannot\b", lambda match: chance.choice([match[0], match[0], "can not"]), text)
    has_brows = is_question and (not names & QUESTION_WORDS or chance.random() < 0.1)
    return text + " ?" * has_brows, sentence
