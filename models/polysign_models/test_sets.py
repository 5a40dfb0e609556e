"""Writes the manifests and inputs that `polysign eval` scores, into `work/sets`. No pack learns from them."""

import subprocess
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import pose_files, tables
from polysign_models.data.context import SELDOM_SIGNED, everyday, words_in
from polysign_models.data.corpus import CALIBRATING, STRANGERS, Corpus
from polysign_models.paths import DATA, WORK

SETS = WORK / "sets"
FPS = 30
RUN_SIGNS = 4
# No word is in more of the stitched sentences, or a few pronouns would make up the score.
MOST_USES = 5
VIDEO_FILTERS = {"mirrored": "hflip", "15fps": "fps=15", "60fps": "fps=60", "chest_up": "crop=256:160:0:0"}

Row = dict[str, object]


def manifest(name: str, rows: Iterable[Row]) -> None:
    pd.DataFrame(rows).to_csv(SETS / f"{name}.tsv", sep="\t", index=False)


def saved(name: str, skeletons: Tensor, fps: float) -> Path:
    path = SETS / f"{name}.pose"
    pose_files.write(path, skeletons, fps)
    return path


def one_sign_each(corpus: Corpus, takes: pd.DataFrame) -> list[Row]:
    """A row for each word that each take is listed under."""
    return [
        {"input": saved(f"single/{clip}", corpus.frames_of(take), fps), "signs": sign, "signer": signer}
        for take, clip, fps, sign, signer in takes[["clip", "fps", "sign", "signer"]].itertuples()
    ]


def with_words(takes: pd.DataFrame) -> pd.DataFrame:
    """A take that is listed under several words comes once for each."""
    return takes.join(tables.clips().set_index("recording")["sign"], on="recording", how="inner")


def stitched(corpus: Corpus, runs: Iterable[pd.DataFrame], folder: str, speed: float) -> list[Row]:
    """Each run of takes with no rests, and a fade of 0.1 to 0.25 s between its signs."""
    random, sampler = np.random.default_rng(0), corpus.sampler()
    rows: list[Row] = []
    for run in runs:
        frames: list[Tensor] = []
        ends: list[str] = []
        for take, start, end in zip(run.index, run["start"], run["end"], strict=True):
            sign = sampler.at(torch.tensor(take), torch.arange(start, end + 1e-3, speed / FPS), slice(0, layout.POINTS))
            if ends:
                fade = torch.linspace(0, 1, round(random.uniform(0.1, 0.25) * FPS) + 2)[1:-1]
                frames += torch.lerp(frames[-1], sign[0], fade[:, None, None]).unbind()
            frames += sign.unbind()
            ends.append(f"{(len(frames) - 1) / FPS:.2f}")
        path = saved(f"{folder}/{len(rows)}", torch.stack(frames), FPS)
        signs = " ".join(word.replace(" ", "_") for word in run["sign"])
        rows.append({"input": path, "signs": signs, "ends": " ".join(ends)})
    return rows


def random_runs(takes: pd.DataFrame, seed: int = 0) -> list[pd.DataFrame]:
    """Each signer's signs, four at a time."""
    signers = takes.sample(frac=1, random_state=seed).groupby("signer")
    return [own.iloc[first : first + RUN_SIGNS] for _, own in signers for first in range(0, len(own), RUN_SIGNS)]


def sentence_runs(takes: pd.DataFrame) -> list[pd.DataFrame]:
    """The signs of everyday sentences that were kept out of the prior, where `takes` has every one of them."""
    random, uses, runs = np.random.default_rng(0), Counter[str](), []
    known, at_hand = set(tables.clips()["sign"]), takes.groupby("sign").groups
    sentences = [[word for word in words_in(line, known) if word not in SELDOM_SIGNED] for line in everyday(True)]
    for words in sorted(dict.fromkeys(map(tuple, sentences)), key=lambda words: -min(len(words), RUN_SIGNS)):
        # A manifest could not tell GET and then UP from the one sign GET-UP.
        is_plain = len(set(words)) == len(words) > 1 and not known & set(map(" ".join, pairwise(words)))
        if is_plain and all(word in at_hand and uses[word] < MOST_USES for word in words):
            uses.update(words)
            runs.append(takes.loc[[random.choice(at_hand[word]) for word in words]])
    return runs


def fluent(split: str) -> list[Row]:
    table = tables.fluent()[lambda table: table["split"] == split]
    return [
        {"input": DATA / "fluent" / video, "sentence": sentence, "nearby": f"{before} {after}", "talk": talk}
        for video, sentence, before, after, talk in table[["video", "sentence", "before", "after", "talk"]].to_numpy()
    ]


def boundaries(corpus: Corpus, takes: pd.DataFrame) -> list[Row]:
    """The table's own points, without the face that training places on them."""
    marks, rows = tables.tsv("fluent/german.tsv").groupby("clip"), list[Row]()
    for take, clip, fps in zip(takes.index, takes["clip"], takes["fps"], strict=True):
        skeletons, own = corpus.frames_of(take), marks.get_group(clip)
        skeletons[:, layout.FACE] = torch.nan
        times = {f"{name}s": " ".join(own[name]) for name in ("start", "end")}
        rows.append({"input": saved(f"dgs/{clip}", skeletons, fps), **times})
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


def validation_takes(corpus: Corpus) -> pd.DataFrame:
    """WLASL100's validation videos through the app's tracker, each with its word."""
    takes = corpus.takes.query("view == 'tracker' and split == 'val'")
    return takes.join(tables.clips().set_index("clip")["sign"], on="clip")


def main() -> None:
    corpus, clips = Corpus.load(), tables.clips()
    SETS.mkdir(exist_ok=True)
    takes, tracked = corpus.takes, validation_takes(corpus)
    held, strangers = takes[takes["split"] == "val"], with_words(takes[takes["signer"].isin(STRANGERS)])

    manifest("wlasl2000_strangers", one_sign_each(corpus, strangers[strangers["view"] == "tables"]))
    scored = strangers[(strangers["view"] != "holistic") & ~strangers["signer"].isin(CALIBRATING)]
    # A take that is listed under two words needs two rows that can be told apart.
    runs = [run.set_index("take") for run in sentence_runs(scored.reset_index(names="take"))]
    manifest("sentences", stitched(corpus, runs, "sentences", 1))
    for speed in (1, 2, 3):
        manifest(f"stitched100_x{speed}", stitched(corpus, random_runs(tracked), f"stitched100_x{speed}", speed))
    manifest("fluent", fluent("dev"))
    manifest("boundaries", boundaries(corpus, held[held["view"] == "dgs"]))

    manifest("rest", rests(corpus, tracked[tracked["rise"] > 0.45]))
    talking = [saved(f"talking/{take}", corpus.frames_of(take), 25) for take in held.index[held["view"] == "talking"]]
    german = [DATA / f"phoenix/video/{clip}.mp4" for clip in held.loc[held["view"] == "phoenix", "clip"]]
    for name, inputs in (("talking", talking), ("german", german)):
        manifest(name, [{"input": path, "signs": ""} for path in inputs])

    filmed = clips[clips["video"] == "1"]
    manifest("wlasl100", videos(filmed[filmed["split"] == "val"]))
    manifest("wlasl100_strangers", videos(filmed[filmed["signer"].isin(STRANGERS)]))


def make_variant(variant: str) -> None:
    """Copies of the validation videos take minutes to encode, so they are made only when asked for."""
    manifest(f"wlasl100_{variant}", videos(tables.clips().query("video == '1' and split == 'val'"), variant))


if __name__ == "__main__":
    main()
