"""Prints `polysign eval`'s figures for the test sets: `python -m polysign_models.accuracy [--pack DIR] [SET...]`."""

import argparse
import json
from pathlib import Path

from polysign_models import app, test_sets
from polysign_models.paths import DATA

HUNDRED = ["--vocabulary", str(DATA / "wlasl/wlasl100.txt")]
ISOLATED = ["--isolated"]
# Each figure's manifest and options.
FIGURES = {
    "wlasl100": ("wlasl100", ISOLATED + HUNDRED),
    "wlasl100_of_2000": ("wlasl100", ISOLATED),
    "wlasl100_shown": ("wlasl100", []),
    "wlasl100_strangers": ("wlasl100_strangers", ISOLATED + HUNDRED),
    **{f"wlasl100_{name}": (f"wlasl100_{name}", ISOLATED + HUNDRED) for name in test_sets.VIDEO_FILTERS},
    **{name: (name, ISOLATED) for name in ("wlasl2000", "wlasl2000_no_face", "wlasl2000_strangers")},
    "wlasl2000_shown": ("wlasl2000", []),
    **{f"stitched100_x{speed}": (f"stitched100_x{speed}", HUNDRED) for speed in (1, 2, 3)},
    **{f"stitched2000_x{speed}": (f"stitched2000_x{speed}", []) for speed in (1, 2, 3)},
    **{name: (name, []) for name in ("unknown_signs", "rest", "talking", "german", "how2sign")},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="*", metavar="SET", help=f"some of: {', '.join(FIGURES)}")
    parser.add_argument("--pack", type=Path, help="a pack to score instead of the built-in one")
    arguments = parser.parse_args()
    if not all((test_sets.SETS / f"{manifest}.tsv").exists() for manifest, _ in FIGURES.values()):
        test_sets.main()

    pack = ["--pack", arguments.pack] if arguments.pack else []
    for name in arguments.figures or FIGURES:
        manifest, options = FIGURES[name]
        report = app.report("eval", test_sets.SETS / f"{manifest}.tsv", *options, *pack)
        figures = {key: value for key, value in report.items() if isinstance(value, int | float)}
        print(name, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
