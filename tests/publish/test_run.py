import csv
import io
import json
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from popbias.output.files import LEDGER, write_outputs
from popbias.paths import bundled_book
from popbias.publish import execute
from popbias.publish.grid import grid_points
from popbias.publish.reading import PLOT
from popbias.publish.sweep import gather

RUN = ("run", "groups/table_01", "--out", "out")
AWKWARD = 'it\'s "<b>x</b>" $a$ \\n {x} é'


def write_earlier(book, name):
    out = book.root / "out"
    write_outputs(out, {name: b"earlier"}, "groups/table_01", ledger=out / LEDGER)


@pytest.fixture(scope="module")
def ran(shared_book):
    """One run with awkward values, where the `python3` kernel belongs to something else."""
    book = shared_book
    spec = {
        "argv": ["no-such-python", "{connection_file}"],
        "display_name": "",
        "language": "python",
    }
    book.write("jupyter/kernels/python3/kernel.json", json.dumps(spec))
    book.environment["JUPYTER_PATH"] = str(book.root / "jupyter")
    book.write("beside.py", "import sys\nPYTHON = sys.executable\n")
    book.chapter(
        "groups/table_01",
        "md:With $x^2$, a [neighbour](table_02.ipynb) and a [site](https://example.org/).",
        "import beside\nprint(beside.PYTHON)\nprint(note)",
        "left_open = open('log.txt', 'w')\nleft_open.write('kept');",
        "from tqdm import tqdm\nfor _ in tqdm(range(3), 'spinning'): pass",
    )
    said = book.popbias(*RUN, "-p", "group_sizes", "[5, 20]", "-p", "note", json.dumps(AWKWARD))
    return book, said


def test_run_writes_its_files_and_says_nothing_else(ran):
    book, said = ran
    names = ["table_01.ipynb", "table_01.html", "table_01.csv", "table_01.provenance.json"]
    names.append("table_01.tex")
    assert said.splitlines()[1:] == [str(Path("out", name)) for name in names]
    assert {path.name for path in (book.root / "out").iterdir()} == {*names, LEDGER}
    table = (book.root / "out/table_01.csv").read_bytes()
    assert table == "dataset,size\nAmélie,5\nAmélie,20\n".encode()
    nbformat.validate(json.loads(book.read("out/table_01.ipynb")))


def test_values_arrive_unharmed_and_show_as_typed(ran):
    book, _ = ran
    assert json.loads(book.read("out/table_01.provenance.json"))["parameters"]["note"] == AWKWARD
    page = book.read("out/table_01.html")
    shown = BeautifulSoup(page, "html.parser")
    assert repr(AWKWARD) in shown.select_one(".celltag_injected-parameters .cell_input").text
    assert AWKWARD in [value.text for value in shown.select(".pb-parameters mark")]
    assert AWKWARD in shown.select_one(".output_stdout").text
    assert "<b>x</b>" not in page


def test_the_kernel_is_this_python_in_the_current_folder(ran):
    assert sys.executable in ran[0].read("out/table_01.html")


@pytest.mark.parametrize(
    ("usual", "heading"), [("Toy", "{} groups/table_01"), ("Other", "Toy groups/table_01 ({})")]
)
def test_the_heading_names_the_users_data_as_text(book, usual, heading):
    name = "<b>_my_</b> $a$ *[b](c)* `d` &amp; \\1 #"
    result = {"csv": "a\n1\n", "provenance": {"origin": "", "title": name, "usual_title": usual}}
    cell = f"display({{'text/plain': ''}}, raw=True, metadata={{'popbias': {result!r}}})"
    book.chapter("groups/table_01", cell, result=False)
    book.popbias(*RUN)
    page = BeautifulSoup(book.read("out/table_01.html"), "html.parser")
    assert page.h1.text.strip() == page.title.text == heading.format(name)
    assert page.h1.select(":not(.anchor-link)") == []


def test_each_figure_shows_once_and_is_written_as_pdf(book):
    grid = "report.show_figure(sns.relplot(x=[1], y=[2]), '<b>Cap</b>', 'A \"dot\"')"
    bare = "sns.lineplot(x=[1, 2], y=[2, 3]);"
    book.chapter("groups/table_01", "import seaborn as sns\nfrom popbias import report", grid, bare)
    book.popbias(*RUN)
    page = BeautifulSoup(book.read("out/table_01.html"), "html.parser")
    assert [image["alt"] for image in page.select("img")] == ['A "dot"', PLOT]
    assert page.figcaption.text == "<b>Cap</b>"
    pdfs = sorted(book.root.glob("out/*.pdf"))
    assert [path.name for path in pdfs] == ["table_01.figure-1.pdf", "table_01.figure-2.pdf"]
    for path in pdfs:
        assert path.read_bytes().startswith(b"%PDF")
        assert b"/Type3" not in path.read_bytes()
    assert "application/pdf" not in book.read("out/table_01.ipynb")

    book.chapter("groups/table_01")
    book.popbias(*RUN)
    assert list(book.root.glob("out/*.pdf")) == []


