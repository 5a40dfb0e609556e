"""Quick scores during training, with each sign's span given. `polysign eval` measures the real thing."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data.corpus import STRANGERS, Corpus
from polysign_models.data.lexicon import Lexicon
from polysign_models.extractors.bundle import Extractors, ticks
from polysign_models.extractors.mouth import HISTORY
from polysign_models.training.batches import channels_of
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.model import COSINE_SCALE, SignModel

SECONDS = 4
LIP_WEIGHT = 0.9


class Examples:
    """Some takes, each as a window around its sign."""

    @torch.no_grad()
    def __init__(self, corpus: Corpus, extractors: Extractors, rows: NDArray[np.bool_]) -> None:
        device, sampler = corpus.points.device, corpus.sampler()
        self.takes = corpus.takes[rows]
        self.windows: list[tuple[list[Channel], Tensor]] = []
        for takes in torch.tensor(np.flatnonzero(rows), device=device)[:, None].split(128):
            start, end = corpus.column("start")[takes], corpus.column("end")[takes]
            opening = (start - 0.6).clamp(min=0)
            length = (sampler.frames[takes] - 1) / sampler.fps[takes] - opening
            body = sampler.at(takes, opening + ticks("hand", SECONDS, device), layout.BODY)
            face = sampler.at(takes, opening + ticks("mouth", SECONDS, device, HISTORY - 1), layout.FACE)
            spans = (torch.stack([start, end], -1) - opening[..., None]).clamp(max=SECONDS)
            self.windows.append((channels_of(extractors(body, face), length, SECONDS), spans))

    @torch.no_grad()
    def named_by(self, model: SignModel) -> tuple[Tensor, Tensor, Tensor]:
        """The hands' logits and the lips', each [takes, signs], and the log-odds of a known sign, [takes]."""
        parts = []
        for channels, spans in self.windows:
            states, _, lip_cues = model.encode(model.embed(channels))
            named = model.name_around(spans, states, lip_cues, model.sign_directions())
            parts.append((COSINE_SCALE * named.cosines, named.mouthed, named.known))
        hands, lips, known = (torch.cat(part)[:, 0].cpu() for part in zip(*parts, strict=True))
        return hands, lips, known


def by_word(logits: Tensor, lexicon: Lexicon) -> Tensor:
    """[..., signs] to [..., words]: a word is as likely as its likeliest variant."""
    words = logits.new_full((*logits.shape[:-1], len(lexicon.words)), -torch.inf)
    return words.scatter_reduce(-1, lexicon.word_of_sign.expand_as(logits), logits, "amax")


class Scorer:
    def __init__(self, corpus: Corpus, lexicon: Lexicon, extractors: Extractors) -> None:
        takes, self.lexicon = corpus.takes, lexicon
        rows = (takes["split"] == "val") | takes["signer"].isin(STRANGERS)
        self.examples = Examples(corpus, extractors, (rows & takes["view"].isin(["tables", "tracker"])).to_numpy())

    def score(self, *models: SignModel) -> dict[str, float]:
        """Percentages right, for the mean of the models."""
        hands, lips, _ = (torch.stack(part).mean(0) for part in zip(*map(self.examples.named_by, models), strict=True))
        takes, lexicon = self.examples.takes, self.lexicon
        clips = lexicon.clips.set_index("clip")
        truth = torch.tensor([lexicon.words.index(word) for word in clips["sign"][takes["clip"]]])
        is_common = torch.tensor(np.isin(lexicon.words, clips.loc[clips["video"] == "1", "sign"]))
        tables, video = (((takes["view"] == view) & (takes["split"] == "val")) for view in ("tables", "tracker"))
        strangers = (takes["view"] == "tables") & takes["signer"].isin(STRANGERS)
        both = by_word(hands + LIP_WEIGHT * lips, lexicon)
        cases = {
            "2000": (both, tables, 1),
            "2000_top5": (both, tables, 5),
            "2000_no_lips": (by_word(hands, lexicon), tables, 1),
            "2000_strangers": (both, strangers, 1),
            "video_100": (both.masked_fill(~is_common, -torch.inf), video, 1),
            "video_2000": (both, video, 1),
        }
        return {
            name: round(100 * (logits.topk(top).indices == truth[:, None]).any(1).numpy()[rows].mean().item(), 1)
            for name, (logits, rows, top) in cases.items()
        }
