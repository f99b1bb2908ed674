"""Random numbers that are the same under every Python version.

Recordings depend on deals and on bots' choices. Python promises a stable sequence only for
`Random.random` with an integer seed, so everything here is built on that.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from copy import copy
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")


class Rng:
    """A stream of random numbers that depends on its labels alone."""

    def __init__(self, *labels: str | int) -> None:
        digest = hashlib.sha256(json.dumps(labels).encode()).digest()
        # The stream's own method, so that a draw costs no call in Python.
        self.random = Random(int.from_bytes(digest)).random

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle goes on from the same point, with a stream of its own."""
        # Even `deepcopy` hands back a built-in method as it is, still bound to our stream.
        stream: Random = self.random.__self__  # type: ignore[attr-defined]
        return {**vars(self), "random": copy(stream).random}

    def choice(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """A new list in uniformly random order (Fisher-Yates)."""
        result = list(items)
        random = self.random
        for last in range(len(result) - 1, 0, -1):
            other = int(random() * (last + 1))
            result[last], result[other] = result[other], result[last]
        return result
