"""Routes, grades, samples and figures."""

import numpy as np
import pytest

import hideseek


def test_a_route_may_pass_above_the_table():
    table = hideseek.build("small.table", max=15)
    assert table.route(8, 15) == [8, 16, 15]
    assert list(table.routes(8, 15, moves=True)) == [table.moves(8, 15)] == [["x*2", "x-1"]]


@pytest.mark.parametrize(
    ("given", "grade"),
    [
        ({"route": np.array([5, 4, 8, 16, 17])}, ("optimal", 4, 4, None)),
        ({"route": range(5, 18)}, ("longer", 12, 4, None)),
        ({"route": [5, 6]}, ("wrong-end", 1, 4, None)),
        ({"route": [5, 2**32 + 10, 17]}, ("illegal", None, 4, 1)),
        ({"route": [5, 10.5, 17]}, ("unreadable", None, 4, None)),
        ({"moves": "x*2 x-1 x*2 x-1"}, ("optimal", 4, 4, None)),
        ({"moves": ["x*2", "x+7"]}, ("illegal", None, 4, 2)),
        ({"moves": [None]}, ("unreadable", None, 4, None)),
    ],
)
def test_grades(table, given, grade):
    assert table.grade(5, 17, **given) == grade


def test_routes_by_name(ferries):
    routes = list(ferries.routes("Alder", "Great Oak"))
    assert len(routes) == 2 and ferries.route("Alder", "Great Oak") in routes
    assert ferries.grade("Alder", "Great Oak", routes[1]) == ("optimal", 14.5, 14.5, None)
    with pytest.raises(ValueError, match="no moves"):
        ferries.moves("Alder", "Elm")
    with pytest.raises(KeyError):
        ferries.routes("Alder", "Atlantis")
    with pytest.raises(TypeError, match="either"):
        ferries.grade("Alder", "Elm")


def test_a_sample_is_seeded_and_balanced(table):
    rows = table.sample(1200, seed=1, distance=range(1, 13), balance=True)
    assert np.bincount(rows["distance"]).tolist() == [0] + [100] * 12
    assert np.array_equal(table.lookup(rows["n"], rows["k"]), [rows["distance"], rows["ways"]])
    for seed in [1, 2]:
        again = table.sample(1200, seed=seed, distance=range(1, 13), balance=True, threads=1)
        assert np.array_equal(again["n"], rows["n"]) == (seed == 1)


def test_parts_share_no_target(table):
    parts = table.sample(500, split={"train": 0.8, "test": 0.2}, split_by="target")
    assert len(parts["train"]["k"]) > len(parts["test"]["k"]) > 0
    assert not set(parts["train"]["k"]) & set(parts["test"]["k"])


def test_a_sample_by_name(ferries):
    rows = ferries.sample(2, distance=(2.5, 4.1), sources="Alder")
    assert sorted(zip(rows["target"], rows["distance"])) == [("Birch", 4.1), ("Cedar", 2.5)]
    with pytest.raises(ValueError, match="only 2"):
        ferries.sample(3, distance=(2.5, 4.1), sources="Alder")


def test_info(table, ferries):
    assert table.info()["distance_sum"] == table.matrix().sum()
    info = ferries.info()
    assert (info["nodes"], info["arcs"], info["max_distance"]) == (7, 16, 14.5)
