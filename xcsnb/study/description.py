"""What can be said of a problem whatever its units: scaled measures, and a few landmarks.

A landmark is the cross-validated error of a classifier that costs next to nothing.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from xcsnb.compiled.random import seed_from
from xcsnb.data.sampling import two_folds
from xcsnb.metrics import complexity_profile
from xcsnb.rivals import make_rival

DESCRIPTION_VERSION = 1  # raise it when the scaling or a landmark changes
_PASSES = 2
_LANDMARKS = {
    "landmark_linear": make_pipeline(StandardScaler(), LogisticRegression(max_iter=200)),
    "landmark_tree": DecisionTreeClassifier(max_leaf_nodes=32, random_state=0),
    "landmark_neighbour": make_rival("nn"),
}


def unit_free(points: np.ndarray) -> np.ndarray:
    """Each column from 0 to 1, without the last bits, by which a unit could still break a tie."""
    widths = np.ptp(points, axis=0)
    scaled = (points - points.min(axis=0)) / np.where(widths > 0, widths, 1)
    return scaled.astype(np.float32).astype(float)


def describe(X: np.ndarray, y: np.ndarray, seed: int) -> pd.Series:
    """All twelve measures of two classes on scaled columns, then each landmark in percent."""
    points = unit_free(X)
    landmarks = {name: _error(model, points, y, seed) for name, model in _LANDMARKS.items()}
    return pd.concat([complexity_profile(points, y, seed, measures="all"), pd.Series(landmarks)])


def _error(model: Any, points: np.ndarray, y: np.ndarray, seed: int) -> float:
    """On halves other than the study's, so that a forecast shares no luck with its target."""
    wrong = 0
    for number in range(_PASSES):
        for train, test in two_folds(len(y), seed_from("landmarks", seed, number)):
            learner = clone(model) if np.ptp(y[train]) else DummyClassifier()
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                learner.fit(points[train], y[train])
            wrong += (learner.predict(points[test]) != y[test]).sum()
    return 100 * wrong / (_PASSES * len(y))
