"""Where things are."""

import hashlib
import os
from pathlib import Path

MODELS = Path(__file__).resolve().parent.parent
REPOSITORY = MODELS.parent
# The corpora, which are read in place.
DATA = Path(os.environ.get("POLYSIGN_DATA", REPOSITORY.parent / "shared" / "data"))
# Caches and checkpoints, which git ignores.
WORK = MODELS / "work"
BINARY = REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "polysign"


def content_hash(*files: Path) -> str:
    """SHA-256, by which packs and caches name the networks that made them."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
