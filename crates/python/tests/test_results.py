"""Results as Python objects, and errors as Python's exceptions."""

import base64
import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, PROGRAMS
from through_python import JOBS

import hardcase


def test_fields_have_their_types(genotypes: pd.DataFrame) -> None:
    found = hardcase.refute(genotypes, "class", family="junta", k=2)
    assert (found.verdict, found.family, found.tree) == ("structure", "junta", None)
    assert pd.DataFrame(found.findings)["names"].tolist() == [["snp3", "snp8"]]
    majority = hardcase.spectrum([0, 0, 0, 1, 0, 1, 1, 1], names="abc")
    np.testing.assert_array_equal(majority.influences, np.full(3, 0.5), strict=True)
    root = hardcase.learn([[0.5], [1.5]], [7, 9], family="tree").tree
    assert root and root.yes and root.no
    assert (root.threshold, root.yes.class_, root.no.class_) == (1.0, 7, 9)
    with pytest.raises(AttributeError, match="p_valu"):
        _ = found.p_valu  # type: ignore[attr-defined]


def test_a_result_prints_as_the_report(genotypes: pd.DataFrame) -> None:
    words = ["refute", str(DATA / "genotypes.tsv"), "--class", "junta", "-k", "2"]
    report = subprocess.check_output([PROGRAMS / "hardcase", *words], text=True)
    ours = str(hardcase.refute(genotypes, family="junta", k=2))
    assert ours.splitlines()[1:] == report.rstrip().splitlines()[1:]


@pytest.mark.parametrize("name", [name for name in JOBS if name != "predict"])
def test_every_result_pickles(name: str) -> None:
    job = JOBS[name]
    found = job.prepared(*job.inputs(job.sizes[0]), job.sizes[0])()
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(found))))
    assert (copy.to_dict(), copy._repr_html_()) == (found.to_dict(), found._repr_html_())
    assert repr(getattr(copy, job.field)) == repr(getattr(found, job.field))


def test_a_pickled_data_set_still_scores() -> None:
    data = hardcase.generate("pancakes", rows=50)
    copy = pickle.loads(pickle.dumps(data))
    assert copy.score(copy.key.test_labels).to_dict() == data.score(data.key.test_labels).to_dict()


def test_a_notebook_shows_the_figure_and_keeps_text_as_text() -> None:
    name = "</pre><script>alert(1)</script>\x1b[2J&"
    tree = hardcase.learn({name: [0, 1]}, ["<b>", "]]>"], family="tree")
    for found in tree, hardcase.spectrum([0, 1], names=[name]):
        page = found._repr_html_()
        assert re.findall(r"<(/?\w+)", page) == ["pre", "/pre", "img"]
        assert "\x1b" not in page + repr(found)
        svg = ElementTree.fromstring(base64.b64decode(page.split("base64,")[1].rstrip('">')))
        assert "</pre><script>" in "".join(svg.itertext())
    assert "<img" in hardcase.certify("hard3")._repr_html_()


@pytest.mark.parametrize("classes", [[3, 10], [0.5, 2.0], [False, True], ["007", "8"], ["a", "b"]])
def test_a_saved_model_keeps_the_usual_kinds_of_class(tmp_path: Path, classes: list[Any]) -> None:
    hardcase.learn([[0], [1]], classes, family="tree").model.save(tmp_path / "model")
    predictions = hardcase.Model.load(tmp_path / "model").predict([[0], [1]]).tolist()
    assert list(map(repr, predictions)) == list(map(repr, classes))


def test_errors_of_files(tmp_path: Path) -> None:
    model = hardcase.learn([[0], [1]], [0, 1], family="tree").model
    model.save(tmp_path / "model")
    with pytest.raises(FileExistsError, match="force= replaces it"):
        model.save(tmp_path / "model")
    model.save(tmp_path / "model", force=True)
    with pytest.raises(FileNotFoundError):
        model.save(tmp_path / "nowhere/model")
    for opens in hardcase.Model.load, hardcase.spectrum, hardcase.noise.check:
        with pytest.raises(FileNotFoundError, match="absent"):
            opens(tmp_path / "absent")
    with pytest.raises(ValueError, match="not a hardcase model"):
        hardcase.Model.load(DATA / "birds.csv")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"family": "forest"}, ValueError, "family: .*`parity`, `junta`, `tree`"),
        ({"family": None}, TypeError, "family is required"),
        ({"k": -1}, ValueError, "k cannot be negative"),
        ({"k": 2.5}, TypeError, "k: 'float'"),
        ({"level": 2}, ValueError, "above 0 and below 1"),
        ({"objective": "luck"}, ValueError, "objective: .*errors"),
        ({"seed": -1}, ValueError, "seed"),
        ({"seed": 0.5}, TypeError, "seed"),
        ({"shard": (3, 3)}, ValueError, "count from 0"),
        ({"threads": 0}, ValueError, "threads"),
        ({"time_limit": float("nan")}, ValueError, "time_limit"),
        ({"merge": [1]}, ValueError, "results of shards"),
    ],
)
def test_bad_options(genotypes: pd.DataFrame, options: Any, error: Any, message: str) -> None:
    with pytest.raises(error, match=message):
        hardcase.refute(genotypes, **{"family": "junta"} | options)


def test_numpy_s_scalars_are_options(genotypes: pd.DataFrame) -> None:
    options: Any = {"family": np.str_("junta"), "k": np.int8(1), "level": np.float32(0.5)}
    found = hardcase.refute(genotypes, **options, seed=np.uint64(7))  # type: ignore[arg-type]
    assert (found.k, found.level) == (1, 0.5)


def test_options_that_do_not_apply(genotypes: pd.DataFrame) -> None:
    with pytest.raises(ValueError, match="penalty= does not apply"):
        hardcase.learn(genotypes, family="junta", penalty=0.1)
    with pytest.raises(ValueError, match="inputs= does not apply"):
        hardcase.learn(genotypes, family="junta", inputs=3)
    with pytest.raises(ValueError, match="y= does not apply"):
        hardcase.learn(lambda X: X[:, 0], [0, 1], family="junta", inputs=3)
    with pytest.raises(ValueError, match="no matrix; true_class= does not apply"):
        hardcase.fit(genotypes, true_class="rows")
    with pytest.raises(ValueError, match="noise= does not apply"):
        hardcase.generate("hard3", noise=0.1)
    with pytest.raises(ValueError, match="budget= does not apply"):
        hardcase.audit("erm", budget=5)
    with pytest.raises(ValueError, match="the presets are"):
        hardcase.certify("hard5")


def test_it_needs_no_library_of_frames_or_models() -> None:
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "pyarrow", "sklearn", "scipy"]))
import hardcase
print(hardcase.learn([["a"], ["b"]], [0, 1], family="tree").errors)
try:
    hardcase.OptimalTreeClassifier
except ImportError as error:
    print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.startswith("0\nhardcase's estimators need scikit-learn")
