# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # The audit on MovieLens
#
# **If a technique improves a weak recommender, will it improve a strong one?**
#
# A paper usually tries its idea on one baseline, and the reader assumes that the gain would add to
# that of a better system. {cite:t}`kharazmi2016`, following {cite:t}`armstrong2009`, put this
# *additivity* to the test. They applied nine diversification techniques to 71 web search runs. The
# techniques often improved weak runs, almost never improved strong ones, and often made them worse.
#
# This chapter repeats their experiment on recommenders, and then turns it on our own
# [popularity penalty](promoting-idf.ipynb). The [next](audit-web.ipynb) goes back to web search.
# In this part of the book, "the paper" is theirs.
#
# ## The audit
#
# A *run* is one system's ranked lists, one for each user. The audit has four steps.
#
# 1. Collect many runs, and drop the worst quarter.
# 2. Cut the range of their scores into three equal parts: *weak*, *medium* and *strong*.
# 3. Apply a technique to each run, and compare before and after by a paired two-tailed *t*-test
#    over users, at the 5% level.
# 4. Count, at each level, the runs that were significantly improved and significantly degraded.
#
# ## Judging a list's variety
#
# A diverse list covers the several things that someone may want, called *aspects*. Ours are
# genres. A film that a user rated 3 or more in the test set is relevant to each of its genres.
# A film $d$ (for *document*, as in search) then gains
#
# $$
# g(d) = \sum_{a \in \text{genres}(d)} (1 - \alpha)^{c_a}
# $$ (eq-novel-gain)
#
# if it is relevant, where $c_a$ counts the relevant films of genre $a$ above it. With
# $\alpha = 0.5$, a second comedy is worth half of the first. The paper's two measures add these
# gains over the top 20. **α-nDCG@20** {cite:p}`clarke2008` divides each by
# $\log_2(\text{rank} + 1)$, and **ERR-IA@20** {cite:p}`chapelle2009` by the rank. Both are scaled to run from 0 to 1.
#
# This is variety *within* a list. The Gini index of the earlier chapters measures it across lists.

# %% tags=["hide-input"]
import pandas as pd

import rmcore as rm
from rmcore.data import movielens
from rmcore.report.audit_figures import before_after
from studies.chapter import glue_values, show, verdict
from studies.diversity import claims, displays
from studies.diversity import movielens_pool as pool
from studies.diversity.experiment import (
    CONTROL,
    Experiment,
    explicit,
    implicit,
    scores_of,
    without_weakest,
)

# %% [markdown]
# ## The baselines
#
# We take the first official fold of ML-100k, and ask RM2 and [its rivals](fair-baselines.ipynb),
# at good settings and at poor ones, for 100 films a user. `qrels` holds the relevance judgments.

# %%
split, genres = movielens.splits("ml-100k")[0], movielens.films("ml-100k")["genres"]
qrels = pool.judgments(split.test, genres)
models = dict(pool.recommenders(split.train))
scope = {"n": 100, "users": qrels.topics, "candidates": split.candidates}
every_run = {name: model.recommend(**scope) for name, model in models.items()}
runs = without_weakest(every_run, qrels)

# %% tags=["hide-input"]
means = scores_of(every_run, qrels, "α-nDCG@20").mean()
families = means[list(runs)].groupby(lambda name: name.split()[0], sort=False)
glue_values(aml_settings=len(models), aml_runs=len(runs), aml_users=len(qrels.topics))
glue_values(aml_popularity=f"{means['Popularity']:.3f}")
assert len(runs) >= 71 and families.size().max() <= len(runs) / 4 and "Popularity" not in runs
families.agg(runs="size", worst="min", best="max").round(3)

