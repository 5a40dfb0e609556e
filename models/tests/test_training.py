"""A toy corpus: the demo's three phrases, each listed as one sign."""

from dataclasses import replace

import pandas as pd
import pytest
import torch

from polysign_models.data import tables
from polysign_models.data.corpus import STRANGERS, Corpus, training_rows
from polysign_models.data.lexicon import Lexicon
from polysign_models.data.spans import sign_span
from polysign_models.extractors.bundle import Extractors
from polysign_models.training.config import Config
from polysign_models.training.materials import Materials
from polysign_models.training.scoring import Examples
from polysign_models.training.trainer import sign_learner

TOY = Config("toy", channel_widths=[64, 16, 16], encoder_layers=1, decoder_width=64, batch=8, steps=120)


@pytest.fixture(scope="module")
def materials(data, signer):
    takes = [
        {"view": view, "recording": recording, "first": first, "frames": 30, "fps": 24.0, "signer": "demo"}
        | {"split": "train", "rise": 0.0, "start": 0.2, "end": 1.0, "fall": 1.2, "one_handed": False}
        for view, recording, first in [
            ("tables", "00336", 12),
            ("tables", "00618", 72),
            ("tables", "07069", 186),
        ]
    ]
    return Materials(Corpus(signer, pd.DataFrame(takes)), Lexicon(), Extractors().eval().requires_grad_(False))


def test_a_toy_task_is_learned(materials):
    trainer = sign_learner(materials, replace(TOY, learning_rate=0.01))
    for _ in range(TOY.steps):
        trainer.step()
    examples = Examples(materials.corpus, materials.extractors, (materials.corpus.takes["view"] == "tables").to_numpy())
    expected = materials.lexicon.signs_of(examples.takes["recording"]).argmax(1)
    assert examples.named_by(trainer.average)[0][:, expected].softmax(1).diag().min() > 0.9


def test_a_resumed_run_takes_the_step_that_the_first_would_have(materials, tmp_path):
    first = sign_learner(materials, replace(TOY, folder=tmp_path))
    for _ in range(3):
        first.step()
    first.save_checkpoint()
    second = sign_learner(materials, replace(TOY, seed=1, folder=tmp_path))
    second.resume()
    for trainer in (first, second):
        torch.manual_seed(5)
        trainer.step()
    torch.testing.assert_close(first.state(), second.state())


@pytest.mark.parametrize("with_validation", [False, True])
def test_nothing_that_a_pack_is_scored_on_is_learned_from(data, with_validation):
    clips = tables.clips()
    learned = clips[training_rows(clips, with_validation)]
    is_scored = (clips["split"] == "val") & ((clips["video"] == "1") | (not with_validation))
    scored = clips[is_scored | clips["signer"].isin(STRANGERS)]
    assert not set(learned["recording"]) & set(scored["recording"])
    assert len(learned) > (10_000 if with_validation else 8_000)


def test_a_span_leaves_out_the_rests_and_the_strokes_to_and_from_them(signer):
    skeletons = signer[:1].repeat(60, 1, 1)
    depth = torch.cat([torch.linspace(2, 0, 11), torch.zeros(30), torch.linspace(0, 2, 11)[1:], torch.full((9,), 2)])
    skeletons[:, 21:42] = torch.stack([0 * depth, depth, 0 * depth], -1)[:, None]
    assert sign_span(skeletons.numpy(), 20) == pytest.approx((0.25, 0.5, 2.0, 2.25), abs=0.06)
