"""What the app's guard on meaning knows of each language. `pipeline/src/language/lexicon.rs` explains the fields."""

import re
from collections import Counter, defaultdict

import numpy as np
from lemminflect import getAllInflections, getAllLemmas

from polysign_models.language import grammar, texts
from polysign_models.language.tasks import Tasks, uncapitalised
from polysign_models.language.texts import Pair

NEGATIONS = {
    "en": "not no never nothing none nobody nowhere neither nor without hardly",
    "de": "nicht nein nie niemals nichts niemand niemanden niemandem nirgends nirgendwo nirgendwohin weder ohne kaum "
    "kein keine keinen keinem keiner keines keins keinerlei",
    "hi": "नहीं नही मत न ना बिना बगैर बग़ैर",
}
# The words that carry no meaning of their own.
FREE = {
    "en": " ".join(sorted((grammar.UNSIGNED | grammar.OPTIONAL) - {"would", "was", "were", "did", "been"})),
    "de": "der die das den dem des ein eine einen einem einer eines bin bist ist sind seid sein war warst waren wart "
    "gewesen habe hab hast hat haben habt hatte hattest hatten werde wirst wird werden werdet wurde wurden worden es "
    "zu zum zur in im ins an am auf aus bei beim mit nach von vom für um über dass da gibt geht sich ab hin her "
    "als so man",
    "hi": "है हैं हूँ हूं हो था थी थे थीं होगा होगी होंगे होता होती होते होना हुआ हुई हुए का की के को ने से में पर पे तक एक "
    "कि क्या रहा रही रहे कर करना करता करती करते करो करें करने किया किए करूँगा करूंगा करेगा करेगी करेंगे करोगे कीजिए करनी गया "
    "गई गए गयी लिया ली लिए दिया दी दिए दो पास यह ये वह वो इसे उसे ही तो लगता लगती लगा लगी लग आता आती जाता जाती जा "
    "वाला वाली वाले चुका चुकी चुके",
}
# Applied in order to lower-case English.
CONTRACTIONS = [
    *[("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not"), ("let's", "let us")],
    *[("'m", " am"), ("'re", " are"), ("'s", " is"), ("'ve", " have"), ("'ll", " will"), ("'d", " would")],
]
PAST = {"finish", "done", *grammar.PAST_TIMES}
# Words that a sign allows besides its own forms.
LICENSED = {
    **dict.fromkeys(PAST, "was were did been have has had"),
    **dict.fromkeys({"future", "will", *grammar.FUTURE_TIMES}, "will going"),
}
SYNONYMS = {"future": ["will", "going"], "will": ["going"], "must": ["have", "has"]}


def words_of(sentence: str) -> list[str]:
    for short, full in CONTRACTIONS:
        sentence = sentence.lower().replace(short, full)
    return re.findall(r"[^\s,.!?।;:\"„“()-]+", sentence)


def forms(word: str) -> dict[str, list[str]]:
    if word in grammar.PERSON:
        return {"present": grammar.PERSON[word], "past": []}
    found = getAllInflections(word)
    present, past = (
        {form for tag in tags for form in found.get(tag, ())} for tags in (("NNS", "VBZ", "VBG", "VBP"), ("VBD", "VBN"))
    )
    past = {"could"} if word == "can" else past
    return {"present": sorted({word, *present, *SYNONYMS.get(word, [])}), "past": sorted(past - {word})}


def is_only_an_adjective(word: str) -> bool:
    """Or an adverb. "A few" needs no noun."""
    kinds = getAllLemmas(word)
    return ("ADJ" in kinds or "ADV" in kinds) and "NOUN" not in kinds and word != "few"


def lexical_chances(sources: list[list[str]], targets: list[list[str]]) -> dict[Pair, float]:
    """IBM Model 1: the chance that a source word gives a target word, where it is over one in a hundred."""
    names: dict[str, int] = defaultdict(lambda: len(names))
    rows = [([names[""], *(names[w] for w in a)], [names[w] for w in b]) for a, b in zip(sources, targets, strict=True)]
    given = np.array([word for source, target in rows for word in source * len(target)])
    sizes = np.array([len(source) for source, target in rows for _ in target])
    made = np.repeat([word for _, target in rows for word in target], sizes)
    place = np.repeat(np.arange(len(sizes)), sizes)
    links, link = np.unique(given * len(names) + made, return_inverse=True)
    owner, chances = links // len(names), np.ones(len(links))
    for _ in range(6):
        counts = np.bincount(link, chances[link] / np.bincount(place, chances[link])[place])
        chances = counts / np.bincount(owner, counts)[owner]
    words, kept = list(names), chances > 0.01
    found = zip(owner[kept], links[kept] % len(names), chances[kept], strict=True)
    return {(words[a], words[b]): float(chance) for a, b, chance in found}


