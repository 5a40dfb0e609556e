"""Vocabularies of whole words, for packs that write sentences."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import torch

from polysign_models.onnx_files import Given
from polysign_models.packs import END, UNKNOWN, write_pack

# The encoder's input, where it reads text.
TEXT_INPUT = Given("words", torch.ones(7, dtype=torch.long), ("words",))


def split(sentence: str) -> list[str]:
    """The app puts no space back before these marks."""
    return re.sub(r"([.,!?;:।])(?=[\s.,!?;:।]|$)", r" \1", sentence).split()


class Words:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = ["", "…", *(word for word in words if word != "…")]
        self.index = {word: index for index, word in enumerate(self.words)}

    @staticmethod
    def of(sentences: Iterable[str], least_count: int = 1) -> "Words":
        counts = Counter(word for sentence in sentences for word in split(sentence))
        return Words(word for word, count in counts.most_common() if count >= least_count)

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, sentence: str) -> list[int]:
        """With END on both sides."""
        return [END, *(self.index.get(word, UNKNOWN) for word in split(sentence)), END]

    def decode(self, indices: list[int]) -> str:
        return " ".join(self.words[index] for index in indices)

    def write_pack(self, folder: Path, manifest: Mapping[str, object], source: "Words | None" = None) -> None:
        """With a `source`, the pack reads text in those words instead of signing."""
        if source:
            (folder / "source.json").write_text(json.dumps(source.words, ensure_ascii=False) + "\n")
        write_pack(folder, {"queries": "words", **manifest}, [{"word": word} for word in self.words])
