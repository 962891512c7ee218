"""Runs the parts of a table on an executor. Only the folder's path and numbers travel."""

import os
import uuid
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, wait
from typing import Any

from hideseek import _native
from hideseek._progress import Line

Search = tuple[str, int | None, str | None]

TICK_SECONDS = 0.2


def spread(build: _native.Build, folder: str, executor: Any, search: Search) -> None:
    """Plan here, and have the workers build each part that the folder lacks."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    if not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a Dask Client or an Executor, not {executor!r}")

    def build_first(hidden_folder: str, part: int) -> None:
        run(executor, hidden_folder, [part], search)

    missing = build.plan_parts(folder, build_first)
    # A worker that meets too many ways replaces the plan, and so outdates the parts before it.
    for _ in range(2):
        run(executor, folder, missing, search)
        missing = _native.Table(folder)._missing_parts
    if missing:
        raise OSError(f"part {missing[0]} is not in {folder}; do all workers share that folder?")


def run(executor: Executor, folder: str, parts: list[int], search: Search) -> None:
    line = Line("building parts")
    pending: set[Future[None]] = set()
    # Dask knows a task by its arguments, and would repeat the outcome of an earlier one.
    attempt = uuid.uuid4().hex
    try:
        pending.update(executor.submit(build_part, folder, part, search, attempt) for part in parts)
        while pending:
            done, pending = wait(pending, TICK_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
            line.show(len(parts) - len(pending), len(parts))
    finally:
        for future in pending:
            future.cancel()
        line.erase()
    # NFS may remember that a file was not there, until its folder is read.
    os.listdir(folder)


def build_part(folder: str, part: int, search: Search, _attempt: str) -> None:
    kernel, threads, simd = search
    # The executor runs as many tasks at once as it has cores for.
    _native.build_part(folder, part, (kernel, threads or 1, simd))
