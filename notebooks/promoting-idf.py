# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # Promoting the IDF effect
#
# **Can RM2 be made to favour rare items, and does that buy diversity without costing accuracy?**
#
# Additive smoothing merely does no harm: its [Δ is zero](idf-effect.ipynb), where Δ is the rarer item's score minus
# the popular item's, for two items that the neighbours rate alike. {cite:t}`valcarce2016` leave two
# questions open. Is there a smoother with Δ > 0? And what do non-uniform priors do to Δ?
#
# ## A smoother that promotes it
#
# Dirichlet smoothing shares out its $\mu$ points by popularity, and Additive shares them equally. The
# next step is to share them by *inverse* popularity. With $P = p(i|\mathcal{C})$, $Z$ the sum of $1/P$ over the
# catalogue and $T_v$ the sum of $v$'s ratings, that is `rm.Rarity`:

# %%
import rmcore as rm
from studies.beyond import ablation, figures, findings, illustrations
from studies.beyond.tuned_models import IDF, IDF_TUNED, PAPER, TUNED, TunedModels
from studies.chapter import glue_values, show
from studies.frontier_chart import frontier_chart

rm.idf_effect(rm.Rarity).formula

# %% [markdown]
# SymPy decides its sign as it did for the others. $P_1 < P_2$ are the two items' popularities.

# %%
rm.idf_effect(rm.Rarity)

# %% [markdown]
# So such a smoother exists. But [a good smoother moves little mass](fair-baselines.ipynb), and then its background has
# little say. The priors are a stronger lever.
#
# ## What the priors do
#
# For a user with $n$ rated items, [RM2's score](rm2-by-hand.ipynb#step-3-score-each-candidate) can be written
#
# $$
# p(i|R_u) \propto p(i)^{1-n} \prod_{j} y_j(i), \qquad y_j(i) = \sum_{v} p(v)\, p(j|v)\, p(i|v).
# $$ (eq-priors)
#
# The neighbour prior $p(v)$ only scales weights that both items share, so it cannot change the sign
# that a smoother gives. The item prior has the power $1 - n$. Against intuition, then, a prior
# that *rises* with popularity, $p(i) \propto p(i|\mathcal{C})^\alpha$ with $\alpha > 0$, favours rare items. The table has the sign of Δ
# for each smoother under each such prior, for $n \ge 2$ except in the last column.

# %%
signs = illustrations.sign_table([*rm.PAPER_SMOOTHERS, rm.Rarity])
signs

# %% [markdown]
# Where the smoother and the prior pull opposite ways, the sign depends on the data. Split $y_j(i)$
# into $A_j \ge 0$, from the neighbours' ratings, and $B_j > 0$ times the background. Under each of the three
# collection smoothers, Δ > 0 just when the prior's pull, on the left, beats the smoother's:

# %%
rm.idf_effect(rm.Dirichlet, rm.PopularityPrior(illustrations.ALPHA)).condition

# %% [markdown]
# For Rarity under the prior with the power $-\alpha$, the condition for Δ > 0 is

# %%
rm.idf_effect(rm.Rarity, rm.PopularityPrior(-illustrations.ALPHA)).condition

# %% [markdown]
# ## Building rm2-idf
#
# We set a target: **twice the Gini of the paper's RM2, with no less nDCG and a higher MSI**, from one
# fixed setting on both data sets. The item prior supplies the diversity, and costs accuracy. Two
# other changes win that back.
#
# - **Neighbours by language model**, after {cite:t}`valcarce2016neighbourhoods`. A user $v$ is near $u$ if $v$'s
#   smoothed profile makes $u$'s items likely, so sharing a rare film counts for more than sharing a hit.
#   We weigh each of $u$'s items by its squared rating.
# - **Many neighbours, with a prior that favours the nearest**: $p(v)$ is a power of the similarity.
#   {cite:t}`valcarce2015priors` also study priors for RM2.

# %%
model = rm.rm2_idf()
for name, setting in vars(model).items():
    print(f"{name:16}{setting}")

# %% [markdown]
# These defaults were [chosen on validation data](#choosing-the-defaults), which also decides which parts stay. The ablation takes
# away one part at a time. It then resets $\alpha$ so that the Gini is again twice the paper's, and asks how much
# accuracy is left. Both columns are multiples of the paper's RM2 on the validation splits.

# %%
fitted = TunedModels("ml-100k")
parts = ablation.ablation(fitted.validation)
parts.round(3).rename(columns={"ndcg": "nDCG", "gini": "Gini"})

# %% [markdown]
# Each part earns its place, though the squared ratings earn little. Without the item prior there is
# no gain in diversity at all. The Rarity smoother is no better than Additive, so rm2-idf does without it.
#
# ## On the test data
#
# We compare with the paper's RM2, with ▲ and ▼ for significant differences. The table also has RM2 with its neighbours and
# $\gamma$ tuned, rm2-idf with its two priors tuned for accuracy alone, and tuned EASE, all with the same budget. RM2 and the baselines keep the settings that
# [the last chapter](fair-baselines.ipynb) chose for them.

