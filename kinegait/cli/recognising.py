"""What the recognition commands share."""

import click

FEATURES = click.Choice(["dynamic", "full"], case_sensitive=False)
FEATURES_HELP = "dynamic: joint angles and trunk displacement alone. full: the body's shape as well."


class Failures(list[tuple[str, str]]):
    """Collects what `on_failure` is told, for `exit_if_failed`."""

    def __call__(self, path: str, reason: str) -> None:
        self.append((path, reason))
