"""The speller's shipped file, and how its data is split."""

import numpy as np
import onnxruntime
import torch

from polysign_models.extractors.hand import HandShape
from polysign_models.spelling import letters
from polysign_models.spelling.model import FILE, REACH, Speller
from polysign_models.spelling.synthesis import BETWEEN, spell


def features() -> torch.Tensor:
    """One hand comes into view, and the other leaves it."""
    values = 0.3 * torch.randn(3 * REACH, 2, HandShape.width, generator=torch.Generator().manual_seed(0))
    values[:5, 0] = values[-5:, 1] = 0
    return values


def classes(values: torch.Tensor) -> np.ndarray:
    return onnxruntime.InferenceSession(FILE).run(None, {"features": values.numpy()})[0]


def test_the_shipped_file_loads_as_a_checkpoint_that_gives_the_same_classes():
    with torch.no_grad():
        expected = Speller.shipped()([features()]).numpy()
    np.testing.assert_allclose(classes(features()), expected, atol=1e-4, equal_nan=False)


def test_a_tick_depends_on_none_beyond_the_reach():
    np.testing.assert_allclose(classes(features()[5:])[REACH:], classes(features())[5 + REACH :], atol=1e-5)


def test_however_fast_a_word_is_spelled_its_letters_are_parted():
    alphabet, random = {name: [torch.rand(21, 3)] for name in "abc"}, np.random.default_rng(0)
    for _ in range(30):
        is_letter = spell("abca", [alphabet], 5, random, 16).states != BETWEEN
        assert len(is_letter.unique_consecutive().nonzero()) == 4


def test_no_clip_of_the_learners_has_two_uses_and_each_letter_is_learned_and_tested(data):
    train, calibration, test = (
        {(name, film.numpy().tobytes()) for each in letters.learners(split) for name in each for film in each[name]}
        for split in ("train", "calibration", "test")
    )
    assert len(train | calibration | test) == len(train) + len(calibration) + len(test)
    assert {name for name, _ in train} == {name for name, _ in test} == set(letters.CHARACTERS[:26])
