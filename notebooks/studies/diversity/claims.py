"""What Kharazmi et al. (2016) publish and conclude on diversification, and a test of each claim.

Every table lists nine techniques in the paper's order: three with the best aspects, the same three
with imperfect ones, and three implicit ones.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

import rmcore as rm
from rmcore.additivity.audit import SIGNIFICANCE
from studies.chapter import verdict
from studies.diversity.experiment import MEASURES, Experiment

RARELY = 10  # Percent. At most this is "almost never", and more is "often".
BEST, OTHERS, IMPLICIT, ALL = slice(0, 3), slice(3, 9), slice(6, 9), slice(0, 9)

PUBLISHED_RUNS = {MEASURES[0]: (19, 42, 10), MEASURES[1]: (42, 21, 8)}  # Table III
PUBLISHED_EDGES = {MEASURES[0]: (0.23, 0.41), MEASURES[1]: (0.18, 0.33)}  # Table II


def published(measure: str = MEASURES[0]) -> pd.DataFrame:
    """The paper's Table V, shaped like `Audit.shares`."""
    table = pd.read_csv(Path(__file__).with_name("published.csv"), comment="#", index_col=[0, 1])
    return pd.DataFrame({kind: table[f"{kind} {measure}"] for kind in ("improved", "degraded")})


def table_v(studies: Sequence[Experiment], measure: str = MEASURES[0]) -> pd.DataFrame:
    """Our Table V, averaged over the studies."""
    tables = [study.audits[MEASURES.index(measure)].shares() for study in studies]
    return pd.concat(tables).groupby(["level", "technique"], sort=False).mean()


def share(table: pd.DataFrame, level: str, kind: str, techniques: slice = ALL) -> float:
    """The percentage of pairs of a technique and a run of this level with this outcome."""
    return float(table.loc[level][kind].iloc[techniques].mean())


def correlation(table: pd.DataFrame) -> tuple[float, float]:
    """Figure 4's r and p; NaN where one of its two shares is the same for all techniques."""
    improved, degraded = table.loc["weak"]["improved"], table.loc["strong"]["degraded"]
    if min(improved.nunique(), degraded.nunique()) < 2:
        return np.nan, np.nan
    r, p = pearsonr(improved, degraded)
    return float(r), float(p)


def table_tests(table: pd.DataFrame, techniques: slice = ALL) -> dict[str, list[bool]]:
    """The tests that one Table V decides. The first four look only at `techniques`."""
    weak, strong = (share(table, level, "improved", techniques) for level in ("weak", "strong"))
    harmless = table["degraded"].groupby("technique", sort=False).max().iloc[BEST].max() == 0
    r, p = correlation(table)
    return {
        "weak": [weak > RARELY],
        "strong": [strong <= RARELY],
        "harm": [share(table, "strong", "degraded", techniques) > RARELY],
        "transfer": [strong < weak / 2],
        "implicit": list(table.loc["strong"]["degraded"].iloc[IMPLICIT] > RARELY),
        "precise": [
            harmless and share(table, "strong", "improved", BEST) > 0,
            share(table, "strong", "improved", OTHERS) == 0,
        ],
        "correlation": [r < 0 and p < SIGNIFICANCE],
    }


def has_headroom(study: Experiment) -> bool:
    """Whether the oracle is significantly better than every technique on every strong run."""
    audit = study.audits[0]
    strong = audit.baselines.index[audit.baselines["level"] == "strong"]
    tests = [
        rm.paired_test(scores[run], study.oracle[run])
        for scores in audit.scores.values()
        for run in strong
    ]
    return all(test.difference > 0 and test.p < SIGNIFICANCE for test in tests)


def verdicts(studies: Sequence[Experiment], techniques: slice = ALL) -> pd.Series:
    """The verdict on each claim. Those of Table V are tested on both measures."""
    by_measure = [table_tests(table_v(studies, measure), techniques) for measure in MEASURES]
    tests = {key: [test for part in by_measure for test in part[key]] for key in by_measure[0]}
    beaten = np.mean([study.audits[0].head_to_head().mean() for study in studies], axis=0)
    tests["hardest"] = list(beaten[BEST] < beaten[OTHERS].min())
    tests["headroom"] = [has_headroom(study) for study in studies]
    return pd.Series({key: verdict(*parts) for key, parts in tests.items()})


def _percent(value: float) -> str:
    return "under 1%" if 0 < value < 1 else f"{value:.0f}%"


def summary(prefix: str, table: pd.DataFrame, techniques: slice = ALL) -> dict[str, str]:
    """The three shares that sum up a Table V, for `glue_values`."""
    outcomes = [("weak", "improved"), ("strong", "improved"), ("strong", "degraded")]
    return {
        f"{prefix}_{level}_{kind}": _percent(share(table, level, kind, techniques))
        for level, kind in outcomes
    }
