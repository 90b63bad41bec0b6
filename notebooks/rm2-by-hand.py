# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # RM2 by hand
#
# **How does RM2 turn a table of ratings into a list of recommendations, and why must it smooth?**
#
# Relevance models come from text search, where they pick words to add to a query: take the
# documents that match the query best, and find the words that go with the query's words in them
# {cite:p}`lavrenko2001`. {cite:t}`parapar2013` saw that recommendation has the same shape. A
# user's rated films are the query, similar users are the best documents, and the words to add are
# the films to recommend. RM2 is the second of two ways to estimate such a model.
#
# We work it through on five users and five films, with nothing but arithmetic on tables, and then
# check the result against `rmcore`.
#
# ## The ratings
#
# We write $r(v,i)$ for the rating that user $v$ gave item $i$, with 0 for none. $\mathcal{I}$ is
# the catalogue, and $\mathcal{I}_u$ the items that $u$ rated. Our task is to recommend a film to
# the user $u$, who has seen only *Alien* and *Brazil*.

# %%
import numpy as np
import pandas as pd

import rmcore as rm
from rmcore.data import movielens
from studies.chapter import glue_values
from studies.worked_example import TABLE, as_ratings

r = TABLE
r

# %% [markdown]
# ## Step 1: find the neighbours
#
# Two users are alike when their rows point the same way. The cosine of the angle between the rows
# measures that:
#
# $$
# \cos(u,v) = \frac{\sum_i r(u,i)\, r(v,i)}{\sqrt{\sum_i r(u,i)^2}\, \sqrt{\sum_i r(v,i)^2}}
# $$ (eq-cosine)
#
# The *neighbourhood* $V_u$ holds the $k$ other users with the highest cosine. We take $k = 2$.

# %%
unit = r.div(np.linalg.norm(r, axis=1), axis=0)
cosine = (unit @ unit.loc["u"]).drop("u")
neighbours = cosine.nlargest(2).index
cosine.to_frame("cosine with u").T.round(2)

# %% [markdown]
# So the neighbours are `v1` and `v2`.
#
# ## Step 2: give each neighbour a language model
#
# A *language model* is a probability distribution over words, here over films. $p(i|v)$ is the
# chance of drawing film $i$ from neighbour $v$. The plainest estimate, that of maximum
# likelihood, is the film's share of the neighbour's rating total $T_v = \sum_j r(v,j)$:
#
# $$
# p_{ml}(i|v) = \frac{r(v,i)}{T_v}
# $$ (eq-ml)

# %%
given = r.loc[neighbours]
totals = given.sum(axis=1)
plain = given.div(totals, axis=0)
plain.round(3)

# %% [markdown]
# ## Step 3: score each candidate
#
# RM2 scores a film $i$ by its probability under the user's *relevance model* $R_u$:
#
# $$
# p(i|R_u) \propto p(i) \prod_{j \in \mathcal{I}_u} \sum_{v \in V_u} \frac{p(i|v)\, p(v)}{p(i)}\, p(j|v)
# $$ (eq-rm2)
#
# Read it from the inside. The fraction is $p(v|i)$ by Bayes' rule: how much neighbour $v$ speaks
# for film $i$. The sum is then the chance of getting from $i$ to a film $j$ that the user rated,
# by way of a neighbour. The product asks that $i$ lead to *every* film that the user rated.
#
# The *priors* $p(i)$ and $p(v)$ are uniform: $1/|\mathcal{I}|$ and $1/|V_u|$. Here is the sum for
# each candidate (a row) and each rated film (a column), and the score that results.

# %%
seen = r.loc["u"] > 0
p_i, p_v = 1 / len(r.columns), 1 / len(neighbours)


def by_hand(p):
    sums = (p.loc[:, ~seen] * p_v / p_i).T @ p.loc[:, seen]
    return sums.assign(score=p_i * sums.prod(axis=1))


by_hand(plain).round(4)

