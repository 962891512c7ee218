"""Builds a table."""

import json
import os
import pathlib  # noqa: F401 (An import within a native call could lose a Ctrl-C.)
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from hideseek import _native
from hideseek._columns import NodeSet, hint_at_files, node_set
from hideseek._graphs import Reading
from hideseek._help import short_signatures
from hideseek._parts import spread
from hideseek._table import Table

FIRST_ARGUMENT = "the first argument is the file to write; give a graph as graph="


@short_signatures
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
    layout: Literal["auto", "labels", "landmarks", "tiles", "search", "runs"] = "auto",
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
    """Build the table for a graph, and return it as a `Table`.

    >>> roads = [("a", "b", 0.1), ("b", "c", 0.2), ("a", "c", 0.3)]
    >>> hideseek.build(graph=roads, directed=False).get("c", "a")
    Answer(distance=0.3, ways=2)

    Most graphs need only `graph`, `directed`, and `cost` or `unweighted`.
    Without a graph, the table is for the number line.

    Where the table goes:
        path: The file to write, which appears only once it is complete.
            Without a path, the table stays in memory.
        force: True replaces the table at `path` even if it has answers that
            the new one will lack.
        dry_run: True builds nothing, and returns a dict of what the build
            would take: `storage`, `bytes`, `memory_bytes` and `seconds`.
        size_limit: The most bytes that the table may take. The default is 8
            GiB.

    Your graph:
        graph: A file's path; a data frame, an array or a list of tuples
            with an edge in each row; the columns `(sources, targets)` or
            `(sources, targets, costs)`; a dense or SciPy sparse matrix; or
            a NetworkX or igraph graph.
        directed: True if each edge leads one way, and False if it leads
            both ways. A list of edges needs it, unless it has every edge
            in both directions.
        cost: The column or edge attribute with each edge's cost, such as
            its time. A column is a name, or a number from 1.
        unweighted: True makes every edge cost 1, so a distance counts
            edges.
        second_cost: A column or attribute to add up along the fastest
            route, such as length where the cost is time. In tuples it is
            the fourth item. Where several routes are fastest, the field
            `second_cost` is their least sum. `decimals` and `no_edge` do
            not apply to it.
        edge_id: The column or attribute that names each edge. The field
            `edges` then lists a route's edges, and `Table.loads` has the
            column `edge`. In a NetworkX multigraph, `"key"` is the key.
        columns: The columns of an edge's two ends, such as `("u", "v")`.
        one_way: The column that marks one-way edges with 1, true or yes,
            and the others with 0, false or no.
        two_way: The same for a column that marks two-way edges.
        reverse_cost: The column with each edge's cost in the other
            direction, as in pgRouting. A negative or missing value, here or
            in `cost`, then closes that direction. With `directed=False`,
            each of the two costs is an edge both ways.
        no_edge: The cost that means "no edge", such as -1 or `"NA"`. `""`
            stands for a missing cost.
        decimals: Round each cost to this many decimal places. By default,
            costs are rounded only if their sums would not fit in 64 bits,
            and by at most a millionth. A warning tells of a change above a
            billionth.
        nodes: Every node, in a list or in the file at a `pathlib.Path`. It
            sets their order, and adds those without an edge.

    If the graph's file is not read as you mean it:
        graph_format: `"edges"`, `"mtx"`, `"dimacs"`, `"metis"`, `"graphml"`
            or `"matrix"`. An array or a frame may be `"edges"` or
            `"matrix"`.
        header: Whether the first row names the columns.
        delimiter: What stands between the columns: a character, `"tab"` or
            `"space"`.
        skip: How many lines to skip at the top.
        decimal_mark: `"."` as in 1,234.5, or `","` as in 1.234,5.
        node_name: In GraphML, the attribute that names the nodes in place
            of their id.

    The number line, in place of a graph:
        max: The last position. The default is 100000, or a lower `ceiling`.
        moves: The moves from a position x, such as `"x-1,x+1,x*2"`. Each
            costs 1, or 5 if written `"x*2:5"` or `{"x*2": 5}`.
        ceiling: The highest position that a route may visit.

    A random graph, for trying things out:
        generate: `"kron:S"` is like a social network of 2**S nodes,
            `"urand:S"` has 2**S nodes joined at random, and `"roads:S"` is
            a grid of S by S with costs.
        seed: The same seed gives the same graph. The default is 1.

    What the table holds:
        sources: Only the pairs from these nodes: one node, a list, or the
            `pathlib.Path` of a file with a node on each line.
        targets: Only the pairs to these nodes.
        counts: Whether to count the fastest routes. By default the table
            gets distances alone, with a warning, in three cases: a count
            exceeds 64 bits, edges of cost 0 form a cycle, or the costs have
            so many digits that rounding hides which routes tie. True fails
            in the first two cases, and takes the costs as they are in the
            third. The layouts search and landmarks meet the first two cases
            only when such a pair is asked for.
        layout: How the table stores its answers. Every layout gives the
            same distances and routes.
            "auto" chooses from the graph. It takes landmarks where a table
                of all pairs would be too large, and never takes search.
            "labels" is for roads, pipes, trees and meshes. It is an index
                that grows with the nodes.
            "landmarks" is for social, citation and web graphs whose edges
                all cost the same. Distances come from an index. Ways and
                routes take a search, so asking for `field="distance"` is
                far quicker.
            "tiles" is for any graph. It stores every pair, so it grows with
                the square of the nodes.
            "search" is for any graph. It stores the graph and no answers,
                so every answer is a search.
            "runs" is for the number line, where its answers compress.

    Long builds:
        threads: How many threads to use. The default is one for each core.
        parts: Make `path` a folder of this many parts. After a stop, the
            same call resumes.
        part: Build only this part, counted from 0.
        executor: A Dask client or a `concurrent.futures.Executor` to run
            the parts on. Its workers must see `path`. Each part takes one
            thread, unless `threads` is given.

    Experiments, which change the time and never the table:
        kernel: The search algorithm: `"auto"`, `"queue"`, `"lanes"`,
            `"levels"`, `"sweep"` or `"labels"`.
        simd: Older vector instructions than the processor's best, such as
            `"avx2"` or `"scalar"`.
    """
    if not isinstance(path, str | bytes | os.PathLike | None):
        raise TypeError(FIRST_ARGUMENT)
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
                change = (
                    f"the {costs} were rounded to decimals={places}, each by at most a millionth"
                )
                warnings.warn(f"{change}, so that their sums fit in 64 bits", stacklevel=2)
    elif generate is not None:
        network = _native.generate(generate, 1 if seed is None else seed)
    has_tuples = network is not None and network.has_tuple_names
    if isinstance(moves, Mapping):
        moves = [f"{move}:{cost}" for move, cost in moves.items()]
    with hint_at_files(sources, targets):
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
            try:
                job.run(path)
            except OSError as error:
                if network is None and os.path.isfile(path):
                    error.add_note(FIRST_ARGUMENT)
                raise
        table = Table(job.in_memory() if path is None else path)
    if uncounted := table._uncounted:
        warnings.warn(f"the table holds distances alone: {uncounted}", stacklevel=2)
    return table
