"""Keeps signatures short in `help()`.

`help()` spells out every type alias, on one line. So the public signatures print without their
types, which the docstrings give in words. `inspect.signature` still has the annotations.
"""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

Documented = TypeVar("Documented", bound=Callable[..., Any])

# With a method's name and the margin of `help()`, a line then fits in 80 columns.
WIDTH = 56


class ShortSignature(inspect.Signature):
    """A signature that prints without annotations, and on several lines if it is long."""

    __slots__ = ()

    def __str__(self) -> str:
        bare = [it.replace(annotation=it.empty) for it in self.parameters.values()]
        text = str(inspect.Signature(bare))
        if len(text) <= WIDTH:
            return text
        lines = textwrap.wrap(text[1:-1], WIDTH + 8)
        return "(\n" + "".join(f"    {line}\n" for line in lines) + ")"

    def format(self, **_options: Any) -> str:
        """What `help()` calls from Python 3.13 on."""
        return str(self)


def short_signatures(documented: Documented) -> Documented:
    """Gives a function, or each method of a class, a `ShortSignature`."""
    is_class = isinstance(documented, type)
    for member in vars(documented).values() if is_class else [documented]:
        function: Any = member.__func__ if isinstance(member, staticmethod) else member
        if inspect.isfunction(function):
            vars(function)["__signature__"] = ShortSignature.from_callable(function)
    return documented
