"""Results, whose annotations say how the JSON of a job becomes their attributes."""

import base64
import copy
import functools
import html
import keyword
import types
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ._labels import LabelType
from ._types import Array, Floats, Ints

Label: TypeAlias = Annotated[Any, "label"]
"""A class, as the user's labels have it."""
Labels: TypeAlias = Annotated[Array, "labels"]
Seed: TypeAlias = Annotated[int, "seed"]

FORMER_KEYS = {
    "mean_radius": "mean_error",
    "p_one_radius": "p_one_error",
    "influence_radii": "influence_errors",
    "coefficient_radius": "coefficient_error",
    "error_radius": "error_margin",
}
"""The keys under which a pickle of release 0.2.0 holds these fields."""

Converter = Callable[[Any, LabelType], Any]


class Report(Protocol):
    def fields(self) -> dict[str, Any]: ...
    def text(self) -> str: ...
    def svg(self) -> str | None: ...


class StoredReport(NamedTuple):
    """What a pickle keeps of a native report."""

    all_fields: dict[str, Any]
    whole_text: str
    picture: str | None

    def fields(self) -> dict[str, Any]:
        return copy.deepcopy(self.all_fields)

    def text(self) -> str:
        return self.whole_text

    def svg(self) -> str | None:
        return self.picture


class Part:
    """A record inside a result. Each kind of part is a frozen dataclass."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A part that an earlier release pickled lacks the fields that came later.
        record: type = type(self)
        vars(self).update(dict.fromkeys(_converters(record)) | state)


class NoParts(np.ndarray[Any, Any]):
    """An empty list of parts that knows their fields, so that a frame of it has its columns."""

    @classmethod
    def of(cls, record: type) -> "NoParts":
        return np.empty(0, [(name, object) for name in _converters(record)]).view(cls)

    def __bool__(self) -> bool:
        return False

    def __eq__(self, other: Any) -> Any:
        return isinstance(other, list | NoParts) and len(other) == 0

    def __ne__(self, other: Any) -> Any:
        return not self == other

    def __add__(self, other: Any) -> Any:
        return list(other)

    __radd__ = __add__

    def __repr__(self) -> str:
        return "[]"

    __str__ = __repr__


class Result:
    """What a job found. It prints as the command line's report.

    Each key of the command's JSON is an attribute, and `class` is `class_`. One that does not apply
    to this run is `None`.
    """

    def __init__(self, report: Report, label_type: LabelType | None = None, **parts: Any) -> None:
        self._report = report
        self._label_type = label_type
        vars(self).update(parts)

    def to_dict(self) -> dict[str, Any]:
        """What the command line prints with `--json`, as plain lists, strings and numbers."""
        return self._report.fields()

    def to_svg(self) -> str | None:
        """Its figure, if it has one."""
        return self._report.svg()

    @functools.cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            # A field is converted when it is first used, since most never are.
            if name not in _converters(type(self)):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            if self._label_type is None:
                self._label_type = LabelType.of_spellings(self._fields.get("classes", ()))
            value = _converters(type(self))[name](self._fields.get(key_of(name)), self._label_type)
            setattr(self, name, value)
            return value

    def __dir__(self) -> list[str]:
        record: type = type(self)
        return sorted({*super().__dir__(), *_converters(record)})

    def __getstate__(self) -> dict[str, Any]:
        report = StoredReport(self.to_dict(), repr(self), self.to_svg())
        return {name: part for name, part in vars(self).items() if name != "_fields"} | {
            "_report": report
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored = state["_report"].all_fields
        vars(self).update(state)
        self._fields = stored | {
            key: stored[former] for key, former in FORMER_KEYS.items() if former in stored
        }

    def __repr__(self) -> str:
        return self._report.text()

    def _repr_html_(self) -> str:
        page = f"<pre>{html.escape(repr(self))}</pre>"
        if svg := self.to_svg():
            # As an image, the figure survives a notebook's sanitiser and can run nothing.
            data = base64.b64encode(svg.encode()).decode()
            page += f'<img alt="The figure of this result" src="data:image/svg+xml;base64,{data}">'
        return page


def key_of(attribute: str) -> str:
    """An attribute has an underscore after a key that Python reserves."""
    return (
        attribute[:-1] if keyword.iskeyword(attribute[:-1]) and attribute[-1] == "_" else attribute
    )


@functools.cache
def _converters(record: type) -> dict[str, Converter]:
    hints = typing.get_type_hints(record, include_extras=True)
    return {name: _converter(hint) for name, hint in hints.items() if not name.startswith("_")}


def _converter(hint: Any) -> Converter:
    convert = _converter_if_present(hint)
    return lambda value, labels: None if value is None else convert(value, labels)


def _converter_if_present(hint: Any) -> Converter:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return _converter_if_present(arguments[0])
    if origin is list:
        item = _converter(arguments[0])
        return lambda values, labels: [item(value, labels) for value in values]
    if origin is None and isinstance(hint, type) and issubclass(hint, Part):
        return lambda fields, labels: part(hint, fields, labels)
    return _SPECIAL.get(hint, lambda value, _: value)


def part(record: Any, fields: dict[str, Any], labels: LabelType) -> Any:
    converters = _converters(record).items()
    return record(*(convert(fields.get(key_of(name)), labels) for name, convert in converters))


_SPECIAL: dict[Any, Converter] = {
    Label: lambda spelling, labels: labels.value(spelling),
    Labels: lambda spellings, labels: labels.array(spellings),
    Seed: lambda digits, _: int(digits),
    Floats: lambda values, _: np.array(values, np.float64),
    Ints: lambda values, _: np.array(values, np.int64),
    Array: lambda values, _: np.array(values),
}
