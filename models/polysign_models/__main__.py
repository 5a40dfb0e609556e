"""`python -m polysign_models CONFIG` trains whatever is missing from `work/`, and exports the pack."""

import argparse
from pathlib import Path

import torch

from polysign_models import export
from polysign_models.training.config import Config
from polysign_models.training.materials import Materials
from polysign_models.training.trainer import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", help="the name of a file in configs/, without .toml")
    parser.add_argument("--out", type=Path, help="a folder for the pack; without it, the app's own is replaced")
    arguments = parser.parse_args()

    config = Config.named(arguments.config)
    train(Materials.load("cuda" if torch.cuda.is_available() else "cpu"), config)
    materials = Materials.load("cpu")
    if arguments.out:
        export.export_pack(materials, config, arguments.out)
    else:
        export.export_bundled(materials, config)


if __name__ == "__main__":
    main()
