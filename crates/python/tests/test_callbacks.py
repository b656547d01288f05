"""Python functions as black boxes and as learners."""

import threading
import traceback
from typing import Any

import numpy as np
import pytest

import hardcase
from hardcase import Access


def best_parity(access: Access, examples: int = 1500) -> Any:
    X, y = access.examples(examples)
    if y.min() == y.max():
        return lambda X: np.full(len(X), y[0])
    return hardcase.learn(X, y, family="parity", k=access.k or 1).model.predict


def trusting(access: Access) -> Any:
    """Reads a parity off its queries, and never looks at the distribution."""
    origin, *others = access.query(np.eye(access.inputs + 1, access.inputs, -1))
    return lambda X: (X @ (np.array(others) ^ origin) + origin) % 2


def best_variable(access: Access) -> Any:
    X, y = access.examples(60)
    at = (X == y[:, None]).sum(axis=0).argmax()
    return lambda X: X[:, at]


@pytest.mark.parametrize("inputs", [1, 7, 63, 64, 65, 130])
def test_a_function_gets_batches_of_signed_bits(inputs: int) -> None:
    batches = []

    def f(X: Any) -> Any:
        assert threading.current_thread() is threading.main_thread()
        assert X.shape[1] == inputs and set(np.unique(1 - 2 * X)) <= {-1, 1}
        batches.append(len(X))
        return X[:, -1:] == 1

    found = hardcase.spectrum(f, inputs=inputs)
    assert [(term.variables, term.value) for term in found.coefficients] == [([inputs - 1], 1)]
    assert sum(batches) == found.queries and max(batches) > found.queries / 4


def test_a_function_with_real_answers() -> None:
    def f(X: Any) -> Any:
        signs = 1 - 2 * X
        return (0.5 + 2 * signs[:, 3] - 0.25 * signs[:, 10] * signs[:, 63]).astype(np.float32)

    found = hardcase.spectrum(f, inputs=64, budget=4000, real=True)
    terms = {tuple(term.variables): term.value for term in found.coefficients}
    assert terms == pytest.approx({(3,): 2, (): 0.5, (10, 63): -0.25}, abs=1e-3)
    assert found.p_one is None and found.r_squared == pytest.approx(1)
    with pytest.raises(ValueError, match="real=True takes any number"):
        hardcase.spectrum(f, inputs=64)
    with pytest.raises(ValueError, match="finite"):
        hardcase.spectrum(lambda X: np.full(len(X), np.nan), inputs=64, real=True)


@pytest.mark.parametrize("real", [False, True])
def test_a_masked_answer_is_an_error(real: bool) -> None:
    with pytest.raises(ValueError, match="some are masked"):
        hardcase.spectrum(lambda X: np.ma.masked_equal(X[:, 0], 0), inputs=10, real=real)
    found = hardcase.spectrum(lambda X: np.ma.masked_equal(X[:, 0], 2), inputs=10, real=real)
    assert found.exact and found.influences.nonzero()[0].tolist() == [0]


