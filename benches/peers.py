#!/usr/bin/env python3
"""Time SciPy, NetworKit, igraph and rustworkx against hideseek on all pairs of a graph.

Run it as `python3 benches/peers.py`. It installs the libraries into a virtual environment under
`target/`, runs each on one thread, and checks their answers against a table.

On the classic graph they search from a sample of sources. Given the options of `hideseek build` for
a graph, such as `--graph links.tsv --directed`, they compute all pairs, and memory is measured too.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Sequence
from importlib import import_module, metadata
from pathlib import Path

import all_pairs

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / "target" / "peers-venv"
HIDESEEK = ROOT / "target" / "release" / "hideseek"

Arcs = list[tuple[int, int]]
# The distances to every position, and the ways if the library counts them.
Row = tuple[Sequence[float], Sequence[float] | None]
# Searching is timed. The function that it returns reads the answers out, and is not.
Search = Callable[[int], Callable[[], Row]]


def scipy_search(positions: int, arcs: Arcs) -> Search:
    sparse = import_module("scipy.sparse")
    graph = sparse.csr_array(([1.0] * len(arcs), tuple(zip(*arcs))), shape=(positions, positions))

    def search(source: int) -> Callable[[], Row]:
        distances = sparse.csgraph.dijkstra(graph, indices=source, unweighted=True)
        return lambda: (distances, None)

    return search


def networkit_search(positions: int, arcs: Arcs) -> Search:
    networkit = import_module("networkit")
    networkit.setNumberOfThreads(1)
    graph = networkit.Graph(positions, directed=True)
    for tail, head in arcs:
        graph.addEdge(tail, head)

    def search(source: int) -> Callable[[], Row]:
        bfs = networkit.distance.BFS(graph, source, storePaths=True)
        bfs.run()
        return lambda: (bfs.getDistances(), [bfs.numberOfPaths(k) for k in range(positions)])

    return search


def igraph_search(positions: int, arcs: Arcs) -> Search:
    graph = import_module("igraph").Graph(n=positions, edges=arcs, directed=True)

    def search(source: int) -> Callable[[], Row]:
        distances = graph.distances(source=source, mode="out")[0]
        return lambda: (distances, None)

    return search


def rustworkx_search(positions: int, arcs: Arcs) -> Search:
    rustworkx = import_module("rustworkx")
    graph = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(positions))
    graph.add_edges_from_no_data(arcs)

    def search(source: int) -> Callable[[], Row]:
        layers = rustworkx.bfs_layers(graph, [source])

        def read() -> Row:
            distances = {k: distance for distance, layer in enumerate(layers) for k in layer}
            return [distances[k] for k in range(positions)], None

        return read

    return search


PEERS = {
    "scipy": scipy_search,
    "networkit": networkit_search,
    "igraph": igraph_search,
    "rustworkx": rustworkx_search,
}


def hideseek(table: Path, *arguments: str) -> str:
    command = [str(HIDESEEK), "--table", str(table), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def stored_row(table: Path, source: int) -> tuple[list[int], list[int]]:
    numbers = hideseek(table, "export", "--sources", str(source), "--format", "judge").split()
    return list(map(int, numbers[0::2])), list(map(int, numbers[1::2]))


def compare(table: Path, largest: int, samples: int) -> None:
    started = time.perf_counter()
    hideseek(table, "build", "--max", str(largest), "--threads", "1")
    own = time.perf_counter() - started

    # No fastest route passes max + 1. The two moves from 1 to 2 stay two arcs.
    positions = largest + 2
    moves = ((x, y) for x in range(positions) for y in (x - 1, x + 1, 2 * x))
    arcs = [(x, y) for x, y in moves if 0 <= y < positions and x != y]
    sources = [(2 * index + 1) * largest // (2 * samples) for index in range(samples)]
    expected = {source: stored_row(table, source) for source in [0, *sources]}

    print(f"All pairs in 0..={largest}, on one thread\n")
    print(f"{'library':<20}{'counts':>7}{'ms a source':>13}{'total s':>10}{'vs hideseek':>13}")
    print(f"{'hideseek build':<20}{'yes':>7}{1e3 * own / (largest + 1):>13.3f}{own:>10.1f}")
    for name, prepare in PEERS.items():
        search, seconds = prepare(positions, arcs), []
        for source, (our_distances, our_ways) in expected.items():
            started = time.perf_counter()
            read = search(source)
            seconds.append(time.perf_counter() - started)
            distances, ways = read()
            if list(distances[:-1]) != our_distances or (ways and list(ways[:-1]) != our_ways):
                sys.exit(f"{name} and hideseek disagree from source {source}")
        # Source 0 has the most ways, so it is checked, but it is also the warm-up.
        each = sum(seconds[1:]) / len(seconds[1:])
        total, counts = each * (largest + 1), "yes" if ways else "no"
        label = f"{name} {metadata.version(name)}"
        print(f"{label:<20}{counts:>7}{1e3 * each:>13.3f}{total:>10.1f}{total / own:>12.0f}x")
    print(f"\nThe libraries' totals are extrapolated from {samples} sources, whose answers all")
    print("equal hideseek's. Its own total is measured, and includes writing the table.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--max", type=int, default=100_000, help="the largest N and K")
    parser.add_argument("--sources", type=int, default=64, help="how many sources to sample")
    options, graph = parser.parse_known_args()
    if Path(sys.prefix).resolve() != ENVIRONMENT.resolve():
        python = ENVIRONMENT / "bin" / "python"
        venv.create(ENVIRONMENT, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
        build = ["cargo", "build", "--release", "--target-dir", "target"]
        subprocess.run(build, cwd=ROOT, check=True)
        os.execv(python, [str(python), *sys.argv])
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "peers.table"
        if graph:
            all_pairs.compare(table, hideseek, graph, options.sources)
        else:
            compare(table, options.max, options.sources)


if __name__ == "__main__":
    main()
