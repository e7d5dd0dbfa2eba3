"""What a user waits for, through the command and through the library. Needs POPBIAS_DATA."""

import json
import os
import tempfile
from pathlib import Path

from processes import POPBIAS, measure, python
from timing import save

RUNS = "from popbias.runs import calibration_run, groups_run\n"
BOTH_PAPERS = f"""{RUNS}from popbias.claims import published
for name in published.GROUP_TABLES: groups_run(name)
for name in published.CALIBRATION_TABLES: calibration_run(name)
"""
THE_29_CHAPTERS = """
from popbias.publish.build import open_build
from popbias.publish.chapters import all_chapters
with open_build() as store:
    papers = [c for c in all_chapters(store.root) if c.name.startswith(("groups", "calibration"))]
    store.raise_failures(store.update(papers, True, {}, 2))
"""
# Running these once compiles all the numerical code.
COMPILING = (
    "groups/table_09",
    "calibration/table_02",
    "findings/verdict",
    "findings/beyond_groups",
)


def run(chapter, *parameters):
    options = [word for pair in parameters for word in ("-p", *pair)]
    return [*POPBIAS, "run", chapter, *options, "--out", "out"]


def rows(folder):
    def row(work, command, library=None, **options):
        taken, memory = measure(command, folder, **options)
        print(f"{work}: {taken:.1f} s", flush=True)
        return {
            "Work": work,
            "Command (s)": taken,
            "Library (s)": library and measure(python(library), folder, **options)[0],
            "Command (GiB)": memory if taken > 2 else None,
        }

    refused = "from popbias.settings import GroupSettings; GroupSettings(top_n=0)"
    yield row("`popbias list`", [*POPBIAS, "list"])
    yield row("`popbias --help`", [*POPBIAS, "--help"])
    yield row("A refused parameter", run("groups/table_09", ("top_n", "0")), refused, fails=True)
    yield row(
        "Table 9 with group sizes 5 and 20",
        run("groups/table_09", ("group_sizes", "[5, 20]")),
        f"{RUNS}groups_run('ml-100k', group_sizes=[5, 20])",
    )
    yield row(
        "The same, held out",
        run("groups/table_09", ("group_sizes", "[5, 20]"), ("protocol", "standard")),
        f"{RUNS}groups_run('ml-100k', group_sizes=[5, 20], protocol='standard')",
    )
    small = Path(os.environ["POPBIAS_DATA"]).absolute() / "ml-latest-small"
    files = {"dataset": str(small / "ratings.csv"), "genres": str(small / "movies.csv")}
    yield row(
        "The verdict on MovieLens Latest Small, as your own files",
        run("findings/verdict", *files.items()),
        f"from popbias.findings.ledger import claim_ledger; claim_ledger({files})",
    )
    on_100k = ("dataset", "ml-100k")
    yield row("Sensitivity on MovieLens 100K", run("findings/sensitivity", on_100k))
    for name, who in (("calibration", "users"), ("groups", "groups")):
        work = f"Remedies for {who} on MovieLens 100K"
        yield row(work, run(f"findings/beyond_{name}", on_100k))
    for name, title in (("ml-100k", "100K"), ("ml-1m", "1M")):
        yield row(
            f"Table 2's grid on MovieLens {title}",
            run("calibration/table_02", ("dataset", name)),
            f"{RUNS}calibration_run('yahoo-movies', dataset='{name}')",
        )
    yield row("The 29 chapters", python(THE_29_CHAPTERS), BOTH_PAPERS)

    (folder / "_build").rename(folder / "_earlier")
    yield row("The whole book", [*POPBIAS, "build"], cache=folder / "cache")
    edited = folder / "notebooks" / "groups" / "table_10.ipynb"
    notebook = json.loads(edited.read_bytes())
    notebook["cells"][0]["source"].append(" One more sentence.")
    edited.write_text(json.dumps(notebook), encoding="utf-8")
    yield row("A rebuild after editing Table 10", [*POPBIAS, "build"], cache=folder / "cache")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        book = Path(scratch) / "book"
        measure([*POPBIAS, "init", book], scratch)
        for chapter in COMPILING:
            measure(run(chapter, ("dataset", "ml-100k")), book)
        save("waits", list(rows(book)))
