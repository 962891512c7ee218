"""The manual's examples and the docstrings' do what they show."""

import doctest
import re

import pytest

import hideseek


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual(root, page):
    blocks = re.findall(r"```pycon\n(.*?)```", (root / page).read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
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
