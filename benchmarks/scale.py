"""The largest inputs. Each runs in a fresh process, whose peak memory is what counts."""

import os
import pickle
import pty
import signal
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow as pa
from pyarrow import csv

import rmcore as rm
from benchmarks.commands import RMCORE
from benchmarks.synthetic import synthetic
from benchmarks.timing import Reading

FIT_AND_RECOMMEND = """
import pathlib, pickle, sys, rmcore as rm
from benchmarks.synthetic import synthetic
from benchmarks.timing import seconds
model, path = rm.RM2(neighbours=100), pathlib.Path(sys.argv[1])
model.fit(synthetic(50, 80, 600)).recommend()
ratings = pickle.loads(path.read_bytes())
path.write_text(f"{seconds(lambda: model.fit(ratings))} {seconds(model.recommend)}")
"""


def races() -> Iterator[Reading]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "ratings.csv")
        path.write_bytes(pickle.dumps(synthetic(70_000, 10_700, 10_000_000)))
        _, peak = _cost([sys.executable, "-c", FIT_AND_RECOMMEND, str(path)])
        fit, lists = map(float, path.read_text().split())
        yield Reading("10 million ratings, 70,000 users: fit and top 10", fit + lists, "s", 15)
        yield Reading("10 million ratings: the neighbours' part", fit, "s")
        yield Reading("10 million ratings: peak memory", peak, "GB", 1)

        command = [str(RMCORE), "recommend", str(path)]
        _write(lambda: synthetic(150_000, 20_000, 1), path)
        yield Reading("150,000 users with two ratings: peak memory", _cost(command)[1], "GB", 1)

        _write(lambda: synthetic(200_000, 84_000, 32_000_000), path)
        took, peak = _cost(command)
        yield Reading("32 million ratings, 200,000 users: rmcore recommend", took, "s")
        yield Reading("32 million ratings: peak memory", peak, "GB", 4)
        yield Reading("32 million ratings: from Ctrl-C to exit", _time_to_stop(command), "s", 2)


def _write(make: Callable[[], rm.Ratings], path: Path) -> None:
    csv.write_csv(pa.Table.from_pandas(make().to_frame()), path)


def _cost(command: list[str]) -> tuple[float, float]:
    """Seconds and peak gigabytes. A child's rusage would start from this process's own peak."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def _heed_ctrl_c() -> None:
    """A background job inherits an order to ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _time_to_stop(command: list[str]) -> float:
    """Interrupt as soon as the progress bar appears on a terminal."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=terminal, preexec_fn=_heed_ctrl_c
    )
    os.close(terminal)
    shown = b""
    while b"Neighbours" not in shown:
        shown += os.read(screen, 1024)
    start = time.perf_counter()
    process.send_signal(signal.SIGINT)
    process.wait(60)
    return time.perf_counter() - start
