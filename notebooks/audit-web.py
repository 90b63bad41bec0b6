# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [trec-web]
# ---

# %% [markdown]
# # The audit on TREC Web
#
# **On the paper's own topics, does diversification help weak search engines and fail strong ones?**
#
# The [last chapter](audit-movielens.ipynb) explained the audit of {cite:t}`kharazmi2016`, its
# measures and its techniques. Here we take it to the paper's home ground: the TREC Web track of 2009
# to 2011 {cite:p}`clarke2009,clarke2010,clarke2011`. A *topic* is a query. It takes the place of a user, and
# its *subtopics*, the things that the query may mean, take the place of genres.
#
# ```{admonition} What stands in for the paper's data
# :class: important
# The topics and judgments are the paper's. Its 71 runs are not public, and the ClueWeb09 pages need
# a licence, so the rest is replaced.
#
# | The paper has | We have |
# |---|---|
# | 71 runs sent to TREC | rankers over one pool of 50 pages a topic; and, later, 27 real research runs |
# | subtopics from the Open Directory Project (ODP) | a search engine's query suggestions |
# | the pages' text, for similarity | each page's scores for those suggestions, as a proxy |
# | the pages' match to the TREC subtopics | **simulated** evidence: the judgments plus noise |
# ```

# %% tags=["hide-input"]
import pandas as pd

from rmcore.report.audit_figures import before_after, prediction
from studies.chapter import glue_values, show
from studies.diversity import claims, displays, web_pool, web_simulation
from studies.diversity.experiment import CONTROL, Experiment, explicit, implicit
from studies.diversity.web_simulation import Detector

# %% [markdown]
# ## The baselines
#
# The pool holds the top 50 pages of the Indri search engine for each topic {cite:p}`jiang2017`. Each
# page has 18 features {cite:p}`su2021`: three from its links, and three matching scores for each of
# its anchor text, body, whole text, title and URL.
#
# Our rankers are Indri itself, each feature alone, seven sums of features, and six learned models.
# The last are cross-validated in five folds, so that none scores a topic that it learnt from.

# %%
judged = web_pool.topics([2009, 2010, 2011])
pool = web_pool.pool(judged)
runs = web_pool.rankers(pool)

# %% [markdown]
# ## The techniques
#
# The explicit techniques need to know how well page $d$ covers subtopic $a$, which is $p(d|a)$ in
# xQuAD's formula {eq}`eq-xquad`. We give them two sources, and weigh a topic's subtopics alike.
#
# - **suggestions** are up to ten queries that a search engine proposes for the topic. Coverage is
#   the page's BM25 score, a standard measure of word overlap, for the suggestion {cite:p}`xu2025`.
# - **simulated** uses the official subtopics. A made-up detector sees the judgment plus Gaussian
#   noise, and reports the chance that the page covers the subtopic. Its quality is its *AUC* (area under the ROC curve): how
#   often it puts a covering page above another, from 0.5 for a guess to 1 for the judgments
#   themselves. We begin with an arbitrary 0.8, and vary it below.
#
# For the implicit techniques, two pages are alike if they score above and below average on the same
# suggestions. As before, each technique has one $\lambda$ for all rankers, cross-validated over topics.


# %%
def study_of(runs, judged):
    simulated = explicit("simulated", Detector.of(runs, judged.qrels).aspects(auc=0.8))
    real = explicit("suggestions", web_pool.suggestions()) | implicit(web_pool.profiles())
    return Experiment.of(simulated | real, runs, judged.qrels, judged.years)


study = study_of(runs, judged)
audit = study.audits[0]

# %% tags=["hide-input"]
glue_values(aweb_topics=len(judged.years), aweb_rankers=len(runs), aweb_runs=len(audit.baselines))
assert len(audit.baselines) >= 71 and len(judged.years) == 148

# %% [markdown]
# ## Weak, medium and strong
#
# A TREC run answers one year's 50 or so topics, so we count each of our {glue:text}`aweb_rankers` rankers once
# for each year. Dropping the worst quarter leaves {glue:text}`aweb_runs` runs over {glue:text}`aweb_topics`
# topics. These are their levels, with the number of runs in brackets (the paper's Tables II and III).

