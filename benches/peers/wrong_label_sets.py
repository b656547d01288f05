"""Labels of which some are known to be wrong: the sets of `wrong_labels.py`.

The group `people` reads these files from `human-noise/` in HARDCASE_PUBLIC_DATA:

- `samples10000valMed.csv`, from hhf-hd/NoisyAG-News, and `ag-news.npz`, whose `probabilities` are
  five-fold logistic regression on all-MiniLM-L6-v2 embeddings of each text's first 48 tokens
- `cifar10h-counts.npy`, from jcpeterson/cifar-10h (Peterson and others, ICCV 2019)
- `{cifar10,imdb}_{test_set_pyx.npy,test_set_original_labels.npy,mturk.json}` and
  `imdb_test_set_index_to_filename.json`, from cleanlab/label-errors (Northcutt and others, 2021)
- `music_genre_{mturk,gold}.csv`, from Rodrigues, Pereira and Ribeiro (2013)
"""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from noise import draw
from noisy_tables import GROUPS, matrices
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale
from timing import Array

Rng = np.random.Generator
MOST_ROWS = 5000
"""A longer table is cut to a random sample of this many."""
ROW_DEPENDENT = 0.15
"""The share of the labels that the flips which depend on the row change."""


@dataclass
class Labels:
    given: Array
    truth: Array
    probabilities: Array
    """Out of fold. Unless the set brings its own, they are those of cleanlab's usual classifier."""
    features: Array | None = None

    @property
    def wrong(self) -> Array:
        return np.asarray(self.given != self.truth)


def scored(x: Array, given: Array, truth: Array) -> Labels:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    model = LogisticRegression(max_iter=500)
    folded = cross_val_predict(model, scale(x), given, cv=folds, method="predict_proba")
    return Labels(given, truth, folded, x)


def public(name: str) -> Path:
    return Path(os.environ["HARDCASE_PUBLIC_DATA"], "human-noise", name)


def news() -> Labels:
    stored = np.load(public("ag-news.npz"))
    return Labels(stored["label"], stored["true"], stored["probabilities"])


def news_topics() -> Labels:
    """The same labels, with 200 latent semantic topics as features."""
    frame = pd.read_csv(public("samples10000valMed.csv"))
    words = TfidfVectorizer(min_df=3, stop_words="english").fit_transform(frame["text"])
    topics = TruncatedSVD(200, n_iter=2, random_state=0).fit_transform(words)
    return scored(topics, frame["label"].to_numpy(), frame["gt"].to_numpy())


def cifar_10h() -> Labels:
    """Each image has the answer of one of the fifty or so people who saw it."""
    counts = np.load(public("cifar10h-counts.npy")).cumsum(axis=1)
    given = (counts <= np.random.default_rng(0).integers(counts[:, -1:])).sum(axis=1)
    test = checked_test_set("cifar10")
    return Labels(given, test.given, test.probabilities)


def checked_test_set(name: str) -> Labels:
    """A label is wrong if under three of five people confirmed it. They saw only the rows that
    cleanlab suspected, which favours its ranking."""
    given = np.load(public(f"{name}_test_set_original_labels.npy")).astype(int)
    probabilities = np.load(public(f"{name}_test_set_pyx.npy"))
    checks = json.loads(public(f"{name}_mturk.json").read_text())
    rows = [check["id"] for check in checks if check["mturk"]["given"] < 3]
    if name == "imdb":
        files = pd.Index(json.loads(public("imdb_test_set_index_to_filename.json").read_text()))
        rows = [files.get_loc(row.removeprefix("test/") + ".txt") for row in rows]
    truth = given.copy()
    truth[rows] = runners_up(probabilities, given)[rows]
    return Labels(given, truth, probabilities)


def music() -> Labels:
    """Each of 700 songs has the answer of one of the people who heard it."""
    answers = pd.read_csv(public("music_genre_mturk.csv")).groupby("id").sample(random_state=0)
    songs = pd.read_csv(public("music_genre_gold.csv"), index_col="id").loc[answers["id"]]
    genres, truth = np.unique(songs.pop("class"), return_inverse=True)
    return scored(songs.to_numpy(), pd.Index(genres).get_indexer(answers["class"]), truth)


def runners_up(scores: Array, classes: Array) -> Array:
    is_own = classes[:, np.newaxis] == np.arange(scores.shape[1])
    return np.asarray(np.where(is_own, -np.inf, scores).argmax(axis=1))


def flipped(y: Array, weights: Array, others: Array, rng: Rng) -> Array:
    count = round(ROW_DEPENDENT * len(y))
    rows = rng.choice(len(y), count, replace=False, p=weights / weights.sum())
    return np.where(np.isin(np.arange(len(y)), rows), others, y)


def on_hard_rows(x: Array, y: Array, rng: Rng) -> Array:
    """The less sure a forest is of a row's class, the likelier the row is to get its runner-up."""
    forest = ExtraTreesClassifier(60, min_samples_leaf=3, bootstrap=True, oob_score=True)
    votes = forest.set_params(random_state=0).fit(x, y).oob_decision_function_
    return flipped(y, 1.01 - votes[np.arange(len(y)), y], runners_up(votes, y), rng)


def by_region(x: Array, y: Array, rng: Rng) -> Array:
    """Flips gather at one end of a random direction, and other directions choose the new label."""
    projections = scale(scale(x) @ rng.normal(size=(x.shape[1], y.max() + 2)))
    weights = np.exp(projections[:, 0].clip(-2, 2))
    return flipped(y, weights, runners_up(projections[:, 1:], y), rng)


def by_matrix(name: str, x: Array, y: Array, rng: Rng) -> Array:
    return draw(y, matrices(y.max() + 1)[name], rng)


NOISES: dict[str, Callable[[Array, Array, Rng], Array]] = {
    **{name: partial(by_matrix, name) for name in ("clean", "symmetric 20%", "pair 20%")},
    "pair 40%": partial(by_matrix, "pair 40%"),
    "hard rows": on_hard_rows,
    "region": by_region,
}
PEOPLE: dict[str, Callable[[], Labels]] = {
    "AG News": news,
    "AG News topics": news_topics,
    "CIFAR-10H": cifar_10h,
    "music": music,
    "CIFAR-10": partial(checked_test_set, "cifar10"),
    "IMDB": partial(checked_test_set, "imdb"),
}


@cache
def table(group: str, name: str) -> tuple[Array, Array]:
    x, y = GROUPS[group][name]()
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:MOST_ROWS])
    return x[rows], y[rows]


def spoilt(group: str, name: str, noise: str) -> Labels:
    x, y = table(group, name)
    return scored(x, NOISES[noise](x, y, np.random.default_rng(list(NOISES).index(noise))), y)


def sets(group: str) -> Iterator[tuple[str, str, Callable[[], Labels]]]:
    """The name of each set, its kind of noise, and what makes it."""
    if group == "people":
        yield from ((name, "people", make) for name, make in PEOPLE.items())
    else:
        for name in GROUPS[group]:
            yield from ((name, noise, partial(spoilt, group, name, noise)) for noise in NOISES)
