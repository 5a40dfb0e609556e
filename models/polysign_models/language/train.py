"""Trains the shipped translator."""

import time

import torch
from torch import Tensor

from polysign_models.language.model import TextConfig, TextModel
from polysign_models.language.tasks import PIECES, Tasks
from polysign_models.training.learner import Learner
from polysign_models.training.writing import writing_loss


def train(config: TextConfig) -> None:
    if config.weights.exists():
        return
    torch.manual_seed(config.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # A resumed run should not be dealt its first batches again.
    tasks = Tasks(config.batch, time.time_ns() if config.checkpoint.exists() else config.seed)
    model = TextModel(config, PIECES).to(device)
    written_in = {language: tasks.pieces_of(language).to(device) for language in ("en", "hi", "de")}

    def draw_loss() -> Tensor:
        losses = []
        with torch.autocast(device, torch.bfloat16):
            for batch in (tasks.draw() for _ in range(config.batches)):
                memories, targets = model.encode(batch.sources.to(device)), batch.targets.to(device)
                among = written_in[batch.language]
                losses.append(writing_loss(model, memories, targets, config.label_smoothing, among))
        return torch.stack(losses).sum() / (config.batch * config.batches)

    Learner(model, config, draw_loss).fit()
