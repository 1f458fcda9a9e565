"""The stages of a recall. They read the index and Redis, and leave the arithmetic to `ranking`."""
