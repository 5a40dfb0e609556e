import os

import pytest
import torch

from polysign_models import demo
from polysign_models.paths import DATA


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        assert "CI" not in os.environ, f"the corpus is missing from {DATA}"
        pytest.skip(f"no corpus in {DATA}; set POLYSIGN_DATA")
    return DATA


@pytest.fixture(scope="session")
def signer():
    """The demo's skeletons, in shoulder widths from the neck."""
    skeletons = demo.read()
    left, right = skeletons[0, 42:44]
    return (skeletons - (left + right) / 2) / (left - right).norm()
