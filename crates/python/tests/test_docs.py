"""The manual's code, and the programs in docs/examples."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from conftest import DATA, PROGRAMS, ROOT

import hardcase


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "crates/python/README.md"])
def test_the_code_of_a_page(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """A `python` block must run, and a `pycon` block must also print what it shows."""
    shutil.copytree(DATA, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    names: dict[str, object] = {}
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```(?:python|pycon)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks or page == "README.md"
    for block in blocks:
        if not block.startswith(">>>"):
            exec(block, names)
            continue
        test = doctest.DocTestParser().get_doctest(block, names, page, page, 0)
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        assert runner.run(test, clear_globs=False).failed == 0
        names = test.globs


@pytest.mark.parametrize(
    "job",
    [getattr(hardcase, name) for name in ("refute", "learn", "spectrum", "audit", "fit")]
    + [hardcase.certify, hardcase.generate, hardcase.noise.check, hardcase.noise.estimate]
    + [hardcase.shapley, hardcase.explain],
)
def test_every_keyword_is_in_the_docstring(job: Any) -> None:
    """The native module passes over a keyword that it does not know, so this catches a slip."""
    lines = (inspect.getdoc(job) or "").splitlines()
    described = {name for line in lines for name in line.split(", ")}
    assert set(inspect.signature(job).parameters) - described == {"threads", "progress"}


def run(example: str, *words: object) -> str:
    command = [sys.executable, str(ROOT / "docs/examples" / example), *map(str, words)]
    path = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(command, env=os.environ | {"PATH": path}, encoding="utf-8")


def test_plink_bed(genotypes: pd.DataFrame, tmp_path: Path) -> None:
    phenotypes = genotypes.pop("class").map({"control": "1", "case": "2"}).tolist()
    phenotypes[:2] = ["0", "-9"]
    calls = genotypes.to_numpy(float)
    calls[::50, 0] = np.nan
    properties = {
        "sid": genotypes.columns.tolist(),
        "pheno": phenotypes,
        "sex": 1 + np.arange(len(calls)) % 2,
    }
    to_bed(tmp_path / "study.bed", calls, properties)
    report = run("plink_bed.py", tmp_path / "study.bed")
    for expected in "left out 2 rows", 'missing values, in "snp0"', "2 strata", "snp3 × snp8":
        assert expected in report


def test_explain_model() -> None:
    report = run("explain_model.py")
    assert "estimated from 2048 masks" in report and "worst" in report and " × " in report


@pytest.mark.parametrize("script", ["audit_learner.py", "audit_halfspaces.py"])
def test_audit_examples(script: str) -> None:
    report = run(script)
    verdicts = [line.split(":")[1] for line in report.splitlines() if line.startswith("Verdict")]
    assert verdicts == [" unsound", " passed"]


def test_dask_shards(tmp_path: Path) -> None:
    whole = hardcase.refute(pd.read_csv(DATA / "switches.csv"), family="parity", k=4)
    assert run("dask_shards.py", DATA / "switches.csv", tmp_path) == f"structure {whole.findings}\n"
    seed = int((tmp_path / "0/key/seed.txt").read_text())
    labels = np.concatenate([np.load(tmp_path / f"{index}/train/y.npy") for index in range(8)])
    np.testing.assert_array_equal(labels, hardcase.generate("hard3", seed=seed).train.y)


def test_train_and_score(tmp_path: Path) -> None:
    hardcase.generate("linear", lift=True, labels="clean", rows=500, seed=1, out=tmp_path / "set")
    assert "Optimal error     0.0000" in run("train_and_score.py", tmp_path / "set")


def test_a_learner_that_is_a_program() -> None:
    words = "audit -k 1 --inputs 8 --runs 1 --".split()
    command = [PROGRAMS / "hardcase", *words, sys.executable, ROOT / "docs/examples/learner.py"]
    assert "Verdict: passed" in subprocess.check_output(command, encoding="utf-8")  # type: ignore[arg-type]