# %% [markdown]
# The table gives the α-nDCG@20 of the {glue:text}`aml_runs` runs that remain of
# {glue:text}`aml_settings`, over the {glue:text}`aml_users` users who have a relevant film. No family holds more than a
# quarter of them. Plain popularity, at {glue:text}`aml_popularity`, is among those dropped.
#
# ## The techniques
#
# Each technique reorders a run's top 100. It sees $\text{rel}(d)$, the run's score for film $d$
# scaled to lie between 0 and 1, and trades that against diversity with a weight $\lambda$. At
# $\lambda = 0$ the run keeps its order. (This $\lambda$ has nothing to do with smoothing.)
#
# Three *implicit* techniques only know how alike two films are, here from their genres.
#
# - **MMR**, maximal marginal relevance {cite:p}`carbonell1998`, builds the list from the top. It picks the film with the highest
#   $(1-\lambda)\,\text{rel}(d)$ plus $\lambda$ times its mean cosine distance from those already picked.
# - **MPT**, modern portfolio theory {cite:p}`wang2009`, treats the list as an investment. It marks a film down for
#   its correlation with those picked, and most for those near the top.
# - **FLA**, facility location analysis {cite:p}`zuccon2012`, chooses 20 films at once, so that they are relevant and every other
#   film lies close to one of them. We could not check the original, so ours is an interpretation.
#
# Three *explicit* techniques know the aspects, and the weight $p(a)$ that the user gives to each.
#
# - **xQuAD**, explicit query aspect diversification {cite:p}`santos2010`, picks the film that
#   maximises {eq}`eq-xquad`. $S$ holds the films picked so far, and
#   $p(d|a)$ says how well $d$ covers $a$: its relevance over that of the genre's best film, or 0 outside the
#   genre. The product is the *novelty term*, the chance that $a$ is still unsatisfied. (This is
#   novelty within the list, and not the MSI of earlier chapters.)
# - **IA-Select**, intent-aware selection {cite:p}`agrawal2009`, is, with the same estimates, xQuAD at $\lambda = 1$.
# - **xQuADRel** {cite:p}`vargas2012` replaces $p(d|a)$ by $(2^{p(d|a)} - 1)/2$, so that no
#   single film uses an aspect up.
#
# $$
# \begin{aligned}
# &(1-\lambda)\,\text{rel}(d) \\
# &+ \lambda \sum_a p(a)\, p(d|a) \prod_{s \in S} \bigl(1 - p(s|a)\bigr)
# \end{aligned}
# $$ (eq-xquad)
#
# Any of them turns a run into another. Here are the genres at the top of one user's list, before and after xQuAD.

# %%
profile = pool.genre_aspects(genres, split.train)
before = runs["RM2 50 Additive(0.01)"]
after = rm.XQuAD(profile, diversity=0.9).rerank(before)
displays.top_genres({"RM2": before, "after xQuAD": after}, genres, user="1")

# %% [markdown]
# The paper's data come from TREC, a yearly evaluation of search systems, where a query is called a
# *topic* and its aspects *subtopics*. It runs each explicit technique twice: with TREC's official
# subtopics, and with imperfect ones from the Open Directory Project (ODP). We do likewise.
#
# - **test** takes $p(a)$ from the genres of the user's relevant *test* films. No real system knows
#   these, so this is an **upper bound**, in the role of the TREC subtopics.
# - **profile** takes $p(a)$ from the films that the user liked in training, in the role of the ODP.
#
# We choose $\lambda$ from 0, 0.1, …, 1 by five-fold cross-validation over users, on α-nDCG@20, so
# every score below comes from a $\lambda$ chosen on other users. As in the paper, all runs share
# it. The paper tunes only MMR and the two xQuADs; we give MPT and FLA the same treatment.

# %%
techniques = (
    explicit("test", pool.genre_aspects(genres, split.test))
    | explicit("profile", profile)
    | implicit(pool.genre_aspects(genres))
)
study = Experiment.of(techniques, runs, qrels)
audit = study.audits[0]

# %% [markdown]
# ## Weak, medium and strong
#
# These are the paper's Tables II and III: each level's scores, with its number of runs in brackets.

# %%
displays.levels_table(study)

# %% [markdown]
# The scores of two tasks cannot be compared, but their spread can. Our levels are much closer
# together than the paper's: a weak run here is a fair recommender.
#
# ## Do the gains add up?
#
# We plot each run's score after a technique against its score before.

