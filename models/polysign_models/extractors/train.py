"""Trains the three extractors, scores each alone, and replaces the shipped ones.

Every pack and the speller must then be trained again, since each names the extractors that it learned from.
"""

import json

import torch

from polysign_models.data.corpus import Corpus
from polysign_models.export import export_extractors
from polysign_models.extractors import train_hand, train_mouth, train_pose
from polysign_models.extractors.bundle import Extractors

STEPS = 4000


def main() -> None:
    torch.manual_seed(0)
    corpus, extractors = Corpus.load(), Extractors()
    print("hand", json.dumps(train_hand.train(extractors.hand, corpus, STEPS)), flush=True)
    print("mouth", json.dumps(train_mouth.train(extractors.mouth, corpus, STEPS)), flush=True)
    print("pose", json.dumps(train_pose.train(extractors.pose, 2 * STEPS)), flush=True)
    export_extractors(extractors.eval())


if __name__ == "__main__":
    main()
