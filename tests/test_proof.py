"""The signs that SymPy proves are the signs that the running model shows."""

import numpy as np
import pytest
import sympy as sp
from literal import ratings_of

import rmcore as rm

ALPHA = sp.Symbol("alpha", positive=True)
SIGNS = {
    rm.JelinekMercer: -1,
    rm.Dirichlet: -1,
    rm.AbsoluteDiscounting: -1,
    rm.Additive: 0,
    rm.Rarity: 1,
}


def measured_sign(smoother, power=0, rated=2):
    """Items 2 and 3 have the same ratings from user 0's neighbours, and 2 is the rarer."""
    R = np.array([[5, 3 * (rated > 1), 0, 0], [4, 2, 3, 3], [1, 5, 0, 0], [0, 0, 1, 5]], float)
    model = rm.RM2(smoother, {0: [1, 2]}, rm.PopularityPrior(power)).fit(ratings_of(R))
    scores = model.recommend(users=[0]).to_frame().set_index("item")["score"]
    return np.sign(round(scores[2] - scores[3], 10))


@pytest.mark.parametrize(("smoother", "sign"), SIGNS.items())
def test_the_sign_under_a_uniform_prior(smoother, sign):
    assert rm.idf_effect(smoother).sign == sign
    assert rm.idf_effect(smoother(0.5)).sign == measured_sign(smoother(0.5)) == sign


@pytest.mark.parametrize("smoother", SIGNS)
def test_each_smoother_sums_to_one(smoother):
    assert rm.total_probability(smoother) == rm.total_probability(smoother(0.1)) == 1


@pytest.mark.parametrize("smoother", SIGNS)
@pytest.mark.parametrize("direction", [1, -1])
def test_item_priors(smoother, direction):
    effect = rm.idf_effect(smoother, rm.PopularityPrior(direction * ALPHA))
    seen = {measured_sign(smoother(0.5), direction * power) for power in (1e-4, 4)}
    if SIGNS[smoother] == -direction:
        assert (effect.sign, effect.verdict, seen) == (None, "depends", {-1, 1})
    else:
        assert {effect.sign} == seen == {direction}


@pytest.mark.parametrize("smoother", SIGNS)
def test_the_prior_cancels_for_one_rated_item(smoother):
    effect = rm.idf_effect(smoother, rm.PopularityPrior(ALPHA), rated=1)
    assert effect.sign == measured_sign(smoother(0.5), 2, rated=1) == SIGNS[smoother]


@pytest.mark.parametrize("power", [0.1, 0.5, 0.9, 1.5])
def test_the_condition_gives_the_models_sign(power):
    R = np.array([[5, 3, 0, 0], [4, 2, 3, 3], [1, 5, 0, 0], [0, 0, 1, 5]], float)
    P, own = R.sum(axis=0) / R.sum(), (R[1:3] / R[1:3].sum(axis=1, keepdims=True)) / 2
    weights = (own + P / 2)[:, :2]
    values = {sp.Symbol(f"P_{i}", positive=True): P[i + 1] for i in (1, 2)}
    for j in (1, 2):
        values[sp.IndexedBase("A")[j]] = weights[:, j - 1] @ own[:, 2]
        values[sp.IndexedBase("B")[j]] = weights[:, j - 1].sum() / 2
    condition = rm.idf_effect(rm.JelinekMercer, rm.PopularityPrior(power), rated=2).condition
    left, right = (side.doit().subs(values) for side in condition.args)
    assert bool(left > right) == (measured_sign(rm.JelinekMercer(0.5), power) > 0)


def test_what_cannot_be_decided_is_not_guessed():
    class Humped(rm.Smoother):
        def probability(self, rating, user, item):
            return (rating + item.popularity * (self.parameter - item.popularity)) / user.total

    assert rm.idf_effect(Humped).verdict == "undecided"
    assert rm.total_probability(Humped) != 1


def test_eq_7_as_printed_does_not_sum_to_one():
    class Printed(rm.Smoother):
        def probability(self, rating, user, item):
            δ = self.parameter
            kept = (rating - δ + abs(rating - δ)) / 2
            return (kept + δ * user.rated * item.popularity) / user.total

    assert rm.total_probability(Printed) != 1
