"""Times us against Surprise, Cornac, LensKit, grouprec, scikit-learn and NumPy.

    python benchmarks/peers.py [--lenskit-python PATH]

Each library gets the same table of ratings, the same settings and one thread. Its time includes
building its own structures from the table, except in the row for fitting SVD++, where Surprise's
is built beforehand. The page on speed says where the peers' algorithms differ from ours.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import cornac
import numpy as np
import surprise
import synthetic
from grouprec.aggregators.fairness import GFARAggregator
from numpy_greedy import greedy_seconds
from sklearn.cluster import KMeans, kmeans_plusplus
from threadpoolctl import threadpool_limits
from timing import save, seconds

from popbias.data import load
from popbias.groups import gfar
from popbias.groups.held_out import HeldOut
from popbias.groups.kmeans import k_means
from popbias.recommenders import SVDpp, build, top_candidates
from popbias.settings import GroupSettings

HERE = Path(__file__).resolve().parent
SIZE = 100
REPEATS = 5
SAMPLED_USERS = 60
RANK = f"take every user's best {SIZE}"

SURPRISE = {
    "SVD++": lambda cache: surprise.SVDpp(lr_all=0.005, random_state=0, cache_ratings=cache),
    "NMF": lambda _: surprise.NMF(random_state=0),
    "ItemKNN": lambda _: surprise.KNNWithMeans(
        k=30, sim_options={"name": "pearson_baseline", "user_based": False}, verbose=False
    ),
    "SlopeOne": lambda _: surprise.SlopeOne(),
}
CORNAC = {
    "NMF": lambda: cornac.models.NMF(k=15, max_iter=50, seed=0),
    "ItemKNN": lambda: cornac.models.ItemKNN(k=30, similarity="pearson", seed=0, verbose=False),
    "EASE": lambda: cornac.models.EASE(lamb=500, posB=False, verbose=False),
}
COMPILE = """
import pandas as pd
from popbias.calibration import calibrate
from popbias.recommenders import build, top_candidates
from timing import seconds
table = pd.DataFrame({"user": ["a", "a", "b"], "item": ["x", "y", "x"], "rating": [1.0, 2.0, 3.0]})
names = ["SVD++", "NMF", "ItemKNN", "SlopeOne", "EASE"]
def work():
    for name in names:
        calibrate(top_candidates(build(name, seed=0).fit(table), table).to_frame(), table)
