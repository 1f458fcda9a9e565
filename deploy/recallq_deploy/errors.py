"""The errors that this package raises on purpose."""

from recallq.errors import RecallqError


class StackError(RecallqError):
    """Something that a person can mend. The message says what happened and what to do."""


class HomeInUseError(StackError):
    """Another recallq is running in the home folder."""
