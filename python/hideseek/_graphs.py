"""Reads the graphs that Python holds. Other libraries are recognised, and never imported."""

import os
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import NDArray

from hideseek import _native
from hideseek._columns import (
    Costs,
    NativeSet,
    NodeSet,
    are_pairs,
    as_array,
    cell_column,
    cost_column,
    cost_text,
    file_hint,
    flat_column,
    id_column,
    node_set,
    objects,
    readable,
)

MAY_BE_EITHER = 'may be a matrix or edges; say which, with graph_format="matrix" or "edges"'
OF_FILES = ["header", "delimiter", "skip", "decimal_mark", "node_name"]
OF_FRAMES = [*OF_FILES, "columns", "reverse_cost", "one_way", "two_way"]
# The keywords that name a value of each edge, in the order of the native part.
VALUES = ["cost", "reverse_cost", "second_cost", "edge_id"]
NOT_OF_MATRICES = [*OF_FRAMES, *VALUES, "no_edge"]


@dataclass
class Reading:
    """The keywords of `build` that say how to read a graph."""

    directed: bool | None = None
    cost: str | int | None = None
    unweighted: bool = False
    decimals: int | None = None
    nodes: NodeSet | None = None
    columns: tuple[str | int, str | int] | None = None
    header: bool | None = None
    delimiter: str | None = None
    skip: int | None = None
    decimal_mark: str | None = None
    graph_format: str | None = None
    reverse_cost: str | int | None = None
    second_cost: str | int | None = None
    edge_id: str | int | None = None
    one_way: str | int | None = None
    two_way: str | int | None = None
    no_edge: str | float | None = None
    node_name: str | None = None

    def read(self, graph: Any) -> _native.Network:
        if isinstance(graph, tuple) and len(graph) in (2, 3, 4):
            if are_pairs(graph, (2, 3, 4) if len(graph) == 4 else (2, 3)):
                raise TypeError(f"graph={graph} may be edges or columns; give columns as lists")
            return self.arrays(graph)
        if isinstance(graph, np.ndarray):
            return self.array(graph)
        if is_of(graph, "networkx", "Graph"):
            return self.networkx(graph)
        if is_of(graph, "igraph", "Graph"):
            return self.igraph(graph)
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(graph):
            return self.scipy(graph)
        if isinstance(graph, str | os.PathLike):
            return self.file(graph)
        if is_of(graph, "polars", "LazyFrame"):
            return self.frame(graph.collect())
        if is_of(graph, "pandas", "Series") and graph.index.nlevels > 1:
            return self.frame(graph.reset_index())
        if hasattr(graph, "columns"):
            return self.frame(graph)
        if hasattr(graph, "__array__"):
            return self.array(graph)
        is_rows = isinstance(graph, list) and set(map(type, graph)) == {tuple}
        if is_rows and set(map(len, graph)) in ({2}, {3}, {4}):
            return self.arrays([[edge[at] for edge in graph] for at in range(len(graph[0]))])
        raise TypeError(
            "graph must be a path, a data frame, an array, a SciPy sparse matrix, a NetworkX or "
            "igraph graph, a list of edges that are all pairs or all triples, or a tuple of arrays "
            "(sources, targets) or (sources, targets, costs), where a fourth item is the second "
            f"cost, not this {type(graph).__name__}"
        )

    def file(self, path: str | os.PathLike[str]) -> _native.Network:
        return _native.read_graph(path, listed(self.nodes), self.options())

    def arrays(self, columns: Any) -> _native.Network:
        self.refuse(
            "edges as tuples or columns, whose third item is the cost", "edges", *OF_FRAMES, *VALUES
        )
        values = dict(zip(["cost", "second_cost"], columns[2:], strict=False))
        if self.unweighted:
            values.pop("cost", None)
        return self.connect(columns[:2], values, self.nodes, self.directed)

    def array(self, given: Any) -> _native.Network:
        array = as_array("graph", given)
        height, width = array.shape if array.ndim == 2 else (0, -1)
        has_rows = self.names_columns()
        is_square = height == width != 2 and not has_rows
        if is_square and self.graph_format is None and may_be_three_edges(given):
            raise ValueError(
                "a 3 by 3 array with a cost on its diagonal may be a matrix or rows (source, "
                'target, cost); say which, with graph_format="matrix" or cost=3'
            )
        if self.graph_format == "matrix" or (self.graph_format is None and is_square):
            if isinstance(given, MaskedArray):
                return self.masked(given)
            return self.dense(array, self.nodes)
        self.refuse("an array", "edges")
        if has_rows and array.ndim == 2:
            return self.table([str(at + 1) for at in range(width)], list(array.T))
        if height == width == 2 and self.graph_format is None:
            raise ValueError(f"a 2 by 2 array {MAY_BE_EITHER}")
        if height == width == 2 and array[0, 1] != array[1, 0]:
            ways = "(array[:, 0], array[:, 1]) or (array[0], array[1])"
            raise ValueError(f"the edges of a 2 by 2 array may be rows or columns; give {ways}")
        if 2 in (height, width):
            return self.arrays(array if height == 2 else array.T)
        raise ValueError(
            f"graph has the shape {array.shape}, but a matrix is square, and edges are E by 2 or "
            "2 by E; for rows (source, target, cost), add cost=3"
        )

    def frame(self, frame: Any) -> _native.Network:
        names = list(frame.column_names if is_of(frame, "pyarrow", "Table") else frame.columns)
        # The rows of a pandas frame have names too.
        rows = frame.index if is_of(frame, "pandas", "DataFrame") else None
        is_square = rows is not None and len(rows) == len(names) > 1
        shares_names = is_square and set(map(str, frame.index)) == set(map(str, names))
        if shares_names and self.graph_format is None and not self.names_columns():
            raise ValueError(f"a frame with the same names for rows and columns {MAY_BE_EITHER}")
        if self.graph_format != "matrix":
            # As in the Parquet file that pandas saves, the index follows the columns.
            levels = [] if rows is None else [it for it in rows.names if it not in [None, *names]]
            if levels:
                frame, names = frame.reset_index(levels), names + levels
            return self.table([str(name) for name in names], names, frame)
        self.refuse("a frame, whose columns name its nodes", "matrix", "nodes")
        if rows is not None and list(map(str, rows)) != list(map(str, names)):
            are_rows_unnamed = list(rows) == list(range(len(names))) and not shares_names
            if not are_rows_unnamed:
                raise ValueError(
                    "give the matrix's rows and columns the same names and order, "
                    "as with frame.loc[frame.columns]"
                )
        return self.dense(np.asarray(frame), names)

    def table(self, names: list[str], columns: list[Any], frame: Any = None) -> _native.Network:
        """Chooses among `columns`, which are the keys of a `frame` or else the values themselves."""
        self.refuse("a graph in memory", "edges", *OF_FILES)
        places = _native.choose_columns(names, self.options())
        chosen = [columns[at] if frame is None else frame[columns[at]] for at in places]
        keywords = list(self.named_values())
        values = map(value_column, keywords, chosen[2:])
        return _native.connect(
            names,
            flat_column(f"graph[{names[places[0]]!r}]", chosen[0]),
            flat_column(f"graph[{names[places[1]]!r}]", chosen[1]),
            [*values, *map(cell_column, chosen[2 + len(keywords) :])],
            listed(self.nodes),
            self.options(),
        )

    def dense(self, matrix: NDArray[Any], nodes: NodeSet | None) -> _native.Network:
        self.refuse("a matrix, whose values are the costs", "matrix", *NOT_OF_MATRICES)
        require_square(matrix.shape)
        return _native.connect_dense(cell_column(matrix.ravel()), listed(nodes), self.options())

    def masked(self, matrix: Any) -> _native.Network:
        """As in SciPy, every cell that is not masked is an edge, so a zero is a free one."""
        self.refuse("a matrix, whose values are the costs", "matrix", *NOT_OF_MATRICES)
        require_square(matrix.shape)
        is_edge = np.asarray(~np.ma.getmaskarray(matrix))
        starts = np.concatenate([[0], is_edge.sum(axis=1).cumsum()])
        return self.compressed(starts, is_edge.nonzero()[1], np.asarray(matrix.data)[is_edge])

    def scipy(self, matrix: Any) -> _native.Network:
        self.refuse(
            "a sparse matrix, whose rows are the nodes and whose values are the costs",
            "matrix",
            *NOT_OF_MATRICES,
            "nodes",
        )
        require_square(matrix.shape)
        rows = as_csgraph_reads(matrix)
        return self.compressed(rows.indptr, rows.indices, rows.data)

    def compressed(
        self, starts: NDArray[Any], columns: NDArray[Any], values: NDArray[Any]
    ) -> _native.Network:
        """A matrix in CSR form."""
        return _native.connect_sparse(
            readable(starts, np.int64),
            readable(columns, np.int64),
            None if self.unweighted else cell_column(values),
            listed(self.nodes),
            self.options(),
        )

    def networkx(self, graph: Any) -> _native.Network:
        self.refuse("a NetworkX graph", None, *OF_FRAMES)
        # The lists of neighbours are read several times faster than the edges are.
        near = dict(graph.adjacency())
        nodes, lists = objects(list(near)), near.values()
        sources = nodes.repeat(list(map(len, lists)))
        targets = objects(list(chain.from_iterable(lists)))
        names = self.named_values()
        is_bare = self.unweighted and not names
        edges = [] if is_bare else [data for it in lists for data in it.values()]
        values: dict[str, list[Any]] = {}
        if graph.is_multigraph() and edges:
            copies = list(map(len, edges))
            sources, targets = sources.repeat(copies), targets.repeat(copies)
            if self.edge_id == "key":
                values["edge_id"] = list(chain.from_iterable(edges))
            edges = [data for parallel in edges for data in parallel.values()]
        if self.cost is None and not self.unweighted:
            refuse_weights(filter(None, edges), names.values())
        for keyword in names.keys() - values.keys():
            values[keyword] = [data.get(names[keyword]) for data in edges]
        # An undirected edge is listed at both its ends.
        directed = self.direction(graph) or not graph.is_directed()
        return self.attributed([sources, targets], values, nodes, directed)

    def igraph(self, graph: Any) -> _native.Network:
        self.refuse("an igraph graph", None, *OF_FRAMES)
        nodes: NDArray[Any] = np.arange(graph.vcount())
        if "name" in graph.vertex_attributes():
            nodes = objects(graph.vs["name"])
        ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64, 2 * graph.ecount())
        keys, names = graph.edge_attributes(), self.named_values()
        if self.cost is None and not self.unweighted:
            refuse_weights((it.attributes() for it in (graph.es if keys else [])), names.values())
        values = {
            keyword: graph.es[name] if name in keys else [None] * graph.ecount()
            for keyword, name in names.items()
        }
        columns = [nodes[ends[::2]], nodes[ends[1::2]]]
        return self.attributed(columns, values, nodes, self.direction(graph))

    def direction(self, graph: Any) -> bool:
        if self.directed and not graph.is_directed():
            raise ValueError("the graph is undirected; leave out directed=True")
        return bool(graph.is_directed() if self.directed is None else self.directed)

    def attributed(
        self, ends: list[Any], values: dict[str, list[Any]], nodes: NDArray[Any], directed: bool
    ) -> _native.Network:
        """The graph of a library whose edges may lack an attribute that a keyword names."""
        for keyword, name in self.named_values().items():
            if self.no_edge is None and None in values[keyword]:
                source, target = (it.item(values[keyword].index(None)) for it in ends)
                raise ValueError(f"the edge from {source!r} to {target!r} has no {name!r}")
        return self.connect(ends, values, nodes if self.nodes is None else self.nodes, directed)

    def connect(
        self, ends: Any, values: Mapping[str, Any], nodes: NodeSet | None, directed: bool | None
    ) -> _native.Network:
        """`ends` are the sources and the targets. `values` has further columns, by their keyword."""
        keywords = [keyword for keyword in VALUES if keyword in values]
        columns = {keyword: keyword if keyword in values else None for keyword in VALUES}
        return _native.connect(
            ["source", "target", *keywords],
            flat_column("graph[0]", ends[0]),
            flat_column("graph[1]", ends[1]),
            [value_column(keyword, values[keyword]) for keyword in keywords],
            listed(nodes),
            self.options() | columns | {"directed": directed},
        )

    def named_values(self) -> dict[str, str | int]:
        """The column or attribute that each of the `VALUES` names, if it is given."""
        return {it: getattr(self, it) for it in VALUES if getattr(self, it) is not None}

    def options(self) -> dict[str, Any]:
        """The keywords as the native part takes them."""
        spelled = [*VALUES, "one_way", "two_way", "no_edge"]
        texts = {keyword: text(getattr(self, keyword)) for keyword in spelled}
        return vars(self) | texts | {"columns": self.ends()}

    def names_columns(self) -> bool:
        """Whether a keyword names a column, which shows that the rows are edges."""
        named = (
            self.columns,
            self.cost,
            self.second_cost,
            self.edge_id,
            self.one_way,
            self.two_way,
        )
        return any(it is not None for it in named)

    def ends(self) -> list[str] | None:
        if self.columns is not None and (isinstance(self.columns, str) or len(self.columns) != 2):
            raise TypeError(f"columns must be a pair such as ('from', 'to'), not {self.columns!r}")
        return None if self.columns is None else [str(column) for column in self.columns]

    def refuse(self, what: str, own_format: str | None, *keywords: str) -> None:
        """Fails if another format or one of the keywords is given, since it would be ignored."""
        if self.graph_format not in (None, own_format):
            raise ValueError(f"graph_format={self.graph_format!r} does not go with {what}")
        for keyword in keywords:
            if getattr(self, keyword) is not None:
                raise ValueError(f"{keyword}= does not go with {what}")


