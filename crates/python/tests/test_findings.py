"""What `refute` lists, for tables as statisticians have them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hardcase

TRIAL = pd.DataFrame({"arm": list("aabb"), "stroke": ["no", "yes"] * 2, "Freq": [170, 30, 192, 8]})


def test_a_table_of_counts_is_its_rows_and_has_fisher_s_p_value() -> None:
    with pytest.raises(ValueError, match="count"):
        hardcase.refute(TRIAL, "stroke", family="junta", k=1)
    counted = hardcase.refute(TRIAL, "stroke", family="junta", k=1, count="Freq")
    rows = TRIAL.loc[TRIAL.index.repeat(TRIAL["Freq"]), ["arm", "stroke"]].reset_index(drop=True)
    assert counted.p_value == hardcase.refute(rows, "stroke", family="junta", k=1).p_value
    assert counted.p_value == pytest.approx(stats.fisher_exact([[170, 30], [192, 8]]).pvalue)


def test_a_gap_is_no_evidence_unless_it_is_a_value() -> None:
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1000)
    X = np.where(rng.random(1000) < 0.3 * y, np.nan, rng.integers(3, size=1000))[:, np.newaxis]
    found = hardcase.refute(X, y, family="junta", k=1)
    assert found.verdict == "none-found"
    assert {"names", "p_value", "interaction_p_value"} <= set(pd.DataFrame(found.findings))
    assert hardcase.refute(X, y, family="junta", k=1, gaps="value").verdict == "structure"
