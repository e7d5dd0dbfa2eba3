"""Run independent jobs through joblib: on this machine's cores, or on a Dask cluster."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from popbias.errors import PopbiasError

Result = TypeVar("Result")

# A job on the largest data sets holds some gigabytes, so more threads would cost memory first.
MOST_THREADS = 4
_IN_A_JOB = ContextVar("in_a_job", default=False)


def run_jobs(
    function: Callable[..., Result],
    jobs: Iterable[tuple[Any, ...]],
    description: str,
    count: int | None = None,
) -> list[Result]:
    """`function(*job)` for each job, in order, with a progress bar on long work.

    `POPBIAS_SCHEDULER` sends the jobs to that Dask scheduler. `POPBIAS_JOBS` sets the number of
    local threads. Jobs from a generator, of which there are `count`, are made as they are needed.
    """
    if _IN_A_JOB.get():  # The other threads have jobs of their own.
        return [function(*job) for job in jobs]
    count = len(jobs) if isinstance(jobs, Sized) else count
    # Each job carries its data inside it. Given arguments, joblib would park the large ones on a
    # single Dask worker, and they would be lost with it.
    calls = (delayed(partial(_on_one_thread, function, *job))() for job in jobs)
    with _workers() as workers, one_thread():
        results = Parallel(workers, prefer="threads", batch_size=1, return_as="generator")(calls)
        return list(tqdm(results, description, count, leave=False, delay=2))


def _on_one_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    """A job as a worker runs it."""
    before = _IN_A_JOB.set(True)
    try:
        with one_thread():
            return function(*arguments)
    finally:
        _IN_A_JOB.reset(before)


def one_thread() -> AbstractContextManager[Any]:
    """Threaded BLAS adds up in an order that depends on the number of threads, so allow one."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(imported: int) -> ThreadpoolController:
    """Finding the pools takes as long as a small job, so look again only after an import."""
    return ThreadpoolController()


@contextmanager
def _workers() -> Iterator[int]:
    address = os.environ.get("POPBIAS_SCHEDULER")
    if not address:
        count = os.environ.get("POPBIAS_JOBS") or str(min(cpu_count(), MOST_THREADS))
        if not count.isdecimal() or int(count) < 1:
            raise PopbiasError(f"POPBIAS_JOBS must be a whole number from 1, not {count!r}.")
        yield int(count)
        return
    try:
        from distributed import Client
    except ImportError:
        raise PopbiasError('A scheduler needs Dask: pip install "dask[distributed]".') from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise PopbiasError(f"No Dask scheduler answers at {address}: {error}") from None
    warnings.filterwarnings("ignore", "Sending large graph")  # On purpose: see run_jobs.
    with client, parallel_config(backend="dask", wait_for_workers_timeout=60):
        yield -1
