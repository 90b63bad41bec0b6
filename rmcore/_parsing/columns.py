"""What the columns of a table of ratings mean."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from rmcore.errors import InputError, note, option

Column = str | int | None
"""A column's name, or its number from 1. None leaves the choice to rmcore."""

_PEOPLE = "user|customer|reviewer|member|visitor|person|profile|client|account|reader|listener"
_THINGS = "item|movie|film|book|product|song|track|artist|game|app|anime|business|article|recipe"

# For each role, patterns for a name without case or punctuation, the surest first.
USUAL_NAMES = {
    "user": [
        "user(id|idx)|uid",
        "user",
        f"({_PEOPLE})(id|no|number)",
        f"({_PEOPLE})(name)?",
    ],
    "item": [
        "item(id|idx)|iid",
        "item",
        f"({_THINGS}|video|news|joke)(id|no|number)|isbn(10|13)?|asin|sku|stockcode",
        _THINGS,
        f"({_THINGS})(name|title)|title",
    ],
    "rating": [
        "ratings?",
        f"({_PEOPLE}|{_THINGS}|my|your|star|review)ratings?|ratingvalue",
        "(review)?score|stars?|overall|rate|grade|vote",
        "value|weight|preference|count|plays|playcount",
    ],
    "time": [
        "timestamp|ts|unix(review)?time|epoch",
        "(rating|review|invoice|order|purchase)?(datetime|date)|daterated|ratedat|createdat",
        "time",
    ],
}
ROLES = tuple(USUAL_NAMES)


def choices(
    user: Column = None,
    item: Column = None,
    rating: Column = None,
    time: Column = None,
    ignore_ratings: bool = False,
) -> dict[str, Column]:
    """The caller's choice for each role."""
    return {
        "user": user,
        "item": item,
        "rating": "none" if ignore_ratings else rating,
        "time": time,
    }


def _plain(name: object) -> str:
    """Both "User ID" and RecBole's "user_id:token" are "userid"; "Rating (1-5)" is "rating"."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r":(token|float)$|\(.*\)$|[\W_]", "", text.strip())


def matches(names: Sequence[object], role: str, chosen: Column = None) -> list[int]:
    """The positions of the names that best fit a role, or the name chosen for it."""
    exact = [i for i, name in enumerate(names) if chosen is not None and name == chosen]
    for pattern in USUAL_NAMES[role] if chosen is None else [re.escape(_plain(chosen))]:
        if found := exact or [i for i, n in enumerate(names) if re.fullmatch(pattern, _plain(n))]:
            return found
    return []


def is_name(chosen: Column) -> bool:
    return chosen not in (None, "none") and not str(chosen).isdecimal()


def by_name(names: Sequence[object], chosen: Mapping[str, Column], source: str) -> dict[str, int]:
    """The position of each role's column, in a table with a header."""
    found = _chosen(names, chosen, source)
    for role in ROLES:
        if chosen[role] is None:
            fits = [i for i in matches(names, role) if i not in found.values()]
            if len(fits) == 1:
                found[role] = fits[0]
            elif fits:
                raise InputError(
                    f"{source}: the {role} column could be any of {_listed(names, fits)}. "
                    f"Choose one with {option(role)}."
                )
    for role in ("user", "item"):
        if role not in found:
            raise InputError(
                f"{source} has no {role} column among {_listed(names)}. Ratings take one row "
                f"each, as user, item, rating. If they do, name the column with {option(role)}."
            )
    others = [i for i, name in enumerate(names) if name != "" and i not in found.values()]
    if others and "rating" not in found and chosen["rating"] is None:
        note(
            f"{source} has no usual name for ratings, so every row counts as 1. If they are in "
            f"{_listed(names, others)}, say so with {option('rating')}."
        )
    return found


def by_position(width: int, chosen: Mapping[str, Column], source: str) -> dict[str, int]:
    """The same without a header: user, item, rating and time, in that order unless chosen."""
    if width > 8 and chosen["user"] is None:
        raise InputError(
            f"{source} has {width:,} columns and no header, so it does not look like rows of user, "
            f"item and rating. If it is, number the columns from 1 with {option('user')}, "
            f"{option('item')} and so on."
        )
    found = _chosen(range(1, width + 1), chosen, source)
    for position, role in enumerate(ROLES[:width]):
        if chosen[role] is None and position not in found.values():
            found[role] = position
    if {"user", "item"} - set(found) or (
        chosen["rating"] is None and "rating" not in found and len(found) < width
    ):
        raise InputError(
            f"{source} has no header. Number its columns from 1 with {option('user')}, "
            f"{option('item')} and {option('rating')}."
        )
    return found


def _chosen(names: Sequence[object], chosen: Mapping[str, Column], source: str) -> dict[str, int]:
    found: dict[str, int] = {}
    for role, choice in chosen.items():
        if choice in (None, "none"):
            continue
        fits = matches(names, role, choice)
        if not fits and not is_name(choice) and 1 <= int(choice) <= len(names):
            fits = [int(choice) - 1]
        if len(fits) != 1 or fits[0] in found.values():
            raise InputError(
                f"{source}: {choice!r} does not name a column of its own among {_listed(names)}. "
                f"Give {option(role)} a name, or a number from 1 to {len(names)}."
            )
        found[role] = fits[0]
    return found


def _listed(names: Sequence[object], positions: Sequence[int] | None = None) -> str:
    shown = [repr(str(names[i])[:30]) for i in positions or range(len(names))]
    return ", ".join(shown[:8]) + (", ..." if len(shown) > 8 else "")
