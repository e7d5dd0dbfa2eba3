"""Times LensKit for peers.py, in an interpreter of its own: LensKit 2025 needs pandas 2.

Takes a CSV of user, item and rating, the length of a list, and a number of repeats. Prints each
model's seconds, as JSON.
"""

import json
import sys
import warnings

import lenskit
import numpy as np
import pandas as pd
from lenskit.data import ItemList, RecQuery, from_interactions_df
from lenskit.knn import EASEScorer, ItemKNNScorer
from lenskit.parallel import initialize
from lenskit.sklearn.nmf import NMFScorer
from timing import seconds

MODELS = {
    "NMF": lambda: NMFScorer(embedding_size=15, max_iter=50),
    "ItemKNN": lambda: ItemKNNScorer(max_nbrs=30),
    "EASE": lambda: EASEScorer(regularization=500),
}


def fit_and_rank(model, ratings, size):
    """Calls the scorer directly, which is quicker than LensKit's pipeline around it."""
    data = from_interactions_df(ratings)
    model.train(data)
    matrix = data.interactions().matrix()
    everything = ItemList(item_nums=np.arange(data.item_count), vocabulary=data.items)
    for number, user in enumerate(data.users.ids()):
        rated = matrix.row_items(number=number)
        scores = model(RecQuery(user_id=user, history_items=rated), everything).scores().copy()
        scores[rated.numbers()] = np.nan
        best = np.argpartition(-scores, size)[:size]
        yield best[np.argsort(-scores[best])]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Maximum number of iterations")
    initialize(processes=1, threads=1, backend_threads=1)
    ratings = pd.read_csv(sys.argv[1], dtype={"user": str, "item": str}, encoding="utf-8")
    ratings.columns = ["user_id", "item_id", "rating"]
    size, repeats = int(sys.argv[2]), int(sys.argv[3])
    times = {
        name: seconds(lambda make=make: list(fit_and_rank(make(), ratings, size)), repeats)
        for name, make in MODELS.items()
    }
    print(json.dumps({"version": lenskit.__version__, "seconds": times}))
