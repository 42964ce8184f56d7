"""Errors with a message for the user (the cause, then what to try) and a `cause` for programs."""


class KinegaitError(Exception):
    """Base of every error that kinegait raises on purpose.

    Parameters
    ----------
    message : str
        What went wrong, then what to try.
    cause : str, optional
        A short fixed word for programs, such as ``"too_short"``. Each class has its default.

    Examples
    --------
    >>> NoWalkError("The clip is too short.", cause="too_short").cause
    'too_short'
    >>> InputError("The file is empty.").cause
    'bad_input'
    """

    cause: str = "error"

    def __init__(self, message: str = "", *, cause: str | None = None) -> None:
        super().__init__(message)
        if cause is not None:
            self.cause = cause  # pickled with the instance's other attributes


class InputError(KinegaitError):
    """A file, array or setting that cannot be used as given."""

    cause = "bad_input"


class NoWalkError(KinegaitError):
    """The input was read, but shows no walk that can be measured."""

    cause = "no_walk"


class OutputError(KinegaitError):
    """A result that cannot be written where it was asked for."""

    cause = "cannot_write"
