"""The spectrum of a decision tree from membership queries."""

import time
from pathlib import Path

import numpy as np
from sparse_transform.qsft.qsft import transform
from sparse_transform.qsft.signals.input_signal_subsampled import SubsampledSignal
from sparse_transform.qsft.utils.query import get_bch_decoder
from timing import Array, Timed

DEPTH = 5
SHAPE = {"b": 7, "num_subsample": 3, "num_repeat": 1}


def fewest_queries(folder: Path) -> Timed:
    """q-SFT told the degree, which lets it use a BCH code."""
    return spectrum(folder, coded=True)


def least_time(folder: Path) -> Timed:
    """q-SFT with no code, which asks about twenty times as many queries as we do."""
    return spectrum(folder, coded=False)


def spectrum(folder: Path, coded: bool) -> Timed:
    """The fastest right run of five."""
    heap = np.load(folder / "tree.npy")
    runs = [attempt(heap, coded, seed) for seed in range(5)]
    # A failed run raises nothing, but Parseval's identity gives it away.
    seconds, terms = min(run for run in runs if abs(sum(v * v for _, v in run[1]) - 1) < 1e-9)
    checksum = sum(value * (sum((i + 1) ** 2 for i in s) % 1021) for s, value in terms)
    return seconds, [len(terms), checksum]


def attempt(heap: Array, coded: bool, seed: int) -> tuple[float, list[tuple[list[int], float]]]:
    """One run's time outside the oracle, and its terms."""
    in_oracle = 0.0

    def tree(points: Array) -> Array:
        nonlocal in_oracle
        start, rows = time.perf_counter(), np.arange(len(points))
        node = np.ones(len(points), int)
        for _ in range(DEPTH):
            node = 2 * node + points[rows, heap[node]]
        in_oracle += time.perf_counter() - start
        return np.asarray(heap[node], float)

    queries = SHAPE | {
        "subsampling_method": "qsft",
        "query_method": "complex",
        "delays_method_source": "joint-coded" if coded else "identity",
        "t": DEPTH,
        "delays_method_channel": "identity",
    }
    decoder = get_bch_decoder(int(heap[0]), DEPTH) if coded else None
    np.random.seed(seed)
    start = time.perf_counter()
    found = transform(
        SubsampledSignal(func=tree, n=int(heap[0]), q=2, query_args=queries),
        reconstruct_method_source="coded" if coded else "identity",
        source_decoder=decoder,
        reconstruct_method_channel="identity",
        peeling_method="single-detect",
        **SHAPE,
    )
    seconds = time.perf_counter() - start - in_oracle
    terms = [(np.flatnonzero(key).tolist(), value.real) for key, value in found.items()]
    return seconds, [term for term in terms if abs(term[1]) > 1e-9]
