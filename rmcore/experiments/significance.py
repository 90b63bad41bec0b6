"""Whether two systems differ by more than their topics (or users) do."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from rmcore._fast.ties import TIE, tied
from rmcore._support.wording import joined
from rmcore.errors import InputError, require_each

SIGNIFICANCE = 0.05  # A p below this is significant.


class PairedTest(NamedTuple):
    """The mean of after - before over `n` pairs, with its 95% confidence interval from `low`
    to `high`. `effect` is that mean over the differences' standard deviation (Cohen's d_z)."""

    n: int
    difference: float
    low: float
    high: float
    effect: float
    p: float


def paired_test(before: pd.Series, after: pd.Series) -> PairedTest:
    """The paired two-tailed t-test on two systems' scores, paired by their index of ids.

    Systems that differ only by rounding get p = 1, and so does a single pair, which is no
    evidence. The same difference on every one of several pairs gets p = 0.

    >>> before = pd.Series({"q1": 0.2, "q2": 0.4, "q3": 0.3})
    >>> test = paired_test(before, pd.Series({"q3": 0.5, "q2": 0.5, "q1": 0.5}))
    >>> round(test.difference, 3), round(test.p, 3)
    (0.2, 0.074)
    """
    old, new = _paired(before, after)
    changes = np.where(tied(new, old), 0, new - old)
    n, mean = len(changes), float(changes.mean())
    if n < 2:
        return PairedTest(n, mean, -np.inf, np.inf, np.nan, 1.0)
    spread = float(changes.std(ddof=1))
    if spread <= TIE * abs(mean):
        return PairedTest(n, mean, mean, mean, mean and mean * np.inf, float(mean == 0))
    error = spread / n**0.5
    margin = float(special.stdtrit(n - 1, 0.975)) * error
    p = float(2 * special.stdtr(n - 1, -abs(mean) / error))
    return PairedTest(n, mean, mean - margin, mean + margin, mean / spread, p)


def holm(p_values: ArrayLike) -> np.ndarray:
    """p-values corrected for being tested together (Holm 1979), in the order given.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    p = np.asarray(p_values, float)
    if p.ndim != 1 or not ((p >= 0) & (p <= 1)).all():
        raise InputError("Holm's correction takes a list of p-values, each from 0 to 1.")
    order = np.argsort(p, kind="stable")
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)


def tested_together(tests: Mapping[Any, PairedTest]) -> pd.DataFrame:
    """A row for each named test, with its fields and `p_holm`, its p corrected for them all."""
    table = pd.DataFrame(list(tests.values()), list(tests), PairedTest._fields)
    return table.assign(p_holm=holm(table["p"]))


def standing(signs: pd.Series) -> str:
    """How a system stands, in words. `signs` has 1 or -1 for each rival that is significantly
    above or below it, and 0 for the others."""
    outcomes = {
        -1: "its lead is significant over",
        0: "it does not differ significantly from",
        1: "it is significantly behind",
    }
    rivals = {sign: signs.index[signs == sign] for sign in outcomes}
    return "; ".join(f"{outcomes[s]} {joined(names)}" for s, names in rivals.items() if len(names))


def _paired(before: pd.Series, after: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    require_each("A system's scores", [before, after], pd.Series, "a pandas Series, by id")
    if not (before.index.is_unique and after.index.is_unique):
        raise InputError("An id has two scores. Average them first, so that none counts twice.")
    if not before.index.equals(after.index):
        before, after = before.rename(index=str), after.rename(index=str)
        if len(alone := before.index.symmetric_difference(after.index)):
            raise InputError(
                f"A paired test needs both scores for each id, and {len(alone):,} have only one, "
                f"such as {alone[0]}. Measure both systems on the same topics or users."
            )
        after = after.loc[before.index]
    old, new = before.to_numpy(float), after.to_numpy(float)
    if not (len(old) and np.isfinite(old).all() and np.isfinite(new).all()):
        raise InputError("A paired test needs scores, and every one of them must be a number.")
    return old, new
