"""Running recallq: its processes, and the local stack behind `recallq up`."""
