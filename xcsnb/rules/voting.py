"""The three ways in which matching rules add up to a score for each class."""

from collections.abc import Mapping

import numpy as np

from xcsnb.rules.payoff import REWARD

# The numbers that each vote needs. The last says how much a rule counts.
VOTE_NEEDS = {"payoff": ("prediction", "fitness"), "log_odds": ("weight",), "sum": ("weight",)}
ALSO = "also_"  # with a class's name: the points that each rule gives that class, beside its own
_TIE_BREAK = 1e-6


def check_vote(vote: str, stats: Mapping[str, np.ndarray], classes: np.ndarray) -> None:
    if vote not in VOTE_NEEDS:
        raise ValueError(f"vote must be one of {list(VOTE_NEEDS)}, not {vote!r}")
    others = [name for name in stats if vote == "log_odds" and name.startswith(ALSO)]
    if strangers := set(others) - {f"{ALSO}{label}" for label in classes}:
        raise ValueError(f"{min(strangers)} names a class that is not among the classes")
    for name in (*VOTE_NEEDS[vote], *others):
        if name not in stats or not (np.abs(stats[name]) < 1e100).all():
            raise ValueError(f"voting by {vote} needs a finite {name} for every rule")
    if vote == "sum" and (stats["weight"] < 0).any():
        raise ValueError("voting by sum needs weights of at least 0")


def votes(vote: str, stats: Mapping[str, np.ndarray]) -> np.ndarray:
    """What each rule adds to its class's total, and to the weight of that total."""
    if vote == "payoff":
        return payoff_votes(stats)
    return np.column_stack([stats["weight"], np.ones(len(stats["weight"]))])


def other_points(vote: str, stats: Mapping[str, np.ndarray], classes: np.ndarray) -> np.ndarray:
    """Rules × classes: what a rule that votes by log-odds adds to classes other than its own."""
    none, given = np.zeros(len(stats[VOTE_NEEDS[vote][0]])), stats if vote == "log_odds" else {}
    return np.column_stack([given.get(f"{ALSO}{label}", none) for label in classes])


def payoff_votes(stats: Mapping[str, np.ndarray]) -> np.ndarray:
    """Each rule's fitness × prediction, and its fitness."""
    fitness = np.maximum(stats["fitness"].astype(np.float64), 1e-30)
    return np.column_stack([fitness * stats["prediction"].clip(0), fitness])


def shares(vote: str, prior: np.ndarray, total: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Rows × classes: the classes' scores as shares."""
    if vote == "log_odds":
        with np.errstate(divide="ignore"):
            logs = np.log(prior) + total
        scores = np.exp(logs - logs.max(axis=1, keepdims=True))
    elif vote == "sum":
        scores = total + _TIE_BREAK * prior
    else:
        # A class with no rule gets an even share, so that "not A" can win a row for B.
        scores = np.full(total.shape, REWARD / len(prior))
        np.divide(total, weight, out=scores, where=weight > 0)
        scores[~weight.any(axis=1)] = 0
        scores += _TIE_BREAK * prior
    return scores / scores.sum(axis=1, keepdims=True)
