"""Graphs as frames, arrays and igraph graphs, and nodes that are tuples."""

import re
from ast import literal_eval
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

import hideseek

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
INF = np.inf


def built(graph, **options):
    return hideseek.build("graph.table", graph=graph, force=True, **options)


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_chooses_its_columns_as_a_file_does(frame):
    edges = frame({"km": [1.5, 2], "To": ["b", "c"], "From": ["a", "b"], "back": [4, -1]})
    assert built(edges, directed=True, cost="km").get("a", "c") == (3.5, 1)
    assert built(edges, directed=True, cost=1, columns=("to", 3)).get("c", "a") == (3.5, 1)
    assert built(edges, directed=False, unweighted=True).get("c", "a") == (2, 1)
    both_ways = built(edges, cost="km", reverse_cost="back").matrix()
    assert both_ways.tolist() == [[0, 1.5, 3.5], [4, 0, 2], [INF, INF, 0]]
    assert built(edges, cost="km", reverse_cost="back", directed=False).get("c", "a") == (3.5, 1)
    for options, words in [
        ({}, "name it with cost=, or add unweighted=True"),
        ({"cost": "miles"}, "no column `miles`"),
        ({"cost": "km", "one_way": "back"}, "directed=False"),
        ({"cost": "km", "header": True}, "header= does not go"),
    ]:
        with pytest.raises(ValueError, match=words):
            built(edges, directed=False, **options)
    with pytest.raises(ValueError, match=re.escape("columns=(1, 2) or columns=(2, 1)")):
        built(frame({"child": [1], "parent": [2]}), directed=True)


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("name", [7, "a"])
def test_a_frame_may_not_lack_a_value(frame, name):
    with pytest.raises((TypeError, ValueError), match=re.escape("graph['v'][1]")):
        built(frame({"u": [name, name], "v": [name, None]}), directed=True)
    with pytest.raises(ValueError, match="element 1"):
        built(frame({"u": [1, 2], "v": [2, 3], "w": [1, None]}), directed=True, cost="w")


def advice(graph, **options):
    """The keywords that the refusal of a graph names with a value, each as a dict."""
    with pytest.raises(ValueError) as refusal:
        built(graph, **options)
    named = re.findall(r"(\w+)=(\(.*?\)|\".*?\"|-?\d+|True)", str(refusal.value))
    return [{keyword: literal_eval(value)} for keyword, value in named]


def in_parquet(columns):
    pq.write_table(pa.table(columns), "edges.parquet")
    return "edges.parquet"


@pytest.mark.parametrize("frame", [*FRAMES, in_parquet])
@pytest.mark.parametrize("flags", [[False, True], [0, 1], [0.0, 1.0], ["No", "yes"]])
def test_a_flag_gives_each_row_its_direction(frame, flags):
    edges = frame({"u": [1, 2], "v": [2, 3], "oneway": flags, "km": [4, 5]})
    [advised] = advice(edges, directed=True, cost="km")
    table = built(edges, directed=True, cost="km", **advised)
    assert table.matrix().tolist() == [[0, 4, 9], [4, 0, 5], [INF, INF, 0]]
    table = built(edges, two_way="oneway", unweighted=True)
    assert table.matrix().tolist() == [[0, 1, 2], [INF, 0, 1], [INF, 1, 0]]


def test_an_array_may_have_flags():
    rows = np.array([[1, 2, 4, 0], [2, 3, 5, 1]])
    assert built(rows, cost=3, one_way=4).matrix().tolist() == [[0, 4, 9], [4, 0, 5], [INF, INF, 0]]
    assert built(rows[:, [0, 1, 3]], two_way=3).get(3, 2) == (1, 1)
    with pytest.raises(ValueError, match="element 0: the flag `4`"):
        built(rows, cost=4, one_way=3)
    with pytest.raises(ValueError, match="one_way= does not go"):
        built(([1], [2], [1]), one_way=3)


@pytest.mark.parametrize("frame", [*FRAMES, in_parquet])
@pytest.mark.parametrize("marker", [-1, -0.5, None])
def test_a_marker_is_no_edge(frame, marker):
    columns = {"u": [1, 2], "v": [2, 3], "km": [4.0, marker]}
    for edges, cost in [(frame(columns), "km"), (tuple(columns.values()), None)]:
        [advised] = advice(edges, directed=True, cost=cost)
        for keywords in [advised, {"no_edge": "" if marker is None else marker}]:
            table = built(edges, directed=True, cost=cost, **keywords)
            assert (table.get(1, 2), table.get(2, 3)) == ((4, 1), (None, 0))


def test_a_folder_may_be_partitioned_by_its_cost():
    edges = pa.table({"u": [1, 2], "v": [2, 3], "w": [0.5, 2.0], "side": ["a", "b"]})
    pq.write_to_dataset(edges, "by_cost", partition_cols=["side", "w"])
    [advised] = advice("by_cost", directed=True)
    assert built("by_cost", directed=True, **advised).get(1, 3) == (2, 1)
    assert built("by_cost", directed=True, cost="w").get(1, 3) == (2.5, 1)
    pq.write_to_dataset(edges.drop_columns("w"), "by_end", partition_cols=["side", "u"])
    assert built("by_end", directed=True).get(1, 3) == (2, 1)


