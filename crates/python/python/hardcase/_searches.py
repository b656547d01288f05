"""`refute`, `learn` and `spectrum`."""

import sys
from collections.abc import Iterable
from typing import Literal

from . import _hardcase
from ._black_boxes import BlackBox, Circuit, black_box_options
from ._data import Data, Names, is_name, several
from ._labels import LabelType
from ._model import Model
from ._running import run, spelled_shard
from ._types import Family, Name, Objective, Progress, Shard, Table, Vector, is_a
from .results import Learned, Refutation, Spectrum


def refute(
    X: Table,
    y: Vector | Name = None,
    *,
    family: Family,
    k: int | None = None,
    objective: Objective | None = None,
    given: Names | Vector = None,
    repeats: Literal["observations", "copies"] | None = None,
    group: Name | Vector = None,
    level: float | None = None,
    top: int | None = None,
    time_limit: float | None = None,
    exhaustive: bool = False,
    shard: Shard | None = None,
    merge: Iterable[Refutation] | None = None,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Refutation:
    """Which columns, alone or together, are associated with the labels?

    It searches every concept of a family, and corrects its p-values for that whole search.

    Parameters
    ----------
    X
        The table. Numbers of many values are cut at their quartiles.
    y
        The labels, or their column in `X`. Rows with no label are left out.
    family
        `"junta"` (any interaction of k columns), `"tree"` or `"parity"`.
    k
        The most columns, or the depth of a tree: 3, or any number for a parity.
    objective
        What ranks the concepts.
    given
        Rows are compared only with those that agree on this column, or on this list of columns.
        An array or a series does in place of a name.
    repeats
        Whether equal rows are separate observations, or copies that count once.
    group
        Rows that share this column, array or series count once.
    level
        The highest acceptable probability of calling noise structure: 0.01.
    top
        How many of the best concepts to list.
    time_limit
        The seconds that a search for trees may take, or `math.inf`.
    exhaustive
        Whether a long search for the parity with the fewest errors must not sample rows.
    shard, merge
        Search only part `(i, n)`; give the whole search's result from those of all its parts.
    names
        The names of the columns of an array.
    ignore, categorical
        Columns to leave out; columns in which every value is a category, even a number.
    """
    keywords = dict(locals())
    data = Data(X, names, ignore, categorical)
    # A slice of `frame.columns` holds names, although it has a dtype as values do.
    holds_values = hasattr(given, "dtype") and not is_a(given, "pandas", "Index")
    strata = [given] if holds_values else several(given)
    if not all(one is None or is_name(one) for one in [*strata, group]):
        data.name_columns()
    strata = [data.column(one, "given") for one in strata]
    group = None if group is None else data.column(group, "group")
    report = run(
        _hardcase.refute,
        keywords,
        data=data.labelled(y),
        given=strata,
        group=group,
        shard=spelled_shard(shard),
        merge=None if merge is None else [getattr(one, "part", None) for one in merge],
    )
    return Refutation(report, data.label_type)


def learn(
    X: Table | BlackBox,
    y: Vector | Name = None,
    *,
    family: Family,
    k: int | None = None,
    objective: Objective | None = None,
    time_limit: float | None = None,
    exhaustive: bool = False,
    penalty: float | None = None,
    min_leaf: int | None = None,
    inputs: int | None = None,
    budget: int | None = None,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Learned:
    """The parity, junta or tree that fits a table best, or one that is close to a function.

    Parameters
    ----------
    X
        A table as for `refute`, or a function or a `Circuit` as for `spectrum`.
    y, family, k, exhaustive, names, ignore, categorical
        As for `refute`.
    objective
        The fewest errors, the same with each class weighted equally, or the largest chi-square.
    time_limit
        The seconds after which a search for a tree returns its best so far, or `math.inf`.
    penalty, min_leaf
        The cost of each leaf of a tree, as a share of the rows; the fewest rows in a leaf.
    inputs, budget
        A function's number of variables, and the most queries of it.
    """
    keywords = dict(locals())
    if callable(X) or isinstance(X, Circuit):
        if not (y is None and ignore is None and categorical is None):
            raise ValueError(
                "a function or a circuit is learned by queries; y, ignore and categorical are for "
                "a table"
            )
        source = black_box_options(X, inputs, names)
        report, model = run(_hardcase.learn_by_queries, keywords, **source)
        return Learned(report, LabelType.of_spellings(model.classes), model=Model(model))
    if inputs is not None:
        raise ValueError("a table is searched, not queried; inputs= does not apply")
    data = Data(X, names, ignore, categorical).labelled(y)
    report, model = run(_hardcase.learn, keywords, data=data)
    return Learned(report, data.label_type, model=Model(model, data))


def spectrum(
    f: BlackBox,
    *,
    inputs: int | None = None,
    real: bool = False,
    budget: int | None = None,
    threshold: float | None = None,
    top: int | Literal["all"] | None = None,
    checks: int | None = None,
    names: Iterable[Name] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Spectrum:
    """The influences and the largest Fourier coefficients of a function of bits.

    Bit 0 counts as +1 and bit 1 as −1.

    Parameters
    ----------
    f
        A function that takes a `(rows, inputs)` array of 0 and 1, of type `int8`, and returns a 0
        or 1 for each row. Or a `Circuit` or its path, or a truth table of 2ⁿ values in which
        variable i is bit i of the index.
    inputs, names
        The number of variables of a function, or their names.
    real
        The function returns any number, which is taken as it is.
    budget
        The most points to ask about.
    threshold
        Look for, and list, the coefficients of at least this size.
    top
        How many coefficients to list.
    checks
        Check a recovered spectrum on at least this many fresh points.
    """
    keywords = dict(locals())
    source = black_box_options(f, inputs, names, bool(real))
    most = sys.maxsize if top == "all" else top
    return Spectrum(run(_hardcase.spectrum, keywords, **source, top=most))
