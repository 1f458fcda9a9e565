"""How fast recallq is, beside Hindsight and at scale. Run `python -m bench.speed --help`."""
