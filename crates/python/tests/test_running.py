"""The interpreter's lock, Ctrl-C, progress, threads and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib
import numpy as np
import pytest

import hardcase

RNG = np.random.default_rng(0)
X = RNG.integers(3, size=(2000, 300))
Y = RNG.integers(2, size=2000)
on_unix = pytest.mark.skipif(os.name != "posix", reason="it needs signals or fork")


class Enough(Exception):
    pass


def search_for_hours(progress: Any) -> None:
    hardcase.refute(X, Y, family="junta", k=5, progress=progress)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a limit on address space")
def test_a_job_that_does_not_fit_in_memory_is_refused() -> None:
    script = """
import resource, hardcase, numpy as np
rows = np.arange(9000)
model = hardcase.learn(rows[:, None] % 2, rows % 3000, family="junta", k=1, threads=1).model
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30,) * 2)
for job in [
    lambda: hardcase.generate("parity", rows=4 * 10**8, dim=8, threads=1),
    lambda: hardcase.generate("parity", rows=10**6, dim=10**5, threads=1),
    lambda: model.predict_proba(np.zeros((200_000, 1)), threads=1),
    lambda: hardcase.audit(lambda access: access.examples(3 * 10**8), budget=10**9, threads=1),
    lambda: hardcase.fit(np.eye(64, 2500) + rows[:64, None], rows[:64] % 2, degree=2, threads=1),
    lambda: hardcase.fit(np.c_[rows, rows % 7] / 7, rows % 3000, degree=64, threads=1),
]:
    try:
        job()
    except Exception as error:
        print(error)
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.count("fit in") == 6, ran.stdout


def test_other_threads_run_during_a_job() -> None:
    ticks: list[float] = []
    started, ran = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: started.wait() and ran.set())  # type: ignore[func-returns-value]

    def watch(done: float) -> None:
        ticks.append(done)
        started.set()
        if ran.is_set() or len(ticks) == 200:
            raise Enough

    # With this interval, Python never takes the lock from a thread that does not give it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        with pytest.raises(Enough):
            search_for_hours(watch)
    finally:
        sys.setswitchinterval(interval)
    assert len(ticks) < 200


def test_progress_rises() -> None:
    fractions: list[float] = []

    def watch(done: float) -> None:
        fractions.append(done)
        if len(set(fractions)) == 3:
            raise Enough

    with pytest.raises(Enough):
        search_for_hours(watch)
    assert fractions == sorted(fractions) and 0 < fractions[-1] < 1


@pytest.mark.parametrize(("progress", "shows"), [(True, True), (False, False), (None, False)])
def test_the_bar_shows_and_is_cleared(
    capsys: Any, monkeypatch: Any, progress: Any, shows: bool
) -> None:
    monkeypatch.setattr("hardcase._running.PATIENCE", 0)
    noise = np.random.default_rng(0).normal(size=(2000, 30))
    hardcase.learn(noise, Y, family="tree", k=5, time_limit=0.3, progress=progress)
    shown = capsys.readouterr().err
    assert ("%" in shown and shown.endswith(" \r")) if shows else shown == ""


INTERRUPTED = """
import threading, time
import numpy as np
import hardcase

rng = np.random.default_rng(0)
X, y = rng.integers(3, size=(2000, 300)), rng.integers(2, size=2000)
said = []

def ready(*_):
    if not said:
        said.append(print("ready", flush=True))

def sleeps(_):
    ready()
    time.sleep(3600)

def spins(access):
    ready()
    while True:
        access.query(np.zeros((0, access.inputs)))

try:
    {}
except KeyboardInterrupt:
    print(hardcase.spectrum([0, 1]).influences)
"""


@on_unix
@pytest.mark.parametrize(
    "job",
    [
        'hardcase.refute(X, y, family="junta", k=5, progress=ready)',
        'hardcase.learn(X, y, family="tree", k=6, time_limit=np.inf, progress=ready)',
        "hardcase.spectrum(sleeps, inputs=40)",
        "hardcase.audit(sleeps, threads=4)",
        "hardcase.audit(spins, threads=4)",
        'hardcase.audit(lambda _: hardcase.refute(X, y, family="junta", k=5, progress=ready))',
    ],
)
def test_ctrl_c_stops_a_job_and_leaves_the_package_usable(job: str) -> None:
    command = [sys.executable, "-c", INTERRUPTED.format(job)]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as child:
        try:
            assert child.stdout is not None and child.stdout.readline() == "ready\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "[1.]\n"
        finally:
            child.kill()


def several_jobs(threads: int | None = None) -> list[Any]:
    results = [
        hardcase.refute(X[:, :80], Y, family="junta", k=2, threads=threads),
        hardcase.fit(X[:, :20], Y, matrix="pair:2:0.1", threads=threads),
        hardcase.noise.check("symmetric:20:0.3", threads=threads),
        hardcase.generate("hard3", rows=100, seed=1, threads=threads),
        hardcase.spectrum(lambda X: X[:, 3] & X[:, 9], inputs=30, threads=threads),
    ]
    return [result.to_dict() for result in results]


def test_threads_change_no_result_and_jobs_may_overlap() -> None:
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(several_jobs, [1, 3, None, None])) == 4 * [several_jobs()]


@on_unix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_was_forked_after_a_job_can_run_jobs() -> None:
    expected = several_jobs()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(several_jobs).get(timeout=120) == expected


def test_results_cross_joblib() -> None:
    search = joblib.delayed(hardcase.refute)
    table = X[:, :20]
    parts = joblib.Parallel(2)(search(table, Y, family="junta", k=2, shard=(i, 2)) for i in (0, 1))
    whole = hardcase.refute(table, Y, family="junta", k=2)
    assert hardcase.refute(table, Y, family="junta", k=2, merge=parts).top == whole.top
