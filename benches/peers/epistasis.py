"""Whole commands on simulated genotypes, beside PLINK and fiuncho: `epistasis.py HARDCASE`.

Each runs on one thread and must name the planted interaction. A peer that is not on the PATH is
left out.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import best_of

SAMPLES = 4000
SIZES = [(5000, 2), (500, 3), (100, 4)]
# One MPI process that starts no daemon and opens no network transport.
LONE_MPI = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_btl": "self", "OMPI_MCA_pml": "ob1"}


def run(*words: object) -> str:
    command, env = [str(word) for word in words], os.environ | LONE_MPI
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout


def simulate(stem: Path, snps: int, order: int) -> list[int]:
    """Writes one study as .npy and in PLINK's text form, and returns the planted SNPs."""
    random = np.random.default_rng(1)
    planted = sorted(random.choice(snps, order, replace=False).tolist())
    frequency = random.uniform(0.05, 0.5, snps)
    frequency[planted] = 0.5
    x = random.binomial(2, frequency, (SAMPLES, snps)).astype(np.uint8)
    y = (random.random(SAMPLES) < 0.35 + 0.3 * (x[:, planted].sum(axis=1) % 2)).astype(np.uint8)
    np.save(stem.with_suffix(".npy"), np.column_stack([x, y]))
    people = "".join(f"s{i} s{i} 0 0 0 {label + 1}\n" for i, label in enumerate(y))
    stem.with_suffix(".tfam").write_text(people)
    calls = np.array([b" A A", b" A C", b" C C"])
    lines = (f"1 {j} 0 {j + 1}".encode() + calls[snp].tobytes() for j, snp in enumerate(x.T))
    stem.with_suffix(".tped").write_bytes(b"\n".join(lines) + b"\n")
    return planted


def hardcase(stem: Path, order: int) -> tuple[float, list[int]]:
    options = ["--label", "last", "--class", "junta", "-k", order, "--threads", 1, "--json"]
    seconds, out = best_of(lambda: run(sys.argv[1], "refute", stem.with_suffix(".npy"), *options))
    return seconds, json.loads(out)["findings"][0]["variables"]


def fiuncho(stem: Path, order: int) -> tuple[float, list[int]]:
    files = [stem.with_suffix(suffix) for suffix in (".tped", ".tfam", ".best")]
    seconds, _ = best_of(lambda: run("fiuncho", "-t", 1, "-n", 1, "-o", order, *files))
    return seconds, [int(word) for word in files[2].read_text().split()[:order]]


def boost(stem: Path, _order: int) -> tuple[float, list[int]]:
    """The conversion to PLINK's binary form is not timed."""
    plink = ["plink1.9", "--allow-no-sex", "--threads", 1, "--memory", 1024, "--out", stem]
    run(*plink, "--tfile", stem, "--make-bed")
    seconds, _ = best_of(lambda: run(*plink, "--bfile", stem, "--fast-epistasis", "boost"))
    pairs = [line.split() for line in stem.with_suffix(".epi.cc").read_text().splitlines()[1:]]
    best = max(pairs, key=lambda pair: float(pair[4]))
    return seconds, [int(best[1]), int(best[3])]


def main() -> None:
    peers: dict[str, Callable[[Path, int], tuple[float, list[int]]]]
    for snps, order in SIZES:
        peers = {"fiuncho": fiuncho} | ({"plink1.9": boost} if order == 2 else {})
        with tempfile.TemporaryDirectory() as folder:
            stem = Path(folder) / "study"
            planted = simulate(stem, snps, order)
            ours, found = hardcase(stem, order)
            assert found == planted, found
            print(f"Sets of {order} among {snps}: hardcase {ours:.3f} s")
            for name in filter(shutil.which, peers):
                theirs, found = peers[name](stem, order)
                assert found == planted, found
                print(f"  {name} {theirs:.2f} s, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
