"""Errors whose message is meant for the user: the cause, then what to try."""


class KinegaitError(Exception):
    """Base of every error that kinegait raises on purpose."""


class InputError(KinegaitError):
    """A file, array or setting that cannot be used as given."""


class NoWalkError(KinegaitError):
    """The input was read, but shows no walk that can be measured."""


class RunningError(NoWalkError):
    """The person runs."""

    def __str__(self) -> str:
        return (
            "This looks like running: the steps are too long, or both feet leave the ground. "
            "Only walking can be measured; film at a pace that keeps one foot down."
        )


class OutputError(KinegaitError):
    """A result that cannot be written where it was asked for."""
