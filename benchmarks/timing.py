"""The stopwatch."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result, and the seconds that it took."""
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def best_of(count: int, work: Callable[[], object]) -> float:
    """The quickest of so many runs, in milliseconds."""
    return 1000 * min(timed(work)[1] for _ in range(count))
