"""However a table is held, it is the same table, and labels come back as they went in."""

import datetime
import enum
import pickle
import struct
import warnings
import zlib
from pathlib import Path
from typing import Any

import dask.array
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from conftest import substance

import hardcase

RNG = np.random.default_rng(0)
GENOTYPES = RNG.integers(3, size=(300, 70))
STATUS = (GENOTYPES[:, 3] + GENOTYPES[:, 68]) % 2


def scan(X: Any, y: Any = STATUS, **options: Any) -> dict[str, Any]:
    return substance(hardcase.refute(X, y, family="junta", k=2, **options).to_dict())


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [*"bBhHiIlLqQefdgO", ">i4", ">f8"])
def test_every_type_and_order_of_array(dtype: str, order: Any) -> None:
    found = scan(GENOTYPES.astype(dtype, order), STATUS.astype(dtype))
    assert found["findings"][-1]["variables"] == [3, 68]
    assert found == scan(GENOTYPES)


def test_every_layout_and_container() -> None:
    expected = scan(GENOTYPES)
    misaligned = np.zeros(GENOTYPES.nbytes + 1, np.uint8)[1:].view(np.int64).reshape(300, 70)
    misaligned[:] = GENOTYPES
    fields = np.zeros((300, 70), [("value", "i8"), ("flag", "u1")])
    fields["value"] = GENOTYPES
    frame = pd.DataFrame(GENOTYPES).add_prefix("x")
    for X in (
        GENOTYPES[::-1, ::-1].copy()[::-1, ::-1],
        GENOTYPES.repeat(2, axis=1)[:, ::2],
        misaligned,
        fields["value"],
        GENOTYPES.tolist(),
        np.asmatrix(GENOTYPES),
        scipy.sparse.csr_matrix(GENOTYPES),
        scipy.sparse.coo_array(GENOTYPES.astype(float)),
        frame,
        frame.astype({"x0": "Int8", "x1": "float32", "x2": "int64[pyarrow]", "x3": object}),
        pa.table(frame),
        pl.from_pandas(frame).cast({"x5": pl.String}),
        pl.DataFrame(GENOTYPES, [f"x{at}" for at in range(70)]),
        {f"x{at}": column for at, column in enumerate(GENOTYPES.T)},
        np.rec.fromarrays(list(GENOTYPES.T), [(f"x{at}", int) for at in range(70)]),
    ):
        assert scan(X) == expected
    for y in (STATUS.tolist(), STATUS[:, None], pd.DataFrame(STATUS), pl.Series(STATUS)):
        assert scan(GENOTYPES, y) == expected


@pytest.mark.parametrize("dtype", ["i1", "i2", "i8", "f4", "f8"])
@pytest.mark.parametrize(
    "values", [(-1, 1), (-128, 127), (0, 254), (0, 255), (-129, 0), (255, 256)]
)
def test_numbers_at_the_edges_of_a_byte(values: tuple[int, int], dtype: str) -> None:
    X = np.array(values).astype(dtype)[STATUS, None]
    conditions = [cell["conditions"] for cell in scan(X)["cells"]]
    assert conditions == [[f"x0 = {value:.0f}"] for value in np.unique(X)]


def test_a_table_that_is_converted_on_all_threads() -> None:
    X = np.random.default_rng(1).normal(size=(5000, 40))
    y = X[:, 33] > 0.5
    found = hardcase.learn(X, y, family="tree", k=1)
    assert (found.variables, found.errors) == ([33], 0)


def test_a_mask_is_a_gap() -> None:
    gaps = np.where(GENOTYPES == 2, np.nan, GENOTYPES)
    masked = np.ma.masked_equal(GENOTYPES, 2)
    for X in masked, list(masked), dask.array.from_array(masked):  # type: ignore[no-untyped-call]
        assert scan(X) == scan(gaps)


def stump(X: Any, y: Any, **options: Any) -> hardcase.results.Learned:
    return hardcase.learn(X, y, family="tree", k=1, **options)


