"""What every run of the sign model learns from, on the device that it trains on."""

from dataclasses import dataclass
from functools import cached_property

from safetensors.torch import load_file
from torch import Tensor

from polysign_models.data.context import Prior
from polysign_models.data.corpus import Corpus
from polysign_models.data.lexicon import Lexicon
from polysign_models.extractors.bundle import Extractors
from polysign_models.pack_graphs import shipped_model
from polysign_models.training.config import Config
from polysign_models.transformer.model import SignModel

SHIPPED = "shipped"


@dataclass
class Materials:
    corpus: Corpus
    lexicon: Lexicon
    extractors: Extractors

    @staticmethod
    def load(device: str) -> "Materials":
        corpus = Corpus.load()
        corpus.points = corpus.points.to(device)
        return Materials(corpus, Lexicon(), Extractors.trained().to(device))

    @cached_property
    def prior(self) -> Prior:
        return Prior(self.lexicon.words)

    @property
    def frequency(self) -> Tensor:
        """Each sign's share of running signing."""
        return self.lexicon.by_sign(self.prior.frequency)

    def trained(self, name: str) -> SignModel:
        if name == SHIPPED:
            model = shipped_model(self.lexicon)
        else:
            model = SignModel(Config.named(name), self.lexicon)
            model.load_state_dict(load_file(Config.named(name).weights))
        return model.to(self.corpus.points.device).eval().requires_grad_(False)
