"""Time one peer on one thread: `run.py MODULE.FUNCTION FOLDER`.

The function reads its inputs from the folder. Its time and answer go to `peer.json` there.
"""

import importlib
import json
import os
import sys
from pathlib import Path


def main(name: str, folder: Path) -> None:
    # Thread pools read these on import. A forced OpenBLAS kernel would handicap numpy.
    for pool in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "RAYON_NUM", "POLARS_MAX"):
        os.environ[f"{pool}_THREADS"] = "1"
    for forced in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(forced, None)
    module, function = name.split(".")
    seconds, answer = getattr(importlib.import_module(module), function)(folder)
    (folder / "peer.json").write_text(json.dumps([seconds, [float(x) for x in answer]]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
