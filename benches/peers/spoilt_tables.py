"""`fit` on spoilt real tables, beside scikit-learn: `spoilt_tables.py GROUP`.

GROUP is `development` or `unseen`, for the default penalty, or `ridge`, to compare the losses
under one stated penalty. The peer is logistic regression on robustly scaled columns. A spoiling
reaches the test rows too, unless it is a single row. Under noise, hardcase is given the matrix.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from noise import draw
from noisy_tables import GROUPS, SPLITS, Case, Table, from_keel, from_r, keel, matrices
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from threadpoolctl import threadpool_limits
from timing import Array

import hardcase

Rng = np.random.Generator
Spoiling = Callable[[Array, Array, Rng], Array]
"""Changes the features, given the classes. Row 0 is a training row."""


def telling(x: Array, y: Array) -> Array:
    """The columns, starting with the one whose class means differ most."""
    means = np.array([x[y == label].mean(axis=0) for label in np.unique(y)])
    return np.argsort(-means.std(axis=0) / (x.std(axis=0) + 1e-300))


def one_row(value: float, x: Array, y: Array, rng: Rng) -> Array:
    x[0] = value
    return x


def one_cell(side: int, x: Array, y: Array, rng: Rng) -> Array:
    """The best column of one row moves 10⁶ deviations, towards its own class or away from it."""
    column = x[:, telling(x, y)[0]]
    column[0] += side * np.sign(column[y == y[0]].mean() - column.mean()) * 1e6 * column.std()
    return x


def sentinels(value: float, share: float, columns: int, x: Array, y: Array, rng: Rng) -> Array:
    for column in telling(x, y)[:columns]:
        x[rng.random(len(x)) < share, column] = value
    return x


def long_rows(x: Array, y: Array, rng: Rng) -> Array:
    return np.asarray((x - np.median(x, axis=0)) * rng.lognormal(0, 2, (len(x), 1)))


def cauchy(x: Array, y: Array, rng: Rng) -> Array:
    return np.asarray(x + 0.1 * x.std(axis=0) * rng.standard_cauchy(x.shape))


def mixed_units(x: Array, y: Array, rng: Rng) -> Array:
    """One row in twenty has three of its columns in thousandths."""
    x[np.ix_(rng.random(len(x)) < 0.05, telling(x, y)[:3])] *= 1000
    return x


def exponentiated(x: Array, y: Array, rng: Rng) -> Array:
    ranks = pd.DataFrame(x).rank(pct=True).to_numpy() - 0.5 / len(x)
    return np.asarray(ranks / (1 - ranks))


def scales_and_origins(x: Array, y: Array, rng: Rng) -> Array:
    return np.asarray((x + 1e6 * x.std(axis=0)) * 10 ** rng.uniform(-6, 6, x.shape[1]))


def slipped_points(x: Array, y: Array, rng: Rng) -> Array:
    return np.where(rng.random(x.shape) < 0.003, 100 * x, x)


def totals_row(x: Array, y: Array, rng: Rng) -> Array:
    x[0] = x.sum(axis=0)
    return x


def blank_rows(x: Array, y: Array, rng: Rng) -> Array:
    x[rng.random(len(x)) < 0.02] = 99_999_999
    return x


def heavy_junk(x: Array, y: Array, rng: Rng) -> Array:
    return np.hstack([x, rng.pareto(0.5, (len(x), 3))])


def telling_sentinel(x: Array, y: Array, rng: Rng) -> Array:
    """Only the first class has the sentinel."""
    x[(y == 0) & (rng.random(len(x)) < 0.2), telling(x, y)[0]] = 9999
    return x


def reciprocals(x: Array, y: Array, rng: Rng) -> Array:
    """Adds two ratios whose denominators pass through 0."""
    return np.hstack([x, x[:, telling(x, y)[:2]] / rng.standard_normal((len(x), 2))])


HAWK_NOTES = "CaptureTime ReleaseTime BandNumber Sex StandardTail Tarsus WingPitFat KeelFat Crop"
SPOILINGS: dict[str, Spoiling] = {
    "none": lambda x, y, rng: x,
    "one row of -9999": partial(one_row, -9999),
    "one cell, own side": partial(one_cell, 1),
    "one cell, other side": partial(one_cell, -1),
    "1% of -9999 in 3 columns": partial(sentinels, -9999, 0.01, 3),
    "10% of 999999 in 1 column": partial(sentinels, 999_999, 0.1, 1),
    "log-normal row lengths": long_rows,
    "Cauchy errors": cauchy,
    "mixed units": mixed_units,
    "Pareto tails": exponentiated,
    "scales and origins": scales_and_origins,
    "slipped decimal points": slipped_points,
    "a row of totals": totals_row,
    "2% of rows all 99999999": blank_rows,
    "Pareto junk columns": heavy_junk,
    "a sentinel in one class": telling_sentinel,
}
DEVELOPMENT: dict[str, Callable[[], Table]] = {
    "digits": GROUPS["development"]["digits"],
    "penguins": GROUPS["development"]["penguins"],
    "hpc": GROUPS["development"]["hpc"],
    "churn": partial(from_r, "modeldata", "mlc_churn", "churn", "state"),
    "crabs": partial(from_r, "MASS", "crabs", "sex", "index"),
    "car origins": partial(from_r, "ISLR", "Auto", "origin", "name"),
    "colleges": partial(from_r, "ISLR", "College", "Private"),
    "working wives": partial(from_r, "carData", "Mroz", "lfp"),
    "parkinsons": partial(from_r, "modeldata", "pd_speech", "class"),
    **from_keel("australian iris phoneme pima ring segment spambase vehicle wdbc wine"),
}
# These spoilings and tables were run only once the method was fixed.
UNSEEN_SPOILINGS: dict[str, Spoiling] = {
    "one row of 3e38": partial(one_row, 3e38),
    "4% of -999 in 2 columns": partial(sentinels, -999, 0.04, 2),
    "reciprocals": reciprocals,
}
UNSEEN: dict[str, Callable[[], Table]] = {
    "admissions": partial(from_r, "Stat2Data", "MedGPA", "Acceptance", "Accept"),
    "athletes": partial(from_r, "DAAG", "ais", "sex", "sport"),
    "defaults": partial(from_r, "ISLR", "Default", "default"),
    "mortgages": partial(from_r, "AER", "HMDA", "deny"),
    "hawks": partial(from_r, "Stat2Data", "Hawks", "Species", *HAWK_NOTES.split()),
    "house votes": partial(keel, "housevotes"),
    "attrition": partial(from_r, "modeldata", "attrition", "Attrition"),
    "housing": partial(from_r, "AER", "HousePrices", "aircon"),
}


def cases(
    tables: dict[str, Callable[[], Table]], spoilings: dict[str, Spoiling]
) -> Iterator[tuple[str, Case]]:
    for table, load in tables.items():
        x, y = load()
        noises = matrices(y.max() + 1)
        for split in range(SPLITS):
            rows = np.arange(len(y))
            train, test = train_test_split(rows, test_size=0.3, random_state=split, stratify=y)
            order, cut = np.concatenate([train, test]), len(train)
            clean, truth = y[train], y[test]
            for name, spoil in spoilings.items():
                rng = np.random.default_rng(split)
                spoilt = spoil(x[order].astype(float), y[order], rng)
                h = noises["clean"]
                case = Case(
                    table, "clean", split, h, spoilt[:cut], clean, clean, spoilt[cut:], truth
                )
                yield name, case
                h = noises["pair 20%"]
                yield name, replace(case, noise="pair 20%", matrix=h, noisy=draw(clean, h, rng))


def accuracies(case: Case) -> dict[str, float]:
    matrix = None if case.noise == "clean" else case.matrix
    ours = hardcase.fit(
        case.train,
        case.noisy,
        matrix=matrix,
        true_class=None if matrix is None else "rows",
        threads=1,
    )
    peer = make_pipeline(RobustScaler(), LogisticRegression(max_iter=1000))
    return {
        "hardcase": 100 * np.mean(ours.model.predict(case.test) == case.truth),
        "scikit-learn": 100 * peer.fit(case.train, case.noisy).score(case.test, case.truth),
        "converged": ours.converged,
    }


def losses(case: Case) -> dict[str, float]:
    """Both minimise the same function of the robustly scaled columns, with C = 1."""
    x, y = RobustScaler().fit_transform(case.train), case.noisy
    peer = LogisticRegression(max_iter=1000).fit(x, y)
    scores = peer.decision_function(x)
    is_binary = scores.ndim == 1
    if is_binary:
        scores = np.column_stack([np.zeros(len(y)), scores])
    theirs = np.sum(peer.coef_**2) / 2 - log_softmax(scores, axis=1)[np.arange(len(y)), y].sum()
    ours = hardcase.fit(x, y, ridge=(1 + is_binary) / len(y), threads=1)
    return {"hardcase": ours.loss, "scikit-learn": theirs / len(y), "converged": ours.converged}


def main(group: str) -> None:
    found = (
        cases(UNSEEN, SPOILINGS | UNSEEN_SPOILINGS)
        if group == "unseen"
        else cases(DEVELOPMENT, SPOILINGS)
    )
    measure = losses if group == "ridge" else accuracies
    results = pd.DataFrame(
        {"table": case.table, "spoiling": name, "noise": case.noise} | measure(case)
        for name, case in found
        if group != "ridge" or (case.noise, case.split) == ("clean", 0)
    )
    means = results.groupby(["spoiling", "noise", "table"], sort=False).mean()
    means["lead"] = (means["hardcase"] - means["scikit-learn"]) * (-1 if group == "ridge" else 1)
    by_spoiling = means.groupby(["spoiling", "noise"], sort=False)
    print(by_spoiling.mean().assign(worst=by_spoiling["lead"].min()).round(5).to_csv())
    print(means.mean().round(5).to_csv(header=False))
    print(f"The worst of {len(means)} cases:\n{means.nsmallest(12, 'lead').round(5).to_csv()}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn warns whenever it runs out of iterations
    with threadpool_limits(1):
        main(*sys.argv[1:])
