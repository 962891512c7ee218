"""Builds a table."""

import json
import os
import pathlib  # noqa: F401 (An import within a native call could lose a Ctrl-C.)
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from hideseek import _native
from hideseek._columns import NodeSet, node_set
from hideseek._graphs import Reading
from hideseek._parts import spread
from hideseek._table import Table


def build(
    path: str | os.PathLike[str] | None = None,
    *,
    max: int | None = None,
    moves: str | Iterable[str] | Mapping[str, int] | None = None,
    ceiling: int | None = None,
    graph: Any = None,
    generate: str | None = None,
    seed: int | None = None,
    graph_format: str | None = None,
    directed: bool | None = None,
    cost: str | int | None = None,
    reverse_cost: str | int | None = None,
    second_cost: str | int | None = None,
    edge_id: str | int | None = None,
    one_way: str | int | None = None,
    two_way: str | int | None = None,
    no_edge: str | float | None = None,
    unweighted: bool = False,
    decimals: int | None = None,
    nodes: NodeSet | None = None,
    node_name: str | None = None,
    columns: tuple[str | int, str | int] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    skip: int | None = None,
    decimal_mark: str | None = None,
    sources: NodeSet | None = None,
    targets: NodeSet | None = None,
    counts: bool | None = None,
    layout: str = "auto",
    kernel: str = "auto",
    threads: int | None = None,
    simd: str | None = None,
    size_limit: int | None = None,
    force: bool = False,
    parts: int | None = None,
    part: int | None = None,
    executor: Any = None,
    dry_run: bool = False,
) -> Table | Any:
    """Search from every source, write the table to `path`, and open it.

    The file appears whole or not at all. Without a path the table lives in memory, and no disk is
    touched. With no keyword it is the classic table.

    Args:
        max: The last position of the number line: 100000, or a lower `ceiling`.
        moves: The moves on the line, such as `"x-1,x+1,x*2:0"`, or a dict of their costs.
        ceiling: The highest position that a route may visit.
        graph: A path; edges as a data frame, an array, a list of tuples, or the columns
            `(sources, targets)` or `(sources, targets, costs)`; a dense or SciPy sparse matrix;
            or a NetworkX or igraph graph.
        generate: A seeded graph: `"kron:SCALE"`, `"urand:SCALE"` or `"roads:SIDE"`.
        seed: The seed for `generate`, 1 by default.
        graph_format: `"edges"`, `"mtx"`, `"dimacs"`, `"metis"`, `"graphml"` or `"matrix"`.
        directed: Whether edges lead one way. It is needed unless the graph shows it.
        cost: The column of costs, or the attribute of the edges.
        reverse_cost: The column of costs from target to source. In both columns a negative or
            empty cell is then no arc. With `directed=False` each cost is an edge both ways.
        second_cost: The column or attribute of another cost, such as a length beside a time.
            Tuples and columns have it as their fourth item. The field `second_cost` is then the
            least among a pair's fastest routes. `decimals` and `no_edge` do not apply to it.
        edge_id: The column or attribute with a name for each edge, which the field `edges` gives.
            In a NetworkX multigraph, `"key"` is the key.
        one_way: The column that marks the rows which lead one way: 1 or 0, true or false, yes or
            no. The other rows lead both ways.
        two_way: The same for a column that marks the rows which lead both ways.
        no_edge: The cost that stands for no edge, such as -1 or `"NA"`. `""` is a missing cost.
        unweighted: Every edge costs 1, whatever else the graph holds.
        decimals: Round costs to so many places. Without it, costs with more digits than fit are
            rounded if that changes none by more than a millionth, with a warning above a billionth.
        nodes: All nodes, in the order to use. It adds those that have no edge.
        node_name: In a GraphML file, the attribute that names the nodes in place of their id.
        columns: The columns of the two ends, by name or by number from 1.
        header: Whether a file's first row is a header.
        delimiter: A file's one delimiter: a sign, `"tab"` or `"space"`.
        skip: How many of a file's lines to pass over first.
        decimal_mark: `"."` or `","`, the mark in a file's costs. The other one groups digits.
        sources: Store only the pairs from these nodes, or from those in the file at this `Path`.
        targets: Store only the pairs to these nodes.
        counts: Whether to store ways as well as distances. By default a graph gets its distances
            alone, with a warning, if its ways are endless, if they pass 64 bits, or if its costs
            were computed, as 1/3 is. True refuses the first two, and counts on the costs as given.
        layout: `"runs"`, `"tiles"` or `"labels"`. By default roads and the like get labels.
        kernel: How to search. Every kernel writes the same file.
        threads: How many to use, by default one on each core.
        simd: A lower SIMD level than the processor's best.
        size_limit: The most bytes that the table may take, 8 GiB by default.
        force: Replace a table that holds answers which the new one will not.
        parts: Make `path` a folder of so many parts, and build those that it lacks.
        part: Build only this one, from 0.
        executor: A Dask client or a `concurrent.futures.Executor` to run the parts on. Its workers
            must see `path`. Each part takes one thread, unless `threads` is given.
        dry_run: Build nothing, and return a dict of what the build would take: `storage`, `bytes`,
            `memory_bytes` and `seconds`.

    >>> roads = (["a", "b", "a"], ["b", "c", "c"], [0.1, 0.2, 0.3])
    >>> hideseek.build("roads.table", graph=roads, directed=False).get("c", "a")
    Answer(distance=0.3, ways=2)
    """
    # Another thread may change the working folder meanwhile.
    path = None if path is None else str(_native.absolute(path))
    if executor is not None and (path is None or parts is None or part is not None):
        raise ValueError("executor= builds all parts of a folder: give path and parts=, not part=")
    reading = Reading(
        graph_format=graph_format,
        directed=directed,
        cost=cost,
        reverse_cost=reverse_cost,
        second_cost=second_cost,
        edge_id=edge_id,
        one_way=one_way,
        two_way=two_way,
        no_edge=no_edge,
        unweighted=unweighted,
        decimals=decimals,
        nodes=nodes,
        node_name=node_name,
        columns=columns,
        header=header,
        delimiter=delimiter,
        skip=skip,
        decimal_mark=decimal_mark,
    )
    problem = {"max": max, "moves": moves, "ceiling": ceiling, "graph": graph, "generate": generate}
    settings = problem | vars(reading) | {"seed": seed, "unweighted": unweighted or None}
    _native.refuse_conflicts([name for name, value in settings.items() if value is not None])
    network = None
    if graph is not None:
        network = reading.read(graph)
        rounded = {"costs": network.rounded_to, "second costs": network.second_rounded_to}
        for costs, places in rounded.items():
            if places is not None:
                message = f"the {costs} were rounded to decimals={places} to fit"
                warnings.warn(f"{message}, each by at most a millionth", stacklevel=2)
    elif generate is not None:
        network = _native.generate(generate, 1 if seed is None else seed)
    has_tuples = network is not None and network.has_tuple_names
    if isinstance(moves, Mapping):
        moves = [f"{move}:{cost}" for move, cost in moves.items()]
    job = _native.Build(
        max,
        moves if moves is None or isinstance(moves, str) else ",".join(moves),
        ceiling,
        network,
        node_set("sources", sources, network is not None, has_tuples),
        node_set("targets", targets, network is not None, has_tuples),
        counts,
        layout,
        (kernel, threads, simd),
        size_limit,
        force,
        parts,
        part,
    )
    if dry_run:
        return json.loads(job.estimate(path or ""))
    if path is not None and executor is not None:
        spread(job, path, executor, (kernel, threads, simd))
    elif path is not None:
        job.run(path)
    table = Table(job.in_memory() if path is None else path)
    if uncounted := table._uncounted:
        warnings.warn(f"the table holds distances alone: {uncounted}", stacklevel=2)
    return table
