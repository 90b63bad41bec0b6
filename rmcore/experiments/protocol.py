"""How a fitted model is asked for the lists that are measured."""

from rmcore.metrics import Evaluator, Quality
from rmcore.recommender import Recommender


def quality_of_model(evaluator: Evaluator, model: Recommender) -> Quality:
    """The quality of a model that was fitted on the training ratings, under the TestItems
    protocol: each tested user's candidates are the items that anyone rated in the test part."""
    split = evaluator.split
    users = None if split.test.user_counts.all() else split.users  # None spares a lookup of ids.
    return evaluator.of_run(model.recommend(evaluator.n, users, split.candidates))
