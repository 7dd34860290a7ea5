"""The population [P]: macro-classifiers in numbered slots, eight slots to a group.

A group is what one vector instruction handles, and one byte of any set of slots.
"""

from typing import Any, NamedTuple

import numpy as np

from xcsnb.compiled.bits import ONE, lowest_bit, popcount
from xcsnb.compiled.lanes import aligned_zeros, load, store
from xcsnb.engine.step import step

NONE = -1
# A classifier's numbers: p, ε, exp, num (0 in a free slot), F, as and ts.
PREDICTION, ERROR, EXPERIENCE, NUMEROSITY, FITNESS, SET_SIZE, STAMP = range(7)
# The population's: Σ num, Σ F, the mean F that the votes assume, and the time.
SIZE, TOTAL_FITNESS, VOTED_FITNESS, CLOCK = range(4)


class Population(NamedTuple):
    genes: np.ndarray  # slot -> condition
    action: np.ndarray
    numbers: np.ndarray  # group by group, so that a group's numbers share four cache lines
    votes: np.ndarray  # group -> a ceiling on its deletion votes
    totals: np.ndarray
    of_class: np.ndarray  # class -> its slots, as bits
    occupied: np.ndarray  # the slots in use, as bits
    buckets: np.ndarray  # hash of a rule -> the first slot with that hash
    next_in_bucket: np.ndarray


class Matches(NamedTuple):
    """Which slot matches which training row, kept both ways round."""

    signatures: np.ndarray  # slot -> rows, as bits
    by_row: np.ndarray  # row -> slots, as bits; a free slot's bits mean nothing
    changed: np.ndarray  # working space for a list of rows


