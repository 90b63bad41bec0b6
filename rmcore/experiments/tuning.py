"""Choosing a model's settings on validation data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from numbers import Integral, Real
from typing import Any

import pandas as pd

from rmcore._fast.ties import first_best
from rmcore.data.splits import split
from rmcore.errors import InputError, note, require_each, require_kind
from rmcore.experiments.protocol import quality_of_model
from rmcore.metrics import Evaluator
from rmcore.ratings import Ratings
from rmcore.recommender import Recommender, unfitted_copy

MOST_GROWTH = 12


@dataclass(frozen=True)
class Axis:
    """Rising values to try for one setting, and the limits up to which the grid may grow.

    It grows by the ratio of its last two values or, with `linear`, by their difference.
    `make` turns a value into the setting, as `Additive` does.
    """

    values: tuple[float, ...]
    lowest: float = 0
    highest: float = math.inf
    linear: bool = False
    make: Callable[[Any], Any] = lambda value: value

    def __post_init__(self) -> None:
        values = require_each("Each value of an axis", self.values, Real, "a number")
        object.__setattr__(self, "values", tuple(values))
        require_each("The limit of an axis", [self.lowest, self.highest], Real, "a number")
        require_kind("make", self.make, Callable, "a function or a class, such as Additive")
        if len(values) < 2 or values != sorted(set(values)):
            raise InputError(f"An axis needs two or more rising values, not {self.values}.")
        if self.values[0] <= 0 and not self.linear:
            raise InputError("An axis with values of 0 or less must be linear.")

    def beyond(self, edge: float, inner: float) -> float:
        value = 2 * edge - inner if self.linear else edge * edge / inner
        value = min(max(float(f"{value:.3g}"), self.lowest), self.highest)
        return round(value) if all(isinstance(each, Integral) for each in self.values) else value


@dataclass(frozen=True, eq=False)
class Tuning:
    """What `tune` chose, and from what."""

    model: Recommender
    """With the best settings, fitted on all the training ratings."""
    best: dict[str, float]
    trials: pd.DataFrame
    """Each setting that was tried, with its validation measures."""


def tune(
    model: Recommender,
    axes: Mapping[str, Axis],
    train: Ratings,
    n: int = 10,
    threshold: float | None = None,
    seed: int = 1,
) -> Tuning:
    """Try the grid on a fifth of `train`, held out, and keep the setting with the best nDCG.

    While the best lies on an edge, the grid grows past it, as far as the model allows. No test
    rating is ever seen. `n` and `threshold` are as in `quality`. The validation split is
    `split(train, seed=seed)`, which is independent of the `split` that made `train`, whatever its
    seed. Ratings that went through a file have forgotten that seed, so give another one.
    """
    require_kind("model", model, Recommender, "a model such as RM2()")
    wanted = 'as in {"neighbours": Axis((25, 50, 100))}'
    require_kind("axes", axes, Mapping, f"an Axis for each setting, {wanted}")
    require_each("Each axis", axes.values(), Axis, f"an Axis, {wanted}")
    validation = split(train, seed=seed)
    evaluator = Evaluator(validation, n, threshold)
    fitted = unfitted_copy(model).fit(validation.train)
    trials: dict[tuple[float, ...], dict[str, float]] = {}

    def at(point: tuple[float, ...]) -> dict[str, Any]:
        return {name: axis.make(x) for (name, axis), x in zip(axes.items(), point, strict=True)}

    grid = [list(axis.values) for axis in axes.values()]
    for _ in range(MOST_GROWTH + 1):
        for point in product(*grid):
            if point not in trials:
                fitted = fitted.vary(**at(point))
                trials[point] = quality_of_model(evaluator, fitted).means()
        best = list(trials)[first_best([trial["ndcg"] for trial in trials.values()])]
        grown = [_grown(model, *each) for each in zip(axes, axes.values(), grid, best, strict=True)]
        if grown == grid:
            break
        grid = grown
    else:
        raise InputError("The best setting is still on the grid's edge. Start nearer to it.")
    table = pd.DataFrame(dict(zip(axes, point, strict=True)) | row for point, row in trials.items())
    return Tuning(
        unfitted_copy(model, **at(best)).fit(train), dict(zip(axes, best, strict=True)), table
    )


def _grown(
    model: Recommender, name: str, axis: Axis, values: list[float], best: float
) -> list[float]:
    edges = ((values[0], values[1]), (values[-1], values[-2]))
    for value in (axis.beyond(*edge) for edge in edges if edge[0] == best):
        try:
            unfitted_copy(model, **{name: axis.make(value)})
        except InputError as error:
            note(f"The grid of {name} stops at {best:g}, its best value. {error}")
        else:
            return sorted({*values, value})
    return values
