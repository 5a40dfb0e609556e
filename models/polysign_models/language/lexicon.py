"""What the app's checks on meaning know of words. `pipeline/src/language/lexicon.rs` explains the fields."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from random import Random

from lemminflect import getAllInflections, getAllLemmas

from polysign_models.language import everyday, grammar, links, real_glosses, texts
from polysign_models.language.tasks import Tasks

# Applied in order to lower-case English.
CONTRACTIONS = [
    *[("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not"), ("let's", "let us")],
    *[("'m", " am"), ("'re", " are"), ("'s", " is"), ("'ve", " have"), ("'ll", " will"), ("'d", " would")],
]
# The words that a sentence may add to any signs.
UNSIGNED = (grammar.UNSIGNED | grammar.OPTIONAL | {"and"}) - {"would", "was", "were", "did", "been"}
PAST = {"finish", "done", "yet", "past", "recent", *grammar.PAST_TIMES}
# The words that a sign allows besides its own forms, and those that may stand for it.
LICENSED = {
    **dict.fromkeys(PAST, "was were did been have has had"),
    **dict.fromkeys({"future", "will", "if", *grammar.FUTURE_TIMES}, "will going"),
}
SYNONYMS = {"future": "will going", "will": "going", "must": "have has", "why": "because", "none": "no"}
SYNONYMS |= {"finish": "already", "recent": "recently just", "now": "today", "real": "really", "grandma": "grandmother"}
# The word before a use says what kind of word it is.
CUES = {
    "noun": {"the", "a", "an", "my", "your", "his", "our", "their", "of", "some"},
    "verb": {"to", "i", "you", "we", "they", "he", "she", "will", "can", "please", "must", "not"},
    "adjective": {"am", "is", "are", "was", "very", "so", "too", "be", "feel"},
}
# An adjective often follows an article too.
CUE_WEIGHTS = {"adjective": 6}
TAGS = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ", "adverb": "ADV"}
LONGEST = 16


def words_of(sentence: str) -> list[str]:
    """As the app folds them: in lower case, without contractions, and with one spelling of Hindi's dots."""
    sentence = sentence.lower().replace("\u093c", "").replace("\u0901", "\u0902")
    for short, full in CONTRACTIONS if "'" in sentence or "cannot" in sentence else []:
        sentence = sentence.replace(short, full)
    return re.findall(r"[a-zß-öø-ÿ\u0900-\u0963]+", sentence)


@cache
def lemma(word: str) -> str:
    """A noun or verb without its ending. A base form of any kind, such as "left", stays as it is."""
    found = getAllLemmas(word)
    bases = {base for group in found.values() for base in group}
    if word.endswith("s") and word[:-1] in bases and word not in grammar.PERSON:
        return word[:-1]
    if word in grammar.PERSON or word in bases:
        return word
    return str((found.get("VERB") or found.get("NOUN") or [word])[0])


def entry(word: str, cues: Counter[tuple[str, str]]) -> dict[str, object]:
    found = getAllInflections(word)
    present, past = (
        {form for tag in tags for form in found.get(tag, ())} for tags in (("NNS", "VBZ", "VBG", "VBP"), ("VBD", "VBN"))
    )
    if word in grammar.PERSON:
        present, past = set(grammar.PERSON[word]), set()
    past = {"could"} if word == "can" else past
    classes = [name for name, tag in TAGS.items() if tag in getAllLemmas(word)]
    return {
        "class": max(classes, key=lambda name: cues[name, word] * CUE_WEIGHTS.get(name, 1), default="noun"),
        "present": sorted({*present, *SYNONYMS.get(word, "").split()} - {word}),
        "past": sorted(past - {word}),
    }


