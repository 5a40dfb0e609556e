"""Puts placeholders into parallel text, so that the model learns the grammar around them and never sees a quantity.

These patterns only find the plain cases, in pairs whose two sides agree. The app has the full parser.
"""

import re
from random import Random

from polysign_models.language.texts import Pair
from polysign_models.paths import REPOSITORY

# The app's `placeholders.rs` has the same characters.
NAMES = "①②③④⑤⑥⑦⑧"
KINDS = {
    "name": NAMES,
    "number": "❶❷❸❹",
    "single": "⓵⓶",
    "measure": "⑴⑵⑶",
    "ordinal": "⒈⒉",
    "time": "㊀㊁㊂",
    "date": "㈠㈡",
    "frequency": "㉑㉒",
}
ALL = "".join(KINDS.values())
HINDI_NAMES = {"Tom": "टॉम", "Mary": "मैरी", "Boston": "बोस्टन", "John": "जॉन", "Sami": "सामी"}

HINDI_NUMBERS = (REPOSITORY / "pipeline/src/language/quantities/hindi_numbers.txt").read_text().split()
DIGITS = r"\d+(?:[.,]\d+)*"
ENGLISH = (
    "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    "(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-[a-z]+)?|(?:a |one )?(?:hundred|thousand|million)"
)
GERMAN = (
    "(?:(?:ein|zwei|drei|vier|fünf|sechs?|sieb(?:en)?|acht|neun)(?:und|zehn|zig|ßig|hundert|tausend)|zwanzig|hundert|"
    "tausend)+|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|elf|zwölf|(?:eine )?million(?:en)?"
)
HINDI = "|".join(["पांच", "(?:एक )?(?:सौ|हज़ार|हजार|लाख|करोड़)", *(word for word in HINDI_NUMBERS if word != "एक")])
LETTER = r"[\w\u0900-\u0963]"


def patterns(words: str, **kinds: str) -> re.Pattern[str]:
    """`#` stands for a number. The first kind that matches wins."""
    run = rf"(?:{DIGITS}|{words})(?: (?:{words}))*"
    groups = "|".join(f"(?P<{kind}>{pattern.replace('#', run)})" for kind, pattern in kinds.items())
    return re.compile(rf"(?<!{LETTER})(?:{groups})(?!{LETTER})", re.IGNORECASE)


MONTHS = {
    "en": "january|february|march|april|may|june|july|august|september|october|november|december",
    "de": "januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember",
    "hi": "जनवरी|फ़?रवरी|मार्च|अप्रैल|मई|जून|जुलाई|अगस्त|सितंबर|अक्टूबर|नवंबर|दिसंबर",
}
PATTERNS = {
    "en": patterns(
        ENGLISH,
        time=r"\d+:\d\d|(?:one|#) o'clock|(?:half|(?:a )?quarter) (?:past|to) #|(?<=\bat )#(?=[.?!,]|$| to[dmn]| in )",
        date=rf"(?:(?:{MONTHS['en']}) \d\d?(?:st|nd|rd|th)?|\d\d? (?:{MONTHS['en']}))(?:,? \d{{4}})?",
        measure=r"\$#|#(?:%| (?:dollars|euros?|rupees|percent|kilo(?:gram|meter)?s|meters|km|kg))",
        frequency="twice|# times",
        ordinal=r"\d+(?:st|nd|rd|th)|third|(?:four|fif|six|seven|eigh|nin|ten)th",
        single="1",
        number="#",
    ),
    "de": patterns(
        GERMAN,
        time=r"\d+:\d\d(?: uhr)?|(?:ein|#) uhr|(?:halb|viertel (?:vor|nach)) #|(?<=\bum )#(?! [A-ZÄÖÜ]\w+e\b)",
        date=rf"\d\d?\. (?:{MONTHS['de']})(?: \d{{4}})?",
        measure=r"#(?: ?[%$]| (?:dollar|euro|rupien|prozent|kilo(?:gramm|metern?)?|metern?|km|kg))",
        frequency="# ?mal",
        ordinal=r"\d\d?\.(?= \w)|(?:drit|vier|fünf|sechs|sieb|ach|neun|zehn)te[nmrs]?",
        single="1",
        number="#",
    ),
    "hi": patterns(
        HINDI,
        time=r"\d+:\d\d(?: बजे)?|(?:(?:साढ़े |सवा |पौने )?(?:एक|#)|ढाई|डेढ़) बजे",
        date=rf"#(?: (?:{MONTHS['hi']}))(?:,? \d{{4}})?",
        measure=r"\$#|#(?:%| (?:डॉलर|यूरो|रुपये|रुपए|प्रतिशत|किलो(?:ग्राम|मीटर)?|मीटर))",
        frequency="# बार",
        ordinal=r"(?:तीसर|चौथ|छठ|(?:पांच|पाँच|#)व)[ाीे][ँं]?",
        single="1",
        number="#",
    ),
}
# The app carries these in the quantity, where these patterns would leave them in the sentence.
UNREAD = re.compile(r"\d ?[ap]\.?m\b|\b[ap]\. ?m\b|(?:teen|ty|[a-z]{3}) [ap]m\b|half past|and a half", re.IGNORECASE)


