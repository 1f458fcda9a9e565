"""The one error that this package raises on purpose."""


class StackError(Exception):
    """Something that a person can mend. The message says what happened and what to do."""
