"""Hidden-direction sampling and the Veronese lift."""

from pathlib import Path

import numba
import numpy as np
from sklearn.preprocessing import PolynomialFeatures
from timing import Array, Timed, best_of


def fill(rng: np.random.Generator, out: Array, v: Array, hidden: Array) -> None:
    """Normals whose component along `v` is `hidden`, fused row by row."""
    for i in range(out.shape[0]):
        row = out[i]
        for j in range(len(v)):
            row[j] = rng.standard_normal()
        shift = hidden[i]
        for j in range(len(v)):
            shift -= row[j] * v[j]
        for j in range(len(v)):
            row[j] += shift * v[j]


def sample(folder: Path) -> Timed:
    v, hidden = np.load(folder / "direction.npy"), np.load(folder / "hidden.npy")
    # SFC64 is NumPy's fastest generator.
    rng, out = np.random.Generator(np.random.SFC64(0)), np.ones((len(hidden), len(v)))
    compiled = numba.njit(fastmath=True)(fill)
    compiled(rng, out[:2], v, hidden)
    seconds, _ = best_of(lambda: compiled(rng, out, v, hidden))
    return seconds, [float(np.vdot(out, out)) / out.size, *(out[-99:] @ v)]


def lift(folder: Path) -> Timed:
    x, degree = np.load(folder / "x.npy"), int(np.load(folder / "degree.npy"))
    seconds, lifted = best_of(lambda: PolynomialFeatures(degree).fit_transform(x))
    return seconds, lifted[-1]
