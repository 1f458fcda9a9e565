"""Text analysis: the words, names, links and dates in a passage or a question. No model is involved."""

import Stemmer

ANALYSER_VERSION = 1
"""Raise it when the same passage would be given other index terms."""

DEFAULT_LANGUAGE = "english"
LANGUAGES: tuple[str, ...] = ("none", *sorted(Stemmer.algorithms()))
"""The languages in which a brain's words can be stemmed."""
