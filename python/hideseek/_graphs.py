"""Reads the graphs that Python holds. SciPy and NetworkX are recognised, and never imported."""

import numbers
import os
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from hideseek import _native
from hideseek._columns import NodeSet, are_pairs, cost_column, flat_column, node_set


@dataclass(frozen=True)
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
        if isinstance(graph, str | os.PathLike):
            return self.file(graph)
        for keyword in [
            "columns",
            "header",
            "delimiter",
            "skip",
            "decimal_mark",
            "graph_format",
            "reverse_cost",
        ]:
            refuse("a graph in memory", **{keyword: getattr(self, keyword)})
        sparse, networkx = sys.modules.get("scipy.sparse"), sys.modules.get("networkx")
        if sparse and sparse.issparse(graph):
            return self.scipy(graph)
        if networkx and isinstance(graph, networkx.Graph):
            return self.networkx(graph)
        if isinstance(graph, tuple) and len(graph) in (2, 3):
            if are_pairs(graph, (2, 3)):
                raise TypeError(f"graph={graph} may be edges or columns; give columns as lists")
            refuse("arrays, whose third holds the costs", cost=self.cost)
            costs = graph[2] if len(graph) == 3 else None
            return self.connect(graph[0], graph[1], costs, self.nodes, self.directed)
        raise TypeError(
            "graph must be a path, a SciPy sparse matrix, a NetworkX graph, or a tuple of arrays "
            f"(sources, targets) or (sources, targets, costs), not this {type(graph).__name__}"
        )

    def file(self, path: str | os.PathLike[str]) -> _native.Network:
        if self.columns is not None and (isinstance(self.columns, str) or len(self.columns) != 2):
            raise TypeError(f"columns must be a pair such as ('from', 'to'), not {self.columns!r}")
        return _native.read_graph(
            path,
            self.directed,
            None if self.cost is None else str(self.cost),
            self.unweighted,
            self.decimals,
            node_set("nodes", self.nodes, is_graph=True),
            None if self.columns is None else [str(column) for column in self.columns],
            self.header,
            self.delimiter,
            self.skip or 0,
            self.decimal_mark,
            self.graph_format,
            None if self.reverse_cost is None else str(self.reverse_cost),
        )

    def scipy(self, matrix: Any) -> _native.Network:
        refuse("a matrix, whose rows and values are those", nodes=self.nodes, cost=self.cost)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"the matrix must be square, not {matrix.shape}")
        entries = as_csgraph_reads(matrix).tocoo()
        values = entries.data.astype(np.int8) if entries.dtype == bool else entries.data
        is_edge = (entries.row != entries.col) & (self.unweighted | (values != np.inf))
        if not self.unweighted:
            for bad in np.flatnonzero(is_edge & ~(values >= 0))[:1]:
                place = f"graph[{entries.row[bad]}, {entries.col[bad]}]"
                raise ValueError(f"{place}: the cost {values[bad]} is not a number from 0 up")
        edges = entries.row[is_edge], entries.col[is_edge], values[is_edge]
        directed = True if self.directed is None else self.directed
        return self.connect(*edges, np.arange(matrix.shape[0]), directed)

    def networkx(self, graph: Any) -> _native.Network:
        if self.directed and not graph.is_directed():
            raise ValueError("the graph is undirected; leave out directed=True")
        for node in graph:
            if not isinstance(node, str | numbers.Real):
                raise TypeError(
                    f"the node {node!r} is neither an integer nor a string; "
                    "see networkx.convert_node_labels_to_integers"
                )
        edges = list(graph.edges(data=True))
        for source, target, data in [] if self.unweighted else edges:
            if self.cost is None:
                refuse_weights(data)
            elif self.cost not in data:
                raise ValueError(f"the edge from {source!r} to {target!r} has no {self.cost!r}")
        return self.connect(
            [edge[0] for edge in edges],
            [edge[1] for edge in edges],
            None if self.cost is None else [edge[2][self.cost] for edge in edges],
            list(graph) if self.nodes is None else self.nodes,
            graph.is_directed() if self.directed is None else self.directed,
        )

    def connect(
        self, sources: Any, targets: Any, costs: Any, nodes: NodeSet | None, directed: bool | None
    ) -> _native.Network:
        return _native.connect(
            flat_column("graph[0]", sources),
            flat_column("graph[1]", targets),
            None if costs is None or self.unweighted else cost_column(costs),
            node_set("nodes", nodes, is_graph=True),
            directed,
            self.decimals,
        )


def as_csgraph_reads(matrix: Any) -> Any:
    """The matrix in CSR form. Repeated entries add up, unless they are there already as float64."""
    if matrix.dtype.kind == "c":
        raise TypeError(f"the matrix must hold real numbers, not {matrix.dtype}")
    rows = matrix.tocsr()
    if matrix.format == "coo" and matrix.dtype.kind in "iu" and rows.nnz < matrix.nnz:
        unwrapped = matrix.astype(np.float64).tocsr()
        if not np.allclose(unwrapped.data, rows.data):
            raise ValueError(f"the sums of the matrix's repeated entries overflow {matrix.dtype}")
    floats = rows.astype(np.float64, copy=False)
    # Where nothing was added up, the values as they were given are the more exact.
    return rows if floats.nnz == rows.nnz else floats


def is_number(value: object) -> bool:
    """Numbers come as text from a GraphML file that does not give their type."""
    if isinstance(value, str):
        return value.replace(".", "", 1).isdecimal()
    return isinstance(value, numbers.Number) and not isinstance(value, bool)


def refuse_weights(data: dict[Any, Any]) -> None:
    """A weight is as often a strength as a cost, so only the caller can tell."""
    for key, value in data.items():
        is_label = key == "id" and isinstance(value, str)  # GEXF numbers its edges.
        if key == "weight" or (is_number(value) and not is_label):
            key = "weight" if "weight" in data else key
            raise ValueError(
                f"the edges have a {key!r}, which may be a cost or not; "
                f"say which, with cost={key!r} or unweighted=True"
            )


def refuse(what: str, /, **keywords: object) -> None:
    """Fails if one of the keywords is given, since it would be ignored."""
    for keyword, value in keywords.items():
        if value is not None:
            raise ValueError(f"{keyword}= does not go with {what}")
