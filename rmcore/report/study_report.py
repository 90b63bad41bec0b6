"""The report on a Study."""

from rmcore._parsing.text import FilePath
from rmcore.errors import require_kind
from rmcore.experiments.significance import SIGNIFICANCE
from rmcore.experiments.study import Study, spelling
from rmcore.report.output import result_folder, write_csv
from rmcore.report.page import Page
from rmcore.report.sweep_figures import BANDS, g_measure_figure, measures_figure

HEADINGS = {
    "setting": "Setting",
    "smoothing": "Smoother",
    "parameter": "Parameter",
    "validation": "Validation nDCG",
    "ndcg": "nDCG",
    "gini": "Gini",
    "msi": "MSI",
    "g_measure": "G-measure",
    "lead": "Lead",
    "interval": "95% interval",
}
FEW_USERS = 30


def write_report(study: Study, out: FilePath) -> None:
    """Write report.html, sweep.csv and the figures into a folder: all of them, or none."""
    require_kind("study", study, Study, "a Study, as reproduce returns")
    page = Page(f"Which smoother for {study.name}?")
    _advice(page, study)
    _settings(page, study)
    _method(page, study)
    with result_folder(out) as folder:
        write_csv(study.sweep.to_frame(), folder / "sweep.csv")
        page.write(folder)


def _advice(page: Page, study: Study) -> None:
    best, first = study.best, study.folds[0]
    page.finding(" ".join(study.advice))
    grid = [setting.parameter for setting in study.validation if setting.name == best.name]
    cautions = []
    if best.parameter == min(grid) or best.parameter == max(grid) < best.largest:
        cautions.append(
            f"{best.symbol} = {best.parameter:g} is at the edge of the values tried, so one "
            "beyond it may do better."
        )
    if len(first.users) < FEW_USERS:
        cautions.append(f"So few users were tested ({len(first.users)}) that little can be shown.")
    page.paragraph(
        f"For lists, give rmcore recommend the options --smoothing {spelling(best)} --neighbours "
        f"{study.neighbours}. {' '.join(cautions)}"
    )

    table = study.comparison.copy()
    rivals = table[1:]
    table["interval"] = rivals["low"].map("{:+.4f} to ".format) + rivals["high"].map(
        "{:+.4f}".format
    )
    fold = " of the first fold" if len(study.folds) > 1 else ""
    page.table(
        table[["setting", "ndcg", "gini", "msi", "lead", "interval", "p"]].rename(columns=HEADINGS),
        f"Each smoother at its best validation setting, and a list of the most popular items, on "
        f"the test ratings{fold}. Lead is the first row's nDCG less that row's.",
        formats={"MSI": ".2f", "Lead": "+.4f", "p": ".2g"},
    )


def _settings(page: Page, study: Study) -> None:
    several = len(study.folds) > 1
    on = "on the test ratings" + (f", averaged over {len(study.folds)} folds" if several else "")
    bands = BANDS if several else ""
    page.heading(f"All {len(study.validation)} settings")
    page.figure(
        measures_figure(study.sweep),
        "measures",
        f"Accuracy, diversity and novelty {on}. Higher is better, and each smoother has its own "
        f"parameter scale. {bands}",
    )
    page.figure(
        g_measure_figure({_shortened(study.name): study.sweep}),
        "g-measure",
        f"The geometric mean of the three measures {on}. {bands}",
    )
    table = study.sweep.to_frame()
    table.insert(2, "validation", [study.validation[setting] for setting in study.sweep.results])
    page.table(
        table.rename(columns=HEADINGS),
        f"The validation score that made the choice, and then the four measures {on}, which are "
        "also in sweep.csv.",
        formats={"Parameter": "g", "MSI": ".2f"},
    )


def _shortened(name: str) -> str:
    """The figures' font has only some scripts, and their titles little room."""
    return name if len(name) <= 40 and all(" " <= c < "\u0250" for c in name) else "your ratings"


def _method(page: Page, study: Study) -> None:
    first = study.folds[0]
    train, test = first.train, first.test
    without = (study.sweep.results[study.best][0].lists.lengths == 0).sum()
    fold = "The first fold" if len(study.folds) > 1 else "The split"
    page.heading("How this was measured")
    page.bullets(
        [
            f"There are {len(train) + len(test):,} ratings by {len(train.users):,} users of "
            f"{len(train.items):,} items. {study.protocol}",
            f"{fold} has {len(test):,} test ratings by {len(first.users):,} users. Of those users, "
            f"{without:,} got no list and score 0.",
            f"RM2 used up to {study.neighbours:,} neighbours, by cosine, and made each user a top "
            "10 from the items that anyone rated in the test part.",
            f"nDCG is accuracy; a rating of {study.threshold:g} or more is relevant. Gini is "
            "diversity: 1 if all items are recommended equally often. MSI is novelty: how "
            "unpopular a list's items are, in bits.",
            f"{fold}'s training ratings were split again, four to one, to choose the settings; "
            "with few users, up to five random splits are averaged. Its test ratings chose "
            "nothing.",
            "Each p is from a paired two-tailed t-test on the users' nDCG, with Holm's correction; "
            f"below {SIGNIFICANCE} is significant. The intervals are not corrected.",
            "The protocol follows Valcarce, Parapar and Barreiro (2016), Additive Smoothing for "
            "Relevance-Based Language Modelling of Recommender Systems.",
        ]
    )
