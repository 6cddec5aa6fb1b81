"""Intervals are checked by simulation, and against scipy's own routines."""

import numpy as np
import pytest
from scipy import stats as scipy_stats

from playglass import stats

TRIALS = 2000
NEAR_95 = pytest.approx(0.95, abs=0.017)  # 3.5 standard errors at 2,000 trials


def coverage(truth, estimate):
    rng = np.random.default_rng(0)
    return np.mean([(e := estimate(rng)).low <= truth <= e.high for _ in range(TRIALS)])


@pytest.mark.parametrize("count", [2, 5, 30])
def test_the_t_interval_covers_even_with_few_seeds(count):
    assert coverage(7, lambda rng: stats.mean_interval(rng.normal(7, 3, count))) == NEAR_95


def test_a_rate_a_minute_is_covered_although_short_lives_score_faster():
    def estimate(rng):
        minutes = rng.uniform(0.1, 2, 40)
        points = 100 + 300 * minutes + rng.normal(0, 30, 40)
        return stats.mean_interval(stats.ratio_samples(points, minutes))

    assert coverage(300 + 100 / 1.05, estimate) == NEAR_95


@pytest.mark.parametrize(("count", "rate"), [(20, 0.5), (20, 0.9), (100, 0.03), (1000, 0.99)])
def test_wilsons_interval_covers(count, rate):
    covering = [
        wins
        for wins in range(count + 1)
        if (e := stats.rate_interval(np.arange(count) < wins)).low <= rate <= e.high
    ]
    assert 0.93 < scipy_stats.binom.pmf(covering, count, rate).sum() < 0.98


def test_differences_cover():
    def paired(rng):
        luck = rng.normal(0, 10, 5)
        return stats.difference(luck + rng.normal(2, 1, 5), luck + rng.normal(0, 1, 5), paired=True)

    def unpaired(rng):
        return stats.difference(rng.normal(2, 5, 6), rng.normal(0, 1, 9), paired=False)

    assert (coverage(2, paired), coverage(2, unpaired)) == (NEAR_95, NEAR_95)


def test_a_difference_of_rates_matches_newcombes_worked_example():
    gap = stats.rate_difference(1.0 * (np.arange(70) < 56), 1.0 * (np.arange(80) < 48))
    assert gap == pytest.approx((0.2, 0.0428, 0.3422), abs=1e-4)
    assert stats.verdict(stats.rate_difference(np.ones(2), np.zeros(2)), True) == "cannot tell"


def test_the_iqm_and_the_odds_of_improvement_cover():
    def odds(rng):
        return stats.improvement(rng.normal(0.5, 1, 30), rng.normal(0, 1, 30))

    assert coverage(0, lambda rng: stats.iqm_interval(rng.standard_t(3, 20))) == NEAR_95
    assert coverage(scipy_stats.norm.cdf(0.5 / 2**0.5), odds) == NEAR_95


def test_the_estimates_equal_scipys():
    a, b = np.random.default_rng(1).integers(10, size=(2, 14)).astype(float)
    welch = scipy_stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert stats.difference(a, b, paired=False)[1:] == pytest.approx(welch)
    assert stats.difference(a, b, paired=True)[1:] == pytest.approx(
        scipy_stats.ttest_rel(a, b).confidence_interval()
    )
    assert stats.iqm_interval(a).mean == pytest.approx(scipy_stats.trim_mean(a, 0.25))
    assert stats.improvement(a, b).mean == pytest.approx(
        scipy_stats.mannwhitneyu(a, b).statistic / 14**2
    )


def test_few_samples_are_all_shown_and_one_gives_no_interval():
    assert stats.describe(np.array([1.0, 5, 3])) == {"median": 3, "std": 2, "values": [1, 5, 3]}
    assert "iqm" in stats.describe(np.arange(10.0))
    assert stats.mean_interval([4]).as_json() == {"mean": 4, "low": None, "high": None}
    for paired in (True, False):
        assert (
            stats.verdict(stats.difference(np.array([9.0]), np.array([1.0]), paired), True)
            == "cannot tell"
        )


def test_all_wins_against_all_losses_is_better_only_where_fishers_exact_test_agrees():
    for wins, losses in [(n, n) for n in range(1, 9)] + [(3, 4), (5, 3)]:
        verdict = stats.verdict(stats.rate_difference(np.ones(wins), np.zeros(losses)), True)
        one_sided = scipy_stats.fisher_exact([[wins, 0], [0, losses]], "greater").pvalue
        assert (verdict == "better") == (one_sided < 0.025)


def test_a_difference_from_two_intervals_covers():
    def estimate(rng):
        samples = rng.normal(2, 5, 30), rng.normal(0, 1, 20)
        return stats.independent_difference(*map(stats.mean_interval, samples))

    assert coverage(2, estimate) == NEAR_95
