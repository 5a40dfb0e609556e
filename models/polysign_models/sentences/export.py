"""From a trained model to a pack, with the beam search's settings chosen on the dev split."""

import itertools
from pathlib import Path

import torch

from polysign_models import app
from polysign_models import skeleton as layout
from polysign_models.packs import channel_inputs, export_writer
from polysign_models.sentences.model import FEATURES
from polysign_models.sentences.train import Training
from polysign_models.words import TEXT_INPUT


def evaluate(corpus: Path, pack: Path, split: str) -> dict[str, float]:
    """The app's own figures for a split, through its own beam search."""
    return app.report("eval", corpus, "--split", split, "--pack", pack, "--device", "cpu")


def export(training: Training, name: str, pack: Path) -> None:
    config, model = training.config, training.model.cpu()
    examples = [
        example
        for channel, ticks in layout.RATES.items()
        for example in (torch.ones(ticks, *FEATURES[channel]), torch.ones(ticks), torch.linspace(0, 1, ticks))
    ]
    export_writer(model, [TEXT_INPUT] if training.reads_text else channel_inputs(examples), pack)

    def write(beams: int, length_penalty: float) -> None:
        search = {"beams": beams, "length_penalty": length_penalty}
        manifest = {"name": name, "threshold": config.threshold, "channels": model.streams, "search": search}
        training.words.write_pack(pack, manifest, training.source)

    settings = [(beams, penalty) for beams, penalty in itertools.product(config.beams, config.length_penalties)]
    # One beam has no rival to be weighed against.
    settings = list({(beams, penalty if beams > 1 else 0): None for beams, penalty in settings})
    scores = {}
    for setting in settings if len(settings) > 1 else []:
        write(*setting)
        report = evaluate(training.folder, pack, training.dev[0].split)
        scores[setting] = (report["bleu4"], report["bleu1"])
        print(f"{setting[0]} beams, length penalty {setting[1]}: BLEU-4 {report['bleu4']}", flush=True)
    write(*max(settings, key=lambda setting: scores.get(setting, (0, 0))))