# %% [markdown]
# *Dune* scores zero, although a close neighbour gave it five stars. No neighbour rated both *Dune*
# and *Brazil*, and one zero wipes out the whole product. A real user has rated dozens of films, so
# nearly every candidate would meet this fate.
#
# ## Step 4: smooth
#
# *Smoothing* moves a little probability to the films that a neighbour did not rate. The three classic
# *collection smoothers* {cite:p}`zhai2004` share it out by a film's *popularity*, its part of all the
# rating points (stars) in the collection $\mathcal{C}$ of all users' ratings:
#
# $$
# p(i|\mathcal{C}) = \frac{\sum_v r(v,i)}{\sum_v T_v}
# $$ (eq-popularity)
#
# The fourth, Additive smoothing, shares it out evenly. Each has one parameter, and a larger value
# smooths more.
#
# **Jelinek-Mercer** {cite:p}`jelinek1980` mixes in the collection:
#
# $$
# p(i|v) = (1-\lambda)\, \frac{r(v,i)}{T_v} + \lambda\, p(i|\mathcal{C})
# $$
#
# **Dirichlet** {cite:p}`mackay1995` adds $\mu$ points, by popularity:
#
# $$
# p(i|v) = \frac{r(v,i) + \mu\, p(i|\mathcal{C})}{T_v + \mu}
# $$
#
# **Absolute Discounting** {cite:p}`ney1994` takes $\delta$ from each rating, and shares that out:
#
# $$
# p(i|v) = \frac{\max(r(v,i) - \delta, 0) + \delta\, |\mathcal{I}_v|\, p(i|\mathcal{C})}{T_v}
# $$
#
# **Additive** adds $\gamma$ points to every film:
#
# $$
# p(i|v) = \frac{r(v,i) + \gamma}{T_v + \gamma\, |\mathcal{I}|}
# $$
#
# We try two of them, each adding five points to a neighbour's total: Dirichlet with $\mu = 5$, and
# Additive with $\gamma = 1$.

# %%
popularity = r.sum() / r.sum().sum()
smoothed = {
    rm.Dirichlet(5): (given + 5 * popularity).div(totals + 5, axis=0),
    rm.Additive(1): (given + 1).div(totals + 1 * len(r.columns), axis=0),
}
scores = pd.DataFrame({str(smoother): by_hand(p).score for smoother, p in smoothed.items()})
scores.round(4)

# %% tags=["hide-input"]
assert list(neighbours) == ["v1", "v2"] and by_hand(plain).score["Dune"] == 0
assert scores.loc["Dune"].min() > 0
assert np.isclose(*scores.loc[["Casablanca", "Eraserhead"], "Additive(1)"])
ratio = scores.loc["Casablanca", "Dirichlet(5)"] / scores.loc["Eraserhead", "Dirichlet(5)"]
assert ratio > 1
glue_values(hand_ratio=f"{ratio:.1f}")

# %% [markdown]
# *Dune* is back in the running. Now look at *Casablanca* and *Eraserhead*. The neighbours treat
# them exactly alike, and Additive smoothing gives them the same score. Dirichlet smoothing scores
# *Casablanca* {glue:text}`hand_ratio` times as high, only because two users *outside* the
# neighbourhood like it. That bias is the subject of the [next chapter](idf-effect.ipynb).
#
# ## The same with `rmcore`
#
# The library never builds these tables: it [skips the films that cannot make the list](speed.ipynb).
# It reports the natural logarithm of {eq}`eq-rm2`, and agrees with our arithmetic.

# %%
for smoother in smoothed:
    model = rm.RM2(smoother, neighbours=2).fit(as_ratings(r))
    ranked = model.recommend(users=["u"]).to_frame().set_index("item")
    assert np.allclose(np.exp(ranked.score), scores.loc[ranked.index, str(smoother)])

ranked[["rank", "score"]].round(3).rename_axis(None)

# %% [markdown]
# This is the list under Additive smoothing. Tied films go in the order of their ids.
#
# Real data needs no other code. Here are the best five films for the first user of
# [MovieLens 100k](protocol.ipynb).

# %%
ratings, titles = movielens.ratings("ml-100k"), movielens.films("ml-100k").title
model = rm.RM2(rm.Additive(0.01), neighbours=50).fit(ratings)
top = model.recommend(n=5, users=["1"]).to_frame()
top.set_index(titles[top.item].to_numpy())[["score"]].round(1)

# %% tags=["hide-input"]
glue_values(
    hand_rated=f"{ratings.user_counts[0]}", hand_exponent=f"{-top.score[0] / np.log(10):.0f}"
)
assert np.exp(top.score[0]) == 0

# %% [markdown]
# The scores show why logarithms are needed. This user rated {glue:text}`hand_rated` films, so the
# best product has that many factors and about {glue:text}`hand_exponent` zeros after the decimal
# point. As a floating-point number it would be 0.
#
# ## The answer, and its limits
#
# RM2 recommends the films that the user's neighbours connect to *all* of the user's own films.
# Because that is a product, it needs smoothing, and the smoother then has a say in the ranking.
#
# The model ignores some things that one might expect it to use. The user's own ratings only choose
# the neighbours: in {eq}`eq-rm2` a film with one star counts as much as one with five. A low rating
# from a neighbour is weak evidence for a film, never evidence against it. And scores rank films
# for one user; they cannot be compared between users.
