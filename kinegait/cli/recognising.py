"""What the recognition commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

from kinegait.cli.messages import Messages

if TYPE_CHECKING:
    import pandas as pd


def write_unless_empty(output: Path, table: "pd.DataFrame", messages: Messages) -> None:
    """A table without rows does not replace an earlier one: the command ends instead."""
    from kinegait.files import write_csv

    if table.empty and output.is_file() and output.stat().st_size:
        messages.fail(str(output), "Left as it was, since no input gave a signature.")
        messages.show()
    write_csv(output, table)
