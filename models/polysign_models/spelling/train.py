"""Trains the shipped speller further, calibrates it and exports it: `python -m polysign_models.spelling.train`."""

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from polysign_models.data import lexicon
from polysign_models.data.corpus import Corpus
from polysign_models.extractors.bundle import Extractors
from polysign_models.extractors.fit import some
from polysign_models.onnx_files import write_onnx
from polysign_models.spelling import scores, shapes
from polysign_models.spelling.examples import UNLABELLED, Examples, examples
from polysign_models.spelling.letters import CHARACTERS
from polysign_models.spelling.model import FILE, INPUTS, OUTPUTS, REACH, Speller, Timing
from polysign_models.spelling.prior import prior
from polysign_models.spelling.synthesis import NOTHING
from polysign_models.training.config import Run
from polysign_models.training.learner import Learner

# Batches of examples to train on, and to fit the decision on.
BATCHES, CALIBRATION_BATCHES = 220, 30
# Hands a step.
BATCH = 48
# So many ticks without spelling end a word.
PAUSE = 5
# The share of signing that is taken to be spelling that nobody marked.
UNMARKED = 0.02
# A word of this confidence is shown, and any other is a guess. Chosen by `scores calibration`.
THRESHOLD = 0.75


def train_timing(model: Timing, data: Examples, run: Run) -> None:
    def draw_loss() -> Tensor:
        # The app asks about the newest ticks too, so a window may end anywhere.
        rows, length = some(torch.arange(len(data.cues)), BATCH), int(some(torch.tensor([14, 24, 32, 48, 64]), 1))
        first = int(torch.randint(data.cues.shape[1] - length + 1, ()))
        cues, states = (part[rows, first : first + length].flatten(0, 1) for part in (data.cues, data.states))
        with torch.autocast("cpu", torch.bfloat16):
            log_probs = model(cues.unflatten(0, (BATCH, -1))).flatten(0, 1).log_softmax(-1)
        nothing = (UNMARKED + (1 - UNMARKED) * log_probs[:, NOTHING].exp()).log()
        losses = functional.nll_loss(log_probs, states, reduction="none")
        return torch.where(states == NOTHING, -nothing, losses).mean()

    Learner(model.train().requires_grad_(), run, draw_loss).fit()


@torch.no_grad()
def stretches(model: Timing, data: Examples) -> tuple[Tensor, Tensor]:
    """What the app knows of each stretch of ticks that look like spelling, [stretches, 2], and whether it is."""
    spelling = 1 - model(data.cues.float()).softmax(-1)[..., NOTHING]
    found, are_spelled = [], []
    for log_odds, states in zip(spelling.logit(1e-3).numpy(), data.states.numpy(), strict=True):
        likely = np.flatnonzero(log_odds > 0)
        for own in filter(len, np.split(likely, np.flatnonzero(np.diff(likely) > PAUSE) + 1)):
            within = slice(own[0], own[-1] + 1)
            found.append([log_odds[within].mean(), 1 / len(log_odds[within])])
            are_spelled.append((~np.isin(states[within], [NOTHING, UNLABELLED])).mean() > 0.5)
    return torch.tensor(found).float(), torch.tensor(np.array(are_spelled)).float()


def fit_decision(found: Tensor, are_spelled: Tensor) -> dict[str, float]:
    """A logistic regression. Half of the examples hold a word, and real signing far fewer, so words count less."""
    weights = torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = found @ weights[:2] + weights[2]
        mean = functional.binary_cross_entropy_with_logits(logits, are_spelled, pos_weight=torch.tensor(0.25))
        mean.backward()
        return mean

    optimiser.step(loss)
    return dict(zip(("log_odds", "brevity", "bias"), weights.tolist(), strict=True))


def export(model: Speller, decision: dict[str, float]) -> None:
    words = set(lexicon.pronunciations()) - {name for names in scores.names().values() for name in names}
    facts = {"characters": CHARACTERS, "reach": REACH, "threshold": THRESHOLD, "prior": prior(words)}
    write_onnx(model, INPUTS, OUTPUTS, FILE, {"spelling": facts | {"decision": decision | {"pause": PAUSE}}})


def main() -> None:
    run, corpus, extractor, model = Run.named("spelling"), Corpus.load(), Extractors.trained().hand, Speller.shipped()
    torch.manual_seed(run.seed)
    shapes.train(model.shapes, extractor, corpus)
    print(f"temperature {shapes.calibrate(model.shapes, extractor):.2f}", flush=True)
    train_timing(model.timing, examples(model, extractor, corpus, "train", BATCHES, run.seed), run)
    model.timing.load_state_dict(load_file(run.weights))
    kept_out = examples(model, extractor, corpus, "calibration", CALIBRATION_BATCHES, run.seed)
    export(model, fit_decision(*stretches(model.timing.eval(), kept_out)))


if __name__ == "__main__":
    main()
