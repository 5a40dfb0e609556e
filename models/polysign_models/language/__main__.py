"""`python -m polysign_models.language` trains the shipped translator, unless that is done, and exports it."""

import json

import torch
from safetensors.torch import load_file, save_file

from polysign_models.language import lexicon
from polysign_models.language.model import TextConfig, TextModel
from polysign_models.language.tasks import FOLDER, PIECES, Tasks
from polysign_models.language.train import train
from polysign_models.packs import END, export_writer
from polysign_models.paths import REPOSITORY
from polysign_models.words import TEXT_INPUT

PARITY = REPOSITORY / "tests" / "fixtures" / "language.safetensors"
# The app's tests translate this too.
PARITY_PAIR = (
    "my grandmother's neighbour isn't ① at ㊀, is she?",
    "die Nachbarin meiner Großmutter ist um ㊀ nicht ①, oder?",
)


def export(model: TextModel, tasks: Tasks) -> None:
    export_writer(model, [TEXT_INPUT], FOLDER, bytewise=True)
    source, target = (
        torch.tensor([[tasks.subwords.piece_to_id(tag), *tasks.subwords.encode(text), END]])
        for tag, text in zip(("<en>", "<de>"), PARITY_PAIR, strict=True)
    )
    among = tasks.pieces_of("de")
    logits = model.write(target[:, :-1], model.encode(source)).states[0] @ model.words.T
    log_probs = logits.gather(1, target[0, 1:, None])[:, 0] - logits[:, among].logsumexp(1)
    save_file({"log_probs": log_probs}, PARITY)


def main() -> None:
    config = TextConfig.named("language")
    train(config)
    model, tasks = TextModel(config, PIECES), Tasks(config.batch, config.seed)
    model.load_state_dict(load_file(config.weights))
    export(model.eval().requires_grad_(False), tasks)
    (FOLDER / "lexicon.json").write_text(json.dumps(lexicon.build(tasks), ensure_ascii=False, separators=(",", ":")))


if __name__ == "__main__":
    main()
