"""What the chapters on the model and the reproduction compute for themselves."""

import numpy as np
import pandas as pd
import pytest

import rmcore as rm
from book.tooling.chapters import Chapter
from studies import worked_example as example
from studies.chapter import verdict


def verdicts(margin=0.05, **levels):
    """The chapter's verdicts on a sweep whose measures run from a first level to a second."""
    rows = {
        (kind.name, parameter): [value] * 4
        for kind, ends in zip(rm.PAPER_SMOOTHERS, levels.values(), strict=True)
        for parameter, value in zip(kind.grid, np.linspace(*ends, len(kind.grid)), strict=True)
    }
    table = pd.DataFrame(rows, ["ndcg", "gini", "msi", "g_measure"]).T
    cells = Chapter("claims").source().cells
    (cell,) = (cell for cell in cells if "definitions" in cell.metadata.get("tags", []))
    exec(cell.source, names := {})
    tests = names["tests_of_claims"](table.rename_axis(["smoothing", "parameter"]), margin)
    return [verdict(*passed) for passed in tests.values()]


AS_THE_PAPER_SAYS = {"additive": (1, 0.98), "ad": (0.9, 0.8), "jm": (0.7, 0.2), "dp": (0.6, 0.3)}


def test_every_claim_can_hold():
    assert verdicts(**AS_THE_PAPER_SAYS) == ["holds"] * 10


def test_every_claim_can_fail():
    reverse = verdicts(additive=(0.2, 0.5), ad=(0.3, 0.6), jm=(1, 1), dp=(0.9, 0.9))
    flat = verdicts(additive=(1, 1), ad=(1, 1), jm=(1, 1), dp=(1, 1))
    assert [flat[0], *reverse[1:]] == ["fails"] * 10


def test_the_margin_decides_what_is_stable_and_what_is_notable():
    assert verdicts(0.01, **AS_THE_PAPER_SAYS)[6] == "fails"
    assert verdicts(0.2, **AS_THE_PAPER_SAYS)[3] == "holds in part"


@pytest.mark.parametrize("kind", [rm.AbsoluteDiscounting, rm.JelinekMercer, rm.Dirichlet])
def test_the_exact_delta_is_the_models(kind):
    delta, scores = example.exact_delta(kind), example.model_scores(kind(0.9))
    exact = float(delta.subs(*delta.free_symbols, 0.9))
    assert exact == pytest.approx(scores[example.RARE] - scores[example.POPULAR])
