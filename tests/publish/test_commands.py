"""What the command does before any kernel starts."""

import json
import re
import subprocess
import sys

import pytest
import yaml
from click.testing import CliRunner

from popbias import cli
from popbias.paths import bundled_book
from popbias.publish.chapters import all_chapters
from popbias.publish.working_copy import copy_book


@pytest.fixture
def refusal(book, monkeypatch):
    """The message with which a command fails, having started no kernel and written nothing."""
    monkeypatch.chdir(book.root)
    monkeypatch.setitem(sys.modules, "popbias.publish.run", None)
    monkeypatch.setitem(sys.modules, "popbias.publish.sweep", None)
    parameters = "tradeoffs = [0, 1]\ntop_n = 10\nrepeats = 3"
    book.chapter("calibration/table_02", parameters=parameters, study="calibration")

    def refuse(*arguments):
        result = CliRunner().invoke(cli.main, [*arguments, "--out", "out"])
        assert isinstance(result.exception, SystemExit), result.exception
        assert result.exit_code != 0
        assert not (book.root / "out").exists()
        return result.output

    return refuse


def test_list_shows_titles_and_explains_parameters(book):
    assert "groups/table_01  Toy groups/table_01" in book.popbias("list")
    explained = book.popbias("list", "groups/table_01")
    assert "group_sizes = [2, 3]\n    Members in a group, as a `list`." in explained
    assert "dataset (unset)" in explained


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["list"], ["run", "groups/table_01", "-p", "group_sizes", "0", "--out", "out"]],
)
def test_quick_answers_import_nothing_slow(book, arguments):
    book.chapter("groups/table_01", parameters="group_sizes = [2]", study="groups")
    command = [sys.executable, "-X", "importtime", "-m", "popbias", *arguments]
    log = subprocess.run(command, cwd=book.root, capture_output=True, encoding="utf-8").stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"pandas", "numba", "nbformat", "papermill", "matplotlib"}


@pytest.mark.parametrize(
    "typed", ["groups/table_1", "table_01", "group/tabel_01", "Groups/Table 1"]
)
def test_a_misspelt_chapter_gets_the_nearest_name(refusal, typed):
    assert "Did you mean 'groups/table_01'?" in refusal("run", typed)


def test_a_misspelt_parameter_gets_the_nearest_name(refusal):
    assert "Did you mean 'group_sizes'" in refusal(
        "run", "groups/table_01", "-p", "group_size", "5"
    )


@pytest.mark.parametrize(
    ("name", "value", "allowed"), [("tradeoffs", "[0, 1.5]", "0 to 1"), ("top_n", "0", "1")]
)
def test_a_value_out_of_range_is_refused_with_the_range(refusal, name, value, allowed):
    said = refusal("run", "calibration/table_02", "-p", name, value)
    assert name in said
    assert allowed in said


def test_groups_larger_than_the_data_are_refused(refusal, real_data, book):
    real_data("ml-100k")
    book.chapter(
        "groups/table_09", parameters="group_sizes = [10]", study="groups", dataset="ml-100k"
    )
    assert "943" in refusal("run", "groups/table_09", "-p", "group_sizes", "[5000]")


def test_a_parameter_given_twice_is_refused(refusal):
    assert "twice" in refusal("run", "groups/table_01", "-p", "note", "a", "-p", "note", "b")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--grid", "top_n", "[5, 0]"], "top_n"),
        (["--grid", "top_n", "5"], "needs a list"),
        (["--grid", "top_n", "[]"], "needs a list"),
        (["--grid", "top_n", "[5"], "needs a list"),
        (["--grid", "top_n", "[5]", "-p", "top_n", "3"], "both"),
        (["--grid", "top_n", str([*range(40)]), "--grid", "repeats", str([*range(40)])], "1,600"),
    ],
)
def test_a_sweep_checks_every_point_first(refusal, options, cause):
    assert cause in refusal("sweep", "calibration/table_02", *options)


def test_a_users_module_that_does_not_import_is_located(refusal, book):
    book.chapter(
        "groups/table_09", parameters="aggregations = None\ngroup_sizes = [2]", study="groups"
    )
    book.write("mine.py", "x = 1\ndef mine(:\n")
    said = refusal("run", "groups/table_09", "-p", "aggregations", "[mine:mine]")
    assert "SyntaxError" in said
    assert "mine.py, line 2" in said


@pytest.mark.parametrize("text", ["", "not JSON", "[]", '{"cells": [{}]}', '{"cells": [1]}'])
def test_a_file_that_is_no_notebook_is_named(refusal, book, text):
    book.write("odd.ipynb", text)
    assert "odd.ipynb is not a Jupyter notebook" in refusal("run", "odd.ipynb")


def test_a_parameters_cell_that_computes_is_refused(refusal, book):
    book.chapter("groups/table_02", parameters="size = max(1, 2)")
    assert "name = plain value" in refusal("run", "groups/table_02")


def test_data_lists_the_sets_and_shows_how_a_file_is_read(book):
    assert "ml-100k" in book.popbias("data")
    book.write("mine.csv", "a,b,c\n4,anna,Up\n3,ben,Up\n5,ben,Heat\n")
    said = book.popbias("data", "mine.csv", "--columns", "{user: b, item: c, rating: a}")
    assert "user = 'b', item = 'c', rating = 'a'" in said
    assert "ml-100k" in book.popbias("data", "ml100k", fails=True)


def test_init_never_overwrites(book):
    book.write("copy/_config.yml", "mine")
    assert "Left 1 existing" in book.popbias("init", "copy")
    assert book.read("copy/_config.yml") == "mine"
    assert (book.root / "copy/data/published/groups.csv").is_file()


def test_a_students_copy_has_no_solutions(book, tmp_path):
    cells = [("x = ...", "exercise"), ("x = 42", "solution"), ("md:Because 42.", "solution")]
    book.chapter("labs/lab_1", *cells, ("x", "check"), result=False)
    book.write("book/course/instructors.md", "# Answers")
    book.contents("book/course/instructors", "notebooks/labs/lab_1")

    copy = tmp_path / "copy"
    written, _ = copy_book(book.root, copy, student=True)
    assert "book/course/instructors.md" not in written
    lab = json.loads((copy / "notebooks/labs/lab_1.ipynb").read_bytes())
    assert ["".join(cell["source"]) for cell in lab["cells"][2:]] == ["x = ...", "x"]
    pages = yaml.safe_load((copy / "_toc.yml").read_bytes())["chapters"]
    assert [page["file"] for page in pages] == ["notebooks/groups/table_01", "notebooks/labs/lab_1"]


def test_nothing_in_the_real_students_copy_leads_to_the_instructors_page(tmp_path):
    written, _ = copy_book(bundled_book(), tmp_path, student=True)
    link = re.compile(rb"instructors\.md|/instructors\b|:link: instructors")
    assert [name for name in written if link.search((tmp_path / name).read_bytes())] == []


def test_every_real_chapter_explains_its_parameters():
    chapters = [chapter for chapter in all_chapters(bundled_book()) if not chapter.is_lab]
    assert chapters
    for chapter in chapters:
        assert chapter.parameters, chapter.name
        assert [p.name for p in chapter.parameters if not p.meaning] == [], chapter.name
