# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # Fair baselines
#
# **Does the lead of Additive smoothing survive a baseline that is given the same care?**
#
# {cite:t}`kharazmi2016` show that a gain over a weak baseline says little about a strong one, and
# {cite:t}`dacrema2019` found the same among recommenders. The [paper's sweep](ml-100k.ipynb) has two
# possible weaknesses. Its rival smoothers may have been run at poor settings, and RM2 is compared
# only with itself. We take them in turn, on ML-100k; [ML-1M](beyond-ml-1m.ipynb) follows.
#
# ## Additive is Dirichlet in disguise
#
# Dirichlet smoothing adds $\mu$ rating points to a profile and shares them out by popularity,
# $p(i|\mathcal{C})$. Suppose that it shared them equally over the catalogue $\mathcal{I}$ instead, and that
# $\mu = \gamma |\mathcal{I}|$. We run both formulas of the library on symbols, and subtract.

# %%
import sympy as sp

import rmcore as rm
from rmcore.proof import CATALOGUE_SIZE, Symbols
from studies.beyond import figures, findings, mass
from studies.beyond.tuned_models import BASELINES, DIRICHLET, PAPER, TUNED, TunedModels
from studies.chapter import glue_values, show

γ, r, popularity = sp.symbols("γ r P", nonnegative=True)
v = Symbols()
additive = v.probability(rm.Additive(γ), r, popularity)
uniform_dirichlet = v.probability(rm.Dirichlet(γ * CATALOGUE_SIZE), r, 1 / CATALOGUE_SIZE)
remainder = sp.simplify(additive - uniform_dirichlet)
remainder

# %% [markdown]
# Nothing remains, so Additive smoothing *is* Dirichlet smoothing with a uniform background. Two
# smoothers can therefore differ in two ways: in the **kind** of background, and in the **amount** of
# probability that they move to it.
#
# ## The amount and the kind
#
# Every smoother here has the form $p(i|v) = s_{vi} + b_v q_i$. The first term comes from $v$'s
# rating of $i$, the background $q$ sums to 1, and $b_v$ is the mass that is moved. Its mean over
# users puts all four smoothers on one axis. We also extend each grid towards no smoothing at all.

# %%
fitted = TunedModels("ml-100k")
by_mass = mass.by_mass(fitted)

# %% mystnb={"figure": {"caption": "The four smoothers against the probability mass that they move, on ML-100k. Filled markers are the paper's settings, and hollow ones are ours.", "name": "fig-mass"}}
show(figures.mass_figure(by_mass), by_mass, "fig-mass")

# %% [markdown]
# {numref}`fig-mass` has two halves. On the left the lines merge: below 1% of mass, all settings of
# all smoothers are within {glue:text}`fair_light_spread` of each other in nDCG. On the right the kind of background matters a
# great deal, and the three collection smoothers fall along much the same curve. Absolute Discounting came second
# in the paper because its grid never moves more than {glue:text}`fair_discounting_mass` of the mass.
#
# The other grids also lie in different places. The paper's advice, $\gamma = 0.01$, moves {glue:text}`fair_advised_mass` of the
# mass, while its *lightest* Dirichlet setting moves {glue:text}`fair_dirichlet_mass`. To compare like with like, we pair
# each $\gamma$ with the $\mu$ that moves exactly the same mass. The table gives the gain of Additive.

# %%
equal_mass = mass.at_equal_mass(fitted)
findings.readable_gains(equal_mass)

# %% [markdown]
# The uniform background is never the worse one, but its gain in accuracy is significant only from
# $\gamma$ = {glue:text}`fair_ahead_from` upwards. It protects against smoothing too much.
#
# ## The same care for every model
#
# So far we have only described test results. To *choose* a setting, each fold holds out a fifth of
# its training ratings for validation. Every model starts with a grid of nine settings and keeps the
# one with the best validation nDCG. When that lies on an edge, the grid grows.
#
# The rivals are the usual strong ones. Popularity recommends what most users rated. User and item
# kNN add up the ratings of similar users or items {cite:p}`ning2015`. RM1 is RM2's sibling
# {cite:p}`parapar2013`. PureSVD projects a profile onto a few factors {cite:p}`cremonesi2010`. RP3beta is a
# three-step random walk {cite:p}`paudel2016`, and EASE regresses each item on all the others
# {cite:p}`steck2019`. The [API](api.md) gives each one's formula.

