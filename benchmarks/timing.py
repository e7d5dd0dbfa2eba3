"""The stopwatch that the benchmarks share."""

import csv
import time
from collections.abc import Callable
from pathlib import Path

# The book's page on speed shows these files as they are.
RESULTS = Path(__file__).resolve().parents[1] / "book" / "speed"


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


def save(name: str, rows: list[dict]) -> None:
    """Write one of the page's tables, with numbers to three significant digits."""

    def text(cell: object) -> object:
        return f"{float(f'{cell:.3g}'):,g}" if isinstance(cell, float) else cell

    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows({column: text(cell) for column, cell in row.items()} for row in rows)
