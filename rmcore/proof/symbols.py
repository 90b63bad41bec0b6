"""A user and a catalogue of any size, as symbols that a formula can be run on."""

from collections.abc import Callable
from copy import copy
from typing import Any

import sympy as sp

from rmcore.errors import InputError
from rmcore.models.smoothers import Smoother, require_family, require_smoother
from rmcore.models.terms import Item, User
from rmcore.proof.signs import sign_of

CATALOGUE_SIZE = sp.Symbol("|I|", positive=True)
SOME_RATING, SOME_POPULARITY = sp.Symbol("x", positive=True), sp.Symbol("P", positive=True)
"""What a sum over the user's ratings, or over the catalogue, runs over."""


def with_symbol(smoother: type[Smoother] | Smoother) -> tuple[Smoother, dict[sp.Symbol, sp.Expr]]:
    """The smoother with a positive symbol as its parameter, and that symbol's value, if any."""
    if isinstance(smoother, type):
        require_family(smoother)
        return smoother(sp.Symbol(smoother.symbol, positive=True)), {}
    require_smoother(smoother)
    symbol, symbolic = sp.Symbol(smoother.symbol, positive=True), copy(smoother)
    object.__setattr__(symbolic, "parameter", symbol)  # A copy keeps any other settings.
    return symbolic, {symbol: sp.nsimplify(smoother.parameter, rational=True)}


class Symbols:
    """The terms of one user `v`. Each sum that a formula takes becomes a symbol, listed in `sums`
    with its summand, and is known to be positive only if SymPy proves that of the summand."""

    def __init__(self, v: str = "v") -> None:
        self.sums: dict[sp.Symbol, tuple[sp.Expr, sp.Symbol]] = {}
        total, rated = sp.Symbol(f"T_{v}", positive=True), sp.Symbol(f"m_{v}", positive=True)
        self.user = User(total, rated, lambda f: self._sum(f"S_{v}", f(SOME_RATING), SOME_RATING))

    def item(self, popularity: sp.Expr) -> Item:
        def summed(term: Callable[[Item], Any]) -> sp.Symbol:
            return self._sum("Z", term(self.item(SOME_POPULARITY)), SOME_POPULARITY)

        return Item(popularity, 1 / popularity, CATALOGUE_SIZE, summed)

    def probability(self, smoother: Smoother, rating: Any, popularity: sp.Expr) -> sp.Expr:
        """p(i|v), with any decimal constant of the formula as an exact fraction."""
        try:
            formula = smoother.probability(sp.sympify(rating), self.user, self.item(popularity))
        except (TypeError, AttributeError) as error:
            message = f"The proof needs {smoother.name} in plain operators: + - * / ** and abs."
            raise InputError(message) from error
        return sp.nsimplify(formula, rational=True)

    def _sum(self, name: str, summand: Any, over: sp.Symbol) -> sp.Symbol:
        summand = sp.nsimplify(summand, rational=True)
        for symbol, known in self.sums.items():
            if known == (summand, over):
                return symbol
        primes = "'" * sum(known == over for _, known in self.sums.values())
        symbol = sp.Symbol(name + primes, real=True, positive=sign_of(summand) == 1 or None)
        self.sums[symbol] = (summand, over)
        return symbol
