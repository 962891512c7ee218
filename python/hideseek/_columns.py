"""Turns arrays, columns and lists into the few kinds of array that the native part reads."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import ArrayLike, DTypeLike, NDArray

Node: TypeAlias = SupportsIndex | SupportsFloat | str | tuple[Any, ...]
Nodes: TypeAlias = Node | ArrayLike | Iterable[Node]
NodeSet: TypeAlias = Nodes | os.PathLike[str]
Column: TypeAlias = tuple[str, NDArray[Any], int]
Costs: TypeAlias = NDArray[Any] | list[str]
NativeSet: TypeAlias = tuple[int, int] | Column | os.PathLike[str] | None

INT64_MAX = 2**63 - 1
# How the missing values of Python, NumPy and pandas print.
MISSING = ("None", "nan", "<NA>")
LIST_EXTENSIONS = (".txt", ".csv", ".tsv", ".gz", ".json", ".parquet")


def as_array(keyword: str, values: Any, has_tuples: bool = False) -> NDArray[Any]:
    """The values, each as it was given. NumPy would find one type for a list, and round to it.

    Where the nodes are tuples, a tuple is one of them and no row.
    """
    if type(values) is np.ndarray:
        return values
    if type(values) is not list:
        if isinstance(values, MaskedArray):
            return np.array(values.tolist(), dtype=object) if np.any(values.mask) else values.data
        if (
            type(values) is range
            and max(map(abs, [values.start, values.stop, values.step])) < 2**53
        ):
            return values.start + values.step * np.arange(len(values), dtype=np.int64)
        if hasattr(values, "__array__"):
            return np.asarray(values)
        if has_tuples and isinstance(values, tuple):
            return objects([values]).reshape(())
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            return np.array(values, dtype=object)
        # NetworkX's view of its nodes is a mapping too, but it stands for its keys.
        if isinstance(values, Mapping) and not isinstance(values, AbstractSet):
            raise TypeError(f"{keyword} is a dict; give a list of its keys or of its values")
        values = list(values)
    if not has_tuples:
        return np.array(values, dtype=object)
    if values and isinstance(values[0], list):
        return np.stack([as_array(keyword, row, True) for row in values])
    return objects(values)


def objects(values: Sequence[Any]) -> NDArray[np.object_]:
    """An array of one dimension, whatever the values are."""
    return np.fromiter(values, object, len(values))


def readable(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def column(keyword: str, values: Nodes, has_tuples: bool = False) -> Column:
    """Names as 64-bit numbers where that is exact, and otherwise as objects to read one by one."""
    given = as_array(keyword, values, has_tuples)
    kind = given.dtype.kind
    if kind not in "iufOUT":
        raise TypeError(f"{keyword} must hold integers or strings, not {given.dtype}")
    is_int64 = kind == "i" or (kind == "u" and given.max(initial=0) <= INT64_MAX)
    is_float64 = kind == "f" and given.itemsize <= 8
    dtype = np.int64 if is_int64 else np.float64 if is_float64 else object
    return keyword, readable(given, dtype), given.itemsize


def flat_column(keyword: str, values: Nodes, has_tuples: bool = False) -> Column:
    # There are no rows here, so any tuple within is a node.
    listed = list(values) if isinstance(values, tuple) and not has_tuples else values
    flat = column(keyword, listed, True)
    if flat[1].ndim > 1:
        raise ValueError(f"{keyword} must have one dimension, not the shape {flat[1].shape}")
    return flat


def node_set(
    keyword: str, nodes: NodeSet | None, is_graph: bool, has_tuples: bool = False
) -> NativeSet:
    if nodes is None or isinstance(nodes, os.PathLike):
        return nodes
    # A graph's names may have gaps or another order, so there a range is a list like any other.
    if isinstance(nodes, range) and nodes and nodes.step == 1 and nodes.start >= 0 and not is_graph:
        return min(nodes.start, INT64_MAX), min(nodes[-1], INT64_MAX)
    return flat_column(keyword, nodes, has_tuples)


def file_hint(keyword: str, nodes: object) -> str | None:
    """How to read nodes from a file, if `nodes` is a string that looks like the name of one."""
    if not isinstance(nodes, str):
        return None
    # The programs take a list of nodes as @FILE.
    path = nodes.removeprefix("@")
    if path.lower().endswith(LIST_EXTENSIONS) or os.path.isfile(os.path.expanduser(path)):
        return f"to read the nodes from that file, give {keyword}=pathlib.Path({path!r})"
    return None


@contextmanager
def hint_at_files(sources: NodeSet | None, targets: NodeSet | None) -> Iterator[None]:
    """Adds the `file_hint` to the error for a string that turns out to name no node."""
    try:
        yield
    except KeyError as error:
        message = str(error.args[0])
        for keyword, nodes in [("sources", sources), ("targets", targets)]:
            hint = file_hint(keyword, nodes)
            # A message shows only the start of a long name.
            if hint and f"no node `{str(nodes)[:40]}" in message:
                raise KeyError(f"{message}; {hint}") from None
        raise


def cost_column(values: Any) -> Costs:
    """Costs as numbers that the native part reads, or else as the text that they print as."""
    if type(values) in (list, tuple):
        types = set(map(type, values))
        # A float holds any whole number below 2^53.
        if types <= {float} or (types <= {int, float} and max(map(abs, values)) < 2**53):
            return np.array(values, np.float64)
    array = as_array("graph[2]", values)
    kind, size = array.dtype.kind, array.itemsize
    if array.ndim != 1:
        raise ValueError(f"costs must have one dimension, not the shape {array.shape}")
    if kind not in "iufOUT":
        raise TypeError(f"costs must be numbers, not {array.dtype}")
    if kind == "f" and size in (4, 8):
        return readable(array, np.float64 if size == 8 else np.float32)
    if kind == "i" or (kind == "u" and array.max(initial=0) <= INT64_MAX):
        return readable(array, np.uint8 if (kind, size) == ("u", 1) else np.int64)
    return [cost_text(cost) for cost in array]


def id_column(values: Any) -> Costs:
    """The ids of edges as numbers if all are, or else as text. A missing one is NaN or empty."""
    ids = objects(values) if type(values) is list else as_array("edge_id", values)
    if ids.dtype.kind in "iuf":
        return cost_column(ids)
    given = ids.tolist()
    if all(isinstance(it, int | np.integer) and abs(int(it)) <= INT64_MAX for it in given):
        return np.array(given, np.int64)
    return ["" if not isinstance(it, str) and str(it) in MISSING else str(it) for it in given]


def cost_text(cost: object) -> str:
    """The cost as a decimal, if it is a number."""
    # A narrow float that is large prints with too few digits.
    if isinstance(cost, np.floating) and cost.is_integer():
        return str(int(cost))
    if isinstance(cost, Fraction) and cost.denominator > 1:
        return str(float(cost))
    return str(cost)


def cell_column(values: Any) -> Costs:
    """A matrix's cells or a column of flags. They are as costs are, but may be True and False."""
    array = as_array("graph", values)
    if array.dtype.kind == "b":
        return cost_column(array.view(np.uint8))
    return cost_column(array)


