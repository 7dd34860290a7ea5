"""The report's verdicts, as plain text. They quote a user's names, so escape them for Markdown."""

import numpy as np
import pandas as pd

from xcsbook.noise import share_of
from xcsbook.own_table.check import MAJORITY, Check
from xcsbook.own_table.learning import Learnt
from xcsbook.own_table.summaries import CLASSIFIER_NAMES, harder_than, measured_and_expected
from xcsnb.data.reader import Table
from xcsnb.data.reader.notes import counted, listed
from xcsnb.study.advice import Advice
from xcsnb.study.entrants import SWAYED_BY_UNITS, XCS_PRESETS

_EASY, _HARD = 10, 30  # limits on the boundary measure, in percent
_NO_ARTICLE = ("xcs", "xcs_default", "ucs", "sd", "boosting", "logistic", "rules")


def quoted(name: object) -> str:
    """In full: two long names may differ only at their ends."""
    return f'"{name}"'


def called(classifier: str) -> str:
    return ("" if classifier in _NO_ARTICLE else "the ") + CLASSIFIER_NAMES[classifier]


def _percent(value: float) -> str:
    return f"{value:.1f}%" if value < 10 else f"{value:.0f}%"


def _pair(advice: Advice) -> str:
    return " from ".join(map(quoted, advice.classes))


def size(table: Table) -> str:
    X, y, groups = table.X, table.y, table.groups
    gaps = int(X.isna().sum().sum())
    text = (
        f"{counted(len(y), 'row')} and {counted(X.shape[1], 'column')} are used to predict "
        f"{quoted(y.name)}, which has {y.nunique()} classes. "
        + (f"{gaps:,} of {X.size:,} cells are missing." if gaps else "No cell is missing.")
    )
    if groups is not None:
        text += f" Column {quoted(groups.name)} puts the rows in {groups.nunique():,} groups."
    return text


def difficulty(
    advice: Advice,
    study: pd.DataFrame,
    y: pd.Series,
    pair_check: Check,
    groups: pd.Series | None = None,
) -> str:
    """A verdict from the boundary measure, but only where that measure can be believed."""
    boundary, neighbour = advice.profile[["boundary", "landmark_neighbour"]]
    errors = pair_check.scores["error"].drop(list(SWAYED_BY_UNITS), errors="ignore")
    which = f", the hardest of {advice.n_pairs} pairs of classes," if advice.n_pairs > 1 else ""
    task = f"{_pair(advice)}{which}"
    measured = (
        f"{_percent(boundary)} of the rows lie next to the other class, which is more than in "
        f"{harder_than(advice.profile, study)['boundary']:.0%} of the {len(study)} public problems "
        "that we studied."
    )
    rarer, commoner = sorted(advice.classes, key=lambda label: (y == label).sum())
    if groups is not None:
        why = "they know nothing of groups, and a row's nearest neighbour may be in its own"
    elif (ratio := (y == commoner).sum() / (y == rarer).sum()) >= 5:
        why = f"{quoted(rarer)} is outnumbered {ratio:.0f} to 1, so few rows can lie next to it"
    elif boundary >= _EASY and neighbour > 2 * errors.min() + 5:
        why = (
            "they go by the distance between rows, which is a poor guide here. The nearest row "
            f"gives the wrong class {_percent(neighbour)} of the time, and the best classifier "
            f"{_percent(errors.min())}"
        )
    elif boundary < _HARD and errors.min() > 1.5 * boundary + 5:
        why = f"they expect fewer errors than the best classifier's {_percent(errors.min())}"
    else:
        verdict = "easy" if boundary < _EASY else "moderately hard" if boundary < _HARD else "hard"
        return f"Telling {task} looks {verdict}: {measured}"
    return f"The measures cannot say how hard it is to tell {task.rstrip(',')}: {why}. {measured}"


def best_classifier(check: Check, advice: Advice) -> str:
    scores, guess = check.scores.drop(MAJORITY), check.scores.loc[MAJORITY]
    name, best = scores.index[0], scores.iloc[0]
    text = (
        f"In a test on this table, {called(name)} erred least: on {_percent(best['error'])} of "
        f"the rows, against {_percent(guess['error'])} for always guessing the largest class."
    )
    if best["error"] + best["margin"] >= guess["error"]:
        fair = scores["balanced_accuracy"]
        return (
            f"{text} So none is clearly better than that guess. By balanced accuracy, which counts "
            f"every class alike, {called(fair.idxmax())} leads with {fair.max():.0f}%, where "
            f"guessing gets {guess['balanced_accuracy']:.0f}%."
        )
    close = scores.index[scores["error"] <= best["error"] + best["margin"]]
    if len(close) > 1:
        text += f" It was too close to call with {counted(len(close) - 1, 'other')}."
    for xcs in XCS_PRESETS:
        if xcs != name and xcs in scores.index:
            text += f" One run of {called(xcs)} erred on {_percent(scores.loc[xcs, 'error'])}."
    if advice.recommended == name:
        return f"{text} The winner is the one that our study advised."
    theirs = _percent(scores.loc[advice.recommended, "error"])
    return f"{text} Our study advised {called(advice.recommended)}, which erred on {theirs}."


