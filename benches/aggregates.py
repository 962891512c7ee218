#!/usr/bin/env python3
"""Time `Table.aggregate` beside igraph's distances and a NumPy sum, and compare their sums.

Run it as `python3 benches/aggregates.py`, with hideseek, NumPy and igraph installed. The graphs are
grids of streets from 100 nodes up. Given a DIMACS file such as USA-road-d.NY.gr.gz, it also times
that graph. On a large graph, igraph's time is scaled up from a sample of the sources.
"""

import gzip
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hideseek

igraph = import_module("igraph")

Array = NDArray[Any]

# igraph gets at most this many pairs.
MOST_PAIRS = 5_000_000
SECONDS_PER_TIMING = 0.2


def least_time(job: Callable[[], Any]) -> tuple[float, Any]:
    """The quickest of as many runs as fit in `SECONDS_PER_TIMING`, and the job's result."""
    least, end = math.inf, time.perf_counter() + SECONDS_PER_TIMING
    while (started := time.perf_counter()) < end:
        result = job()
        least = min(least, time.perf_counter() - started)
    return least, result


def grid(side: int) -> Array:
    """Arcs both ways along each street, as rows of a tail, a head and a cost."""
    streets = np.array(igraph.Graph.Lattice([side, side], circular=False).get_edgelist())
    arcs = np.concatenate([streets, streets[:, ::-1]])
    return np.column_stack([arcs, np.random.default_rng(1).integers(50, 150, len(arcs))])


def dimacs(path: str) -> Array:
    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as file:
        arcs = [line.split()[1:] for line in file if line.startswith("a ")]
    return np.array(arcs, np.int64) - [1, 1, 0]


def compare(name: str, arcs: Array, radii: list[int | None]) -> None:
    nodes = np.arange(arcs[:, :2].max() + 1)
    jobs = np.random.default_rng(2).random(len(nodes))
    build = partial(hideseek.build, graph=tuple(arcs.T), nodes=nodes, directed=True)
    building, table = least_time(build)
    graph = igraph.Graph(len(nodes), arcs[:, :2].tolist(), directed=True)
    costs = arcs[:, 2].tolist()
    sources = nodes[:: math.ceil(len(nodes) ** 2 / MOST_PAIRS)]

    def by_igraph(radius: int | None) -> Array:
        distances = np.array(graph.distances(sources.tolist(), weights=costs))
        return (distances < math.inf if radius is None else distances <= radius) @ jobs

    for radius in radii:
        own, rows = least_time(partial(table.aggregate, (nodes, jobs), distance=radius))
        other, sums = least_time(partial(by_igraph, radius))
        np.testing.assert_allclose(rows["sum"][sources], sums, rtol=1e-9)
        other *= len(nodes) / len(sources)
        print(
            f"{name}, {len(nodes)} nodes, within {radius or 'any distance'}: "
            f"{1e3 * own:.3f} ms, igraph {1e3 * other:.3f} ms; {other / own:.1f}x faster, "
            f"or {other / (own + building):.1f}x with the build"
        )


if __name__ == "__main__":
    for side in [10, 20, 32, 100]:
        compare("grid", grid(side), [500, None])
    for path in sys.argv[1:]:
        compare(path, dimacs(path), [10_000, 50_000])
