#!/usr/bin/env python3
"""Time `Table.loads` beside igraph's edge betweenness, and check that they agree.

Run it as `python benches/loads.py`, after `pip install . igraph`. The small graphs are generated.
New York and PP-Pathways are added if the folder in `HIDESEEK_GRAPHS` has them. On those igraph
takes a sample of the sources, and its time is scaled up.
"""

import os
import random
import statistics
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import hideseek

igraph = import_module("igraph")
RANDOM = np.random.default_rng(1)
# Each file with its options, the sources of a figure, and the sources that igraph takes.
REAL: list[tuple[str, dict[str, Any], int, int]] = [
    ("USA-road-d.NY.gr.gz", {}, 20_000, 20),
    ("PP-Pathways_ppi.csv", {"directed": False}, 20_000, 200),
]


def seconds(rounds: int, *jobs: Callable[[], object]) -> list[float]:
    """Each job's median time. The jobs take turns, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            own.append(time.perf_counter() - started)
    return [statistics.median(own) for own in times]


def report(figure: str, own: float, other: float) -> None:
    times = f"{1e3 * own:.2f} ms against {1e3 * other:.2f} ms"
    print(f"{figure:<44} {other / own:7.1f}x faster than igraph ({times})")


def small_graphs() -> Iterator[tuple[str, Any]]:
    for side in (10, 20, 50):
        shapes = {
            "grid": igraph.Graph.Lattice([side, side], circular=False),
            "small world": igraph.Graph.Barabasi(side * side, 3),
            "tree": igraph.Graph.Barabasi(side * side, 1),
        }
        for name, graph in shapes.items():
            yield f"{name} of {side * side} nodes", graph.copy()
            graph.es["weight"] = RANDOM.integers(1, 100, graph.ecount()).tolist()
            yield f"{name} of {side * side} nodes, with costs", graph


def compare_small(name: str, graph: Any) -> None:
    cost = "weight" if graph.is_weighted() else None
    table = hideseek.build(graph=graph, cost=cost, counts=False)
    rows = table.loads()
    edges = graph.get_eids(zip(rows["source"].tolist(), rows["target"].tolist(), strict=True))
    assert np.allclose(rows["load"], np.array(graph.edge_betweenness(weights=cost))[edges])
    rounds = 3 if graph.vcount() > 1000 else 31
    report(name, *seconds(rounds, table.loads, lambda: graph.edge_betweenness(weights=cost)))


def compare_real(path: Path, options: dict[str, Any], sources: int, sampled: int) -> None:
    table = hideseek.build(graph=path, **options)
    names = table.sources
    chosen = RANDOM.choice(len(names), sources, replace=False)
    rows = table.loads(sources=names[chosen[:sampled]])
    order = np.argsort(names)
    ends = [order[np.searchsorted(names, rows[end], sorter=order)] for end in ("source", "target")]
    graph = igraph.Graph(len(names), np.column_stack(ends).tolist())
    costs = edge_costs(path, rows) if path.suffixes[-2:] == [".gr", ".gz"] else None
    started = time.perf_counter()
    expected = graph.edge_betweenness(weights=costs, sources=chosen[:sampled].tolist())
    other = (time.perf_counter() - started) * sources / sampled
    assert np.allclose(rows["load"], expected, rtol=1e-6, atol=0)
    [own] = seconds(1, lambda: table.loads(sources=names[chosen]))
    report(f"{path.name}, {sources} sources", own, other)


def edge_costs(path: Path, rows: hideseek.Loads) -> list[int]:
    """The cost of each row's edge in a DIMACS file."""
    arcs = np.loadtxt(path, np.int64, comments=["c", "p"], usecols=[1, 2, 3])
    dearest_first = arcs[np.argsort(-arcs[:, 2])].tolist()
    costs = {(source, target): cost for source, target, cost in dearest_first}
    return [costs[it] for it in zip(rows["source"].tolist(), rows["target"].tolist(), strict=True)]


def main() -> None:
    random.seed(1)
    for name, graph in small_graphs():
        compare_small(name, graph)
    folder = Path(os.environ.get("HIDESEEK_GRAPHS", "."))
    for name, options, sources, sampled in REAL:
        if (folder / name).exists():
            compare_real(folder / name, options, sources, sampled)


if __name__ == "__main__":
    main()
