"""The shipped ONNX files are the checkpoints."""

import torch
from safetensors.torch import load_file

from polysign_models.data.lexicon import Lexicon
from polysign_models.export import PARITY, demo_outputs
from polysign_models.extractors.bundle import Extractors
from polysign_models.pack_graphs import Calibration, PackDecoder, PackEncoder, shipped_model


def test_the_shipped_files_load_into_the_model_that_they_were_written_from(data):
    lexicon, expected = Lexicon(), load_file(PARITY)
    model = shipped_model(lexicon)
    with torch.no_grad():
        outputs = demo_outputs(Extractors.trained(), PackEncoder(model), PackDecoder(model, Calibration(), lexicon))
    # The calibration is fitted again at each export, so only the order of the words must hold.
    assert outputs.pop("logits")[:-1].argmax() == expected.pop("logits")[:-1].argmax()
    torch.testing.assert_close(outputs, expected, atol=0.02, rtol=0)
