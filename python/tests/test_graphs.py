"""Every way to give `build` a graph."""

import re
from datetime import timedelta
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

import hideseek


def built(graph, **options):
    return hideseek.build("graph.table", graph=graph, force=True, **options)


@pytest.mark.parametrize("layout", ["coo", "csr", "csc", "bsr", "lil", "dok", "dia"])
@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i4", "i8", "u8", "f4", "f8", "g"])
@pytest.mark.parametrize("options", [{}, {"directed": False}, {"unweighted": True}])
def test_a_matrix_means_what_it_means_to_csgraph(layout, dtype, options):
    random = np.random.default_rng(2)
    # There are duplicates, stored zeros, loops, infinities, and five rows without an edge.
    ends, costs = random.integers(0, 30, (2, 200)), random.integers(0, 9, 200).astype(dtype)
    if costs.dtype.kind == "f":
        costs = np.where(costs == 8, np.inf, costs / 4)
    if layout in ["csr", "csc", "bsr"]:
        data = costs.reshape(-1, 1, 1) if layout == "bsr" else costs
        starts = np.searchsorted(np.sort(ends[0]), np.arange(36))
        matrix = getattr(sparse, f"{layout}_array")((data, ends[1], starts), shape=(35, 35))
    else:
        matrix = sparse.coo_array((costs, ends), shape=(35, 35)).asformat(layout)
    stored = matrix.nnz
    table = built(matrix, counts=False, **options)
    assert matrix.nnz == stored
    assert np.array_equal(table.matrix(), shortest_path(matrix, "D", **options))


def test_odd_matrices():
    assert built(sparse.csr_matrix([[False, True], [False, False]])).get(0, 1) == (1, 1)
    assert built(sparse.csr_array([[-1, 0], [2, 0]])).matrix().tolist() == [[0, np.inf], [2, 0]]
    assert built(sparse.csr_array((2, 2))).get(0, 1) == (None, 0)
    assert built(sparse.csr_array([[0, 2**53 + 1], [0, 0]])).get(0, 1) == (2**53 + 1, 1)
    narrow = np.array([200, 100], np.uint8)
    assert built(sparse.csr_array((narrow, [1, 1], [0, 2, 2]), (2, 2))).get(0, 1) == (300, 1)
    with pytest.raises(ValueError, match="overflow uint8"):
        built(sparse.coo_array((narrow, ([0, 0], [1, 1])), (2, 2)))
    with pytest.raises(TypeError, match="real numbers"):
        built(sparse.csr_array([[0, 1j], [0, 0]]))
    for bad in [-1, np.nan]:
        with pytest.raises(ValueError, match=re.escape("graph[1, 0]")):
            built(sparse.csr_array([[0, 1], [bad, 0]]))
    with pytest.raises(ValueError, match="square"):
        built(sparse.csr_array((2, 3)))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_networkx_graph_brings_its_direction_and_lone_nodes(kind):
    graph = kind()
    graph.add_node("lone")
    graph.add_weighted_edges_from([("b", "a", 5), ("a", "c", 1), ("b", "a", 2), ("b", "c", 9)])
    with pytest.raises(ValueError, match="cost='weight' or unweighted=True"):
        built(graph)
    table = built(graph, cost="weight")
    assert table.sources.tolist() == list(graph)
    assert np.array_equal(table.matrix(), nx.floyd_warshall_numpy(graph))
    assert built(graph, unweighted=True).get("b", "c") == (1, 1)
    assert built(kind([("a", "b", {"id": "0"})])).get("a", "b") == (1, 1)


def test_no_weight_of_a_networkx_graph_vanishes():
    for data in [{"w": Fraction(1, 2)}, {"w": "1e-3"}, {"w": "0x1p+2"}, {"time": timedelta(1)}]:
        with pytest.raises(ValueError, match=f"cost={next(iter(data))!r} or unweighted=True"):
            built(nx.Graph([(1, 2, {"name": "Elm Street", **data})]))
    with pytest.raises(ValueError, match="cost='length'"):
        built(nx.Graph([(1, 2, {"osmid": 7, "length": 2.5})]))
    assert built(nx.Graph([(1, 2, {"name": "Elm", "oneway": True})])).get(2, 1) == (1, 1)
    assert built(nx.Graph([(1, 2, {"w": Fraction(1, 4)})]), cost="w").get(2, 1) == (0.25, 1)