def masked(sentence: str, language: str, has_two: bool = True) -> tuple[str, list[tuple[str, str]]]:
    """The sentence with a "\0" for each quantity, and each one's kind and text."""
    found = []

    def hidden(match: re.Match[str]) -> str:
        # The same word is "give".
        if match[0] == "दो" and not has_two:
            return match[0]
        found.append((str(match.lastgroup), match[0]))
        # A Hindi ordinal agrees with its noun, so the model writes its ending.
        return "\0" + (match[0].rstrip("ँं")[-1] if language == "hi" and match.lastgroup == "ordinal" else "")

    return PATTERNS[language].sub(hidden, sentence), found


def with_quantities(pair: Pair, other: str) -> Pair | None:
    """None if the two sides' quantities cannot be paired."""
    english, ours = masked(pair[0], "en")
    rest, theirs = masked(pair[1], other, any(text.lower() in ("two", "2") for _, text in ours))
    kinds = [kind for kind, _ in ours]
    if sorted(kinds) != sorted(kind for kind, _ in theirs) or UNREAD.search(pair[0]):
        return None
    if any(kinds.count(kind) > len(KINDS[kind]) for kind in kinds):
        return None
    free = [(kind, text, KINDS[kind][kinds[:index].count(kind)]) for index, (kind, text) in enumerate(ours)]
    for _, _, placeholder in free:
        english = english.replace("\0", placeholder, 1)
    for kind, text in theirs:
        same = min((it for it in free if it[0] == kind), key=lambda it: it[1] != text)
        free.remove(same)
        rest = rest.replace("\0", same[2], 1)
    return english, rest


def with_names(pair: Pair, matches: dict[str, list[str]], chance: Random) -> Pair:
    """Replaces some of the names on both sides. `matches` has the other language's words for each English one."""
    (english, other), free = pair, list(NAMES)
    others = set(re.findall(r"[^\s,.!?।\"]+", other))
    for word in dict.fromkeys(re.findall(r"\b[A-Z][a-z]{2,}", english)):
        if english.startswith(word) and word not in HINDI_NAMES:
            continue
        candidates = [word, HINDI_NAMES.get(word, word), *matches.get(word.lower(), [])]
        match = next((candidate for candidate in candidates if candidate in others), None)
        if match and free and chance.random() < 0.4:
            placeholder = free.pop(0)
            english = re.sub(rf"\b{word}\b", placeholder, english)
            other = re.sub(rf"(?<![^\s\"]){re.escape(match)}(?![^\s,.!?।\"])", placeholder, other)
    return english, other


def renumbered(source: str, target: str) -> Pair:
    """As the app gives them: each kind in the source's order, and no ending on a Hindi ordinal."""
    met = dict.fromkeys(character for character in source if character in ALL)
    if not met:
        return source, target
    table = {
        ord(old): new
        for kind in KINDS.values()
        for old, new in zip((it for it in met if it in kind), kind, strict=False)
    }
    return re.sub(f"(?<=[{KINDS['ordinal']}])[ाीे]", "", source).translate(table), target.translate(table)
