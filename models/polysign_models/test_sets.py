"""Writes the manifests and inputs that `polysign eval` scores, into `work/sets`. No pack learns from them."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import pose_files, tables
from polysign_models.data.corpus import STRANGERS, Corpus
from polysign_models.data.lexicon import Lexicon
from polysign_models.paths import DATA, WORK
from polysign_models.training.batches import left_out_words
from polysign_models.training.config import Config

SETS = WORK / "sets"
FPS = 30
RUN_SIGNS = 4
VIDEO_FILTERS = {"mirrored": "hflip", "15fps": "fps=15", "60fps": "fps=60", "chest_up": "crop=256:160:0:0"}

Row = dict[str, object]


def manifest(name: str, rows: Iterable[Row]) -> None:
    pd.DataFrame(rows).to_csv(SETS / f"{name}.tsv", sep="\t", index=False)


def saved(name: str, skeletons: Tensor, fps: float) -> Path:
    path = SETS / f"{name}.pose"
    pose_files.write(path, skeletons, fps)
    return path


def one_sign_each(corpus: Corpus, takes: pd.DataFrame, folder: str, with_face: bool = True) -> list[Row]:
    """A row for each word that each take is listed under."""
    paths = {}
    for take, clip, fps in zip(takes.index, takes["clip"], takes["fps"], strict=True):
        skeletons = corpus.frames_of(take)
        if not with_face:
            skeletons[:, layout.FACE] = torch.nan
        paths[clip] = saved(f"{folder}/{clip}", skeletons, fps)
    listed = tables.clips()[tables.clips()["recording"].isin(paths)]
    return [
        {"input": paths[recording], "signs": sign, "signer": signer}
        for recording, sign, signer in listed[["recording", "sign", "signer"]].to_numpy()
    ]


def stitched(corpus: Corpus, takes: pd.DataFrame, folder: str, speed: float, seed: int = 0) -> list[Row]:
    """Each signer's signs, four at a time, with no rests and a fade of 0.1 to 0.25 s between them."""
    random, sampler = np.random.default_rng(seed), corpus.sampler()
    words = tables.clips().set_index("clip")["sign"]
    rows: list[Row] = []
    for signer, own in takes.sample(frac=1, random_state=seed).groupby("signer"):
        for first in range(0, len(own), RUN_SIGNS):
            run = own.iloc[first : first + RUN_SIGNS]
            frames: list[Tensor] = []
            ends: list[str] = []
            for take, start, end in zip(run.index, run["start"], run["end"], strict=True):
                seconds = torch.arange(start, end + 1e-3, speed / FPS)
                sign = sampler.at(torch.tensor(take), seconds, slice(0, layout.POINTS))
                if ends:
                    fade = torch.linspace(0, 1, round(random.uniform(0.1, 0.25) * FPS) + 2)[1:-1]
                    frames += torch.lerp(frames[-1], sign[0], fade[:, None, None]).unbind()
                frames += sign.unbind()
                ends.append(f"{(len(frames) - 1) / FPS:.2f}")
            path = saved(f"{folder}/{len(rows)}", torch.stack(frames), FPS)
            signs = " ".join(word.replace(" ", "_") for word in words[run["clip"]])
            rows.append({"input": path, "signs": signs, "signer": signer, "ends": " ".join(ends)})
    return rows


def rests(corpus: Corpus, takes: pd.DataFrame) -> list[Row]:
    """The rest before each sign, played back and forth for four seconds."""
    rows: list[Row] = []
    for take, rise, fps in zip(takes.index, takes["rise"], takes["fps"], strict=True):
        still = corpus.frames_of(take)[: round((rise - 0.3) * fps)]
        looped = torch.cat([still, still.flip(0)]).repeat(40, 1, 1)[: round(4 * fps)]
        rows.append({"input": saved(f"rest/{take}", looped, fps), "signs": ""})
    return rows


def videos(clips: pd.DataFrame, variant: str = "") -> list[Row]:
    rows: list[Row] = []
    for clip, sign, signer in clips[["clip", "sign", "signer"]].to_numpy():
        path = DATA / f"wlasl/video/{clip}.mp4"
        if variant:
            source, path = path, SETS / variant / path.name
            path.parent.mkdir(exist_ok=True)
            options = ["-vf", VIDEO_FILTERS[variant], "-crf", "12", "-preset", "ultrafast"]
            if not path.exists():
                subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i", source, *options, path], check=True)
        rows.append({"input": path, "signs": sign, "signer": signer})
    return rows


def main() -> None:
    corpus, clips = Corpus.load(), tables.clips()
    SETS.mkdir(exist_ok=True)
    takes = corpus.takes
    held, strangers = takes[takes["split"] == "val"], takes[takes["signer"].isin(STRANGERS)]
    landmarks, tracked = (held[held["view"] == view] for view in ("tables", "tracker"))

    singles = one_sign_each(corpus, landmarks, "single")
    manifest("wlasl2000", singles)
    manifest("wlasl2000_no_face", one_sign_each(corpus, landmarks, "no_face", with_face=False))
    manifest("wlasl2000_strangers", one_sign_each(corpus, strangers[strangers["view"] == "tables"], "single"))
    unknown = left_out_words(Lexicon(), Config.named("unknown_signs"))
    manifest("unknown_signs", [row for row in singles if row["signs"] in unknown])
    for speed in (1, 2, 3):
        manifest(f"stitched100_x{speed}", stitched(corpus, tracked, f"stitched100_x{speed}", speed))
        manifest(f"stitched2000_x{speed}", stitched(corpus, landmarks, f"stitched2000_x{speed}", speed))

    manifest("rest", rests(corpus, tracked[tracked["rise"] > 0.45]))
    talking = held[held["view"] == "talking"]
    paths = [saved(f"talking/{take}", corpus.frames_of(take), 25) for take in talking.index]
    german = [DATA / f"phoenix/video/{clip}.mp4" for clip in held.loc[held["view"] == "german", "clip"]]
    for name, inputs in (
        ("talking", paths),
        ("german", german),
        ("how2sign", sorted(DATA.glob("how2sign/*.mp4"))),
    ):
        manifest(name, [{"input": path, "signs": ""} for path in inputs])

    filmed = clips[clips["video"] == "1"]
    manifest("wlasl100", videos(filmed[filmed["split"] == "val"]))
    manifest("wlasl100_strangers", videos(filmed[filmed["signer"].isin(STRANGERS)]))
    for variant in VIDEO_FILTERS:
        manifest(f"wlasl100_{variant}", videos(filmed[filmed["split"] == "val"], variant))


if __name__ == "__main__":
    main()
