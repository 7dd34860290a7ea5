"""A whole default fit of XCS beside another checkout's, such as a release's, turn and turn about.

Usage: python tests/benchmarks/whole_fits.py OTHER_CHECKOUT [--rounds N]

It also times the limit: the same trials with nothing but the action set's forming and update.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]


def tables():
    from xcsnb.data import checkerboard

    spambase = pd.read_csv(ROOT / "xcsnb/data/sets/spambase.csv.xz")  # the other may lack it
    spam, mixed = spambase[:2000], spambase.sample(2000, random_state=0)
    long = np.random.default_rng(0).random((50_000, 20))
    return {
        "spambase, the first 2,000 rows": (spam.iloc[:, :-1], spam.iloc[:, -1]),
        "spambase, 2,000 random rows": (mixed.iloc[:, :-1], mixed.iloc[:, -1]),
        "50,000 × 20": (long, (long[:, 0] > 0.5) ^ (long[:, 1] > 0.3)),
        "checkerboard": checkerboard(1000),
    }


def update_alone(model, X, y):
    from xcsnb.engine.training import run_fixed_trials

    points = model._encoder.points(model.rules_.schema.encode(X))[:2000]
    state = model._learner.view(model.settings_, points, np.unique_inverse(y)[1][:2000])
    rows = np.random.default_rng(0).integers(len(points), size=model.n_trials)
    run_fixed_trials(state, rows[:1])
    began = time.process_time()
    run_fixed_trials(state, rows)
    return time.process_time() - began


def serve():
    """Fit each table that is named on the standard input."""
    from xcsnb import XCSClassifier

    problems = tables()
    for X, y in problems.values():
        XCSClassifier(n_trials=2000).fit(X[:9000], y[:9000])  # load the compiled code first
    for line in sys.stdin:
        X, y = list(problems.values())[int(line)]
        began = time.process_time()
        model = XCSClassifier(random_state=0).fit(X, y)
        seconds, rules = time.process_time() - began, model.rules_
        arrays = rules.conditions.lower, rules.conditions.upper, *rules.stats.values()
        digest = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        print(seconds, update_alone(model, X, y), digest, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.other == "serve":
        return serve()
    workers = [
        subprocess.Popen(
            [sys.executable, __file__, "serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONPATH": f"{root}{os.pathsep}{os.getenv('PYTHONPATH', '')}"},
        )
        for root in (options.other, ROOT)
    ]

    def fit(worker, number):
        print(number, file=worker.stdin, flush=True)
        return worker.stdout.readline().split()

    for number, name in enumerate(tables()):
        runs = np.array([[fit(each, number) for each in workers] for _ in range(options.rounds)])
        (theirs, _), (ours, limit) = runs[..., :2].astype(float).transpose(1, 2, 0)
        # Within a round, since the machine's speed drifts from one round to the next.
        speed, over_limit = np.median([theirs / ours, ours / limit], axis=1)
        same = "the same" if len(set(runs[..., 2].flat)) == 1 else "DIFFERENT"
        print(
            f"{name}: {np.median(ours):.2f} s against {np.median(theirs):.2f} s, {speed:.2f}× as "
            f"fast, with {same} rules; {over_limit:.1f} times the update alone",
            flush=True,
        )
    for worker in workers:
        worker.communicate()


if __name__ == "__main__":
    main()
