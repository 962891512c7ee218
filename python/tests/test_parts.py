"""Tables in memory, and tables in parts on executors."""

import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from dask.distributed import Client, LocalCluster

import hideseek

KRON = {"generate": "kron:10", "parts": 5}


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("p*")}


def cluster(workers):
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )


def test_a_table_in_memory_touches_no_disk_and_pickles_and_saves():
    before = os.listdir()
    table = hideseek.build(graph=(["a", "b"], ["b", "c"], [1.5, 2]), directed=False)
    assert (table.path, table.get("c", "a"), os.listdir()) == (None, (3.5, 1), before)
    assert repr(table) == "<hideseek.Table in memory, 3 by 3>"
    table.save("saved")
    for copy in (pickle.loads(pickle.dumps(table)), hideseek.Table("saved")):
        assert type(copy) is hideseek.Table and (copy.matrix() == table.matrix()).all()
    with pytest.raises(FileExistsError, match="force=True"):
        hideseek.build(max=9).save("saved")


def test_a_dry_run_writes_nothing():
    told = hideseek.build("d", **KRON, dry_run=True)
    assert list(told) == ["storage", "bytes", "memory_bytes", "seconds"]
    assert not Path("d").exists()
    assert told["bytes"] == pytest.approx(hideseek.build("d", **KRON).info()["bytes"], rel=0.3)


def test_a_missing_part_names_the_call_that_builds_it():
    table = hideseek.build("d", **KRON, part=0)
    assert table.info()["missing_parts"] == [1, 2, 3, 4]
    with pytest.raises(FileNotFoundError, match=r'hideseek.build\(".*d", part=\d\)'):
        table.matrix()
    for part in range(1, 5):
        hideseek.build("d", part=part)
    whole = hideseek.build(generate="kron:10").matrix()
    assert np.array_equal(pickle.loads(pickle.dumps(table)).matrix(), whole)


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_a_standard_executor_builds_only_what_is_missing(kind):
    hideseek.build("alone", **KRON)
    hideseek.build("d", **KRON, part=3)
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(2, spawn) as pool:
        sent, submit = [], pool.submit
        pool.submit = lambda *task: sent.append(task[2]) or submit(*task)
        hideseek.build("d", **KRON, executor=pool)
    assert sent == [0, 1, 2, 4] and files_in("d") == files_in("alone")


def test_a_worker_that_drops_the_ways_has_the_earlier_parts_built_again():
    edges = [(node, node // 2 * 2 + step) for node in range(130) for step in (2, 3)]
    edges += [(node, 199) for node in range(200, 4000)]
    graph = {"graph": tuple(zip(*edges)), "nodes": range(6000), "directed": True}
    options = graph | {"layout": "tiles", "parts": 7}
    with ThreadPoolExecutor(1) as pool:
        with pytest.warns(UserWarning, match="distances alone"):
            table = hideseek.build("d", **options, executor=pool)
        assert table.get(0, 131) == (65, None) and table.info()["missing_parts"] == []
        with pytest.raises(OverflowError):
            hideseek.build("strict", **options, counts=True, executor=pool)


def test_ctrl_c_cancels_what_is_pending():
    class Stalled:
        def __init__(self):
            self.futures = []

        def submit(self, *task):
            self.futures.append(Future())
            if len(self.futures) == 5:
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            return self.futures[-1]

    stalled = Stalled()
    with pytest.raises(KeyboardInterrupt):
        hideseek.build("d", **KRON, executor=stalled)
    assert [future.cancelled() for future in stalled.futures] == 5 * [True]


def test_dask_outlives_a_worker_that_is_killed_half_way():
    options = {"generate": "kron:14", "parts": 24}
    with cluster(2) as workers, Client(workers) as client:
        victim = next(iter(client.run(os.getpid).values()))
        seen = []

        def kill():
            while (done := len(list(Path("d").glob("part-*")))) < 6:
                time.sleep(0.002)
            os.kill(victim, signal.SIGKILL)
            seen.append(done)

        threading.Thread(target=kill, daemon=True).start()
        hideseek.build("d", **options, executor=client)
        assert seen and seen[0] < 24

        # The same task a second time is run again.
        Path("d/part-00003.hideseek").unlink()
        hideseek.build("d", **options, executor=client)
    hideseek.build("alone", **options)
    assert files_in("d") == files_in("alone")


def test_the_error_of_a_dask_worker_comes_back_as_itself():
    with cluster(1) as workers, Client(workers) as client:
        hideseek.build("d", generate="roads:20", layout="tiles", parts=2, part=0)
        with pytest.raises(ValueError, match="levels kernel needs equal costs"):
            options = {"layout": "tiles", "parts": 2, "kernel": "levels"}
            hideseek.build("d", generate="roads:20", **options, executor=client)


def test_the_dask_script_of_the_manual_runs(root):
    (script,) = re.findall(r"```python\n(.*?)```", (root / "docs/parts.md").read_text(), re.DOTALL)
    Path("links.tsv").write_text("".join(f"{n} {n * 7 % 500}\n{n} {n + 1}\n" for n in range(500)))
    Path("script.py").write_text(script)
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, check=True, text=True)
    assert ran.stdout == f"{hideseek.Table('links.parts').get(5, 17)}\n"
    assert hideseek.Table("links.parts").info()["missing_parts"] == []


def test_a_forced_build_whose_workers_fail_leaves_the_old_table():
    class Broken:
        def submit(self, *task):
            future = Future()
            future.set_exception(MemoryError("the worker has no room"))
            return future

    hideseek.build("d", **KRON)
    old, new = files_in("d"), {"generate": "kron:9", "parts": 3, "force": True}
    with pytest.raises(MemoryError):
        hideseek.build("d", **new, executor=Broken())
    assert files_in("d") == old and sorted(os.listdir("d")) == sorted(old)

    with ThreadPoolExecutor(2) as pool:
        sent, submit = [], pool.submit
        pool.submit = lambda *task: sent.append(task[2]) or submit(*task)
        hideseek.build("d", **new, executor=pool)
    hideseek.build("alone", **new)
    assert sent == [0, 1, 2] and files_in("d") == files_in("alone") and len(os.listdir("d")) == 4


def test_the_executor_of_a_dask_client_does_not_repeat_an_old_error():
    with cluster(1) as workers, Client(workers) as client:
        executor, part = client.get_executor(), Path("d/part-00002.hideseek")
        # Dask remembers a task for as long as its future lives.
        futures, submit = [], client.submit
        client.submit = lambda *task, **how: futures.append(submit(*task, **how)) or futures[-1]
        hideseek.build("d", **KRON)
        part.write_bytes(b"")
        part.chmod(0o444)
        with pytest.raises(FileExistsError, match="read-only"):
            hideseek.build("d", **KRON, executor=executor)
        part.chmod(0o644)
        assert hideseek.build("d", **KRON, executor=executor).info()["missing_parts"] == []
