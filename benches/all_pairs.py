"""The part of `peers.py` that has each library compute all pairs of a graph, in a new process."""

from __future__ import annotations

import math
import multiprocessing
import os
import resource
import struct
import sys
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path

# Reads one distance out of a library's result. Making that result is what is timed.
Distance = Callable[[int, int], float]


@dataclass
class Graph:
    """The arcs that a table holds, with whole costs in units of 10^-decimals."""

    nodes: int
    arcs: list[tuple[int, int]]
    costs: list[float] | None
    decimals: int


def stored_graph(table: Path) -> Graph:
    """Reads arrays 8 to 10 of docs/format.md, so that every library gets the very same graph."""
    with table.open("rb") as file:
        header = file.read(185)
        (body,), (sources, targets) = struct.unpack_from("<I", header, 12), sides(header)
        strips, columns = (
            math.ceil(min(sources, targets) / 64),
            math.ceil(max(sources, targets) / 64),
        )
        tiles = strips * (strips + 1) // 2 if header[34] else strips * columns
        file.seek(20 + body + 16 * tiles)
        arrays = []
        for length in struct.unpack_from("<11Q", header, 72):
            arrays.append(file.read(length))
            file.read(4 * math.ceil(length / 4096))
    starts, heads, costs = (array(form, data) for form, data in zip("IIQ", arrays[8:]))
    nodes = len(starts) - 1
    arcs = [
        (tail, head) for tail in range(nodes) for head in heads[starts[tail] : starts[tail + 1]]
    ]
    each = [float(costs[arc % len(costs)]) for arc in range(len(arcs))]
    return Graph(nodes, arcs, None if set(costs) == {1} else each, header[35])


def sides(header: bytes) -> tuple[int, int]:
    _, sources, _, targets = struct.unpack_from("<4I", header, 56)
    return sources, targets


def with_scipy(graph: Graph) -> Callable[[], Distance]:
    sparse, costs = import_module("scipy.sparse"), graph.costs or [1.0] * len(graph.arcs)
    matrix = sparse.csr_array((costs, tuple(zip(*graph.arcs))), shape=(graph.nodes, graph.nodes))

    def run() -> Distance:
        found = sparse.csgraph.shortest_path(matrix, unweighted=graph.costs is None)
        return lambda n, k: float(found[n, k])

    return run


def with_networkit(graph: Graph) -> Callable[[], Distance]:
    networkit = import_module("networkit")
    networkit.setNumberOfThreads(1)
    own = networkit.Graph(graph.nodes, weighted=graph.costs is not None, directed=True)
    for index, (tail, head) in enumerate(graph.arcs):
        own.addEdge(tail, head, graph.costs[index] if graph.costs else 1.0)

    def run() -> Distance:
        found = networkit.distance.APSP(own).run()
        return lambda n, k: d if (d := found.getDistance(n, k)) < 1e300 else math.inf

    return run


def with_igraph(graph: Graph) -> Callable[[], Distance]:
    own = import_module("igraph").Graph(n=graph.nodes, edges=graph.arcs, directed=True)

    def run() -> Distance:
        found = own.distances(weights=graph.costs, mode="out")
        return lambda n, k: float(found[n][k])

    return run


def with_rustworkx(graph: Graph) -> Callable[[], Distance]:
    os.environ["RAYON_NUM_THREADS"] = "1"
    rustworkx = import_module("rustworkx")
    own, costs = rustworkx.PyDiGraph(), graph.costs or [1.0] * len(graph.arcs)
    own.add_nodes_from(range(graph.nodes))
    own.add_edges_from([(*arc, cost) for arc, cost in zip(graph.arcs, costs)])

    def run() -> Distance:
        if graph.costs is None:
            matrix = rustworkx.digraph_distance_matrix(own, null_value=math.inf)
            return lambda n, k: float(matrix[n, k]) if n != k else 0.0
        found = rustworkx.digraph_all_pairs_dijkstra_path_lengths(own, float)
        rows: dict[int, dict[int, float]] = {}

        def distance(n: int, k: int) -> float:
            if n not in rows:
                rows[n] = {**found[n], n: 0.0}
            return rows[n].get(k, math.inf)

        return distance

    return run


LIBRARIES = {
    "scipy": with_scipy,
    "networkit": with_networkit,
    "igraph": with_igraph,
    "rustworkx": with_rustworkx,
}


def measure(name: str, table: Path, sources: list[int]) -> tuple[float, float, list[list[float]]]:
    """The seconds and the peak megabytes of one library, and its rows for `sources`."""
    graph = stored_graph(table)
    run = LIBRARIES[name](graph)
    started = time.perf_counter()
    distance = run()
    seconds = time.perf_counter() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    return seconds, megabytes, [[distance(n, k) for k in range(graph.nodes)] for n in sources]


def compare(table: Path, hideseek: Callable[..., str], options: list[str], samples: int) -> None:
    started = time.perf_counter()
    hideseek(table, "build", "--threads", "1", *options)
    own = time.perf_counter() - started
    own_megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3

    graph, names = stored_graph(table), hideseek(table, "info", "--nodes").splitlines()
    sources = sorted({index * graph.nodes // samples for index in range(samples)})
    listed, matrix = table.with_suffix(".txt"), table.with_suffix(".npy")
    listed.write_text("".join(f"{names[source]}\n" for source in sources))
    hideseek(table, "export", "--sources", f"@{listed}", "-o", str(matrix))
    numpy = import_module("numpy")
    expected = numpy.round(numpy.load(matrix) * 10.0**graph.decimals)

    print(f"All pairs of {graph.nodes} nodes and {len(graph.arcs)} arcs, on one thread\n")
    print(f"{'library':<20}{'seconds':>9}{'vs hideseek':>13}{'peak MB':>10}")
    print(f"{'hideseek build':<20}{own:>9.2f}{'':>13}{own_megabytes:>10.0f}")
    for name in LIBRARIES:
        label = f"{name} {metadata.version(name)}"
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                seconds, megabytes, rows = process.submit(measure, name, table, sources).result()
            except (MemoryError, BrokenProcessPool):
                print(f"{label:<20}ran out of memory")
                continue
        if rows != expected.tolist():
            sys.exit(f"{name} and hideseek disagree")
        print(f"{label:<20}{seconds:>9.2f}{seconds / own:>12.0f}x{megabytes:>10.0f}")
    print(f"\nThe libraries count no ways. Their distances from {len(sources)} sources equal")
    print("hideseek's, whose time includes reading the graph and writing the table.")
