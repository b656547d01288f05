"""Train scikit-learn on a generated data set and get it scored: `train_and_score.py DIR`."""

import subprocess
import sys

import numpy as np
from sklearn.linear_model import LogisticRegression

folder = sys.argv[1]
x, y, test = (np.load(f"{folder}/{name}.npy") for name in ("train/x", "train/y", "test/x"))
predictions = LogisticRegression(C=100, max_iter=2000).fit(x, y).predict(test)
lines = "\n".join(map(str, predictions))
subprocess.run(["hardcase", "score", folder, "-"], input=lines, text=True, check=True)
