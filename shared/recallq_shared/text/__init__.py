"""Text analysis: the words, names, links and dates in a passage or a question. No model is involved."""

ANALYSER_VERSION = 3
"""Raise it when the same passage would be given other index terms. Brains of a lower version are then rebuilt."""

FIRST_ANALYSER_WITH_PROFILES = 3

CUTTER_VERSION = 3
"""Raise it when the same text would be cut into other fragments. Brains of a lower version are then cut again."""

DEFAULT_LANGUAGE = "english"
