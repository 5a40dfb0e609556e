"""The animated signer's motion for each word that has recordings enough, for the list of signs and the kiosk."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import normalize

from polysign_models import demo
from polysign_models import skeleton as layout
from polysign_models.data import tables
from polysign_models.data.corpus import Corpus, Sampler, training_rows
from polysign_models.paths import DATA, REPOSITORY
from polysign_models.training.materials import SHIPPED, Materials
from polysign_models.training.scoring import Examples, by_word

PATH = REPOSITORY / "assets" / "signs.bin"
# The left brow, then the right, each from its outer end.
BROW_INDICES = [300, 293, 334, 296, 336, 70, 63, 105, 66, 107]
# For each of the brows' and lips' points, the one that takes its place in a mirror.
MIRRORED = [*range(5, 10), *range(5), *(10 + index - layout.LIPS.start for index in layout.MIRRORED[layout.LIPS])]
# The outer corners of the eyes, the top of the forehead and the tip of the nose, which no expression moves.
SKULL_INDICES = [263, 33, 10, 1]
# The shoulders, the elbows and the head. The wrists are the hands' own.
BODY = [*range(layout.ARMS.start, layout.ARMS.stop - 2), *range(layout.HEAD.start, layout.HEAD.stop)]


class Faces:
    """What the brows and lips do in the clips that have them, apart from the build of each signer's own face."""

    def __init__(self, corpus: Corpus) -> None:
        table = pd.read_parquet(DATA / "wlasl/holistic.parquet")
        face = torch.tensor(tables.points(table, "face", SKULL_INDICES + BROW_INDICES + layout.LIP_INDICES))
        left, right, forehead, nose = face[:, :4].unbind(1)
        # In the head's own axes, so that a nod does not look like a frown.
        across = normalize(left - right, dim=-1)
        down = normalize(torch.cross(torch.cross(across, nose - forehead, dim=-1), across, dim=-1), dim=-1)
        # That line leans forward, as the nose does, so it is turned back to where it lies on average.
        lean = torch.atan2(down[:, 2], down[:, 1]).nanmedian()
        down = down * lean.cos() - torch.cross(across, down, dim=-1) * lean.sin()
        centred = (face[:, 4:] - (left + right)[:, None] / 2) / (left - right).norm(dim=-1)[:, None, None]
        points = centred @ torch.stack([across, down], -1)
        # The corpus mirrors left-handed takes, which makes no difference to a symmetrical face.
        points = (points + points[:, MIRRORED] * torch.tensor([-1, 1])) / 2

        listed, rows = tables.clips().set_index("clip"), dict(tables.rows_by_clip(table))
        signers = listed["signer"][table["clip"].astype(str)].to_numpy()
        is_training = pd.Series(training_rows(listed), listed.index)[table["clip"].astype(str)].to_numpy()
        self.usual = points[torch.tensor(is_training)].nanmedian(0).values
        for signer in np.unique(signers):
            own = torch.tensor(signers == signer)
            points[own] -= points[own].nanmedian(0).values
        first = torch.tensor([rows.get(clip, [0])[0] for clip in corpus.takes["clip"]])
        self.changes = Sampler(points, first, corpus.column("frames"), corpus.column("fps"))

    def of(self, alike: demo.Alike, head: Tensor) -> Tensor:
        """The usual face with these people's mean expression, on `head`: [FRAMES, brows and lips, 2]."""
        face = self.usual + self.changes.at(alike.takes, alike.seconds, slice(None)).nanmean(0).nan_to_num()
        eyes, mouth = head[:, :2].mean(1), head[:, 2:].mean(1)
        corners = face[:, [len(BROW_INDICES), len(BROW_INDICES) + 10], 1].mean()
        return eyes[:, None] + face @ torch.stack([head[:, 0] - head[:, 1], (mouth - eyes) / corners], 1)


@dataclass
class Animation:
    # [FRAMES, POINTS, 3]
    skeletons: Tensor
    seconds: float
    is_one_handed: bool
    face: Tensor | None


