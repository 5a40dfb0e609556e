"""Training a decoder that writes words."""

import torch
from torch import Tensor

from polysign_models.packs import END
from polysign_models.transformer.writer import Memory, Writing

ROWS = 128


def cross_entropy(states: Tensor, words: Tensor, wanted: Tensor, smoothing: float) -> Tensor:
    """The summed, label-smoothed loss of the logits `states @ words.T`.

    The gradients are worked out here, a few rows at a time, so that the logits never leave the processor's cache.
    """
    kind = torch.bfloat16 if torch.is_autocast_enabled(states.device.type) else torch.float32
    with torch.no_grad(), torch.autocast(states.device.type, enabled=False):
        rows, columns = states.to(kind), words.to(kind)
        chances = torch.cat([(part @ columns.T).softmax(-1) for part in rows.split(ROWS)])
        right = chances.gather(1, wanted[:, None]).float()
        chances.scatter_(1, wanted[:, None], (right - (1 - smoothing)).to(kind))
        to_states = (chances @ columns).float() - smoothing * words.mean(0)
        to_words = (chances.T @ rows).float() - smoothing * states.sum(0) / len(words)
    # This has the loss's gradient, and is then given the value of the loss without its smoothing.
    sloped = (states * to_states).sum() + (words * to_words).sum()
    return sloped - sloped.detach() - right.clamp(min=1e-9).log().sum()


def writing_loss(
    model: Writing, memories: list[Memory], targets: Tensor, smoothing: float, among: Tensor | None = None
) -> Tensor:
    """The summed loss of `targets`, [batch, words] padded with -1, each word given those before it.

    `among` keeps the choice to some of the words, which saves time.
    """
    states, wanted = model.write(targets[:, :-1].clamp(min=0), memories).states, targets[:, 1:]
    words = model.words
    if among is not None:
        # The last entry is what padding looks up.
        places = wanted.new_full((len(words) + 1,), -1)
        places[among] = torch.arange(len(among), device=wanted.device)
        wanted, words = places[wanted], words.index_select(0, among)
    return cross_entropy(states[wanted >= 0], words, wanted[wanted >= 0], smoothing)


@torch.no_grad()
def greedy(model: Writing, memories: list[Memory], most_words: int) -> list[list[int]]:
    """Quick sentences for a whole batch, during training. The app has the beam search."""
    batch, device = len(memories[0].offered), memories[0].offered.device
    words = torch.full((batch, 1), END, device=device)
    past = torch.zeros(batch, 1, model.cache_width, device=device)
    while words.shape[1] <= most_words and not (words[:, 1:] == END).any(1).all():
        logits, cache, _ = model.step(words[:, -1], past, memories)
        words, past = torch.cat([words, logits.argmax(-1)[:, None]], 1), torch.cat([past, cache[:, None]], 1)
    return [row[: [*row, END].index(END)] for row in words[:, 1:].tolist()]


def padded(rows: list[list[int]]) -> Tensor:
    """[rows, the longest's length], with -1 after each row's end."""
    longest = max(map(len, rows))
    return torch.tensor([row + [-1] * (longest - len(row)) for row in rows])
