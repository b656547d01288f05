"""Clean test accuracy of `hardcase fit` beside forward correction in scipy: `accuracy.py HARDCASE`.

Both get the same 20 stratified 70/30 splits and the same noisy labels. hardcase gets the raw
columns and its defaults. scipy gets C = 1, with digits divided by 16 and wine standardised.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from noise import draw, fit_forward
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits
from timing import Array


def matrix(family: str, k: int, rate: float) -> Array:
    flips = (1 - np.eye(k)) / (k - 1) if family == "symmetric" else np.roll(np.eye(k), 1, axis=1)
    return np.asarray((1 - rate) * np.eye(k) + rate * flips)


def ours(binary: str, train: Array, noisy: Array, test: Array, noise: str) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        for name, array in {"x": train, "y": noisy, "test": test}.items():
            np.save(Path(folder, name), array)
        model = Path(folder, "model")
        subprocess.check_output([binary, "fit", folder, "--matrix", noise, "-o", model])
        predict = [binary, "predict", str(model), str(Path(folder, "test.npy"))]
        return np.array(subprocess.check_output(predict, stderr=subprocess.DEVNULL).split(), int)


def theirs(train: Array, noisy: Array, test: Array, h: Array) -> Array:
    theta, k = fit_forward(train, noisy, h, 1e-6).x, len(h)
    return np.asarray((test @ theta[:-k].reshape(k, -1).T + theta[-k:]).argmax(axis=1))


def main(binary: str) -> None:
    for name, load in {"digits": load_digits, "wine": load_wine}.items():
        x, y = load(return_X_y=True)
        for family, rate in [("symmetric", 0.4), ("pair", 0.4), ("pair", 0.45)]:
            h, scores = matrix(family, y.max() + 1, rate), []
            noise = f"{family}:{len(h)}:{rate}"
            for seed in range(20):
                parts = train_test_split(x, y, test_size=0.3, random_state=seed, stratify=y)
                train, test, clean, truth = parts
                noisy = draw(clean, h, np.random.default_rng(seed))
                mean, scale = (0, 16) if name == "digits" else (train.mean(0), train.std(0))
                peer = theirs((train - mean) / scale, noisy, (test - mean) / scale, h)
                scores.append([ours(binary, train, noisy, test, noise) == truth, peer == truth])
            hardcase, scipy = 100 * np.mean(scores, axis=(0, 2))
            print(f"{name:6} {noise:16} hardcase {hardcase:.2f}%  scipy {scipy:.2f}%")


if __name__ == "__main__":
    with threadpool_limits(1):  # threads only slow down products this small
        main(sys.argv[1])
