"""The classifiers, in scikit-learn and cleanlab."""

import pickle
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cleanlab.classification import CleanLearning
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import hardcase
from hardcase import NoisyLabelClassifier, OptimalTreeClassifier

X, Y = load_iris(return_X_y=True)
each_classifier = pytest.mark.parametrize("kind", [OptimalTreeClassifier, NoisyLabelClassifier])


@parametrize_with_checks([OptimalTreeClassifier(), NoisyLabelClassifier()])
def test_scikit_learn_s_checks(estimator: Any, check: Any) -> None:
    check(estimator)


@each_classifier
def test_the_check_on_names(kind: Any) -> None:
    check_dataframe_column_names_consistency(kind.__name__, kind())


@each_classifier
def test_frames_need_no_preparation_and_it_pickles(kind: Any, birds: pd.DataFrame) -> None:
    y = birds.pop("species")
    birds.loc[::7, ["mass_g", "habitat"]] = None
    fitted = kind().fit(birds, y)
    assert fitted.score(birds, y) > 0.9
    copy = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(
        copy.predict_proba(pl.from_pandas(birds)), fitted.predict_proba(birds)
    )
    assert str(copy.result_) == str(fitted.result_)


@each_classifier
def test_probabilities_are_in_the_order_of_the_classes(kind: Any) -> None:
    y = np.array(["9", "10", "1"])[Y]
    fitted = kind().fit(X, y)
    assert fitted.classes_.tolist() == ["1", "10", "9"]
    assert (fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == y).mean() > 0.9


@each_classifier
@pytest.mark.parametrize("spellings", [["no", "yes", "Yes"], ["2", "1", "1.0"]])
def test_each_spelling_of_a_label_is_a_class(kind: Any, spellings: list[str]) -> None:
    y = np.array(spellings)[Y]
    fitted = kind().fit(X, y)
    assert fitted.classes_.tolist() == sorted(spellings) and fitted.score(X, y) > 0.9


@each_classifier
def test_columns_go_by_position_and_names_are_checked(kind: Any) -> None:
    numbered = pd.DataFrame(X)
    assert kind().fit(numbered.set_axis([1, 2, 3, 4], axis=1), Y).score(numbered, Y) > 0.9
    named = numbered.add_prefix("x")
    with pytest.raises(ValueError, match="same order"):
        kind().fit(pa.table(named), Y).predict(pa.table(named.iloc[:, ::-1]))


@each_classifier
def test_a_class_of_one_row_is_a_class(kind: Any) -> None:
    y = np.array(["cat", "dog", "cow"])[Y]
    y[0] = "cot"
    assert len(kind().fit(pd.DataFrame(X, columns=["a", "b", "c", "last"]), y).classes_) == 4


@each_classifier
def test_in_cleanlab(kind: Any) -> None:
    noisy = hardcase.noise.apply(Y, "symmetric:3:0.15").labels
    cleaned = CleanLearning(kind(), seed=0, find_label_issues_kwargs={"n_jobs": 1}).fit(X, noisy)
    assert (cleaned.predict(X) == Y).mean() > 0.85


@each_classifier
def test_after_a_one_hot_encoder(kind: Any, birds: pd.DataFrame) -> None:
    y, words = birds.pop("species"), birds.round(-1).astype(str)
    sparse, dense = (
        make_pipeline(OneHotEncoder(sparse_output=is_sparse), kind()).fit(words, y)
        for is_sparse in (True, False)
    )
    np.testing.assert_array_equal(sparse.predict_proba(words), dense.predict_proba(words))
    assert sparse.score(words, y) > 0.8


@each_classifier
def test_a_bag_may_hold_one_class(kind: Any) -> None:
    x, y = np.arange(60.0)[:, None], np.arange(60) >= 58
    bagging = BaggingClassifier(kind(), 20, max_samples=20, random_state=0).fit(x, y)
    assert {len(one.classes_) for one in bagging.estimators_} == {1, 2}
    assert not bagging.predict(x[:30]).any()


def test_a_rare_spelling_in_a_fold_is_a_category() -> None:
    jobs = pd.DataFrame({"job": ["Night nurse"] * 97 + ["night nurse"] * 3, "hours": [20, 45] * 50})
    assert cross_val_score(OptimalTreeClassifier(1), jobs, [0, 1] * 50).tolist() == [1] * 5


@each_classifier
def test_the_hint_for_an_identifier_is_a_parameter(kind: Any) -> None:
    frame = pd.DataFrame({"id": range(150), "petal": X[:, 2]})
    with pytest.raises(ValueError, match='ignore="id" leaves it out'):
        kind().fit(frame, Y)
    assert kind(ignore="id").fit(frame, Y).score(frame, Y) > 0.9


@pytest.mark.parametrize("names", [["ash", "elm", "oak", "yew"], [0, 1, 2, 3]])
def test_renumbered_labels_never_meet_a_named_matrix(names: list[Any]) -> None:
    y = np.array(names)[Y + 1]
    named = NoisyLabelClassifier(pd.DataFrame(np.eye(4), pd.Index(names), pd.Index(names)))
    assert named.fit(X, y).score(X, y) > 0.9
    with pytest.raises(ValueError, match="renumber the labels"):
        VotingClassifier([("only", named)]).fit(X, y)
    assert VotingClassifier([("only", NoisyLabelClassifier(np.eye(3)))]).fit(X, y).score(X, y) > 0.9


def test_in_a_pipeline_and_a_grid_search() -> None:
    pipeline = make_pipeline(StandardScaler(), OptimalTreeClassifier())
    search = GridSearchCV(pipeline, {"optimaltreeclassifier__max_depth": np.arange(1, 3)}, n_jobs=2)
    assert search.fit(X, Y).best_params_ == {"optimaltreeclassifier__max_depth": 2}
    noisy = hardcase.noise.apply(Y, "pair:3:0.3").labels
    matrices = {"noisylabelclassifier__noise_matrix": [None, "pair:3:0.3", np.eye(3)]}
    pipeline = make_pipeline(StandardScaler(), NoisyLabelClassifier())
    assert GridSearchCV(pipeline, matrices, error_score="raise").fit(X, noisy).score(X, Y) > 0.75


def test_the_tree_is_no_worse_than_a_greedy_one() -> None:
    optimal = OptimalTreeClassifier(max_depth=3).fit(X, Y)
    assert (
        optimal.score(X, Y) == 149 / 150 > DecisionTreeClassifier(max_depth=3).fit(X, Y).score(X, Y)
    )


def test_a_search_that_is_cut_short_warns() -> None:
    rng = np.random.default_rng(0)
    with pytest.warns(ConvergenceWarning, match="not proved"):
        OptimalTreeClassifier(6, time_limit=0.05).fit(
            rng.random((2000, 30)), rng.integers(2, size=2000)
        )
    with pytest.raises(ValueError, match="no unlimited depth"):
        OptimalTreeClassifier(None).fit(X, Y)  # type: ignore[arg-type]
