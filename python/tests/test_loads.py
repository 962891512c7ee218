"""Loads and betweenness, against NetworkX and igraph, and every form of a demand."""

import doctest
import random
import re
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import hideseek
from hideseek import _progress


def by_edge(rows):
    return dict(zip(zip(rows["source"], rows["target"]), rows["load"]))


def by_node(rows):
    return dict(zip(rows["node"], rows["load"]))


@pytest.fixture
def path():
    return hideseek.build(graph=[("a", "b"), ("b", "c")], directed=True)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("most_cost", [1, 4])
def test_betweenness_is_networkx_s(directed, most_cost):
    graph, costs = nx.gnm_random_graph(120, 260, seed=1, directed=directed), random.Random(1)
    for edge in graph.edges.values():
        edge["cost"] = costs.randint(1, most_cost)
    table = hideseek.build(graph=graph, cost="cost")
    options = {"normalized": False, "weight": "cost"}
    assert by_edge(table.loads()) == pytest.approx(nx.edge_betweenness_centrality(graph, **options))
    nodes = by_node(table.loads(by="node"))
    assert nodes == pytest.approx(nx.betweenness_centrality(graph, **options))


@pytest.mark.filterwarnings("ignore:the table holds distances alone")
@pytest.mark.parametrize("divisor", [None, 1, 3, 2**0.5])
@pytest.mark.parametrize("shape", ["grid", "small world"])
def test_betweenness_is_igraph_s_with_computed_costs_and_chosen_pairs(shape, divisor):
    random.seed(1)
    is_grid = shape == "grid"
    graph = (
        igraph.Graph.Lattice([30, 30], circular=False) if is_grid else igraph.Graph.Barabasi(900, 3)
    )
    cost = divisor and "cost"
    if divisor:
        graph.es["cost"] = [random.randint(1, 3) / divisor for _ in graph.es]
    table = hideseek.build(graph=graph, cost=cost)
    some = {"sources": range(0, 900, 3), "targets": range(100, 180)}
    for pairs in [{}, some]:
        expected = dict(zip(graph.get_edgelist(), graph.edge_betweenness(weights=cost, **pairs)))
        assert by_edge(table.loads(**pairs)) == pytest.approx(expected, rel=1e-9)
        nodes = table.loads(by="node", **pairs)["load"]
        assert nodes == pytest.approx(graph.betweenness(weights=cost, **pairs), rel=1e-9)


def test_every_form_of_a_demand_gives_the_same_loads(path):
    columns = {"source": ["a", "b", "c"], "target": ["c", "c", "a"], "trips": [2.0, 0.5, 7.0]}
    frame = pd.DataFrame(columns)
    frame.to_csv("demand.csv")
    frame.to_parquet("demand.parquet")
    matrix = np.array([[0, 0, 2], [0, 0, 0.5], [7, 0, 0]])
    zones = {"sources": ["c", "b", "a"], "targets": ["a", "c"]}
    cells = matrix[::-1, ::2]
    renamed = frame.set_axis(["home", "work", "cars"], axis=1)
    for demand, options in [
        (tuple(columns.values()), {}),
        (tuple(frame[name] for name in frame), {}),
        (columns, {}),
        (frame, {}),
        (pl.DataFrame(columns), {}),
        (pl.LazyFrame(columns), {}),
        (pa.table(columns), {}),
        (renamed, {"columns": ("home", "work"), "trips": "cars"}),
        ("demand.csv", {}),
        (Path("demand.parquet"), {}),
        (matrix, {}),
        (sparse.csr_array(matrix), {}),
        (cells, zones),
        (sparse.coo_matrix(cells), zones),
        (pd.DataFrame(cells, zones["sources"], zones["targets"]), zones),
    ]:
        rows = path.loads(demand=demand, **options)
        assert list(rows) == ["source", "target", "load"]
        assert by_edge(rows) == {("a", "b"): 2, ("b", "c"): 2.5}
        assert (rows.trips, rows.unrouted_trips) == (2.5, 7)
    assert path.loads((["a", "a"], "c"))["load"].tolist() == [2, 2]
    assert path.loads(renamed, columns=(1, 2), trips=False)["load"].tolist() == [1, 2]
    assert path.loads(frame, sources=["b"])["load"].tolist() == [0, 0.5]
    assert path.loads(([], [], []))["load"].tolist() == [0, 0]


def test_a_demand_needs_no_stored_pairs_and_may_name_tuples():
    table = hideseek.build(graph=nx.grid_2d_graph(2, 2), sources=[(0, 0)], targets=[(0, 0)])
    loads = by_node(table.loads(([(0, 1)], [(1, 0)], [3]), by="node"))
    assert loads == {(0, 0): 1.5, (0, 1): 0, (1, 0): 0, (1, 1): 1.5}


def test_trips_without_a_route_are_logged(path, caplog):
    path.loads((["a", "c"], ["c", "a"], [1, 2]))
    assert caplog.messages == ["hideseek found no route for 2 of the 3 trips"]


@pytest.mark.parametrize(
    ("demand", "error", "words"),
    [
        ((["a", "z"], ["c", "c"], [1, 1]), KeyError, "demand[0][1]: there is no node"),
        ((["a", "a"], ["c", "c"], [1, -1]), ValueError, "demand[2][1]: the number of trips `-1.0`"),
        ((["a"], ["c"], [None]), ValueError, "missing"),
        ((["a"], ["c"], ["1"]), TypeError, "demand[2][0]"),
        ((["a", "b"], ["c"], [1, 1]), ValueError, "one length"),
        ({"from": ["a"], "to": ["c"], "trips": [np.inf]}, ValueError, "demand['trips'][0]"),
        ({"from": ["a"], "to": ["c"], "cars": [1]}, ValueError, "trips=False"),
        (np.diag([0, np.nan, 0]), ValueError, "demand[1, 1]"),
        (np.ma.masked_equal(np.diag([0, 0, 9]), 9), ValueError, "demand[2, 2]"),
        (sparse.csr_array(np.diag([0, 0, -1])), ValueError, "demand[2, 2]"),
        (np.ones((2, 3)), ValueError, "3 sources"),
        ([("a", "c", 1)], TypeError, "demand must be"),
    ],
)
def test_a_bad_demand_is_refused_by_its_place(path, demand, error, words):
    with pytest.raises(error, match=re.escape(words)):
        path.loads(demand)


def test_the_number_line_and_bad_options_are_refused(table, path):
    with pytest.raises(ValueError, match="number line"):
        table.loads()
    with pytest.raises(ValueError, match="by must be"):
        path.loads(by="source")
    with pytest.raises(ValueError, match="threads"):
        path.loads(threads=0)


def test_ctrl_c_stops_it(monkeypatch):
    def interrupt(line, done, total):
        raise KeyboardInterrupt

    table = hideseek.build(generate="roads:400")
    monkeypatch.setattr(_progress.Line, "show", interrupt)
    with pytest.raises(KeyboardInterrupt):
        table.loads()


def test_the_guide(root):
    blocks = re.findall(r"```pycon\n(.*?)```", (root / "docs/loads.md").read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "loads.md", "loads.md", 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0
