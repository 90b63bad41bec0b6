"""How a chapter hands its numbers, verdicts and figures to the page."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib_inline.backend_inline import set_matplotlib_formats
from myst_nb import glue

from rmcore.report.style import STYLE

plt.switch_backend("module://matplotlib_inline.backend_inline")
plt.rcParams.update(STYLE)
set_matplotlib_formats("png")
pd.set_option("display.max_colwidth", None)


def glue_values(**texts: str) -> None:
    """Make formatted values available to prose, as {glue:text}`name`."""
    for name, text in texts.items():
        glue(name, str(text), display=False)


def verdict(*tests: bool) -> str:
    """The verdict on a claim, from the tests of its parts."""
    return "holds" if all(tests) else "holds in part" if any(tests) else "fails"


def show(figure: Figure, data: pd.DataFrame, name: str) -> None:
    """Show the figure that the cell's metadata names `name`, and offer its data as CSV.

    nbval ignores pictures but compares the CSV, so this also guards what is drawn.
    """
    glue(f"{name}.csv", data.to_csv(index=False, float_format="%.4g"), display=False)
    glue(name, figure)
    plt.close(figure)
