"""Turns the forms that weights come in into nodes and named columns of floats."""

from collections.abc import Container, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hideseek._columns import Column, as_array, flat_column, readable

NativeWeights: TypeAlias = tuple[Column, list[tuple[str, NDArray[np.float64]]]]
Named: TypeAlias = list[tuple[Any, Any]]

UNNAMED = "sum"
FORMS = "a dict from nodes to numbers, a pandas Series, a frame, or a tuple (nodes, weights)"
NODE_HEADINGS = ("node", "id", "node_id", "source", "target")


def native_weights(weights: Any, table: Container[Any], has_tuples: bool) -> NativeWeights | None:
    if weights is None:
        return None
    nodes, columns = nodes_and_columns(weights, table)
    listed = flat_column("weights", nodes, has_tuples)
    if listed[1].ndim != 1:
        raise TypeError(f"weights must be {FORMS}, where nodes is a list or an array")
    return listed, [(str(name), floats(str(name), values)) for name, values in columns]


def nodes_and_columns(weights: Any, table: Container[Any]) -> tuple[Any, Named]:
    if isinstance(weights, tuple) and len(weights) == 2:
        if all(isinstance(it, tuple) and len(it) == 2 for it in weights):
            raise TypeError(f"weights={weights} may be two rows or two columns; give two lists")
        return weights[0], named_columns(weights[1])
    if isinstance(weights, Mapping):
        values = list(weights.values())
        if not values or np.ndim(values[0]) == 0:
            return list(weights), [(UNNAMED, values)]
        # A dict of columns is a frame, as the results of this package are.
        if next(iter(weights)) not in NODE_HEADINGS:
            raise TypeError('a dict of columns of weights must start with the column "node"')
        return values[0], named_columns(weights)[1:]
    if hasattr(weights, "columns"):
        return of_frame(weights, table)
    if hasattr(weights, "index") and hasattr(weights, "dtype"):
        return weights.index, named_columns(weights)
    raise TypeError(f"weights must be {FORMS}, not {type(weights).__name__}")


def of_frame(frame: Any, table: Container[Any]) -> tuple[Any, Named]:
    """The nodes are in the first column, as in a file, unless pandas has them in the index."""
    columns, index = named_columns(frame), getattr(frame, "index", None)
    if not columns:
        raise ValueError("there is no column of weights")
    (heading, first), *others = columns
    if not hasattr(index, "names"):
        return first, others
    assert index is not None
    names_nodes = str(heading).lower() in NODE_HEADINGS
    if not others or str(index.name).lower() in NODE_HEADINGS:
        return index, columns
    if any(name is not None for name in index.names):
        if not names_nodes:
            return index, columns
    elif first.dtype.kind not in "iufb" or names_nodes:
        return first, others
    elif first.dtype.kind == "b" or index.dtype.kind not in "iu":
        return index, columns
    elif first.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index))):
        return first, others
    # An index without a name may hold nodes, or the rows that a filter has left. A column of whole
    # floats may hold nodes too, as after a merge.
    elif not all(node % 1 == 0 and int(node) in table for node in first.dropna().unique()):
        return index, columns
    raise ValueError(
        f"the nodes of the weights may be the frame's index or its column {heading!r}; "
        f"say which with rename_axis('node') or set_index({heading!r})"
    )


def named_columns(values: Any) -> Named:
    """The columns of a frame or a dict, or else the one column that `values` is."""
    if hasattr(values, "column_names"):
        return list(zip(values.column_names, values.columns, strict=True))
    if hasattr(values, "items") and (isinstance(values, Mapping) or hasattr(values, "columns")):
        return list(values.items())
    if hasattr(values, "columns"):
        return [(name, values[name]) for name in values.columns]
    name = getattr(values, "name", None)
    return [(UNNAMED if name is None or name == "" else name, values)]


def floats(name: str, values: Any) -> NDArray[np.float64]:
    """NumPy would also turn text into floats, and that is a mistake more often than not."""
    array = as_array("weights[1]", values)
    if array.ndim != 1:
        raise ValueError(f"weights must have one dimension, not the shape {array.shape}")
    if array.dtype.kind == "O":
        kinds = set(map(type, array))
        others = {it for it in kinds if not issubclass(it, Real | Decimal | np.bool_)}
        if others:
            at = next(at for at, value in enumerate(array) if type(value) in others)
            if str(array[at]) in ("None", "<NA>"):
                raise ValueError(f"weights[{at}]: in `{name}`, {array[at]} is a missing value")
            raise TypeError(f"weights[{at}]: in `{name}`, {array[at]!r} is not a number")
    elif array.dtype.kind not in "iufb":
        raise TypeError(f"the weights `{name}` must be numbers, not {array.dtype}")
    return readable(array, np.float64)
