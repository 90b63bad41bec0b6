"""The numbers and verdicts of the part's prose, worked out the same way for both data sets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

import rmcore as rm
from rmcore._support.wording import LABELS, decimals, joined, p_value
from rmcore.experiments.comparison import per_user
from rmcore.experiments.significance import SIGNIFICANCE
from studies.beyond.tuned_models import (
    BASELINES,
    DIRICHLET,
    IDF,
    IDF_TUNED,
    MEASURES,
    PAPER,
    TUNED,
    TunedModels,
    accuracy_at,
)
from studies.chapter import verdict


def prefixed(prefix: str, texts: dict[str, str]) -> dict[str, str]:
    return {f"{prefix}_{key}": text for key, text in texts.items()}


def listing(names: Iterable[str]) -> str:
    return joined(list(names) or ["none"])


def chosen_settings(fitted: TunedModels, names: Iterable[str]) -> pd.DataFrame:
    """What validation chose, as a range over the folds, and how many settings it took."""

    def span(values: Iterable[float]) -> str:
        low, *_, high = sorted([*values] * 2)
        return f"{low:,g}" if low == high else f"{low:,g} to {high:,g}"

    rows = {}
    for name in names:
        fitted.models(name)
        best = pd.DataFrame(tuning.best for tuning in fitted.tunings[name])
        chosen = "; ".join(f"{key.replace('_', ' ')} {span(best[key])}" for key in best)
        rows[name] = {"Chosen": chosen, "Tried": span(len(t.trials) for t in fitted.tunings[name])}
    return pd.DataFrame(rows).T


def readable_gains(equal_mass: pd.DataFrame) -> pd.DataFrame:
    columns = {"μ": equal_mass["μ"].map("{:,.4g}".format)}
    columns |= {LABELS[m]: equal_mass[m].map("{:+.1%}".format) for m in MEASURES}
    columns["p for nDCG (Holm)"] = equal_mass["p"].map(p_value)
    return pd.DataFrame(columns).set_axis([f"γ = {gamma:g}" for gamma in equal_mass["γ"]])


def smoothing(
    fitted: TunedModels, by_mass: pd.DataFrame, equal_mass: pd.DataFrame
) -> dict[str, str]:
    table = by_mass.set_index(["smoothing", "parameter"])
    advised, lightest = table.loc["additive", 0.01], table.loc["dirichlet", 100]
    light = by_mass[by_mass["mass"] < 0.01]
    tuned = fitted.means([TUNED, DIRICHLET])
    test = rm.paired_test(*(per_user(fitted.results(name))["ndcg"] for name in (DIRICHLET, TUNED)))
    ahead = equal_mass[(equal_mass["p"] < SIGNIFICANCE) & (equal_mass["ndcg"] > 0)]
    texts = {
        "advised_mass": f"{advised['mass']:.0%}",
        "dirichlet_mass": f"{lightest['mass']:.0%}",
        "discounting_mass": f"{table.loc['absolute-discounting', 'mass'].max():.0%}",
        "light_spread": f"{light['ndcg'].max() / light['ndcg'].min() - 1:.1%}",
        "ahead_from": f"{ahead['γ'].min():g}",
        "tuned_significant": "significant" if test.p < SIGNIFICANCE else "not significant",
        "equal_mass": verdict(*(equal_mass["p"] < SIGNIFICANCE) & (equal_mass["ndcg"] > 0)),
    }
    leads = tuned.loc[TUNED] / tuned.loc[DIRICHLET] - 1
    for measure, lead in leads.items():
        texts[f"grid_lead_{measure}"] = f"{advised[measure] / lightest[measure] - 1:+.1%}"
        texts[f"tuned_lead_{measure}"] = f"{lead:+.1%}"
    signs = fitted.compare([DIRICHLET, TUNED]).signs().loc[TUNED]
    return texts | {"survives_tuning": verdict(*signs == 1)}


def baselines(fitted: TunedModels, comparison: rm.Comparison) -> dict[str, str]:
    """`comparison` has the paper's RM2 as its baseline."""
    signs, means = comparison.signs().loc[BASELINES], fitted.means([PAPER, "EASE"])
    texts = {
        "beaten": listing(signs.index[signs["ndcg"] == -1]),
        "level": listing(signs.index[signs["ndcg"] == 0]),
        "ahead": listing(signs.index[signs["ndcg"] == 1]),
        "dominating": listing(signs.index[(signs == 1).all(axis=1)]),
        "survives_ease": verdict(*signs.loc["EASE"] == -1),
    }
    leads = means.loc["EASE"] / means.loc[PAPER] - 1
    return texts | {f"ease_lead_{measure}": f"{lead:.0%}" for measure, lead in leads.items()}