def english_words(sentences: list[list[str]]) -> dict[str, dict[str, object]]:
    """The words of the pack's signs, and the common ones that may be spelled."""
    cues = Counter[tuple[str, str]]()
    for (before, word), count in Counter(pair for sentence in sentences for pair in pairwise(sentence)).items():
        for name in CUES:
            cues[name, word if name == "adjective" else lemma(word)] += count * (before in CUES[name])
    used = Counter(word for sentence in sentences for word in sentence)
    common = {own for word, count in used.items() if count >= 5 and getAllLemmas(word) for own in (word, lemma(word))}
    signed = {word for sign in [*grammar.signs(), *grammar.PERSON, *UNSIGNED] for word in words_of(sign)}
    return {word: entry(word, cues) for word in sorted(common | signed)}


def collocations(sentences: list[str], words: dict[str, dict[str, object]]) -> dict[str, list[str]]:
    """For each noun, the nouns and verbs that follow it at least twice, with only unsigned words between."""
    classes = {word: own["class"] for word, own in words.items() if getAllLemmas(word) and word not in grammar.PERSON}
    skipped = UNSIGNED - {"and", "to"} | {"not", "will"}
    clauses = (words_of(clause) for sentence in sentences for clause in re.split("[,.;:?!]", sentence) if clause)
    runs = ([lemma(word) for word in clause if word not in skipped] for clause in clauses)
    found: dict[str, list[str]] = {}
    for (noun, word), count in sorted(Counter(pair for run in runs for pair in pairwise(run)).items()):
        if count > 1 and classes.get(noun) == "noun" and classes.get(word) in ("noun", "verb"):
            found.setdefault(noun, []).append(word)
    return found


def capitalised_words(sentences: list[str]) -> tuple[set[str], set[str]]:
    """In lower case: the English words that nearly always have a capital inside a sentence, and those that German
    often copies, as it does people's names."""
    inner = Counter(word for it in sentences if not it.islower() for word in re.findall(r"(?<=[a-z,] )[A-Za-z]+", it))
    proper = {word for word, count in inner.items() if word[1:] and word.istitle() and count > 4 * inner[word.lower()]}
    seen, copied = Counter[str](), Counter[str]()
    for english, german in texts.training_pairs("de"):
        for word in proper.intersection(re.findall(r"[A-Za-z]+", english)):
            seen[word] += 1
            copied[word] += bool(word in german and re.search(rf"\b{word}s?\b", german))
    return {word.lower() for word in proper}, {word.lower() for word in seen if copied[word] > 0.12 * seen[word]}


def build(tasks: Tasks) -> dict[str, object]:
    written = everyday.sentences(20_000, Random(0))
    dictionaries = {}
    for other in texts.OTHERS:
        pairs = [pair for corpus in tasks.corpora[other].values() for pair in corpus]
        split = [(words_of(a), words_of(b)) for a, b in {*pairs, *((row["en"], row[other]) for row in written)}]
        english, rest = zip(*sorted(pair for pair in split if 0 < len(pair[0]) <= LONGEST and pair[1]), strict=True)
        dictionaries[other] = links.dictionary([list(map(lemma, words)) for words in english], list(rest))
    sentences = texts.monolingual("en") + [english for _, english in real_glosses.pairs("train")]
    plain = [words_of(sentence) for sentence in {*sentences, *(row["en"] for row in written)}]
    words, (proper, copied) = english_words(plain), capitalised_words(sentences)
    return {
        "tags": {name: tasks.subwords.piece_to_id(f"<{name}>") for name in ("signs", "en", *texts.OTHERS)},
        "pieces": {name: tasks.pieces_of(name).tolist() for name in ("en", *texts.OTHERS)},
        "dictionaries": dictionaries,
        "contractions": CONTRACTIONS,
        "lemmas": {word: lemma(word) for word in sorted({it for own in plain for it in own}) if lemma(word) != word},
        "words": words,
        "collocations": collocations(sentences, words),
        "proper_nouns": sorted(proper),
        "names": sorted(copied),
        "signing": {
            "unsigned": sorted(UNSIGNED),
            "licensed": {sign: extra.split() for sign, extra in sorted(LICENSED.items())},
            "past": sorted(PAST),
            "question_words": sorted(grammar.QUESTION_WORDS),
            "persons": grammar.PERSONS,
            "owned": sorted(grammar.OWNED),
        },
    }
