import pytest
import torch

from polysign_models import skeleton as layout
from polysign_models.data.lexicon import Lexicon
from polysign_models.extractors.bundle import Extractors
from polysign_models.training.batches import channels_of
from polysign_models.training.config import Config
from polysign_models.transformer.model import SignModel


@pytest.fixture(scope="module")
def model(data):
    return SignModel(Config("test"), Lexicon()).eval()


@pytest.fixture(scope="module")
def extractors():
    return Extractors().eval()


def channels(extractors, skeletons, seconds=2, length=1.99):
    extracted = extractors(
        skeletons[None, : 16 * seconds, layout.BODY], skeletons[None, : 12 * seconds + 4, layout.FACE]
    )
    return channels_of(extracted, torch.tensor([[length]]), seconds)


def name(model, channels, span=(0.7, 1.6)):
    states, _, lip_cues = model.encode(model.embed(channels))
    return model.name(torch.tensor([[span]]), states, lip_cues, model.sign_directions())


def assert_same(one, other):
    torch.testing.assert_close((one.cosines, one.mouthed), (other.cosines, other.mouthed), atol=1e-4, rtol=0)


def test_padding_changes_nothing(model, extractors, signer):
    assert_same(name(model, channels(extractors, signer)), name(model, channels(extractors, signer, seconds=4)))


def test_handedness_place_and_size_change_nothing(model, extractors, signer):
    other = signer[:, layout.MIRRORED] * torch.tensor([-200.0, 200, 200]) + torch.tensor([640.0, 300, 0])
    assert_same(name(model, channels(extractors, signer)), name(model, channels(extractors, other)))


def test_only_differences_of_time_matter(model, extractors, signer):
    early = channels(extractors, signer)
    late = [channel._replace(times=channel.times + 8) for channel in early]
    assert_same(name(model, early), name(model, late, span=(8.7, 9.6)))


@pytest.mark.parametrize("empty", range(3))
def test_an_empty_channel_gets_no_attention_and_its_values_are_not_read(model, extractors, signer, empty):
    full = channels(extractors, signer)
    emptied, scrambled = list(full), list(full)
    emptied[empty] = full[empty]._replace(present=0 * full[empty].present)
    scrambled[empty] = emptied[empty].holding(torch.randn_like(full[empty].values))
    named = name(model, emptied)
    assert_same(named, name(model, scrambled))
    assert not torch.allclose(named.cosines, name(model, full).cosines, atol=1e-3)
    totals = [weights.sum().item() for weights in named.attention]
    assert totals == pytest.approx([float(index != empty) for index in range(3)], abs=1e-4)
