"""An open table, and what it answers."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import EllipsisType
from typing import Any, Literal, NamedTuple, Self, TypeAlias, cast, overload

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import NDArray

from hideseek import _native
from hideseek._aggregate import native_weights
from hideseek._columns import (
    NativeSet,
    Node,
    Nodes,
    NodeSet,
    are_pairs,
    column,
    decimal,
    distance_bounds,
    exclusions,
    node_set,
    route_steps,
)
from hideseek._loads import Loads, loads

Columns: TypeAlias = dict[str, NDArray[Any]]
Indexes: TypeAlias = NDArray[np.uint32]
Distances: TypeAlias = float | range | tuple[float, float]
Fields: TypeAlias = str | Sequence[str] | None

# Without a handler of the caller's, its warnings go to standard error.
LOG = logging.getLogger("hideseek")


class Answer(NamedTuple):
    """One pair's answer. Without a route the distance is None; without counts the ways are."""

    distance: int | float | None
    ways: int | None


class Answers(NamedTuple):
    """The answers of many pairs. `ways` is None for a table without counts."""

    distance: NDArray[Any]
    ways: NDArray[Any] | None


class Grade(NamedTuple):
    """What a route is worth. `step` is its first illegal step, counted from 1."""

    verdict: Literal["optimal", "longer", "wrong-end", "illegal", "unreadable"]
    cost: int | float | None
    distance: int | float | None
    step: int | None


class Sample(dict[str, Any]):
    """The columns of a sample, or those of each part of a split under its name."""

    seed: int
    """Draws the same rows again."""
    excluded: int
    """How many pairs that pass the filters were excluded."""


