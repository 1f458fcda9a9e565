"""The children of `recallq up`, started without the cost of loading the command line."""

import argparse
import importlib
import os


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recallq_deploy")
    parser.add_argument("role", choices=["serve", "worker", "migrate"])
    parser.add_argument("--host")
    parser.add_argument("--port", type=int)
    parser.add_argument("--queues")
    parser.add_argument("--concurrency", type=int)
    options = parser.parse_args()
    if options.role == "serve":
        importlib.import_module("recallq_api.server").serve(options.host, options.port)
    elif options.role == "worker":
        importlib.import_module("recallq_workers.worker").work(options.queues.split(","), options.concurrency)
    else:
        importlib.import_module("recallq_shared.migrations").migrate(os.environ["RECALLQ_DATABASE_URL"])


if __name__ == "__main__":
    main()
