"""Reports from Python."""

from rmcore._parsing.text import FilePath
from rmcore._support.output import result_folder
from rmcore.errors import require_kind
from rmcore.experiments.model_choice import ModelChoice
from rmcore.experiments.study import Study
from rmcore.report.choice_report import write_choice_report
from rmcore.report.study_report import write_study_report


def write_report(study: Study | ModelChoice, out: FilePath) -> None:
    """Write report.html, its figures and a CSV table into a folder: all of them, or none.

    `study` is what `reproduce` or `compare_models` returns. The table is sweep.csv or models.csv.
    """
    require_kind("study", study, Study | ModelChoice, "what reproduce or compare_models returns")
    with result_folder(out) as folder:
        if isinstance(study, Study):
            model = f"RM2({study.best!r}, neighbours={study.neighbours})"
            write_study_report(study, folder, f"use {model}")
        else:
            code = f"{study.best!r}.fit(ratings).recommend(fallback=True)"
            write_choice_report(study, folder, "your ratings", code, notes=[])