def test_a_file_that_a_cell_left_open_is_complete(ran):
    assert ran[0].read("log.txt") == "kept"


def test_progress_bars_leave_no_trace(ran):
    assert "spinning:" not in ran[0].read("out/table_01.ipynb")


def test_the_page_stands_alone(ran):
    page = ran[0].read("out/table_01.html")
    assert "a neighbour and" in page
    assert '<a href="https://example.org/">' in page
    assert "url(fonts/" not in page
    assert "Members in a group, as a <code>list</code>." in page


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (
            "from popbias.errors import *\nraise PopbiasError('Too few.')",
            "Error: Too few.\nThe note",
        ),
        (
            "import mine\nmine.method()",
            "ZeroDivisionError: division by zero\n  in {mine}, line 2\n",
        ),
        ("import os\nos._exit(1)", "Python stopped"),
    ],
)
def test_a_failure_is_brief_and_keeps_earlier_output(book, code, cause):
    book.write("mine.py", "def method():\n    return 1 / 0\n")
    write_earlier(book, "table_01.ipynb")
    book.chapter("groups/table_01", "print(6 * 7)", code)
    said = book.popbias(*RUN, fails=True)
    assert cause.format(mine=book.root / "mine.py") in said
    assert len(said.splitlines()) <= 4
    assert book.read("out/table_01.ipynb") == "earlier"
    assert '"42\\n"' in book.read("out/table_01.failed.ipynb")


def test_a_killed_run_leaves_earlier_output_and_two_at_once_agree(book):
    book.environment["TMPDIR"] = str(book.root.parent)
    write_earlier(book, "table_01.csv")
    book.chapter("groups/table_01", "open('started', 'w').close()\nimport time\ntime.sleep(60)")
    with book.start(*RUN) as process:
        while not (book.root / "started").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert sorted(path.name for path in (book.root / "out").iterdir()) == [LEDGER, "table_01.csv"]
    assert book.read("out/table_01.csv") == "earlier"

    book.chapter("groups/table_01")
    with book.start(*RUN) as first, book.start(*RUN) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert book.read("out/table_01.csv") == "dataset,size\nAmélie,2\nAmélie,3\n"


def test_plain_papermill_gives_the_same_table(tmp_path, invent_ratings):
    invent_ratings().to_csv(tmp_path / "mine.csv", index=False)
    given = ["-p", "dataset", "mine.csv", "-p", "group_sizes", "[5, 20]"]
    source = bundled_book() / "notebooks/groups/table_09.ipynb"
    for command in (
        ["popbias", "run", "groups/table_09", "--out", "."],
        ["papermill", source, "plain.ipynb"],
    ):
        subprocess.run([sys.executable, "-m", *command, *given], cwd=tmp_path, check=True)
    plain = execute.Execution(execute.read_notebook(tmp_path / "plain.ipynb"))
    assert plain.result["csv"].encode() == (tmp_path / "table_09.csv").read_bytes()


def test_a_sweep_keeps_the_good_points_and_finishes_on_a_second_go(book):
    book.chapter(
        "groups/table_01",
        "import os\nassert os.environ['POPBIAS_SCHEDULER'] == 'unused'",
        "assert group_sizes != [7] or os.path.exists('mended')",
    )
    sweep = ["sweep", "groups/table_01", "--grid", "group_sizes", "[[4, 5], [7]]"]
    sweep += ["-p", "note", "=1+1", "--scheduler", "unused", "--out", "out"]
    header, first = "group_sizes,note,dataset,size\n", '"[4, 5]",\'=1+1,Amélie,'

    assert "1 of 2 points failed" in book.popbias(*sweep, fails=True)
    assert book.read("out/table_01.sweep.partial.csv") == f"{header}{first}4\n{first}5\n"

    book.write("mended", "")
    book.popbias(*sweep)
    assert book.read("out/table_01.sweep.csv").endswith(f"{first}5\n[7],'=1+1,Amélie,7\n")
    assert not (book.root / "out/table_01.sweep.partial.csv").exists()


def test_grid_values_stay_as_typed():
    points = grid_points({"seed": "1"}, {"user": "[007, 7, 007]", "sizes": "[[5, 20]]"})
    assert points == [{"user": user, "sizes": "[5, 20]", "seed": "1"} for user in ("007", "7")]


def test_gathering_renames_clashes_and_keeps_cells():
    tables = [
        ({"dataset": "a.csv", "alpha": -1}, 'dataset,item\nA,007\nA,"two\nlines"\n'),
        ({"dataset": None, "alpha": 0.5}, "dataset,extra,item\nB,0.10000000000000001,NA\n"),
    ]
    assert list(csv.reader(io.StringIO(gather(tables)))) == [
        ["param_dataset", "alpha", "dataset", "item", "extra"],
        ["a.csv", "-1", "A", "007", ""],
        ["a.csv", "-1", "A", "two\nlines", ""],
        ["", "0.5", "B", "NA", "0.10000000000000001"],
    ]
