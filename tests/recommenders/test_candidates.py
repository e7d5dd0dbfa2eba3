"""Each user's best unrated items, from our models, a user's own, or a table of scores."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from popbias.errors import PopbiasError
from popbias.recommenders import Candidates, SlopeOne, build, candidates, top_candidates


class Fixed:
    """A user's own recommender, with no base class."""

    def __init__(self, scores):
        self.scores = scores

    def score(self, users):
        return self.scores.loc[users]


def constant(train, value):
    return pd.DataFrame(value, train["user"].unique(), train["item"].unique(), dtype=float)


def long_table(scores):
    return scores.rename_axis(index="user", columns="item").stack().rename("score").reset_index()


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())


@pytest.fixture(scope="module")
def train(invent_ratings):
    return invent_ratings(50, 150, 30)


@pytest.mark.parametrize("name", ["SVD++", "NMF", "ItemKNN", "SlopeOne", "EASE", "MostPopular"])
@pytest.mark.parametrize(("size", "clip"), [(1, None), (20, None), (21, (3.4, 4.0))])
def test_candidates_are_the_best_unrated_items(name, size, clip, train):
    model = build(name, seed=0).fit(train)
    found = top_candidates(model, train, size=size, clip=clip)
    assert found.users.tolist() == sorted(set(train["user"]))
    assert found.items.tolist() == sorted(set(train["item"]))
    assert (found.codes.dtype, found.scores.dtype) == (np.int32, np.float64)

    scores = model.score(found.users)[found.items].clip(*clip or ())
    unrated = np.where(pd.crosstab(train["user"], train["item"]) == 0, scores, -np.inf)
    np.testing.assert_allclose(found.scores, -np.sort(-unrated)[:, :size], rtol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(unrated, found.codes, 1), found.scores, rtol=1e-9)
    assert all(len(set(row)) == size for row in found.codes)
    assert (np.diff(found.scores) <= 0).all()
    assert_same(found, top_candidates(Fixed(scores), train, size=size))
    assert_same(found, Candidates.from_frame(long_table(scores), train, size=size))


def test_a_user_with_three_items_left_gets_three():
    train = pd.DataFrame({"user": list("aaaaab"), "item": list("vwxyzv"), "rating": range(6)})
    train.loc[6] = ["b", "w", 1]
    found = top_candidates(SlopeOne().fit(train), train, size=10)
    assert found.codes.tolist() == [[-1] * 10, [4, 3, 2] + [-1] * 7]
    assert (np.isnan(found.scores) == (found.codes < 0)).all()
    listed = found.to_frame()
    assert listed.columns.tolist() == ["user", "item", "score", "rank"]
    assert listed[["item", "rank"]].to_numpy().tolist() == [["z", 1], ["y", 2], ["x", 3]]


def test_twelve_items_above_the_scale_keep_their_order_unless_clipped(train):
    scores = constant(train, 3)
    twelve = [item for item in scores if item not in set(train["item"][train["user"] == "u0"])][:12]
    scores[twelve] = np.linspace(6, 5.1, 12)
    unclipped, clipped = (
        top_candidates(Fixed(scores), train, size=12, clip=clip).to_frame().query("user == 'u0'")
        for clip in (None, (1, 5))
    )
    assert unclipped["item"].tolist() == twelve
    assert clipped["item"].tolist() != twelve
    assert set(clipped["item"]) == set(twelve)
    assert (clipped["score"] == 5).all()


def test_ties_favour_no_item_and_no_pair_of_items():
    items = 41
    train = pd.DataFrame(
        {"user": [*range(20_000), *[0] * 40], "item": [*[40] * 20_000, *range(40)]}
    )
    codes = top_candidates(Fixed(constant(train, 5)), train, size=2, ties_per_user=True).codes[1:]
    assert chisquare(np.bincount(codes[:, 0])).pvalue > 0.001
    pairs = np.bincount(codes[:, 0] * items + codes[:, 1], minlength=items**2)
    possible = pairs.reshape(items, items)[:40, :40][~np.eye(40, dtype=bool)]
    assert chisquare(possible).pvalue > 0.001


