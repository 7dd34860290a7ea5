"""The tables of held-out scores."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from xcsbook.noise import Interval
from xcsbook.own_table.check import MAJORITY
from xcsbook.own_table.held_out import RULES, HeldOut
from xcsbook.own_table.learning import rules_table
from xcsbook.own_table.rivals import LOGISTIC
from xcsbook.own_table.summaries import CLASSIFIER_NAMES
from xcsnb.rules import RuleSet
from xcsnb.rules.listing import other_points_in_words

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


def headline_models(held: HeldOut, focus: int | None) -> list[str]:
    return [RULES, held.best_black_box(focus), LOGISTIC, MAJORITY]


def scores(held: HeldOut, focus: int | None, models: list[str] | None = None) -> pd.DataFrame:
    """A row a model, and an `Interval` in each cell."""
    lines = {}
    error = "error" if focus is None or len(held.classes) == 2 else "error, all classes"
    for model in models or list(held.answers):
        if focus is None:
            line = {"mean AUC": held.auc(model, None)}
            line["balanced accuracy"] = held.balanced_accuracy(model)
        else:
            line = {"AUC": held.auc(model, focus), "sensitivity": held.sensitivity(model, focus)}
            line["specificity"] = held.specificity(model, focus)
        lines[CLASSIFIER_NAMES[model]] = line | {error: held.error(model)}
    return pd.DataFrame(list(lines.values()), pd.Index(lines, name="model"))


def by_class(held: HeldOut) -> pd.DataFrame:
    """The rules' scores for each class against the rest. Classes are numbered from 1."""
    lines = [
        {
            "no.": place + 1,
            "class": str(label),
            "rows": int((held.true == place).sum()),
            "AUC": held.auc(RULES, place),
            "sensitivity": held.sensitivity(RULES, place),
            "specificity": held.specificity(RULES, place),
            "precision": held.precision(RULES, place),
        }
        for place, label in enumerate(held.classes)
    ]
    return pd.DataFrame(lines)


def by_rule(rules: RuleSet, precision: pd.DataFrame) -> pd.DataFrame:
    """The rules' words, beside what `each_rule.held_out_precision` found."""
    table = rules_table(rules)
    table.insert(3, "points", table.pop("weight"))
    ends = precision[["held_out_precision", "held_out_low", "held_out_high"]].to_numpy()
    table["held-out precision"] = pd.Series([Interval(*line) for line in ends], dtype=object)
    if "folds" in precision:
        return table.assign(folds=precision["folds"])
    return table.assign(**{"held-out rows": precision["held_out_rows"]})


def other_points(rules: RuleSet) -> pd.DataFrame:
    """The rules that give points to other classes than their own, and those points in words."""
    giving = rules.to_frame()[rules.other_points.any(axis=1)].reset_index()
    also = list(map(other_points_in_words, giving.to_dict("records")))
    return giving[["rule", "if"]].assign(also=also)


def thresholds(held: HeldOut, positive: int, share: float) -> pd.DataFrame:
    """What follows from flagging a row when the rules' probability reaches each threshold.

    The thresholds are fixed in advance, but for the class's `share` of the table.
    """
    chances, actual = held.probabilities[RULES][:, positive], held.true == positive
    lines = []
    fixed = [threshold for threshold in THRESHOLDS if abs(threshold - share) > share / 10]
    for threshold in sorted({*fixed, float(f"{share:.2g}")}):
        flagged = chances >= threshold
        lines.append(
            {
                "threshold": f"{threshold:g}",
                "rows flagged": int(flagged.sum()),
                "sensitivity": held.share(flagged, actual),
                "specificity": held.share(~flagged, ~actual),
                "PPV": held.share(actual, flagged),
                "NPV": held.share(~actual, ~flagged),
            }
        )
    return pd.DataFrame(lines)


def roc(held: HeldOut, model: str, positive: int) -> pd.DataFrame:
    false, true, threshold = roc_curve(
        held.true == positive, held.probabilities[model][:, positive]
    )
    return pd.DataFrame({"x": false, "y": true, "threshold": threshold})


def calibration(held: HeldOut, positive: int) -> pd.DataFrame:
    """Bins of about equal size: the rules' mean probability (x), and the share of the class (y)."""
    chances, actual = held.probabilities[RULES][:, positive], held.true == positive
    edges = np.quantile(chances, np.linspace(0, 1, np.clip(len(chances) // 40, 3, 10) + 1))
    # Or a rare class's few high probabilities would vanish into the top bin.
    edges = np.union1d(edges[1:-1], [edge for edge in (0.2, 0.5, 0.8) if edge > 2 * edges[-2]])
    bins = np.searchsorted(edges, chances)
    lines = [
        (chances[bins == k].mean(), *held.share(actual, bins == k), (bins == k).sum())
        for k in np.unique(bins)
    ]
    return pd.DataFrame(lines, columns=["x", "y", "low", "high", "rows"])


def as_text(table: pd.DataFrame, intervals: bool = True) -> pd.DataFrame:
    """Each `Interval` as `0.89 (0.85–0.93)` for an AUC, and otherwise as `82% (75–88)`."""
    columns = {
        name: [_text(cell, "AUC" in str(name), intervals) for cell in column]
        for name, column in table.items()
    }
    return pd.DataFrame(columns, table.index)


def _text(cell: object, is_auc: bool, with_ends: bool) -> object:
    if not isinstance(cell, Interval):
        return cell
    if np.isnan(cell.value):
        return "–"
    value = f"{cell.value:.3f}" if is_auc else percent(cell.value)
    if not with_ends or np.isnan(cell.low):
        return value
    scale, decimals = (1, 3) if is_auc else (100, int(_is_extreme(cell.value)))
    return f"{value} ({scale * cell.low:.{decimals}f}–{scale * cell.high:.{decimals}f})"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if share in (0, 1) or not _is_extreme(share):
        return f"{share:.0%}"
    return f"{np.clip(share, 0.001, 0.999):.1%}"


def _is_extreme(share: float) -> bool:
    """Near 0% and 100%, a whole point is a large step, so a share gets a decimal."""
    return abs(share - 0.5) > 0.4
