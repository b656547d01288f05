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
from ._containers import as_array, as_frame
from ._data import Data, Declared, Names
from ._generated import Correction, Objective
from ._labels import LabelType
from ._linear import fit
from ._matrices import Matrix, TrueClass, matrix_options
from ._model import predicted
from ._running import warn
from ._searches import learn
from ._types import Array, Floats, Table, Vector, is_a
from .results import Fitted, Learned

__all__ = ["NoisyLabelClassifier", "OptimalTreeClassifier"]

Self = TypeVar("Self", bound="_Classifier")


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    categorical: Names
    ignore: Names = None
    threads: int | None
    result_: Fitted | Learned | None

    def fit(self: Self, X: Table, y: Vector) -> Self:
        """Trains on a table, in which words, dates and gaps need no preparation."""
        X = self._validated(X, reset=True)
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        y = column_or_1d(as_array(y) if is_a(y, "pyarrow", "ChunkedArray") else y, warn=True)
        check_classification_targets(y)
        # A sample of rare cases may hold one class, as in a fold or a bag.
        if len(y) == X.shape[0] > 0 and (y == y[0]).all():
            self.result_, self.classes_ = None, y[:1].copy()
            return self
        # scikit-learn knows a column by its name only if every name is a string.
        names = None
        if hasattr(X, "columns") and not hasattr(self, "feature_names_in_"):
            names = [f"x{at}" for at in range(self.n_features_in_)]
        options = {name: getattr(self, name) for name in ("ignore", "categorical", "threads")}
        self.result_ = self._train(X, Declared(y), names=names, **options)
        self.classes_ = np.sort(self.result_.model.classes)
        return self

    def predict(self, X: Table) -> Array:
        """The class of each row."""
        return self._predicted(X, probabilities=False)[0]

    def predict_proba(self, X: Table) -> Floats:
        """The probability of each of `classes_`, for each row."""
        return self._predicted(X, probabilities=True)[1]

    def _predicted(self, X: Table, probabilities: bool) -> tuple[Array, Floats]:
        check_is_fitted(self)
        data = Data(self._validated(X, reset=False))
        if self.result_ is None:
            return self.classes_.repeat(data.rows), np.ones((data.rows, 1))
        # Any names have been checked by now, and the columns go by position.
        data.header = None
        keywords = {"probabilities": probabilities, "threads": self.threads}
        found = predicted(self.result_.model, data, keywords)
        shares: Any = found.probabilities
        # A class that only the noise matrix has may be out of NumPy's order.
        order = np.argsort(found.classes)
        is_sorted = shares is None or (np.diff(order) > 0).all()
        return found.predictions, shares if is_sorted else shares[:, order]

    def _train(self, X: Table, y: Declared, **options: Any) -> Fitted | Learned:
        raise NotImplementedError

    def _validated(self, X: Table, reset: bool) -> Table:
        if (frame := as_frame(X, "X")) is not None:
            # As one array, its columns would lose their types.
            return validate_data(self, frame, reset=reset, skip_check_array=True)
        X = as_array(X) if isinstance(X, list | tuple | np.ma.MaskedArray) else X
        return validate_data(
            self, X, reset=reset, accept_sparse="csc", dtype=None, ensure_all_finite=False
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


class OptimalTreeClassifier(_Classifier):
    """The decision tree with the fewest errors at its depth, over all thresholds.

    Parameters
    ----------
    max_depth
        The depth. The search takes exponential time in it, so there is no unlimited one.
    objective, penalty, time_limit, ignore, categorical, threads
        As for `hardcase.learn`. At the time limit it keeps its best tree, with a warning.
    min_samples_leaf
        The fewest rows in a leaf.

    Attributes
    ----------
    result_ : Learned
        The tree. It prints as rules, and shows as a picture in a notebook. It is `None` if the
        labels had one class.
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
        ignore: Names = None,
        categorical: Names = None,
        threads: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.objective = objective
        self.penalty = penalty
        self.min_samples_leaf = min_samples_leaf
        self.time_limit = time_limit
        self.ignore = ignore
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
    correction, degree, ridge, max_passes, ignore, categorical, threads
        As for `hardcase.fit`.
    random_state
        Fixes the folds behind the estimate. With `None` they are the same each time.

    Attributes
    ----------
    result_ : Fitted
        The report. Its `noise` has the estimate and the suspected rows. It is `None` if the
        labels had one class.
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
        ignore: Names = None,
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
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.threads = threads

    def _train(self, X: Table, y: Declared, **options: Any) -> Fitted:
        self._check_not_renumbered(y.labels)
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

    def _check_not_renumbered(self, y: Array) -> None:
        """Labels 0, 1, … may be an ensemble's numbers, which name other rows of the matrix."""
        if self.noise_matrix is None or y.dtype.kind not in "iu":
            return
        classes = np.unique(y).tolist()
        if classes != list(range(len(classes))):
            return
        options = matrix_options(self.noise_matrix)
        names = _hardcase.matrix_classes({"true_class": self.true_class} | options)
        if names is not None and set(LabelType.of_spellings(names).array(names)) != set(classes):
            raise ValueError(
                f"the labels are 0 to {classes[-1]}, but the noise matrix has the classes {names}; "
                "ensembles and cross_val_predict renumber the labels, so give them the matrix as "
                "an array, with a row for each class of y in sorted order"
            )
