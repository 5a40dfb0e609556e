"""From a corpus to a pack, through the app's own commands. The corpus is the demo's three phrases."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from torch.nn import functional

from polysign_models import demo
from polysign_models.paths import BINARY, MODELS
from polysign_models.sentences.config import SentenceConfig
from polysign_models.sentences.corpus import Row, write_rows
from polysign_models.sentences.train import Training
from polysign_models.training.writing import cross_entropy

SENTENCES = ["Wer will ein Buch?", "Der Mann braucht Hilfe.", "Fertig, jetzt kochen."]
TINY = "width = 32\nlayers = 1\nbatch = 4\nscore_every = 0\nbeams = [3]\nlength_penalties = [1]\n"
CPU = torch.device("cpu")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, cwd=MODELS, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def train(corpus, pack, settings, *launcher):
    config = pack.with_suffix(".toml")
    config.write_text(settings)
    return run(sys.executable, *launcher, "-m", "polysign_models.sentences", corpus, "--config", config, "--out", pack)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    rows = [f"{demo.PATH}\t{6 * index}\t{6 * index + 5.5}\t{sentence}\n" for index, sentence in enumerate(SENTENCES)]
    (folder / "list.tsv").write_text("video\tstart\tend\tsentence\n" + "".join(rows))
    run(BINARY, "corpus", folder / "list.tsv", "--out", folder)
    return folder


def test_a_pack_trained_on_sentences_gives_them_back_with_heatmaps(corpus, tmp_path):
    settings = (
        "width = 32\nlayers = 1\nsteps = 400\nlearning_rate = 0.02\naveraging = 0\nscore_every = 20\npatience = 3\n"
    )
    log = train(corpus, tmp_path / "pack", settings + "beams = [1, 3]\nlength_penalties = [1]\n")
    assert "3 beams, length penalty 1: BLEU-4 100" in log and "step 400" not in log
    captions = json.loads(run(BINARY, "translate", demo.PATH, "--pack", tmp_path / "pack", "--format", "json"))[
        "captions"
    ]
    assert [caption["text"] for caption in captions] == SENTENCES
    for channel in captions[1]["signs"][2]["channels"].values():
        assert sum(channel["attention"]) == pytest.approx(1, abs=1e-3) and 5.5 < channel["times"][0] < 7


def test_a_pack_trained_on_glosses_reads_text(tmp_path):
    write_rows(
        tmp_path,
        [Row("train", " ".join(signs).upper(), text) for signs, text in zip(demo.PHRASES, SENTENCES, strict=True)],
    )
    train(tmp_path, tmp_path / "pack", TINY + 'channels = ["text"]\nsteps = 120\nlearning_rate = 0.02\nmasking = 0\n')
    assert run(BINARY, "text", "--pack", tmp_path / "pack", input="man need help\n\n").splitlines() == [
        SENTENCES[1],
        "",
    ]


def test_two_processes_take_the_step_that_one_does(corpus, tmp_path):
    """The paper's config, whose batch norm must also see the whole batch. Exporting is left out."""
    script = tmp_path / "steps.py"
    script.write_text(f"""
import sys, torch
from dataclasses import replace
from pathlib import Path
from safetensors.torch import save_file
sys.path.insert(0, {str(MODELS)!r})
from polysign_models.sentences.train import *
if torch.distributed.is_torchelastic_launched():
    torch.distributed.init_process_group("gloo")
config = replace(SentenceConfig.read("paper", Path()), width=32, half_precision=False)
training = Training(Path({str(corpus)!r}), config, torch.device("cpu"))
learner = Learner(training.model, config, training.draw_loss)
learner.step()
if rank_and_world()[0] == 0:
    steps = {{name: weight.grad.clone() for name, weight in training.model.named_parameters()}}
    save_file(steps | dict(training.model.named_buffers()), sys.argv[1])
""")
    run(sys.executable, script, tmp_path / "one")
    loopback = [
        "--nnodes=1",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
    ]
    run(sys.executable, "-m", "torch.distributed.run", *loopback, script, tmp_path / "two", timeout=300)
    one, two = load_file(tmp_path / "one"), load_file(tmp_path / "two")
    assert sum(values.abs().sum() for values in one.values()) > 10
    torch.testing.assert_close(two, one, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in (MODELS / "configs/sentences").glob("*.toml") if path.stem != "glosses")
)
def test_cached_decoding_of_one_clip_equals_the_full_pass_over_a_padded_batch(corpus, name):
    training = Training(corpus, replace(SentenceConfig.read(name, corpus), width=16), CPU)
    model, words = training.model.eval(), torch.tensor([[0, 3, 5, 2]])
    memories = model.memories(model.encode(training.inputs(training.rows).channels))
    whole = model.write(words.expand(3, -1), memories).states[0] @ model.words.T
    alone, past = (
        model.memories(model.encode(training.inputs(training.rows[:1]).channels)),
        torch.zeros(1, 1, model.cache_width),
    )
    for place in range(4):
        logits, cache, _ = model.step(words[:, place], past, alone)
        past = torch.cat([past, cache[:, None]], 1)
        torch.testing.assert_close(logits[0], whole[place], atol=1e-4, rtol=1e-4)


def test_the_quick_loss_has_pytorchs_gradient():
    states, words, wanted = (
        torch.randn(200, 8, requires_grad=True),
        torch.randn(30, 8, requires_grad=True),
        torch.arange(200) % 30,
    )
    expected = functional.cross_entropy(states @ words.T, wanted, reduction="sum", label_smoothing=0.1)
    ours = cross_entropy(states, words, wanted, 0.1)
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, [states, words]) for loss in (ours, expected)), atol=1e-4, rtol=1e-4
    )
