"""Our k-means against scikit-learn's."""

import numpy as np
import pytest
from sklearn.cluster import KMeans, kmeans_plusplus

from popbias.groups import kmeans


@pytest.mark.parametrize("greedy", [False, True])
@pytest.mark.parametrize("shape", [(900, 6, 300), (3000, 22, 200), (200, 300, 20), (7, 2, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_the_clusters_are_scikit_learns(seed, shape, greedy, monkeypatch):
    monkeypatch.setattr(kmeans, "_CELLS_AT_ONCE", 5000)
    *size, count = shape
    rows = 3 + np.random.default_rng(seed).standard_t(5, size)
    trials = None if greedy else 1
    centres, _ = kmeans_plusplus(rows, count, random_state=seed, n_local_trials=trials)
    expected = KMeans(count, init=centres, n_init=1).fit_predict(rows)
    np.testing.assert_array_equal(kmeans.k_means(rows, count, seed, greedy), expected)


def test_an_empty_cluster_is_refilled_as_in_scikit_learn(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(60, 3))
    start = [0, 1, 2, 2]
    monkeypatch.setattr(kmeans, "_spread_out", lambda *_: start)
    expected = KMeans(4, init=rows[start], n_init=1).fit_predict(rows)
    assert len(set(expected)) == 4
    np.testing.assert_array_equal(kmeans.k_means(rows, 4, seed=0), expected)


def test_identical_rows_stay_together():
    kinds = np.arange(120) % 3
    labels = kmeans.k_means(np.random.default_rng(0).normal(size=(3, 5))[kinds], 60, seed=0)
    assert len(set(labels)) == len(set(zip(kinds, labels, strict=True))) == 3
