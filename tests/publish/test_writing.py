"""No command loses a user's file."""

from pathlib import Path

import pytest

from popbias.errors import PopbiasError
from popbias.output.files import LEDGER, require_free, write_outputs, write_whole
from popbias.publish.files import read_files

RUN = ("run", "groups/table_01", "--out", "out")
MARK = "open('started', 'w').close()"


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refused(book, *arguments):
    """The message of a command that started no kernel and changed no file."""
    (book.root / "started").unlink(missing_ok=True)
    before = everything(book.root)
    said = book.popbias(*arguments, fails=True)
    after = everything(book.root)
    new = {path.name for path in after.keys() - before.keys()}
    assert before.items() <= after.items()
    assert new <= {".lock", LEDGER}
    return said


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("step", range(6))
@pytest.mark.parametrize("moved", [False, True])
def test_a_fault_at_any_rename_undoes_them_all(tmp_path, monkeypatch, error, step, moved):
    write_outputs(tmp_path, {"a": b"1", "c": b"3", "gone": b"4"}, "me")
    before, replace, calls = everything(tmp_path), Path.replace, iter(range(99))

    def failing(source, target):
        if next(calls) != step:
            return replace(source, target)
        if moved and source.exists():
            replace(source, target)
        raise error

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(error):
        write_outputs(tmp_path, dict.fromkeys("abc", b"new"), "me", outdated=["gone"])
    assert everything(tmp_path) == before
    require_free(tmp_path, "abc", "me")


def test_an_export_that_fails_part_way_leaves_nothing(tmp_path):
    def half(path):
        path.write_text("half")
        raise OSError("The disk is full")

    with pytest.raises(OSError, match="full"):
        write_outputs(tmp_path, {"a": b"1", "b": half}, "me")
    assert list(tmp_path.iterdir()) == []


def test_a_folder_is_never_replaced(tmp_path):
    write_whole(tmp_path, {"a": b"1", "b/mine": b"2"})
    with pytest.raises(PopbiasError, match="folder"):
        write_whole(tmp_path, {"a": b"new", "b": b"new"})
    assert read_files(tmp_path) == {"a": b"1", "b/mine": b"2"}


def test_only_the_owners_unchanged_files_are_replaced(tmp_path):
    for content in (b"1", b"2"):
        write_outputs(tmp_path, {"lists.csv": content}, "me")
    assert everything(tmp_path) == {tmp_path / "lists.csv": b"2"}
    with pytest.raises(PopbiasError, match=r"lists\.csv"):
        write_outputs(tmp_path, {"lists.csv": b"3"}, "another")
    (tmp_path / "lists.csv").write_bytes(b"edited")
    with pytest.raises(PopbiasError, match=r"lists\.csv"):
        write_outputs(tmp_path, {"lists.csv": b"3"}, "me")
    write_outputs(tmp_path, {}, "me", outdated=["lists.csv"])
    assert everything(tmp_path) == {tmp_path / "lists.csv": b"edited"}


def test_a_run_replaces_its_own_output_and_nothing_else(book):
    book.chapter("groups/table_01", MARK)
    book.chapter("calibration/table_01", MARK)
    book.popbias(*RUN)
    (book.root / "out").rename(book.root / "moved")
    own = "notebooks/groups/table_01.ipynb"
    book.popbias("run", own, "-p", "group_sizes", "[7]", "--out", "moved")
    assert book.read("moved/table_01.csv").endswith(",7\n")

    assert "overwrite" in refused(book, "run", "calibration/table_01", "--out", "moved")
    again = ("run", "groups/table_01", "--out", "moved")
    assert "the input" in refused(book, *again, "-p", "note", "./moved/table_01.csv")
    book.write("moved/table_01.html", "with my remarks")
    assert "table_01.html" in refused(book, *again)


def test_the_ratings_are_not_replaced_by_the_result(book, invent_ratings):
    invent_ratings().to_csv(book.root / "table_01.csv", index=False)
    run = ("run", "groups/table_01", "-p", "dataset", "table_01.csv", "--out", ".")
    assert "table_01.csv" in refused(book, *run)


@pytest.mark.parametrize("part", ["groups", "calibration"])
def test_a_notebook_folder_is_refused(book, part):
    book.chapter("calibration/table_01")
    assert "overwrite" in refused(book, "run", "groups/table_01", "--out", f"notebooks/{part}")


def test_a_failed_notebook_that_was_worked_in_stays(book):
    book.write("out/table_01.failed.ipynb", "mine")
    book.chapter("groups/table_01", "1 / 0")
    assert "table_01.failed-2.ipynb" in book.popbias(*RUN, fails=True)
    book.chapter("groups/table_01")
    book.popbias(*RUN)
    assert [path.read_text() for path in book.root.glob("out/*failed*")] == ["mine"]


@pytest.mark.parametrize("name", ["table_01.sweep.csv", "table_01.sweep.partial.csv"])
def test_a_sweep_checks_its_files_first(book, name):
    book.write(f"out/{name}", "mine")
    sweep = ("sweep", "groups/table_01", "--grid", "note", "[a, b]", "--out", "out")
    assert name in refused(book, *sweep)


@pytest.mark.parametrize("name", ["html/index.html", "source/thesis.md"])
def test_a_build_leaves_someone_elses_build_folder_alone(book, name):
    book.write(f"_build/{name}", "mine")
    assert "overwrite" in refused(book, "build")


def test_record_replaces_only_what_it_recomputed(book):
    recorded = book.root / "data/recorded"
    mine = {"README.md", "mine/notes.csv", "other/run.json", "toy/notes.csv"}
    for name in {*mine, "toy/dropped.csv"}:
        book.write(f"data/recorded/{name}", "old")
    book.write("data/recorded/toy/run.json", '{"tables": {"dropped": {}}}')
    before = read_files(recorded)
    book.chapter("labs/lab_1", "1 / 0", result=False)
    book.chapter("groups/table_02", "1 / 0")
    assert "groups/table_02 failed: ZeroDivisionError" in book.popbias("record", fails=True)
    assert read_files(recorded) == before

    book.popbias("record", "groups/table_01")
    assert set(read_files(recorded)) == {*mine, "toy/run.json", "toy/table.csv"}

    (recorded / "toy/run.json").unlink()
    assert "no part of a recorded run" in book.popbias("record", "groups/table_01", fails=True)
