"""Write `data/recorded/` from real runs, or check it against them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from popbias.errors import PopbiasError
from popbias.output.files import write_whole
from popbias.paths import PACKAGE
from popbias.publish.build import open_build
from popbias.publish.chapters import all_chapters, book_chapter
from popbias.publish.files import read_files


def record(names: Sequence[str], *, check: bool, environment: Mapping[str, str], jobs: int) -> None:
    """Shares its executions with `popbias build --recompute`, so the second of the two is quick."""
    chosen = [book_chapter(name) for name in dict.fromkeys(names)]
    with open_build() as store:
        recorded = store.root / "data" / "recorded"
        if not check and (store.build.parent != store.root or recorded.is_relative_to(PACKAGE)):
            raise PopbiasError("Record inside a copy of the book; `popbias init DIR` makes one.")
        chapters = chosen or [each for each in all_chapters(store.root) if not each.is_lab]
        store.raise_failures(store.update(chapters, True, environment, jobs))

        fresh: dict[str, bytes] = {}
        runs: dict[str, Path] = {}
        for chapter in chapters:
            fresh |= read_files(store.folder(chapter) / "runs")
            runs |= {run.name: run for run in (store.folder(chapter) / "runs").iterdir()}
    # Asked for every chapter, a run that none of them makes is worth a word.
    stored = {file.parent.name for file in recorded.glob("*/run.json")}
    unused = set() if chosen else stored - runs.keys()
    if check:
        from popbias.runs.recorded import drift

        if lines := drift({name: recorded / name for name in stored & {*runs, *unused}}, runs):
            advice = "If the change is intended, run `popbias record`, and delete any unused run."
            raise PopbiasError("\n".join(["The recorded runs have drifted:", *lines, advice]))
        print(f"The {len(runs)} recorded runs agree with fresh ones.")
        return
    earlier = [name for run in runs for name in _files_of(recorded, run)]
    if taken := [name for name in fresh.keys() - earlier if (recorded / name).exists()]:
        raise PopbiasError(f"{recorded / min(taken)} is no part of a recorded run. Move it.")
    write_whole(recorded, fresh, remove=earlier)
    print(f"Recorded {len(runs)} runs in {recorded}")
    if unused:
        print(f"Kept, though no chapter here makes them: {', '.join(sorted(unused))}")


def _files_of(recorded: Path, run: str) -> list[str]:
    """A recorded run lists its own tables. Anything else in its folder is the user's."""
    try:
        tables = json.loads((recorded / run / "run.json").read_bytes())["tables"]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []
    own = {"run.json", *(f"{table}.csv" for table in tables)}
    return [f"{run}/{path.name}" for path in (recorded / run).iterdir() if path.name in own]
