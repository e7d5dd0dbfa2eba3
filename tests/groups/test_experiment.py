from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from popbias import groups
from popbias.data import Dataset, load
from popbias.data.matrix import RatingMatrix
from popbias.errors import PopbiasError
from popbias.groups.rated_items import Gains
from popbias.settings import GroupSettings

run_experiment = partial(groups.run_experiment, evaluation="rated items")


@pytest.fixture(scope="module")
def dataset(invent_ratings):
    return Dataset.from_frames(invent_ratings())


@pytest.fixture(scope="module")
def results(dataset):
    return run_experiment(dataset, group_sizes=[4, 12])


def test_metrics_follow_the_equations_from_the_exported_lists(dataset, results):
    """Eqs. 8 to 12 written out again in pandas, for each group's Pure-AU list."""
    keys = ["fold", "group_size", "group"]
    ratings = dataset.ratings.pivot(index="user", columns="item", values="rating")
    settings = GroupSettings(evaluation="rated items")
    judge = Gains.fit(dataset, settings, RatingMatrix.of(dataset.ratings))
    predicted = (judge.user_factors @ judge.item_factors.T).clip(1, 5)
    gains = ratings.fillna(pd.DataFrame(predicted, ratings.index, ratings.columns))
    everything = run_experiment(dataset, group_sizes=[60], top_n=80).lists()
    rows = (
        results.lists().merge(results.per_group()).query("aggregation == 'AU' and method == 'Pure'")
    )
    members = results.members.groupby(keys)["user"].agg(list)

    def dcg(values):
        return values[0] + sum(v / np.log2(n) for n, v in enumerate(values[1:], start=2))

    for _, row in rows.dropna(subset="ndcg").iloc[::5].iterrows():
        fold = everything.query("fold == @row.fold").iloc[0].filter(like="item_").dropna().tolist()
        users, listed = members[tuple(row[keys])], row.filter(like="item_").dropna().tolist()
        own = ratings.loc[users, fold]
        assert own[listed].sum().tolist() == own.sum().nlargest(len(listed)).tolist()
        popularity = own.notna().mean()
        profile = np.mean(
            [popularity[r.notna()].mean() for _, r in own.iterrows() if r.notna().any()]
        )
        assert row["delta_gap"] == pytest.approx(popularity[listed].mean() / profile - 1)
        ndcgs = [
            dcg(gains.loc[user, listed].tolist()) / dcg(gains.loc[user, fold].nlargest(5).tolist())
            for user in users
        ]
        assert row["ndcg"] == pytest.approx(np.mean(ndcgs))


def test_marks_are_scipys_one_tailed_paired_tests(results):
    by_group = results.per_group()
    for (aggregation, size), cells in results.table.groupby(["aggregation", "group_size"]):
        rows = by_group[(by_group["aggregation"] == aggregation) & (by_group["group_size"] == size)]
        cells = cells.set_index("method")
        for measure, best in (("delta_gap", "idxmin"), ("ndcg", "idxmax")):
            wide = rows.pivot(index=["fold", "group"], columns="method", values=measure)
            var = cells[measure].filter(like="AdaptedVaR").agg(best)
            for rival, column in (("Pure", "pure"), (var, "var")):
                pairs = wide[["ERP-Mul", rival]].dropna().to_numpy().T
                expected = ttest_rel(*pairs, alternative="less").pvalue < 0.05
                assert cells.loc["ERP-Mul", f"{measure}_below_{column}"] == expected
    assert 0 < results.table["delta_gap_marked"].mean() < 1


@pytest.mark.parametrize("protocol", ["stated", "reported"])
@pytest.mark.parametrize("name", ["ml-100k", "ciao"])
def test_every_mark_agrees_with_the_cells_beside_it(real_data, name, protocol):
    real_data(name)
    table = run_experiment(load(name), protocol=protocol, clustered_rows="predictions").table
    rivals = [table["aggregation"], table["group_size"]]
    for measure, best in (("delta_gap", "min"), ("ndcg", "max")):
        for rival, prefix in (("pure", "Pure"), ("var", "AdaptedVaR")):
            own = table[measure].where(table["method"].str.startswith(prefix))
            marked = table[f"{measure}_below_{rival}"] == 1
            assert marked.any()
            assert (table[measure] < own.groupby(rivals).transform(best))[marked].all()


def test_groups_without_a_list_are_counted_and_left_out(dataset):
    results = run_experiment(dataset, group_sizes=[4], lone_items="left out")
    cell = results.table.query("method == 'AdaptedVaR-0.50' and group_size == 4").iloc[0]
    rows = results.per_group().query(
        "aggregation == @cell.aggregation and method == @cell.method and group_size == 4"
    )
    assert cell["groups_without_list"] == rows["ndcg"].isna().sum() > 0
    assert cell["ndcg"] == pytest.approx(rows["ndcg"].mean())
    assert cell["ndcg_std"] == pytest.approx(rows["ndcg"].std())


def test_reported_scores_erp_mul_in_a_group_of_one_as_an_empty_list(dataset):
    for protocol, expected in (("reported", {-1}), ("standard", {0})):
        rows = run_experiment(dataset, protocol=protocol, group_sizes=[2]).per_group().dropna()
        assert set(rows.query("members == 1 and method == 'ERP-Mul'")["delta_gap"]) == expected


