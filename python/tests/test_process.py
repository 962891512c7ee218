"""A table among threads, forks, signals and files that change."""

import gzip
import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import hideseek
from hideseek import _progress

MANY = np.arange(100_000) % 1001
# A build that lasts long enough to be interrupted.
SLOW = {"generate": "roads:90", "layout": "tiles", "kernel": "queue", "threads": 1}
CALLS = [
    lambda table: table.get(5, 17),
    lambda table: table.lookup(5, 17).distance.item(),
    lambda table: table.lookup(MANY, 17).distance.sum(),
    lambda table: table.matrix().sum(),
    lambda table: table.route(900, 17),
    lambda table: table.moves(900, 17),
    lambda table: list(table.routes(5, 17)),
    lambda table: table.grade(5, 17, [5]),
    lambda table: table.sample(5, seed=0)["n"].tolist(),
    lambda table: table.within(2)["k"].tolist(),
    lambda table: table.lookup_routes(MANY[:200], 17),
    lambda table: table.info(),
    lambda table: table.stats()["pairs"].tolist(),
    lambda table: table.stats("source")["distance_sum"].tolist(),
]


def use(table):
    for options in [{"max": 300}, {"generate": "kron:8"}, {"generate": "roads:20"}]:
        hideseek.build(f"{os.getpid()}.table", force=True, **options).matrix()
    return [call(table) for call in CALLS]


def test_a_forked_child_can_do_all_that_its_parent_did(table):
    expected = use(table)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(use, [table]).get(timeout=120) == expected


def test_a_table_pickles_by_its_path(table, monkeypatch):
    relative = hideseek.Table("classic.table")
    monkeypatch.chdir("data")
    pickled = pickle.dumps(relative)
    assert len(pickled) < 500
    assert pickle.loads(pickled).get(5, 17) == (4, 2)


def test_dask_tells_a_table_from_the_one_that_it_replaced():
    from dask.base import tokenize

    def tokens(cost, sources):
        edges = [(0, 1, cost), (1, 2, 1), (2, 3, 1)]
        built = hideseek.build("g.table", graph=edges, directed=True, sources=sources, force=True)
        return tokenize(built), tokenize(built.lookup)

    first = tokens(1, [0, 1, 3])
    assert tokens(1, [0, 1, 3]) == first
    assert set(first).isdisjoint(tokens(2, [0, 1, 3]) + tokens(1, [0, 2, 3]))


@pytest.mark.parametrize("call", CALLS)
def test_a_table_that_is_cut_short_raises(table, call):
    os.truncate(table.path, 0)
    with pytest.raises(OSError, match="changed"):
        call(table)


def test_what_is_no_table():
    with pytest.raises(FileNotFoundError, match=r"hideseek\.build\(\)"):
        hideseek.Table("absent.table")
    with pytest.raises(ValueError, match="not a hideseek table"):
        hideseek.Table("data/graphs/ferries.csv")


def test_ctrl_c_stops_a_build_and_leaves_no_file(monkeypatch):
    def interrupt(line, done, total):
        if line.label == "searching":
            threading.Thread(target=signal.raise_signal, args=[signal.SIGINT]).start()
            monkeypatch.setattr(_progress.Line, "show", lambda *_: None)

    monkeypatch.setattr(_progress.Line, "show", interrupt)
    with pytest.raises(KeyboardInterrupt):
        hideseek.build("slow.table", **SLOW)
    assert os.listdir() == ["data"]


