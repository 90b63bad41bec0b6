"""Splits as the field makes them, and the repeated purchases that they must not leak."""

import datetime
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rmcore as rm

pytestmark = pytest.mark.filterwarnings("ignore::rmcore.Note")
seeded = settings(derandomize=True, deadline=None, max_examples=30)
START, DAY = pd.Timestamp("2011-03-01"), 86_400


def log(seed=0, rows=900, items=60):
    random = np.random.default_rng(seed)
    table = {"user": random.integers(40, size=rows), "item": random.integers(items, size=rows)}
    times = START + pd.to_timedelta(random.permutation(rows) * 2, "h")
    return pd.DataFrame(table | {"rating": random.integers(1, 6, rows), "time": times})


def pairs(ratings):
    return {(str(u), str(i)): r for u, i, r in ratings.to_frame().itertuples(index=False)}


def known(frame, summed):
    groups = frame.sort_values("time").groupby(["user", "item"])["rating"]
    return {(str(u), str(i)): r for (u, i), r in groups.agg("sum" if summed else "last").items()}


@seeded
@given(st.integers(0, 999), st.booleans())
def test_training_is_what_was_known_at_the_date_and_so_is_validation(seed, summed):
    frame = log(seed, items=12)
    ratings = rm.Ratings.from_frame(frame, sum_repeats=summed)
    split, before = rm.split(ratings, by_time="2011-04-10"), frame.query("time < '2011-04-10'")
    assert pairs(ratings) == known(frame, summed) and pairs(split.train) == known(before, summed)
    assert pairs(split.test).keys() == pairs(ratings).keys() - pairs(split.train).keys()
    inner = split.validation()
    cut = pd.Timestamp(inner.test.first_times.min(), unit="s")
    assert pairs(inner.train) == known(before[before["time"] < cut], summed)


@seeded
@given(st.integers(0, 999), st.booleans(), st.sampled_from(["by_time", "leave_one_out"]))
def test_a_users_training_is_what_was_known_at_their_own_cut(seed, summed, how):
    frame = log(seed, items=25)
    split = rm.split(rm.Ratings.from_frame(frame, sum_repeats=summed), **{how: True})
    cuts = frame.merge(split.test.to_frame()[["user", "item"]]).groupby("user")["time"].min()
    assert pairs(split.train) == known(frame[~(frame["time"] >= frame["user"].map(cuts))], summed)
    assert how == "by_time" or set(split.test.user_counts) == {1}


DATES = ["2011-04-10", "2011/04/10", "2011-04-10T02:00+02:00", datetime.date(2011, 4, 10)]


