import numpy as np
import pytest
from scipy import stats

from agentkit.experiments import statistics
from agentkit.experiments.comparisons import compare


def paired(wins, losses, both=0, neither=0):
    baseline = [0] * wins + [1] * (losses + both) + [0] * neither
    variant = [1] * wins + [0] * losses + [1] * both + [0] * neither
    return np.array([baseline, variant], dtype=float)[:, :, None]


@pytest.mark.parametrize(("right", "rows"), [(0, 10), (10, 10), (1, 1), (7, 50), (813, 2000)])
def test_a_share_of_single_runs_has_wilsons_interval(right, rows):
    found = statistics.share((np.arange(rows) < right).astype(float), np.ones(rows))
    wanted = stats.binomtest(right, rows).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(wanted))


def test_identical_repeats_do_not_narrow_an_interval():
    once = (np.arange(20) < 8).astype(float)
    assert vars(statistics.share(once * 5, np.full(20, 5.0))) == pytest.approx(
        vars(statistics.share(once, np.ones(20)))
    )


def test_a_mean_has_students_interval_over_rows():
    values = np.random.default_rng(1).uniform(100, 200, (12, 3))
    found = statistics.mean(values.sum(axis=1), np.full(12, 3.0))
    wanted = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(wanted))


@pytest.mark.parametrize(("wins", "losses"), [(6, 0), (1, 9), (12, 5), (4, 4), (30_400, 29_600)])
def test_one_repeat_gives_mcnemars_exact_test(wins, losses):
    (found,) = compare("accuracy", "AB", paired(wins, losses, both=7, neither=3))
    assert found.p_value == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert found.difference == pytest.approx((wins - losses) / (wins + losses + 10))


@pytest.mark.parametrize("seed", range(5))
def test_repeats_give_the_exact_permutation_test(seed):
    totals = np.random.default_rng(seed).integers(-2, 5, 11).astype(float)
    wanted = stats.permutation_test((totals,), np.sum, permutation_type="samples")
    assert statistics.sign_flip_test(totals) == pytest.approx(wanted.pvalue)


def test_the_difference_has_bonett_and_prices_interval():
    (found,) = compare("accuracy", "AB", paired(12, 5, both=20, neither=13))
    up, down = 13 / 52, 6 / 52
    reach = stats.norm.ppf(0.975) * ((up + down - (up - down) ** 2) / 52) ** 0.5
    assert found.interval == pytest.approx((up - down - reach, up - down + reach))


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize(("variants", "rows", "repeats"), [(2, 50, 1), (2, 40, 8), (5, 60, 3)])
def test_equal_variants_are_rarely_called_different(variants, rows, repeats):
    """Each variant has its own easy and hard rows, so repeats are far from independent."""
    random, trials = np.random.default_rng(7), 1000
    alarms = missed_zero = missed_share = 0
    for _ in range(trials):
        chances = random.beta(0.5, 0.5, (variants, rows, 1))
        scores = (random.random((variants, rows, repeats)) < chances).astype(float)
        scores[random.random(scores.shape) < 0.05] = np.nan
        pairs = compare("accuracy", "ABCDE"[:variants], scores)
        alarms += any(pair.verdict in ("higher", "lower") for pair in pairs)
        missed_zero += not pairs[0].interval[0] <= 0 <= pairs[0].interval[1]
        share = statistics.share(np.nansum(scores[0], 1), np.isfinite(scores[0]).sum(1) * 1.0)
        missed_share += not share.low <= 0.5 <= share.high
    assert alarms / trials <= 0.055
    assert max(missed_zero, missed_share) / trials <= 0.07


@pytest.mark.parametrize(
    ("table", "opening"),
    [
        (paired(15, 1, 20), "“B” is more accurate than “A”: +38.9 points on 36 rows"),
        (paired(1, 15, 20), "“B” is less accurate than “A”"),
        (paired(4, 0), "Too few rows to tell"),
        (paired(0, 0, 10), "Too few rows to tell"),
        (paired(5, 6, 900), "“B” is about as accurate as “A”"),
    ],
)
def test_sentences(table, opening):
    assert compare("accuracy", "AB", table)[0].sentence.startswith(opening)


def test_an_outage_drops_its_pair():
    table = paired(3, 2, 5)
    table[0, :3] = np.nan
    (found,) = compare("accuracy", "AB", table)
    assert (found.rows, found.dropped, found.difference) == (7, 3, pytest.approx(-2 / 7))
    table[0] = np.nan
    assert compare("accuracy", "AB", table)[0].p_value is None
