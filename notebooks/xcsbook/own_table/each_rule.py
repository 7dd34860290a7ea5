"""How often each rule is right on rows that it never saw."""

import numpy as np
import pandas as pd

from xcsbook.own_table import intervals, splits
from xcsbook.own_table.learning import Fit, Learnt
from xcsnb.data.reader import Table
from xcsnb.data.sampling import group_codes
from xcsnb.rules import RuleSet

ALIKE = 0.75  # the least correlation, over the training rows, of a rule and its counterpart
_COLUMNS = ["held_out_rows", "held_out_precision", "held_out_low", "held_out_high"]


def held_out_precision(table: Table, learnt: Learnt) -> pd.DataFrame:
    """A row a rule. The final rules saw every row, so each fold's counterpart stands in for one.

    `folds` counts the folds that had a counterpart.
    """
    rows = np.concatenate([fit.test for fit in learnt.folds])
    pieces = [_counterparts(learnt.rules, fit, table.X) for fit in learnt.folds]
    found, matches = zip(*pieces, strict=True)
    precision = _precision(learnt.rules, np.hstack(matches), table, rows)
    return precision if learnt.own_score else precision.assign(folds=np.sum(found, axis=0))


def precision_on(second: Table, rules: RuleSet) -> pd.DataFrame:
    return _precision(rules, rules.signatures(second.X), second, np.arange(len(second.y)))


def leading(rules: RuleSet, y: pd.Series) -> list[int]:
    """The rules' places, by their points × their covariance with their class × their recurrence."""
    frame = rules.to_frame()
    covariance = frame["support"] * (frame["precision"] - supported(rules, y).mean(axis=1))
    standing = frame["weight"].abs() * covariance * frame["recurrence"]
    return np.argsort(-standing.to_numpy(), kind="stable").tolist()


def supported(rules: RuleSet, y: pd.Series) -> np.ndarray:
    """Rules × rows: is the rule's conclusion true of the row?"""
    codes = pd.Index(rules.classes).get_indexer(np.asarray(y))
    return (codes == rules.action[:, None]) != rules.denies[:, None]


def _counterparts(rules: RuleSet, fit: Fit, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each rule: whether the fold has one like it, and which held-out rows that one matches."""
    if len(rules) == 0 or len(fit.rules) == 0:
        return np.zeros(len(rules), bool), np.zeros((len(rules), len(fit.test)), bool)
    ours, theirs = (_standard(each.signatures(X.iloc[fit.train])) for each in (rules, fit.rules))
    agree = np.equal.outer(*(each.to_frame()["then"].to_numpy() for each in (rules, fit.rules)))
    # Of two classes, "x < 5 means A" says the same as "x ≥ 5 means B".
    likeness = ours @ theirs.T * np.where(agree, 1, -1 if len(rules.classes) == 2 else 0)
    best, found = likeness.argmax(axis=1), likeness.max(axis=1) >= ALIKE
    matches = fit.rules.signatures(X.iloc[fit.test])[best] == agree[range(len(rules)), best, None]
    return found, matches & found[:, None]


def _standard(signatures: np.ndarray) -> np.ndarray:
    """Scaled so that the product of two is their correlation."""
    centred = signatures - signatures.mean(axis=1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)


def _precision(rules: RuleSet, matches: np.ndarray, table: Table, rows: np.ndarray) -> pd.DataFrame:
    groups = group_codes(splits.take(table.groups, rows), len(rows))
    lines = [
        (int(matched.sum()), *intervals.share(right[matched], groups[matched]))
        for matched, right in zip(matches, supported(rules, table.y.iloc[rows]), strict=True)
    ]
    return pd.DataFrame(lines, columns=_COLUMNS)
