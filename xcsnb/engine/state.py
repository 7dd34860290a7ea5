"""Everything that a trial reads or changes, as one value."""

from typing import NamedTuple

import numpy as np

from xcsnb.compiled.lanes import aligned_zeros
from xcsnb.engine.genes import Layout
from xcsnb.engine.population import Matches, Population
from xcsnb.engine.settings import Settings
from xcsnb.engine.signatures import RowSets


class Rows(NamedTuple):
    """The training rows in view."""

    points: np.ndarray
    labels: np.ndarray
    sets: RowSets


class Scratch(NamedTuple):
    """Working space, so that a trial allocates nothing."""

    members: np.ndarray  # the action set [A]: its slots, as bits
    groups: np.ndarray  # the groups that hold a member
    rates: np.ndarray  # eight numbers for each of those groups
    weights: np.ndarray  # likewise
    wheel: np.ndarray
    offspring: np.ndarray
    tested: np.ndarray  # a list of columns
    signature: np.ndarray
    reach: np.ndarray  # one number: no rule lies past this many stretches of 512 slots


class State(NamedTuple):
    settings: Settings
    layout: Layout
    population: Population
    rows: Rows
    matches: Matches
    scratch: Scratch
    rng: np.ndarray


def new_scratch(population: Population, n_rows: int) -> Scratch:
    slots, n_genes = population.genes.shape
    members = aligned_zeros((slots // 64,), np.uint64)
    return Scratch(
        members,
        groups=np.zeros(slots // 8 + 8, np.uint32),
        rates=aligned_zeros((slots,)),
        weights=aligned_zeros((slots,)),
        wheel=aligned_zeros((slots // 8 + 8,)),
        offspring=np.zeros((2, n_genes), np.int16),
        tested=np.zeros(n_genes + 1, np.uint32),
        signature=aligned_zeros((-(-n_rows // 512) * 8,), np.uint64),
        reach=np.array([np.flatnonzero(population.occupied).max(initial=0) // 8 + 1]),
    )
