"""What users stored with a release opens, and answers as it did then.

`pickles/0.2.0-models.pickle` holds, by name, a model or a classifier, which of `tables()` it was
trained on, and what that release predicted for it. `pickles/0.2.0-results.pickle` holds a result
of each job, after all its attributes had been read, with its text and its JSON.
"""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import ROOT

import hardcase

MODELS = ROOT / "crates/jobs/tests"
PICKLES = Path(__file__).with_name("pickles")


def tables() -> dict[str, Any]:
    """One table in several containers and types."""
    rows = pd.read_csv(MODELS / "format2/rows.csv")
    plain = rows[["size", "town", "wet", "kids"]]
    days = pd.to_datetime(rows["day"])
    steps = rows["kids"].fillna(0).astype(int)
    return {
        "array": rows[["size", "kids"]].to_numpy(),
        "numbered": pd.DataFrame(rows[["size", "kids"]].to_numpy()),
        "frame": plain,
        "polars": pl.from_pandas(plain),
        "text dates": rows[["day"]],
        "dates": days.to_frame().astype("category"),
        "times": (days + pd.to_timedelta(90 * steps, "s")).to_frame("time").astype("category"),
        "zoned": days.dt.tz_localize("Asia/Tokyo").to_frame().astype("category"),
        "durations": pd.to_timedelta(90 * steps, "min").to_frame().astype("category"),
        "large": (2**60 + steps).to_frame(),
        "tenths": (steps / 10).astype("float32").to_frame().astype("category"),
        "truth": (rows[["wet"]] == "yes"),
        "ordered": rows[["town"]].astype(pd.CategoricalDtype(["Rome", "Lima", "Oslo"], True)),
    }


def opened(name: str) -> dict[str, Any]:
    return dict(pickle.loads((PICKLES / name).read_bytes()))


def test_pickled_models_and_classifiers_predict_as_they_did() -> None:
    given, stored = tables(), opened("0.2.0-models.pickle")
    assert {table for _, table, *_ in stored.values()} == set(given)
    for name, (model, table, predictions, probabilities) in stored.items():
        for copy in model, pickle.loads(pickle.dumps(model)):
            X = given[table]
            np.testing.assert_array_equal(copy.predict(X), predictions, name, strict=True)
            np.testing.assert_allclose(copy.predict_proba(X), probabilities, 1e-12, err_msg=name)


def test_pickled_results_keep_their_text_and_their_fields() -> None:
    for name, (result, text, fields) in opened("0.2.0-results.pickle").items():
        assert repr(result) == text, name
        if fields is None:
            continue
        assert result.to_dict() == fields, name
        for attribute in dir(result):
            if not attribute.startswith("_"):
                repr(getattr(result, attribute, None))


def test_pickled_results_still_do_their_work() -> None:
    found = {name: result for name, (result, *_) in opened("0.2.0-results.pickle").items()}
    assert found["refute"].findings[0].names == ["size"]
    assert found["learn"].tree.yes.counts == found["learn"].to_dict()["tree"]["yes"]["counts"]
    assert found["spectrum"].influence_radii.tolist() == [0, 0]
    assert found["learn by queries"].error_radius == 0
    assert found["fit"].noise.ranking["label"][0] in found["fit"].classes
    assert len(found["fit"].model.predict(tables()["frame"])) == found["fit"].rows
    for name in "gaussian set", "planted set":
        assert found[name].score(found[name].key.test).clean_error == 0
        assert found[name].key.test_labels.tolist() == found[name].test.y.tolist()
    assert hardcase.noise.check(found["counted"]).verdict == found["check"].verdict


@pytest.mark.parametrize(
    "model",
    [path for path in sorted(MODELS.glob("format*/*.model")) if path.with_suffix(".txt").exists()],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_model_s_file_predicts_as_it_did(model: Path) -> None:
    rows = pd.read_csv(model.with_name("rows.csv"))
    if model.stem == "unnamed":
        rows = rows.drop(columns="kind")
    predictions = hardcase.Model.load(model).predict(rows)
    assert predictions.astype(str).tolist() == model.with_suffix(".txt").read_text().splitlines()
