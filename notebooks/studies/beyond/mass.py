"""The amount of smoothing, apart from the kind of background."""

import pandas as pd

import rmcore as rm
from rmcore.experiments.comparison import per_user
from studies.beyond.tuned_models import MEASURES, PAPER, TunedModels, mean_of

TOWARDS_NONE: dict[type[rm.Smoother], tuple[float, ...]] = {
    rm.Additive: (0.00001, 0.0001, 0.003, 0.03, 0.3),
    rm.AbsoluteDiscounting: (0.001, 0.01, 0.03),
    rm.JelinekMercer: (0.0001, 0.001, 0.01, 0.03),
    rm.Dirichlet: (0.01, 0.1, 1, 3, 10, 30),
}


def by_mass(fitted: TunedModels) -> pd.DataFrame:
    """The paper's grids and their extensions, with the mass that each setting moves."""
    rows = []
    for kind, extension in TOWARDS_NONE.items():
        for value in sorted({*kind.grid, *extension}):
            models = [model.vary(smoother=kind(value)) for model in fitted.models(PAPER)]
            mass = pd.Series(model.mass_moved() for model in models).mean()  # type: ignore[attr-defined]
            row = {"smoothing": kind.name, "parameter": value, "in_paper": value in kind.grid}
            rows.append(row | {"mass": mass} | dict(mean_of(fitted.measure(models))))
    return pd.DataFrame(rows)


def at_equal_mass(
    fitted: TunedModels, gammas: tuple[float, ...] = (0.001, 0.01, 0.1, 1)
) -> pd.DataFrame:
    """Additive over Dirichlet at μ = γ|I|, as relative gains, with the test of nDCG."""
    rows = []
    for gamma in gammas:
        mu = gamma * len(fitted.splits[0].train.items)
        dirichlet, additive = (
            fitted.measure(model.vary(smoother=smoother) for model in fitted.models(PAPER))
            for smoother in (rm.Dirichlet(mu), rm.Additive(gamma))
        )
        test = rm.paired_test(per_user(dirichlet)["ndcg"], per_user(additive)["ndcg"])
        gains = (mean_of(additive) / mean_of(dirichlet) - 1)[MEASURES]
        rows.append({"γ": gamma, "μ": mu} | dict(gains) | {"p": test.p})
    frame = pd.DataFrame(rows)
    return frame.assign(p=rm.holm(frame["p"]))
