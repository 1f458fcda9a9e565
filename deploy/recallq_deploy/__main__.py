"""The children of `recallq up`, started without the cost of loading the command line."""

import argparse
import sys

from recallq_deploy import roles
from recallq_deploy.errors import StackError
from recallq_shared.models import DEFAULT_MODEL


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recallq_deploy")
    parser.add_argument("role", choices=["serve", "worker", "migrate", "fetch-model"])
    parser.add_argument("--host")
    parser.add_argument("--port", type=int)
    parser.add_argument("--queues")
    parser.add_argument("--concurrency", type=int)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    if options.role == "fetch-model":
        roles.fetch_model(options.model)
        return
    # Each child sees to the schema itself, so that none has to wait for a process of its own to do that.
    roles.migrate()
    if options.role == "serve":
        roles.serve(options.host, options.port)
    elif options.role == "worker":
        roles.work(options.queues.split(","), options.concurrency)


if __name__ == "__main__":
    try:
        main()
    except StackError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
