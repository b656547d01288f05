"""Interaction scans, optimal trees, Fourier spectra and label noise, with stated guarantees.

Tables are arrays, sparse matrices, lists of rows, or the frames of pandas, polars or Arrow. A
keyword that is `None` has the default of the command line's option. A result prints as that
command's report, and has the keys of its JSON as attributes.

Every job also takes:

threads
    Worker threads. The default is all cores, or `RAYON_NUM_THREADS`.
progress
    Whether a job that takes over a second shows its progress on standard error. By default it does
    in a terminal or a notebook. A function is instead called with the fraction that is done.
"""

from typing import TYPE_CHECKING

from . import _hardcase, noise, results
from ._black_boxes import Circuit
from ._data_sets import certify, generate, score
from ._learners import Access, audit, boost, refute_by_filtering
from ._linear import fit
from ._model import Model, predict
from ._searches import learn, refute, spectrum, verify
from ._shapley import explain, shapley

__version__ = _hardcase.VERSION
__all__ = [
    "Access",
    "Circuit",
    "Model",
    "audit",
    "boost",
    "certify",
    "explain",
    "fit",
    "generate",
    "learn",
    "noise",
    "predict",
    "refute",
    "refute_by_filtering",
    "results",
    "score",
    "shapley",
    "spectrum",
    "verify",
]

if TYPE_CHECKING:
    from .estimators import NoisyLabelClassifier as NoisyLabelClassifier
    from .estimators import OptimalTreeClassifier as OptimalTreeClassifier
else:

    def __getattr__(name):
        # scikit-learn is optional, and slow to import.
        if name in ("NoisyLabelClassifier", "OptimalTreeClassifier"):
            from . import estimators

            return getattr(estimators, name)
        raise AttributeError(f"module 'hardcase' has no attribute {name!r}")
