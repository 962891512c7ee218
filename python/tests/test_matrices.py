"""A matrix is scanned or looked up by its shape, and must not show which."""

import numpy as np
import pytest

import hideseek

TABLES = [
    {"max": 1500},
    {"max": 1500, "moves": "x-1,x+1,x/2"},
    {"generate": "kron:10"},
    {"generate": "roads:35", "layout": "tiles"},
    {"generate": "roads:35", "layout": "labels"},
    {"generate": "roads:35", "layout": "search"},
    {"generate": "kron:10", "layout": "landmarks"},
    {"generate": "roads:35", "layout": "tiles", "targets": range(100, 900)},
]
SHAPES = [(1, 1), (1, 700), (700, 1), (10, 200), (60, 700), (130, 130), (790, 790)]


@pytest.mark.parametrize("options", TABLES)
def test_every_shape_agrees_with_lookups(options):
    table, random = hideseek.build("any.table", **options), np.random.default_rng(5)
    picks = [
        lambda nodes, count: nodes[3 : 3 + count],
        lambda nodes, count: random.choice(nodes, count, replace=False),
        random.choice,
    ]
    sides = [(pick(table.sources, n), pick(table.targets, k)) for pick in picks for n, k in SHAPES]
    for n, k in [*sides, (table.sources, table.targets)]:
        distance, ways = table.lookup(n[:, None], k)
        assert np.array_equal(table.matrix(n, k), distance)
        assert np.array_equal(table.matrix(n, k, "ways"), ways)


@pytest.mark.parametrize(("cost", "dtype"), [(2**31 - 600, np.int32), (2**31, np.int64)])
def test_one_large_distance_widens_the_matrix(cost, dtype):
    edges = range(599), range(1, 600), [1] * 598 + [cost]
    path = hideseek.build("path.table", graph=edges, directed=False)
    for matrix in [path.matrix(), path.matrix([0], [5, 599])]:
        assert (matrix.dtype, matrix[0, -1]) == (dtype, cost + 598)
    assert path.matrix([0], [5]).dtype == np.int32


def test_errors_name_the_element(table):
    with pytest.raises(KeyError, match=r"targets\[1\]"):
        table.matrix([5], [17, 1001])
    with pytest.raises(ValueError, match="empty"):
        table.matrix([], [17])
