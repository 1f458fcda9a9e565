"""A user's profile: `model` scores each thing that they say, once, and `lines` chooses among the best."""
