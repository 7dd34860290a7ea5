"""A rule's signature: the training rows that it matches, as bits, computed once at its birth.

Every test that a gene can state has its passing rows stored ready, so a signature is the AND of
a few stored sets. A missing value is in all of its column's sets, or in none.
"""

from typing import NamedTuple

import numpy as np

from xcsnb.compiled import kernel
from xcsnb.compiled.bits import ONE, lowest_bit, pack, popcount
from xcsnb.compiled.lanes import aligned, common_bits, load, prefetch, store
from xcsnb.engine.genes import ENUMERATION, INTERVAL, TOP, Layout, differences
from xcsnb.engine.step import step

_EVERY, _NO_ROW, _MEASURED = range(3)
_SUPPORT_ROWS = 1024
_FETCHED = 256  # bytes: the processor sees for itself that the rest of a longer set is wanted


class RowSets(NamedTuple):
    """Sets of rows: every row, none, each column's measured rows, then one for each entry.

    An entry is a value of a column. Its set is the rows at or above it, or for a category the rows
    that have it. Flipping the column's measured rows in that set gives the opposite test's.
    """

    sets: np.ndarray  # float32 only so that vectors can load it
    levels: np.ndarray  # column -> the values that occur, as bits
    entries: np.ndarray  # column, word of `levels` -> the entry of the word's first value