# %% mystnb={"figure": {"caption": "The paper's Figure 3, on ML-100k. Each point is a run, and a point above the diagonal is a gain. The medium level is shaded, with weak runs to its left and strong ones to its right. The top row knows the genres of the test films, and is an upper bound.", "name": "fig-audit-movielens"}}
show(before_after(audit), displays.drawn(audit), "fig-audit-movielens")

# %% tags=["hide-input"]
table, paper = claims.table_v([study]), claims.published()
glue_values(**claims.summary("aml", table), **claims.summary("kharazmi", paper))
gains = table["difference"].xs("xQuAD (profile)", level="technique")
glue_values(aml_gain_weak=f"{gains['weak']:.3f}", aml_gain_strong=f"{gains['strong']:.3f}")
glue_values(aml_holm=f"{claims.share(audit.shares(corrected=True), 'strong', 'improved'):.0f}%")
glue_values(
    aml_real_strong_improved=f"{claims.share(table, 'strong', 'improved', claims.OTHERS):.0f}%"
)
assert (table.loc["strong"].difference < table.loc["weak"].difference).iloc[:6].all()
assert table.improved["strong", "FLA"] > table.improved["weak", "FLA"]
assert (table.difference > 0).all() and (table.degraded == 0).all()

# %% [markdown]
# {numref}`fig-audit-movielens` does not look like the paper's. The explicit techniques lift runs at
# every level, though the strong ones by less: xQuAD (profile) adds {glue:text}`aml_gain_weak` to a
# weak run and {glue:text}`aml_gain_strong` to a strong one. The implicit techniques stay close to the diagonal.
#
# The paper's Table V counts the significant changes. Each cell is the **percentage of runs
# improved / degraded** on α-nDCG@20. The paper's columns give its TREC rows beside our *test*, and
# its ODP rows beside our *profile*.

# %%
displays.beside_paper(study)

# %% [markdown]
# Call one technique on one run a *case*. Over all nine techniques, strong runs are improved in {glue:text}`aml_strong_improved` of cases, against
# the paper's {glue:text}`kharazmi_strong_improved`. None is degraded, against
# {glue:text}`kharazmi_strong_degraded`. Without the upper bounds the share improved is still
# {glue:text}`aml_real_strong_improved`. Nor is it the luck of many tests: with the correction of
# {cite:t}`holm1979`, the share over all nine is {glue:text}`aml_holm`. FLA even reverses the
# paper's pattern, and improves strong runs more often than weak ones.
#
# Here is the same table for ERR-IA@20, which cares more about the first few ranks.

# %%
displays.beside_paper(study, "ERR-IA@20")

# %% tags=["hide-input"]
glue_values(**claims.summary("aml_err", claims.table_v([study], "ERR-IA@20")))
untuned = study.audit_of({"MMR": study.tuned["MMR"].at(0.7)}).shares()
glue_values(aml_mmr_weight=f"{study.weights()['MMR']:.1f}")
glue_values(aml_mmr_untuned=f"{claims.share(untuned, 'strong', 'degraded'):.0f}%")
control = study.with_control("xQuAD (profile)").runs.groupby("technique").difference.mean()
glue_values(
    aml_gain=f"{control['xQuAD (profile)']:.3f}", aml_control_gain=f"{control[CONTROL]:.3f}"
)
assert control[CONTROL] > 0.8 * control["xQuAD (profile)"]

# %% [markdown]
# On this measure strong runs are improved in {glue:text}`aml_err_strong_improved` of cases, and degraded in
# {glue:text}`aml_err_strong_degraded`.
#
# Harm is rare partly because tuning avoids it. Cross-validation gives MMR a weight of only
# {glue:text}`aml_mmr_weight`. At the paper's 0.7, read as the weight of diversity, our MMR degrades
# {glue:text}`aml_mmr_untuned` of the strong runs.
#
# Could the gain come from knowing a user's favourite genres, and not from variety? As a control we
# remove the novelty term from {eq}`eq-xquad` and tune again. The mean gain of xQuAD (profile) goes from
# {glue:text}`aml_gain` to {glue:text}`aml_control_gain`. **Nearly all of it can be had by
# favouring films with many of the user's genres**, with no regard to what is already in the list.
#
# ## With only 50 users
#
# Each of the paper's runs has about 50 topics. A test on hundreds of users detects much smaller
# changes, so perhaps we only have more statistical power. We deal the users at random into groups of 50, repeat
# the tuning, the levels and the tests within each group, and average the tables.

