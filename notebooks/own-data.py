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
# The [page on commands](commands.md) lists their options. This notebook does the same in Python, and
# needs nothing but the installed package. The [next one](own-model.ipynb) adds a model of your own.

# %% tags=["parameters"]
data = "ml-100k"  # Or the path of a ratings file of your own, for the study.
neighbours = 50
threshold = None  # The lowest relevant rating, unless the scale is five stars.

# %% [markdown]
# ## Read the ratings
#
# Here is a small file as a European spreadsheet saves it, with a title, semicolons and decimal
# commas.

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

import rmcore as rm
from rmcore.data import movielens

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

# %% [markdown]
# A neighbour's *share* is their part of the evidence. An item's *lift* is positive where the
# neighbours who like it also like the recommended film. The first rows give the reason in short.

# %%
neighbour, item = why.neighbours.iloc[0], why.items.iloc[0]
print(f"{neighbour['share']:.1%} of the evidence is from {neighbour['neighbour']}.")
print(f"Of the user's own films, {item['item']} speaks most for Dune.")

# %% [markdown]
# ## Run the study
#
# A comparison needs more ratings than a film club has, so MovieLens 100k stands in for your file.
# `reproduce` holds out a fifth of each user's ratings and measures the paper's settings on them. It
# chooses among the settings on *validation ratings*, a further fifth of the training ratings, so
# that the test of the winner's lead is fair.

# %%
ratings = movielens.ratings(data) if data in movielens.RELEASES else rm.read_ratings(data)
study = rm.reproduce(ratings, neighbours=neighbours, threshold=threshold)
study

# %% [markdown]
# Each row is a smoother at its best validation setting, and the last is a list of the most popular
# items. `ndcg` is accuracy, `gini` diversity and `msi` novelty, as the [protocol](protocol.ipynb) defines them.
# `lead` is the first row's accuracy less that row's, and `p` is from a paired *t*-test over the users,
# with Holm's correction.
#
# `study.best` is the smoother to give to `rm.RM2`. One more line writes what the command writes.

# %%
results = Path(scratch.name, "results")
rm.write_report(study, results)
print(*sorted(file.name for file in results.iterdir()))
scratch.cleanup()

# %% [markdown]
# `report.html` holds its own figures, so it can be sent on alone.
#
# To test on each user's latest ratings, pass `by_time=True`. For a split of your own, pass
# `rm.read_split("train.csv", "test.csv")`, which refuses files that share a pair.
#
# A rating is *relevant* from 3 up on a five-star scale, and always where all ratings are the same.
# On any other scale, say where relevance starts with `threshold=`.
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
# `rmcore recommend --format trec` makes such runs, and `rm.audit` is the same in Python.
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
# `write_report`.
#
# - The study chooses by accuracy alone. Its report also shows diversity and novelty, which may
#   matter more to you.
# - The best settings often lie so close together that another `seed=` picks another. Where the test
#   ratings contradict the choice, the advice says so.
# - It varies the smoother and not the number of neighbours, and its one baseline is popularity.
#   A [chapter](fair-baselines.ipynb) tunes stronger ones.
# - Without a header, nothing can tell users from items: the users must come first.
# - All ratings must fit in memory. The [page on speed](speed.ipynb) gives the sizes.