def row_sets(layout: Layout, points: np.ndarray, gaps_pass: bool = True) -> RowSets:
    levels = np.zeros((len(layout.kind), TOP // 64 + 1), np.uint64)
    entries = np.empty(levels.shape, np.uint32)
    n_sets = _find_levels(points, levels, entries)
    rows = RowSets(aligned((n_sets, -(-len(points) // 256) * 8), np.float32), levels, entries)
    _fill(layout, points, rows, gaps_pass)
    return rows


@kernel
def _find_levels(points: np.ndarray, levels: np.ndarray, entries: np.ndarray) -> int:
    """Give each level that occurs an entry, and each column one more, for those that do not."""
    count = _MEASURED + len(levels)
    for column in range(len(levels)):
        for row in range(len(points)):
            if not np.isnan(points[row, column]):
                level = int(points[row, column])
                levels[column, level >> 6] |= ONE << np.uint64(level & 63)
        for word in range(levels.shape[1]):
            entries[column, word] = count
            count += popcount(levels[column, word])
        count += 1
    return count


@kernel
def _fill(layout: Layout, points: np.ndarray, rows: RowSets, gaps_pass: bool) -> None:
    """A column at a time, since all the sets together outgrow the processor's cache."""
    sets = rows.sets.view(np.uint64)
    words, n_words, width = sets.reshape(-1), sets.shape[1], sets.shape[1] // 4
    words[: (_MEASURED + len(layout.kind)) * n_words] = 0
    for row in range(len(points)):
        sets[_EVERY, row >> 6] |= ONE << np.uint64(row & 63)
    for column in range(len(layout.kind)):
        first, gaps = _entry(rows, column, 0), _entry(rows, column, TOP + 1)
        words[first * n_words : (gaps + 1) * n_words] = 0
        for row in range(len(points)):
            value, word, bit = points[row, column], np.uint64(row >> 6), ONE << np.uint64(row & 63)
            if not np.isnan(value):
                sets[np.uint64(_entry(rows, column, int(value))), word] |= bit
                sets[_MEASURED + column, word] |= bit
            elif gaps_pass:
                sets[gaps, word] |= bit
        for entry in range(gaps - 1, first - 1, -1):
            joining = entry + 1 if layout.kind[column] == INTERVAL else gaps
            for part in range(width):  # the two share no row, so a flip adds one to the other
                every, own = load(rows.sets, part), load(rows.sets, entry * width + part)
                joined = common_bits(every, own, load(rows.sets, joining * width + part))
                store(rows.sets, entry * width + part, joined)


@step
def _entry(rows: RowSets, column: int, level: int) -> int:
    """The column's first entry at or above a level."""
    at, word = np.uint64(column), np.uint64(level >> 6)
    lower_levels = rows.levels[at, word] & ((ONE << np.uint64(level & 63)) - ONE)
    return int(np.int64(rows.entries[at, word]) + popcount(lower_levels))


@step
def _category_entry(rows: RowSets, column: int, category: int) -> int:
    occurs = rows.levels[np.uint64(column), np.uint64(category >> 6)] >> np.uint64(category & 63)
    return _entry(rows, column, category if occurs & ONE else TOP)


@step
def fetch(array: np.ndarray) -> None:
    """Ask for an array that will soon be read. On a large table a trial mostly waits for memory."""
    for place in range(0, array.size * array.itemsize, 64):
        prefetch(array, place)


@step
def list_tests(layout: Layout, rows: RowSets, genes: np.ndarray, tests: np.ndarray) -> int:
    """For each gene that is not blank, list a set and the set of rows to flip in it."""
    count, size = 0, 4 * rows.sets.shape[1]
    for start in range(0, len(genes), 64):
        bits = differences(genes, layout.blank, start)
        while bits:
            gene, bits = np.uint64(start + lowest_bit(bits)), bits & (bits - ONE)
            column = layout.column[gene]
            kind, offset = layout.kind[np.uint64(column)], np.int64(gene) - layout.first[column]
            if kind == INTERVAL:  # at or above the lower bound, or below the level past the upper
                entry, opposite = _entry(rows, column, genes[gene] + offset), offset
            else:
                opposite = np.int64(kind == ENUMERATION)
                entry = _category_entry(rows, column, offset if opposite else genes[gene])
            tests[np.uint64(2 * count)] = entry
            tests[np.uint64(2 * count + 1)] = _MEASURED + column if opposite else _NO_ROW
            for place in range(0, min(size, _FETCHED), 64):  # faster than `fetch` on a slice
                prefetch(rows.sets, entry * size + place)
            count += 1
    return count


@step
def sign(
    layout: Layout, rows: RowSets, genes: np.ndarray, tests: np.ndarray, signature: np.ndarray
) -> None:
    """Fill in the signature of a condition. `tests` is working space."""
    passing_rows(rows, tests, list_tests(layout, rows, genes, tests), signature)


@step
def passing_rows(rows: RowSets, tests: np.ndarray, count: int, signature: np.ndarray) -> None:
    """The second half of `sign`. Work done between the halves hides the wait for the sets."""
    width = rows.sets.shape[1] // 8
    for part in range(width):
        passing = load(rows.sets, part)
        for test in range(count):
            named = load(rows.sets, np.int64(tests[2 * test]) * width + part)
            flipped = load(rows.sets, np.int64(tests[2 * test + 1]) * width + part)
            passing = common_bits(passing, named, flipped)
        store(signature, part, passing)


@kernel
def _add_support(
    layout: Layout,
    rows: RowSets,
    genes: np.ndarray,
    members: np.ndarray,
    action: np.ndarray,
    counts: np.ndarray,
) -> None:
    tests = np.empty(2 * genes.shape[1], np.uint32)
    signature = np.empty(rows.sets.shape[1] // 2, np.uint64)
    for rule in range(len(genes)):
        sign(layout, rows, genes[rule], tests, signature)
        for word in range(members.shape[1]):
            counts[0, rule] += popcount(signature[word])
            counts[1, rule] += popcount(signature[word] & members[action[rule], word])


def count_support(
    layout: Layout, genes: np.ndarray, action: np.ndarray, points: np.ndarray, labels: np.ndarray
) -> dict[str, np.ndarray]:
    """How many rows each rule matches, if gaps pass, and how many of those are of its class."""
    counts = np.zeros((2, len(genes)), np.int64)
    classes = np.arange(max(action.max(), labels.max()) + 1)[:, None]
    for first in range(0, len(labels), _SUPPORT_ROWS):
        rows = slice(first, first + _SUPPORT_ROWS)
        members = pack(labels[rows] == classes)
        _add_support(layout, row_sets(layout, points[rows]), genes, members, action, counts)
    return {"support": counts[0], "in_class": counts[1]}
