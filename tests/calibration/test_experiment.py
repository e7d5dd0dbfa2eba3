import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from popbias.calibration import (
    calibrate,
    kullback_leibler,
    popularity_bands,
    run_experiment,
)
from popbias.calibration.summary import at_best_coverage
from popbias.claims import published
from popbias.data import Dataset, load
from popbias.data.splits import hold_out
from popbias.errors import PopbiasError
from popbias.recommenders import EASE, SVDpp

QUICK = {"recommenders": ["SVD++"], "tradeoffs": [0, 0.5, 1]}


@pytest.fixture(scope="module")
def dataset(invent_ratings, invent_genres):
    return Dataset.from_frames(invent_ratings(per_user=12), invent_genres())


@pytest.fixture(scope="module")
def parts(dataset):
    train, test = hold_out(dataset.ratings, 1, "test")
    return Dataset.from_frames(train, dataset.genres), Dataset.from_frames(test)


def test_svdpp_agrees_with_an_independent_implementation(real_data):
    """Its means at λ = 1. The limits are about twice the spread between our own splits."""
    real_data("ml-1m")
    fields = {"recommenders": ["SVD++"], "tradeoffs": [1], "protocol": "reported"}
    ours = run_experiment(load("ml-1m-liked"), **fields, average="mean").curves
    ours = ours.set_index("calibration")
    expected = {
        "mrmc_genre": ([0.221, 0.410, 0.546], 0.025),
        "mrmc_popularity": ([0.184, 0.108, 0.064], 0.01),
        "mrr": ([0.221, 0.160, 0.131], 0.015),
        "ltc": ([0.086, 0.081, 0.048], 0.008),
    }
    for measure, (values, limit) in expected.items():
        rows = ours.loc[["Genres", "Personalized", "Popularity"], measure]
        np.testing.assert_allclose(rows, values, atol=limit, err_msg=measure)


@pytest.mark.parametrize("protocol", ["stated", "reported"])
def test_metrics_follow_their_definitions_from_the_exported_lists(parts, protocol):
    train, test = parts
    results = run_experiment(
        train, test=test, details=True, protocol=protocol, **QUICK, relevant_from=4
    )
    point = "calibration == 'Personalized' and tradeoff == 0.5"
    ours = results.runs.query(point).iloc[0]
    lists = results.lists().query(point).set_index("user").filter(like="item_").astype(str)
    raters = train.ratings["item"].value_counts()
    band = pd.Series(popularity_bands(raters), raters.index)
    liked = test.ratings.query("rating >= 4").groupby("user")["item"].agg(set)
    rows = []
    for user, own in train.ratings.groupby("user"):
        listed = lists.loc[user].tolist()
        p = np.bincount(band[own["item"]], own["rating"], 3) / own["rating"].sum()
        kls = [
            kullback_leibler(
                p, np.bincount(band[listed[:k]], range(1, k + 1), 3) / sum(range(k + 1))
            )
            for k in range(1, 10 if protocol == "reported" else 11)
        ]
        row = {"mrmc_popularity": sum(kls) / 10 / np.log2(100)}
        if user in liked:
            hits = [item in liked[user] for item in listed]
            precisions = [np.mean(hits[:k]) for k in range(1, 11)]
            row["mrr"] = 1 / (hits.index(True) + 1) if any(hits) else 0
            usual = np.dot(precisions, hits) / min(10, len(liked[user]))
            row["map"] = np.mean(precisions) if protocol == "reported" else usual
        diverse = (band[own["item"]] == 0).mean() < 0.5 and (band[own["item"]] == 2).mean() < 0.5
        if diverse:
            row |= {"listed": raters[listed].mean(), "profile": raters[own["item"]].mean()}
        rows.append(row)
    means = pd.DataFrame(rows).mean()
    for measure in ("mrmc_popularity", "mrr", "map"):
        assert ours[measure] == pytest.approx(means[measure])
    assert ours["delta_gap_diverse"] == pytest.approx(means["listed"] / means["profile"] - 1)
    assert ours["ltc"] == pytest.approx(band[band > 0].index.isin(lists.stack()).mean())


