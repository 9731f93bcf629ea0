"""Run a peer in R on an array."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_limits

ONE_THREAD = dict.fromkeys(("MAHAVIZ_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_PRELUDE = """
args <- commandArgs(TRUE); n <- as.integer(args[2]); p <- as.integer(args[3])
x <- matrix(readBin(args[1], "double", n * p), n, p, byrow = TRUE)
seconds <- function(work) {
  start <- Sys.time(); force(work); as.numeric(Sys.time() - start, units = "secs")
}
put <- function(...) cat(sprintf("%.9f", c(...)), "\\n")
"""


def in_r(script, X):
    """The numbers that a script prints with `put`. It has the array as `x`, and `seconds(work)`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        X.tofile(path)
        command = ["Rscript", "-e", _PRELUDE + script, *map(str, (path, *X.shape))]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return np.array(output.split(), dtype=float)


@contextmanager
def one_thread():
    """For this process and for R."""
    with threadpool_limits(1), mock.patch.dict(os.environ, ONE_THREAD):
        yield


def median_seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))
