#!/usr/bin/env python3
"""Time the Python package beside the Rust library and SciPy.

Run it as `python benches/python.py`, after `pip install . scipy`. The library's figure comes from
`cargo bench -- latency`, on the same table and with pairs drawn in the same way. The graph is
wikispeedia from the folder in `HIDESEEK_GRAPHS`, or else a random one of its size.
"""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import hideseek

ROOT = Path(__file__).resolve().parent.parent
RANDOM = np.random.default_rng(1)


def side_by_side(rounds: int, *jobs: Callable[[], object]) -> list[float]:
    """The median seconds of each job. They take turns, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, seconds in zip(jobs, times):
            started = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - started)
    return [statistics.median(seconds) for seconds in times]


def get_many_seconds() -> list[float]:
    """What `Table::get_many` takes for each pair on one thread: in one call, and in small ones."""
    command = ["cargo", "bench", "--quiet", "--bench", "figures", "--", "latency"]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    found = re.findall(r"get_many, (?:.* one call|uniform) +([\d.]+) ns", printed)
    return [float(nanoseconds) / 1e9 for nanoseconds in found]


def lookups(folder: Path, get_many: list[float]) -> None:
    table = hideseek.build(folder / "classic.table")
    n, k = RANDOM.integers(0, len(table.sources), (2, 10**7))
    times = side_by_side(
        7, lambda: table.lookup(n, k, threads=1), lambda: table.lookup(n, k, threads=2)
    )
    whole, batched = (seconds * len(n) for seconds in get_many)
    print(f"Table::get_many of 10^7 pairs: {whole:.3f} s, or {batched:.3f} s in calls of 4096")
    for threads, seconds in enumerate(times, 1):
        ratios = f"{seconds / whole:.2f} and {seconds / batched:.2f} of those"
        print(f"lookup of 10^7 pairs, threads={threads}: {seconds:.3f} s, {ratios}")

    batches = list(zip(n[:256_000].reshape(-1, 256), k[:256_000].reshape(-1, 256)))
    pairs = list(zip(n[:100_000].tolist(), k[:100_000].tolist()))

    def each(call: Callable[[Any, Any], object], arguments: list[tuple[Any, Any]]) -> None:
        for source, target in arguments:
            call(source, target)

    few, one = side_by_side(7, lambda: each(table.lookup, batches), lambda: each(table.get, pairs))
    print(f"lookup of 256 pairs: {few / len(batches) * 1e6:.1f} µs")
    print(f"get: {one / len(pairs) * 1e6:.2f} µs")


def rectangles(folder: Path) -> None:
    tables = {"runs": hideseek.Table(folder / "classic.table")}
    tables |= {it: hideseek.build(generate="roads:100", layout=it) for it in ("tiles", "labels")}
    for layout, table in tables.items():
        for shape in [(1, 1), (10, 200), (1, 8000), (8000, 1), (200, 200), (2000, 2000)]:
            n, k = (RANDOM.choice(table.sources, count, replace=False) for count in shape)
            pairs = np.repeat(n, len(k)), np.tile(k, len(n))
            jobs = partial(table.matrix, n, k), partial(table.lookup, *pairs)
            matrix, lookup = side_by_side(5 if min(shape) > 200 else 101, *jobs)
            print(f"matrix() of {shape} on {layout}: {matrix / lookup:.2f} of the time of lookup()")


def all_pairs(folder: Path) -> None:
    sparse = import_module("scipy.sparse")
    links = Path(os.environ.get("HIDESEEK_GRAPHS", folder), "wikispeedia-links.tsv")
    if links.exists():
        names = [line.split() for line in links.read_text().splitlines() if line[:1] not in "#"]
        name, ends = "wikispeedia", np.unique(names, return_inverse=True)[1].reshape(-1, 2)
    else:
        name, ends = "a random graph", np.unique(RANDOM.integers(0, 4600, (120_000, 2)), axis=0)
    nodes = int(ends.max()) + 1
    graph = sparse.csr_array((np.ones(len(ends)), ends.T), shape=(nodes, nodes))

    def ours() -> Any:
        return hideseek.build(folder / "graph.table", graph=graph).matrix()

    def theirs() -> Any:
        return sparse.csgraph.shortest_path(graph, unweighted=True)

    if not np.array_equal(ours(), theirs()):
        raise SystemExit("the matrices differ")
    own, rival = side_by_side(3, ours, theirs)
    print(f"build and matrix() of {name}: {own:.3f} s")
    print(f"SciPy's shortest_path: {rival:.2f} s, {rival / own:.1f} times as long")


def molecule(nodes: int, costs: str) -> Any:
    """A random tree with a few more edges, as a symmetric matrix."""
    later = np.arange(1, nodes)
    more = RANDOM.integers(0, nodes, (2, nodes // 4))
    ends = np.hstack([np.stack([later, RANDOM.integers(0, later)]), more[:, more[0] != more[1]]])
    ends = np.unique(np.sort(ends, axis=0), axis=1)
    drawn = RANDOM.uniform(1, 100, ends.shape[1])
    values = {"unit": np.ones_like(drawn), "whole": np.round(drawn), "float": drawn}[costs]
    half = import_module("scipy.sparse").csr_array((values, ends), shape=(nodes, nodes))
    return (half + half.T).tocsr()


def small_graphs() -> None:
    shortest_path = import_module("scipy.sparse.csgraph").shortest_path
    for nodes, costs in product((10, 30, 100, 300, 1000, 10_000), ("unit", "whole", "float")):
        graphs = [molecule(nodes, costs) for _ in range(max(1, min(1000, 10**6 // nodes**2)))]

        def ours(graphs: list[Any] = graphs) -> list[Any]:
            return [hideseek.build(graph=graph).matrix() for graph in graphs]

        def theirs(graphs: list[Any] = graphs) -> list[Any]:
            return [shortest_path(graph) for graph in graphs]

        if not np.allclose(ours(graphs[:1])[0], theirs(graphs[:1])[0]):
            raise SystemExit("the matrices differ")
        own, rival = side_by_side(15 if nodes < 10_000 else 1, ours, theirs)
        each = f"{own / len(graphs) * 1e3:.3f} ms, {rival / own:.2f} times as fast as SciPy"
        print(f"{nodes} nodes with {costs} costs, in memory: {each}")


def main() -> None:
    get_many = get_many_seconds()
    with tempfile.TemporaryDirectory() as folder:
        lookups(Path(folder), get_many)
        rectangles(Path(folder))
        all_pairs(Path(folder))
    small_graphs()


if __name__ == "__main__":
    main()
