"""Shows a long call's progress in a terminal or a notebook, and nowhere else."""

import sys
import time

QUIET_SECONDS = 0.5
BAR_WIDTH = 30


def is_watched() -> bool:
    """Whether a person sees standard error. A notebook's stream does not claim to be a terminal."""
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel.")
    try:
        return is_notebook or sys.stderr.isatty()
    except (AttributeError, ValueError):  # It is missing or closed.
        return False


class Line:
    """One line on standard error, which is rewritten in place."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.started = time.monotonic()
        self.shown = ""

    def show(self, done: int, total: int) -> None:
        seconds = time.monotonic() - self.started
        if seconds < QUIET_SECONDS or not self.label or not is_watched():
            return
        share = min(done / total, 1) if total else None
        bar = "" if share is None else f" [{'=' * int(share * BAR_WIDTH):{BAR_WIDTH}}] {share:4.0%}"
        text = f"{self.label}{bar}  {seconds:.0f} s"
        if text != self.shown:
            self.shown = text
            print(f"\r{text}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self.shown:
            print(f"\r{' ' * len(self.shown)}\r", end="", file=sys.stderr, flush=True)
