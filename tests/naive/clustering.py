"""Slow, obvious twins of xcsnb.clustering: Python sets, and every possibility tried."""

from itertools import combinations, permutations

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import chi2_contingency


def as_sets(signatures):
    return [frozenset(np.flatnonzero(signature)) for signature in signatures]


def similarity(a, b):
    return len(a & b) / len(a | b) if a | b else 1.0


def set_distance(first, second):
    small, large = sorted([first, second], key=len)
    if not large:
        return 0.0
    shared = max(sum(map(similarity, small, chosen)) for chosen in permutations(large, len(small)))
    return 1 - shared / (len(small) + len(large) - shared)


def compact(rules, X, y):
    """CRA by asking the rule set itself for its predictions, once for every prefix."""
    two = len(rules.classes) == 2
    order = sorted(range(len(rules)), key=lambda rule: -rules.stats["numerosity"][rule])
    rules = rules.take([rule for rule in order if two or not rules.denies[rule]])
    right = [0]
    for count in range(1, len(rules) + 1):
        prefix = rules.take(slice(count))
        right.append(((prefix.predict(X) == y) & prefix.matched(X)).sum())
    enough = next(count for count, value in enumerate(right) if value >= right[-1])
    useful = [rule for rule in range(enough) if right[rule + 1] > right[rule]]

    matches, said = as_sets(rules.signatures(X)), rules.to_frame()["then"]
    remaining, taken = set(range(len(y))), []
    while useful:
        credit = {r: sum(str(y[row]) == said[r] for row in matches[r] & remaining) for r in useful}
        best = max(useful, key=credit.get)
        if not credit[best]:
            break
        taken.append(best)
        remaining -= matches[best]
    return rules.take(taken)


def rock(sets, n_clusters, threshold):
    near = [{j for j, b in enumerate(sets) if similarity(a, b) >= threshold} for a in sets]
    exponent = 1 + 2 * (1 - threshold) / (1 + threshold)

    def goodness(pair):
        links = sum(len(near[i] & near[j]) for i in pair[0] for j in pair[1])
        a, b, both = (round(n**exponent, 6) for n in (*map(len, pair), len(pair[0] + pair[1])))
        return links / (both - (a + b))

    return _agglomerate(len(sets), goodness, lambda best, count: best > 0 and count > n_clusters)


def average_linkage(sets, cut):
    def closeness(pair):
        return np.mean([similarity(sets[i], sets[j]) for i in pair[0] for j in pair[1]])

    return _agglomerate(len(sets), closeness, lambda best, count: 1 - best <= cut)


def _agglomerate(count, merit, goes_on):
    clusters = [[i] for i in range(count)]
    while len(clusters) > 1:
        best = max(combinations(clusters, 2), key=merit)
        if not goes_on(merit(best), len(clusters)):
            break
        clusters.remove(best[1])
        best[0].extend(best[1])
    return {frozenset(cluster) for cluster in clusters}


def evidence(test, others, passes, members):
    """Yates's χ² of a test among the rows that pass the others, if it favours the class."""
    among = passes[list(others)].all(axis=0)
    table = [[(among & (passes[test] == p) & (members == m)).sum() for m in (1, 0)] for p in (1, 0)]
    (a, b), (c, d) = table
    return chi2_contingency(table).statistic if a * d > b * c else 0.0


def picks(matches, merit, members, n_picks, damping, least_gain):
    """Forward selection, by solving a ridge regression afresh for every rule at every turn."""
    inputs, target = matches.T - matches.mean(axis=1), members - members.mean()
    ridges = damping * (inputs**2).sum(axis=0) + 1

    def solve(rules):
        own = inputs[:, rules]
        weights = np.linalg.solve(own.T @ own + np.diag(ridges[rules]), own.T @ target)
        return target @ (target - own @ weights), weights

    taken = []
    while len(taken) < n_picks:
        error, gains = solve(taken)[0], np.zeros(len(merit))
        for rule in set(range(len(merit))) - set(taken):
            left, weights = solve([*taken, rule])
            gains[rule] = (error - left) * merit[rule] * np.sign(weights[-1])
        if gains.max() <= least_gain * error / len(members):
            break
        taken.append(gains.argmax())
    return taken


def log_loss(starts, weights, matches, action, labels):
    scores = starts[:, None] + (np.eye(len(starts))[action].T * weights) @ matches
    return -(scores - logsumexp(scores, axis=0))[labels, np.arange(len(labels))].sum()


def best_weights(matches, action, labels, ridge):
    def penalised(values):
        starts, weights = np.split(values, [labels.max() + 1])
        return log_loss(starts, weights, matches, action, labels) + ridge * weights @ weights / 2

    return minimize(penalised, np.zeros(labels.max() + 1 + len(action))).x[labels.max() + 1 :]


def best_points(matches, action, members, ridge, lasso, step=0.01):
    """Proximal gradient descent: a step down the smooth part, then the lasso's pull towards 0."""
    own = np.arange(len(members))[:, None] == action
    starts, points = np.zeros((len(members), 1)), np.zeros(own.shape)
    for _ in range(5000):
        scores = starts + points @ matches
        errors = np.exp(scores - logsumexp(scores, axis=0)) - members
        starts -= step * errors.sum(axis=1, keepdims=True)
        points -= step * (errors @ matches.T + ridge * points)
        points = np.where(own, points.clip(0), points - points.clip(-step * lasso, step * lasso))
    return points
