"""Time each job through Python beside Rust: `through_python.py IN_MEMORY [JOB...]`.

IN_MEMORY is the program that `cargo build --release --example in_memory` builds. Rust starts from a
vector for each column, and Python from a row-major array or a pandas frame. Python's time includes
reading a field of the result, and leaves out what the user's own callbacks take.
"""

import functools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import hardcase

T = TypeVar("T")
Array = NDArray[Any]
Inputs = tuple[Array, Array]
SECONDS = {"small": 0.05, "large": 0.3}
"""For how long each side repeats a job in a round."""
ROUNDS = 3
"""The sides take turns, so that a slow spell of the machine does not fall on one alone."""

in_callbacks = 0.0


def off_the_clock(callback: Callable[..., T]) -> Callable[..., T]:
    def timed(*arguments: Array) -> T:
        global in_callbacks
        start = time.perf_counter()
        answers = callback(*arguments)
        in_callbacks += time.perf_counter() - start
        return answers

    return timed


@off_the_clock
def multiplexer(X: Array) -> Array:
    return np.choose(X[:, :3] @ [1, 2, 4], X[:, 3:11].T)


@off_the_clock
def hinge(X: Array) -> Array:
    weights = np.arange(X.shape[1])
    return np.asarray(np.maximum(X @ weights - weights.sum() / 2, 0))


def best_variable(examples: int) -> Callable[[hardcase.Access], Callable[[Array], Array]]:
    @off_the_clock
    def choose(X: Array, y: Array) -> Callable[[Array], Array]:
        errors = (X != y[:, np.newaxis]).sum(axis=0)
        negated, at = divmod(int(np.concatenate([errors, examples - errors]).argmin()), X.shape[1])
        return off_the_clock(lambda X: X[:, at] ^ negated)

    def custom(access: hardcase.Access) -> Callable[[Array], Array]:
        X, y = access.examples(examples)
        return choose(X, y)

    return custom


def genotypes(columns: int) -> Inputs:
    rng = np.random.default_rng(0)
    X = rng.binomial(2, 0.3, (max(200, 2 * columns), columns)).astype(np.uint8)
    return X, ((X[:, 3] + X[:, 8]) % 2 ^ (rng.random(len(X)) < 0.2)).astype(np.uint8)


def measurements(rows: int) -> Inputs:
    X = np.random.default_rng(0).normal(size=(rows, 8 if rows < 1000 else 32))
    noise = np.random.default_rng(1).gumbel(size=(rows, 3))
    return X, (3 * X[:, :3] + noise).argmax(axis=1).astype(np.uint8)


def label_pairs(rows: int) -> Inputs:
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=(rows, 1), dtype=np.uint8)
    return truth, (truth[:, 0] + (rng.random(rows) < 0.2)).astype(np.uint8) % 3


def truth_table(inputs: int) -> Inputs:
    return nothing(0)[0], np.random.default_rng(0).integers(2, size=2**inputs, dtype=np.uint8)


def noisy_variable(examples: int) -> Inputs:
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(20 * examples + 10_000, 48), dtype=np.uint8)
    return X, X[:, 7] ^ (rng.random(len(X)) < 0.05)


def nothing(size: int) -> Inputs:
    return np.zeros((1, 1), np.uint8), np.zeros(1, np.uint8)


@functools.cache
def pair_flip(classes: int) -> Array:
    return 0.75 * np.eye(classes) + 0.25 * np.roll(np.eye(classes), 1, axis=1)


def predicting(X: Any, y: Array, size: int) -> Callable[[], Any]:
    model = hardcase.fit(X, y).model
    return lambda: hardcase.predict(model, X)


def scoring(X: Any, y: Array, size: int) -> Callable[[], Any]:
    data = hardcase.generate("hard3", rows=1, test_rows=size, seed=1)
    return lambda: data.score(data.key.test_labels)


@dataclass(frozen=True)
class Job:
    sizes: tuple[int, int]
    """Small, and large."""
    inputs: Callable[[int], Inputs]
    prepared: Callable[[Any, Array, int], Callable[[], Any]]
    """Takes X, y and the size, and returns the call to time."""
    field: str
    takes_frames: bool = False


def calling(
    job: Callable[[Any, Array, int], Any],
) -> Callable[[Any, Array, int], Callable[[], Any]]:
    return lambda X, y, size: lambda: job(X, y, size)


