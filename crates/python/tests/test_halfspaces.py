"""`learn` of a halfspace, and `verify`."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import hardcase

Line = tuple[Any, Any, int]


@pytest.fixture(scope="module")
def line() -> Line:
    """Points on a line, whose best threshold is found by trying them all."""
    rng = np.random.default_rng(0)
    x = rng.integers(40, size=300)
    y = np.where((x > 25) != (rng.random(300) < 0.2), "high", "low")
    wrong = [np.sum((x > cut) != (y == "high")) for cut in range(-1, 40)]
    return x[:, np.newaxis], y, min(min(wrong), 300 - max(wrong))


def test_the_bound_is_the_optimum_and_the_model_reaches_it(line: Line) -> None:
    X, y, optimum = line
    found = hardcase.learn(X, y, family="halfspace")
    assert (found.least_errors, found.errors, found.optimal) == (optimum, optimum, True)
    assert np.sum(found.model.predict(X) != y) == optimum
    assert np.sum(found.classes[(X @ found.weights + found.offset > 0) * 1] != y) == optimum
    assert found.model.predict_proba(X).min(axis=1).mean() == pytest.approx(optimum / 300)


def test_a_certificate_survives_a_file_and_a_pickle(line: Line, tmp_path: Path) -> None:
    X, y, optimum = line
    found = hardcase.learn(X, y, family="halfspace", certificate=tmp_path / "proof")
    for certificate in tmp_path / "proof", pickle.loads(pickle.dumps(found)).certificate:
        assert hardcase.verify(X, y, certificate).least_errors == optimum
    with pytest.raises(ValueError, match="another table"):
        hardcase.verify(X, y[::-1], found.certificate)
    with pytest.raises(FileExistsError):
        hardcase.learn(X, y, family="halfspace", certificate=tmp_path / "proof")


def test_a_time_limit_leaves_a_bound_that_holds() -> None:
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((500, 10)), rng.integers(2, size=500)
    found = hardcase.learn(X, y, family="halfspace", time_limit=0.2)
    assert found.stopped and not found.optimal
    assert found.errors == np.sum(found.model.predict(X) != y)
    assert hardcase.verify(X, y, found.certificate).least_errors == found.least_errors


def test_options_of_other_families_are_refused(line: Line) -> None:
    X, y, _ = line
    with pytest.raises(ValueError, match="penalty"):
        hardcase.learn(X, y, family="halfspace", penalty=0.1)
    with pytest.raises(ValueError, match="certificate"):
        hardcase.learn(X, y, family="tree", certificate="proof")
