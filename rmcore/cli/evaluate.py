"""`rmcore evaluate`."""

import csv
import sys
from pathlib import Path

import click

MEASURES = "ndcg@10, map, p@30, alpha-ndcg@20 or err-ia@20, with any cut-off."

order_option = click.option(
    "--order",
    type=click.Choice(["score", "rank"], case_sensitive=False),
    help="The column that orders a run. By default each measure follows its official tool: "
    "scores for ndcg, map and p (trec_eval), and ranks for alpha-ndcg and err-ia (ndeval).",
)


@click.command()
@click.argument("qrels", type=click.Path(path_type=Path))
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-m",
    "--measure",
    "measures",
    metavar="MEASURE",
    multiple=True,
    required=True,
    help=f"{MEASURES} Repeat it for several.",
)
@click.option("--per-topic", is_flag=True, help="Print each topic's value before the mean.")
@order_option
def evaluate(
    qrels: Path,
    runs: tuple[Path, ...],
    measures: tuple[str, ...],
    per_topic: bool,
    order: str | None,
) -> None:
    """Score TREC runs against relevance judgments.

    Each line of QRELS is `topic subtopic document grade`, where a grade above 0 is relevant. Each
    line of a RUN is `topic Q0 document rank score tag`. Either may be gzipped.

    Prints run,topic,measure,value. The mean has the topic `all`, and is over every judged topic:
    one that a run lacks scores 0.

    \b
    Examples:
      rmcore evaluate qrels.txt run.txt -m map -m p@30
      rmcore evaluate qrels.txt runs/* -m alpha-ndcg@20 --per-topic
    """
    from rmcore._fast.blocks import tracked
    from rmcore.additivity import evaluation
    from rmcore.data.trec import read_qrels, read_run, short_names

    chosen = evaluation.parse_measures(measures)
    judgments, named, rows = read_qrels(qrels), short_names(runs), []
    for name, path in tracked(named.items(), len(named), "Measuring"):
        scores = evaluation.evaluate(read_run(path, order), judgments, chosen, str(path))
        values = [*(scores.stack().items() if per_topic else ())]
        values += [(("all", measure), mean) for measure, mean in scores.mean().items()]
        rows += [(name, *key, f"{value:.8f}") for key, value in values]
    print("run,topic,measure,value")
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
