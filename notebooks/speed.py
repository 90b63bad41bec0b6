# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # Exact top-N and speed
#
# **RM2 is known to be expensive. How can it be exact and still cheap?**
#
# Scoring one item costs a sum over $k$ neighbours for each of the user's $n$ items. Doing that for the whole
# catalogue is what makes RM2 slow. But a list needs only the best $N$ items, and a cheap upper bound rules out nearly all the others.
#
# ## The bound
#
# Let $x$ hold a candidate's $p(i|v)$ for the $k$ neighbours, and let $w_j$ hold $p(v)\,p(j|v)$ for the user's item $j$.
# Apart from the item prior, the log of {eq}`eq-rm2` is $\sum_j \log (w_j \cdot x)$. Take any positive numbers $c_j$. The
# logarithm is concave, so the mean of logs is at most the log of the mean (Jensen's inequality):
#
# $$
# \sum_j \log (w_j \cdot x) \;\le\; \sum_j \log c_j + n \log \frac{g \cdot x}{n},
# \qquad g = \sum_j \frac{w_j}{c_j}.
# $$ (eq-bound)
#
# The right side needs one dot product, $g \cdot x$, where the left needs $n$. SymPy checks the case of
# two neighbours and two items. We undo the logarithms, and subtract the score from the bound.

# %%
import sympy as sp

import rmcore as rm
from rmcore.data import movielens
from studies import speed
from studies.chapter import glue_values, show

x = sp.Matrix(sp.symbols("x_1 x_2", positive=True))
w1 = sp.Matrix(sp.symbols("w_11 w_12", positive=True))
w2 = sp.Matrix(sp.symbols("w_21 w_22", positive=True))
c1, c2 = sp.symbols("c_1 c_2", positive=True)
g = w1 / c1 + w2 / c2
gap = sp.factor(c1 * c2 * (g.dot(x) / 2) ** 2 - w1.dot(x) * w2.dot(x))
gap

# %% [markdown]
# That is a square over a positive number, so the bound is never below the score. It is tight when $c_j$ is in
# proportion to $w_j \cdot x$.
#
# ## The search
#
# Every smoother has the form $p(i|v) = s_{vi} + b_v q_i$, where $s$ is as sparse as the ratings. For each user the search does this:
#
# 1. It takes $c_j = w_j \cdot b$, and gets $g \cdot x$ for every item in one pass over the neighbours' ratings.
# 2. It scores the items with the highest bounds exactly, and then any other whose bound still reaches the $N$-th best score.
# 3. Items that no neighbour rated differ only in $q_i$ and the prior. A tree over them gives the best few without a pass over the catalogue.
#
# An item prior adds a constant for each item, and a neighbour prior scales the $w_j$, so the bound holds with both. The
# bound is rounded upwards, and the scores are in double precision. The lists are therefore those that scoring every item would give, and the tests compare them with the literal equations.

# %%
ratings = movielens.ratings("ml-100k")
work = speed.exact_scores(rm.RM2().fit(ratings), lengths=[1, 3, 10, 30, 100, 300, 1000])

# %% mystnb={"figure": {"caption": "How many items get an exact score, on ML-100k with 50 neighbours. The line is the median user, and the band holds nine users in ten.", "name": "fig-exact-scores"}}
show(speed.exact_scores_figure(work, len(ratings.items)), work, "fig-exact-scores")

# %% [markdown]
# For a top 10 the median user needs {glue:text}`speed_exact` exact scores, where the catalogue has {glue:text}`speed_items` items ({numref}`fig-exact-scores`).
#
# The rest is layout. Ratings in whole or half stars of the most popular items are kept as a dense block of bytes, which vector instructions add up
# quickly. An item joins that block when one user in 64 has rated it, so its memory stays in proportion to the ratings.
#
# ## Against other libraries
#
# `make bench` measured the figures below on {glue:text}`speed_machine`. Rivals take turns in one process, warm, and each time is a median of up to nine runs.
#
# The first table times `fit` and a top 10 for all users, with 100 neighbours. The peers are plain cosine kNN
# recommenders from implicit and similaripy, in single precision and on all cores; the fastest is shown. The last three data sets for RM2 are synthetic.

