"""The stopwatch that the benchmarks share."""

import time
from collections.abc import Callable
from pathlib import Path

RESULTS = Path(__file__).resolve().parent / "results"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least processor time that `work` takes in `repeats` runs.

    On one thread this equals the wait on an idle machine, and other programs disturb it less.
    """
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
