# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k, ml-1m]
# ---

# %% [markdown]
# # The paper's claims
#
# **Which of the paper's conclusions do the two sweeps bear out?**
#
# Section 5.2 of [Valcarce et al. (2016)](references.bib#valcarce2016) draws its conclusions in words, such as "notable" and
# "stable". We turn each into tests, and put both data sets to the same ones.

# %% tags=["parameters"]
data = {"ml-100k": 50, "ml-1m": 100}  # Each data set or ratings file, and its neighbours.
cutoff = 10  # The length of a list.
threshold = None  # The lowest relevant rating: 3 of 5 stars, or the median.
margin = 0.05  # The relative difference that counts as "notable", "not stable" or "far".

# %% [markdown]
# ## The trade-off on both data sets
#
# We repeat the sweeps of the last two chapters. The paper's last figure sums up their three measures
# by the geometric mean, the G-measure or G.

# %%
import pandas as pd

import rmcore as rm
from rmcore.report.sweep_figures import curves, g_measure_figure
from studies.chapter import as_text, expect, markdown_table, say, show, verdict
from studies.data_sets import DataSet

sweeps = {}
for source, neighbours in data.items():
    chosen = DataSet(source, threshold)
    name = str(source) if chosen.name in sweeps else chosen.name
    sweeps[name] = rm.sweep(chosen.folds, neighbours, threshold=chosen.threshold, n=cutoff)
    say(f"RM2 with {neighbours} neighbours made lists of {cutoff} on {chosen.protocol}.")
results = {
    name: each.to_frame().set_index(["smoothing", "parameter"]) for name, each in sweeps.items()
}

# %% tags=["hide-input"]
drawn = pd.concat({name: curves(each) for name, each in sweeps.items()}, names=["data"])
drawn = drawn.filter(regex="smoothing|parameter|g_measure").reset_index("data")
caption = """The paper's Figure 3: the G-measure of RM2 under four smoothers. Where there are several
    folds, a band spans them, after each fold's overall level is taken out."""
show(g_measure_figure(sweeps), drawn, "fig-g-measure", caption)

peaks = {table.g_measure.idxmax() for table in results.values()}
expect(peaks == {("additive", 0.001)}, "Both panels peak at Additive smoothing")

# %% [markdown]
# Both panels peak at Additive smoothing with the smallest $\gamma$.
#
# ## The tests
#
# A claim *holds* if all its tests pass, *holds in part* if some do, and *fails* if none does. Where
# the paper says "notable", "stable" or "far", we compare a relative difference with the `margin`
# above.
#
# | | Claim, and how we test it |
# |---|---|
# | 1 | **The smoother and its parameter matter.** The best G varies by more than the margin between smoothers; so does G along some smoother's grid. |
# | 2 | **Additive is best.** It has the highest value of each of the three measures. |
# | 3 | **Absolute Discounting comes second**, on each measure. |
# | 4 | **Additive gains notably on all three at once.** One setting beats all rival settings on all three; each lead is over the margin. |
# | 5 | **Additive has the best trade-off.** It has the highest G. |
# | 6 | **γ from 0.001 to 0.01 is a good choice.** Both are within the margin of the best, on each measure and on G. |
# | 7 | **Additive is stable.** It loses less than the margin of each measure along its grid. |
# | 8 | **Absolute Discounting is fairly stable, but declines.** It loses less of each measure than Jelinek-Mercer and Dirichlet; its G falls as δ grows. |
# | 9 | **Jelinek-Mercer and Dirichlet are far lower.** Each one's G is more than the margin below both others', at its best setting and at its median. |
# | 10 | **There is no reason to use those two.** Each of their settings is beaten on all three measures by one of the other two smoothers. |
#
# The same in code gives a list of passes and failures for each claim.


# %% tags=["definitions"]
THREE, MIXTURES = ["ndcg", "gini", "msi"], ["jelinek-mercer", "dirichlet"]


