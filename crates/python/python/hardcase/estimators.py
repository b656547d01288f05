"""Classifiers for scikit-learn, which this module needs."""

from typing import Any, TypeVar

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("hardcase's estimators need scikit-learn 1.6 or later") from error

from . import _hardcase
from ._columns import as_array
from ._data import Declared, Names, as_table, is_frame
from ._generated import Correction, Objective
from ._linear import fit
from ._matrices import Matrix, TrueClass
from ._running import warn
from ._searches import learn
from ._types import Array, Floats, Table, Vector
from .results import Fitted, Learned

__all__ = ["NoisyLabelClassifier", "OptimalTreeClassifier"]

Self = TypeVar("Self", bound="_Classifier")


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    categorical: Names
    threads: int | None
    result_: Fitted | Learned

    def fit(self: Self, X: Table, y: Vector) -> Self:
        """Trains on a table, in which words and gaps need no preparation."""
        X = self._validated(X, reset=True)
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if len(y) > 0 and (y == y[0]).all():
            raise ValueError("y has one class, so there is nothing to tell apart")
        found = self._train(X, Declared(y), categorical=self.categorical, threads=self.threads)
        # scikit-learn expects a column of probabilities for each distinct label.
        if merged := sorted(set(np.unique(y).tolist()) - set(found.model.classes.tolist())):
            raise ValueError(
                f"the label {merged[0]!r} is another spelling of one of the classes "
                f"{found.model.classes.tolist()}; spell each class in one way, or number the "
                "classes if they are meant to differ"
            )
        self.result_ = found
        self.classes_ = np.sort(found.model.classes)
        return self

    def predict(self, X: Table) -> Array:
        """The class of each row."""
        check_is_fitted(self)
        return self.result_.model.predict(self._validated(X, reset=False), threads=self.threads)

    def predict_proba(self, X: Table) -> Floats:
        """The probability of each of `classes_`, for each row."""
        check_is_fitted(self)
        model = self.result_.model
        shares = model.predict_proba(self._validated(X, reset=False), threads=self.threads)
        # A class that only the noise matrix has may be out of NumPy's order.
        order = np.argsort(model.classes)
        return shares if (np.diff(order) > 0).all() else shares[:, order]

    def _train(self, X: Table, y: Declared, **options: Any) -> Fitted | Learned:
        raise NotImplementedError

    def _validated(self, X: Table, reset: bool) -> Table:
        X = as_table(X, "X")
        if is_frame(X):
            # As one array, its columns would lose their types.
            return validate_data(self, X, reset=reset, skip_check_array=True)
        X = as_array(X) if isinstance(X, list | tuple | np.ma.MaskedArray) else X
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class OptimalTreeClassifier(_Classifier):
    """The decision tree with the fewest errors at its depth, over all thresholds.

    Parameters
    ----------
    max_depth
        The depth. The search takes exponential time in it, so there is no unlimited one.
    objective, penalty, time_limit, categorical, threads
        As for `hardcase.learn`. At the time limit it keeps its best tree, with a warning.
    min_samples_leaf
        The fewest rows in a leaf.

    Attributes
    ----------
    result_ : Learned
        The tree. It prints as rules, and shows as a picture in a notebook.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    result_: Learned

    def __init__(
        self,
        max_depth: int = _hardcase.USUAL_DEPTH,
        *,
        objective: Objective | None = None,
        penalty: float | None = None,
        min_samples_leaf: int | None = None,
        time_limit: float | None = None,
        categorical: Names = None,
        threads: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.objective = objective
        self.penalty = penalty
        self.min_samples_leaf = min_samples_leaf
        self.time_limit = time_limit
        self.categorical = categorical
        self.threads = threads

    def _train(self, X: Table, y: Declared, **options: Any) -> Learned:
        if self.max_depth is None:
            raise ValueError("max_depth must be a number: an optimal tree has no unlimited depth")
        found = learn(
            X,
            y,
            family="tree",
            k=self.max_depth,
            objective=self.objective,
            penalty=self.penalty,
            min_leaf=self.min_samples_leaf,
            time_limit=self.time_limit,
            **options,
        )
        if not found.optimal:
            cause = "the search stopped at its time_limit, so the tree is not proved to be optimal"
            warn(cause, ConvergenceWarning)
        return found


class NoisyLabelClassifier(_Classifier):
    """Softmax regression that is trained on noisy labels, and predicts the true class.

    Parameters
    ----------
    noise_matrix, true_class
        The noise, as for `hardcase.noise.check`. With `None` it is estimated from the training
        data.
    correction, degree, ridge, max_passes, categorical, threads
        As for `hardcase.fit`.
    random_state
        Fixes the folds behind the estimate. With `None` they are the same each time.

    Attributes
    ----------
    result_ : Fitted
        The report. Its `noise` has the estimate and the suspected rows.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    result_: Fitted

    def __init__(
        self,
        noise_matrix: Matrix = None,
        *,
        true_class: TrueClass | None = None,
        correction: Correction | None = None,
        degree: int | None = None,
        ridge: float | None = None,
        max_passes: int | None = None,
        categorical: Names = None,
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
    ) -> None:
        self.noise_matrix = noise_matrix
        self.true_class = true_class
        self.correction = correction
        self.degree = degree
        self.ridge = ridge
        self.max_passes = max_passes
        self.categorical = categorical
        self.random_state = random_state
        self.threads = threads

    def _train(self, X: Table, y: Declared, **options: Any) -> Fitted:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
        found = fit(
            X,
            y,
            matrix=self.noise_matrix,
            true_class=self.true_class,
            estimate_noise=self.noise_matrix is None,
            correction=self.correction,
            degree=self.degree,
            ridge=self.ridge,
            max_passes=self.max_passes,
            seed=seed,
            **options,
        )
        if not found.converged:
            cause = "the fit did not converge; raise max_passes or ridge"
            warn(cause, ConvergenceWarning)
        return found
