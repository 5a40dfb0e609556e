"""Word vectors for each language, aligned by the app: `python -m polysign_models.language.vectors`.

They are fastText's skip-gram vectors with subwords, trained on this project's text alone.
"""

import json
from pathlib import Path

from gensim.models import FastText

from polysign_models import app
from polysign_models.language import texts
from polysign_models.paths import WORK
from polysign_models.words import split

FOLDER = WORK / "vectors"
WIDTH = 96
# Each step of the method, as the options that switch the later ones off.
STEPS = {
    "least squares": ["--no-procrustes", "--no-csls", "--refine=0", "--no-cca"],
    "Procrustes": ["--no-csls", "--refine=0", "--no-cca"],
    "with CSLS": ["--refine=0", "--no-cca"],
    "with refinement": ["--no-cca"],
    "with CCA": [],
}


def trained(language: str) -> Path:
    path = FOLDER / f"{language}.vec"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        sentences = [split(sentence.lower()) for sentence in texts.monolingual(language)]
        model = FastText(sentences, sg=1, vector_size=WIDTH, min_count=3, min_n=4, max_n=5, bucket=200_000, workers=1)
        # From so little text, every vector points much the same way until their mean is taken off.
        model.wv.vectors -= model.wv.vectors.mean(0)
        model.wv.save_word2vec_format(str(path))
    return path


def aligned(other: str, options: list[str], out: Path | None = None) -> dict[str, object]:
    """Maps the other language onto English, as the paper does, and translates English test words."""
    dictionaries = {split: FOLDER / f"{other}-en.{split}.txt" for split in ("train", "test")}
    vectors = [trained(other), trained("en")]
    for name, path in dictionaries.items():
        path.write_text("".join(f"{word} {english}\n" for english, word in texts.dictionary(other, name)))
    options = [*options, "--out", str(out), "--force"] if out else options
    return app.report(
        "align", *vectors, "--dictionary", dictionaries["train"], "--test", dictionaries["test"], *options
    )


if __name__ == "__main__":
    for other in texts.OTHERS:
        for step, options in STEPS.items():
            print(other, step, json.dumps(aligned(other, options)["target_to_source"]), flush=True)
