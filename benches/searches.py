#!/usr/bin/env python3
"""Time the answers that come from a search beside NetworKit, igraph and SciPy, and compare them.

Run it as `python benches/searches.py`, after `pip install . networkit igraph scipy`. The small world
is dblp from the folder in `HIDESEEK_GRAPHS`, or else a generated one. Everything runs on one thread.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import hideseek

PAIRS = 100_000
SAMPLED_SOURCES = 64
RASTER_SIDE = 500


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = job()
    return time.perf_counter() - started, result


def report(job: str, own: float, rival: str, other: float) -> None:
    print(f"{job:<36}{own:>10.4f} s{rival:>12}{other:>12.4f} s{other / own:>9.1f}x")


def small_world() -> Any:
    """Its edges, between nodes that are numbered from 0."""
    dblp = Path(os.environ.get("HIDESEEK_GRAPHS", "")) / "dblp.tsv.gz"
    if not dblp.exists():
        return np.array(import_module("igraph").Graph.Barabasi(100_000, 4).get_edgelist())
    return np.unique(np.loadtxt(dblp, dtype=np.int64), return_inverse=True)[1].reshape(-1, 2)


def pairs(edges: Any) -> None:
    networkit = import_module("networkit")
    networkit.setNumberOfThreads(1)
    graph = networkit.Graph(int(edges.max()) + 1)
    for tail, head in edges.tolist():
        graph.addEdge(tail, head)

    def distance(source: int, target: int) -> float:
        search = networkit.distance.BidirectionalBFS(graph, source, target, False)
        return float(search.run().getDistance())

    sources, targets = np.random.default_rng(0).integers(0, edges.max() + 1, (2, PAIRS))
    other, expected = timed(lambda: list(map(distance, sources.tolist(), targets.tolist())))
    for layout in ("search", "landmarks"):
        table = hideseek.build(graph=edges, directed=False, layout=layout)
        own, found = timed(partial(table.lookup, sources, targets, field="distance", threads=1))
        assert found.tolist() == expected
        report(f"{PAIRS} distances, on {layout}", own, "NetworKit", other)


def closeness(edges: Any) -> None:
    graph = import_module("igraph").Graph(edges=edges)
    sample = list(range(0, graph.vcount(), graph.vcount() // SAMPLED_SOURCES))
    other, expected = timed(lambda: graph.closeness(sample))
    table = hideseek.build(graph=edges, directed=False, layout="search")
    own, found = timed(lambda: table.stats(by="source", centrality=True, threads=1))
    assert np.allclose(found["closeness"][sample], expected)
    report("closeness of every node", own, "igraph", other * graph.vcount() / len(sample))


def raster_row() -> None:
    sparse = import_module("scipy.sparse")
    cells = np.arange(RASTER_SIDE**2).reshape(RASTER_SIDE, RASTER_SIDE)
    tails = np.concatenate([cells[:, :-1].ravel(), cells[:-1].ravel()])
    heads = np.concatenate([cells[:, 1:].ravel(), cells[1:].ravel()])
    costs = np.random.default_rng(0).integers(1, 100, cells.size).astype(float)
    graph = sparse.csr_array((costs[tails] + costs[heads], (tails, heads)), (cells.size,) * 2)
    graph += graph.T
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "raster.table"
        hideseek.build(path, graph=graph, directed=False)
        rounds = []
        for source in range(0, cells.size, cells.size // 11):
            other, expected = timed(partial(sparse.csgraph.dijkstra, graph, indices=source))
            row = partial(hideseek.Table(path).matrix, sources=[source])
            (first, _), (later, found) = timed(row), timed(row)
            assert (found[0] == expected).all()
            rounds.append((other, first, later))
    other, first, later = map(statistics.median, zip(*rounds))
    report("a raster's row, the first call", first, "SciPy", other)
    report("a raster's row, a later call", later, "SciPy", other)


if __name__ == "__main__":
    world = small_world()
    raster_row()
    pairs(world)
    closeness(world)
