"""What the sign model is trained to minimise (section 4.4, with cross-entropy throughout)."""

import torch
from torch import Tensor
from torch.nn import functional

from polysign_models.data.stitch import REST, partner
from polysign_models.training.batches import Batch
from polysign_models.training.config import Config
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.model import COSINE_SCALE, FLUENT, Named, SignModel

DISTILLATION_TEMPERATURE = 2


def mixed(values: Tensor, own: Tensor) -> Tensor:
    """Mixup: blends each run with its neighbour."""
    return torch.lerp(partner(values), values, own.reshape(-1, *[1] * (values.ndim - 1)).to(values.dtype))


def mean_where(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Along the last axis, whose targets need not sum to one."""
    return -(logits.float().log_softmax(-1) * targets).sum(-1)


def read(model: SignModel, batch: Batch) -> tuple[list[Channel], Tensor, Named]:
    """The states, tags and names that the model gives a batch, mixed after embedding."""
    embedded = [
        channel._replace(values=mixed(channel.values, batch.own), present=mixed(channel.present, batch.own).ceil())
        for channel in model.embed(batch.channels)
    ]
    states, tags, lip_cues = model.encode(embedded)
    return states, tags, model.name(batch.spans, states, lip_cues, model.sign_directions())


@torch.no_grad()
def teaching(teacher: SignModel, batch: Batch) -> Tensor:
    return COSINE_SCALE * read(teacher, batch)[2].cosines


def total_loss(model: SignModel, batch: Batch, taught: Tensor | None, config: Config, groups: Tensor) -> Tensor:
    """`taught` holds the teachers' mean logits for the first runs. `groups` is 1 where two columns are of one
    ASL-LEX property.
    """
    states, tags, named = read(model, batch)
    signs = mixed(batch.signs, batch.own)
    logits = COSINE_SCALE * (named.cosines - config.margin * signs) + mixed(batch.prior, batch.own)
    naming = cross_entropy(logits, signs * (1 - config.label_smoothing) + config.label_smoothing / signs.shape[-1])
    if taught is not None:
        heat, runs = DISTILLATION_TEMPERATURE, len(taught)
        imitation = heat**2 * cross_entropy(COSINE_SCALE * named.cosines[:runs] / heat, (taught / heat).softmax(-1))
        naming = torch.cat([torch.lerp(naming[:runs], imitation, config.distillation), naming[runs:]])

    scores = model.properties(named.embedding).float().clamp(-30, 30)
    described = (scores.exp() @ groups).log() - scores
    properties = (described * (signs @ model.descriptions)).sum(-1) / 4
    lips = cross_entropy(named.mouthed, signs)
    is_known = batch.is_known.float()
    known = functional.binary_cross_entropy_with_logits(named.known, is_known, reduction="none")
    tagging = functional.cross_entropy(tags[..., :FLUENT].float().mT, batch.tags, reduction="none")
    is_fluent = batch.is_fluent.expand_as(tagging)
    pace = functional.binary_cross_entropy_with_logits(tags[..., FLUENT].float(), is_fluent, reduction="none")

    # Equation 18: the encoder's states must still tell what each extractor saw.
    anchoring = sum(
        mean_where(
            cross_entropy(head(state.values), mixed(classes * source.present[..., None], batch.own)),
            state.present,
        )
        for head, state, classes, source in zip(model.anchors, states, batch.anchors, batch.channels, strict=False)
    )
    return (
        mean_where(naming + config.properties * properties + lips, batch.is_known * batch.weight)
        + mean_where(known, batch.is_known * batch.weight + batch.is_unknown)
        + mean_where(3 * tagging + 0.5 * pace * (batch.tags != REST), batch.tagged)
        + config.anchoring * anchoring
    )
