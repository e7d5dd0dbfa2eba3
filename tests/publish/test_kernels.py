"""A forked kernel is as private, and as short-lived, as a new process would be."""

import os
import signal
import sys
import time

import pytest
import zmq

from popbias.publish import execute, kernel
from popbias.publish.chapters import find_chapter

RUN = ("run", "groups/table_01", "--out", "out")
WAITS = "open('started', 'w').close()\nimport time\ntime.sleep(60)"


def test_each_kernel_draws_its_own_numbers_and_sees_no_other_kernels_changes(book):
    cell = (
        "import numpy as np, pandas as pd\nassert not hasattr(pd, 'touched')\npd.touched = True\n"
        "open(f'{np.random.rand()}.drawn', 'w').close()"
    )
    book.chapter("groups/table_01", cell)
    book.popbias("sweep", *RUN[1:], "--grid", "note", "[a, b, c]", "--jobs", "1")
    assert len(list(book.root.glob("*.drawn"))) == 3


def test_a_file_named_like_a_standard_module_does_not_stop_the_start(book):
    for name in ("random", "selectors", "json"):
        book.write(f"{name}.py", "raise SystemExit('shadowed')")
    book.write("beside.py", "")
    book.chapter("groups/table_01", "import beside, seaborn")
    book.program = [sys.executable, "-c", "import sys; del sys.path[0]; import popbias.__main__"]
    book.popbias(*RUN)


@pytest.fixture
def interruptible():
    """Tests started in a shell's background ignore Ctrl-C, and the command would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("command", [RUN, ["build"]], ids=["run", "build"])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_no_process_outlives_a_stopped_command(book, how, command):
    book.environment["TMPDIR"] = str(book.root.parent)
    book.chapter("groups/table_01", WAITS)
    with book.start(*command) as process:
        while not (book.root / "started").exists():
            assert process.poll() is None
            time.sleep(0.05)
        os.kill(process.pid, how)
        # The output ends only when every process that could write to it has.
        assert "Traceback" not in process.communicate(timeout=30)[0]


def test_without_forks_and_local_sockets_the_kernel_still_starts_quietly(book, monkeypatch, capfd):
    monkeypatch.setattr(kernel, "CAN_FORK", False)
    monkeypatch.setattr(zmq, "IPC_PATH_MAX_LEN", 0)
    book.write("beside.py", "")
    book.chapter("groups/table_01", "import beside")
    chapter = find_chapter(str(book.root / "notebooks/groups/table_01.ipynb"))
    assert execute.execute(chapter, {}, book.root, {}).result
    assert capfd.readouterr().err == ""


def test_a_cell_can_start_processes_of_its_own(book):
    pool = "import multiprocessing\nwith multiprocessing.Pool(1) as pool:\n"
    book.chapter("groups/table_01", pool + "    assert pool.map(abs, [-2]) == [2]")
    book.popbias(*RUN)


def test_a_temporary_folder_too_deep_for_sockets_will_do(book):
    (deep := book.root / ("t" * 120)).mkdir()
    book.environment["TMPDIR"] = str(deep)
    book.popbias(*RUN)