def rules_found(learnt: Learnt, check: Check) -> str:
    matrix, rules = learnt.confusion.to_numpy(), learnt.rules
    if len(rules) == 0:
        return f"No rule did better than chance, so every row gets {_default(learnt)}."
    sizes, right = matrix.sum(axis=1), matrix.diagonal()
    error = share_of(np.arange(sizes.sum()) >= right.sum())
    text = (
        f"{counted(len(rules), 'rule')} cover{'s' * (len(rules) == 1)} {learnt.coverage:.0%} of "
        f"the rows. On held-out rows, {'they' if learnt.own_score else 'rules made this way'} "
        f"erred on {_percent(100 * error.value)}, with a balanced accuracy of "
        f"{np.mean(right[sizes > 0] / sizes[sizes > 0]):.0%}."
    )
    if missed := [quoted(label) for label in learnt.confusion.index[(right == 0) & (sizes > 0)]]:
        text += f" They never found {listed(missed)}."
    if learnt.balanced:
        return (
            f"{text} Guessing gets {100 / len(matrix):.0f}%. The rules accept more errors in all "
            "so as to find the rarer classes."
        )
    if error.high >= 1 - sizes.max() / sizes.sum():
        text += " Their error is not clearly below that of always answering the largest class."
    elif 100 * error.value > 1.5 * check.scores["error"].min() + 5:
        text += " That is far behind the best classifier: a few rules tell only part of this story."
    return text


def _default(learnt: Learnt) -> str:
    rules = learnt.rules
    start = rules.prior * (1 if rules.class_weight is None else rules.class_weight)
    return f"the answer {quoted(rules.classes[start.argmax()])}"


def measured_on(advice: Advice) -> str:
    text = ""
    if advice.n_pairs > 1:
        shown = (
            "all" if len(advice.pairs) == advice.n_pairs else f"the {len(advice.pairs)} hardest of"
        )
        pairs = " ".join(
            f"Pair {number} is {' against '.join(map(quoted, pair.classes))}."
            for number, pair in enumerate(advice.pairs, 1)
        )
        text = (
            f"The measures and the advice are for two classes at a time, and cover {shown} "
            f"{advice.n_pairs} pairs. {pairs} The next table is for pair 1, the hardest. "
        )
    sampled = advice.n_rows_measured < advice.n_rows
    rows = f"a sample of {advice.n_rows_measured:,} of the" if sampled else "all"
    whose = "rows of that pair" if advice.n_pairs > 1 else "rows"
    return f"{text}The measures were taken on {rows} {advice.n_rows:,} {whose}."


def recommendation(advice: Advice, grouped: bool = False) -> str:
    error, low, high = map(_percent, advice.expected.loc[advice.recommended])
    text = (
        f"For telling {_pair(advice)}, the study recommends {called(advice.recommended)}, and "
        f"expects it to err on {error} of the rows (between {low} and {high})."
    )
    if advice.validation.choice_rule != "measures":
        text += (
            " That is simply its best classifier overall: choosing by the measures did no better "
            "on data sets held out from the study."
        )
    if grouped:
        text += " The forecast knows nothing of groups, so for new groups it may promise too much."
    if advice.validation.error_rule != "measures":
        text += " The expected errors come from a simple baseline that the measures did not beat."
    if advice.n_pairs > 1:
        text += " These errors are for single pairs. They are not the error over all the classes."
    return text


def outside_the_study(advice: Advice) -> list[str]:
    return [
        f"For {' against '.join(map(quoted, pair.classes))}: {'; '.join(pair.outside)}."
        for pair in advice.pairs
        if not pair.in_range
    ]


def how_checked(check: Check, table: Table, study_passes: int) -> str:
    rows = "the rows"
    if check.n_rows < len(table.y):
        rows = f"a sample of {check.n_rows:,} of the {len(table.y):,} rows"
    text = (
        f"We split {rows} in half. Each classifier learnt from one half and answered the other, "
        f"and then the reverse. To save time there {'is' if check.passes == 1 else 'are'} "
        f"{counted(check.passes, 'such pass', 'such passes')}, where the study has {study_passes}."
    )
    if table.groups is not None:
        text += " Each group stayed in one half."
    if table.y.nunique() > 2:
        text += " A classifier made for two classes learnt each pair, and the pairs voted."
    return text


def advice_held(pair_check: Check, advice: Advice) -> str:
    scores = measured_and_expected(pair_check, advice).drop(MAJORITY)
    text = ""
    if advice.n_pairs > 1:
        text = f"To test the forecast, we did the same for telling {_pair(advice)} alone. "
    inside = scores["error"].between(scores["low"], scores["high"])
    if inside.all():
        return f"{text}Every classifier's error fell within the range that the study expected."
    return (
        f"{text}The error fell outside the expected range for {(~inside).sum()} of the "
        f"{len(scores)} classifiers. Where the two disagree, trust the test."
    )


def how_learnt(learnt: Learnt, table: Table, n_runs: int) -> str:
    sampled = learnt.n_rows < len(table.y)
    rows = f"a sample of {learnt.n_rows:,} of the" if sampled else "all"
    text = (
        f"Up to {n_runs} runs of XCS proposed rules from {rows} {len(table.y):,} rows, and those "
        "that recur were kept."
    )
    if table.groups is not None:
        text += " Recurrence is counted over halves of the groups."
    if learnt.rules.class_weight is None:
        return text
    return (
        f"{text} Their answers treat every class as equally important, however rare; the option "
        "--class-weight none aims at the fewest errors instead."
    )


def how_held_out(learnt: Learnt) -> str:
    n_rows, n_folds = learnt.confusion.to_numpy().sum(), len(learnt.folds)
    if learnt.own_score:
        return (
            "The table is large, so we split it in two. These very rules learnt from one half, "
            f"and answered {n_rows:,} rows of the other."
        )
    return (
        f"Rules look too good on the rows that made them. So we split the table into {n_folds} "
        f"parts, called folds, and repeated the whole search {n_folds} times, each time without "
        f"one fold. That is cross-validation: all {n_rows:,} rows were answered by rules that "
        "had never seen them."
    )
