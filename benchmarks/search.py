"""The bound-and-stop search, against scoring every item."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np

import rmcore as rm
from benchmarks.peers import BlasRM2
from benchmarks.timing import Race, Reading, typical_seconds
from rmcore.data import movielens
from rmcore.report.style import styled
from rmcore.report.sweep_figures import g_measure_figure, measures_figure

BLAS = "BLAS and log"


def races() -> Iterator[Race | Reading]:
    (split,), smoother = movielens.splits("ml-1m"), rm.Additive(0.01)
    model, blas = rm.RM2(smoother, 100).fit(split.train), BlasRM2(split.train, 100)
    agreement = np.mean(model.recommend(10).ranked == np.concatenate(blas.recommend(smoother, 10)))
    if agreement < 0.999:
        raise RuntimeError(f"The baseline agrees on only {agreement:.1%} of the entries.")

    other = model.vary(smoother=rm.Additive(1))  # So that the smoother's evaluation is timed too.

    def ours(n: int) -> rm.Run:
        return other.vary(smoother=smoother).recommend(n)

    for work, n, target in (("Top 10", 10, 20), ("Top 100", 100, 8), ("All items ranked", 3706, 1)):
        yield Race(
            f"{work}, ML-1M", partial(ours, n), {BLAS: partial(blas.recommend, smoother, n)}, target
        )
    yield Race(
        "The sweep of 35 settings, ML-1M",
        lambda: rm.sweep(split, 100).to_frame(),
        {BLAS: lambda: [blas.recommend(kind(kind.grid[2]), 10) for kind in rm.PAPER_SMOOTHERS]},
        target=75,
        peer_scale=35 / 4,  # Its cost does not depend on the parameter.
    )
    yield Reading("Figures 1 to 3, from the files", typical_seconds(_figures, 1), "s", 20)

    profiles = [
        dict(zip(*rows[["item", "rating"]].T.values, strict=True))
        for _, rows in split.train.to_frame().groupby("user")
    ][::20]
    each = typical_seconds(lambda: [model.recommend_new(own) for own in profiles]) / len(profiles)
    yield Reading("A list for a new user, ML-1M", 1000 * each, "ms", 1)


@styled
def _figures() -> None:
    sweeps = {name: rm.sweep(movielens.splits(name), k) for name, k in movielens.NEIGHBOURS.items()}
    for figure in (*map(measures_figure, sweeps.values()), g_measure_figure(sweeps)):
        figure.savefig(io.BytesIO())