# %% mystnb={"figure": {"caption": "The share of runs that each technique significantly improves on α-nDCG@20: with all users, with 50 users, and in the paper.", "name": "fig-audit-power"}}
groups = study.in_groups(50)
small = claims.table_v(groups)
shares = displays.stacked({"all users": table, "50 users": small, "the paper": paper})
show(displays.improved_figure(shares), shares, "fig-audit-power")

# %% tags=["hide-input"]
glue_values(**claims.summary("aml50", small), **claims.summary("aml50_real", small, claims.OTHERS))
glue_values(aml_groups=len(groups))
xquad = small["improved"].xs("xQuAD (profile)", level="technique")
glue_values(aml50_xquad_weak=f"{xquad['weak']:.0f}%", aml50_xquad_strong=f"{xquad['strong']:.0f}%")
assert xquad["strong"] < xquad["weak"] / 2 and table.improved["strong", "xQuAD (profile)"] == 100
assert claims.share(small, "strong", "degraded") < claims.RARELY

# %% [markdown]
# {numref}`fig-audit-power` averages {glue:text}`aml_groups` groups, and shows that power explains
# part of the difference. With 50 users xQuAD (profile) improves {glue:text}`aml50_xquad_weak` of weak
# runs and only {glue:text}`aml50_xquad_strong` of strong ones. That is the paper's pattern, and it comes
# from a technique that, with all users, improves *every* strong run. **A gain that is not
# significant may be a smaller gain, and not a missing one.**
#
# Power does not explain the harm that the paper saw. With 50 users, strong runs are degraded in
# {glue:text}`aml50_strong_degraded` of cases.
#
# ## One technique as another's baseline
#
# Researchers more often compare a new diversifier with an old one. The paper's Table VI gives the
# percentage of runs on which the row's technique is significantly better than the column's.

# %%
displays.head_to_head_table(audit)

# %% tags=["hide-input"]
wins = audit.head_to_head()
assert (wins.iloc[3:, :3] == 0).all(axis=None)
assert wins.iloc[3:].mean(axis=1).idxmax() == "xQuADRel (profile)"
assert study.weights()["xQuAD (test)"] == 1

# %% [markdown]
# As in the paper, no other technique beats the three with the best aspects. Of those that a real
# system could use, xQuADRel wins most often. Rows 1 and 3 are the same because tuning
# gives xQuAD (test) $\lambda = 1$.
#
# ## Is there room left?
#
# Strong runs might gain less because they are diverse already. The *oracle* checks this: it reorders
# the top 100 with the judgments in hand, always taking the film with the highest gain in
# {eq}`eq-novel-gain`. *Headroom* is its relative lead in α-nDCG@20 over the best of the nine techniques.

# %%
displays.headroom_table(study)

