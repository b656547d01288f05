"""Softmax regression, hull distances, corruption, and reading a table."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression
from timing import Array, Timed, best_of


def objective(theta: Array, x: Array, likelihoods: Array) -> tuple[float, Array]:
    """Mean forward loss + |W|^2 / 2n, and its gradient. Column i of `likelihoods` is H[:, y_i]."""
    k, n = likelihoods.shape
    w, bias = theta[:-k].reshape(k, -1), theta[-k:]
    z = w @ x.T + bias[:, None]
    z -= z.max(axis=0)
    p = np.exp(z)
    p /= p.sum(axis=0)
    joint = p * likelihoods
    seen = np.maximum(joint.sum(axis=0), 1e-300)
    slope = p - joint / seen
    gradient = np.concatenate([(slope @ x + w).ravel(), slope.sum(axis=1)])
    return float(np.vdot(w, w) / 2 - np.log(seen).sum()) / n, gradient / n


def fit_forward(x: Array, y: Array, h: Array, tolerance: float) -> Any:
    start = np.zeros(len(h) * (x.shape[1] + 1))
    options = {"gtol": tolerance, "ftol": 1e-14, "maxiter": 3000}
    args = (x, np.ascontiguousarray(h[:, y]))
    return optimize.minimize(objective, start, args, "L-BFGS-B", jac=True, options=options)


def draw(y: Array, h: Array, rng: np.random.Generator) -> Array:
    """Each label independently from its row of `h`, by the inverse distribution function."""
    k = len(h)
    edges = (np.cumsum(h, axis=1) + np.arange(k)[:, None]).ravel()
    found = np.searchsorted(edges, y + rng.random(len(y)), side="right")
    return np.asarray(np.clip(found - y * k, 0, k - 1))


def load(folder: Path, *names: str) -> list[Array]:
    return [np.load(folder / f"{name}.npy") for name in names]


def plain(folder: Path) -> Timed:
    x, y, h = load(folder, "x", "y", "matrix")
    seconds, model = best_of(lambda: LogisticRegression(tol=1e-4, max_iter=3000).fit(x, y))
    theta = np.concatenate([model.coef_.ravel(), model.intercept_])
    return seconds, [objective(theta, x, np.eye(len(h))[:, y])[0]]


def forward(folder: Path) -> Timed:
    x, y, h = load(folder, "x", "y", "matrix")
    seconds, found = best_of(lambda: fit_forward(x, y, h, 1e-4))
    return seconds, [found.fun]


def hull(folder: Path) -> Timed:
    (h,) = load(folder, "matrix")
    k = len(h)

    def distance(row: int) -> float:
        cover = sparse.hstack([sparse.csr_array(np.delete(h, row, 0).T), sparse.eye_array(k)])
        cost = np.concatenate([np.zeros(k - 1), np.ones(k)])
        return float(optimize.linprog(cost, -cover, -h[row], (1 - cost)[None], [1.0]).fun)

    return best_of(lambda: [distance(row) for row in range(k)])


def corrupt(folder: Path) -> Timed:
    y, h = load(folder, "y", "matrix")
    seconds, noisy = best_of(lambda: draw(y, h, np.random.default_rng(0)))
    return seconds, [np.mean(noisy != y)]


def read_pandas(folder: Path) -> Timed:
    pd.set_option("mode.max_threads", 1)  # it reads on every core by default
    seconds, table = best_of(lambda: pd.read_csv(folder / "table.csv"))
    return seconds, [table.to_numpy()[:, :-1].sum()]


def read_polars(folder: Path) -> Timed:
    seconds, table = best_of(lambda: pl.read_csv(folder / "table.csv"))
    return seconds, [table.to_numpy()[:, :-1].sum()]
