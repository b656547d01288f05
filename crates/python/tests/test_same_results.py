"""Python, Rust and the command line agree to the last digit."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import DATA, PROGRAMS, ROOT, Command, substance
from through_python import JOBS, in_rust

import hardcase
from hardcase.results import Result


def assert_same(ours: Result, theirs: dict[str, Any]) -> None:
    assert substance(ours.to_dict()) == substance(theirs)
    declared = {name.removesuffix("_") for name in dir(ours)}
    assert set(ours.to_dict()) <= declared
    for name in dir(ours):
        if not name.startswith("_") and name not in ("train", "test", "key"):
            getattr(ours, name)


@pytest.mark.parametrize("name", JOBS)
def test_each_job_agrees_with_rust(name: str) -> None:
    job = JOBS[name]
    size = job.sizes[0]
    X, y = job.inputs(size)
    theirs = in_rust(str(PROGRAMS / "examples/in_memory"), name, size, (X, y), 0)["result"]
    ours = job.prepared(X, y, size)()
    if name == "predict":
        assert ours.predictions.astype(str).tolist() == theirs["predictions"]
    else:
        assert_same(ours, theirs)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize(
    ("file", "line", "options"),
    [
        ("switches.csv", "--class parity -k 3 --top 3", {"family": "parity", "k": 3, "top": 3}),
        ("birds.csv", "--class tree -k 2", {"family": "tree", "k": 2}),
        (
            "birds.csv",
            "--class junta --given habitat --level 0.001 --objective balanced",
            {"family": "junta", "given": "habitat", "level": 0.001, "objective": "balanced"},
        ),
        (
            "birds.csv",
            "--class junta --group mass_g --ignore habitat --seed 5",
            {"family": "junta", "group": "mass_g", "ignore": ["habitat"], "seed": 5},
        ),
        (
            "birds.csv",
            "--class junta --label habitat --repeats copies --categorical wing_mm --shard 1/2",
            {
                "family": "junta",
                "y": "habitat",
                "repeats": "copies",
                "categorical": "wing_mm",
                "shard": (1, 2),
            },
        ),
    ],
)
def test_refute(command: Command, read: Any, file: str, line: str, options: Any) -> None:
    ours = hardcase.refute(read(DATA / file), **options)
    assert_same(ours, command(f"refute {line}", DATA / file))


def test_shards_merge_to_the_whole(genotypes: pd.DataFrame) -> None:
    parts = [hardcase.refute(genotypes, family="junta", k=2, shard=(i, 3)) for i in range(3)]
    whole = hardcase.refute(genotypes, family="junta", k=2)
    assert_same(hardcase.refute(genotypes, family="junta", k=2, merge=parts), whole.to_dict())
    with pytest.raises(ValueError, match="shard 2/3 is missing"):
        hardcase.refute(genotypes, family="junta", k=2, merge=parts[:2])


def test_a_tree_is_the_same_file(command: Command, birds: pd.DataFrame, tmp_path: Path) -> None:
    ours = hardcase.learn(birds, family="tree", k=2, penalty=0.01, min_leaf=5)
    line = "learn --class tree -k 2 --penalty 0.01 --min-leaf 5 -o theirs --svg tree.svg"
    assert_same(ours, command(line, DATA / "birds.csv"))
    ours.model.save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert ours.to_svg() == (tmp_path / "tree.svg").read_text()


def test_fit_and_predict(command: Command, birds: pd.DataFrame, tmp_path: Path) -> None:
    noise = DATA / "birds-noise.csv"
    ours = hardcase.fit(birds, "species", matrix=noise, correction="backward", weights=True)
    line = "fit --correction backward --weights -o theirs --matrix"
    assert_same(ours, command(line, noise, DATA / "birds.csv"))
    theirs = command("predict --probabilities theirs", DATA / "birds.csv")
    for model in ours.model, hardcase.Model.load(tmp_path / "theirs"):
        assert model.predict(birds).tolist() == theirs["predictions"]
        assert model.predict_proba(birds).tolist() == theirs["probabilities"]


def test_circuits(command: Command) -> None:
    adder = DATA / "adder.aag"
    ours = hardcase.spectrum(hardcase.Circuit(adder, output="sum2"), top="all")
    assert_same(ours, command("spectrum --output sum2 --top all", adder))
    learned = hardcase.learn(hardcase.Circuit(adder, output=1), family="tree", k=4)
    assert_same(learned, command("learn --output 1 --class tree -k 4 -o model", adder))


def test_a_function_is_the_same_as_its_program(command: Command) -> None:
    def f(X: Any) -> Any:
        return np.where(X[:, 7], X[:, 12] ^ X[:, 40] ^ X[:, 99], X[:, 3] & X[:, 64])

    theirs = command("spectrum --seed 3 --inputs 100 --", sys.executable, DATA / "black_box.py")
    assert_same(hardcase.spectrum(f, inputs=100, seed=3), theirs)


def test_audit_and_replay(command: Command) -> None:
    ours = hardcase.audit("naive-influence", inputs=24, seed=2)
    line = "audit --learner naive-influence --inputs 24 --seed 2"
    assert_same(ours, command(line))
    assert ours.failure is not None
    again = hardcase.audit("naive-influence", inputs=24, replay=ours.failure.seed)
    assert_same(again, command(line, "--replay", ours.failure.seed))


def test_noise(command: Command, birds: pd.DataFrame, tmp_path: Path) -> None:
    reviewed = DATA / "birds-reviewed.csv"
    counted = hardcase.noise.estimate(pd.read_csv(reviewed), "reported", true="species")
    line = "noise estimate --true species --observed reported -o counts.csv"
    assert_same(counted, command(line, reviewed))
    assert_same(hardcase.noise.check(counted, seed=4), command("noise check counts.csv --seed 4"))
    applied = hardcase.noise.apply(birds["species"], counted, seed=4)
    line = "noise apply --matrix counts.csv --seed 4 -o noisy.csv"
    assert_same(applied, command(line, DATA / "birds.csv"))
    pd.testing.assert_series_equal(applied.labels, pd.read_csv(tmp_path / "noisy.csv")["species"])


def test_noise_from_noisy_labels(command: Command, birds: pd.DataFrame, tmp_path: Path) -> None:
    birds["species"] = hardcase.noise.apply(birds["species"], "pair:3:0.2").labels
    birds.loc[5, "species"] = None
    birds.to_csv(tmp_path / "noisy.csv", index=False)
    ours = hardcase.noise.estimate(birds, "species", seed=6)
    assert_same(ours, command("noise estimate noisy.csv --seed 6 --suspects suspects.csv"))
    assert 0 < len(ours.suspects) == ours.suspected < ours.rows
    pd.testing.assert_frame_equal(
        pd.DataFrame(ours.ranking), pd.read_csv(tmp_path / "suspects.csv")
    )
    fitted = hardcase.fit(birds, estimate_noise=True, seed=6)
    assert_same(fitted, command("fit noisy.csv --estimate-noise --seed 6 -o model"))
    assert hardcase.fit(birds, matrix=ours).loss == pytest.approx(fitted.loss, rel=1e-9)

    shares = hardcase.fit(birds).model.predict_proba(birds)
    np.save(tmp_path / "shares.npy", shares)
    theirs = command("noise estimate noisy.csv --probabilities shares.npy")
    for given in shares, pd.DataFrame(shares, columns=ours.classes).iloc[:, ::-1]:
        assert_same(hardcase.noise.estimate(birds["species"], probabilities=given), theirs)


def test_certify(command: Command) -> None:
    ours = hardcase.certify(bases=DATA / "slabs.json", dim=100, tolerance=1e-3)
    assert_same(ours, command("certify --dim 100 --tolerance 1e-3 --bases", DATA / "slabs.json"))


def test_an_infinite_end_of_a_piece_is_no_end() -> None:
    bases = json.loads((DATA / "slabs.json").read_text())
    expected = hardcase.certify(bases=bases, dim=50).to_dict()
    assert "from" not in bases["shared"][0]
    bases["shared"][0]["from"] = -math.inf
    assert hardcase.certify(bases=bases, dim=50).to_dict() == expected


def test_a_gaussian_set_and_its_score(command: Command, tmp_path: Path) -> None:
    ours = hardcase.generate(
        "linear", rows=300, lift=True, labels="clean", dtype="f32", seed=2**100
    )
    line = f"generate linear --rows 300 --lift --labels clean --dtype f32 --seed {2**100} -o set"
    assert_same(ours, command(line))
    arrays = {
        "train/x": ours.train.X,
        "train/y": ours.train.y,
        "test/x": ours.test.X,
        "key/test": ours.key.test,
        "key/test-labels": ours.key.test_labels,
        "key/direction": ours.key.direction,
        "key/weights": ours.key.weights,
    }
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, np.load(tmp_path / f"set/{name}.npy"))
    assert ours.test._fields == ("X",)
    assert ours.train.X.dtype == np.float32
    guesses = (ours.test.X[:, 1] > 0).astype(int)
    np.save(tmp_path / "guesses.npy", guesses)
    theirs = command("score set guesses.npy")
    assert_same(ours.score(guesses), theirs)
    for dtype in str, float, bool:
        assert_same(ours.score(guesses.astype(dtype)), theirs)
    for stray in -1, 3:
        with pytest.raises(ValueError, match=f'row 0.* {stray}|row 0.*"{stray}"'):
            ours.score(np.r_[stray, guesses[1:]])
    assert_same(hardcase.score(tmp_path / "set", np.eye(3)[guesses]), theirs)


def test_a_planted_set(command: Command, tmp_path: Path) -> None:
    options: dict[str, Any] = {"k": 2, "dim": 70, "rows": 99, "seed": 1}
    ours = hardcase.generate("parity", **options)
    assert_same(ours, command("generate parity -k 2 --dim 70 --rows 99 --seed 1 -o set"))
    np.testing.assert_array_equal(
        np.column_stack(ours.train), pd.read_csv(tmp_path / "set/train.csv")
    )
    written = hardcase.generate("parity", **options, out=tmp_path / "ours")
    assert (tmp_path / "ours/test.csv").read_bytes() == (tmp_path / "set/test.csv").read_bytes()
    assert written.score(ours.key.test).clean_error == 0


def test_the_version_is_the_workspace_s() -> None:
    assert f'\nversion = "{hardcase.__version__}"\n' in (ROOT / "Cargo.toml").read_text()
