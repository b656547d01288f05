"""What the jobs return. docs/commands.md says what each field means.

The parts of a result are dataclasses, so `pandas.DataFrame(found.findings)` is a table of them.
"""

from .._model import Predictions, Reading
from .._records import Result
from ._data_sets import Certified, CurvePoint, DataSet, Key, Points, Scored, Split
from ._learners import Audited, Boosted, Filtered, Instance, Replay, Run, Setting
from ._noise import Applied, Checked, Estimated, Fitted, Inferred, SamplingFloor, Share, Weights
from ._searches import Cell, Coefficient, Finding, Learned, Node, Ranked, Refutation, Spectrum

__all__ = [
    "Applied",
    "Audited",
    "Boosted",
    "Cell",
    "Certified",
    "Checked",
    "Coefficient",
    "CurvePoint",
    "DataSet",
    "Estimated",
    "Filtered",
    "Finding",
    "Fitted",
    "Inferred",
    "Instance",
    "Key",
    "Points",
    "Learned",
    "Node",
    "Predictions",
    "Ranked",
    "Reading",
    "Refutation",
    "Replay",
    "Result",
    "Run",
    "SamplingFloor",
    "Scored",
    "Setting",
    "Share",
    "Spectrum",
    "Split",
    "Weights",
]
