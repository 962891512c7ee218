"""`help()` reads well in a terminal, and the messages point the way."""

import inspect
import pydoc
import re
import typing
from pathlib import Path

import pytest

import hideseek

METHODS = [f"Table.{name}" for name in dir(hideseek.Table) if not name.startswith("_")]
PUBLIC = ["hideseek", *(f"hideseek.{name}" for name in hideseek.__all__ + METHODS)]


def shown(thing):
    return pydoc.render_doc(thing, renderer=pydoc.plaintext)


@pytest.mark.parametrize("name", PUBLIC)
def test_help_is_documented_and_fits_a_terminal(name):
    documented = pydoc.locate(name)
    assert documented.__doc__
    # What a class inherits from tuple and dict is Python's own text.
    inherited = shown(tuple) + shown(dict)
    lines = shown(documented).split("\nFILE\n")[0].splitlines()[1:]
    assert [it for it in lines if len(it) > 80 and it.strip(" |") not in inherited] == []


def test_the_package_shows_table_and_build_and_names_the_rest():
    text = shown(hideseek)
    assert re.findall(r"^    class (\w+)", text, re.MULTILINE) == ["Table"]
    assert "\n    build(" in text and "builtins.tuple" not in text and "builtins.dict" not in text
    imported = {}
    exec("from hideseek import *", imported)  # noqa: S102
    assert all(name in imported and name in hideseek.__doc__ for name in hideseek.__all__)


def test_short_signatures_keep_their_types(table):
    assert str(inspect.signature(table.route)) == "(source, target)"
    for function in [hideseek.build, table.lookup, table.sample]:
        signature, hints = inspect.signature(function), typing.get_type_hints(function)
        types = {name: it.annotation for name, it in signature.parameters.items()}
        assert types | {"return": signature.return_annotation} == hints


def test_build_describes_every_keyword_and_layout():
    parameters = inspect.signature(hideseek.build).parameters
    described = re.findall(r"^    (\w+): ", inspect.getdoc(hideseek.build), re.MULTILINE)
    assert set(described) >= set(parameters)
    with pytest.raises(ValueError) as refusal:
        hideseek.build(layout="?")
    known = set(re.findall(r'"(\w+)"', str(refusal.value)))
    typed = set(typing.get_args(parameters["layout"].annotation))
    assert "auto" in known and known <= typed
    assert typed == set(re.findall(r'^ +"(\w+)" ', hideseek.build.__doc__, re.MULTILINE))


@pytest.mark.parametrize("keyword", ["sources", "targets"])
@pytest.mark.parametrize("name", ["zones", "absent.txt", "@zones"])
def test_a_file_given_as_a_string_gets_a_hint(ferries, table, keyword, name):
    Path("zones").write_text("Alder\n")
    calls = [
        ferries.matrix,
        ferries.stats,
        ferries.loads,
        table.sample,
        lambda **nodes: hideseek.build(graph=[("a", "b")], directed=True, **nodes),
        lambda **nodes: hideseek.build(max=9, dry_run=True, **nodes),
    ]
    for call in calls:
        with pytest.raises(KeyError) as refusal:
            call(**{keyword: name})
        assert refusal.value.args[0].endswith(f"give {keyword}=pathlib.Path({name.lstrip('@')!r})")
    with pytest.raises(ValueError, match=r"nodes=pathlib\.Path"):
        hideseek.build(graph=[("a", "b")], directed=True, nodes=name)


def test_a_node_that_looks_like_a_file_is_a_node():
    Path("a.txt").write_text("b.txt\n")
    files = hideseek.build(graph=[("a.txt", "b.txt", 3)], directed=True)
    assert files.matrix("a.txt", "b.txt").tolist() == [[3]]
    with pytest.raises(KeyError) as refusal:
        files.matrix("a.txt", "Oak")
    assert "Path" not in str(refusal.value)
