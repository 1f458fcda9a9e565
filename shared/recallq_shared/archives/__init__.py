"""A brain as one file: JSON Lines under gzip, from a `header` to an `end`."""
