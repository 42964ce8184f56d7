"""The options that correct a result, and those that head its report."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

Command = Callable[..., Any]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _list_option(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    """Given twice, it holds both."""
    return click.option(
        name, multiple=True, metavar=metavar, help=text, callback=lambda _, __, given: ",".join(given) or None
    )


# Each is a field of Settings.
correction_options = _together(
    click.option("--start", type=float, metavar="SECONDS", help="Leave out what comes before this time."),
    click.option("--end", type=float, metavar="SECONDS", help="Leave out what comes after this time."),
    click.option("--swap-sides", is_flag=True, help="Exchange left and right in every walk."),
    _list_option("--swap-walks", "1,3", "Exchange left and right in these walks."),
    _list_option("--walks", "1,3", "Keep only these walks, and take them to be one person's."),
    _list_option(
        "--drop-strides", "FRAME,...", "Leave out of the means the strides that start at these frames."
    ),
    click.option(
        "--floor-distance",
        metavar="X1,Y1,X2,Y2,METRES",
        help="Two marks on the walker's path, in pixels, and their distance: the scale, without a height.",
    ),
)

# Each is a keyword of write_extras and write_report.
PAGE_OPTIONS = ("title", "date", "notes", "affected_side", "pictures")
page_options = _together(
    click.option("--title", help="The report's heading."),
    click.option("--date", help="The date of the visit, as the report should show it."),
    click.option("--notes", help="Text for the report."),
    click.option(
        "--affected-side",
        type=click.Choice(["left", "right", "both"], case_sensitive=False),
        help="The leg that the report marks as affected.",
    ),
    click.option(
        "--pictures/--no-pictures", default=None, help="Whether the report shows the walker.  [default: yes]"
    ),
)
