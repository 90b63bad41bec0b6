"""An audit as one page, which opens with its answer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rmcore._support.wording import joined
from rmcore.additivity.audit import Audit, Scores
from rmcore.experiments.significance import SIGNIFICANCE
from rmcore.report import audit_figures
from rmcore.report.page import Page


def answers(audit: Audit) -> list[str]:
    """For each technique, in plain words, whether its gain survives a strong baseline."""
    return [_answer(name, runs) for name, runs in audit.runs.groupby("technique", sort=False)]


def _answer(technique: str, runs: pd.DataFrame) -> str:
    strong = runs.loc[runs["level"] == "strong", "verdict"]
    improved, harmed = (strong == "improved").sum(), (strong == "degraded").any()
    if runs["topics"].max() < 2:
        verdict = "Cannot tell, as a test needs at least two topics."
    elif strong.empty:
        verdict = "Cannot tell, as that needs baselines from weak to strong."
    elif 2 * improved > len(strong) and not harmed:
        verdict = "Yes, the gain survives a strong baseline."
    elif improved:
        verdict = "In part: the gain survives only some strong baselines."
    elif (runs["verdict"] == "improved").any():
        verdict = "No, the gain is significant only on weaker baselines."
    else:
        verdict = "No, there is no significant gain on any baseline."

    def counts(outcome: str) -> str:
        found = (runs["verdict"] == outcome).groupby(runs["level"], observed=True)
        parts = [f"{marks.sum()} of {len(marks)} {level}" for level, marks in found]
        return f"{joined(parts)} baselines" if found.sum().any() else "none"

    best = runs.iloc[-1]
    return (
        f"{technique}: {verdict} Significantly improved: {counts('improved')}. "
        f"Significantly degraded: {counts('degraded')}. The best baseline, {best['run']}, goes "
        f"from {best['before']:.4f} to {best['after']:.4f} (p = {best['p']:.2g})."
    )


def audit_page(audit: Audit, oracle: Scores | None = None, notes: Sequence[str] = ()) -> Page:
    """The answer, then the tables and figures of Kharazmi et al. (2016) that support it."""
    page = Page(f"Does the gain in {audit.measure} survive a strong baseline?")
    for answer in answers(audit):
        page.finding(answer)
    page.paragraph(
        f"A change is significant where a paired two-tailed t-test over topics gives p < "
        f"{SIGNIFICANCE}. An unchanged run may still hide a small gain or loss. Strong means "
        "strong among these baselines, which may fall short of the state of the art."
    )
    if notes:
        page.paragraph("The notes at the end say what to check in the input.")
    _effects(page, audit)
    if len(audit.techniques) > 1:
        _techniques(page, audit)
    if oracle is not None:
        page.heading("Is there room to improve?")
        page.table(
            audit.headroom(oracle).reset_index(),
            f"Mean {audit.measure} of the baselines, of the best technique on each, and of an "
            "oracle that knows the judgments and reorders each baseline's top 100. Headroom is the "
            "oracle's lead over the best, in per cent. New documents can take a technique past it.",
            {"headroom": ".1f"},
        )
    page.heading("Every run")
    shown = ["technique", "run", "level", "before", "after", "p", "verdict", "p_holm"]
    page.table(
        audit.runs[shown].rename(columns={"p_holm": "Holm's p"}),
        "The verdict uses p. Holm's p allows for testing one technique on many runs.",
        {"p": ".2g", "Holm's p": ".2g"},
    )
    if notes:
        page.heading("Notes on the input")
        page.bullets(notes)
    page.paragraph(
        "Method: Kharazmi, Scholer, Vallet and Sanderson (2016), Examining Additivity and Weak "
        "Baselines, ACM Transactions on Information Systems, doi:10.1145/2882782."
    )
    return page


def _effects(page: Page, audit: Audit) -> None:
    page.heading("From weak baselines to strong")
    page.figure(
        audit_figures.before_after(audit),
        "before-after",
        "Each point is a run. Above the diagonal, the technique raised its score.",
    )
    page.figure(
        audit_figures.before_after(audit, change=True),
        "change",
        "The same runs by their change in score, with 95% confidence intervals.",
    )
    page.table(
        audit.levels().reset_index(),
        f"The levels are three equal parts of the baselines' range of {audit.measure}. "
        "Baselines that all score the same count as medium.",
    )
    corrected = audit.shares(corrected=True)[["improved", "degraded"]].add_suffix(", Holm")
    shares = audit.shares().join(corrected).rename(columns={"difference": "mean change"})
    percentages = ["improved", "degraded", *corrected]
    page.table(
        shares[["runs", "mean change", *percentages]].reset_index(),
        "The percentage of runs significantly improved and degraded, without and with Holm's "
        "correction. A dash marks a level with no runs.",
        dict.fromkeys(percentages, ".0f") | {"mean change": "+.4f"},
    )


def _techniques(page: Page, audit: Audit) -> None:
    page.heading("One technique against another")
    table = audit.head_to_head()
    numbers = [str(number) for number in range(1, len(table) + 1)]
    names = [f"{number}. {name}" for number, name in zip(numbers, table.index, strict=True)]
    page.table(
        pd.DataFrame(table.to_numpy(), pd.Index(names, name="technique"), numbers).reset_index(),
        "The percentage of runs on which the row's technique is significantly better than the "
        "column's.",
        dict.fromkeys(numbers, ".0f"),
    )
    page.heading("Do weak baselines predict strong ones?")
    r, p, n = audit.correlation()
    if np.isnan(r):
        page.paragraph(
            "There is no correlation to compute. It needs three techniques that differ in how "
            "many weak baselines they improve, and in how many strong ones they degrade."
        )
    else:
        page.paragraph(
            f"Over {n} techniques, the share of weak baselines improved correlates with the share "
            f"of strong baselines degraded at r = {r:.2f} (p = {p:.2g}), which is "
            f"{'' if p < SIGNIFICANCE else 'not '}significant."
        )
    if n:
        caption = "Each point is a technique, numbered as in the key."
        page.figure(audit_figures.prediction(audit), "prediction", caption)
