"""The empirical claims in section 5.2 of Valcarce et al. (2016), each as tests on a sweep."""

import pandas as pd

from rmcore.experiments.significance import holm, paired_test
from rmcore.experiments.sweep import Sweep
from rmcore.report.sweep_figures import LOOKS
from studies.chapter import verdict

MEASURES = ["ndcg", "gini", "msi"]
HEADINGS = {"ndcg": "nDCG@10", "gini": "Gini@10", "msi": "MSI@10", "g_measure": "G-measure"}
ADDITIVE, DISCOUNTING, MIXTURES = (
    "additive",
    "absolute-discounting",
    ["jelinek-mercer", "dirichlet"],
)
MARGIN = 0.05  # Our reading of "notable", "stable" and "far", as a relative difference.


def best(means: pd.DataFrame) -> pd.DataFrame:
    """Each smoother's best value of each measure, wherever on its grid that lies."""
    return means.groupby("smoothing", sort=False)[list(HEADINGS)].max()


def loss(means: pd.DataFrame) -> pd.DataFrame:
    """The share of its best value that each smoother loses at its worst setting."""
    return 1 - means.groupby("smoothing", sort=False)[list(HEADINGS)].min() / best(means)


def lead(means: pd.DataFrame) -> pd.Series:
    """By what share Additive's best exceeds the best of the other smoothers."""
    return best(means).loc[ADDITIVE] / best(means).drop(ADDITIVE).max() - 1


def verdicts(means: pd.DataFrame, margin: float = MARGIN) -> dict[str, str]:
    """A verdict on each claim that concerns one data set. `means` is `Sweep.to_frame()`."""
    top, lost = best(means), loss(means)
    settings = means.set_index(["smoothing", "parameter"])
    g, values = settings["g_measure"], settings[MEASURES]
    typical = g.groupby("smoothing").median()
    advised = settings.loc[ADDITIVE].loc[[0.001, 0.01]]
    leaders, others = values.loc[[ADDITIVE, DISCOUNTING]], values.drop(ADDITIVE, level=0)
    beaten = [(leaders > row).all(axis=1).any() for _, row in values.loc[MIXTURES].iterrows()]

    def far_below(scores: pd.Series) -> pd.Series:
        return scores[MIXTURES] < (1 - margin) * scores.drop(MIXTURES).min()

    return {
        "matters": verdict(
            top["g_measure"].min() < (1 - margin) * g.max(), (lost["g_measure"] > margin).any()
        ),
        "best": verdict(*lead(means)[MEASURES] > 0),
        "second": verdict(*top[MEASURES].rank(ascending=False).loc[DISCOUNTING] == 2),
        "notable": verdict(
            (values.loc[ADDITIVE] > others.max()).all(axis=1).any(), *lead(means)[MEASURES] > margin
        ),
        "trade_off": verdict(lead(means)["g_measure"] > 0),
        "advice": verdict(*advised.min() > (1 - margin) * top.max()),
        "stable": verdict(*lost.loc[ADDITIVE, MEASURES] < margin),
        "discounting": verdict(
            *lost.loc[DISCOUNTING, MEASURES] < lost.loc[MIXTURES, MEASURES].min(),
            g[DISCOUNTING].is_monotonic_decreasing,
        ),
        "far_lower": verdict(*far_below(top["g_measure"]), *far_below(typical)),
        "no_reason": verdict(all(beaten)),
    }


def margin_matters(means: pd.DataFrame, margins: list[float]) -> pd.DataFrame:
    """The claims whose verdict depends on the margin, and their verdict at each."""
    table = pd.DataFrame({f"Margin {margin:.0%}": verdicts(means, margin) for margin in margins})
    table.index = pd.RangeIndex(1, len(table) + 1)
    return table[table.nunique(axis=1) > 1].rename_axis(columns="Claim")


def accuracy_tests(sweep: Sweep) -> pd.DataFrame:
    """Additive's gain in nDCG over each rival, all at their most accurate settings.

    Each user is averaged over the folds first, so that nobody counts twice.
    """
    accuracy = {
        smoother: sum(fold.ndcg for fold in folds) for smoother, folds in sweep.results.items()
    }
    chosen = {smoother.name: smoother for smoother in sorted(accuracy, key=accuracy.__getitem__)}
    by_user = {
        name: pd.concat(fold.per_user["ndcg"] for fold in sweep.results[each])
        .groupby("user")
        .mean()
        for name, each in chosen.items()
    }
    rivals = [DISCOUNTING, *MIXTURES]
    tests = pd.DataFrame([paired_test(by_user[name], by_user[ADDITIVE]) for name in rivals], rivals)
    return tests.assign(p=holm(tests["p"]))


def readable(table: pd.DataFrame, spec: str = "#.3g") -> pd.DataFrame:
    """A table by smoother, with the names and digits that the page shows."""
    shown = table.map(lambda value: format(value, spec)).rename(columns=HEADINGS)
    return shown.rename(index=lambda name: LOOKS[name][0]).rename_axis(None)


def readable_tests(tests: pd.DataFrame) -> pd.DataFrame:
    text = readable(tests[["difference", "low", "high"]], ".4f")
    interval = text["low"] + " to " + text["high"]
    shown = pd.DataFrame({"Additive's gain": text["difference"], "95% interval": interval})
    return shown.assign(p=["< 0.001" if p < 0.001 else f"{p:.3f}" for p in tests["p"]])


def summary(sweep: Sweep, prefix: str) -> dict[str, str]:
    """The verdicts and numbers that both data sets' chapters quote, under prefixed keys."""
    means = sweep.to_frame()
    lost, ahead, top = loss(means), lead(means), best(means)
    texts = verdicts(means)
    for measure in HEADINGS:
        texts[f"lead_{measure}"] = f"{ahead[measure]:.1%}"
        texts[f"loss_{measure}"] = f"{lost.loc[ADDITIVE, measure]:.0%}"
        texts[measure] = f"{top.loc[ADDITIVE, measure]:#.3g}"
    behind = 1 - top.loc["jelinek-mercer", "g_measure"] / top.loc[DISCOUNTING, "g_measure"]
    texts["jm_behind"] = f"{behind:.1%}"
    p = accuracy_tests(sweep).loc[DISCOUNTING, "p"]
    texts["significant"] = "significant" if p < 0.05 else "not significant"
    return {f"{prefix}_{key}": text for key, text in texts.items()}
