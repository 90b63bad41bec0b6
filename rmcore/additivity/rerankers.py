"""A re-ranker is any object with `rerank`. A technique is one with the weights to try."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Protocol, runtime_checkable

from rmcore.additivity.diversifier import Diversifier
from rmcore.errors import InputError, require_each
from rmcore.run import Run, keeping_origin, require_run


@runtime_checkable
class Reranker(Protocol):
    def rerank(self, run: Run, /) -> Run: ...


Technique = Reranker | Mapping[float, Reranker]


def weights_of(technique: Technique) -> tuple[float, ...]:
    """The weights to try, rising. A lone re-ranker has nothing to tune, and counts as weight 1."""
    if isinstance(technique, Diversifier) and _can_sweep(technique):
        return technique.grid
    return tuple(sorted(_by_weight(technique)))


def at_weights(
    technique: Technique, run: Run, weights: Sequence[float], n: int | None = None
) -> list[Run]:
    """The run as re-ranked at each weight. With `n`, no more than the top `n` is needed."""
    if isinstance(technique, Diversifier) and _can_sweep(technique):
        return technique.sweep(run, weights, n)
    rerankers = _by_weight(technique)

    def each(one: Run) -> list[Run]:
        runs = [rerankers[weight].rerank(one) for weight in weights]
        for reranked in runs:
            require_run(reranked, "What rerank returns")
        return runs

    return keeping_origin(each, run)


def _can_sweep(diversifier: Diversifier) -> bool:
    """`sweep` shares work between weights, but would pass over a subclass's own `rerank`."""
    return type(diversifier).rerank is Diversifier.rerank


def _by_weight(technique: Technique) -> Mapping[float, Reranker]:
    rerankers = technique if isinstance(technique, Mapping) else {1.0: technique}
    require_each("Each weight", rerankers, Real, "a number")
    if not rerankers or not all(
        isinstance(each, Reranker) and not isinstance(each, type) for each in rerankers.values()
    ):
        raise InputError(
            "technique must be an object with a method rerank(run), such as MMR(aspects), or a "
            "dict of such objects by weight."
        )
    return rerankers
