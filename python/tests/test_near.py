"""Near pairs, routes in bulk, centrality and mirrored rectangles, against NetworkX."""

import random
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hideseek


def streets(directed, scale=1):
    """Several components, lone nodes and ties."""
    graph = nx.gnm_random_graph(150, 190, seed=3, directed=directed)
    draw = random.Random(5)
    for edge in graph.edges.values():
        edge["weight"] = draw.randint(1, 4) * scale
    return nx.relabel_nodes(graph, lambda node: f"v{node}")


def triples(rows):
    return list(zip(*(rows[it].tolist() for it in ["source", "target", "distance"]), strict=True))


@pytest.mark.parametrize("layout", ["tiles", "labels", "search"])
@pytest.mark.parametrize(("directed", "scale"), [(True, 1), (False, 1), (True, 0.25)])
def test_near_pairs_and_centrality_are_those_of_networkx(layout, directed, scale):
    graph = streets(directed, scale)
    table = hideseek.build("g.table", graph=graph, cost="weight", layout=layout)
    found = dict(nx.all_pairs_dijkstra_path_length(graph))
    pairs = [(a, b, found[a][b]) for a in graph for b in graph if b in found[a]]
    assert triples(table.within(5 * scale)) == [it for it in pairs if it[2] <= 5 * scale]
    assert triples(table.within((1, 2))) == [it for it in pairs if 1 <= it[2] <= 2]

    depots = list(graph)[::-7]
    nearest = []
    for a in graph:
        reached = [(a, b, found[a][b]) for b in depots if b in found[a]]
        nearest += sorted(reached, key=lambda it: it[2])[:2]
    rows = table.nearest(2, targets=depots)
    assert triples(rows) == nearest and rows["distance"].dtype == np.float64
    assert (rows["ways"] == table.lookup(rows["source"], rows["target"]).ways).all()
    close = table.nearest(2, targets=depots, distance=(0, 3))
    assert triples(close) == [it for it in nearest if it[2] <= 3]

    for by, seen in [("target", graph), ("source", graph.reverse() if directed else graph)]:
        stats = table.stats(by=by, centrality=True)
        for name in ["closeness", "harmonic"]:
            theirs = getattr(nx, f"{name}_centrality")(seen, distance="weight")
            assert dict(zip(stats[by], stats[name], strict=True)) == pytest.approx(theirs, 1e-12)


def test_free_edges_count_as_in_networkx():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([(0, 1, 0), (1, 0, 0), (1, 2, 3), (3, 4, 0)])
    stats = hideseek.build("g.table", graph=graph, cost="weight", counts=False).stats(
        by="target", centrality=True
    )
    for name in ["closeness", "harmonic"]:
        theirs = getattr(nx, f"{name}_centrality")(graph, distance="weight")
        assert stats[name].tolist() == pytest.approx([theirs[node] for node in graph])


def test_routes_in_bulk_are_the_single_ones():
    table = hideseek.build("g.table", graph=streets(True), cost="weight")
    sources, targets = table.sources[:40, None], table.targets
    routes = [[table.route(a, b) for b in targets] for a in sources[:, 0]]
    assert table.lookup_routes(sources, targets) == routes
    seconds = [[it[1] if len(it) > 1 else None for it in row] for row in routes]
    assert table.next(sources, targets).tolist() == seconds
    assert table.lookup_routes("v1", "v1") == [["v1"]] and table.lookup_routes([], []) == []
    assert table.next("v1", "v1").mask and table.next([], []).size == 0


def test_a_route_may_pass_above_the_table():
    table = hideseek.build("small.table", max=15)
    assert table.lookup_routes([8], [15]) == [[8, 16, 15]] and table.next(8, 15) == 16


def test_fields_choose_the_columns(table, ferries):
    rows = table.sample(50, seed=1, fields=["next", "route", "moves", "distance"])
    assert list(rows) == ["n", "k", "next", "route", "moves", "distance"]
    for row in pd.DataFrame(rows).itertuples():
        assert row.route == table.route(row.n, row.k) and row.next == row.route[1]
        assert row.moves == table.moves(row.n, row.k) and row.distance == len(row.moves)
    assert table.nearest(1, 5, 17, fields="route")["route"].tolist() == [[5, 4, 8, 16, 17]]
    assert table.within((2000, 3000), fields=["route", "next"])["route"].size == 0
    for bad in ["moves", "rout"]:
        with pytest.raises(ValueError, match=bad):
            ferries.sample(1, fields=[bad])


def test_fields_follow_the_rules_of_the_program(table):
    assert list(table.within(1, sources=5, fields=[])) == ["n", "k"]
    with pytest.raises(ValueError, match="the fields name ways twice"):
        table.within(1, sources=5, fields=["ways", "ways"])


def test_columns_of_many_tasks_keep_their_order(table):
    rows = table.sample(
        70_000, seed=1, distance=(1, 60), fields=["distance", "route", "moves", "next"]
    )
    assert rows["distance"].tolist() == table.lookup(rows["n"], rows["k"]).distance.tolist()
    for row in [0, 32_767, 32_768, 69_999]:
        n, k = rows["n"][row], rows["k"][row]
        assert (rows["route"][row], rows["moves"][row]) == (table.route(n, k), table.moves(n, k))
        assert rows["next"][row] == rows["route"][row][1]