def test_personalized_takes_each_users_list_from_one_side_of_the_switch(parts):
    train, test = parts
    raters = train.ratings["item"].value_counts()
    is_head = train.ratings["item"].isin(raters.index[popularity_bands(raters) == 0])
    shares = is_head.groupby(train.ratings["user"]).mean()
    high = shares >= shares.mean()
    for protocol, sides in (
        ("stated", ("Popularity", "Genres")),
        ("reported", ("Genres", "Popularity")),
    ):
        lists = run_experiment(train, test=test, details=True, protocol=protocol, **QUICK).lists()
        lists = lists.query("tradeoff == 1").set_index(["calibration", "user"]).filter(like="item_")
        for users, side in zip((high, ~high), sides, strict=True):
            assert lists.loc["Personalized"][users].equals(lists.loc[side][users])


def test_marks_are_scipys_unpaired_tests(dataset):
    results = run_experiment(dataset, **QUICK, repeats=4)
    table = results.table.set_index("calibration")
    samples = results.runs.merge(results.table[["calibration", "tradeoff"]]).groupby("calibration")
    seen = set()
    for name in ("Personalized", "Popularity"):
        for measure in ("ltc", "f1", "mrr", "map"):
            words = []
            for baseline in ("CP", "Genres"):
                test = ttest_ind(*(samples.get_group(n)[measure] for n in (name, baseline)))
                words.append(
                    ["worse", "better"][int(test.statistic > 0)] if test.pvalue < 0.05 else "same"
                )
            assert table.loc[name, f"{measure}_marks"] == " ".join(words)
            seen |= set(words)
    assert len(seen) > 1
    assert list(results.table) == list(published.read("calibration"))[2:]


def test_a_row_takes_the_smallest_tradeoff_with_the_highest_coverage():
    curve = {"recommender": "a", "calibration": "b", "tradeoff": [0, 0.5, 1]}
    curves = pd.DataFrame(curve | {"ltc": [0.2, 0.3, 0.1 + 0.2]})
    assert at_best_coverage(curves)["tradeoff"].tolist() == [0.5]


def test_one_repeat_gives_no_marks_and_an_empty_segment_no_gap(invent_ratings):
    results = run_experiment(Dataset.from_frames(invent_ratings(per_user=40)), **QUICK, repeats=1)
    assert results.counts["blockbuster"].tolist() == [0]
    assert results.table[["delta_gap_blockbuster", "rmse"]].isna().all(axis=None)
    assert results.table["mrr_marks"].dropna().tolist() == ["untested untested"]


def test_without_genres_the_methods_that_need_none_still_run(dataset):
    results = run_experiment(Dataset.from_frames(dataset.ratings), **QUICK)
    assert results.left_out == ("Genres", "Personalized")
    assert results.table["calibration"].tolist() == ["Uncalibrated", "CP", "Popularity"]
    assert results.table["f1"].isna().all()
    assert results.table["mrmc_popularity"].notna().all()


def test_a_user_with_three_items_left_gets_a_list_of_three(dataset):
    items = dataset.ratings["item"].unique()
    greedy = pd.DataFrame({"user": "greedy", "item": items[3:], "rating": 4.0})
    train = Dataset.from_frames(pd.concat([dataset.ratings, greedy]), dataset.genres)
    test = Dataset.from_frames(pd.DataFrame({"user": "greedy", "item": items[:3], "rating": 5.0}))
    results = run_experiment(train, test=test, details=True, **QUICK)
    lists = results.lists().query("user == 'greedy'").filter(like="item_")
    assert (lists.count(axis=1) == 3).all()
    assert (results.runs[["mrr", "map"]] == 1).all(axis=None)
    own = results.per_user().query("user == 'greedy'")
    assert own[["mrmc_genre", "mrmc_popularity"]].stack().between(0, 1).all()


