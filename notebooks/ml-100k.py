# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # MovieLens 100k
#
# **Does Additive smoothing give more accurate, more diverse and more novel lists than the three
# collection smoothers?**
#
# The [proof](idf-effect.ipynb) says that, of two films that the neighbours rate alike, every
# smoother but Additive favours the more popular.
# {cite:t}`valcarce2016` report that this neutrality pays off on all three [measures](protocol.ipynb) at once.
# The paper gives plots and no numbers, so what we can reproduce is its orderings and trends.
#
# ## The sweep
#
# We run RM2 with 50 neighbours on the five official folds, under each of the paper's 35 settings:
# $\gamma$ from 0.001 to 10 in powers of ten, $\delta$ and $\lambda$ from 0.1 to 1, and $\mu$ from
# 100 to 1,000.

# %%
import rmcore as rm
from rmcore.data import movielens
from rmcore.report.sweep_figures import curves, measures_figure
from studies import sweep_claims as claims
from studies.chapter import glue_values, show

sweep = rm.sweep(movielens.splits("ml-100k"), neighbours=50)
means = sweep.to_frame()

# %% [markdown]
# Each smoother has its own parameter, so each gets its own scale under the panels. On all four,
# smoothing grows from left to right.

# %% mystnb={"figure": {"caption": "The paper's Figure 1: accuracy, diversity and novelty of RM2 on ML-100k under four smoothers. Lines are means of five folds. A band spans the folds, after each fold's overall level is taken out.", "name": "fig-ml-100k"}}
show(measures_figure(sweep), curves(sweep), "fig-ml-100k")

# %% tags=["hide-input"]
glue_values(**claims.summary(sweep, "ml100k"))
level = sweep.folds.groupby("fold").ndcg.mean()
glue_values(ml100k_fold_low=f"{level.min():.2f}", ml100k_fold_high=f"{level.max():.2f}")
assert means[claims.MEASURES].corr("spearman").min().min() > 0.9
assert (claims.loss(means).g_measure.nlargest(2).index.isin(claims.MIXTURES)).all()

# %% [markdown]
# {numref}`fig-ml-100k` shows what the paper describes. Additive smoothing lies on top and is
# nearly flat, Absolute Discounting follows, and the other two fall away steeply. The three measures
# fall together. The paper recalls that accuracy is usually traded against diversity and novelty,
# but leaning on the collection buys nothing: it loses all three.
#
# The folds differ much more than the leading settings do. Their mean nDCG runs from
# {glue:text}`ml100k_fold_low` to {glue:text}`ml100k_fold_high`, which is why the bands leave a fold's level out.
#
# ## Each smoother at its best
#
# At the left edge of each panel the four lines come close. This is the best value that each
# smoother reaches on each measure.

# %%
claims.readable(claims.best(means))

# %% [markdown]
# Additive smoothing leads the runner-up by {glue:text}`ml100k_lead_ndcg` in accuracy,
# {glue:text}`ml100k_lead_gini` in diversity and {glue:text}`ml100k_lead_msi` in novelty. Is so small a lead in
# accuracy more than chance? We compare the most accurate settings user by user, with a paired
# *t*-test. The $p$-values are corrected for three comparisons {cite:p}`holm1979`.

# %%
claims.readable_tests(claims.accuracy_tests(sweep))

# %% [markdown]
# The gain in nDCG over Absolute Discounting is {glue:text}`ml100k_significant` at the 5% level. The test
# weighs all users equally and the table of best values all folds, so their gaps differ a little.
#
# ## How much the parameter matters
#
# This is the share of its best value that each smoother loses at its worst setting.

# %%
claims.readable(claims.loss(means), ".0%")

# %% [markdown]
# Across four orders of magnitude of $\gamma$, Additive smoothing loses {glue:text}`ml100k_loss_ndcg` of
# its accuracy and {glue:text}`ml100k_loss_msi` of its novelty. Its diversity is less steady, with a loss of
# {glue:text}`ml100k_loss_gini`.
#
# ## The paper's claims
#
# Section 5.2 of the paper makes its claims in words, and we turn each into tests. A claim *holds*
# if all its tests pass, *holds in part* if some do, and *fails* if none does. We read "notable",
# "stable" and "far" as a relative difference of 5%, and "G" is the G-measure.
#
# | | Claim, and how we test it | Verdict |
# |---|---|---|
# | 1 | **The smoother and its parameter matter.** The best G varies by over 5% between smoothers; so does G along some smoother's grid. | {glue:text}`ml100k_matters` |
# | 2 | **Additive is best.** It has the highest value of each of the three measures. | {glue:text}`ml100k_best` |
# | 3 | **Absolute Discounting comes second**, on each measure. | {glue:text}`ml100k_second` |
# | 4 | **Additive gains notably on all three at once.** One setting beats all rival settings on all three; each lead is over 5%. | {glue:text}`ml100k_notable` |
# | 5 | **Additive has the best trade-off.** It has the highest G. | {glue:text}`ml100k_trade_off` |
# | 6 | **γ from 0.001 to 0.01 is a good choice.** Both are within 5% of the best, on each measure and on G. | {glue:text}`ml100k_advice` |
# | 7 | **Additive is stable.** It loses under 5% of each measure along its grid. | {glue:text}`ml100k_stable` |
# | 8 | **Absolute Discounting is fairly stable, but declines.** It loses less of each measure than Jelinek-Mercer and Dirichlet; its G falls as δ grows. | {glue:text}`ml100k_discounting` |
# | 9 | **Jelinek-Mercer and Dirichlet are far lower.** Each one's G is over 5% below both others', at its best setting and at its median. | {glue:text}`ml100k_far_lower` |
# | 10 | **There is no reason to use those two.** Each of their settings is beaten on all three measures by one of the other two smoothers. | {glue:text}`ml100k_no_reason` |
#
# Claim 4 is right that the gains come together, but none of them reaches 5%. Claim 7 misses on
# diversity. Claim 9 is true in the middle of the grids, yet Jelinek-Mercer's best G is only
# {glue:text}`ml100k_jm_behind` behind Absolute Discounting's.
#
# The 5% is our own reading. Only these verdicts change with a narrower or a wider margin:

# %% tags=["hide-input"]
assert claims.lead(means)[claims.MEASURES].between(0, claims.MARGIN).all()
assert list(claims.loss(means).loc["additive", claims.MEASURES] > claims.MARGIN) == [0, 1, 0]
rivals = means[means.smoothing != "additive"].groupby("smoothing")
assert all((rivals[m].first() == rivals[m].max()).all() for m in claims.MEASURES)
claims.margin_matters(means, [0.02, 0.05, 0.1])

# %% [markdown]
# Three more statements of that section cannot be judged from this sweep. That both data sets show
# the same trends is tested in the [next chapter](ml-1m.ipynb). That Additive smoothing needs no
# statistics of the collection is plain from its formula, though we do not measure what that saves.
# That the results confirm the importance of the IDF effect is a claim about the cause, and
# {doc}`fair-baselines` takes it up.
#
# ## The answer, and its limits
#
# The claim that Additive smoothing is best on all three measures **{glue:text}`ml100k_best`** on the
# paper's grid. Its lead over a well-set rival is small. Its practical merit is that a poor
# $\gamma$ costs little accuracy or novelty.
#
# Like the paper, we read the best settings off the test folds, which flatters every smoother a
# little and the significance tests too. And each rival does best at the very edge of its grid, where
# it smooths least. A wider grid might close the gap, so {doc}`fair-baselines` tries one, and tunes on
# validation data.
