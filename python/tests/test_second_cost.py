"""Second costs and edge ids, from every kind of graph and in every kind of answer."""

import doctest
import random
import re
import runpy

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import hideseek

NAMES = ["from", "to", "time", "km", "way"]
ROWS = [(0, 1, 4, 2.5, 70), (0, 1, 4, 2.25, 71), (1, 2, 5, 4.0, 72), (0, 2, 9, 7.0, 73)]
NAMED = {"cost": "time", "second_cost": "km", "edge_id": "way"}


def frame():
    return pd.DataFrame(ROWS, columns=NAMES)


def multigraph(kind=nx.MultiGraph):
    return nx.from_pandas_edgelist(frame(), "from", "to", True, create_using=kind)


def saved(path):
    if path.endswith("graphml"):
        nx.write_graphml(multigraph(), path)
    else:
        frame().to_parquet(path)
    return path


def test_the_guide(root):
    text = (root / "docs/second-cost.md").read_text()
    blocks = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(blocks, {}, "second-cost.md", "", 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0


@pytest.mark.parametrize(
    "graph",
    [
        frame,
        lambda: pl.from_pandas(frame()),
        multigraph,
        lambda: multigraph(nx.MultiDiGraph),
        lambda: igraph.Graph.DataFrame(frame(), directed=False),
        lambda: saved("edges.graphml"),
        lambda: saved("edges.parquet"),
    ],
)
def test_named_columns_and_attributes(graph):
    table = hideseek.build(graph=graph(), directed=False, **NAMED)
    assert table.has_second_cost and table.has_edge_ids
    assert table.get(2, 0) == (9, 2)
    assert table.get(2, 0, field="second_cost") == 6.25
    assert table.get(2, 0, field="edges") == [72, 71]
    assert table.lookup(0, [0, 2], field="edges").tolist() == [[], [71, 72]]
    assert table.next(0, 2) == 1


def test_the_fourth_item_is_the_second_cost():
    rows = [row[:4] for row in ROWS]
    for graph in [rows, tuple(map(list, zip(*rows, strict=True)))]:
        table = hideseek.build(graph=graph, directed=True)
        assert table.lookup([0, 2], [2, 0], field="second_cost").tolist() == [6.25, np.inf]
        assert table.get(2, 0, field="second_cost") is None
    fewest_edges = hideseek.build(graph=rows, directed=True, unweighted=True)
    assert fewest_edges.get(0, 2, field="second_cost") == 7


def test_ids_keep_their_type():
    def ids(values):
        edges = pd.DataFrame({"from": [0, 1], "to": [1, 2], "id": values})
        return hideseek.build(graph=edges, directed=True, edge_id="id").get(0, 2, field="edges")

    assert ids(["1", "2"]) == ["1", "2"]
    assert ids([2**62 + 1, -2]) == [2**62 + 1, -2]
    assert ids([1.0, 2.0]) == [1, 2]
    assert ids([5, [6, 7]]) == ["5", "[6, 7]"]
    for missing in [["a", None], [1, np.nan]]:
        with pytest.raises(ValueError, match="id is missing"):
            ids(missing)
    keyed = hideseek.build(graph=multigraph(), **NAMED | {"edge_id": "key"})
    assert keyed.get(0, 2, field="edges") == [1, 0]


def test_each_cost_has_its_own_type():
    table = hideseek.build(graph=[(0, 1, 0.5, 3), (1, 2, 0.25, 4)], directed=False)
    for rows in [table.within(1), table.nearest(1), table.sample(3, seed=1)]:
        assert list(rows) == ["source", "target", "distance", "ways", "second_cost"]
        assert (rows["distance"].dtype, rows["second_cost"].dtype) == (np.float64, np.int64)
    assert table.matrix(field="second_cost").dtype == np.int32


@pytest.mark.filterwarnings("ignore:the table holds distances alone")
@pytest.mark.parametrize("layout", ["tiles", "labels", "search"])
def test_two_floats_at_full_precision_agree_with_networkx(layout):
    draw = random.Random(1)
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12)).to_directed()
    for *_, data in graph.edges(data=True):
        data.update(length=draw.uniform(5, 900), time=draw.uniform(0.5, 90))
    table = hideseek.build(graph=graph, cost="time", second_cost="length", layout=layout)
    lengths = table.matrix(field="second_cost")
    for source in [0, 77]:
        for target, route in nx.shortest_path(graph, source, weight="time").items():
            assert table.route(source, target) == route
            length = nx.path_weight(graph, route, "length")
            assert lengths[source, target] == pytest.approx(length, rel=1e-12)


@pytest.mark.parametrize("layout", ["tiles", "labels"])
@pytest.mark.parametrize("directed", [False, True])
def test_the_format_page_is_enough_to_read_them(root, layout, directed):
    draw = random.Random(2)
    ends = [(node, (node + step) % 90) for node in range(90) for step in (1, 2, 87)]
    scale = 2**40 if directed else 1
    rows = [(*it, draw.randint(1, 2), draw.randrange(9) * scale, f"{it}") for it in ends]
    edges = pd.DataFrame(rows, columns=NAMES)
    table = hideseek.build("t.table", graph=edges, directed=directed, layout=layout, **NAMED)
    open_table = runpy.run_path(str(root / "tests/table_reader.py"))["open_table"]
    reader = open_table(table.path.read_bytes())
    for pair in (divmod(index, 90) for index in range(0, 8100, 31)):
        assert reader.get(*pair) == table.get(*pair)
        assert reader.second_cost(*pair) == table.get(*pair, field="second_cost")
    arcs = zip(reader.arcs(), reader.arc_second_costs, reader.arc_ids, strict=True)
    assert {(*arc, second, way) for arc, second, way in arcs} >= set(rows)


def test_what_would_be_ignored_or_is_missing_is_refused():
    with pytest.raises(ValueError, match="from 0 to 1 has no 'toll'"):
        hideseek.build(graph=multigraph(), cost="time", second_cost="toll")
    with pytest.raises(ValueError, match="second_cost= does not go with a matrix"):
        hideseek.build(graph=np.ones((4, 4)), graph_format="matrix", second_cost=3)
    with pytest.raises(ValueError, match="edge_id= does not go with edges"):
        hideseek.build(graph=[(0, 1, 2)], directed=True, edge_id=3)
    plain = hideseek.build(graph=[(0, 1)], directed=True)
    for field, keyword in [("second_cost", "second_cost="), ("edges", "edge_id=")]:
        with pytest.raises(ValueError, match=keyword):
            plain.get(0, 1, field=field)
        with pytest.raises(ValueError, match=keyword):
            plain.lookup(0, 1, field=field)
