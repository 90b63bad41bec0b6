"""The result of `compare_models`: its advice, and its table."""

import html
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rmcore._support.wording import decimals
from rmcore.data.splits import Split
from rmcore.evaluation.results import Quality
from rmcore.experiments.comparison import Comparison
from rmcore.experiments.significance import paired_test, standing
from rmcore.recommender import Recommender, unfitted_copy

POPULARITY = "popularity"


@dataclass(frozen=True, eq=False, repr=False)
class ModelChoice:
    """What `compare_models` found. Printed, it is the advice and the table."""

    split: Split
    results: dict[str, Quality]
    """Each model's and each run's measures on the test ratings."""
    models: dict[str, Recommender]
    """Each model with its chosen settings, not fitted."""
    tuning: pd.DataFrame
    """For each model: its chosen `settings`, their `validation` value, how many settings were
    `tried`, and the seconds that it took to `tune`, `fit` and `recommend`."""
    frontiers: pd.DataFrame
    """The first measure and Gini of each model under each popularity penalty."""
    left_out: dict[str, str]
    """The reason for each model that could not be run."""
    chosen: str
    """The model that did best on the validation ratings."""
    comparison: Comparison
    """Every system against the chosen model."""
    ahead_of_popularity: list[str]
    """The systems that are significantly better than popularity on the first measure."""

    @property
    def measure(self) -> str:
        """The first measure, by which settings and models were chosen."""
        return self.results[self.chosen].measures[0]

    @property
    def advised(self) -> str:
        """The chosen model, or popularity if no model is shown to beat that."""
        return self.chosen if self.models.keys() & self.ahead_of_popularity else POPULARITY

    @property
    def best(self) -> Recommender:
        """The advised model, ready to be fitted on all the ratings."""
        return unfitted_copy(self.models[self.advised])

    @property
    def advice(self) -> list[str]:
        label, settings = self.comparison.labels[self.measure], self.tuning["settings"][self.chosen]
        chosen = f"{self.chosen} ({settings})" if settings else self.chosen
        if not self.models.keys() & self.ahead_of_popularity:
            subject = "No model" if self.ahead_of_popularity else "Nothing"
            said = [f"{subject} beats popularity significantly, so use popularity."]
            said += [f"The best model on the validation ratings was {chosen}."]
        else:
            said = [f"Use {chosen}, the best model by {label} on the validation ratings."]
        value = f"{self.results[self.chosen][self.measure]:.{decimals(self.measure)}f}"
        signs = self.comparison.signs()[self.measure].drop(self.chosen)
        said += [f"On the test ratings, where its {label} is {value}, {standing(signs)}."]
        behind = (signs[signs.index.isin(self.models)] > 0).any()
        if self.advised == self.chosen and (behind or signs.get(POPULARITY) == 0):
            said += ["So treat this advice with caution."]
        values = pd.Series({name: result[self.measure] for name, result in self.results.items()})
        for name, place in (
            values.rank(method="min", ascending=False).drop(list(self.models)).items()
        ):
            shown = f"{values[name]:.{decimals(self.measure)}f}"
            said += [f"{name} has {shown}, which is place {place:.0f} of {len(values)}."]
        new, tested = len(self.split.new_users), len(self.split.users)
        fate = ": they have no training rating, so every system gave them the popular items"
        said += [f"{new:,} of the {tested:,} test users were new{fate if new else ''}."]
        return said + [f"{name} was left out. {why}" for name, why in self.left_out.items()]

    def to_frame(self) -> pd.DataFrame:
        """A row for each system and measure: model, settings, measure, value, the value's 95%
        interval (low, high), the test against the chosen model, and the times."""
        rows = []
        for test in self.comparison.tests.itertuples():
            result, low, high = self.results[test.system], np.nan, np.nan
            if test.measure in result.per_user:
                scores = result.per_user[test.measure]
                _, _, low, high, _, _ = paired_test(0 * scores, scores)
            rows.append((test.system, repr(result.measure(test.measure)), test.value, low, high))
        table = pd.DataFrame(rows, columns=["model", "measure", "value", "low", "high"])
        table.insert(1, "settings", table["model"].map(self.tuning["settings"]).fillna(""))
        against = {"low": "difference_low", "high": "difference_high"}
        tests = self.comparison.tests[["difference", *against, "p_holm"]].rename(columns=against)
        seconds = self.tuning[["tune", "fit", "recommend"]].add_suffix("_seconds")
        return table.join(tests).join(seconds, on="model")

    def __repr__(self) -> str:
        return "\n".join([*self.advice, "", repr(self.comparison)])

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(' '.join(self.advice))}</p>{self.comparison._repr_html_()}"
