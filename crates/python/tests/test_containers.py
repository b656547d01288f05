"""A random typed table with gaps gives the same results in every container, and as a file."""

import csv
import datetime as dt
import decimal
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import Command, substance

import hardcase

GRADES = ["poor", "fair", "good", "fine", "best", "unused"]
START = dt.datetime(2023, 12, 30)
TOKYO = dt.timezone(dt.timedelta(hours=9))


class Type(NamedTuple):
    arrow: Any
    value: Callable[[int], Any]
    """The value at each level, in increasing order if the type has an order."""
    levels: int = 40


TYPES = {
    "real": Type(pa.float64(), lambda at: at / 8 - 1.375),
    "single": Type(pa.float32(), lambda at: at / 4),
    "whole": Type(pa.int16(), lambda at: 9 * at - 50),
    "large": Type(pa.int64(), lambda at: 2**62 + at),
    "unsigned": Type(pa.uint64(), lambda at: 2**63 + at),
    "money": Type(pa.decimal128(6, 2), lambda at: decimal.Decimal(25 * at) / 100),
    "truth": Type(pa.bool_(), bool, 2),
    "word": Type(pa.string(), ["Ely", "Ås", "a, b", "x y"].__getitem__, 4),
    "day": Type(pa.date32(), lambda at: START.date() + dt.timedelta(days=9 * at)),
    "moment": Type(pa.timestamp("us"), lambda at: START + dt.timedelta(seconds=7200.5 * at)),
    "zoned": Type(
        pa.timestamp("ms", "Asia/Tokyo"),
        lambda at: START.replace(tzinfo=TOKYO) + dt.timedelta(hours=5 * at),
    ),
    "time": Type(pa.time64("us"), lambda at: dt.time(at // 2, 30 * (at % 2))),
    "span": Type(pa.duration("ms"), lambda at: dt.timedelta(minutes=45 * at + 15)),
    "ward": Type(pa.dictionary(pa.int8(), pa.int64()), lambda at: 10 * at, 5),
    "grade": Type(pa.dictionary(pa.int8(), pa.string(), ordered=True), int, 5),
    "label": Type(pa.string(), ["ash", "elm", "oak"].__getitem__, 3),
}


def random_cells(seed: int, rows: int) -> dict[str, list[Any]]:
    """Some of the types, of which the label depends on two. A grade is given as its rank."""
    rng = np.random.default_rng(seed)
    # Three seeds in a row cover every type.
    shuffled = np.random.default_rng(seed // 3).permutation(list(TYPES)[:-1]).tolist()
    names = shuffled[seed % 3 :: 3]
    levels = {name: rng.integers(TYPES[name].levels, size=rows) for name in names}
    is_high = [2 * levels[name] >= TYPES[name].levels for name in rng.choice(names, 2, False)]
    levels["label"] = np.where(rng.random(rows) < 0.1, rng.integers(3, size=rows), sum(is_high))
    return {
        name: [None if rng.random() < 0.05 else TYPES[name].value(int(at)) for at in column]
        for name, column in levels.items()
    }


def as_arrow(name: str, cells: list[Any]) -> Any:
    if name == "grade":
        return pa.DictionaryArray.from_arrays(pa.array(cells, pa.int8()), GRADES, ordered=True)
    if name == "ward":
        return pa.array(cells).dictionary_encode()
    return pa.array(cells, TYPES[name].arrow)


def as_text(cell: Any) -> str | None:
    if isinstance(cell, dt.timedelta):
        return f"PT{cell.total_seconds():.0f}S"
    return None if cell is None else str(cell)


def as_masked(name: str, cells: list[Any]) -> Any:
    gaps = [cell is None for cell in cells]
    filled = [TYPES[name].value(0) if cell is None else cell for cell in cells]
    dtype = {"day": "M8[D]", "moment": "M8[ns]", "span": "m8[s]", "unsigned": "u8"}.get(name)
    return np.ma.array(np.array(filled, dtype), mask=gaps)


def containers(cells: dict[str, list[Any]]) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Each with a name, and the options that say what the container cannot."""
    arrow = pa.table({name: as_arrow(name, column) for name, column in cells.items()})
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    more = {pa.int16(): pd.Int16Dtype(), pa.bool_(): pd.BooleanDtype()}
    pandas = arrow.to_pandas(types_mapper=nullable.get)
    yield "Arrow", arrow, {}
    yield "Arrow in chunks", pa.concat_tables([arrow[:7], arrow[7:]]), {}
    yield "a record batch", arrow.to_batches()[0], {}
    yield "Arrow with pandas' index", pa.table(pandas.set_axis(pandas.index**2)), {}
    yield "pandas", pandas, {}
    yield "nullable pandas", arrow.to_pandas(types_mapper=(nullable | more).get), {}
    yield "pandas on Arrow", arrow.to_pandas(types_mapper=pd.ArrowDtype), {}
    yield "pandas' arrays", {name: series.array for name, series in pandas.items()}, {}
    yield "Arrow's arrays", {name: arrow[name].chunk(0) for name in cells}, {}

    ward = {"categorical": "ward"} if "ward" in cells else {}
    polars = pl.DataFrame(
        pl.Series(name, arrow[name].to_pylist(), pl.Enum(GRADES) if name == "grade" else None)
        if name in ("grade", "ward")
        else pl.Series(name, arrow[name])
        for name in cells
    )
    rows = [list(row) for row in zip(*cells.values(), strict=True)]
    text = {name: list(map(as_text, column)) for name, column in cells.items()}
    yield "polars", polars, ward
    yield "lists", cells, ward
    yield "masked arrays", {name: as_masked(name, column) for name, column in cells.items()}, ward
    yield "pandas of objects", pd.DataFrame(cells, dtype=object), ward
    yield "pandas of text", pd.DataFrame(text, dtype="str"), ward
    yield "polars of text", pl.DataFrame(text), ward
    yield "rows", rows, ward | {"names": list(cells)}
    yield "an array of objects", np.array(rows, object), ward | {"names": list(cells)}


def figures(value: Any, number: Callable[[float], Any] = float) -> Any:
    """A result without the text that shows each value as it was written."""
    written = ("rules", "conditions", "threshold", "at_most", "category", "passes")
    if isinstance(value, dict):
        kept = [key for key in substance(value) if key not in written]
        return {key: figures(value[key], number) for key in kept}
    if isinstance(value, list):
        return [figures(one, number) for one in value]
    return number(value) if isinstance(value, float) else value


def nearly(number: float) -> Any:
    """A fit is in single precision, and measures dates and grades from another origin."""
    return pytest.approx(number, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize(("seed", "rows"), list(enumerate([150] * 6 + [2500] * 3)))
def test_every_container_is_the_file(
    command: Command, tmp_path: Path, seed: int, rows: int
) -> None:
    cells = random_cells(seed, rows)
    with open(tmp_path / "table.csv", "w", encoding="utf-8", newline="") as file:
        lines = zip(*([name, *map(as_text, column)] for name, column in cells.items()), strict=True)
        csv.writer(file).writerows(lines)
    table = "table.csv" + " --categorical ward" * ("ward" in cells)
    jobs: dict[str, Callable[..., Any]] = {
        "refute --class junta -k 2": lambda X, **o: hardcase.refute(X, family="junta", k=2, **o),
        "learn --class junta -k 2 -o junta": lambda X, **o: hardcase.learn(
            X, family="junta", k=2, **o
        ),
        "learn --class tree -k 2 -o tree": lambda X, **o: hardcase.learn(
            X, family="tree", k=2, **o
        ),
        "fit -o linear": hardcase.fit,
    }
    if rows < 1000:
        jobs["noise estimate"] = hardcase.noise.estimate
    expected = {line: command(f"{line} {table}") for line in jobs}
    assert (
        expected["learn --class tree -k 2 -o tree"]["errors"]
        < 0.3 * rows
        < expected["refute --class junta -k 2"]["constant_errors"]
    )
    predictions = {
        line: command(f"predict {line.split()[-1]} table.csv")["predictions"]
        for line in jobs
        if " -o " in line
    }

    typed = None
    for name, X, options in containers(cells):
        typed = X if typed is None else typed
        for line, job in jobs.items():
            found = job(X, **options)
            assert figures(found.to_dict()) == figures(expected[line], nearly), (name, line)
            if line in predictions:
                assert found.model.predict(X).tolist() == predictions[line], (name, line)
                # Only a container that declares the grades has their names.
                if "grade" not in cells:
                    assert found.model.predict(typed).tolist() == predictions[line], (name, line)
