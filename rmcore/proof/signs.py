"""The sign of an expression, where its symbols' assumptions decide it."""

import sympy as sp


def sign_of(expression: sp.Expr) -> int | None:
    """-1, 0 or 1 if SymPy proves it for all values of the symbols, and else None."""
    expression = sp.factor(sp.simplify(expression))
    for sign, holds in ((0, "is_zero"), (1, "is_positive"), (-1, "is_negative")):
        if getattr(expression, holds):
            return sign
    for bars in sorted(expression.atoms(sp.Abs), key=str):
        symbols = sorted(bars.free_symbols, key=str)
        if len(symbols) == 2 and bars == abs(symbols[0] - symbols[1]):
            (a, b), gap = symbols, sp.Dummy(nonnegative=True)
            signs = {sign_of(expression.subs(a, b + gap)), sign_of(expression.subs(b, a + gap))}
            return signs.pop() if len(signs) == 1 else None
    return None
