#!/usr/bin/env python3
"""Time a table in parts beside the same table in one file.

Run it as `python benches/parts.py OPTIONS`, with the options of `hideseek build` that name a graph,
and with the programs on the path. `python benches/parts.py dask KEYWORDS` compares one Dask worker
with two, on Linux and after `pip install '.[dask]'`. The keywords are those of `hideseek.build`, in
JSON, such as `'{"generate": "kron:17"}'`.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

ROUNDS = 3
QUERIES = 5_000_000


def seconds(*command: object) -> float:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    subprocess.run(list(map(str, command)), check=True, stdout=quiet, stderr=quiet)
    return time.perf_counter() - started


def programs(folder: Path, options: list[str]) -> None:
    whole, parts, queries = folder / "whole", folder / "parts", folder / "queries.csv"

    def build(table: Path, *more: object) -> float:
        return seconds("hideseek", "build", *options, "--table", table, *more)

    def singly(count: int) -> list[float]:
        shutil.rmtree(parts, ignore_errors=True)
        return [build(parts, "--parts", count, "--part", part) for part in range(count)]

    def from_plan() -> float:
        shutil.rmtree(parts, ignore_errors=True)
        later = (seconds("hideseek", "build", "-t", parts, "--part", it) for it in range(1, 8))
        return build(parts, "--parts", 8, "--part", 0) + sum(later)

    rounds = []
    for _ in range(ROUNDS):
        whole.unlink(missing_ok=True)
        shutil.rmtree(parts, ignore_errors=True)
        times = [build(whole), build(parts, "--parts", 8), sum(singly(8)), from_plan()]
        times += singly(16)
        (parts / "part-00000.hideseek").unlink()
        rounds.append([*times, build(parts, "--parts", 16, "--part", 0)])
    one, together, apart, planned, first, *each = map(statistics.median, zip(*rounds))
    print(f"one file: {one:.2f} s")
    print(f"8 parts by one command: {together / one:.2f} of that, and by 8: {apart / one:.2f}")
    print(f"by 8, of which 7 take the graph from the plan: {planned / one:.2f}")
    print(f"the slowest of 16 parts over their mean: {max(each) / statistics.mean(each):.2f}")
    print(f"the one that also makes the plan: {first / statistics.mean(each):.2f}")
    size = sum(file.stat().st_size for file in parts.iterdir())
    print(f"their size: {size / whole.stat().st_size:.5f} of {whole.stat().st_size} bytes")

    nodes = json.loads(
        subprocess.check_output(["hideseek", "info", "--nodes", "--json", "-t", whole])
    )
    ends = iter(random.Random(1).choices(nodes, k=2 * QUERIES))
    queries.write_text("source,target\n" + "".join(f"{n},{k}\n" for n, k in zip(ends, ends)))
    lookups = [
        [seconds("hideseek-lookup", "-t", table, "--input", queries) for table in (whole, parts)]
        for _ in range(2 * ROUNDS + 1)
    ]
    in_whole, in_parts = map(statistics.median, zip(*lookups))
    print(f"a file of random queries: {in_parts / in_whole:.2f} of {in_whole:.2f} s")


def dask(folder: Path, keywords: dict[str, object]) -> None:
    distributed, hideseek = import_module("dask.distributed"), import_module("hideseek")
    all_cores = sorted(os.sched_getaffinity(0))

    def build(workers: int, cores: int) -> float:
        os.sched_setaffinity(0, all_cores[:cores])
        shutil.rmtree(folder / "parts", ignore_errors=True)
        cluster = distributed.LocalCluster(n_workers=workers, threads_per_worker=1)
        with cluster, distributed.Client(cluster) as client:
            started = time.perf_counter()
            hideseek.build(folder / "parts", parts=16, executor=client, **keywords)
            return time.perf_counter() - started

    # With a spare core, a lone worker's writing and its scheduler take none of its time.
    rounds = [(build(1, 1), build(2, 2), build(1, 2)) for _ in range(ROUNDS)]
    for one, two, spared in [*rounds, map(statistics.median, zip(*rounds))]:
        print(f"two workers: {two:.1f} s, {one / two:.2f} times as fast as one on one core", end="")
        print(f" ({one:.1f} s), and {spared / two:.2f} times as one with a spare core")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:2] == ["dask"]:
            dask(Path(scratch), json.loads(sys.argv[2]))
        else:
            programs(Path(scratch), sys.argv[1:])
