"""Deletion: crowded niches, and experienced rules of low fitness, lose a copy most often.

Every vote depends on the population's mean fitness, so all of them change at every trial. Instead
of recomputing them, each group keeps a ceiling: its votes under a slightly higher mean. Drawing by
the ceilings and accepting with the chance vote ÷ ceiling gives exactly the votes' distribution.
"""

from typing import Any

import numpy as np

from xcsnb.compiled.lanes import greater, store, total, where
from xcsnb.compiled.random import uniform
from xcsnb.engine.population import (
    EXPERIENCE,
    FITNESS,
    NONE,
    NUMEROSITY,
    SET_SIZE,
    SIZE,
    TOTAL_FITNESS,
    VOTED_FITNESS,
    Population,
    cell,
    read,
    vacate,
)
from xcsnb.engine.settings import Settings
from xcsnb.engine.state import State
from xcsnb.engine.step import step
from xcsnb.engine.wheel import build_wheel, pick_of_eight, spin

LEAST_FITNESS = 1e-20
_HEADROOM = 1.04
_NOT_BUILT = -1.0  # unlike 0, no mean fitness can equal it


@step
def votes(population: Population, settings: Settings, group: int, mean_fitness: float) -> Any:
    """as·num, times F̄ ÷ (F ÷ num) for an experienced rule whose F ÷ num is under δ·F̄."""
    copies = read(population, NUMEROSITY, group)
    lag = copies * mean_fitness / greater(read(population, FITNESS, group), LEAST_FITNESS)
    experienced = read(population, EXPERIENCE, group) > settings.deletion_threshold
    weak = experienced & (lag * settings.deletion_fraction > 1)
    return read(population, SET_SIZE, group) * copies * where(weak, lag, 1)


@step
def update_ceiling(population: Population, settings: Settings, group: int) -> None:
    mean_fitness = population.totals[VOTED_FITNESS]
    population.votes[np.uint64(group)] = total(votes(population, settings, group, mean_fitness))


@step
def add_copies(population: Population, settings: Settings, slot: int, copies: float) -> None:
    population.numbers[cell(NUMEROSITY, slot)] += copies
    population.totals[SIZE] += copies
    update_ceiling(population, settings, slot >> 3)


@step
def _mean_fitness(population: Population, settings: Settings, n_groups: int) -> float:
    """F̄, after renewing the ceilings if it has left the band that they allow for."""
    totals = population.totals
    mean_fitness = totals[TOTAL_FITNESS] / totals[SIZE]
    if not mean_fitness <= totals[VOTED_FITNESS] <= mean_fitness * _HEADROOM**2:
        totals[TOTAL_FITNESS] = LEAST_FITNESS  # a fresh sum sheds the rounding errors
        for slot in range(8 * n_groups):
            totals[TOTAL_FITNESS] += population.numbers[cell(FITNESS, slot)]
        mean_fitness = totals[TOTAL_FITNESS] / totals[SIZE]
        totals[VOTED_FITNESS] = mean_fitness * _HEADROOM
        for group in range(n_groups):
            update_ceiling(population, settings, group)
    return mean_fitness


@step
def delete_excess(state: State) -> None:
    """Delete micro-classifiers until the population fits."""
    population, settings, scratch = state.population, state.settings, state.scratch
    n_blocks, built_for = scratch.reach[0], _NOT_BUILT
    while population.totals[SIZE] > settings.population_size:
        mean_fitness = _mean_fitness(population, settings, 64 * n_blocks)
        if built_for != population.totals[VOTED_FITNESS]:
            build_wheel(population.votes, n_blocks, scratch.wheel)
            built_for = population.totals[VOTED_FITNESS]
        group = spin(population.votes, n_blocks, scratch.wheel, state.rng)
        if group == NONE:
            built_for = _NOT_BUILT
            continue
        store(scratch.rates, 0, votes(population, settings, group, mean_fitness))
        lane, _ = pick_of_eight(scratch.rates, 0, 1, uniform(state.rng) * population.votes[group])
        if lane < 8:
            slot = 8 * group + lane
            if population.numbers[cell(NUMEROSITY, slot)] > 1:
                add_copies(population, settings, slot, -1.0)
            else:
                vacate(population, slot)
                update_ceiling(population, settings, group)
