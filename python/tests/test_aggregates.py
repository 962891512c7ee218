"""Aggregates against NetworkX, and the forms that weights come in."""

import doctest
import math
import os
import re
import signal
import threading

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hideseek

DECAYS = {
    "flat": lambda distance: 1,
    "linear": lambda distance: 1 - distance / 7.5,
    "exp:0.3": lambda distance: math.exp(-0.3 * distance),
}


@pytest.fixture
def path():
    """10 - 20 - 30 - 40, a step apart."""
    return hideseek.build(graph=nx.path_graph([10, 20, 30, 40]))


@pytest.mark.parametrize("layout", ["tiles", "labels", "search"])
@pytest.mark.parametrize("by", ["source", "target"])
@pytest.mark.parametrize("decay", DECAYS)
def test_sums_match_networkx(layout, by, decay):
    random = np.random.default_rng(5)
    graph = nx.gnm_random_graph(150, 450, seed=5, directed=True)
    for _, _, edge in graph.edges(data=True):
        edge["km"] = int(random.integers(1, 17)) / 4
    jobs = dict(enumerate(random.random(150)))
    table = hideseek.build(graph=graph, cost="km", layout=layout)
    rows = table.aggregate(jobs, distance=7.5, decay=decay, by=by)
    searched = graph if by == "source" else graph.reverse()

    def expected(node):
        reached = nx.single_source_dijkstra_path_length(searched, node, 7.5, "km")
        return sum(jobs[other] * DECAYS[decay](distance) for other, distance in reached.items())

    assert list(rows) == [by, "sum"]
    assert rows["sum"].tolist() == pytest.approx([expected(node) for node in rows[by]], rel=1e-12)


def test_counts_are_integers_and_distances_may_be_ranges(path):
    rows = path.aggregate(distance=1)
    assert list(rows) == ["source", "count"] and rows["count"].dtype == np.int64
    assert rows["count"].tolist() == [2, 3, 3, 2]
    assert path.aggregate()["count"].tolist() == [4] * 4
    assert path.aggregate(distance=math.inf)["count"].tolist() == [4] * 4
    assert path.aggregate(distance=(2, 3))["count"].tolist() == [2, 1, 1, 2]
    assert path.aggregate(distance=range(2), decay="linear")["count"].tolist() == [1.5, 2, 2, 1.5]
    assert path.aggregate(sources=[40, 10, 40], targets=[10, 10], distance=1)["count"].tolist() == [
        0,
        1,
        0,
    ]


NODES, JOBS = [10, 40, 10], [1, 5, 2]
FRAME = {"zone": NODES, "jobs": JOBS}


@pytest.mark.parametrize(
    ("weights", "name"),
    [
        ({10: 3, 40: 5.0}, "sum"),
        ((NODES, JOBS), "sum"),
        ((np.array(NODES), np.array(JOBS, np.float32)), "sum"),
        ((NODES, {"jobs": JOBS}), "jobs"),
        ((pl.Series(NODES), pl.Series(JOBS)), "sum"),
        (pd.Series(JOBS, NODES), "sum"),
        (pd.Series(JOBS, NODES, name="jobs", dtype="Int64"), "jobs"),
        (pd.DataFrame(FRAME), "jobs"),
        (pd.DataFrame(FRAME).set_index("zone"), "jobs"),
        (pd.DataFrame({"jobs": JOBS}, NODES), "jobs"),
        (pd.DataFrame({"node": NODES, "jobs": JOBS}, [7, 8, 9]), "jobs"),
        (pl.DataFrame(FRAME), "jobs"),
        (pa.table(FRAME), "jobs"),
        ({"node": NODES, "jobs": JOBS}, "jobs"),
    ],
)
def test_the_forms_of_weights(path, weights, name):
    rows = path.aggregate(weights, distance=2)
    assert list(rows) == ["source", name]
    assert rows[name].tolist() == [3, 8, 8, 5]


def test_several_columns_and_nodes_that_are_tuples(path):
    rows = path.aggregate(pd.DataFrame({"jobs": JOBS, 2020: [0.5, 0, 0]}, NODES), distance=0)
    assert list(rows) == ["source", "jobs", "2020"] and rows["2020"].tolist() == [0.5, 0, 0, 0]
    grid = hideseek.build(graph=nx.grid_2d_graph(2, 2))
    corner = {(0, 0): 1, (0, 1): 2}
    for weights in [corner, pd.Series(corner)]:
        assert grid.aggregate(weights, distance=1)["sum"].tolist() == [3, 3, 1, 2]
    assert path.aggregate({})["sum"].tolist() == [0] * 4


@pytest.mark.parametrize(
    ("weights", "error", "words"),
    [
        ({10: 1, 11: 2}, KeyError, r"weights\[1\].*11"),
        ({10: 1, 20: math.nan}, ValueError, r"weights\[1\].*missing"),
        ({10: None}, ValueError, r"weights\[0\].*missing"),
        ({10: math.inf}, ValueError, "not finite"),
        ({10: "7"}, TypeError, "not a number"),
        (([10, 20], [1]), ValueError, "1 weights for 2 nodes"),
        (([10], np.ones((1, 2))), ValueError, "one dimension"),
        (((10, 1), (20, 2)), TypeError, "two rows or two columns"),
        ([1, 2, 3, 4], TypeError, "a tuple"),
        ({"jobs": [10], "shops": [1]}, TypeError, '"node"'),
        (pd.DataFrame(FRAME, [20, 30, 40]), ValueError, "set_index"),
        (pd.DataFrame(FRAME).astype(float), ValueError, "set_index"),
        (pd.DataFrame({"node": NODES, "jobs": JOBS}).rename_axis("row"), ValueError, "set_index"),
        (pl.DataFrame({"zone": NODES}), ValueError, "no column"),
    ],
)
def test_bad_weights_are_refused(path, weights, error, words):
    with pytest.raises(error, match=words):
        path.aggregate(weights)


def test_bad_options_are_refused(path):
    for options, words in [
        ({"decay": "linear"}, "distance"),
        ({"decay": "exp"}, "exp:RATE"),
        ({"by": "node"}, "source"),
        ({"threads": 0}, "threads"),
    ]:
        with pytest.raises(ValueError, match=words):
            path.aggregate(**options)


def test_ctrl_c_stops_a_long_aggregate():
    table = hideseek.build(max=200_000)
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        table.aggregate(decay="exp:0.001")
    timer.join()


def test_the_guide(root):
    blocks = re.findall(r"```pycon\n(.*?)```", (root / "docs/aggregates.md").read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "the guide", "", 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0
