"""`python -m recallq` is `recallq`."""

import sys

from recallq.hooks.hosts import HOSTS
from recallq.installation import NotInstalledError, needing_extra


def main() -> None:
    """The command line, in an installation that may lack what it needs."""
    match sys.argv[1:]:
        case ["hook", host, *options] if host in HOSTS:  # an agent is waiting, so none of the rest is loaded
            from recallq.hooks import events

            events.main(host, options)
            return
    try:
        with needing_extra("cli", "The command line"):
            from recallq import cli

            cli.main()
    except NotInstalledError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