# %%
displays.levels_table(study)

# %% [markdown]
# Our weak runs would be medium in the paper. And there is a catch in how runs come by their level.

# %% mystnb={"figure": {"caption": "Each ranker's score in each year. The year decides the level more than the ranker does.", "name": "fig-web-years"}}
means = study.before().groupby(judged.years).mean()
figure = displays.years_figure(means, audit)
show(figure, means.T.reset_index(names="ranker"), "fig-web-years")

# %% tags=["hide-input"]
strong = audit.baselines.query("level == 'strong'").index
glue_values(aweb_year_variance=f"{means.mean(axis=1).var(ddof=0) / means.stack().var(ddof=0):.0%}")
assert strong.str.endswith("2011").all()
assert means.mean().max() < means[web_pool.FEATURES].mean().max() + 0.01
assert audit.baselines.query("level == 'weak'").score.between(0.23, 0.41).all()

# %% [markdown]
# In {numref}`fig-web-years` the year accounts for {glue:text}`aweb_year_variance` of the variance in
# score, and every strong run is from 2011. So *strong* largely means *had easy topics*. The paper
# shares this confound: its Table IV has weak runs from 2009 and 2010, and strong ones from 2010 and 2011.
# We first follow the paper, and then control for the year.
#
# ## Do the gains add up?
#
# We plot each run's score after a technique against its score before.

# %% mystnb={"figure": {"caption": "The paper's Figure 3, on the pool. Each point is one ranker in one year. The top row rests on simulated evidence.", "name": "fig-audit-web"}}
show(before_after(audit), displays.drawn(audit), "fig-audit-web")

# %% [markdown]
# The lower two rows of {numref}`fig-audit-web` resemble the paper's: gains on the left, and few on
# the right. IA-Select ignores the run's scores, and all our rankers order the same pages, so it gives
# every ranker of a year nearly the same score. It must lift those below that score and lower those above.
#
# Here is Table V on α-nDCG@20, as the **percentage of runs improved / degraded**. The paper's columns
# give its TREC rows beside our *simulated*, and its ODP rows beside our *suggestions*.

# %%
displays.beside_paper(study)

# %% tags=["hide-input"]
table = claims.table_v([study])
glue_values(**claims.summary("aweb", table, claims.OTHERS))
glue_values(**claims.summary("kharazmi_six", claims.published(), claims.OTHERS))
glue_values(**claims.summary("aweb_err", claims.table_v([study], "ERR-IA@20"), claims.OTHERS))
glue_values(**claims.summary("aweb_holm", audit.shares(corrected=True), claims.OTHERS))
glue_values(**claims.summary("aweb_own", study.audit(per_run=True).shares(), claims.OTHERS))
glue_values(**claims.summary("aweb_simulated", table, claims.BEST))
gains = table["difference"].xs("xQuAD (suggestions)", level="technique")
glue_values(aweb_gain_weak=f"{gains['weak']:.3f}", aweb_gain_strong=f"{gains['strong']:.3f}")
flat = audit.runs.query("technique == 'IA-Select (suggestions)'")
spread = flat.groupby(flat.run.str[-4:])[["before", "after"]].std()
assert claims.share(table, "strong", "degraded", claims.OTHERS) < 20
assert (spread.after < spread.before / 2).all() and gains["weak"] > gains["strong"] > 0

# %% [markdown]
# A *case* is again one technique on one run. The six techniques with real evidence improve weak runs in {glue:text}`aweb_weak_improved` of cases and
# strong runs in {glue:text}`aweb_strong_improved`. For the paper's ODP and implicit techniques the shares are {glue:text}`kharazmi_six_weak_improved` and
# {glue:text}`kharazmi_six_strong_improved`. With Holm's correction ours fall to
# {glue:text}`aweb_holm_weak_improved` and {glue:text}`aweb_holm_strong_improved`. On average xQuAD (suggestions) helps strong
# runs too, but far less: it adds {glue:text}`aweb_gain_strong` to them, and {glue:text}`aweb_gain_weak` to weak runs.
#
# We see much less harm. The six degrade strong runs in {glue:text}`aweb_strong_degraded` of cases, against
# the paper's {glue:text}`kharazmi_six_strong_degraded`. If each ranker gets its own $\lambda$, ours falls to
# {glue:text}`aweb_own_strong_degraded`. The simulated rows also disagree with the paper, as they improve strong runs in
# {glue:text}`aweb_simulated_strong_improved` of cases, but that follows from the quality we gave the detector.
#
# The next table is for ERR-IA@20, on which the six do a little worse. They improve strong runs in {glue:text}`aweb_err_strong_improved`
# of cases, and degrade them in {glue:text}`aweb_err_strong_degraded`.

