"""Noise from noisy labels alone, beside cleanlab: `label_noise.py HARDCASE GROUP [CACHE]`.

GROUP is one of `noisy_tables.GROUPS`. Both sides get the same splits, noisy labels and one
thread, and are timed in CPU seconds. hardcase's time includes starting it and reading its files.
cleanlab's results are kept in the folder CACHE, if one is named. Needs HARDCASE_PUBLIC_DATA.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.classification import CleanLearning
from cleanlab.count import estimate_cv_predicted_probabilities
from noisy_tables import Case, cases
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from timing import Array

Measures = dict[str, float]


def matrix_error(case: Case, matrix: Array) -> float:
    """The total variation between a row of the estimate and of the truth, averaged over rows."""
    return float(np.abs(matrix - case.matrix).sum(axis=1).mean() / 2)


def detection(case: Case, flagged: Array) -> Measures:
    wrong = case.noisy != case.clean
    f1 = 2 * (flagged & wrong).sum() / max(flagged.sum() + wrong.sum(), 1)
    return {"f1": f1, "flagged": 100 * flagged.mean()}


def cleanlab(case: Case) -> tuple[Measures, Array]:
    """Its measures, and out-of-fold probabilities from the same classifier."""
    model = LogisticRegression(max_iter=500)
    peer = CleanLearning(model, seed=case.split, find_label_issues_kwargs={"n_jobs": 1})
    start = time.process_time()
    peer.fit(case.train, case.noisy)
    seconds = time.process_time() - start
    measures = {
        "accuracy": 100 * peer.score(case.test, case.truth),
        "error": matrix_error(case, peer.noise_matrix.T),
        "seconds": seconds,
        **detection(case, np.asarray(peer.label_issues_mask)),
    }
    folded = estimate_cv_predicted_probabilities(case.train, case.noisy, model, seed=case.split)
    return measures, folded


def cached_cleanlab(case: Case, cache: Path) -> tuple[Measures, Path]:
    name = f"{case.table} {case.noise} {case.split}"
    measures, probabilities = cache / f"{name}.json", cache / f"{name}.npy"
    if not measures.exists():
        found, folded = cleanlab(case)
        np.save(probabilities, folded)
        measures.write_text(json.dumps(found))
    return json.loads(measures.read_text()), probabilities


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def hardcase(binary: str, case: Case, probabilities: Path, folder: Path) -> Measures:
    def run(*arguments: object) -> Any:
        command = [binary, *map(str, arguments), "--json", "--threads", "1"]
        return json.loads(subprocess.check_output(command))

    def accuracy() -> float:
        predicted = run("predict", model, folder / "test.npy")["predictions"]
        return float(100 * np.mean(np.array(predicted, int) == case.truth))

    def estimate(*options: object) -> Measures:
        outputs = ["-o", folder / "saved.csv", "--suspects", folder / "suspects.csv", "--force"]
        matrix = np.array(run("noise", "estimate", folder, *outputs, *options)["matrix"])
        suspects = pd.read_csv(folder / "suspects.csv").query("probability_wrong > 0.5")
        flagged = np.isin(np.arange(len(case.noisy)), suspects["row"])
        return {"error": matrix_error(case, matrix), **detection(case, flagged)}

    arrays = {"x": case.train, "y": case.noisy, "test": case.test, "true": case.matrix}
    for name, array in arrays.items():
        np.save(folder / name, array)
    model = folder / "model"
    fit = ["fit", folder, "-o", model, "--force"]

    given = estimate("--probabilities", probabilities)
    measures = estimate() | {f"{name} from probabilities": x for name, x in given.items()}
    start = child_seconds()
    run(*fit, "--estimate-noise")
    measures |= {"seconds": child_seconds() - start, "accuracy": accuracy()}
    routes: dict[str, list[object]] = {
        "two steps": ["--matrix", folder / "saved.csv"],
        "true matrix": ["--matrix", folder / "true.npy", "--true-class", "rows"],
        "uncorrected": [],
    }
    for route, options in routes.items():
        run(*fit, *options)
        measures[route] = accuracy()
    return measures


def kind(noise: str) -> str:
    return next((k for k in ("clean", "symmetric", "CIFAR") if noise.startswith(k)), "asymmetric")


def main(binary: str, group: str, cache: str | None = None) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(group):
            theirs, probabilities = cached_cleanlab(case, Path(cache or folder))
            ours = hardcase(binary, case, probabilities, Path(folder))
            keys = {"table": case.table, "noise": case.noise, "kind": kind(case.noise)}
            rows.append(keys | ours | {f"cleanlab {name}": x for name, x in theirs.items()})
    results = pd.DataFrame(rows)
    for keys_shown in (["table", "noise"], ["table"], ["kind"]):
        means = results.groupby(keys_shown, sort=False).mean(numeric_only=True)
        print(means.round(3).to_csv())


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # cleanlab warns of every rare class
    with threadpool_limits(1):
        main(*sys.argv[1:])