# %% [markdown]
# There is room at every level. The paper found the same, with a lead of 24% over its diversified runs.
#
# (audit-claims)=
# ## The paper's claims
#
# We turn each of the paper's conclusions on diversification into tests. A claim *holds* if all of
# them pass, *holds in part* if some do, and *fails* if none does. Claims 1 to 7 are tested on
# Table V, once for each measure. The thresholds are
# ours, and the paper's own table passes them all.
#
# | | Claim, and how we test it | All users | 50 users |
# |---|---|---|---|
# | 1 | **Weak baselines are often improved.** In over 10% of cases. | {glue:text}`aml_claim_weak` | {glue:text}`aml50_claim_weak` |
# | 2 | **Strong baselines are almost never improved.** In at most 10% of cases. | {glue:text}`aml_claim_strong` | {glue:text}`aml50_claim_strong` |
# | 3 | **Strong baselines are often made worse.** In over 10% of cases. | {glue:text}`aml_claim_harm` | {glue:text}`aml50_claim_harm` |
# | 4 | **Gains on weak baselines seldom carry over.** Strong runs are improved less than half as often as weak ones. | {glue:text}`aml_claim_transfer` | {glue:text}`aml50_claim_transfer` |
# | 5 | **Implicit techniques harm strong baselines.** Each of the three degrades over 10% of them. | {glue:text}`aml_claim_implicit` | {glue:text}`aml50_claim_implicit` |
# | 6 | **Only the best aspects help strong baselines, and they harm none.** The first three techniques improve some strong run and degrade no run; the other six improve no strong run. | {glue:text}`aml_claim_precise` | {glue:text}`aml50_claim_precise` |
# | 7 | **The more weak runs improved, the fewer strong runs harmed.** Over the nine techniques, this correlation (the paper's Figure 4) is negative and significant. | {glue:text}`aml_claim_correlation` | {glue:text}`aml50_claim_correlation` |
# | 8 | **The best diversifiers are the hardest to beat.** Each of the first three columns of Table VI has a lower mean than any of the other six. | {glue:text}`aml_claim_hardest` | {glue:text}`aml50_claim_hardest` |
# | 9 | **Strong baselines are not saturated.** The oracle significantly beats every technique on every strong run. | {glue:text}`aml_claim_headroom` | {glue:text}`aml50_claim_headroom` |

# %% tags=["hide-input"]
glue_values(**claims.verdicts([study]).add_prefix("aml_claim_"))
glue_values(**claims.verdicts(groups).add_prefix("aml50_claim_"))
real = [claims.table_tests(claims.table_v(groups, m), claims.OTHERS) for m in claims.MEASURES]
glue_values(aml50_real_claim_transfer=verdict(*(tests["transfer"][0] for tests in real)))
glue_values(aml_err_r=f"{study.audits[1].correlation().r:.2f}".replace("-", "−"))
rates = [claims.share(small, level, "improved", claims.OTHERS) for level in ("weak", "strong")]
assert 0.45 < rates[1] / rates[0] < 0.5
assert study.audits[1].prediction().query("degraded > 0").index.tolist() == ["MMR"]
for measure in claims.MEASURES:
    assert all(map(all, claims.table_tests(claims.published(measure)).values()))

# %% [markdown]
# Claims 1 to 4 count the upper bounds too, as the paper does. Without them, and with 50 users, weak runs
# are improved in {glue:text}`aml50_real_weak_improved` of cases and strong runs in {glue:text}`aml50_real_strong_improved`, so that claim 4
# {glue:text}`aml50_real_claim_transfer`, but only just.
#
# Claim 7 rests on little. On α-nDCG@20 no strong run is degraded, so there is nothing to correlate. On
# ERR-IA@20 the correlation is {glue:text}`aml_err_r`, but MMR alone degrades any.
#
# ## Does our own penalty add up?
#
# The [popularity penalty](promoting-idf.ipynb) divides a film's evidence by a power of its
# popularity, and any recommender can take it. It deserves the same audit, on the same runs, by the
# measures that it was made for: accuracy (nDCG@10) and novelty (MSI@10).
#
# We try the powers 0, 0.1, 0.2, 0.3 and 0.5 in two ways. One gives every run the middle power, 0.2. The
# other chooses each run's power by five-fold cross-validation over users, on nDCG@10.
# The table gives the percentage of runs whose accuracy is improved / degraded.

# %%
penalties = pool.penalties({name: models[name] for name in runs}, split)
fixed, tuned = penalties.fixed(penalties.ndcg, "nDCG@10"), penalties.tuned()
pd.concat([displays.shares_table(fixed), displays.shares_table(tuned)])

# %% tags=["hide-input"]
more_novel = penalties.fixed(penalties.msi, "MSI@10").runs.verdict == "improved"
harmed = claims.share(fixed.shares(), "strong", "degraded")
ruined = fixed.runs.query("difference < -0.1").run
glue_values(
    aml_penalty_novelty=f"{more_novel.mean():.0%}", aml_penalty_fixed_degraded=f"{harmed:.0f}%"
)
glue_values(aml_penalty_ruined=len(ruined))
glue_values(aml_penalty_claim_novelty=verdict(more_novel.all()))
glue_values(aml_penalty_claim_free=verdict(harmed <= claims.RARELY))
assert ruined.str.contains(r"^RM. \d+ Additive\(10*\)").all() and penalties.shared_power() == 0