class Rising:
    """Predicts above the top of the scale, and higher for each later item."""

    predicts_ratings = True

    def fit(self, ratings):
        self.items = sorted(ratings["item"].unique())

    def score(self, users):
        return pd.DataFrame([6 + np.arange(len(self.items))] * len(users), users, self.items)


@pytest.mark.parametrize(("protocol", "in_order"), [("standard", True), ("reported", False)])
def test_only_standard_ranks_by_unclipped_scores(dataset, protocol, in_order):
    fields = {"recommenders": [Rising], "tradeoffs": [0], "repeats": 1, "protocol": protocol}
    first = run_experiment(dataset, details=True, **fields).lists().filter(like="item_").iloc[0]
    assert (first.tolist() == sorted(first, reverse=True)) == in_order


def test_clicks_stop_the_rating_predictors_but_not_ease(dataset):
    clicks = Dataset.from_frames(dataset.ratings.assign(rating=1), dataset.genres)
    with pytest.raises(PopbiasError, match="clicks"):
        run_experiment(clicks)
    assert run_experiment(clicks, recommenders=["EASE"], repeats=1).table["mrr"].gt(0).all()


def test_scores_from_elsewhere_equal_the_same_model_in_any_unit(parts):
    train, test = parts
    wide = EASE().fit(train.ratings).score(train.ratings["user"].unique())
    scores = (1000 * wide - 7).stack().reset_index(name="score")
    fields = {"recommenders": ["EASE"], "tradeoffs": [0, 0.3]}
    runs = run_experiment(train, test=test, scores={"mine": scores}, **fields).runs
    ease, mine = (
        rows.iloc[:, 1:].reset_index(drop=True) for _, rows in runs.groupby("recommender")
    )
    pd.testing.assert_frame_equal(ease, mine)


def test_a_split_that_leaks_is_refused(dataset, parts):
    with pytest.raises(PopbiasError, match="in both the training and the test"):
        run_experiment(dataset, test=parts[1])


def test_own_divergences_and_rerankers_run_beside_the_papers(dataset):
    def my_kl(p, q):
        p, q = p[p > 0], q[p > 0]
        return np.sum(p * np.log2(p / (0.99 * q + 0.01 * p)))

    def rare_first(scores, popularity, tradeoff):
        return (1 - tradeoff) * scores - tradeoff * popularity

    runs = run_experiment(dataset, **QUICK, calibrations=["Popularity", my_kl, rare_first]).curves
    runs = runs.set_index(["calibration", "tradeoff"]).drop(columns="recommender")
    pd.testing.assert_frame_equal(runs.loc["my_kl"], runs.loc["Popularity"])
    assert runs.loc["rare_first", 0].equals(runs.loc["Popularity", 0])
    assert runs.loc[("rare_first", 1), "delta_gap_diverse"] < -0.5


@pytest.mark.parametrize("method", ["Genres", "CP", "Personalized", "Joint"])
def test_calibrate_reorders_a_models_unrated_items(dataset, method):
    scores = SVDpp(random_state=0).fit(dataset.ratings).score(["u3", "u4"])
    plain, calibrated = (
        calibrate(scores, dataset.ratings, method, tradeoff, genres=dataset.genres, top_n=5)
        for tradeoff in (0, 0.9)
    )
    unrated = scores.loc["u3"].drop(dataset.ratings.query("user == 'u3'")["item"])
    assert plain.query("user == 'u3'")["item"].tolist() == unrated.nlargest(5).index.tolist()
    assert calibrated["rank"].tolist() == [1, 2, 3, 4, 5] * 2
    assert calibrated.merge(dataset.ratings).empty
    assert not calibrated.equals(plain)


def test_as_few_candidates_as_places_leave_only_the_order_to_change(dataset):
    curves = run_experiment(dataset, **QUICK, candidates=3, top_n=3).curves
    assert curves["ltc"].nunique() == 1
    assert curves["mrmc_genre"].nunique() > 1


def test_a_recommender_needs_fit_and_score(dataset):
    with pytest.raises(PopbiasError, match="len needs the methods"):
        run_experiment(dataset, recommenders=[len])
