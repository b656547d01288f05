"""Find the direction of a comb data set without its labels: `lattice_attack.py DIR BLOCK`.

It runs BKZ with blocks that grow up to BLOCK, and needs `pip install numpy fpylll cysignals`.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from fpylll import BKZ, GSO, LLL, IntegerMatrix
from fpylll.algorithms.bkz2 import BKZReduction

folder, largest_block = Path(sys.argv[1]), int(sys.argv[2])
instance = json.loads((folder / "manifest.json").read_text())["instance"]
if not instance.get("lattice"):
    sys.exit("The manifest names no lattice that the points lie near")
spacing, noise, rows = (instance["lattice"][key] for key in ("spacing", "noise", "rows"))
x = np.load(folder / "train/x.npy")[: rows + 2000].astype(float)

# v·x is near a multiple of the spacing, so the integer vector of tooth numbers is near the span
# of the columns. It becomes a short vector once all other directions are stretched by 1/noise.
design = np.c_[x[:rows], np.ones(rows)]  # The intercept takes up the mean shift of the teeth.
q, _ = np.linalg.qr(design)
stretch = q @ q.T + (np.eye(rows) - q @ q.T) / noise
basis = IntegerMatrix.from_matrix(np.rint(2**12 * stretch).astype(int).tolist())
combinations = IntegerMatrix.identity(rows)

start = time.process_time()
LLL.reduction(basis, combinations)
reduction = BKZReduction(GSO.Mat(basis, U=combinations, float_type="ld"))
for block in [2, *np.repeat(range(10, largest_block + 1, 5), 4).tolist()]:
    if block > 2:
        reduction.tour(BKZ.Param(block))
    for teeth in list(combinations)[:5]:
        v = np.linalg.lstsq(design, spacing * np.array(list(teeth), float))[0][:-1]
        # A right guess puts the rows that were held back on the comb too.
        alignment = abs(np.exp(2j * np.pi * x[rows:] @ v / spacing).mean())
        if np.linalg.norm(v) > 0.5 and alignment > 0.5:
            overlap = abs(v @ np.load(folder / "key/direction.npy")) / np.linalg.norm(v)
            seconds = time.process_time() - start
            print(f"Block {block} gives overlap {overlap:.6f} with the key, in {seconds:.0f} s")
            sys.exit()
sys.exit(f"Not solved by block {largest_block}, in {time.process_time() - start:.0f} s")
