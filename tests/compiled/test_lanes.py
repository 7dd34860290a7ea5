import numba
import numpy as np
import pytest

from xcsnb.compiled import lanes
from xcsnb.compiled.bits import pack, unpack
from xcsnb.compiled.lanes import as_bits, greater, greatest, load, magnitude, store, total, where


def test_lanes_compute_what_numpy_does():
    @numba.njit
    def compute(values, out):
        a, b = load(values, 0), load(values, 1)
        store(out, 0, where((a < b) & (a > -1), magnitude(a - b) / b, 2 * greater(a, 0.5) + b))
        return total(a), greatest(a), as_bits(a < b)

    values, out = np.random.default_rng(0).normal(size=16).astype(np.float32), np.zeros(8, "f4")
    a, b = values[:8], values[8:]
    summed, highest, bits = compute(values, out)
    expected = np.where((a < b) & (a > -1), abs(a - b) / b, 2 * np.maximum(a, 0.5) + b)
    np.testing.assert_array_equal(out, expected)
    assert summed == ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7]))
    assert (highest, bits) == (a.max(), pack(a < b)[0])


def test_bytes_of_words():
    octets = np.random.default_rng(0).integers(3, size=128).astype(np.uint8)
    others = octets[::-1].copy()
    read = numba.njit(lambda a, b: (lanes.common_bytes(a, 1, b), lanes.byte_at(a, 77)))
    expected = pack((octets & others)[64:] != 0)[0], octets[77]
    assert read(octets.view(np.uint64), others.view(np.uint64)) == expected


def test_bounds_checks_see_vector_loads():
    checked = numba.njit(lambda values, group: total(load(values, group)), boundscheck=True)
    assert checked(np.ones(20, np.float32), 1) == 8
    with pytest.raises(IndexError):
        checked(np.ones(20, np.float32), 2)


@pytest.mark.parametrize("count", [1, 63, 64, 65, 200])
def test_packing_round_trips(count):
    flags = np.random.default_rng(count).random((3, count)) < 0.5
    np.testing.assert_array_equal(unpack(pack(flags), count), flags)
    assert np.bitwise_count(pack(flags)).sum() == flags.sum()
