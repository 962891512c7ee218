"""The manual's examples and the docstrings' do what they show."""

import doctest
import re

import matplotlib
import pytest
from conftest import ROOT

import hideseek

matplotlib.use("Agg")


def examples_in(page):
    return "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


PAGES = ["README.md", *sorted(str(it.relative_to(ROOT)) for it in ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)])
def test_the_manual(page):
    """Each page runs from top to bottom, with no name that it does not define."""
    examples = doctest.DocTestParser().get_doctest(examples_in(page), {}, page, page, 0)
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
