"""The folder given to `--out`: which of its files a chapter writes, and which it may replace."""

import glob
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from popbias.output.files import LEDGER, owned, require_free, write_outputs
from popbias.publish.chapters import Chapter

ENDINGS = ("ipynb", "html", "csv", "provenance.json", "tex")


@dataclass(frozen=True)
class Destination:
    """Files are named by their endings: `csv` is `table_09.csv`."""

    chapter: Chapter
    folder: Path

    @property
    def owner(self) -> str:
        """A chapter is the same whether it was asked for by name or by path."""
        path = self.chapter.path
        return f"{path.parent.name}/{path.stem}" if path.match("notebooks/*/*") else str(path)

    @property
    def ledger(self) -> Path:
        return self.folder / LEDGER

    def path(self, ending: str) -> Path:
        return self.folder / f"{self.chapter.path.stem}.{ending}"

    def present(self, *patterns: str) -> list[str]:
        stem = self.chapter.path.stem
        found = (self.folder.glob(f"{glob.escape(stem)}.{pattern}") for pattern in patterns)
        return [path.name.removeprefix(f"{stem}.") for paths in found for path in paths]

    def run_endings(self) -> list[str]:
        """What a run would write over."""
        return self.present(*ENDINGS, "figure-*.pdf")

    def require_free(self, endings: Iterable[str], named: Iterable[Path]) -> None:
        inputs = [self.chapter.path, *named]
        require_free(
            self.folder, self._names(endings), self.owner, inputs=inputs, ledger=self.ledger
        )

    def write(self, files: Mapping[str, bytes], outdated: Iterable[str] = ()) -> list[Path]:
        named = dict(zip(self._names(files), files.values(), strict=True))
        write_outputs(
            self.folder, named, self.owner, outdated=self._names(outdated), ledger=self.ledger
        )
        return [self.folder / name for name in named]

    def write_failed(self, notebook: bytes) -> Path:
        """An earlier failed notebook may have been worked in since. Then this gets a number."""
        ours = owned(self.folder, self._names(self.present("failed*")), self.owner, self.ledger)
        endings = (f"failed-{n}.ipynb" if n > 1 else "failed.ipynb" for n in count(1))
        free = next(e for e in endings if self.path(e).name in ours or not self.path(e).exists())
        return self.write({free: notebook})[0]

    def _names(self, endings: Iterable[str]) -> list[str]:
        return [self.path(ending).name for ending in endings]