def test_an_attribute_of_graphml_names_the_nodes():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: "OSL", 1: "HEL", 2: "RIX"}, "code")
    nx.write_graphml(graph, "g.graphml")
    assert built("g.graphml", node_name="code").route("RIX", "OSL") == ["RIX", "HEL", "OSL"]
    with pytest.raises(ValueError, match="node_name= does not go"):
        built(graph, node_name="code")


def test_routes_and_ways_agree_with_networkx():
    graph = nx.karate_club_graph()
    table = built(graph, unweighted=True)
    for target in graph:
        expected = sorted(nx.all_shortest_paths(graph, 16, target))
        assert sorted(table.routes(16, target)) == expected
        assert table.get(16, target).ways == len(expected)
        assert table.route(16, target) in expected


def test_arrays():
    ids = np.array([2**62, -7, 5])
    table = built((ids[:2], ids[1:], np.array([0.1, 0.2], "f4")), directed=True, nodes=[*ids, 0])
    assert table.targets.tolist() == [2**62, -7, 5, 0]
    assert table.get(2**62, 5) == (0.3, 1)
    assert built(([1], [2], np.ma.array([0.1], "f4")), directed=True).get(1, 2).distance == 0.1
    assert built(([1], [2], [2**53 + 1]), directed=True).get(1, 2).distance == 2**53 + 1
    assert built(([1], [2], [1 / 3]), directed=True, decimals=2).get(1, 2).distance == 0.33


def test_files():
    Path("edges.csv").write_text("id,p,q\n0,a,b\n1,b,c\n")
    Path("some.txt").write_text("c\na\n")
    table = built(
        Path("edges.csv"),
        columns=("q", 2),
        header=True,
        directed=True,
        unweighted=True,
        sources=Path("some.txt"),
    )
    assert table.matrix(targets="a").tolist() == [[2], [0]]
    assert len(hideseek.build("kron.table", generate="kron:5", seed=2).sources) == 32


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"graph": ([1], [2])}, ValueError, "directed=True or directed=False"),
        ({"graph": ([1, 2], [2])}, ValueError, "differ in length"),
        ({"graph": ([1, 2], [2, 3], [1])}, ValueError, "differ in length"),
        ({"graph": ([1, 2], [2, 5.5])}, ValueError, "graph[1][1]"),
        ({"graph": ([1, 2], [2, 3], [1, -1])}, ValueError, "element 1"),
        ({"graph": ([1, 2], [2, 3], np.array([1, np.nan]))}, ValueError, "element 1"),
        ({"graph": (np.array([2**24 + 1], "f4"), [2])}, ValueError, "graph[0][0]"),
        ({"graph": ([1], np.array([2.0**53]))}, ValueError, "too large"),
        ({"graph": nx.Graph([(2.0**53, 1)])}, ValueError, "too large"),
        ({"graph": ({0: 5}, [2])}, TypeError, "graph[0] is a dict"),
        ({"graph": ([1], [2], {0: 5})}, TypeError, "graph[2] is a dict"),
        ({"graph": [[1, 2], [2, 3]]}, TypeError, "tuple of arrays"),
        ({"graph": ((1, 2), (3, 4)), "directed": True}, TypeError, "edges or columns"),
        ({"graph": nx.Graph([(1, 2, {"km": "3.5"})])}, ValueError, "cost='km'"),
        ({"graph": nx.path_graph([frozenset()])}, TypeError, "no integer, string or tuple"),
        ({"graph": nx.path_graph(2), "directed": True}, ValueError, "undirected"),
        ({"graph": nx.path_graph(2), "cost": "km"}, ValueError, "has no 'km'"),
        ({"graph": nx.Graph([(1, 2, {"km": 3})])}, ValueError, "cost='km'"),
        ({"graph": "data/graphs/ferries.csv"}, ValueError, "cost=, or add unweighted=True"),
        ({"graph": "absent.csv"}, FileNotFoundError, "absent.csv"),
        ({"graph": ([1], [2]), "max": 5}, ValueError, "max="),
        ({"directed": False}, ValueError, "directed="),
        ({"moves": "x*3+1,x/2"}, ValueError, "ceiling="),
        ({"kernel": "fast"}, ValueError, "auto"),
        ({"max": 2**32 + 5}, OverflowError, ""),
        ({"size_limit": 1000}, ValueError, "size_limit"),
    ],
)
def test_refusals_name_the_cause_with_keywords(options, error, words):
    with pytest.raises(error) as raised:
        hideseek.build("refused.table", **options)
    assert words in str(raised.value) and "--" not in str(raised.value)
    assert not Path("refused.table").exists()


