"""Keep an up-to-date execution of every chapter under `_build/executed`."""

import json
import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from popbias import data
from popbias.compute.fingerprints import source_digest
from popbias.errors import PopbiasError
from popbias.output.files import write_whole
from popbias.publish.chapters import Chapter, texts
from popbias.publish.execute import Execution, execute, read_notebook
from popbias.publish.files import digest, read_files
from popbias.publish.launch import warm_up
from popbias.publish.watch import stamp, unchanged

USED = "used.jsonl"
# A `module:name` may be in a library, whose files no kernel lists.
OWN_METHOD = re.compile(r"[\w./\\-]+:[\w.]+")


class Executions:
    """Each chapter has a folder: its executed notebook, the runs it made, and what it ran on."""

    def __init__(self, root: Path, build: Path) -> None:
        self.root = root
        self.build = build

    def folder(self, chapter: Chapter) -> Path:
        return self.build / "executed" / chapter.name

    def update(
        self, chapters: list[Chapter], recompute: bool, environment: Mapping[str, str], jobs: int
    ) -> dict[Chapter, Execution]:
        """Execute the chapters whose inputs have changed, and return them all."""
        for message in data.prefetch():
            tqdm.write(message)
        shared = digest(source_digest(), data.stamp(), read_files(self.root, "data/published"))
        recorded = digest(read_files(self.root, "data/recorded"))
        environment = {
            **environment,
            "POPBIAS_OFFLINE": "1",
            "POPBIAS_SOLVED": "1",
            "POPBIAS_RECOMPUTE": "1" if recompute else "",
        }

        done, stale = {}, {}
        for chapter in chapters:
            named = [stamp(path) for path in chapter.named_files({}, self.build.parent)]
            # An execution that was forbidden the recorded runs is good whatever they hold.
            inputs = digest(shared, chapter.path.read_bytes(), named)
            key = inputs if recompute else digest(inputs, recorded)
            if self._is_current(chapter, (inputs, key)):
                done[chapter] = Execution(read_notebook(self.folder(chapter) / "notebook.ipynb"))
            else:
                stale[chapter] = key
        tqdm.write(f"Chapters: {len(stale)} to execute, {len(done)} up to date.")

        if stale:
            warm_up(chapter.path for chapter in stale)
        parallel = Parallel(
            jobs, backend="threading", batch_size=1, return_as="generator_unordered"
        )
        finished = parallel(
            delayed(self._execute)(chapter, stale[chapter], environment)
            for chapter in sorted(stale, key=self._expected_seconds, reverse=True)
        )
        for count, (chapter, execution, seconds) in enumerate(finished, 1):
            done[chapter] = execution
            status = origin(chapter, execution)
            tqdm.write(f"[{count}/{len(stale)}] {chapter.name}: {status}, {seconds:.0f} s")
        return {chapter: done[chapter] for chapter in chapters}

    def raise_failures(self, executions: Mapping[Chapter, Execution]) -> None:
        failures = [
            f"{chapter.name} failed: {execution.failure.message}\n"
            f"The notebook so far: {self.folder(chapter) / 'notebook.ipynb'}"
            for chapter, execution in executions.items()
            if execution.failure and origin(chapter, execution) == "failed"
        ]
        if failures:
            raise PopbiasError("\n\n".join(failures))

    def _execute(
        self, chapter: Chapter, key: str, environment: Mapping[str, str]
    ) -> tuple[Chapter, Execution, float]:
        folder = self.folder(chapter)
        if folder.exists():
            (folder / "state.json").unlink(missing_ok=True)
            shutil.rmtree(folder)
        (folder / "runs").mkdir(parents=True)
        start = time.monotonic()
        reports = {"POPBIAS_RECORD": str(folder / "runs"), "POPBIAS_WATCH": str(folder / USED)}
        execution = execute(chapter, {}, self.build.parent, {**environment, **reports})
        seconds = time.monotonic() - start
        state = json.dumps({"key": None if execution.failure else key, "seconds": seconds})
        write_whole(folder, {"notebook.ipynb": execution.to_bytes(), "state.json": state.encode()})
        return chapter, execution, seconds

    def _state(self, chapter: Chapter) -> dict[str, Any]:
        path = self.folder(chapter) / "state.json"
        return json.loads(path.read_bytes()) if path.is_file() else {}

    def _expected_seconds(self, chapter: Chapter) -> float:
        """As long as last time. Failing that, the findings do the most work."""
        return self._state(chapter).get("seconds", 60 if "findings/" in chapter.name else 10)

    def _is_current(self, chapter: Chapter, keys: tuple[str, ...]) -> bool:
        return (
            self._state(chapter).get("key") in keys
            and unchanged(self.folder(chapter) / USED)
            and not any(map(OWN_METHOD.fullmatch, texts(chapter.defaults)))
        )


def origin(chapter: Chapter, execution: Execution) -> str:
    """Where the chapter's numbers came from, or why it has none."""
    if execution.failure:
        return "not executed" if chapter.is_lab and execution.failure.lacks_data else "failed"
    if execution.result:
        return execution.result["provenance"]["origin"]
    return "lab" if chapter.is_lab else "no table"
