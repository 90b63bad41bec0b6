"""What the chapters on the model and the reproduction compute for themselves."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rmcore as rm
from studies import sweep_claims as claims
from studies import worked_example as example


def means(**levels):
    """A sweep in which all measures fall from a smoother's first level to its second."""
    rows = [
        (kind.name, parameter, *[value] * 4)
        for kind, ends in zip(rm.PAPER_SMOOTHERS, levels.values(), strict=True)
        for parameter, value in zip(kind.grid, np.linspace(*ends, len(kind.grid)), strict=True)
    ]
    return pd.DataFrame(rows, columns=["smoothing", "parameter", *claims.HEADINGS])


AS_THE_PAPER_SAYS = means(additive=(1, 0.98), ad=(0.9, 0.8), jm=(0.7, 0.2), dp=(0.6, 0.3))


def test_every_claim_can_hold():
    assert set(claims.verdicts(AS_THE_PAPER_SAYS).values()) == {"holds"}


def test_every_claim_can_fail():
    reverse = claims.verdicts(means(additive=(0.2, 0.5), ad=(0.3, 0.6), jm=(1, 1), dp=(0.9, 0.9)))
    flat = claims.verdicts(means(additive=(1, 1), ad=(1, 1), jm=(1, 1), dp=(1, 1)))
    assert reverse.pop("matters") == "holds"
    assert {flat["matters"], *reverse.values()} == {"fails"}


def test_one_lost_measure_makes_a_claim_hold_in_part():
    table = AS_THE_PAPER_SAYS.copy()
    table.loc[table.smoothing == "dirichlet", "gini"] = 2
    assert claims.verdicts(table)["best"] == "holds in part"
    assert claims.lead(table)[["ndcg", "gini"]].tolist() == pytest.approx([1 / 0.9 - 1, -0.5])


def test_only_claims_that_turn_on_the_margin_are_listed():
    table = claims.margin_matters(AS_THE_PAPER_SAYS, [0.01, 0.05])
    assert table.to_dict("index") == {7: {"Margin 1%": "fails", "Margin 5%": "holds"}}


def test_accuracy_is_tested_at_the_best_setting_with_each_user_once():
    def folds(first, second):
        scores = [pd.Series(first, ["a", "b"]), pd.Series(second, ["b", "c"])]
        return [rm.Quality(each.rename_axis("user").to_frame("ndcg"), None) for each in scores]

    results = {kind(1): folds([0.1, 0.2], [0.4, 0.1]) for kind in rm.PAPER_SMOOTHERS}
    results = {rm.Additive(0.1): folds([0.5, 0.9], [0.5, 0.6])} | results
    test = claims.accuracy_tests(rm.Sweep(results)).loc["dirichlet"]
    assert test.n == 3
    assert test.p == pytest.approx(3 * stats.ttest_rel([0.5, 0.7, 0.6], [0.1, 0.3, 0.1]).pvalue)


@pytest.mark.parametrize("kind", [rm.AbsoluteDiscounting, rm.JelinekMercer, rm.Dirichlet])
def test_the_exact_delta_is_the_models(kind):
    delta, scores = example.exact_delta(kind), example.model_scores(kind(0.9))
    exact = float(delta.subs(*delta.free_symbols, 0.9))
    assert exact == pytest.approx(scores[example.RARE] - scores[example.POPULAR])


@pytest.mark.parametrize(("smoother", "sign"), [(rm.Dirichlet(5), -1), (rm.Additive(1), 0)])
def test_the_example_has_one_pair_of_twins(smoother, sign):
    ratings = example.as_ratings(example.TABLE)
    pairs = example.twins(rm.RM2(smoother, 2).fit(ratings), ratings, np.array(["u"]))
    assert pairs[["sign", "unseen"]].to_numpy().tolist() == [[sign, False]]