def test_the_named_levels_of_an_index_are_columns():
    columns = {"u": [1, 2], "v": [2, 3], "key": [0, 0], "from": [7, 8], "length": [4, 5]}
    edges = pd.DataFrame(columns).set_index(["u", "v", "key"])
    assert built(edges, directed=True, cost="length").get(1, 3) == (9, 1)
    kept = pd.DataFrame({"u": [1], "v": [2]}).set_index("u", drop=False)
    assert built(kept, directed=True).get(1, 2) == (1, 1)


def test_a_matrix_has_its_rows_in_the_order_of_its_columns():
    matrix = pd.DataFrame([[0, 5, 0], [0, 0, 7], [0, 0, 0]])[[2, 0, 1]]
    for frame in [matrix, matrix.rename(columns=str)]:
        with pytest.raises(ValueError, match="same names and order"):
            built(frame, graph_format="matrix")
    assert built(matrix.loc[matrix.columns], graph_format="matrix").get(0, 2) == (12, 1)
    pattern = (matrix.loc[matrix.columns] > 0).astype("boolean")
    assert built(pattern, graph_format="matrix").get(0, 2) == (2, 1)


def test_three_rows_of_three_may_be_edges():
    rows = np.array([[0, 1, 5], [1, 2, 7], [2, 3, 9]])
    as_matrix, as_edges = advice(rows, directed=True)
    assert built(rows, directed=True, **as_matrix).get(0, 2) == (5, 1)
    assert built(rows, directed=True, **as_edges).get(0, 2) == (12, 1)


@pytest.mark.parametrize("options", [{}, {"directed": False}, {"unweighted": True}])
def test_a_masked_array_means_what_it_means_to_csgraph(options):
    random = np.random.default_rng(6)
    matrix = np.ma.array(random.integers(0, 4, (20, 20)) / 2, mask=random.random((20, 20)) < 0.9)
    expected = shortest_path(matrix, "D", **options)
    table = built(matrix, counts=False, nodes=[f"n{it}" for it in range(20)], **options)
    assert np.array_equal(table.matrix(), expected)
    assert built(np.ma.zeros((4, 4)), counts=False).get(0, 3).distance == 0


def test_a_frame_may_be_a_matrix():
    matrix = nx.to_pandas_adjacency(nx.DiGraph([("a", "b")]))
    for frame in [matrix, pl.DataFrame(matrix.to_dict("list"))]:
        table = built(frame, graph_format="matrix")
        assert (table.get("a", "b"), table.get("b", "a")) == ((1, 1), (None, 0))
    with pytest.raises(ValueError, match="graph_format="):
        built(matrix, directed=True)
    with pytest.raises(ValueError, match="same names and order"):
        built(matrix.iloc[::-1], graph_format="matrix")


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i8", "u8", "f2", "f4", ">f8", "g", "O"])
@pytest.mark.parametrize("options", [{}, {"directed": False}, {"unweighted": True}])
def test_a_dense_matrix_means_what_it_means_to_csgraph(dtype, options):
    random = np.random.default_rng(3)
    matrix = (random.integers(0, 9, (20, 20)) * (random.random((20, 20)) < 0.1)).astype(dtype)
    if matrix.dtype.kind == "f":
        matrix = np.where(matrix == 8, INF, matrix / 4).astype(dtype)
    for given in [matrix, matrix.T]:
        expected = shortest_path(np.array(given, float, order="C"), "D", **options)
        assert np.array_equal(built(given, **options).matrix(), expected)


def test_an_array_is_read_by_its_shape():
    edges = np.array([[5, 6], [6, 7], [7, 9]])
    for given in [edges, edges.T, edges.T.astype(float), [(5, 6), (6, 7), (7, 9)]]:
        assert built(given, directed=True).route(5, 9) == [5, 6, 7, 9]
    assert built(np.array([["a", "b"]]), directed=True).get("a", "b") == (1, 1)
    weighted = np.column_stack([edges, [0.5, 1, 2]])
    assert built(weighted, directed=True, cost=3).get(5, 9) == (3.5, 1)
    assert built([(5, 6, 2), (6, 7, 0.5)], directed=False).get(7, 5) == (2.5, 1)
    two = np.array([[0, 3], [3, 0]])
    assert built(two, graph_format="matrix", nodes=["a", "b"]).get("a", "b") == (3, 1)
    assert built(two, graph_format="edges").get(0, 3) == (1, 1)


