"""How well signs are read once they are taught, from one take or from two."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from polysign_models import app, test_sets
from polysign_models import skeleton as layout
from polysign_models.data import pose_files
from polysign_models.data.corpus import STRANGERS, Corpus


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


def top1(pack: list[str], rows: list[test_sets.Row], takes: list[dict[str, object]]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        home, manifest, lessons = (Path(folder) / name for name in ("home", "rows.tsv", "all.json"))
        pd.DataFrame(rows).to_csv(manifest, sep="\t", index=False)
        lessons.write_text(json.dumps({"format": 1, "takes": takes}))
        app.run("teach", "--import", lessons, *pack, home=home)
        return app.report("eval", manifest, "--isolated", "--taught-only", *pack, home=home)["top1"]


def figures(pack: list[str]) -> dict[str, float]:
    """WLASL100's words are taught from clips that no pack learned from, and tested on other signers' such clips.

    The pack has learned these signs from other people, so a sign that is new to it will do worse.
    """
    corpus, results = Corpus.load(), dict[str, float]()
    held = corpus.takes[corpus.takes["split"].eq("val") | corpus.takes["signer"].isin(STRANGERS)]
    takes = test_sets.with_words(held[held["view"] == "tracker"]).sample(frac=1, random_state=0)
    takes = takes[takes["sign"].isin(test_sets.validation_takes(corpus)["sign"])].drop_duplicates("clip")
    # A take with next to no hands in it is refused as a lesson.
    frames = [int(corpus.frames_of(take)[:, layout.HANDS, 0].isfinite().any(1).sum()) for take in takes.index]
    takes = takes[np.array(frames) > 8]
    signs = [own.drop_duplicates("signer").assign(sign=f"taught {word}") for word, own in takes.groupby("sign")]
    for count, name in ((1, "one_take"), (2, "two_takes")):
        lessons = [take_of(corpus, take, word) for own in signs for take, word in own[["sign"]][:count].itertuples()]
        rows = test_sets.one_sign_each(corpus, pd.concat(own[count:] for own in signs))
        results |= {name: top1(pack, rows, lessons), f"{name}_clips": len(rows)}
    return results
