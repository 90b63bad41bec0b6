"""What was measured, and under which conditions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from rmcore._support.wording import decimals
from rmcore.errors import InputError
from rmcore.evaluation.measures import OF_ALL_LISTS, Measure
from rmcore.metrics import g_measure
from rmcore.run import Run

PAPER_MEASURES = ("ndcg", "gini", "msi")


class Conditions(NamedTuple):
    """Results can be compared only if these agree."""

    data: str | None = None  # A checksum of the split or the judgments.
    cutoff: int | None = None
    threshold: float | None = None
    candidates: str | None = None  # None where it is not known, as for lists from a file.


@dataclass(frozen=True, eq=False, repr=False)
class Quality:
    """The measures of one run. `result["recall"]` gives a measure's value.

    `per_user` has a column for each measure that has a value for one list, by user id. `lists`
    holds the lists that were measured, in the same order, with positions in the catalogue.
    `conditions` records the data, cut-off, threshold and candidates, for `compare` to check.
    """

    per_user: pd.DataFrame
    lists: Run
    measures: tuple[str, ...] = PAPER_MEASURES
    conditions: Conditions = Conditions()
    # The lists at each shorter cut-off. Cutting `lists` again would be wrong where it has lost
    # unjudged documents, since the rest have moved up.
    shorter: Mapping[int, Run] = field(default_factory=dict)

    def __getitem__(self, name: str) -> float:
        wanted = self.measure(name)
        for own in self.measures:
            if own in self.per_user and self.measure(own) == wanted:
                return float(self.per_user[own].mean())
        if wanted not in map(self.measure, self.measures):
            raise InputError(f"{name} was not measured. There are: {', '.join(self.measures)}.")
        lists = self.shorter.get(wanted.k, self.lists)
        times_listed = np.bincount(lists.ranked, minlength=len(lists.items))
        return float(OF_ALL_LISTS[wanted.kind](times_listed))

    def measure(self, name: str) -> Measure:
        return Measure.parse(name, self.conditions.cutoff)

    @property
    def ndcg(self) -> float:
        return self["ndcg"]

    @property
    def gini(self) -> float:
        return self["gini"]

    @property
    def msi(self) -> float:
        return self["msi"]

    @property
    def g_measure(self) -> float:
        return float(g_measure(self.ndcg, self.gini, self.msi))

    def means(self) -> dict[str, float]:
        """Each measure's value, and the G-measure where its three parts are among them."""
        values = {name: self[name] for name in self.measures}
        if values.keys() >= set(PAPER_MEASURES):
            values["g_measure"] = float(g_measure(*map(values.get, PAPER_MEASURES)))
        return values

    def __repr__(self) -> str:
        values = (f"{name}={self[name]:.{decimals(name)}f}" for name in self.measures)
        return f"Quality({', '.join(values)})"
