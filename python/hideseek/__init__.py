"""All-pairs shortest paths: build a table once, then ask it.

`build` takes a graph and returns a `Table`. The graph may be a file, a data
frame, a list of edges, a matrix, or a NetworkX or igraph graph.

>>> import hideseek
>>> roads = [("a", "b", 4), ("b", "c", 5), ("a", "c", 9)]
>>> town = hideseek.build(graph=roads, directed=False)
>>> town.get("a", "c")
Answer(distance=9, ways=2)
>>> town.matrix().tolist()
[[0, 4, 9], [4, 0, 5], [9, 5, 0]]

A pair of nodes goes from a source to a target. Its distance is the cost of
a fastest route. Its ways are how many routes are fastest.

Without a graph, the nodes are the positions on the number line, and the
edges are moves: by default x-1, x+1 and x*2. This table is the one in the
examples of `Table`:

>>> table = hideseek.build("classic.table", max=1000)
>>> table.route(5, 17)
[5, 4, 8, 16, 17]

Where to read on:

  help(hideseek.build)   How to give a graph, and what to store
  help(hideseek.Table)   What a table can answer

Results are arrays, dicts of arrays, or the named tuples `hideseek.Answer`,
`hideseek.Answers` and `hideseek.Grade`. `hideseek.Sample` and
`hideseek.Loads` are dicts with a few attributes.
"""

from hideseek._build import build
from hideseek._loads import Loads
from hideseek._native import VERSION
from hideseek._table import Answer, Answers, Grade, Sample, Table

__all__ = ["Answer", "Answers", "Grade", "Loads", "Sample", "Table", "build"]
__version__ = VERSION


def __dir__() -> list[str]:
    """The package's names, without the types of results."""
    # With those, `help(hideseek)` would bury `Table` under the methods of tuple and dict.
    return [name for name in globals() if name not in __all__ or name in ("Table", "build")]
