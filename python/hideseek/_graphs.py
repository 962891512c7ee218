"""Reads the graphs that Python holds. Other libraries are recognised, and never imported."""

import numbers
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hideseek import _native
from hideseek._columns import (
    Costs,
    NodeSet,
    are_pairs,
    as_array,
    cost_column,
    flat_column,
    node_set,
    objects,
    readable,
)

MAY_BE_EITHER = 'may be a matrix or edges; say which, with graph_format="matrix" or "edges"'
OF_FILES = ["header", "delimiter", "skip", "decimal_mark"]
OF_FRAMES = [*OF_FILES, "columns", "reverse_cost"]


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

    def read(self, graph: Any) -> _native.Network:
        if isinstance(graph, tuple) and len(graph) in (2, 3):
            if are_pairs(graph, (2, 3)):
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
        if hasattr(graph, "columns"):
            return self.frame(graph)
        if hasattr(graph, "__array__"):
            return self.array(graph)
        is_rows = isinstance(graph, list) and set(map(type, graph)) == {tuple}
        if is_rows and set(map(len, graph)) in ({2}, {3}):
            return self.arrays([[edge[at] for edge in graph] for at in range(len(graph[0]))])
        raise TypeError(
            "graph must be a path, a data frame, an array, a SciPy sparse matrix, a NetworkX or "
            "igraph graph, a list of edges that are all pairs or all triples, or a tuple of arrays "
            f"(sources, targets) or (sources, targets, costs), not this {type(graph).__name__}"
        )

    def file(self, path: str | os.PathLike[str]) -> _native.Network:
        return _native.read_graph(
            path,
            self.directed,
            text(self.cost),
            self.unweighted,
            self.decimals,
            node_set("nodes", self.nodes, is_graph=True),
            self.ends(),
            self.header,
            self.delimiter,
            self.skip or 0,
            self.decimal_mark,
            self.graph_format,
            text(self.reverse_cost),
        )

    def arrays(self, columns: Any) -> _native.Network:
        self.refuse("edges, whose third part is the cost", "edges", *OF_FRAMES, "cost")
        return self.connect(columns, self.nodes, self.directed)

    def array(self, given: Any) -> _native.Network:
        array = as_array("graph", given)
        height, width = array.shape if array.ndim == 2 else (0, -1)
        has_rows = self.cost is not None or self.columns is not None
        is_square = height == width != 2 and not has_rows
        if self.graph_format == "matrix" or (self.graph_format is None and is_square):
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
        is_unsaid = all(it is None for it in (self.graph_format, self.columns, self.cost))
        if is_unsaid and rows is not None and len(rows) == len(names) > 1 and list(rows) == names:
            raise ValueError(f"a frame with the same names for rows and columns {MAY_BE_EITHER}")
        if self.graph_format != "matrix":
            return self.table([str(name) for name in names], names, frame)
        self.refuse("a frame, whose columns name its nodes", "matrix", "nodes")
        if rows is not None and list(rows) not in (names, list(range(len(names)))):
            raise ValueError("give the matrix's rows and columns the same names and order")
        return self.dense(np.asarray(frame), names)

    def table(self, names: list[str], columns: list[Any], frame: Any = None) -> _native.Network:
        """Chooses among `columns`, which are the keys of a `frame` or else the values themselves."""
        self.refuse("a graph in memory", "edges", *OF_FILES)
        costs = text(self.cost), text(self.reverse_cost)
        places = _native.choose_columns(names, self.ends(), *costs, self.unweighted, self.directed)
        chosen = [columns[at] if frame is None else frame[columns[at]] for at in places]
        directed = self.directed if self.reverse_cost is None else True
        return self.connect(chosen, self.nodes, directed, [repr(names[at]) for at in places])

    def dense(self, matrix: NDArray[Any], nodes: NodeSet | None) -> _native.Network:
        self.refuse("a matrix, whose values are the costs", "matrix", *OF_FRAMES, "cost")
        require_square(matrix.shape)
        cells, listed = matrix_costs(matrix.ravel()), node_set("nodes", nodes, is_graph=True)
        return _native.connect_dense(cells, listed, self.directed, self.unweighted, self.decimals)

    def scipy(self, matrix: Any) -> _native.Network:
        self.refuse(
            "a matrix, whose rows and values are those", "matrix", *OF_FRAMES, "cost", "nodes"
        )
        require_square(matrix.shape)
        rows = as_csgraph_reads(matrix)
        return _native.connect_sparse(
            readable(rows.indptr, np.int64),
            readable(rows.indices, np.int64),
            None if self.unweighted else matrix_costs(rows.data),
            self.directed is None or self.directed,
            self.decimals,
        )

    def networkx(self, graph: Any) -> _native.Network:
        self.refuse("a NetworkX graph", None, *OF_FRAMES)
        # The lists of neighbours are read several times faster than the edges are.
        near = dict(graph.adjacency())
        nodes, lists = objects(list(near)), near.values()
        sources = nodes.repeat(list(map(len, lists)))
        targets = objects(list(chain.from_iterable(lists)))
        edges = [] if self.unweighted else [data for it in lists for data in it.values()]
        if graph.is_multigraph() and edges:
            copies = list(map(len, edges))
            sources, targets = sources.repeat(copies), targets.repeat(copies)
            edges = [data for parallel in edges for data in parallel.values()]
        columns: list[Any] = [sources, targets]
        if self.cost is None:
            refuse_weights(filter(None, edges))
        else:
            columns.append([data.get(self.cost) for data in edges])
        # An undirected edge is listed at both its ends.
        directed = self.direction(graph) or not graph.is_directed()
        return self.attributed(columns, nodes, directed)

    def igraph(self, graph: Any) -> _native.Network:
        self.refuse("an igraph graph", None, *OF_FRAMES)
        nodes: NDArray[Any] = np.arange(graph.vcount())
        if "name" in graph.vertex_attributes():
            nodes = objects(graph.vs["name"])
        ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64, 2 * graph.ecount())
        columns: list[Any] = [nodes[ends[::2]], nodes[ends[1::2]]]
        keys = graph.edge_attributes()
        if self.cost is not None:
            columns.append(graph.es[self.cost] if self.cost in keys else [None] * graph.ecount())
        elif not self.unweighted:
            refuse_weights({key: value} for key in keys for value in graph.es[key])
        return self.attributed(columns, nodes, self.direction(graph))

    def direction(self, graph: Any) -> bool:
        if self.directed and not graph.is_directed():
            raise ValueError("the graph is undirected; leave out directed=True")
        return bool(graph.is_directed() if self.directed is None else self.directed)

    def attributed(
        self, columns: list[Any], nodes: NDArray[Any], directed: bool
    ) -> _native.Network:
        """The graph of a library whose edges may lack the attribute of their cost."""
        if self.cost is not None and None in columns[2]:
            source, target = (ends.item(columns[2].index(None)) for ends in columns[:2])
            raise ValueError(f"the edge from {source!r} to {target!r} has no {self.cost!r}")
        return self.connect(columns, nodes if self.nodes is None else self.nodes, directed)

    def connect(
        self, columns: Any, nodes: NodeSet | None, directed: bool | None, keys: Any = (0, 1)
    ) -> _native.Network:
        """`columns` are the sources, the targets and any costs. Errors call them by their `keys`."""
        return _native.connect(
            flat_column(f"graph[{keys[0]}]", columns[0]),
            flat_column(f"graph[{keys[1]}]", columns[1]),
            [] if self.unweighted or len(columns) == 2 else list(map(cost_column, columns[2:])),
            node_set("nodes", nodes, is_graph=True),
            directed,
            self.decimals,
        )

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


def require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"the matrix must be square, not {shape}")


def matrix_costs(values: NDArray[Any]) -> Costs:
    return cost_column(values.view(np.uint8) if values.dtype.kind == "b" else values)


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


def is_number(value: object) -> bool:
    """Numbers come as text from a GraphML file that does not give their type."""
    if isinstance(value, str):
        return value.replace(".", "", 1).isdecimal()
    return isinstance(value, numbers.Number) and not isinstance(value, bool)


def refuse_weights(edges: Iterable[Mapping[Any, Any]]) -> None:
    """A weight is as often a strength as a cost, so only the caller can tell."""
    for data in edges:
        for key, value in data.items():
            is_label = key == "id" and isinstance(value, str)  # GEXF numbers its edges.
            if key == "weight" or (is_number(value) and not is_label):
                key = "weight" if "weight" in data else key
                raise ValueError(
                    f"the edges have a {key!r}, which may be a cost or not; "
                    f"say which, with cost={key!r} or unweighted=True"
                )
