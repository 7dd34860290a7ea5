"""Choosing two parents from the action set."""

import numpy as np

from xcsnb.compiled.bits import lowest_bit
from xcsnb.compiled.lanes import as_bits, filled, greater, greatest, load, store
from xcsnb.compiled.random import uniform
from xcsnb.engine.deletion import LEAST_FITNESS
from xcsnb.engine.genes import power
from xcsnb.engine.performance import membership
from xcsnb.engine.population import FITNESS, NONE, NUMEROSITY, cell, read
from xcsnb.engine.signatures import fetch
from xcsnb.engine.state import Scratch, State
from xcsnb.engine.step import step
from xcsnb.engine.wheel import build_wheel, spin


@step
def select_parents(state: State, n_groups: int) -> tuple[int, int]:
    if state.settings.tournament_size > 0:
        return two_tournaments(state, n_groups)
    scratch, n_blocks = state.scratch, (n_groups + 7) // 8
    for place in range(n_groups):
        group = scratch.groups[place]
        fitness = greater(read(state.population, FITNESS, group), LEAST_FITNESS)
        store(scratch.weights, place, fitness * membership(scratch, group))
    for place in range(n_groups, 8 * n_blocks):
        store(scratch.weights, place, filled(0))
    build_wheel(scratch.weights, n_blocks, scratch.wheel)
    return _roulette(state, n_blocks), _roulette(state, n_blocks)


@step
def _slot_at(scratch: Scratch, position: int) -> int:
    return int(8 * np.int64(scratch.groups[position >> 3]) + (position & 7))


@step
def _roulette(state: State, n_blocks: int) -> int:
    while True:
        position = spin(state.scratch.weights, n_blocks, state.scratch.wheel, state.rng)
        if position != NONE:
            return _slot_at(state.scratch, position)


@step
def two_tournaments(state: State, n_groups: int) -> tuple[int, int]:
    """Each micro-classifier enters with chance τ, and the one with the highest F ÷ num wins.

    So it is enough to go down the ranking until each tournament has had an entrant.
    """
    population, scratch, share = state.population, state.scratch, state.settings.tournament_size
    mother = father = position = int(np.int64(NONE))
    while mother == NONE or father == NONE:
        if position == NONE:  # at the start, and after a round in which nobody entered
            _weigh_micro_classifiers(state, n_groups)
        position = _highest(scratch.weights, n_groups)
        if position != NONE:
            slot, scratch.weights[position] = _slot_at(scratch, position), 0
            fetch(population.genes[slot])
            none_enters = power(1 - share, int(population.numbers[cell(NUMEROSITY, slot)]))
            mother = slot if (mother == NONE) & (uniform(state.rng) >= none_enters) else mother
            father = slot if (father == NONE) & (uniform(state.rng) >= none_enters) else father
    return int(mother), int(father)


@step
def fittest(state: State, n_groups: int) -> int:
    _weigh_micro_classifiers(state, n_groups)
    return _slot_at(state.scratch, _highest(state.scratch.weights, n_groups))


@step
def _weigh_micro_classifiers(state: State, n_groups: int) -> None:
    for place in range(n_groups):
        group = state.scratch.groups[place]
        fitness = greater(read(state.population, FITNESS, group), LEAST_FITNESS)
        copies = greater(read(state.population, NUMEROSITY, group), 1)
        store(state.scratch.weights, place, membership(state.scratch, group) * fitness / copies)


@step
def _highest(weights: np.ndarray, n_groups: int) -> int:
    """The first position of the highest weight, or NONE if all are zero."""
    highest = filled(0)
    for place in range(n_groups):
        highest = greater(highest, load(weights, place))
    top = greatest(highest)
    if top > 0:
        for place in range(n_groups):
            lanes = as_bits(load(weights, place) < top) ^ np.uint64(255)
            if lanes:
                return 8 * place + lowest_bit(lanes)
    return NONE
