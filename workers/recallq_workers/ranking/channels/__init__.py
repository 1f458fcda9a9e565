"""The channels. Each reads a corpus and returns its candidates."""
