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
    hint_at_files,
    node_set,
    route_steps,
)
from hideseek._help import short_signatures
from hideseek._loads import Loads, loads

Columns: TypeAlias = dict[str, NDArray[Any]]
Indexes: TypeAlias = NDArray[np.uint32]
Distances: TypeAlias = float | range | tuple[float, float]
Fields: TypeAlias = str | Sequence[str] | None

# Without a handler of the caller's, its warnings go to standard error.
LOG = logging.getLogger("hideseek")


@short_signatures
class Answer(NamedTuple):
    """What `Table.get` returns for one pair.

    Attributes:
        distance: The cost of a fastest route, or None without a route.
        ways: How many routes are fastest. It is None if the table does
            not count them.
    """

    distance: int | float | None
    ways: int | None


@short_signatures
class Answers(NamedTuple):
    """What `Table.lookup` returns for many pairs.

    Attributes:
        distance: An array with the cost of each pair's fastest route.
        ways: An array of how many routes are fastest. It is None if the
            table does not count them.
    """

    distance: NDArray[Any]
    ways: NDArray[Any] | None


@short_signatures
class Grade(NamedTuple):
    """What `Table.grade` returns for one route.

    Attributes:
        verdict: "optimal" for a fastest route, and "longer" for any
            other route. "wrong-end" starts or ends somewhere else,
            "illegal" has a step that is no edge or move, and
            "unreadable" is no list of nodes or moves.
        cost: The cost of the route, if all its steps are legal.
        distance: The cost of a fastest route, if there is one.
        step: The first illegal step, counted from 1, if there is one.
    """

    verdict: Literal["optimal", "longer", "wrong-end", "illegal", "unreadable"]
    cost: int | float | None
    distance: int | float | None
    step: int | None


class Sample(dict[str, Any]):
    """What `Table.sample` returns: a dict with an array for each column.

    With `split`, it has such a dict under the name of each part.

    Attributes:
        seed: The seed that draws the same rows again.
        excluded: How many pairs `exclude` kept from being drawn.
    """

    seed: int
    excluded: int


