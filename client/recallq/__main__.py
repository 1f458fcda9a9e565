"""`python -m recallq` is `recallq`."""

from recallq.cli import main

if __name__ == "__main__":
    main()