class Table(_native.Table):
    """The table at `path`, a file or a folder of parts. A node that it lacks raises `KeyError`.

    Threads may share it, and it works after a fork. It pickles as its path, or if it has none as
    its bytes.

    >>> hideseek.Table("classic.table").get(5, 17).ways
    2
    """

    def __repr__(self) -> str:
        if self.path is None:
            return f"<hideseek.Table in memory, {len(self.sources)} by {len(self.targets)}>"
        return f"hideseek.Table({str(self.path)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.path is None:
            return type(self)._unpickle, (self._to_bytes(),)
        return type(self)._reopen, (self.path, self._fingerprint)

    @classmethod
    def _reopen(cls, path: os.PathLike[str], fingerprint: int) -> Self:
        """The fingerprint is only there to be pickled: Dask and joblib key their caches by that."""
        return cls(path)

    @classmethod
    def _unpickle(cls, data: bytes) -> Self:
        return cls(cls._from_bytes(data))

    @cached_property
    def sources(self) -> NDArray[Any]:
        """The nodes that the table has answers from, in the order of a matrix's rows."""
        return read_only(self._side(False))

    @cached_property
    def targets(self) -> NDArray[Any]:
        """The nodes that the table has answers to, in the order of a matrix's columns."""
        return read_only(self._side(True))

    @overload
    def lookup(
        self,
        sources: Nodes,
        targets: Nodes,
        *,
        field: None = None,
        unreachable: float | None = None,
        threads: int | None = None,
    ) -> Answers: ...
    @overload
    def lookup(
        self,
        sources: Nodes,
        targets: Nodes,
        *,
        field: str,
        unreachable: float | None = None,
        threads: int | None = None,
    ) -> NDArray[Any]: ...
    def lookup(
        self,
        sources: Nodes,
        targets: Nodes,
        *,
        field: str | None = None,
        unreachable: float | None = None,
        threads: int | None = None,
    ) -> Answers | NDArray[Any]:
        """The answers for arrays, columns or lists of nodes, which broadcast as in NumPy.

        A pair without a route has 0 ways, and the distance `unreachable` or else infinity. Whole
        distances are integers if that is a whole number, or by default if every node reaches every
        other. Otherwise they are floats.

        With `field`, such as `"distance"` or `"second_cost"`, it gives that one array and works out
        nothing else.

        >>> distance, ways = table.lookup(5, [17, 6, 0])
        >>> distance.tolist(), ways.tolist()
        ([4, 1, 5], [2, 1, 1])
        """
        pairs = self._pairs(sources, targets, threads)
        if field is None:
            return self._answers(pairs, True, self.has_counts, unreachable, threads)
        if field == "distance":
            return self._answers(pairs, True, False, unreachable, threads).distance
        if field == "ways" and self.has_counts:
            return np.asarray(self._answers(pairs, False, True, unreachable, threads).ways)
        values = self._field_column(pairs, field, spelled(unreachable), threads)[field]
        return values.reshape(pairs[0].shape)

    def matrix(
        self,
        sources: NodeSet | None = None,
        targets: NodeSet | None = None,
        field: Literal["distance", "ways", "second_cost"] = "distance",
        *,
        unreachable: float | None = None,
        threads: int | None = None,
    ) -> NDArray[Any]:
        """One field, with a row for each source and a column for each target; by default all.

        Unreachable pairs are as in `lookup`. Integers have 32 bits where all of them fit. A matrix
        that would not fit in memory raises `MemoryError` at once.

        >>> table.matrix([5, 1], range(16, 18)).tolist()
        [[3, 4], [4, 5]]
        """
        return self._matrix(*self._sets(sources, targets), field, spelled(unreachable), threads)

    def route(self, source: Node, target: Node) -> list[Any]:
        """The nodes of one fastest route, the same one every time. It is empty if there is none.

        >>> table.route(5, 17)
        [5, 4, 8, 16, 17]
        """
        return _native.route(self, source, target)

    def lookup_routes(
        self, sources: Nodes, targets: Nodes, *, threads: int | None = None
    ) -> list[Any]:
        """The `route` of each pair, in a list. The nodes broadcast as in `lookup`.

        >>> table.lookup_routes(5, [17, 6])
        [[5, 4, 8, 16, 17], [5, 6]]
        """
        routes = self.lookup(sources, targets, field="route", threads=threads)
        return list(np.atleast_1d(routes).tolist())

    def next(
        self, sources: Nodes, targets: Nodes, *, threads: int | None = None
    ) -> "MaskedArray[Any, Any]":
        """The second node of each pair's `route`. It is masked where there is none.

        >>> table.next(5, [17, 6, 5]).tolist()
        [4, 6, None]
        """
        nodes = self.lookup(sources, targets, field="next", threads=threads)
        return cast("MaskedArray[Any, Any]", nodes)

    def moves(self, source: Node, target: Node) -> list[str]:
        """The moves of that route, on the number line.

        >>> table.moves(5, 17)
        ['x-1', 'x*2', 'x*2', 'x+1']
        """
        return _native.moves(self, source, target)

    def routes(self, source: Node, target: Node, *, moves: bool = False) -> Iterator[list[Any]]:
        """Every fastest route, one at a time: its nodes, or with `moves=True` its moves.

        >>> list(table.routes(5, 17))
        [[5, 4, 8, 16, 17], [5, 10, 9, 18, 17]]
        """
        if moves and self.is_graph:
            raise ValueError("a graph has no moves; leave out moves=True")
        return (way[1] if moves else way[0] for way in _native.Routes(self, source, target))

    def grade(
        self,
        source: Node,
        target: Node,
        route: str | Iterable[Node] | EllipsisType | None = ...,
        *,
        moves: str | Iterable[str] | EllipsisType | None = ...,
    ) -> Grade:
        """Judge a route, given as its nodes or as its moves, in a list or as text.

        Any fastest route is optimal. A bad one is a verdict, and raises nothing. A missing value,
        such as None or NaN, is the empty route.

        >>> table.grade(5, 17, route=[5, 10, 9, 18, 17]).verdict
        'optimal'
        >>> table.grade(5, 17, route="5 -> 10 -> 17")
        Grade(verdict='illegal', cost=None, distance=4, step=2)
        """
        if (route is ...) == (moves is ...):
            raise TypeError("give either route= or moves=")
        steps = route_steps(moves if route is ... else route)
        return Grade(*_native.grade(self, source, target, steps, route is ...))

    def within(
        self,
        distance: Distances,
        sources: NodeSet | None = None,
        targets: NodeSet | None = None,
        *,
        include_self: bool = True,
        fields: Fields = None,
        unreachable: float | None = None,
        threads: int | None = None,
    ) -> Columns:
        """The pairs at most `distance` apart, by source and then target, in a sample's columns.

        `distance` may also be a range, or a pair `(least, most)`. Time follows the rows. If they
        would not fit in memory, it raises `MemoryError`.

        >>> rows = table.within(1, sources=5)
        >>> rows["k"].tolist(), rows["distance"].tolist()
        ([4, 5, 6, 10], [1, 0, 1, 1])
        """
        part = self._part(sources, targets)
        return self._near(part, distance, None, include_self, fields, unreachable, threads)

    def nearest(
        self,
        count: int,
        sources: NodeSet | None = None,
        targets: NodeSet | None = None,
        *,
        distance: Distances | None = None,
        include_self: bool | None = None,
        fields: Fields = None,
        unreachable: float | None = None,
        threads: int | None = None,
    ) -> Columns:
        """Each source's `count` nearest targets, in a sample's columns.

        They come nearest first, and ties go by the order of the targets. A source that reaches
        fewer has fewer rows. `distance` is as in `within`: 2000 drops the targets beyond 2000.

        Where the targets were chosen, here or in the build, a source that is one of them is its
        own nearest, at 0. Among all nodes it is left out. `include_self` says either.

        >>> table.nearest(2, sources=5, targets=[17, 9, 5, 6])["k"].tolist()
        [5, 6]
        """
        if count < 1:
            raise ValueError(f"count={count} is not 1 or more")
        part = self._part(sources, targets)
        return self._near(part, distance, count, include_self, fields, unreachable, threads)

    def sample(
        self,
        count: int = 1000,
        *,
        seed: int | None = None,
        distance: Distances | None = None,
        balance: bool = False,
        exclude: Any = None,
        sources: NodeSet | None = None,
        targets: NodeSet | None = None,
        split: Mapping[str, float] | None = None,
        split_by: Literal["pair", "source", "target"] = "pair",
        fields: Fields = None,
        unreachable: float | None = None,
        threads: int | None = None,
    ) -> Sample:
        """Draw distinct reachable pairs with their answers, as `hideseek sample` does.

        The columns are `n` and `k`, or for a graph `source` and `target`, then `distance` and
        `ways`. `distance` is a range or a pair `(least, most)`; where edges have no costs, it may
        be one exact distance. `balance` gives each distance as many rows. A `split` such as `{"train": 0.9, "test": 0.1}` returns the
        columns of each part under its name, and `split_by` says what the parts must not share.
        `exclude` holds pairs not to draw: an earlier sample or a data frame with its columns, a
        tuple `(sources, targets)`, a file, or a list of those. `unreachable` only decides the type
        of the distances, as in `lookup`.

        `fields` chooses the columns after the pair, from `distance`, `ways`, `second_cost`,
        `route`, `moves`, `next` and `edges`. Each cell of `route`, `moves` and `edges` is a list,
        and `next` is masked where there is none. A table's second cost is among the defaults.

        Without `seed`, a fresh one is drawn. It and the number of excluded pairs are logged, and are
        the result's `seed` and `excluded`.

        >>> rows = table.sample(6, seed=1, distance=range(1, 4), balance=True)
        >>> list(rows), sorted(rows["distance"].tolist())
        (['n', 'k', 'distance', 'ways'], [1, 1, 2, 2, 3, 3])
        """
        shares = None if split is None else ",".join(f"{key}={it}" for key, it in split.items())
        bounds: tuple[str, str | None, bool] | str | None = None
        if isinstance(distance, range | tuple):
            bounds = distance_bounds(distance)
        elif distance is not None:
            bounds = decimal(distance)
        if seed is not None and not 0 <= seed < 2**64:
            raise ValueError(f"seed={seed} is not a number from 0 to 2**64 - 1")
        excluded = [self._excluded(pairs) for pairs in exclusions(exclude)]
        part = self._part(sources, targets)
        drawn, used_seed, left_out = _native.sample(
            part,
            count,
            seed,
            bounds,
            balance,
            excluded,
            shares,
            split_by,
            listed(fields),
            spelled(unreachable),
            threads,
        )
        parts = [Sample(columns) for columns in drawn]
        whole = parts[0] if split is None else Sample(zip(split, parts, strict=True))
        for rows in [whole, *parts]:
            rows.seed, rows.excluded = used_seed, left_out
        if seed is None:
            LOG.warning("hideseek drew with seed=%d", used_seed)
        if exclude is not None:
            LOG.warning("hideseek excluded %d of the pairs", left_out)
        return whole

    def stats(
        self,
        by: Literal["source", "target"] | None = None,
        *,
        centrality: bool = False,
        sources: NodeSet | None = None,
        targets: NodeSet | None = None,
        threads: int | None = None,
    ) -> Columns:
        """The columns of `hideseek stats`: the `pairs` at each `distance`.

        Where distances are floats, as in `lookup`, the last is infinity and counts the unreachable.
        With `by`, there is a row for each source or target, with its `reachable` pairs, their
        `distance_sum` and their `max_distance`, which is infinity if there are none. `centrality`
        adds `closeness` and `harmonic`, which with `by="target"` are NetworkX's. The other side is
        then every node, unless this call chooses it.

        >>> table.stats(sources=5, targets=range(4, 7))
        {'distance': array([0, 1]), 'pairs': array([1, 2])}
        >>> int(table.stats(by="target")["max_distance"][0])
        1000
        """
        return _native.stats(self._part(sources, targets), by, centrality, threads)

    def aggregate(
        self,
        weights: Any = None,
        *,
        distance: Distances | None = None,
        decay: str = "flat",
        by: Literal["source", "target"] = "source",
        sources: NodeSet | None = None,
        targets: NodeSet | None = None,
        threads: int | None = None,
    ) -> Columns:
        """For each source, the sum of the weights of the targets in range, times a decay.

        `weights` is a dict from nodes to numbers, a Series, a frame, or a tuple `(nodes, weights)`.
        A frame has its nodes in its index or its first column. A node may repeat, and one that is
        not listed weighs 0. Each column gives a column of sums, which is `sum` if it has no name.
        Without weights, the column is `count`.

        `distance` is as in `within`: 900 means at most 900. `decay` is `"flat"`, `"linear"` for
        1 - d/r where r ends the range, or `"exp:RATE"` for e^(-RATE * d). A node counts for itself.
        With `by="target"`, each target gets the sum over the sources that reach it.

        >>> table.aggregate({5: 10, 6: 4, 17: 99}, distance=2, decay="linear", sources=[5, 7])
        {'source': array([5, 7]), 'sum': array([12.,  2.])}
        """
        if not isinstance(distance, range | tuple | None):
            distance = (0, distance)
        bounds = None if distance is None else distance_bounds(distance)
        listed = native_weights(weights, self, self._has_tuple_names)
        return _native.aggregate(self._part(sources, targets), listed, bounds, decay, by, threads)

    def loads(
        self,
        demand: Any = None,
        *,
        by: Literal["edge", "node"] = "edge",
        sources: NodeSet | None = None,
        targets: NodeSet | None = None,
        trips: str | int | bool | None = None,
        columns: Sequence[str | int] | None = None,
        threads: int | None = None,
    ) -> Loads:
        """The trips on each edge or through each node, in the columns of `hideseek loads`.

        A pair's trips are shared evenly among its fastest routes. `demand` is a tuple `(sources,
        targets, trips)`, a data frame or a file, of which `sources` and `targets` choose some rows.
        `trips` and `columns` name its columns, and with `trips=False` each row is one trip. It may
        also be a NumPy or SciPy matrix, whose rows are `sources` and whose columns are `targets`.

        Without a demand each pair has one trip, or half a trip in an undirected graph, which gives
        the betweenness. The result's `trips` had a route, and its `unrouted_trips` had none.

        >>> square = hideseek.build(graph=[(0, 1), (0, 2), (1, 3), (2, 3)], directed=True)
        >>> square.loads(([0], [3], [5]), by="node")["load"].tolist()
        [0.0, 2.5, 2.5, 0.0]
        """
        return loads(self, demand, by, (sources, targets), trips, columns, threads)

    def info(self, *, sums: bool = False) -> dict[str, Any]:
        """What `hideseek info --json` prints. It reads the whole table.

        On labels with over 10^9 pairs, the figures that need every pair are None without `sums`.

        >>> table.info()["pairs"]
        1002001
        """
        return dict(json.loads(_native.info(self, sums)))

    def _part(self, sources: NodeSet | None, targets: NodeSet | None) -> _native.Table:
        return self._select(*self._sets(sources, targets))

    def _sets(
        self, sources: NodeSet | None, targets: NodeSet | None
    ) -> tuple[NativeSet, NativeSet]:
        is_graph, has_tuples = self.is_graph, self._has_tuple_names
        rows = node_set("sources", sources, is_graph, has_tuples)
        return rows, node_set("targets", targets, is_graph, has_tuples)

    def _pairs(
        self, sources: Nodes, targets: Nodes, threads: int | None
    ) -> tuple[Indexes, Indexes]:
        n, k = self._nodes(sources, False, threads), self._nodes(targets, True, threads)
        return self._paired(n, k)

    def _paired(self, n: Indexes, k: Indexes) -> tuple[Indexes, Indexes]:
        """Both broadcast to one shape, if there is memory for so many pairs."""
        both = np.broadcast(n, k)
        self._admit(both.size)
        if n.shape != k.shape:
            n, k = (np.asarray(np.broadcast_to(it, both.shape), order="C") for it in (n, k))
        return n, k

    def _excluded(self, pairs: Any) -> tuple[Indexes, Indexes] | str | os.PathLike[str]:
        if isinstance(pairs, str | os.PathLike):
            return _native.absolute(pairs)
        if isinstance(pairs, tuple) and are_pairs(pairs, (2,)) and not self._has_tuple_names:
            raise TypeError(f"exclude={pairs} may be pairs or two columns; give pairs in a list")
        names = self._pair_columns
        try:
            sources, targets = pairs if isinstance(pairs, tuple) else [pairs[it] for it in names]
        except (LookupError, TypeError, ValueError):
            forms = f"files, tuples (sources, targets), and tables with the columns {names}"
            raise TypeError(f"exclude= takes {forms}") from None
        ends = [column("exclude", it, self._has_tuple_names) for it in (sources, targets)]
        n, k = self._paired(*(self._find_excluded(it).reshape(it[1].shape) for it in ends))
        return n.ravel(), k.ravel()

    def _nodes(self, names: Nodes, as_target: bool, threads: int | None) -> Indexes:
        given = column("targets" if as_target else "sources", names, self._has_tuple_names)
        nodes = np.empty(given[1].shape, np.uint32)
        self._find(given, as_target, nodes, threads)
        return nodes

    def _answers(
        self,
        pairs: tuple[Indexes, Indexes],
        with_distance: bool,
        with_ways: bool,
        unreachable: float | None,
        threads: int | None,
    ) -> Answers:
        """Looks the pairs up straight into NumPy's arrays."""
        distance = np.empty(pairs[0].shape if with_distance else 0, np.uint64)
        ways = np.empty(pairs[0].shape if with_ways else 0, np.uint64)
        dtypes = self._look_up(pairs, distance, ways, spelled(unreachable), threads)
        return Answers(distance.view(dtypes[0]), ways.view(dtypes[1]) if with_ways else None)

    def _near(
        self,
        part: _native.Table,
        distance: Distances | None,
        nearest: int | None,
        include_self: bool | None,
        fields: Fields,
        unreachable: float | None,
        threads: int | None,
    ) -> Columns:
        if not isinstance(distance, range | tuple | None):
            distance = (0, distance)
        bounds = None if distance is None else distance_bounds(distance)
        return _native.near(
            part, bounds, nearest, include_self, listed(fields), spelled(unreachable), threads
        )


def listed(fields: Fields) -> list[str] | None:
    if fields is None:
        return None
    return [fields] if isinstance(fields, str) else list(fields)


def spelled(number: float | None) -> str | None:
    return None if number is None else str(number)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