def distance_bounds(distance: float | range | tuple[float, float]) -> tuple[str, str | None, bool]:
    """The least distance and the last as decimals, and whether the last is included."""
    if isinstance(distance, range):
        if distance.step != 1:
            raise ValueError(f"distance must be a range in steps of 1, not {distance}")
        return decimal(distance.start), decimal(distance.stop), False
    least, most = distance if isinstance(distance, tuple) else (distance, distance)
    return decimal(least), None if most == np.inf else decimal(most), True


def decimal(number: float) -> str:
    if not isinstance(number, Real):
        raise TypeError(f"distance must be a number, a range or (least, most), not {number!r}")
    return format(Decimal(str(number)), "f")


def is_frame(value: object) -> bool:
    return isinstance(value, dict) or hasattr(value, "columns")


def are_pairs(columns: tuple[Any, ...], lengths: tuple[int, ...]) -> bool:
    """Whether a tuple of columns may as well be a tuple of rows, each of one of these lengths."""
    return all(isinstance(it, tuple) and len(it) in lengths for it in columns)


def route_steps(given: object) -> str | list[Any]:
    """A route as text or a list. A data frame's cell may be missing, or one node as a number."""
    if isinstance(given, str):
        return given.encode(errors="replace").decode()
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        return list(given)
    return "" if str(given) in MISSING else str(given)


def exclusions(given: Any) -> list[Any]:
    """The sets of pairs in `exclude`, which may be a list of them or the parts of a split."""
    if isinstance(given, dict) and all(map(is_frame, given.values())):
        return list(given.values())
    if isinstance(given, tuple) and any(map(is_frame, given)):
        given = list(given)
    if not isinstance(given, list):
        return [] if given is None else [given]
    if any(isinstance(part, list) for part in given):
        raise TypeError("a list within exclude= may be a pair or a column; give pairs as tuples")
    return [pairs for part in given for pairs in exclusions(part)]
