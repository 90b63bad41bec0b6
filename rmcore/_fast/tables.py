"""A smoother's and a prior's formulas, evaluated into the arrays that the search reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from rmcore.errors import InputError
from rmcore.priors import ItemPrior
from rmcore.smoothers import Smoother
from rmcore.training import Collection


class Setting(NamedTuple):
    """p(i|v) = s[cell] + b[v] * q[i], where q sums to 1 and b is thus the mass that is moved."""

    s: ndarray
    b: ndarray
    q: ndarray
    slope: ndarray  # In the head, s <= slope[v] * code.
    log_prior: ndarray
    top_log_prior: float


def _evaluate(
    smoother: Smoother, data: Collection, rating: Any, rows: Any, columns: Any
) -> ndarray:
    user, item = data.user(rows), data.item(columns)
    with np.errstate(divide="ignore", invalid="ignore"):  # For users without a rating.
        value = smoother.probability(rating, user, item)
    return np.broadcast_arrays(np.where(user.rated > 0, value, 0.0), item.popularity)[0]


def decompose(smoother: Smoother, data: Collection) -> tuple[ndarray, ndarray, ndarray]:
    """Read s, b and q off the formula, and check on some ratings that they add up to it."""
    cells, everyone = data.packing[1], slice(None)
    q = _evaluate(smoother, data, 0.0, data.totals.argmax(), everyone)
    if (np.isfinite(q) & (q >= 0)).all() and (q[data.masses > 0] > 0).all():
        q = q / q.sum()
        faintest = np.where(q > 0, q, np.inf).argmin()  # Where subtraction loses least of s.
        unrated = _evaluate(smoother, data, 0.0, everyone, faintest)
        s = _evaluate(smoother, data, cells.ratings, cells.users, faintest) - unrated[cells.users]
        b = unrated / q[faintest]

        random = np.random.default_rng(0)
        some, items = random.integers(len(s), size=256), random.integers(len(q), size=256)
        users = cells.users[some]
        literal = _evaluate(smoother, data, cells.ratings[some], users, items)
        adds_up = np.allclose(s[some] + b[users] * q[items], literal, rtol=1e-9, atol=0)
        if adds_up and (s >= -1e-15).all() and (b[data.totals > 0] > 0).all():
            return np.maximum(s, 0), b, q
    raise InputError(
        f"{smoother!r} does not come to s(user, rating) + b(user) * q(item) on these ratings, with "
        "s >= 0, b > 0, and q > 0 for rated items. The exact search needs that form."
    )


def evaluate_setting(smoother: Smoother, prior: ItemPrior, data: Collection) -> Setting:
    s, b, q = decompose(smoother, data)
    codes = np.arange(1, data.packing[0].top_code + 1)
    slope = (s.reshape(len(b), -1)[:, 1:] / codes).max(axis=1) if len(codes) else b
    weight = np.broadcast_to(prior.weight(data.item()), q.shape)
    if not (np.isfinite(weight) & (weight > 0)).all():
        raise InputError(f"{prior!r} must give every item a positive weight.")
    log_prior = np.log(weight / weight.sum())
    return Setting(s, b, q, slope, log_prior, float(log_prior.max()))


def prepare_candidates(setting: Setting, data: Collection, allowed: Any = True) -> tuple[Any, ...]:
    """What the search reads of the allowed items: their traits for the bound (of the head's and
    of all), their places, and the tree of the tail."""
    inverse_prior = np.where(allowed, np.exp(-setting.log_prior), np.nan)
    traits = np.stack([setting.q, inverse_prior, setting.top_log_prior - setting.log_prior])
    of_head = traits.take(data.packing[0].head_items, axis=1)
    places = np.arange(len(setting.q), dtype=np.int32)
    return (of_head, traits), places, _tail_tree(setting, data, allowed)


def _tail_tree(setting: Setting, data: Collection, allowed: Any) -> tuple[ndarray, ...]:
    """A binary tree over the tail's allowed items, in which node x has the children 2x and 2x + 1.

    Each node holds the largest log q, the smallest log prior and the lowest id of its leaves.
    """
    items = data.by_popularity[(allowed & (data.packing[0].slot < 0))[data.by_popularity]]
    leaves = 1 << len(items).bit_length()
    with np.errstate(divide="ignore"):
        log_q = np.log(setting.q[items])
    trees = []
    for at_leaves, empty, combine in (
        (log_q, -np.inf, np.maximum),
        (setting.log_prior[items], 0.0, np.minimum),
        (items, np.int32(len(setting.q)), np.minimum),
    ):
        tree, level = np.full(2 * leaves, empty), leaves
        tree[leaves : leaves + len(items)] = at_leaves
        while level > 1:
            children, level = tree[level : 2 * level], level // 2
            tree[level : 2 * level] = combine(children[::2], children[1::2])
        trees.append(tree)
    return tuple(trees)