@short_signatures
class Table(_native.Table):
    """Distances and routes between all pairs of a graph's nodes.

    `hideseek.build` returns a table. `Table(path)` opens one that was
    saved, as a file or as a folder of parts.

    >>> table = hideseek.Table("classic.table")
    >>> table.get(5, 17)
    Answer(distance=4, ways=2)

    To find                              Use
      the distance of one pair             get
      the distances of a list of pairs     lookup
      a distance matrix                    matrix
      a fastest route, or all of them      route, routes
      the routes of a list of pairs        lookup_routes, next
      the pairs within a distance          within
      the nearest depots or neighbours     nearest
      the jobs within 15 minutes           aggregate
      traffic or betweenness               loads
      the diameter or closeness            stats
      random pairs for a dataset           sample
      whether a given route is fastest     grade

    Arguments that many methods share:
        sources, targets: Where the routes start and end. Where they are
            optional, each is one node, a list or range of nodes, or the
            `pathlib.Path` of a file with a node on each line. The
            default is all of the table's. An unknown node raises
            `KeyError`, and `node in table` tests for one.
        field, fields: What to give for each pair.
            "distance" is the cost of a fastest route.
            "ways" is how many routes are fastest.
            "second_cost" is the least second cost among those.
            "route" lists the nodes of one fastest route.
            "next" is that route's second node.
            "edges" lists that route's edges, by their `edge_id`.
            "moves" lists that route's moves, on the number line.
        unreachable: The distance to give for a pair without a route.
            The default is infinity. Whole distances are integers if this
            is an integer such as -1, or if every pair has a route.
        threads: How many threads to use. The default is one for each
            core.

    A method that gives rows returns a dict with an array for each
    column, which `pandas.DataFrame` takes as it is. A pair's columns
    are `source` and `target`, or `n` and `k` on the number line.

    Threads may share a table, and it works after a fork. It pickles as
    its path, or whole if it is in memory.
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
        """The nodes that the table has answers from: a matrix's rows."""
        return read_only(self._side(False))

    @cached_property
    def targets(self) -> NDArray[Any]:
        """The nodes that the table has answers to: a matrix's columns."""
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
        """The distances and ways of many pairs, as two arrays.

        The first source goes with the first target, and so on. Both may be
        lists, arrays or columns, and they broadcast as in NumPy. A pair
        without a route has 0 ways, and the distance `unreachable`, which is
        infinity by default.

        >>> distance, ways = table.lookup(5, [17, 6, 0])
        >>> distance.tolist(), ways.tolist()
        ([4, 1, 5], [2, 1, 1])

        With `field`, such as `"distance"` or `"second_cost"`, the result is
        that one array. Nothing else is worked out, which can be far
        quicker.

        >>> table.lookup([5, 1], [17, 2], field="distance").tolist()
        [4, 1]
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
        """A matrix with a row for each source and a column for each target.

        By default it has all of `table.sources` and `table.targets`.
        `field` is `"distance"`, `"ways"` or `"second_cost"`. A pair without
        a route has the distance `unreachable`, which is infinity by
        default. Integers have 32 bits where all of them fit. A matrix that
        would not fit in memory raises `MemoryError` at once.

        >>> table.matrix([5, 1], range(16, 18)).tolist()
        [[3, 4], [4, 5]]
        """
        with hint_at_files(sources, targets):
            return self._matrix(*self._sets(sources, targets), field, spelled(unreachable), threads)

    def route(self, source: Node, target: Node) -> list[Any]:
        """The nodes of one fastest route, as a list.

        It is the same route every time. Without a route, the list is empty.

        >>> table.route(5, 17)
        [5, 4, 8, 16, 17]
        """
        return _native.route(self, source, target)

    def lookup_routes(
        self, sources: Nodes, targets: Nodes, *, threads: int | None = None
    ) -> list[Any]:
        """One fastest route for each of many pairs, as a list of lists.

        Sources and targets pair up as in `lookup`.

        >>> table.lookup_routes(5, [17, 6])
        [[5, 4, 8, 16, 17], [5, 6]]
        """
        routes = self.lookup(sources, targets, field="route", threads=threads)
        return list(np.atleast_1d(routes).tolist())

    def next(
        self, sources: Nodes, targets: Nodes, *, threads: int | None = None
    ) -> "MaskedArray[Any, Any]":
        """The first step from each source towards its target.

        Sources and targets pair up as in `lookup`. The result is a masked
        array with the second node of each pair's `route`. It is masked
        where there is no route, or the source is the target.

        >>> table.next(5, [17, 6, 5]).tolist()
        [4, 6, None]
        """
        nodes = self.lookup(sources, targets, field="next", threads=threads)
        return cast("MaskedArray[Any, Any]", nodes)

    def moves(self, source: Node, target: Node) -> list[str]:
        """The moves of the pair's `route` on the number line, as a list.

        >>> table.moves(5, 17)
        ['x-1', 'x*2', 'x*2', 'x+1']
        """
        return _native.moves(self, source, target)

    def routes(self, source: Node, target: Node, *, moves: bool = False) -> Iterator[list[Any]]:
        """Iterate over every fastest route of one pair.

        Each route is a list of nodes. On the number line, `moves=True`
        gives lists of moves.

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
        """Check a route that a person or a model has found.

        Give its nodes as `route`, or on the number line its `moves`, in a
        list or as text. The result is a `hideseek.Grade`. Any fastest route
        is optimal. A bad route gets a verdict too, and raises nothing. A
        missing value, such as None or NaN, is the empty route.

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
        """The pairs that are at most `distance` apart, as a dict of columns.

        `distance` may also be `(least, most)` or a range. The rows are in
        the order of the sources, and then of the targets. They have the
        pair and its `fields`: by default its distance, ways and second
        cost, as far as the table has them. `include_self=False` leaves out
        the pair of a node with itself. Rows that would not fit in memory
        raise `MemoryError`.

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
        """Each source's `count` nearest targets, as a dict of columns.

        The nearest comes first, and ties go by the order of the targets. A
        source that reaches fewer targets has fewer rows. `distance=2000`
        leaves out the targets beyond 2000. The columns are those of
        `within`.

        If you chose the targets, here or in `build`, a source that is one
        of them is its own nearest, as a depot is. Among all nodes, a source
        is not its own neighbour. `include_self` overrides both.

        >>> table.nearest(2, sources=5, targets=[17, 9, 5, 6])["k"].tolist()
        [5, 6]
        """
        if count < 1:
            raise ValueError(f"count must be 1 or more, not {count}")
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
        """Draw `count` random pairs with their answers, as a dict of columns.

        No pair is drawn twice, and every pair has a route. The columns are
        those of `within`.

        >>> rows = table.sample(6, seed=1, distance=(1, 3), balance=True)
        >>> list(rows), sorted(rows["distance"].tolist())
        (['n', 'k', 'distance', 'ways'], [1, 1, 2, 2, 3, 3])

        Args:
            seed: The same seed draws the same pairs, also in the command
                `hideseek sample`. By default a fresh seed is logged, and is
                the result's attribute `seed`.
            distance: Only pairs at these distances: `(least, most)` or a
                range. Where edges have no costs, it may be one exact
                distance.
            balance: True gives every distance the same number of rows.
            exclude: Pairs not to draw: an earlier sample, a data frame with
                its columns, a tuple `(sources, targets)`, a file, or a list
                of those. Their number is logged, and is the result's
                attribute `excluded`.
            split: Shares such as `{"train": 0.9, "test": 0.1}`. The result
                then has each part's columns under its name.
            split_by: What no two parts may share: `"pair"`, `"source"` or
                `"target"`.
            unreachable: Here it only decides whether whole distances are
                integers.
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
        """Count the pairs at each distance, or find each node's closeness.

        The result is a dict of the columns `distance` and `pairs`. Where
        the distances are floats, the last is infinity, and counts the pairs
        without a route.

        >>> table.stats(sources=5, targets=range(4, 7))
        {'distance': array([0, 1]), 'pairs': array([1, 2])}

        With `by="source"` or `by="target"`, each such node gets a row.
        `reachable` is how many nodes it reaches or is reached from, itself
        included. `distance_sum` and `max_distance` are the sum and the
        largest of their distances. Without any, `max_distance` is infinity.

        >>> int(table.stats(by="target")["max_distance"][0])
        1000

        `centrality=True` adds the columns `closeness` and `harmonic`. Both
        are measured against every node of the graph. With `by="source"`,
        `targets` narrows that, and with `by="target"`, `sources` does.
        `by="target"` gives the values of NetworkX.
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
        """Add up what each source reaches, such as the jobs within 15 minutes.

        The result is a dict of columns: the node, and a sum for each column
        of weights. A node reaches itself, so its own weight counts.

        >>> jobs = {5: 10, 6: 4, 17: 99}
        >>> table.aggregate(jobs, distance=2, sources=[5, 7])
        {'source': array([5, 7]), 'sum': array([14., 14.])}

        Args:
            weights: A dict from nodes to numbers, a Series, a tuple
                `(nodes, weights)`, or a frame with the nodes in its index
                or its first column. A node may repeat, and one that is not
                listed weighs 0. Weights without a name give the column
                `sum`. Without weights, the column `count` counts the nodes.
            distance: 900 means at most 900. It may also be `(least, most)`
                or a range. The default is no limit.
            decay: `"flat"` counts every weight in full. `"linear"` falls
                from 1 at distance 0 to nothing at the end of `distance`.
                `"exp:RATE"` multiplies a weight at the distance d by
                exp(-RATE * d).
            by: With `"target"`, each target gets the sum over the sources
                that reach it.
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
        """The traffic on each edge or node, or its betweenness.

        Every trip takes a fastest route. Where several routes are fastest,
        they share the pair's trips evenly. The result is a dict of columns.
        Its attributes `trips` and `unrouted_trips` count the trips with a
        route and without one.

        >>> edges = [(0, 1), (0, 2), (1, 3), (2, 3)]
        >>> square = hideseek.build(graph=edges, directed=True)
        >>> square.loads(([0], [3], [5]), by="node")["load"].tolist()
        [0.0, 2.5, 2.5, 0.0]

        Args:
            demand: The trips, as a tuple `(sources, targets, trips)`, a
                data frame, a file, or a NumPy or SciPy matrix. Without it,
                each pair makes one trip, or half a trip in an undirected
                graph. The loads are then the betweenness.
            by: `"edge"` gives the columns `source`, `target` and `load`,
                and `edge` if the table was built with `edge_id`. `"node"`
                gives `node` and `load`, without the trips that start or end
                at the node.
            sources, targets: Only the trips from and to these nodes. For a
                matrix, they name its rows and its columns.
            trips: The column of a frame or file with the number of trips.
                The default is `trips` or `demand`. With False, each row is
                one trip.
            columns: Its columns of the source and the target, such as
                `("origin", "destination")`.
        """
        with hint_at_files(sources, targets):
            return loads(self, demand, by, (sources, targets), trips, columns, threads)

    def info(self, *, sums: bool = False) -> dict[str, Any]:
        """A dict that describes the table: its size, sums and extremes.

        >>> table.info()["max_distance"]
        1000

        `storage` is the table's layout, which `help(hideseek.build)`
        describes. "labels" is an index for roads and the like, and "tiles"
        holds every pair. "landmarks" is an index of distances, and takes a
        search for ways and routes. "search" holds no answers, so every
        answer is a search.

        The sums and extremes take every pair. Labels, landmarks and search
        have to work each pair out, so above 10**9 pairs those values are
        None, unless `sums=True`.
        """
        return dict(json.loads(_native.info(self, sums)))

    def _part(self, sources: NodeSet | None, targets: NodeSet | None) -> _native.Table:
        with hint_at_files(sources, targets):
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
