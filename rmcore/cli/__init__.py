"""The `rmcore` command. Each subcommand imports the library only when it runs, so help is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from rmcore._fast.blocks import progress
from rmcore.cli import audit, compare, evaluate, recommend, reproduce
from rmcore.cli.notes import recorded_notes
from rmcore.errors import InputError, spelling_options_as

# What a shell reports for a process that these signals end.
INTERRUPTED, PIPE_CLOSED = 130, 141


class InputFailure(click.ClickException):
    """Ends the command with one message and no traceback."""

    exit_code = 2


class Commands(click.Group):
    """Results go to standard output as UTF-8; progress, notes and errors to standard error."""

    def invoke(self, ctx: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
        try:
            with _notes_afterwards(), progress():
                super().invoke(ctx)
                sys.stdout.flush()
        except InputError as error:
            raise InputFailure(str(error)) from None
        except MemoryError:
            raise InputFailure(
                "There is not enough memory. Use fewer data or shorter lists."
            ) from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except OSError as error:
            # Python flushes standard output once more as it exits, which would fail aloud.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(PIPE_CLOSED)
            where = error.filename or "Standard output"
            raise InputFailure(f"{where}: {error.strerror or error}.") from None


@contextmanager
def _notes_afterwards() -> Iterator[None]:
    """Notes follow the results, where they are seen, and never crowd an error message."""
    with recorded_notes(repeat=False) as notes:
        yield
    for message in notes:
        click.echo(f"Note: {message}", err=True)


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="rmcore", message="rmcore %(version)s")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Recommend, compare models and smoothers, and audit gains over baselines.

    \b
    Examples:
      rmcore recommend ratings.csv --user 42
      rmcore compare ratings.csv --out results
      rmcore reproduce ratings.csv --out results
      rmcore evaluate qrels.txt run.txt -m ndcg@10
    """
    # The library's messages name its keyword arguments, unless they are given this command's flags.
    command = main.commands[str(ctx.invoked_subcommand)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    ctx.with_resource(spelling_options_as({str(each.name): each.opts[-1] for each in options}))
    # Searching the libraries' many objects for garbage costs a short run 0.15 s.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


main.add_command(recommend.recommend)
main.add_command(compare.compare)
main.add_command(compare.split)
main.add_command(reproduce.reproduce)
main.add_command(evaluate.evaluate)
main.add_command(audit.audit)
