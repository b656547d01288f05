"""Spectra and influences of truth tables."""

from pathlib import Path

import fht_cpu
import numpy as np
from timing import Array, Timed, aligned, best_of, pack


def spectrum(folder: Path) -> Timed:
    table = np.load(folder / "table.npy")
    sums = aligned(np.zeros(table.size, np.float32))

    def work() -> None:
        np.subtract(np.int8(1), 2 * table.view(np.int8), out=sums)
        fht_cpu.fht(sums)

    seconds, _ = best_of(work)
    return seconds, [sums.astype(np.float64) @ (np.arange(table.size) % 1021)]


def influences(folder: Path) -> Timed:
    table = np.load(folder / "table.npy")
    words = pack(table)

    def cut_edges(i: int) -> Array:
        if i < 6:
            low = np.uint64((2**64 - 1) // (2 ** (1 << i) + 1))
            return np.asarray((words ^ (words >> np.uint64(1 << i))) & low)
        pairs = words.reshape(-1, 2, 1 << (i - 6))
        return np.asarray(pairs[:, 0] ^ pairs[:, 1])

    def influence(i: int) -> float:
        return float(np.bitwise_count(cut_edges(i)).sum(dtype=np.uint32) * 2.0 / table.size)

    return best_of(lambda: [influence(i) for i in range(table.size.bit_length() - 1)])