# %%
displays.beside_paper(study, "ERR-IA@20")

# %% [markdown]
# ## Do many weak baselines predict a strong one?
#
# The paper finds that a technique which improves many weak runs is at least unlikely to harm strong
# ones. Its correlations are −0.72 and −0.75 on the two measures.

# %% mystnb={"figure": {"caption": "The paper's Figure 4, on the pool. Each point is a technique. The fitted line is solid where the correlation is significant.", "name": "fig-web-prediction"}}
points = {one.measure: one.prediction() for one in study.audits}
points = pd.concat(points, names=["measure"]).reset_index()
show(prediction(study.audits), points, "fig-web-prediction")

# %% tags=["hide-input"]
first, second = (one.correlation() for one in study.audits)
in_paper = [claims.correlation(claims.published(measure))[0] for measure in claims.MEASURES]
names = ["aweb_r", "aweb_err_r", "kharazmi_r", "kharazmi_err_r"]
for name, r in zip(names, [first.r, second.r, *in_paper], strict=True):
    glue_values(**{name: f"{r:.2f}".replace("-", "−")})
assert max(first.r, second.r) < 0 and second.p < 0.05 < first.p

# %% [markdown]
# Ours, in {numref}`fig-web-prediction`, are {glue:text}`aweb_r` and {glue:text}`aweb_err_r`. They point the same
# way, but only the second is significant. Nine points are few, and three of ours are simulated. (From the
# paper's own Table V we get {glue:text}`kharazmi_r` and {glue:text}`kharazmi_err_r`, not quite what its text says.)
#
# ## One technique as another's baseline
#
# The paper's Table VI gives the percentage of runs on which the row's technique is significantly better than the column's.

# %%
displays.head_to_head_table(audit)

# %% tags=["hide-input"]
wins = audit.head_to_head()
assert (wins.iloc[3:, :3] == 0).all(axis=None)
assert wins.iloc[3:].mean(axis=1).idxmax() == "xQuADRel (suggestions)"

# %% [markdown]
# No technique with real evidence beats a simulated one. Among the six, xQuADRel wins most often, as it did on MovieLens.
#
# ## Control 1: the year
#
# We now drop the worst quarter and draw the levels within each year, so that a strong run is one
# that beats other runs on the same topics. We also repeat the experiment on the topics of 2012
# {cite:p}`clarke2012`, with the learned rankers trained on the earlier years. Cells are again
# percentages improved / degraded.

# %%
within = study.by_year()
later = web_pool.topics([2012])
replication = study_of(web_pool.rankers(web_pool.pool(later), train=pool), later)
views = {"within years": within.audits[0], "2012": replication.audits[0]}
displays.side_by_side(views)

# %% tags=["hide-input"]
for prefix, view in zip(["aweb_within", "aweb_2012"], views.values(), strict=True):
    glue_values(**claims.summary(prefix, view.shares(), claims.OTHERS))
    assert claims.table_tests(view.shares(), claims.OTHERS)["transfer"] == [True]
glue_values(aweb_2012_weak_runs=views["2012"].levels().runs["weak"])

# %% [markdown]
# The pattern is not an accident of the year. Within years, the six techniques with real evidence improve weak runs
# in {glue:text}`aweb_within_weak_improved` of cases and strong runs in {glue:text}`aweb_within_strong_improved`. In
# 2012 the shares are {glue:text}`aweb_2012_weak_improved` and {glue:text}`aweb_2012_strong_improved`, though
# only {glue:text}`aweb_2012_weak_runs` of that year's runs are weak.
#
# ## Control 2: diversity, or plain relevance?
#
# A suggestion usually contains the query. A page that matches the suggestions therefore matches the
# query, and xQuAD may be mending a weak ranker's relevance, with no help from variety. As a control we
# remove its novelty term, so that it simply mixes the run's score with the mean coverage, and tune again.

