"""How much evidence a budget holds: `python -m bench.budget FOLDER...`."""