def test_a_categorical_of_numbers_has_no_order() -> None:
    wards = np.array([10, 20, 30] * 20)
    y = wards == 20
    assert stump({"ward": wards}, y).errors == 20
    assert stump({"ward": wards}, y, categorical="ward").errors == 0
    arrow = pa.table({"ward": pa.array(wards).dictionary_encode()})
    for X in (
        arrow,
        arrow.to_pandas(),
        arrow.to_pandas(types_mapper=pd.ArrowDtype),
        {"ward": pd.Categorical(wards)},
    ):
        assert stump(X, y).errors == 0


def test_each_declared_spelling_is_a_category() -> None:
    versions = pd.Categorical(["3.1", "3.9", "3.10", "3.11"] * 25)
    found = stump({"python": versions}, versions == "3.10")
    assert (found.errors, found.rules[0]) == (0, "if python = 3.10 then True")


STEPS = np.arange(20).repeat(3)
DATES = pd.Timestamp("2023-01-01") + pd.to_timedelta(STEPS, "D")
LETTERS = list("TSRQPONMLKJIHGFEDCBA")


@pytest.mark.parametrize(
    ("column", "bound"),
    [
        (DATES, "2023-01-10"),
        (DATES.astype(str), "2023-01-10"),
        (DATES.date, "2023-01-10"),
        (DATES.to_numpy().astype(">M8[h]"), "2023-01-10"),
        (STEPS.astype("M8[M]"), "1970-10-01"),
        (DATES.tz_localize("UTC").tz_convert("Asia/Tokyo"), "2023-01-10"),
        (DATES.as_unit("ns").astype("int64"), "1673308800000000000"),
        (np.where(STEPS == 19, np.iinfo(np.int64).max, STEPS), "9"),
        ([2**70 + int(step) for step in STEPS], str(2**70 + 9)),
        (pd.to_timedelta(10 * STEPS, "min"), "0 days 01:30:00"),
        (pd.Categorical.from_codes(STEPS, LETTERS, ordered=True), "K"),
        (pl.Series(np.take(LETTERS, STEPS)).cast(pl.Enum(LETTERS)), "K"),
        (pd.cut(STEPS, range(-1, 20)), "(8, 9]"),
        ((STEPS + 2).astype(str), "11.5"),
        (np.where(STEPS == 19, np.inf, STEPS), "9.5"),
    ],
)
def test_an_order_is_kept_and_shown(column: Any, bound: str) -> None:
    y = STEPS >= 10
    found = stump({"c": column}, y)
    assert found.errors == 0 and found.rules[0].startswith(f"if c ≤ {bound}")
    np.testing.assert_array_equal(found.model.predict({"c": column}), y)


def test_a_grade_that_training_lacked_keeps_its_place() -> None:
    grades = pd.Categorical.from_codes(STEPS, LETTERS, ordered=True)
    seen = (STEPS % 4 == 1) | (STEPS == 10)
    model = stump({"grade": grades[seen]}, STEPS[seen] >= 10).model
    np.testing.assert_array_equal(model.predict({"grade": grades}), STEPS >= 10)


def test_the_nulls_of_arrow_s_labels_are_gaps() -> None:
    labels = pa.chunked_array([pa.array(["ill", "well", None] * 100).dictionary_encode()])
    assert hardcase.refute(GENOTYPES, labels, family="junta", k=1).rows == 200
    assert hardcase.noise.apply(labels, np.eye(2)).labels[:3].tolist() == ["ill", "well", None]


def test_labels_that_are_left_in_the_table_are_refused_under_any_name() -> None:
    numbered = pd.DataFrame(GENOTYPES[:, :3])
    nested = numbered.set_axis(pd.MultiIndex.from_product([["a"], ["p", "q", "y"]]), axis=1)
    for X in numbered, nested:
        with pytest.raises(ValueError, match="would then be a feature too"):
            scan(X, X.iloc[:, 2])
    assert scan(numbered, pd.DataFrame(STATUS))["rows"] == 300
    assert scan(nested, ("a", "y"))["classes"] == ["0", "1", "2"]