def test_learning_a_function() -> None:
    def f(X: Any) -> Any:
        return np.where(X[:, 0], X[:, 20], X[:, 39])

    model = hardcase.learn(f, inputs=40, family="tree", k=2).model
    X = np.random.default_rng(0).integers(2, size=(200, 40))
    np.testing.assert_array_equal(model.predict(X), f(X), strict=True)


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda X: X[:, 0] * 0.37, "must be 0 or 1, not 0.37"),
        (lambda X: 1 - 2 * X[:, 0], "must be 0 or 1, not -1"),
        (lambda X: np.full(len(X), np.nan), "not nan"),
        (lambda X: ["a"] * len(X), "not 'a'"),
        (lambda X: X[0], "a value for each"),
        (lambda X: None, "a value for each"),
    ],
)
def test_bad_answers(f: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        hardcase.spectrum(f, inputs=10)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_learner_may_itself_use_hardcase(threads: int) -> None:
    found = hardcase.audit(best_parity, family="parity", k=2, inputs=24, runs=2, threads=threads)
    assert (found.verdict, found.input.learner) == ("passed", "best_parity")


def test_an_unsound_learner_is_caught_and_replayed() -> None:
    found = hardcase.audit(trusting, k=2, inputs=24)
    assert found.verdict == "unsound" and found.failure is not None
    assert f"replay={found.failure.seed} repeats" in str(found)
    again = hardcase.audit(trusting, k=2, inputs=24, replay=found.failure.seed)
    assert (again.failed, again.error, again.queries) == (True, found.failure.error, 25)


def mean_direction(access: hardcase.Access) -> Any:
    X, y = access.examples(500)
    assert X.dtype == np.float64
    np.testing.assert_array_equal(access.query(np.asfortranarray(X)), y)
    normal = (2 * y - 1) @ X
    return lambda X: X @ normal > 0


def test_a_learner_of_halfspaces_gets_real_points() -> None:
    found = hardcase.audit(mean_direction, family="halfspace", c=4)
    assert found.verdict == "unsound" and found.failure is not None and found.failed_on
    again = hardcase.audit(mean_direction, family="halfspace", c=4, replay=found.failure.seed)
    assert again.error == found.failure.error and found.failed_on in str(again)
    with pytest.raises(ValueError, match="X must be finite, not nan"):
        hardcase.audit(lambda access: access.query([[np.nan] * 5]), family="halfspace")  # type: ignore[call-overload]


def test_algorithm_1_on_gaussian_points() -> None:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((20_000, 4))
    for y, verdict in (X[:, 0] > X[:, 1], "structure"), (rng.random(len(X)) < 0.5, "noise"):
        found = hardcase.refute_by_filtering(
            mean_direction, X, y, examples=500, queries=500, gaussian=True
        )
        assert (found.verdict, found.reason) == (verdict, "tested")


def test_a_learner_that_always_rejects_is_incomplete() -> None:
    assert hardcase.audit(lambda access: None).verdict == "incomplete"


def test_the_access_is_metered_and_then_closes() -> None:
    with pytest.raises(RuntimeError, match="budget= allows more"):
        hardcase.audit(best_parity, budget=100)
    with pytest.raises(RuntimeError, match="closed"):
        hardcase.audit(lambda access: access.query)
    with pytest.raises(ValueError, match="columns must be 40, not 3"):
        hardcase.audit(lambda access: access.query([[0, 1, 0]]))  # type: ignore[arg-type, return-value]
    with pytest.raises(TypeError, match="returns a function"):
        hardcase.audit(lambda access: 3)  # type: ignore[arg-type, return-value]


POINTS = np.random.default_rng(0).integers(2, size=(20_000, 40))
NOISY = POINTS[:, 7] ^ (np.random.default_rng(1).random(20_000) < 0.05)
COINS = np.random.default_rng(2).integers(2, size=20_000)


def test_algorithm_1() -> None:
    def verdicts(y: Any) -> list[str]:
        return [
            hardcase.refute_by_filtering(
                best_variable, POINTS, y, examples=60, noise=0.05, seed=seed
            ).verdict
            for seed in range(20)
        ]

    # Each verdict is right with probability 0.86 at least, so ten errors have a chance below 2e-4.
    assert verdicts(NOISY).count("structure") > 10 and verdicts(COINS).count("noise") > 10
    with pytest.raises(RuntimeError, match="examples= allows more"):
        hardcase.refute_by_filtering(best_variable, POINTS, NOISY, examples=59)
    with pytest.raises(ValueError, match=r"takes \d+ rows, and there are 100; calibrated="):
        hardcase.refute_by_filtering(best_variable, POINTS[:100], NOISY[:100], examples=60)


def test_boosting() -> None:
    boosted = hardcase.boost(best_variable, POINTS, NOISY, examples=60, noise=0.1)
    fresh = np.random.default_rng(3).integers(2, size=(200, 40))
    assert (boosted.predict(fresh) == fresh[:, 7]).mean() > 0.9


class Mine(Exception):
    pass


@pytest.mark.parametrize("raised", [Mine("mine"), KeyboardInterrupt(), StopIteration(1)], ids=repr)
@pytest.mark.parametrize(
    "job",
    [
        lambda fails: hardcase.spectrum(fails, inputs=30),
        lambda fails: hardcase.spectrum(fails, inputs=30, real=True),
        lambda fails: hardcase.learn(fails, inputs=30, family="junta"),
        lambda fails: hardcase.audit(fails, threads=4),
        lambda fails: hardcase.audit(lambda access: fails, threads=4),
        lambda fails: hardcase.refute_by_filtering(fails, POINTS, NOISY, examples=60),
        lambda fails: hardcase.boost(lambda access: fails, POINTS, NOISY, examples=60),
    ],
)
def test_an_exception_comes_back_as_it_was_raised(job: Any, raised: BaseException) -> None:
    calls = []

    def fails(argument: Any) -> Any:
        calls.append(argument)
        raise raised

    with pytest.raises(type(raised)) as caught:
        job(fails)
    assert caught.value is raised and len(calls) == 1
    assert "fails" in [frame.name for frame in traceback.extract_tb(caught.tb)]
