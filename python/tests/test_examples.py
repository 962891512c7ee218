"""The manual's examples and the docstrings' do what they show."""

import doctest
import re

import networkx as nx
import pytest

import hideseek


def town():
    """What the recipes get from OSMnx: a block with one-way streets and a parallel one."""
    streets = nx.MultiDiGraph(crs="epsg:4326")
    a, b, c, d = range(53000001, 53000005)
    streets.add_nodes_from([a, b, c, d], x=-122.23, y=37.82, street_count=3)
    times = [(a, b, 12.3), (b, a, 12.3), (b, c, 41), (b, c, 20.07), (c, d, 23.66), (d, a, 25.5)]
    for way, (u, v, seconds) in enumerate(times):
        streets.add_edge(u, v, osmid=way, length=seconds * 11.1, travel_time=seconds, name="Oak")
    return {"streets": streets, "stops": [a, c, d]}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/recipes.md"])
def test_the_manual(root, page):
    blocks = re.findall(r"```pycon\n(.*?)```", (root / page).read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), town(), page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted > 0 and failed == 0


@pytest.mark.parametrize("documented", [hideseek, hideseek.build, hideseek.Table])
def test_the_docstrings(table, documented):
    members = [getattr(documented, name) for name in dir(documented) if name[0] != "_"]
    texts = [item.__doc__ or "" for item in [documented, *members]]
    names = {"hideseek": hideseek, "table": table}
    examples = doctest.DocTestParser().get_doctest("\n\n".join(texts), names, "docstrings", "", 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0
