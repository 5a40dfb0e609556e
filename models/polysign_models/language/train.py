"""Trains the shipped translator."""

import time

import torch
from torch import Tensor

from polysign_models.language.model import TextConfig, TextModel
from polysign_models.language.tasks import FOLDER, PIECES, Tasks
from polysign_models.onnx_files import load_shipped
from polysign_models.packs import read_writer
from polysign_models.training.learner import Learner
from polysign_models.training.writing import writing_loss
from polysign_models.words import TEXT_INPUT


def shipped(config: TextConfig) -> TextModel:
    """The model in the shipped ONNX files."""
    model = TextModel(config, PIECES).eval()
    files = [FOLDER / "encoder.onnx", FOLDER / "decoder.onnx"]
    load_shipped(model, files, lambda: read_writer(model, [TEXT_INPUT], FOLDER))
    return model


def train(config: TextConfig) -> None:
    if config.weights.exists():
        return
    torch.manual_seed(config.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # A resumed run should not be dealt its first batches again.
    tasks = Tasks(config.batch, time.time_ns() if config.checkpoint.exists() else config.seed)
    model = (shipped(config) if config.from_shipped else TextModel(config, PIECES)).train().to(device)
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
