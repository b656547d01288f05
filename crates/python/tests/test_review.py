"""The review of wrong labels, in a frame or a file."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hardcase

Labels = tuple[Any, Any, Any]


@pytest.fixture(scope="module")
def labels() -> Labels:
    """People err near the boundary, which the labels alone cannot tell from overlap."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 3))
    seen = X[:, 0] + 0.4 * rng.standard_normal(2000)
    return X, np.where(seen > 0, "yes", "no"), np.where(X[:, 0] > 0, "yes", "no")


def filled(found: Any, truth: Any) -> pd.DataFrame:
    sheet = pd.DataFrame(found.to_review)
    return sheet.assign(true=truth[sheet["row"]])


def test_a_review_measures_what_the_labels_hide(labels: Labels, tmp_path: Path) -> None:
    X, y, truth = labels
    before = hardcase.noise.estimate(X, y)
    assert before.flip_rate_interval is None and before.flip_rate < np.mean(y != truth) / 2
    sheet = filled(before, truth)
    after = hardcase.noise.estimate(X, y, reviewed=sheet)
    low, high = after.to_dict()["flip_rate_interval"]
    assert low < np.mean(y != truth) < high < low + 0.1
    assert after.ranking.probability_wrong.mean() == pytest.approx(after.flip_rate, rel=1e-3)

    sheet.sort_values("row").to_csv(tmp_path / "review.csv", index=False)
    for same in tmp_path / "review.csv", pl.from_pandas(sheet), [sheet[:50], sheet[50:]]:
        assert hardcase.noise.estimate(X, y, reviewed=same).flip_rate == after.flip_rate


def test_a_review_of_every_row_is_the_truth(labels: Labels) -> None:
    X, y, truth = labels
    first = hardcase.noise.estimate(X, y)
    second = hardcase.noise.estimate(X, y, reviewed=filled(first, truth), review_rows=2000)
    whole = hardcase.noise.estimate(X, y, reviewed=filled(second, truth))
    assert whole.to_dict()["flip_rate_interval"] == [np.mean(y != truth)] * 2
    assert sorted(whole.suspects.row) == np.flatnonzero(y != truth).tolist()


def test_a_review_of_another_table_is_refused(labels: Labels) -> None:
    X, y, truth = labels
    sheet = filled(hardcase.noise.estimate(X, y), truth)
    with pytest.raises(ValueError, match="another table"):
        hardcase.noise.estimate(X[::-1], y[::-1], reviewed=sheet)
