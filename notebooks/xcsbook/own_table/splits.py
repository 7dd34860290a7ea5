"""Splits of a user's table, in which the rows of one group always stay together."""

import numpy as np
import pandas as pd

from xcsnb.compiled.random import seed_from
from xcsnb.data.sampling import Fold, stratified_folds

N_FOLDS = 5


def classes_of(y: pd.Series) -> pd.Index:
    return pd.Index(sorted(pd.unique(np.asarray(y))))


def folds(y: pd.Series, groups: pd.Series | None, seed: int, n_folds: int = N_FOLDS) -> list[Fold]:
    """Cross-validation: (training, test) for each fold, with every class spread over the folds."""
    fold_of = stratified_folds(pd.factorize(y)[0], n_folds, seed_from("folds", seed), groups)
    return [
        (np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in np.unique(fold_of)
    ]


def take(groups: pd.Series | None, rows: np.ndarray) -> pd.Series | None:
    return None if groups is None else groups.iloc[rows]
