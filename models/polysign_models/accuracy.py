"""Prints the figures of `docs/accuracy.md`: `python -m polysign_models.accuracy [--pack DIR] [SET...]`."""

import argparse
import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from polysign_models import app, second_chances, taught, test_sets
from polysign_models.paths import DATA
from polysign_models.spelling import scores as spelling

HUNDRED = ["--vocabulary", str(DATA / "wlasl/wlasl100.txt")]
ISOLATED = ["--isolated"]
# Takes the options that choose a pack.
Measure = Callable[[list[str]], Mapping[str, object]]


def evaluated(manifest: str, options: list[str], pack: list[str]) -> Mapping[str, object]:
    path = test_sets.SETS / f"{manifest}.tsv"
    if not path.exists():
        variant = manifest.removeprefix("wlasl100_")
        test_sets.make_variant(variant) if variant in test_sets.VIDEO_FILTERS else test_sets.main()
    report = app.report("eval", path, *options, *pack)
    return {key: value for key, value in report.items() if isinstance(value, int | float)}


MANIFESTS = {
    "wlasl100": ("wlasl100", ISOLATED + HUNDRED),
    "wlasl100_of_2000": ("wlasl100", ISOLATED),
    "wlasl100_shown": ("wlasl100", []),
    "wlasl100_strangers": ("wlasl100_strangers", ISOLATED + HUNDRED),
    **{f"wlasl100_{name}": (f"wlasl100_{name}", ISOLATED + HUNDRED) for name in test_sets.VIDEO_FILTERS},
    "wlasl2000_strangers": ("wlasl2000_strangers", ISOLATED),
    **{f"stitched100_x{speed}": (f"stitched100_x{speed}", HUNDRED) for speed in (1, 2, 3)},
    **{name: (name, []) for name in ("sentences", "fluent", "boundaries", "rest", "talking", "german")},
}
FIGURES: dict[str, Measure] = {
    **{name: partial(evaluated, *how) for name, how in MANIFESTS.items()},
    "short_lists": second_chances.short_lists,
    "repeats": second_chances.repeats,
    "taught": taught.figures,
    "spelling": spelling.figures,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="*", metavar="SET", help=f"some of: {', '.join(FIGURES)}")
    parser.add_argument("--pack", type=Path, help="a pack to score instead of the built-in one")
    arguments = parser.parse_args()
    pack = ["--pack", str(arguments.pack)] if arguments.pack else []
    for name in arguments.figures or FIGURES:
        print(name, json.dumps(FIGURES[name](pack)), flush=True)


if __name__ == "__main__":
    main()