def test_stated_ndcg_judges_only_the_order(dataset, results):
    stated = run_experiment(dataset, protocol="stated", group_sizes=[12]).table["ndcg"]
    assert results.table["ndcg"].mean() < 0.95 < stated.mean() <= 1


def test_adapted_var_keeps_items_with_one_rater_unless_stated(dataset, results):
    def lengths(results, method):
        lists = results.lists().query("method == @method")
        return lists.filter(like="item_").notna().sum(axis=1).to_numpy()

    assert (lengths(results, "AdaptedVaR-0.75") == lengths(results, "Pure")).all()
    stated = run_experiment(dataset, protocol="stated", group_sizes=[4])
    assert (lengths(stated, "AdaptedVaR-0.75") < lengths(stated, "Pure")).any()


@pytest.mark.parametrize("evaluation", ["rated items", "held-out"])
@pytest.mark.parametrize("unit", [20, 0.2])
def test_the_unit_of_the_scale_does_not_matter(dataset, evaluation, unit):
    ratings = dataset.ratings.assign(rating=(unit * dataset.ratings["rating"]).round(9))
    tables = [
        run_experiment(data, group_sizes=[4, 12], evaluation=evaluation).table
        for data in (dataset, Dataset.from_frames(ratings, scale=(unit, 5 * unit)))
    ]
    pd.testing.assert_frame_equal(*tables)


def test_a_scale_below_zero_is_shifted(dataset):
    tables = [
        run_experiment(
            Dataset.from_frames(dataset.ratings.assign(rating=dataset.ratings["rating"] - shift)),
            group_sizes=[12],
        ).table
        for shift in (1, 3)
    ]
    pd.testing.assert_frame_equal(*tables)


def test_real_groups_are_used_unless_sizes_are_given(dataset):
    homes = pd.DataFrame({"group": ["a", "a", "b", "b"], "user": ["u1", "u2", "u2", "u3"]})
    real = Dataset.from_frames(dataset.ratings, groups=homes)
    results = run_experiment(real)
    assert results.table["group_size"].isna().all()
    assert results.members.query("fold == 0")[["group", "user"]].equals(homes)
    assert set(run_experiment(real, group_sizes=[6]).table["group_size"]) == {6}


def test_own_functions_run_beside_the_papers(dataset):
    def Sum(ratings):
        ratings[np.isnan(ratings)] = 0
        return ratings.sum(axis=0)

    def keep(group_ratings, raters, alpha):
        return group_ratings

    table = run_experiment(
        dataset, group_sizes=[12], aggregations=[Sum, "AU"], rerankers=[keep], alphas=[0.125]
    ).table
    assert table["method"].tolist() == ["Pure", "keep-0.125"] * 2
    assert table["aggregation"].tolist() == ["Sum", "Sum", "AU", "AU"]
    assert table["ndcg"].nunique() == 1


def test_an_aggregation_can_return_its_own_list(dataset):
    def by_sum(ratings, top_n):
        return groups.Ranking(np.argsort(-np.nansum(ratings, axis=0), kind="stable")[:top_n])

    results = run_experiment(dataset, group_sizes=[12], aggregations=[by_sum, "AU"], top_n=3)
    own, summed = results.item_positions[:, :6], results.item_positions[:, 6:]
    assert (own[:, 0] == summed[:, 0]).all()
    assert (np.sort(own) == np.sort(own[:, :1])).all()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"group_sizes": [5000]}, "from 1 to 60"),
        ({"group_sizes": [5], "folds": 90}, "from 2 to 80"),
        ({"group_sizes": [5], "scale": [1, 4]}, "run from 1 to 5"),
        ({"group_sizes": [5], "aggregations": [np.nansum]}, "one number for each"),
        ({"aggregations": [lambda ratings: groups.Ranking([0, 0])]}, "different column numbers"),
        ({"aggregations": [lambda ratings: groups.Ranking([-1])]}, "different column numbers"),
        ({"aggregations": [lambda ratings: groups.Ranking([0.5])]}, "different column numbers"),
        ({"evaluation": "held-out", "scale": [1, 10]}, "No rating can be a hit"),
        ({"folds": 1}, "from 2 to 100"),
        ({"recommender": "EASE"}, "recommender has no effect"),
        ({"measures": ["mrr"]}, "mrr cannot be measured"),
        ({"measures": ["mrmc_genre"]}, "without genres"),
        ({"evaluation": "held-out", "gain": "prediction"}, "gain has no effect"),
        ({"rerankers": [lambda ratings: ratings]}, r"must take \(group_ratings, raters\)"),
    ],
)
def test_what_does_not_fit_is_refused(dataset, fields, message):
    with pytest.raises(PopbiasError, match=message):
        run_experiment(dataset, **fields)


def test_clicks_are_refused(dataset):
    with pytest.raises(PopbiasError, match="real ratings, not clicks"):
        run_experiment(Dataset.from_frames(dataset.ratings.assign(rating=1)))
