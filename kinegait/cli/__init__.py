"""The command line: a file per command. Heavy imports wait inside the commands, so that help is instant."""

import atexit
import gc
import importlib
import signal
import sys
import threading
from typing import Any

import click

from kinegait.errors import KinegaitError

COMMANDS = (
    "demo",
    "extract",
    "compare",
    "inspect",
    "template",
    "signature",
    "enroll",
    "identify",
    "evaluate",
)


class Commands(click.Group):
    """Finds command `x` in `cli/x.py`, and shows kinegait's errors as messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KinegaitError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kinegait")
def main() -> None:
    """Joint angles, heel strikes and gait signatures from a side view of someone walking.

    The exit status is 0 when every input gave a result, 1 when some did not, and 2 for a wrong call.
    """
    # Searching the libraries' objects for garbage, as they load and again at exit, is a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if threading.current_thread() is threading.main_thread():
        # Unwind as on Ctrl-C: stop the workers, remove the drafts and write the tables.
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))
