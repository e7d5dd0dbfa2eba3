"""Choose where a chapter's numbers come from."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from popbias.compute.cache import cached
from popbias.data.catalogue import STANDS_IN_FOR
from popbias.data.pairs import sizes
from popbias.errors import DataUnavailableError
from popbias.output.files import write_outputs
from popbias.output.spreadsheet import write_csv
from popbias.paths import book_root
from popbias.runs import recorded
from popbias.runs.preparation import Prepared, export_place, prepare
from popbias.runs.run import Run
from popbias.settings.parameters import Request

Tables = dict[str, pd.DataFrame]


def make_run(
    name: str,
    paper_dataset: str,
    request: Request[Any],
    compute: Callable[[Prepared], Tables],
    compare: Callable[[Run], Tables] | None = None,
) -> Run:
    """Run `compute` on the request's data, or else open the recorded run called `name`.

    A recorded run answers only if the data cannot be had and the parameters are the defaults.
    `compare` adds the tables that depend on whether the run is a reproduction.
    """
    try:
        prepared = prepare(request, paper_dataset)
    except DataUnavailableError as missing:
        if not request.is_default:
            raise
        return recorded_instead(name, missing)
    paper_dataset = STANDS_IN_FOR.get(paper_dataset, paper_dataset)
    inputs, settings, dataset = request.inputs, request.settings, prepared.dataset
    parameters = inputs.model_dump(exclude_none=True) | settings.record()
    parameters |= {f"{file}_sha256": digest for file, digest in prepared.digests.items()}
    other_data = [name for name in inputs.changes() if name not in ("dataset", "columns", "export")]
    run = Run(
        {key: _plain(table) for key, table in compute(prepared).items()},
        paper_dataset=paper_dataset,
        dataset=dataset.name,
        title=dataset.title,
        fingerprint=prepared.whole,
        counts=sizes(dataset.ratings),
        # Through JSON, so that a fresh run and a recorded one hold the same types.
        parameters=json.loads(json.dumps(parameters)),
        on_papers_data=prepared.name == paper_dataset,
        on_stand_in=STANDS_IN_FOR.get(prepared.name) == paper_dataset,
        notes=list(dataset.notes),
        departures=[*settings.departures(), *other_data],
        files=json.loads(json.dumps(prepared.files)),
    )
    if compare:
        run.tables.update(compare(run))
    if request.is_default:
        record_if_asked(run, name)
    return run


def recorded_instead(name: str, missing: DataUnavailableError) -> Run:
    """The recorded run of this name, in place of the missing data, if there is one to use."""
    folder = book_root() / "data" / "recorded" / name
    if not folder.is_dir() or os.environ.get("POPBIAS_RECOMPUTE") == "1":
        raise missing
    return recorded.read(folder)


def record_if_asked(run: Run, name: str) -> None:
    """Save the run while `popbias record` is at work."""
    if record_in := os.environ.get("POPBIAS_RECORD"):
        recorded.write(run, Path(record_in) / name)


def experiment_run(
    paper: str,
    paper_dataset: str,
    request: Request[Any],
    tables_of: Callable[..., Tables],
    compare: Callable[[Run], Tables] | None = None,
) -> Run:
    """One paper's experiment as a run: cached, or else with its details exported."""

    def compute(prepared: Prepared) -> Tables:
        if not request.inputs.export:
            return cached(tables_of)(prepared, request.settings)
        tables = tables_of(prepared, request.settings, details=True)
        files = {f"{n}.csv": partial(write_csv, tables.pop(n)) for n in request.settings.EXPORTS}
        folder, owner = export_place(request, paper_dataset)
        write_outputs(folder, files, owner)
        return tables

    name = f"{paper}-{paper_dataset}-{request.settings.protocol}"
    return make_run(name, paper_dataset, request, compute, compare)


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=True).rename_axis(columns=None)
