"""`python -m recallq` is `recallq`."""

import sys

from recallq.installation import NotInstalledError, needing_extra


def main() -> None:
    """The command line, in an installation that may lack what it needs."""
    try:
        with needing_extra("cli", "The command line"):
            from recallq import cli

            cli.main()
    except NotInstalledError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
