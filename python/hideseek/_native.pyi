import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeAlias, final, overload

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from hideseek._columns import Column, Costs, NativeSet, Node
from hideseek._table import Answer

__all__ = [
    "VERSION",
    "Build",
    "Network",
    "Routes",
    "Table",
    "absolute",
    "aggregate",
    "build_part",
    "choose_columns",
    "connect",
    "connect_dense",
    "connect_sparse",
    "demand_columns",
    "demand_nodes",
    "generate",
    "grade",
    "info",
    "loads",
    "may_be_cost",
    "moves",
    "near",
    "read_graph",
    "refuse_conflicts",
    "route",
    "sample",
    "stats",
]

_Indexes: TypeAlias = NDArray[np.uint32]
_Columns: TypeAlias = dict[str, NDArray[Any]]

VERSION: str

@final
class Network:
    @property
    def has_tuple_names(self) -> bool: ...
    @property
    def rounded_to(self) -> int | None: ...
    @property
    def second_rounded_to(self) -> int | None: ...

@final
class Routes:
    def __new__(cls, table: Table, source: Node, target: Node) -> Self: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> tuple[list[Any], list[str]]: ...

@disjoint_base
class Table:
    def __new__(cls, path: str | os.PathLike[str] | Table) -> Self: ...
    @staticmethod
    def _from_bytes(bytes: bytes) -> Table: ...
    def _to_bytes(self) -> bytes | None: ...
    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None: ...
    @property
    def path(self) -> Path | None: ...
    @property
    def _missing_parts(self) -> list[int]: ...
    @property
    def _uncounted(self) -> str | None: ...
    @property
    def is_graph(self) -> bool: ...
    @property
    def has_counts(self) -> bool: ...
    @property
    def decimals(self) -> int: ...
    @property
    def has_second_cost(self) -> bool: ...
    @property
    def has_edge_ids(self) -> bool: ...
    @property
    def _pair_columns(self) -> tuple[str, str]: ...
    @property
    def _has_tuple_names(self) -> bool: ...
    @property
    def _fingerprint(self) -> int: ...
    @overload
    def get(self, source: Node, target: Node, *, field: None = None) -> Answer: ...
    @overload
    def get(self, source: Node, target: Node, *, field: str) -> Any: ...
    def __contains__(self, node: object, /) -> bool: ...
    def _select(self, sources: NativeSet, targets: NativeSet) -> Table: ...
    def _side(self, as_target: bool) -> NDArray[Any]: ...
    def _find(
        self, column: Column, as_target: bool, nodes: _Indexes, threads: int | None
    ) -> None: ...
    def _find_excluded(self, column: Column) -> _Indexes: ...
    @staticmethod
    def _admit(pairs: int) -> None: ...
    def _look_up(
        self,
        pairs: tuple[_Indexes, _Indexes],
        distances: NDArray[np.uint64],
        ways: NDArray[np.uint64],
        unreachable: str | None,
        threads: int | None,
    ) -> tuple[str, str]: ...
    def _field_column(
        self,
        pairs: tuple[_Indexes, _Indexes],
        field: str,
        unreachable: str | None,
        threads: int | None,
    ) -> _Columns: ...
    def _matrix(
        self,
        sources: NativeSet,
        targets: NativeSet,
        field: str,
        unreachable: str | None,
        threads: int | None,
    ) -> NDArray[Any]: ...

def absolute(path: str | os.PathLike[str]) -> Path: ...
def route(table: Table, source: Node, target: Node) -> list[Any]: ...
def moves(table: Table, source: Node, target: Node) -> list[str]: ...
def grade(
    table: Table, source: Node, target: Node, given: str | list[Any], has_moves: bool
) -> tuple[Any, float | None, float | None, int | None]: ...
def sample(
    table: Table,
    count: int,
    seed: int | None,
    distance: tuple[str, str | None, bool] | str | None,
    balance: bool,
    exclude: list[tuple[_Indexes, _Indexes] | str | os.PathLike[str]],
    split: str | None,
    split_by: str,
    fields: list[str] | None,
    unreachable: str | None,
    threads: int | None,
) -> tuple[list[_Columns], int, int]: ...
def near(
    table: Table,
    distance: tuple[str, str | None, bool] | None,
    nearest: int | None,
    include_self: bool | None,
    fields: list[str] | None,
    unreachable: str | None,
    threads: int | None,
) -> _Columns: ...
def stats(table: Table, by: str | None, centrality: bool, threads: int | None) -> _Columns: ...
def aggregate(
    table: Table,
    weights: tuple[Column, list[tuple[str, NDArray[np.float64]]]] | None,
    distance: tuple[str, str | None, bool] | None,
    decay: str,
    by: str,
    threads: int | None,
) -> _Columns: ...
def demand_columns(
    names: list[str], trips: str | bool, columns: tuple[str, str] | None
) -> list[int]: ...
def demand_nodes(table: Table, column: Column) -> _Indexes: ...
def loads(
    table: Table, demand: Any, by: str, threads: int | None
) -> tuple[_Columns, float, float]: ...
def info(table: Table, sums: bool) -> str: ...
def refuse_conflicts(given: list[str]) -> None: ...
def read_graph(
    path: str | os.PathLike[str], nodes: NativeSet, reading: dict[str, Any]
) -> Network: ...
def generate(kind: str, seed: int) -> Network: ...
def may_be_cost(name: str, value: str) -> bool: ...
def choose_columns(names: list[str], reading: dict[str, Any]) -> list[int]: ...
def connect_dense(cells: Costs, nodes: NativeSet, reading: dict[str, Any]) -> Network: ...
def connect_sparse(
    starts: NDArray[np.int64],
    columns: NDArray[np.int64],
    costs: Costs | None,
    nodes: NativeSet,
    reading: dict[str, Any],
) -> Network: ...
def connect(
    names: list[str],
    sources: Column,
    targets: Column,
    further: list[Costs],
    nodes: NativeSet,
    reading: dict[str, Any],
) -> Network: ...

_Search: TypeAlias = tuple[str, int | None, str | None]

@final
class Build:
    def __new__(
        cls,
        max: int | None,
        moves: str | None,
        ceiling: int | None,
        graph: Network | None,
        sources: NativeSet,
        targets: NativeSet,
        counts: bool | None,
        layout: str,
        search: _Search,
        size_limit: int | None,
        force: bool,
        parts: int | None,
        part: int | None,
    ) -> Self: ...
    def run(self, path: str) -> None: ...
    def in_memory(self) -> Table: ...
    def estimate(self, path: str) -> str: ...
    def plan_parts(self, path: str, build_first: Callable[[str, int], None]) -> list[int]: ...

def build_part(folder: str, part: int, search: _Search) -> None: ...
