# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
#   rmcore:
#     data: [ml-100k]
# ---

# %% [markdown]
# # Your own data
#
# **How do you get recommendations, or the paper's whole comparison, for ratings of your own?**
#
# Each takes one command. `pip install .` in a copy of the repository installs `rmcore`, without
# the book's tools.
#
# ```bash
# rmcore recommend ratings.csv > lists.csv
# rmcore reproduce ratings.csv --out results
# ```
#
# {doc}`commands` lists their options. This page does the same in Python, adds a smoother, and shows
# how to audit a technique of your own.
#
# ## Read the ratings
#
# Here is a small file as a European spreadsheet saves it, with a title, semicolons and decimal
# commas.

# %% tags=["hide-input"]
from pathlib import Path
from tempfile import TemporaryDirectory

import rmcore as rm
from rmcore.data import movielens
from rmcore.report.sweep_figures import measures_figure
from studies.chapter import glue_values, show

# %%
scratch = TemporaryDirectory()
path = Path(scratch.name, "club.csv")
_ = path.write_text("""Film club, spring term

Member;Film;Stars
007;Alien;5
007;Brazil;4,5
NA;Alien;4
NA;Brazil;5
NA;Dune;4,5
NA;Casablanca;2
12;Alien;3
12;Casablanca;5
12;Heat;4
""")

# %% [markdown]
# `read_ratings` works all of that out. Ids stay text, so `007` is not `7`, and `NA` is a member.

# %%
ratings = rm.read_ratings(path)
ratings

# %% [markdown]
# Ratings that are already in memory need no file. A DataFrame's columns are found by the same
# rules, and its ids keep their type. A SciPy sparse matrix has a row for each user.

# %%
from_table = rm.Ratings.from_frame(ratings.to_frame())
from_matrix = rm.Ratings.from_sparse(ratings.matrix, ratings.users, ratings.items)

# %% [markdown]
# ## Get lists
#
# Fit the model once, and ask for each user's best unrated items. A score is a log probability, up
# to a constant for each user, so compare scores only within a list.

# %%
model = rm.RM2(rm.Additive(0.01), neighbours=50).fit(ratings)
model.recommend(n=2)

# %% [markdown]
# `.to_frame()` turns the result into a DataFrame, and `users=["007"]` asks for some users only. A
# user who shares no item with anyone has no neighbour, and gets no list.
#
# Someone who is not in the data needs no refit, only their ratings.

# %%
model.recommend_new({"Casablanca": 5, "Heat": 3}, n=2)

# %% [markdown]
# ## Ask why
#
# `explain` takes one recommendation apart.

# %%
why = model.explain("007", "Dune")
why

# %% tags=["hide-input"]
assert why.neighbours["neighbour"][0] == "NA" and why.items["item"][0] == "Brazil"
glue_values(own_share=f"{why.neighbours['share'][0]:.1%}")

# %% [markdown]
# A neighbour's *share* is their part of the evidence: {glue:text}`own_share` of it comes from `NA`,
# who rated *Dune*. An item's *lift* is positive where the neighbours who like it also like the
# recommended film. So the reason for *Dune* is, in short, that `007` liked *Brazil*.
#
# ## Run the study
#
# A comparison needs more ratings than a film club has, so MovieLens 100k stands in for your file.
# `reproduce` holds out a fifth of each user's ratings and measures the paper's settings on them. It
# chooses among the settings on *validation ratings*, a further fifth of the training ratings, so
# that the test of the winner's lead is fair.

# %%
ratings = movielens.ratings("ml-100k")  # Yours: rm.read_ratings("ratings.csv")
study = rm.reproduce(ratings)
study

# %% [markdown]
# Each row is a smoother at its best validation setting, and the last is a list of the most popular
# items. `ndcg` is accuracy, `gini` diversity and `msi` novelty, as {doc}`protocol` defines them.
# `lead` is the first row's accuracy less that row's, and `p` is from a paired *t*-test over the users,
# with Holm's correction.
#
# `study.best` is the smoother to give to `rm.RM2`. One more line writes what the command writes.

# %%
results = Path(scratch.name, "results")
rm.write_report(study, results)
print(*sorted(file.name for file in results.iterdir()))

# %% [markdown]
# `report.html` holds its own figures, so it can be sent on alone.
#
# To test on each user's latest ratings, pass `by_time=True`. For a split of your own, pass
# `rm.read_split("train.csv", "test.csv")`, which refuses files that share a pair.
#
# A rating is *relevant* from 3 up on a five-star scale, and always where all ratings are the same.
# On any other scale, say where relevance starts with `threshold=`.
#
# ## Add a smoother
#
# A smoother is its formula for $p(i|v)$, the probability of item $i$ in the model of user $v$.
# Witten-Bell smoothing is not in the paper. It is Dirichlet smoothing in which each user gets their
# own amount, in proportion to the number $m_v = |\mathcal{I}_v|$ of items that they rated:
#
# $$
# p(i|v) = \frac{r(v,i) + \kappa\, m_v\, p(i|\mathcal{C})}{T_v + \kappa\, m_v}
# $$
#
# Here $r(v,i)$ is the rating, or 0 for none, $T_v$ the sum of the user's ratings, and $p(i|\mathcal{C})$ the
# item's share of all rating points. The parameter $\kappa$ is the amount for each rated item. The
# class says the same, and names the values to sweep.


