"""The fleet across hosts: the round trips that a call makes, and what a network's delay adds to it."""
