"""The merger: fuse what the channels found, and pack it into a context."""