def target(fitted: TunedModels) -> dict[str, str]:
    """Does rm2-idf double the Gini of an RM2, with no less nDCG and more MSI?"""
    means, texts = fitted.means([PAPER, TUNED, IDF, IDF_TUNED, "EASE"]), {}
    for key, name in (("paper", PAPER), ("tuned", TUNED)):
        ratio = means.loc[IDF] / means.loc[name]
        texts[f"{key}_verdict"] = verdict(ratio["gini"] >= 2, ratio["ndcg"] >= 1, ratio["msi"] > 1)
        texts[f"{key}_gini"] = f"{ratio['gini']:.2f}"
        texts |= {f"{key}_{m}": f"{ratio[m] - 1:+.1%}" for m in ("ndcg", "msi")}
    before, after = (per_user(fitted.results(name))["ndcg"] for name in (PAPER, IDF))
    test = rm.paired_test(before, after)
    texts["interval"] = f"{test.low / before.mean():+.1%} to {test.high / before.mean():+.1%}"
    gap = means.loc["EASE", "ndcg"] - means["ndcg"]
    texts["gap_closed"] = f"{1 - gap[IDF_TUNED] / gap[PAPER]:.0%}"
    texts["ease_still"] = f"{gap[IDF_TUNED] / means.loc[IDF_TUNED, 'ndcg']:.0%}"
    for key, name in (("rm2", PAPER), ("idf", IDF), ("ease", "EASE")):
        texts |= {f"{key}_value_{m}": f"{means.loc[name, m]:.{decimals(m) - 1}f}" for m in MEASURES}
    return texts


def at_equal_reach(fitted: TunedModels, frontiers: pd.DataFrame) -> pd.DataFrame:
    """Each model's nDCG where its penalty gives it the Gini, or the MSI, of rm2-idf's defaults."""
    ours = fitted.means([IDF]).loc[IDF]
    rows = {
        name: {measure: accuracy_at(curve, measure, ours[measure]) for measure in ("gini", "msi")}
        for name, curve in frontiers.groupby("model", sort=False)
    }
    return pd.DataFrame(rows | {IDF: dict.fromkeys(("gini", "msi"), ours["ndcg"])}).T


def readable_reach(reach: pd.DataFrame) -> pd.DataFrame:
    table = reach.map(lambda value: "not reached" if np.isnan(value) else f"{value:.3f}")
    return table.rename(columns=lambda measure: f"nDCG at that {LABELS[measure]}")


def frontier(reach: pd.DataFrame) -> dict[str, str]:
    rivals, ours = reach.drop([IDF, TUNED]).fillna(0), reach.loc[IDF]
    return {
        "above_gini": listing(rivals.index[rivals["gini"] > ours["gini"]]),
        "above_msi": listing(rivals.index[rivals["msi"] > ours["msi"]]),
        "ease_at_gini": f"{rivals.loc['EASE', 'gini'] / ours['gini'] - 1:.1%}",
        "ease_at_msi": f"{rivals.loc['EASE', 'msi'] / ours['msi'] - 1:+.1%}",
        "best_frontier": verdict(*rivals.max() < ours),
    }
