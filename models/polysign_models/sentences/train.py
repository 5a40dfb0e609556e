"""From a prepared corpus to a trained model."""

from pathlib import Path

import torch
from sacrebleu import corpus_bleu
from safetensors.torch import load_file
from torch import Tensor

from polysign_models.sentences.config import SentenceConfig
from polysign_models.sentences.corpus import Row, Signing, load_signing, read_rows
from polysign_models.sentences.model import SentenceModel
from polysign_models.training.learner import Learner, rank_and_world
from polysign_models.training.writing import greedy, padded, writing_loss
from polysign_models.transformer.embeddings import WordEmbedding
from polysign_models.words import Words, split

# A batch is drawn from this many batches' worth of rows of about one length, so that little of it is padding.
POOL = 8


class Training:
    def __init__(self, folder: Path, config: SentenceConfig, device: torch.device) -> None:
        torch.manual_seed(config.seed)
        self.folder, self.config, self.device, rows = folder, config, device, read_rows(folder)
        self.reads_text = config.channels == ["text"]
        self.rows = sorted((row for row in rows if row.split == "train"), key=self.length_of)
        if not self.rows:
            raise ValueError(f"{folder} has no rows in its train split")
        self.dev = sorted((row for row in rows if row.split == "dev"), key=self.length_of) or self.rows
        self.words = Words.of((row.sentence for row in self.rows), config.least_count)
        self.source = Words.of(row.input for row in self.rows) if self.reads_text else None
        self.model = SentenceModel(config, len(self.words), len(self.source or ())).to(device)

    def length_of(self, row: Row) -> int:
        return len(split(row.sentence)) if self.reads_text else (self.folder / row.input).stat().st_size

    def inputs(self, rows: list[Row]) -> Signing:
        if self.source is None:
            return load_signing(self.folder, rows, self.device)
        return Signing(
            [WordEmbedding.channel(padded([self.source.encode(row.input) for row in rows]).to(self.device))], {}
        )

    def draw_loss(self) -> Tensor:
        """This process's part of one batch's loss, which is a mean over sentences, as in the paper."""
        config, (rank, world) = self.config, rank_and_world()
        pools = torch.arange(len(self.rows)).tensor_split(max(1, len(self.rows) // (POOL * config.batch)))
        pool = pools[int(torch.randint(len(pools), ()))]
        batch = pool[torch.randperm(len(pool))[: config.batch]].tolist()
        rows = [self.rows[index] for index in batch[rank::world]]
        signing = self.inputs(rows)
        channels = signing.channels
        if config.masking:
            kept = [torch.rand_like(channel.present) > config.masking for channel in channels]
            channels = [
                channel._replace(values=channel.values.where(keep, 1))
                if self.reads_text
                else channel._replace(present=channel.present * keep)
                for channel, keep in zip(channels, kept, strict=True)
            ]
        targets = padded([self.words.encode(row.sentence) for row in rows]).to(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=config.half_precision):
            states = self.model.encode(channels)
            loss = writing_loss(self.model, self.model.memories(states), targets, config.label_smoothing)
            if config.anchoring:
                loss = loss + config.anchoring * self.model.anchoring_loss(states, signing.anchors)
        return loss / len(batch)

    @torch.no_grad()
    def said(self, model: SentenceModel, rows: list[Row]) -> list[str]:
        longest, sentences = max(len(split(row.sentence)) for row in self.rows), list[str]()
        for first in range(0, len(rows), self.config.batch):
            channels = self.inputs(rows[first : first + self.config.batch]).channels
            sentences += map(self.words.decode, greedy(model, model.memories(model.encode(channels)), longest))
        return sentences

    def dev_bleu(self, model: SentenceModel) -> float:
        """Where sentences are too short for four-word runs, the longest that they have count."""
        meant = [" ".join(split(row.sentence)) for row in self.dev]
        return corpus_bleu(self.said(model, self.dev), [meant], force=True, use_effective_order=True).score

    def trained(self) -> SentenceModel:
        """Trains, unless this run is done already."""
        config = self.config
        if not config.weights.exists():
            learner = Learner(self.model, config, self.draw_loss)
            learner.fit(self.dev_bleu if config.score_every else None, config.score_every, config.patience)
        if rank_and_world()[0] == 0:
            self.model.load_state_dict(load_file(config.weights))
        return self.model.eval().requires_grad_(False)
