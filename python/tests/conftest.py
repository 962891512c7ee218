import shutil
import signal
from pathlib import Path

import pytest

import hideseek

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with the repository's small graph."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data" / "graphs", tmp_path / "data" / "graphs")


@pytest.fixture(autouse=True)
def hears_ctrl_c():
    """A shell's background job starts with the signal ignored, and so would its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def table():
    return hideseek.build("classic.table", max=1000)


@pytest.fixture
def ferries():
    path = "data/graphs/ferries.csv"
    return hideseek.build("ferries.table", graph=path, directed=False, cost="km")
