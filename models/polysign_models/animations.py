"""The animated signer's motion for each word that has recordings enough, for the list of signs and the kiosk."""

import json

import numpy as np
import pandas as pd
import torch

from polysign_models import demo
from polysign_models import skeleton as layout
from polysign_models.data.corpus import Corpus
from polysign_models.paths import REPOSITORY
from polysign_models.training.materials import SHIPPED, Materials
from polysign_models.training.scoring import Examples, by_word

PATH = REPOSITORY / "assets" / "signs.bin"
UNKNOWN = -32768


def write(materials: Materials) -> None:
    """One line of JSON, then [words, frames, points, 2] as little-endian 16-bit thousandths of a shoulder width.

    A mean of people who sign a word in different ways is no sign at all, so only those that the pack reads are kept.
    """
    lexicon = materials.lexicon
    means = {word: demo.mean_sign(materials.corpus, word, ("holistic", "tables")) for word in lexicon.words}
    found = {word: mean for word, mean in means.items() if mean is not None}
    seconds = (demo.FRAMES - 1) / demo.FPS
    takes = [
        {"first": index * demo.FRAMES, "frames": demo.FRAMES, "fps": demo.FPS, "start": 0, "end": seconds}
        for index in range(len(found))
    ]
    signs = torch.stack(list(found.values()))
    examples = Examples(
        Corpus(signs.flatten(0, 1), pd.DataFrame(takes)), materials.extractors, np.ones(len(found), bool)
    )
    read = by_word(examples.named_by(materials.trained(SHIPPED))[0], lexicon).argmax(1).tolist()
    same_sign = lexicon.same_sign(lexicon.clips)
    kept = [lexicon.words.index(word) in (best, *same_sign[best]) for word, best in zip(found, read, strict=True)]

    points = signs[kept][:, :, : layout.HEAD.stop, :2]
    points[:, :, layout.ARMS.stop - 2 : layout.ARMS.stop] = layout.hands_of(points)[:, :, :, 0]
    header = {"words": [word for word, keep in zip(found, kept, strict=True) if keep], "frames": demo.FRAMES}
    values = (1000 * points).round().nan_to_num(UNKNOWN).numpy().astype("<i2")
    PATH.write_bytes(json.dumps(header).encode() + b"\n" + values.tobytes())


if __name__ == "__main__":
    write(Materials.load("cpu"))
