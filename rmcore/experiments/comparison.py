"""Systems against a baseline, in a table that is ready for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from rmcore._support.wording import DECIMALS, LABELS, p_value
from rmcore.errors import InputError, require_count, require_each, require_kind
from rmcore.experiments.significance import PairedTest, paired_test, tested_together
from rmcore.metrics import Quality, gini

MEASURES = ("ndcg", "gini", "msi")
TEXT_COLUMNS = ("Measure", "System")
MARKDOWN = {sign: "\\" + sign for sign in "\\`*_[<>|$&~"}
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"}
GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "λ": "lambda", "μ": "mu"}
LATEX |= {letter: f"$\\{name}$" for letter, name in GREEK.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`tests` has a row for each measure and system: its value, and against the baseline the
    difference with its 95% interval from low to high, the effect size, p and p_holm.

    Values are means over folds. The t-tests average each user over the folds first, so with
    several folds their difference is not quite the difference of the values.
    """

    baseline: str
    tests: pd.DataFrame

    def table(self, measure: str | None = None) -> pd.DataFrame:
        """The rows as text, of all measures or of one: ndcg, gini or msi."""
        if measure is not None and (measure := str(measure).lower()) not in MEASURES:
            raise InputError(f"There is no measure {measure!r}. Choose from {', '.join(MEASURES)}.")
        rows = []
        for test in self.tests.itertuples():
            if measure in (None, test.measure):
                digits = DECIMALS[test.measure]
                against = (
                    f"{test.difference:+.{digits}f}",
                    f"[{test.low:+.{digits}f}, {test.high:+.{digits}f}]",
                    "n/a" if np.isnan(test.effect) else f"{test.effect:+.2f}",
                    p_value(test.p_holm),
                )
                against = ("",) * 4 if test.system == self.baseline else against
                rows.append(
                    (LABELS[test.measure], test.system, f"{test.value:.{digits}f}", *against)
                )
        header = ["Measure", "System", "Value", "Difference", "95% CI", "Effect", "p (Holm)"]
        return pd.DataFrame(rows, columns=header).iloc[:, 0 if measure is None else 1 :]

    def to_markdown(self, measure: str | None = None) -> str:
        table = self._escaped(measure, MARKDOWN)
        rule = [":--" if name in TEXT_COLUMNS else "--:" for name in table]
        return "".join(f"| {' | '.join(row)} |\n" for row in (table.columns, rule, *table.values))

    def to_latex(self, measure: str | None = None) -> str:
        """A tabular that needs the booktabs package."""
        table = self._escaped(measure, LATEX)
        align = "".join("l" if name in TEXT_COLUMNS else "r" for name in table)
        return table.to_latex(index=False, column_format=align, escape=False)

    def _escaped(self, measure: str | None, escapes: dict[str, str]) -> pd.DataFrame:
        """The table with each cell on one line. pandas' own escaping misses <, | and Greek."""

        def escaped(text: str) -> str:
            return " ".join(text.split()).translate(str.maketrans(escapes))

        return self.table(measure).map(escaped).rename(columns=escaped)

    def __repr__(self) -> str:
        return self.table().to_string(index=False)

    def _repr_html_(self) -> str:
        return self.table().to_html(index=False)


def compare(
    systems: Mapping[str, Quality | Sequence[Quality]],
    baseline: str | None = None,
    resamples: int = 2000,
    seed: int = 0,
) -> Comparison:
    """Test each system, measured on one split or on each fold, against the baseline (the first).

    nDCG and MSI get paired t-tests by user id, with Cohen's d_z as the effect size. Gini has no
    value per user, so it gets a seeded bootstrap over users, and its effect size is left out.
    Holm's correction runs over the systems within each measure.
    """
    require_kind("systems", systems, Mapping, 'named results, as in {"rm2": quality(run, split)}')
    folds = {
        str(name): require_each(f"The result of {name}", results, Quality, "quality(run, split)")
        for name, results in systems.items()
    }
    if len(folds) < len(systems):
        raise InputError("Two systems have names that read the same. Rename one.")
    resamples, seed = require_count("resamples", resamples), require_count("seed", seed, 0)
    baseline = next(iter(folds), "") if baseline is None else str(baseline)
    if baseline not in folds or len(folds) < 2:
        raise InputError("compare needs two or more systems, with the baseline among them.")
    if {len(results) for results in folds.values()} != {len(folds[baseline]) or -1}:
        raise InputError("Every system must be measured on the same folds.")
    users = {name: per_user(results) for name, results in folds.items()}
    tests = {
        measure: {
            name: paired_test(users[baseline][measure], users[name][measure]) for name in folds
        }
        for measure in ("ndcg", "msi")
    }
    tests["gini"] = _bootstrap_gini(folds, baseline, resamples, seed)
    tables = []
    for measure in MEASURES:
        itself = tested_together({baseline: tests[measure].pop(baseline)})
        table = pd.concat([itself, tested_together(tests[measure])]).loc[list(folds)]
        table.insert(0, "value", [_mean(results, measure) for results in folds.values()])
        tables.append(table)
    rows = pd.concat(tables, keys=MEASURES, names=["measure", "system"])
    return Comparison(baseline, rows.reset_index())


def per_user(folds: Sequence[Quality]) -> pd.DataFrame:
    """Each user's measures, averaged over the folds that test them, so that nobody counts twice."""
    return pd.concat(fold.per_user for fold in folds).groupby("user", sort=False).mean()


def _mean(folds: Sequence[Quality], measure: str) -> float:
    return float(np.mean([getattr(fold, measure) for fold in folds]))


def _bootstrap_gini(
    folds: Mapping[str, Sequence[Quality]], baseline: str, resamples: int, seed: int
) -> dict[str, PairedTest]:
    """Users drawn twice make any system look less diverse, so the resampled differences give only
    the spread, around the difference that was observed."""
    users = per_user(folds[baseline]).index.astype(str)

    def listed(fold: Quality) -> sparse.csr_array:
        rows = users.get_indexer(fold.per_user.index.astype(str))[fold.lists.owners]
        entries = (np.ones(len(rows), np.int32), (fold.lists.ranked, rows))
        return sparse.csr_array(entries, shape=(len(fold.lists.items), len(users)))

    lists = {name: [listed(fold) for fold in results] for name, results in folds.items()}
    drawn: dict[str, list[float]] = {name: [] for name in folds}
    random, batch = np.random.default_rng(seed), 1 + 2_000_000 // max(lists[baseline][0].shape)
    for done in range(0, resamples, batch):
        picks = random.integers(len(users), size=(min(batch, resamples - done), len(users)))
        times = np.stack(
            [np.bincount(each, minlength=len(users)) for each in picks], 1, dtype=np.int32
        )
        for name, matrices in lists.items():
            drawn[name].extend(np.mean([gini((each @ times).T) for each in matrices], axis=0))

    def test(name: str) -> PairedTest:
        observed = _mean(folds[name], "gini") - _mean(folds[baseline], "gini")
        spread = np.subtract(drawn[name], drawn[baseline])
        spread -= spread.mean()
        low, high = observed - np.quantile(spread, [0.975, 0.025])
        p = (1 + np.count_nonzero(np.abs(spread) >= abs(observed))) / (1 + resamples)
        return PairedTest(len(users), observed, low, high, np.nan, p if len(users) > 1 else 1.0)

    return {name: test(name) for name in folds}
