"""Which model should be used on these ratings, and how do lists from elsewhere fare beside it?"""

import html
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rmcore._fast.ties import first_best
from rmcore._support import ids
from rmcore._support.wording import decimals, joined
from rmcore.data.splits import Split
from rmcore.errors import InputError, option, require_each, require_kind
from rmcore.evaluation.evaluator import Evaluator
from rmcore.evaluation.measures import Names
from rmcore.evaluation.models import frontier
from rmcore.evaluation.results import Quality
from rmcore.experiments.comparison import Comparison, compare
from rmcore.experiments.grids import Grid, grids
from rmcore.experiments.significance import paired_test, standing
from rmcore.experiments.tuning import best_trial, require_tunable
from rmcore.recommender import ALL_ITEMS, Recommender, unfitted_copy
from rmcore.run import Run, origin, require_run, spliced, with_origin

MEASURES = ("ndcg", "recall", "mrr", "hit", "coverage", "gini", "msi")
POPULARITY = "popularity"
SAMPLE = 3000
"""Tuning and the frontier measure a seeded sample of this many users, none of them new: popularity
alone can serve those, and would win by it. The test measures all users."""
PENALTIES = (0, 0.1, 0.2, 0.3, 0.45, 0.6)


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


def compare_models(
    split: Split,
    models: Iterable[str] | Mapping[str, Any] | None = None,
    runs: Mapping[str, Run] | None = None,
    measures: Names = MEASURES,
    n: int = 10,
    threshold: float | None = None,
    seed: int = 0,
    announce: Callable[[str], object] = lambda step: None,
) -> ModelChoice:
    """Tune models on validation ratings, and measure them on the test ratings, over all items.

    `models` names some of the library's, and by default all: rm2, rm2-idf, rm1, user-knn, item-knn,
    puresvd, rp3beta and ease. It may also be a dict that gives a name to a library model's name, to
    a model of your own, or to (model, axes) as `tune` takes them. Popularity always takes part.
    `runs` names lists that were made elsewhere, from the split's training ratings.

    The first of `measures` chooses the settings and the model, on `split.validations()`. `n` and
    `threshold` are as in `quality`. `announce` is told of each step as it starts.
    """
    require_kind("split", split, Split, "a Split, as split and read_split return")
    test = Evaluator(split, n, threshold, measures)
    if not test.has_relevant:
        raise InputError(f"No test rating reaches {test.threshold:g}. Lower {option('threshold')}.")
    require_kind("runs", runs or {}, Mapping, 'named runs, as in {"mine": run}')
    first, runs = next(iter(test.measures)), dict(runs or {})
    entrants = _entrants(split, models)
    for name, run in runs.items():
        require_run(run, f"The run {name}")
        if name in entrants:
            raise InputError(f"The run {name} has the name of a model. Give it another.")
        if origin(run).candidates not in (None, ALL_ITEMS):
            raise InputError(f"The run {name} was made among candidates. It must rank all items.")
    sample, curve = split.sample(SAMPLE, seed), [first, f"gini@{test.measures[first].k}"]
    try:
        inner = [each.sample(SAMPLE, seed) for each in split.validations(seed + 1, most=3)]
    except InputError as error:
        raise InputError(f"The training part cannot be split for validation. {error}") from None
    validation = [Evaluator(each, n, test.threshold, test.measures[first]) for each in inner]

    popular = entrants[POPULARITY].model.fit(split.train).recommend(test.depth, split.new_users)
    theirs = {name: _serving_new_users(run, popular, split) for name, run in runs.items()}
    for name, run in theirs.items():
        test.check(run, name)

    results, tuned, rows, curves, left_out = {}, {}, {}, [], {}
    for number, (name, (model, axes)) in enumerate(entrants.items(), start=1):
        announce(f"Model {number} of {len(entrants)}: {name}")
        try:
            clock = [time.perf_counter()]
            best, trials = best_trial(model, axes, validation, "all")
            model = unfitted_copy(model, **{key: axes[key].make(best[key]) for key in axes})
            clock.append(time.perf_counter())
            fitted = unfitted_copy(model).fit(split.train)
            clock.append(time.perf_counter())
            run = fitted.recommend(test.depth, split.users)
            clock.append(time.perf_counter())
        except (InputError, MemoryError) as error:
            left_out[name] = str(error) if isinstance(error, InputError) else "Memory ran out."
            continue
        results[name], tuned[name] = test.of_run(_serving_new_users(run, popular, split)), model
        settings = " ".join(f"{key}={value:g}" for key, value in best.items())
        rows[name] = (settings, trials.iloc[:, len(axes)].max(), len(trials), *np.diff(clock))
        with suppress(InputError):  # A reader's model whose scores are negative takes no penalty.
            curves.append(
                frontier({name: fitted}, sample, PENALTIES, n, test.threshold, curve, "all")
            )
        del fitted  # It may hold most of the memory that the next model needs.
    results |= {name: test.of_run(run) for name, run in theirs.items()}
    if len(results) < 2:
        raise InputError(" ".join(["Only popularity is left to compare.", *left_out.values()]))

    announce("Testing the differences")
    columns = ["settings", "validation", "tried", "tune", "fit", "recommend"]
    tuning = pd.DataFrame(rows.values(), list(rows), columns)
    chosen = tuning.index[first_best(tuning["validation"])]
    on_first = {name: replace(result, measures=(first,)) for name, result in results.items()}
    signs = compare(on_first, POPULARITY, seed=seed).signs()[first]
    comparison, ahead = compare(results, chosen, 1000, seed), list(signs.index[signs > 0])
    frontiers = pd.concat(curves, ignore_index=True)
    return ModelChoice(
        split, results, tuned, tuning, frontiers, left_out, chosen, comparison, ahead
    )


def _entrants(split: Split, models: Any) -> dict[str, Grid]:
    known = grids(split.train)
    if not isinstance(models, Mapping):
        names = known if models is None else require_each("A model's name", models, str, "text")
        models = {name: name for name in names}
    entrants = {POPULARITY: known[POPULARITY]}
    for name, given in models.items():
        if isinstance(given, str) and given not in known:
            raise InputError(f"There is no model {given!r}. Choose from {joined(known)}.")
        if name == POPULARITY != given:
            raise InputError("The name popularity is taken by the baseline. Choose another.")
        if isinstance(given, str):
            grid = known[given]
        else:
            grid = Grid(*given) if isinstance(given, tuple) and len(given) == 2 else Grid(given, {})
        require_tunable(*grid)
        entrants.setdefault(str(name), grid)
    return entrants


def _serving_new_users(run: Run, popular: Run, split: Split) -> Run:
    """The lists of the tested users, where a new user who has none gets the popular items.

    Popularity alone can serve new users, and would otherwise win on them for that reason only.
    """
    if not len(popular.users):
        return run
    served = run.users[run.lengths > 0]
    wanted = [ids.translate(run.users, split.users) >= 0, ids.translate(popular.users, served) < 0]
    if not wanted[0].any():
        return run  # It belongs to other data, which its check will say.
    return with_origin(spliced(split.users, [run, popular], wanted), origin(run))