def test_indexes_of_another_shape_are_not_compared() -> None:
    y = pd.Series(STATUS, pd.MultiIndex.from_arrays(np.divmod(np.arange(300), 2)))
    for index in None, pd.MultiIndex.from_arrays([np.arange(300)] * 3):
        assert scan(pd.DataFrame(GENOTYPES, index), y)["rows"] == 300


def test_every_result_names_its_labels() -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(90, 2)), columns=["first", "second"])
    for found in (
        hardcase.refute(table, family="junta"),
        hardcase.learn(table, family="tree"),
        hardcase.fit(table),
        hardcase.noise.estimate(table),
        hardcase.noise.estimate(table, probabilities=rng.dirichlet([1, 1], 90)),
        hardcase.noise.estimate(table, "second", true="first"),
        hardcase.noise.apply(table["second"], np.eye(2)),
    ):
        assert 'labels from column "second"' in repr(found)
        assert found.input and 'labels from column "second"' in " ".join(found.input.notes)


def test_a_sparse_matrix_past_the_limit_is_refused() -> None:
    with pytest.raises(ValueError, match="9.3 GiB as a table, and the limit is 4 GiB"):
        scan(scipy.sparse.eye_array(100_000), np.arange(100_000) % 2)


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@pytest.mark.parametrize(
    "classes",
    [
        np.array([-3, 7], np.int8),
        np.array([2**63, 2**63 + 1], np.uint64),
        np.array([0.1, 2.5], np.float32),
        np.array([False, True]),
        np.array(["10", "9"]),
        np.array([b"no", b"yes"]),
        np.array(["a <b>", "ü"], object),
        np.array([Colour.RED, Colour.BLUE]),
        np.array([datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]),
        np.array(["2020-01-01", "2021-01-01"], "datetime64[ns]"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_labels_come_back_in_their_own_type(classes: Any) -> None:
    y = classes[STATUS]
    found = hardcase.learn(GENOTYPES, y, family="junta", k=2)
    np.testing.assert_array_equal(found.model.predict(GENOTYPES), y, strict=True)
    assert found.classes is not None and found.classes.dtype == y.dtype
    assert found.cells and {cell.prediction for cell in found.cells} == set(classes)
    noisy = hardcase.noise.apply(y, np.eye(2)[::-1]).labels
    np.testing.assert_array_equal(noisy, classes[1 - STATUS], strict=True)


@pytest.mark.parametrize("dtype", ["category", "Int16", "float32", "string", "boolean", object])
def test_noisy_labels_keep_their_series(dtype: Any) -> None:
    def series(cells: list[int | None]) -> pd.Series:
        return pd.Series(cells, [5, 3, 9, 1], "Int64", "y").astype(dtype)

    noisy = hardcase.noise.apply(series([0, 1, None, 1]), [[0, 1], [1, 0]]).labels
    assert noisy.isna().tolist() == [False, False, True, False]
    pd.testing.assert_series_equal(noisy.dropna(), series([1, 0, None, 0]).dropna())


@pytest.mark.parametrize("dtype", [pl.Int8, pl.Boolean, pl.String, pl.Float64])
def test_noisy_labels_keep_their_polars_series(dtype: Any) -> None:
    noisy = hardcase.noise.apply(pl.Series("y", [0, 1, None]).cast(dtype), [[0, 1], [1, 0]]).labels
    assert noisy.equals(
        pl.Series("y", [1, 0, None]).cast(dtype), check_dtypes=True, check_names=True
    )


def test_noise_may_bring_a_new_category() -> None:
    to_the_next = pd.DataFrame(np.roll(np.eye(3), 1, axis=1), list("abc"), list("abc"))
    noisy = hardcase.noise.apply(pd.Series(["a", "b"], dtype="category"), to_the_next).labels
    assert (noisy.tolist(), noisy.dtype.name) == (["b", "c"], "category")


def test_noisy_labels_keep_the_gaps_of_a_list() -> None:
    applied = hardcase.noise.apply(["a", None, "b"], [[0, 1], [1, 0]])
    assert np.asarray(applied).tolist() == ["b", None, "a"]


def test_a_model_reads_only_its_own_columns_by_name(birds: pd.DataFrame) -> None:
    model = hardcase.learn(birds, "species", family="tree", k=2).model
    other = birds[model.columns[::-1]].assign(seen=pd.Timestamp(0), notes=[[]] * len(birds))
    np.testing.assert_array_equal(model.predict(other), model.predict(birds))
    with pytest.raises(ValueError, match="needs columns that are not here"):
        model.predict(other.drop(columns=model.columns[0]))


@pytest.mark.parametrize("names", [None, [f"snp{i}" for i in range(70)]])
def test_an_array_with_one_column_too_many_is_refused(
    names: list[str] | None, tmp_path: Path
) -> None:
    models = [
        hardcase.learn(GENOTYPES, STATUS, family="junta", k=2, names=names).model,
        hardcase.fit(GENOTYPES, STATUS, names=names).model,
        hardcase.learn(lambda x: x[:, 5], family="parity", inputs=70, names=names).model,
    ]
    for model in models:
        model.save(tmp_path / "model", force=True)
        loaded = hardcase.Model.load(tmp_path / "model")
        for copy in model, loaded, pickle.loads(pickle.dumps(loaded)):
            assert (copy.predict(GENOTYPES % 2) == model.predict(GENOTYPES % 2)).all()
            with pytest.raises(ValueError, match="71 columns, but the model was trained on 70"):
                copy.predict(np.c_[np.arange(300), GENOTYPES])


def test_a_model_nested_too_deep_is_refused_in_a_file_and_in_a_pickle(tmp_path: Path) -> None:
    def model(depth: int) -> bytes:
        """A tree on one named column, in which each split's first side is another split."""
        schema, classes = b"\x01\x01x\x00\x01\x01\x02\x00", b"\x02\x010\x011"
        tree = b"\x01\x00" * depth + b"\x00\x00" + b"\x00\x01" * depth
        coding = b"\x01\x00\x02\x02" + struct.pack("<dd", 0, 1) + b"\x00\x01\x01"
        body = schema + classes + b"\x00\x02" + tree + coding
        return b"HARDCASE" + struct.pack("<II", 2, zlib.crc32(body)) + body

    path = tmp_path / "model"
    path.write_bytes(model(256))
    deepest = hardcase.Model.load(path)
    assert deepest.predict({"x": [0, 1]}).tolist() == [0, 1]
    path.write_bytes(model(100_000))
    with pytest.raises(ValueError, match="more than 256 tests deep"):
        hardcase.Model.load(path)
    with pytest.raises(ValueError, match="the pickle.*more than 256 tests deep"):
        type(deepest._native)(model(100_000))


def test_strata_and_groups_may_be_arrays() -> None:
    site = np.arange(300) % 3
    patient = 2**60 + np.arange(300) // 2
    frame = pd.DataFrame(GENOTYPES).add_prefix("x").assign(given=site, group=patient)
    expected = scan(frame, given=frame.columns[-2:-1], group="group")
    assert expected["p_value"] > scan(frame, given="given", ignore="group")["p_value"]
    assert scan(GENOTYPES, given=site, group=patient) == expected
    assert scan(GENOTYPES, given=pa.array(site), group=pa.array(patient)) == expected
    all_but_one = pa.array(patient, mask=np.arange(300) == 0)
    for group in all_but_one, pl.Series(all_but_one), all_but_one.to_pylist():
        assert scan(GENOTYPES, group=group) == scan(
            GENOTYPES, group=[None, *np.arange(1, 300) // 2]
        )
    days = frame.assign(given=pd.to_datetime(site, unit="D"))
    assert scan(days, given="given", categorical="given", group="group") == expected


def test_names_need_not_be_strings() -> None:
    frame = pd.DataFrame(GENOTYPES[:, [3, 68, 0]], columns=[1990, ("a", 1), 0])
    assert scan(frame, ignore=0)["names"] == ["1990", "('a', 1)"]
    assert scan(frame.set_axis(["y", "last", "y_"], axis=1))["names"] == ["y", "last"]


FRAME = pd.DataFrame({"a": GENOTYPES[:, 0], "b": GENOTYPES[:, 1], "ill": STATUS})


@pytest.mark.parametrize(
    ("X", "y", "error", "message"),
    [
        (FRAME.set_axis(["a", "a", "ill"], axis=1), "ill", ValueError, 'both called "a"'),
        (FRAME, FRAME["ill"], ValueError, "pass y='ill'"),
        (FRAME[["a"]], FRAME["ill"][::-1], ValueError, "another order"),
        (FRAME, "well", ValueError, 'no column "well"'),
        (FRAME.assign(month=pd.Period("2020-01")), "ill", TypeError, "column 'month'.*not Period"),
        (FRAME.assign(id=range(300)), "ill", ValueError, 'ignore="id" leaves it out'),
        (FRAME.assign(zip=["01", "1"] * 150), "ill", ValueError, "one number, or two codes"),
        (FRAME.assign(a=1j), "ill", ValueError, "Complex"),
        (FRAME[:0], "ill", ValueError, "no rows"),
        (FRAME[[]], STATUS, ValueError, "no feature"),
        (GENOTYPES, None, ValueError, "y= takes first, last or an index"),
        (GENOTYPES, STATUS[1:], ValueError, "y has 299 rows"),
        (GENOTYPES, GENOTYPES, ValueError, "one value for each row"),
        (GENOTYPES, 0 * STATUS, ValueError, "nothing to tell apart"),
        (STATUS, STATUS, ValueError, "rows and columns"),
        ("table.csv", "ill", TypeError, "not str"),
        (pl.from_pandas(FRAME).lazy(), "ill", TypeError, "not LazyFrame"),
    ],
)
def test_bad_tables(X: Any, y: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        scan(X, y)


UNLIKE_ORDERS = [
    np.array([1, 2, 10]),
    np.array(["1", "10", "2"]),
    np.array(["Yes", "no"]),
    np.array(["TRUE", "false"], object),
    np.array([b"1", b"10", b"2"]),
    np.array([2, 10, 100], "m8[D]"),
    np.array([9 * 10**18, 10**19], np.uint64),
    np.array([-(2**60), 0]),
]


@pytest.mark.parametrize("classes", UNLIKE_ORDERS, ids=str)
def test_what_has_no_headings_is_in_numpy_s_order(classes: Any) -> None:
    count = len(classes)
    np.testing.assert_array_equal(classes, np.unique(classes))
    truth = np.arange(300)[::-1] % count
    y = classes[truth]
    all_to_the_last = np.eye(count)[[-1] * count]
    assert (hardcase.noise.apply(y, all_to_the_last).labels == classes[-1]).all()
    to_the_next = hardcase.noise.apply(y, f"pair:{count}:1").labels
    np.testing.assert_array_equal(to_the_next, classes[(truth + 1) % count])

    estimate = hardcase.noise.estimate(y, probabilities=np.eye(count)[truth])
    np.testing.assert_array_equal(estimate.classes, classes)
    np.testing.assert_allclose(estimate.matrix, np.eye(count), atol=0.02)
    counted = hardcase.noise.estimate(to_the_next, true=y)
    np.testing.assert_array_equal(counted.classes, classes)
    model = hardcase.fit(np.eye(count)[truth], y).model
    np.testing.assert_array_equal(model.predict_proba(np.eye(count)).argmax(axis=1), range(count))


def test_the_order_is_that_of_the_values_in_any_container() -> None:
    labels = ["no", "Yes"] * 20
    categorical = pd.Series(pd.Categorical(labels, ["no", "maybe", "Yes"]))
    for y in (labels, categorical, pl.Series(labels)):
        assert set(hardcase.noise.apply(y, [[0, 1], [0, 1]]).labels) == {"no"}
    table = pd.DataFrame({"dose": [0, 1] * 20, "label": labels})
    assert hardcase.fit(table).model.classes.tolist() == ["Yes", "no"]


def test_a_vector_of_probabilities_is_one_column() -> None:
    shares = np.where(STATUS, 0.9, 0.1)
    expected = hardcase.noise.estimate(STATUS, probabilities=np.c_[1 - shares, shares]).matrix
    reversed_by_name = pa.table({"1": shares, "0": 1 - shares})
    for given in (shares, list(shares), pd.Series(shares), pl.Series(shares), reversed_by_name):
        found = hardcase.noise.estimate(STATUS, probabilities=given)
        np.testing.assert_allclose(found.matrix, expected)
    with pytest.raises(ValueError, match="1 column, but the labels have 3 classes"):
        hardcase.noise.estimate(GENOTYPES[:, 0], probabilities=shares)
    with pytest.raises(ValueError, match="has a gap"):
        hardcase.noise.estimate(STATUS, probabilities=np.ma.masked_less(shares, 0.5))
    shuffled = pd.Series(STATUS, np.arange(300)[::-1])
    with pytest.raises(ValueError, match=r"line up.*\.to_numpy\(\); only if.*\.loc"):
        hardcase.noise.estimate(shuffled, probabilities=pd.DataFrame(shares))


def test_columns_are_read_by_name_or_refused() -> None:
    class Foreign:
        columns = ("a", "b")

        def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
            return GENOTYPES[:, :2]

    y = GENOTYPES[:, 0]
    for frame in (FRAME[["a", "b"]], pd.DataFrame(GENOTYPES[:, :2])):
        turned = frame.iloc[:, ::-1]
        for trained_on, given in [
            (frame, turned),
            (turned, frame),
            (frame, pa.table(turned)),
            (pa.record_batch(turned), frame),
        ]:
            np.testing.assert_array_equal(hardcase.fit(trained_on, y).model.predict(given), y)
    for unknown in (Foreign(), list(FRAME.itertuples(index=False))):
        with pytest.raises(TypeError, match="to keep the names of its columns"):
            hardcase.fit(unknown, y)


DAYS = pd.Series(pd.to_datetime(["2020-01-01", "2020-02-01", "2020-03-01"]))
TIMES = DAYS + pd.to_timedelta([0, 90_000, 1500], unit="ms")
SPANS = pd.Series(pd.to_timedelta([86_400_000, 90_000, 1500], unit="ms"))
IN_UTC = TIMES.dt.tz_localize("UTC")
TENTHS = pd.Series([0.1, 0.2, 0.3])


@pytest.mark.parametrize(
    "forms",
    [
        [DAYS.astype("M8[s]"), DAYS.astype("M8[ns]"), DAYS.dt.date, DAYS.astype(str)],
        [TIMES.astype("M8[ms]"), TIMES.astype("M8[ns]"), TIMES.astype(object)],
        [TIMES.astype("M8[ns]") + pd.Timedelta(1, "ns")],
        [IN_UTC.dt.as_unit("ns") + pd.Timedelta(1, "ns")],
        [IN_UTC, IN_UTC.dt.tz_convert("Asia/Tokyo")],
        [SPANS.astype("m8[ms]"), SPANS.astype("m8[ns]")],
        [TENTHS, TENTHS.astype("float32"), TENTHS.astype("Float32")],
    ],
    ids=["days", "times", "nanoseconds", "nanoseconds in a zone", "zones", "durations", "floats"],
)
@pytest.mark.parametrize("family", [None, "tree", "junta"])
def test_a_category_is_the_same_in_any_container(forms: list[Any], family: Any) -> None:
    y = np.arange(30) % 3
    tables: list[Any] = []
    for form in forms:
        frame = pd.DataFrame({"c": form.iloc[y].reset_index(drop=True)})
        tables += [frame, frame.astype("category"), pl.from_pandas(frame), pa.table(frame)]
        tables += [{"c": frame["c"].to_numpy()}] if form.dtype != "Float32" else []
    for trained_on in tables:
        if family is None:
            model = hardcase.fit(trained_on, y, categorical="c").model
        else:
            model = hardcase.learn(trained_on, y, family=family, k=2, categorical="c").model
        for given in tables:
            np.testing.assert_array_equal(model.predict(given), y)


def test_a_column_that_is_wholly_new_warns() -> None:
    X, y = pd.DataFrame({"grade": list("abc") * 20}), [0, 1, 2] * 20
    capitals = X.map(str.upper)
    for model in (
        hardcase.fit(X, y).model,
        hardcase.OptimalTreeClassifier().fit(X, y),
        hardcase.NoisyLabelClassifier().fit(X, y),
    ):
        for predict in (model.predict, model.predict_proba):
            with pytest.warns(UserWarning, match='every cell of "grade" is new') as caught:
                predict(capitals)
            assert [warning.filename for warning in caught] == [__file__]
        with warnings.catch_warnings(record=True) as quiet:
            warnings.simplefilter("always")
            assert model.predict(X.replace("a", "z"))[1:3].tolist() == [1, 2]
        assert quiet == []


def test_a_matrix_is_matched_by_its_headings() -> None:
    truth, seen = ["a"] * 10 + ["b"] * 10, ["a"] * 6 + ["b"] * 14
    y = np.array(["a", "b"] * 50)
    expected = hardcase.noise.apply(y, [[0.6, 0.4], [0, 1]]).labels
    for matrix in (
        pd.crosstab(truth, seen, margins=True).iloc[[1, 0, 2]],
        pd.crosstab(seen, truth, rownames=["predicted"], colnames=["true"]),
        pl.DataFrame({"class": ["b", "a"], "a": [0, 6], "b": [10, 4]}),
        hardcase.noise.estimate(y=seen, true=truth),
    ):
        np.testing.assert_array_equal(hardcase.noise.apply(y, matrix).labels, expected)
    arrow = pa.table(pd.crosstab(truth, seen).iloc[::-1])
    np.testing.assert_array_equal(hardcase.noise.apply(y, arrow).labels, expected)
    with pytest.raises(ValueError, match="true_class= columns or rows"):
        hardcase.noise.check([[0.6, 0], [0.4, 1]])
    turned = hardcase.noise.apply(y, [[0.6, 0], [0.4, 1]], true_class="columns")
    np.testing.assert_array_equal(turned.labels, expected)


def test_headings_that_pandas_holds_as_a_range_are_headings() -> None:
    plain = pd.DataFrame([[0.9, 0.1], [0.4, 0.6]])
    expected = hardcase.noise.apply(STATUS, plain.to_numpy()).labels
    for matrix in plain, plain.iloc[::-1, ::-1], plain.iloc[::-1], plain.iloc[:, ::-1]:
        np.testing.assert_array_equal(hardcase.noise.apply(STATUS, matrix).labels, expected)
    np.testing.assert_array_equal(hardcase.noise.apply(STATUS + 5, plain).labels, expected + 5)
    from_one = pd.DataFrame(plain.to_numpy(), range(1, 3), range(1, 3))
    assert hardcase.noise.check(from_one).classes.tolist() == [1, 2]

    shares = pd.DataFrame(np.where(STATUS, 0.9, 0.1)[:, None] * [-1, 1] + [1, 0])
    found = hardcase.noise.estimate(STATUS, probabilities=shares.iloc[:, ::-1])
    assert (
        found.to_dict()["matrix"]
        == hardcase.noise.estimate(STATUS, probabilities=shares).to_dict()["matrix"]
    )


def test_a_matrix_in_single_precision_is_the_one_that_it_prints_as() -> None:
    matrix = np.array([[0.7, 0, 0.3], [0, 0.56, 0.44], [0.21, 0.392, 0.398]], np.float32)
    for given in matrix, pd.DataFrame(matrix), pl.DataFrame(matrix):
        assert hardcase.noise.check(given).verdict == "hard"


def test_scores_are_matched_by_their_headings() -> None:
    data = hardcase.generate("linear", labels="clean", rows=200, seed=1)
    scores = pd.DataFrame(np.eye(3)[data.key.test])
    turned = scores[[1, 2, 0]]
    for given in turned, pl.from_pandas(turned), pa.table(turned), scores.add_prefix("p"):
        assert data.score(given).clean_error == 0
    assert data.score(pl.DataFrame({"guess": data.key.test})).clean_error == 0
    with pytest.raises(ValueError, match='a column "3", but the classes are "0", "1", "2"'):
        data.score(scores.set_axis([1, 2, 3], axis=1))
