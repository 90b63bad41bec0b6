"""The priors p(i) and p(v) of Eq. 1. Each is its formula, up to a constant that RM2 works out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from rmcore.errors import require_kind, require_number
from rmcore.smoothers import Item


class ItemPrior(ABC):
    """Subclass this and write `weight` to get the proof and the fast search."""

    @abstractmethod
    def weight(self, item: Item) -> Any:
        """A positive number in proportion to p(item)."""


class NeighbourPrior(ABC):
    """Subclass this and write `weight` to weigh neighbours in your own way."""

    @abstractmethod
    def weight(self, similarity: Any) -> Any:
        """A positive number in proportion to p(v), from v's similarity over the nearest's."""


def require_item_prior(prior: object) -> None:
    require_kind("item_prior", prior, ItemPrior, "a prior such as PopularityPrior(0.5)")


@dataclass(frozen=True)
class PopularityPrior(ItemPrior):
    """p(i) ∝ p(i|C) ** power, which is uniform at 0.

    Eq. 1 divides by p(i) once for each rated item, so a positive power favours rare items.
    """

    power: Any = 0

    def __post_init__(self) -> None:
        require_number("The power of popularity", self.power, -4, 4)

    def weight(self, item: Item) -> Any:
        return item.rarity**-self.power


@dataclass(frozen=True)
class SimilarityPrior(NeighbourPrior):
    """p(v) ∝ similarity ** power, which is uniform at 0."""

    power: Any = 0

    def __post_init__(self) -> None:
        require_number("The power of similarity", self.power, 0, 64)

    def weight(self, similarity: Any) -> Any:
        return similarity**self.power
