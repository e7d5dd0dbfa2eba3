"""Write `data/recorded/` from real runs, or check it against them."""

from collections.abc import Mapping

from popbias.errors import PopbiasError
from popbias.paths import PACKAGE
from popbias.publish.build import open_build
from popbias.publish.chapters import all_chapters
from popbias.publish.files import mirror, read_files


def record(*, check: bool, environment: Mapping[str, str], jobs: int) -> None:
    """Shares its executions with `popbias build --recompute`, so the second of the two is quick."""
    with open_build() as store:
        recorded = store.root / "data" / "recorded"
        if not check and (store.build.parent != store.root or recorded.is_relative_to(PACKAGE)):
            raise PopbiasError("Record inside a copy of the book; `popbias init DIR` makes one.")
        chapters = [chapter for chapter in all_chapters(store.root) if not chapter.is_lab]
        store.raise_failures(store.update(chapters, True, environment, jobs))

        fresh: dict[str, bytes] = {}
        for chapter in chapters:
            fresh |= read_files(store.folder(chapter) / "runs")
        runs = len({name.partition("/")[0] for name in fresh})
        if not check:
            notes = {name: text for name, text in read_files(recorded).items() if "/" not in name}
            mirror(recorded, notes | fresh)
            print(f"Recorded {runs} runs in {recorded}")
            return

        from popbias.runs.recorded import drift

        mirror(store.build / "recorded", fresh)
        if differences := drift(recorded, store.build / "recorded"):
            advice = "If the change is intended, run `popbias record`."
            raise PopbiasError("\n".join(["The recorded runs have drifted:", *differences, advice]))
        print(f"The {runs} recorded runs agree with fresh ones.")
