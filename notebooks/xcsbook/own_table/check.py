"""Test the study's classifiers on a user's table, in the way that the study tests them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline

from xcsbook.own_table import intervals
from xcsbook.own_table.effort import Effort, Task, compute
from xcsbook.own_table.splits import classes_of, take
from xcsnb import progress
from xcsnb.compiled.random import seed_from
from xcsnb.data.reader.notes import counted
from xcsnb.data.sampling import group_codes, halves, sample_rows
from xcsnb.metrics import PointEncoder
from xcsnb.study.advice import Advice
from xcsnb.study.entrants import XCS_PRESETS, entrant_version, make_entrant

CHECK_VERSION = 1  # raise it when the splits, the seeds or the encoding change
MAJORITY = "majority"
_TAKE_A_TABLE = ("xcs_default", "ucs")  # the others see 0/1 columns, as in the study


class Check(NamedTuple):
    """`scores` has a row a classifier, the least error first, all in percent."""

    scores: pd.DataFrame
    n_rows: int
    passes: int


def cross_check(
    X: pd.DataFrame,
    y: pd.Series,
    classifiers: Sequence[str],
    effort: Effort,
    seed: int = 0,
    *,
    public: bool = False,
    groups: pd.Series | None = None,
) -> Check:
    """Two-fold cross-validation on shared splits, beside always answering the largest class."""
    rows = sample_rows(y, effort.most_rows, seed)
    X, y, groups = X.iloc[rows], y.iloc[rows], take(groups, rows)
    names = list(classifiers)
    tasks = [
        Task(
            (X, y, groups),
            [CHECK_VERSION, entrant_version(name)],
            {"classifier": name, "number": n, "seed": seed, "settings": _settings(name, effort)},
        )
        for name in names
        for n in range(effort.passes)
    ]
    progress.note(f"    Cross-validating {counted(len(names), 'classifier')} on {len(rows):,} rows")
    answers = np.reshape(compute(answers_of_pass, tasks, public), (len(names), -1, len(rows)))
    codes = classes_of(y).get_indexer(np.asarray(y))
    guesses = np.full((1, len(rows)), np.bincount(codes).argmax())
    scores = [_scores(codes, given, group_codes(groups, len(y))) for given in [*answers, guesses]]
    table = 100 * pd.DataFrame(scores, [*names, MAJORITY], ["error", "margin", "balanced_accuracy"])
    return Check(table.sort_values("error", kind="stable"), len(rows), effort.passes)


def check_hardest_pair(
    X: pd.DataFrame,
    y: pd.Series,
    advice: Advice,
    effort: Effort,
    seed: int = 0,
    *,
    groups: pd.Series | None = None,
) -> Check:
    """The same test on the two classes that the advice is for, and on as many rows."""
    pair = np.flatnonzero(y.isin(advice.classes))
    effort = effort._replace(most_rows=min(effort.most_rows, advice.n_rows_measured))
    groups = take(groups, pair)
    if group_codes(groups, len(pair)).max() == 0:  # one group has no other side
        groups = None
    names = list(advice.expected.index)
    return cross_check(X.iloc[pair], y.iloc[pair], names, effort, seed, groups=groups)


def answers_of_pass(
    table: tuple[pd.DataFrame, pd.Series, pd.Series | None],
    classifier: str,
    number: int,
    seed: int,
    settings: dict[str, Any],
) -> np.ndarray:
    """Each row's class, by its place, as answered by a model that learnt from the other half."""
    X, y, groups = table
    codes = classes_of(y).get_indexer(np.asarray(y))
    answers = np.empty_like(codes)
    for fold, (train, test) in enumerate(halves(y, seed, number, groups)):
        model = _model(classifier, seed_from("check", seed, number, fold), settings)
        answers[test] = model.fit(X.iloc[train], codes[train]).predict(X.iloc[test])
    return answers


def _scores(codes: np.ndarray, passes: np.ndarray, groups: np.ndarray) -> tuple[float, ...]:
    """More passes are no more rows, so the margin is that of each row's mean over the passes."""
    error = intervals.share((passes != codes).mean(axis=0), groups)
    fair = balanced_accuracy_score(np.tile(codes, len(passes)), passes.ravel())
    return error.value, (error.high - error.low) / 2, fair


def _settings(name: str, effort: Effort) -> dict[str, Any]:
    if name not in XCS_PRESETS:
        return {}
    return {"population_size": effort.population_size, "n_trials": effort.n_trials}


def _model(name: str, seed: int, settings: dict[str, Any]) -> Any:
    model = make_entrant(name, seed, settings)
    return model if name in _TAKE_A_TABLE else make_pipeline(PointEncoder(), model)
