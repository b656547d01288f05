"""What `refute` lists on real genotypes, beside PLINK's BOOST, and its speed on real columns.

Usage: findings.py MICE.npz [RUNS]. The file holds `genotypes`, `chromosome` and `coat` for the
1,814 mice of Valdar and others (2006). `hardcase` and `plink1.9` are found on PATH.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

import hardcase

Array = NDArray[Any]
LEVEL = 0.01
# Simulated traits are scanned on every eighth marker, so that each run is quick.
THINNING = 8


def plink_files(genotypes: Array, labels: Array, stem: Path) -> None:
    rows, markers = genotypes.shape
    codes = np.zeros((markers, -(-rows // 4) * 4), np.uint8)
    codes[:, :rows] = np.array([3, 2, 0], np.uint8)[genotypes.T]
    packed = (codes.reshape(markers, -1, 4) << np.array([0, 2, 4, 6], np.uint8)).sum(2, np.uint8)
    stem.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    stem.with_suffix(".bim").write_text("".join(f"1 {j} 0 {j + 1} A C\n" for j in range(markers)))
    people = (f"m{i} m{i} 0 0 0 {int(label) + 1}\n" for i, label in enumerate(labels))
    stem.with_suffix(".fam").write_text("".join(people))


def cpu_seconds(words: list[object]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run([str(word) for word in words], check=True, capture_output=True)
    return spent() - before


def boost(genotypes: Array, labels: Array, stem: Path) -> tuple[float, list[tuple[int, int]]]:
    """Its CPU time, and the pairs that pass Bonferroni's threshold."""
    plink_files(genotypes, labels, stem)
    words: list[object] = ["plink1.9", "--bfile", stem, "--allow-no-sex", "--memory", 1024]
    seconds = cpu_seconds([*words, "--threads", 1, "--fast-epistasis", "boost", "--out", stem])
    lines = [line.split() for line in stem.with_suffix(".epi.cc").read_text().splitlines()[1:]]
    threshold = LEVEL / special.comb(genotypes.shape[1], 2)
    return seconds, [(int(row[1]), int(row[3])) for row in lines if float(row[-1]) <= threshold]


def coats(genotypes: Array, chromosome: Array, coat: Array, stem: Path) -> None:
    for colour in "albino", "black":
        labels = coat == colour
        found = hardcase.refute(genotypes, labels, family="junta", k=2).findings
        table = stem.with_suffix(".npy")
        np.save(table, np.column_stack([genotypes, labels]).astype(np.uint8))
        words: list[object] = ["hardcase", "refute", table, "--label", "last", "--class", "junta"]
        ours = min(cpu_seconds([*words, "-k", 2, "--threads", 1]) for _ in range(3))
        theirs, pairs = boost(genotypes, labels, stem)
        listed = ["x".join(str(chromosome[at]) for at in one.variables) for one in found]
        print(f"{colour}: chromosomes {listed} in {ours:.2f} s;", end=" ")
        print(f"BOOST lists {len(pairs)} pairs in {theirs:.2f} s ({theirs / ours:.1f}x)")


def simulated(genotypes: Array, chromosome: Array, runs: int, stem: Path) -> None:
    random = np.random.default_rng(1)
    common = np.flatnonzero(np.abs(genotypes.mean(0) - 1) < 0.4)

    def draw(effects: int, effect: float, odds_ratio: float) -> tuple[Array, list[int]]:
        while len(set(chromosome[markers := random.choice(common, 4)])) < 4:
            pass
        centred = genotypes[:, markers] - genotypes[:, markers].mean(0)
        odd = genotypes[:, markers[2:]].sum(1) % 2
        logit = effect * centred[:, :effects].sum(1) + np.log(odds_ratio) * (odd - 0.5)
        return random.random(len(logit)) < special.expit(logit), list(markers[2:])

    def pairs(labels: Array) -> list[Any]:
        found = hardcase.refute(genotypes, labels, family="junta", k=2).findings
        return [one.variables for one in found if len(one.variables) == 2]

    for effects in 1, 2:
        for effect in 0.3, 0.4, 0.7, 1.5:
            listed = sum(bool(pairs(draw(effects, effect, 1)[0])) for _ in range(runs))
            print(f"{effects} additive effects of {effect}: a pair in {listed} of {runs} runs")
    for odds_ratio in 1.8, 2, 2.2, 3:
        hits = np.zeros(2, int)
        for _ in range(runs):
            labels, truth = draw(2, 0.7, odds_ratio)
            for place, found in enumerate([pairs(labels), boost(genotypes, labels, stem)[1]]):
                hits[place] += any({*chromosome[list(p)]} == {*chromosome[truth]} for p in found)
        print(f"interaction of odds ratio {odds_ratio}: ours {hits[0]}, BOOST {hits[1]}, of {runs}")


def least_time(job: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(5))


def single_columns(rows: int, columns: int) -> None:
    table, labels = np.random.default_rng(0).normal(size=(rows, columns)), np.arange(rows) % 2
    table[:, :5] += labels[:, None] * 15 / rows**0.5
    ours = least_time(lambda: hardcase.refute(table, labels, family="junta", k=1))
    theirs = least_time(lambda: stats.ttest_ind(table[labels == 0], table[labels == 1]))
    print(f"{rows} x {columns} real columns: {ours:.3f} s, ttest_ind {theirs:.3f} s")


def main() -> None:
    mice = np.load(sys.argv[1], allow_pickle=True)
    genotypes, chromosome = mice["genotypes"], mice["chromosome"]
    with tempfile.TemporaryDirectory() as folder:
        stem = Path(folder) / "mice"
        if len(sys.argv) > 2:
            thinned = np.ascontiguousarray(genotypes[:, ::THINNING])
            return simulated(thinned, chromosome[::THINNING], int(sys.argv[2]), stem)
        coats(genotypes, chromosome, mice["coat"], stem)
    for shape in (200, 100_000), (5_000, 4_000):
        single_columns(*shape)


if __name__ == "__main__":
    main()
