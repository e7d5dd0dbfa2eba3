"""Start kernels. On Linux each is a fork of one process that has already done the slow imports."""

import atexit
import gc
import multiprocessing
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import gettempdir
from threading import Thread
from typing import Any

from popbias.publish.watch import watch

# That process listens on a socket in the temporary folder, and a socket's path must be short.
CAN_FORK = sys.platform == "linux" and len(os.fsencode(gettempdir())) < 70
INLINE = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}


def warm_up(notebooks: Iterable[Path]) -> None:
    """Begin those imports on another core. Call it before any thread that starts a kernel."""
    if CAN_FORK:
        from multiprocessing import forkserver

        drawing = {"seaborn" for path in notebooks if b"seaborn" in path.read_bytes()}
        forkserver.set_forkserver_preload([f"{__package__}.preload", *drawing])
        before = dict(os.environ)
        # A file in the user's folder must not take the place of a library.
        os.environ.update(INLINE, PYTHONSAFEPATH="1")
        forkserver.ensure_running()
        os.environ.clear()
        os.environ.update(before)


def serve(*arguments: str) -> None:
    """Be a kernel, until told to stop."""
    watch()
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # Slow to import, and unused here.
    from ipykernel.kernelapp import IPKernelApp

    # As in JupyterLab, the user's folder comes after the standard library and before the packages.
    packages = (at for at, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(packages, 0), "")
    IPKernelApp.launch_instance([*arguments])
    # ipykernel would close the sockets under this thread, which then prints a traceback.
    IPKernelApp.instance().control_thread.join(1)


def serve_forked(arguments: list[str], environment: Mapping[str, str], folder: str) -> None:
    """`serve`, after taking on all that a new process would have had of its own."""
    import numpy as np

    gc.freeze()  # Collecting what was imported would copy its memory.
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    np.random.seed()
    multiprocessing.set_start_method(None, force=True)
    multiprocessing.current_process().daemon = False  # Or else a cell could start no process.
    Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()
    serve(*arguments, f"--IPKernelApp.parent_handle={os.getppid()}")
    atexit._run_exitfuncs()  # IPython's closes the files that a cell left open.


def _end_with(command: Any) -> None:
    command.join()
    os._exit(1)