def smoothed(frames: Tensor) -> Tensor:
    padded = torch.cat([frames[:1], frames, frames[-1:]])
    return (padded[:-2] + 4 * frames + padded[2:]) / 6


def mean_hands(hands: Tensor) -> Tensor:
    """From [people, frames, side, joint, 3]. Bones keep their lengths, which a mean of points would shrink."""
    bones = layout.bones_of(hands)
    bones = normalize(smoothed(bones.nanmean(0)), dim=-1) * bones.norm(dim=-1, keepdim=True).nanmean((0, 1))
    fingers = torch.cat([0 * bones[..., 0, :1, :], bones.cumsum(-2).flatten(-3, -2)], -2)
    # The fingers' mean place stays, since it is they that touch the face or the other hand.
    shift = (smoothed(hands.nanmean(0)) - fingers).mean(-2, keepdim=True) * torch.tensor([1, 1, 0])
    return fingers + shift


def animation_of(corpus: Corpus, faces: Faces, word: str) -> Animation | None:
    with_faces = demo.most_alike(corpus, word)
    if (alike := with_faces or demo.most_alike(corpus, word, ("holistic", "tables"))) is None:
        return None
    mean = smoothed(alike.skeletons.nanmean(0))
    layout.hands_of(mean).copy_(mean_hands(layout.hands_of(alike.skeletons)))
    if alike.is_one_handed:
        mean = demo.lowered(mean, [0])
    seconds = (corpus.column("end") - corpus.column("start"))[alike.takes].median().item()
    face = smoothed(faces.of(alike, mean[:, layout.HEAD, :2])) if with_faces else None
    return Animation(mean, seconds, alike.is_one_handed, face) if mean[:, layout.BODY].isfinite().all() else None


def readable(animations: dict[str, Animation], materials: Materials) -> dict[str, Animation]:
    """A mean of people who sign a word in different ways is no sign at all, so only those that the pack reads stay."""
    lexicon, seconds = materials.lexicon, (demo.FRAMES - 1) / demo.FPS
    takes = [
        {"first": index * demo.FRAMES, "frames": demo.FRAMES, "fps": demo.FPS, "start": 0, "end": seconds}
        for index in range(len(animations))
    ]
    signs = torch.cat([animation.skeletons for animation in animations.values()])
    examples = Examples(Corpus(signs, pd.DataFrame(takes)), materials.extractors, np.ones(len(takes), bool))
    read = by_word(examples.named_by(materials.trained(SHIPPED))[0], lexicon).argmax(1).tolist()
    same_sign = lexicon.same_sign(lexicon.clips)
    return {
        word: animation
        for (word, animation), best in zip(animations.items(), read, strict=True)
        if lexicon.words.index(word) in (best, *same_sign[best])
    }


def write(animations: dict[str, Animation]) -> None:
    """One line of JSON, then each word's frames as little-endian 16-bit thousandths of a shoulder width.

    A frame is the right hand in 3D, the left if it is used, then in 2D the body, and the face if it is known.
    """
    header, values = [], []
    for word, it in sorted(animations.items()):
        hands = layout.hands_of(it.skeletons)[:, [1] if it.is_one_handed else [1, 0]]
        parts = [hands, it.skeletons[:, BODY, :2], *([] if it.face is None else [it.face])]
        values.append(torch.cat([part.flatten(1) for part in parts], 1).flatten())
        header.append(
            {"word": word, "seconds": round(it.seconds, 2), "hands": hands.shape[1], "has_face": it.face is not None}
        )
    line = json.dumps({"frames": demo.FRAMES, "signs": header}, separators=(",", ":"))
    PATH.write_bytes(line.encode() + b"\n" + (1000 * torch.cat(values)).round().numpy().astype("<i2").tobytes())


def animations_of(corpus: Corpus, words: list[str]) -> dict[str, Animation]:
    faces = Faces(corpus)
    return {word: found for word in words if (found := animation_of(corpus, faces, word)) is not None}


if __name__ == "__main__":
    loaded = Materials.load("cpu")
    write(readable(animations_of(loaded.corpus, loaded.lexicon.words), loaded))
