"""`hardcase.shapley` on fitted models, beside the estimators of shapiq: `shapley.py CACHE`.

An error is the length of the difference from the truth, as a share of the truth's length, and its
root mean square over the seeds. A time is CPU seconds on one thread, apart from the model's.
It needs Python 3.12 or later, with requirements-shapley.txt and hardcase.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from games import TUNED, UNSEEN, Function, Game
from scipy.stats import gmean
from shapiq import approximator as shapiq
from threadpoolctl import threadpool_limits
from timing import Array

Method = Callable[[Function, int, int, int], tuple[Array, Array | None]]
"""From a function, its number of inputs, a budget and a seed, to estimates and perhaps radii."""

# Each asks masks with their complements if it can, which makes it stronger than it ships.
PAIRED = {"pairing_trick": True}
PEERS: dict[int, dict[str, Any]] = {
    1: {
        "OddSHAP": shapiq.OddSHAP,
        "KernelSHAP": partial(shapiq.KernelSHAP, **PAIRED),
        "LeverageSHAP": shapiq.LeverageSHAP,
        "RegressionMSR": partial(shapiq.RegressionMSR, index="SV"),
        "ProxySHAP": partial(shapiq.ProxySHAP, index="SV", max_order=1),
        "UnbiasedKernelSHAP": partial(shapiq.UnbiasedKernelSHAP, **PAIRED),
        "SVARM": partial(shapiq.SVARM, **PAIRED),
        "Permutation": shapiq.PermutationSamplingSV,
        "Stratified": shapiq.StratifiedSamplingSV,
        "Owen": shapiq.OwenSamplingSV,
        "kADDSHAP": partial(shapiq.kADDSHAP, **PAIRED),
        "PolySHAP": partial(shapiq.PolySHAP, max_order=3, **PAIRED),
        "ProxySPEX": partial(shapiq.ProxySPEX, index="SV", max_order=1),
        "ShaplEIG": partial(shapiq.ShaplEIG, show_progress=False),
    },
    2: {
        "KernelSHAP-IQ": partial(shapiq.KernelSHAPIQ, index="SII", **PAIRED),
        "ProxySHAP": partial(shapiq.ProxySHAP, index="SII"),
        "SVARM-IQ": partial(shapiq.SVARMIQ, index="SII", **PAIRED),
    },
}


def peer(name: str, order: int, function: Function, inputs: int, budget: int, seed: int) -> Any:
    found = PEERS[order][name](n=inputs, random_state=seed).approximate(budget, function)
    return np.array([found[taken] for taken in combinations(range(inputs), order)]), None


def ours(order: Any, function: Function, inputs: int, budget: int, seed: int) -> Any:
    import hardcase

    found = hardcase.shapley(
        function, inputs=inputs, budget=budget, order=order, seed=seed, threads=1
    )
    if found.interactions is None:
        return found.values, found.radius
    return found.interactions[np.triu_indices(inputs, 1)], None


def measure(method: Method, game: Game, order: int, budget: int, seed: int) -> list[float]:
    """The squared error, the seconds, and the share of the values that are within their radius."""
    model_seconds = 0.0

    def timed(masks: Array) -> Array:
        nonlocal model_seconds
        start = time.process_time()
        answers = game.function(np.atleast_2d(masks).astype(bool))
        model_seconds += time.process_time() - start
        return answers

    start = time.process_time()
    estimates, radii = method(timed, len(game.values), budget, seed)
    seconds = time.process_time() - start - model_seconds
    truth = game.values if order == 1 else game.pairs
    assert truth is not None, "this model's interactions are not known"
    # The error of a sampled truth is taken out of the distance, and allowed for in the coverage.
    squares, size = (estimates - truth) ** 2, truth @ truth
    allowed = 1.96**2 * game.variances + 1e-24 * size
    covered = np.nan if radii is None else np.mean(squares <= radii**2 + allowed)
    return [np.sum(squares - game.variances) / size, seconds, covered]


def cached(path: Path, compute: Callable[[], Any]) -> Any:
    if not path.exists():
        path.write_bytes(cloudpickle.dumps(compute()))
    return cloudpickle.loads(path.read_bytes())


def race(options: argparse.Namespace, model: str, method: str) -> Array:
    """For each budget: the error, the seconds and the coverage."""
    game, order = cached(options.cache / model, (TUNED | UNSEEN)[model]), options.order

    def run(budget: int, seed: int) -> Any:
        if method == "hardcase":
            return measure(partial(ours, order), game, order, budget, seed)
        compute = partial(measure, partial(peer, method, order), game, order, budget, seed)
        return cached(options.cache / f"{model} {method} {order} {budget} {seed}", compute)

    runs = [[run(budget, seed) for seed in range(options.seeds)] for budget in options.budgets]
    cells: Array = np.mean(runs, axis=1) ** [0.5, 1, 1]
    shown = (f"{error:9.2e} {seconds:6.3f} s {share:4.0%}" for error, seconds, share in cells)
    print(f"{model:20} {method:18}", *(cell.replace("nan%", "    ") for cell in shown), flush=True)
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for the models and the peers' results")
    parser.add_argument("--models", nargs="+", choices=TUNED | UNSEEN, default=list(UNSEEN))
    parser.add_argument("--peers", nargs="*", default=["OddSHAP", "KernelSHAP"])
    parser.add_argument("--budgets", nargs="+", type=int, default=[128, 512, 2048, 5000, 16000])
    parser.add_argument("--order", type=int, choices=PEERS, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    options.cache.mkdir(exist_ok=True)
    own, *others = (
        np.array([race(options, model, method) for model in options.models])
        for method in ("hardcase", *options.peers)
    )
    print("\nEach peer's error and time over ours, as geometric means, and the cells that we lose:")
    for name, cells in zip(options.peers, others, strict=True):
        errors, times = (cells[..., at] / own[..., at] for at in (0, 1))
        print(f"{name}: {gmean(errors, axis=None):.2f}, by budget {gmean(errors).round(2)}")
        print(f"  time by budget {gmean(times).round(1)}, and at least {times.min():.1f}")
        for model, budget in np.argwhere(errors < 1):
            cell = f"{options.models[model]} at {options.budgets[budget]}"
            print(f"  {cell}: {errors[model, budget]:.2f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
