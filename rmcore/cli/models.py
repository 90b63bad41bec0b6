"""The models by their names on the command line."""

from collections.abc import Callable

from rmcore.baselines import EASE, RM1, ItemKNN, Popularity, PureSVD, RP3beta, UserKNN
from rmcore.neighbours import QueryLikelihood, Similarity
from rmcore.priors import ItemPrior, NeighbourPrior, PopularityPrior, SimilarityPrior
from rmcore.recommender import Recommender
from rmcore.rm2 import RM2
from rmcore.smoothers import Additive, Smoother


def rm2_idf(
    smoother: Smoother = Additive(0.003),
    neighbours: int = 1000,
    item_prior: ItemPrior = PopularityPrior(0.51),
    neighbour_prior: NeighbourPrior = SimilarityPrior(3.75),
    similarity: Similarity = QueryLikelihood(0.75, 2),
) -> RM2:
    """RM2 that promotes the IDF effect: a popularity prior, over language-model neighbourhoods in
    which the nearest count most. The defaults were chosen on validation splits of MovieLens."""
    return RM2(smoother, neighbours, item_prior, neighbour_prior, similarity)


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
