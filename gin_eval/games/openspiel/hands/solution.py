"""What was solved ahead for each decision of a hand, by benchmarks/fitting/solve_hands.py.

Recordings depend on these files, so those of a released version never change.
"""

import gzip
import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

FILE_NAME = "solution-v1.json.gz"
PARTS = 1000
"""Shares and values are whole numbers of thousandths, so that every machine reads them alike."""


class Solved(NamedTuple):
    """One decision. The lists follow its legal actions."""

    shares: list[int]
    """How often the equilibrium plays each."""
    values: list[int]
    """The hand's expected payoff against the equilibrium, with the best play from then on."""
    frequency: int
    """How often it is asked in a million hands of the source games. 0 for a forced move."""

    @property
    def losses(self) -> list[float]:
        best = max(self.values)
        return [(best - value) / PARTS for value in self.values]


@cache
def solution_in(package: str) -> dict[str, Solved]:
    """By the `key` of a view."""
    stored = json.loads(gzip.decompress((files(package) / FILE_NAME).read_bytes()))
    return {key: Solved(*entry) for key, entry in stored.items()}
