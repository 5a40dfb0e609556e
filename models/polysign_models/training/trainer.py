"""Trains one sign model, on a GPU if there is one."""

import copy
import json
import math
import time
from dataclasses import dataclass

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from polysign_models.data.corpus import Corpus
from polysign_models.data.lexicon import Lexicon
from polysign_models.extractors.bundle import Extractors
from polysign_models.training.batches import Batches
from polysign_models.training.config import Config
from polysign_models.training.losses import teaching, total_loss
from polysign_models.training.optimiser import Optimiser
from polysign_models.training.scoring import Scorer
from polysign_models.transformer.model import SignModel

CHECKPOINT_SECONDS = 120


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


class Trainer:
    def __init__(self, materials: Materials, config: Config) -> None:
        torch.manual_seed(config.seed)
        torch.backends.cuda.matmul.allow_tf32 = True
        self.config, self.device, lexicon = config, materials.corpus.points.device, materials.lexicon
        self.batches = Batches(materials.corpus, lexicon, materials.extractors, config)
        self.model = SignModel(config, lexicon).to(self.device)
        if config.start_from:
            self.model.load_state_dict(load_file(Config.named(config.start_from).weights))
        self.average = copy.deepcopy(self.model).eval().requires_grad_(False)
        self.teachers = [materials.trained(Config.named(name)) for name in config.teachers]
        self.optimiser = Optimiser(self.model, config, self.device)
        sizes = [values.shape[1] for values in lexicon.properties()]
        self.groups = torch.block_diag(*(torch.ones(size, size) for size in sizes)).to(self.device)
        self.loss = torch.zeros((), device=self.device)
        self.done = torch.zeros((), dtype=torch.long)

        # At a rate of zero this changes no weight, and it creates the optimiser's state.
        self.graph: torch.cuda.CUDAGraph | None = None
        self.learn()
        if self.device.type == "cuda":
            # The model is so small that launching its kernels one by one takes longer than running them.
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=torch.cuda.current_stream()):
                self.learn()

    def learn(self) -> None:
        batch = self.batches.draw()
        with torch.autocast(self.device.type, torch.bfloat16, cache_enabled=False):
            lessons = [teaching(teacher, batch) for teacher in self.teachers]
            taught = torch.stack(lessons).mean(0) if lessons else None
            loss = total_loss(self.model, batch, taught, self.config, self.groups)
        self.model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 5, foreach=True)
        self.optimiser.step()
        with torch.no_grad():
            pull = min(1, 1 / (self.config.averaging * self.config.steps))
            torch._foreach_lerp_(list(self.average.parameters()), list(self.model.parameters()), pull)
            self.loss.lerp_(loss, 0.02)

    def step(self) -> None:
        self.done += 1
        progress = int(self.done) / self.config.steps
        shape = min(progress / 0.03, 0.03 + 0.97 * (1 + math.cos(math.pi * progress)) / 2)
        self.optimiser.rate.fill_(self.config.learning_rate * shape)
        if self.graph is None:
            self.learn()
        else:
            self.graph.replay()

    def state(self) -> dict[str, Tensor]:
        tensors = [self.done, *self.model.parameters(), *self.average.parameters(), *self.optimiser.state()]
        return {str(index): tensor.detach() for index, tensor in enumerate(tensors)}

    def save_checkpoint(self) -> None:
        partial = self.config.checkpoint.with_suffix(".partial")
        save_file(self.state(), partial)
        partial.replace(self.config.checkpoint)

    def resume(self) -> None:
        saved = load_file(self.config.checkpoint)
        for name, tensor in self.state().items():
            tensor.copy_(saved[name])
        torch.manual_seed(self.config.seed + int(self.done))

    def save_weights(self) -> None:
        save_file({name: values.half() for name, values in self.average.state_dict().items()}, self.config.weights)


def train(materials: Materials, config: Config) -> None:
    """Trains a run and whichever runs it learns from, unless they are done. An interrupted run resumes."""
    if config.weights.exists():
        return
    for name in filter(None, [*config.teachers, config.start_from]):
        train(materials, Config.named(name))
    config.weights.parent.mkdir(parents=True, exist_ok=True)
    # A graph cannot be captured on the default stream.
    with torch.cuda.stream(torch.cuda.Stream() if materials.corpus.points.is_cuda else None):
        trainer = Trainer(materials, config)
        if config.checkpoint.exists():
            trainer.resume()
        saved = time.monotonic()
        while trainer.done < config.steps:
            trainer.step()
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                trainer.save_checkpoint()
                saved = time.monotonic()
                print(
                    f"{config.name}: step {trainer.done} of {config.steps}, loss {trainer.loss:.3f}",
                    flush=True,
                )
        trainer.save_weights()
        config.checkpoint.unlink(missing_ok=True)
        scorer = Scorer(materials.corpus, materials.lexicon, materials.extractors)
        print(config.name, json.dumps(scorer.score(trainer.average)), flush=True)
