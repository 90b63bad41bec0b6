"""The IDF effect: of two items that the neighbours rate alike, does RM2 prefer the rarer?

With n rated items, Eq. 1 is p(i)^(1 - n) Π_j y_j(i), where y_j(i) = Σ_v p(v) p(j|v) p(i|v). The
weights p(v) p(j|v) are positive, under any neighbour prior, and the same for both items. So if
p(i1|v) - p(i2|v) has one sign for every neighbour, the product follows it.
"""

from dataclasses import dataclass

import sympy as sp

from rmcore.errors import require_count
from rmcore.models.priors import ItemPrior, PopularityPrior, require_item_prior
from rmcore.models.smoothers import Smoother
from rmcore.proof.signs import sign_of
from rmcore.proof.symbols import SOME_POPULARITY, Symbols, with_symbol

RARE, POPULAR = sp.symbols("P_1 P_2", positive=True)
RATING = sp.Symbol("r", nonnegative=True)
UNIFORM = PopularityPrior(0)


@dataclass(frozen=True, repr=False)
class IdfEffect:
    """What is proved of Δ = p(i1|R_u) - p(i2|R_u), where i1 is the rarer item: P_1 < P_2."""

    formula: sp.Expr
    """p(i|v) for a rating r and a popularity P. T_v is the sum of v's m_v ratings."""
    difference: sp.Expr
    """p(i1|v) - p(i2|v), for one neighbour."""
    sign: int | None
    """The sign of Δ: -1, 0 or 1. None where it depends on `condition`, or is undecided."""
    condition: sp.Rel | None = None
    """Where the smoother and the prior pull apart, Δ > 0 just when this holds. A_j >= 0 is the
    part of y_j that comes from the neighbours' ratings, and B_j > 0 weighs the background."""

    @property
    def verdict(self) -> str:
        if self.sign is None:
            return "undecided" if self.condition is None else "depends"
        return {-1: "demotes", 0: "neutral", 1: "promotes"}[self.sign]

    def __repr__(self) -> str:
        return f"IdfEffect({self.verdict}: p(i1|v) - p(i2|v) = {self.difference})"

    def _repr_latex_(self) -> str:
        difference = rf"p(i_1|v) - p(i_2|v) = {sp.latex(self.difference)}"
        return rf"$\displaystyle {difference} \qquad \text{{({self.verdict})}}$"


def _favours_rare(expression: sp.Expr) -> int | None:
    """The sign of expression(P_1) - expression(P_2), from the difference or else the slope."""
    gap = sp.Dummy(positive=True)
    sign = sign_of(expression - expression.subs(SOME_POPULARITY, SOME_POPULARITY + gap))
    return sign_of(-expression.diff(SOME_POPULARITY)) if sign is None else sign


def idf_effect(
    smoother: type[Smoother] | Smoother, item_prior: ItemPrior = UNIFORM, rated: int | None = None
) -> IdfEffect:
    """Decide the sign of Δ from the formulas that the experiments run.

    A class stands for every value of its parameter. `rated` is how many items the user rated; by
    default any number from 2 up. With 1, the item prior cancels.

    >>> import rmcore as rm
    >>> rm.idf_effect(rm.Dirichlet).sign
    -1
    """
    require_item_prior(item_prior)
    (smoother, value), v = with_symbol(smoother), Symbols()
    formula = v.probability(smoother, RATING, SOME_POPULARITY).subs(value)
    weight = sp.nsimplify(item_prior.weight(v.item(SOME_POPULARITY)), rational=True)
    rare, popular = {SOME_POPULARITY: RARE}, {SOME_POPULARITY: POPULAR}
    difference = sp.factor(formula.subs(rare) - formula.subs(popular))

    in_range = formula
    if smoother.largest < Smoother.largest:
        limited = sp.nsimplify(smoother.largest) / (1 + sp.Dummy(nonnegative=True))
        in_range = formula.subs(smoother.parameter, limited)
    n = sp.Symbol("n", positive=True) if rated is None else require_count("rated", rated)
    pulls = {_favours_rare(in_range), 0 if n == 1 else _favours_rare(1 / weight)} - {0}
    if pulls != {-1, 1}:
        return IdfEffect(formula, difference, None if None in pulls else next(iter(pulls), 0))

    background = sp.factor(formula.subs(RATING, 0)).as_independent(SOME_POPULARITY, as_Add=False)[1]
    j = sp.Symbol("j", integer=True)
    y = sp.IndexedBase("A")[j] + sp.IndexedBase("B")[j] * background
    by_prior = sp.powsimp(weight.subs(popular) / weight.subs(rare)) ** (n - 1)
    by_smoother = sp.Product(y.subs(popular) / y.subs(rare), (j, 1, n))
    return IdfEffect(formula, difference, None, sp.Gt(by_prior, by_smoother, evaluate=False))