# %% [markdown]
# The fixed power raises novelty on {glue:text}`aml_penalty_novelty` of the runs, but it costs accuracy on
# {glue:text}`aml_penalty_fixed_degraded` of the strong ones. On {glue:text}`aml_penalty_ruined` runs, all relevance
# models with heavy Additive smoothing, it loses over 0.1. Made to choose one power for all runs,
# cross-validation chooses 0. So the power has to be tuned for each recommender.

# %% mystnb={"figure": {"caption": "The change in accuracy that a tuned popularity penalty brings to each run, with its 95% interval. Levels are drawn on nDCG@10. A point on the line is a run for which tuning chose no penalty.", "name": "fig-audit-penalty"}}
show(before_after(tuned, change=True), displays.drawn(tuned), "fig-audit-penalty")

# %% tags=["hide-input"]
by_level, best = tuned.shares().droplevel("technique"), tuned.runs.iloc[-1]
glue_values(
    aml_penalty_improved=f"{by_level.improved['strong']:.0f}%",
    aml_penalty_holm=f"{claims.share(tuned.shares(corrected=True), 'strong', 'improved'):.0f}%",
    aml_penalty_gain_weak=f"{by_level.difference['weak']:.3f}",
    aml_penalty_gain_strong=f"{by_level.difference['strong']:.3f}",
    aml_penalty_best_gain=f"{best.difference:.3f}",
    aml_penalty_claim_accuracy=verdict(by_level.improved["strong"] > 50),
    aml_penalty_claim_safe=verdict(by_level.degraded["strong"] <= claims.RARELY),
)
assert best.run.startswith("EASE") and best.p < 0.05 < best.p_holm
assert by_level.degraded["strong"] == 0 and by_level.improved["strong"] < 50

# %% [markdown]
# In {numref}`fig-audit-penalty` the mean gain falls from {glue:text}`aml_penalty_gain_weak` on weak runs to
# {glue:text}`aml_penalty_gain_strong` on strong ones. The tuned penalty harms no strong run and improves
# {glue:text}`aml_penalty_improved` of them, or {glue:text}`aml_penalty_holm` after Holm's correction. The best run
# of all, an EASE, gains {glue:text}`aml_penalty_best_gain`, which is significant only before that correction.
#
# | Claim for the penalty, and how we test it | Verdict |
# |---|---|
# | **It adds novelty to any recommender.** The fixed power improves every run's MSI@10. | {glue:text}`aml_penalty_claim_novelty` |
# | **That novelty is free.** The fixed power degrades the nDCG@10 of at most 10% of strong runs. | {glue:text}`aml_penalty_claim_free` |
# | **Tuned, it is safe.** It degrades at most 10% of strong runs. | {glue:text}`aml_penalty_claim_safe` |
# | **Tuned, it adds accuracy to strong recommenders.** It improves most of them. | {glue:text}`aml_penalty_claim_accuracy` |
#
# ## The answer, and its limits
#
# **Here diversification does add up, but its gain shrinks.** The techniques improve strong
# recommenders in {glue:text}`aml_strong_improved` of cases, and the explicit ones help them less than they
# help weak ones. With 50 users that smaller gain often goes unseen, and the audit looks more like the paper's.
# Little of xQuAD's gain depends on its novelty term.
#
# Our own penalty fares worse. Its novelty adds up, and its accuracy mostly does not. So the paper's
# advice stands: a gain over a weak baseline usually overstates what a strong one will get.
#
# The limits are these.
#
# - One data set and one fold. The runs share their ratings, and many are settings of one model, so
#   the percentages are not counts of independent trials.
# - The measures and the techniques use the same genres, known without error. That favours the
#   techniques: in web search, what a page covers has to be guessed.
# - Weak and strong lie close together, and *strong* means the best of these recommenders.
# - Levels are drawn on the scores that are then tested, as in the paper. A run that was lucky counts
#   as stronger and has more to lose, above all with 50 users.