# %%
comparison = fitted.compare([PAPER, TUNED, IDF, IDF_TUNED, "EASE"])
comparison

# %% tags=["hide-input"]
glue_values(**findings.prefixed("promo", findings.target(fitted)))
assert rm.idf_effect(rm.Rarity).sign == 1 and not signs.eq("undecided").any(axis=None)
assert rm.idf_effect(type(model.smoother), model.item_prior).sign == 1
assert parts.ndcg[parts.gini >= 2].idxmax() == IDF and parts.gini.iloc[-1] < 1
assert comparison.signs().loc[IDF, "ndcg"] == 0

# %% [markdown]
# rm2-idf has {glue:text}`promo_paper_gini` times the Gini of the paper's RM2, with nDCG at {glue:text}`promo_paper_ndcg` and MSI at
# {glue:text}`promo_paper_msi`. The target **{glue:text}`promo_paper_verdict`**, narrowly. The change in accuracy is not significant: its 95%
# interval is {glue:text}`promo_interval`. Against the tuned RM2 the Gini is {glue:text}`promo_tuned_gini` times as high, with nDCG at {glue:text}`promo_tuned_ndcg`.
#
# Tuned for accuracy instead, it closes {glue:text}`promo_gap_closed` of the gap between the paper's RM2 and EASE, which
# stays {glue:text}`promo_ease_still` ahead.
#
# ## The same lever for everyone
#
# That comparison flatters us, because only rm2-idf was allowed to penalise popularity. Take the $n$-th root of
# {eq}`eq-priors`, and the prior divides a score by about $p(i|\mathcal{C})^\alpha$. Any model can do the same. Raising $\alpha$ from 0 traces
# each model's *frontier*.

# %%
frontiers = fitted.frontiers(figures.MODEL_LOOKS, figures.PENALTIES)

# %% mystnb={"figure": {"caption": "Accuracy against diversity and novelty on ML-100k. Along each line the popularity penalty α rises from 0 to 0.6; further up and right is better. Points far past the useful range lie outside the panels.", "name": "fig-frontiers"}}
show(figures.frontier_figure(frontiers, fitted.means([PAPER, IDF])), frontiers, "fig-frontiers")

# %% [markdown]
# In {numref}`fig-frontiers`, rm2-idf lies well beyond plain RM2, and EASE lies beyond rm2-idf. This is each
# model's accuracy where its line reaches the diversity, or the novelty, of rm2-idf's defaults.

# %%
reach = findings.at_equal_reach(fitted, frontiers)
findings.readable_reach(reach)

# %% tags=["hide-input"]
glue_values(**findings.prefixed("promo", findings.frontier(reach)))
assert (reach.loc["EASE"] > reach.loc[IDF]).all() and (
    reach.loc[IDF] > reach.loc[TUNED].fillna(0)
).all()

# %% [markdown]
# To explore the lines, choose a measure, and point at or tap a marker.

# %% tags=["hide-input"]
frontier_chart(figures.in_view(frontiers), figures.COLOURS)

# %% [markdown]
# ## One user's lists
#
# We take the user of the first fold whose profile has the median size. In square brackets is how many users
# rated the film in training, and ✓ marks a film that this user went on to rate 3 or more.

# %%
lists, raters = illustrations.side_by_side(fitted, [PAPER, IDF, "EASE"])
lists

# %% tags=["hide-input"]
glue_values(promo_raters_paper=f"{raters[PAPER]:.0f}", promo_raters_idf=f"{raters[IDF]:.0f}")

# %% [markdown]
# One user proves nothing, but it shows the size of the change. The mean number of raters falls from {glue:text}`promo_raters_paper` to
# {glue:text}`promo_raters_idf`. Doubling the Gini swaps some hits for other well-known films; it does not reach the obscure ones.
#
# ## The answer, and its limits
#
# Yes. A smoother can have Δ > 0, but the item prior is what works. With it, RM2 doubles its
# diversity at no measurable cost in accuracy, and its Δ is provably positive for any user with two or more ratings, between items that somebody rated.
#
# | Claim, and its test | Verdict |
# |---|---|
# | rm2-idf has twice the Gini of the paper's RM2, no less nDCG and more MSI. | {glue:text}`promo_paper_verdict` |
# | The same, against RM2 with tuned neighbours. | {glue:text}`promo_tuned_verdict` |
# | No baseline with the same penalty is as accurate at the same Gini, or at the same MSI. | {glue:text}`promo_best_frontier` |
#
# So our own gain does not survive the strongest baseline either. At equal diversity EASE is
# {glue:text}`promo_ease_at_gini` more accurate. The case for rm2-idf is that it needs no dense item-by-item matrix, and that it can explain a recommendation.
#
# We explored many more validation settings for rm2-idf than for any baseline, and tuned the baselines
# without their penalty; both favour rm2-idf. The five folds share ratings, so a fixed setting that is chosen on all five
# has met each fold's test ratings in another fold's validation. [ML-1M](beyond-ml-1m.ipynb) has no such overlap.
