import os
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster

from popbias.compute.parallel import run_jobs
from popbias.errors import PopbiasError

BOTH_PAPERS = """
import sys
from popbias import calibration, groups
from popbias.data import load
data = load(sys.argv[1], genres="genres.csv")
print(groups.run_experiment(data, group_sizes=[4], aggregations=sys.argv[2]).table.to_csv())
fields = {"recommenders": sys.argv[3], "calibrations": sys.argv[4], "protocol": "reported"}
print(calibration.run_experiment(data, tradeoffs=[0, 0.5], **fields).runs.to_csv())
"""
METHODS = """
import os
from contextlib import suppress
from pathlib import Path
import numpy as np
from popbias.recommenders import SVDpp

def middle(ratings):
    return np.nanmedian(ratings, axis=0)

def distance(p, q):
    return np.abs(p - q).sum()

class Fragile(SVDpp):
    def __init__(self):
        super().__init__(random_state=0)

    def fit(self, ratings):
        if "DIES_MIDWAY" in os.environ:
            with suppress(FileExistsError):  # Only the first worker to get here.
                Path(os.environ["DIES_MIDWAY"]).touch(exist_ok=False)
                os._exit(9)
        return super().fit(ratings)
"""


@pytest.fixture
def folder(tmp_path, invent_ratings, invent_genres):
    invent_ratings().to_csv(tmp_path / "ratings.csv", index=False)
    invent_ratings()[::-1].to_csv(tmp_path / "reversed.csv", index=False)
    invent_genres().to_csv(tmp_path / "genres.csv", index=False)
    (tmp_path / "mine.py").write_text(METHODS)
    return tmp_path


def both_papers(folder, file, methods, cache, **variables):
    environment = os.environ | {"POPBIAS_CACHE": str(folder / cache), **variables}
    command = [sys.executable, "-c", BOTH_PAPERS, file, *methods]
    return subprocess.check_output(command, cwd=folder, env=environment, timeout=300)


def test_row_order_hash_seed_and_threads_change_nothing(folder):
    methods = "Mul, BC", "SVD++, NMF, ItemKNN, SlopeOne, EASE", "CP, Personalized"
    first, second = (
        both_papers(folder, file, methods, n, PYTHONHASHSEED=n, POPBIAS_JOBS=n, OMP_NUM_THREADS=n)
        for file, n in (("ratings.csv", "1"), ("reversed.csv", "3"))
    )
    assert first == second


def test_a_cluster_gives_the_local_results_although_a_worker_dies(folder, tmp_path_factory):
    methods = "Avg, mine:middle", "mine:Fragile, SlopeOne", "Personalized, mine:distance"
    homes = [tmp_path_factory.mktemp("worker") for _ in range(2)]
    with ExitStack() as stack:
        cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        address = stack.enter_context(cluster).scheduler_address
        fate = {"DIES_MIDWAY": str(folder / "died")}
        for home in homes:
            own = {"POPBIAS_DATA": str(home), "POPBIAS_CACHE": str(home / "cache"), **fate}
            options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
            command = [sys.executable, "-m", "dask", "worker", address, *options]
            worker = stack.enter_context(subprocess.Popen(command, cwd=home, env=os.environ | own))
            stack.callback(worker.kill)
        stack.enter_context(Client(address)).wait_for_workers(2, timeout=120)
        remote = both_papers(folder, "ratings.csv", methods, "a", POPBIAS_SCHEDULER=address)
    assert (folder / "died").exists()
    assert any(file for home in homes for file in (home / "cache").rglob("*.pkl"))
    assert remote == both_papers(folder, "ratings.csv", methods, "b")


def test_a_bad_number_of_jobs_is_refused(monkeypatch):
    monkeypatch.setenv("POPBIAS_JOBS", "many")
    with pytest.raises(PopbiasError, match="POPBIAS_JOBS"):
        run_jobs(abs, [(1,)], "")


def test_a_job_runs_its_own_jobs_on_its_own_thread():
    def outer():
        return set(run_jobs(threading.get_ident, [()] * 4, "")) == {threading.get_ident()}

    assert run_jobs(outer, (() for _ in range(3)), "", count=3) == [True] * 3
