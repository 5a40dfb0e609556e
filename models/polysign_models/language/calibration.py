"""Fits the weights and thresholds in the app's `verification/mod.rs`: `python -m polysign_models.language.calibration`.

It needs `cargo build --release --example evidence`. It learns from development sentences, everyday (Tatoeba) and
unfamiliar (news). Right ones are their true translations, and hypotheses that are near to those. Wrong ones are true
translations that were spoiled on purpose, and hypotheses that are far from them.
"""

import json
import subprocess
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from sacrebleu import corpus_bleu, sentence_chrf

from polysign_models.language import texts
from polysign_models.language.texts import Pair
from polysign_models.paths import BINARY

# Sentences a direction, out of English and into it.
COUNTS = (250, 80)
# In chrF against the nearest true translation.
NEAR, FAR = 70, 30
# As in `text.rs`.
PLACE_COST = 0.5


class Case(NamedTuple):
    source: str
    target: str
    line: str
    references: list[str]


def examined(rows: list[list[str]]) -> list[list[tuple[str, dict[str, Any]]]]:
    given = "".join("\t".join(row) + "\n" for row in rows)
    done = subprocess.run([BINARY.parent / "examples" / "evidence"], input=given, text=True, capture_output=True)
    done.check_returncode()
    return [json.loads(line) for line in done.stdout.splitlines()]


def cases() -> list[Case]:
    found = []
    news = [pair for pair in texts.pairs("hi", "dev.iitb") if len(pair[0].split()) <= 12]
    for other, pairs in [*((other, texts.pairs(other, "dev.tatoeba")) for other in texts.OTHERS), ("hi", news[:25])]:
        turned: list[Pair] = [(rest, english) for english, rest in pairs]
        for source, target, own, count in (("en", other, pairs, COUNTS[0]), (other, "en", turned, COUNTS[1])):
            lines = list(dict.fromkeys(line for line, _ in own))
            for line in Random(0).sample(lines, min(count, len(lines))):
                found.append(Case(source, target, line, [reference for given, reference in own if given == line]))
    return found


def spoiled(reference: str, donor: str, chance: Random) -> str:
    """With one of its longer words dropped, or replaced or joined by one from another sentence."""
    words = reference[:-1].split()
    place = max(chance.choices(range(len(words)), k=3), key=lambda at: len(words[at]))
    foreign = max((word for word in donor[:-1].split() if word not in words), key=len, default="")
    words[place : place + 1] = chance.choice([[], [foreign], [foreign], [foreign, words[place]]])
    return " ".join(words) + reference[-1]


def fitted(features: list[list[float]], labels: list[bool]) -> list[float]:
    """Logistic regression, with the two classes weighted alike. The last weight is the bias."""
    inputs, wanted = torch.tensor([[*row, 1.0] for row in features]), torch.tensor(labels).float()
    balance = torch.where(wanted > 0, 1 / wanted.sum(), 1 / (1 - wanted).sum())
    weights = torch.zeros(inputs.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = torch.nn.functional.binary_cross_entropy_with_logits(inputs @ weights, wanted, balance, reduction="sum")
        value = value + 0.003 * weights[:-1].square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    return [round(weight, 2) for weight in weights.tolist()]


def main() -> None:
    chance, own = Random(0), cases()
    hypotheses = examined([[case.source, case.target, case.line] for case in own])
    some = own[::2]
    donors = [chance.choice([it for it in own if it.target == case.target]).references[0] for case in some]
    wrong = [spoiled(case.references[0], donor, chance) for case, donor in zip(some, donors, strict=True)]
    true, false = (
        examined([[case.source, case.target, case.line, given] for case, given in zip(some, side, strict=True)])
        for side in ([case.references[0] for case in some], wrong)
    )
    labelled = [
        (found, is_right) for side, is_right in ((true, True), (false, False)) for (found,) in filter(None, side)
    ]
    for case, row in zip(own, hypotheses, strict=True):
        scores = [(found, sentence_chrf(found[0], case.references).score) for found in row]
        labelled += [(found, score >= NEAR) for found, score in scores if not FAR < score < NEAR]
    weighed = [(evidence["features"], is_right) for (_, evidence), is_right in labelled if not evidence["broken"]]
    weights = fitted([row for row, _ in weighed], [is_right for _, is_right in weighed])
    print("WEIGHTS", weights)

    def log_odds(evidence: dict[str, Any]) -> float:
        return -np.inf if evidence["broken"] else float(np.dot([*evidence["features"], 1], weights))

    for other, threshold in ((other, step / 2) for other in texts.OTHERS for step in range(-6, 3)):
        kept, total = [], 0
        for case, row in zip(own[: -2 * 25], hypotheses, strict=False):
            if case.target == other:
                total += 1
                ranked = [
                    (log_odds(it) - PLACE_COST * at, text)
                    for at, (text, it) in enumerate(row)
                    if log_odds(it) >= threshold
                ]
                kept += [(max(ranked)[1], case.references[0])] if ranked else []
        passed = [
            np.mean(
                [
                    bool(row) and log_odds(row[0][1]) >= threshold
                    for case, row in zip(some, side, strict=True)
                    if other in case[:2]
                ]
            )
            for side in (true, false)
        ]
        bleu = corpus_bleu([text for text, _ in kept], [[reference for _, reference in kept]]).score
        print(f"{other} at {threshold}: {len(kept) / total:.0%} translated, BLEU {bleu:.1f};", end=" ")
        print(f"{passed[0]:.0%} of true and {passed[1]:.1%} of spoiled translations pass")


if __name__ == "__main__":
    main()
