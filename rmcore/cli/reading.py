"""The options by which both commands that take ratings read them."""

from collections.abc import Callable
from typing import Any

import click

_HELP = {
    "user": "The column of users, by name or by number from 1.",
    "item": "The column of items.",
    "rating": "The column of ratings, or none.",
    "time": "The column of times, or none.",
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the keyword arguments of `read_ratings`."""
    options = [
        *(
            click.option(f"--{role}-column", role, metavar="COLUMN", help=text)
            for role, text in _HELP.items()
        ),
        click.option(
            "--drop-invalid",
            is_flag=True,
            help="Leave out zero, negative, missing and non-numeric ratings.",
        ),
        click.option("--binary", is_flag=True, help="Count every row as a rating of 1."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
