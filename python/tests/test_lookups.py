"""Single pairs, columns of them, and matrices."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hideseek

NUMBERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", ">i4", "O"]
CONTAINERS = [
    *(lambda values, dtype=dtype: np.array(values, dtype) for dtype in NUMBERS),
    list,
    tuple,
    iter,
    pd.Series,
    pl.Series,
    np.ma.array,
    lambda values: list(pa.array(values)),
    lambda values: pd.Series(values, dtype="Int64", index=[9, 8, 7]),
    lambda values: [float(value) for value in values],
    lambda values: list(np.array(values, "f4")),
    lambda values: np.repeat(values, 2)[::2],
    lambda values: np.frombuffer(b"\0" + np.array(values).tobytes(), np.int64, offset=1),
]


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same(table, container):
    distance, ways = table.lookup(container([5, 1, 9]), container([17, 2, 9]))
    assert (distance.tolist(), ways.tolist()) == ([4, 1, 0], [2, 2, 1])
    assert distance.dtype == ways.dtype == np.int64


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (-1, KeyError),
        (1001, KeyError),
        (2**32 + 5, KeyError),
        (2**63 + 5, KeyError),
        (2**64 + 5, KeyError),
        (5.5, ValueError),
        (np.nan, ValueError),
        (np.inf, ValueError),
        (2.0**53, ValueError),
        (np.float32(2**24 + 1), ValueError),
        (np.float16(2049), ValueError),
        (Decimal("5.000000000000000000001"), ValueError),
        (None, TypeError),
        (pd.NA, TypeError),
    ],
)
def test_nothing_wraps_or_is_rounded(table, bad, error):
    for values in [[5, bad], np.array([bad, bad]), np.array([5, bad], dtype=object)]:
        values[0] = 5
        with pytest.raises(error, match=re.escape("targets[1]")):
            table.lookup(5, values)
    with pytest.raises(error):
        table.get(bad, 5)
    with pytest.raises(error):
        table.matrix([bad], [5])


@pytest.mark.parametrize(
    "values",
    [
        [5, True],
        {5: 17},
        np.array([True, False]),
        np.array([5], "datetime64[ns]"),
        np.ma.array([5, 6], mask=[0, 1]),
        pd.Series([5, None], dtype="Int64"),
        pl.Series([5, None]),
        np.array([2**24 + 1], "f4"),
    ],
)
def test_what_only_looks_like_a_node_is_refused(table, values):
    with pytest.raises((TypeError, ValueError), match="sources"):
        table.lookup(values, 5)


def test_shapes_broadcast(table):
    grid = table.lookup(np.arange(30)[:, None], np.arange(40))
    assert np.array_equal(grid.distance, table.matrix(range(30), range(40)))
    assert np.array_equal(grid.ways, table.matrix(range(30), range(40), "ways"))
    assert table.lookup(5, 17).distance.shape == ()
    assert table.lookup([], []).ways.shape == (0,)
    with pytest.raises(KeyError, match=re.escape("sources[1, 0]")):
        table.lookup([[1], [-1]], [1, 2, 3])
    with pytest.raises(ValueError, match="broadcast"):
        table.lookup([1, 2], [1, 2, 3])


@pytest.mark.parametrize("threads", [1, 3])
def test_long_columns_agree_with_single_pairs(table, threads):
    n, k = np.random.default_rng(1).integers(0, 1001, (2, 200_001))
    distance, ways = table.lookup(n, k, threads=threads)
    assert np.array_equal(distance, table.matrix(threads=threads)[n, k])
    assert all(table.get(n[at], k[at]) == (distance[at], ways[at]) for at in range(0, len(n), 1000))
    n[[70_000, 190_000]] = -1
    with pytest.raises(KeyError, match=re.escape("sources[70000]")):
        table.lookup(n, k, threads=threads)


def test_unreachable_pairs():
    whole = hideseek.build("whole.table", graph=([1], [2]), directed=True)
    assert whole.get(2, 1) == (None, 0)
    assert [it.tolist() for it in whole.lookup([1, 2], [2, 1])] == [[1, np.inf], [1, 0]]
    assert whole.matrix().tolist() == [[0, 1], [np.inf, 0]]
    for reachable in [whole.lookup(1, 2).distance, whole.matrix(1), whole.sample(2)["distance"]]:
        assert reachable.dtype == np.float64
    assert whole.stats()["distance"].tolist() == [0, 1, np.inf]
    assert whole.stats("source", targets=1)["max_distance"].tolist() == [0, np.inf]
    for marker, kind in [(-1, "i"), (2**40, "i"), (1e9, "i"), (0.5, "f"), (np.inf, "f")]:
        column = whole.lookup([1, 2], 1, unreachable=marker).distance
        for marked in [column, whole.matrix(unreachable=marker)[:, 0]]:
            assert (marked.tolist(), marked.dtype.kind) == ([0, marker], kind)
    with pytest.raises(ValueError, match="int64"):
        whole.lookup(1, 2, unreachable=2**63)
    decimal = hideseek.build("decimal.table", graph=([1], [2], [0.5]), directed=True, counts=False)
    assert (decimal.get(1, 2), decimal.get(2, 1)) == ((0.5, None), (None, None))
    assert decimal.lookup([1, 2], [2, 1]).distance.tolist() == [0.5, np.inf]
    assert decimal.lookup(1, 2).ways is None
    assert decimal.matrix().tolist() == [[0, 0.5], [np.inf, 0]]
    with pytest.raises(ValueError, match="counts=False"):
        decimal.matrix(field="ways")


def test_a_distance_that_a_float_would_round_asks_for_a_marker():
    far = hideseek.build("far.table", graph=([1], [2], [2**53 + 1]), directed=True)
    for call in [lambda: far.lookup(1, 2), far.matrix, lambda: far.sample(3)]:
        with pytest.raises(ValueError, match="unreachable=-1"):
            call()
    assert far.lookup(1, 2, unreachable=-1).distance.tolist() == 2**53 + 1
    assert far.stats()["distance"].tolist() == [0, 2**53 + 1, np.inf]


def test_ways_beyond_63_bits_stay_exact():
    # Each of 63 diamonds in a row doubles the ways.
    steps = [(0, 1), (0, 2), (1, 3), (2, 3)]
    edges = [(3 * at + a, 3 * at + b) for at in range(63) for a, b in steps]
    chain = hideseek.build("chain.table", graph=tuple(zip(*edges)), directed=True)
    assert chain.get(0, 189).ways == 2**63
    assert chain.lookup([0], [189]).ways.tolist() == [2**63]
    assert chain.matrix(0, 189, "ways").tolist() == [[2**63]]


def test_text_names(ferries):
    names = ["Great Oak", "Alder"]
    for values in [names, np.array(names), pd.Series(names, dtype="category"), pl.Series(names)]:
        assert ferries.lookup("Alder", values).distance.tolist() == [14.5, 0]
    assert ferries.matrix("Alder", names).tolist() == [[14.5, 0]]
    assert ferries.sources[:3].tolist() == ["Alder", "Birch", "Cedar"]
    with pytest.raises(KeyError, match=r"targets\[1\].*Atlantis"):
        ferries.lookup("Alder", ["Elm", "Atlantis"])


def test_only_stored_pairs_are_answered():
    few = hideseek.build("few.table", max=100, sources=[9, 5], targets=range(10, 20))
    assert (few.sources.tolist(), few.targets.tolist()) == ([9, 5], list(range(10, 20)))
    assert few.matrix()[1, 7] == 4
    with pytest.raises(KeyError, match=r"sources\[1\].*sources="):
        few.lookup([5, 6], 17)
    with pytest.raises(KeyError):
        few.get(5, 9)
    with pytest.raises(KeyError):
        few.matrix(targets=range(-1, 12))


def test_what_would_not_fit_in_memory_is_refused():
    large = hideseek.build("large.table", max=10**6, moves="x+1", ceiling=10**6)
    with pytest.raises(MemoryError, match="narrow it with sources= and targets="):
        large.matrix()
    with pytest.raises(MemoryError, match="fewer pairs"):
        large.lookup(large.sources[:, None], large.targets)