# %% mystnb={"figure": {"caption": "The change that xQuAD brings to each run, and the change that it brings without its novelty term, with 95% intervals.", "name": "fig-web-control"}}
control = study.with_control("xQuAD (suggestions)")
show(before_after(control, change=True), displays.drawn(control), "fig-web-control")

# %% tags=["hide-input"]
gain, wins = control.runs.groupby("technique").difference.mean(), control.head_to_head()
glue_values(
    aweb_gain=f"{gain['xQuAD (suggestions)']:.3f}", aweb_control_gain=f"{gain[CONTROL]:.3f}"
)
glue_values(aweb_control_wins=f"{wins.iloc[1, 0]:.0f}%")
assert gain.idxmax() == CONTROL and wins.iloc[0, 1] == 0

# %% [markdown]
# In {numref}`fig-web-control` the control does *better*. It gains {glue:text}`aweb_control_gain` on
# average, against xQuAD's {glue:text}`aweb_gain`. It is significantly ahead on {glue:text}`aweb_control_wins` of the
# runs, and behind on none.
#
# So on this pool **the gain needs no diversification at all**. The suggestions carry evidence of
# relevance, which may be why they help weak rankers most: a strong one has that evidence already.
#
# ## Real runs: how good must the evidence be?
#
# Our rankers all order the same pages. For systems that found their own, we turn to 27 published
# runs: term-dependence models {cite:p}`yulianti2018` and neural re-rankers {cite:p}`zhang2020`. We take
# each one's top 100, in the order of its scores, and draw levels within years.
#
# We have no content for these pages, so **all the evidence in this section is simulated**. We vary the
# detector's AUC, and average over three draws of its noise.

# %% mystnb={"figure": {"caption": "Simulated evidence on real runs. The share of runs significantly improved or degraded on α-nDCG@20, as the detector of subtopics gets better. Levels are drawn within years.", "name": "fig-web-quality"}}
real_runs = web_simulation.real_runs(judged.qrels)
aucs = [0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 1]
quality = web_simulation.by_quality(real_runs, judged, aucs, draws=3)
show(displays.quality_figure(quality), quality, "fig-web-quality")

# %% tags=["hide-input"]
weak, strong = (web_simulation.quality_needed(quality, level) for level in ("weak", "strong"))
glue_values(aweb_auc_weak=weak["xQuAD (simulated)"], aweb_auc_strong=strong["xQuAD (simulated)"])
glue_values(aweb_auc_ia_select=strong["IA-Select (simulated)"])
glue_values(aweb_auc_suggestions=f"{web_pool.suggestions_auc(judged):.2f}")
glue_values(aweb_incomplete=sum((run.lengths == 0).any() for run in real_runs.values()))
harm = quality.query("level == 'strong'").groupby("technique").degraded.max()
assert len(real_runs) == 27 and (weak < strong).all()
assert harm["IA-Select (simulated)"] > 50 and (harm.drop("IA-Select (simulated)") <= 10).all()

# %% [markdown]
# {numref}`fig-web-quality` shows that **a strong run needs better evidence before it gains**. xQuAD
# improves most weak runs from an AUC of {glue:text}`aweb_auc_weak`, and most strong runs from
# {glue:text}`aweb_auc_strong`. Between the two, an audit would find, as the paper did, that weak
# runs gain far more often than strong ones. For scale, a page's total suggestion
# score has an AUC of {glue:text}`aweb_auc_suggestions` on the pool.
#
# Poor evidence does little harm where $\lambda$ is tuned, as tuning then leans on the run. IA-Select has
# no such brake. It degrades most strong runs when the evidence is poor, and improves most only from
# {glue:text}`aweb_auc_ia_select`.
#
# ## Is there room left?
#
# Are the strong runs simply saturated? On the real runs, we compare the oracle with the best of the
# three explicit techniques, at an AUC of 0.8, with levels drawn over all years as in the paper.

# %%
evidence = Detector.of(real_runs, judged.qrels).aspects(auc=0.8)
real = web_simulation.simulated_study(real_runs, judged, evidence)
displays.headroom_table(real)