@pytest.mark.parametrize(
    "options",
    ["graph=pipe", "graph=([1], [2]), nodes=pipe", "max=9, sources=pipe", "max=9, targets=pipe"],
)
def test_ctrl_c_stops_the_reading_of_a_file(options):
    os.mkfifo("pipe")
    script = f"""if True:
        import pathlib, hideseek
        pipe = pathlib.Path("pipe")
        hideseek.build("g.table", {options})
    """
    child = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE)
    with Path("pipe").open("w"):
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[1].endswith(b"KeyboardInterrupt\n")


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
@pytest.mark.parametrize("label", ["generating the graph", "reading the graph"])
def test_ctrl_c_leaves_no_thread_running(monkeypatch, label):
    def interrupt(line, done, total):
        if line.label == label:
            raise KeyboardInterrupt

    options = {"generate": "kron:20"}
    if label == "reading the graph":
        Path("long.gz").write_bytes(gzip.compress(b"1 2\n" * 10**6) * 200)
        options = {"graph": "long.gz", "directed": True}
    before = set(os.listdir("/proc/self/task"))
    monkeypatch.setattr(_progress.Line, "show", interrupt)
    with pytest.raises(KeyboardInterrupt):
        hideseek.build("slow.table", **options)
    assert set(os.listdir("/proc/self/task")) <= before


def test_no_call_loads_anything_since_that_can_lose_a_ctrl_c():
    script = """if True:
        import sys, hideseek, numpy.lib
        del numpy.lib.NumpyVersion  # The numpy crate calls it as it starts.
        loaded = set(sys.modules)
        hideseek.build("g.table", graph=(["a"], ["b"], [0.5]), directed=True).matrix()
        table = hideseek.build("classic.table", max=1000)
        table.get(5, 17), table.lookup([5.0], range(9)), table.matrix(), table.sources
        table.route(5, 17), list(table.routes(5, 17)), table.grade(5, 17, [5.5])
        table.sample(5, distance=3), table.stats(), table.stats("source"), table.info()
        print(sorted(set(sys.modules) - loaded))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.parametrize("method", ["__float__", "__index__", "__repr__"])
@pytest.mark.parametrize(
    "call",
    [
        lambda table, node: table.get(node, 17),
        lambda table, node: table.lookup([node], 17),
        lambda table, node: table.grade(5, 17, [node]),
    ],
)
def test_a_ctrl_c_that_lands_in_a_value_is_passed_on(table, method, call):
    def interrupt(_):
        raise KeyboardInterrupt

    node = type("Node", (), {"__float__": lambda _: 5.5, method: interrupt})()
    with pytest.raises(KeyboardInterrupt):
        call(table, node)


@pytest.mark.parametrize(
    ("members", "is_shown"),
    [({}, False), ({"isatty": lambda _: True}, True), ({"__module__": "ipykernel.iostream"}, True)],
)
def test_progress_shows_only_where_a_person_sees_it(monkeypatch, members, is_shown):
    def show_once(line, done, total, show=_progress.Line.show):
        if done:
            show(line, done, total)
            raise KeyboardInterrupt

    stream = type("Stream", (io.StringIO,), members)()
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(_progress.Line, "show", show_once)
    with pytest.raises(KeyboardInterrupt):
        hideseek.build("slow.table", **SLOW)
    text = stream.getvalue()
    assert (text.startswith("\rsearching [") and text.endswith(" \r")) if is_shown else not text


def test_numpy_is_the_only_import():
    script = "import sys, hideseek; sys.exit(bool({'scipy', 'networkx'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_path_may_start_at_home_and_is_no_url(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    (home / "edges.csv").write_text("from,to\na,b\n")
    (home / "nodes").write_text("a\n")
    options = {"graph": "~/edges.csv", "directed": True, "sources": Path("~/nodes")}
    assert hideseek.build("~/x", parts=2, **options).path == home / "x"
    hideseek.build(**options).save("~/y")
    rows = hideseek.Table("~/y").sample(1, seed=1, exclude="~/edges.csv")
    assert rows["target"].tolist() == ["a"]
    for url in ["s3://bucket/x", Path("s3://bucket/x")]:
        for use in [hideseek.Table, lambda it: hideseek.build(it, max=9, parts=2)]:
            with pytest.raises(ValueError, match="URL"):
                use(url)
    assert not Path("~").exists() and not Path("s3:").exists()
