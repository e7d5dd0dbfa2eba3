"""Run one chapter at many settings, and gather the tables into one."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from popbias.errors import PopbiasError
from popbias.output.spreadsheet import csv_text
from popbias.publish.chapters import Chapter, as_typed
from popbias.publish.destination import Destination
from popbias.publish.files import digest
from popbias.publish.launch import warm_up
from popbias.publish.run import run

Point = dict[str, Any]
WHOLE, PARTIAL = "sweep.csv", "sweep.partial.csv"


def sweep(
    chapter: Chapter, points: list[Point], out: Path, environment: Mapping[str, str], jobs: int
) -> Path:
    """Returns the gathered CSV. Until every point is done, it is `NAME.sweep.partial.csv`."""
    destination = Destination(chapter, out)
    inputs = {path for point in points for path in chapter.named_files(point, Path())}
    destination.require_free([WHOLE, PARTIAL], inputs)
    for point in points:
        below = Destination(chapter, out / "points" / _folder_name(point))
        below.require_free(below.run_endings(), inputs)

    def run_point(index: int) -> tuple[int, str | PopbiasError]:
        point, name = dict(points[index]), _folder_name(points[index])
        if point.get("export"):  # Or else each point would overwrite the one before.
            point["export"] = str(Path(point["export"]) / name)
        try:
            result = run(chapter, point, out / "points" / name, environment)[0].result
        except PopbiasError as error:
            return index, error
        return index, result["csv"] if result else PopbiasError("It has no table to gather.")

    warm_up([chapter.path])
    tables: dict[int, str] = {}
    failures = []
    parallel = Parallel(jobs, backend="threading", batch_size=1, return_as="generator_unordered")
    for index, outcome in parallel(map(delayed(run_point), range(len(points)))):
        label = ", ".join(f"{name} = {as_typed(value)}" for name, value in points[index].items())
        if isinstance(outcome, str):
            tables[index] = outcome
            gathered = gather([(points[i], tables[i]) for i in sorted(tables)])
            destination.write({PARTIAL: gathered.encode()})
        else:
            failures.append(f"At {label}: {outcome}")
        verdict = "done" if index in tables else "FAILED"
        tqdm.write(f"[{len(tables) + len(failures)}/{len(points)}] {label}: {verdict}")
    if failures:
        kept = [f"The other points are in {destination.path(PARTIAL)}"] if tables else []
        count = f"{len(failures)} of {len(points)} points failed."
        raise PopbiasError("\n".join([count, *failures[:3], *kept]))
    return destination.write({WHOLE: gathered.encode()}, outdated=[PARTIAL])[0]


def gather(tables: list[tuple[Point, str]]) -> str:
    """One CSV with the parameters in front, and every cell of the tables exactly as written.

    A parameter that shares its name with a column, as `dataset` does, becomes `param_dataset`.
    """

    def cells(text: str) -> pd.DataFrame:
        return pd.read_csv(io.StringIO(text), dtype=str, na_filter=False, skip_blank_lines=False)

    rows = pd.concat({at: cells(text) for at, (_, text) in enumerate(tables)}).droplevel(1)
    typed = pd.DataFrame(
        {name: "" if value is None else as_typed(value) for name, value in point.items()}
        for point, _ in tables
    ).rename(columns=lambda name: f"param_{name}" if name in rows else name)
    return cells(csv_text(typed)).join(rows, how="inner").to_csv(index=False, lineterminator="\n")


def _folder_name(point: Point) -> str:
    words = re.findall(r"[A-Za-z0-9_.]+", " ".join(f"{k} {as_typed(v)}" for k, v in point.items()))
    return f"{'-'.join(words)[:60]}-{digest(point)[:8]}"
