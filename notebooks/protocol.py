# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # Data and protocol
#
# **What exactly is measured, on which ratings, and what counts as a good score?**
#
# The next two chapters repeat the experiments of {cite:t}`valcarce2016`. This one sets out the
# data and the three measures, and each choice that we had to make where the paper is silent.
#
# ## The data
#
# MovieLens holds film ratings from one to five stars {cite:p}`harper2015`. The paper uses two of
# its releases, which we call ML-100k and ML-1M. `rmcore` [downloads and checks them](data-sources.md).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rmcore as rm
from rmcore.data import movielens
from rmcore.report.style import GREY
from studies.chapter import glue_values, show
from studies.sweep_claims import HEADINGS

ratings, folds = movielens.ratings("ml-100k"), movielens.splits("ml-100k")

# %% tags=["hide-input"]
users, items = ratings.matrix.shape
assert (users, items, len(ratings)) == (943, 1682, 100_000)  # As printed in the paper.
glue_values(
    ml100k_users=f"{users:,}", ml100k_items=f"{items:,}", ml100k_ratings=f"{len(ratings):,}"
)
glue_values(ml100k_density=f"{len(ratings) / (users * items):.1%}")

# %% [markdown]
# ```{table} The paper's Table 1, counted from the files. Every count equals the paper's. The last column, the share of all user and film pairs that have a rating, is ours.
# :name: table-data
#
# | Data set | Users | Items | Ratings | Filled |
# |---|--:|--:|--:|--:|
# | ML-100k | {glue:text}`ml100k_users` | {glue:text}`ml100k_items` | {glue:text}`ml100k_ratings` | {glue:text}`ml100k_density` |
# | ML-1M | {glue:text}`ml1m_users` | {glue:text}`ml1m_items` | {glue:text}`ml1m_ratings` | {glue:text}`ml1m_density` |
# ```
#
# Those ratings are spread very unevenly over the films.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The long tail of ML-100k: a few films have hundreds of ratings, and most have few.", "name": "fig-long-tail"}}
tail = pd.DataFrame({"rank": range(1, items + 1), "ratings": np.sort(ratings.item_counts)[::-1]})
figure, axes = plt.subplots(figsize=(7, 2.6))
axes.fill_between(tail["rank"], tail.ratings, color=GREY, linewidth=0)
axes.set(
    xlabel="Films, from the most rated to the least", ylabel="Ratings", xlim=(0, items), ylim=0
)
show(figure, tail, "fig-long-tail")
glue_values(
    protocol_head=f"{tail.ratings[: items // 10].sum() / len(ratings):.0%}",
    protocol_median=f"{tail.ratings.median():.0f}",
)

# %% [markdown]
# The most rated tenth of the films has {glue:text}`protocol_head` of the ratings, and the median film
# is rated {glue:text}`protocol_median` times. Recommending hits to everyone will thus often be right, and seldom be
# news. That is why the paper measures more than accuracy.
#
# ## Training and test ratings
#
# A model sees the *training* ratings and is judged on the *test* ratings, a fifth of the whole.
# ML-100k comes with five such splits, called *folds*, and we average each measure over them. ML-1M
# has none, so we hold out a fifth of each user's ratings, at random with a fixed seed.
#
# Lists follow the *TestItems* protocol {cite:p}`bellogin2011`. A user's candidates are all films
# with a test rating by anyone, less those that the user rated in training. These are the
# folds of ML-100k.

# %% tags=["hide-input"]
pd.DataFrame(
    {
        "Users tested": [len(fold.users) for fold in folds],
        "Candidates": [len(fold.candidates) for fold in folds],
        "of them, with no training rating": [
            np.sum((fold.test.item_counts > 0) & (fold.train.item_counts == 0)) for fold in folds
        ],
    },
    index=[f"Fold {number}" for number, _ in enumerate(folds, start=1)],
)

