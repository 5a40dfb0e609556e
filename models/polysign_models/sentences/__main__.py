"""Trains a pack on a corpus that `polysign corpus` has prepared. Under `torchrun`, the processes share each batch."""

import argparse
import hashlib
import os
from dataclasses import replace
from pathlib import Path

import torch
from torch import distributed

from polysign_models.sentences.config import SentenceConfig
from polysign_models.sentences.corpus import TABLE
from polysign_models.sentences.export import export
from polysign_models.sentences.train import Training
from polysign_models.training.learner import rank_and_world


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m polysign_models.sentences", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the pack")
    parser.add_argument("--config", default="default", help="a TOML file, or the name of one in configs/sentences/")
    parser.add_argument("--name", help="what the pack calls itself; by default, its folder's name")
    parser.add_argument("--force", action="store_true", help="replace a pack that is there")
    arguments = parser.parse_args()
    if (arguments.out / "pack.json").exists() and not arguments.force:
        parser.exit(1, f"error: {arguments.out} holds a pack; add --force to replace it\n")

    device = (
        torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if torch.cuda.is_available() else torch.device("cpu")
    )
    if distributed.is_torchelastic_launched():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        config = SentenceConfig.read(arguments.config, Path())
        # Only a run with the same table and the same settings is resumed.
        digest = hashlib.sha256((arguments.corpus / TABLE).read_bytes() + repr(config).encode()).hexdigest()[:12]
        training = Training(arguments.corpus, replace(config, folder=arguments.corpus / "runs" / digest), device)
    except (OSError, TypeError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")
    if training.dev is training.rows:
        print("the corpus has no dev split, so scores are of what was learned, and say nothing of new sentences")
    training.trained()
    if rank_and_world()[0] == 0:
        export(training, arguments.name or arguments.out.resolve().name, arguments.out)
    if distributed.is_initialized():
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
