"""`rmcore audit`."""

import warnings
from pathlib import Path

import click

from rmcore.cli.evaluate import MEASURES, order_option
from rmcore.errors import Note, note

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("qrels", type=click.Path(path_type=Path))
@click.option("--before", metavar="DIR", type=FOLDER, required=True, help="The baseline runs.")
@click.option(
    "--after",
    metavar="DIR",
    type=FOLDER,
    multiple=True,
    required=True,
    help="The same runs after one technique, which takes the folder's name. Repeat it for several.",
)
@click.option(
    "-m", "--measure", "measures", metavar="MEASURE", multiple=True, required=True, help=MEASURES
)
@order_option
@click.option(
    "--drop-weakest",
    metavar="SHARE",
    type=click.FloatRange(0, 1, max_open=True),
    default=0,
    help="First remove this share of the baselines. Kharazmi et al. remove 0.25.",
)
@click.option(
    "--own-topics",
    is_flag=True,
    help="Measure each pair only on its baseline's topics, as for runs of several years.",
)
@click.option("--out", metavar="DIR", type=Path, required=True, help="The folder for the results.")
def audit(
    qrels: Path,
    before: Path,
    after: tuple[Path, ...],
    measures: tuple[str, ...],
    order: str | None,
    drop_weakest: float,
    own_topics: bool,
    out: Path,
) -> None:
    """Test whether a technique's gain survives strong baselines.

    Pairs TREC runs by file name, sorts the baselines into weak, medium and strong, and gives each
    pair a paired two-tailed t-test over the topics in QRELS.

    Prints the answer, and writes report.html, its figures, and runs.csv with the columns technique,
    run, level, before, after, p and verdict (improved, degraded or unchanged). Further columns hold
    Holm's correction, and the change with its 95% interval and effect size.

    \b
    Examples:
      rmcore audit qrels.txt --before baselines --after mine -m map --out audit
      rmcore audit qrels.txt --before runs --after mmr --after xquad -m err-ia@20 --out audit
    """
    if len(measures) > 1:
        raise click.UsageError("An audit has one measure. Run it once for each.")

    from rmcore.additivity.evaluation import Measure
    from rmcore.cli.audit_folders import audit_folders
    from rmcore.data.trec import read_qrels
    from rmcore.report.audit_report import answers, write_audit_report
    from rmcore.report.output import result_folder, write_csv

    measure = Measure.parse(measures[0])
    with result_folder(out) as folder:
        with warnings.catch_warnings(record=True, action="always", category=Note) as caught:
            result, oracle = audit_folders(
                read_qrels(qrels), before, after, measure, order, drop_weakest, own_topics
            )
        notes = list(dict.fromkeys(str(warning.message) for warning in caught))
        write_csv(result.runs, folder / "runs.csv")
        write_audit_report(result, oracle, notes, folder)
    for message in notes:
        note(message)
    click.echo("\n".join(answers(result)))
    click.echo(f"Wrote {out / 'report.html'}", err=True)
