"""Adding a rule to the population."""

from typing import NamedTuple

import numpy as np

from xcsnb.compiled.bits import lowest_bit, popcount
from xcsnb.compiled.lanes import byte_at, common_bytes
from xcsnb.engine.deletion import add_copies
from xcsnb.engine.population import (
    CLOCK,
    ERROR,
    EXPERIENCE,
    FITNESS,
    NONE,
    PREDICTION,
    SET_SIZE,
    STAMP,
    TOTAL_FITNESS,
    cell,
    find,
    occupy,
    record,
)
from xcsnb.engine.signatures import fetch, sign
from xcsnb.engine.state import State
from xcsnb.engine.step import step

_FULL = -(1 << 40)  # lower than any group with room can score


class Estimates(NamedTuple):
    """The numbers that a new rule starts with."""

    prediction: float
    error: float
    fitness: float
    set_size: float


@step
def insert(state: State, genes: np.ndarray, action: int, start: Estimates, n_groups: int) -> None:
    """Add one micro-classifier, near the action set that fills `n_groups` groups."""
    population, scratch = state.population, state.scratch
    slot = find(population, genes, action)
    if slot == NONE:
        group = _home(state, n_groups)
        slot = 8 * group + lowest_bit(~byte_at(population.occupied, group))
        fetch(state.matches.signatures[slot])
        fetch(population.genes[slot])
        sign(state.layout, state.rows.sets, genes, scratch.signature)
        occupy(population, slot, genes, action)
        scratch.reach[0] = max(scratch.reach[0], (slot >> 9) + 1)
        population.numbers[cell(PREDICTION, slot)] = start.prediction
        population.numbers[cell(ERROR, slot)] = start.error
        population.numbers[cell(FITNESS, slot)] = start.fitness
        population.numbers[cell(SET_SIZE, slot)] = start.set_size
        population.numbers[cell(EXPERIENCE, slot)] = 0
        population.numbers[cell(STAMP, slot)] = population.totals[CLOCK]
        population.totals[TOTAL_FITNESS] += population.numbers[cell(FITNESS, slot)]
        record(state.matches, slot, scratch.signature)
    add_copies(population, state.settings, slot, 1.0)


@step
def _home(state: State, n_groups: int) -> int:
    """A group with room: the one in which the action set most outnumbers other rules, if it does.

    Failing that, an empty one. The choice changes only how full the vectors are.
    """
    occupied, best = state.population.occupied, _FULL
    for place in range(n_groups):
        group = state.scratch.groups[place]
        tenants = popcount(byte_at(occupied, group))
        lead = 2 * popcount(byte_at(state.scratch.members, group)) - tenants
        best = max(best, (lead << 32) + np.int64(group) + _FULL * 2 * (tenants >> 3))
    if best < 0:
        for stretch in range(len(occupied) // 8):
            first_empty = lowest_bit(~common_bytes(occupied, stretch, occupied))
            if first_empty < 64:
                return 64 * stretch + first_empty
    if best > _FULL:
        return best & 0xFFFFFFFF
    word = len(occupied) - 1
    while popcount(occupied[word]) == 64:
        word -= 1
    return 8 * word + (lowest_bit(~occupied[word]) >> 3)
