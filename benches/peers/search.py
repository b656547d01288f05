"""The best parity, junta and tree on a sample. The answer is its number of errors."""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
from timing import Array, Timed, best_of, pack


def load(folder: Path) -> tuple[Array, Array, int]:
    """One row per column of the table, the labels, and k."""
    columns, labels, k = (np.load(folder / f"{name}.npy") for name in ("columns", "labels", "k"))
    return columns, labels, int(k[0])


def parity(folder: Path) -> Timed:
    """A compiled loop over the parities of exactly four columns."""
    numba: Any = importlib.import_module("numba")  # its type stubs reject intrinsics

    @numba.extending.intrinsic
    def popcount(_context: Any, word: Any) -> Any:
        return numba.int64(word), lambda _c, builder, _s, args: builder.ctpop(args[0])

    @numba.njit
    def best_margin(x: Array, y: Array, prefix: Array) -> int:
        n, words = x.shape
        best = 0
        for a in range(n):
            head = y ^ x[a]
            for b in range(a + 1, n):
                for c in range(b + 1, n):
                    for w in range(words):
                        prefix[w] = head[w] ^ x[b, w] ^ x[c, w]
                    for d in range(c + 1, n):
                        wrong, column = 0, x[d]
                        for w in range(words):
                            wrong += popcount(prefix[w] ^ column[w])
                        best = max(best, abs(64 * words - 2 * wrong))
        return best

    columns, labels, _ = load(folder)
    x, y, prefix = pack(columns), pack(labels), pack(labels)
    best_margin(x[:4], y, prefix)  # compiles
    seconds, margin = best_of(lambda: best_margin(x, y, prefix))
    return seconds, [(labels.size - margin) // 2]


def junta(folder: Path) -> Timed:
    """BitEpi ranks every set of k columns by Gini purity. Its call goes through a file."""
    import bitepi

    columns, labels, k = load(folder)
    names = [f"s{i}" for i in range(labels.size)]
    genotypes = [["SNP", *names], *([f"v{i}", *c] for i, c in enumerate(columns.tolist()))]
    samples = [list(pair) for pair in zip(names, labels.tolist(), strict=True)]
    study = bitepi.Epistasis(genotypes, samples, working_directory=str(folder))
    options = {f"p{k}": 0.6, "threads": 1, "sort": True}
    seconds, tables = best_of(lambda: study.compute_epistasis(**options))
    found = [int(name[1:]) for name in tables[f"p{k}"].iloc[0, -k:]]
    counts = np.zeros((3,) * k + (2,), int)
    np.add.at(counts, (*columns[found], labels), 1)
    return seconds, [counts.min(axis=-1).sum()]


def tree(folder: Path) -> Timed:
    import pystreed

    columns, labels, depth = load(folder)
    x, y = np.ascontiguousarray(columns.T, np.int32), labels.astype(np.int32)
    # The default charges for each node, which is another problem.
    settings = {"max_depth": depth, "cost_complexity": 0.0}
    seconds, model = best_of(lambda: pystreed.STreeDClassifier(**settings).fit(x, y))
    return seconds, [(model.predict(x) != y).sum()]
