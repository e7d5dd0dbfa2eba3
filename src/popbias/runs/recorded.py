"""Recorded runs: a folder each, with a CSV for every table and `run.json` for the rest."""

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from popbias.errors import PopbiasError
from popbias.output.files import write_whole
from popbias.runs.run import Run

FORMAT = 1
# Other processors add up in another order, so the last digits may differ.
TOLERANCE = 1e-6


def write(run: Run, folder: Path) -> None:
    """Save a run, whole or not at all."""
    files = {
        f"{name}.csv": table.to_csv(index=False, lineterminator="\n").encode()
        for name, table in run.tables.items()
    }
    types = {name: table.dtypes.astype(str).to_dict() for name, table in run.tables.items()}
    about = {"format": FORMAT, **run.provenance(), "recorded": True, "tables": types}
    del about["files"]  # Only the book's own data is recorded.
    text = json.dumps(about, indent=1, ensure_ascii=False) + "\n"
    write_whole(folder, files | {"run.json": text.encode()})


def read(folder: Path) -> Run:
    """Open a recorded run."""
    about = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    if about.pop("format") != FORMAT:
        raise PopbiasError(f"{folder} was recorded by a later popbias. Upgrade to open it.")
    tables = {
        name: pd.read_csv(
            folder / f"{name}.csv",
            dtype=types,
            keep_default_na=False,
            na_values=[""],
            encoding="utf-8",
        )
        for name, types in about.pop("tables").items()
    }
    return Run(tables, **about)


def drift(old: Mapping[str, Path], new: Mapping[str, Path]) -> list[str]:
    """A line for each way in which fresh runs differ from recorded ones, both folders by name."""
    lines = [f"{name}: recorded, but no chapter made it" for name in old if name not in new]
    lines += [f"{name}: not recorded" for name in new if name not in old]
    for name in old.keys() & new.keys():
        lines += [f"{name}: {line}" for line in _differences(read(old[name]), read(new[name]))]
    return sorted(lines)


def _differences(old: Run, new: Run) -> list[str]:
    before, now = old.provenance(), new.provenance()
    # A parameter that was added since is at its default, which gives the same tables.
    now["parameters"] = {name: now["parameters"].get(name) for name in before["parameters"]}
    lines = [f"{key} changed" for key in before if key != "versions" and before[key] != now[key]]
    if old.tables.keys() != new.tables.keys():
        return [*lines, "it has other tables"]
    for name, table in old.tables.items():
        try:
            pd.testing.assert_frame_equal(
                table, new[name], rtol=TOLERANCE, atol=TOLERANCE, obj=name
            )
        except AssertionError as error:
            lines.append(str(error).splitlines()[0])
    return lines