# %%
speed.races("recommenders")

# %% [markdown]
# On ML-1M exact RM2 runs at {glue:text}`speed_knn` times the speed of the fastest plain kNN recommender. It does not win on every shape. With short profiles or a long tail,
# many items tie or nearly tie, and each needs an exact score. Where users far outnumber items, an item kNN has much less to compare.
# A long tail, like ratings that are not stars, also gains little from the dense block.
#
# The next baseline is RM2 itself, written the plain way: one BLAS product and `np.log` for each user, on all cores. It gets its neighbourhoods
# for free. For the sweep it runs one setting of each smoother, and its time is scaled to 35.

# %%
speed.races("search")

# %% [markdown]
# The TREC measures race the wrappers of the official tools, and MMR races pyversity.

# %%
speed.races("measures", "diversifiers")

# %% [markdown]
# ## Commands and large inputs
#
# A command is timed as a whole process. Its first run compiles the kernels, which are then kept on disk. The large inputs are synthetic, with half stars and a long tail.

# %%
speed.readings("search", "commands", "scale")

# %% mystnb={"figure": {"caption": "The cost for each user on synthetic ratings, about 100 a user. On the right, the same ratings are spread over an ever larger catalogue.", "name": "fig-growth"}}
show(speed.growth_figure(speed.growth()), speed.growth(), "fig-growth")

# %% tags=["hide-input"]
table = speed.rows("recommenders", "search", "commands", "scale", "measures", "diversifiers")
ten_million = table.value[table.index.str.startswith("10 million")]
by_items = speed.growth().query("axis == 'items' and stage == 'recommend'").microseconds
glue_values(
    speed_catalogue=f"{by_items.iloc[-1] / by_items.iloc[0]:.1f}",
    speed_exact=f"{work.set_index('n')['median'][10]:.0f}",
    speed_items=f"{len(ratings.items):,}",
    speed_machine=speed.machine(),
    speed_knn=f"{table.ratio['RM2 on ML-1M']:.1f}",
    speed_missed=f"{(~table.met).sum()} of {(table.target.notna() | table.limit.notna()).sum()}",
    speed_neighbours_share=f"{ten_million.iloc[1] / ten_million.iloc[0]:.0%}",
)
assert gap.is_nonnegative

# %% [markdown]
# {numref}`fig-growth` shows where the time goes at scale. Exact neighbours compare each user with all others, so their cost for a user grows with the number of users.
# They take {glue:text}`speed_neighbours_share` of the time on 10 million ratings, so they decide that target. Each pair is compared twice, once from each side, which is the price of independent blocks of users.
#
# A list hardly depends on the number of users. Nor does the search visit the items that nobody rated, but a hundredfold catalogue scatters the others in memory, and a list then costs {glue:text}`speed_catalogue` times as much.
#
# ## More than one machine
#
# Users are independent, so their blocks can run on a [Dask](https://distributed.dask.org) cluster, with the same kernels and identical results, even if a
# worker dies. Install the extra with `pip install ".[dask]"`, on the workers too. We have tested two workers on one machine, and claim no speed-up.
#
# ```python
# from distributed import Client
#
# with Client() as client, rm.cluster(client):
#     lists = rm.RM2().fit(ratings).recommend()
# ```
#
# `with rm.progress():` shows progress bars on a terminal, and `NUMBA_NUM_THREADS` limits the cores in use.
#
# ## The answer, and its limits
#
# A bound makes exact RM2 cheaper than a plain kNN recommender on data like MovieLens, and up to about twice as dear on sparser data. The tables mark {glue:text}`speed_missed` targets as missed.
# Past these limits, `rmcore` refuses before it starts:
#
# | What | Limit |
# |---|---|
# | Ratings | 1,000 million, each from $10^{-15}$ to $10^{15}$ |
# | Users, and items | 100 million of each |
# | Users × neighbours, and users × list length | 200 million |
# | EASE | 32 bytes × items² must fit in free memory |
#
# Time limits you sooner: ten times the users make finding neighbours about a hundred times as slow. rm2-idf costs several times as much as the
# paper's RM2, because it has 1,000 neighbours and its similarity cannot use the dense block.
