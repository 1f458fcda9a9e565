"""A context as a model reads it: its text, and its size in tokens."""
