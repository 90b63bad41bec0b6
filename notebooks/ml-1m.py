# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k, ml-1m]
# ---

# %% [markdown]
# # MovieLens 1M
#
# **Do the findings survive ten times as many ratings?**
#
# {cite:t}`valcarce2016` repeat their experiment on ML-1M, with 100 neighbours, and report the same
# trends. Their random split is not published, so ours is another draw by the same rule. As
# [before](ml-100k.ipynb), we can reproduce orderings and trends, not numbers.
#
# ## The sweep
#
# We run the same 35 settings, and run them on ML-100k again for comparison.

# %%
import pandas as pd

import rmcore as rm
from rmcore.data import movielens
from rmcore.report.sweep_figures import curves, g_measure_figure, measures_figure
from studies import sweep_claims as claims
from studies.chapter import glue_values, show, verdict

small = rm.sweep(movielens.splits("ml-100k"), neighbours=50)
sweep = rm.sweep(movielens.splits("ml-1m"), neighbours=100)
means = sweep.to_frame()

# %% [markdown]
# The panels and the parameters' scales are those of the last chapter.

# %% mystnb={"figure": {"caption": "The paper's Figure 2: accuracy, diversity and novelty of RM2 on ML-1M under four smoothers. There is one split, and so no band.", "name": "fig-ml-1m"}}
show(measures_figure(sweep), means, "fig-ml-1m")

# %% tags=["hide-input"]
ratings = movielens.ratings("ml-1m")
users, items = ratings.matrix.shape
assert (users, items, len(ratings)) == (6040, 3706, 1_000_209)  # As printed in the paper.
glue_values(ml1m_users=f"{users:,}", ml1m_items=f"{items:,}", ml1m_ratings=f"{len(ratings):,}")
glue_values(ml1m_density=f"{len(ratings) / (users * items):.1%}", **claims.summary(sweep, "ml1m"))
assert (claims.loss(means).loc["additive"] > claims.loss(small.to_frame()).loc["additive"]).all()

# %% [markdown]
# {numref}`fig-ml-1m` is much like {numref}`fig-ml-100k`. The main difference is that Additive
# smoothing is less flat. From its best $\gamma$ to its worst it loses {glue:text}`ml1m_loss_ndcg` of its
# accuracy and {glue:text}`ml1m_loss_gini` of its diversity.
#
# This is each smoother's best value of each measure.

# %%
claims.readable(claims.best(means))

# %% [markdown]
# Additive smoothing leads the runner-up by {glue:text}`ml1m_lead_ndcg` in accuracy,
# {glue:text}`ml1m_lead_gini` in diversity and {glue:text}`ml1m_lead_msi` in novelty. We test the gain in nDCG
# user by user, as before.

# %%
claims.readable_tests(claims.accuracy_tests(sweep))

# %% [markdown]
# The gain over Absolute Discounting is {glue:text}`ml1m_significant` at the 5% level.
#
# ## Does the split matter?
#
# One split has no spread to show. So we draw three more, and on each take Additive's lead over the
# best rival, with every smoother at the smallest value of its grid.

# %%
lightest = [kind(kind.grid[0]) for kind in rm.PAPER_SMOOTHERS]
leads = pd.DataFrame(columns=list(claims.HEADINGS), dtype=float)
for seed in [1, 2, 3]:
    redrawn = rm.sweep(rm.split(ratings, seed=seed), 100, lightest)
    leads.loc[f"Seed {seed}"] = claims.lead(redrawn.to_frame())
leads.rename(columns=claims.HEADINGS).map("{:+.1%}".format)

# %% tags=["hide-input"]
glue_values(ml1m_redrawn=f"{(leads[claims.MEASURES] > 0).all(axis=1).sum()} of {len(leads)}")
assert leads.gini.min() < claims.MARGIN < leads.gini.max()

