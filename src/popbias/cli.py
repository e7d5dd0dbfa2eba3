"""The `popbias` command. Each subcommand imports what it needs, so that refusals come at once."""

import atexit
import gc
import shutil
import sys
import textwrap
from pathlib import Path
from typing import Any

import click

from popbias.errors import PopbiasError
from popbias.paths import book_root, bundled_book
from popbias.publish.chapters import all_chapters, as_typed, find_chapter

Pairs = tuple[tuple[str, str], ...]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (PopbiasError, OSError) as error:
            raise click.ClickException(str(error)) from error


def _by_name(ctx: click.Context, option: click.Parameter, pairs: Pairs) -> dict[str, str]:
    names = [name for name, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise click.BadParameter(f'{twice[0]} is given twice. Write a list as "[5, 20]".')
    return dict(pairs)


def _pairs_option(*names: str, metavar: str, help: str, required: bool = False) -> Any:
    kind = {"nargs": 2, "multiple": True, "callback": _by_name, "required": required}
    return click.option(*names, metavar=metavar, help=help, **kind)  # type: ignore[arg-type]


parameter_option = _pairs_option(
    "-p",
    "--parameter",
    "given",
    metavar="NAME VALUE",
    help='Set a parameter. VALUE is YAML, so a list is "[5, 20]". May be repeated.',
)
out_option = click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder to write to.",
)
scheduler_option = click.option(
    "--scheduler",
    "environment",
    metavar="ADDRESS",
    callback=lambda ctx, option, address: {"POPBIAS_SCHEDULER": address} if address else {},
    help="Send folds and repeats to this Dask scheduler.",
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 64),
    default=2,
    show_default=True,
    help="How many notebooks to execute at a time.",
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="popbias")
def main() -> None:
    """Re-run two papers on popularity bias, on their data or yours.

    \b
    popbias list
    popbias run groups/table_09 -p group_sizes "[5, 20]" --out results
    """
    # Most of a short run is imports. The collector's usual pace, and its last pass, slow it down.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # jsonschema spends a second importing this optional check of web addresses, which we never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Titles hold Greek letters, which a pipe on Windows would otherwise refuse.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")


@main.command("list")
@click.argument("chapter", required=False)
def list_chapters(chapter: str | None) -> None:
    """Show the chapters, or explain the parameters of one."""
    if chapter is None:
        for each in all_chapters(book_root()):
            click.echo(f"{click.style(each.name, bold=True)}  {each.title}")
            _explain(", ".join(each.defaults))
        click.echo("\n`popbias list CHAPTER` explains a chapter's parameters.")
        return
    found = find_chapter(chapter)
    click.echo(f"{click.style(found.name, bold=True)}  {found.title}\n")
    for parameter in found.parameters:
        default = "(unset)" if parameter.default is None else f"= {as_typed(parameter.default)}"
        click.echo(f"{click.style(parameter.name, bold=True)} {default}")
        _explain(parameter.meaning)


@main.command()
@click.argument("chapter")
@parameter_option
@out_option
@scheduler_option
def run(chapter: str, given: dict[str, str], out: Path, environment: dict[str, str]) -> None:
    """Execute one chapter.

    CHAPTER is a name such as groups/table_09, or the path of a notebook. The executed notebook, a
    self-contained page, the table as CSV and LaTeX, each figure as PDF and the run's provenance
    are written to DIR. Only this chapter's own earlier output is ever replaced.
    """
    from popbias.publish.launch import warm_up

    found = find_chapter(chapter)
    values = found.parse(given, meanwhile=lambda: warm_up([found.path]))

    from popbias.publish.run import run

    execution, written = run(found, values, out, environment)
    if execution.result:
        click.echo(f"{found.name}: {execution.result['provenance']['origin']}")
    for path in written:
        click.echo(path)