@pytest.mark.parametrize(
    ("graph", "options", "words"),
    [
        (np.eye(2), {}, "may be a matrix or edges"),
        (np.array([[0, 1], [2, 3]]), {"graph_format": "edges"}, "rows or columns"),
        (np.ones((3, 3)), {"graph_format": "edges"}, "cost=3"),
        (np.ones((3, 2)), {"graph_format": "matrix"}, "square"),
        (np.ones(4), {}, "shape (4,)"),
        (np.ones((3, 3)), {"graph_format": "metis"}, "graph_format='metis'"),
        (1 - np.eye(3), {"nodes": [1, 2]}, "nodes="),
        (-np.ones((3, 3)), {}, "negative"),
        (np.full((3, 3), np.nan), {}, "missing"),
        (igraph.Graph(2, [(0, 1)], edge_attrs={"weight": [2]}), {}, "cost='weight'"),
        (igraph.Graph(2, [(0, 1)]), {"cost": "km"}, "from 0 to 1 has no 'km'"),
        (igraph.Graph(2, [(0, 1)]), {"directed": True}, "undirected"),
        (igraph.Graph(2, vertex_attrs={"name": ["a", "a"]}), {}, "twice"),
        (nx.path_graph([(0, 1), "(0, 2)"]), {}, "one type"),
        (nx.path_graph(["a", (0, 1)]), {}, "one type"),
        (nx.path_graph([(0, np.nan)]), {}, "missing"),
    ],
)
def test_refusals(graph, options, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        built(graph, **options)


def test_a_broken_sparse_matrix_is_refused():
    for part in ["indptr", "indices"]:
        matrix = sparse.csr_array([[0, 1.0], [1, 0]])
        getattr(matrix, part)[-1] = 99
        with pytest.raises(ValueError, match=r"indptr|99"):
            built(matrix)


@pytest.mark.parametrize("directed", [False, True])
def test_igraph(directed):
    graph = igraph.Graph(5, [(2, 1), (1, 0), (2, 1), (0, 3), (3, 3)], directed=directed)
    assert built(graph).matrix().tolist() == graph.distances()
    graph.vs["name"], graph.es["km"] = list("edcba"), [3, 0.5, 2, 1, 1]
    table = built(graph, cost="km")
    assert table.matrix().tolist() == graph.distances(weights="km")
    assert table.route("c", "b") == ["c", "d", "e", "b"]


@pytest.mark.parametrize("layout", ["tiles", "labels", "search"])
def test_tuples_are_nodes_in_every_call(layout):
    grid = nx.grid_2d_graph(3, 4)
    table = hideseek.Table(built(grid, layout=layout).path)
    assert table.sources.tolist() == list(grid)
    assert table.get((0, 0), (np.int8(2), 3.0)) == (5, 10)
    assert table.lookup((0, 0), [(0, 1), (2, 3)]).distance.tolist() == [1, 5]
    assert table.lookup([[(0, 0)], [(0, 1)]], table.targets).distance.shape == (2, 12)
    assert table.matrix((0, 0), {(1, 1)}).tolist() == [[2]]
    assert table.route((0, 0), (0, 2)) == [(0, 0), (0, 1), (0, 2)]
    assert table.lookup_routes((0, 0), [(0, 1)]) == [[(0, 0), (0, 1)]]
    assert table.next((0, 0), [(0, 2), (0, 0)]).tolist() == [(0, 1), None]
    assert table.grade((0, 0), (1, 1), [(0, 0), (1, 0), (1, 1)]).verdict == "optimal"
    assert table.nearest(1, sources=(0, 0), targets=[(2, 2), (1, 1)])["target"].tolist() == [(1, 1)]
    assert table.sample(9, seed=0, exclude=table.sample(5, seed=0)).excluded == 5
    assert table.sample(9, seed=0, exclude=[((0, 0), (1, 1))]).excluded == 1
    assert (2, 3) in table and (3, 2) not in table
    assert built(grid, sources=(1, 2)).sources.tolist() == [(1, 2)]


def test_odd_tuples_come_back_equal():
    nodes = [(), (1,), ("1",), ("it's", '"\n', "é"), ((0, 1), 2), (0.1, -2.5e-9), (True, 2**70)]
    assert built(nx.path_graph(nodes)).route(nodes[0], nodes[-1]) == nodes
    assert built(nx.path_graph(["(0, 1)"])).sources.tolist() == ["(0, 1)"]


def test_floats_are_read_to_15_digits_and_given_back_to_the_nearest():
    random, digits = np.random.default_rng(4), Context(15, ROUND_HALF_UP)
    for scale in 10.0 ** np.arange(-10, 14):
        costs = random.uniform(scale, 10 * scale, 300).tolist()
        star = built(([0] * 300, range(1, 301), costs), directed=True, sources=0, counts=False)
        assert star.matrix()[0, 1:].tolist() == [float(digits.plus(Decimal(str(c)))) for c in costs]
    # Sums along a path have more units than a float holds exactly.
    for places in [1, 9, 22, 23, 27, 28]:
        units = random.integers(9 * 10**14, 10**15, 300)
        costs = [f"{it}e-{places}" for it in units]
        path = built((range(300), range(1, 301), costs), directed=True, sources=0, counts=False)
        sums = [float(Fraction(int(it), 10**places)) for it in units.cumsum()]
        assert path.matrix()[0, 1:].tolist() == sums


def test_a_series_with_its_edges_in_the_index_is_a_frame():
    series = pd.DataFrame({"u": [1, 2], "v": [2, 3], "km": [5, 7]}).set_index(["u", "v"])["km"]
    assert built(series, directed=True, cost="km").get(1, 3).distance == 12
