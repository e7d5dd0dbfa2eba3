"""Execute one chapter, and write its notebook, page, table and provenance."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from popbias.errors import PopbiasError
from popbias.publish.chapters import Chapter
from popbias.publish.execute import Execution, execute
from popbias.publish.files import write_whole
from popbias.publish.page import page_html


def run(
    chapter: Chapter, values: Mapping[str, Any], out: Path, environment: Mapping[str, str]
) -> tuple[Execution, list[Path]]:
    """Returns the execution and the files written. A failure leaves earlier output as it was."""
    stem = chapter.path.stem
    if (out / f"{stem}.ipynb").resolve() == chapter.path.resolve():
        raise PopbiasError(f"That would overwrite {chapter.path}. Give --out another folder.")
    out.mkdir(parents=True, exist_ok=True)

    execution = execute(chapter, values, Path.cwd(), environment)
    partial = out / f"{stem}.failed.ipynb"
    if execution.failure:
        write_whole(out, {partial.name: execution.to_bytes()})
        raise PopbiasError(f"{execution.failure.message}\nThe notebook so far: {partial}")

    files = {
        f"{stem}.ipynb": execution.to_bytes(),
        f"{stem}.html": page_html(chapter, execution.notebook).encode(),
    }
    if result := execution.result:
        provenance = json.dumps(result["provenance"], indent=2, ensure_ascii=False)
        files[f"{stem}.csv"] = result["csv"].encode()
        files[f"{stem}.provenance.json"] = f"{provenance}\n".encode()
    write_whole(out, files)
    partial.unlink(missing_ok=True)
    return execution, [out / name for name in files]
