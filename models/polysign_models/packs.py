"""What every pack's export shares. `docs/packs.md` gives the format."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from polysign_models import skeleton as layout
from polysign_models.extractors.bundle import FILES
from polysign_models.onnx_files import Given, read_onnx, write_onnx
from polysign_models.paths import content_hash
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.writer import Memory, Writing

FORMAT = 3
# In a vocabulary of words: what starts and ends a sentence, and what stands for any word that it lacks.
END, UNKNOWN = 0, 1


def write_pack(folder: Path, manifest: Mapping[str, object], entries: Sequence[Mapping[str, object]]) -> None:
    rows = ",\n".join(json.dumps(entry, ensure_ascii=False, separators=(",", ":")) for entry in entries)
    (folder / "vocabulary.json").write_text(f"[\n{rows}\n]\n")
    extractors = {name: content_hash(path) for name, path in FILES.items()}
    whole = {"format": FORMAT, "extractors": extractors, **manifest}
    (folder / "pack.json").write_text(json.dumps(whole, indent=2) + "\n")


def channel_inputs(examples: list[Tensor]) -> list[Given]:
    """Each channel's values, presence and times, of any number of ticks."""
    names = [(f"{name}{part}", f"{name}_ticks") for name in layout.CHANNELS for part in ("", "_present", "_times")]
    return [Given(name, example, (axis,)) for (name, axis), example in zip(names, examples, strict=True)]


def unbatched(inputs: list[Tensor]) -> list[Channel]:
    """Those inputs as one window with no padding."""
    triples = zip(inputs[0::3], inputs[1::3], inputs[2::3], strict=True)
    return [
        Channel(values[None], present[None], times, torch.ones_like(present)[None])
        for values, present, times in triples
    ]


class Remembering(nn.Module):
    def __init__(self, model: Writing) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        return [part[0] * 1 for memory in self.model.remember(inputs) for part in memory]


class Stepping(Remembering):
    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        words, past, *rest = inputs
        memories = [
            Memory(offered[None], present[None]) for offered, present in zip(rest[::2], rest[1::2], strict=True)
        ]
        logits, cache, attention = self.model.step(words, past, memories)
        return [logits, cache, *attention]


def writer_graphs(model: Writing, inputs: list[Given]) -> list[tuple[nn.Module, list[Given], list[str]]]:
    """The encoder and the decoder, each with its inputs and the names of its outputs."""
    encoder = Remembering(model).eval()
    memory = [
        Given(f"memory{index // 2}{'_present' * (index % 2)}", values.detach(), (f"memory{index // 2}_ticks",))
        for index, values in enumerate(encoder([given.example for given in inputs]))
    ]
    beams = [
        Given("words", torch.zeros(3, dtype=torch.long), ("beams",)),
        Given("past", torch.zeros(3, 5, model.cache_width), ("beams", "steps")),
    ]
    outputs = ["logits", "cache", *(f"attention{index}" for index in range(len(memory) // 2))]
    return [(encoder, inputs, [given.name for given in memory]), (Stepping(model), [*beams, *memory], outputs)]


def export_writer(model: Writing, inputs: list[Given], folder: Path, bytewise: bool = False) -> None:
    """Writing `encoder.onnx` and `decoder.onnx`."""
    encoder, decoder = writer_graphs(model, inputs)
    write_onnx(*encoder, folder / "encoder.onnx", bytewise=bytewise)
    write_onnx(*decoder, folder / "decoder.onnx", {"cache_width": model.cache_width}, bytewise)


def read_writer(model: Writing, inputs: list[Given], folder: Path) -> None:
    """Undoes `export_writer`."""
    encoder, decoder = writer_graphs(model, inputs)
    read_onnx(*encoder, folder / "encoder.onnx")
    read_onnx(*decoder, folder / "decoder.onnx")
