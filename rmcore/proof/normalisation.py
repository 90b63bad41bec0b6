"""Does a smoother give a probability distribution?"""

import sympy as sp

from rmcore.models.smoothers import Smoother
from rmcore.proof.symbols import CATALOGUE_SIZE, SOME_POPULARITY, SOME_RATING, Symbols, with_symbol


def total_probability(smoother: type[Smoother] | Smoother) -> sp.Expr:
    """Σ_i p(i|v), simplified, for a catalogue and a profile of any size. It should be 1.

    >>> import rmcore as rm
    >>> rm.total_probability(rm.AbsoluteDiscounting)
    1
    """
    (smoother, value), v = with_symbol(smoother), Symbols()
    known = {
        SOME_RATING: {1: v.user.rated, SOME_RATING: v.user.total},
        SOME_POPULARITY: {1: CATALOGUE_SIZE, SOME_POPULARITY: 1},
    }

    def summed(summand: sp.Expr, over: sp.Symbol) -> sp.Expr:
        """Sums are linear. One that is not known gets a name, in the hope that it cancels."""
        total = 0
        for term in sp.Add.make_args(sp.expand(summand)):
            factor, varying = sp.factor(term).as_independent(over, as_Add=False)
            total += factor * known[over].get(varying, sp.Symbol(f"Σ({varying})"))
        return total

    unrated = v.probability(smoother, 0, SOME_POPULARITY)
    gain = sp.simplify(v.probability(smoother, SOME_RATING, SOME_POPULARITY) - unrated)
    total = summed(unrated, SOME_POPULARITY) + summed(gain, SOME_RATING)
    total = total.subs({name: summed(*terms) for name, terms in v.sums.items()})
    return sp.simplify(sp.simplify(total).subs(value))