def test_users_share_one_order_of_ties_that_is_not_the_order_of_ids():
    train = pd.DataFrame({"user": [*range(50), *[0] * 40], "item": [*[40] * 50, *range(40)]})
    codes = top_candidates(Fixed(constant(train, 5)), train, size=40).codes[1:]
    assert (codes == codes[0]).all()
    assert abs(np.corrcoef(codes[0], np.arange(40))[0, 1]) < 0.5


def test_ties_depend_on_the_seed_alone(train, monkeypatch):
    scores = constant(train, 4)
    expected = top_candidates(Fixed(scores), train, size=10, seed=3)
    assert (
        top_candidates(Fixed(scores), train, size=10, seed=4).codes != expected.codes
    ).mean() > 0.9

    noise = np.random.default_rng(0).integers(-4, 5, scores.shape) * np.finfo(float).eps
    reordered = Fixed((scores * (1 + noise)).iloc[::-1, ::-1])
    monkeypatch.setattr(candidates, "BLOCK_CELLS", 1)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(top_candidates, reordered, train[::-1], size=10, seed=3) for _ in "ab"]
    for run in runs:
        assert_same(run.result(), expected)
        assert (np.diff(run.result().scores) <= 0).all()


@pytest.mark.parametrize("unit", [1e-200, -1e-9, 1, -1e200])
def test_the_unit_of_the_scores_does_not_matter(unit, train):
    scores = constant(train, 0)
    scores[:] = np.random.default_rng(0).normal(size=scores.shape)
    np.testing.assert_array_equal(
        top_candidates(Fixed(scores * unit), train).codes,
        top_candidates(Fixed(scores * np.sign(unit)), train).codes,
    )


def test_scores_are_asked_for_in_blocks(train, monkeypatch):
    asked = []

    class Watched(SlopeOne):
        def score(self, users):
            asked.append(len(users))
            return super().score(users)

    monkeypatch.setattr(candidates, "BLOCK_CELLS", 40 * train["item"].nunique())
    top_candidates(Watched().fit(train), train)
    assert asked == [40, 10]


@pytest.mark.parametrize("clip", [None, (1, 5)])
def test_only_training_items_with_a_score_are_candidates(clip, train):
    scores = constant(train, 1)[["i90", "i50", "i60", "i70"]].assign(unknown=9)
    scores[["i60", "i70"]] = [np.nan, -np.inf]
    found = top_candidates(Fixed(scores), train, clip=clip).to_frame()
    assert set(found["item"]) == {"i50", "i90"}


def test_a_table_of_scores_loses_rated_pairs_and_strangers():
    train = pd.DataFrame({"user": ["a", "b", "c"], "item": ["x", "y", "z"]})
    rows = [("a", "x", 9), ("a", "y", 7), ("a", "z", 2), ("a", "w", 9), ("d", "x", 9)]
    rows += [("b", "x", None), ("a", "y", 1)]
    found = Candidates.from_frame(pd.DataFrame(rows, columns=["user", "item", "score"]), train)
    assert found.users.tolist() == ["a", "b", "c"]
    assert found.to_frame().to_numpy().tolist() == [["a", "z", 2, 1], ["a", "y", 1, 2]]


def test_categorical_ids_give_the_same_candidates(train):
    coded = train.astype({"user": "category", "item": "category"})
    assert_same(*(top_candidates(SlopeOne().fit(rows), rows) for rows in (train, coded)))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda scores: scores.to_numpy(), r"Own.score\(users\) returned ndarray"),
        (lambda scores: None, "returned NoneType"),
        (lambda scores: scores.reset_index(drop=True), "no row for user 'u0'"),
        (lambda scores: scores.T.reset_index(drop=True).T, "No item id in the scores"),
        (lambda scores: scores.iloc[:, [0, 0]], "repeats a user or an item"),
        (lambda scores: scores.assign(i0="good"), "must return numbers"),
        (lambda scores: scores * np.inf, "infinite"),
    ],
)
def test_a_wrong_answer_from_a_users_model_is_explained(spoil, message, train):
    class Own:
        def score(self, users):
            return spoil(constant(train, 1).loc[users])

    with pytest.raises(PopbiasError, match=message):
        top_candidates(Own(), train)


@pytest.mark.parametrize("options", [{"size": 0}, {"seed": -1}, {"clip": (5, 1)}])
def test_bad_options_are_refused(options, train):
    with pytest.raises(PopbiasError, match=f"{next(iter(options))} must be"):
        top_candidates(Fixed(constant(train, 1)), train, **options)
