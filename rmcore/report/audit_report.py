"""An audit as one page, which opens with its answer. Its text is in templates/audit.html."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rmcore._support.wording import joined
from rmcore.additivity.audit import Audit, Scores
from rmcore.report import audit_figures
from rmcore.report.page import write_page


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


def write_audit_report(audit: Audit, oracle: Scores, notes: Sequence[str], folder: Path) -> None:
    """The answer, then the tables and figures of Kharazmi et al. (2016) that support it."""
    figures = {
        "before-after": audit_figures.before_after(audit),
        "change": audit_figures.before_after(audit, change=True),
    }
    if len(audit.techniques) > 1 and len(audit.prediction()):
        figures["prediction"] = audit_figures.prediction(audit)
    corrected = audit.shares(corrected=True)[["improved", "degraded"]].add_suffix(", Holm")
    shares = audit.shares().join(corrected).rename(columns={"difference": "mean change"})
    numbers = range(1, len(audit.techniques) + 1)
    head_to_head = audit.head_to_head().set_axis(numbers, axis=1).reset_index()
    head_to_head["technique"] = list(map("{}. {}".format, numbers, audit.techniques))
    shown = ["technique", "run", "level", "before", "after", "p", "verdict", "p_holm"]
    write_page(
        "audit.html",
        folder,
        figures,
        audit=audit,
        answers=answers(audit),
        notes=notes,
        shares=shares[["runs", "mean change", "improved", "degraded", *corrected]].reset_index(),
        head_to_head=head_to_head,
        headroom=audit.headroom(oracle).reset_index(),
        runs=audit.runs[shown].rename(columns={"p_holm": "Holm's p"}),
    )