def test_another_table_is_replaced_only_by_force(table):
    with pytest.raises(FileExistsError, match="force=True"):
        hideseek.build(table.path, max=10)
    assert len(hideseek.build(table.path, max=10, force=True).sources) == 11
    assert table.get(500, 1000) == (1, 1)


def test_a_name_keeps_its_type():
    graph = nx.path_graph(["17", "3", "17.0", "NA"])
    for given in [graph, tuple(map(list, zip(*graph.edges)))]:
        table = built(given, directed=False)
        assert table.sources.tolist() == table.route("17", "NA") == list(graph)
    assert built((["2"], ["1"]), directed=True).route("2", "1") == ["2", "1"]
    for mixed in [nx.path_graph([17, "17"]), ([17], ["17"]), (["depot", "a"], ["a", 1])]:
        with pytest.raises(ValueError, match="give all names one type"):
            built(mixed, directed=False)
    with pytest.raises(ValueError, match="as strings"):
        built(nx.path_graph([2**63, 2**63 + 1]))


def test_the_formula_for_closeness_is_that_of_networkx():
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3), (4, 5)])
    stats = built(graph, targets=graph.nodes).stats(by="target")
    sums = np.maximum(stats["distance_sum"], 1)
    closeness = (stats["reachable"] - 1) ** 2 / ((len(graph) - 1) * sums)
    assert np.allclose(closeness, list(nx.closeness_centrality(graph).values()))


def test_keywords_say_how_a_file_is_spelled(tmp_path):
    (tmp_path / "g").write_text("2 roads\na,b:c:1.250\nc:d:0,5\n")
    spelling = {"delimiter": ":", "skip": 1, "decimal_mark": ","}
    table = hideseek.build(tmp_path / "t", graph=tmp_path / "g", directed=True, cost=3, **spelling)
    assert table.get("a,b", "d").distance == 1250.5
    with pytest.raises(ValueError, match="skip= does not go"):
        hideseek.build(tmp_path / "t", graph=([1], [2]), directed=True, skip=1)


def test_computed_costs_are_rounded_to_fit_and_infinite_ones_are_no_edges(tmp_path):
    edges = [1, 2, 3], [2, 3, 4], [1e-4 / 81, 98765.4321098765, np.inf]
    with pytest.warns(UserWarning, match="decimals=13"):
        table = hideseek.build(tmp_path / "t", graph=edges, directed=True, counts=True)
    assert table.get(1, 3).distance == pytest.approx(98765.43211111, abs=1e-8)
    assert table.get(3, 4).ways == 0


def test_computed_costs_get_ways_only_on_demand():
    edges = [(1, 2, 2**0.5), (2, 3, 1), (1, 4, 1), (4, 3, 2**0.5)]
    with pytest.warns(UserWarning, match="look computed.*decimals.*counts=True"):
        assert hideseek.build(graph=edges, directed=True).get(1, 3).ways is None
    for options in [{"counts": True}, {"decimals": 6}]:
        assert hideseek.build(graph=edges, directed=True, **options).get(1, 3).ways == 2


def test_every_layout_gives_the_same_arrays():
    graph = nx.relabel_nodes(nx.grid_2d_graph(12, 9), str)
    graph.add_edge("far", "away")
    labels, tiles = (
        hideseek.build(f"{layout}.table", graph=graph, layout=layout)
        for layout in ["labels", "tiles"]
    )
    assert (labels.info()["storage"], tiles.info()["storage"]) == ("labels", "tiles")
    assert labels.info(sums=True)["ways_sum"] == tiles.info()["ways_sum"]
    assert np.array_equal(labels.matrix(), tiles.matrix())
    assert np.array_equal(labels.lookup("(0, 0)", list(graph)), tiles.lookup("(0, 0)", list(graph)))
    assert labels.route("(0, 0)", "(11, 8)") == tiles.route("(0, 0)", "(11, 8)")


def test_a_graph_with_too_many_ways_keeps_its_distances():
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(40, 40))
    with pytest.warns(UserWarning, match="distances alone.*64 bits"):
        assert built(grid).get(0, 1599) == (78, None)
    with pytest.raises(OverflowError):
        built(grid, counts=True)


def test_a_graph_as_the_first_argument_gets_a_hint(tmp_path):
    with pytest.raises(TypeError, match="graph="):
        hideseek.build(nx.path_graph(3))
    (tmp_path / "edges.txt").write_text("0 1\n")
    with pytest.raises(OSError, match="graph="):
        hideseek.build(tmp_path / "edges.txt")
