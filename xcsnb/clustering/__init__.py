"""Stable rules: distances between rule sets, and two ways to merge many runs of XCS into one."""

from xcsnb.clustering.choosing import choose
from xcsnb.clustering.classifier import StableRuleClassifier, short_run
from xcsnb.clustering.compaction import compact
from xcsnb.clustering.distances import DISTANCES, match_rules, rule_set_distance, rule_similarity
from xcsnb.clustering.jaccard import as_similarity, set_distance
from xcsnb.clustering.merging import CLUSTERERS, cluster, mean_size, merge, representatives
from xcsnb.clustering.polishing import leading_rules, polish
from xcsnb.clustering.runs import make_runs, pool

# Raise one when a seed stops giving the same rules by that method: stored results are keyed on it.
MERGING_VERSION = 1
POLISHING_VERSION = 4

__all__ = [
    "CLUSTERERS",
    "DISTANCES",
    "MERGING_VERSION",
    "POLISHING_VERSION",
    "StableRuleClassifier",
    "as_similarity",
    "choose",
    "cluster",
    "compact",
    "leading_rules",
    "make_runs",
    "match_rules",
    "mean_size",
    "merge",
    "polish",
    "pool",
    "representatives",
    "rule_set_distance",
    "rule_similarity",
    "set_distance",
    "short_run",
]
