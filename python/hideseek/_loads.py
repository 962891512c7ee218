"""Turns each form of a demand into the three columns that the native part reads."""

import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hideseek import _native
from hideseek._columns import NodeSet, are_pairs, as_array, flat_column, node_set
from hideseek._graphs import is_of

Indexes: TypeAlias = NDArray[np.uint32]
# The sources, the targets, the trips, and a function that says where a row was given.
Rows: TypeAlias = tuple[Indexes, Indexes, NDArray[np.float64], Callable[[int], str]]
Ends: TypeAlias = Sequence[str | int] | None

LOG = logging.getLogger("hideseek")
FORMS = (
    "a tuple (sources, targets, trips) or (sources, targets), a data frame, a dict of columns, "
    "a NumPy or SciPy matrix, or a path"
)


class Loads(dict[str, NDArray[Any]]):
    """What `Table.loads` returns: a dict with an array for each column.

    Attributes:
        trips: The number of trips that had a route.
        unrouted_trips: The number of trips that had none.
    """

    trips: float
    unrouted_trips: float


def loads(
    table: _native.Table,
    demand: Any,
    by: str,
    sets: tuple[NodeSet | None, NodeSet | None],
    trips: str | int | bool | None,
    columns: Ends,
    threads: int | None,
) -> Loads:
    """See `Table.loads`. `sets` are the sources and the targets."""
    if is_of(demand, "polars", "LazyFrame"):
        demand = demand.collect()
    is_file = isinstance(demand, str | os.PathLike)
    is_frame = isinstance(demand, Mapping) or hasattr(demand, "columns")
    if trips is not None or columns is not None:
        if not is_file and not is_frame:
            raise TypeError("trips= and columns= name the columns of a data frame or a file")
    elif is_matrix(demand) or is_labelled_matrix(demand, sets):
        return run(table, matrix_rows(table, demand, sets), by, threads)

    trips_column = True if trips is None else trips if isinstance(trips, bool) else str(trips)
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise ValueError(f"columns= names the source and the target, so it is a pair: {columns!r}")
    ends = None if columns is None else (str(columns[0]), str(columns[1]))
    given: Any = None
    if is_file:
        given = demand, trips_column, ends
    elif is_frame:
        names = list(getattr(demand, "column_names", getattr(demand, "columns", demand)))
        chosen = _native.demand_columns(list(map(str, names)), trips_column, ends)
        given = column_rows(table, {f"demand[{names[at]!r}]": demand[names[at]] for at in chosen})
    elif isinstance(demand, tuple) and len(demand) in (2, 3):
        if are_pairs(demand, (2, 3)) and not table._has_tuple_names:
            raise TypeError(f"demand={demand} may be rows or columns; give columns as lists")
        given = column_rows(table, {f"demand[{at}]": it for at, it in enumerate(demand)})
    elif demand is not None:
        raise TypeError(f"demand must be {FORMS}, not this {type(demand).__name__}")
    if sets[0] is not None or sets[1] is not None:
        sources = node_set("sources", sets[0], table.is_graph, table._has_tuple_names)
        targets = node_set("targets", sets[1], table.is_graph, table._has_tuple_names)
        table = table._select(sources, targets)
    return run(table, given, by, threads)


def run(table: _native.Table, demand: Any, by: str, threads: int | None) -> Loads:
    columns, routed, unrouted = _native.loads(table, demand, by, threads)
    result = Loads(columns)
    result.trips, result.unrouted_trips = routed, unrouted
    if demand is not None and unrouted:
        LOG.warning("hideseek found no route for %g of the %g trips", unrouted, routed + unrouted)
    return result


def is_sparse(value: object) -> bool:
    return bool((sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value))


def is_matrix(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_sparse(value)


def is_labelled_matrix(value: Any, sets: tuple[Any, Any]) -> bool:
    """Whether `value` is a pandas frame whose rows and columns are the sources and the targets."""
    if not is_of(value, "pandas", "DataFrame"):
        return False
    sides = zip([value.index, value.columns], sets, strict=True)
    return all(hasattr(nodes, "__len__") and list(labels) == list(nodes) for labels, nodes in sides)


def column_rows(table: _native.Table, columns: dict[str, Any]) -> Rows:
    """The rows of two or three columns, each under its place. One value stands for all rows."""
    places = list(columns)
    sources, targets = (nodes_of(table, place, columns[place]) for place in places[:2])
    trips = numbers(places[2], columns[places[2]]) if places[2:] else np.array(1.0)
    shapes = [it.shape for it in (sources, targets, trips) if it.ndim]
    if len(set(shapes)) > 1 or trips.ndim > 1:
        shown = ", ".join(map(str, shapes))
        raise ValueError(f"the columns of demand must have one length, not the shapes {shown}")
    shape = shapes[0] if shapes else (1,)
    return (
        np.broadcast_to(sources, shape),
        np.broadcast_to(targets, shape),
        np.broadcast_to(trips, shape),
        lambda row: f"{places[2]}[{row}]" if trips.ndim else places[2],
    )


def matrix_rows(table: _native.Table, matrix: Any, sets: tuple[Any, Any]) -> Rows:
    """A row for each cell that is not 0."""
    sources, targets = (matrix_side(table, side, nodes) for side, nodes in enumerate(sets))
    if matrix.shape != (len(sources), len(targets)):
        raise ValueError(
            f"demand has the shape {matrix.shape}, but there are {len(sources)} sources and "
            f"{len(targets)} targets; name its rows with sources= and its columns with targets="
        )
    if is_sparse(matrix):
        cells = matrix.tocoo()
        rows, columns, trips = cells.row, cells.col, numbers("demand", cells.data)
    else:
        dense = numbers("demand", matrix)
        rows, columns = np.nonzero(dense)
        trips = dense[rows, columns]
    return sources[rows], targets[columns], trips, lambda at: f"demand[{rows[at]}, {columns[at]}]"


def matrix_side(table: _native.Table, side: int, nodes: NodeSet | None) -> Indexes:
    """The nodes of a matrix's rows, or with `side` 1 of its columns, as `Table.matrix` has them."""
    if nodes is None or isinstance(nodes, os.PathLike):
        part = table._select(None, nodes) if side else table._select(nodes, None)
        nodes = part._side(bool(side))
    return nodes_of(table, ["sources", "targets"][side], nodes).ravel()


def nodes_of(table: _native.Table, place: str, names: Any) -> Indexes:
    column = flat_column(place, names, table._has_tuple_names)
    return _native.demand_nodes(table, column).reshape(column[1].shape)


def numbers(place: str, values: Any) -> NDArray[np.float64]:
    """The values as floats. A missing one is NaN, which the native part refuses by its place."""
    array = as_array(place, values)
    if array.dtype.kind == "O":
        floats = [number(place, index, value) for index, value in np.ndenumerate(array)]
        return np.array(floats, np.float64).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{place} must hold numbers of trips, not {array.dtype}")
    return np.require(array, np.float64, "A")


def number(place: str, index: tuple[int, ...], value: Any) -> float:
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return np.nan
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise TypeError(f"{place}{list(index) or ''}: {value!r} is no number of trips")
    return float(value)
