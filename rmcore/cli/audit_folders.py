"""An audit of run files: a folder of baselines, and a folder for each technique."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rmcore._fast.blocks import tracked
from rmcore._support.wording import some
from rmcore.additivity.audit import Audit, audit
from rmcore.additivity.oracle import best_order
from rmcore.data.trec import Qrels, read_run, short_names
from rmcore.errors import InputError, note
from rmcore.evaluation.evaluator import evaluate
from rmcore.evaluation.measures import Measure
from rmcore.run import Run

ORACLE_DEPTH = 100


def audit_folders(
    qrels: Qrels,
    before: Path,
    after: Sequence[Path],
    measure: Measure,
    order: str | None = None,
    drop_weakest: float = 0,
    own_topics: bool = False,
    level: float | None = None,
) -> tuple[Audit, dict[str, pd.Series]]:
    """The audit of the files that have the same name before and after, and the oracle's scores.

    With `own_topics`, a pair is measured only on the judged topics that its baseline has.
    """
    baselines = _files(before)
    techniques = {name: _files(folder) for name, folder in short_names(after).items()}
    paired = [key for key in baselines if any(key in files for files in techniques.values())]
    if not paired:
        others = [path.name for files in techniques.values() for path in files.values()]
        raise InputError(
            f"No file has the same name before and after: {before} has {some(list(baselines), 3)}, "
            f"against {some(others, 3)}. Give each changed run the file name of its baseline."
        )
    folders = [baselines, *techniques.values()]
    if alone := [
        str(path) for files in folders for key, path in files.items() if key not in paired
    ]:
        note(f"Left out, for want of a partner with the same name: {some(alone, 20)}.")

    def scores(run: Run, path: Path, topics: np.ndarray | None) -> pd.Series:
        return evaluate(run, qrels, measure, str(path), topics, level)[repr(measure)]

    old, ideal = {}, {}
    new: dict[str, dict[str, pd.Series]] = {technique: {} for technique in techniques}
    for key in tracked(paired, len(paired), "Measuring"):
        run, (name,) = read_run(baselines[key], order), short_names([baselines[key]])
        topics = run.users if own_topics else None
        old[name] = scores(run, baselines[key], topics)
        best = measure(best_order(measure.ordered(run), qrels, measure, ORACLE_DEPTH), qrels, level)
        ideal[name] = pd.Series(best, qrels.topics)[old[name].index]
        for technique, files in techniques.items():
            if key in files:
                new[technique][name] = scores(read_run(files[key], order), files[key], topics)
    return audit(old, new, measure.label, drop_weakest), ideal


def _files(folder: Path) -> dict[str, Path]:
    """A folder's visible files, by their names without `.gz`."""
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        hidden = path.name.startswith(".") or path.name.lower() in ("thumbs.db", "desktop.ini")
        if hidden or path.is_dir():
            continue
        if (twin := files.setdefault(path.name.removesuffix(".gz"), path)) != path:
            raise InputError(f"{twin} and {path} name the same run. Remove or rename one.")
    if not files:
        raise InputError(f"{folder} has no files. Give the folder that holds the runs themselves.")
    return files
