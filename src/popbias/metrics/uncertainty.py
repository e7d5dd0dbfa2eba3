"""Significance tests, and intervals by the delete-a-block jackknife.

Users (or groups) are dealt at random into blocks, and every result is computed again with each
block left out. The spread of any function of those replicates gives its interval, also for
measures that are no mean over users, such as coverage.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

from popbias.compute import seeds

BLOCKS = 20
LEVEL = 0.05


class Test(NamedTuple):
    """A difference, its 95% interval, and the p-value of there being none."""

    value: float
    low: float
    high: float
    p: float


def deal_blocks(count: int, seed: int) -> NDArray[np.int64]:
    """A block for each of `count` users or groups, with the blocks as even as can be."""
    return seeds.generator(seed, "blocks").permutation(count) % BLOCKS


def jackknife_margin(replicates: ArrayLike) -> float:
    """Half the width of the 95% interval, from the estimates with each block left out."""
    replicates = np.asarray(replicates, dtype=float)
    return float(jackknife_test([0, *replicates[~np.isnan(replicates)]]).high)


def paired_test(differences: ArrayLike) -> Test:
    """Student's two-sided test that users' differences have a mean of 0. NaNs take no part."""
    differences = np.asarray(differences, dtype=float)
    differences = differences[~np.isnan(differences)]
    count = len(differences)
    error = differences.std(ddof=1) / np.sqrt(count) if count > 1 else np.nan
    return _two_sided(differences.mean() if count else np.nan, error, count - 1)


def jackknife_test(estimate: ArrayLike) -> Test:
    """The same for any difference, from its value and then those with each block left out."""
    value, *replicates = np.asarray(estimate, dtype=float)
    freedom = len(replicates) - 1
    error = np.sqrt(freedom * np.var(replicates)) if freedom > 0 else np.nan
    return _two_sided(value, error, freedom)


def _two_sided(value: float, error: float, freedom: int) -> Test:
    margin = stdtrit(freedom, 1 - LEVEL / 2) * error
    if np.isnan(margin):
        return Test(value, np.nan, np.nan, np.nan)
    p = 2 * float(stdtr(freedom, -abs(value) / error)) if error > 0 else 0.0
    # Rounding noise between equal results is no evidence, however small its spread.
    return Test(value, value - margin, value + margin, 1.0 if abs(value) < 1e-12 else p)


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's correction: the k-th lowest of n is multiplied by n − k + 1, and none overtakes."""
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values)  # NaNs come last, and stay NaN.
    factors = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    return np.minimum(np.maximum.accumulate(p_values[order] * factors), 1)[np.argsort(order)]


def mean_margin(values: ArrayLike) -> float:
    """Half the width of the 95% interval of a mean over independent repeats."""
    test = paired_test(values)
    return test.high - test.value


def significantly_lower(sample: ArrayLike, baseline: ArrayLike) -> bool:
    """A one-tailed paired t-test. A pair with a missing value takes no part."""
    test = paired_test(np.subtract(sample, baseline, dtype=float))
    return bool(test.value < 0 and test.p / 2 < LEVEL)


def significant_sign(sample: ArrayLike, baseline: ArrayLike) -> int | None:
    """A two-sided unpaired Student's t-test: 1 if `sample` is higher, −1 if lower, else 0.

    It is None if either side has fewer than two values.
    """
    first, second = (np.asarray(side, dtype=float) for side in (sample, baseline))
    first, second = first[~np.isnan(first)], second[~np.isnan(second)]
    if min(len(first), len(second)) < 2:
        return None
    freedom = len(first) + len(second) - 2
    pooled = (len(first) * first.var() + len(second) * second.var()) / freedom
    error = np.sqrt(pooled * (1 / len(first) + 1 / len(second)))
    test = _two_sided(first.mean() - second.mean(), error, freedom)
    return int(np.sign(test.value)) if test.p < LEVEL else 0