# %% [markdown]
# The official folds are far from alike: the first tests only about half of the users. We come back
# to that below.
#
# ## Three measures
#
# Each judges the top ten, $L_u$, of each user $u$, and for each, higher is better.
#
# **Accuracy** is the normalised discounted cumulative gain {cite:p}`jarvelin2002`. The film at rank
# $m$ earns a gain $g_m$: the user's test rating if that is 3 or more, and else 0.
#
# $$
# \text{nDCG@10} = \frac{1}{\text{ideal}} \sum_{m=1}^{10} \frac{g_m}{\log_2(m + 1)}
# $$ (eq-ndcg)
#
# "Ideal" is the same sum for the best possible list. We average over users.
#
# **Diversity** asks how evenly all the lists together use the catalogue {cite:p}`fleder2009`. Sort
# the films by their share $s_m$ of all recommendations, smallest first.
#
# $$
# \text{Gini@10} = 1 - \sum_{m=1}^{|\mathcal{I}|} \frac{2m - |\mathcal{I}| - 1}{|\mathcal{I}| - 1}\, s_m
# $$ (eq-gini)
#
# This is 1 when all films are recommended equally often, and near 0 when everyone gets the same
# list. It is the *complement* of the economists' Gini index, which many libraries report.
#
# **Novelty** is the mean self-information {cite:p}`zhou2010`: how surprising it would be, in bits,
# that a random user has rated a film. $\mathcal{U}$ is the set of users, and $\mathcal{U}_i$ those who rated $i$
# in training.
#
# $$
# \text{MSI@10} = \sum_{i \in L_u} \log_2 \frac{|\mathcal{U}|}{|\mathcal{U}_i|}
# $$ (eq-msi)
#
# It too is averaged over users. A value of 20 means 2 bits a film, so a typical film on the list
# was rated by a quarter of the users.
#
# The **G-measure** sums up the three by their geometric mean, the cube root of their product.
# The order that it gives does not depend on their units.
#
# ## What a good score is
#
# Two trivial recommenders give a sense of each scale. One lists the most rated films, and the
# other lists candidates at random. Here they are beside RM2, on the first fold.

# %%
fold, n = folds[0], 10
models = {"Most rated": rm.Popularity(), "RM2": rm.RM2(rm.Additive(0.01))}
runs = {
    name: model.fit(fold.train).recommend(n, candidates=fold.candidates)
    for name, model in models.items()
}

# %% tags=["hide-input"]
allowed = (fold.train.matrix.toarray() == 0) & (fold.test.item_counts > 0)
luck = np.random.default_rng(0).random(allowed.shape) * allowed
picked = np.argsort(-luck, axis=1, kind="stable")[:, :n]
runs["At random"] = rm.Run.from_padded(ratings.users, ratings.items, picked, np.zeros(picked.shape))

results = {name: rm.quality(run, fold) for name, run in runs.items()}
scale = pd.DataFrame({name: result.means() for name, result in results.items()}).T
assert scale.ndcg.idxmax() == "RM2"
assert {scale[measure].idxmax() for measure in ["gini", "msi", "g_measure"]} == {"At random"}
glue_values(protocol_literal=f"{scale.ndcg['RM2'] * len(fold.users) / users:.3f}")
glue_values(protocol_tested=f"{len(fold.users)}", protocol_ndcg=f"{scale.ndcg['RM2']:.3f}")
scale.rename(columns=HEADINGS).map("{:#.3g}".format)

# %% [markdown]
# RM2 is the most accurate by far. But random lists are the most diverse and the most novel, and
# they even win on the G-measure. Diversity and novelty are cheap, and so is their mean with
# accuracy. They say something only between recommenders of similar accuracy.
#
# ## Our choices
#
# **We average over the users who have a test rating.** The paper's Eqs. 15 and 19 divide by all
# users. In the first fold only {glue:text}`protocol_tested` of {glue:text}`ml100k_users` are tested, and nDCG is
# 0/0 for the others. Counting them as zeros would turn RM2's {glue:text}`protocol_ndcg` into
# {glue:text}`protocol_literal`. It scales all methods alike, so it changes no order within a fold.
#
# The rest are small matters on which the paper is silent.
#
# | Matter | Our choice |
# |---|---|
# | The catalogue | Every film of the data set, in training or test. |
# | Neighbours | The $k$ most similar other users whose cosine is above 0. |
# | Ties | They go to the lower id, for neighbours and films alike. |
# | A film with no training rating | A collection smoother gives it probability 0, so it ranks last. For MSI it counts as rated once. |
# | A user with no relevant test film | Their nDCG is 0. |
# | The G-measure over folds | The geometric mean of the three averages. |
# | Significance tests over folds | Each user is averaged over the folds first, so that nobody counts five times. |
#
# ## The answer, and its limits
#
# We measure the accuracy, diversity and novelty of top-ten lists, on the paper's data and by its
# protocol. A good score is a gain in one of the three that costs nothing in the others.
#
# An unrated film counts as a miss, although the user might love it. That understates every
# method's accuracy, and probably most for methods that recommend rare films. The splits also ignore
# time, so a model may learn from ratings made after those that it must predict.
