"""`shapley` and `explain`, against models whose values have a closed form."""

import pickle
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import DATA, Command
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import hardcase


def test_one_means_present_and_a_pair_shares_its_worth() -> None:
    found = hardcase.shapley(lambda m: 3 + 2 * m[:, 0] + 4 * m[:, 1] * m[:, 2], inputs=4, order=2)
    assert found.exact and found.empty == 3 and found.full == 9 and found.interactions is not None
    np.testing.assert_allclose(found.values, [2, 2, 2, 0], atol=1e-12)
    expected = np.zeros((4, 4))
    expected[1, 2] = expected[2, 1] = 4
    np.testing.assert_allclose(found.interactions, expected, atol=1e-12)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(found)).values, found.values)


def test_a_program_gets_the_values_of_the_same_function(command: Command, tmp_path: Path) -> None:
    def model(x: Any) -> Any:
        score = 2 * x[:, 0] - 1.5 * x[:, 1] * x[:, 2] + x[:, 3:] @ (1 / np.arange(3, 40)) - 1
        return 1 / (1 + np.exp(-score))

    line = "shapley --inputs 40 --budget 256 --svg values.svg --"
    (printed,) = command(line, sys.executable, DATA / "model.py")["outputs"]
    found = hardcase.shapley(model, inputs=40, budget=256)
    np.testing.assert_allclose(printed["values"], found.values, atol=1e-6)
    assert "x0" in (tmp_path / "values.svg").read_text()


def test_a_linear_model_with_a_background_and_several_outputs() -> None:
    rng = np.random.default_rng(0)
    weights, row, background = rng.normal(size=(25, 3)), rng.normal(size=25), rng.random((7, 25))
    calls = []

    def model(rows: Any) -> Any:
        calls.append(len(rows))
        return rows @ weights

    found = hardcase.explain(model, row, background, budget=200, batch_size=50)
    expected = (row - background.mean(axis=0))[:, np.newaxis] * weights
    np.testing.assert_allclose(found.values, expected, atol=1e-3)
    assert max(calls) <= 50 and sum(calls) == 7 * found.queries == 1400


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame])
def test_a_frame_keeps_its_names_and_its_words(container: Any) -> None:
    columns = {"<kind>": ["a", "b", "a", "b"], "size": [1, 2, 4, 3], "same": [5, 5, 5, 5]}
    frame = container(columns)
    encoder = make_column_transformer((OneHotEncoder(), ["<kind>"]), remainder="passthrough")
    model = make_pipeline(encoder, LinearRegression()).fit(frame, [1, 12, 4, 13])
    found = hardcase.explain(model.predict, frame[1:2], frame)
    assert found.names == list(columns) and found.queries == 4
    np.testing.assert_allclose(found.values, [5, -0.5, 0], atol=1e-9)
    assert "<kind>" in "".join(ElementTree.fromstring(found.to_svg() or "").itertext())


def test_the_parts_of_an_explanation_for_shap(monkeypatch: pytest.MonkeyPatch) -> None:
    shap = SimpleNamespace(Explanation=lambda values, **rest: {"values": values, **rest})
    monkeypatch.setitem(sys.modules, "shap", shap)
    parts = hardcase.explain(lambda x: 1 + x.sum(axis=1), [2, 3], 0, names=["a", "b"]).to_shap()
    assert parts["values"].tolist() == parts["data"].tolist() == [2, 3]
    assert (parts["base_values"], parts["feature_names"]) == (1, ["a", "b"])


@pytest.mark.parametrize(
    ("model", "row", "baseline", "cause"),
    [
        (lambda x: x.sum(), [1, 2], 0, "a number for each"),
        (lambda x: np.full(len(x), "cat"), [1, 2], 0, "real numbers"),
        (lambda x: x[:, 0], [[1, 2], [3, 4]], 0, "one row"),
        (lambda x: x[:, 0], [1, 2], [0, 0, 0], "2 values"),
        (lambda x: x["a"], pd.Series({"a": 1}), pd.Series({"b": 0}), "only one of"),
    ],
)
def test_a_mistake_is_named(model: Any, row: Any, baseline: Any, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        hardcase.explain(model, row, baseline)
