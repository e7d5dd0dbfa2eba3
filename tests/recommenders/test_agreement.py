"""The four rating predictors against Surprise, on every user and item."""

import numpy as np
import pandas as pd
import pytest
import surprise

from popbias.recommenders import (
    NAMES,
    NMF,
    ItemKNN,
    SlopeOne,
    SurpriseAdapter,
    SVDpp,
    build,
    item_knn,
)


def knn(k, name):
    options = {"name": name, "user_based": False}
    return surprise.KNNWithMeans(k=k, sim_options=options, verbose=False)


PAIRS = {
    "SVD++": lambda: (SVDpp(random_state=3), surprise.SVDpp(random_state=3)),
    "NMF": lambda: (NMF(random_state=3), surprise.NMF(random_state=3)),
    "ItemKNN": lambda: (ItemKNN(), knn(30, "pearson_baseline")),
    "ItemKNN, Pearson": lambda: (ItemKNN(similarity="pearson"), knn(30, "pearson")),
    "SlopeOne": lambda: (SlopeOne(), surprise.SlopeOne()),
}


def surprise_scores(algorithm, ratings, users, items):
    table = ratings[["user", "item", "rating"]]
    algorithm.fit(surprise.Dataset.load_from_df(table, surprise.Reader()).build_full_trainset())
    return [[algorithm.predict(user, item, clip=False).est for item in items] for user in users]


def assert_agree(ours, theirs, ratings, users=None):
    users = [*(ratings["user"].unique() if users is None else users), "a stranger"]
    scores = ours.fit(ratings).score(users)
    assert scores.index.tolist() == users
    assert sorted(scores.columns) == sorted(ratings["item"].unique())
    expected = surprise_scores(theirs, ratings, users, scores.columns)
    np.testing.assert_allclose(scores, expected, rtol=0, atol=1e-8, equal_nan=False)


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize(
    "shape",
    [(40, 150, 50), (90, 400, 3), (30, 64, 60)],
    ids=["long profiles", "sparse", "dense"],
)
def test_shuffled_invented_ratings(name, shape, invent_ratings):
    assert_agree(*PAIRS[name](), invent_ratings(*shape))


@pytest.mark.parametrize("name", PAIRS)
def test_movielens(name, real_data):
    names = ["user", "item", "rating", "time"]
    ratings = pd.read_csv(real_data("ml-100k") / "u.data", sep="\t", names=names)
    ratings = ratings[ratings["user"] <= 80].astype({"user": str, "item": str})
    assert_agree(*PAIRS[name](), ratings, ratings["user"].unique()[:10])


@pytest.mark.parametrize("name", [name for name in PAIRS if name != "SlopeOne"])
def test_ratings_that_are_not_whole_stars(name, invent_ratings):
    ratings = invent_ratings(30, 60, 40)
    ratings["rating"] -= np.random.default_rng(0).choice([0, 0.25, 0.5], len(ratings))
    assert_agree(*PAIRS[name](), ratings)


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("seed", range(3))
def test_the_earlier_row_wins_a_tie_between_neighbours(k, seed, invent_ratings):
    # With few common raters, many correlations are exactly 1.
    ratings = invent_ratings(25, 90, 20, seed)
    assert_agree(ItemKNN(k, "pearson"), knn(k, "pearson"), ratings)
    forwards = ItemKNN(k, "pearson").fit(ratings).score(ratings["user"].unique())
    backwards = ItemKNN(k, "pearson").fit(ratings[::-1]).score(forwards.index)
    assert (forwards - backwards).abs().max(axis=None) > 0.1


def test_the_wider_ranks_of_a_large_catalogue(invent_ratings, monkeypatch):
    monkeypatch.setattr(item_knn, "MOST_SHORT_RANKS", 0)
    assert_agree(ItemKNN(5, "pearson"), knn(5, "pearson"), invent_ratings(25, 90, 20))


@pytest.mark.parametrize("factors", [1, 7, 33])
def test_other_settings(factors, invent_ratings):
    shared = {"n_factors": factors, "n_epochs": 4, "random_state": 9}
    for ours, theirs, own in [
        (SVDpp, surprise.SVDpp, {"lr_all": 0.02, "reg_all": 0.1}),
        (NMF, surprise.NMF, {"reg_pu": 0.2, "reg_qi": 0.01}),
    ]:
        assert_agree(ours(**shared, **own), theirs(**shared, **own), invent_ratings(20, 30, 10))


def test_names_have_the_papers_settings(invent_ratings):
    ratings = invent_ratings(30, 90, 45)
    assert_agree(build("SVD++", seed=5), surprise.SVDpp(lr_all=0.005, random_state=5), ratings)
    assert_agree(build("NMF", seed=5), surprise.NMF(random_state=5), ratings)
    assert_agree(build("ItemKNN", seed=5), knn(30, "pearson_baseline"), ratings)
    assert_agree(build("ItemKNN", seed=5, similarity="pearson"), knn(30, "pearson"), ratings)
    assert_agree(build("SlopeOne", seed=5), surprise.SlopeOne(), ratings)


def test_the_adapter_gives_surprises_own_predictions(invent_ratings):
    ratings = invent_ratings(20, 30, 10)
    assert_agree(
        SurpriseAdapter(surprise.SVD(random_state=1)), surprise.SVD(random_state=1), ratings
    )
    assert_agree(
        build("surprise.CoClustering", seed=4), surprise.CoClustering(random_state=4), ratings
    )


@pytest.mark.parametrize("name", NAMES)
def test_every_name_is_seeded_and_silent(name, invent_ratings, capsys):
    ratings = invent_ratings(12, 20, 8)
    first, second = (build(name, seed=1).fit(ratings).score(["u0", "u3"]) for _ in range(2))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert capsys.readouterr().out == ""
    assert build(name, seed=1).predicts_ratings == (name not in ("EASE", "MostPopular", "Random"))