# %% [markdown]
# Additive smoothing leads on all three measures in {glue:text}`ml1m_redrawn` new splits. Its lead
# in diversity falls on either side of our 5% margin, so whether that gain is "notable" depends on
# the draw.
#
# ## The trade-off on both data sets
#
# The paper's last figure sums up the three measures by their geometric mean.

# %% mystnb={"figure": {"caption": "The paper's Figure 3: the G-measure of RM2 under four smoothers. On ML-100k a band spans the five folds, after each fold's overall level is taken out.", "name": "fig-g-measure"}}
both = {"ML-100k": small, "ML-1M": sweep}
drawn = pd.concat({name: curves(each) for name, each in both.items()}, names=["data"])
drawn = drawn.filter(regex="smoothing|parameter|g_measure").reset_index("data")
show(g_measure_figure(both), drawn, "fig-g-measure")

# %% tags=["hide-input"]
agreement = means[claims.MEASURES].corrwith(small.to_frame()[claims.MEASURES], method="spearman")
glue_values(ml1m_agreement=f"{agreement.min():.2f}", ml1m_similar=verdict(*agreement > 0.9))
for each in both.values():
    assert max(each.results, key=lambda s: sum(q.g_measure for q in each.results[s])) == lightest[0]

# %% [markdown]
# Both panels of {numref}`fig-g-measure` peak at Additive smoothing with the smallest $\gamma$. The
# two data sets also put the 35 settings in nearly the same order: Spearman's rank correlation
# between them is {glue:text}`ml1m_agreement` or more on each measure.
#
# ## The paper's claims
#
# Claims 1 to 10 have the [same tests](ml-100k.ipynb#the-papers-claims) as on ML-100k. Claim 11
# asks for a rank correlation above 0.9 on each measure.
#
# | | Claim | ML-100k | ML-1M |
# |---|---|---|---|
# | 1 | The smoother and its parameter matter. | {glue:text}`ml100k_matters` | {glue:text}`ml1m_matters` |
# | 2 | Additive is best. | {glue:text}`ml100k_best` | {glue:text}`ml1m_best` |
# | 3 | Absolute Discounting comes second. | {glue:text}`ml100k_second` | {glue:text}`ml1m_second` |
# | 4 | Additive gains notably on all three at once. | {glue:text}`ml100k_notable` | {glue:text}`ml1m_notable` |
# | 5 | Additive has the best trade-off. | {glue:text}`ml100k_trade_off` | {glue:text}`ml1m_trade_off` |
# | 6 | γ from 0.001 to 0.01 is a good choice. | {glue:text}`ml100k_advice` | {glue:text}`ml1m_advice` |
# | 7 | Additive is stable. | {glue:text}`ml100k_stable` | {glue:text}`ml1m_stable` |
# | 8 | Absolute Discounting is fairly stable, but declines. | {glue:text}`ml100k_discounting` | {glue:text}`ml1m_discounting` |
# | 9 | Jelinek-Mercer and Dirichlet are far lower. | {glue:text}`ml100k_far_lower` | {glue:text}`ml1m_far_lower` |
# | 10 | There is no reason to use those two. | {glue:text}`ml100k_no_reason` | {glue:text}`ml1m_no_reason` |
# | 11 | The trends are very similar on both. | {glue:text}`ml1m_similar` | {glue:text}`ml1m_similar` |
#
# On ML-1M, these verdicts depend on our margin of 5%:

# %% tags=["hide-input"]
assert claims.verdicts(means) == claims.verdicts(small.to_frame())
claims.margin_matters(means, [0.02, 0.05, 0.1])

# %% [markdown]
# ## The answer, and its limits
#
# Yes. Every claim gets the same verdict on both data sets. The paper's orderings reproduce, and its
# words "notable", "stable" and "far lower" are somewhat stronger than the numbers.
#
# The paper takes the agreement as support for other collections. But both data sets are film
# ratings from one site, by users with at least twenty ratings each, so it is weak support. You can
# run the sweep on [your own ratings](own-data.ipynb). And so far RM2 has been compared only with
# itself, on the paper's grid; {doc}`fair-baselines` brings in other recommenders.
