#!/usr/bin/env python3
"""Time a table in parts beside the same table in one file.

Run it as `python benches/parts.py OPTIONS`, with the options of `hideseek build` that name a graph,
and with the programs on the path. `python benches/parts.py dask GENERATOR [--no-counts]` compares
one Dask worker with two, after `pip install '.[dask]'`.
"""

import json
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

    rounds = []
    for _ in range(ROUNDS):
        whole.unlink(missing_ok=True)
        shutil.rmtree(parts, ignore_errors=True)
        rounds.append([build(whole), build(parts, "--parts", 8), sum(singly(8)), *singly(16)])
    one, together, apart, *each = map(statistics.median, zip(*rounds))
    print(f"one file: {one:.2f} s")
    print(f"8 parts by one command: {together / one:.2f} of that, and by 8: {apart / one:.2f}")
    print(f"the slowest of 16 parts over their mean: {max(each) / statistics.mean(each):.2f}")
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


def dask(folder: Path, generator: str, counts: bool) -> None:
    distributed, hideseek = import_module("dask.distributed"), import_module("hideseek")
    times = []
    for workers in (1, 2):
        cluster = distributed.LocalCluster(n_workers=workers, threads_per_worker=1)
        with cluster, distributed.Client(cluster) as client:
            started = time.perf_counter()
            hideseek.build(
                folder / "parts", generate=generator, counts=counts, parts=16, executor=client
            )
            times.append(time.perf_counter() - started)
        shutil.rmtree(folder / "parts")
    print(f"one worker: {times[0]:.1f} s; two are {times[0] / times[1]:.2f} times faster")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:2] == ["dask"]:
            dask(Path(scratch), sys.argv[2], "--no-counts" not in sys.argv)
        else:
            programs(Path(scratch), sys.argv[1:])