# %% tags=["hide-input"]
glue_values(aweb_headroom=f"{audit.headroom(study.oracle).headroom['strong']:.0f}%")
assert claims.has_headroom(real)

# %% [markdown]
# They are not: the oracle is significantly ahead on every strong run. On the pool its lead over the
# best of all nine techniques is {glue:text}`aweb_headroom` for strong runs. The paper reports a mean lead of 24%.
#
# ## The paper's claims
#
# The tests are [those of the last chapter](audit-claims), on the pool. Claims 1 to 5 count only the
# techniques with real evidence. Claims 6 to 9 need all nine, so they depend on the simulation.
# A claim that passes on only one of the two measures holds in part.
#
# | | Claim | 2009 to 2011 | Within years | 2012 |
# |---|---|---|---|---|
# | 1 | Weak baselines are often improved | {glue:text}`aweb_claim_weak` | {glue:text}`aweb_within_claim_weak` | {glue:text}`aweb_2012_claim_weak` |
# | 2 | Strong baselines are almost never improved | {glue:text}`aweb_claim_strong` | {glue:text}`aweb_within_claim_strong` | {glue:text}`aweb_2012_claim_strong` |
# | 3 | Strong baselines are often made worse | {glue:text}`aweb_claim_harm` | {glue:text}`aweb_within_claim_harm` | {glue:text}`aweb_2012_claim_harm` |
# | 4 | Gains on weak baselines seldom carry over | {glue:text}`aweb_claim_transfer` | {glue:text}`aweb_within_claim_transfer` | {glue:text}`aweb_2012_claim_transfer` |
# | 5 | Implicit techniques harm strong baselines | {glue:text}`aweb_claim_implicit` | {glue:text}`aweb_within_claim_implicit` | {glue:text}`aweb_2012_claim_implicit` |
# | 6 | Only the best aspects help strong baselines, and they harm none | {glue:text}`aweb_claim_precise` | {glue:text}`aweb_within_claim_precise` | {glue:text}`aweb_2012_claim_precise` |
# | 7 | The more weak runs improved, the fewer strong runs harmed | {glue:text}`aweb_claim_correlation` | {glue:text}`aweb_within_claim_correlation` | {glue:text}`aweb_2012_claim_correlation` |
# | 8 | The best diversifiers are the hardest to beat | {glue:text}`aweb_claim_hardest` | {glue:text}`aweb_within_claim_hardest` | {glue:text}`aweb_2012_claim_hardest` |
# | 9 | Strong baselines are not saturated | {glue:text}`aweb_claim_headroom` | {glue:text}`aweb_within_claim_headroom` | {glue:text}`aweb_2012_claim_headroom` |

# %% tags=["hide-input"]
for prefix, one in {"aweb": study, "aweb_within": within, "aweb_2012": replication}.items():
    glue_values(**claims.verdicts([one], claims.OTHERS).add_prefix(f"{prefix}_claim_"))

# %% [markdown]
# ## The answer, and its limits
#
# **With real evidence, yes: gains on weak baselines seldom carry over to strong ones.** The techniques
# improve weak runs in {glue:text}`aweb_weak_improved` of cases and strong runs in {glue:text}`aweb_strong_improved`, and
# the gap survives both a control for the year and a new year. But strong runs are harmed far less
# often than in the paper.
#
# Two things qualify this. xQuAD's gain did not need its novelty term. And the failure is
# no law: in the simulation, good enough evidence improves strong runs as well.
#
# The limits are these.
#
# - These are not the paper's runs. Ours reorder 50 pages and not 100, share their features, and the
#   learned ones are hardly better than the best single feature. They are far from independent.
# - The implicit techniques see suggestion scores and not text, and may do better or worse with text.
# - Simulated errors are independent of each other and of the ranker's, and real errors are not. Real
#   evidence probably needs a higher AUC than the simulation suggests.
# - The real runs come from only two research groups. Of these runs, {glue:text}`aweb_incomplete` lack three topics of
#   2011, which score 0 before and after. Unjudged pages count as not relevant throughout.
# - With 50 topics a test misses small gains, as [MovieLens showed](audit-movielens.ipynb).
