"""Trains the three extractors, and scores each alone."""

import json

import torch
from safetensors.torch import save_file

from polysign_models.data.corpus import Corpus
from polysign_models.extractors import train_hand, train_mouth, train_pose
from polysign_models.extractors.bundle import WEIGHTS, Extractors

STEPS = 4000


def main() -> None:
    torch.manual_seed(0)
    corpus, extractors = Corpus.load(), Extractors()
    print("hand", json.dumps(train_hand.train(extractors.hand, corpus, STEPS)), flush=True)
    print("mouth", json.dumps(train_mouth.train(extractors.mouth, corpus, STEPS)), flush=True)
    print("pose", json.dumps(train_pose.train(extractors.pose, 2 * STEPS)), flush=True)
    save_file(extractors.state_dict(), WEIGHTS)


if __name__ == "__main__":
    main()
