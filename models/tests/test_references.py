"""The app's figures and readers, beside the libraries that define them."""

import io
import struct
from random import Random

import numpy as np
import pytest
import sacrebleu
from pose_format import Pose

from polysign_models import app, demo
from polysign_models.data import tracks
from polysign_models.language import grammar, texts


@pytest.mark.parametrize("other", texts.OTHERS)
def test_bleu_and_chrf_agree_with_sacrebleu(data, tmp_path, other):
    chance, meant = Random(0), [sentence for _, sentence in texts.pairs(other, "train.ntrex")[:400]]
    said = [
        " ".join(word for word in chance.choice([line] * 5 + ["", meant[0]]).split() if chance.random() < 0.85)
        for line in meant
    ]
    for name, lines in (("said", said), ("meant", meant)):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    ours = app.report("eval", "--score", tmp_path / "said", tmp_path / "meant")
    assert ours["bleu4"] == pytest.approx(sacrebleu.corpus_bleu(said, [meant]).score, abs=0.01)
    assert ours["chrf"] == pytest.approx(sacrebleu.corpus_chrf(said, [meant]).score, abs=0.01)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def similarities(source, target, csls):
    cosines = source @ target.T
    hubness = [np.sort(cosines, axis).take(range(-10, 0), axis).mean(axis, keepdims=True) for axis in (0, 1)]
    return 2 * cosines - sum(hubness) if csls else cosines


def fitted(x, y, procrustes, cca):
    def power(rows, exponent):
        values, basis = np.linalg.eigh(rows.T @ rows)
        return basis * (values + 1e-4 * values.mean()) ** exponent @ basis.T

    def rotation(cross):
        left, _, right = np.linalg.svd(cross)
        return left @ right

    if cca:
        return power(x, -0.5) @ rotation(power(x, -0.5) @ x.T @ y @ power(y, -0.5)) @ power(y, 0.5)
    return rotation(x.T @ y) if procrustes else np.linalg.lstsq(x, y)[0]


@pytest.mark.parametrize("steps", range(5))
def test_each_step_of_the_alignment_agrees_with_numpy(tmp_path, steps):
    procrustes, csls, refine, cca = (steps > step for step in range(4))
    random = np.random.default_rng(0)
    source = unit(random.normal(0.2, 1, (1200, 24)) * np.linspace(0.5, 2, 24))
    target = unit(source @ np.linalg.qr(random.normal(size=(24, 24)))[0] + random.normal(0, 0.16, source.shape))
    for name, rows in (("s", source), ("t", target)):
        (tmp_path / name).write_text(
            "".join(f"{name}{index} {' '.join(map(str, row))}\n" for index, row in enumerate(rows))
        )
    for name, words in (("seed", range(120)), ("test", range(700, 1200))):
        (tmp_path / name).write_text("".join(f"s{word} t{word}\n" for word in words))

    pairs = {(word, word) for word in range(120)}
    if refine:
        scores = similarities(
            unit(source[:600] @ fitted(source[:120], target[:120], procrustes, False)), target[:600], csls
        )
        pairs |= {(word, other) for word, other in enumerate(scores.argmax(1)) if scores[:, other].argmax() == word}
    words, others = map(list, zip(*pairs, strict=True))
    scores = similarities(unit(source @ fitted(source[words], target[others], procrustes, cca)), target, csls)

    off = [
        option
        for option, on in (
            ("--no-procrustes", procrustes),
            ("--no-csls", csls),
            ("--refine=0", refine),
            ("--no-cca", cca),
        )
        if not on
    ]
    ours = app.report(
        "align",
        tmp_path / "s",
        tmp_path / "t",
        "--dictionary",
        tmp_path / "seed",
        "--test",
        tmp_path / "test",
        "--commonest=600",
        *off,
    )
    assert ours["last_pairs"] == len(pairs)
    for way, table in (("source_to_target", scores), ("target_to_source", scores.T)):
        ranks = (table > table.diagonal()[:, None]).sum(1)[700:]
        expected = {f"at_{most}": 100 * (ranks < most).mean() for most in (1, 5, 10)}
        assert 20 < expected["at_1"] < 95
        assert {name: ours[way]["all"][name] for name in expected} == pytest.approx(expected, abs=0.21)


@pytest.mark.parametrize("version", [0.0, 0.1, 0.2])
def test_each_version_of_a_pose_file_with_two_people_is_read_as_pose_format_reads_it(tmp_path, version):
    pose, header = Pose.read(demo.PATH.read_bytes()), io.BytesIO()
    pose.header.write(header)
    points, sure = (
        np.concatenate([part, part[::-1]], 1)[:80].astype("<f4") for part in (pose.body.data.data, pose.body.confidence)
    )
    if version == 0:
        people = [
            [b"\0\0" + np.c_[each, own].tobytes() for each, own in zip(*frame, strict=True)]
            for frame in zip(points, sure, strict=True)
        ]
        body = struct.pack("<HH", 24, 80) + b"".join(struct.pack("<H", 2) + b"".join(frame) for frame in people)
    else:
        body = struct.pack("<HHH" if version == 0.1 else "<fIH", 24, 80, 2) + points.tobytes() + sure.tobytes()
    (tmp_path / "in.pose").write_bytes(struct.pack("<f", version) + header.getvalue()[4:] + body)
    app.run("track", tmp_path / "in.pose", "--out", tmp_path / "out.pose")
    (theirs, rate), (ours, our_rate) = tracks.read(tmp_path / "in.pose"), tracks.read(tmp_path / "out.pose")
    np.testing.assert_allclose(ours[..., :2], theirs[..., :2], atol=1e-5)
    assert our_rate == pytest.approx(rate) and np.isfinite(theirs[:, :42]).any()


def test_synthetic_signs_keep_the_negation_and_lose_the_grammar_of_english():
    made = [
        grammar.signed("I didn't buy the books yesterday.", Random(seed), 0, False)[0].split() for seed in range(60)
    ]
    assert all(set(signs) - {"i", "me"} == {"not", "buy", "book", "yesterday"} for signs in made)
    assert any(signs[0] == "yesterday" and signs.index("not") > signs.index("buy") for signs in made)
    assert "you name what" in [grammar.signed("What is your name?", Random(seed), 0, False)[0] for seed in range(30)]
