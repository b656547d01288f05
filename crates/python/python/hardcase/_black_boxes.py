"""A function for a job to query, as keywords of the native module."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ._bits import Packed, answers, labeller, packed_labels, unmasked
from ._spelling import spelled
from ._types import Floats, Name, Path, Points, Vector


@dataclass(frozen=True)
class Circuit:
    """One output of an AIGER, PLA or truth-table file."""

    path: Path
    output: Name = None
    """Its name, or its index from 0."""
    dont_cares: Literal[0, 1] | None = None
    """The value to take where a PLA leaves it open."""
    radix: Literal[2, 10, 16] | None = None
    """The base of a truth table's digits."""
    lines: Literal["outputs", "values"] | None = None
    """What a line of a truth table holds: one output, or the value at one point."""


BlackBox: TypeAlias = Callable[[Points], Any] | Circuit | Path | Vector


def black_box_options(
    source: BlackBox, inputs: int | None, names: Iterable[Name] | None, real: bool | None = None
) -> dict[str, Any]:
    """`real` is `None` for a job that has no such option."""
    spellings = None if names is None else [spelled(name) for name in names]
    if callable(source):
        if inputs is None and spellings is not None:
            inputs = len(spellings)
        remedy = "" if real is None else "; real=True takes any number"
        function = _with_numbers(source) if real else labeller(source, "the function", remedy)
        return {"function": function, "inputs": inputs, "names": spellings, "real": real}
    if inputs is not None or real:
        raise ValueError("inputs and real describe a function, not a circuit or a truth table")
    if not isinstance(source, Circuit | str | os.PathLike):
        return {"truth_table": _truth_table(source), "names": spellings}
    circuit = source if isinstance(source, Circuit) else Circuit(source)
    words = {key: str(value) for key, value in vars(circuit).items() if value is not None}
    return words | {"path": circuit.path, "names": spellings}


def _truth_table(values: Vector) -> Packed:
    """Bits, or their signs: as in a spectrum, +1 is bit 0 and −1 is bit 1."""
    array = unmasked(values, "a truth table")
    are_signs = (array == -1).any() and ((array == -1) | (array == 1)).all()
    return packed_labels(array == -1 if are_signs else array, "a truth table", ", or else all ±1")


def _with_numbers(function: Callable[[Points], Any]) -> Callable[[Points], Floats]:
    def numbers(points: Points) -> Floats:
        array = answers(function, points, "the function")
        if array.dtype.kind not in "biufO":
            raise ValueError(f"the function must return real numbers, not {array.dtype}")
        return array.astype(np.float64)

    return numbers