def is_of(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def text(value: object) -> str | None:
    return None if value is None else str(value)


def value_column(keyword: str, values: Any) -> Costs:
    return id_column(values) if keyword == "edge_id" else cost_column(values)


def listed(nodes: NodeSet | None) -> NativeSet:
    if hint := file_hint("nodes", nodes):
        raise ValueError(f"nodes={nodes!r} would be a list of one node; {hint}")
    return node_set("nodes", nodes, is_graph=True)


def may_be_three_edges(square: Any) -> bool:
    """Whether a square array may as well be three rows of a source, a target and a cost."""
    if np.shape(square) != (3, 3) or np.ma.is_masked(square):
        return False
    diagonal = np.asarray(square).diagonal()
    if diagonal.dtype.kind == "b":
        return False
    return any(isinstance(cell, Real) and 0 < float(cell) < np.inf for cell in diagonal)


def require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"the matrix must be square, not {shape}")


def as_csgraph_reads(matrix: Any) -> Any:
    """The matrix in CSR form. Repeated entries add up, unless they are there already as float64."""
    if matrix.dtype.kind == "c":
        raise TypeError(f"the matrix must hold real numbers, not {matrix.dtype}")
    rows = matrix.tocsr()
    if matrix.format == "coo" and matrix.dtype.kind in "iu" and rows.nnz < matrix.nnz:
        unwrapped = matrix.astype(np.float64).tocsr()
        if not np.allclose(unwrapped.data, rows.data):
            raise ValueError(f"the sums of the matrix's repeated entries overflow {matrix.dtype}")
    if rows.dtype == np.float64 or rows.has_canonical_format:
        return rows
    floats = rows.astype(np.float64)
    # Where nothing was added up, the values as they were given are the more exact.
    return rows if floats.nnz == rows.nnz else floats


def may_be_cost(key: object, value: object) -> bool:
    # GEXF numbers its edges, and NetworkX keeps that as text.
    if key == "id" and isinstance(value, str):
        return False
    # Anything else is no number, and may be slow to print, as a street's geometry is.
    is_plain = isinstance(value, str) or hasattr(value, "__float__")
    return _native.may_be_cost(str(key), cost_text(value) if is_plain else "")


def refuse_weights(edges: Iterable[Mapping[Any, Any]], explained: Collection[Any]) -> None:
    """A weight is as often a strength as a cost, so only the caller can tell.

    The keywords have said what the `explained` attributes are.
    """
    for data in edges:
        if keys := [it for it in data if it not in explained and may_be_cost(it, data[it])]:
            named_as_costs = (key for key in keys if may_be_cost(key, None))
            key = "weight" if "weight" in keys else next(named_as_costs, keys[0])
            raise ValueError(
                f"the edges have a {key!r}, which may be a cost or not; "
                f"say which, with cost={key!r} or unweighted=True"
            )
