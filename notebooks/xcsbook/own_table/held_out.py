"""What the rules and their rivals said about rows that had no part in making them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score, roc_auc_score

from xcsbook.noise import Interval
from xcsbook.own_table import intervals, rivals, splits
from xcsbook.own_table.check import MAJORITY
from xcsbook.own_table.effort import Task, compute
from xcsbook.own_table.learning import Fit, Learnt, class_shares
from xcsnb import progress
from xcsnb.data.reader import Table
from xcsnb.data.sampling import group_codes

RULES = "rules"
# Rows, or groups, of a class. The AUC of fewer has no interval, and no part in the mean AUC.
FEWEST_FOR_AUC = 5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Classes are given by their place in `classes`, and models by name.

    A score of `place=None` is the mean over the classes, each taken against the rest.
    """

    classes: pd.Index
    true: np.ndarray
    groups: np.ndarray
    probabilities: dict[str, np.ndarray]
    answers: dict[str, np.ndarray]
    seed: int = 0

    @property
    def present(self) -> list[int]:
        return np.unique(self.true).tolist()

    def can_rank(self, place: int | None) -> bool:
        """An AUC needs rows of the class, and rows of another."""
        return len(self.present) > 1 and place in (None, *self.present)

    def share(self, flags: np.ndarray, among: np.ndarray | slice = slice(None)) -> Interval:
        return intervals.share(flags[among], self.groups[among])

    def error(self, model: str) -> Interval:
        return self.share(self.answers[model] != self.true)

    def sensitivity(self, model: str, place: int) -> Interval:
        return self.share(self.answers[model] == place, self.true == place)

    def specificity(self, model: str, place: int) -> Interval:
        return self.share(self.answers[model] != place, self.true != place)

    def precision(self, model: str, place: int) -> Interval:
        return self.share(self.true == place, self.answers[model] == place)

    def balanced_accuracy(self, model: str) -> Interval:
        members = self.true == np.array(self.present)[:, None]
        found = members & (self.answers[model] == self.true)
        resamples = intervals.resampled(
            lambda weights: np.nanmean(found @ weights / (members @ weights), axis=0),
            self.groups,
            self.seed,
        )
        value = recall_score(self.true, self.answers[model], labels=self.present, average="macro")
        return intervals.around(value, resamples)

    def auc(self, model: str, place: int | None) -> Interval:
        return intervals.around(*self._auc(model, place))

    def auc_lead(self, rival: str, place: int | None) -> Interval:
        """The rules' AUC less the rival's. Both are scored on the same resamples."""
        ours, theirs = self._auc(RULES, place), self._auc(rival, place)
        return intervals.around(ours[0] - theirs[0], ours[1] - theirs[1])

    def best_black_box(self, place: int | None) -> str:
        boxes = [model for model in self.answers if model in rivals.BLACK_BOXES]
        return max(boxes, key=lambda model: self._auc(model, place)[0])

    def _auc(self, model: str, place: int | None) -> tuple[float, np.ndarray]:
        if model == MAJORITY:
            return 0.5, np.empty(0)
        if not self.can_rank(place):
            return np.nan, np.empty(0)
        values, resamples = self._aucs[model]
        sound = [row for row, each in enumerate(self.present) if self._is_sound(each)]
        rows = (sound or list(range(len(values)))) if place is None else [self.present.index(place)]
        enough = rows[0] in sound
        return values[rows].mean(), resamples[rows].mean(axis=0) if enough else np.empty(0)

    def _is_sound(self, place: int) -> bool:
        sides = (self.groups[self.true == place], self.groups[self.true != place])
        return min(len(np.unique(side)) for side in sides) >= FEWEST_FOR_AUC

    @cached_property
    def _aucs(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each model: the AUC of each class that is present, and its resamples."""
        tasks = [
            (self.true == place, chances[:, place])
            for chances in self.probabilities.values()
            for place in self.present
        ]
        resamples = intervals.resampled(
            lambda weights: np.array([intervals.weighted_auc(*task, weights) for task in tasks]),
            self.groups,
            self.seed,
        )
        values = np.array([roc_auc_score(*task) for task in tasks])
        parts = (np.split(array, len(self.probabilities)) for array in (values, resamples))
        return dict(zip(self.probabilities, zip(*parts, strict=True), strict=True))


def cross_validated(table: Table, learnt: Learnt, seed: int = 0, public: bool = False) -> HeldOut:
    """Each fold's rows, answered by the models that learnt without it."""
    progress.note("    Scoring logistic regression and the black boxes on the same rows")
    return _answered(table, table, learnt.folds, learnt.balanced, seed, public)


def on_second_file(table: Table, second: Table, learnt: Learnt, seed: int = 0) -> HeldOut:
    """Another file's rows, answered by the final rules and by rivals with the same training."""
    progress.note("    Scoring the second file")
    fit = learnt.final._replace(test=np.arange(len(second.y)))
    return _answered(table, second, [fit], learnt.balanced, seed, public=False)


def _answered(
    table: Table, new: Table, fits: list[Fit], balanced: bool, seed: int, public: bool
) -> HeldOut:
    classes = splits.classes_of(table.y)
    codes = pd.Series(classes.get_indexer(np.asarray(table.y)))
    parts = [new.X.iloc[fit.test] for fit in fits]
    tables = [
        (table.X.iloc[fit.train], codes.iloc[fit.train], splits.take(table.groups, fit.train), X)
        for fit, X in zip(fits, parts, strict=True)
    ]
    names, settings = rivals.names(len(classes)), {"n_classes": len(classes)}
    tasks = [
        Task(rows, rivals.version(name), settings | {"rival": name, "seed": seed})
        for rows in tables
        for name in names
    ]
    results = iter(compute(rivals.rival_probabilities, tasks, public))
    chances: dict[str, list[np.ndarray]] = {name: [] for name in (RULES, *names)}
    answers: dict[str, list[np.ndarray]] = {name: [] for name in (RULES, *names, MAJORITY)}
    for fit, X in zip(fits, parts, strict=True):
        ours = pd.DataFrame(fit.rules.predict_proba(X), columns=fit.rules.classes)
        chances[RULES].append(ours.reindex(columns=classes, fill_value=0.0).to_numpy())
        answers[RULES].append(classes.get_indexer(fit.rules.predict(X)))
        answers[MAJORITY].append(np.full(len(X), fit.shares.argmax()))
        in_sample = class_shares(table.y.iloc[fit.train], classes)
        for name in names:
            # As for the rules: undo the sample's lean, and balance the decision only.
            evidence = np.array(next(results)) / np.where(in_sample > 0, in_sample, 1)
            odds = evidence * fit.shares
            chances[name].append(_steady(odds / odds.sum(axis=1, keepdims=True)))
            answers[name].append((evidence if balanced else odds).argmax(axis=1))
    rows = np.concatenate([fit.test for fit in fits])
    return HeldOut(
        classes,
        classes.get_indexer(np.asarray(new.y)[rows]),
        group_codes(splits.take(new.groups, rows), len(rows)),
        {name: np.concatenate(pieces) for name, pieces in chances.items()},
        {name: np.concatenate(pieces) for name, pieces in answers.items()},
        seed,
    )


def _steady(probabilities: np.ndarray) -> np.ndarray:
    """Or rounding errors would break a forest's ties, differently in each fold."""
    return probabilities.astype(np.float32).astype(float)