def test_hopeless_questions_are_refused():
    table = hideseek.build("large.table", max=10**6)
    with pytest.raises(MemoryError):
        table.within(10**6)
    with pytest.raises(MemoryError):
        table.lookup_routes(np.full(10**6, 10**5), 0)
    with pytest.raises(ValueError, match="count"):
        table.nearest(0)
    with pytest.raises(ValueError, match="by="):
        table.stats(centrality=True)


def test_a_table_contains_its_nodes(table, ferries):
    assert ferries.sources[0] in ferries and np.int32(1000) in table
    assert not any(it in table for it in [1001, -1, 2**70, 0.5, None, "Alder", [5]])
    assert "Atlantis" not in ferries


@pytest.mark.parametrize("layout", ["tiles", "labels", "search"])
def test_an_undirected_rectangle_answers_both_ways_round(layout):
    graph = streets(False)
    few, many = list(graph)[:5], list(graph)[20:]
    table = hideseek.build(
        "g.table", graph=graph, cost="weight", sources=few, targets=many, layout=layout
    )
    assert (table.matrix(many, few) == table.matrix().T).all()
    assert (table.matrix(many[:2], few[:2]) == table.matrix(few[:2], many[:2]).T).all()
    assert (table.matrix(sources=many) == table.matrix().T).all()
    assert (table.matrix(targets=few) == table.matrix().T).all()
    a, b = few[1], many[7]
    assert table.get(b, a) == table.get(a, b) and table.route(b, a) == table.route(a, b)[::-1]
    assert table.lookup([a, b], [b, a]).distance.tolist() == [table.get(a, b).distance] * 2
    assert set(table.nearest(1, sources=many)["target"]) <= set(few)
    with pytest.raises(KeyError):
        table.lookup(many[0], many[1])


def test_a_source_is_its_own_nearest_among_chosen_targets():
    town = hideseek.build(graph=[("a", "b", 1200), ("b", "c", 300)], directed=False)

    def nearest(**options):
        return town.nearest(1, sources="a", **options)["target"].tolist()

    assert nearest(targets=["a", "c"]) == nearest(targets=["a", "b", "c"]) == ["a"]
    assert nearest(targets=["a", "c"], include_self=False) == ["c"]
    assert (nearest(), nearest(include_self=True)) == (["b"], ["a"])
    assert (nearest(distance=1300), nearest(distance=1100)) == (["b"], [])
    assert town.within(1200, sources="a", include_self=False)["target"].tolist() == ["b"]
    with pytest.raises(ValueError, match=r"distance=\(0, 300\).*distance=\(300, 300\)"):
        town.sample(1, distance=300)
    assert town.sample(1, distance=(300, 300), seed=1)["distance"].tolist() == [300]


def test_centrality_does_not_depend_on_the_stored_pairs():
    path = [(0, 1), (1, 2), (2, 3)]
    corner = hideseek.build(graph=path, directed=False, sources=[0], targets=[0, 1])
    assert corner.stats(by="source", centrality=True)["closeness"].tolist() == [3 / 6]
    chosen = corner.stats(by="source", centrality=True, targets=[0, 1])
    assert chosen["closeness"].tolist() == [1]


def test_ways_that_overflow_spoil_only_their_own_field():
    # The build's own searches start in the longer path, and so miss the overflow.
    doubling = [(node, node // 2 * 2 + step) for node in range(130) for step in (2, 3)]
    side = 30
    cells = range(132, 132 + side * side)
    grid = [(it, it + step) for it in cells for step in (1, side) if it + step in cells]
    table = hideseek.build(graph=doubling + grid, directed=True, layout="labels")
    with pytest.raises(OverflowError, match='field="distance"'):
        table.get(0, 130)
    with pytest.raises(OverflowError, match='field="distance"'):
        table.lookup(0, [2, 130])
    assert table.get(0, 130, field="distance") == 65
    assert table.lookup(0, [2, 130], field="distance").tolist() == [1, 65]
    assert table.nearest(1, sources=0, targets=[2, 130])["ways"].tolist() == [1]
    assert table.grade(0, 130, route=[None]).distance == 65
    far = {"sources": 0, "targets": 130}
    for rows in [partial(table.within, 99, **far), partial(table.sample, 1, seed=1, **far)]:
        with pytest.raises(OverflowError, match='fields="distance"'):
            rows()
        assert rows(fields="distance")["distance"].tolist() == [65]


def test_one_field_comes_alone(table):
    route = [5, 4, 8, 16, 17]
    moves = ["x-1", "x*2", "x*2", "x+1"]
    values = {"distance": 4, "ways": 2, "route": route, "moves": moves, "next": 4}
    for field, value in values.items():
        assert table.get(5, 17, field=field) == value
        assert table.lookup([5], [17], field=field).tolist() == [value]
    assert table.get(5, 5, field="next") is None
    uncounted = hideseek.build(max=20, counts=False)
    for ask in [uncounted.get, uncounted.lookup]:
        with pytest.raises(ValueError, match="ways"):
            ask(5, 17, field="ways")
