"""Trains one sign model, on a GPU if there is one."""

import json
from dataclasses import dataclass

import torch
from safetensors.torch import load_file
from torch import Tensor

from polysign_models.data.corpus import Corpus
from polysign_models.data.lexicon import Lexicon
from polysign_models.extractors.bundle import Extractors
from polysign_models.training.batches import Batches
from polysign_models.training.config import Config
from polysign_models.training.learner import Learner
from polysign_models.training.losses import teaching, total_loss
from polysign_models.training.scoring import Scorer
from polysign_models.transformer.model import SignModel


@dataclass
class Materials:
    """What every run learns from, on the device that it trains on."""

    corpus: Corpus
    lexicon: Lexicon
    extractors: Extractors

    @staticmethod
    def load(device: str) -> "Materials":
        corpus = Corpus.load()
        corpus.points = corpus.points.to(device)
        return Materials(corpus, Lexicon(), Extractors.trained().to(device))

    def trained(self, config: Config) -> SignModel:
        model = SignModel(config, self.lexicon)
        model.load_state_dict(load_file(config.weights))
        return model.to(self.corpus.points.device).eval().requires_grad_(False)


def sign_learner(materials: Materials, config: Config) -> Learner[SignModel]:
    torch.manual_seed(config.seed)
    device, lexicon = materials.corpus.points.device, materials.lexicon
    batches = Batches(materials.corpus, lexicon, materials.extractors, config)
    model = SignModel(config, lexicon).to(device)
    if config.start_from:
        model.load_state_dict(load_file(Config.named(config.start_from).weights))
    teachers = [materials.trained(Config.named(name)) for name in config.teachers]
    sizes = [values.shape[1] for values in lexicon.properties()]
    groups = torch.block_diag(*(torch.ones(size, size) for size in sizes)).to(device)

    def draw_loss() -> Tensor:
        batch = batches.draw()
        with torch.autocast(device.type, torch.bfloat16, cache_enabled=False):
            lessons = [teaching(teacher, batch) for teacher in teachers]
            return total_loss(model, batch, torch.stack(lessons).mean(0) if lessons else None, config, groups)

    return Learner(model, config, draw_loss, graphed=True)


def train(materials: Materials, config: Config) -> None:
    """Trains a run and whichever runs it learns from, unless they are done."""
    if config.weights.exists():
        return
    for name in filter(None, [*config.teachers, config.start_from]):
        train(materials, Config.named(name))
    # A graph cannot be captured on the default stream.
    with torch.cuda.stream(torch.cuda.Stream() if materials.corpus.points.is_cuda else None):
        learner = sign_learner(materials, config)
        learner.fit()
        scorer = Scorer(materials.corpus, materials.lexicon, materials.extractors)
        print(config.name, json.dumps(scorer.score(learner.average)), flush=True)