print(seconds(work))
"""


def row(work, peer, peer_seconds, our_seconds):
    ratio = peer_seconds / our_seconds
    print(f"{work}: {peer} {peer_seconds:.3f} s, ours {our_seconds:.3f} s, {ratio:.1f}×")
    return {
        "Work": work,
        "Peer": peer,
        "Peer (s)": peer_seconds,
        "Ours (s)": our_seconds,
        "Ratio": ratio,
    }


def our_seconds(name, ratings):
    def work():
        top_candidates(build(name, seed=0).fit(ratings), ratings, size=SIZE)

    work()  # compiles
    return seconds(work, REPEATS)


def trainset(ratings):
    return surprise.Dataset.load_from_df(ratings, surprise.Reader()).build_full_trainset()


def surprise_seconds(algorithm, ratings):
    """The fit, and `test` on a sample of users, scaled up to all of them."""
    fit = seconds(lambda: algorithm.fit(trainset(ratings)))
    items = set(ratings["item"])
    profiles = sorted(ratings.groupby("user")["item"].agg(set).items(), key=lambda p: len(p[1]))
    middles = (np.arange(SAMPLED_USERS) + 0.5) * len(profiles) / SAMPLED_USERS

    def rank():
        for user, rated in (profiles[int(middle)] for middle in middles):
            predictions = algorithm.test([(user, item, 0) for item in items - rated])
            sorted(predictions, key=lambda prediction: -prediction.est)[:SIZE]

    return fit + seconds(rank) * len(profiles) / SAMPLED_USERS


def against_surprise(ratings, ours):
    peer, prepared = f"Surprise {version('scikit-surprise')}", trainset(ratings)
    fits = {
        cache: seconds(
            lambda c=cache: surprise.SVDpp(random_state=0, cache_ratings=c).fit(prepared)
        )
        for cache in (False, True)
    }
    cache = min(fits, key=fits.get)
    yield row(
        "Fit SVD++",
        peer,
        fits[cache],
        seconds(lambda: SVDpp(random_state=0).fit(ratings), REPEATS),
    )
    yield row(
        f"Fit the four recommenders and {RANK}",
        peer,
        sum(surprise_seconds(make(cache), ratings) for make in SURPRISE.values()),
        sum(ours[name] for name in SURPRISE),
    )


def cornac_seconds(name, ratings):
    table = ratings.assign(rating=1.0) if name == "EASE" else ratings

    def work():
        data = cornac.data.Dataset.from_uir(
            list(zip(*(table[c].tolist() for c in table), strict=True))
        )
        model, matrix = CORNAC[name]().fit(data), data.matrix
        for user in range(data.num_users):
            scores = np.ravel(model.score(user))
            scores[matrix.indices[matrix.indptr[user] : matrix.indptr[user + 1]]] = -np.inf
            best = np.argpartition(-scores, SIZE)[:SIZE]
            best[np.argsort(-scores[best])]

    return seconds(work, REPEATS)


def run(command, **environment):
    """The last line that a command prints, run on one thread."""
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    output = subprocess.check_output(command, cwd=HERE, env=os.environ | threads | environment)
    return output.decode("utf-8").splitlines()[-1]


def against_cornac_and_lenskit(ratings, ours, lenskit_python, scratch):
    peers = {
        "Cornac": {
            "version": version("cornac"),
            "seconds": {name: cornac_seconds(name, ratings) for name in CORNAC},
        }
    }
    if lenskit_python:
        ratings.to_csv(scratch / "ratings.csv", index=False, encoding="utf-8")
        command = [lenskit_python.absolute(), "lenskit_peer.py", scratch / "ratings.csv"]
        peers["LensKit"] = json.loads(run([*command, str(SIZE), str(REPEATS)]))
    for name in CORNAC:
        for peer, timed in peers.items():
            yield row(
                f"Fit {name} and {RANK}",
                f"{peer} {timed['version']}",
                timed["seconds"][name],
                ours[name],
            )


def against_numpy():
    for name, (theirs, ours) in greedy_seconds(4 * REPEATS).items():
        yield row(f"Calibrate to {name}, 11 values of λ", "Vectorised NumPy", theirs, ours)


def against_grouprec():
    """GFAR for every group of a held-out run, from the members' scores to the lists."""
    fold = HeldOut.split(load("ml-100k"), GroupSettings(), 0)
    groups = [group for grouping in fold.groupings.values() for group in grouping.values()]
    scores = [offer.ratings for offer in fold.offers_to(groups)]

    def ours():
        return [list(gfar(own, 5).columns) for own in scores]

    def theirs():
        return [list(GFARAggregator().aggregate(own, 5)) for own in scores]

    assert ours() == theirs()
    work, peer = f"GFAR for {len(groups)} groups", f"grouprec {version('grouprec')}"
    yield row(work, peer, seconds(theirs, REPEATS), seconds(ours, REPEATS))


def against_scikit_learn(users):
    """The clusters of the paper's three group sizes."""
    ratings = synthetic.ratings(users, 3706, 1_000_000 * users // 6040)
    rows = SVDpp(random_state=0).fit(ratings).coordinates(ratings["user"].unique())
    counts, found = [round(users / size) for size in (10, 50, 100)], {}

    def ours():
        found["ours"] = [k_means(rows, count, seed=0) for count in counts]

    def theirs():
        starts = (kmeans_plusplus(rows, k, random_state=0, n_local_trials=1)[0] for k in counts)
        found["theirs"] = [KMeans(len(c), init=c, n_init=1).fit_predict(rows) for c in starts]

    times = seconds(theirs), seconds(ours)
    assert np.array_equal(found["ours"], found["theirs"])
    peer = f"scikit-learn {version('scikit-learn')}"
    yield row(f"k-means for {users:,} invented users", peer, *times)


def compile_rows(scratch):
    for work in ("Compile, once after installing", "Load the compiled code, once in each process"):
        taken = float(run([sys.executable, "-c", COMPILE], NUMBA_CACHE_DIR=str(scratch / "numba")))
        print(f"{work}: {taken:.1f} s")
        yield {"Work": work, "Ours (s)": taken}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lenskit-python", type=Path, help="an interpreter that has LensKit")
    arguments = parser.parse_args()
    if not arguments.lenskit_python:
        print("LensKit is left out: give --lenskit-python to include it.")
    ratings = load("ml-100k").ratings[["user", "item", "rating"]].astype({"user": str, "item": str})
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        ours = {name: our_seconds(name, ratings) for name in SURPRISE | CORNAC}
        rows = [
            *against_surprise(ratings, ours),
            *against_cornac_and_lenskit(ratings, ours, arguments.lenskit_python, Path(scratch)),
            *against_numpy(),
            *against_grouprec(),
            *against_scikit_learn(6040),
            *against_scikit_learn(60_400),
            *compile_rows(Path(scratch)),
        ]
    save("peers", rows)


if __name__ == "__main__":
    main()
