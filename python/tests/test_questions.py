"""Routes, grades, samples and figures."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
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


@pytest.mark.parametrize(("by", "end"), [("source", "n"), ("target", "k")])
def test_parts_share_no_node_of_a_side(table, by, end):
    parts = table.sample(500, seed=1, split={"train": 0.8, "test": 0.2}, split_by=by)
    assert len(parts["train"][end]) > len(parts["test"][end]) > 0
    assert not set(parts["train"][end]) & set(parts["test"][end])
    with pytest.raises(ValueError, match="give split="):
        table.sample(500, split_by=by)


def test_a_sample_says_its_fresh_seed_and_what_it_excluded(table, caplog):
    first, second = table.sample(20), table.sample(20, split={"a": 0.5, "b": 0.5})
    assert first.seed != second.seed == second["a"].seed
    assert f"seed={first.seed}" in caplog.text
    assert np.array_equal(table.sample(20, seed=first.seed)["n"], first["n"])
    assert table.sample(1, exclude=first).excluded == 20
    assert "excluded 20 " in caplog.text
    assert pa.table(first).shape == pl.DataFrame(first).shape == (20, 4)


def test_a_mirrored_pair_is_excluded_too(ferries):
    some = {"sources": "Alder", "targets": ["Birch", "Elm"]}
    rows = ferries.sample(1, exclude=("Birch", "Alder"), **some)
    assert (rows["target"].tolist(), rows.excluded) == (["Elm"], 1)


def test_a_sample_by_name(ferries):
    rows = ferries.sample(2, distance=(2.5, 4.1), sources="Alder")
    assert sorted(zip(rows["target"], rows["distance"])) == [("Birch", 4.1), ("Cedar", 2.5)]
    with pytest.raises(ValueError, match="only 2"):
        ferries.sample(3, distance=(2.5, 4.1), sources="Alder")


def test_excluded_pairs_are_not_drawn(table):
    corner = {"sources": range(4), "targets": range(4)}
    first = table.sample(10, **corner)
    pd.DataFrame(first).to_parquet("first.parquet")
    halves = [(first["n"][:5], first["k"][:5]), pd.DataFrame(first)[5:]]
    for exclude in [first, halves, (first, first), "first.parquet"]:
        rest = table.sample(6, exclude=exclude, **corner)
        assert len({*zip(first["n"], first["k"]), *zip(rest["n"], rest["k"])}) == 16


def test_stats_agree_with_the_matrix():
    table = hideseek.build("g.table", graph=([*"abc"], [*"bcd"], [0.5, 1, 0.5]), directed=True)
    matrix = table.matrix()
    assert np.array_equal(list(table.stats().values()), np.unique(matrix, return_counts=True))
    for by, axis in [("source", 1), ("target", 0)]:
        stats = table.stats(by=by)
        assert stats[by].tolist() == [*"abcd"]
        assert np.array_equal(stats["reachable"], np.isfinite(matrix).sum(axis))
        assert np.array_equal(stats["distance_sum"], matrix.sum(axis, where=matrix < np.inf))
    assert table.stats("source", targets="a")["max_distance"].tolist() == [0] + [np.inf] * 3


def test_sums_beyond_64_bits_stay_exact():
    broom = ([0] + [1] * 9, range(1, 11), [2**61] + [1] * 9)
    stats = hideseek.build("broom.table", graph=broom, directed=True).stats("source")
    assert stats["distance_sum"][0] == 10 * 2**61 + 9


def test_info(table, ferries):
    assert table.info()["distance_sum"] == table.matrix().sum()
    info = ferries.info()
    assert (info["nodes"], info["arcs"], info["max_distance"]) == (7, 16, 14.5)


def test_a_split_can_be_excluded_and_doubtful_pairs_cannot(table):
    corner = {"sources": [5, 6], "targets": [1, 2]}
    parts = table.sample(3, split={"train": 2 / 3, "test": 1 / 3}, **corner)
    left = table.sample(1, exclude=parts, **corner)
    drawn = [*parts.values(), left]
    assert len({pair for rows in drawn for pair in zip(rows["n"], rows["k"])}) == 4
    for doubtful in [((5, 1), (6, 2)), [[5, 6], [1, 2]]]:
        with pytest.raises(TypeError, match="pair"):
            table.sample(1, exclude=doubtful, **corner)


def test_odd_cells_of_a_frame_get_verdicts(table):
    assert table.grade(5, 5, route=5).verdict == "optimal"
    for missing in [None, float("nan"), np.float32("nan"), pd.NA]:
        assert table.grade(5, 17, route=missing) == table.grade(5, 17, route="")
        assert table.grade(5, 5, moves=missing).verdict == "optimal"
    for route in [pa.array([5, 4, 8, 16, 17]), table.moves(5, 17)]:
        assert table.grade(5, 17, route=route).verdict == "optimal"
    assert table.grade(5, 17, route="\ud800").verdict == "unreadable"


def test_excluded_pairs_need_not_be_stored_but_must_be_nodes(ferries):
    small = hideseek.build("small.table", max=9, sources=[1], targets=[2, 3])
    frame = pd.DataFrame({"n": [1, 5, 99], "k": [2, 3, 3]})
    for exclude in [frame, {"train": frame}, (1, [2, 77])]:
        assert small.sample(1, exclude=exclude)["k"].tolist() == [3]
    some = {"sources": "Alder", "targets": ["Birch", "Elm"]}
    assert ferries.sample(1, exclude=("Alder", ["Birch", "Cedar"]), **some)["target"] == ["Elm"]
    lacking = [(ferries, ("a.csv", "b.csv")), (ferries, ("Alder", ["Birch", "Oz"]))]
    for table, exclude in [*lacking, (small, (["one"], [2]))]:
        with pytest.raises(KeyError):
            table.sample(1, exclude=exclude)
    with pytest.raises(TypeError, match="exclude= takes"):
        small.sample(1, exclude=frame.to_numpy())


def test_the_rows_of_a_sample_share_their_names(ferries):
    assert len(set(map(id, ferries.sample(20)["source"]))) <= len(ferries.sources)


def test_a_route_may_leave_the_stored_pairs():
    table = hideseek.build("pair.table", max=99, sources=5, targets=17, moves={"x+1": 1, "2x": 9})
    assert table.route(5, 17) == list(range(5, 18)) and table.moves(5, 17) == ["x+1"] * 12


def test_more_excluded_pairs_than_fit_in_memory_are_refused(table):
    nodes = np.zeros(10**6, np.int64)
    with pytest.raises(MemoryError, match="fewer pairs"):
        table.sample(1, exclude=(nodes[:, None], nodes))
