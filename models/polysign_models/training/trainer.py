"""Trains one sign model, on a GPU if there is one."""

import json

import torch
from torch import Tensor

from polysign_models.data.marks import Marks, annotated
from polysign_models.training.batches import Batches, RealRuns, StitchedRuns
from polysign_models.training.config import Config
from polysign_models.training.learner import Learner
from polysign_models.training.losses import teaching, total_loss
from polysign_models.training.materials import SHIPPED, Materials
from polysign_models.training.mining import mine
from polysign_models.training.scoring import Scorer
from polysign_models.transformer.model import SignModel


def batches_of(materials: Materials, config: Config) -> Batches:
    corpus, lexicon, extractors = materials.corpus, materials.lexicon, materials.extractors
    sources: list[tuple[StitchedRuns | RealRuns, int]] = [(StitchedRuns(corpus, lexicon, config), config.batch)]
    if config.fluent_batch:
        sources.append((StitchedRuns(corpus, lexicon, config, materials.frequency), config.fluent_batch))
    if config.real_batch:
        marks = [annotated(corpus, "train", len(materials.frequency))]
        if config.mines:
            miner = materials.trained(config.start_from)
            marks.append(mine(miner, corpus, lexicon, extractors, materials.frequency))
        sources.append((RealRuns(corpus, extractors, Marks.joined(marks), materials.frequency), config.real_batch))
    return Batches(sources, extractors, config)


def sign_learner(materials: Materials, config: Config) -> Learner[SignModel]:
    torch.manual_seed(config.seed)
    device, lexicon = materials.corpus.points.device, materials.lexicon
    batches = batches_of(materials, config)
    model = SignModel(config, lexicon).to(device)
    if config.start_from:
        model.load_state_dict(materials.trained(config.start_from).state_dict())
    if config.rewind:
        for (name, own), shipped in zip(model.named_parameters(), materials.trained(SHIPPED).parameters(), strict=True):
            own.data.lerp_(shipped, config.rewind * (not name.startswith("tagger")))
    teachers = [materials.trained(name) for name in config.teachers]
    sizes = [values.shape[1] for values in lexicon.properties()]
    groups = torch.block_diag(*(torch.ones(size, size) for size in sizes)).to(device)

    def draw_loss() -> Tensor:
        batch = batches.draw()
        with torch.autocast(device.type, torch.bfloat16, cache_enabled=False):
            lessons = [teaching(teacher, batch.first(config.batch)) for teacher in teachers]
            return total_loss(model, batch, torch.stack(lessons).mean(0) if lessons else None, config, groups)

    return Learner(model, config, draw_loss, graphed=True)


def train(materials: Materials, config: Config) -> None:
    """Trains a run and whichever runs it learns from, unless they are done."""
    if config.weights.exists():
        return
    for name in sorted({*config.teachers, config.start_from} - {"", SHIPPED}):
        train(materials, Config.named(name))
    # A graph cannot be captured on the default stream.
    with torch.cuda.stream(torch.cuda.Stream() if materials.corpus.points.is_cuda else None):
        learner = sign_learner(materials, config)
        learner.fit()
        scorer = Scorer(materials.corpus, materials.lexicon, materials.extractors)
        print(config.name, json.dumps(scorer.score(learner.average)), flush=True)