@main.command()
@click.argument("ratings")
@click.argument("lists", nargs=-1, required=True)
@parameter_option
@out_option
@click.pass_context
def audit(
    ctx: click.Context, ratings: str, lists: tuple[str, ...], given: dict[str, str], out: Path
) -> None:
    """Measure the popularity bias of your models' lists.

    RATINGS is what the models were trained on. Each of LISTS holds one model's lists, as user, item
    and rank or score. This runs the chapter findings/audit, whose other parameters include test,
    genres and top_n, and writes audit.html, audit.csv and the rest to DIR.
    """
    files = {"dataset": ratings, "lists": as_typed(lists)}
    for name in files.keys() & given.keys():
        raise click.UsageError(f"{name} is given twice: as an argument, and with -p.")
    ctx.invoke(run, chapter="findings/audit", given=files | given, out=out, environment={})


@main.command()
@click.argument("chapter")
@_pairs_option(
    "--grid",
    metavar="NAME VALUES",
    required=True,
    help='The values to try for a parameter, as "[v1, v2]". May be repeated.',
)
@parameter_option
@out_option
@scheduler_option
@jobs_option
def sweep(
    chapter: str,
    grid: dict[str, str],
    given: dict[str, str],
    out: Path,
    environment: dict[str, str],
    jobs: int,
) -> None:
    """Execute one chapter over a grid of parameters.

    The tables are gathered in DIR/NAME.sweep.csv, with the parameters as columns. One that clashes
    with a column of the table gets the prefix param_. Each point's own files are in DIR/points.
    After an interruption, give the same command: finished experiments come from the cache.
    """
    from popbias.publish.grid import grid_points

    found = find_chapter(chapter)
    points = [found.parse(point) for point in grid_points(given, grid)]

    from popbias.publish.sweep import sweep

    click.echo(sweep(found, points, out, environment, jobs))


@main.command()
@click.option("--recompute", is_flag=True, help="Fail rather than show a recorded run.")
@click.option("--draft", is_flag=True, help="Write the pages even if there are errors.")
@click.option("--repository", metavar="URL", help="Add repository and Binder buttons for this.")
@click.option("--branch", metavar="NAME", help="The branch that those buttons open.")
@scheduler_option
@jobs_option
def build(repository: str | None, branch: str | None, **options: Any) -> None:
    """Build the book in _build/html.

    A chapter is executed again only if its notebook, the package, the data, or a module or file
    of yours that it used has changed.
    """
    from popbias.publish.build import build

    given = {"url": repository, "branch": branch}
    build(repository={key: value for key, value in given.items() if value}, **options)


@main.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing, and fail if they have drifted.")
@scheduler_option
@jobs_option
def record(chapters: tuple[str, ...], **options: Any) -> None:
    """Record these chapters' runs, or all, in data/recorded.

    A build shows these runs where it cannot get a chapter's data. Only the runs that were
    recomputed are replaced.
    """
    from popbias.publish.record import record

    record(chapters, **options)


@main.command()
@click.argument("source", metavar="[NAME | FILE]", required=False)
@click.option(
    "--columns",
    metavar="MAPPING",
    help='Name the columns of FILE, as "{user: customer, item: film, rating: stars}".',
)
@click.option("--kind", help="What FILE holds: ratings, test, scores, lists, genres or groups.")
@click.option("--scale", metavar="RANGE", help='The lowest and highest rating, as "[0, 10]".')
def data(source: str | None, **options: str | None) -> None:
    """Show the data sets, get one, or show how a file is read."""
    from popbias.data.command import answer

    click.echo(answer(source, **options))


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--student", is_flag=True, help="Leave out the solutions and the instructor's page.")
def init(folder: Path, student: bool) -> None:
    """Make a working copy of the book. No existing file is overwritten."""
    from popbias.publish.working_copy import copy_book

    written, kept = copy_book(bundled_book(), folder, student)
    click.echo(f"Wrote {len(written)} files to {folder}.")
    if kept:
        examples = ", ".join(kept[:3]) + (", ..." if len(kept) > 3 else "")
        click.echo(f"Left {len(kept)} existing files as they were: {examples}")
    if student and any(name.endswith(".ipynb") for name in kept):
        click.echo("Those notebooks may hold solutions. Use a new folder for a copy to hand out.")
    click.echo(
        "In that folder, `jupyter lab` opens the notebooks and `popbias build` renders them."
    )


def _explain(text: str) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    for line in textwrap.wrap(text, max(width - 4, 20), break_long_words=False):
        click.echo(f"    {line}")