# %%
findings.chosen_settings(fitted, [TUNED, DIRICHLET, *BASELINES[1:]])

# %% [markdown]
# "RM2, tuned" has Additive smoothing, and "smoother" is $\gamma$ or $\mu$. RM1's $\gamma$ is capped at 100,000, by
# when its neighbours all weigh nearly the same.
#
# One call compares them all with the paper's RM2 ($\gamma = 0.01$, 50 neighbours). It runs paired *t*-tests over
# users, with Holm's correction {cite:p}`holm1979`. The effect size is the mean difference over the standard
# deviation of the differences. `to_markdown("ndcg")` and `to_latex("ndcg")` give the same table for a paper.

# %%
names = [PAPER, TUNED, DIRICHLET, *BASELINES]
comparison = rm.compare({name: fitted.results(name) for name in names})
comparison.table("ndcg").set_index("System").rename_axis(None)

# %% [markdown]
# A value is the mean of five folds, while a test weighs all users equally, so the differences do
# not quite match the values. Here are all three measures, with ▲ and ▼ for a significant difference from
# the paper's RM2. Gini has no value for one user, so its test swaps the two systems' lists for random users.

# %%
comparison

# %% tags=["hide-input"]
glue_values(**findings.prefixed("fair", findings.smoothing(fitted, by_mass, equal_mass)))
glue_values(**findings.prefixed("fair", findings.baselines(fitted, comparison)))
assert remainder == 0
assert (equal_mass[["ndcg", "gini", "msi"]] >= 0).all(axis=None)
assert comparison.signs().loc[TUNED, "ndcg"] == 0
assert comparison.signs().loc["EASE"].eq(1).all()

# %% [markdown]
# RM2 is a good neighbourhood method. It is significantly more accurate than {glue:text}`fair_beaten`, and level with
# {glue:text}`fair_level`. Tuning it gains nothing, so the paper's setting was well chosen. But {glue:text}`fair_dominating`
# beat it on all three measures at once.
#
# ## The answer, and its limits
#
# Barely. Most of Additive's lead over Dirichlet smoothing came from the grids:
#
# | | nDCG | Gini | MSI |
# |---|--:|--:|--:|
# | $\gamma = 0.01$ against the paper's best $\mu$, 100 | {glue:text}`fair_grid_lead_ndcg` | {glue:text}`fair_grid_lead_gini` | {glue:text}`fair_grid_lead_msi` |
# | Both tuned on validation data | {glue:text}`fair_tuned_lead_ndcg` | {glue:text}`fair_tuned_lead_gini` | {glue:text}`fair_tuned_lead_msi` |
#
# | Claim, and its test | Verdict |
# |---|---|
# | Additive beats a tuned Dirichlet: significantly, on each measure, by however little. | {glue:text}`fair_survives_tuning` |
# | Additive beats Dirichlet at equal mass: significantly in nDCG, at each of four masses. | {glue:text}`fair_equal_mass` |
# | The paper's RM2 beats tuned EASE: significantly, on each measure. | {glue:text}`fair_survives_ease` |
#
# The tuned lead in accuracy is {glue:text}`fair_tuned_significant`. What is left of the paper's advice is this: **smooth lightly, and then the smoother hardly matters.**
# Additive is still the one to use, because it forgives a poor parameter. The paper does not claim
# that RM2 is the best recommender, and it is not: EASE is {glue:text}`fair_ease_lead_ndcg` more accurate.
#
# The models were tuned for accuracy alone, in two parameters at most, and none is neural. The
# [next chapter](promoting-idf.ipynb) asks what each can do for diversity when it tries.
