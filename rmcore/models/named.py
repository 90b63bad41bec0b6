"""The models by their names on the command line."""

from collections.abc import Callable
from functools import partial

from rmcore.models.base import Recommender
from rmcore.models.baselines import EASE, RM1, ItemKNN, Popularity, PureSVD, RP3beta, UserKNN
from rmcore.models.priors import PopularityPrior, SimilarityPrior
from rmcore.models.rm2 import RM2
from rmcore.models.similarities import QueryLikelihood
from rmcore.models.smoothers import Additive

rm2_idf = partial(
    RM2,
    smoother=Additive(0.003),
    neighbours=600,
    similarity=QueryLikelihood(0.85, 2),
    item_prior=PopularityPrior(0.48),
    neighbour_prior=SimilarityPrior(4),
)

MODELS: dict[str, Callable[..., Recommender]] = {
    "rm2": RM2,
    "rm2-idf": rm2_idf,
    "rm1": RM1,
    "popularity": Popularity,
    "user-knn": UserKNN,
    "item-knn": ItemKNN,
    "puresvd": PureSVD,
    "rp3beta": RP3beta,
    "ease": EASE,
}
