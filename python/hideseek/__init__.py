"""Distances and route counts for all pairs of a graph or the number line, precomputed.

>>> import hideseek
>>> table = hideseek.build("classic.table", max=1000)
>>> table.get(5, 17)
Answer(distance=4, ways=2)
"""

from hideseek._build import build
from hideseek._loads import Loads
from hideseek._native import VERSION
from hideseek._table import Answer, Answers, Grade, Sample, Table

__all__ = ["Answer", "Answers", "Grade", "Loads", "Sample", "Table", "build"]
__version__ = VERSION
