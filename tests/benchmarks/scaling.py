"""How XCS scales: with cores, with rows, in prediction, and in start-up time.

Usage: python tests/benchmarks/scaling.py [cores] [rows] [start]     (on an idle machine)
"""

import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np

from xcsnb import XCSClassifier, load_dataset


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def cores():
    X, y = load_dataset("wdbc")
    X, y = X.to_numpy(), y.to_numpy()

    def fits(workers):
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(lambda seed: XCSClassifier(random_state=seed).fit(X, y), range(6)))

    XCSClassifier(n_trials=10).fit(X, y)
    gains = [timed(fits, 1) / timed(fits, 2) for _ in range(3)]
    print(
        f"six runs, two threads against one: {np.round(gains, 2)}, median {np.median(gains):.2f}×"
    )


def long_table(n_rows):
    X = np.random.default_rng(n_rows).random((n_rows, 20))
    return X, ((X[:, 0] > 0.5) ^ (X[:, 1] > 0.3)).astype(int)


def fit_long_table(n_rows):
    XCSClassifier(n_trials=10).fit(*long_table(50)).predict(long_table(50)[0])
    base = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    (X, y), model = long_table(n_rows), XCSClassifier(random_state=0)
    fit, predict = timed(model.fit, X, y), timed(model.predict, X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return 1e6 * fit / model.n_trials, 1e6 * predict / n_rows, len(model.rules_), peak, peak - base


def rows():
    from trials import Xcsf

    for n_rows in (20_000, 200_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as alone:
            trial, row, rules, peak, added = alone.submit(fit_long_table, n_rows).result()
        print(f"{n_rows:,} rows: {trial:.1f} µs a trial, {row:.1f} µs a prediction, {rules} rules")
        print(f"  peak {peak:.0f} MiB, of which {added:.0f} MiB came with the table and the fit")
    # A short run flatters xcsf, whose population is still small for part of it.
    peer = 1e6 * timed(Xcsf(20_000).fit, *long_table(200_000)) / 20_000
    print(f"xcsf, first 20,000 trials: {peer:.0f} µs a trial; ours is {peer / trial:.0f}× as fast")


def start():
    ours = "import xcsnb; xcsnb.XCSClassifier(50, 100).fit([[0.0], [1], [2]], [0, 1, 0])"
    programs = [[sys.executable, "-c", code] for code in (ours, "import sklearn.ensemble, numba")]
    times = [[timed(subprocess.check_call, program) for program in programs] for _ in range(6)]
    fit, imports = np.median(times[1:], axis=0)
    print(
        f"import and a tiny fit {fit:.2f} s; the two imports {imports:.2f} s; {fit / imports:.2f}×"
    )


if __name__ == "__main__":
    # Rows first, since a new process starts from its parent's peak memory.
    for name in sys.argv[1:] or ("rows", "cores", "start"):
        {"cores": cores, "rows": rows, "start": start}[name]()