@pytest.mark.parametrize(
    "date", [*DATES, pd.Timestamp(DATES[0]), np.datetime64(DATES[0]), START.timestamp() + 40 * DAY]
)
def test_a_date_may_take_any_form(date):
    split = rm.split(rm.Ratings.from_frame(log(items=10**6)), by_time=date)
    assert len(split.train) == 40 * 12


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_times_are_seconds_from_every_source(tmp_path, unit):
    frame = log(rows=20, items=10**6).astype({"time": f"datetime64[{unit}]"})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    zoned = frame.assign(time=frame["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    made = [rm.Ratings.from_frame(each) for each in (frame, zoned)]
    made += [rm.read_ratings(tmp_path / name) for name in ("a.csv", "a.parquet")]
    made.append(rm.Ratings.from_frame(made[0].to_frame(times=True)))
    for ratings in made:
        assert sorted(ratings.times) == [START.timestamp() + 7200 * step for step in range(20)]


HOW = {
    "random": {},
    "latest": {"by_time": True},
    "date": {"by_time": "2011-05-01"},
    "latest one": {"leave_one_out": True},
    "random one": {"leave_one_out": True},
}


@pytest.mark.parametrize("kind", HOW)
def test_a_split_reads_back_the_same_and_its_validation_is_cut_alike(tmp_path, kind):
    frame = log(items=300).drop_duplicates(["user", "item"])
    frame = frame.assign(item=frame["item"].map('=a,"{}"'.format), rating=frame["rating"] / 3)
    ratings = rm.Ratings.from_frame(frame.drop(columns=["time"] * (kind == "random one")))
    rm.write_split(split := rm.split(ratings, **HOW[kind]), tmp_path)
    again = rm.read_split(tmp_path / "train.csv", tmp_path / "test.csv")
    assert pairs(again.train) == pairs(split.train) and pairs(again.test) == pairs(split.test)
    assert again.checksum == split.checksum and np.array_equal(again.test.times, split.test.times)
    inner = again.validation()
    assert (split.kind, again.kind, inner.kind) == (kind,) * 3
    assert pairs(inner.train) | pairs(inner.test) == pairs(split.train)
    share = len(split.test) / len(ratings)
    assert len(inner.test) / len(split.train) == pytest.approx(share, abs=0.03)


@seeded
@given(st.integers(0, 999), st.integers(2, 6))
def test_folds_test_each_rating_once_and_each_user_evenly(seed, k):
    frame = log(seed, rows=150)
    ratings, shuffled = (rm.Ratings.from_frame(each) for each in (frame, frame[::-1]))
    folds = rm.folds(ratings, k, seed)
    counts = np.array([fold.test.user_counts for fold in folds])
    assert np.ptp(counts, axis=0).max() == 1
    tested = sum(fold.test.matrix for fold in folds)
    assert not (tested != ratings.where(ratings.user_counts[ratings.rows] > 1).matrix).nnz
    assert all(pairs(f.train) | pairs(f.test) == pairs(ratings) for f in folds)
    assert rm.folds(shuffled, k, seed)[0].checksum == folds[0].checksum


@seeded
@given(st.integers(0, 999), st.integers(1, 3))
def test_the_core_is_the_literal_one_and_loses_its_users_and_items(seed, k):
    frame = log(seed, rows=230)
    left = frame.drop_duplicates(["user", "item"])
    for _ in range(50):
        sizes = [left.groupby(role)["rating"].transform("size") for role in ("user", "item")]
        left = left[np.minimum(*sizes) >= k]
    core = rm.Ratings.from_frame(frame).core(k)
    kept = frame.merge(left[["user", "item"]])
    assert pairs(core) == known(kept, False)
    assert core.matrix.shape == (left["user"].nunique(), left["item"].nunique())
    split = rm.split(core, by_time="2011-03-10")
    assert pairs(split.train) == known(kept.query("time < '2011-03-10'"), False)


def test_several_files_are_read_as_one(tmp_path):
    frame, files = log().assign(user=lambda t: t["user"].mask(t.index % 50 == 0)), []
    for month, rows in frame.groupby(frame["time"].dt.month):
        rows.to_csv(file := tmp_path / f"{month}.csv", index=False)
        files.append(file)
    with warnings.catch_warnings(record=True, action="always") as notes:
        ratings = rm.read_ratings(files, drop_invalid=True, sum_repeats=True)
    assert pairs(ratings) == known(frame.dropna(), True)
    assert [str(each.message) for each in notes] == [
        "The 3 files: dropped 18 rows that have no user."
    ]
    files[0].write_text("user,item,rating,time\n1,1,1,2011-03-01\n")
    files[1].write_text("user,item,rating,time\n1,1,1,2011-04-01\n1,2,bad,2011-04-01\n")
    with pytest.raises(rm.InputError, match="line 3 of .*4.csv: 'bad'"):
        rm.read_ratings(files[:2])
    files[1].write_text("user,item,rating\n1,1,1\n")
    with pytest.raises(rm.InputError, match="only one has a time column"):
        rm.read_ratings(files[:2])


def test_mistakes_are_named():
    ratings = rm.Ratings.from_frame(log())
    for mistake, message in [
        (lambda: rm.split(ratings, by_time="2012-01-01"), "run from 2011-03-01 to 2011-05-1"),
        (lambda: rm.split(ratings, by_time="1 May"), "not a date such as"),
        (lambda: rm.split(ratings, by_time="2011-04-01", leave_one_out=True), "Choose either"),
        (lambda: rm.split(rm.Ratings.from_frame(ratings.to_frame()), by_time=DATES[0]), "timest"),
        (lambda: rm.folds(ratings, 1), "k must"),
        (lambda: ratings.core(99), "No ratings are left in the 99-core"),
    ]:
        with pytest.raises(rm.InputError, match=message):
            mistake()


@pytest.mark.parametrize("summed", [False, True])
def test_a_split_with_repeated_pairs_reads_back_with_the_same_validation(tmp_path, summed):
    split = rm.split(rm.Ratings.from_frame(log(items=25), sum_repeats=summed), by_time=DATES[0])
    rm.write_split(split, tmp_path)
    again = rm.read_split(tmp_path / "train.csv", tmp_path / "test.csv", sum_repeats=summed)
    assert again.checksum == split.checksum
    assert again.validation().checksum == split.validation().checksum


@pytest.mark.parametrize(
    ("times", "cut"),
    [((0, 1), "1"), ((0, 1), 1), ((2017, 2018), "2018"), ((20110531, 20110601), "20110601")],
)
def test_a_cut_may_be_a_number_in_the_datas_own_unit(times, cut):
    frame = log(items=10**6).assign(time=np.resize(times, 900))
    assert set(rm.split(rm.Ratings.from_frame(frame), by_time=cut).test.times) == {times[1]}
