"""Prints the figures of `docs/language.md`: `python -m polysign_models.language.scores [tatoeba] [signs] [iitb]`."""

import sys
import time
from random import Random

from sacrebleu import corpus_bleu

from polysign_models import app
from polysign_models.language import grammar, lexicon, texts
from polysign_models.language.texts import Pair

NAMES = ["Anna", "Ravi", "Omar"]


def translated(lines: list[str], source: str, target: str) -> list[str]:
    return app.run("text", "--from", source, "--to", target, lines=lines)


def bleu(said: list[str], meant: list[str]) -> float:
    return round(corpus_bleu(said, [meant]).score, 1)


def parallel(name: str) -> None:
    for other in texts.OTHERS if name == "tatoeba" else ["hi"]:
        for source, target in (("en", other), (other, "en")):
            given, meant = map(list, zip(*texts.first_translations(source, target, f"test.{name}"), strict=True))
            started = time.perf_counter()
            said = translated(given, source, target)
            each = 1000 * (time.perf_counter() - started) / len(given)
            kept = sum(a == b for a, b in zip(said, given, strict=True))
            print(
                f"{name} {source}-{target}: BLEU {bleu(said, meant)},",
                f"{kept} of {len(given)} left as they were, {each:.0f} ms each",
            )


def synthetic_signs() -> list[Pair]:
    """The test sets' English as signs, where each word has a sign or is Tom or Mary, who are renamed."""
    sentences = dict.fromkeys(english for other in texts.OTHERS for english, _ in texts.pairs(other, "test.tatoeba"))
    chance, made = Random(0), []
    for sentence in sentences:
        named = sentence.replace("Tom", grammar.STAND_INS[0]).replace("Mary", grammar.STAND_INS[1])
        pair = grammar.signed(named, chance, offers=0, stand_ins=False)
        if pair:
            signs, meant = pair
            for stand_in, name in zip(grammar.STAND_INS, NAMES, strict=False):
                signs, meant = signs.replace(stand_in, "-".join(name)), meant.replace(stand_in, name)
            made.append((signs.upper(), meant))
    return made


def signs() -> None:
    given, meant = map(list, zip(*synthetic_signs(), strict=True))
    bare = translated(given, "signs", "signs")

    def negations(sentence: str, language: str) -> int:
        return sum(word in lexicon.NEGATIONS[language].split() for word in lexicon.words_of(sentence))

    for language in ("en", *texts.OTHERS):
        said = translated(given, "signs", language)
        sentences = [(signs, text) for signs, text in zip(bare, said, strict=True) if signs != text]
        changed = sum(bool(negations(signs, "en")) != bool(negations(text, language)) for signs, text in sentences)
        print(f"signs-{language}: {len(sentences)} of {len(given)} became sentences, {changed} gained or lost negation")
        if language == "en":
            print(f"  BLEU {bleu(said, meant)}; the bare signs have {bleu(bare, meant)}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["tatoeba", "signs", "iitb"]:
        signs() if name == "signs" else parallel(name)