def tests_of_claims(table, margin):
    """`table` has the measures of each setting, indexed by smoother and parameter."""
    best = table.groupby("smoothing").max()
    loss = 1 - table.groupby("smoothing").min() / best
    lead = best.loc["additive"] / best.drop("additive").max() - 1
    g, values, near = table.g_measure, table[THREE], 1 - margin
    beats_all_rivals = (values.loc["additive"] > values.drop("additive", level=0).max()).all(axis=1)
    beaten = [
        (values.drop(MIXTURES, level=0) > row).all(axis=1).any()
        for row in values.loc[MIXTURES].values
    ]

    def far_below(scores):
        return scores[MIXTURES] < near * scores.drop(MIXTURES).min()

    return {
        "The smoother and its parameter matter.": [
            best.g_measure.min() < near * g.max(),
            (loss.g_measure > margin).any(),
        ],
        "Additive is best.": [*(lead[THREE] > 0)],
        "Absolute Discounting comes second.": [
            *(best[THREE].rank(ascending=False).loc["absolute-discounting"] == 2)
        ],
        "Additive gains notably on all three at once.": [
            beats_all_rivals.any(),
            *(lead[THREE] > margin),
        ],
        "Additive has the best trade-off.": [lead.g_measure > 0],
        "γ from 0.001 to 0.01 is a good choice.": [
            *(table.loc["additive"].loc[[0.001, 0.01]].min() > near * best.max())
        ],
        "Additive is stable.": [*(loss.loc["additive", THREE] < margin)],
        "Absolute Discounting is fairly stable, but declines.": [
            *(loss.loc["absolute-discounting", THREE] < loss.loc[MIXTURES, THREE].min()),
            g["absolute-discounting"].is_monotonic_decreasing,
        ],
        "Jelinek-Mercer and Dirichlet are far lower.": [
            *far_below(best.g_measure),
            *far_below(g.groupby("smoothing").median()),
        ],
        "There is no reason to use those two.": [all(beaten)],
    }


# %% [markdown]
# ## The verdicts


# %%
def verdicts_at(margin):
    """A row for each claim, and a column for each data set."""
    tests = pd.DataFrame({name: tests_of_claims(table, margin) for name, table in results.items()})
    numbered = tests.set_axis([f"{n}. {claim}" for n, claim in enumerate(tests.index, start=1)])
    return numbered.map(lambda passed: verdict(*passed)).rename_axis("Claim")


verdicts = verdicts_at(margin)
quoted = {
    f"{name}_claim_{n}": word for name in verdicts for n, word in enumerate(verdicts[name], 1)
}
say(markdown_table(verdicts.rename(columns=as_text).reset_index()), **quoted)

# %% tags=["hide-input"]
for name, table in results.items():
    best_g = table.g_measure.groupby("smoothing").max()
    gap = best_g["jelinek-mercer"] / best_g["absolute-discounting"] - 1
    say(
        f"On {as_text(name)}, Jelinek-Mercer's best G differs from Absolute Discounting's by {gap:+.1%}."
    )

passed = [list(tests_of_claims(table, margin).values()) for table in results.values()]
expect(all(tests[3] == [1, 0, 0, 0] for tests in passed), "Claim 4 is right that the gains come")
expect(all(not tests[6][1] for tests in passed), "Claim 7 misses on diversity")
expect(all(all(t[8][2:]) and not t[8][0] for t in passed), "Claim 9 is true in the middle")

# %% [markdown]
# Claim 4 is right that the gains come together, but none of them reaches the margin. Claim 7 misses
# on diversity. Claim 9 is true in the middle of the grids, yet Jelinek-Mercer at its best is close
# behind.
#
# The margin is our own reading. Only these verdicts change if it is narrower or wider:

# %% tags=["hide-input"]
margins = sorted({0.02, margin, 0.1})
by_margin = pd.DataFrame({f"Margin {100 * each:g}%": verdicts_at(each).stack() for each in margins})
changing = by_margin[by_margin.nunique(axis=1) > 1].rename_axis(["Claim", "Data"]).reset_index()
say(markdown_table(changing.assign(Data=changing["Data"].map(as_text))))

# %% [markdown]
# ## Do the data sets agree?
#
# The paper also claims that the trends are very similar on both. We ask for Spearman's rank
# correlation between their orders of the 35 settings to be above 0.9, on each measure.

# %%
first, *others = results
for name in others:
    agreement = results[name][THREE].corrwith(results[first][THREE], method="spearman")
    say(f"""
        Between {as_text(first)} and {as_text(name)} the correlation is {agreement.min():.2f} or
        more, so the claim **{verdict(*agreement > 0.9)}**.
    """)
if not others:
    say("That needs a second data set.")

# %% tags=["hide-input"]
expect(others and (verdicts.nunique(axis=1) == 1).all(), "Every claim gets the same verdict")
in_part = [n for n, row in enumerate(verdicts.to_numpy(), start=1) if (row != "holds").any()]
expect(in_part == [4, 7, 9], "The paper's orderings reproduce")

# %% [markdown]
# ## The answer, and its limits
#
# Every claim gets the same verdict on both data sets. The paper's orderings reproduce, and its words
# "notable", "stable" and "far lower" are somewhat stronger than the numbers.
#
# Two more statements cannot be judged from a sweep. That Additive smoothing needs no statistics of
# the collection is plain from its formula, though we do not measure what that saves. That the results
# confirm the importance of the IDF effect is a claim about the cause, and the
# [next chapter](fair-baselines.ipynb) takes it up. It also brings in other recommenders: so far RM2
# has been compared only with itself, on the paper's grids.
#
# The paper takes the agreement as support for other collections. But both data sets are film
# ratings from one site, by users with at least twenty ratings each, so it is weak support. To try
# ratings of your own, add their file to `data` in the first cell.
