"""The experiments of `docs/experiments.md`: `python -m polysign_models.sentences.experiments NAME`."""

import argparse
import json
import random
import statistics
from dataclasses import replace
from pathlib import Path

import pandas as pd
import torch
from matplotlib.figure import Figure

from polysign_models import app, test_sets
from polysign_models.data import tables
from polysign_models.data.corpus import Corpus
from polysign_models.paths import DATA, REPOSITORY, WORK
from polysign_models.sentences.config import SentenceConfig
from polysign_models.sentences.corpus import Row, read_rows, write_rows
from polysign_models.sentences.export import evaluate, export
from polysign_models.sentences.train import Training

FOLDER = WORK / "experiments"
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
FUSIONS = ["hand", "mouth", "pose", "early", "late", "unanchored", "hand_mouth", "hand_pose", "mouth_pose", "paper"]
SEEDS = 3


def prepared(name: str, rows: list[test_sets.Row]) -> Path:
    folder = FOLDER / name
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(folder / "manifest.tsv", sep="\t", index=False)
    app.run("corpus", folder / "manifest.tsv", "--out", folder, "--skip-missing")
    return folder


def trained_pack(folder: Path, config: SentenceConfig) -> Path:
    training, pack = Training(folder, config, DEVICE), folder / f"{config.name}_pack"
    training.trained()
    export(training, folder.name, pack)
    return pack


def glosses() -> None:
    """PHOENIX14T's glosses to German."""
    folder, rows = FOLDER / "glosses", []
    for split in ("train", "dev", "test"):
        table = pd.read_csv(DATA / f"phoenix/PHOENIX-2014-T.{split}.corpus.csv", sep="|")
        rows += [
            Row(split, signs, sentence) for signs, sentence in zip(table["orth"], table["translation"], strict=True)
        ]
    write_rows(folder, rows)
    pack = trained_pack(folder, SentenceConfig.read("glosses", folder))
    for split in ("dev", "test"):
        print(split, json.dumps(evaluate(folder, pack, split)))


def wlasl100(corpus: Corpus) -> pd.DataFrame:
    takes = corpus.takes[corpus.takes["view"] == "tracker"]
    return takes.assign(sign=takes["clip"].map(tables.clips().set_index("clip")["sign"]))


def fusions() -> None:
    """The paper's Tables 1 to 3, where each of WLASL100's clips is a sentence of one word."""
    corpus, folder = Corpus.load(track_all=True), FOLDER / "wlasl100"
    if not (folder / "corpus.tsv").exists():
        rows: list[test_sets.Row] = [
            {"input": test_sets.saved(f"tracked/{clip}", corpus.frames_of(take), fps), "sentence": sign, "split": split}
            for take, clip, fps, sign, split in wlasl100(corpus)[["clip", "fps", "sign", "split"]].itertuples()
        ]
        prepared(folder.name, rows)
    del corpus
    scores: dict[str, list[float]] = {name: [] for name in FUSIONS}
    for seed in range(SEEDS):
        for name in FUSIONS:
            config = SentenceConfig.read(name, folder / f"seed{seed}")
            config = replace(config, seed=seed, width=64, steps=500, learning_rate=3e-3, score_every=0)
            training = Training(folder, config, DEVICE)
            said = training.said(training.trained(), training.dev)
            scores[name].append(
                100 * statistics.mean(a == row.sentence for a, row in zip(said, training.dev, strict=True))
            )
            print(name, seed, round(scores[name][-1], 1), flush=True)
    for name, found in scores.items():
        print(f"| `{name}` | {statistics.mean(found):.1f} ± {statistics.stdev(found):.1f} |")
    plot(scores)


def plot(scores: dict[str, list[float]]) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.barh(list(scores), list(map(statistics.mean, scores.values())), color="#56b4e9")
    for row, found in enumerate(scores.values()):
        axes.plot(found, [row] * len(found), ".", color="black")
    axes.invert_yaxis()
    axes.set_xlabel("WLASL100 validation clips named rightly, % (bar: mean; dots: seeds)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(REPOSITORY / "assets" / "fusions.png", dpi=110)


def stitched() -> None:
    """Sentences of four signs. The test's are joined from validation clips, in orders that training never saw."""
    corpus, rows = Corpus.load(track_all=True), list[test_sets.Row]()
    takes = wlasl100(corpus)
    for split, source, rounds in (("train", "train", 6), ("test", "val", 2)):
        for seed in range(rounds):
            fours = test_sets.random_runs(takes[takes["split"] == source], seed)
            runs = test_sets.stitched(corpus, fours, f"sentences/{split}{seed}", 1.5)
            whole = [run for run in runs if len(str(run["signs"]).split()) == test_sets.RUN_SIGNS]
            rows += [{"input": run["input"], "sentence": run["signs"], "split": split} for run in whole]
    tested = {row["sentence"] for row in rows if row["split"] == "test"}
    folder = prepared("stitched", [row for row in rows if row["split"] == "test" or row["sentence"] not in tested])
    config = replace(SentenceConfig.read("default", folder), width=96, steps=900, learning_rate=5e-3, score_every=0)
    pack = trained_pack(folder, replace(config, beams=[4], length_penalties=[1]))
    print("test", json.dumps(evaluate(folder, pack, "test")))

    test = [row for row in read_rows(folder) if row.split == "test"]
    others = random.Random(0).sample(test, len(test))
    shuffled = [Row("test", f"../{other.input}", row.sentence) for row, other in zip(test, others, strict=True)]
    write_rows(folder / "shuffled", shuffled)
    print("shuffled inputs", json.dumps(evaluate(folder / "shuffled", pack, "test")))


if __name__ == "__main__":
    experiments = {experiment.__name__: experiment for experiment in (glosses, fusions, stitched)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=experiments)
    experiments[parser.parse_args().name]()