# %%
class WittenBell(rm.Smoother):
    symbol = "κ"
    grid = (0.01, 0.03, 0.1, 0.3, 1)

    def probability(self, rating, user, item):
        amount = self.parameter * user.rated
        return (rating + amount * item.popularity) / (user.total + amount)


# %% [markdown]
# The [proof](idf-effect.ipynb) runs this very method on symbols. It first checks that the
# probabilities sum to 1. It then compares two items that have the same rating, where $i_1$ is the
# rarer: their popularities are $P_1 < P_2$.

# %%
assert rm.total_probability(WittenBell) == 1
effect = rm.idf_effect(WittenBell)
effect

# %% tags=["hide-input"]
glue_values(own_effect=effect.verdict)

# %% [markdown]
# So Witten-Bell {glue:text}`own_effect` the IDF effect, the preference for the rarer item. The
# fast search and the sweep take the class as it is, too. We set it against Additive.

# %%
duel = rm.reproduce(ratings, smoothers=[rm.Additive, WittenBell])
duel

# %% [markdown]
# The study keeps its whole sweep, to be drawn like the paper's figures.

# %% mystnb={"figure": {"caption": "Witten-Bell and Additive smoothing on the held-out fifth of MovieLens 100k. Higher is better, and each smoother has its own parameter scale.", "name": "own-sweep"}}
table = duel.sweep.to_frame()
show(measures_figure(duel.sweep), table, "own-sweep")

# %% tags=["hide-input"]
ours = table[table["smoothing"] == "witten-bell"]
assert ours["gini"].is_monotonic_decreasing and ours["msi"].is_monotonic_decreasing
assert ours["ndcg"].min() / ours["ndcg"].max() > 0.95 > ours["gini"].min() / ours["gini"].max()
additive = table.loc[table["smoothing"] == "additive", "gini"]
assert additive.is_monotonic_decreasing and additive.min() > ours["gini"].min()
glue_values(
    own_gini_additive=f"{additive.iloc[-1]:.3f}",
    own_gini_least=f"{ours['gini'].iloc[0]:.3f}",
    own_gini_most=f"{ours['gini'].iloc[-1]:.3f}",
)
scratch.cleanup()

# %% [markdown]
# In {numref}`own-sweep`, more Witten-Bell smoothing costs diversity and novelty: Gini falls from
# {glue:text}`own_gini_least` to {glue:text}`own_gini_most`. That fits the proof, but the IDF effect
# cannot be the only cause of such a fall, since neutral Additive smoothing also drops, to
# {glue:text}`own_gini_additive`. Accuracy moves far less; note the narrow scale of its panel.
#
# ## Audit a technique
#
# The [additivity audit](audit-movielens.ipynb) needs no ratings, only judgments and runs in TREC's
# format. Put your baselines' runs in one folder. Put the same runs after your technique in another,
# under the same file names.
#
# ```bash
# rmcore audit qrels.txt --before baselines --after mine -m ndcg@10 --out audit
# ```
#
# It says how many weak, medium and strong baselines your technique improves, and writes a report.
# `rmcore recommend --format trec` makes such runs, and {func}`rmcore.audit` is the same in Python.
#
# ## What a file may look like
#
# | Matter | What is accepted |
# |---|---|
# | Format | Text or Parquet, gzipped or not. |
# | Encoding | UTF-8, UTF-16 with its byte-order mark, or Latin-1. |
# | Separator | Comma, tab, semicolon, spaces, `::` or a vertical bar, with or without quotes. |
# | Header | Usual names, such as `userId`, `movie_id` or `Rating`, in any case and order. Other columns are ignored. |
# | No header | The columns are user, item, rating and time; the last two are optional. |
# | Other names | Choose a column by name, or by number from 1: `user="who"`, `item=3`, `time="none"`. |
# | Clutter | Blank rows, a title above the table, and comment lines that start with `#`. |
# | Ids | Any text on one line. Spaces around it are dropped, and accents are composed (Unicode NFC). |
# | Ratings | Positive numbers, with a decimal point or comma. Without this column, every row counts as 1. |
# | Times | Numbers, or dates that start with the year. |
#
# A pair of user and item that occurs twice counts once, as its latest rating; without times, that
# is the last row. Such things are reported as an `rm.Note`, which is a Python warning.
#
# Anything else raises `rm.InputError`, with the file, the line and a remedy. A rating of 0 is one
# such case: it may mean "seen" or "hated", so the choice is yours. `drop_invalid=True` leaves
# out every rating that is not a positive number, and `binary=True` counts every row as 1.
#
# ## The answer, and its limits
#
# Lists take `read_ratings`, `fit` and `recommend`. The study takes `read_ratings`, `reproduce` and
# `write_report`. A new smoother takes its formula.
#
# - The study chooses by accuracy alone. Its report also shows diversity and novelty, which may
#   matter more to you.
# - The best settings often lie so close together that another `seed=` picks another. Where the test
#   ratings contradict the choice, the advice says so.
# - It varies the smoother and not the number of neighbours, and its one baseline is popularity.
#   {doc}`fair-baselines` tunes stronger ones.
# - A smoother must have the form $s + b\,q$, where $s$ is 0 for an unrated item, $b$ depends only on
#   the user, and $q$ only on the item. `fit` refuses any other.
# - Without a header, nothing can tell users from items: the users must come first.
# - All ratings must fit in memory. {doc}`speed` gives the sizes.
