import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rmcore.additivity.audit import audit
from rmcore.errors import InputError, Note
from rmcore.report.audit_figures import before_after, prediction

NOISE = np.tile([-0.01, 0.01], 10)


def scores(**means):
    return pd.DataFrame({run: mean + NOISE for run, mean in means.items()})


BEFORE = scores(a=0.1, b=0.2, c=0.3, d=0.4, e=0.6, f=0.7)


def changed(*changes):
    """A change of 0.05 is significant beside the noise, and one of 0.001 is not."""
    return (BEFORE + np.array(changes)).add(NOISE, axis=0)


AFTER = {
    "good": changed(0.05, 0.05, 0.05, 0.05, 0.05, 0.001),
    "fading": changed(0.05, 0.05, 0.001, 0.001, 0.001, -0.05),
    "bad": changed(0.001, 0.001, -0.05, -0.05, -0.05, -0.05),
}
RESULT = audit(BEFORE, AFTER)


def test_levels_are_equal_ranges_of_score_and_a_boundary_belongs_to_the_lower():
    assert RESULT.baselines["level"].tolist() == ["weak"] * 3 + ["medium"] + ["strong"] * 2
    np.testing.assert_allclose(RESULT.levels(), [[0.1, 0.3, 3], [0.3, 0.5, 1], [0.5, 0.7, 2]])


def test_each_verdict_is_the_paired_t_test():
    for row in RESULT.runs.itertuples():
        expected = stats.ttest_rel(AFTER[row.technique][row.run], BEFORE[row.run])
        assert row.p == pytest.approx(expected.pvalue)
    fading = RESULT.runs.query("technique == 'fading'")
    assert fading["verdict"].tolist() == ["improved"] * 2 + ["unchanged"] * 3 + ["degraded"]


def test_holm_stands_beside_the_verdict_and_counts_one_techniques_runs():
    result = audit(BEFORE, {"slight": changed(0.0055, 0, 0, 0, 0, 0), "good": AFTER["good"]})
    row = result.runs.iloc[0]
    assert (row["verdict"], row["verdict_holm"]) == ("improved", "unchanged")
    assert row["p_holm"] == pytest.approx(6 * row["p"])
    assert result.shares(corrected=True).loc[("weak", "slight"), "improved"] == 0


def test_shares_and_their_correlation():
    shares = RESULT.shares()
    assert shares.loc["weak", "improved"].tolist() == pytest.approx([100, 200 / 3, 0])
    assert shares.loc["strong", "degraded"].tolist() == [0, 50, 100]
    assert RESULT.correlation() == pytest.approx((*stats.pearsonr([3, 2, 0], [0, 1, 2]), 3))


def test_head_to_head_reads_row_beats_column():
    table = RESULT.head_to_head()
    assert table.loc["good", "fading"] == pytest.approx(400 / 6)
    assert table.loc["fading", "bad"] == pytest.approx(500 / 6)
    assert table.loc["bad", "good"] == 0


def test_headroom_is_over_the_best_technique_of_each_run():
    medium = RESULT.headroom(BEFORE * 0 + 0.9).loc["medium"]
    assert medium.tolist() == pytest.approx([0.4, 0.45, 0.9, 100])


def test_the_weakest_runs_go_before_the_levels_are_drawn():
    result = audit(BEFORE, AFTER, drop_weakest=0.25)
    assert result.baselines.index.tolist() == list("bcdef")
    assert result.levels().loc["weak", "from"] == pytest.approx(0.2)


def test_runs_of_different_years_keep_their_own_topics_and_can_have_their_own_levels():
    before = BEFORE.copy()
    before.loc[:9, ["a", "b", "c"]] = before.loc[10:, ["d", "e", "f"]] = np.nan
    years = dict(zip("abcdef", [2009] * 3 + [2010] * 3, strict=True))
    result = audit(before, {"same": before}, groups=years)
    assert result.runs["topics"].tolist() == [10] * 6
    assert result.runs["level"].tolist() == ["weak", "medium", "strong"] * 2


def test_a_run_with_no_partner_is_noted_and_does_not_stretch_the_levels():
    with pytest.warns(Note, match="good: left out, for want of a partner: f, z"):
        result = audit(BEFORE, {"good": AFTER["good"].rename(columns={"f": "z"})})
    assert result.levels().loc["strong", "to"] == pytest.approx(0.6)


@pytest.mark.parametrize(("runs", "counts"), [("a", [0, 1, 0]), ("af", [1, 0, 1])])
def test_one_run_an_empty_level_and_identical_runs(runs, counts):
    before = BEFORE[list(runs)]
    result = audit(before, dict.fromkeys("xyz", before))
    assert result.levels()["runs"].tolist() == counts
    assert set(result.runs["p"]) == {1}
    assert result.shares()["improved"].isna().sum() == 3 * counts.count(0)
    assert np.isnan(result.correlation().r)
    for figure in (before_after(result), before_after(result, change=True), prediction(result)):
        figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"after": {}}, "nothing to test"),
        ({"after": {"cut": BEFORE[1:]}}, "cut, run a: A paired test needs both"),
        ({"after": {"raw": {"a": [0.1]}}}, "must be a Series"),
        ({"after": AFTER, "drop_weakest": 25}, "share from 0"),
        ({"after": AFTER, "groups": {"a": 1}}, "run b has no group"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        audit(BEFORE, **arguments)


def test_the_figure_draws_each_run_under_its_verdict():
    panel = before_after(RESULT).axes[1]
    points = {line.get_label(): line.get_xydata() for line in panel.lines}
    assert panel.get_title() == "fading"
    np.testing.assert_allclose(points["significantly improved"], [[0.1, 0.15], [0.2, 0.25]])
    np.testing.assert_allclose(points["significantly degraded"], [[0.7, 0.65]])


def test_the_figure_of_changes_fits_their_intervals():
    bottom, top = before_after(RESULT, change=True).axes[0].get_ylim()
    assert -0.1 < bottom < RESULT.runs["low"].min() < RESULT.runs["high"].max() < top < 0.1
