import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rmcore.errors import InputError
from rmcore.experiments.significance import holm, paired_test


@pytest.mark.parametrize("n", [2, 5, 50, 1000])
def test_equal_to_scipy_whatever_the_order_and_type_of_the_ids(n):
    rng = np.random.default_rng(n)
    before = pd.Series(rng.random(n))
    after = before + rng.normal(0.02, 0.1, n)
    expected, changes = stats.ttest_rel(after, before), after - before
    test = paired_test(before, after[::-1].rename(index=str))
    assert test == pytest.approx(
        (
            n,
            changes.mean(),
            *expected.confidence_interval(),
            expected.statistic / n**0.5,
            expected.pvalue,
        )
    )


def test_systems_that_differ_only_by_rounding_are_the_same():
    scores = pd.Series(np.linspace(0, 1, 50))
    assert paired_test(scores, scores) == (50, 0, 0, 0, 0, 1)
    assert paired_test(scores, scores * (1 + 1e-15)) == (50, 0, 0, 0, 0, 1)


def test_a_constant_gain_is_certain_and_a_single_pair_is_no_evidence():
    scores = pd.Series([0.1, 0.2, 0.7])
    assert paired_test(scores, scores + 0.1).p == 0
    assert paired_test(scores[:1], scores[:1] + 0.1).p == 1


@pytest.mark.parametrize(
    ("after", "message"),
    [
        (pd.Series([1, 2], ["a", "c"]), "2 have only one, such as b"),
        (pd.Series([1, 2], ["a", "a"]), "two scores"),
        (pd.Series([1, np.nan], ["a", "b"]), "must be a number"),
    ],
)
def test_scores_that_cannot_be_paired_are_refused(after, message):
    with pytest.raises(InputError, match=message):
        paired_test(pd.Series([1, 2], ["a", "b"]), after)


def test_holm_steps_down_never_falls_and_stops_at_one():
    assert holm([0.04, 0.005, 0.6, 0.011, 0.01, 0.7]) == pytest.approx(
        [0.12, 0.03, 1, 0.05, 0.05, 1]
    )
    assert holm([]).size == 0