JOBS = {
    "refute": Job(
        (12, 4000),
        genotypes,
        calling(lambda X, y, _: hardcase.refute(X, y, family="junta", k=2, seed=1)),
        "findings",
        True,
    ),
    "learn": Job(
        (150, 20_000),
        measurements,
        calling(lambda X, y, _: hardcase.learn(X, y, family="tree", k=2, seed=1)),
        "rules",
        True,
    ),
    "fit": Job(
        (150, 200_000),
        measurements,
        calling(lambda X, y, _: hardcase.fit(X, y, matrix=pair_flip(3))),
        "loss",
        True,
    ),
    "predict": Job((150, 500_000), measurements, predicting, "predictions", True),
    "noise.estimate, pairs": Job(
        (200, 5_000_000),
        label_pairs,
        calling(lambda X, y, _: hardcase.noise.estimate(y=y, true=X)),
        "counts",
    ),
    "noise.estimate, alone": Job(
        (150, 20_000),
        measurements,
        calling(lambda X, y, _: hardcase.noise.estimate(X, y, seed=1)),
        "suspects",
        True,
    ),
    "noise.apply": Job(
        (200, 5_000_000),
        label_pairs,
        calling(lambda _, y, __: hardcase.noise.apply(y, pair_flip(3), seed=1)),
        "labels",
    ),
    "noise.check": Job(
        (3, 1000),
        nothing,
        calling(lambda _, __, size: hardcase.noise.check(pair_flip(size), seed=1)),
        "verdict",
    ),
    "spectrum, table": Job(
        (8, 24), truth_table, calling(lambda _, y, __: hardcase.spectrum(y)), "coefficients"
    ),
    "spectrum, function": Job(
        (11, 1000),
        nothing,
        calling(lambda _, __, size: hardcase.spectrum(multiplexer, inputs=size, seed=1)),
        "coefficients",
    ),
    "spectrum, real": Job(
        (8, 32),
        nothing,
        calling(
            lambda _, __, size: hardcase.spectrum(
                hinge, inputs=size, budget=250 * size, real=True, seed=1
            )
        ),
        "coefficients",
    ),
    "audit, built in": Job(
        (1, 48),
        nothing,
        calling(lambda _, __, size: hardcase.audit("erm", k=2, runs=size, seed=1)),
        "verdict",
    ),
    "audit, function": Job(
        (1, 48),
        nothing,
        calling(lambda _, __, size: hardcase.audit(best_variable(2000), k=1, runs=size, seed=1)),
        "verdict",
    ),
    "refute_by_filtering": Job(
        (100, 50_000),
        noisy_variable,
        calling(
            lambda X, y, size: hardcase.refute_by_filtering(
                best_variable(size), X, y, examples=size, seed=1
            )
        ),
        "verdict",
    ),
    "boost": Job(
        (30, 1000),
        noisy_variable,
        calling(
            lambda X, y, size: hardcase.boost(
                best_variable(size), X, y, examples=size, noise=0.1, seed=1
            )
        ),
        "voters",
    ),
    "certify": Job(
        (200, 10**8),
        nothing,
        calling(lambda _, __, size: hardcase.certify("hard3", dim=size)),
        "opt",
    ),
    "generate": Job(
        (100, 100_000),
        nothing,
        calling(lambda _, __, size: hardcase.generate("hard3", rows=size, test_rows=size, seed=1)),
        "train",
    ),
    "score": Job((100, 1_000_000), nothing, scoring, "error"),
}


def in_rust(program: str, name: str, size: int, inputs: Inputs, seconds: float) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        for file, array in zip(("x", "y"), inputs, strict=True):
            np.save(Path(folder, file), array)
        command = [program, name, str(size), folder, str(seconds)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return dict(json.loads(printed))


def least_time(call: Callable[[], Any], field: str, seconds: float) -> float:
    global in_callbacks
    begun, times = time.perf_counter(), []
    while time.perf_counter() - begun < seconds:
        in_callbacks = 0.0
        start = time.perf_counter()
        result = call()
        getattr(result, field)
        times.append(time.perf_counter() - start - in_callbacks)
        del result  # freed off the clock
    return min(times)


def times_of(program: str, name: str, size: int, seconds: float) -> list[float]:
    """The least time from Rust, from an array and, if the job takes one, from a frame."""
    job = JOBS[name]
    X, y = job.inputs(size)
    tables = [X, pd.DataFrame(X).add_prefix("c")] if job.takes_frames else [X]
    calls = [job.prepared(table, y, size) for table in tables]
    rounds = [
        [in_rust(program, name, size, (X, y), seconds)["seconds"]]
        + [least_time(call, job.field, seconds) for call in calls]
        for _ in range(ROUNDS)
    ]
    return [min(times) for times in zip(*rounds, strict=True)]


def main(program: str, *names: str) -> None:
    print("| Job | Size | Rust, ms | Python, ms | Extra | From pandas, ms | Extra |")
    print("|---|---|---|---|---|---|---|")
    for name in names or JOBS:
        for (scale, seconds), size in zip(SECONDS.items(), JOBS[name].sizes, strict=True):
            rust, *pythons = times_of(program, name, size, seconds)
            cells = [name, scale, f"{1e3 * rust:.2f}"]
            for python in pythons:
                extra = f"{1e3 * (python - rust):+.2f} ms"
                cells += [
                    f"{1e3 * python:.2f}",
                    extra if scale == "small" else f"{python / rust - 1:+.0%}",
                ]
            print(f"| {' | '.join([*cells, '', ''][:7])} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