def slot_count(population_size: int) -> int:
    """Spare slots let the rules of a niche sit together, which fills the vectors."""
    return -(-(population_size * 5 // 4 + 4) // 512) * 512


def new_population(population_size: int, n_genes: int, n_classes: int) -> Population:
    slots = slot_count(population_size)
    return Population(
        genes=np.zeros((slots, n_genes), np.int16),
        action=np.zeros(slots, np.int32),
        numbers=aligned_zeros((8 * slots,)),
        votes=aligned_zeros((slots // 8,)),
        totals=np.zeros(4),
        of_class=aligned_zeros((n_classes, slots // 64), np.uint64),
        occupied=aligned_zeros((slots // 64,), np.uint64),
        buckets=np.full(2 ** (2 * slots).bit_length(), NONE, np.int32),
        next_in_bucket=np.full(slots, NONE, np.int32),
    )


def new_matches(slots: int, n_rows: int) -> Matches:
    # One more cache line a row, or a slot's bits would all fall in a few cache sets.
    by_row = aligned_zeros((n_rows, (slots // 512 | 1) * 8), np.uint64)
    signatures = aligned_zeros((slots, -(-n_rows // 64)), np.uint64)
    return Matches(signatures, by_row, np.empty(n_rows + 8, np.uint32))


def by_slot(population: Population, number: int) -> np.ndarray:
    """A copy of one of the numbers, for every slot."""
    return population.numbers.reshape(-1, 8, 8)[:, number].flatten()


@step
def cell(number: int, slot: Any) -> Any:
    """Where one of a slot's numbers lies in `Population.numbers`."""
    return np.uint64(64 * (slot >> 3) + 8 * number + (slot & 7))


@step
def read(population: Population, number: int, group: int) -> Any:
    return load(population.numbers, 8 * np.int64(group) + number)


@step
def write(population: Population, number: int, group: int, values: Any) -> None:
    store(population.numbers, 8 * np.int64(group) + number, values)


@step
def flip(slots: np.ndarray, slot: int) -> None:
    slots[np.uint64(slot >> 6)] ^= ONE << np.uint64(slot & 63)


@step
def _bucket(population: Population, genes: np.ndarray, action: int) -> np.uint64:
    digest = np.uint32(action)
    for gene in range(len(genes)):
        weight = np.uint32(np.uint32(2 * gene + 1) * np.uint32(0x9E3779B1))
        digest = np.uint32(digest + np.uint32(genes[gene]) * (weight ^ (weight >> np.uint32(15))))
    mixed = (np.uint64(digest) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
    return mixed & np.uint64(len(population.buckets) - 1)


@step
def find(population: Population, genes: np.ndarray, action: int) -> int:
    """The slot that holds this very rule, or NONE."""
    slot = np.int64(population.buckets[_bucket(population, genes, action)])
    while slot != NONE:
        differences = population.action[slot] ^ action
        for gene in range(len(genes)):
            differences |= population.genes[slot, gene] ^ genes[gene]
        if not differences:
            break
        slot = population.next_in_bucket[slot]
    return int(slot)


@step
def occupy(population: Population, slot: int, genes: np.ndarray, action: int) -> None:
    """Put a new rule in a free slot. Its numbers are the caller's to set."""
    flip(population.occupied, slot)
    flip(population.of_class[action], slot)
    population.action[slot] = action
    for gene in range(len(genes)):
        population.genes[slot, gene] = genes[gene]
    bucket = _bucket(population, genes, action)
    population.next_in_bucket[slot] = population.buckets[bucket]
    population.buckets[bucket] = slot


@step
def vacate(population: Population, slot: int) -> None:
    """Remove a macro-classifier with all its copies."""
    action = population.action[slot]
    population.totals[SIZE] -= population.numbers[cell(NUMEROSITY, slot)]
    population.totals[TOTAL_FITNESS] -= population.numbers[cell(FITNESS, slot)]
    population.numbers[cell(NUMEROSITY, slot)] = population.numbers[cell(FITNESS, slot)] = 0
    flip(population.occupied, slot)
    flip(population.of_class[action], slot)
    bucket = _bucket(population, population.genes[slot], action)
    before = population.buckets[bucket]
    if before == slot:
        population.buckets[bucket] = population.next_in_bucket[slot]
    else:
        while population.next_in_bucket[before] != slot:
            before = population.next_in_bucket[before]
        population.next_in_bucket[before] = population.next_in_bucket[slot]


@step
def turn(matches: Matches, stretch: int, tiles: np.ndarray) -> None:
    """Copy the signatures of 512 slots into `by_row`, where they fill a cache line of each row."""
    width = np.uint64(matches.signatures.shape[1])
    for word in range(8):
        tile, first = tiles[word], 64 * (8 * stretch + word)
        for slot in range(np.uint64(64)):
            for part in range(width):
                tile[slot * width + part] = matches.signatures[np.uint64(first) + slot, part]
        _transpose(tile, width)
    for row in range(np.uint64(len(matches.by_row))):
        turned = (row & np.uint64(63)) * width + (row >> np.uint64(6))
        for word in range(8):
            matches.by_row[row, np.uint64(8 * stretch + word)] = tiles[word, turned]


@step
def _transpose(tile: np.ndarray, width: np.uint64) -> None:
    """Transpose `width` squares of 64 × 64 bits, which lie side by side."""
    shift, mask = np.uint64(32), np.uint64(2**32 - 1)
    while shift:  # swap the two off-diagonal quarters of ever smaller squares
        span = shift * width
        for start in range(np.uint64(0), np.uint64(64) * width, span + span):
            upper, lower = tile[start : start + span], tile[start + span : start + span + span]
            for place in range(span):
                swapped = ((upper[place] >> shift) ^ lower[place]) & mask
                upper[place] ^= swapped << shift
                lower[place] ^= swapped
        shift >>= ONE
        mask ^= mask << shift


@step
def record(matches: Matches, slot: int, signature: np.ndarray) -> None:
    """Store a slot's signature, flipping only the bits in which its last tenant's differs."""
    count = 0
    for word in range(matches.signatures.shape[1]):
        changed = matches.signatures[slot, word] ^ signature[word]
        matches.signatures[slot, word] = signature[word]
        place, count = count, count + popcount(changed)
        while True:  # eight at a time, overshooting, so that the branch is easy to predict
            for offset in range(8):
                matches.changed[np.uint64(place + offset)] = 64 * word + lowest_bit(changed)
                changed &= changed - ONE
            place += 8
            if not changed:
                break
    # With no branch between them, the flips wait for memory together.
    column, bit = np.uint64(slot >> 6), ONE << np.uint64(slot & 63)
    for place in range(count):
        matches.by_row[matches.changed[place], column] ^= bit
