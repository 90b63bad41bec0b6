"""A partial tree kernel, after Moschitti (2006).

A fragment is a node with any subsequence of its children, each a fragment in turn. The kernel
sums over the pairs of equal fragments in two trees. A pair weighs `size` to the power of its
nodes, times `gap` to the power of the children skipped between those kept, in both trees.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rmcore._fast.blocks import map_blocks
from rmcore._fast.jit import kernel
from studies.microblog.trees import Tree

Forest = tuple[np.ndarray, np.ndarray, np.ndarray]


def fragments(
    left: Sequence[Tree], right: Sequence[Tree], size: float = 0.4, gap: float = 0.4
) -> np.ndarray:
    """The kernel of each left tree with each right one. With weights of 1, it is a count."""
    labels: dict[str, int] = {}
    forest, roots = _forest(right, labels)
    by_label = np.argsort(forest[0], kind="stable").astype(np.uint32)
    distinct = {tree: row for row, tree in enumerate(dict.fromkeys(left))}
    trees = [_forest([tree], labels)[0] for tree in distinct]
    firsts = np.searchsorted(forest[0][by_label], np.arange(len(labels) + 1))

    def block(first: int, last: int) -> list[np.ndarray]:
        rooted = np.zeros((max(len(tree[0]) for tree in trees[first:last]), len(by_label)))
        shared = (*forest[1:], by_label, firsts, rooted, float(size), float(gap))
        return [_compare(*tree, *shared)[roots] for tree in trees[first:last]]

    rows = [row for rows in map_blocks(block, len(trees), "Trees") for row in rows]
    return np.array([rows[distinct[tree]] for tree in left])


def similarity(left: Sequence[Tree], right: Sequence[Tree]) -> np.ndarray:
    """The kernel, scaled so that every tree has similarity 1 with itself."""
    table = fragments(left, right)
    table /= np.array([_norm(tree) for tree in left])[:, None]
    table /= np.array([_norm(tree) for tree in right])
    return table


@cache
def _norm(tree: Tree) -> float:
    return float(fragments([tree], [tree])[0, 0] ** 0.5)


def _forest(trees: Sequence[Tree], labels: dict[str, int]) -> tuple[Forest, np.ndarray]:
    """The distinct subtrees, children first, as (labels, starts, children); and the roots."""
    known: dict[tuple[int, tuple[int, ...]], int] = {}

    def number(tree: Tree) -> int:
        key = (labels.setdefault(tree.label, len(labels)), tuple(map(number, tree.children)))
        return known.setdefault(key, len(known))

    roots = np.array([number(tree) for tree in trees])
    own = np.array([label for label, _ in known], np.uint32)
    starts = np.cumsum([0, *(len(children) for _, children in known)], dtype=np.uint32)
    return (own, starts, np.array([c for _, children in known for c in children], np.uint32)), roots


@kernel
def _compare(
    own_labels: np.ndarray,
    own_starts: np.ndarray,
    own_children: np.ndarray,
    starts: np.ndarray,
    children: np.ndarray,
    by_label: np.ndarray,
    firsts: np.ndarray,
    rooted: np.ndarray,
    size: float,
    gap: float,
) -> np.ndarray:
    """The kernel of one tree with every subtree of a forest.

    rooted[i, j] is the weight of the fragments that start at both i and j. It is 0 between calls.
    """
    earlier, totals = np.zeros(len(children)), np.zeros(len(by_label))
    for i, label in enumerate(own_labels):
        alike = by_label[firsts[label] : firsts[label + 1]]
        for j in alike:
            rooted[i, j] = size
        # Sum over equal subsequences of children by their last pair (x, y). earlier[y] holds
        # those that end before both, weighed by their gaps up to there.
        for x in range(own_starts[i], own_starts[i + 1]):
            below, carried = rooted[own_children[x]], 1.0 if x > own_starts[i] else 0.0
            for j in alike:
                along = weight = 0.0
                for y in range(starts[j], starts[j + 1]):
                    before = carried * earlier[y]
                    ending = below[children[y]] * (1 + before)
                    earlier[y] = gap * before + along
                    along = gap * along + ending
                    weight += ending
                rooted[i, j] += size * weight

    copies = np.zeros(len(own_labels))  # How often each distinct subtree occurs in the tree.
    copies[-1] = 1
    for i in range(len(own_labels) - 1, -1, -1):
        for x in range(own_starts[i], own_starts[i + 1]):
            copies[own_children[x]] += copies[i]
        for j in by_label[firsts[own_labels[i]] : firsts[own_labels[i] + 1]]:
            totals[j] += copies[i] * rooted[i, j]
            rooted[i, j] = 0
    for j in range(len(totals)):
        for y in range(starts[j], starts[j + 1]):
            totals[j] += totals[children[y]]
    return totals
