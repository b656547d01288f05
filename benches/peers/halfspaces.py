"""Bounds on the errors of every halfspace, on planted and real tables and beside integer solvers.

    halfspaces.py planted|real|highs|scip [--seconds S] [--hardcase PROGRAM] [TABLE ...]

Each prints a Markdown table. Times and limits are CPU seconds on one thread, and ours are of the
whole process. `verify` checks each of our bounds. The peers are in requirements-halfspaces.txt.
"""

import argparse
import json
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import halfspace_solvers
import numpy as np
import psutil
from halfspace_tables import TUNED_ON, UNSEEN, real_table, signed_rows
from timing import Array

Row = list[object]


def run(command: list[object], seconds: float = np.inf) -> dict[str, Any]:
    """The command's JSON, and its CPU `seconds`. After that many it gets Ctrl-C."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = [*map(str, command), "--json", "--threads", "1"]
    with psutil.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and sum(process.cpu_times()[:2]) < seconds:
            time.sleep(0.01)
        if process.poll() is None:
            process.send_signal(signal.SIGINT)
        output = process.stdout.read()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {**json.loads(output), "seconds": spent}


def proved(program: str, x: Array, y: Array, seconds: float) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        table, model, proof = (Path(folder, name) for name in ["table.npy", "model", "proof"])
        np.save(table, np.c_[x, y])
        options = ["--label", "last", "--class", "halfspace", "--time-limit", "inf"]
        found = run(
            [program, "learn", table, *options, "-o", model, "--certificate", proof], seconds
        )
        checked = run([program, "verify", table, proof])
        size = proof.stat().st_size / 1e6
    bound, errors = found["least_errors"], found["errors"]
    assert checked["least_errors"] == bound
    times = [f"{part['seconds']:.2f} s" for part in (found, checked)]
    return [bound, errors, f"{bound / max(errors, 1):.3f}", *times, f"{size:.2f} MB"]


PROVED = ["Bound", "Errors", "Ratio", "`learn`", "`verify`", "Certificate"]


def planted(options: argparse.Namespace) -> Iterator[Row]:
    """A random halfspace through the origin, with 5% of its labels flipped."""
    yield ["Points", "Rows", "Columns", *PROVED]
    shapes = [("Gaussian", 10**5, 5), ("Gaussian", 10**6, 20), ("Gaussian", 10**6, 50)]
    for points, rows, columns in [*shapes, ("Student t₃", 10**5, 20)]:
        rng = np.random.default_rng(0)
        x = rng.standard_normal((rows, columns))
        if points != "Gaussian":
            x /= np.sqrt(rng.chisquare(3, (rows, 1)) / 3)
        y = (x @ rng.standard_normal(columns) > 0) != (rng.random(rows) < 0.05)
        yield [points, rows, columns, *proved(options.hardcase, x, y, options.seconds)]


def real(options: argparse.Namespace) -> Iterator[Row]:
    yield ["Table", "Rows", "Columns", *PROVED]
    for name in options.tables:
        x, y = real_table(name)
        yield [name, *x.shape, *proved(options.hardcase, x, y, options.seconds)]


def solver(options: argparse.Namespace) -> Iterator[Row]:
    yield ["Table", "Bound", "Errors", "Time"]
    solve = getattr(halfspace_solvers, options.job)
    for name in options.tables:
        rows, start = signed_rows(*real_table(name)), time.process_time()
        yield [name, *solve(*rows, options.seconds), f"{time.process_time() - start:.1f} s"]


def main() -> None:
    jobs = {"planted": planted, "real": real, "highs": solver, "scip": solver}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("tables", nargs="*", default=[*TUNED_ON, *UNSEEN])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--hardcase", default="hardcase")
    options = parser.parse_intermixed_args()
    for number, row in enumerate(jobs[options.job](options)):
        print("|", " | ".join(map(str, row)), "|", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
