"""Ranking: from a question to ordered, packed items. It reads only through `Corpus`, and does no I/O of its own."""
