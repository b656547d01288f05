"""Audit two learners of halfspaces, of which only one is sound: `audit_halfspaces.py`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression

import hardcase

Hypothesis = Callable[[Any], Any]


def tested_logistic(access: hardcase.Access) -> Hypothesis | None:
    """Tests the skewness and kurtosis of each column, and then trusts logistic regression."""
    X, y = access.examples(5000)
    if stats.normaltest(X).pvalue.min() < access.delta / (2 * access.inputs):
        return None
    if y.min() == y.max():
        return lambda X: np.full(len(X), y[0])
    predict: Hypothesis = LogisticRegression().fit(X, y).predict
    return predict


for learner in tested_logistic, "halfspace-tester":
    print(hardcase.audit(learner, family="halfspace", c=4), end="\n\n")