def translations(other: str, english_words: set[str]) -> dict[str, list[str]]:
    """The words that each English word and the other language's give one another often enough, and MUSE's."""
    split = [(words_of(a), words_of(b)) for a, b in texts.training_pairs(other)]
    english, rest = map(list, zip(*(pair for pair in split if len(pair[0]) <= 11), strict=True))
    forward, backward = lexical_chances(english, rest), lexical_chances(rest, english)
    found = defaultdict(set)
    for (word, translation), chance in forward.items():
        if chance * backward.get((translation, word), 0) > 0.004:
            found[word].add(translation)
    for word, translation in texts.dictionary(other):
        found[word].add(translation)
    return {word: sorted(found[word]) for word in sorted(english_words) if found[word]}


def spelled_words(sentence: str) -> list[str]:
    """In their own letter case. Devanagari's vowel signs do not count as letters, so they are listed."""
    return re.findall(r"(?:[^\W\d]|[\u0900-\u0963])+", sentence)


def proper_nouns() -> set[str]:
    """The English words that mostly have a capital after a sentence's start, in lower case."""
    cased = (sentence for sentence in texts.monolingual("en") if not sentence.islower())
    inner = Counter(word for sentence in cased for word in spelled_words(sentence)[1:])
    return {word.lower() for word, count in inner.items() if word[1:] and count > 4 * inner[word.lower()]}


def translated_words(pairs: list[Pair]) -> list[str]:
    """The source words that the model has seen translated. The app keeps any other as it was typed."""
    seen, copied = Counter[str](), Counter[str]()
    for source, target in pairs:
        said = spelled_words(target)
        for index, word in enumerate(spelled_words(source)):
            # At the start of a sentence a capital says nothing, unless the word is kept as it is.
            is_copied = word[0].isupper() and len(word) > 2 and not {word, f"{word}s"}.isdisjoint(said)
            word = uncapitalised(word) if index == 0 and not is_copied and word != "I" else word
            seen[word] += 1
            copied[word] += is_copied
    least = {True: 3, False: 2}
    return sorted(w for w, count in seen.items() if count >= least[w[0].isupper()] and not is_name(w, seen, copied))


def is_name(word: str, seen: Counter[str], copied: Counter[str]) -> bool:
    capital = word[0].upper() + word[1:]
    return copied[capital] > 0.12 * (seen[capital] + (seen[word] if word != capital else 0))


def build(tasks: Tasks) -> dict[str, object]:
    words = {word: forms(word) for sign in [*grammar.signs(), "us"] for word in words_of(sign)}
    english = {form for word in words.values() for group in word.values() for form in group}
    english |= set(" ".join([FREE["en"], *LICENSED.values()]).split())
    languages: dict[str, dict[str, object]] = {
        name: {
            "tag": tasks.subwords.piece_to_id(f"<{name}>"),
            "pieces": tasks.pieces_of(name).tolist(),
            "negations": NEGATIONS[name].split(),
            "free": FREE[name].split(),
        }
        for name in FREE
    }
    proper, names = proper_nouns(), set[str]()
    for other in texts.OTHERS:
        pairs = texts.training_pairs(other)
        from_english = translated_words(pairs)
        own_names = proper & {word.lower() for word in from_english}
        names |= own_names
        languages[other] |= {
            "translations": translations(other, english | own_names),
            "from_english": from_english,
            "to_english": translated_words([(rest, english) for english, rest in pairs]),
        }
    return {
        "signs_tag": tasks.subwords.piece_to_id("<signs>"),
        "stand_ins": grammar.STAND_INS,
        "languages": languages,
        "contractions": CONTRACTIONS,
        "forms": words,
        "adjectives": sorted(filter(is_only_an_adjective, words)),
        "proper_nouns": sorted(names),
        "licensed": {sign: extra.split() for sign, extra in sorted(LICENSED.items())},
        "past_signs": sorted(PAST),
        "question_words": sorted(grammar.QUESTION_WORDS),
        "persons": grammar.PERSONS,
    }
