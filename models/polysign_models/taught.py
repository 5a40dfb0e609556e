"""Prints the teaching figures of `docs/teaching.md`: `python -m polysign_models.taught PACK`.

PACK is the `unknown_signs` config's, which never saw a tenth of the words. Those are the signs that are taught.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from polysign_models import app, test_sets
from polysign_models import skeleton as layout
from polysign_models.data import pose_files
from polysign_models.data.corpus import Corpus
from polysign_models.data.lexicon import Lexicon
from polysign_models.training.batches import left_out_words
from polysign_models.training.config import Config

TESTED, TAUGHT = 100, 200


def take_of(corpus: Corpus, take: int, word: str) -> dict[str, object]:
    """A take as a lesson's file holds it, which spares starting the app once for each word."""
    points = 10 * (corpus.frames_of(take).numpy() * pose_files.SHOULDER_PIXELS + pose_files.NECK)

    def part(values: np.ndarray, indices: list[int] | range) -> dict[int, list[int]]:
        return {
            index: point.round().astype(int).tolist()
            for index, point in zip(indices, values, strict=True)
            if np.isfinite(point).all()
        }

    frames = [
        {
            "time": index / corpus.takes["fps"][take],
            "body": part(frame[layout.ARMS], layout.ARM_INDICES),
            "hands": [part(hand, range(layout.HAND_JOINTS)) for hand in np.split(frame[layout.HANDS], 2)],
            "face": part(frame[layout.FACE], layout.FACE_INDICES),
        }
        for index, frame in enumerate(points)
    ]
    return {"word": word, "size": [pose_files.WIDTH, pose_files.HEIGHT], "frames": frames}


def top1(pack: str, rows: list[test_sets.Row], takes: list[dict[str, object]], *options: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        home, manifest, lessons = (Path(folder) / name for name in ("home", "rows.tsv", "all.json"))
        pd.DataFrame(rows).to_csv(manifest, sep="\t", index=False)
        lessons.write_text(json.dumps({"format": 1, "takes": takes}))
        app.run("teach", "--import", lessons, home=home)
        return [app.report("eval", manifest, "--isolated", "--pack", pack, *own, home=home)["top1"] for own in options]


def main(pack: str) -> None:
    corpus, lexicon = Corpus.load(), Lexicon()
    clips, takes = lexicon.clips, corpus.takes[corpus.takes["view"] == "tables"].sample(frac=1, random_state=0)
    left_out = clips[clips["sign"].isin(left_out_words(lexicon, Config.named("unknown_signs")))].drop_duplicates(
        "recording"
    )
    takes["sign"] = takes["recording"].map(left_out.set_index("recording")["sign_index"])
    # The signs with the most signers, each with one take from each of them.
    signs = sorted((own.drop_duplicates("signer") for _, own in takes.groupby("sign")), key=len, reverse=True)[:TAUGHT]

    def lessons(count: int, most: int) -> list[dict[str, object]]:
        return [
            take_of(corpus, take, f"taught{number}")
            for number, own in enumerate(signs[:most])
            for take in own.index[:count]
        ]

    def clip(take: int) -> Path:
        return test_sets.saved(f"single/{takes['clip'][take]}", corpus.frames_of(take), takes["fps"][take])

    for count in (1, 3):
        rows: list[test_sets.Row] = [
            {"input": clip(take), "signs": f"taught{number}"}
            for number, own in enumerate(signs[:TESTED])
            for take in own.index[count:]
        ]
        alone, among_all = top1(pack, rows, lessons(count, TESTED), ["--taught-only"], [])
        print(f"{count} take(s), {len(rows)} clips: top-1 {alone} among the taught, {among_all} among all", flush=True)

    words = clips.set_index("clip")["sign"]
    built_in = takes[takes["sign"].isna() & (takes["split"] == "val")]
    rows = [
        {"input": clip(take), "signs": words[name]} for take, name in built_in["clip"].items() if isinstance(take, int)
    ]
    before, after = (top1(pack, rows, own, [])[0] for own in ([], lessons(3, TAUGHT)))
    print(f"built-in signs, {len(rows)} clips: top-1 {before}, and {after} with {TAUGHT} signs taught")


if __name__ == "__main__":
    main(sys.argv[1])
