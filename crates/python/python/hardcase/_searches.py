"""`refute`, `learn`, `verify` and `spectrum`."""

import sys
from collections.abc import Iterable
from typing import Any, Literal, overload

from . import _hardcase
from ._black_boxes import BlackBox, Circuit, black_box_options
from ._data import Data, Names
from ._generated import Family, Gaps, Objective, Repeats
from ._labels import LabelType
from ._model import Model
from ._running import run, spelled_shard
from ._types import Name, Path, Progress, Shard, Table, Vector, is_a
from .results import Learned, LearnedHalfspace, Refutation, Spectrum, Verified


def refute(
    X: Table,
    y: Vector | Name = None,
    *,
    family: Family,
    k: int | None = None,
    objective: Objective | None = None,
    given: Names | Vector = None,
    repeats: Repeats | None = None,
    group: Name | Vector = None,
    gaps: Gaps | None = None,
    level: float | None = None,
    top: int | None = None,
    time_limit: float | None = None,
    exhaustive: bool = False,
    shard: Shard | None = None,
    merge: Iterable[Refutation] | None = None,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    count: Name | Vector = None,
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
        The labels, or their column in `X`. Rows with no label are left out, and measurements are
        cut at their quartiles.
    given
        Rows are compared only with those that agree on this column, or on this list of columns.
        An array or a series does in place of a name.
    group
        Rows that share this column, array or series may depend on each other, as a patient's
        visits do. All are used, and the p-values are then large-sample ones.
    shard, merge
        Search only part `(i, n)`; give the whole search's result from those of all its parts.
    names
        The names of the columns of an array.
    ignore, categorical
        Columns to leave out; columns in which every value is a category, even a number.
    count
        In a table of counts, the column, array or series that says how many observations each row
        stands for.

    Other Parameters
    ----------------
    family
        The kind of concept: a parity (an XOR of columns, for two classes), a junta (any function of
        k columns), or a tree.
    k
        The most columns of a parity or junta, or the depth of a tree. The default is any number for
        a parity, and otherwise 3.
    objective
        What ranks the concepts. Default: association.
    level
        The highest acceptable probability of calling noise structure. Default: 0.01.
    top
        How many of the best concepts to list. Default: 1.
    repeats
        Whether equal rows are separate observations, or copies that count once. By default they are
        observations, and a verdict that depends on that says so.
    gaps
        Leave out a row that lacks one of a set's columns, or test a gap as a value of its own.
        Default: skip.
    time_limit
        The seconds that a search for trees may take, or `inf`. Default: 60.
    exhaustive
        Never sample rows, as a long search for the parity with the fewest errors otherwise may.
    seed
        The seed of the rows that a long search for the parity with the fewest errors samples.
        Default: 0.
    """
    keywords = dict(locals())
    data = Data(X, names, ignore, categorical)
    # A slice of `frame.columns` holds names, although it is an array as values are.
    holds_values = hasattr(given, "__array__") and not is_a(given, "pandas", "Index")
    strata = [given] if holds_values else data.several(given)
    if not all(one is None or data.is_name(one) for one in [*strata, group, count]):
        data.name_columns()
    strata = [data.column(one, "given") for one in strata]
    group = None if group is None else data.column(group, "group")
    report = run(
        _hardcase.refute,
        keywords,
        data=data.labelled(y).counted(count),
        given=strata,
        group=group,
        shard=spelled_shard(shard),
        merge=None if merge is None else [getattr(one, "part", None) for one in merge],
    )
    return Refutation(report, data.label_type)


@overload
def learn(
    X: Table, y: Vector | Name = None, *, family: Literal["halfspace"], **options: Any
) -> LearnedHalfspace: ...
@overload
def learn(
    X: Table | BlackBox, y: Vector | Name = None, *, family: Family, **options: Any
) -> Learned: ...
def learn(  # type: ignore[misc]
    X: Table | BlackBox,
    y: Vector | Name = None,
    *,
    family: Family | Literal["halfspace"],
    k: int | None = None,
    objective: Objective | None = None,
    time_limit: float | None = None,
    exhaustive: bool = False,
    penalty: float | None = None,
    min_leaf: int | None = None,
    certificate: Path | None = None,
    force: bool = False,
    inputs: int | None = None,
    budget: int | None = None,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    count: Name | Vector = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Learned | LearnedHalfspace:
    """The parity, junta, tree or halfspace that fits a table best, or one close to a function.

    Parameters
    ----------
    X
        A table as for `refute`, or a function or a `Circuit` as for `spectrum`.
    y, names, ignore, categorical, count
        As for `refute`.
    family
        The kind of concept: a parity (an XOR of columns, for two classes), a junta (any function of
        k columns), a tree, or a halfspace (a linear rule, for a table of two classes). The result
        for a halfspace has `least_errors`, a proved bound on the errors of every one.
    certificate, force
        A file for the proof of that bound; whether it may replace one.
    inputs
        A function's number of variables.

    Other Parameters
    ----------------
    k
        The most columns of a parity or junta, or the depth of a tree. The default is any number for
        a parity, and otherwise 3.
    objective
        What is optimised on a table: the errors, the errors with each class weighted equally, or
        the chi-square. Default: errors.
    time_limit
        The seconds after which a search for a tree or halfspace on a table gives its best so far,
        or `inf`. Default: 60.
    penalty
        The cost of each leaf of a tree on a table, as a share of the rows: at 0.01 a split must
        save over 1% of them. Default: 0.
    min_leaf
        The fewest rows in a leaf of a tree on a table. Default: 1.
    exhaustive
        Never sample rows, as a long search for the parity with the fewest errors otherwise may.
    budget
        The most queries of a function. The default is 2²⁰ for a program or a callback, and a few
        seconds' work for a circuit.
    seed
        The seed of the queries, or of the rows that a long search for a parity samples. Default: 0.
    """
    keywords = dict(locals())
    if callable(X) or isinstance(X, Circuit):
        if family == "halfspace":
            raise ValueError("a halfspace is learned from the rows of a table, and not by queries")
        source = black_box_options(X, inputs, names)
        report, model = run(_hardcase.learn_by_queries, keywords, **source)
        return Learned(report, LabelType.of_spellings(model.classes), model=Model(model))
    data = Data(X, names, ignore, categorical).labelled(y).counted(count)
    if family == "halfspace":
        keywords["exhaustive"] = exhaustive or None
        keywords["objective"] = None if objective == "errors" else objective
        report, model, proof = run(_hardcase.learn_halfspace, keywords, data=data)
        return LearnedHalfspace(
            report, data.label_type, model=Model(model, data), certificate=proof
        )
    report, model = run(_hardcase.learn, keywords, data=data)
    return Learned(report, data.label_type, model=Model(model, data))


def verify(
    X: Table,
    y: Vector | Name = None,
    certificate: _hardcase.Certificate | Path | None = None,
    *,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Verified:
    """Checks a proof that no halfspace makes fewer than `least_errors` errors on a table.

    It raises `ValueError` if the certificate is of another table, or does not prove its claim.

    Parameters
    ----------
    X, y, names, ignore, categorical
        As they were for `learn`.
    certificate
        That of a result of `learn`, or the path of its file.
    """
    keywords = dict(locals())
    if certificate is None:
        raise TypeError("certificate is required")
    if not isinstance(certificate, _hardcase.Certificate):
        certificate = _hardcase.Certificate.load(certificate)
    data = Data(X, names, ignore, categorical).labelled(y)
    return Verified(
        run(lambda options: _hardcase.verify(options, certificate), keywords, data=data)
    )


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
        or 1 for each row. Or a `Circuit` or its path, or a truth table of 2ⁿ bits or signs
        in which variable i is bit i of the index.
    inputs, names
        The number of variables of a function, or their names.
    real
        The function returns any number, which is taken as it is.

    Other Parameters
    ----------------
    threshold
        Look for, and list, the coefficients of at least this size. A regression stops early once it
        has gone well past it.
    top
        How many coefficients to list, up to 524,288, or `all`. The default is 20, or all that reach
        the threshold.
    budget
        The most queries. Estimates need at least 256. The default is 2²⁰ for a program or a
        callback (2¹⁶ if it answers with numbers), and up to 512 more to check an enumeration. For a
        file it is 2²⁴, or 2²⁶ to enumerate, and less for a circuit of over 8,192 gates.
    checks
        Check a recovered spectrum on at least this many fresh points, as far as the budget allows.
        The check of a real function always takes all that is left.
    seed
        The seed of the queries. Default: 0.
    """
    keywords = dict(locals())
    source = black_box_options(f, inputs, names, bool(real))
    most = sys.maxsize if top == "all" else top
    return Spectrum(run(_hardcase.spectrum, keywords, **source, top=most))
